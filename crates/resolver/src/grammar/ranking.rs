//! "Highest" and "top 5": what is ranked, by what, and how many are kept.

use super::node::Extreme;
use super::outline::{Outline, Placed};
use super::{Node, Outcome, Parser, Problem, penalty, require};
use crate::intent::{Condition, Dimension, Intent, Measure, Order, Quantity, SortKey};
use crate::lexicon::CONCEPTS;
use crate::lexicon::Keyword::*;
use crate::schema::Figure::{self, Bare, Settled};
use crate::schema::Role;
use crate::wording::quantity_name;

/// For "top products", which names no number.
const DEFAULT_LIMIT: u32 = 10;

impl<'a> Parser<'a> {
    /// Fills in the intent and gives true if the question ranks something. Otherwise each
    /// "highest" becomes the maximum of its figure.
    pub(super) fn rank(&mut self, outline: &mut Outline, intent: &mut Intent) -> Outcome<bool> {
        merge_extremes(outline);
        let extreme = match &outline.extremes[..] {
            [] => return Ok(false),
            [extreme] => extreme.clone(),
            _ => return self.take_as_aggregates(outline).map(|()| false),
        };
        if outline.subjects.is_empty() && !self.find_subject(outline, &extreme) {
            return self.take_as_aggregates(outline).map(|()| false);
        }
        let Placed { at, it: extreme } = extreme;
        // Where a row is one line of an order, the largest row is not the largest order.
        let has_lines = self.own_key(self.scope.table).is_some_and(|it| !it.column.stats.unique);
        require(!(has_lines && self.ranks_one_row(outline)))?;
        let key = self.ranking_key(outline, at, &extreme)?;
        let limit = self.limit(outline, &extreme)?;
        // Neither "average revenue of the top 5 stores" nor "which city has the biggest store"
        // can be answered in one step.
        require(
            limit == 1
                || outline.figures.iter().all(|it| it.at > at || it.it.bare().is_some())
                || !outline.groups.is_empty()
                || outline.subjects.iter().all(|it| it.at < at),
        )?;
        require(
            outline.subjects.iter().all(|it| it.at <= at)
                || outline.subjects.iter().all(|it| it.at > at),
        )?;
        // Nor can "what share comes from the top 3 products".
        require(
            limit == 1
                || self.setting.pack.noun_last
                || outline.place_of(Share).is_none_or(|share| {
                    share > at || outline.subjects.iter().any(|it| it.at < share)
                }),
        )?;
        if !outline.figures.iter().any(|figure| figure.it == key) {
            outline.figures.insert(0, Placed { at, it: key.clone() });
        }
        let within: Vec<_> = outline.groups.iter().map(|(group, _)| group.clone()).collect();
        let key = match &key {
            Bare(operand)
                if self.ranks_rows(outline, operand.role) && intent.thresholds.is_empty() =>
            {
                self.list_rows(outline, intent)?;
                let blanks =
                    operand.quantity.columns().into_iter().filter(|it| self.has_blanks(it));
                intent.filters.extend(blanks.map(|it| Condition::Blank(it.clone()).negated()));
                Measure::Cell(operand.quantity.clone())
            }
            _ => {
                require(!outline.subjects.is_empty())?;
                self.rank_groups(outline, intent, &key, &extreme)?
            }
        };
        intent.dimensions.sort_by_key(|dimension| !within.contains(dimension));
        let (key, descending) = (SortKey::Measure(key), extreme.descending);
        // "Sort them, the largest first" keeps them all.
        let limit = Some(limit).filter(|_| {
            !(self.source.contains(&Node::Key(Sort))
                && extreme.limit.or(outline.limit).is_none()
                && within.is_empty())
        });
        intent.order = Some(Order { key, descending, limit, within });
        Ok(true)
    }

    fn rank_groups(
        &mut self,
        outline: &Outline,
        intent: &mut Intent,
        key: &Figure,
        extreme: &Extreme,
    ) -> Outcome<Measure> {
        let mut ranked = Err(Problem::Unclear);
        for Placed { it: figure, .. } in &outline.figures {
            let measure = match figure {
                Bare(it) if matches!(it.role, Role::Moment | Role::Year) => {
                    Measure::Of(extreme.aggregate(), it.quantity.clone())
                }
                _ => self.settle(figure)?,
            };
            if figure == key {
                ranked = Ok(measure.clone());
            }
            if !intent.measures.contains(&measure) {
                intent.measures.push(measure);
            }
        }
        intent.dimensions = outline.dimensions();
        // A blank is no answer to "which".
        if !outline.says(Share) {
            let blanks =
                outline.subjects.iter().map(|it| &it.it.column).filter(|it| self.has_blanks(it));
            intent.filters.extend(blanks.map(|it| Condition::Blank(it.clone()).negated()));
        }
        ranked
    }

    pub(super) fn has_blanks(&self, at: &asktab_protocol::ColumnRef) -> bool {
        self.scope.field(at).is_some_and(|field| field.column.stats.blanks > 0)
    }

    /// Whether a question with no subject still ranks something: its rows, or its groups.
    fn find_subject(&mut self, outline: &mut Outline, extreme: &Placed<Extreme>) -> bool {
        let Placed { at, it: extreme } = extreme;
        let is_list =
            extreme.limit.is_some() || matches!(extreme.word, Top | Bottom | Best | Worst);
        let is_formal = matches!(extreme.word, Maximum | Minimum);
        let figure = outline.figures.first().map(|figure| &figure.it);
        let is_amount = figure.and_then(Figure::bare).is_some_and(|it| it.role.is_amount());
        let by_other = extreme.by.is_some() && figure.is_some() && extreme.by.as_ref() != figure;
        // "The age of the youngest employee".
        let is_own_key = extreme.by.is_some() && extreme.by.as_ref() == figure;
        let asks_figure = outline.figures.len() == 1
            && (is_own_key || (outline.says(HowMuch) && self.setting.pack.noun_last));
        let names_rows = outline.rows.is_some_and(|rows| rows < *at || !is_formal) && !asks_figure;
        let group =
            outline.groups.iter().rposition(|(_, word)| *word != Each).filter(|_| !names_rows);
        let Some(group) = group else {
            return is_list
                || by_other
                || (names_rows && (outline.groups.is_empty() || !is_formal));
        };
        let (dimension, word) = &outline.groups[group];
        let ranks_group = is_list
            || matches!(extreme.word, Most | Fewest | Commonest | Rarest)
            || matches!(figure, Some(Settled(_)))
            || (is_amount && *word == Per && dimension.grain.is_some())
            || (is_amount && !is_formal && self.forks.either());
        if ranks_group {
            let (it, _) = outline.groups.remove(group);
            outline.subjects.push(Placed { at: 0, it });
        }
        ranks_group
    }

    pub(super) fn take_as_aggregates(&mut self, outline: &mut Outline) -> Outcome<()> {
        require(outline.subjects.is_empty())?;
        for Placed { at, it: extreme } in std::mem::take(&mut outline.extremes) {
            require(
                extreme.limit.is_none()
                    && matches!(
                        extreme.word,
                        Maximum | Minimum | Highest | Lowest | Latest | Earliest
                    ),
            )?;
            if let Some(by) =
                extreme.by.clone().filter(|by| outline.figures.iter().all(|it| it.it != *by))
            {
                outline.figures.push(Placed { at, it: by });
                outline.figures.sort_by_key(|figure| figure.at);
            }
            let nearest = outline
                .figures
                .iter()
                .position(|it| it.at >= at)
                .or(outline.figures.len().checked_sub(1));
            let figure = &mut outline.figures[nearest.ok_or(Problem::NoMeasure)?].it;
            let operand = figure.bare().ok_or(Problem::Unclear)?.clone();
            if operand.role.is_amount() {
                self.assume("per_row", &[&quantity_name(&operand.quantity, self.setting.pack)]);
            }
            *figure = Settled(self.aggregated(extreme.aggregate(), &operand)?);
        }
        // "highest price and quantity" is not a maximum and a sum.
        require(outline.figures.iter().all(|figure| figure.it.bare().is_none()))
    }

    fn ranking_key(&mut self, outline: &Outline, at: usize, extreme: &Extreme) -> Outcome<Figure> {
        let figures = &outline.figures;
        let named = outline.yardstick.and_then(|yardstick| figures.get(yardstick));
        let beside = |place| figures.iter().find(|figure| figure.at == place);
        let before = at.checked_sub(1).and_then(beside).filter(|_| self.setting.pack.mass_nouns);
        let nearest = beside(at + 1)
            .or(before)
            .or(figures.iter().find(|figure| figure.at > at))
            .or(figures.last());
        let key = match (named, &extreme.by, nearest) {
            // "cheapest product by revenue" has two keys; "best-selling" only suggests one.
            (Some(named), Some(by), _)
                if named.it != *by
                    && !matches!(extreme.word, Best | Worst | Commonest | Rarest) =>
            {
                return Err(Problem::Unclear);
            }
            (Some(figure), ..) | (None, None, Some(figure)) => figure.it.clone(),
            (None, Some(by), _) => by.clone(),
            // "which product was ordered most".
            (None, None, None)
                if matches!(extreme.word, Most | Fewest)
                    && !outline.subjects.is_empty()
                    && outline.hint.is_none() =>
            {
                self.penalty += penalty::IMPLIED_COUNT;
                Settled(self.count_of(&Node::Table(self.scope.table)).ok_or(Problem::Unclear)?)
            }
            (None, None, None) => self.default_figure()?,
        };
        let quantities = match &key {
            Bare(operand) => vec![&operand.quantity],
            Settled(Measure::Of(_, quantity)) => vec![quantity],
            Settled(_) => Vec::new(),
        };
        let is_two_sided = |quantity: &&Quantity| {
            let Quantity::Column(at) = quantity else { return false };
            self.scope
                .field(at)
                .and_then(|it| it.name.head())
                .is_some_and(|it| CONCEPTS.is_two_sided(it))
        };
        require(!matches!(extreme.word, Best | Worst) || !quantities.iter().any(is_two_sided))?;
        Ok(key)
    }

    fn limit(&mut self, outline: &Outline, extreme: &Extreme) -> Outcome<u32> {
        require(extreme.limit.is_none() || outline.limit.is_none())?;
        Ok(extreme.limit.or(outline.limit).unwrap_or_else(|| {
            let is_list =
                outline.has_plural_subject && matches!(extreme.word, Top | Bottom | Best | Worst);
            if is_list {
                self.assume("default_limit", &[&DEFAULT_LIMIT.to_string()]);
            }
            if is_list { DEFAULT_LIMIT } else { 1 }
        }))
    }

    /// "Which customer has the largest order" adds nothing up.
    fn ranks_one_row(&self, outline: &Outline) -> bool {
        let ([extreme], Some(rows)) = (&outline.extremes[..], outline.rows) else { return false };
        let figures = outline.figures.iter().filter(|it| it.at == extreme.at + 1).count();
        let table = Node::Table(self.scope.table);
        rows == extreme.at + 1 + figures
            && self.source.contains(&table)
            && !self.setting.plurals.contains(&table)
            && !matches!(extreme.it.word, Most | Fewest)
    }

    fn ranks_rows(&self, outline: &Outline, role: Role) -> bool {
        let mostly_differs = |dimension: &Dimension| {
            dimension.grain.is_none()
                && self.scope.owns(&dimension.column)
                && self.scope.field(&dimension.column).is_some_and(|it| it.variety() >= 0.5)
        };
        let is_row = |it: &Placed<Dimension>| {
            self.names_rows(&it.it) || (!role.is_amount() && mostly_differs(&it.it))
        };
        // "the city of the biggest sale".
        let ranks_named_rows =
            outline.rows.zip(outline.extremes.first()).is_some_and(|(rows, it)| {
                rows.abs_diff(it.at) == 1
                    && !outline.says(Which)
                    && outline.subjects.iter().all(|subject| subject.at < rows.min(it.at))
            });
        outline.figures.iter().all(|figure| figure.it.bare().is_some())
            && (self.ranks_one_row(outline)
                || outline.subjects.is_empty()
                || outline.subjects.iter().any(is_row)
                || (ranks_named_rows && !role.is_amount()))
    }
}

/// "top 5 stores with the lowest revenue" is one ranking.
fn merge_extremes(outline: &mut Outline) {
    let [first, second] = &outline.extremes[..] else { return };
    let only_counts = |it: &Extreme, other: &Extreme| {
        let is_first_few = it.word == Earliest && it.limit.is_some();
        (is_first_few
            || it.by.is_none() && (it.word == Top || (it.word == Bottom && !other.descending)))
            && other.limit.is_none()
    };
    let (counting, telling) = match () {
        () if only_counts(&first.it, &second.it) => (&first.it, &second.it),
        () if only_counts(&second.it, &first.it) => (&second.it, &first.it),
        () => return,
    };
    let is_plain = matches!(telling.word, Highest | Lowest | Maximum | Minimum | Most | Fewest);
    let word = if is_plain { Top } else { telling.word };
    let it = Extreme { word, limit: counting.limit, ..telling.clone() };
    outline.extremes = vec![Placed { at: first.at, it }];
}
