//! One search: screens the candidates on a sample, combines the best, and picks among them one by one.

use std::collections::BTreeSet;

use asktab_protocol::{ColumnRef, Entrant, Failure, FailureKind, Learned, Lesson, Score, Value};
use asktab_query::sql::{self, Comparator, Operator, Select, Source, int};

use super::candidates::Names;
use super::columns::Kind;
use super::ground::Ground;
use super::probes::{self, text_of};
use super::terms::{Family, ROW, Rows, Term, both};
use super::{FeatureSearch, Watch};
use crate::Database;

pub(super) const MOST_FEATURES: usize = 5;
/// Rows that are learned from and tested on, and those among them on which all candidates are screened.
const WORKING_ROWS: f64 = 60_000.0;
const SCREENED_ROWS: f64 = 12_000.0;
/// A wide table is given fewer rows.
const WORKING_CELLS: f64 = 1.5e6;
/// Columns of one query.
const BATCH: usize = 48;
const SHORTLIST: usize = 36;
/// The own columns, and the candidates, that are combined in pairs.
const PAIRED: [usize; 2] = [12, 6];
/// The AUC of one column by itself past which it is left out, or is kept with a warning.
const GIVES_AWAY: f64 = 0.95;
const SUSPECT: f64 = 0.88;
/// With fewer groups, they are kinds of row, and not the same customer or account again.
const FEWEST_GROUPS: u64 = 200;

#[derive(Debug, Clone, Default)]
pub(super) struct Findings {
    /// The own columns that were learned from.
    pub fitted: Vec<Term>,
    pub picked: Vec<Term>,
    pub is_beyond_chance: bool,
    /// What was left out for giving the target away.
    pub leaks: BTreeSet<ColumnRef>,
    /// What was kept though it predicts too well.
    pub suspects: Vec<String>,
    pub tried: usize,
    pub is_cut_short: bool,
}

pub(super) struct Searcher<'a, D> {
    pub database: &'a D,
    pub ground: &'a Ground,
    pub wanted: &'a FeatureSearch,
    pub watch: &'a Watch<'a>,
    pub candidates: Vec<Term>,
    pub taken_names: Vec<String>,
}

fn batches<'a>(terms: &[&'a Term]) -> Vec<Vec<&'a Term>> {
    let same_table = |a: &&Term, b: &&Term| {
        a.family == b.family
            && (a.family >= Family::Group || a.reads.last() == b.reads.last() || a.joins.is_empty())
    };
    terms.chunk_by(same_table).flat_map(|it| it.chunks(BATCH)).map(<[_]>::to_vec).collect()
}

impl<D: Database> Searcher<'_, D> {
    fn own_columns(&self) -> Vec<Term> {
        let sheet = &self.ground.sheets[0];
        let own = |column: &super::columns::Usable| match column.kind {
            Kind::Key => column
                .makes_groups(sheet.rows / 3)
                .then(|| Term { sql: sql::as_text(column.sql("t")), ..self.ground.own(column) }),
            _ => Some(self.ground.own(column)),
        };
        sheet.columns.iter().filter_map(own).collect()
    }

    pub fn working_rows(&self) -> f64 {
        (WORKING_CELLS / self.ground.sheets[0].columns.len().max(1) as f64)
            .clamp(SCREENED_ROWS / 2.0, WORKING_ROWS)
    }

    /// Spread evenly through the table. The rarer class keeps up to half of the room, which changes no AUC.
    fn sample(&self, most: f64) -> Rows<'_> {
        const PRIME: f64 = 10_007.0;
        let outcome = &self.ground.outcome;
        let (rare, usual) =
            (outcome.counts[0].min(outcome.counts[1]), outcome.counts[0].max(outcome.counts[1]));
        let kept_rare = rare.min(most / 2.0);
        let [no, yes] = outcome.counts.map(|count| {
            (PRIME * if count == rare { kept_rare / rare } else { (most - kept_rare) / usual })
                .ceil() as i64
        });
        let scattered = sql::arithmetic(probes::own(ROW), Operator::Times, int(6_185));
        let room = sql::case([(outcome.sql(), int(yes))], Some(int(no)));
        let drawn =
            sql::compare(sql::remainder(scattered, int(PRIME as i64)), Comparator::Less, room);
        let only = both(
            sql::is_filled(probes::own(&outcome.column)),
            (rare + usual > most).then_some(drawn),
        );
        Rows { table: &self.wanted.train, only: Some(only) }
    }

    pub async fn open(&self) -> Result<(), Failure> {
        let sheet = &self.ground.sheets[0];
        let repeated =
            sheet.columns.iter().filter(|it| it.kind == Kind::Key && !it.column.stats.unique);
        let group = repeated
            .map(|it| (it.column.stats.distinct.unwrap_or(sheet.rows), it))
            .filter(|it| it.0 >= FEWEST_GROUPS)
            .max_by_key(|it| it.0);
        let first = [
            (sql::case([(self.ground.outcome.sql(), int(1))], Some(int(0))), "#outcome".to_owned()),
            (sql::as_text(group.map_or(sql::null(), |it| it.1.sql("t"))), "#group".to_owned()),
        ];
        let rows = self.sample(self.working_rows());
        let sql = text_of(rows.scored(&first, &Vec::from_iter(&self.own_columns())));
        self.database.learn(Lesson::Open { sql }).await.map(drop)
    }

    async fn scores(&self, lesson: Lesson) -> Result<Vec<Score>, Failure> {
        match self.database.learn(lesson).await? {
            Learned::Scores(scores) => Ok(scores),
            _ => Ok(Vec::new()),
        }
    }

    /// Until `share` of the search's time has gone. Some candidate is always screened.
    async fn screen<'t>(
        &self,
        terms: &[&'t Term],
        share: f64,
        found: &mut Findings,
    ) -> Result<Vec<(&'t Term, Score)>, Failure> {
        let (rows, mut scored) = (self.sample(SCREENED_ROWS.min(self.working_rows())), Vec::new());
        for batch in batches(terms) {
            if found.tried > 0 && self.watch.is_past(share) {
                found.is_cut_short = true;
                break;
            }
            self.watch.report(found);
            match self.scores(Lesson::Screen { sql: text_of(rows.scored(&[], &batch)) }).await {
                Ok(scores) => scored.extend(
                    batch
                        .into_iter()
                        .zip(scores)
                        .filter(|it| it.1.varies)
                        .inspect(|_| found.tried += 1),
                ),
                Err(failure) if failure.kind == FailureKind::TooLarge => found.is_cut_short = true,
                Err(failure) => return Err(failure),
            }
        }
        Ok(scored)
    }

    /// An aggregate that predicts all but perfectly may be the very thing sought, so only one whose
    /// mere presence settles the outcome is left out, and none that is known to be earlier.
    fn is_leak(&self, term: &Term, score: &Score) -> bool {
        let is_summary = matches!(term.family, Family::Summary | Family::Subset);
        let is_plain = term.family == Family::LookUp;
        !self.wanted.keeps_leaks
            && !term.is_earlier
            && ((score.settles && (is_plain || is_summary))
                || (is_plain && score.alone >= GIVES_AWAY))
    }

    pub async fn search(&self, hidden: Option<u8>) -> Result<Findings, Failure> {
        let (own, mut found) = (self.own_columns(), Findings::default());
        let mut own_scores = Vec::from_iter(
            own.iter().zip(self.scores(Lesson::Begin { hidden }).await?).enumerate(),
        );
        for (_, (term, _)) in
            own_scores.extract_if(.., |(_, (term, score))| self.is_leak(term, score))
        {
            found.leaks.insert(term.reads[0].clone());
        }
        found.suspects.extend(
            own_scores
                .iter()
                .filter(|it| it.1.1.alone >= SUSPECT || it.1.1.settles)
                .map(|it| it.1.0.name.clone()),
        );
        found.fitted = own_scores.iter().map(|it| it.1.0.clone()).collect();
        self.database
            .learn(Lesson::Fit { columns: own_scores.iter().map(|it| it.0).collect() })
            .await?;

        let is_clean = |term: &Term, leaks: &BTreeSet<ColumnRef>| {
            term.reads.iter().all(|it| !leaks.contains(it))
        };
        let first = Vec::from_iter(self.candidates.iter().filter(|it| is_clean(it, &found.leaks)));
        let mut scored = self.screen(&first, 0.55, &mut found).await?;
        // The plainest come first, so a table whose rows are the leak is named, and not each of its columns.
        scored.sort_by_key(|it| it.0.reads.iter().filter(|at| !at.column.is_empty()).count());
        for (term, _) in scored.iter().filter(|(term, score)| self.is_leak(term, score)) {
            if is_clean(term, &found.leaks) {
                found.leaks.insert(term.reads[0].clone());
            }
        }
        scored.retain(|it| is_clean(it.0, &found.leaks));

        own_scores.sort_by(|a, b| b.1.1.strength.total_cmp(&a.1.1.strength));
        let own_numbers = Vec::from_iter(
            own_scores.iter().map(|it| it.1.0).filter(|it| it.is_number).take(PAIRED[0]),
        );
        let best = ranked(&scored)
            .into_iter()
            .map(|it| scored[it.id].0)
            .filter(|it| it.is_number)
            .take(PAIRED[1]);
        let mut names = Names::beside(
            self.taken_names
                .iter()
                .chain(self.candidates.iter().map(|it| &it.name))
                .map(String::as_str),
        );
        let mut second = self
            .ground
            .of_pairs(&Vec::from_iter(best.chain(own_numbers.iter().copied())), &mut names);
        second.extend(self.ground.of_groups(&own_numbers, &mut names));
        second.retain(|it| is_clean(it, &found.leaks));
        scored.extend(self.screen(&Vec::from_iter(&second), 0.7, &mut found).await?);

        self.hold(&scored).await?;
        while found.picked.len() < MOST_FEATURES
            && (found.picked.is_empty() || found.is_beyond_chance)
        {
            if !found.picked.is_empty() && self.watch.is_past(1.0) {
                found.is_cut_short = true;
                break;
            }
            self.watch.report(&found);
            let Learned::Picked { id, is_beyond_chance } =
                self.database.learn(Lesson::Pick).await?
            else {
                break;
            };
            let (term, score) = scored[id];
            found
                .suspects
                .extend((score.alone >= GIVES_AWAY || score.settles).then(|| term.name.clone()));
            found.picked.push(term.clone());
            found.is_beyond_chance = is_beyond_chance;
        }
        Ok(found)
    }

    /// Hands the learner the best of each kind, on all the working rows.
    async fn hold(&self, scored: &[(&Term, Score)]) -> Result<(), Failure> {
        let (plain, made): (Vec<_>, Vec<_>) =
            ranked(scored).into_iter().partition(|it| scored[it.id].0.family < Family::Group);
        // Variants of one strong column would fill the list, and leave no room for a second finding.
        let mut entrants: Vec<Entrant> = Vec::new();
        for (list, most) in [(plain, SHORTLIST), (made, SHORTLIST + SHORTLIST / 3)] {
            let start = entrants.len();
            for entrant in list {
                let alike = entrants[start..]
                    .iter()
                    .filter(|it| scored[it.id].0.reads == scored[entrant.id].0.reads)
                    .count();
                entrants.extend((alike < 3 && entrants.len() < most).then_some(entrant));
            }
        }
        entrants.sort_by_key(|it| it.id);
        let rows = self.sample(self.working_rows());
        for some in entrants.chunks(BATCH / 3) {
            let terms = Vec::from_iter(some.iter().map(|it| scored[it.id].0));
            let filled = self.filled_in_test(&terms).await?;
            let (entrants, terms): (Vec<_>, Vec<_>) = some
                .iter()
                .zip(terms)
                .zip(filled)
                .filter(|it| it.1)
                .map(|it| (*it.0.0, it.0.1))
                .unzip();
            self.database
                .learn(Lesson::Hold { sql: text_of(rows.scored(&[], &terms)), entrants })
                .await?;
        }
        Ok(())
    }

    async fn filled_in_test(&self, terms: &[&Term]) -> Result<Vec<bool>, Failure> {
        let Some(table) = &self.wanted.test else { return Ok(vec![true; terms.len()]) };
        let only = sql::compare(probes::own(ROW), Comparator::AtMost, int(SCREENED_ROWS as i64));
        let rows = Source::subquery(Rows { table, only: Some(only) }.scored(&[], terms), "t");
        let counts = terms.iter().map(|it| sql::call("count", [probes::own(&it.name)]));
        let result = probes::run(self.database, Select::of(rows), counts).await?;
        Ok(result.head.concat().iter().map(|it| *it != Value::Int(0)).collect())
    }
}

/// The likeliest first. The best of `n` useless columns has a strength of about `2 ln n`.
fn ranked(scored: &[(&Term, Score)]) -> Vec<Entrant> {
    let entrant = |(id, (term, _)): (usize, &(&Term, Score))| {
        let rivals = scored.iter().filter(|it| it.0.family == term.family).count() as f64;
        let (weight, more) = match term.family {
            Family::Group | Family::Pair => (0.85, 2.0),
            Family::Subset => (0.95, 0.0),
            _ => (1.0, 0.0),
        };
        Entrant { id, weight, handicap: (2.0 * rivals.ln() - 2.0).max(4.0) + more }
    };
    let mut entrants = Vec::from_iter(scored.iter().enumerate().map(entrant));
    entrants.sort_by(|a, b| {
        b.merit(scored[b.id].1.strength).total_cmp(&a.merit(scored[a.id].1.strength))
    });
    entrants
}
