//! The report on a security: returns and volatility, and never a sum of prices.

use asktab_protocol::{Failure, Row};
use asktab_query::{Elapsed, Expr, GroupFunction, Output, Query, RowFunction, Select};
use asktab_report::{Section, SectionKind, Shape};
use asktab_resolver::intent::Grain;
use asktab_resolver::outline::Quotes;
use asktab_semantic::{Aggregate, Comparator, Period};

use super::spread::Reading;
use super::study::{Point, Study, Written, chart, grid};
use crate::Database;
use crate::deep::{day, number};
use crate::prices::columns::{self, change, close, drawdown, security, volume};
use crate::prices::{closes, first_close, last_close, opening, percent_from, returns};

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
    rows: Query,
    days: f64,
    /// How many closes make a year.
    year: f64,
}

impl Prices<'_> {
    fn select(&self, select: Select) -> Query {
        self.rows.clone().pipe(select)
    }

    fn volatility(&self) -> Expr {
        change().apply(Aggregate::Deviation) * Expr::number(self.year.sqrt())
    }

    fn figures(&self) -> [Output; 3] {
        [
            last_close().named("last close"),
            period_return().named("return"),
            self.volatility().named("volatility"),
        ]
    }
}

fn period_return() -> Expr {
    percent_from(opening(), last_close())
}

fn size_of_move() -> Expr {
    change().apply(RowFunction::Abs)
}

fn largest_moves(test: Expr) -> Select {
    Select::of([columns::day(), close(), change()])
        .keep([change().filled(), test])
        .sort_down(size_of_move())
}

impl<D: Database> Study<'_, D> {
    pub async fn of_prices(&self, quotes: &Quotes) -> Result<(), Failure> {
        let all = closes(&self.table.name, quotes, None);
        let ends = [Aggregate::Minimum, Aggregate::Maximum].map(|it| columns::day().apply(it));
        let mut busiest = Select::of([
            Expr::count_rows(),
            Expr::call(RowFunction::Elapsed(Elapsed::Days), ends.into()),
        ]);
        if quotes.security.is_some() {
            let traded = if quotes.volume.is_some() {
                (volume() * close()).sum()
            } else {
                Expr::count_rows()
            };
            busiest = busiest.group_by([security()]).sort_down(traded).first(1);
        }
        let [name @ .., days, span] = &self.row(all.clone().pipe(busiest)).await?[..] else {
            return Ok(());
        };
        self.context.take_queries();
        let chosen = name.first().map(ToString::to_string);
        let year = match 365.0 * (number(days) - 1.0) / number(span).max(1.0) {
            330.0.. => 365.0,
            120.0.. => 252.0,
            30.0.. => 52.0,
            8.0.. => 12.0,
            2.0.. => 4.0,
            _ => 1.0,
        };
        let prices = Prices {
            rows: returns(closes(&self.table.name, quotes, chosen.as_deref()), false),
            name: chosen
                .clone()
                .map_or(quotes.close.clone(), |it| format!("{} ({it})", quotes.close)),
            unit: quotes.unit.as_deref(),
            has_volume: quotes.volume.is_some(),
            days: number(days),
            year,
        };
        if let Some(name) = &chosen {
            self.keep(self.securities(returns(all, true), &prices, name).await)?;
        }
        self.keep(self.price_figures(&prices).await)?;
        self.keep(self.price_trend(&prices).await)?;
        self.keep(self.returns_by_period(&prices).await)?;
        let reading = |name, value, unit: Option<&str>| Reading {
            name,
            value,
            unit: unit.map(str::to_owned),
        };
        let rows = |select| prices.select(select);
        let mut readings = vec![reading(self.voice.tell("Return", &[]), change(), PERCENT)];
        readings.extend(quotes.volume.clone().map(|name| reading(name, volume(), None)));
        self.keep(self.distributions(&rows, &readings).await)?;
        readings.push(reading(self.voice.tell("Size of the move", &[]), size_of_move(), PERCENT));
        self.keep(self.correlations(&rows, &readings).await)?;
        self.keep(self.large_moves(&prices).await)?;
        self.keep(self.last_month(&prices).await)
    }

    fn percent(&self, cell: &asktab_protocol::Value) -> String {
        cell.as_f64().map_or("–".to_owned(), |it| self.voice.signed(it, PERCENT))
    }

    async fn securities(&self, rows: Query, prices: &Prices<'_>, chosen: &str) -> Written {
        let figures = prices
            .figures()
            .into_iter()
            .chain([drawdown().apply(Aggregate::Minimum).named("largest drawdown")]);
        let mut found = self
            .query(rows.pipe(Select::of(figures).group_by([security()]).sort_down(period_return())))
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
            (voice.tell("First close", &[]), first_close(), prices.unit),
            (voice.tell("Last close", &[]), last_close(), prices.unit),
            (voice.tell("Total return", &[]), period_return(), PERCENT),
            (voice.tell("Volatility, annualised", &[]), prices.volatility(), PERCENT),
            (voice.tell("Largest drawdown", &[]), drawdown().apply(Aggregate::Minimum), PERCENT),
        ];
        wanted.extend(prices.has_volume.then(|| {
            (voice.tell("Average volume", &[]), volume().apply(Aggregate::Average), None)
        }));
        let outputs = wanted.iter().map(|(name, figure, _)| figure.clone().named(name));
        let row = self.row(prices.select(Select::of(outputs))).await?;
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
        let voice = self.voice;
        let ends = Select::of([
            close().apply(Aggregate::Maximum).named("highest"),
            Expr::call(GroupFunction::AtMax, vec![columns::day(), close()]).named("highest on"),
            close().apply(Aggregate::Minimum).named("lowest"),
            Expr::call(GroupFunction::AtMin, vec![columns::day(), close()]).named("lowest on"),
        ]);
        let ends = self.row(prices.select(ends)).await?;
        let line = match prices.days <= MOST_POINTS {
            true => Select::of([columns::day(), close()]).sort_up(columns::day()),
            false => Select::of([
                columns::day().apply(Aggregate::Maximum).named("last day"),
                last_close().named("last close"),
            ])
            .group_by([columns::day().bucket(Grain::Month)]),
        };
        let points: Vec<Point> = self
            .query(prices.select(line))
            .await?
            .iter()
            .filter_map(|row| {
                row.last_chunk().map(|[day, close]| (voice.date(day), close.as_f64()))
            })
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
        let select =
            Select::of(prices.figures()).group_by([columns::day().bucket(grain).named("period")]);
        let rows = self.query(prices.select(select)).await?;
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
        let spread =
            Select::of([Aggregate::Average, Aggregate::Deviation].map(|it| change().apply(it)));
        let spread = self.row(prices.select(spread)).await?;
        let distance = (change() - Expr::number(number(&spread[0]))).apply(RowFunction::Abs);
        let is_unusual = Expr::compare(
            distance,
            Comparator::Greater,
            Expr::number(UNUSUAL * number(&spread[1])),
        );
        let mut rows = self.query(prices.select(largest_moves(is_unusual))).await?;
        let count = self.voice.number(rows.len() as f64);
        rows.truncate(10);
        let voice = self.voice;
        let sentence = match rows.first() {
            None => voice.tell("No return lies over three standard deviations from the mean.", &[]),
            Some(row) => self.leading(voice.tells(
                "Returns over three standard deviations from the mean: {0}. The largest is {1} ({2}).",
                &[&count, &self.percent(&row[2]), &voice.date(&row[0])],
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
        let latest =
            self.row(prices.select(Select::of([columns::day().apply(Aggregate::Maximum)]))).await?;
        let month =
            day(&latest[0]).and_then(|last| Some((last, Period::bucket(Grain::Month, last, 0)?)));
        let Some((last, month)) = month.map(|it| (it.0, columns::day().in_period(it.1))) else {
            return Ok(None);
        };
        let whole = Select::of([
            opening().named("before"),
            last_close().named("after"),
            period_return().named("return"),
        ]);
        let whole = self.row(prices.select(whole.keep([month.clone()]))).await?;
        let rows = self.query(prices.select(largest_moves(month).first(5))).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let (voice, [before, after]) =
            (self.voice, [0, 1].map(|at| self.shown(&whole[at], prices.unit)));
        let sentences = [
            self.leading(voice.tells(
                "In the last month ({0}) it went from {1} to {2}, a return of {3}.",
                &[&self.period_name(Grain::Month, last), &before, &after, &self.percent(&whole[2])],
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
