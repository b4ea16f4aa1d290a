//! A range of the grid's cells: its sum, its copy, and the correction of one cell.

use std::ops::Range;

use asktab_protocol::{ColumnType, Failure, ResultSet, Value};
use asktab_workspace::Edit;
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen_futures::spawn_local;

use super::pages::Pages;
use crate::locale::{self, t, tf, tm};

/// More would hold the page up.
pub const MOST_ROWS: u64 = 20_000;

/// A row, and a place among the columns that are shown.
pub type Cell = (u64, usize);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Selection {
    pub anchor: Cell,
    pub focus: Cell,
}

impl Selection {
    /// With `extends`, the earlier one's anchor stays.
    pub fn to(earlier: Option<Self>, focus: Cell, extends: bool) -> Self {
        let anchor = earlier.filter(|_| extends).map_or(focus, |it| it.anchor);
        let row = focus.0.clamp(anchor.0.saturating_sub(MOST_ROWS - 1), anchor.0 + MOST_ROWS - 1);
        Self { anchor, focus: (row, focus.1) }
    }

    fn rows(self) -> Range<u64> {
        self.anchor.0.min(self.focus.0)..self.anchor.0.max(self.focus.0) + 1
    }

    fn places(self) -> Range<usize> {
        self.anchor.1.min(self.focus.1)..self.anchor.1.max(self.focus.1) + 1
    }

    pub fn holds(self, (row, place): Cell) -> bool {
        self.rows().contains(&row) && self.places().contains(&place)
    }

    /// `shown` are the columns on the screen, by their places in a row.
    pub async fn cells(self, pages: Pages, shown: Vec<usize>) -> Result<ResultSet, Failure> {
        let (own, columns) =
            (shown.get(self.places()).unwrap_or_default(), pages.columns.get_untracked());
        let rows = pages.rows(self.rows()).await?;
        let head =
            Vec::from_iter(rows.iter().map(|row| own.iter().map(|it| row[*it].clone()).collect()));
        let columns = own.iter().map(|it| columns[*it].clone()).collect();
        Ok(ResultSet { columns, row_count: head.len() as u64, head, ..ResultSet::default() })
    }
}

#[component]
pub fn SelectionSum(
    pages: Pages,
    selection: RwSignal<Option<Selection>>,
    shown: Memo<Vec<usize>>,
) -> impl IntoView {
    let numbers = LocalResource::new(move || {
        let (selection, shown) = (selection.get().filter(|it| it.anchor != it.focus), shown.get());
        async move {
            let cells = selection?.cells(pages, shown).await.ok()?;
            Some(Vec::from_iter(cells.head.iter().flatten().filter_map(Value::as_f64)))
                .filter(|it| !it.is_empty())
        }
    });
    let said = move || {
        let numbers = numbers.get()??;
        let (sum, count) = (numbers.iter().sum::<f64>(), numbers.len() as f64);
        let [sum, mean, count] =
            [sum, sum / count, count].map(|it| locale::cell(&Value::Float(it), ColumnType::Number));
        Some(tf("Selected: sum {0}, average {1}, count {2}", &[&sum, &mean, &count]))
    };
    view! { <span data-testid="selection-sum" role="status">{said}</span> }
}

/// `cell` is a row, and a place in it.
#[component]
pub fn Correction(pages: Pages, cell: Cell, close: Callback<()>) -> impl IntoView {
    let row = untrack(|| pages.row(cell.0))?;
    let (text, problem) = (RwSignal::new(row[cell.1].to_string()), RwSignal::new(None::<String>));
    let (input, name) =
        (NodeRef::<html::Input>::new(), pages.columns.read_untracked()[cell.1].name.clone());
    input.on_load(|it| drop((it.focus(), it.select())));
    let save = move |event: ev::SubmitEvent| {
        event.prevent_default();
        let (row, text, Ok(grid)) = (row.clone(), text.get_untracked(), pages.grid()) else {
            return;
        };
        spawn_local(async move {
            match grid.correction(&*pages.sources.engine(), &row, cell.1, text.trim()).await {
                Ok(step) => {
                    pages.sources.edit_table(grid.table(), |table| Edit::AddStep { table, step });
                    close.try_run(());
                }
                Err(failure) => drop(problem.try_set(Some(tm(failure)))),
            }
        });
    };
    Some(view! {
        <form class="row correction" on:submit=save>
            <label class="row grow">{tf("Correct {0}", &[&name])}<input class="grow" data-testid="correction" node_ref=input required spellcheck="false" bind:value=text /></label>
            <button class="primary">{t("Save")}</button>
            <button type="button" on:click=move |_| close.run(())>{t("Cancel")}</button>
            {move || problem.get().map(|it| view! { <p class="notice error" role="alert">{it}</p> })}
        </form>
    })
}
