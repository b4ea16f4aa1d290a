//! The page before any file.

use leptos::prelude::*;

use super::loads::Loads;
use super::samples::Samples;
use super::{FilePicker, Privacy};
use crate::autosave::{Autosave, SaveState};
use crate::locale::t;

#[component]
pub fn Welcome() -> impl IntoView {
    let (autosave, picker) = (expect_context::<Autosave>(), expect_context::<FilePicker>());
    view! {
        <main class="welcome">
            <div>
                <h1>{t("Ask your spreadsheet a question")}</h1>
                <p class="lead">{t("Get the answer, a chart and the SQL behind it, with no upload.")}</p>
                <button class="drop" on:click=move |_| picker.open()>
                    <strong>{t("Drop your files here")}</strong>
                    <span class="muted">{t("Excel, CSV, JSON or Parquet, with any PDF, Word or text beside them. Or click to choose, or paste cells.")}</span>
                </button>
                <Loads />
                <Samples />
                <div>
                    <Privacy />
                    <Show when=move || autosave.state.get() == SaveState::Off>
                        <button class="quiet" data-testid="keep" on:click=move |_| autosave.keep()>{t("Keep my work here")}</button>
                    </Show>
                </div>
            </div>
        </main>
    }
}
