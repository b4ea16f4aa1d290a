//! The stages of an answer.

use std::sync::Arc;

use asktab_analyst::{Answer, Step};
use leptos::prelude::*;

use super::download::save;
use crate::locale;

#[component]
pub fn TraceView(answer: Arc<Answer>) -> impl IntoView {
    let step = |step: &Step| {
        let tokens = step.prompt_tokens.zip(step.reply_tokens);
        let tokens = tokens.map(|(prompt, reply)| format!(" · {prompt} tokens in, {reply} out"));
        let detail = Some(step.detail.clone()).filter(|detail| !detail.is_empty());
        view! {
            <li>
                {step.stage.label()}
                <span class="muted">" · "{locale::duration(step.millis)}{tokens}</span>
                {detail.map(|detail| view! { <pre class="code">{detail}</pre> })}
            </li>
        }
    };
    let lines = answer.trace_lines();
    view! {
        <ul class="steps">
            {answer.trace.iter().map(step).collect_view()}
            <li><button class="quiet" on:click=move |_| save("trace.jsonl", &lines)>"Save as JSON Lines"</button></li>
        </ul>
    }
}
