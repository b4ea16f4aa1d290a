//! The keys that join a table to the others. A change holds at once.

use asktab_analyst::with_column;
use asktab_protocol::{ColumnRef, Link, Step};
use asktab_workspace::Edit;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::controls::Pick;
use crate::browser::fresh_table_id;
use crate::conversation::{PageAnalyst, with_no_model};
use crate::locale::{language, t, tf};
use crate::sources::Sources;

fn name(at: &ColumnRef) -> String {
    format!("{}.{}", at.table, at.column)
}

#[component]
pub fn Joins(table: String) -> impl IntoView {
    let sources = expect_context::<Sources>();
    let catalog = sources.catalog.get_untracked();
    let all =
        || catalog.tables.iter().flat_map(|table| table.columns.iter().map(move |it| (table, it)));
    let at = |(table, column): (&asktab_protocol::Table, &asktab_protocol::Column)| {
        ColumnRef::new(&table.name, &column.name)
    };
    let own: Vec<ColumnRef> = all().filter(|(it, _)| it.name == table).map(at).collect();
    // A key that repeats would repeat the rows joined to it, and inflate every sum.
    let keys: Vec<ColumnRef> =
        all().filter(|(it, column)| it.name != table && column.stats.unique).map(at).collect();
    let options = |columns: &[ColumnRef]| {
        columns
            .iter()
            .enumerate()
            .map(|(index, at)| view! { <option value=index>{name(at)}</option> })
            .collect_view()
    };
    let (own_options, key_options, has_keys) = (options(&own), options(&keys), !keys.is_empty());
    let (from, to) = (RwSignal::new(0), RwSignal::new(0));
    let pick = |signal: RwSignal<usize>| {
        move |event| signal.set(event_target_value(&event).parse().unwrap_or(0))
    };
    let add = move |_| {
        let link =
            Link { from: own[from.get_untracked()].clone(), to: keys[to.get_untracked()].clone() };
        sources.profile.write().set_link(link, true);
    };
    let own_name = StoredValue::new(table.clone());
    let line = move |link: Link| {
        let bring = (link.from.table == *own_name.read_value())
            .then(|| view! { <BringColumn link=link.clone() /> });
        let label = format!("{} → {}", name(&link.from), name(&link.to));
        view! {
            <li class="row" data-testid="join">
                <span class="grow">{label}</span>
                {bring}
                <button class="quiet" on:click=move |_| sources.profile.write().set_link(link.clone(), false)>{t("Remove")}</button>
            </li>
        }
    };
    let (remarks, spellings) = (RwSignal::new(Vec::new()), RwSignal::new(Vec::new()));
    Effect::new(move |_| {
        sources.profile.track();
        sources.changed.track();
        let table = own_name.get_value();
        spawn_local(async move {
            let find = async |it: &PageAnalyst| {
                (it.link_remarks(&table, language()).await, it.near_spellings(&table).await)
            };
            let found = with_no_model(sources, find).await;
            remarks.try_set(found.0);
            spellings.try_set(found.1);
        });
    });
    let mend = move |step: Step| {
        let Step::Merge { values, into, .. } = &step else { return None };
        let label = tf("Read “{0}” as {1}", &[&values.concat(), &format!("“{into}”")]);
        let take = move |_| {
            sources.edit_table(&own_name.get_value(), |table| Edit::AddStep {
                table,
                step: step.clone(),
            })
        };
        Some(
            view! { <button class="chip" data-testid="near-spelling" on:click=take>{label}</button> },
        )
    };
    let links = move || {
        let links = sources.described().links.into_iter();
        links
            .filter(|link| link.from.table == table || link.to.table == table)
            .map(line)
            .collect_view()
    };
    view! {
        <section hidden={catalog.tables.len() < 2}>
            <h3 class="caption">{t("Joins")}</h3>
            <ul class="remarks">{links}</ul>
            <ul class="remarks muted" data-testid="join-remarks">{move || remarks.get().into_iter().map(|it| view! { <li>{it}</li> }).collect_view()}</ul>
            <div class="row">{move || spellings.get().into_iter().map(mend).collect_view()}</div>
            <div class="row" hidden=!has_keys>
                <select class="grow" data-testid="join-from" aria-label=t("This table's column") on:change=pick(from)>{own_options}</select>
                "→"
                <select class="grow" data-testid="join-to" aria-label=t("Another table's key") on:change=pick(to)>{key_options}</select>
                <button data-testid="add-join" on:click=add>{t("Add")}</button>
            </div>
        </section>
    }
}

/// Makes a table of this one's columns and one of the other's. It follows both.
#[component]
fn BringColumn(link: Link) -> impl IntoView {
    let sources = expect_context::<Sources>();
    let catalog = untrack(|| sources.described());
    let others =
        catalog.table(&link.to.table)?.columns.iter().filter(|it| it.name != link.to.column);
    let others = others.map(|it| (Some(it.name.clone()), it.name.clone()));
    let options = [(None, t("Bring a column in").to_owned())].into_iter().chain(others).collect();
    let on_pick = move |column: Option<String>| {
        if let Some((column, (sql, units))) =
            column.and_then(|it| Some((it.clone(), with_column(&link, &it, &catalog)?)))
        {
            let name = format!("{} + {column}", link.from.table);
            sources.edit(&name.clone(), Edit::Derive { id: fresh_table_id(), name, sql, units });
        }
    };
    Some(
        view! { <span><Pick label=t("Bring a column in") id="bring-column" options chosen=Signal::stored(None::<String>) on_pick /></span> },
    )
}
