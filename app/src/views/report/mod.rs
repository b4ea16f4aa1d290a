//! A report in the conversation, to edit, download or print.

mod draft;

use asktab_report::{appendix_html, body_html, exhibits_html};
use leptos::prelude::*;

use self::draft::Draft;
use super::card::{Footer, shown_on_load};
use super::exports::plain_name;
use crate::browser::{download, print, text_blob};
use crate::card::Card;
use crate::locale::t;

#[component]
pub fn ReportCard(card: Card) -> impl IntoView {
    let (draft, answer) = (Draft::of(card.clone()), card.answer().unwrap_or_default());
    let has_sql = RwSignal::new(true);
    let to_send = move || match has_sql.get_untracked() {
        true => draft.report.get_untracked(),
        false => draft.report.get_untracked().without_appendix(),
    };
    let save = move |extension: &str, form: fn(&asktab_report::Report) -> String| {
        let report = to_send();
        download(&format!("{}.{extension}", plain_name(&report.title)), &text_blob(&form(&report)));
    };
    let to_paper = move |_| print(&to_send().title, &body_html(&to_send()));
    let language = draft.report.read_untracked().language;
    view! {
        <article class="card paper" data-testid="answer" data-status="answered" node_ref=shown_on_load()>
            <div class="row">
                <button class="quiet" data-testid="report-undo" disabled=move || !draft.can_undo() on:click=move |_| draft.undo()>{t("Undo")}</button>
                <span class="grow"></span>
                <label class="option"><input type="checkbox" data-testid="report-sql" bind:checked=has_sql />{t("With the SQL")}</label>
                <button data-testid="report-html" on:click=move |_| save("html", asktab_report::html)>"HTML"</button>
                <button data-testid="report-latex" on:click=move |_| save("tex", asktab_report::latex)>"LaTeX"</button>
                <button class="primary" data-testid="report-print" on:click=to_paper>{t("Print or save as PDF")}</button>
            </div>
            <div class="report" data-testid="report-view" lang=language.tag()>
                <Masthead draft />
                <For each=move || draft.keys.get() key=|key| *key let:key><SectionView draft key /></For>
                <details>
                    <summary>{t("The SQL of each section")}</summary>
                    <div inner_html=move || appendix_html(&draft.report.read())></div>
                </details>
            </div>
            <Footer card answer />
        </article>
    }
}

#[component]
fn Masthead(draft: Draft) -> impl IntoView {
    let words = Memo::new(move |_| draft.report.with(|it| (it.title.clone(), it.subtitle.clone())));
    let is_editing = RwSignal::new(false);
    view! {
        <header>
            <div class="tools"><EditButton is_editing /></div>
            {move || match (is_editing.get(), words.get()) {
                (true, words) => wording(words, is_editing, move |title, text| draft.retitle(title, text)),
                (false, (title, subtitle)) => view! { <h1>{title}</h1><p>{subtitle}</p> }.into_any(),
            }}
        </header>
    }
}

#[component]
fn SectionView(draft: Draft, key: usize) -> impl IntoView {
    let section = Memo::new(move |_| draft.section(key).unwrap_or_default());
    let (is_editing, language) = (RwSignal::new(false), draft.report.read_untracked().language);
    let is_last = move || draft.keys.read().last() == Some(&key);
    let words = move || {
        let own = section.get();
        if is_editing.get() {
            return wording((own.title, own.text), is_editing, move |title, text| {
                draft.reword(key, title, text)
            });
        }
        let paragraphs = own.paragraphs().map(|it| view! { <p>{it.to_owned()}</p> }).collect_view();
        view! { <h2>{own.title}</h2>{paragraphs} }.into_any()
    };
    view! {
        <section data-testid="report-section">
            <div class="tools">
                <button class="quiet" data-testid="section-up" aria-label=t("Move up") title=t("Move up")
                    disabled=move || draft.place(key) == Some(0) on:click=move |_| draft.shift(key, -1)>"↑"</button>
                <button class="quiet" data-testid="section-down" aria-label=t("Move down") title=t("Move down")
                    disabled=is_last on:click=move |_| draft.shift(key, 1)>"↓"</button>
                <EditButton is_editing />
                <button class="quiet" data-testid="section-remove" aria-label=t("Remove") title=t("Remove")
                    on:click=move |_| draft.remove(key)>"✕"</button>
            </div>
            {words}
            <div inner_html=exhibits_html(&section.read_untracked(), language)></div>
        </section>
    }
}

#[component]
fn EditButton(is_editing: RwSignal<bool>) -> impl IntoView {
    view! { <button class="quiet" data-testid="section-edit" disabled=is_editing on:click=move |_| is_editing.set(true)>{t("Edit")}</button> }
}

/// A form for a title and the text under it.
fn wording(
    (title, text): (String, String),
    is_editing: RwSignal<bool>,
    apply: impl Fn(String, String) + 'static,
) -> AnyView {
    let (title, text) = (RwSignal::new(title), RwSignal::new(text));
    let finish = move |_| {
        apply(title.get_untracked(), text.get_untracked());
        is_editing.set(false);
    };
    view! {
        <div class="wording">
            <input aria-label=t("Title") data-testid="section-title" bind:value=title />
            <textarea rows="5" aria-label=t("Text") data-testid="section-text" bind:value=text></textarea>
            <div class="row">
                <button class="primary" data-testid="section-apply" on:click=finish>{t("Apply")}</button>
                <button on:click=move |_| is_editing.set(false)>{t("Cancel")}</button>
            </div>
        </div>
    }
    .into_any()
}
