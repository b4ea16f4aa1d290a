//! A first dashboard, and the filters to offer on one.

use std::collections::BTreeSet;

use asktab_protocol::{ColumnRef, Distribution, Value};
use asktab_query::{Cut, End, Expr, Output, Request, Select, Span, When};
use asktab_resolver::outline::{MeasureKind, Measured, Outline};
use asktab_semantic::{Grain, Period, Role, TableModel};
use asktab_wording::period_name;

use crate::{Planner, Size, column};

const FIGURES: usize = 4;
const CHARTS: usize = 4;
const MOST_BARS: u32 = 8;
const MOST_CATEGORIES: usize = 4;
const MOST_PERIODS: i32 = 12;

impl<'a> Planner<'a> {
    /// The table that the others describe: the longest of those that have an amount.
    pub fn main_table(&self) -> Option<&'a TableModel> {
        let known =
            self.catalog.tables.iter().filter(|it| it.profiled.is_known() && it.row_count > 0);
        let models = known.filter_map(|it| Some((&**self.model.table(&it.name)?, it.row_count)));
        let weight = |(table, rows): &(&TableModel, u64)| {
            (table.columns.iter().any(|it| it.role.is_amount()), *rows)
        };
        models.rev().max_by_key(weight).map(|it| it.0)
    }

    fn outline(&self, table: &TableModel) -> Option<Outline> {
        self.catalog.table(&table.name).map(|it| Outline::of(it, self.language))
    }

    /// Each with its number of values. The table's own and those of its owners take turns.
    fn categories(&self, root: &'a TableModel) -> Vec<(ColumnRef, u64)> {
        let mut all = Vec::new();
        for table in self.with_owners(root) {
            let names = self.outline(table).map(|it| it.categories).unwrap_or_default();
            let is_label =
                |it: &String| table.column(it).is_some_and(|it| it.role != Role::Identifier);
            for (rank, name) in names.into_iter().filter(is_label).enumerate() {
                let at = ColumnRef::new(&table.name, &name);
                let values = self.catalog.column(&at).and_then(|it| it.stats.distinct);
                all.push((rank, at, values.unwrap_or(u64::MAX)));
            }
        }
        all.sort_by_key(|it| it.0);
        let mut names = BTreeSet::new();
        let all = all.into_iter().filter(|it| it.2 > 1 && names.insert(it.1.column.to_lowercase()));
        all.map(|(_, at, values)| (at, values)).collect()
    }

    /// A row of figures, and charts of the first of them: over time and by category.
    pub fn draft(&self) -> Vec<(Request, Size)> {
        let Some(root) = self.main_table() else { return Vec::new() };
        let mut measured = self.outline(root).map(|it| it.figures).unwrap_or_default();
        let has_total = measured.first().is_some_and(|it| it.kind == MeasureKind::Total);
        measured.truncate(FIGURES - 1);
        // "Profit" says more than its formula.
        let output =
            |it: Measured| Output { name: it.column.is_none().then_some(it.name), expr: it.figure };
        let mut figures = Vec::from_iter(measured.into_iter().map(output));
        figures.insert(if has_total { figures.len() } else { 0 }, Expr::count_rows().into());

        let by = |key: Expr| Select::of([figures[0].clone()]).group_by([key]);
        let over_time = self.date(root).map(|it| by(it.bucket(self.grain(root))));
        let by_category = self.categories(root).into_iter().map(|(at, values)| {
            let top = Cut { end: End::Top, count: MOST_BARS, key: None, skip: 0, per: Vec::new() };
            let cut = (values > MOST_BARS.into()).then_some(top);
            Select { cut, ..by(column(root, &at.table, &at.column)) }
        });
        let fitting =
            |select: Select| Some(select.on_table(&root.name)).filter(|it| self.compiles(it));
        let charts = over_time.into_iter().chain(by_category).filter_map(fitting).take(CHARTS);
        let figures = figures.iter().map(|it| Select::of([it.clone()])).filter_map(fitting);
        let figures = figures.map(|it| (it.into(), Size::FIGURE));
        figures.chain(charts.map(|it| (it.into(), Size::CHART))).collect()
    }

    /// A tile names its file, so its title leaves the table out.
    pub fn title(&self, request: &Request) -> String {
        let mut short = request.clone();
        short.query.table = None;
        self.wording()
            .reading(if self.compiles(&short.query) { &short } else { request })
            .to_string()
    }

    fn days(&self, root: &'a TableModel) -> Option<(chrono::NaiveDate, chrono::NaiveDate)> {
        let (owner, date) = self.clock(root)?;
        let covered = owner.column(date)?.coverage?;
        covered.start.zip(covered.last_day())
    }

    /// The finest that gives a line of a readable length.
    fn grain(&self, root: &'a TableModel) -> Grain {
        match self.days(root).map_or(0, |(first, last)| (last - first).num_days()) {
            ..=45 => Grain::Day,
            46..=270 => Grain::Week,
            271..=2_200 => Grain::Month,
            _ => Grain::Year,
        }
    }

    /// The files that these tables were read from, and the days of them that `shared` keeps.
    pub fn origin(&self, tables: &[String], shared: Option<When>) -> String {
        let tables = Vec::from_iter(tables.iter().filter_map(|it| self.catalog.table(it)));
        let files = tables.iter().map(|it| it.reading.titles.last().unwrap_or(&it.name).as_str());
        let longest = tables.iter().max_by_key(|it| it.row_count);
        let days = longest.and_then(|it| {
            let (first, last) = self.days(self.model.table(&it.name)?)?;
            let kept = shared.and_then(|it| it.period(self.today)).unwrap_or_default();
            let all = Period::new(first, last.succ_opt()?);
            all.overlaps(kept).then(|| period_name(all.intersection(kept), self.language))
        });
        let files = Vec::from_iter(BTreeSet::from_iter(files)).join(", ");
        Vec::from_iter(days.into_iter().chain([files])).join(" · ")
    }

    /// Columns of few values, with those values.
    pub fn choices(&self) -> Vec<(ColumnRef, Vec<Value>)> {
        let all = self.main_table().map(|it| self.categories(it)).unwrap_or_default();
        let listed = |(at, count): (ColumnRef, u64)| {
            let stats = &self.catalog.column(&at)?.stats;
            let Distribution::Top(top) = &stats.distribution else { return None };
            let mut values = Vec::from_iter(top.iter().map(|it| it.0.as_str()));
            values.sort_unstable();
            (count <= top.len() as u64 && stats.list.is_none())
                .then(|| (at, values.into_iter().map(Value::from).collect()))
        };
        all.into_iter().filter_map(listed).take(MOST_CATEGORIES).collect()
    }

    /// Those near today that the data reaches, and then the data's own, the latest first.
    pub fn periods(&self) -> Vec<When> {
        let Some((first, last)) = self.main_table().and_then(|it| self.days(it)) else {
            return Vec::new();
        };
        let grains = [Grain::Week, Grain::Month, Grain::Quarter, Grain::Year];
        let trailing = [7, 30, 90].map(|count| When::Past(Span { count, grain: Grain::Day }));
        let recent =
            grains.into_iter().flat_map(|it| [When::This(it), When::Last(it)]).chain(trailing);
        let has_rows = |it: &When| {
            it.period(self.today)
                .is_some_and(|it| it.start <= Some(last) && it.last_day() >= Some(first))
        };
        let fixed = grains.into_iter().flat_map(|grain| {
            (0..MOST_PERIODS).filter_map(move |back| {
                Some(When::Fixed(grain, grain.shift(grain.floor(last)?, -back)?))
            })
        });
        recent.chain(fixed).filter(has_rows).collect()
    }
}
