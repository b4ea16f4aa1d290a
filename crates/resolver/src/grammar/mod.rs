//! Reads a sequence of meanings into an intent.
//!
//! Rules first rewrite neighbouring nodes into phrases, one pass after another. The phrases are
//! then sorted into an `Outline` by their role, in which word order matters little, and the
//! outline is assembled. A node that nothing uses fails the reading.

mod assemble;
mod charts;
mod checks;
mod clock;
mod comparisons;
mod counts;
mod defaults;
mod differences;
mod figures;
mod filters;
mod follow_up;
mod forks;
mod groups;
mod idioms;
mod implied;
mod links;
mod listing;
mod literals;
mod membership;
mod node;
mod order;
mod outline;
mod ranking;
mod sketch;
mod sorting;
mod tidy;
mod time;
mod transforms;

use asktab_protocol::ChartKind;
use chrono::NaiveDate;

use forks::Forks;
pub use node::Node;
pub use outline::chart_kind;

use crate::intent::{Intent, Period};
use crate::lexicon::{Keyword, Pack};
use crate::schema::{Field, Scope};

/// Added to a reading's cost for what it has to assume. Negative where it is borne out.
mod penalty {
    /// A value beside its column, or a column beside its table.
    pub const NAMED_WITH_OWNER: i32 = -3;
    pub const LESSER_COLUMN: i32 = 1;
    pub const UNLIKELY_HINT: i32 = 1;
    /// Read from a table that only tells which things are meant.
    pub const RESTATED: i32 = 1;
    pub const SKETCH: i32 = 2;
    pub const IDLE_NOUN: i32 = 3;
    pub const DEFAULT_MEASURE: i32 = 3;
    /// Just enough for "most sales" to tie between a count of sales and their revenue.
    pub const IMPLIED_COUNT: i32 = 4;
    pub const UNMARKED_GROUP: i32 = 5;
    pub const NO_MEASURE: i32 = 6;
}

/// What all readings of one question on one table share.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub scope: &'a Scope<'a>,
    pub pack: &'static Pack,
    pub today: NaiveDate,
    pub looks_ahead: bool,
    /// Whether the question is in the future tense, or asks for a forecast.
    pub speaks_of_future: bool,
    pub previous: Option<&'a Intent>,
    /// The columns and tables that the question names in the plural.
    pub plurals: &'a [Node<'a>],
}

pub struct Reading {
    pub intent: Intent,
    pub chart: Option<ChartKind>,
    pub assumptions: Vec<String>,
    pub penalty: i32,
}

/// Why a sequence of meanings is no reading. Later ones tell the person more.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    Unclear,
    NoMeasure,
    NoJoin,
    NoDates,
    NoSuchDate,
    Future,
    NotSummable(String),
}

type Outcome<T> = Result<T, Problem>;

fn require(holds: bool) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Problem::Unclear) }
}

/// The readings of one sequence: several where the grammar meets a real choice.
pub fn read<'a>(nodes: &[Node<'a>], setting: Setting<'a>) -> Vec<Outcome<Reading>> {
    const MOST_READINGS: usize = 24;
    let Some(nodes) = &order::canonical(nodes, setting.pack) else {
        return vec![Err(Problem::Unclear)];
    };
    let mut readings = Vec::new();
    for read in [Parser::as_question, Parser::as_sketch] {
        let mut next = Some(Forks::default()).filter(|_| !readings.iter().any(Result::is_ok));
        for _ in 0..MOST_READINGS {
            let Some(forks) = next else { break };
            let mut parser = Parser::new(setting, forks, nodes);
            readings.push(parser.read(nodes.to_vec(), read));
            next = parser.forks.next();
        }
    }
    readings
}

struct Parser<'a> {
    setting: Setting<'a>,
    scope: &'a Scope<'a>,
    forks: Forks,
    /// The nodes as they came, for rules that look beyond their neighbours.
    source: Vec<Node<'a>>,
    clock: Option<&'a Field<'a>>,
    /// The first and last period of "from 2023 to 2025".
    range_ends: Option<[Period; 2]>,
    problem: Option<Problem>,
    assumptions: Vec<String>,
    penalty: i32,
}

/// What a rule does with the nodes that it is shown, counted from the first.
enum Step<'a> {
    Replace(usize, Vec<Node<'a>>),
    /// Shields these nodes from the rule.
    Keep(usize),
}

type Rule<'a> = fn(&mut Parser<'a>, &[Node<'a>]) -> Option<Step<'a>>;

/// An intent, with the kind of chart that was asked for.
type Asked = (Intent, Option<ChartKind>);

fn reduce(count: usize, node: Node<'_>) -> Option<Step<'_>> {
    Some(Step::Replace(count, vec![node]))
}

impl<'a> Parser<'a> {
    fn new(setting: Setting<'a>, forks: Forks, source: &[Node<'a>]) -> Self {
        Self {
            setting,
            scope: setting.scope,
            forks,
            source: source.to_vec(),
            clock: None,
            range_ends: None,
            problem: None,
            assumptions: Vec::new(),
            penalty: 0,
        }
    }

    /// Whether the question has any of these words.
    fn says(&self, words: &[Keyword]) -> bool {
        words.iter().any(|word| self.source.contains(&Node::Key(*word)))
    }

    fn read(
        &mut self,
        mut nodes: Vec<Node<'a>>,
        read: fn(&mut Self, Vec<Node<'a>>) -> Outcome<Asked>,
    ) -> Outcome<Reading> {
        self.in_units(&mut nodes)?;
        self.apply(&mut nodes, &[Self::tidy, Self::loose_axis, Self::hours, Self::spot]);
        self.settle_years(&mut nodes)?;
        self.apply(
            &mut nodes,
            &[
                Self::period_range,
                Self::period_list,
                Self::time_filter,
                Self::value_with_column,
                Self::value_list,
                Self::value_with_column,
                Self::value_filter,
                Self::text_filter,
            ],
        );
        let asked = read(self, nodes);
        if let Some(problem) = self.problem.take() {
            return Err(problem);
        }
        let (intent, chart) = asked?;
        self.check(&intent)?;
        let chart = self.chart(chart, &intent)?;
        let assumptions = std::mem::take(&mut self.assumptions);
        Ok(Reading { intent, chart, assumptions, penalty: self.penalty })
    }

    fn as_sketch(&mut self, nodes: Vec<Node<'a>>) -> Outcome<Asked> {
        self.sketch(&nodes)
    }

    fn as_question(&mut self, mut nodes: Vec<Node<'a>>) -> Outcome<Asked> {
        self.apply(
            &mut nodes,
            &[
                Self::bound,
                Self::numbered_row,
                Self::implied_amount,
                Self::having_some,
                Self::hoist,
                Self::average_row,
                Self::noun_phrase,
                Self::extreme,
                Self::flag_filter,
                Self::negation,
                Self::hoist,
                Self::hoist,
                Self::arithmetic,
                Self::count,
                Self::aggregate,
                Self::trailing_count,
                Self::arithmetic,
                Self::ratio,
                Self::comparison,
                Self::negation,
                Self::alternative,
                Self::sort_key,
                Self::group,
            ],
        );
        let outline = self.outline(nodes)?;
        let chart = outline.chart;
        Ok((self.assemble(outline)?, chart))
    }

    /// Runs each rule from left to right. Where a rule shortens the nodes, it is tried again.
    fn apply(&mut self, nodes: &mut Vec<Node<'a>>, rules: &[Rule<'a>]) {
        for rule in rules {
            let mut at = 0;
            while at < nodes.len() {
                match rule(self, &nodes[at..]) {
                    Some(Step::Replace(count, new)) => {
                        let shortens = new.len() < count;
                        nodes.splice(at..at + count, new);
                        at += usize::from(!shortens);
                    }
                    Some(Step::Keep(count)) => at += count,
                    None => at += 1,
                }
            }
        }
    }

    /// Fails the whole reading from inside a rule.
    fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.problem.get_or_insert(problem);
        None
    }

    fn assume(&mut self, template: &str, parts: &[&str]) {
        self.assumptions.push(self.setting.pack.say(template, parts));
    }
}
