//! How the columns of numbers are spread, alone and in pairs.

use asktab_protocol::Failure;
use asktab_report::{Chart, Exhibit, SectionKind, Series, Shape};
use asktab_sql::quote_name;

use super::study::{Point, Study, Written, chart, grid};
use crate::Database;
use crate::deep::number;

const MOST_COLUMNS: usize = 7;
const MOST_DESCRIBED: usize = 4;
const MOST_HISTOGRAMS: usize = 2;
const BINS: f64 = 16.0;
const FEWEST_ROWS: f64 = 8.0;

/// A number that each row has.
pub(super) struct Reading {
    pub name: String,
    pub sql: String,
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
                sql: quote_name(&it.name),
                unit: it.unit.clone(),
            })
            .collect()
    }

    pub async fn distributions(&self, rows: &str, readings: &[Reading]) -> Written {
        let voice = self.voice;
        let (mut sentences, mut exhibits, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for reading in readings.iter().take(MOST_DESCRIBED) {
            let Reading { name, sql, unit } = reading;
            let is_drawn = exhibits.len() < MOST_HISTOGRAMS;
            let shares = [1, 2, 3]
                .map(|it| f64::from(it) / 4.0)
                .into_iter()
                .chain([0.01, 0.99].into_iter().filter(|_| is_drawn));
            let percentiles: String = shares
                .map(|it| {
                    format!(
                        ", percentile_cont({it}) WITHIN GROUP (ORDER BY {sql}) AS p{:.0}",
                        100.0 * it
                    )
                })
                .collect();
            let row = self.row(format!("SELECT count({sql}) AS filled, min({sql}) AS least, max({sql}) AS most{percentiles} FROM {rows}")).await?;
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
        rows: &str,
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
        // Rounded, since 0.3 / 0.1 is a little under 3.
        let bins =
            format!("(SELECT floor(round({} / {width:e}, 9)) AS bin FROM {rows})", reading.sql);
        let counts = self.query(format!("SELECT bin, count(*) AS filled FROM {bins} WHERE bin BETWEEN {first} AND {last} GROUP BY 1 ORDER BY 1")).await?;
        let point = |nth: u32| -> Point {
            let bin = first + f64::from(nth);
            (
                self.voice.number(bin * width),
                Some(
                    counts
                        .iter()
                        .find(|row| number(&row[0]) == bin)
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

    pub async fn correlations(&self, rows: &str, readings: &[Reading]) -> Written {
        let pairs: Vec<(usize, usize)> =
            (0..readings.len()).flat_map(|a| (0..a).map(move |b| (b, a))).collect();
        if pairs.is_empty() || (self.table.row_count as f64) < FEWEST_ROWS {
            return Ok(None);
        }
        let outputs = pairs.iter().map(|(a, b)| {
            format!("corr({}, {}) AS r{}{}", readings[*a].sql, readings[*b].sql, a + 1, b + 1)
        });
        let row =
            self.row(format!("SELECT {} FROM {rows}", Vec::from_iter(outputs).join(", "))).await?;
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
