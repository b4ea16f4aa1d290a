//! Makes an answer's link, and shows all that the link reveals.

use asktab_analyst::Answer;
use asktab_protocol::Need;
use asktab_workspace::{Findings, Permalink};
use leptos::prelude::*;

use super::chart::kind_name;
use super::controls::Outcome;
use super::exports::Exporter;
use super::rows::Rows;
use super::sql_editor::coloured;
use crate::browser::text_blob;
use crate::inbox::page_address;
use crate::locale::{self, t, tf, tm};
use crate::sources::{Sources, sample_id};

/// Mail and chat programs may cut a longer one.
const SAFE_CHARS: usize = 2_000;

pub fn needs_text(needs: &[Need]) -> String {
    let table = |need: &Need| {
        let columns: Vec<String> =
            need.columns.iter().map(|it| format!("{} ({})", it.name, tm(it.kind.name()))).collect();
        if columns.is_empty() {
            need.table.clone()
        } else {
            format!("{}: {}", need.table, columns.join(", "))
        }
    };
    needs.iter().map(table).collect::<Vec<_>>().join("; ")
}

/// A link to copy.
#[component]
pub fn Address(address: Signal<String>) -> impl IntoView {
    let exporter = Exporter::new();
    let length = move || address.read().chars().count();
    let copy = move |_| {
        exporter.copy("text/plain", std::future::ready(Ok(text_blob(&address.get_untracked()))))
    };
    let select =
        |event: leptos::ev::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="row">
            <input class="grow" data-testid="share-link" readonly aria-label=t("Link") value=address prop:value=address
                on:focus=select />
            <button class="primary" data-testid="copy-link" on:click=copy>{t("Copy")}</button>
        </div>
        <Outcome of=exporter.outcome />
        <p class="notice warning" hidden={move || length() <= SAFE_CHARS}>
            {move || tf("It has {0} characters. Some mail and chat programs cut links this long.", &[&locale::count(length() as u64)])}
        </p>
    }
}

#[component]
pub fn Share(title: String, answer: Answer) -> impl IntoView {
    let sources = expect_context::<Sources>();
    let mut link = match Permalink::new(
        &title,
        answer.recipe().unwrap_or_default(),
        &sources.catalog.read_untracked(),
    ) {
        Ok(link) => link,
        Err(refusal) => {
            return view! { <p class="notice error" role="alert">{tm(refusal)}</p> }.into_any();
        }
    };
    if let [only] = &link.needs[..] {
        link.sample = sources.sample_of(&only.table).map(|it| sample_id(it).as_str().to_owned());
    }
    let address = |link: &Permalink| {
        link.to_fragment().map(|fragment| format!("{}#{fragment}", page_address()))
    };
    let bare = match address(&link) {
        Ok(address) => address,
        Err(error) => {
            return view! { <p class="notice error" role="alert">{tm(error)}</p> }.into_any();
        }
    };
    let full = Findings::of(&answer).map(|it| Permalink { result: Some(it), ..link.clone() });
    // What is shown comes from the link itself, so that the two cannot differ.
    let (sent, full) = full.and_then(|full| full.senders_answer().zip(address(&full).ok())).unzip();
    let (has_rows, can_have_rows) = (RwSignal::new(false), full.is_some());
    let chosen =
        Memo::new(move |_| full.clone().filter(|_| has_rows.get()).unwrap_or_else(|| bare.clone()));
    let rows = move || {
        let Some(sent) = sent.clone().filter(|_| has_rows.get()) else {
            return t("None").into_any();
        };
        let drawn =
            sent.chart_rows.clone().map(|rows| Answer { result: Some(rows), ..Answer::default() });
        [sent]
            .into_iter()
            .chain(drawn)
            .map(|it| view! { <Rows answer=it.into() /> })
            .collect_view()
            .into_any()
    };
    let analysis = link
        .analysis
        .as_ref()
        .map(|it| format!("{} {}", it.subject.name, serde_json::json!(it.aim)));
    let queries = [&link.sql].into_iter().chain(&link.chart_sql);
    let queries = queries
        .map(|sql| view! { <pre class="code" tabindex="0">{coloured(sql, None)}</pre> })
        .collect_view();
    let chart = link.chart.as_ref().map_or(t("None").to_owned(), |it| {
        format!("{}: {}, {}", kind_name(it.kind), it.x, it.y.join(", "))
    });
    view! {
        <Address address=chosen.into() />
        <label class="option">
            <input type="checkbox" data-testid="share-result" disabled=!can_have_rows bind:checked=has_rows />
            <span>
                {t("Include the result, so that it opens with no file.")}" "
                {(!can_have_rows).then(|| t("This result is too large for a link."))}
            </span>
        </label>
        <h3 class="caption">{t("Anyone with the link can read")}</h3>
        <dl class="facts" data-testid="share-reveals">
            <dt>{t("Question")}</dt><dd>{link.question.clone()}</dd>
            {link.reading.clone().map(|it| view! { <dt>{t("How the question was read")}</dt><dd>{it}</dd> })}
            {link.query.clone().map(|it| view! { <dt>{t("Query")}</dt><dd><code>{it}</code></dd> })}
            <dt>"SQL"</dt><dd>{queries}<span class="muted">{t("Any names, dates and amounts in the question and the SQL go as they are.")}</span></dd>
            <dt>{t("Columns")}</dt><dd>{needs_text(&link.needs)}</dd>
            {analysis.map(|it| view! { <dt>{t("Analysis")}</dt><dd><code>{it}</code></dd> })}
            <dt>{t("Chart")}</dt><dd>{chart}</dd>
            <dt>{t("Rows")}</dt><dd>{rows}</dd>
        </dl>
        <p class="muted">{t("It is all in the link itself. No server stores it, and it cannot be taken back.")}</p>
    }
    .into_any()
}
