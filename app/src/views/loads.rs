//! Files being read, and those that could not be.

use leptos::prelude::*;

use crate::later::IS_HELD_UP;
use crate::locale::{t, tf};
use crate::sources::{Load, Sources};

#[component]
pub fn Loads() -> impl IntoView {
    let sources = expect_context::<Sources>();
    let (download, is_held_up) =
        (sources.engine().download, RwSignal::from(IS_HELD_UP.with(Clone::clone)));
    let weights = RwSignal::from(crate::parser::DOWNLOAD.with(Clone::clone));
    let loading = move |Load { label, progress, cancel, .. }| {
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
                <progress aria-label=t("Progress") value=move || progress.get().or(download.get())></progress>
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
        <Show when=move || is_held_up.get()>
            <p class="notice warning" role="alert" data-testid="held-up">
                {t("Part of the page could not be downloaded. Check the connection; Asktab keeps trying.")}
            </p>
        </Show>
        <Show when=move || download.read().is_some() && sources.loads.read().is_empty()>
            <label class="download row muted" data-testid="engine-download">
                {t("Downloading the engine")}<progress value=move || download.get()></progress>
            </label>
        </Show>
        <Show when=move || weights.read().is_some()>
            <label class="download row muted" data-testid="parser-download">
                {t("Downloading the parser")}<progress value=move || weights.get()></progress>
            </label>
        </Show>
    }
}
