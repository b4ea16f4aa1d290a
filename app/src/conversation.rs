//! The questions asked so far, each on its way to an answer or there.

use std::sync::Arc;

use asktab_analyst::{
    Analysis, Analyst, Answer, Choice, Depth, FeatureSearch, Options, Recipe, Status,
};
use asktab_board::Filters;
use asktab_protocol::Language;
use asktab_query::Request;
use asktab_workspace::{Bindings, Scoped};
use chrono::NaiveDate;
use futures::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::card::Card;
use crate::engine::Engine;
use crate::later::later;
use crate::locale::{language, language_for, t, tf};
use crate::models::Models;
use crate::outbound::PageTransport;
use crate::sources::Sources;

pub enum Task {
    Ask,
    /// The same, whatever depth is picked.
    AskDeeply,
    /// Of only the rows that pass.
    AskWithin(Filters),
    Analyse(Box<Analysis>, Language),
    /// `after` is the answer whose SQL was edited, if any.
    Run {
        sql: String,
        after: Option<Arc<Answer>>,
    },
    Choose {
        asked: Arc<Answer>,
        choice: Choice,
    },
    Build(Box<Request>, Language),
    Repeat(Box<Recipe>),
    /// On the table of this name.
    Report(String),
    Features(Box<FeatureSearch>),
}

#[derive(Clone, Copy)]
pub struct Conversation {
    pub cards: RwSignal<Vec<Card>>,
    pub depth: RwSignal<Depth>,
    sources: Sources,
    models: Models,
}

pub fn today() -> NaiveDate {
    let now = js_sys::Date::new_0();
    let date =
        NaiveDate::from_ymd_opt(now.get_full_year() as i32, now.get_month() + 1, now.get_date());
    date.unwrap_or_default()
}

impl Conversation {
    pub fn new(sources: Sources, models: Models) -> Self {
        Self { cards: RwSignal::default(), depth: RwSignal::new(Depth::Automatic), sources, models }
    }

    pub fn answers(self) -> Vec<Arc<Answer>> {
        self.cards.read_untracked().iter().filter_map(Card::answer).collect()
    }

    pub fn start(self, title: String, task: Task) {
        let (cancel, cancellation) = AbortHandle::new_pair();
        let card = Card { cancel, ..Card::new(title) };
        self.cards.write().push(card.clone());
        spawn_local(async move {
            let answer = Abortable::new(answer(self, card.clone(), task), cancellation).await;
            let cancelled = || Answer {
                steps: card.steps.get_untracked(),
                ..Answer::saying(Status::Declined, t("Cancelled."))
            };
            card.finish(answer.unwrap_or_else(|_| cancelled()));
            card.steps.set(Vec::new());
            if card.answer().is_some_and(|it| it.step_sql.is_some()) {
                self.sources.changed.notify();
            }
            self.sources.wake();
        });
    }

    /// Puts the request's answer in the card's place. Where there is none, the card stays, and this says why.
    pub async fn edit(
        self,
        card: Card,
        request: Request,
        language: Language,
    ) -> Result<(), String> {
        let mut next = Card { id: card.id.clone(), is_edited: true, ..Card::new(String::new()) };
        let answer = answer(self, next.clone(), Task::Build(request.into(), language)).await;
        if answer.status != Status::Answered {
            return Err(answer.text);
        }
        // A pin of the earlier answer keeps that one's id.
        (next.id, next.title) =
            (crate::browser::fresh_id(), answer.reading.clone().unwrap_or_default());
        next.chart.set(card.chart.get_untracked().filter(|it| answer.chart_as(*it).is_some()));
        next.finish(answer);
        if let Some(own) = self.cards.write().iter_mut().find(|it| it.id == card.id) {
            *own = next;
        }
        Ok(())
    }

    /// Adds an answer that is ready.
    pub fn show(self, title: String, answer: Answer) {
        let card = Card::finished(title, answer);
        card.tables.set(Bindings::of(&self.sources.recipes()));
        self.cards.write().push(card);
    }

    pub fn report_on(self, table: String) {
        self.start(tf("Report on {0}", &[&table]), Task::Report(table));
    }

    async fn work(self, card: &Card, task: Task) -> Answer {
        self.sources.settled().await;
        // A question may follow up on the one before it, so it waits for that one's answer.
        let is_busy = |cards: &Vec<Card>| {
            cards.iter().take_while(|it| it.id != card.id).any(|it| it.answer().is_none())
        };
        while self.cards.with_untracked(is_busy) {
            gloo_timers::future::TimeoutFuture::new(25).await;
        }
        card.tables.set(Bindings::of(&self.sources.recipes()));
        mask_profile(self.sources).await;
        let preferences = self.models.preferences.get_untracked();
        let model = match self.models.client(&preferences) {
            Err(problem) if matches!(task, Task::Ask | Task::AskDeeply | Task::AskWithin(_)) => {
                return Answer::saying(Status::Error, problem);
            }
            model => model.ok().flatten(),
        };
        let depth =
            if matches!(task, Task::AskDeeply) { Depth::Deep } else { self.depth.get_untracked() };
        let work = async |alone: &PageAnalyst| {
            let analyst = Analyst {
                model: model.as_ref(),
                options: Options { depth, ..preferences.options() },
                on_step: &|step| card.steps.write().push(step.clone()),
                on_progress: &|stage, text| card.progress.set((stage, text.to_owned())),
                is_stopped: &|| card.is_stopped.get_untracked(),
                ..*alone
            };
            let answer = match task {
                Task::Analyse(analysis, language) => analyst.analyse(&analysis, language).await,
                Task::Ask | Task::AskDeeply => {
                    let earlier = self.answers();
                    analyst
                        .ask(&card.title, &earlier.iter().map(|it| &**it).collect::<Vec<_>>())
                        .await
                }
                Task::AskWithin(filters) => analyst.ask_within(&card.title, &filters).await,
                Task::Run { sql, after } => {
                    let masked = after.as_ref().and_then(|it| it.masked.clone());
                    let (question, spoken) =
                        after.map(|it| (it.question.clone(), it.language)).unzip();
                    let answer = analyst.run_sql(&sql, spoken.unwrap_or_else(language)).await;
                    Answer { question: question.unwrap_or_default(), masked, ..answer }
                }
                Task::Choose { asked, choice } => {
                    let answer = analyst.choose(&asked, &choice).await;
                    let picked = answer.exchange().filter(|_| asked.status == Status::Clarify);
                    self.sources.profile.write().examples.extend(picked);
                    answer
                }
                Task::Build(request, language) => alone.run_built(&request, language).await,
                Task::Repeat(recipe) => alone.repeat(&recipe).await,
                Task::Features(wanted) => analyst.features(&wanted, language()).await,
                Task::Report(table) => {
                    let mut catalog = self.sources.catalog.get_untracked();
                    catalog.tables.retain(|it| it.name == table);
                    analyst.report(&table, language_for(&catalog)).await
                }
            };
            alone.thinned(answer).await
        };
        let answer = with_no_model(self.sources, work).await;
        if let Some(definition) = &answer.definition {
            self.sources.profile.write().learn(definition, &self.sources.catalog.read_untracked());
        }
        answer
    }
}

later! {
    async fn answer(conversation: Conversation, card: Card, task: Task) -> Answer {
        conversation.work(&card, task).await
    }
}

pub type PageAnalyst<'a> = Analyst<'a, Scoped<'a, Engine>, PageTransport>;

pub async fn with_no_model<T>(sources: Sources, work: impl AsyncFnOnce(&PageAnalyst) -> T) -> T {
    within(sources, &Scoped::whole(&*sources.engine()), work).await
}

/// The same, with only the tables of a scope.
pub async fn within<T>(
    sources: Sources,
    scope: &Scoped<'_, Engine>,
    work: impl AsyncFnOnce(&PageAnalyst) -> T,
) -> T {
    work(&Analyst {
        database: scope,
        model: None,
        parser: Some(&crate::parser::PageParser),
        profile: &scope.profile(sources.profile.get_untracked()),
        options: Default::default(),
        today: today(),
        clock: &js_sys::Date::now,
        on_progress: &|_, _| {},
        on_step: &|_| {},
        is_stopped: &|| false,
    })
    .await
}

/// Masks the profile's new texts while the tables that they speak of are there.
pub async fn mask_profile(sources: Sources) {
    let work = async |alone: &PageAnalyst| alone.mask_profile().await;
    let masked = with_no_model(sources, work).await;
    if !masked.is_empty() {
        sources.profile.write().keep_masked(masked);
    }
}
