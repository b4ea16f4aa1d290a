//! The rows of a grid, fetched as they come into view.

use std::ops::Range;
use std::rc::Rc;

use asktab_analyst::{Database, Grid, GridSource, GridView, Totals};
use asktab_board::Filters;
use asktab_protocol::{Failure, FailureKind, Field, Query, ResultSet, Row};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::conversation::today;
use crate::locale::{language, tm};
use crate::sources::Sources;

/// These come first, so that a sort shows before all rows are in order.
const FIRST_ROWS: u32 = 200;
const ROWS_FETCHED: u64 = 400;
/// A table outside the engine may have more rows than anything can hold.
const ROWS_FROM_OUTSIDE: u32 = 10_000;

#[derive(Clone, Copy)]
pub struct Pages {
    pub filters: RwSignal<Filters>,
    pub sort: RwSignal<Option<(String, bool)>>,
    pub columns: Memo<Vec<Field>>,
    pub totals: RwSignal<Option<Totals>>,
    pub problem: RwSignal<Option<String>>,
    pub is_busy: RwSignal<bool>,
    /// With whether it is all of the rows.
    pub result: RwSignal<Option<(ResultSet, bool)>>,
    pub sources: Sources,
    grid: RwSignal<Result<Rc<Grid>, Failure>, LocalStorage>,
    fetched: RwSignal<(u64, Vec<Row>)>,
    /// Counts the changes of view, so that a late reply is dropped.
    turn: StoredValue<u32>,
    limit: Option<u32>,
}

impl Pages {
    pub fn new(source: GridSource, sources: Sources) -> Self {
        let catalog = sources.catalog.read_untracked();
        let is_outside = matches!(&source, GridSource::Table(name) if catalog.table(name).is_some_and(|it| it.is_outside()));
        let make = move || {
            Grid::new(&source, untrack(|| sources.described()), today(), language()).map(Rc::new)
        };
        let (grid, result) =
            (RwSignal::new_local(make()), RwSignal::new(None::<(ResultSet, bool)>));
        Effect::watch(move || sources.changed.track(), move |_, _, _| grid.set(make()), false);
        let (filters, sort, totals, problem, is_busy, fetched, turn) = Default::default();
        let columns = Memo::new(move |_| {
            result.read().as_ref().map(|it| it.0.columns.clone()).unwrap_or_default()
        });
        let limit = is_outside.then_some(ROWS_FROM_OUTSIDE);
        let pages = Self {
            filters,
            sort,
            columns,
            totals,
            problem,
            is_busy,
            result,
            sources,
            grid,
            fetched,
            turn,
            limit,
        };
        Effect::new(move || {
            grid.track();
            pages.filters.track();
            pages.totals.set(None);
        });
        Effect::new(move || {
            grid.track();
            pages.filters.track();
            pages.sort.track();
            *pages.turn.write_value() += 1;
            pages.problem.set(None);
            pages.run(pages.start());
        });
        pages
    }

    pub fn grid(self) -> Result<Rc<Grid>, Failure> {
        self.grid.try_get_untracked().unwrap_or_else(|| Err(Failure::changed()))
    }

    /// Fails once the view has changed or the grid has closed.
    async fn in_turn<T>(
        self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let turn = self.turn.try_get_value().ok_or_else(Failure::changed)?;
        let outcome = work.await;
        if self.turn.try_get_value() == Some(turn) { outcome } else { Err(Failure::changed()) }
    }

    fn run(self, work: impl Future<Output = Result<(), Failure>> + 'static) {
        let turn = self.turn.get_value();
        self.is_busy.set(true);
        spawn_local(async move {
            let outcome = work.await;
            if self.turn.try_get_value() == Some(turn) {
                self.problem.set(outcome.err().map(tm));
                self.is_busy.set(false);
            }
        });
    }

    async fn load(self, limit: Option<u32>) -> Result<(), Failure> {
        let grid = self.grid()?;
        let view =
            GridView { filters: self.filters.get_untracked(), sort: self.sort.get_untracked() };
        let rows =
            self.in_turn(self.sources.engine().run(Query::new(grid.rows(&view, limit)?))).await?;
        let is_whole = limit == self.limit || rows.row_count != u64::from(FIRST_ROWS);
        self.fetched.set(Default::default());
        self.result.set(Some((rows, is_whole)));
        Ok(())
    }

    async fn start(self) -> Result<(), Failure> {
        self.load(Some(FIRST_ROWS)).await?;
        if self.totals.read_untracked().is_none() {
            let (grid, filters) = (self.grid()?, self.filters.get_untracked());
            let totals = self.in_turn(grid.totals(&*self.sources.engine(), &filters)).await?;
            self.totals.set(Some(totals));
        }
        Ok(())
    }

    /// How many can be scrolled through.
    pub fn row_count(self) -> u64 {
        match (&*self.result.read(), &*self.totals.read()) {
            (Some((_, false)), Some(totals)) => {
                totals.rows.min(self.limit.map_or(u64::MAX, u64::from))
            }
            (result, _) => result.as_ref().map_or(0, |it| it.0.row_count),
        }
    }

    pub fn row(self, index: u64) -> Option<Row> {
        let first = self.result.read().as_ref()?.0.head.get(index as usize).cloned();
        first.or_else(|| {
            self.fetched
                .with(|(start, rows)| rows.get(index.checked_sub(*start)? as usize).cloned())
        })
    }

    pub async fn rows(self, range: Range<u64>) -> Result<Vec<Row>, Failure> {
        let held = |result: &Option<(ResultSet, bool)>| {
            let (rows, is_whole) = result.as_ref()?;
            Some((
                rows.head.get(range.start as usize..range.end as usize).map(<[_]>::to_vec),
                rows.id,
                *is_whole,
            ))
        };
        let (engine, mut rows) = (self.sources.engine(), Vec::new());
        let mut may_load = true;
        while let Some((first, id, is_whole)) = self.result.try_with_untracked(held).flatten() {
            let start = range.start + rows.len() as u64;
            let window = match first {
                Some(first) => return Ok(first),
                None if start >= range.end => break,
                None if is_whole => {
                    self.in_turn(engine.window(id, start, ROWS_FETCHED.min(range.end - start)))
                        .await
                }
                None => Err(Failure::new(FailureKind::Expired, "")),
            };
            match window {
                Err(it) if it.kind == FailureKind::Expired && std::mem::take(&mut may_load) => {
                    self.load(self.limit).await?
                }
                Ok(more) if more.is_empty() => break,
                more => rows.extend(more?),
            }
        }
        Ok(rows)
    }

    /// For an effect: fetches the rows around these unless they are at hand.
    pub fn keep_near(self, wanted: Range<u64>) {
        let (total, is_free) =
            (self.row_count(), !self.is_busy.get() && self.problem.read().is_none());
        let ends = [wanted.start, wanted.end.min(total).saturating_sub(1)];
        if is_free && wanted.start < total && ends.iter().any(|it| self.row(*it).is_none()) {
            let start = wanted.start.saturating_sub(ROWS_FETCHED / 4);
            self.run(async move {
                let rows = self.rows(start..total.min(start + ROWS_FETCHED)).await?;
                self.fetched.try_set((start, rows));
                Ok(())
            });
        }
    }
}
