//! The choices for a figure, a listed column and a breakdown.

use asktab_protocol::ColumnType;
use asktab_query::{Comparison, Elapsed, Expr, GroupFunction, RowFunction, Span, WindowFunction};
use asktab_semantic::{Aggregate, Grain, Operator};

use crate::slots::Slot;
use crate::{Editor, Entry, Field, Menu};

const GRAINS: [Grain; 5] = [Grain::Month, Grain::Week, Grain::Day, Grain::Quarter, Grain::Year];
const MOST_DATES: usize = 4;

impl Field<'_> {
    /// The one that suits it comes first.
    fn figures(&self) -> Vec<Expr> {
        use Aggregate::{Average, Maximum, Median, Minimum, Sum};
        let aggregates: &[Aggregate] = match self.model.kind {
            _ if self.model.additivity.is_total() => &[Sum, Average, Median, Maximum, Minimum],
            _ if self.model.role.is_measure() => &[Average, Median, Maximum, Minimum, Sum],
            ColumnType::Date | ColumnType::Datetime => &[Minimum, Maximum],
            _ => return vec![self.name.clone().apply(GroupFunction::Count)],
        };
        aggregates.iter().map(|it| self.name.clone().apply(*it)).collect()
    }
}

impl Editor<'_> {
    pub(crate) fn figures(&self, slot: Slot, typed: &str) -> Vec<Entry> {
        let mut fields = self.fields(typed);
        fields.sort_by_key(|it| !it.model.role.is_measure());
        let measures = self.root().into_iter().flat_map(|it| &it.measures);
        let measures = measures.map(|it| Expr::column(&it.names[0]).apply(GroupFunction::Value));
        let each = Vec::from_iter(fields.iter().map(Field::figures));
        let dates =
            Vec::from_iter(fields.iter().filter(|it| it.model.kind.is_temporal()).take(MOST_DATES));
        let spans = dates.iter().enumerate().flat_map(|(at, start)| {
            let days = |end: &&Field| vec![start.name.clone(), end.name.clone()];
            let days = dates[at + 1..]
                .iter()
                .map(move |it| Expr::call(RowFunction::Elapsed(Elapsed::Days), days(it)));
            days.map(|it| it.apply(Aggregate::Average))
        });
        let usual = measures
            .chain([Expr::count_rows()])
            .chain(each.iter().map(|it| it[0].clone()))
            .chain(spans);
        let mut entries = Vec::from_iter(usual.map(|it| self.filling(slot, it)));
        if let Slot::Item(at) = slot {
            let rate = Entry::opening(
                self.tell("Share of the rows where", &[]),
                Menu::Subject(Slot::Rate(at)),
            );
            entries.insert(1.min(entries.len()), rate);
        }
        entries
            .extend(each.iter().flat_map(|it| &it[1..]).map(|it| self.filling(slot, it.clone())));
        entries
    }

    pub(crate) fn listed(&self, slot: Slot, typed: &str) -> Vec<Entry> {
        let names = [Expr::Row(Vec::new())]
            .into_iter()
            .chain(self.fields(typed).into_iter().map(|it| it.name));
        names.map(|it| self.filling(slot, it)).collect()
    }

    pub(crate) fn item_changes(&self, at: usize, typed: &str) -> Vec<Entry> {
        let (slot, select) = (Slot::Item(at), &self.request.query.select);
        let Some(held) = slot.held(select).filter(Expr::aggregates) else {
            return [self.listed(slot, typed), self.figures(slot, typed)].concat();
        };
        let own = held.walk().into_iter().find_map(|it| self.field(it));
        let others = own.iter().flat_map(Field::figures).map(|it| self.filling(slot, it));
        let is_rate = matches!(&held, Expr::Call(it) if it.function == GroupFunction::Rate.into());
        let among = match is_rate {
            true => self.tell("Out of only the rows where", &[]),
            false => self.tell("Only of the rows where", &[]),
        };
        let menus = [
            (among, Menu::Subject(Slot::Among(at))),
            (self.tell("Divided by", &[]), Menu::Figure(Slot::Operand(at, Operator::Divide))),
            (self.tell("Minus", &[]), Menu::Figure(Slot::Operand(at, Operator::Minus))),
        ];
        let menus = menus.map(|(label, menu)| Entry::opening(label, menu));
        let derived = self.derived(&held).into_iter().map(|it| self.filling(slot, it));
        others.chain(menus).chain(derived).chain(self.figures(slot, typed)).collect()
    }

    /// What else may be worked out from a figure.
    fn derived(&self, figure: &Expr) -> Vec<Expr> {
        let (select, mut derived) = (&self.request.query.select, Vec::new());
        if !select.by.is_empty() {
            derived.push(figure.clone().apply(GroupFunction::Share));
        }
        for comparison in [Comparison::Growth, Comparison::Change] {
            let earlier =
                |grain| Expr::Earlier(comparison, figure.clone().into(), Span { count: 1, grain });
            derived.extend([Grain::Year, Grain::Month, Grain::Week].map(earlier));
        }
        derived.push(figure.clone().apply(WindowFunction::Running));
        derived.push(Expr::call(WindowFunction::Moving, vec![figure.clone(), Expr::number(3.0)]));
        for date in self.root().and_then(|it| it.main_date.as_deref()).into_iter().map(Expr::column)
        {
            let mean = |grain| {
                figure.clone().apply_per(Aggregate::Average, vec![date.clone().bucket(grain)])
            };
            derived.extend([Grain::Day, Grain::Month].map(mean));
        }
        derived
    }

    /// A typed number is the width of bands.
    pub(crate) fn keys(&self, slot: Slot, typed: &str) -> Vec<Entry> {
        let mut fields = self.fields(typed);
        fields.sort_by_key(|it| (it.model.role.is_measure(), it.model.is_unique));
        let width = typed.split_whitespace().find_map(|it| it.parse::<f64>().ok());
        let keys = |field: &Field| {
            let name = || field.name.clone();
            match field.model.kind {
                ColumnType::Date | ColumnType::Datetime => {
                    let cycles = [Grain::Weekday, Grain::Hour];
                    GRAINS.into_iter().chain(cycles).map(|it| name().bucket(it)).collect()
                }
                ColumnType::Number => {
                    let top =
                        field.column.and_then(|it| it.stats.max.as_f64()).filter(|it| *it > 0.0);
                    let width = width.or(top.map(|it| 10f64.powf((it / 2.0).log10().floor())));
                    let bands =
                        width.filter(|_| field.model.role.is_measure()).map(|it| name().band(it));
                    bands.into_iter().chain([name()]).collect()
                }
                _ => vec![name()],
            }
        };
        let taken = &self.request.query.select.by;
        let keys = fields
            .iter()
            .flat_map(keys)
            .filter(|key: &Expr| taken.iter().all(|it| it.expr != *key));
        keys.map(|it| self.filling(slot, it)).collect()
    }
}
