//! The loaded tables and their columns.

use asktab_protocol::{Column, Distribution, Table, Value};
use leptos::prelude::*;

use super::FilePicker;
use super::loads::Loads;
use crate::conversation::{Conversation, Task};
use crate::locale;
use crate::sources::Sources;

/// A wider table lists the rest of its columns on request.
const COLUMNS_SHOWN: usize = 60;
const NARROW_SCREEN: &str = "(max-width: 760px)";

#[component]
pub fn Side() -> impl IntoView {
    let (sources, picker) = (expect_context::<Sources>(), expect_context::<FilePicker>());
    let key = |table: &Table| {
        let units: Vec<_> =
            table.columns.iter().map(|it| (it.unit.clone(), it.description.clone())).collect();
        (table.name.clone(), table.description.clone(), units)
    };
    view! {
        <aside class="side" aria-label="Tables">
            <div class="row">
                <h2 class="caption grow">"Tables"</h2>
                <button class="quiet" on:click=move |_| picker.open()>"+ Add files"</button>
            </div>
            <Loads />
            <For each=move || sources.described().tables key=key let:table><Source table /></For>
        </aside>
    }
}

#[component]
fn Source(table: Table) -> impl IntoView {
    let (sources, conversation) = (expect_context::<Sources>(), expect_context::<Conversation>());
    let Table { name, row_count, columns, notes, description, .. } = table;
    let is_narrow =
        window().match_media(NARROW_SCREEN).ok().flatten().is_some_and(|it| it.matches());
    let is_open = !is_narrow && sources.catalog.read_untracked().tables.len() <= 3;
    let (total, shown) = (columns.len(), RwSignal::new(COLUMNS_SHOWN));
    let name = StoredValue::new(name);
    let show_rows = move |_| {
        let sql = format!("SELECT * FROM {}", asktab_sql::quote_name(&name.read_value()));
        conversation
            .start(format!("The rows of {}", name.get_value()), Task::Run { sql, after: None });
    };
    let note_count = match notes.len() {
        0 => String::new(),
        1 => " · 1 note".to_owned(),
        count => format!(" · {count} notes"),
    };
    view! {
        <details class="source" data-testid="table" open=is_open>
            <summary>
                <strong>{name.get_value()}</strong>" "
                <span class="muted">{locale::rows(row_count)}{note_count}</span>
            </summary>
            {description.map(|text| view! { <p class="muted">{text}</p> })}
            <ul class="notes">
                {notes.into_iter().map(|note| view! { <li class="notice warning">{note}</li> }).collect_view()}
            </ul>
            <ul class="columns">
                {move || columns.iter().take(shown.get()).map(|it| column(it, row_count)).collect_view()}
            </ul>
            <div class="row">
                <button class="quiet" hidden={move || shown.get() >= total} on:click=move |_| shown.set(total)>
                    "All "{total}" columns"
                </button>
                <button class="quiet" on:click=show_rows>"Show rows"</button>
                <button class="quiet" on:click=move |_| sources.remove(name.get_value())>"Remove"</button>
            </div>
        </details>
    }
}

fn column(column: &Column, row_count: u64) -> impl IntoView + use<> {
    let Column { name, kind, unit, stats, description, .. } = column;
    let blank = match 100.0 * stats.blanks as f64 / row_count.max(1) as f64 {
        0.0 => None,
        ..1.0 => Some("<1% blank".to_owned()),
        share => Some(format!("{}% blank", share.floor())),
    };
    let facts: Vec<String> =
        [Some(kind.name().to_owned()), unit.clone(), blank].into_iter().flatten().collect();
    let kind = locale::written_as(*kind, [&stats.min, &stats.max].into_iter());
    let (counts, summary): (Vec<u64>, String) = match &stats.distribution {
        Distribution::Bins(_) if stats.min == Value::Null => (Vec::new(), String::new()),
        Distribution::Bins(bins) => (
            bins.clone(),
            format!("{} to {}", locale::cell(&stats.min, kind), locale::cell(&stats.max, kind)),
        ),
        Distribution::Top(top) => {
            let named = top
                .iter()
                .take(5)
                .map(|(value, count)| format!("{value}: {}", locale::count(*count)));
            (top.iter().map(|(_, count)| *count).collect(), named.collect::<Vec<_>>().join("\n"))
        }
    };
    let tallest = counts.iter().copied().max().unwrap_or(1).max(1);
    let bar = |count: u64| view! { <i style:height=format!("{}%", 100 * count / tallest)></i> };
    view! {
        <li>
            <div class="grow" title=description.clone().unwrap_or_else(|| name.clone())>
                <div class="clipped">{name.clone()}</div>
                <div class="muted">{facts.join(" · ")}</div>
            </div>
            <span class="spark" role="img" aria-label=summary.clone() title=summary.clone()>
                {counts.into_iter().map(bar).collect_view()}
            </span>
        </li>
    }
}
