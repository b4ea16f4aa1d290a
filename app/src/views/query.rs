//! An answer's SQL, which the person can edit and run.

use std::sync::Arc;

use asktab_analyst::Answer;
use leptos::prelude::*;

use super::controls::Toggle;
use super::sql_editor::{SqlEditor, coloured};
use crate::conversation::{Conversation, Task};
use crate::locale::t;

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
    view! {
        <section>
            <div class="row">
                <h3 class="caption grow">"SQL"</h3>
                <Toggle id="edit-sql" label=t("Edit") is_on=is_editing />
            </div>
            <pre class="code" data-testid="answer-sql" tabindex="0" hidden=is_editing>{coloured(&sql, None)}</pre>
            {move || is_editing.get().then(|| view! { <SqlEditor draft on_run=run /> })}
        </section>
    }
}
