//! A question with its answer, in the conversation or on the board.

use std::sync::Arc;

use asktab_analyst::{Answer, DeepStep, Stage};
use asktab_board::Tile;
use asktab_protocol::ChartKind;
use asktab_workspace::{Bindings, BoundAnswer, Entry, FileId, TableRecipe};
use futures::future::AbortHandle;
use leptos::prelude::*;

use crate::browser::fresh_id;

#[derive(Clone)]
pub struct Card {
    pub id: FileId,
    pub title: String,
    /// As it was computed, with the id that it is saved under. `None` while it is being worked on.
    pub computed: ArcRwSignal<Option<(FileId, Arc<Answer>)>>,
    /// What the names in that answer stand for.
    pub tables: ArcRwSignal<Bindings>,
    /// The same answer under the tables' present names.
    pub outcome: ArcRwSignal<Option<Arc<Answer>>>,
    /// The kind of chart that the person switched to.
    pub chart: ArcRwSignal<Option<ChartKind>>,
    /// What is being done, and the model's reply so far.
    pub progress: ArcRwSignal<(Stage, String)>,
    /// Those of a deep analysis, as they end.
    pub steps: ArcRwSignal<Vec<DeepStep>>,
    /// Why a pinned answer could not be run again.
    pub problem: ArcRwSignal<Option<String>>,
    pub tile: ArcRwSignal<Tile>,
    /// A pinned answer under its board's filters, where there are any.
    pub filtered: ArcRwSignal<Option<Arc<Answer>>>,
    pub cancel: AbortHandle,
    /// Whether a search for features is to end with the best so far.
    pub is_stopped: ArcRwSignal<bool>,
    /// Whether it has just taken the place of a card whose reading was edited.
    pub is_edited: bool,
}

impl Card {
    pub fn new(title: String) -> Self {
        let (computed, tables, outcome, chart, steps, problem, is_stopped) = Default::default();
        let progress = ArcRwSignal::new((Stage::Match, String::new()));
        Self {
            id: fresh_id(),
            title,
            computed,
            tables,
            outcome,
            chart,
            progress,
            steps,
            problem,
            is_stopped,
            tile: Default::default(),
            filtered: Default::default(),
            is_edited: false,
            cancel: AbortHandle::new_pair().0,
        }
    }

    pub fn finished(title: String, answer: Answer) -> Self {
        let card = Self::new(title);
        card.finish(answer);
        card
    }

    pub fn restored(entry: Entry, answer: Answer) -> Self {
        let answer = Arc::new(answer);
        Self {
            id: entry.id,
            computed: ArcRwSignal::new(Some((entry.answer, answer.clone()))),
            tables: ArcRwSignal::new(entry.tables),
            outcome: ArcRwSignal::new(Some(answer)),
            chart: ArcRwSignal::new(entry.chart),
            tile: ArcRwSignal::new(entry.tile),
            ..Self::new(entry.title)
        }
    }

    /// A copy for the board. A card that is bound to nothing is about `tables`.
    pub fn pinned(&self, tables: &[TableRecipe]) -> Option<Self> {
        let BoundAnswer { answer, tables: own } = self.bound()?;
        let pin = Self {
            id: self.id.clone(),
            ..Self::finished(self.title.clone(), self.with_chart(&answer))
        };
        pin.tables.set(if own == Bindings::default() { Bindings::of(tables) } else { own });
        Some(pin)
    }

    /// With the title that its tile was given.
    pub fn heading(&self) -> String {
        self.tile.read().title.clone().unwrap_or_else(|| self.title.clone())
    }

    /// A search for features first gets to keep what it has.
    pub fn stop(&self) {
        match self.progress.read_untracked().0 == Stage::Learn && !self.is_stopped.get_untracked() {
            true => self.is_stopped.set(true),
            false => self.cancel.abort(),
        }
    }

    pub fn finish(&self, answer: Answer) {
        let answer = Arc::new(answer);
        self.computed.set(Some((fresh_id(), answer.clone())));
        self.outcome.set(Some(answer));
    }

    pub fn answer(&self) -> Option<Arc<Answer>> {
        self.outcome.get_untracked()
    }

    pub fn bound(&self) -> Option<BoundAnswer> {
        let (_, answer) = self.computed.get_untracked()?;
        Some(BoundAnswer { answer, tables: self.tables.get_untracked() })
    }

    /// Has its SQL name the tables as they are named now.
    pub fn follow(&self, tables: &[TableRecipe]) {
        if let Some((new, old)) = self.bound().map(|it| it.shown(tables)).zip(self.answer())
            && !Arc::ptr_eq(&new, &old)
            && new != old
        {
            self.outcome.set(Some(new));
        }
    }

    /// The answer with its chart as it is on the screen.
    pub fn shown(&self) -> Option<Answer> {
        Some(self.with_chart(&*self.filtered.get_untracked().or(self.answer())?))
    }

    fn with_chart(&self, answer: &Answer) -> Answer {
        let chart = self.chart.get_untracked().and_then(|kind| answer.chart_as(kind));
        Answer { chart: chart.or(answer.chart.clone()), ..answer.clone() }
    }

    pub fn entry(&self) -> Option<(Entry, Arc<Answer>)> {
        let (file, answer) = self.computed.get()?;
        Some((
            Entry {
                id: self.id.clone(),
                title: self.title.clone(),
                answer: file,
                chart: self.chart.get(),
                tables: self.tables.get(),
                tile: self.tile.get(),
            },
            answer,
        ))
    }
}
