//! Builds the intent from an outline.

use asktab_protocol::ColumnRef;

use super::outline::{Outline, Placed};
use super::{Node, Outcome, Parser, Problem, penalty, require};
use crate::intent::{Aggregate, Condition, Dimension, Intent, Measure, Operator, Quantity, Shape};
use crate::lexicon::ConceptRole;
use crate::lexicon::Keyword::*;
use crate::schema::Figure::{self, Bare, Settled};
use crate::schema::{Field, Operand, Role, path};

impl<'a> Parser<'a> {
    pub(super) fn assemble(&mut self, mut outline: Outline) -> Outcome<Intent> {
        if let Some(previous) = self.setting.previous.filter(|_| outline.is_follow_up()) {
            return self.follow_up(previous, outline);
        }
        self.supply_subject(&mut outline)?;
        self.join_compared(&mut outline)?;
        self.show_attributes(&mut outline);
        // "Which stores fell" asks for some, and a table of changes has all.
        require(
            !outline.says(Change)
                || !outline.extremes.is_empty()
                || outline.subjects.is_empty()
                || !(outline.says(Which) || outline.says(Who)),
        )?;
        let is_fall = outline.says(Fall);
        outline.extremes.iter_mut().for_each(|extreme| extreme.it.descending ^= is_fall);
        let sides = self.take_sides(&mut outline)?;
        self.supply_timeline(&mut outline)?;
        self.supply_figures(&mut outline)?;
        self.require_both(&mut outline)?;
        let mut intent = Intent { table: self.scope.table.name.clone(), ..Intent::default() };
        self.place_conditions(&mut outline, &mut intent)?;
        if !self.rank(&mut outline, &mut intent)? {
            self.tabulate(&mut outline, &mut intent)?;
        }
        self.transform(&outline, &mut intent)?;
        if let Some(sides) = sides {
            sides.compare(&mut intent)?;
        }
        self.sort(&outline, &mut intent)?;
        self.group_by_owner(&mut intent);
        if let Some(restated) = self.by_membership(&outline, &intent)? {
            return Ok(restated);
        }
        self.check_links(&intent)?;
        self.refine_listing(&outline, &mut intent);
        // The question must be about this table, and not only about those that it looks up.
        let counts_rows =
            intent.all_measures().flat_map(Measure::parts).any(|it| *it == Measure::Rows);
        let is_own = |node: &Node| matches!(node, Node::Column(it) if self.scope.owns(&it.at) && it.role == Role::Identifier && counts_rows);
        let is_named =
            self.source.contains(&Node::Table(self.scope.table)) || self.source.iter().any(is_own);
        let is_alone = intent.columns().is_empty() && (counts_rows || intent.lists_rows());
        let has_verb = (outline.hint.iter().flat_map(|it| it.quantity.columns()))
            .any(|it| self.scope.owns(it) && !intent.filters.is_empty());
        require(
            is_named
                || is_alone
                || has_verb
                || intent.columns().iter().any(|it| self.scope.owns(it)),
        )?;
        Ok(intent)
    }

    /// Decides for each comparison whether it tests rows or groups.
    pub(super) fn place_conditions(
        &mut self,
        outline: &mut Outline,
        intent: &mut Intent,
    ) -> Outcome<()> {
        for Placed { it: filter, .. } in &outline.filters {
            intent.filters.push(filter.condition.clone());
            if let Some(apart) = &filter.apart
                && !outline.dimensions().iter().any(|it| it.column == apart.column)
            {
                let is_subject = outline.subjects.is_empty()
                    && outline.groups.is_empty()
                    && outline.rows.is_none()
                    && !outline.extremes.is_empty();
                if is_subject {
                    outline.subjects.push(Placed { at: 0, it: apart.clone() });
                } else if !outline.figures.is_empty() || outline.says(Share) {
                    outline.groups.push((apart.clone(), Each));
                } else {
                    // "customers who bought tea and coffee" may mean both.
                    require(outline.subjects.iter().all(|it| self.names_rows(&it.it)))?;
                }
            }
        }
        let counted = match &outline.figures[..] {
            [Placed { it: Settled(Measure::Distinct(it)), .. }]
                if outline.dimensions().is_empty() =>
            {
                Some(it.clone())
            }
            _ => None,
        };
        let entity = counted.as_ref().or(outline.subjects.first().map(|subject| &subject.it));
        let entity = entity.or(outline
            .groups
            .first()
            .map(|it| &it.0)
            .filter(|_| outline.figures.is_empty()));
        let has_entity = entity.is_some_and(|it| !self.names_rows(it));
        for (figure, bound) in std::mem::take(&mut outline.comparisons) {
            let on_groups = match &figure {
                Settled(_) => true,
                Bare(Operand { role: Role::Money | Role::Count | Role::Number, quantity }) => {
                    let is_shown = outline.figures.iter().any(|it| match &it.it {
                        Bare(shown) => shown.quantity == *quantity,
                        Settled(shown) => *shown == Measure::Of(Aggregate::Sum, quantity.clone()),
                    });
                    let is_only_figure = outline.figures.is_empty() && outline.extremes.is_empty()
                        || counted.is_some();
                    // Totals for each receipt, counted for each city, would take two steps.
                    let counts_things = outline.figures.iter().any(|it| {
                        matches!(&it.it, Settled(Measure::Distinct(it)) if self.role(&it.column) == Some(Role::Identifier))
                    });
                    require(counted.is_some() || !counts_things || !self.is_amount(quantity))?;
                    match () {
                        () if has_entity && is_only_figure && outline.rows.is_none() => {
                            self.is_amount(quantity) || self.forks.either()
                        }
                        () if is_shown && (has_entity || !outline.groups.is_empty()) => {
                            self.forks.either()
                        }
                        () => false,
                    }
                }
                Bare(_) => false,
            };
            match figure {
                Bare(operand) if !on_groups => {
                    intent.filters.push(Condition::Compare(operand.quantity, bound))
                }
                Bare(operand) => intent.thresholds.push((operand.sum(), bound)),
                Settled(measure) => intent.thresholds.push((measure, bound)),
            }
        }
        // A blank is no answer to "which".
        let asked = outline
            .subjects
            .iter()
            .map(|it| &it.it)
            .chain(&counted)
            .filter(|_| !intent.thresholds.is_empty() && outline.extremes.is_empty());
        let blanks: Vec<_> = asked
            .filter(|it| self.has_blanks(&it.column))
            .map(|it| Condition::Blank(it.column.clone()).negated())
            .collect();
        intent.filters.extend(blanks);
        if let Some(counted) = counted.filter(|_| !intent.thresholds.is_empty()) {
            outline.figures.clear();
            outline.subjects.push(Placed { at: 0, it: counted });
            intent.shape = Shape::GroupCount;
        }
        Ok(())
    }

    /// The intent of a question that ranks nothing.
    fn tabulate(&mut self, outline: &mut Outline, intent: &mut Intent) -> Outcome<()> {
        require(outline.limit.is_none())?;
        let transforms = [Share, Running, Change, Trend].iter().any(|word| outline.says(*word));
        if !transforms && intent.thresholds.is_empty() && self.wants_rows(outline) {
            return self.list_rows(outline, intent);
        }
        if outline.figures.is_empty() && intent.thresholds.is_empty() {
            let lists = outline.groups.is_empty()
                || outline.says(List)
                || outline.says(Which)
                || outline.says(Each);
            let is_event = |node: &Node| match node {
                Node::Column(it) => it.has_concept_role(ConceptRole::Event),
                _ => false,
            };
            let figure = match (&outline.subjects[..], &outline.sort_key) {
                (_, Some(Ok(key))) => Some(key.clone()),
                ([_, ..], _) if lists && !transforms => {
                    self.penalty += penalty::NO_MEASURE * i32::from(outline.rows.is_some());
                    None
                }
                ([counted], _)
                    if outline.rows.is_none()
                        && counted.it.grain.is_none()
                        && (!outline.groups.is_empty() || !outline.filters.is_empty()) =>
                {
                    let is_row = self.scope.field(&counted.it.column).is_some_and(|it| {
                        it.column.stats.unique
                            && it.column.stats.blanks == 0
                            && self.scope.owns(&it.at)
                    });
                    let count =
                        if is_row { Measure::Rows } else { Measure::Distinct(counted.it.clone()) };
                    outline.subjects.clear();
                    Some(Settled(count))
                }
                _ if outline.rows.is_some() => {
                    self.penalty += if outline.says(Share) && !self.is_sum_of_money() {
                        0
                    } else {
                        penalty::NO_MEASURE
                    };
                    self.penalty +=
                        penalty::UNMARKED_GROUP * i32::from(!outline.subjects.is_empty());
                    self.rows_or_amount().map(Settled)
                }
                // "share of card payments" may be of their number or of their sum.
                _ if outline.says(Share)
                    && self.source.iter().any(is_event)
                    && self.forks.either() =>
                {
                    self.penalty += penalty::DEFAULT_MEASURE;
                    Some(Settled(Measure::Rows))
                }
                _ if transforms => Some(self.default_figure().or_else(|it| {
                    outline.says(Share).then_some(Settled(Measure::Rows)).ok_or(it)
                })?),
                _ => return Err(Problem::NoMeasure),
            };
            outline.figures.extend(figure.map(|it| Placed { at: 0, it }));
        } else if !outline.figures.is_empty() {
            let is_marked =
                outline.says(Which) || outline.says(List) || outline.yardstick.is_some();
            self.penalty +=
                penalty::UNMARKED_GROUP * i32::from(!outline.subjects.is_empty() && !is_marked);
            // With "how many times" a table's name says of what. Beside a number it may be a figure.
            let says_what =
                self.says(&[Rows]) && !self.source.iter().any(|it| it.number().is_some());
            self.penalty += penalty::IDLE_NOUN * i32::from(outline.rows.is_some() && !says_what);
            // "The total cost of the works by month" says its breakdown, and only mentions the works.
            let asks_total = outline.says(HowMuch) || self.says(&[Sum, Total]);
            if asks_total && !is_marked && !outline.groups.is_empty() && !self.says(&[And, Comma]) {
                outline.subjects.clear();
            }
        }
        intent.dimensions = outline.dimensions();
        // "For each order" cannot be dropped from a total.
        let is_average = |it: &Placed<Figure>| {
            matches!(
                it.it,
                Settled(
                    Measure::Of(Aggregate::Average | Aggregate::Median, _) | Measure::Ratio { .. }
                )
            )
        };
        require(
            !outline.says(Each)
                || !intent.dimensions.is_empty()
                || outline.figures.iter().all(is_average),
        )?;
        for figure in &outline.figures {
            let measure = self.settle(&figure.it)?;
            if !intent.measures.contains(&measure) {
                intent.measures.push(measure);
            }
        }
        if intent.measures.is_empty() && intent.shape == Shape::Groups {
            for (measure, _) in &intent.thresholds {
                if !intent.measures.contains(measure) {
                    intent.measures.push(measure.clone());
                }
            }
        }
        Ok(())
    }

    pub(super) fn role(&self, at: &ColumnRef) -> Option<Role> {
        self.scope.field(at).map(|field| field.role)
    }

    pub(super) fn is_amount(&self, quantity: &Quantity) -> bool {
        match quantity {
            Quantity::Column(at) => self.role(at).is_some_and(Role::is_amount),
            Quantity::Constant(_) => false,
            Quantity::Derived { concept: Some(_), .. }
            | Quantity::Derived { operator: Operator::Times, .. } => true,
            Quantity::Derived { parts, .. } => parts.iter().any(|part| self.is_amount(part)),
        }
    }

    /// Whether each row has a value of its own, in its table or in one that is linked one to one.
    pub(super) fn names_rows(&self, dimension: &Dimension) -> bool {
        let catalog = self.scope.schema.catalog;
        let links =
            path(catalog, &self.scope.table.name, &dimension.column.table).unwrap_or_default();
        links.iter().all(|link| catalog.column(&link.from).is_some_and(|it| it.stats.unique))
            && self.scope.field(&dimension.column).is_some_and(Field::names_rows)
    }
}
