//! The stages of an answer.

use std::sync::Arc;

use asktab_analyst::{Answer, Step};
use leptos::prelude::*;

use super::citations::route_line;
use crate::browser::{download, text_blob};

use crate::locale::{self, t, tf, tm};

#[component]
pub fn TraceView(answer: Arc<Answer>) -> impl IntoView {
    let step = |step: &Step| {
        let tokens = step.prompt_tokens.zip(step.reply_tokens);
        let tokens = tokens.map(|(prompt, reply)| {
            " · ".to_owned()
                + &tf("{0} tokens in, {1} out", &[&prompt.to_string(), &reply.to_string()])
        });
        let detail = Some(step.detail.clone()).filter(|detail| !detail.is_empty());
        view! {
            <li>
                {tm(step.stage.label())}
                <span class="muted">" · "{locale::duration(step.millis)}{tokens}</span>
                {detail.map(|detail| view! { <pre class="code">{detail}</pre> })}
            </li>
        }
    };
    let lines = answer.trace_lines();
    view! {
        {answer.route.as_ref().map(route_line)}
        <ul class="steps">
            {answer.trace.iter().map(step).collect_view()}
            <li><button class="quiet" on:click=move |_| download("trace.jsonl", &text_blob(&lines))>{t("Save as JSON Lines")}</button></li>
        </ul>
    }
}
