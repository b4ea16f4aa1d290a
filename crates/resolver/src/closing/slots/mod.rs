//! What is left of a question once a job has taken its own words: periods, values, breakdowns and a figure.
//!
//! People wrap these jobs in whole sentences, so the words may come in any order. Each must still be
//! accounted for: one that is unknown, or could change the figure, declines the question.

mod periods;

use std::ops::Range;

use asktab_protocol::{ColumnRef, ValueMatch};
use asktab_text::{Word, words};

use self::periods::spans_months;
use super::cues::{Asked, Cue, Currency, currencies_in};
use super::money::currency_column;
use super::view::{View, top_values};
use crate::grammar::Node;
use crate::intent::{
    Aggregate, Condition, Dimension, Grain, Intent, Measure, Order, Period, Quantity, SortKey,
};
use crate::lexicon::{Keyword, Pack};
use crate::scan::{Edge, Lattice, Question, is_sign};
use crate::schema::{Figure, Role, Scope};
use crate::wording::listed;

/// Cues that say nothing where no job takes them.
const HARMLESS: [Cue; 8] = [
    Cue::Idle,
    Cue::Overall,
    Cue::Plan,
    Cue::Actual,
    Cue::Bank,
    Cue::Books,
    Cue::Spent,
    Cue::Class,
];

#[derive(Debug, Default)]
pub struct Slots {
    pub filters: Vec<Condition>,
    /// In the order of the question.
    pub periods: Vec<Period>,
    pub dimensions: Vec<Dimension>,
    pub figures: Vec<Quantity>,
    /// Whether it is the highest, and how many.
    pub extreme: Option<(bool, u32)>,
    pub counts: bool,
    pub asks_which: bool,
    pub wants_percent: bool,
    /// Whether a unit of time stands beside "by" or "each".
    pub groups_by_time: bool,
    /// How many times "by" or "each" is said, other than beside a figure.
    pub eaches: u32,
    /// Whether "by" or "each" stands beside a column.
    pub each_is_dimension: bool,
    pub says_total: bool,
    pub says_change: bool,
    /// The bytes that its periods came from.
    pub dated: Vec<Range<usize>>,
    /// The label that "how many" speaks of.
    pub counted: Option<ColumnRef>,
    is_counting: bool,
    /// Whether "each" is said, with nothing found to break down by.
    lacks_breakdown: bool,
    allows_change: bool,
    doubts: Vec<String>,
}

fn says_nothing(key: Keyword) -> bool {
    use Keyword::*;
    [
        And,
        Comma,
        Dash,
        Or,
        Versus,
        Compare,
        Only,
        All,
        Where,
        List,
        Rows,
        Label,
        Kind,
        Magnitude,
        Both,
        Pronoun,
        Sum,
        Total,
        HowMuch,
        Ratio,
        Difference,
        Minus,
        By,
        Each,
        Per,
        Sort,
        Ascending,
        Descending,
        Equal,
        From,
        To,
        Plot,
        Bar,
        Line,
        Distribution,
        Distinct,
        This,
        Between,
        Currency,
    ]
    .contains(&key)
}

impl Slots {
    /// `renamed` gives the view's column that holds the values of a loaded table's.
    pub fn read(
        asked: &Asked,
        view: &View,
        renamed: &dyn Fn(&ColumnRef) -> Option<ColumnRef>,
    ) -> Self {
        Self::default().filled(asked, view, renamed)
    }

    fn filled(
        self,
        asked: &Asked,
        view: &View,
        renamed: &dyn Fn(&ColumnRef) -> Option<ColumnRef>,
    ) -> Self {
        let (mut asked, mut slots) = (asked.clone(), self);
        slots.read_currencies(&mut asked, view);
        if let Some((clock, _)) = view.clock() {
            slots.read_periods(&mut asked, view, &clock);
        }
        for (cue, months) in [(Cue::HalfYear, 6), (Cue::OneYear, 12)] {
            let is_all = |count| spans_months(view, &slots.periods, count);
            if (1..=months).any(is_all) || (cue == Cue::OneYear && view.clock().is_none()) {
                asked.take(&[cue]);
            }
        }
        let (text, pack) = (asked.rest(), Pack::of(asked.language));
        let is_free = |it: &&ValueMatch| {
            asked.taken.iter().all(|taken| taken.end <= it.span.start || it.span.end <= taken.start)
        };
        let (own, foreign): (Vec<_>, Vec<_>) = asked
            .context
            .matches
            .iter()
            .filter(is_free)
            .map(|it| (it, renamed(&it.column)))
            .partition(|it| it.1.is_some());
        let matches = Vec::from_iter(
            own.into_iter()
                .filter_map(|(it, column)| Some(ValueMatch { column: column?, ..it.clone() })),
        );
        let question = Question::in_pack(&text, pack);
        let titles = asked
            .context
            .catalog
            .tables
            .iter()
            .flat_map(|it| it.reading.titles.iter().chain([&it.name]));
        let titles = Vec::from_iter(
            titles.flat_map(|it| words(it)).filter(|it| !it.folded.starts_with(char::is_numeric)),
        );
        let is_idle = |atom: &Word| {
            let is_value = foreign
                .iter()
                .any(|(it, _)| !it.likeness.is_guess() && it.span.contains(&atom.span.start));
            asked.cues.iter().any(|it| HARMLESS.contains(&it.0) && it.1.contains(&atom.span.start))
                || (!is_value && titles.iter().any(|it| it.agrees(atom)))
        };
        let mut doubted = Vec::new();
        view.inspect(|scope| {
            let (lattice, mut at, mut before) =
                (Lattice::new(&question, scope, &matches), 0, Vec::new());
            let (mut numbers, mut negated) = (Vec::new(), Vec::new());
            while at < question.atoms.len() {
                let is_excused = |atoms: &Range<usize>| {
                    question.atoms[atoms.clone()].iter().all(|it| is_idle(it) || is_sign(it))
                };
                let here = lattice.edges.iter().filter(|it| {
                    it.atoms.start == at && !matches!(it.nodes[..], [Node::Quoted(_)])
                });
                let is_guessed_value = |it: &&Edge| {
                    it.is_guess
                        && matches!(it.nodes[..], [Node::Values(_)])
                        && is_excused(&it.atoms)
                };
                // After "each" stands a column, though the table's name may start with the same word.
                let follows_each = matches!(before[..], [.., Node::Key(Keyword::By | Keyword::Each | Keyword::Per)]);
                let edge = here.filter(|it| !is_guessed_value(it)).min_by_key(|it| {
                    (
                        follows_each && matches!(it.nodes[..], [Node::Table(_)]),
                        std::cmp::Reverse(it.atoms.len()),
                        matches!(it.nodes[..], [Node::Table(_) | Node::Hint(_)]),
                        it.cost,
                    )
                });
                let (atoms, nodes) =
                    edge.map_or((at..at + 1, None), |it| (it.atoms.clone(), Some(&it.nodes[..])));
                match nodes {
                    Some([Node::Number(count)]) => numbers.push((*count as u32, atoms.clone())),
                    Some([Node::Key(Keyword::Except) | Node::Behind(Keyword::Except)]) => {
                        negated.push(atoms.clone())
                    }
                    Some(nodes)
                        if nodes.iter().enumerate().all(|(nth, it)| {
                            slots.take(
                                it,
                                if nth == 0 { &before } else { &nodes[..nth] },
                                scope,
                                view,
                            )
                        }) => {}
                    _ if is_excused(&atoms) => {}
                    _ => doubted.extend(atoms.clone()),
                }
                if nodes.is_none_or(|it| !it.is_empty()) {
                    before = nodes.unwrap_or_default().to_vec();
                }
                at = atoms.end;
            }
            match (&mut slots.extreme, &numbers[..]) {
                (Some((_, limit)), [(count, _)]) => *limit = *count,
                // "Over the four months".
                (_, [(count, _)])
                    if spans_months(view, &slots.periods, *count)
                        && let Some(place) = slots
                            .dimensions
                            .iter()
                            .rposition(|it| it.grain == Some(Grain::Month)) =>
                {
                    slots.dimensions.remove(place);
                }
                // "Across the two warehouses", where there are two.
                (_, [(count, atoms)])
                    if let Some(place) = slots.dimensions.iter().position(|it| {
                        // A word for counting, such as 个, may stand between.
                        let is_counter = |edge: &Edge| edge.atoms.start == atoms.end && edge.nodes.is_empty();
                        let reach = atoms.end + usize::from(lattice.edges.iter().any(is_counter));
                        let is_next = |edge: &Edge| (atoms.end..=reach).contains(&edge.atoms.start) && matches!(edge.nodes[..], [Node::Column(field)] if field.at == it.column);
                        lattice.edges.iter().any(is_next)
                            && view.catalog.column(&it.column).is_some_and(|it| it.stats.distinct == Some(u64::from(*count)))
                    }) && (asked.has(Cue::Overall) || (slots.says_total && slots.eaches == 0)) =>
                {
                    slots.dimensions.remove(place);
                }
                _ => doubted.extend(numbers.iter().flat_map(|it| it.1.clone())),
            }
            match (
                &negated[..],
                &mut slots
                    .filters
                    .iter_mut()
                    .filter(|it| it.periods().is_empty())
                    .collect::<Vec<_>>()[..],
            ) {
                ([_], [only]) => **only = only.clone().negated(),
                _ => doubted.extend(negated.into_iter().flatten()),
            }
        });
        doubted.sort_unstable();
        slots.doubts.extend(question.as_words(&doubted));
        slots.lacks_breakdown &= slots.dimensions.is_empty();
        slots.settle_dimensions(view);
        slots
    }

    pub fn of_own(asked: &Asked, view: &View) -> Self {
        Self::read(asked, view, &|at| view.holds_labels(at).then(|| at.clone()))
    }

    /// Whether the question names just one of the view's figures.
    pub fn names_figure(asked: &Asked, view: &View) -> bool {
        Self::of_own(asked, view).figures.len() == 1
    }

    /// For a job that compares periods by itself, so that "growth" and "a year earlier" add nothing.
    pub fn allowing_change(asked: &Asked, view: &View) -> Self {
        Self { allows_change: true, ..Self::default() }
            .filled(asked, view, &|at| view.holds_labels(at).then(|| at.clone()))
    }

    /// A currency picks its rows where there are several, and otherwise must be the table's own.
    fn read_currencies(&mut self, asked: &mut Asked, view: &View) {
        let (named, mut values) = (currencies_in(&asked.rest()), Vec::new());
        let of = |text: &str| currencies_in(text).first().map(|it| it.0);
        let own: Vec<Currency> = view
            .table()
            .columns
            .iter()
            .filter_map(|it| it.unit.as_deref().and_then(of).or(of(&it.name)))
            .collect();
        let column = currency_column(view.table());
        for (code, span) in named {
            let held = column.into_iter().flat_map(top_values).filter(|it| of(&it.0) == Some(code));
            let held = Vec::from_iter(held.map(|it| it.0.as_str().into()));
            if held.is_empty() && !own.contains(&code) && (column.is_some() || !own.is_empty()) {
                self.doubts.push(asked.text[span.clone()].to_owned());
            }
            values.extend(held);
            asked.taken.push(span);
        }
        values.dedup();
        self.filters.extend(
            column
                .filter(|_| !values.is_empty())
                .map(|it| Condition::OneOf(view.at(&it.name), values)),
        );
    }

    /// Gives whether the node has a place.
    fn take(&mut self, node: &Node, before: &[Node], scope: &Scope, view: &View) -> bool {
        use Keyword::*;
        let follows_by = matches!(before, [.., Node::Key(By | Each | Per)]);
        let is_figure = |node: &Node| {
            matches!(node, Node::Figure(_))
                || matches!(node, Node::Column(it) if it.role.is_measure())
        };
        match node {
            Node::Behind(_) if before.last().is_some_and(is_figure) => {}
            Node::Key(By | Each | Per) | Node::Behind(By | Each | Per) => self.eaches += 1,
            _ if follows_by && (is_figure(node) || matches!(node, Node::Table(_))) => {
                self.eaches = self.eaches.saturating_sub(1)
            }
            _ => {}
        }
        self.lacks_breakdown |= matches!(node, Node::Key(Each) | Node::Behind(Each));
        self.says_total |= matches!(node, Node::Key(Sum | Total) | Node::Behind(Sum | Total));
        let is_label = |node: &Node| matches!(node, Node::Column(it) if !it.role.is_measure());
        self.each_is_dimension |= (follows_by && is_label(node))
            || (before.last().is_some_and(is_label)
                && matches!(node, Node::Behind(By | Each | Per)));
        self.groups_by_time |= (follows_by && matches!(node, Node::Unit(_)))
            || matches!((before, node), ([.., Node::Unit(_)], Node::Behind(By | Each | Per)));
        match (before, node) {
            (_, Node::Key(Count) | Node::Behind(Count)) => self.is_counting = true,
            (_, Node::Key(By | Each | Per)) => self.is_counting = false,
            (_, Node::Behind(By | Each | Per)) if self.is_counting => self.counted = None,
            (_, Node::Column(field)) if self.is_counting && is_label(node) => {
                self.counted.get_or_insert(field.at.clone());
            }
            // "By order month" names the date only to say whose months.
            ([.., Node::Column(field)], Node::Unit(_)) if field.role == Role::Moment => {
                self.dimensions.pop_if(|it| it.grain == Some(Grain::Day));
            }
            _ => {}
        }
        let mut by_time = |grain: Grain| {
            view.clock()
                .map(|(column, _)| {
                    self.dimensions.push(Dimension { column, grain: Some(grain), band: None })
                })
                .is_some()
        };
        match node {
            Node::Unit(grain) if grain.is_calendar() => return by_time(*grain),
            Node::Key(Trend) => return by_time(Grain::Month),
            Node::Column(field)
                if field.role == Role::Moment
                    || Some(&field.at.column) == view.month_names.as_ref() =>
            {
                let is_months = field.name.mentions("calendar")
                    || field.coverage().is_some_and(|it| {
                        it.is_aligned(Grain::Month)
                            && field.column.stats.max.to_string().ends_with("-01")
                    });
                return !(is_months || follows_by)
                    || by_time(if is_months { Grain::Month } else { Grain::Day });
            }
            Node::Column(field) if field.role.is_measure() => {
                self.figures.push(Quantity::Column(field.at.clone()))
            }
            Node::Figure(Figure::Bare(operand)) => self.figures.push(operand.quantity.clone()),
            // "Per invoice" breaks down, and "the invoices" only names the rows.
            Node::Column(field)
                if (field.names_rows() && field.role == Role::Identifier && !follows_by)
                    || !scope.fields.contains(field) => {}
            // "Across all stores" and "only the stores that" break nothing down.
            Node::Column(_) if matches!(before, [Node::Key(All | Only)]) => {}
            Node::Column(field) => self.dimensions.push(Dimension::plain(&field.at)),
            Node::Values(named) => {
                let same = self.filters.iter_mut().find_map(|it| match it {
                    Condition::OneOf(at, values) if *at == named.field.at => Some(values),
                    _ => None,
                });
                match same {
                    Some(values) => values.extend(
                        named
                            .values
                            .iter()
                            .filter(|it| !values.contains(it))
                            .cloned()
                            .collect::<Vec<_>>(),
                    ),
                    None => self
                        .filters
                        .push(Condition::OneOf(named.field.at.clone(), named.values.clone())),
                }
            }
            Node::Table(_) | Node::Hint(_) => {}
            Node::Key(key) | Node::Behind(key) => match key {
                Highest | Most | Top | Best | Maximum => self.extreme = Some((true, 1)),
                Lowest | Fewest | Bottom | Worst | Minimum => self.extreme = Some((false, 1)),
                Count => self.counts = true,
                Which | Who => self.asks_which = true,
                Share => self.wants_percent = true,
                Change | YearAgo | Fall => {
                    self.says_change = true;
                    return self.allows_change;
                }
                _ => return says_nothing(*key),
            },
            _ => return false,
        }
        true
    }

    fn settle_dimensions(&mut self, view: &View) {
        let finest = self.dimensions.iter().filter_map(|it| it.grain).min_by_key(|it| *it as u8);
        // "For the quarter", of one quarter's figures, breaks nothing down.
        let within_one = |grain: Grain| {
            let spans = if self.periods.is_empty() {
                Vec::from_iter(view.clock().map(|it| it.1))
            } else {
                self.periods.clone()
            };
            matches!(spans[..], [it] if it.start.zip(it.last_day()).is_some_and(|(first, last)| grain.floor(first) == grain.floor(last)))
        };
        let listed = |at: &ColumnRef| {
            self.filters.iter().find_map(|it| {
                if let Condition::OneOf(own, values) = it {
                    (own == at).then_some(values.len())
                } else {
                    None
                }
            })
        };
        let apart = self.filters.iter().filter_map(|it| {
            if let Condition::OneOf(at, values) = it {
                (values.len() > 1).then(|| Dimension::plain(at))
            } else {
                None
            }
        });
        let mut kept: Vec<Dimension> = Vec::new();
        for it in self.dimensions.iter().cloned().chain(apart) {
            let is_idle = it.grain.map_or(listed(&it.column) == Some(1), |grain| {
                Some(grain) != finest || within_one(grain)
            });
            kept.extend((!is_idle && !kept.contains(&it)).then_some(it));
        }
        self.dimensions = kept;
        self.figures.dedup();
    }

    /// "At the rate of the invoice's day" breaks down by neither days nor invoices.
    pub fn drop_dating(&mut self, view: &View) {
        let is_row = |it: &Dimension| {
            it.grain.is_none() && view.catalog.column(&it.column).is_some_and(|it| it.stats.unique)
        };
        let has_others =
            self.dimensions.iter().any(|it| it.grain != Some(Grain::Day) && !is_row(it));
        let lists_rows = self.extreme.is_some() || self.asks_which || self.each_is_dimension;
        self.dimensions.retain(|it| match it.grain {
            Some(Grain::Day) => self.groups_by_time && !has_others,
            _ => !is_row(it) || (lists_rows && !has_others),
        });
    }

    pub fn drop_breakdown(&mut self) {
        self.dimensions.retain(|it| it.grain.is_some());
        self.lacks_breakdown = false;
    }

    /// Why the question is declined, if it is.
    pub fn check(&self, asked: &Asked) -> Result<(), String> {
        let pack = Pack::of(asked.language);
        let quoted = Vec::from_iter(self.doubts.iter().map(|word| pack.say("quoted", &[word])));
        if quoted.is_empty() {
            Ok(())
        } else {
            Err(pack.say("unknown_words", &[&listed(&quoted, "and", pack)]))
        }
    }

    /// The one figure that is named, or else the table's usual one.
    pub fn figure(&self, asked: &Asked, view: &View) -> Result<Quantity, String> {
        let usual = view.usual_figure();
        match &self.figures[..] {
            [only] => Some(only.clone()),
            all => usual.filter(|it| all.iter().all(|other| other == it)),
        }
        .ok_or_else(|| Pack::of(asked.language).say("no_measure", &[]))
    }

    /// An extreme is of the first measure.
    pub fn intent(
        &self,
        asked: &Asked,
        view: &View,
        measures: Vec<Measure>,
    ) -> Result<Intent, String> {
        self.check(asked)?;
        let splits_anyway = currency_column(view.table()).is_some();
        if (self.extreme.is_some() || self.lacks_breakdown && !splits_anyway)
            && self.dimensions.is_empty()
        {
            return Err(Pack::of(asked.language).say("unclear", &[]));
        }
        let ranked = |(descending, limit)| Order {
            key: SortKey::Measure(measures[0].clone()),
            descending,
            limit: Some(limit),
            within: Vec::new(),
        };
        let mut intent = Intent {
            table: view.table().name.clone(),
            dimensions: self.dimensions.clone(),
            filters: self.filters.clone(),
            order: self.extreme.map(ranked),
            measures,
            ..Intent::default()
        };
        if let Some(names) = view
            .month_names
            .as_ref()
            .filter(|_| intent.timeline().is_some_and(|it| it.grain == Some(Grain::Month)))
        {
            intent.dimensions.push(Dimension::plain(&view.at(names)));
        }
        Ok(intent)
    }

    pub fn total(&self, asked: &Asked, view: &View) -> Result<Measure, String> {
        Ok(Measure::Of(Aggregate::Sum, self.figure(asked, view)?))
    }
}
