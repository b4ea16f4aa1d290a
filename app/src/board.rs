//! Pinned answers, which run again whenever the tables change.

use asktab_analyst::{Answer, Status};
use asktab_protocol::{ResultSet, Row};
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::card::Card;
use crate::conversation::with_no_model;
use crate::later::later;
use crate::locale::{t, tm};
use crate::sources::Sources;

#[derive(Clone, Copy)]
pub struct Board {
    pub pins: RwSignal<Vec<Card>>,
    /// While they are being run again.
    pub running: RwSignal<Option<AbortHandle>>,
    /// Whether the tables changed once more during that run.
    is_behind: StoredValue<bool>,
    sources: Sources,
}

impl Board {
    pub fn new(sources: Sources) -> Self {
        let (pins, running, is_behind): (RwSignal<Vec<Card>>, _, _) = Default::default();
        let board = Self { pins, running, is_behind, sources };
        Effect::watch(move || sources.changed.track(), move |_, _, _| board.refresh(), false);
        Effect::new(move || {
            let answers = pins.get().into_iter().filter_map(|it| it.outcome.get()).map(|it| it.1);
            sources.pinned_jobs.set_value(
                answers
                    .filter(|it| it.is_job)
                    .filter_map(|it| Some(it.result.as_ref()?.sql.clone()))
                    .collect(),
            );
        });
        board
    }

    pub fn holds(self, card: &Card) -> bool {
        self.pins.read().iter().any(|pin| pin.id == card.id)
    }

    pub fn toggle(self, card: &Card) {
        if untrack(|| self.holds(card)) {
            self.pins.write().retain(|pin| pin.id != card.id);
        } else if let Some(answer) = card.shown() {
            self.pins
                .write()
                .push(Card { id: card.id.clone(), ..Card::finished(card.title.clone(), answer) });
            // The card may be older than the tables.
            self.refresh();
        }
    }

    pub fn refresh(self) {
        self.is_behind.set_value(true);
        if self.running.read_untracked().is_some() || self.pins.read_untracked().is_empty() {
            return;
        }
        let (run, cancel) = abortable(async move {
            while self.is_behind.get_value() {
                self.sources.settled().await;
                self.is_behind.set_value(false);
                for pin in self.pins.get_untracked() {
                    run_again(self.sources, pin).await;
                }
            }
        });
        self.running.set(Some(cancel));
        spawn_local(async move {
            if run.await.is_err() {
                self.pins
                    .read_untracked()
                    .iter()
                    .for_each(|pin| pin.problem.set(Some(t("Cancelled.").to_owned())));
                self.sources.wake();
            }
            self.running.set(None);
        });
    }
}

later! {
    async fn run_again(sources: Sources, pin: Card) -> () {
        let Some(old) = pin.answer() else { return };
        let Some(recipe) = old.recipe() else { return };
        let new = with_no_model(sources, async |analyst| analyst.repeat(&recipe).await).await;
        let has_run = new.status == Status::Answered;
        pin.problem.set((!has_run).then(|| tm(&new.text)));
        // No query gives passages again, so they stay for as long as the figures do.
        let keeps_passages = !old.citations.is_empty() && rows(&new) == rows(&old);
        if has_run && !keeps_passages && findings(&new) != findings(&old) {
            pin.finish(new);
        }
    }
}

fn rows(answer: &Answer) -> Option<&[Row]> {
    answer.result.as_ref().map(|it| &it.head[..])
}

fn findings(answer: &Answer) -> impl PartialEq {
    let results = answer.result.iter().chain(&answer.chart_rows);
    let rows: Vec<_> =
        results.map(|ResultSet { sql, row_count, head, .. }| (sql, row_count, head)).collect();
    (rows, &answer.warnings, &answer.notes, &answer.units)
}
