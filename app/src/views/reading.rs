//! How a table's file was read, and the person's changes to that.

use asktab_protocol::{
    CellText, Column, ColumnOrigin, HeaderChoice, ReadOptions, Reading, Request, Sheet, Table,
    TypeChoice,
};
use asktab_workspace::{Edit, Origin};
use leptos::prelude::*;

use super::dialog::TableDialog;
use super::joins::Joins;
use super::meaning::RowMeanings;
use super::quality::Quality;
use crate::locale::{t, tf, tm};
use crate::sources::Sources;

const ENCODINGS: &[&str] = &[
    "UTF-8",
    "UTF-16LE",
    "UTF-16BE",
    "windows-1251",
    "KZ-1048",
    "windows-1252",
    "windows-1250",
    "KOI8-R",
    "IBM866",
    "macintosh",
    "GBK",
    "Big5",
    "Shift_JIS",
];

fn separators() -> [(char, &'static str); 5] {
    [
        (',', t("Comma")),
        (';', t("Semicolon")),
        ('\t', t("Tab")),
        ('|', t("Vertical bar")),
        (' ', t("Space")),
    ]
}

/// The name of the table whose panel is open.
#[derive(Clone, Copy)]
pub struct Inspected(pub RwSignal<Option<String>>);

#[component]
pub fn ReadingPanel() -> impl IntoView {
    let Inspected(name) = expect_context();
    view! { <TableDialog title=t("How it was read") name form=|table| view! { <Form table /> }.into_any() /> }
}

#[component]
fn Form(table: Table) -> impl IntoView {
    let (sources, Inspected(inspected)) = (expect_context::<Sources>(), expect_context());
    let recipe = sources.engine().recipe(&table.name)?;
    let labels: Vec<&str> = recipe.parts().iter().map(|(part, _)| part.label.as_str()).collect();
    let (origin, sheets) = match recipe.origin.clone() {
        Origin::Files { sheets, .. } => (
            view! { <p class="muted">{labels.join(", ")}" · "{tm(&table.reading.format)}</p> }
                .into_any(),
            sheets,
        ),
        Origin::Query { sql, .. } => {
            let sql = match recipe.request(&sources.recipes()) {
                Ok(Request::Derive { sql, .. }) => sql,
                _ => sql,
            };
            (view! { <pre class="code" tabindex="0">{sql}</pre> }.into_any(), Vec::new())
        }
    };
    let options = RwSignal::new(
        recipe.parts().first().map(|(part, _)| part.options.clone()).unwrap_or_default(),
    );
    let name = RwSignal::new(table.name.clone());
    let is_one_file = recipe.parts().len() == 1;
    let columns = table.columns.iter().zip(&table.reading.columns);
    let columns =
        columns.filter_map(|(column, origin)| column_row(column, origin, options)).collect_view();
    let old_name = table.name.clone();
    let apply = move |_| {
        sources.edit_table(&old_name, |table| Edit::Reread {
            table,
            name: name.get_untracked(),
            options: options.get_untracked(),
        });
        inspected.set(None);
    };
    Some(view! {
        {origin}
        <div class="fields">
            <label class="field"><span>{t("Name")}</span><input data-testid="table-name" bind:value=name /></label>
            {is_one_file.then(|| view! { <Layout reading=table.reading.clone() sheets options /> })}
        </div>
        {table.notes.iter().map(|note| view! { <p class="notice warning">{tm(note)}</p> }).collect_view()}
        <section hidden=!is_one_file><h3 class="caption">{t("Columns")}</h3><ul class="types">{columns}</ul></section>
        <RowMeanings table=table.name.clone() />
        <Quality table=table.name.clone() />
        <Joins table=table.name.clone() />
        <div class="row actions">
            <button on:click=move |_| inspected.set(None)>{t("Close")}</button>
            <button class="primary" data-testid="apply-reading" on:click=apply>{t("Apply")}</button>
        </div>
    })
}

#[component]
fn Layout(reading: Reading, sheets: Vec<Sheet>, options: RwSignal<ReadOptions>) -> impl IntoView {
    let chosen = options.get_untracked();
    // Types and corrections go by place and line, which mean something else on another sheet.
    let on_sheet = move |event| {
        options
            .set(ReadOptions { sheet: Some(event_target_value(&event)), ..ReadOptions::default() });
    };
    let sheet = |Sheet { name, is_hidden }| {
        let label = if is_hidden { tf("{0} (hidden)", &[&name]) } else { name.clone() };
        view! { <option value=name.clone() selected=chosen.sheet.as_ref() == Some(&name)>{label}</option> }
    };
    let has_sheets = sheets.len() > 1;
    let sheets = sheets.into_iter().map(sheet).collect_view();
    let encoding = |name: &&'static str| view! { <option selected=chosen.encoding.as_deref() == Some(name)>{*name}</option> };
    let encodings = ENCODINGS.iter().map(encoding).collect_view();
    let separator = |&(mark, name): &(char, &'static str)| {
        view! { <option value=mark.to_string() selected=chosen.separator == Some(mark)>{name}</option> }
    };
    let known = separators();
    let separators = known.iter().map(separator).collect_view();
    let on_separator = move |event| {
        let mut options = options.write();
        options.separator = event_target_value(&event).chars().next();
        options.types.clear();
        options.corrections.clear();
    };
    let found = |what: Option<&str>, is_chosen: bool| match what.filter(|_| !is_chosen) {
        Some(what) => tf("Automatic: {0}", &[what]),
        None => t("Automatic").to_owned(),
    };
    let found_encoding = found(reading.encoding.as_deref(), chosen.encoding.is_some());
    let named = known.iter().find(|(mark, _)| Some(*mark) == reading.separator);
    let found_separator = found(named.map(|(_, name)| *name), chosen.separator.is_some());
    let line = |header| if let HeaderChoice::Line(line) = header { line } else { 0 };
    let on_header = move |event| {
        let line = event_target_value(&event).parse().ok();
        options.write().header = line.map(HeaderChoice::at);
    };
    let is_text = reading.encoding.is_some();
    view! {
        <label class="field" hidden=!has_sheets>
            <span>{t("Sheet")}</span><select data-testid="sheet" on:change=on_sheet>{sheets}</select>
        </label>
        <label class="field" hidden=reading.header.is_none()>
            <span>{t("Header line (0 for none)")}</span>
            <input data-testid="header-line" type="number" min="0" value=chosen.header.map(line)
                placeholder=reading.header.map(|it| tf("Automatic: {0}", &[&line(it).to_string()])) on:input=on_header />
        </label>
        <label class="option" hidden=reading.header.is_none()>
            <input type="checkbox" checked=!chosen.keeps_blanks on:change=move |event| options.write().keeps_blanks = !event_target_checked(&event) />
            {t("Fill down labels that are written once for a group")}
        </label>
        <label class="field" hidden=!is_text>
            <span>{t("Encoding")}</span>
            <select data-testid="encoding"
                on:change=move |event| options.write().encoding = Some(event_target_value(&event)).filter(|it| !it.is_empty())>
                <option value="">{found_encoding}</option>{encodings}
            </select>
        </label>
        <label class="field" hidden=!is_text>
            <span>{t("Separator")}</span>
            <select data-testid="separator" on:change=on_separator>
                <option value="">{found_separator}</option>{separators}
            </select>
        </label>
    }
}

fn column_row(
    column: &Column,
    origin: &ColumnOrigin,
    options: RwSignal<ReadOptions>,
) -> Option<impl IntoView + use<>> {
    let place = origin.place?;
    let chosen = options.read_untracked().types.get(&place).copied();
    let found = if chosen.is_some() {
        t("Automatic").to_owned()
    } else {
        tf("Automatic: {0}", &[&tm(column.kind.name())])
    };
    let on_type = move |event| {
        let picked =
            TypeChoice::ALL.into_iter().find(|(_, id, _)| *id == event_target_value(&event));
        match picked {
            Some((choice, ..)) => options.write().types.insert(place, choice),
            None => options.write().types.remove(&place),
        };
    };
    let choices = TypeChoice::ALL.map(|(choice, id, words)| view! { <option value=id selected=chosen == Some(choice)>{tm(words)}</option> });
    let stray = move |CellText { line, text, .. }: CellText| {
        let correct = move |event| {
            let corrections = &mut options.write().corrections;
            corrections.retain(|cell| (cell.line, cell.place) != (line, place));
            corrections.push(CellText { line, place, text: event_target_value(&event) });
        };
        view! {
            <label class="stray">
                <span class="muted">{tf("Unreadable on line {0}", &[&line.to_string()])}</span>
                <input data-testid="stray" spellcheck="false" value=text on:input=correct />
            </label>
        }
    };
    Some(view! {
        <li>
            <label>
                <span class="clipped">{column.name.clone()}</span>
                <select data-testid="column-type" on:change=on_type><option value="">{found}</option>{choices}</select>
            </label>
            {origin.strays.iter().cloned().map(stray).collect_view()}
        </li>
    })
}
