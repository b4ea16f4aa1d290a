//! The page before any file.

use asktab_sample::Edition;
use leptos::prelude::*;

use super::loads::Loads;
use super::{FilePicker, Privacy};
use crate::keeper::{Keeper, Keeping};
use crate::locale::t;
use crate::sources::Sources;

#[component]
pub fn Welcome() -> impl IntoView {
    let (sources, picker) = (expect_context::<Sources>(), expect_context::<FilePicker>());
    let keeper = expect_context::<Keeper>();
    view! {
        <main class="welcome">
            <div>
                <h1>{t("Ask your spreadsheet a question")}</h1>
                <p class="lead">{t("Get the answer, a chart and the SQL behind it, with no upload.")}</p>
                <button class="drop" on:click=move |_| picker.open()>
                    <strong>{t("Drop your files here")}</strong>
                    <span class="muted">{t("Excel, CSV, JSON or Parquet. Or click to choose, or paste cells.")}</span>
                </button>
                <Loads />
                <div class="row">
                    <span class="muted">{t("Or try a fictional retail chain:")}</span>
                    <button class="chip" data-testid="sample-en" lang="en"
                        on:click=move |_| sources.add_sample(Edition::English)>"Sample sales"</button>
                    <button class="chip" data-testid="sample-ru" lang="ru"
                        on:click=move |_| sources.add_sample(Edition::Russian)>"Пример продаж"</button>
                </div>
                <div>
                    <Privacy />
                    <Show when=move || keeper.state.get() == Keeping::Off>
                        <button class="quiet" data-testid="keep" on:click=move |_| keeper.save()>{t("Keep my work here")}</button>
                    </Show>
                </div>
            </div>
        </main>
    }
}
