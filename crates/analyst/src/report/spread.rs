//! How the columns of numbers are spread, alone and in pairs.

use asktab_protocol::Failure;
use asktab_query::{Expr, GroupFunction, Query, Select};
use asktab_report::{Chart, Exhibit, SectionKind, Series, Shape};
use asktab_semantic::Aggregate;

use super::study::{Point, Study, Written, chart, grid};
use crate::Database;
use crate::deep::number;

const MOST_COLUMNS: usize = 7;
const MOST_DESCRIBED: usize = 4;
const MOST_HISTOGRAMS: usize = 2;
const BINS: f64 = 16.0;
const FEWEST_ROWS: f64 = 8.0;

/// Makes a select a query over some rows.
pub(super) type Rows<'a> = &'a dyn Fn(Select) -> Query;

/// A number that each row has.
pub(super) struct Reading {
    pub name: String,
    pub value: Expr,
    pub unit: Option<String>,
}

impl<D: Database> Study<'_, D> {
    pub fn number_columns(&self) -> Vec<Reading> {
        let columns =
            self.outline.figures.iter().filter_map(|it| self.table.column(it.column.as_ref()?));
        let varied = columns.filter(|it| it.stats.min != it.stats.max).take(MOST_COLUMNS);
        varied
            .map(|it| Reading {
                name: it.name.clone(),
                value: Expr::column(&it.name),
                unit: it.unit.clone(),
            })
            .collect()
    }

    pub async fn distributions(&self, rows: Rows<'_>, readings: &[Reading]) -> Written {
        let voice = self.voice;
        let (mut sentences, mut exhibits, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for reading in readings.iter().take(MOST_DESCRIBED) {
            let Reading { name, value, unit } = reading;
            let is_drawn = exhibits.len() < MOST_HISTOGRAMS;
            let ranks = [25, 50, 75].into_iter().chain([1, 99].into_iter().filter(|_| is_drawn));
            let mut select = Select::of([
                value.clone().count_filled().named("filled"),
                value.clone().apply(Aggregate::Minimum).named("least"),
                value.clone().apply(Aggregate::Maximum).named("most"),
            ]);
            select
                .items
                .extend(ranks.map(|it| value.clone().percentile(it).named(format!("p{it}"))));
            let row = self.row(rows(select)).await?;
            if number(&row[0]) < FEWEST_ROWS {
                continue;
            }
            let [least, most, lower, median, upper] =
                [1, 2, 3, 4, 5].map(|at| self.shown(&row[at], unit.as_deref()));
            if is_drawn {
                sentences.push(voice.tell(
                    "Half of the values of {0} lie between {1} and {2}, and the median is {3}.",
                    &[name, &lower, &upper, &median],
                ));
                exhibits
                    .extend(self.histogram(rows, reading, number(&row[6]), number(&row[7])).await?);
            }
            lines.push(vec![name.clone(), least, lower, median, upper, most]);
        }
        if lines.is_empty() {
            return Ok(None);
        }
        sentences.extend(
            (!exhibits.is_empty())
                .then(|| voice.tell("The charts reach from the 1st percentile to the 99th.", &[])),
        );
        let header = [
            String::new(),
            voice.tell("Lowest", &[]),
            voice.tell("Lower quartile", &[]),
            voice.tell("Median", &[]),
            voice.tell("Upper quartile", &[]),
            voice.tell("Highest", &[]),
        ];
        exhibits.push(grid(header, 1, lines));
        self.section(
            SectionKind::Distribution,
            voice.tell("Distributions", &[]),
            sentences,
            exhibits,
        )
    }

    async fn histogram(
        &self,
        rows: Rows<'_>,
        reading: &Reading,
        low: f64,
        high: f64,
    ) -> Result<Option<Exhibit>, Failure> {
        let rough = (high - low) / BINS;
        if rough <= 1e-9 * high.abs().max(1.0) {
            return Ok(None);
        }
        let power = 10f64.powf(rough.log10().floor());
        let width = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|it| it * power)
            .find(|it| *it >= rough)
            .unwrap_or(10.0 * power);
        let is_whole = self.table.column(&reading.name).is_some_and(|it| it.stats.whole);
        let width = if is_whole { width.max(1.0) } else { width };
        let (first, last) = ((low / width).floor(), (high / width).floor());
        let near = [reading.value.clone(), Expr::number(low - width), Expr::number(high + width)];
        let bins = Select::of([Expr::count_rows().named("filled")]).group_by([reading
            .value
            .clone()
            .band(width)
            .named("from")]);
        let counts = self.query(rows(bins.keep([Expr::Between(near.into())]))).await?;
        let point = |nth: u32| -> Point {
            let bin = first + f64::from(nth);
            (
                self.voice.number(bin * width),
                Some(
                    counts
                        .iter()
                        .find(|row| (number(&row[0]) / width).round() == bin)
                        .map_or(0.0, |row| number(&row[1])),
                ),
            )
        };
        let caption = self.voice.tell(
            "Rows by {0}, in steps of {1}",
            &[&reading.name, &self.voice.figure(width, reading.unit.as_deref())],
        );
        Ok(Some(chart(
            Shape::Columns,
            caption,
            None,
            &Vec::from_iter((0..=(last - first) as u32).map(point)),
        )))
    }

    pub async fn correlations(&self, rows: Rows<'_>, readings: &[Reading]) -> Written {
        let pairs: Vec<(usize, usize)> =
            (0..readings.len()).flat_map(|a| (0..a).map(move |b| (b, a))).collect();
        if pairs.is_empty() || (self.table.row_count as f64) < FEWEST_ROWS {
            return Ok(None);
        }
        let outputs = pairs.iter().map(|(a, b)| {
            let both = [a, b].map(|it| readings[*it].value.clone());
            Expr::call(GroupFunction::Correlation, both.into()).named(format!(
                "r{}{}",
                a + 1,
                b + 1
            ))
        });
        let row = self.row(rows(Select::of(outputs))).await?;
        let of = |a: usize, b: usize| match pairs.iter().position(|it| *it == (a.min(b), a.max(b)))
        {
            Some(at) => row[at].as_f64().map(|it| (100.0 * it).round() / 100.0),
            None => Some(1.0),
        };
        let strengths =
            pairs.iter().zip(&row).filter_map(|(pair, cell)| Some((pair, cell.as_f64()?)));
        let Some((&(a, b), strongest)) = strengths.max_by(|x, y| x.1.abs().total_cmp(&y.1.abs()))
        else {
            return Ok(None);
        };
        let voice = self.voice;
        let sentences = [
            voice.tell("The closest pair is {0} and {1}, with a correlation of {2}.", &[&readings[a].name, &readings[b].name, &voice.number(strongest)]),
            voice.tell("1 means that two rise together, −1 that one falls as the other rises, and 0 no straight-line link. It does not show a cause.", &[]),
        ];
        let series = |(at, own): (usize, &Reading)| Series {
            name: format!("{} ({})", own.name, at + 1),
            values: (0..readings.len()).map(|other| of(at, other)).collect(),
        };
        let heatmap = Chart {
            caption: voice.tell("Pearson correlation of each pair", &[]),
            unit: None,
            shape: Shape::Heatmap,
            labels: (1..=readings.len()).map(|it| format!("({it})")).collect(),
            series: readings.iter().enumerate().map(series).collect(),
        };
        self.section(
            SectionKind::Correlation,
            voice.tell("Correlations", &[]),
            sentences,
            [Exhibit::Chart(heatmap)],
        )
    }
}
