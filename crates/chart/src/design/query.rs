//! A design as a query, with the spec that draws its result.

use asktab_protocol::{ChartSpec, ColumnType, Field, Value, table_name};
use asktab_query::{Expr, GroupFunction, Output, Query, RESULT, RowFunction, Select, SortKey};
use asktab_semantic::{self as semantic, Grain};
use chrono::NaiveDate;

use super::{Aggregate, Bucket, Design, Look, Rows, Shelf, Sort, Unfit, number};

const BANDS: f64 = 24.0;

/// Gives out names that are all different.
#[derive(Default)]
struct Names(Vec<String>);

impl Names {
    /// Gives the output's name.
    fn add(&mut self, outputs: &mut Vec<Output>, expr: Expr, wanted: &str) -> String {
        let name = table_name(wanted, self.0.iter().map(String::as_str));
        self.0.push(name.clone());
        outputs.push(expr.named(&name));
        name
    }
}

fn column(field: &Field) -> Expr {
    Expr::column(&field.name)
}

impl Design {
    /// The fields that it reads.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::from_iter(
            self.shelves.values().chain(self.filters.iter().map(|it| &it.field)).cloned(),
        );
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        fields.dedup();
        fields
    }

    fn over_rows(&self, select: Select) -> Result<Query, Unfit> {
        let table = match &self.rows {
            Rows::Table(name) => name,
            Rows::Query(_) => RESULT,
        };
        let tests = self.filters.iter().map(|it| it.condition()).collect::<Result<Vec<_>, _>>()?;
        Ok(select.keep(tests.into_iter().flatten()).on_table(table))
    }

    /// A query for the two ends of the field whose bands or time bucket follow from its span.
    pub fn span_query(&self) -> Result<Option<Query>, Unfit> {
        let spanned = match self.look {
            Look::Histogram => {
                Some(column(number(self.required(Shelf::X)?)?).apply(RowFunction::Number))
            }
            _ => self
                .labels()
                .map(|it| it.1)
                .find(|it| it.kind.is_temporal() && self.bucket.is_none())
                .map(column),
        };
        let ends = [semantic::Aggregate::Minimum, semantic::Aggregate::Maximum];
        spanned
            .map(|it| self.over_rows(Select::of(ends.map(|end| it.clone().apply(end)))))
            .transpose()
    }

    /// `span` is the row that [`Design::span_query`] gave, or empty. A pivot's totals are still to be added.
    pub fn query(&self, span: &[Value]) -> Result<(Query, ChartSpec), Unfit> {
        let mut spec = ChartSpec { kind: self.look.kind(), ..ChartSpec::default() };
        let (mut names, mut keys, mut items) = (Names::default(), Vec::new(), Vec::new());
        if self.look != Look::Box {
            self.required(Shelf::X)?;
        } else if self.field(Shelf::X).is_none() {
            spec.x =
                names.add(&mut items, Expr::literal(&*self.required(Shelf::Y)?.name), "column");
        }
        for (shelf, field) in self.labels() {
            let expr = match (self.look, shelf) {
                (Look::Histogram, Shelf::X) => column(number(field)?).band(band_width(span)),
                _ => bucketed(field, self.bucket.unwrap_or_else(|| self.usual_bucket(span))),
            };
            let name = names.add(&mut keys, expr, &field.name);
            match shelf {
                Shelf::X => spec.x = name,
                Shelf::Facet => spec.facet = Some(name),
                _ => spec.series = Some(name),
            }
        }
        let mut also = None;
        match self.look {
            Look::Scatter => {
                let mut plain = |field: &Field| names.add(&mut keys, column(field), &field.name);
                let x = self.required(Shelf::X)?;
                spec.x = plain(if x.kind.is_temporal() { x } else { number(x)? });
                spec.y = vec![plain(number(self.required(Shelf::Y)?)?)];
                spec.size = self.field(Shelf::Size).map(number).transpose()?.map(plain);
                return Ok((self.over_rows(Select::of(keys))?, spec));
            }
            Look::Histogram => {
                spec.y = vec![names.add(&mut items, Expr::count_rows(), "count")];
                also = Some(column(self.required(Shelf::X)?).filled());
            }
            Look::Box => {
                let field = number(self.required(Shelf::Y)?)?;
                let five = [
                    (column(field).apply(semantic::Aggregate::Minimum), "min"),
                    (column(field).percentile(25), "Q1"),
                    (column(field).percentile(50), "median"),
                    (column(field).percentile(75), "Q3"),
                    (column(field).apply(semantic::Aggregate::Maximum), "max"),
                ];
                spec.y = five
                    .map(|(expr, word)| {
                        names.add(&mut items, expr, &format!("{} ({word})", field.name))
                    })
                    .into();
            }
            look => {
                let (expr, name, is_additive) = self.figure(self.aggregate)?;
                if matches!(look, Look::StackedBars | Look::Pie) && !is_additive {
                    return Err(Unfit::NotAdditive);
                }
                spec.y = vec![names.add(&mut items, expr, &name)];
                spec.stacked = matches!(look, Look::StackedBars | Look::Area)
                    && is_additive
                    && spec.series.is_some();
            }
        }
        if matches!(self.look, Look::Heatmap | Look::Pivot) {
            self.required(Shelf::Y)?;
        }
        if self.look == Look::Pivot {
            spec.totals = Some(names.add(&mut items, Expr::number(0.0), "total level"));
        }
        let mut sort = Vec::new();
        if let Some(descending) = self.is_largest_first() {
            let own = items[spec.y.len() / 2].expr.clone();
            // With series or panels, a label's place goes by all of its rows together.
            let expr = match (keys.len(), self.look.figure_shelf(), self.aggregate) {
                (1, ..) => own,
                (_, Some(_), Aggregate::AsIs) => self
                    .figure(Aggregate::Sum)?
                    .0
                    .apply_per(GroupFunction::Overall, vec![keys[0].expr.clone()]),
                _ => own.apply_per(GroupFunction::Overall, vec![keys[0].expr.clone()]),
            };
            sort.push(SortKey { expr, descending });
        }
        let select = Select { sort, ..Select::of(items).group_by(keys.clone()).keep(also) };
        let labels = keys.iter().filter_map(|it| it.name.as_deref()).map(Expr::column);
        Ok((self.over_rows(labels.fold(select, Select::sort_up))?, spec))
    }

    /// A pivot's cells with the totals of its lines, of its columns and of all.
    pub fn with_totals(&self, cells: &Query) -> Option<Query> {
        // Figures taken as they are have no total that is sure to be right.
        let has_totals = self.look == Look::Pivot && self.aggregate != Aggregate::AsIs;
        let ([across, down], [figure, level], true) =
            (&cells.select.by[..], &cells.select.items[..], has_totals)
        else {
            return None;
        };
        let name = |it: &Output| Expr::column(it.name.as_deref().unwrap_or_default());
        let total = |bits: u8| {
            let is_kept = |bit: u8| bits & bit == 0;
            let keys = [(across, 1), (down, 2)];
            let select = Select::of([figure.clone()])
                .group_by(keys.iter().filter(|it| is_kept(it.1)).map(|it| it.0.clone()));
            let shown = keys.map(
                |(key, bit)| if is_kept(bit) { name(key) } else { Expr::Literal(Value::Null) },
            );
            let shown = shown.into_iter().chain([name(figure), Expr::number(bits.into())]);
            let shown = shown
                .zip([across, down, figure, level])
                .map(|(expr, it)| Output { expr, name: it.name.clone() });
            Query { select: select.keep(cells.select.filter.clone()), ..cells.clone() }
                .pipe(Select::of(shown))
        };
        let sorted = Select::of([Expr::Row(Vec::new())]).sort_up(name(down)).sort_up(name(across));
        Some((1..=3).map(total).fold(cells.clone(), Query::union).pipe(sorted))
    }

    /// The aggregate, its name, and whether its parts add up to its whole.
    fn figure(&self, aggregate: Aggregate) -> Result<(Expr, String, bool), Unfit> {
        let Some(field) = self.look.figure_shelf().and_then(|shelf| self.field(shelf)) else {
            return Ok((Expr::count_rows(), "count".to_owned(), true));
        };
        if !matches!(aggregate, Aggregate::Count | Aggregate::Distinct) {
            number(field)?;
        }
        let value = column(field);
        let (expr, word) = match aggregate {
            Aggregate::Sum => (value.sum(), " (sum)"),
            Aggregate::Average => (value.apply(semantic::Aggregate::Average), " (average)"),
            Aggregate::Median => (value.apply(semantic::Aggregate::Median), " (median)"),
            Aggregate::Min => (value.apply(semantic::Aggregate::Minimum), " (min)"),
            Aggregate::Max => (value.apply(semantic::Aggregate::Maximum), " (max)"),
            Aggregate::Count => (value.count_filled(), " (count)"),
            Aggregate::Distinct => (value.apply(GroupFunction::Count), " (distinct)"),
            Aggregate::AsIs => (value.apply(GroupFunction::Only), ""),
        };
        let is_additive = matches!(aggregate, Aggregate::Sum | Aggregate::Count | Aggregate::AsIs);
        Ok((expr, format!("{}{word}", field.name), is_additive))
    }

    /// `None` where the labels stay in their own order.
    fn is_largest_first(&self) -> Option<bool> {
        let is_named =
            self.field(Shelf::X).filter(|_| self.look.can_sort())?.kind == ColumnType::Text;
        match self.sort {
            Sort::Largest => Some(true),
            Sort::Smallest => Some(false),
            Sort::Usual => is_named.then_some(true),
            Sort::Label => None,
        }
    }

    /// The finest that leaves a readable number of steps. Lines take more of them than bars.
    fn usual_bucket(&self, span: &[Value]) -> Bucket {
        let day = |end: usize| span.get(end)?.as_str()?.get(..10)?.parse::<NaiveDate>().ok();
        let days = day(0).zip(day(1)).map_or(0, |(first, last)| (last - first).num_days());
        let is_dated_line = matches!(self.look, Look::Line | Look::Area)
            && self.field(Shelf::X).is_some_and(|it| it.kind.is_temporal());
        match if is_dated_line { days / 3 } else { days } {
            ..2 => Bucket::Hour,
            2..62 => Bucket::Day,
            62..1_500 => Bucket::Month,
            _ => Bucket::Year,
        }
    }
}

fn bucketed(field: &Field, bucket: Bucket) -> Expr {
    let column = column(field);
    match bucket {
        _ if !field.kind.is_temporal() => column,
        Bucket::Year => column.bucket(Grain::Year),
        Bucket::Quarter => column.bucket(Grain::Quarter),
        Bucket::Month => column.bucket(Grain::Month),
        Bucket::Week => column.bucket(Grain::Week),
        _ if field.kind == ColumnType::Date => column,
        Bucket::Day => column.bucket(Grain::Day),
        Bucket::Hour => column.apply(RowFunction::StartOfHour),
        Bucket::Exact => column,
    }
}

fn band_width(span: &[Value]) -> f64 {
    let end = |at: usize| span.get(at).and_then(Value::as_f64).unwrap_or(0.0);
    let least = if matches!(span, [Value::Int(_), _]) { 1.0 } else { 0.0 };
    round_step((end(1) - end(0)) / BANDS).max(least)
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = rough.log10().floor();
    let steps =
        [1, 2, 5, 10].into_iter().filter_map(|digit| format!("{digit}e{power}").parse().ok());
    steps.into_iter().find(|step: &f64| *step >= rough).unwrap_or(1.0)
}
