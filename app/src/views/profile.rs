//! Where a person teaches a table its words, units and measures.

use asktab_analyst::{ColumnWords, Descriptions, MeasureWords, TableWords};
use asktab_protocol::{Column, ColumnType, Rollup, Table};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::dialog::TableDialog;
use super::dictionary::Proposed;
use crate::browser::{download, text_blob};
use crate::conversation::mask_profile;
use crate::locale::{t, tf, tm};
use crate::sources::Sources;

fn rollups() -> [(Option<Rollup>, &'static str); 4] {
    [
        (None, t("Automatic")),
        (Some(Rollup::Sum), t("Add up")),
        (Some(Rollup::Average), t("Average")),
        (Some(Rollup::None), t("A label")),
    ]
}

/// The name of the table whose profile is open.
#[derive(Clone, Copy)]
pub struct Taught(pub RwSignal<Option<String>>);

/// A measure's name may be blank or taken while it is typed, so measures are not yet kept by name.
type MeasureDraft = RwSignal<(String, MeasureWords)>;

#[component]
pub fn ProfilePanel() -> impl IntoView {
    let Taught(name) = expect_context();
    view! { <TableDialog title=t("Profile") name form=|table| view! { <Form table /> }.into_any() /> }
}

/// A button that takes up the shipped profile which the table's columns fit.
#[component]
pub fn ProfileOffer(table: String) -> impl IntoView {
    let sources = expect_context::<Sources>();
    move || {
        let (name, words) = sources.profile.read().offer(sources.catalog.read().table(&table)?)?;
        let table = table.clone();
        let take = move |_| sources.profile.write().teach(table.clone(), words.clone());
        Some(view! {
            <li><button class="chip" data-testid="profile-offer" title=t("Adds synonyms, units and measures")
                on:click=take>{tf("Use the {0} profile", &[name])}</button></li>
        })
    }
}

#[component]
fn Form(table: Table) -> impl IntoView {
    let (sources, Taught(taught)) = (expect_context::<Sources>(), expect_context());
    let mut before = sources.profile.read_untracked().words_for(&table).unwrap_or_default();
    let proposed = expect_context::<Proposed>().0.write_value().take();
    let proposal = proposed.map(|Descriptions { source, columns }| {
        for (column, text) in columns {
            before.columns.entry(column).or_default().description.get_or_insert(text);
        }
        let told = tf("Descriptions are filled in from {0}. Check them, then apply. A model, if you choose one, is shown them.", &[&source]);
        view! { <p class="notice">{told}</p> }
    });
    let measures = RwSignal::new(Vec::<MeasureDraft>::from_iter(
        before.measures.clone().into_iter().map(RwSignal::new),
    ));
    let (words, problem) = (RwSignal::new(before.clone()), RwSignal::new(None));
    let columns = table.columns.iter().map(|it| column_row(it, words)).collect_view();
    let name = table.name.clone();
    let apply = Callback::new(move |()| {
        let finished = finish(words.get_untracked(), &measures.read_untracked(), &table);
        problem.set(finished.as_ref().err().cloned());
        let Ok(words) = finished else { return false };
        sources.profile.write().teach(table.name.clone(), words);
        spawn_local(mask_profile(sources));
        true
    });
    let export = move |_| {
        if apply.run(()) {
            download("profile.toml", &text_blob(&sources.profile.read_untracked().to_toml()));
        }
    };
    let set_rules = move |event| words.write().rules = items(&event_target_value(&event), &['\n']);
    view! {
        <p class="muted">{tf("Your own words for {0}. Export keeps them in a file; drop that on the page to use them again.", &[&name])}</p>
        {proposal}
        <div class="field">
            <span>{t("Description")}</span>
            {text_box(t("Description"), t("What one row is"), before.description.unwrap_or_default(), move |text| words.write().description = filled(text))}
        </div>
        <label class="field">
            <span>{t("The month in which the fiscal year starts, from 1 to 12")}</span>
            <input type="number" min="1" max="12" value=before.fiscal_start on:input=move |event| words.write().fiscal_start = event_target_value(&event).parse().ok() />
        </label>
        <section><h3 class="caption">{t("Columns")}</h3><div class="words">{columns}</div></section>
        <section>
            <h3 class="caption">{t("Measures")}</h3>
            <div class="words">
                <For each=move || measures.get() key=|draft| *draft let:draft>{measure_row(draft)}</For>
            </div>
            <button class="quiet" data-testid="add-measure" on:click=move |_| measures.write().push(RwSignal::default())>{t("+ Add a measure")}</button>
        </section>
        <label class="field">
            <span>{t("Rules for a model, one on each line")}</span>
            <textarea rows="2" prop:value=before.rules.join("\n") on:input=set_rules></textarea>
        </label>
        {move || problem.get().map(|text| view! { <p class="notice error" role="alert">{text}</p> })}
        <div class="row actions">
            <button data-testid="export-profile" on:click=export>{t("Export")}</button>
            <span class="grow"></span>
            <button on:click=move |_| taught.set(None)>{t("Close")}</button>
            <button class="primary" data-testid="apply-profile" on:click=move |_| if apply.run(()) { taught.set(None) }>{t("Apply")}</button>
        </div>
    }
}

/// The words with the drafted measures, or what is wrong with one. Empty drafts are dropped.
fn finish(
    mut words: TableWords,
    drafts: &[MeasureDraft],
    table: &Table,
) -> Result<TableWords, String> {
    words.measures.clear();
    for (name, measure) in drafts.iter().map(RwSignal::get_untracked) {
        if name.is_empty() != measure.formula.is_empty() {
            return Err(t("A measure needs both a name and a formula.").to_owned());
        }
        if !name.is_empty() && words.measures.insert(name.clone(), measure).is_some() {
            return Err(tf("Two measures are called “{0}”.", &[&name]));
        }
    }
    let fault = words.faults(table).next();
    fault.map_or(Ok(words), |(name, why)| {
        Err(tf("The measure “{0}” cannot be used: {1}.", &[&name, &tm(why)]))
    })
}

fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn items(text: &str, separators: &[char]) -> Vec<String> {
    text.split(separators).filter_map(|item| filled(item.trim().to_owned())).collect()
}

pub fn comma_list(text: &str) -> Vec<String> {
    items(text, &[',', '，', '、'])
}

fn text_box(
    label: &'static str,
    hint: &'static str,
    value: String,
    set: impl Fn(String) + 'static,
) -> impl IntoView {
    view! { <input aria-label=label placeholder=hint prop:value=value on:input=move |event| set(event_target_value(&event).trim().to_owned()) /> }
}

fn column_row(column: &Column, words: RwSignal<TableWords>) -> impl IntoView + use<> {
    let own = words.read_untracked().columns.get(&column.name).cloned().unwrap_or_default();
    let name = StoredValue::new(column.name.clone());
    let change = move |edit: &dyn Fn(&mut ColumnWords)| {
        edit(words.write().columns.entry(name.get_value()).or_default())
    };
    let option = |(rollup, label): (Option<Rollup>, &'static str)| view! { <option selected=rollup == own.rollup>{label}</option> };
    let options = rollups().map(option).collect_view();
    let set_rollup = move |event| {
        let chosen = rollups().into_iter().find(|(_, label)| *label == event_target_value(&event));
        change(&|it| it.rollup = chosen.and_then(|(rollup, _)| rollup));
    };
    let is_number = column.kind == ColumnType::Number;
    view! {
        <div role="group" aria-label=name.get_value() data-testid="column-words">
            <strong class="clipped">{name.get_value()}</strong>
            {text_box(t("Synonyms"), t("Other names, with commas"), own.synonyms.join(", "), move |text| change(&|it| it.synonyms = comma_list(&text)))}
            {text_box(t("Unit"), t("Unit"), own.unit.unwrap_or_default(), move |text| change(&|it| it.unit = filled(text.clone())))}
            <select aria-label=t("With no aggregate named") disabled=!is_number on:change=set_rollup>{options}</select>
            {text_box(t("Description"), t("Description"), own.description.unwrap_or_default(), move |text| change(&|it| it.description = filled(text.clone())))}
        </div>
    }
}

fn measure_row(draft: MeasureDraft) -> impl IntoView {
    let (name, own) = draft.get_untracked();
    view! {
        <div role="group" aria-label=t("Measure") data-testid="measure-words">
            {text_box(t("Name"), t("Name"), name, move |text| draft.write().0 = text)}
            {text_box(t("Synonyms"), t("Other names, with commas"), own.synonyms.join(", "), move |text| draft.write().1.synonyms = comma_list(&text))}
            {text_box(t("Unit"), t("Unit"), own.unit.unwrap_or_default(), move |text| draft.write().1.unit = filled(text))}
            <span class="muted">"="</span>
            {text_box(t("Formula"), "sum(\"Revenue\") / sum(\"Quantity\")", own.formula, move |text| draft.write().1.formula = text)}
        </div>
    }
}
