//! Builds the intent from an outline, supplying what the question leaves unsaid.

use asktab_protocol::{ChartKind, ColumnRef};

use super::outline::{Outline, Placed};
use super::{Outcome, Parser, Problem, penalty, require};
use crate::intent::{Aggregate, Condition, Dimension, Grain, Intent, Measure, Quantity, Shape};
use crate::lexicon::ConceptRole;
use crate::lexicon::Keyword::*;
use crate::schema::Figure::{self, Bare, Settled};
use crate::schema::{Field, Operand, Role};
use crate::wording::quantity_name;

impl<'a> Parser<'a> {
    pub(super) fn assemble(&mut self, mut outline: Outline) -> Outcome<Intent> {
        if let Some(previous) = self.setting.previous.filter(|_| outline.is_follow_up()) {
            return self.follow_up(previous, outline);
        }
        self.supply_subject(&mut outline)?;
        self.supply_timeline(&mut outline)?;
        self.supply_figures(&mut outline)?;
        let mut intent = Intent { table: self.scope.table.name.clone(), ..Intent::default() };
        self.place_conditions(&mut outline, &mut intent)?;
        if !self.rank(&mut outline, &mut intent)? {
            self.tabulate(&mut outline, &mut intent)?;
        }
        self.transform(&outline, &mut intent)?;
        self.sort(&outline, &mut intent)?;
        self.check_denials(&outline, &intent)?;
        // The question must be about this table, and not only about those that it looks up.
        let counts_rows =
            intent.all_measures().flat_map(Measure::parts).any(|it| *it == Measure::Rows);
        let is_named = self.source.contains(&super::Node::Table(self.scope.table));
        let is_alone = intent.columns().is_empty() && (counts_rows || intent.lists_rows());
        require(is_named || is_alone || intent.columns().iter().any(|it| self.scope.owns(it)))?;
        Ok(intent)
    }

    /// The subject of "who", "where", "when" and «что продаётся лучше всего».
    pub(super) fn supply_subject(&mut self, outline: &mut Outline) -> Outcome<()> {
        let ranks = !outline.extremes.is_empty();
        let has_subject = !outline.subjects.is_empty();
        let role = match () {
            () if outline.says(When) && !has_subject => {
                let asks_date =
                    |it: &Placed<super::node::Extreme>| matches!(it.it.word, Latest | Earliest);
                if outline.extremes.iter().any(asks_date) {
                    outline.rows = None;
                } else {
                    let clock = self.clock().ok_or(Problem::NoDates)?;
                    let grain = if clock.role == Role::Year { Grain::Year } else { Grain::Day };
                    outline
                        .subjects
                        .extend(self.bucket(clock, grain).map(|it| Placed { at: 0, it }));
                }
                return Ok(());
            }
            () if has_subject => return Ok(()),
            () if outline.says(Who) => ConceptRole::Person,
            () if outline.says(Where) && (ranks || outline.hint.is_some()) => ConceptRole::Place,
            () if ranks
                && outline.hint.is_some()
                && outline.figures.is_empty()
                && outline.rows.is_none() =>
            {
                ConceptRole::Goods
            }
            () => return Ok(()),
        };
        let fits = |field: &&Field| field.role == Role::Label && field.has_concept_role(role);
        let is_fixed = |field: &&Field| {
            outline
                .filters
                .iter()
                .any(|it| it.it.apart.is_none() && it.it.condition.columns() == [&field.at])
        };
        let fields = self.scope.fields.iter().copied().filter(fits).filter(|it| !is_fixed(it));
        let label =
            self.scope.schema.label_of(self.scope.table).filter(|_| role == ConceptRole::Person);
        let field = self.forks.pick(fields).or(label).ok_or(Problem::Unclear)?;
        outline.subjects.push(Placed { at: 0, it: Dimension::plain(&field.at) });
        Ok(())
    }

    /// The figures of "how many", of "sold", and of an aggregate that stands apart.
    fn supply_figures(&mut self, outline: &mut Outline) -> Outcome<()> {
        // «сколько» is "how many" before it is "how much".
        self.penalty += penalty::UNLIKELY_HINT * i32::from(outline.says(HowMuch));
        if let Some(hint) = &outline.hint {
            let is_money = hint.role == Role::Money;
            self.penalty += penalty::UNLIKELY_HINT * i32::from(is_money != outline.says(HowMuch));
        }
        if let Some(at) = outline.place_of(Count) {
            let is_alone = outline.figures.is_empty();
            require(
                outline.figures.iter().all(|it| it.at.abs_diff(at) > 1)
                    && outline.subjects.iter().all(|it| it.at < at),
            )?;
            let is_goods = |at: &&ColumnRef| {
                self.scope.field(at).is_some_and(|it| {
                    it.has_concept_role(ConceptRole::Goods) || it.name.is("category")
                })
            };
            let names_goods =
                outline.filters.iter().any(|it| it.it.condition.columns().iter().any(is_goods));
            let units = match (&outline.hint, self.scope.figure("quantity")) {
                (Some(hint), _) if hint.role == Role::Count => Some(hint.sum()),
                (Some(hint), _) if hint.role == Role::Money && is_alone => {
                    return Err(Problem::Unclear);
                }
                (_, Some(Bare(units))) if names_goods && self.forks.either() => Some(units.sum()),
                _ => None,
            };
            self.penalty += penalty::IMPLIED_COUNT * i32::from(outline.hint.is_none());
            outline.figures.push(Placed { at, it: Settled(units.unwrap_or(Measure::Rows)) });
            outline.figures.sort_by_key(|figure| figure.at);
        }
        let ranks_itself = outline.extremes.iter().any(|extreme| extreme.it.by.is_some());
        let wants_figure = outline.says(HowMuch) || !outline.aggregates.is_empty();
        if outline.figures.is_empty() && !ranks_itself {
            let lists = (!outline.subjects.is_empty() || outline.rows.is_some())
                && outline.groups.is_empty()
                && outline.extremes.is_empty();
            let figure = match outline.hint.clone() {
                Some(hint) if wants_figure || !lists => Some(Bare(hint)),
                _ if outline.aggregates == [Aggregate::Sum] => Some(self.default_figure()?),
                _ => None,
            };
            outline.figures.extend(figure.map(|it| Placed { at: usize::MAX, it }));
        }
        require(!wants_figure || !outline.figures.is_empty())?;
        self.apply_aggregates(outline)
    }

    fn apply_aggregates(&mut self, outline: &mut Outline) -> Outcome<()> {
        let aggregates = std::mem::take(&mut outline.aggregates);
        let mut figures = Vec::new();
        for Placed { at, it } in std::mem::take(&mut outline.figures) {
            let settled = match (&it, &aggregates[..]) {
                (_, [])
                | (Settled(Measure::Ratio { .. }), [Aggregate::Sum | Aggregate::Average]) => {
                    vec![it]
                }
                (Bare(operand), _) => {
                    let each =
                        aggregates.iter().map(|it| self.aggregated(*it, operand).map(Settled));
                    each.collect::<Outcome<_>>()?
                }
                (Settled(total), [Aggregate::Sum]) if total.is_total() => vec![it],
                // "average number of receipts per day".
                (Settled(total), [Aggregate::Average]) if total.is_total() => {
                    let per = outline.groups.iter().position(|(_, word)| *word != By);
                    let (per, _) = outline.groups.remove(per.ok_or(Problem::Unclear)?);
                    vec![Settled(Measure::AveragePer(Box::new(total.clone()), per))]
                }
                _ => return Err(Problem::Unclear),
            };
            figures.extend(settled.into_iter().map(|it| Placed { at, it }));
        }
        outline.figures = figures;
        if aggregates == [Aggregate::Sum] {
            outline.filters.iter_mut().for_each(|filter| filter.it.apart = None);
        }
        self.average_per(outline)
    }

    /// "Average daily revenue" is the mean of the days' totals, and not a mean for each day.
    fn average_per(&mut self, outline: &mut Outline) -> Outcome<()> {
        let Some(at) = outline.groups.iter().position(|(_, word)| *word == Per) else {
            return Ok(());
        };
        let per = outline.groups[at].0.clone();
        let total = |figure: &Placed<Figure>| match &figure.it {
            Settled(Measure::Of(aggregate, quantity)) if self.is_amount(quantity) => {
                Some((*aggregate, quantity.clone()))
            }
            _ => None,
        };
        let totals: Vec<_> = outline.figures.iter().filter_map(total).collect();
        let is_unit = per.grain.is_some() || self.role(&per.column) == Some(Role::Identifier);
        if !totals.iter().any(|(aggregate, _)| *aggregate == Aggregate::Average) {
            // The median of daily totals would need a query of two levels.
            return require(
                !is_unit || totals.iter().all(|(aggregate, _)| *aggregate == Aggregate::Sum),
            );
        }
        // Where each row is a film, an average "per genre" can only be one for each genre.
        let rows_are_things = self.scope.schema.label_of(self.scope.table).is_some();
        if !is_unit && (rows_are_things || self.forks.either()) {
            return Ok(());
        }
        require(
            totals.len() == outline.figures.len()
                && totals.iter().all(|it| it.0 == Aggregate::Average),
        )?;
        outline.groups.remove(at);
        for (figure, (_, quantity)) in outline.figures.iter_mut().zip(totals) {
            let total = Box::new(Measure::Of(Aggregate::Sum, quantity));
            figure.it = Settled(Measure::AveragePer(total, per.clone()));
        }
        Ok(())
    }

    pub(super) fn default_figure(&mut self) -> Outcome<Figure> {
        let figure = self.scope.figure("revenue").or_else(|| self.scope.figure("amount"));
        let operand = figure.as_ref().and_then(Figure::bare).ok_or(Problem::NoMeasure)?.clone();
        self.penalty += penalty::DEFAULT_MEASURE;
        self.assume("default_measure", &[&quantity_name(&operand.quantity, self.setting.pack)]);
        Ok(Bare(operand))
    }

    /// Aggregates a figure in the way that suits it, or offers both ways.
    pub(super) fn settle(&mut self, figure: &Figure) -> Outcome<Measure> {
        let operand = match figure {
            Settled(measure) => return Ok(measure.clone()),
            Bare(operand) => operand,
        };
        if operand.role.is_amount() || (operand.role == Role::Number && self.forks.either()) {
            return Ok(operand.sum());
        }
        self.assume("averaged", &[&quantity_name(&operand.quantity, self.setting.pack)]);
        self.aggregated(Aggregate::Average, operand)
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
            let figure = match (&outline.subjects[..], &outline.sort_key) {
                (_, Some(Ok(key))) => Some(key.clone()),
                ([_, ..], _) if lists && !transforms => None,
                ([counted], _) if !outline.groups.is_empty() || !outline.filters.is_empty() => {
                    let count = Measure::Distinct(counted.it.clone());
                    outline.subjects.clear();
                    Some(Settled(count))
                }
                _ if outline.rows.is_some() => {
                    self.penalty += penalty::NO_MEASURE;
                    let rows = self.count_of(&super::Node::Table(self.scope.table));
                    rows.map(Settled)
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
            self.penalty += penalty::IDLE_NOUN * i32::from(outline.rows.is_some());
        }
        intent.dimensions = outline.dimensions();
        for figure in &outline.figures {
            let measure = self.settle(&figure.it)?;
            require(!intent.measures.contains(&measure))?;
            intent.measures.push(measure);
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

    fn wants_rows(&self, outline: &Outline) -> bool {
        let Some(operands) =
            outline.figures.iter().map(|it| it.it.bare()).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let only_levels = operands.iter().all(|operand| !operand.role.is_amount());
        let picks_row = outline.filters.iter().any(|filter| {
            matches!(&filter.it.condition, Condition::OneOf(at, _) if self.names_rows(&Dimension::plain(at)))
        });
        let is_scatter = outline.chart == Some(ChartKind::Scatter)
            || (outline.says(Versus) && !operands.iter().all(|it| it.role.is_amount()));
        let sorts = outline.sort_key.is_some() || outline.yardstick.is_some();
        let tests_rows =
            self.source.iter().any(|it| it.number().is_some() || it.figure().is_some());
        match (&outline.subjects[..], &operands[..]) {
            _ if is_scatter => !operands.is_empty(),
            _ if !outline.groups.is_empty() => {
                outline.groups.iter().all(|(it, _)| self.names_rows(it)) && !operands.is_empty()
            }
            ([], []) => outline.rows.is_some() || outline.says(List) || tests_rows,
            ([], _) => {
                picks_row
                    || outline.says(List)
                    || outline.says(Each)
                    || (outline.rows.is_some() && (only_levels || sorts))
            }
            (subjects, _) => {
                subjects.iter().any(|it| self.names_rows(&it.it))
                    || (picks_row && !operands.is_empty())
            }
        }
    }

    pub(super) fn list_rows(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        let cell =
            |figure: &Placed<Figure>| figure.it.bare().map(|it| Measure::Cell(it.quantity.clone()));
        intent.measures =
            outline.figures.iter().map(cell).collect::<Option<_>>().ok_or(Problem::Unclear)?;
        intent.dimensions = outline.dimensions();
        intent.shape = Shape::Rows;
        let ranks = !outline.extremes.is_empty() || outline.yardstick.is_some();
        if outline.subjects.is_empty()
            && outline.chart != Some(ChartKind::Scatter)
            && !outline.says(Versus)
        {
            match self.scope.schema.label_of(self.scope.table).map(|it| Dimension::plain(&it.at)) {
                Some(label) if intent.dimensions.contains(&label) => {}
                Some(label) if !intent.measures.is_empty() => intent.dimensions.push(label),
                _ if intent.measures.is_empty() || ranks => intent.shape = Shape::WholeRows,
                _ => {}
            }
        }
        if intent.shape == Shape::WholeRows {
            intent.dimensions.clear();
            intent.measures.retain(
                |it| !matches!(it, Measure::Cell(Quantity::Column(at)) if self.scope.owns(at)),
            );
            let is_plain = !ranks && !outline.says(List) && outline.sort_key.is_none();
            self.penalty += penalty::NO_MEASURE * i32::from(is_plain);
        }
        Ok(())
    }

    pub(super) fn role(&self, at: &ColumnRef) -> Option<Role> {
        self.scope.field(at).map(|field| field.role)
    }

    pub(super) fn is_amount(&self, quantity: &Quantity) -> bool {
        match quantity {
            Quantity::Column(at) => self.role(at).is_some_and(Role::is_amount),
            Quantity::Derived { parts, .. } => parts.iter().any(|part| self.is_amount(part)),
        }
    }

    pub(super) fn names_rows(&self, dimension: &Dimension) -> bool {
        self.scope.owns(&dimension.column)
            && self.scope.field(&dimension.column).is_some_and(Field::names_rows)
    }
}
