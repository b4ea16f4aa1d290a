//! Chart requests, which name their columns in any order: "scatter, x axis weight, colour by origin".

use asktab_protocol::ChartKind;

use super::Node::{self, *};
use super::figures::aggregate_of;
use super::outline::chart_kind;
use super::{Outcome, Parser, Problem, penalty, require};
use crate::intent::{self, Condition, Dimension, Grain, Intent, Measure, Quantity, Shape};
use crate::lexicon::Keyword::*;
use crate::schema::Figure::{Bare, Settled};
use crate::schema::{self, Field, Role};

const USUAL_BANDS: f64 = 15.0;
const MOST_BANDS: f64 = 200.0;

#[derive(Default)]
struct Sketch<'a> {
    figures: Vec<(schema::Figure, Option<intent::Aggregate>)>,
    /// With whether a word such as "by" made it a breakdown.
    nouns: Vec<(Node<'a>, bool)>,
    filters: Vec<Condition>,
    number: Option<f64>,
}

impl<'a> Parser<'a> {
    pub(super) fn asks_for_chart(&self) -> bool {
        self.says(&[
            Bar,
            Line,
            Pie,
            Scatter,
            Histogram,
            Plot,
            Distribution,
            Relation,
            XAxis,
            YAxis,
            Trend,
        ])
    }

    pub(super) fn sketch(&mut self, nodes: &[Node<'a>]) -> Outcome<(Intent, Option<ChartKind>)> {
        let Sketch { mut figures, mut nouns, filters, number } = self.gather(nodes)?;
        let asked = nodes
            .iter()
            .find_map(|node| if let Key(word) = node { chart_kind(*word) } else { None });
        let counts = self.says(&[Count]);
        // A column of a few numbers is a breakdown, unless it is all there is to measure.
        while let Some(at) =
            figures.iter().rposition(|it| it.1.is_none() && self.as_kinds(&it.0).is_some())
            && asked != Some(ChartKind::Scatter)
            && (figures.len() > 1
                || counts
                || self.says(&[Distribution, Histogram, Bar, Pie])
                || nodes.iter().any(|it| matches!(it, Table(_))))
        {
            nouns.extend(self.as_kinds(&figures.remove(at).0).map(|field| (Column(field), true)));
        }
        let has_kinds = nouns.iter().any(|it| it.0.figure().is_some())
            && (counts || figures.iter().any(|it| it.1.is_some()));
        let counted = self.take_counted(&mut nouns, figures.is_empty());
        let mut intent =
            Intent { table: self.scope.table.name.clone(), filters, ..Intent::default() };
        for (noun, _) in &nouns {
            let dimension = match noun {
                Unit(Grain::Year) if let Some(years) = self.short_years() => {
                    Dimension::plain(&years.at)
                }
                _ => self.dimension(noun).ok_or(Problem::Unclear)?,
            };
            if !intent.dimensions.contains(&dimension) {
                intent.dimensions.push(dimension);
            }
        }
        if (self.says(&[Trend])
            || asked == Some(ChartKind::Line)
                && intent.dimensions.len() < 2
                && self.short_years().is_some())
            && !intent.dimensions.iter().any(|it| self.is_time(it))
        {
            intent
                .dimensions
                .insert(0, Dimension::plain(&self.short_years().ok_or(Problem::Unclear)?.at));
        }
        let has_time = intent.dimensions.iter().any(|it| self.is_time(it));
        let bare: Vec<_> =
            figures.iter().filter(|it| it.1.is_none()).filter_map(|it| it.0.bare()).collect();
        let is_cut = self.says(&[Histogram, Bins, BinWidth]);
        require(intent.dimensions.len() <= 2)?;
        self.penalty += penalty::SKETCH;
        let kind = match (&bare[..], figures.len()) {
            ([one], 1)
                if is_cut
                    || (intent.dimensions.is_empty()
                        && ((counts && self.says(&[By, Versus]))
                            || self.says(&[Distribution, Bar, Plot]))) =>
            {
                require(intent.dimensions.len() < 2 && counted.is_none())?;
                self.cut_into_bands(&one.quantity, number, &mut intent)?;
                return Ok((intent, Some(ChartKind::Histogram)));
            }
            ([first, second], 2)
                if !has_time && !counts && asked.is_none_or(|it| it == ChartKind::Scatter) =>
            {
                let is_sum = first.role.is_amount()
                    && second.role.is_amount()
                    && self.scope.schema.label_of(self.scope.table).is_none();
                require(!is_sum || self.says(&[Scatter, Relation, Correlation]))?;
                require(
                    self.asks_for_chart()
                        || self.says(&[Versus, Compare, Correlation, Change, By, To]),
                )?;
                let pair =
                    if self.names_x_first(nodes) { [first, second] } else { [second, first] };
                intent.measures = pair.map(|it| Measure::Cell(it.quantity.clone())).into();
                intent.shape = Shape::Rows;
                Some(ChartKind::Scatter)
            }
            _ => {
                // With no word of a chart, a question that the grammar cannot read is not guessed at.
                let is_drawn = self.asks_for_chart()
                    || has_kinds
                    || self.says(&[Versus])
                    || (self.says(&[Change])
                        && self.scope.clocks().iter().all(|it| it.role == Role::Year));
                require(is_drawn && !intent.dimensions.is_empty() && !self.says(&[Correlation]))?;
                for (figure, aggregate) in &figures {
                    intent.measures.push(match (figure, aggregate) {
                        (Bare(operand), Some(aggregate)) => self.aggregated(*aggregate, operand)?,
                        (Settled(_), Some(_)) => return Err(Problem::Unclear),
                        (_, None) => self.settle(figure)?,
                    });
                }
                if figures.is_empty() {
                    intent.measures.push(counted.unwrap_or(Measure::Rows));
                }
                let asked =
                    asked.map(|it| if it == ChartKind::Histogram { ChartKind::Bar } else { it });
                asked.or(has_time.then_some(ChartKind::Line))
            }
        };
        require(number.is_none())?;
        Ok((intent, kind))
    }

    fn gather(&mut self, nodes: &[Node<'a>]) -> Outcome<Sketch<'a>> {
        let mut sketch = Sketch::default();
        let mut pending = None;
        for (at, node) in nodes.iter().enumerate() {
            let before = nodes[..at].iter().rfind(|it| !matches!(it, Key(Distinct | All | Kind)));
            match node {
                _ if let Some(aggregate) = aggregate_of(node)
                    .or((*node == Key(Total)).then_some(intent::Aggregate::Sum)) =>
                {
                    pending = Some(aggregate);
                }
                _ if let Some(figure) = node.figure() => {
                    match sketch.figures.iter_mut().find(|it| it.0 == figure) {
                        Some(named) => named.1 = pending.take().or(named.1),
                        None => sketch.figures.push((figure, pending.take())),
                    }
                }
                Table(table) if table.name == self.scope.table.name => {}
                Column(_) | Unit(_) => sketch
                    .nouns
                    .push((node.clone(), matches!(before, Some(Key(By | Each | Per | Versus))))),
                Filter(filter) => {
                    sketch.filters.push(filter.condition.clone());
                    let apart = filter
                        .apart
                        .as_ref()
                        .map(|it| it.grain.map(Unit).or(self.scope.field(&it.column).map(Column)));
                    sketch.nouns.extend(apart.flatten().map(|noun| (noun, true)));
                }
                Number(number) => require(sketch.number.replace(*number).is_none())?,
                Key(
                    And | Comma | Dash | Versus | Compare | All | Which | List | Rows | Label
                    | Kind | Magnitude | Count | Distinct | Change | Trend | Correlation | By
                    | Each | Per | Greater | Between | From | To | Bar | Line | Pie | Scatter
                    | Histogram | Plot | Distribution | Relation | XAxis | YAxis | BinWidth | Bins
                    | Equal | HowMuch,
                ) => {}
                _ => return Err(Problem::Unclear),
            }
        }
        match (pending, sketch.figures.last_mut()) {
            (Some(aggregate), Some((_, own @ None))) => *own = Some(aggregate),
            (None | Some(intent::Aggregate::Sum), _) => {}
            _ => return Err(Problem::Unclear),
        }
        Ok(sketch)
    }

    /// Takes out the nouns that are the things drawn, and gives their count: "customers by city".
    fn take_counted(
        &mut self,
        nouns: &mut Vec<(Node<'a>, bool)>,
        is_count: bool,
    ) -> Option<Measure> {
        let label = self.scope.schema.label_of(self.scope.table);
        let has_others = nouns.len() > 1 || !is_count;
        nouns.retain(|(noun, is_marked)| {
            !(has_others
                && label.is_some_and(|it| *noun == Column(it))
                && (!is_marked || self.says(&[Scatter, Relation])))
        });
        let is_thing = |(noun, is_marked): &(Node, bool)| {
            !is_marked
                && matches!(noun, Column(it) if matches!(it.role, Role::Label | Role::Identifier) && !it.holds_kinds() && !it.name.is("year"))
        };
        let at = nouns.iter().position(is_thing).filter(|_| is_count && nouns.len() > 1)?;
        self.count_of(&nouns.remove(at).0)
    }

    fn as_kinds(&self, figure: &schema::Figure) -> Option<&'a Field<'a>> {
        let Quantity::Column(at) = &figure.bare()?.quantity else { return None };
        self.scope.field(at).filter(|field| field.is_discrete() && !field.role.is_amount())
    }

    /// Years of two digits, which place no row in the calendar but still run in order.
    fn short_years(&self) -> Option<&'a Field<'a>> {
        let years = self.scope.fields.iter().copied().find(|it| it.name.is("year"));
        years.filter(|_| self.scope.clocks().is_empty())
    }

    fn is_time(&self, dimension: &Dimension) -> bool {
        let is_year = |field: &Field| field.role == Role::Year || field.name.is("year");
        dimension.grain.is_some() || self.scope.field(&dimension.column).is_some_and(is_year)
    }

    /// "A against B" and "A by B" put B along the bottom.
    fn names_x_first(&self, nodes: &[Node]) -> bool {
        let place = |word| nodes.iter().position(|it| *it == Key(word));
        match (place(XAxis), place(YAxis)) {
            (Some(x), Some(y)) => x < y,
            _ => !self.says(&[Versus, By]),
        }
    }

    fn cut_into_bands(
        &self,
        quantity: &Quantity,
        number: Option<f64>,
        intent: &mut Intent,
    ) -> Outcome<()> {
        let Quantity::Column(at) = quantity else { return Err(Problem::Unclear) };
        let field = self.scope.field(at).ok_or(Problem::Unclear)?;
        let (lowest, highest) = field.range().ok_or(Problem::Unclear)?;
        let span = highest - lowest;
        let least = if field.column.stats.whole || span == 0.0 { 1.0 } else { 0.0 };
        let width = match number {
            Some(count @ 1.0..=MOST_BANDS) if self.says(&[Bins]) => {
                round_up(span / count).max(least)
            }
            Some(width) => width,
            None => round_up(span / USUAL_BANDS).max(least),
        };
        require(width > 0.0 && span / width <= MOST_BANDS)?;
        intent.dimensions.insert(0, Dimension { band: Some(width), ..Dimension::plain(at) });
        intent.measures.push(Measure::Rows);
        intent.filters.extend(
            (field.column.stats.blanks > 0).then(|| Condition::Blank(at.clone()).negated()),
        );
        Ok(())
    }
}

/// The least of 1, 2 or 5 times a power of ten that is as large.
fn round_up(width: f64) -> f64 {
    let power = width.log10().floor() as i32;
    let mut steps =
        [1, 2, 5, 10].into_iter().filter_map(|step| format!("{step}e{power}").parse().ok());
    steps.find(|step| *step >= width).unwrap_or(width)
}
