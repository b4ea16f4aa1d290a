//! What is taken to be true of a table's rows, each with a switch. A change holds at once.

use asktab_analyst::{Finding, findings};
use leptos::prelude::*;

use crate::locale::{language, t};
use crate::sources::Sources;

#[component]
pub fn RowMeanings(table: String) -> impl IntoView {
    let sources = expect_context::<Sources>();
    let table = Memo::new(move |_| sources.described().table(&table).cloned().unwrap_or_default());
    let found = Memo::new(move |_| findings(&table.read(), language()));
    let line = move |Finding { text, holds, switched }| {
        let switch = move |_| {
            let table = table.get_untracked();
            let mut words = sources.profile.read_untracked().words_for(&table).unwrap_or_default();
            words.meaning.clone_from(&switched);
            sources.profile.write().teach(table.name, words);
        };
        view! { <label class="option" data-testid="finding"><input type="checkbox" prop:checked=holds on:change=switch />{text}</label> }
    };
    view! {
        <section hidden=move || found.read().is_empty()>
            <h3 class="caption">{t("What the rows mean")}</h3>
            <div class="remarks">{move || found.get().into_iter().map(line).collect_view()}</div>
        </section>
    }
}
