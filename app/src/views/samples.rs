//! The samples that the welcome offers.

use asktab_sample::Edition;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::conversation::Task;
use crate::later::later;
use crate::locale::t;
use crate::work::Work;

#[component]
pub fn Samples() -> impl IntoView {
    let work = expect_context::<Work>();
    view! {
        <div class="row">
            <span class="muted">{t("Or try fictional data:")}</span>
            <button class="chip" data-testid="sample-en" lang="en"
                on:click=move |_| work.sources.add_sample(Edition::English)>"Sample sales"</button>
            <button class="chip" data-testid="sample-ru" lang="ru"
                on:click=move |_| work.sources.add_sample(Edition::Russian)>"Пример продаж"</button>
        </div>
        <div class="row">
            <button class="chip" data-testid="sample-energy" on:click=move |_| spawn_local(show_energy(work))>{t("A report on household energy")}</button>
            <button class="chip" data-testid="sample-market" on:click=move |_| spawn_local(show_market(work))>{t("Share prices with their news")}</button>
        </div>
    }
}

later! {
    async fn show_energy(work: Work) -> () {
        let files = asktab_sample::energy_files();
        files.iter().for_each(|(name, text)| work.sources.add_text(name, text));
        work.conversation.report_on(files[0].0.trim_end_matches(".csv").to_owned());
    }
}

later! {
    async fn show_market(work: Work) -> () {
        asktab_sample::market_files().iter().for_each(|(name, text)| work.sources.add_text(name, text));
        let question = t("Summarise Zorvex's price in March 2026 and relate it to the news");
        work.conversation.start(question.to_owned(), Task::Ask);
    }
}
