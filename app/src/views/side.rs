//! The loaded tables and their columns.

use std::collections::{BTreeMap, BTreeSet};

use asktab_protocol::{Catalog, Column, ColumnOrigin, Distribution, Table, TypeChoice, Value};
use leptos::prelude::*;

use super::FilePicker;
use super::loads::Loads;
use super::profile::{ProfileOffer, Taught};
use super::reading::Inspected;
use crate::conversation::{Conversation, Task};
use crate::locale;
use crate::sources::Sources;

/// A wider table lists the rest of its columns on request.
const COLUMNS_SHOWN: usize = 60;
const NARROW_SCREEN: &str = "(max-width: 760px)";

#[component]
pub fn Side() -> impl IntoView {
    let (sources, picker) = (expect_context::<Sources>(), expect_context::<FilePicker>());
    // A table that was read again is drawn afresh.
    let key = |table: &Table| serde_json::json!(table).to_string();
    let offer = move |tables: Vec<String>| {
        let label = format!("Stack {} tables with the same columns", tables.len());
        let title = tables.join(", ");
        view! { <button data-testid="stack" title=title on:click=move |_| sources.stack(tables.clone())>{label}</button> }
    };
    view! {
        <aside class="side" aria-label="Tables">
            <div class="row">
                <h2 class="caption grow">"Tables"</h2>
                <button class="quiet" on:click=move |_| picker.open()>"+ Add files"</button>
            </div>
            <Loads />
            {move || stackable(&sources.catalog.read()).into_iter().map(offer).collect_view()}
            <For each=move || sources.described().tables key=key let:table><Source table /></For>
        </aside>
    }
}

/// The groups of tables that have the same columns.
fn stackable(catalog: &Catalog) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<BTreeSet<String>, Vec<String>> = BTreeMap::new();
    for table in &catalog.tables {
        // A stack's last column is its own, and next month's file lacks it.
        let own = table.columns.len() - usize::from(table.reading.columns.is_empty());
        let names = table.columns[..own].iter().map(|column| column.name.to_lowercase());
        groups.entry(names.collect()).or_default().push(table.name.clone());
    }
    groups.into_values().filter(|tables| tables.len() > 1).collect()
}

#[component]
fn Source(table: Table) -> impl IntoView {
    let (sources, conversation) = (expect_context::<Sources>(), expect_context::<Conversation>());
    let Table { name, row_count, columns, notes, description, reading, .. } = table;
    let (Inspected(inspected), Taught(taught)) = (expect_context(), expect_context());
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
    let other_reading = |(column, origin): (&Column, &ColumnOrigin)| {
        let place = origin.place?;
        let (choice, _, words) =
            TypeChoice::ALL.into_iter().find(|it| Some(it.0) == origin.alternative)?;
        let take = move |_| {
            sources.change(&name.get_value(), &name.get_value(), |it| {
                it.types.extend([(place, choice)])
            });
        };
        let label = format!("Read “{}” as {words}", column.name);
        Some(
            view! { <li><button class="chip" data-testid="other-reading" on:click=take>{label}</button></li> },
        )
    };
    let other_readings =
        columns.iter().zip(&reading.columns).filter_map(other_reading).collect_view();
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
                {other_readings}
                <ProfileOffer table=name.get_value() />
            </ul>
            <ul class="columns">
                {move || columns.iter().take(shown.get()).map(|it| column(it, row_count)).collect_view()}
            </ul>
            <div class="row">
                <button class="quiet" hidden={move || shown.get() >= total} on:click=move |_| shown.set(total)>
                    "All "{total}" columns"
                </button>
                <button class="quiet" on:click=show_rows>"Show rows"</button>
                <button class="quiet" data-testid="reading" on:click=move |_| inspected.set(Some(name.get_value()))>
                    "Details"
                </button>
                <button class="quiet" data-testid="profile" on:click=move |_| taught.set(Some(name.get_value()))>
                    "Profile"
                </button>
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
