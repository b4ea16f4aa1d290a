//! The rows of one target, dealt into parts, and the search that is under way on them.

use std::collections::HashMap;

use asktab_protocol::{Failure, FailureKind, Learned, Lesson, PARTS};
use oorandom::Rand32;

use crate::Values;
use crate::score::score;
use crate::search::Search;

const FEW_ROWS: usize = 2_000;

pub struct Study {
    /// Where each row's number stands in the lists.
    places: HashMap<u64, usize>,
    rows: Rows,
    search: Option<Search>,
}

pub(crate) struct Rows {
    pub outcome: Vec<f64>,
    pub own: Vec<Values>,
    /// Each row's turn in the deal, which settles its part and its fold.
    turns: Vec<usize>,
}

impl Rows {
    pub fn is_hidden(&self, row: usize, hidden: Option<u8>) -> bool {
        hidden == Some((self.turns[row] % usize::from(PARTS)) as u8)
    }

    /// For each fold, the rows to learn from and those to predict.
    pub fn folds(&self, rows: &[usize]) -> Vec<(Vec<usize>, Vec<usize>)> {
        let count = if rows.len() < FEW_ROWS { 5 } else { 3 };
        let fold =
            |nth| rows.iter().partition(|it| self.turns[**it] / usize::from(PARTS) % count != nth);
        (0..count).map(fold).collect()
    }
}

impl Study {
    /// `columns` are those of [`Lesson::Open`], after the rows' numbers.
    pub fn open(numbers: &[u64], mut columns: Vec<Values>) -> Result<Self, Failure> {
        let own = columns.split_off(2.min(columns.len()));
        let [Values::Numbers(outcome), Values::Labels { codes, .. }] = &columns[..] else {
            return Err(out_of_order());
        };
        let outcome = Vec::from_iter(outcome.iter().map(|it| f64::from(*it)));
        let rows = Rows { turns: deal(&outcome, codes), outcome, own };
        Ok(Self { places: numbers.iter().copied().zip(0..).collect(), rows, search: None })
    }

    /// `numbers` and `columns` are the result of the lesson's query, if it has one.
    pub fn learn(
        &mut self,
        lesson: &Lesson,
        numbers: &[u64],
        columns: Vec<Values>,
    ) -> Result<Learned, Failure> {
        let places: Option<Vec<usize>> =
            numbers.iter().map(|it| self.places.get(it).copied()).collect();
        let (rows, places) = (&self.rows, places.ok_or_else(out_of_order)?);
        let columns = columns.into_iter().map(|it| it.placed(&places, rows.outcome.len()));
        if let Lesson::Begin { hidden } = lesson {
            self.search = Some(Search::new(rows, *hidden));
        }
        let search = self.search.as_mut().ok_or_else(out_of_order)?;
        Ok(match lesson {
            Lesson::Open { .. } | Lesson::Close => return Err(out_of_order()),
            Lesson::Begin { .. } => Learned::Scores(
                rows.own
                    .iter()
                    .map(|it| score(it, &search.seen, &rows.outcome, &search.margin))
                    .collect(),
            ),
            Lesson::Fit { columns } if columns.iter().any(|it| *it >= rows.own.len()) => {
                return Err(out_of_order());
            }
            Lesson::Fit { columns } => {
                search.fit(rows, columns);
                Learned::Nothing
            }
            Lesson::Screen { .. } => {
                let seen = Vec::from_iter(
                    places.iter().copied().filter(|it| !rows.is_hidden(*it, search.hidden)),
                );
                Learned::Scores(
                    columns.map(|it| score(&it, &seen, &rows.outcome, &search.margin)).collect(),
                )
            }
            Lesson::Hold { entrants, .. } => {
                search.held.extend(entrants.iter().copied().zip(columns));
                Learned::Nothing
            }
            Lesson::Pick => search.pick(rows),
            Lesson::Test => search.test(rows).map_or(Learned::Nothing, Learned::Trial),
            Lesson::Weigh { counts_picked } => {
                Learned::Factors(crate::factors::weigh(rows, search, *counts_picked))
            }
        })
    }
}

/// The engine was started afresh between two steps, or a table has changed.
fn out_of_order() -> Failure {
    Failure::new(FailureKind::Expired, "The tables changed during the search. Start it again.")
}

/// Deals in order of the outcome, so that each part gets its share. Rows of one group go together.
fn deal(outcome: &[f64], groups: &[u32]) -> Vec<usize> {
    let (mut hands, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (row, group) in groups.iter().enumerate() {
        let place =
            if *group == 0 { hands.len() } else { *places.entry(group).or_insert(hands.len()) };
        hands.resize_with(hands.len().max(place + 1), Vec::new);
        hands[place].push(row);
    }
    let mut random = Rand32::new(1);
    hands.sort_by_cached_key(|hand| {
        (hand.iter().filter(|it| outcome[**it] > 0.0).count(), random.rand_u32())
    });
    let mut turns = vec![0; outcome.len()];
    hands
        .iter()
        .enumerate()
        .for_each(|(turn, hand)| hand.iter().for_each(|row| turns[*row] = turn));
    turns
}
