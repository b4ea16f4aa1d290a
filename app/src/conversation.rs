//! The questions asked so far, each on its way to an answer or there.

use std::sync::Arc;

use asktab_analyst::{Analyst, Answer, Choice, Stage, Status};
use chrono::NaiveDate;
use futures::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::models::Models;
use crate::sources::Sources;

#[derive(Clone)]
pub struct Card {
    pub id: usize,
    pub title: String,
    /// `None` while it is being worked on.
    pub answer: ArcRwSignal<Option<Arc<Answer>>>,
    /// What is being done, and the model's reply so far.
    pub progress: ArcRwSignal<(Stage, String)>,
    pub cancel: AbortHandle,
}

pub enum Task {
    Ask,
    /// `after` is the answer whose SQL was edited, if any.
    Run {
        sql: String,
        after: Option<Arc<Answer>>,
    },
    Choose {
        asked: Arc<Answer>,
        choice: Choice,
    },
}

#[derive(Clone, Copy)]
pub struct Conversation {
    pub cards: RwSignal<Vec<Card>>,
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
        Self { cards: RwSignal::default(), sources, models }
    }

    pub fn answers(self) -> Vec<Arc<Answer>> {
        self.cards.read_untracked().iter().filter_map(|card| card.answer.get_untracked()).collect()
    }

    pub fn start(self, title: String, task: Task) {
        let (cancel, cancellation) = AbortHandle::new_pair();
        let card = Card {
            id: self.cards.read_untracked().len(),
            title,
            answer: ArcRwSignal::new(None),
            progress: ArcRwSignal::new((Stage::Match, String::new())),
            cancel,
        };
        self.cards.write().push(card.clone());
        spawn_local(async move {
            let answer = Abortable::new(self.work(&card, task), cancellation).await;
            let answer = answer.unwrap_or_else(|_| Answer::saying(Status::Declined, "Cancelled."));
            card.answer.set(Some(Arc::new(answer)));
            self.sources.wake();
        });
    }

    async fn work(self, card: &Card, task: Task) -> Answer {
        self.sources.settled().await;
        // A question may follow up on the one before it, so it waits for that one's answer.
        let is_busy = |earlier: &Card| earlier.answer.read_untracked().is_none();
        while self.cards.read_untracked()[..card.id].iter().any(is_busy) {
            gloo_timers::future::TimeoutFuture::new(25).await;
        }
        let preferences = self.models.preferences.get_untracked();
        let model = match self.models.client(&preferences) {
            Ok(model) => model,
            Err(problem) => return Answer::saying(Status::Error, problem),
        };
        let analyst = Analyst {
            database: &*self.sources.engine(),
            model: model.as_ref(),
            profile: &self.sources.profile.get_untracked(),
            options: preferences.options(),
            today: today(),
            clock: &js_sys::Date::now,
            on_progress: &|stage, text| card.progress.set((stage, text.to_owned())),
        };
        match task {
            Task::Ask => {
                let earlier = self.answers();
                analyst.ask(&card.title, &earlier.iter().map(|it| &**it).collect::<Vec<_>>()).await
            }
            Task::Run { sql, after } => {
                let (question, language) =
                    after.map(|it| (it.question.clone(), it.language)).unzip();
                let answer = analyst.run_sql(&sql, language.unwrap_or_default()).await;
                Answer { question: question.unwrap_or_default(), ..answer }
            }
            Task::Choose { asked, choice } => analyst.choose(&asked, &choice).await,
        }
    }
}
