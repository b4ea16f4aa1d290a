//! What a question leaves unsaid: its subject, its measure, or how that is aggregated.

use super::outline::{Outline, Placed};
use super::{Node, Outcome, Parser, Problem, penalty, require};
use crate::intent::{Aggregate, Condition, Dimension, Grain, Measure};
use crate::lexicon::Keyword::*;
use crate::lexicon::{CONCEPTS, ConceptRole};
use crate::schema::Figure::{self, Bare, Settled};
use crate::schema::{Field, Role};
use crate::wording::quantity_name;

impl<'a> Parser<'a> {
    /// The subject of "who", "where", "when" and «что продаётся лучше всего».
    pub(super) fn supply_subject(&mut self, outline: &mut Outline) -> Outcome<()> {
        let ranks = !outline.extremes.is_empty();
        let has_subject = !outline.subjects.is_empty();
        let asks_what = (outline.says(Which) || self.picks_row(outline))
            && outline.groups.is_empty()
            && outline.aggregates.is_empty()
            && ![HowMuch, Count, Share, Change].iter().any(|word| outline.says(*word))
            && self.sells();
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
            // "our best seller".
            () if outline.rows.is_none()
                && outline.extremes.iter().any(|it| {
                    matches!(it.it.word, Best | Worst)
                        && it.it.by.is_some()
                        && it.it.by == self.scope.figure("quantity")
                }) =>
            {
                ConceptRole::Goods
            }
            () if (ranks || asks_what)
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
        let label = self
            .scope
            .schema
            .label_of(self.scope.table)
            .or_else(|| {
                self.scope
                    .fields
                    .iter()
                    .copied()
                    .find(|it| it.names_rows() && self.scope.has("salary"))
            })
            .filter(|it| role == ConceptRole::Person && !it.name.mentions("receipt"));
        let field = self.forks.pick(fields).or(label).ok_or(Problem::Unclear)?;
        outline.subjects.push(Placed { at: 0, it: Dimension::plain(&field.at) });
        Ok(())
    }

    /// The figures of "how many", of "sold", and of an aggregate that stands apart.
    pub(super) fn supply_figures(&mut self, outline: &mut Outline) -> Outcome<()> {
        // «сколько» is "how many" before it is "how much".
        self.penalty += penalty::UNLIKELY_HINT * i32::from(outline.says(HowMuch));
        if let Some(hint) = &outline.hint {
            let is_money = hint.role == Role::Money;
            // What was spent is not the balance of what came in and went out.
            let is_netted = is_money
                && outline.figures.is_empty()
                && (!self.scope.has("product")
                    || crate::closing::Statement::of(self.scope.table).is_some())
                && hint.quantity.columns().iter().any(|it| self.scope.is_ledger(it))
                && outline.filters.iter().all(|it| !it.it.condition.periods().is_empty());
            require(!is_netted)?;
            self.penalty += penalty::UNLIKELY_HINT * i32::from(is_money != outline.says(HowMuch));
        }
        let names_goods = outline.filters.iter().any(|it| self.is_about_goods(&it.it.condition));
        // In "how much does tea cost" the cost is a verb, and asks for the price.
        let is_cost = |it: &Placed<Figure>| Some(&it.it) == self.scope.figure("cost").as_ref();
        require(
            !(outline.says(HowMuch)
                && names_goods
                && self.scope.has("price")
                && outline.figures.iter().any(is_cost)),
        )?;
        // "How many in each city? List the count."
        let is_counted = outline
            .figures
            .iter()
            .any(|it| matches!(it.it, Settled(Measure::Rows | Measure::Distinct(_))));
        // Where one word is "how many" and "how much", "in all did we spend" settles it.
        let spends = outline.hint.as_ref().is_some_and(|it| it.role == Role::Money);
        self.penalty += penalty::IMPLIED_COUNT
            * i32::from(
                is_counted && spends && outline.comparisons.is_empty() && self.says(&[Total]),
            );
        if let Some(at) = outline.place_of(Count).filter(|_| !is_counted) {
            let is_alone = outline.figures.is_empty();
            require(
                outline.figures.iter().all(|it| it.at.abs_diff(at) > 1)
                    && outline.subjects.iter().all(|it| it.at < at),
            )?;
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
                _ if outline.aggregates == [Aggregate::Sum] => {
                    // «сумма чеков» is one figure.
                    if outline.extremes.is_empty() {
                        outline
                            .subjects
                            .retain(|it| self.role(&it.it.column) != Some(Role::Identifier));
                    }
                    Some(self.default_figure()?)
                }
                // "How much is tea" asks for no total.
                _ if outline.says(HowMuch) && !lists && !names_goods && outline.rows.is_none() => {
                    Some(self.default_figure()?)
                }
                _ => None,
            };
            outline.figures.extend(figure.map(|it| Placed { at: usize::MAX, it }));
        }
        require(!wants_figure || !outline.figures.is_empty())?;
        self.apply_aggregates(outline)
    }

    pub(super) fn is_about_goods(&self, condition: &Condition) -> bool {
        let is_goods =
            |it: &Field| it.has_concept_role(ConceptRole::Goods) || it.name.is("category");
        condition.columns().iter().any(|at| self.scope.field(at).is_some_and(is_goods))
    }

    pub(super) fn is_person(&self, noun: &Node) -> bool {
        let concepts = match noun {
            Node::Column(field) => &field.name.concepts,
            Node::Table(table) => &self.scope.schema.name_of(table).concepts,
            _ => return false,
        };
        concepts.iter().any(|it| CONCEPTS.role(it) == Some(ConceptRole::Person))
    }

    /// Whether a verb such as "sold" speaks of units.
    pub(super) fn sells(&self) -> bool {
        self.source.iter().any(|it| matches!(it, Node::Hint(hint) if hint.role == Role::Count))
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
                    let is_unit = |it: &Dimension| it.grain.is_some() || outline.groups.len() == 1;
                    let per = outline
                        .groups
                        .iter()
                        .position(|(it, word)| *word == Per || (*word == Each && is_unit(it)));
                    let (per, _) = outline.groups.remove(per.ok_or(Problem::Unclear)?);
                    vec![Settled(Measure::AveragePer(Box::new(total.clone()), per))]
                }
                _ => return Err(Problem::Unclear),
            };
            figures.extend(settled.into_iter().map(|it| Placed { at, it }));
        }
        outline.figures = figures;
        if self.says(&[Sum, Total])
            && !self.says(&[Compare, Versus, Each, Both])
            && outline.extremes.is_empty()
            && !outline.figures.is_empty()
        {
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
        let is_average = |it: &Placed<Figure>| {
            matches!(it.it, Settled(Measure::Of(Aggregate::Average | Aggregate::Median, _)))
        };
        // Where each row is a campaign, the average "per campaign" is that of the rows.
        if self.names_rows(&per)
            && !outline.figures.is_empty()
            && outline.figures.iter().all(is_average)
        {
            outline.groups.remove(at);
            return Ok(());
        }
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
        // A chart of an unknown figure is likelier of its level than of its total.
        // Nor are the weights of things that each have a name likely to be added up.
        let is_trait = |at| {
            self.scope.field(at).is_some_and(|it| {
                ["weight", "length", "duration"].iter().any(|concept| it.name.is(concept))
            })
        };
        let describes = self.scope.schema.label_of(self.scope.table).is_some()
            && operand.quantity.columns().into_iter().all(is_trait);
        let charts_level = self.asks_for_chart() && !self.source.contains(&Node::Key(Distribution));
        let may_add = operand.role == Role::Number && !charts_level && !describes;
        // "The most kilos" and "kilos sold" are added up.
        let piles_up =
            self.source.iter().any(|it| matches!(it, Node::Hint(_) | Node::Key(Most | Fewest)));
        // With a row for each product, and not for each day, their stocks add up.
        let is_stock = self.scope.schema.label_of(self.scope.table).is_some()
            && self.scope.figure("stock").as_ref() == Some(figure);
        if operand.role.is_amount() || is_stock || (may_add && (piles_up || self.forks.either())) {
            return Ok(operand.sum());
        }
        self.penalty += penalty::LESSER_COLUMN * i32::from(!may_add);
        self.assume("averaged", &[&quantity_name(&operand.quantity, self.setting.pack)]);
        self.aggregated(Aggregate::Average, operand)
    }
}
