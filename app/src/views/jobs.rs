//! The month-end jobs that the loaded tables allow, each a click away.

use leptos::prelude::*;

use super::overview::Suggestions;
use crate::conversation::today;
use crate::locale::{self, t};
use crate::sources::Sources;

#[component]
pub fn Jobs() -> impl IntoView {
    let (sources, is_open) = (expect_context::<Sources>(), RwSignal::new(false));
    let offers = move || {
        let catalog = sources.described();
        let questions = asktab_resolver::closing::suggestions(
            &catalog,
            locale::language_for(&catalog),
            today(),
        );
        match questions.is_empty() {
            true => view! { <p class="muted">{t("Add a budget, a bank statement, or sales with dates.")}</p> }.into_any(),
            false => view! { <Suggestions questions /> }.into_any(),
        }
    };
    view! {
        <details class="source jobs" data-testid="jobs" on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
            <summary><strong>{t("Month-end")}</strong></summary>
            <Show when=move || is_open.get()>{offers}</Show>
        </details>
    }
}
