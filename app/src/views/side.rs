//! The loaded tables with their columns, and the documents.

use std::collections::{BTreeMap, BTreeSet};

use asktab_analyst::GridSource;
use asktab_chart::{Design, Rows};
use asktab_protocol::{Column, ColumnOrigin, Distribution, Document, Table, TypeChoice, Value};
use asktab_workspace::{Edit, NewerFile};
use leptos::prelude::*;

use super::FilePicker;
use super::changes::{Changes, RefreshButton, ReplaceButton, undecided};
use super::designer::Designing;
use super::dictionary::DescriptionsOffer;
use super::features::Predicted;
use super::grid::Browsed;
use super::jobs::Jobs;
use super::loads::Loads;
use super::places::{Places, short_name};
use super::prepare::Prepared;
use super::profile::{ProfileOffer, Taught};
use super::reading::Inspected;
use crate::conversation::Conversation;
use crate::locale::{self, t, tf, tm};
use crate::sources::Sources;

/// A wider table lists the rest of its columns on request.
const COLUMNS_SHOWN: usize = 60;
const NARROW_SCREEN: &str = "(max-width: 760px)";

#[component]
pub fn Side() -> impl IntoView {
    let (sources, picker) = (expect_context::<Sources>(), expect_context::<FilePicker>());
    // A table that was read again is drawn afresh.
    let key = |table: &Table| serde_json::json!(table).to_string();
    let opened = StoredValue::default();
    let is_busy = move || !sources.loads.read().is_empty();
    let offer = move |tables: Vec<String>| {
        let label = tf("Stack {0} tables with the same columns", &[&tables.len().to_string()]);
        let title = tables.join(", ");
        let ids = Vec::from_iter(tables.iter().filter_map(|it| sources.id_of(it)));
        let succession = <[_; 2]>::try_from(ids.clone()).ok().map(|[table, newer]| {
            let (label, edit) = (tf("Replace {0} with {1}", &[&tables[0], &tables[1]]), Edit::Succeed(NewerFile { table, newer }));
            view! { <button data-testid="succeed" disabled=is_busy on:click=move |_| sources.edit(&tables[0], edit.clone())>{label}</button> }
        });
        view! {
            <button data-testid="stack" title=title.clone() disabled=is_busy
                on:click=move |_| sources.edit(&title, Edit::Stack(ids.clone()))>{label}</button>
            {succession}
        }
    };
    view! {
        <aside class="side" aria-label=t("Tables")>
            <div class="row">
                <h2 class="caption grow">{t("Tables")}</h2>
                <button class="quiet" on:click=move |_| picker.open()>{t("+ Add files")}</button>
            </div>
            <Places />
            <Loads />
            <Changes />
            {move || stackable(sources).into_iter().map(offer).collect_view()}
            <For each=move || sources.described().tables key=key let:table><Source table opened /></For>
            {move || sources.catalog.get().documents.into_iter().map(|it| document(it, sources)).collect_view()}
            <Jobs />
        </aside>
    }
}

fn document(Document { name, passage_count, notes }: Document, sources: Sources) -> impl IntoView {
    view! {
        <div class="source" data-testid="document">
            <div class="row">
                <span class="grow"><strong>{name.clone()}</strong>" "<span class="muted">{tf("passages: {0}", &[&locale::count(passage_count)])}</span></span>
                <button class="quiet" data-testid="remove-document" on:click=move |_| sources.edit_table(&name, Edit::Remove)>{t("Remove")}</button>
            </div>
            {notes.into_iter().map(|note| view! { <p class="notice warning">{tm(note)}</p> }).collect_view()}
        </div>
    }
}

fn has_files(sources: Sources, table: &str) -> bool {
    let is_given = |it: &Table| it.months_of.is_some() || it.place.is_some();
    !sources.catalog.read_untracked().table(table).is_some_and(is_given)
        && sources.engine().recipe(table).is_none_or(|recipe| !recipe.parts().is_empty())
}

/// The groups of tables from files that have the same columns.
fn stackable(sources: Sources) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<BTreeSet<String>, Vec<String>> = BTreeMap::new();
    for table in sources.catalog.read().tables.iter().filter(|it| has_files(sources, &it.name)) {
        // A stack has a column of its own, and next month's file lacks it.
        let own =
            table.columns.iter().filter(|it| Some(&it.name) != table.reading.file_column.as_ref());
        let names = own.map(|column| column.name.to_lowercase());
        groups.entry(names.collect()).or_default().push(table.name.clone());
    }
    // A file that waits for an answer has its own buttons.
    let asked = Vec::from_iter(undecided(sources).into_iter().map(|(_, [_, newer])| newer));
    groups
        .into_values()
        .filter(|tables| tables.len() > 1 && tables.iter().all(|it| !asked.contains(it)))
        .collect()
}

/// `opened` names the tables that are to stay open when their statistics come.
#[component]
fn Source(table: Table, opened: StoredValue<BTreeSet<String>>) -> impl IntoView {
    let (sources, conversation) = (expect_context::<Sources>(), expect_context::<Conversation>());
    let is_outside = table.is_outside();
    let Table {
        name,
        row_count,
        columns,
        notes,
        description,
        reading,
        steps,
        sql,
        place,
        profiled,
        ..
    } = table;
    // It follows a sheet or comes from the companion, so the page cannot change it.
    let (Prepared(prepared), is_given) = (expect_context(), sql.is_some() || place.is_some());
    let prepare = if steps.is_empty() {
        t("Prepare").to_owned()
    } else {
        format!("{} ({})", t("Prepare"), steps.len())
    };
    let (Inspected(inspected), Taught(taught)) = (expect_context(), expect_context());
    let is_narrow =
        window().match_media(NARROW_SCREEN).ok().flatten().is_some_and(|it| it.matches());
    let is_open = !is_narrow && sources.catalog.read_untracked().tables.len() <= 3
        || opened.read_value().contains(&name);
    let (total, shown) = (columns.len(), RwSignal::new(COLUMNS_SHOWN));
    let name = StoredValue::new(name);
    let toggle = move |event: leptos::ev::Event| {
        if is_outside && event_target::<web_sys::Element>(&event).has_attribute("open") {
            opened.write_value().insert(name.get_value());
            sources.look_into(name.get_value());
        } else if is_outside {
            opened.write_value().remove(&name.get_value());
        }
    };
    let size = match profiled.is_known() {
        true => Some(locale::rows(row_count)),
        false => (row_count > 0).then(|| format!("≈ {}", locale::rows(row_count))),
    };
    let size =
        Vec::from_iter(size.into_iter().chain(place.as_ref().and_then(short_name))).join(" · ");
    let Browsed(browsed) = expect_context();
    let browse =
        move |_| browsed.set(Some((name.get_value(), GridSource::Table(name.get_value()))));
    let (Designing(designing), Predicted(predicted)) = (expect_context(), expect_context());
    let chart = move |_| {
        designing
            .set(Some((Design { rows: Rows::Table(name.get_value()), ..Design::default() }, None)))
    };
    let is_from_files = has_files(sources, &name.read_value());
    let other_reading = |(column, origin): (&Column, &ColumnOrigin)| {
        let place = origin.place?;
        let (choice, _, words) =
            TypeChoice::ALL.into_iter().find(|it| Some(it.0) == origin.alternative)?;
        let take = move |_| {
            let name = name.get_value();
            if let Some((part, _)) =
                sources.engine().recipe(&name).as_ref().and_then(|it| it.parts().first())
            {
                let mut options = part.options.clone();
                options.types.insert(place, choice);
                sources.edit_table(&name.clone(), |table| Edit::Reread { table, name, options });
            }
        };
        let label = tf("Read “{0}” as {1}", &[&column.name, &tm(words)]);
        Some(
            view! { <li><button class="chip" data-testid="other-reading" on:click=take>{label}</button></li> },
        )
    };
    let other_readings =
        columns.iter().zip(&reading.columns).filter_map(other_reading).collect_view();
    // Notes stay folded unless there is something to decide or to mend.
    let has_choice =
        reading.columns.iter().any(|it| it.alternative.is_some() || !it.strays.is_empty());
    let note_count = match notes.len() {
        0 => String::new(),
        1 => format!(" · {}", t("1 note")),
        count => format!(" · {}", tf("{0} notes", &[&count.to_string()])),
    };
    view! {
        <div class="source" data-testid="table"><details open=is_open on:toggle=toggle>
            <summary>
                <strong>{name.get_value()}</strong>" "
                <span class="muted">{size}{note_count}</span>
            </summary>
            {description.map(|text| view! { <p class="muted">{text}</p> })}
            <ul class="notes">
                <li hidden=notes.is_empty()><details open=has_choice>
                    <summary class="muted">{t("How the file was read")}</summary>
                    <ul class="notes">{notes.iter().map(|note| view! { <li class="notice warning">{tm(note)}</li> }).collect_view()}</ul>
                </details></li>
                {other_readings}
                {sql.map(|sql| view! { <li><details><summary class="muted">"SQL"</summary><pre class="code" tabindex="0">{sql}</pre></details></li> })}
                <ProfileOffer table=name.get_value() />
                <DescriptionsOffer table=name.get_value() />
            </ul>
            <ul class="columns">
                {move || columns.iter().take(shown.get()).map(|it| column(it, row_count)).collect_view()}
            </ul>
            <div class="row">
                <button class="quiet" hidden={move || shown.get() >= total} on:click=move |_| shown.set(total)>
                    {tf("All {0} columns", &[&total.to_string()])}
                </button>
                <button class="quiet" data-testid="report" on:click=move |_| conversation.report_on(name.get_value())>{t("Report")}</button>
                <button class="quiet" data-testid="predict" hidden=is_outside on:click=move |_| predicted.set(Some(name.get_value()))>{t("Predict")}</button>
                <button class="quiet" data-testid="chart-table" on:click=chart>{t("Chart")}</button>
                <button class="quiet" data-testid="prepare" hidden=is_given on:click=move |_| prepared.set(Some(name.get_value()))>{prepare}</button>
                <button class="quiet" data-testid="reading" hidden=is_given on:click=move |_| inspected.set(Some(name.get_value()))>
                    {t("Details")}
                </button>
                <button class="quiet" data-testid="profile" on:click=move |_| taught.set(Some(name.get_value()))>
                    {t("Profile")}
                </button>
                {is_from_files.then(|| view! { <ReplaceButton table=name.get_value() /><RefreshButton table=name.get_value() /> })}
                <button class="quiet" data-testid="remove-table" hidden=is_given on:click=move |_| sources.edit_table(&name.get_value(), Edit::Remove)>{t("Remove")}</button>
            </div>
        </details>
        <button class="browse" data-testid="open-grid" title=t("Open in the grid") on:click=browse>{t("Rows")}</button></div>
    }
}

fn column(column: &Column, row_count: u64) -> impl IntoView + use<> {
    let Column { name, kind, unit, stats, description, .. } = column;
    let blank = match 100.0 * stats.blanks as f64 / row_count.max(1) as f64 {
        0.0 => None,
        ..1.0 => Some(tf("{0}% blank", &["<1"])),
        share => Some(tf("{0}% blank", &[&share.floor().to_string()])),
    };
    let facts: Vec<String> = [
        Some(tm(kind.name())),
        unit.clone(),
        stats.is_prose.then(|| t("searchable").to_owned()),
        blank,
    ]
    .into_iter()
    .flatten()
    .collect();
    let kind = locale::written_as(*kind, [&stats.min, &stats.max].into_iter());
    let (counts, summary): (Vec<u64>, String) = match &stats.distribution {
        Distribution::Bins(_) if stats.min == Value::Null => (Vec::new(), String::new()),
        Distribution::Bins(bins) => (
            bins.clone(),
            format!("{} – {}", locale::cell(&stats.min, kind), locale::cell(&stats.max, kind)),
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
            <span class="spark" role="img" aria-hidden=summary.is_empty().to_string() aria-label=summary.clone() title=summary.clone()>
                {counts.into_iter().map(bar).collect_view()}
            </span>
        </li>
    }
}
