//! A question with its answer, in the conversation or on the board.

use std::sync::Arc;

use asktab_analyst::{Answer, DeepStep, Stage};
use asktab_protocol::ChartKind;
use asktab_workspace::{Entry, FileId};
use futures::future::AbortHandle;
use leptos::prelude::*;

use crate::browser::fresh_id;

#[derive(Clone)]
pub struct Card {
    pub id: FileId,
    pub title: String,
    /// With the id that it is saved under. `None` while it is being worked on.
    pub outcome: ArcRwSignal<Option<(FileId, Arc<Answer>)>>,
    /// The kind of chart that the person switched to.
    pub chart: ArcRwSignal<Option<ChartKind>>,
    /// What is being done, and the model's reply so far.
    pub progress: ArcRwSignal<(Stage, String)>,
    /// Those of a deep analysis, as they end.
    pub steps: ArcRwSignal<Vec<DeepStep>>,
    /// Why a pinned answer could not be run again.
    pub problem: ArcRwSignal<Option<String>>,
    pub cancel: AbortHandle,
    /// Whether a search for features is to end with the best so far.
    pub is_stopped: ArcRwSignal<bool>,
}

impl Card {
    pub fn new(title: String) -> Self {
        let (outcome, chart, steps, problem, is_stopped) = Default::default();
        let progress = ArcRwSignal::new((Stage::Match, String::new()));
        Self {
            id: fresh_id(),
            title,
            outcome,
            chart,
            progress,
            steps,
            problem,
            is_stopped,
            cancel: AbortHandle::new_pair().0,
        }
    }

    pub fn finished(title: String, answer: Answer) -> Self {
        let card = Self::new(title);
        card.finish(answer);
        card
    }

    pub fn restored(entry: Entry, answer: Answer) -> Self {
        let outcome = ArcRwSignal::new(Some((entry.answer, Arc::new(answer))));
        Self {
            id: entry.id,
            outcome,
            chart: ArcRwSignal::new(entry.chart),
            ..Self::new(entry.title)
        }
    }

    /// A search for features first gets to keep what it has.
    pub fn stop(&self) {
        match self.progress.read_untracked().0 == Stage::Learn && !self.is_stopped.get_untracked() {
            true => self.is_stopped.set(true),
            false => self.cancel.abort(),
        }
    }

    pub fn finish(&self, answer: Answer) {
        self.outcome.set(Some((fresh_id(), Arc::new(answer))));
    }

    pub fn answer(&self) -> Option<Arc<Answer>> {
        self.outcome.get_untracked().map(|(_, answer)| answer)
    }

    /// The answer with its chart as it is on the screen.
    pub fn shown(&self) -> Option<Answer> {
        let answer = self.answer()?;
        let chart = self.chart.get_untracked().and_then(|kind| answer.chart_as(kind));
        Some(Answer { chart: chart.or(answer.chart.clone()), ..(*answer).clone() })
    }

    pub fn entry(&self) -> Option<(Entry, Arc<Answer>)> {
        let (file, answer) = self.outcome.get()?;
        Some((
            Entry {
                id: self.id.clone(),
                title: self.title.clone(),
                answer: file,
                chart: self.chart.get(),
            },
            answer,
        ))
    }
}
