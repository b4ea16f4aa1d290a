//! Pinned answers, which run again whenever the tables change.

use asktab_analyst::{Answer, Status};
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::card::Card;
use crate::conversation::within;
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
        let (running, is_behind) = Default::default();
        let board = Self { pins: sources.pins, running, is_behind, sources };
        Effect::watch(move || sources.changed.track(), move |_, _, _| board.refresh(), false);
        board
    }

    pub fn holds(self, card: &Card) -> bool {
        self.pins.read().iter().any(|pin| pin.id == card.id)
    }

    pub fn toggle(self, card: &Card) {
        if untrack(|| self.holds(card)) {
            self.pins.write().retain(|pin| pin.id != card.id);
        } else if let Some(pin) = card.pinned(&self.sources.recipes()) {
            self.pins.write().push(pin);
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
        let Some((recipe, old)) = pin.bound().and_then(|it| Some((it.answer.recipe()?, it))) else { return };
        let new = match old.scope(&*sources.engine(), &sources.recipes()) {
            Ok(scope) => within(sources, &scope, async |analyst| analyst.repeat(&recipe).await).await,
            Err(failure) => Answer::saying(Status::Error, failure.message),
        };
        let has_run = new.status == Status::Answered;
        pin.problem.set((!has_run).then(|| tm(&new.text)));
        if has_run && old.is_outdated_by(&new) {
            pin.finish(new);
        }
    }
}
