//! The steps of a deep analysis. Each result is an answer of its own, to pin or to share.

use std::sync::Arc;

use asktab_analyst::{DeepStep, Status};
use leptos::prelude::*;

use super::card::{Actions, Findings};
use super::exports::Exports;
use super::sql_editor::coloured;
use crate::card::Card;
use crate::locale::{t, tf, tm};

/// `title` is the question that they answer.
#[component]
pub fn Steps(title: String, #[prop(into)] steps: Signal<Vec<DeepStep>>) -> impl IntoView {
    let step = move |place: usize| view! { <StepView title=title.clone() step=steps.read_untracked()[place].clone() /> };
    view! {
        <ol class="deep-steps" aria-label=t("Steps") hidden=move || steps.read().is_empty()>
            <For each=move || 0..steps.read().len() key=|place| *place children=step />
        </ol>
    }
}

#[component]
fn StepView(title: String, step: DeepStep) -> impl IntoView {
    let DeepStep { thought, tool, arguments, queries, answer } = step;
    let (is_open, has_failed) = (RwSignal::new(false), answer.status != Status::Answered);
    let arguments = arguments
        .iter()
        .map(|(name, value)| format!("{name}: {value}"))
        .collect::<Vec<_>>()
        .join(" · ");
    let (said, answer) =
        (if has_failed { tm(&answer.text) } else { answer.text.clone() }, Arc::new(answer));
    // A chart is made only once it can be seen.
    let content = move || {
        let (card, is_exporting) = (
            StoredValue::new(Card::finished(title.clone(), (*answer).clone())),
            RwSignal::new(false),
        );
        let listed = queries
            .iter()
            .map(|sql| view! { <pre class="code" tabindex="0">{coloured(sql, None)}</pre> })
            .collect_view();
        view! {
            {answer.result.is_some().then(|| view! {
                <Findings title=title.clone() answer=answer.clone() kind=card.get_value().chart.into() />
                <div class="row"><Actions card is_exporting /></div>
                {move || is_exporting.get().then(|| view! { <Exports card=card.get_value() /> })}
            })}
            <details hidden=queries.is_empty()>
                <summary class="muted">{tf("All queries: {0}", &[&queries.len().to_string()])}</summary>
                {listed}
            </details>
        }
    };
    view! {
        <li data-testid="step">
            <details on:toggle=move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
                <summary>
                    <code>{tool}</code>" "<span class="muted">{arguments}</span>
                    <em hidden=thought.is_empty()>{thought.clone()}</em>
                    <span class="said" class:failed=has_failed>{said}</span>
                </summary>
                <div>{move || is_open.get().then(&content)}</div>
            </details>
        </li>
    }
}
