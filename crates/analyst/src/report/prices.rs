//! The report on a security: returns and volatility, and never a sum of prices.

use asktab_protocol::{Failure, Row};
use asktab_report::{Section, SectionKind, Shape};
use asktab_resolver::intent::Grain;
use asktab_resolver::outline::Quotes;

use super::spread::Reading;
use super::study::{Point, Study, Written, chart, grid};
use crate::Database;
use crate::deep::{day, number};
use crate::prices::{FIRST_CLOSE, LAST_CLOSE, closes, returns};

const PERCENT: Option<&str> = Some("%");
const MOST_SECURITIES: usize = 15;
const MOST_POINTS: f64 = 1_300.0;
/// In standard deviations of the returns.
const UNUSUAL: f64 = 3.0;

/// One security's rows.
struct Prices<'a> {
    name: String,
    unit: Option<&'a str>,
    has_volume: bool,
    rows: String,
    days: f64,
    /// How many closes make a year.
    year: f64,
}

/// From the close before a period, or from its first where the data starts in it.
fn period_return() -> String {
    format!("100 * ({LAST_CLOSE} / first_value(coalesce(previous, close) ORDER BY day) - 1)")
}

impl<D: Database> Study<'_, D> {
    pub async fn of_prices(&self, quotes: &Quotes) -> Result<(), Failure> {
        let all = closes(&self.table.name, quotes, None);
        let by = if quotes.security.is_some() { "security" } else { "'' AS security" };
        let order = if quotes.volume.is_some() { "sum(volume * close)" } else { "count(*)" };
        let sql = format!(
            "SELECT {by}, count(*), max(day) - min(day) FROM {all} GROUP BY 1 ORDER BY {order} DESC, 1 LIMIT 1"
        );
        let [name, days, span] = &self.row(sql).await?[..] else { return Ok(()) };
        self.bench.take_queries();
        let chosen = quotes.security.as_ref().map(|_| name.to_string());
        let year = match 365.0 * (number(days) - 1.0) / number(span).max(1.0) {
            330.0.. => 365.0,
            120.0.. => 252.0,
            30.0.. => 52.0,
            8.0.. => 12.0,
            2.0.. => 4.0,
            _ => 1.0,
        };
        let prices = Prices {
            rows: returns(&closes(&self.table.name, quotes, chosen.as_deref()), false),
            name: chosen
                .clone()
                .map_or(quotes.close.clone(), |it| format!("{} ({it})", quotes.close)),
            unit: quotes.unit.as_deref(),
            has_volume: quotes.volume.is_some(),
            days: number(days),
            year,
        };
        if let Some(name) = &chosen {
            self.keep(self.securities(&returns(&all, true), &prices, name).await)?;
        }
        self.keep(self.price_figures(&prices).await)?;
        self.keep(self.price_trend(&prices).await)?;
        self.keep(self.returns_by_period(&prices).await)?;
        let reading = |name, sql: &str, unit: Option<&str>| Reading {
            name,
            sql: sql.to_owned(),
            unit: unit.map(str::to_owned),
        };
        let mut readings = vec![reading(self.voice.tell("Return", &[]), "change", PERCENT)];
        readings.extend(quotes.volume.clone().map(|name| reading(name, "volume", None)));
        self.keep(self.distributions(&prices.rows, &readings).await)?;
        readings.push(reading(self.voice.tell("Size of the move", &[]), "abs(change)", PERCENT));
        self.keep(self.correlations(&prices.rows, &readings).await)?;
        self.keep(self.large_moves(&prices).await)?;
        self.keep(self.last_month(&prices).await)
    }

    fn percent(&self, cell: &asktab_protocol::Value) -> String {
        cell.as_f64().map_or("–".to_owned(), |it| self.voice.signed(it, PERCENT))
    }

    async fn securities(&self, rows: &str, prices: &Prices<'_>, chosen: &str) -> Written {
        let figures = format!(
            "{LAST_CLOSE} AS last_close, {} AS total_return, stddev(change) * sqrt({}) AS volatility, min(drawdown) AS drawdown",
            period_return(),
            prices.year
        );
        let mut found = self
            .query(format!("SELECT security, {figures} FROM {rows} GROUP BY 1 ORDER BY 3 DESC, 1"))
            .await?;
        let (voice, count) = (self.voice, found.len());
        found.truncate(MOST_SECURITIES);
        let mut sentences = vec![
            self.leading(voice.tells(
                "Of {0} securities, {1} has the highest return: {2}.",
                &[&count.to_string(), &voice.label(&found[0][0]), &self.percent(&found[0][2])],
            )),
            voice.tell("The other sections are about {0}.", &[chosen]),
        ];
        sentences.extend((count > found.len()).then(|| {
            voice.tell(
                "The chart shows the highest {0} of {1}.",
                &[&found.len().to_string(), &count.to_string()],
            )
        }));
        let points: Vec<Point> =
            found.iter().map(|row| (voice.label(&row[0]), row[2].as_f64())).collect();
        let line = |row: &Row| {
            vec![
                voice.label(&row[0]),
                self.shown(&row[1], prices.unit),
                self.percent(&row[2]),
                self.shown(&row[3], PERCENT),
                self.percent(&row[4]),
            ]
        };
        let header = [
            String::new(),
            voice.tell("Last close", &[]),
            voice.tell("Total return", &[]),
            voice.tell("Volatility, annualised", &[]),
            voice.tell("Largest drawdown", &[]),
        ];
        let exhibits = [
            chart(Shape::Bars, voice.tell("Total return", &[]), PERCENT, &points),
            grid(header, 1, found.iter().map(line)),
        ];
        self.section(SectionKind::Breakdown, voice.tell("By security", &[]), sentences, exhibits)
    }

    async fn price_figures(&self, prices: &Prices<'_>) -> Written {
        let voice = self.voice;
        let mut wanted = vec![
            (voice.tell("First close", &[]), FIRST_CLOSE.to_owned(), prices.unit),
            (voice.tell("Last close", &[]), LAST_CLOSE.to_owned(), prices.unit),
            (voice.tell("Total return", &[]), period_return(), PERCENT),
            (
                voice.tell("Volatility, annualised", &[]),
                format!("stddev(change) * sqrt({})", prices.year),
                PERCENT,
            ),
            (voice.tell("Largest drawdown", &[]), "min(drawdown)".to_owned(), PERCENT),
        ];
        wanted.extend(
            prices
                .has_volume
                .then(|| (voice.tell("Average volume", &[]), "avg(volume)".to_owned(), None)),
        );
        let outputs: Vec<String> = wanted
            .iter()
            .map(|(name, sql, _)| format!("{sql} AS {}", asktab_sql::quote_name(name)))
            .collect();
        let row = self.row(format!("SELECT {} FROM {}", outputs.join(", "), prices.rows)).await?;
        let [first, last] = [0, 1].map(|at| self.shown(&row[at], prices.unit));
        self.leading(voice.tells(
            "{0} went from {1} to {2}, a return of {3}.",
            &[&prices.name, &first, &last, &self.percent(&row[2])],
        ));
        self.leading(voice.tells(
            "Its annualised volatility is {0}, and its largest drawdown {1}.",
            &[&self.shown(&row[3], PERCENT), &self.percent(&row[4])],
        ));
        let method = voice.tell(
            "A return is the change of {0} from one close to the next. Volatility is the standard deviation of the returns, times the square root of the closes in a year ({1}). A drawdown is the fall from the highest close before it.",
            &[&prices.name, &prices.year.to_string()],
        );
        let figures = wanted
            .into_iter()
            .zip(&row)
            .filter_map(|((name, _, unit), cell)| self.tile(name, cell, unit))
            .collect();
        Ok(self
            .section(SectionKind::Headline, voice.tell("Headline figures", &[]), [method], [])?
            .map(|it| Section { figures, ..it }))
    }

    async fn price_trend(&self, prices: &Prices<'_>) -> Written {
        let (voice, rows) = (self.voice, &prices.rows);
        let ends = self.row(format!("SELECT max(close) AS highest, first_value(day ORDER BY close DESC, day) AS highest_on, min(close) AS lowest, first_value(day ORDER BY close, day) AS lowest_on FROM {rows}")).await?;
        let sql = match prices.days <= MOST_POINTS {
            true => format!("SELECT day, close FROM {rows} ORDER BY day"),
            false => format!(
                "SELECT max(day) AS day, {LAST_CLOSE} AS close FROM {rows} GROUP BY date_trunc('month', day) ORDER BY 1"
            ),
        };
        let points: Vec<Point> = self
            .query(sql)
            .await?
            .iter()
            .map(|row| (voice.date(&row[0]), row[1].as_f64()))
            .collect();
        let [high, low] =
            [0, 2].map(|at| (self.shown(&ends[at], prices.unit), voice.date(&ends[at + 1])));
        let sentence = self.leading(voice.tells(
            "{0} peaked at {1} ({2}), and was lowest at {3} ({4}).",
            &[&prices.name, &high.0, &high.1, &low.0, &low.1],
        ));
        self.section(
            SectionKind::Trend,
            voice.tell("The trend", &[]),
            [sentence],
            [chart(Shape::Line, prices.name.clone(), prices.unit, &points)],
        )
    }

    async fn returns_by_period(&self, prices: &Prices<'_>) -> Written {
        let (voice, grain) =
            (self.voice, if prices.days > 1.5 * prices.year { Grain::Year } else { Grain::Month });
        let figures = format!(
            "{LAST_CLOSE} AS last_close, {} AS total_return, stddev(change) * sqrt({}) AS volatility",
            period_return(),
            prices.year
        );
        let rows = self
            .query(format!(
                "SELECT date_trunc('{}', day) AS period, {figures} FROM {} GROUP BY 1 ORDER BY 1",
                grain.name(),
                prices.rows
            ))
            .await?;
        let name =
            |row: &Row| day(&row[0]).map(|it| self.period_name(grain, it)).unwrap_or_default();
        let points: Vec<Point> = rows.iter().map(|row| (name(row), row[2].as_f64())).collect();
        let Some([high, low]) = super::study::extremes(&points) else { return Ok(None) };
        let caption = self.by_grain(&voice.tell("Return", &[]), grain);
        let sentences = [
            voice.tell("{0} peaked at {1} ({2}), and was lowest at {3} ({4}).", &[&caption, &voice.signed(high.1, PERCENT), high.0, &voice.signed(low.1, PERCENT), low.0]),
            voice.tell("Each return is counted from the close before the period. The first and last count only the days that the data has.", &[]),
        ];
        let line = |row: &Row| {
            vec![
                name(row),
                self.shown(&row[1], prices.unit),
                self.percent(&row[2]),
                self.shown(&row[3], PERCENT),
            ]
        };
        let header = [
            String::new(),
            voice.tell("Last close", &[]),
            voice.tell("Return", &[]),
            voice.tell("Volatility, annualised", &[]),
        ];
        let exhibits = [
            chart(Shape::Columns, caption, PERCENT, &points),
            grid(header, 1, rows.iter().map(line)),
        ];
        self.section(
            SectionKind::Returns,
            voice.tell("Returns and volatility", &[]),
            sentences,
            exhibits,
        )
    }

    fn moves(&self, prices: &Prices, rows: &[Row]) -> asktab_report::Exhibit {
        let line = |row: &Row| {
            vec![self.voice.date(&row[0]), self.shown(&row[1], prices.unit), self.percent(&row[2])]
        };
        grid(
            [String::new(), prices.name.clone(), self.voice.tell("Return", &[])],
            1,
            rows.iter().map(line),
        )
    }

    async fn large_moves(&self, prices: &Prices<'_>) -> Written {
        if prices.days < 30.0 {
            return Ok(None);
        }
        let scored = format!(
            "(SELECT *, abs(change - avg(change) OVER ()) / stddev(change) OVER () AS score FROM {})",
            prices.rows
        );
        let rows = self.query(format!("SELECT day, close, change, count(*) OVER () AS unusual FROM {scored} WHERE score > {UNUSUAL} ORDER BY abs(change) DESC LIMIT 10")).await?;
        let voice = self.voice;
        let sentence = match rows.first() {
            None => voice.tell("No return lies over three standard deviations from the mean.", &[]),
            Some(row) => self.leading(voice.tells(
                "Returns over three standard deviations from the mean: {0}. The largest is {1} ({2}).",
                &[&self.shown(&row[3], None), &self.percent(&row[2]), &voice.date(&row[0])],
            )),
        };
        self.section(
            SectionKind::Anomalies,
            voice.tell("Anomalies", &[]),
            [sentence],
            (!rows.is_empty()).then(|| self.moves(prices, &rows)),
        )
    }

    async fn last_month(&self, prices: &Prices<'_>) -> Written {
        let month = format!(
            "(SELECT * FROM {} QUALIFY day >= date_trunc('month', max(day) OVER ()))",
            prices.rows
        );
        let whole = self.row(format!("SELECT max(day) AS last_day, first_value(coalesce(previous, close) ORDER BY day) AS before, {LAST_CLOSE} AS after, {} AS total_return FROM {month}", period_return())).await?;
        let rows = self.query(format!("SELECT day, close, change FROM {month} WHERE change IS NOT NULL ORDER BY abs(change) DESC LIMIT 5")).await?;
        let (Some(last), false) = (day(&whole[0]), rows.is_empty()) else { return Ok(None) };
        let (voice, [before, after]) =
            (self.voice, [1, 2].map(|at| self.shown(&whole[at], prices.unit)));
        let sentences = [
            self.leading(voice.tells(
                "In the last month ({0}) it went from {1} to {2}, a return of {3}.",
                &[&self.period_name(Grain::Month, last), &before, &after, &self.percent(&whole[3])],
            )),
            voice.tell("The table lists its largest moves.", &[]),
        ];
        self.section(
            SectionKind::Change,
            voice.tell("The latest change", &[]),
            sentences,
            [self.moves(prices, &rows)],
        )
    }
}
