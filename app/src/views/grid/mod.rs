//! A table or a result on the whole screen, to sort, filter, search and correct.

mod filter;
mod pages;
mod selection;
mod sheet;

use std::collections::BTreeSet;

use asktab_analyst::GridSource;
use asktab_board::Filter;
use asktab_protocol::Field;
use leptos::prelude::*;
use leptos::{ev, html};

use self::filter::ColumnFilter;
use self::pages::Pages;
use self::selection::{Cell, Correction, SelectionSum};
use self::sheet::{Sheet, SheetView};
use super::board::Chips;
use super::controls::{Menu, Outcome};
use super::exports::Exporter;
use super::sql_editor::coloured;
use crate::conversation::{Conversation, Task};
use crate::locale::{self, t};
use crate::sources::Sources;

/// More would slow scrolling. Hiding one brings the next.
const MOST_COLUMNS: usize = 120;

/// What the grid shows, with its title.
#[derive(Clone, Copy)]
pub struct Browsed(pub RwSignal<Option<(String, GridSource)>>);

#[component]
pub fn GridPanel() -> impl IntoView {
    let Browsed(browsed) = expect_context();
    move || browsed.get().map(|(title, source)| view! { <GridDialog title source /> })
}

#[component]
fn GridDialog(title: String, source: GridSource) -> impl IntoView {
    let (Browsed(browsed), sources) = (expect_context(), expect_context::<Sources>());
    let (dialog, exporter) = (NodeRef::<html::Dialog>::new(), Exporter::new());
    dialog.on_load(|it| drop(it.show_modal()));
    let table = if let GridSource::Table(name) = &source { Some(name.clone()) } else { None };
    table.clone().into_iter().for_each(|it| sources.look_into(it));
    let can_correct = table.as_ref().is_some_and(|it| sources.id_of(it).is_some());
    let (pages, hidden) = (Pages::new(source, sources), RwSignal::new(BTreeSet::new()));
    let shown = Memo::new(move |_| {
        Vec::from_iter(
            (0..pages.columns.read().len())
                .filter(|it| !hidden.read().contains(it))
                .take(MOST_COLUMNS),
        )
    });
    let (selection, filtering, correcting) =
        (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None::<Cell>));
    let correct = Callback::new(move |(row, place): Cell| {
        correcting
            .set(shown.read_untracked().get(place).filter(|_| can_correct).map(|at| (row, *at)));
    });
    let copy = Callback::new(move |()| {
        if let Some(own) = selection.get_untracked() {
            exporter.copy_cells(selection::Selection::cells(own, pages, shown.get_untracked()));
        }
    });
    let close_panel = Callback::new(move |()| {
        filtering.set(None);
        correcting.set(None);
        let grid = dialog.get_untracked().and_then(|it| it.query_selector("[role=grid]").ok()?);
        grid.map(|it| wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(it).focus());
    });
    let on_cancel = move |event: web_sys::Event| {
        if filtering.read_untracked().is_some() || correcting.read_untracked().is_some() {
            event.prevent_default();
            close_panel.run(());
        }
    };
    let close = move || drop(dialog.get_untracked().inspect(|it| it.close()));
    let search = move |event| {
        let (text, Ok(grid)) = (event_target_value(&event).trim().to_owned(), pages.grid()) else {
            return;
        };
        match text.is_empty() {
            true => pages.filters.write().retain(|it| !matches!(it, Filter::Search { .. })),
            false => {
                pages.filters.write().set(Filter::Search { table: grid.table().to_owned(), text })
            }
        }
    };
    let switch = move |(at, column): (usize, Field)| {
        view! {
            <label class="option">
                <input type="checkbox" prop:checked=move || !hidden.read().contains(&at)
                    on:change=move |_| hidden.update(|it| _ = it.remove(&at) || it.insert(at)) />
                {column.name}
            </label>
        }
    };
    let (conversation, question) = (expect_context::<Conversation>(), RwSignal::new(String::new()));
    let ask = move |event: ev::SubmitEvent| {
        event.prevent_default();
        conversation
            .start(question.get_untracked(), Task::AskWithin(pages.filters.get_untracked()));
        close();
    };
    let count = move || pages.totals.read().as_ref().map(|it| locale::rows(it.rows));
    let notes = move || pages.totals.read().as_ref().map(|it| it.notes.join(" "));
    let problem = move || pages.problem.get().or(sources.problems.read().last().cloned());
    view! {
        <dialog class="full" aria-label=title.clone() node_ref=dialog on:cancel=on_cancel on:close=move |_: web_sys::Event| browsed.set(None)>
            <div class="row grid-head">
                <h2 class="clipped">{title.clone()}</h2>
                <span class="muted grow" data-testid="grid-count">{count}</span>
                <span class="spinner" hidden=move || !pages.is_busy.get()></span>
                <input type="search" data-testid="grid-search" aria-label=t("Search") placeholder=t("Search") spellcheck="false" on:input=search />
                <Menu id="grid-columns" label=t("Columns")>{move || pages.columns.get().into_iter().enumerate().map(switch).collect_view()}</Menu>
                <Menu id="grid-sql" label="SQL">
                    <pre class="code" tabindex="0">{move || pages.result.read().as_ref().map(|it| coloured(&it.0.sql, None))}</pre>
                </Menu>
                <button data-testid="close-grid" on:click=move |_| close()>{t("Close")}</button>
            </div>
            <div class="row filters">
                <Chips filters=pages.filters label=move |it| pages.grid().map(|grid| grid.planner().label(&it)).unwrap_or_default() />
            </div>
            {move || problem().map(|it| view! { <p class="notice error" role="alert">{it}</p> })}
            {move || filtering.get().map(|column| view! { <ColumnFilter pages column close=close_panel /> })}
            <SheetView sheet=Sheet { pages, shown, selection, filtering, correct, copy } label=title.clone() />
            {move || correcting.get().map(|cell| view! { <Correction pages cell close=close_panel /> })}
            <div class="row grid-foot">
                <form class="row grow" hidden=table.is_none() on:submit=ask>
                    <input class="grow" data-testid="grid-question" required autocomplete="off" spellcheck="false"
                        aria-label=t("Ask about these rows") placeholder=t("Ask about these rows") bind:value=question />
                </form>
                <span class="muted">{notes}" "<SelectionSum pages selection shown /></span>
                <button class="quiet" data-testid="copy-cells" disabled=move || selection.read().is_none() on:click=move |_| copy.run(())>{t("Copy")}</button>
                <Outcome of=exporter.outcome />
            </div>
        </dialog>
    }
}
