//! Sorts a question's phrases by the part that they play.

use asktab_protocol::ChartKind;

use super::Node::{self, *};
use super::{Outcome, Parser, Problem, node, penalty, require};
use crate::intent::{self, Dimension, Measure};
use crate::lexicon::Keyword::{self, *};
use crate::schema::{self, Operand};

/// A phrase with its place in the question.
#[derive(Debug, Clone)]
pub struct Placed<T> {
    pub at: usize,
    pub it: T,
}

#[derive(Default)]
pub struct Outline {
    pub figures: Vec<Placed<schema::Figure>>,
    /// The figure after "by": "stores by revenue".
    pub yardstick: Option<usize>,
    /// Aggregates that stand apart from any figure: "revenue on average".
    pub aggregates: Vec<intent::Aggregate>,
    pub hint: Option<Operand>,
    /// What is asked about: "store" in "which store leads".
    pub subjects: Vec<Placed<Dimension>>,
    pub has_plural_subject: bool,
    /// Where the rows themselves are named: "movies", "records".
    pub rows: Option<usize>,
    pub groups: Vec<(Dimension, Keyword)>,
    pub filters: Vec<Placed<node::Filter>>,
    pub comparisons: Vec<(schema::Figure, intent::Bound)>,
    pub extremes: Vec<Placed<node::Extreme>>,
    pub limit: Option<u32>,
    pub sort_key: Option<Result<schema::Figure, Dimension>>,
    pub chart: Option<ChartKind>,
    /// The words that speak of the whole question, such as `Share` or `List`.
    pub words: Vec<Placed<Keyword>>,
}

impl Outline {
    pub fn says(&self, word: Keyword) -> bool {
        self.place_of(word).is_some()
    }

    pub fn place_of(&self, word: Keyword) -> Option<usize> {
        self.words.iter().find(|placed| placed.it == word).map(|placed| placed.at)
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        let subjects = self.subjects.iter().map(|subject| &subject.it);
        let mut dimensions = Vec::new();
        for dimension in subjects.chain(self.groups.iter().map(|(group, _)| group)) {
            if !dimensions.contains(dimension) {
                dimensions.push(dimension.clone());
            }
        }
        dimensions
    }

    fn names_something(&self) -> bool {
        !self.figures.is_empty() || !self.subjects.is_empty() || self.rows.is_some()
    }
}

impl<'a> Parser<'a> {
    pub(super) fn outline(&mut self, nodes: Vec<Node<'a>>) -> Outcome<Outline> {
        let mut outline = Outline::default();
        let mut at = 0;
        while at < nodes.len() {
            at += self.place(&mut outline, &nodes, at)?;
        }
        // "revenue in Astana and cost in 2025" filters each figure in its own way.
        if let ([first, .., last], []) = (&outline.figures[..], &outline.extremes[..]) {
            require(
                !outline.filters.iter().any(|filter| (first.at..last.at).contains(&filter.at)),
            )?;
        }
        Ok(outline)
    }

    /// Files the node at `at`, and gives how many nodes that used.
    fn place(&mut self, outline: &mut Outline, nodes: &[Node<'a>], at: usize) -> Outcome<usize> {
        let (before, next) = (nodes[..at].last(), nodes.get(at + 1));
        match &nodes[at] {
            SortKey => {
                let key = next.ok_or(Problem::Unclear)?;
                let key = match key {
                    Key(Count) => Some(Ok(schema::Figure::Settled(Measure::Rows))),
                    _ => key.figure().map(Ok).or_else(|| self.dimension(key).map(Err)),
                };
                require(key.is_some() && outline.sort_key.is_none())?;
                outline.sort_key = key;
                return Ok(2);
            }
            // "which cylinders have the highest mileage".
            Column(field)
                if field.role.is_measure()
                    && field.is_discrete()
                    && before == Some(&Key(Which))
                    && nodes[at + 1..].iter().any(|it| {
                        matches!(it, Extreme(_) | Comparison(schema::Figure::Settled(_), _))
                    }) =>
            {
                outline.subjects.push(Placed { at, it: Dimension::plain(&field.at) });
            }
            node if let Some(figure) = node.figure() => {
                let is_repeated = outline.figures.iter().any(|other| other.it == figure);
                match before.and_then(Node::figure) {
                    Some(_) if is_repeated => return Ok(1),
                    neighbour => require(neighbour.is_none())?,
                }
                if before == Some(&Key(By)) {
                    outline.yardstick = Some(outline.figures.len());
                }
                outline.figures.push(Placed { at, it: figure });
            }
            noun if noun.is_noun() => self.place_noun(outline, nodes, at)?,
            Key(By) => require(next.is_some_and(|it| {
                it.figure().is_some() || matches!(it, Key(Count) | Extreme(_) | Aggregate(_))
            }))?,
            Key(Each | Per) => {
                require(matches!(next, Some(Table(_))))?;
                outline.words.push(Placed { at, it: Each });
            }
            Key(Versus)
                if matches!(next, Some(Filter(_)))
                    && nodes[..at].iter().any(|it| matches!(it, Filter(_))) =>
            {
                outline.words.push(Placed { at, it: Compare })
            }
            Key(Versus) => {
                require(
                    before.and_then(Node::figure).is_some()
                        && next.and_then(Node::figure).is_some(),
                )?;
                outline.words.push(Placed { at, it: Versus });
            }
            Key(Distinct) => {
                require(next.is_some_and(|it| matches!(it, Column(_)) && it.is_noun()))?
            }
            Key(And) if at == 0 => outline.words.push(Placed { at, it: FollowUp }),
            Key(Dash) => require(
                before.and_then(Node::figure).is_none() || next.and_then(Node::figure).is_none(),
            )?,
            Key(And | Comma | Compare | Plot) => {}
            // "did not buy", "with no orders".
            Key(Not) => {
                let is_of_rows = next.is_some_and(|it| {
                    let is_reached = |it: &asktab_protocol::Table| {
                        self.scope.key_of(it).is_some()
                            && self.first_table().is_some_and(|first| first.name != it.name)
                    };
                    matches!(it, Hint(_) | Key(Rows))
                        || *it == Table(self.scope.table)
                        || matches!(it, Table(it) if is_reached(it))
                });
                require(is_of_rows && !outline.says(Not))?;
                outline.words.push(Placed { at, it: Not });
                return Ok(2);
            }
            Key(ToDate) => {
                require(!self.source.iter().any(|it| matches!(it, Year(_) | Month(_) | Day(..))))?
            }
            // After a noun they only open a clause: "stores where revenue is over 100".
            Key(Which) if outline.names_something() => {}
            Key(Who | Where | When) if outline.names_something() && next.is_some() => {}
            Key(word @ (Bar | Line | Pie | Scatter)) => outline.chart = chart_kind(*word),
            Key(
                word @ (Who | Where | When | Which | List | All | Only | FollowUp | Count | HowMuch
                | Share | Running | Change | YearAgo | Trend | Sort | Ascending
                | Descending | Both | Difference | Fall),
            ) => outline.words.push(Placed { at, it: *word }),
            Aggregate(aggregate) => outline.aggregates.push(*aggregate),
            Hint(operand) => {
                require(outline.hint.as_ref().is_none_or(|other| other == operand))?;
                outline.hint = Some(operand.clone());
            }
            Group(dimension, word) => outline.groups.push((dimension.clone(), *word)),
            Filter(filter) => outline.filters.push(Placed { at, it: filter.clone() }),
            Comparison(figure, bound) => outline.comparisons.push((figure.clone(), bound.clone())),
            Extreme(extreme) => outline.extremes.push(Placed { at, it: extreme.clone() }),
            Limit(limit) => require(outline.limit.replace(*limit).is_none())?,
            _ => return Err(Problem::Unclear),
        }
        Ok(1)
    }

    fn place_noun(&mut self, outline: &mut Outline, nodes: &[Node<'a>], at: usize) -> Outcome<()> {
        let (noun, before) = (&nodes[at], nodes[..at].last());
        let is_rows =
            *noun == Key(Rows) || matches!(noun, Table(it) if it.name == self.scope.table.name);
        let has_subject = !outline.subjects.is_empty()
            || outline.rows.is_some()
            || [Who, Where, When].iter().any(|it| outline.says(*it));
        // "which city has the most stores".
        if matches!(before, Some(Extreme(node::Extreme { word: Most | Fewest, .. })))
            && (has_subject || !outline.groups.is_empty())
        {
            let is_goods = matches!(noun, Column(it) if it.name.is("product"));
            if !(is_goods && outline.hint.is_some()) {
                self.penalty += if matches!(noun, Table(_)) { penalty::IMPLIED_COUNT } else { 0 };
                let count = self.count_of(noun).ok_or(Problem::Unclear)?;
                outline.figures.push(Placed { at, it: schema::Figure::Settled(count) });
            }
            return Ok(());
        }
        outline.has_plural_subject |= self.setting.plurals.contains(noun) && !has_subject;
        if is_rows {
            outline.rows.get_or_insert(at);
            return Ok(());
        }
        let ranks = nodes.iter().any(|node| matches!(node, Extreme(_)));
        // "...? List the name and the count."
        let is_afterthought = nodes[..at].iter().skip(2).any(|it| *it == Key(List));
        let is_listed = is_afterthought || matches!(before, Some(Key(And | Comma | Which)));
        // "How much did corporate customers spend" is one figure, so the noun is idle or misread.
        let is_amount = |it: &Node| {
            it.figure().is_none_or(|it| {
                it.bare().is_none_or(|it| it.role.is_amount() || it.role == schema::Role::Number)
            })
        };
        let asks_one = nodes.contains(&Key(HowMuch))
            && nodes.iter().all(is_amount)
            && nodes.iter().any(|it| matches!(it, Hint(_)) || it.figure().is_some())
            && !nodes.iter().any(|it| {
                matches!(it, Key(Which | Who | List | Each) | Group(..) | Comparison(..))
            });
        if asks_one && !ranks && !is_listed && !matches!(nodes.get(at + 1), Some(Key(And | Comma)))
        {
            return require(
                matches!(noun, Table(_))
                    || self.is_person(noun)
                    || matches!(noun, Column(it) if it.name.is("product") || it.role == schema::Role::Identifier),
            );
        }
        // "Shanghai stores' total profit" and "singers' average age" break nothing down.
        let figure = nodes[at + 1..]
            .iter()
            .find(|it| !matches!(it, Key(HowMuch) | Hint(_) | Aggregate(_)))
            .and_then(Node::figure);
        let is_narrowed = matches!(nodes[..at].iter().rfind(|it| **it != Key(Comma)), Some(Filter(it)) if it.apart.is_none());
        let is_owner = match (noun, figure) {
            (Table(_), Some(schema::Figure::Settled(Measure::Of(..)))) => {
                self.setting.pack.noun_last || is_narrowed
            }
            (Table(_) | Column(_), Some(figure)) => {
                is_narrowed && figure.bare().is_none_or(|it| it.role.is_amount())
            }
            _ => false,
        };
        if is_owner
            && !ranks
            && (is_narrowed || !is_listed)
            && !outline.says(List)
            && !outline.says(Which)
        {
            return Ok(());
        }
        if let Some(figure) = outline.figures.last().filter(|_| !ranks && !is_listed) {
            // "revenue of all stores" and "average price of products" break nothing down.
            let is_filtered = |table: &asktab_protocol::Table| {
                nodes.iter().any(
                    |it| matches!(it, Filter(it) if it.condition.columns()[0].table == table.name),
                )
            };
            let is_idle = match (noun, &figure.it) {
                (Unit(_), _) => return Err(Problem::Unclear),
                // "how many people were hired in 2024" names the date that is meant.
                (Column(field), schema::Figure::Settled(Measure::Rows))
                    if self.clock == Some(field) && field.name.words.len() > 1 =>
                {
                    true
                }
                (Column(field), _)
                    if matches!(field.role, schema::Role::Moment | schema::Role::Year) =>
                {
                    return Err(Problem::Unclear);
                }
                // "for corporate customers".
                (Column(field), _)
                    if field.column.stats.blanks == 0 && matches!(before, Some(Filter(_))) =>
                {
                    true
                }
                // "of guests from Germany".
                _ if self.is_person(noun)
                    && matches!(nodes.get(at + 1), Some(Filter(it)) if it.apart.is_none() && it.condition.periods().is_empty())
                    && matches!(noun, Column(it) if it.column.stats.blanks == 0) =>
                {
                    true
                }
                (Table(table), _) if is_filtered(table) => true,
                (Column(field), _)
                    if field.column.stats.blanks > 0 && figure.it.bare().is_none() =>
                {
                    return Err(Problem::Unclear);
                }
                _ if before == Some(&Key(All)) => true,
                // "by year for the genres" may want a second breakdown.
                (Column(field), schema::Figure::Settled(_))
                    if matches!(before, Some(Group(..)))
                        && !field.names_rows()
                        && !field.name.is("product") =>
                {
                    return Err(Problem::Unclear);
                }
                (Column(field), schema::Figure::Bare(operand)) => {
                    field.name.is("product") && operand.role == schema::Role::Count
                }
                (_, schema::Figure::Bare(_) | schema::Figure::Settled(Measure::Ratio { .. })) => {
                    false
                }
                (_, schema::Figure::Settled(Measure::Of(intent::Aggregate::Average, quantity)))
                    if self.is_amount(quantity) =>
                {
                    let dimension = self.dimension(noun).ok_or(Problem::Unclear)?;
                    outline.groups.push((dimension, Per));
                    return Ok(());
                }
                (Column(_), schema::Figure::Settled(Measure::Of(..))) => true,
                _ => return Err(Problem::Unclear),
            };
            if is_idle {
                self.penalty += penalty::IDLE_NOUN;
                return Ok(());
            }
        }
        // "revenue for the month" does not ask for every month.
        require(
            !matches!(noun, Unit(_))
                || ranks
                || is_listed
                || outline.says(List)
                || outline.says(Which),
        )?;
        let dimensions =
            self.dimensions(noun).ok_or_else(|| self.problem.take().unwrap_or(Problem::Unclear))?;
        // "The five buyers who bought the most goods" ranks no pairs of buyer and product.
        let is_kind = |it: &Dimension| {
            self.scope.owns(&it.column)
                && !self.names_rows(it)
                && self.role(&it.column) == Some(schema::Role::Label)
        };
        let is_pair =
            outline.subjects.iter().any(|it| is_kind(&it.it) && !dimensions.contains(&it.it))
                && dimensions.iter().all(is_kind);
        require(!(is_pair && ranks && !is_listed && self.setting.pack.noun_last))?;
        let at = outline.subjects.first().filter(|_| is_afterthought).map_or(at, |first| first.at);
        let is_new = |it: &Dimension| outline.groups.iter().all(|(group, _)| group != it);
        let new: Vec<_> = dimensions.into_iter().filter(is_new).collect();
        outline.subjects.extend(new.into_iter().map(|it| Placed { at, it }));
        Ok(())
    }
}

pub fn chart_kind(word: Keyword) -> Option<ChartKind> {
    match word {
        Bar => Some(ChartKind::Bar),
        Line => Some(ChartKind::Line),
        Pie => Some(ChartKind::Pie),
        Scatter => Some(ChartKind::Scatter),
        Histogram => Some(ChartKind::Histogram),
        _ => None,
    }
}
