//! A design as SQL, with the spec that draws its result.

use asktab_protocol::{ChartSpec, ColumnType, Field, Value, table_name};
use asktab_sql::{quote_name, quote_text};
use chrono::NaiveDate;

use super::{Aggregate, Bucket, Design, Look, Rows, Shelf, Sort, Unfit, number};

const BANDS: f64 = 24.0;

/// The select list, whose names are all different.
#[derive(Default)]
struct Outputs(Vec<(String, String)>);

impl Outputs {
    fn add(&mut self, expr: String, wanted: &str) -> String {
        let name = table_name(wanted, self.0.iter().map(|(_, name)| name.as_str()));
        self.0.push((expr, name.clone()));
        name
    }

    fn list(&self) -> String {
        let item = |(expr, name): &(String, String)| match quote_name(name) {
            name if name == *expr => name,
            name => format!("{expr} AS {name}"),
        };
        self.0.iter().map(item).collect::<Vec<_>>().join(", ")
    }
}

impl Design {
    fn filtered_rows(&self, also: Option<String>) -> Result<String, Unfit> {
        let rows = match &self.rows {
            Rows::Table(name) => quote_name(name),
            Rows::Query(sql) => format!("({sql})"),
        };
        let conditions =
            self.filters.iter().map(|filter| filter.condition()).collect::<Result<Vec<_>, _>>()?;
        let conditions: Vec<String> = conditions.into_iter().flatten().chain(also).collect();
        Ok(if conditions.is_empty() {
            rows
        } else {
            format!("{rows} WHERE {}", conditions.join(" AND "))
        })
    }

    /// A query for the two ends of the field whose bands or time bucket follow from its span.
    pub fn span_query(&self) -> Result<Option<String>, Unfit> {
        let field = match self.look {
            Look::Histogram => Some(number(self.required(Shelf::X)?)?),
            _ => self
                .labels()
                .map(|(_, field)| field)
                .find(|it| it.kind.is_temporal() && self.bucket.is_none()),
        };
        let Some(column) = field.map(|field| quote_name(&field.name)) else { return Ok(None) };
        Ok(Some(format!("SELECT min({column}), max({column}) FROM {}", self.filtered_rows(None)?)))
    }

    /// `span` is the row that [`Design::span_query`] gave, or empty.
    pub fn query(&self, span: &[Value]) -> Result<(String, ChartSpec), Unfit> {
        let mut spec = ChartSpec { kind: self.look.kind(), ..ChartSpec::default() };
        let mut outputs = Outputs::default();
        if self.look != Look::Box {
            self.required(Shelf::X)?;
        } else if self.field(Shelf::X).is_none() {
            spec.x = outputs.add(quote_text(&self.required(Shelf::Y)?.name), "column");
        }
        for (shelf, field) in self.labels() {
            let expr = match (self.look, shelf) {
                (Look::Histogram, Shelf::X) => band(number(field)?, span),
                _ => bucketed(field, self.bucket.unwrap_or_else(|| self.usual_bucket(span))),
            };
            let name = outputs.add(expr, &field.name);
            match shelf {
                Shelf::X => spec.x = name,
                Shelf::Facet => spec.facet = Some(name),
                _ => spec.series = Some(name),
            }
        }
        let keys: Vec<String> = outputs.0.iter().map(|(expr, _)| expr.clone()).collect();
        let positions = (1..=keys.len()).map(|it| it.to_string()).collect::<Vec<_>>().join(", ");
        let mut rest = format!("GROUP BY {positions} ORDER BY {positions}");
        let mut also = None;
        let plain = |outputs: &mut Outputs, field: &Field| {
            outputs.add(quote_name(&field.name), &field.name)
        };
        match self.look {
            Look::Scatter => {
                let x = self.required(Shelf::X)?;
                spec.x = plain(&mut outputs, if x.kind.is_temporal() { x } else { number(x)? });
                spec.y = vec![plain(&mut outputs, number(self.required(Shelf::Y)?)?)];
                spec.size = self
                    .field(Shelf::Size)
                    .map(number)
                    .transpose()?
                    .map(|it| plain(&mut outputs, it));
                rest.clear();
            }
            Look::Histogram => {
                spec.y = vec![outputs.add("count(*)".to_owned(), "count")];
                also = Some(format!("{} IS NOT NULL", quote_name(&self.required(Shelf::X)?.name)));
            }
            Look::Box => {
                let field = number(self.required(Shelf::Y)?)?;
                let column = quote_name(&field.name);
                let quartile = |share| format!("quantile_cont({column}, {share})");
                let five = [
                    (format!("min({column})"), "min"),
                    (quartile(0.25), "Q1"),
                    (quartile(0.5), "median"),
                    (quartile(0.75), "Q3"),
                    (format!("max({column})"), "max"),
                ];
                spec.y = five
                    .map(|(expr, word)| outputs.add(expr, &format!("{} ({word})", field.name)))
                    .into();
            }
            look => {
                let (expr, name, is_additive) = self.figure()?;
                if matches!(look, Look::StackedBars | Look::Pie) && !is_additive {
                    return Err(Unfit::NotAdditive);
                }
                spec.y = vec![outputs.add(expr, &name)];
                spec.stacked = matches!(look, Look::StackedBars | Look::Area)
                    && is_additive
                    && spec.series.is_some();
            }
        }
        if matches!(self.look, Look::Heatmap | Look::Pivot) {
            self.required(Shelf::Y)?;
        }
        if let (Look::Pivot, [x, y]) = (self.look, &keys[..]) {
            // Figures taken as they are have no total that is sure to be right.
            let (level, groups) = match self.aggregate {
                Aggregate::AsIs => ("0".to_owned(), positions),
                _ => (format!("grouping({x}) + 2 * grouping({y})"), format!("CUBE({x}, {y})")),
            };
            spec.totals = Some(outputs.add(level, "total level"));
            rest = format!("GROUP BY {groups} ORDER BY 2, 1");
        } else if let Some(way) = self.way_of_figures() {
            // With series or panels, a label's place goes by all of its figures together.
            let (figure, name) = &outputs.0[keys.len() + spec.y.len() / 2];
            let weight = match keys.len() {
                1 => quote_name(name),
                _ if spec.stacked => format!("sum({figure}) OVER (PARTITION BY {})", keys[0]),
                _ => format!("avg({figure}) OVER (PARTITION BY {})", keys[0]),
            };
            rest = format!("GROUP BY {positions} ORDER BY {weight} {way}, {positions}");
        }
        Ok((format!("SELECT {} FROM {} {rest}", outputs.list(), self.filtered_rows(also)?), spec))
    }

    /// The aggregate, its name, and whether its parts add up to its whole.
    fn figure(&self) -> Result<(String, String, bool), Unfit> {
        let Some(field) = self.look.figure_shelf().and_then(|shelf| self.field(shelf)) else {
            return Ok(("count(*)".to_owned(), "count".to_owned(), true));
        };
        if !matches!(self.aggregate, Aggregate::Count | Aggregate::Distinct) {
            number(field)?;
        }
        let (call, word) = match self.aggregate {
            Aggregate::Sum => ("sum(", " (sum)"),
            Aggregate::Average => ("avg(", " (average)"),
            Aggregate::Median => ("median(", " (median)"),
            Aggregate::Min => ("min(", " (min)"),
            Aggregate::Max => ("max(", " (max)"),
            Aggregate::Count => ("count(", " (count)"),
            Aggregate::Distinct => ("count(DISTINCT ", " (distinct)"),
            Aggregate::AsIs => ("only_value(", ""),
        };
        let is_additive =
            matches!(self.aggregate, Aggregate::Sum | Aggregate::Count | Aggregate::AsIs);
        Ok((
            format!("{call}{})", quote_name(&field.name)),
            format!("{}{word}", field.name),
            is_additive,
        ))
    }

    fn way_of_figures(&self) -> Option<&'static str> {
        let is_named =
            self.field(Shelf::X).filter(|_| self.look.can_sort())?.kind == ColumnType::Text;
        match self.sort {
            Sort::Largest => Some("DESC"),
            Sort::Smallest => Some("ASC"),
            Sort::Usual => is_named.then_some("DESC"),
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

fn bucketed(field: &Field, bucket: Bucket) -> String {
    let column = quote_name(&field.name);
    match bucket {
        _ if !field.kind.is_temporal() => column,
        Bucket::Year => format!("date_part('year', {column})"),
        Bucket::Quarter => format!("to_char({column}, '%Y-Q') || date_part('quarter', {column})"),
        Bucket::Month => format!("to_char({column}, '%Y-%m')"),
        Bucket::Week => format!("date_trunc('week', {column})"),
        _ if field.kind == ColumnType::Date => column,
        Bucket::Day => format!("CAST({column} AS DATE)"),
        Bucket::Hour => format!("date_trunc('hour', {column})"),
        Bucket::Exact => column,
    }
}

/// The lower end of each value's band.
fn band(field: &Field, span: &[Value]) -> String {
    let end = |at: usize| span.get(at).and_then(Value::as_f64).unwrap_or(0.0);
    let least = if matches!(span, [Value::Int(_), _]) { 1.0 } else { 0.0 };
    let (column, width) =
        (quote_name(&field.name), round_step((end(1) - end(0)) / BANDS).max(least));
    // 0.3 / 0.1 is just under 3, and would fall in the band before its own.
    let steps = format!("floor(round({column} / {width}, 9))");
    if width < 1.0 { format!("round({steps} * {width}, 12)") } else { format!("{steps} * {width}") }
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = rough.log10().floor();
    let steps =
        [1, 2, 5, 10].into_iter().filter_map(|digit| format!("{digit}e{power}").parse().ok());
    steps.into_iter().find(|step: &f64| *step >= rough).unwrap_or(1.0)
}
