//! Reads requests for month-end work: plan against actual, reconciling, cash flows, currencies, balances,
//! fiscal years, retail analyses, and the steps that prepare a table.

mod cohorts;
pub(crate) mod cues;
mod instructions;
mod levels;
mod money;
mod reconciling;
mod retail;
mod slots;
mod statement;
mod totals;
mod variance;
mod view;

use asktab_protocol::{Catalog, Language, Step, Table, Value};
use asktab_query::{Expr, Output, Request};
use asktab_text::words;

use self::cues::{Asked, tell};
pub(crate) use self::levels::holders;
pub(crate) use self::money::{currencies_of, currency_column, own_currency};
pub use self::reconciling::ledger;
pub(crate) use self::statement::{Statement, cancelled, is_level};
pub(crate) use self::view::top_values;
use crate::Context;
use crate::resolve::opening;

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub request: Request,
    pub language: Language,
    pub assumptions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Closing {
    Job(Box<Job>),
    Step { table: String, step: Step, language: Language },
}

impl From<Job> for Closing {
    fn from(job: Job) -> Self {
        Self::Job(job.into())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// Or why the job cannot be done, for the person.
    pub read: Result<Closing, String>,
    /// Whether the grammar's own reading wins, if it has one.
    pub yields: bool,
}

/// `None` where the question is of no such kind.
pub fn read(text: &str, context: &Context) -> Option<Outcome> {
    let asked = Asked::new(Some(text).filter(|it| opening(it) == *it)?, context);
    let jobs: [fn(Asked) -> Option<Outcome>; 9] = [
        instructions::instruction,
        retail::abc,
        retail::like_for_like,
        cohorts::cohorts,
        variance::variance,
        reconciling::reconciling,
        statement::flows,
        levels::levels,
        totals::totals,
    ];
    let mut refusal = None;
    for outcome in jobs.into_iter().filter_map(|job| job(asked.clone())) {
        if outcome.read.is_ok() {
            return Some(outcome);
        }
        refusal.get_or_insert(outcome);
    }
    refusal
}

/// The jobs that these tables allow, as questions.
pub fn suggestions(catalog: &Catalog, language: Language, today: chrono::NaiveDate) -> Vec<String> {
    let context = Context { catalog, matches: &[], today, previous: None };
    let is_understood =
        |question: &String| read(question, &context).is_some_and(|it| it.read.is_ok());
    let tables = Vec::from_iter(working_tables(catalog).into_iter().take(6));
    let labels = tables.iter().flat_map(|it| &it.columns).filter(|it| {
        it.stats.distinct.is_some_and(|it| (2..=50).contains(&it))
            && !view::top_values(it).is_empty()
            && it.stats.months.is_empty()
    });
    let variances = labels.map(|it| tell(language, "Variance to plan by {0}", &[&it.name]));
    let mut questions = Vec::from_iter(variances.take(12).filter(is_understood).take(2));
    questions.dedup();
    let pairs = tables
        .iter()
        .enumerate()
        .flat_map(|(at, a)| tables[at + 1..].iter().map(move |b| [*a, *b]));
    let banked =
        pairs.filter(|pair| pair.iter().any(|it| statement::is_from_bank(it)) || tables.len() == 2);
    let others = [
        tell(language, "Why does the actual differ from the plan?", &[]),
        tell(language, "Net cash flow by month", &[]),
        tell(language, "Closing balance by month", &[]),
        tell(language, "ABC analysis", &[]),
        tell(language, "Like-for-like growth", &[]),
        tell(language, "Retention by cohort", &[]),
    ];
    questions.extend(
        banked
            .map(|[a, b]| tell(language, "Reconcile {0} with {1}", &[&a.name, &b.name]))
            .chain(others)
            .filter(is_understood),
    );
    questions
}

/// A job's option that is turned on.
fn switch(name: &str) -> Output {
    Expr::Literal(Value::Bool(true)).named(name)
}

/// A sheet with months across is worked on through its table of months.
fn working_tables(catalog: &Catalog) -> Vec<&Table> {
    catalog
        .tables
        .iter()
        .filter(|own| catalog.tables.iter().all(|it| it.months_of.as_ref() != Some(&own.name)))
        .collect()
}

/// By a word of its name that no other table's has.
fn is_named(asked: &Asked, table: &Table) -> bool {
    let name = |table: &Table| words(table.months_of.as_ref().unwrap_or(&table.name));
    let others = Vec::from_iter(
        working_tables(asked.context.catalog)
            .into_iter()
            .filter(|it| {
                it.name != table.name
                    && table.months_of.as_ref() != Some(&it.name)
                    && it.months_of.as_ref() != Some(&table.name)
            })
            .flat_map(name),
    );
    let (typed, own) = (words(asked.text), name(table));
    let is_pair = |at: usize| {
        own.get(at + 1)
            .is_some_and(|next| asked.text.contains(&format!("{}{}", own[at].folded, next.folded)))
    };
    let is_telling = |at: &usize| {
        !own[*at].folded.starts_with(char::is_numeric)
            && others.iter().all(|it| !it.agrees(&own[*at]))
    };
    let whole = |it: &Table| asked.text.to_lowercase().contains(&it.name.to_lowercase());
    (0..own.len()).filter(is_telling).any(|at| {
        if own[at].is_ideograph() {
            is_pair(at)
        } else {
            typed.iter().any(|it| it.agrees(&own[at]))
        }
    }) || (whole(table)
        && asked.context.catalog.tables.iter().all(|it| {
            it.name == table.name
                || !whole(it)
                || !it.name.contains(&table.name)
                || asked.text.matches(&table.name).count() > 1
        }))
}

/// The only one, or the only one that the question names, or else the only one that `is_likely`.
fn chosen<'a, T>(
    asked: &Asked,
    mut all: Vec<T>,
    table: impl Fn(&T) -> &'a Table,
    is_likely: impl Fn(&T) -> bool,
) -> Option<T> {
    let tests: [&dyn Fn(&T) -> bool; 2] = [&|it| is_named(asked, table(it)), &is_likely];
    for test in tests {
        if all.len() > 1 && all.iter().any(test) {
            all.retain(test);
        }
    }
    all.pop().filter(|_| all.is_empty())
}
