//! What has become of the tables: changes to undo, files to place, and tables that are missing.

use asktab_workspace::{Change, ChangeKind, Edit, NewerFile, TableRecipe};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;

use super::{FilePicker, take_files};
use crate::browser::{describe, linked};
use crate::locale::{t, tf, tm};
use crate::sources::Sources;

const CHANGES_SHOWN: usize = 3;

#[component]
pub fn Changes() -> impl IntoView {
    let sources = expect_context::<Sources>();
    let latest = move || {
        let (tables, mut changes) = (sources.tables.read(), sources.changes.get());
        changes.retain(|it| it.can_undo(tables.recipes()));
        changes.split_off(changes.len().saturating_sub(CHANGES_SHOWN))
    };
    let lacking = move || {
        let tables = sources.tables.read();
        tables.missing().map(|(table, why)| missing(table.clone(), tm(why), sources)).collect_view()
    };
    view! {
        <div class="loads changes">
            {move || undecided(sources).into_iter().map(|it| question(it, sources)).collect_view()}
            {move || latest().into_iter().map(|it| undoable(it, sources)).collect_view()}
            {lacking}
        </div>
    }
}

/// The dropped files that still wait for an answer, each with its table's name and its own.
pub fn undecided(sources: Sources) -> Vec<(NewerFile, [String; 2])> {
    let tables = sources.tables.read();
    let name = |id| Some(tables.recipes().iter().find(|it| it.id == id)?.name.clone());
    let named = |it: NewerFile| Some((it.clone(), [name(it.table)?, name(it.newer)?]));
    sources.undecided.get().into_iter().filter_map(named).collect()
}

fn question((file, [table, newer]): (NewerFile, [String; 2]), sources: Sources) -> impl IntoView {
    let text = tf(
        "{1} has the columns of {0}, but not all of its rows. Add it to {0}, or replace those rows?",
        &[&table, &newer],
    );
    let (file, table) = (StoredValue::new(file), StoredValue::new(table));
    let place =
        move |edit: fn(NewerFile) -> Edit| sources.edit(&table.get_value(), edit(file.get_value()));
    let is_busy = move || !sources.loads.read().is_empty();
    view! {
        <div class="notice warning" role="alert" data-testid="newer-file">
            <p>{text}</p>
            <div class="row">
                <button data-testid="append-rows" disabled=is_busy on:click=move |_| place(Edit::Append)>{t("Add")}</button>
                <button data-testid="replace-rows" disabled=is_busy on:click=move |_| place(Edit::Succeed)>{t("Replace")}</button>
                <button class="quiet" data-testid="keep-both"
                    on:click=move |_| sources.undecided.write().retain(|it| *it != file.get_value())>{t("Keep both")}</button>
            </div>
        </div>
    }
}

fn undoable(change: Change, sources: Sources) -> Option<impl IntoView> {
    let (table, text) = match &change.kind {
        ChangeKind::Removed(table) => (table, tf("{0} was removed.", &[table])),
        ChangeKind::Replaced { table, by, .. } => (table, tf("{0} now holds {1}.", &[table, by])),
        ChangeKind::Appended { table, by } => (table, tf("{1} was added to {0}.", &[table, by])),
        ChangeKind::Stacked(table) => (table, tf("The tables were stacked into {0}.", &[table])),
        ChangeKind::Reread(table) => {
            (table, tf("{0} was read again, with your changes.", &[table]))
        }
        ChangeKind::Undid(_) | ChangeKind::Other => return None,
    };
    let was_dropped = matches!(change.kind, ChangeKind::Replaced { was_dropped: true, .. });
    let (table, change) = (table.clone(), StoredValue::new(change));
    let undo = move |click: leptos::ev::MouseEvent| {
        // The second half of a double click would undo the change before it too.
        if click.detail() < 2 {
            sources.undo(&table, change.get_value());
        }
    };
    Some(view! {
        <div class="notice row" role="status" data-testid="change">
            <span class="grow">{text}</span>
            <button class="quiet" data-testid="undo" on:click=undo>{if was_dropped { t("Keep both") } else { t("Undo") }}</button>
            <button class="quiet" aria-label=t("Dismiss") on:click=move |_| sources.dismiss(&change.get_value())>"✕"</button>
        </div>
    })
}

fn missing(table: TableRecipe, why: String, sources: Sources) -> impl IntoView {
    let (is_derived, name) = (table.parts().is_empty(), table.name.clone());
    let text = match is_derived {
        true => tf(
            "{0} cannot be made from the tables as they are. It comes back once it can be. {1}",
            &[&name, &why],
        ),
        false => tf(
            "{0} could not be read again. Its steps and pins wait for its file. {1}",
            &[&name, &why],
        ),
    };
    view! {
        <div class="notice error" role="alert" data-testid="missing-table">
            <p>{text}</p>
            <div class="row">
                {(!is_derived).then(|| view! { <ReplaceButton table=name.clone() /> })}
                <button class="quiet" on:click=move |_| sources.edit_table(&name, Edit::Remove)>{t("Remove")}</button>
            </div>
        </div>
    }
}

#[component]
pub fn ReplaceButton(table: String) -> impl IntoView {
    let (sources, input) = (expect_context::<Sources>(), NodeRef::new());
    let refill = move |event| {
        take_files(&event, |files| {
            files.get(0).inspect(|file| sources.refill(&table, file.name(), file.clone().into()));
        });
    };
    view! {
        <button class="quiet" title=t("Read a newer file into this table") on:click=move |_| FilePicker(input).open()>{t("Replace")}</button>
        <input type="file" hidden data-testid="replace-file" node_ref=input on:change=refill />
    }
}

/// Links a table to a file on disk, and from then on reads that again at a click.
#[component]
pub fn RefreshButton(table: String) -> impl IntoView {
    let (sources, is_linked) = (expect_context::<Sources>(), RwSignal::new(false));
    let id = StoredValue::new(
        serde_json::json!(sources.id_of(&table).filter(|_| linked::can_link())?).to_string(),
    );
    let own = id.get_value();
    spawn_local(async move {
        is_linked.try_set(linked::is_linked(&own).await.is_ok_and(|it| it.is_truthy()));
    });
    let refresh = move |_| {
        let (table, id) = (table.clone(), id.get_value());
        spawn_local(async move {
            let found = linked::file(&id).await.map_err(describe);
            if let Some(file) =
                found.clone().ok().and_then(|it| it.dyn_into::<web_sys::File>().ok())
            {
                is_linked.try_set(true);
                sources.refill(&table, file.name(), file.into());
            }
            sources.report(&table, found.map(drop));
        });
    };
    Some(view! {
        <button class="quiet" data-testid="refresh" title=t("Read the linked file again") on:click=refresh>
            {move || if is_linked.get() { t("Refresh") } else { t("Link to a file") }}
        </button>
    })
}
