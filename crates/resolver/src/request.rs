//! Puts an intent into the query language.

use asktab_protocol::{Catalog, ColumnRef, Value};
use asktab_query::{
    Comparison, Cut, End, Expr, Function, GroupFunction, Name, Output, Query, RowFunction, Select,
    Span, WindowFunction,
};

use crate::intent::{
    Aggregate, Bound, Comparator, Condition, Dimension, Grain, Intent, Measure, Operator, Period,
    Quantity, Shape, SortKey, TextTest,
};
use crate::lexicon::Pack;
use crate::schema::Schema;
use crate::wording::{capitalised, measure_name};

/// Writes the parts of an intent as they are read from one table.
#[derive(Clone, Copy)]
pub struct Translator<'a> {
    pub catalog: &'a Catalog,
    pub table: &'a str,
    /// Columns that the table does not have as they are named here, with what each stands for.
    pub derived: &'a [(ColumnRef, Expr)],
}

/// The intent as a query. It names its table unless that is the only one.
pub fn query(intent: &Intent, schema: &Schema, pack: &Pack) -> Query {
    let translator = Translator::new(schema.catalog, &intent.table);
    let is_only = matches!(&schema.catalog.tables[..], [only] if !only.is_outside());
    let mut query =
        translator.query(whole_periods(intent, schema).as_ref().unwrap_or(intent), pack);
    query.table.take_if(|_| is_only);
    query.select =
        query.select.keep(ranked_periods(intent, schema).map(|it| translator.condition(&it)));
    query
}

/// The change in the one period that is named, as that period against the one before, where the data
/// ends within it. The person asked for both whole, and is warned that one is incomplete.
fn whole_periods(intent: &Intent, schema: &Schema) -> Option<Intent> {
    let ([_, Measure::Change { of, on_year }], None) = (&intent.measures[..], &intent.order) else {
        return None;
    };
    let timeline @ Dimension { column, grain: Some(grain), .. } = intent.timeline()? else {
        return None;
    };
    let (dated, filters): (Vec<_>, Vec<_>) =
        intent.filters.iter().cloned().partition(|it| it.columns() == [column]);
    let [Condition::During(_, later)] = dated[..] else { return None };
    let whole = schema.field(column)?.coverage()?.whole_buckets(*grain)?;
    (later.grain() == Some(*grain) && later.start == whole.end).then_some(())?;
    let step = if *on_year { Grain::Year } else { *grain };
    let earlier = Period::bucket(*grain, step.shift(later.start?, -1)?, 0)?;
    let [now, before] = [later, earlier]
        .map(|it| Measure::Where(of.clone(), Condition::During(column.clone(), it)));
    let parts = Box::new([now.clone(), before.clone()]);
    let difference = Measure::Combined { name: None, operator: Operator::Minus, parts };
    let parts = Box::new([difference.clone(), before.clone()]);
    Some(Intent {
        dimensions: intent.dimensions.iter().filter(|it| *it != timeline).cloned().collect(),
        measures: vec![
            now,
            before,
            difference,
            Measure::Ratio { concept: None, parts, percent: true },
        ],
        filters,
        ..intent.clone()
    })
}

/// A period that the data cuts short is not ranked by its change, and nor is one that follows it.
fn ranked_periods(intent: &Intent, schema: &Schema) -> Option<Condition> {
    let Measure::Change { on_year, .. } = intent.order.as_ref()?.measure()? else { return None };
    let Dimension { column, grain, .. } = intent.timeline()?;
    let data = schema.field(column)?.coverage()?;
    let whole = data.whole_buckets((*grain)?).filter(|it| *it != data)?;
    let step = if *on_year { Grain::Year } else { (*grain)? };
    Some(Condition::During(column.clone(), Period { start: step.shift(whole.start?, 1), ..whole }))
}

impl<'a> Translator<'a> {
    pub fn new(catalog: &'a Catalog, table: &'a str) -> Self {
        Self { catalog, table, derived: &[] }
    }

    pub fn query(self, intent: &Intent, pack: &Pack) -> Query {
        let keys = Vec::from_iter(intent.dimensions.iter().map(|it| self.dimension(it)));
        let timeline = intent.timeline().and_then(|it| it.grain);
        let figure = |it: &Measure| self.figure(it, timeline);
        let mut select = Select { filter: self.all(&intent.filters), ..Select::default() };
        select
            .items
            .extend((intent.shape == Shape::WholeRows).then(|| Expr::Row(Vec::new()).into()));
        let shown = if intent.lists_rows() { &mut select.items } else { &mut select.by };
        shown.extend(keys.iter().cloned().map(Output::from));
        for measure in &intent.measures {
            let expr = figure(measure);
            // A growth is followed by its amount.
            let amount = match &expr {
                Expr::Earlier(_, of, span) => {
                    Some(Expr::Earlier(Comparison::Change, of.clone(), *span).into())
                }
                _ => None,
            };
            select.items.push(Output { expr, name: self.heading(measure, pack) });
            select.items.extend(amount);
        }
        select.items.dedup();
        select.having = Expr::all(intent.thresholds.iter().map(|(measure, bound)| {
            let mean = || figure(measure).apply_per(Aggregate::Average, keys.clone());
            self.bounded(figure(measure), bound, || mean().apply(GroupFunction::Overall))
        }));
        if let Some(order) = &intent.order {
            let key = match &order.key {
                SortKey::Measure(it) => figure(it),
                // Rows are in the order of their times, though only their days were named.
                SortKey::Dimension(it)
                    if it.grain == Some(Grain::Day)
                        && order.limit != Some(1)
                        && !intent.dimensions.contains(it) =>
                {
                    self.column(&it.column)
                }
                SortKey::Dimension(it) => self.dimension(it),
            };
            let per = Vec::from_iter(order.within.iter().map(|it| self.dimension(it)));
            let sorted = |expr, descending| asktab_query::SortKey { expr, descending };
            match order.limit {
                Some(count) => {
                    let end = if order.descending { End::Top } else { End::Bottom };
                    let key = Some(key).filter(|it| Some(it) != select.usual_key());
                    select.cut = Some(Cut { end, count, key, skip: 0, per });
                }
                None => {
                    select.sort.extend(per.into_iter().map(|it| sorted(it, false)));
                    select.sort.push(sorted(key, order.descending));
                }
            }
        }
        match select.on_table(self.table) {
            groups if intent.shape == Shape::GroupCount => {
                groups.pipe(Select::of([Expr::count_rows()]))
            }
            query => query,
        }
    }

    /// The word for a figure that the packs define, whose formula would make a poor header.
    fn heading(self, measure: &Measure, pack: &Pack) -> Option<String> {
        match measure {
            Measure::Ratio { concept: Some(concept), .. }
            | Measure::Cell(Quantity::Derived { concept: Some(concept), .. })
            | Measure::Of(Aggregate::Sum, Quantity::Derived { concept: Some(concept), .. })
                if self.defined(concept).is_none() =>
            {
                Some(capitalised(pack.concept_name(concept)))
            }
            Measure::Combined { name: None, operator: Operator::Minus, parts }
                if matches!(**parts, [Measure::Where(..), Measure::Where(..)]) =>
            {
                Some(capitalised(&pack.say("difference", &[])))
            }
            Measure::Ratio { parts, percent: true, .. }
                if let [Measure::Combined { .. }, Measure::Where(..)] = **parts =>
            {
                Some(capitalised(&measure_name(measure, pack)))
            }
            Measure::Of(Aggregate::Sum, Quantity::Column(at)) => {
                self.derived.iter().any(|it| it.0 == *at).then(|| at.column.clone())
            }
            _ => None,
        }
    }

    /// The profile's measure of this name.
    fn defined(self, name: &str) -> Option<Expr> {
        let mut measures = self.catalog.table(self.table)?.measures.iter();
        measures.any(|it| it.name == name).then(|| Expr::Name(Name::plain(name)))
    }

    pub fn column(self, at: &ColumnRef) -> Expr {
        match self.derived.iter().find(|it| it.0 == *at) {
            Some((_, expr)) => expr.clone(),
            None if at.table == self.table => Expr::Name(Name::plain(&at.column)),
            None => Expr::Name(Name::of(&at.table, &at.column)),
        }
    }

    pub fn dimension(self, Dimension { column, grain, band }: &Dimension) -> Expr {
        let column = self.column(column);
        match (grain, band) {
            (Some(grain), _) => Expr::call(RowFunction::Bucket(*grain), vec![column]),
            (None, Some(width)) => {
                Expr::call(RowFunction::Band, vec![column, Expr::number(*width)])
            }
            (None, None) => column,
        }
    }

    pub fn quantity(self, quantity: &Quantity) -> Expr {
        match quantity {
            Quantity::Column(at) => self.column(at),
            Quantity::Constant(number) => Expr::number(*number),
            Quantity::Derived { concept: Some(name), .. } if let Some(it) = self.defined(name) => {
                it
            }
            Quantity::Derived { operator, parts, .. } => {
                Expr::arithmetic(self.quantity(&parts[0]), *operator, self.quantity(&parts[1]))
            }
        }
    }

    pub fn measure(self, measure: &Measure) -> Expr {
        self.figure(measure, None)
    }

    /// `timeline` is the grain of the periods between which a change is taken.
    fn figure(self, measure: &Measure, timeline: Option<Grain>) -> Expr {
        let figure = |it: &Measure| self.figure(it, timeline);
        let restricted = |it: Expr, test: Option<Expr>| test.into_iter().fold(it, Expr::among);
        match measure {
            Measure::Cell(quantity) => self.quantity(quantity),
            Measure::Rows => Expr::count_rows(),
            Measure::Distinct(it) => self.dimension(it).apply(GroupFunction::Count),
            Measure::Of(Aggregate::Percentile(rank), it) => self.quantity(it).percentile(*rank),
            Measure::Of(aggregate, it) => self.quantity(it).apply(*aggregate),
            Measure::Correlation(left, right) => Expr::call(
                GroupFunction::Correlation,
                [left, right].map(|it| self.quantity(it)).into(),
            ),
            Measure::Ratio { parts, percent, .. } => {
                // Both sides must come from the same rows.
                let [top, bottom] = parts
                    .each_ref()
                    .map(|it| restricted(figure(it), self.filled(measure.columns())));
                if *percent {
                    Expr::call(RowFunction::Percent, vec![top, bottom])
                } else {
                    top / bottom
                }
            }
            Measure::Combined { name: Some(name), .. } if let Some(it) = self.defined(name) => it,
            Measure::Combined { operator, parts, .. } => {
                Expr::arithmetic(figure(&parts[0]), *operator, figure(&parts[1]))
            }
            Measure::Where(of, condition) => figure(of).among(self.condition(condition)),
            Measure::AveragePer(total, unit) => restricted(
                figure(total).apply_per(Aggregate::Average, vec![self.dimension(unit)]),
                self.filled(total.columns()),
            ),
            Measure::Share { of, within } => {
                let within = within.iter().map(|it| self.dimension(it));
                figure(of).apply_per(GroupFunction::Share, within.collect())
            }
            Measure::ShareWhere(of, condition) => {
                let of = Some(figure(of)).filter(|it| *it != Expr::count_rows());
                Expr::call(
                    GroupFunction::Rate,
                    [self.condition(condition)].into_iter().chain(of).collect(),
                )
            }
            Measure::Running(of) => figure(of).apply(Function::Window(WindowFunction::Running)),
            Measure::Change { of, on_year } => {
                let grain = timeline.filter(|_| !on_year).unwrap_or(Grain::Year);
                Expr::Earlier(Comparison::Growth, figure(of).into(), Span { count: 1, grain })
            }
        }
    }

    /// That none of the columns is blank, where any can be. A looked-up one is blank where its key is.
    fn filled(self, columns: Vec<&ColumnRef>) -> Option<Expr> {
        let mut tests = Vec::new();
        for at in columns {
            let has_blanks = self.catalog.column(at).is_none_or(|it| it.stats.blanks > 0);
            let test = self.column(at).filled();
            if (has_blanks || at.table != self.table) && !tests.contains(&test) {
                tests.push(test);
            }
        }
        Expr::all(tests)
    }

    pub fn all(self, conditions: &[Condition]) -> Option<Expr> {
        Expr::all(conditions.iter().map(|it| self.condition(it)))
    }

    pub fn condition(self, condition: &Condition) -> Expr {
        match condition {
            Condition::OneOf(at, values) => {
                self.column(at).one_of(values.iter().cloned().map(Expr::Literal).collect())
            }
            Condition::Compare(quantity, bound) => {
                self.bounded(self.quantity(quantity), bound, || self.overall_mean(quantity))
            }
            Condition::Text(at, test, part) => {
                let function = match test {
                    TextTest::Contains => RowFunction::Contains,
                    TextTest::StartsWith => RowFunction::Starts,
                    TextTest::EndsWith => RowFunction::Ends,
                };
                Expr::call(function, vec![self.column(at), Expr::literal(part.as_str())])
            }
            Condition::Blank(at) => self.column(at).blank(),
            Condition::During(at, period) => self.column(at).in_period(*period),
            Condition::Weekdays(at, days) => {
                Expr::call(RowFunction::Bucket(Grain::Weekday), vec![self.column(at)])
                    .one_of(days.iter().map(|it| Expr::number((*it).into())).collect())
            }
            Condition::Hours(at, from, to) => {
                let ends =
                    [(Comparator::AtLeast, from), (Comparator::Less, to)].map(|(test, it)| {
                        let time = Expr::call(RowFunction::Time, vec![self.column(at)]);
                        Expr::compare(
                            time,
                            test,
                            Expr::literal(&*format!("{:02}:{:02}", it / 60, it % 60)),
                        )
                    });
                if from < to { Expr::And(ends.into()) } else { Expr::Or(ends.into()) }
            }
            Condition::Among(at, listed) => {
                let other = Translator::new(self.catalog, &listed.table);
                let items = listed.dimensions.iter().map(|it| other.dimension(it).into()).collect();
                let listed = other.select(items, other.all(&listed.filters));
                Expr::InQuery(self.column(at).into(), listed)
            }
            Condition::Unlinked(link) => {
                let other = Translator::new(self.catalog, &link.from.table);
                let keys = other.select(vec![other.column(&link.from).into()], None);
                Expr::InQuery(self.column(&link.to).into(), keys).negated()
            }
            Condition::InSet(set) => Expr::column(&set.column),
            Condition::Not(denied) => self.condition(denied).negated(),
            Condition::Any(all) => {
                let columns = condition.columns();
                let clock = columns.first().filter(|at| columns.iter().all(|it| it == *at));
                let periods = clock.and_then(|it| self.column(it).in_periods(&condition.periods()));
                let any = || Expr::any(all.iter().map(|it| self.condition(it)));
                periods.or_else(any).unwrap_or(Expr::Literal(Value::Bool(false)))
            }
        }
    }

    fn select(self, items: Vec<Output>, filter: Option<Expr>) -> Box<Query> {
        let select = Select { items, filter, ..Select::default() };
        Box::new(Query { table: Some(self.table.to_owned()), select, steps: Vec::new() })
    }

    /// Over the rows of the quantity's own table, if it has just one.
    fn overall_mean(self, quantity: &Quantity) -> Expr {
        let columns = quantity.columns();
        let own = columns.first().filter(|at| columns.iter().all(|it| it.table == at.table));
        let own = Translator { table: own.map_or(self.table, |it| &it.table), ..self };
        let mean = Expr::call(Aggregate::Average, vec![own.quantity(quantity)]);
        Expr::Lookup(own.select(vec![mean.into()], None))
    }

    fn bounded(self, tested: Expr, bound: &Bound, mean: impl FnOnce() -> Expr) -> Expr {
        match bound {
            Bound::Number(test, number) => Expr::compare(tested, *test, Expr::number(*number)),
            Bound::Between(low, high) => {
                Expr::Between(Box::new([tested, Expr::number(*low), Expr::number(*high)]))
            }
            Bound::Average(test) => Expr::compare(tested, *test, mean()),
            Bound::Quantity(test, other) => Expr::compare(tested, *test, self.quantity(other)),
        }
    }
}
