//! One question, with its answer or the work towards it.

use std::sync::Arc;

use asktab_analyst::{Answer, Choice, GridSource, Source, Status, Way};
use asktab_chart::Design;
use asktab_protocol::ChartKind;
use leptos::html;
use leptos::prelude::*;

use super::builder::{Builder, NextSteps, UnknownWords, editable};
use super::citations::citations;
use super::controls::Toggle;
use super::designer::Designing;
use super::dialog::Dialog;
use super::exports::Exports;
use super::features::FoundFeatures;
use super::grid::Browsed;
use super::point::ClickablePicture;
use super::query::QueryView;
use super::report::ReportCard;
use super::rows::Rows;
use super::share::Share;
use super::steps::Steps;
use super::trace::TraceView;
use super::{SettingsOpen, Suggestions};
use crate::board::Board;
use crate::browser::{set_setting, setting};
use crate::card::Card;
use crate::conversation::{Conversation, Task};
use crate::locale::{self, t, tm};
use crate::models::Models;
use crate::sources::Sources;

/// A result with more columns gets the card's whole width.
const COLUMNS_BESIDE_SQL: usize = 3;
const UNFOLDED: &str = "asktab.unfolded.1";

#[component]
pub fn CardView(card: Card) -> impl IntoView {
    // A report changes as it is edited, and its view stays.
    let outcome = card.outcome.clone();
    let is_report =
        Memo::new(move |_| outcome.read().as_ref().is_some_and(|it| it.report.is_some()));
    move || match is_report.get() {
        true => view! { <ReportCard card=card.clone() /> }.into_any(),
        false => match card.outcome.get() {
            None => view! { <Working card=card.clone() /> }.into_any(),
            Some(answer) => view! { <Finished card=card.clone() answer /> }.into_any(),
        },
    }
}

pub fn shown_on_load() -> NodeRef<html::Article> {
    let article = NodeRef::<html::Article>::new();
    article.on_load(|article| article.scroll_into_view());
    article
}

#[component]
fn Working(card: Card) -> impl IntoView {
    let (progress, is_stopped) =
        (RwSignal::from(card.progress.clone()), RwSignal::from(card.is_stopped.clone()));
    let doing = move || {
        if is_stopped.get() {
            t("Measuring the best so far").to_owned()
        } else {
            tm(progress.read().0.label())
        }
    };
    view! {
        <article class="card" data-testid="working" aria-busy="true" node_ref=shown_on_load()>
            <h2>{card.title.clone()}</h2>
            <Steps title=card.title.clone() steps=RwSignal::from(card.steps.clone()) />
            <div class="row">
                <span class="spinner"></span>
                <span class="grow">{doing}"…"</span>
                <button data-testid="cancel" on:click=move |_| card.stop()>{t("Cancel")}</button>
            </div>
            <pre class="code" hidden=move || progress.read().1.is_empty()>{move || progress.get().1}</pre>
        </article>
    }
}

#[component]
fn Finished(card: Card, answer: Arc<Answer>) -> impl IntoView {
    let status = serde_json::json!(answer.status).as_str().map(str::to_owned);
    view! {
        <article class="card" data-testid="answer" data-status=status node_ref=shown_on_load()>
            <Findings title=card.title.clone() answer=answer.clone() kind=card.chart.clone().into() card=card.clone() />
            <Steps title=card.title.clone() steps=Signal::stored(answer.steps.clone()) />
            <NextSteps answer=answer.clone() />
            <Footer card answer />
        </article>
    }
}

/// An answer's words, chart, rows and SQL. The last two are folded away, unless `is_open` or the rows are
/// the answer itself, or the person unfolded them last time.
#[component]
pub fn Findings(
    title: String,
    answer: Arc<Answer>,
    kind: RwSignal<Option<ChartKind>>,
    #[prop(optional)] is_open: bool,
    /// With it, the reading can be edited.
    #[prop(optional)]
    card: Option<Card>,
) -> impl IntoView {
    let said = match answer.status {
        Status::Error => {
            view! { <p class="notice error" role="alert">{tm(&answer.text)}</p> }.into_any()
        }
        Status::Answered => view! { <p class="sentence" class:long=answer.features.is_some() || !answer.steps.is_empty() || !answer.citations.is_empty()>{answer.text.clone()}</p> }.into_any(),
        _ => view! { <p class="sentence">{tm(&answer.text)}</p> }.into_any(),
    };
    let remarks = |class: &'static str, texts: &[String]| {
        texts.iter().map(|text| view! { <p class=class>{tm(text)}</p> }).collect_view()
    };
    let is_wide = answer.result.as_ref().is_some_and(|it| it.columns.len() > COLUMNS_BESIDE_SQL);
    let sql = answer.result.as_ref().map(|result| result.sql.clone()).or(answer.draft.clone());
    let Browsed(browsed) = expect_context();
    let evidence = sql.map(|sql| {
        // Other answers work their rows out from those of their SQL.
        let own = answer.result.clone().filter(|_| answer.analysis.is_none() && answer.features.is_none());
        let browse = own.filter(|it| it.row_count > 1).map(|rows| {
            let source = Some((title.clone(), GridSource::Result(rows)));
            view! { <button class="quiet" data-testid="browse-rows" on:click=move |_| browsed.set(source.clone())>{t("Open in the grid")}</button> }
        });
        let is_told = answer.chart.is_some() || answer.result.as_ref().is_some_and(|it| it.row_count <= 1 && it.columns.len() <= COLUMNS_BESIDE_SQL);
        let is_open = is_open || !is_told || setting(UNFOLDED).is_some_and(|it| it == "true");
        let remember = |event: leptos::ev::MouseEvent| {
            let details = event_target::<web_sys::Element>(&event).closest("details").ok().flatten();
            set_setting(UNFOLDED, &details.is_some_and(|it| !it.has_attribute("open")).to_string());
        };
        view! {
            <details open=is_open>
                <summary class="muted" data-testid="unfold" on:click=remember>{t("Rows and SQL")}</summary>
                <div class="evidence" class:wide=is_wide>
                    <Rows answer=answer.clone()>{browse}</Rows>
                    <QueryView sql title=title.clone() answer=answer.clone() />
                </div>
            </details>
        }
    });
    let reading = match card.zip(editable(&answer).cloned()) {
        Some((card, request)) => {
            view! { <Builder card answer=answer.clone() request /> }.into_any()
        }
        None => answer
            .reading
            .clone()
            .map(|text| view! { <p class="muted reading">{text}</p> })
            .into_any(),
    };
    let ran = answer.result.as_ref().and_then(super::places::where_it_ran);
    view! {
        <header>
            <h2>{title.clone()}</h2>
            {said}
            {reading}
            {remarks("muted", &answer.notes)}
            {ran}
        </header>
        {remarks("notice warning", &answer.warnings)}
        {answer.offers_deep.then(|| view! { <DeepOffer title=title.clone() /> })}
        <Ways title answer=answer.clone() />
        {answer.features.clone().map(|features| view! { <FoundFeatures features /> })}
        <ClickablePicture answer=answer.clone() kind />
        {answer.step_sql.clone().map(|sql| view! { <pre class="code" tabindex="0" data-testid="step-sql">{sql}</pre> })}
        {citations(&answer)}
        {evidence}
    }
}

#[component]
fn DeepOffer(title: String) -> impl IntoView {
    let conversation = expect_context::<Conversation>();
    let analyse = move |_| conversation.start(title.clone(), Task::AskDeeply);
    view! { <div><button class="primary" data-testid="go-deep" on:click=analyse>{t("Analyse it deeply")}</button></div> }
}

/// The ways on from a question back, or from a question that the resolver declined.
#[component]
fn Ways(title: String, answer: Arc<Answer>) -> impl IntoView {
    let (conversation, models) = (expect_context::<Conversation>(), expect_context::<Models>());
    let SettingsOpen(settings) = expect_context();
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
    let chips = (!answer.choices.is_empty()).then(|| view! { <div class="row">{chips}</div> });
    let is_stuck = matches!(answer.status, Status::Declined | Status::Clarify)
        && answer.source == Some(Source::Resolver)
        && !answer.offers_deep
        && answer.steps.is_empty()
        && answer.route.as_ref().is_none_or(|it| it.way != Way::Text);
    let words =
        is_stuck.then(|| view! { <UnknownWords title=title.clone() answer=answer.clone() /> });
    let others = (is_stuck && answer.status == Status::Declined).then(|| {
        let has_model = move || models.preferences.read().provider.is_some();
        let go_on = move |_| match untrack(has_model) {
            true => conversation.start(title.clone(), Task::Ask),
            false => settings.set(true),
        };
        let label = move || {
            if has_model() { t("Ask the model") } else { t("Choose a model for such questions") }
        };
        let questions = answer.near_questions.clone();
        view! { <Suggestions questions /><div><button on:click=go_on>{label}</button></div> }
    });
    view! { {chips}{words}{others} }
}

pub fn credit(answer: &Answer) -> &str {
    match &answer.source {
        Some(Source::Model(name)) => name,
        Some(Source::Person) => t("Your SQL"),
        Some(Source::Editor) => t("Chart editor"),
        Some(Source::Link) => t("SQL from a link, run on your data"),
        Some(Source::Resolver) => t("Built-in resolver"),
        None => "",
    }
}

#[component]
pub fn Footer(card: Card, answer: Arc<Answer>) -> impl IntoView {
    let (profile, cards) =
        (expect_context::<Sources>().profile, expect_context::<Conversation>().cards);
    let confirm = answer.exchange().filter(|it| !it.question.is_empty()).map(|exchange| {
        let exchange = StoredValue::new(exchange);
        let is_confirmed = move || profile.read().examples.contains(&exchange.read_value());
        let toggle = move |_| match untrack(is_confirmed) {
            true => profile.write().examples.retain(|other| *other != *exchange.read_value()),
            false => profile.write().examples.push(exchange.get_value()),
        };
        view! {
            <button class="quiet" data-testid="confirm" title=t("A model is shown confirmed answers as examples")
                aria-pressed=move || is_confirmed().to_string() on:click=toggle>{t("This is right")}</button>
        }
    });
    let (is_tracing, is_exporting, card) =
        (RwSignal::new(false), RwSignal::new(false), StoredValue::new(card));
    let credit = answer
        .source
        .as_ref()
        .map(|_| format!("{} · {}", credit(&answer), locale::duration(answer.millis)));
    let remove = move |_| {
        let id = card.get_value().id;
        cards.write().retain(|other| other.id != id);
    };
    view! {
        <footer class="row">
            <span class="muted grow">{credit}</span>
            {answer.recipe().is_some().then(|| view! { <Actions card is_exporting /> })}
            {confirm}
            {(!answer.trace.is_empty()).then(|| view! { <Toggle id="trace" label=t("Trace") is_on=is_tracing /> })}
            <button class="quiet" data-testid="remove-answer" aria-label=t("Remove") title=t("Remove") on:click=remove>"✕"</button>
        </footer>
        {move || is_exporting.get().then(|| view! { <Exports card=card.get_value() /> })}
        {move || is_tracing.get().then(|| view! { <TraceView answer=answer.clone() /> })}
    }
}

#[component]
pub fn Actions(card: StoredValue<Card>, is_exporting: RwSignal<bool>) -> impl IntoView {
    let (board, Designing(designing), is_sharing) =
        (expect_context::<Board>(), expect_context(), RwSignal::new(false));
    let shown = move || card.read_value().shown().unwrap_or_default();
    let is_analysis = card.read_value().answer().is_some_and(|it| it.analysis.is_some());
    let edit_chart = move |_| {
        let answer = shown();
        if let Some(rows) = answer.drawn() {
            let design = answer.design.clone().unwrap_or_else(|| {
                Design::over_result(rows.sql.clone(), &rows.columns, answer.chart.as_ref())
            });
            designing.set(Some((design, Some(Arc::new(answer)))));
        }
    };
    view! {
        <button class="quiet" data-testid="pin" aria-pressed=move || board.holds(&card.read_value()).to_string()
            on:click=move |_| board.toggle(&card.get_value())>{t("Pin")}</button>
        <button class="quiet" data-testid="share" on:click=move |_| is_sharing.set(true)>{t("Share")}</button>
        <button class="quiet" data-testid="edit-chart" hidden=is_analysis on:click=edit_chart>{t("Edit chart")}</button>
        <Toggle id="export" label=t("Export") is_on=is_exporting />
        <Dialog title=t("Share this answer") open=is_sharing on_dismiss=move |()| is_sharing.set(false)>
            <Share title=card.get_value().title answer=shown() />
            <div class="row actions"><button on:click=move |_| is_sharing.set(false)>{t("Close")}</button></div>
        </Dialog>
    }
}
