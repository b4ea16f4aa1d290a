//! A column's filter: its values with their counts, or the two ends of a range.

use asktab_analyst::Database;
use asktab_board::{Filter, Test};
use asktab_protocol::{ColumnRef, ColumnType, Failure, Field, Query, Row, Value};
use leptos::ev;
use leptos::prelude::*;

use super::pages::Pages;
use crate::locale::{self, t, tm};

#[component]
pub fn ColumnFilter(pages: Pages, column: Field, close: Callback<()>) -> impl IntoView {
    let at = StoredValue::new(pages.grid().ok()?.column(&column.name));
    let has_range = column.kind == ColumnType::Number || column.kind.is_temporal();
    Some(view! {
        <div class="palette column-filter" data-testid="column-filter" role="group" aria-label=column.name.clone()>
            <div class="row">
                <strong class="grow clipped">{column.name.clone()}</strong>
                <button class="quiet" on:click=move |_| pages.filters.write().clear_column(&at.read_value())>{t("Clear")}</button>
                <button class="quiet" autofocus aria-label=t("Close") title=t("Close") on:click=move |_| close.run(())>"✕"</button>
            </div>
            {has_range.then(|| view! { <Ends pages at kind=column.kind close /> })}
            {(!column.kind.is_temporal()).then(|| view! { <Values pages at column=column.clone() /> })}
        </div>
    })
}

#[component]
fn Ends(
    pages: Pages,
    at: StoredValue<ColumnRef>,
    kind: ColumnType,
    close: Callback<()>,
) -> impl IntoView {
    let (low, high) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let apply = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if let Some(test) = Test::range(kind, [&low.read_untracked(), &high.read_untracked()]) {
            pages.filters.write().set(Filter::Column(at.get_value(), test));
            close.run(());
        }
    };
    let form = if kind.is_temporal() { "date" } else { "number" };
    view! {
        <form class="row" on:submit=apply>
            <input class="grow" type=form step="any" aria-label=t("From") placeholder=t("From") bind:value=low />
            <input class="grow" type=form step="any" aria-label=t("To") placeholder=t("To") bind:value=high />
            <button>{t("Apply")}</button>
        </form>
    }
}

#[component]
fn Values(pages: Pages, at: StoredValue<ColumnRef>, column: Field) -> impl IntoView {
    let (letters, kind) = (RwSignal::new(String::new()), column.kind);
    let counts = LocalResource::new(move || {
        let sql = pages
            .grid()
            .and_then(|it| it.values(&column, &letters.read(), &pages.filters.read_untracked()));
        async move { Ok::<_, Failure>(pages.sources.engine().run(Query::new(sql?)).await?.head) }
    });
    let option = move |row: Row| {
        let label = match &row[0] {
            Value::Null => t("(blank)").to_owned(),
            value => value.to_string(),
        };
        let (count, value) =
            (locale::cell(&row[1], ColumnType::Number), StoredValue::new(row[0].clone()));
        view! {
            <li><label class="option">
                <input type="checkbox" prop:checked=move || pages.filters.read().has_value(&at.read_value(), &value.read_value())
                    on:change=move |_| pages.filters.write().toggle(&at.read_value(), &value.read_value()) />
                <span class="grow clipped">{label}</span><span class="muted">{count}</span>
            </label></li>
        }
    };
    let listed = move || match counts.get()? {
        Ok(rows) => {
            Some(view! { <ul>{rows.into_iter().map(option).collect_view()}</ul> }.into_any())
        }
        Err(failure) => Some(view! { <p class="notice error">{tm(failure)}</p> }.into_any()),
    };
    view! {
        <input hidden={kind != ColumnType::Text} aria-label=t("Search") placeholder=t("Search") spellcheck="false" bind:value=letters />
        {listed}
    }
}
