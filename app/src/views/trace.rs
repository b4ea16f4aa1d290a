//! The stages of an answer.

use std::sync::Arc;

use asktab_analyst::{Answer, Step};
use leptos::prelude::*;
use web_sys::{Blob, Url};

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
    let lines = js_sys::Array::of1(&answer.trace_lines().into());
    let url = Blob::new_with_str_sequence(&lines)
        .and_then(|blob| Url::create_object_url_with_blob(&blob));
    let url = url.unwrap_or_default();
    let revoked = url.clone();
    on_cleanup(move || drop(Url::revoke_object_url(&revoked)));
    view! {
        <ul class="steps">
            {answer.trace.iter().map(step).collect_view()}
            <li><a href=url download="trace.jsonl">"Save as JSON Lines"</a></li>
        </ul>
    }
}
