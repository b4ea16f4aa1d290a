//! One question, with its answer or the work towards it.

use std::sync::Arc;

use asktab_analyst::{Answer, Choice, Source, Status};
use leptos::html;
use leptos::prelude::*;

use super::chart::Picture;
use super::query::QueryView;
use super::rows::Rows;
use super::trace::TraceView;
use super::{SettingsOpen, Suggestions};
use crate::conversation::{Card, Conversation, Task};
use crate::locale;
use crate::models::Models;
use crate::sources::Sources;

/// A result with more columns gets the card's whole width.
const COLUMNS_BESIDE_SQL: usize = 3;

#[component]
pub fn CardView(card: Card) -> impl IntoView {
    move || match card.answer.get() {
        None => view! { <Working card=card.clone() /> }.into_any(),
        Some(answer) => view! { <Finished title=card.title.clone() answer /> }.into_any(),
    }
}

fn shown_on_load() -> NodeRef<html::Article> {
    let article = NodeRef::<html::Article>::new();
    article.on_load(|article| article.scroll_into_view());
    article
}

#[component]
fn Working(card: Card) -> impl IntoView {
    let progress = RwSignal::from(card.progress);
    view! {
        <article class="card" data-testid="working" aria-busy="true" node_ref=shown_on_load()>
            <h2>{card.title}</h2>
            <div class="row">
                <span class="spinner"></span>
                <span class="grow">{move || progress.read().0.label()}"…"</span>
                <button data-testid="cancel" on:click=move |_| card.cancel.abort()>"Cancel"</button>
            </div>
            <pre class="code" hidden=move || progress.read().1.is_empty()>{move || progress.get().1}</pre>
        </article>
    }
}

#[component]
fn Finished(title: String, answer: Arc<Answer>) -> impl IntoView {
    let status = serde_json::json!(answer.status).as_str().map(str::to_owned);
    let said = match answer.status {
        Status::Error => {
            view! { <p class="notice error" role="alert">{answer.text.clone()}</p> }.into_any()
        }
        _ => view! { <p class="sentence">{answer.text.clone()}</p> }.into_any(),
    };
    let remarks = |class: &'static str, texts: &[String]| {
        texts.iter().map(|text| view! { <p class=class>{text.clone()}</p> }).collect_view()
    };
    let is_wide = answer.result.as_ref().is_some_and(|it| it.columns.len() > COLUMNS_BESIDE_SQL);
    let sql = answer.result.as_ref().map(|result| result.sql.clone()).or(answer.draft.clone());
    let evidence = sql.map(|sql| {
        view! {
            <div class="evidence" class:wide=is_wide>
                {answer.result.is_some().then(|| view! { <Rows answer=answer.clone() /> })}
                <QueryView sql title=title.clone() answer=answer.clone() />
            </div>
        }
    });
    view! {
        <article class="card" data-testid="answer" data-status=status node_ref=shown_on_load()>
            <header>
                <h2>{title.clone()}</h2>
                {said}
                {remarks("muted reading", answer.reading.as_slice())}
                {remarks("muted", &answer.notes)}
            </header>
            {remarks("notice warning", &answer.warnings)}
            <Ways title=title.clone() answer=answer.clone() />
            <Picture answer=answer.clone() />
            {evidence}
            {answer.source.is_some().then(|| view! { <Footer answer=answer.clone() /> })}
        </article>
    }
}

/// The ways on from a question back, or from a question that the resolver declined.
#[component]
fn Ways(title: String, answer: Arc<Answer>) -> impl IntoView {
    let (conversation, models) = (expect_context::<Conversation>(), expect_context::<Models>());
    let SettingsOpen(settings) = expect_context();
    if answer.status == Status::Declined && answer.source == Some(Source::Resolver) {
        let has_model = move || models.preferences.read().provider.is_some();
        let go_on = move |_| match untrack(has_model) {
            true => conversation.start(title.clone(), Task::Ask),
            false => settings.set(true),
        };
        let label =
            move || if has_model() { "Ask the model" } else { "Choose a model for such questions" };
        let questions = answer.near_questions.clone();
        return view! { <Suggestions questions /><div><button on:click=go_on>{label}</button></div> }
            .into_any();
    }
    let chip = |choice: &Choice| {
        let (title, asked, choice) = (title.clone(), answer.clone(), choice.clone());
        let label = choice.label().to_owned();
        let follow = move |_| {
            conversation.start(
                title.clone(),
                Task::Choose { asked: asked.clone(), choice: choice.clone() },
            );
        };
        view! { <button class="chip" data-testid="choice" on:click=follow>{label}</button> }
    };
    let chips = answer.choices.iter().map(chip).collect_view();
    (!answer.choices.is_empty()).then(|| view! { <div class="row">{chips}</div> }).into_any()
}

#[component]
fn Footer(answer: Arc<Answer>) -> impl IntoView {
    let profile = expect_context::<Sources>().profile;
    let author = match &answer.source {
        Some(Source::Model(name)) => name.as_str(),
        Some(Source::Person) => "Your SQL",
        Some(Source::Resolver) | None => "Built-in resolver",
    };
    let confirm = answer.exchange().filter(|it| !it.question.is_empty()).map(|exchange| {
        let exchange = StoredValue::new(exchange);
        let is_confirmed = move || profile.read().examples.contains(&exchange.read_value());
        let toggle = move |_| match untrack(is_confirmed) {
            true => profile.write().examples.retain(|other| *other != *exchange.read_value()),
            false => profile.write().examples.push(exchange.get_value()),
        };
        view! {
            <button class="quiet" data-testid="confirm" title="A model is shown confirmed answers as examples"
                aria-pressed=move || is_confirmed().to_string() on:click=toggle>"This is right"</button>
        }
    });
    let is_tracing = RwSignal::new(false);
    let credit = format!("{author} · {}", locale::duration(answer.millis));
    view! {
        <footer class="row">
            <span class="muted grow">{credit}</span>
            {confirm}
            <button class="quiet" data-testid="trace" aria-pressed=move || is_tracing.get().to_string()
                on:click=move |_| is_tracing.update(|it| *it = !*it)>"Trace"</button>
        </footer>
        {move || is_tracing.get().then(|| view! { <TraceView answer=answer.clone() /> })}
    }
}
