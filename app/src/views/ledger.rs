//! Requests to a model, exactly as they are sent: all past ones, and one that waits for approval.

use asktab_llm::LedgerEntry;
use leptos::prelude::*;
use serde_json::Value;

use super::dialog::Dialog;
use super::settings::{level_name, what_is_sent};
use crate::locale::{t, tf};
use crate::models::{Models, Pending};

fn exact(request: &LedgerEntry) -> String {
    let headers: String =
        request.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!(
        "{} {}\n{headers}\n{}",
        request.method,
        request.url,
        request.body.as_deref().unwrap_or_default()
    )
}

/// The conversation in the body, without JSON's escapes and the fixed instructions.
fn readable(request: &LedgerEntry) -> Option<String> {
    let body: Value = serde_json::from_str(request.body.as_ref()?).ok()?;
    let turns = body["messages"].as_array().or(body["contents"].as_array())?.iter();
    let texts = turns
        .filter(|turn| turn["role"] != "system")
        .filter_map(|turn| turn["content"].as_str().or(turn["parts"][0]["text"].as_str()));
    Some(texts.collect::<Vec<_>>().join("\n\n"))
}

fn request_view(request: &LedgerEntry) -> impl IntoView + use<> {
    view! {
        {readable(request).map(|text| view! { <pre class="code" tabindex="0">{text}</pre> })}
        <details open=request.body.is_none()>
            <summary class="muted">{t("The whole request, exactly as sent")}</summary>
            <pre class="code" data-testid="request" tabindex="0">{exact(request)}</pre>
        </details>
    }
}

#[component]
pub fn Ledger(open: RwSignal<bool>) -> impl IntoView {
    let ledger = expect_context::<Models>().ledger;
    let entry = |(time, request): &(String, LedgerEntry)| {
        let level = request.level.map_or(t("nothing about your tables"), level_name);
        view! {
            <details class="request">
                <summary>{format!("{time} · {}", request.url)}<span class="muted">" · "{level}</span></summary>
                {request_view(request)}
            </details>
        }
    };
    let lead = move || match ledger.read().is_empty() {
        true if crate::browser::is_served() => t("Nothing has been sent to a model."),
        true => t("Nothing has left this tab."),
        false => t("Every request since this page opened, newest first."),
    };
    view! {
        <Dialog title=t("What was sent") open on_dismiss=move |()| open.set(false)>
            <p>{lead}</p>
            {move || ledger.read().iter().rev().map(entry).collect_view()}
            <div class="row actions"><button on:click=move |_| open.set(false)>{t("Close")}</button></div>
        </Dialog>
    }
}

#[component]
pub fn Approval() -> impl IntoView {
    let models = expect_context::<Models>();
    let content = |Pending { request, origin, new_names }| {
        let names = (!new_names.is_empty()).then(|| {
            view! {
                <p class="notice warning">
                    {tf("Check that these names are headers and not data: {0}", &[&new_names.join(", ")])}
                </p>
            }
        });
        view! {
            <p>
                <strong>{tf("It goes to {0}.", &[&origin])}</strong>" "
                {request.level.map_or(t("It says nothing about your tables."), what_is_sent)}
            </p>
            {names}
            {request_view(&request)}
        }
    };
    view! {
        <Dialog title=t("Send this to the model?") open=Signal::derive(move || models.pending.read().is_some())
            on_dismiss=move |()| models.decide(false)>
            {move || models.pending.get().map(content)}
            <p class="muted">{t("You are asked again when the model, the level or the names change.")}</p>
            <div class="row actions">
                <button data-testid="withhold" on:click=move |_| models.decide(false)>{t("Don’t send")}</button>
                <button class="primary" data-testid="approve" on:click=move |_| models.decide(true)>{t("Send")}</button>
            </div>
        </Dialog>
    }
}
