//! Pinned answers, which run again whenever the tables change, and the boards that they stand on.

use std::collections::BTreeSet;
use std::sync::Arc;

use asktab_analyst::{Answer, Course, Status};
use asktab_board::{Filters, Size, reordered};
use asktab_protocol::{Failure, Language, Value};
use asktab_query::Request;
use asktab_workspace::{Bindings, BoardLink, BoundAnswer, Edit, FileId, Mapping, Scoped};
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::card::Card;
use crate::conversation::{PageAnalyst, today, with_no_model, within};
use crate::engine::Engine;
use crate::later::later;
use crate::locale::{t, tm};
use crate::sources::Sources;

#[derive(Clone, Copy)]
pub struct Board {
    pub pins: RwSignal<Vec<Card>>,
    pub is_open: RwSignal<bool>,
    /// The name of the board that is shown, and that takes new pins.
    pub current: RwSignal<String>,
    pub filters: RwSignal<Filters>,
    /// The tile in whose chart a point was clicked, and what that keeps in the others.
    pub picked: RwSignal<Option<(FileId, Filters)>>,
    /// How many tiles are catching up with the filters.
    pub filtering: RwSignal<usize>,
    /// While they are being run again.
    pub running: RwSignal<Option<AbortHandle>>,
    /// Whether the tables changed once more during that run.
    is_behind: StoredValue<bool>,
    sources: Sources,
}

impl Board {
    pub fn new(sources: Sources) -> Self {
        let (is_open, current, filters, picked, filtering, running, is_behind) = Default::default();
        let board = Self {
            pins: sources.pins,
            is_open,
            current,
            filters,
            picked,
            filtering,
            running,
            is_behind,
            sources,
        };
        Effect::watch(move || sources.changed.track(), move |_, _, _| board.refresh(), false);
        board
    }

    pub fn holds(self, card: &Card) -> bool {
        self.pins.read().iter().any(|pin| pin.id == card.id)
    }

    pub fn toggle(self, card: &Card) {
        if untrack(|| self.holds(card)) {
            self.picked.update(|it| drop(it.take_if(|it| it.0 == card.id)));
            self.pins.write().retain(|pin| pin.id != card.id);
        } else if let Some(pin) = card.pinned(&self.sources.recipes()) {
            self.add(pin);
            // The card may be older than the tables.
            self.refresh();
        }
    }

    /// After the others on the current board.
    pub fn add(self, pin: Card) {
        let last = untrack(|| self.tiles()).last().map(|it| it.tile.read_untracked().place);
        pin.tile.update(|it| {
            (it.board, it.place) = (self.current.get_untracked(), last.map_or(0, |it| it + 1))
        });
        self.pins.write().push(pin);
    }

    /// Those of the current board, in order.
    pub fn tiles(self) -> Vec<Card> {
        let mut own = self.pins.get();
        own.retain(|it| it.tile.read().board == *self.current.read());
        own.sort_by_key(|it| it.tile.read().place);
        own
    }

    pub fn names(self) -> BTreeSet<String> {
        self.pins
            .read()
            .iter()
            .map(|it| it.tile.read().board.clone())
            .chain([self.current.get()])
            .collect()
    }

    pub fn show(self, name: String) {
        self.filters.set(Filters::default());
        self.picked.set(None);
        self.current.set(name);
        self.is_open.set(true);
    }

    /// Shows the current board, or another where that has no tiles.
    pub fn open(self) {
        let first = self.pins.read_untracked().first().map(|it| it.tile.get_untracked().board);
        match first.filter(|_| untrack(|| self.tiles()).is_empty()) {
            Some(name) => self.show(name),
            None => self.is_open.set(true),
        }
    }

    pub fn rename(self, name: String) {
        untrack(|| self.tiles()).iter().for_each(|it| it.tile.write().board.clone_from(&name));
        self.current.set(name);
    }

    /// Shows an empty board, under the wanted name or a numbered one.
    fn start(self, wanted: &str) {
        let taken = Vec::from_iter(
            self.pins.read_untracked().iter().map(|it| it.tile.get_untracked().board),
        );
        let stem = if wanted.is_empty() { t("Board") } else { wanted };
        let mut names =
            [wanted.to_owned()].into_iter().chain((2..).map(|nth| format!("{stem} {nth}")));
        self.show(names.find(|it| !taken.contains(it)).unwrap_or_default());
    }

    fn reorder(self, id: &FileId, to: impl FnOnce(usize, &[Card]) -> Option<usize>) {
        let tiles = untrack(|| self.tiles());
        let Some(from) = tiles.iter().position(|it| it.id == *id) else { return };
        let Some(to) = to(from, &tiles) else { return };
        reordered(tiles, from, to)
            .iter()
            .zip(0..)
            .for_each(|(it, place)| it.tile.write().place = place);
    }

    pub fn shift(self, id: &FileId, by: isize) {
        self.reorder(id, |from, _| from.checked_add_signed(by));
    }

    pub fn move_to(self, id: &FileId, target: &FileId) {
        self.reorder(id, |_, tiles| tiles.iter().position(|it| it.id == *target));
    }

    pub fn is_picked(self, id: &FileId) -> bool {
        self.picked.read().as_ref().is_some_and(|it| it.0 == *id)
    }

    /// The tile that was clicked keeps all its points, so that another can be picked.
    pub fn filters_for(self, id: &FileId) -> Filters {
        let picked = self.picked.get().filter(|it| it.0 != *id).map(|it| it.1);
        self.filters.get().and(&picked.unwrap_or_default(), today())
    }

    async fn on_its_tables<T>(
        self,
        pin: &Card,
        work: impl AsyncFnOnce(&PageAnalyst, &Scoped<Engine>, Answer) -> T,
    ) -> Result<T, Failure> {
        let (bound, engine) = (pin.bound().ok_or_else(Failure::changed)?, self.sources.engine());
        let scope = bound.scope(&*engine, &self.sources.recipes())?;
        let whole = (*bound.answer).clone();
        Ok(within(self.sources, &scope, async |analyst| work(analyst, &scope, whole).await).await)
    }

    /// `None` where the pin stands as it is.
    pub async fn filtered(self, pin: &Card, filters: &Filters) -> Option<Arc<Answer>> {
        let whole = pin.answer().filter(|it| it.result.is_some() && !filters.is_empty())?;
        let is_old = pin.problem.read_untracked().is_some();
        let answer = self.on_its_tables(pin, async |analyst, scope, whole| match is_old {
            true => None,
            false => Some(analyst.filtered(&whole, &scope.filters_in(filters.clone())).await),
        });
        let as_it_was = || Answer {
            warnings: vec![t("They are not filtered.").to_owned()],
            ..(*whole).clone()
        };
        let answer = answer.await.ok().flatten().unwrap_or_else(as_it_was);
        let bound = BoundAnswer { answer: answer.into(), tables: pin.tables.get_untracked() };
        Some(bound.shown(&self.sources.recipes()))
    }

    pub async fn course(self, pin: &Card, filters: &Filters) -> Option<Course> {
        let course = self.on_its_tables(pin, async |analyst, scope, whole| {
            analyst.course(&whole, &scope.filters_in(filters.clone())).await
        });
        course.await.ok().flatten()
    }

    /// Filters the other tiles by a point of this one, or stops doing so at a second click.
    pub fn pick(self, pin: Card, keys: Vec<(String, Value)>, shown: Arc<Answer>) {
        spawn_local(async move {
            let filters = self.on_its_tables(&pin, async |analyst, scope, whole| {
                let answer = Answer { request: whole.request, ..(*shown).clone() };
                analyst.filters_at(&answer, &keys).map(|it| scope.filters_out(it))
            });
            let new = filters.await.ok().flatten().map(|it| (pin.id.clone(), it));
            self.picked.update(|old| *old = new.filter(|it| Some(it) != old.as_ref()));
        });
    }

    fn add_answer(self, title: String, size: Option<Size>, answer: Answer, tables: Bindings) {
        let pin = Card::finished(title, answer);
        pin.tile.write().size = size;
        pin.tables.set(tables);
        self.add(pin);
    }

    /// Fills a new board with the answers to these requests.
    pub fn draft(self, requests: Vec<(String, Request, Size)>, language: Language) {
        self.start(&self.current.get_untracked());
        *self.filtering.write() += 1;
        spawn_local(async move {
            for (title, request, size) in requests {
                let answer =
                    with_no_model(self.sources, async |it| it.run_built(&request, language).await)
                        .await;
                let header = answer
                    .result
                    .as_ref()
                    .filter(|_| size == Size::FIGURE)
                    .and_then(|it| it.columns.first());
                let title = header
                    .map(|it| it.name.clone())
                    .or(Some(title))
                    .filter(|_| answer.status == Status::Answered);
                let tables = Bindings::of(&self.sources.recipes());
                title
                    .into_iter()
                    .for_each(|it| self.add_answer(it, Some(size), answer.clone(), tables.clone()));
            }
            *self.filtering.write() -= 1;
        });
    }

    /// Fills a new board with a link's tiles, run on the person's own tables.
    pub async fn receive(self, link: &BoardLink, mapping: &Mapping) {
        let sources = self.sources;
        self.start(&link.name);
        *self.filtering.write() += 1;
        let steps = link.steps(mapping, &sources.catalog.read_untracked());
        for (table, step) in steps {
            sources.edit_table(&table, |table| Edit::AddStep { table, step });
            sources.settled().await;
        }
        for tile in &link.tiles {
            let (engine, tables) = (sources.engine(), sources.recipes());
            let (answer, bindings) = match tile
                .link
                .as_ref()
                .and_then(|it| link.recipe(it, mapping, &tables))
            {
                Some((recipe, bindings)) => {
                    let scope = bindings.scope(&*engine, &tables);
                    (within(sources, &scope, async |it| it.repeat(&recipe).await).await, bindings)
                }
                None => (Answer::saying(Status::Answered, &tile.note), Bindings::default()),
            };
            self.add_answer(tile.title.clone(), tile.size, answer, bindings);
        }
        *self.filtering.write() -= 1;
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
