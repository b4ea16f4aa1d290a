//! Files being read, and those that could not be.

use leptos::prelude::*;

use crate::locale::{t, tf};
use crate::sources::{Load, Sources};

#[component]
pub fn Loads() -> impl IntoView {
    let sources = expect_context::<Sources>();
    let loading = |Load { label, progress, cancel, .. }| {
        let progress = RwSignal::from(progress);
        let doing = move || match progress.read().is_some() {
            true => tf("Reading {0}", &[&label]),
            false => tf("Getting ready for {0}", &[&label]),
        };
        view! {
            <div class="load" data-testid="loading">
                <div class="row">
                    <span class="grow clipped">{doing}</span>
                    <button class="quiet" on:click=move |_| cancel.abort()>{t("Cancel")}</button>
                </div>
                <progress aria-label=t("Progress") value=move || progress.get()></progress>
            </div>
        }
    };
    let problem = move |text: String| {
        let shown = text.clone();
        let dismiss = move |_| sources.problems.write().retain(|other| *other != text);
        view! {
            <div class="notice error row" role="alert" data-testid="problem">
                <span class="grow">{shown}</span>
                <button class="quiet" aria-label=t("Dismiss") on:click=dismiss>"✕"</button>
            </div>
        }
    };
    view! {
        <div class="loads" hidden=move || sources.loads.read().is_empty() && sources.problems.read().is_empty()>
            <For each=move || sources.loads.get() key=|load| load.id children=loading />
            {move || sources.problems.get().into_iter().map(problem).collect_view()}
        </div>
    }
}
