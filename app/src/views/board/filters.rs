//! The filters that a board's tiles share.

use asktab_board::{Filter, Filters};
use asktab_protocol::{ColumnRef, Value};
use leptos::prelude::*;

use crate::board::Board;
use crate::locale::{t, tf};
use crate::views::builder::Meanings;
use crate::views::controls::{Menu, Pick};

#[component]
pub fn FilterBar() -> impl IntoView {
    let (Board { filters, picked, .. }, meanings) =
        (expect_context(), expect_context::<Meanings>());
    let period = move || {
        let named = meanings.plan(|planner| {
            let name = |it| (Some(it), planner.label(&Filter::Period(it)));
            Vec::from_iter(planner.periods().into_iter().map(name))
        });
        let on_pick = move |when: Option<_>| match when {
            Some(when) => filters.write().set(Filter::Period(when)),
            None => filters.write().retain(|it| !matches!(it, Filter::Period(_))),
        };
        let options = (!named.is_empty())
            .then(|| [vec![(None, t("All dates").to_owned())], named].concat())?;
        Some(
            view! { <Pick label=t("Period") id="board-period" options chosen=Signal::derive(move || filters.read().period()) on_pick /> },
        )
    };
    let category = move |(column, values): (ColumnRef, Vec<Value>)| {
        let (label, column) = (column.column.clone(), StoredValue::new(column));
        let option = move |value: Value| {
            let (label, value) = (value.to_string(), StoredValue::new(value));
            view! {
                <label class="option">
                    <input type="checkbox" prop:checked=move || filters.read().has_value(&column.read_value(), &value.read_value())
                        on:change=move |_| filters.write().toggle(&column.read_value(), &value.read_value()) />
                    {label}
                </label>
            }
        };
        view! { <Menu id="board-category" label>{values.iter().cloned().map(option).collect_view()}</Menu> }
    };
    let picks = move || {
        let (_, own) = picked.get()?;
        let label = meanings
            .plan(|planner| Vec::from_iter(own.iter().map(|it| planner.label(it))).join(", "));
        Some(chip(label, move || picked.set(None)))
    };
    view! {
        <div class="row filters" role="group" aria-label=t("Filters")>
            {period}
            {move || meanings.plan(|it| it.choices()).into_iter().map(category).collect_view()}
            <Chips filters label=move |it| meanings.plan(|planner| planner.label(&it)) />
            {picks}
        </div>
    }
}

fn chip(label: String, remove: impl Fn() + 'static) -> impl IntoView {
    let action = tf("Remove the filter {0}", &[&label]);
    view! { <button class="part" data-testid="filter" aria-label=action on:click=move |_| remove()>{label}" ✕"</button> }
}

/// The tests of columns, each of which a click removes.
#[component]
pub fn Chips(
    filters: RwSignal<Filters>,
    #[prop(into)] label: Callback<(Filter,), String>,
) -> impl IntoView {
    move || {
        let own = |it: Filter| {
            chip(label.run((it.clone(),)), move || filters.write().retain(|other| *other != it))
        };
        let all = filters.get();
        all.iter().filter(|it| matches!(it, Filter::Column(..))).cloned().map(own).collect_view()
    }
}
