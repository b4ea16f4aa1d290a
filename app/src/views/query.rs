//! An answer's SQL, which the person can edit and run.

use std::sync::Arc;

use asktab_analyst::Answer;
use leptos::prelude::*;
use leptos::{ev, html};

use crate::conversation::{Conversation, Task};

#[component]
pub fn QueryView(sql: String, title: String, answer: Arc<Answer>) -> impl IntoView {
    let conversation = expect_context::<Conversation>();
    let (draft, is_editing) = (RwSignal::new(sql.clone()), RwSignal::new(false));
    let run = Callback::new(move |()| {
        is_editing.set(false);
        conversation.start(
            title.clone(),
            Task::Run { sql: draft.get_untracked(), after: Some(answer.clone()) },
        );
    });
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            run.run(());
        }
    };
    let lines = sql.lines().count().clamp(5, 14);
    let editor = move || {
        let area = NodeRef::<html::Textarea>::new();
        area.on_load(|area| drop(area.focus()));
        view! {
            <textarea data-testid="sql-editor" aria-label="SQL" spellcheck="false" rows=lines node_ref=area
                bind:value=draft on:keydown=on_key></textarea>
            <div class="row">
                <button class="primary" data-testid="run-sql" on:click=move |_| run.run(())>"Run"</button>
                <span class="muted">"Ctrl+Enter"</span>
            </div>
        }
    };
    view! {
        <section>
            <div class="row">
                <h3 class="caption grow">"SQL"</h3>
                <button class="quiet" data-testid="edit-sql" aria-pressed=move || is_editing.get().to_string()
                    on:click=move |_| is_editing.update(|it| *it = !*it)>"Edit"</button>
            </div>
            <pre class="code" data-testid="answer-sql" tabindex="0" hidden=is_editing>{sql}</pre>
            {move || is_editing.get().then(editor)}
        </section>
    }
}
