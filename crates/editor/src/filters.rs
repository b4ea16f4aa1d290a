//! The choices for a filter or a period.

use asktab_protocol::{ColumnType, Distribution, Value};
use asktab_query::{Expr, Query, RowFunction, Select, Span, When};
use asktab_semantic::{Aggregate, Comparator, Grain};

use crate::slots::Slot;
use crate::{Editor, Entry, Field, Menu, Typed};

const COMPARATORS: [Comparator; 6] = {
    use Comparator::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
    [Greater, AtLeast, Less, AtMost, Equal, Unequal]
};
const MOST_PERIODS: i32 = 36;

impl Field<'_> {
    /// The commonest, and those that start with what was typed.
    pub(crate) fn values(&self, typed: Typed) -> Vec<Value> {
        let stats = self.column.map(|it| &it.stats);
        let mut values = match (self.model.kind, stats) {
            (ColumnType::Boolean, _) => vec![Value::Bool(true), Value::Bool(false)],
            (ColumnType::Number, Some(it)) if it.distinct == Some(2) => {
                vec![it.max.clone(), it.min.clone()]
            }
            (_, Some(it)) if let Distribution::Top(top) = &it.distribution => {
                let separator = it.list.as_ref().map_or("\0", |it| &it.separator);
                top.iter().flat_map(|it| it.0.split(separator)).map(Value::from).collect()
            }
            _ => Vec::new(),
        };
        values.extend(
            typed.cells.iter().filter(|it| it.0 == self.at).map(|it| Value::from(it.1.as_str())),
        );
        values
    }
}

impl Editor<'_> {
    pub(crate) fn subjects(&self, slot: Slot, typed: Typed) -> Vec<Entry> {
        let opening = |it: Expr| Entry::opening(self.figure_text(it.clone()), Menu::Test(slot, it));
        let fields = self.fields(typed.text);
        if let Slot::Having(_) = slot {
            let items = self.request.query.select.items.iter().map(|it| it.expr.clone());
            let mut entries = Vec::from_iter(items.chain([Expr::count_rows()]).map(opening));
            for date in fields.iter().filter(|it| it.model.kind.is_temporal()) {
                let ends =
                    [Aggregate::Minimum, Aggregate::Maximum].map(|it| date.name.clone().apply(it));
                entries.extend(ends.map(opening));
            }
            return entries;
        }
        let sets = self.root().into_iter().flat_map(|it| it.sets.keys()).map(|it| Expr::column(it));
        let linked = self.tables().into_iter().skip(1).map(|it| Expr::Has(it.name.clone(), None));
        let linked = linked.flat_map(|it| [it.clone(), it.negated()]);
        let named = fields.iter().filter(|_| !typed.text.is_empty());
        let cells = named.flat_map(|field| {
            field.values(typed).into_iter().map(|it| field.name.clone().holds(&it))
        });
        let tests = sets.chain(linked).chain(cells).map(|it| self.filling(slot, it));
        fields.iter().map(|it| opening(it.name.clone())).chain(tests).collect()
    }

    pub(crate) fn test_changes(&self, slot: Slot, typed: Typed) -> Vec<Entry> {
        let Some(held) = slot.held(&self.request.query.select) else { return Vec::new() };
        let plain = if let Expr::Not(denied) = &held { denied } else { &held };
        let own = plain.parts().first().map(|it| self.tests(slot, it, typed)).unwrap_or_default();
        let other = Entry::opening(self.tell("Another column", &[]), Menu::Subject(slot));
        own.into_iter().chain([self.filling(slot, held.clone().negated()), other]).collect()
    }

    pub(crate) fn tests(&self, slot: Slot, subject: &Expr, typed: Typed) -> Vec<Entry> {
        let (field, own) = (self.field(subject), || subject.clone());
        // The earliest date of a group is a date, and a count of anything is a number.
        let dates = subject
            .walk()
            .into_iter()
            .find_map(|it| self.field(it).filter(|it| it.model.kind.is_temporal()));
        let values = field.as_ref().map(|it| it.values(typed)).unwrap_or_default();
        let mut tests = Vec::from_iter(values.iter().map(|it| own().holds(it)));
        let chosen = match slot.held(&self.request.query.select) {
            Some(Expr::Compare(Comparator::Equal, sides)) if sides[0] == *subject => {
                vec![sides[1].clone()]
            }
            Some(Expr::In(one, list)) if *one == *subject => list,
            _ => Vec::new(),
        };
        let periods = dates.as_ref().map(|it| self.periods(it)).unwrap_or_default();
        tests.extend(periods.iter().map(|it| own().one_of(vec![Expr::Period(*it)])));
        let further = values
            .iter()
            .cloned()
            .map(Expr::Literal)
            .chain(periods.iter().copied().map(Expr::Period));
        let further = further.filter(|it| !chosen.is_empty() && !chosen.contains(it));
        tests.extend(further.map(|it| own().one_of([chosen.clone(), vec![it]].concat())));
        tests.extend(values.iter().map(|it| own().holds(it).negated()));
        tests.extend(field.iter().flat_map(|it| self.comparisons(it)));
        let made =
            self.typed_tests(subject, field.map(|it| it.model.kind), dates.is_some(), typed.text);
        let made = made.into_iter().map(|it| self.filling(slot, it).typed());
        tests.into_iter().map(|it| self.filling(slot, it)).chain(made).collect()
    }

    /// With its own average, with the columns like it, and with a blank.
    fn comparisons(&self, field: &Field) -> Vec<Expr> {
        let own = || field.name.clone();
        let is_like = |it: &Field| {
            it.at != field.at
                && match field.model.kind {
                    ColumnType::Number => {
                        it.model.role.is_measure() && field.model.role.is_measure()
                    }
                    kind => kind.is_temporal() && it.model.kind.is_temporal(),
                }
        };
        let mean =
            Query { select: Select::of([own().apply(Aggregate::Average)]), ..Query::default() };
        let mean = field.model.role.is_measure().then(|| Expr::Lookup(mean.into()));
        let others =
            mean.into_iter().chain(self.fields("").into_iter().filter(is_like).map(|it| it.name));
        let compared = others.flat_map(|other| {
            [Comparator::Greater, Comparator::Less]
                .map(|it| Expr::compare(own(), it, other.clone()))
        });
        let blanks = [own().blank(), own().filled()].into_iter().filter(|_| field.model.has_blanks);
        blanks.chain(compared).collect()
    }

    fn typed_tests(
        &self,
        subject: &Expr,
        kind: Option<ColumnType>,
        is_date: bool,
        text: &str,
    ) -> Vec<Expr> {
        let own = || subject.clone();
        if kind == Some(ColumnType::Text) {
            let holds = Expr::call(RowFunction::Contains, vec![own(), Expr::literal(text)]);
            return Vec::from_iter((!text.is_empty()).then_some(holds));
        }
        let is_end = |it: &Expr| {
            matches!(it, Expr::Literal(Value::Int(_) | Value::Float(_)) | Expr::Period(_))
        };
        let ends = text.split_whitespace().filter_map(|it| self.expression(it).ok().filter(is_end));
        match &Vec::from_iter(ends)[..] {
            [low, high] => vec![Expr::Between(Box::new([own(), low.clone(), high.clone()]))],
            [only] => {
                let comparators =
                    is_date.then_some(Comparator::Equal).into_iter().chain(COMPARATORS);
                comparators.map(|it| Expr::compare(own(), it, only.clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those near today that the data reaches, and then the data's own, the latest first.
    fn periods(&self, field: &Field) -> Vec<When> {
        let covered = field.model.coverage.and_then(|it| it.start.zip(it.last_day()));
        let mut periods = recent_periods();
        let Some((first, last)) = covered else { return periods };
        periods.retain(|it| it.period(self.today).is_some_and(|it| it.start <= Some(last)));
        for grain in [Grain::Year, Grain::Month, Grain::Quarter] {
            let starts = (0..MOST_PERIODS).map_while(|back| grain.shift(grain.floor(last)?, -back));
            periods.extend(
                starts
                    .filter(|it| Some(*it) >= grain.floor(first))
                    .map(|it| When::Fixed(grain, it)),
            );
        }
        periods
    }
}

pub(crate) fn recent_periods() -> Vec<When> {
    let grains = [Grain::Month, Grain::Week, Grain::Quarter, Grain::Year, Grain::Day].into_iter();
    let trailing = [7, 30, 90].map(|count| When::Past(Span { count, grain: Grain::Day }));
    grains.flat_map(|it| [When::Last(it), When::This(it)]).chain(trailing).collect()
}
