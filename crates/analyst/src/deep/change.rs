//! `compare_periods` and `explain_change`: a change in parts that add up to it.

use asktab_protocol::{ChartKind, ResultSet, Value};
use asktab_query::{Expr, GroupFunction, RowFunction, Select};
use asktab_semantic::{Aggregate, Comparator};

use super::Driver;
use super::analysis::{Comparison, Segment};
use super::metric::Metric;
use super::periods::Pair;
use super::query_context::{Outcome, QueryContext, Stop, chart, number};
use crate::{Answer, Database};

const LEGEND: &str = "1 segment, 2 earlier period, 3 later period, 4 its part of the change";
/// A period with fewer rows has no segment that could be told from noise.
const LEAST_ROWS: f64 = 20.0;
const MOST_BARS: u64 = 25;

/// How the rows are parted.
enum Parting {
    None,
    /// By a text, with the largest fall first.
    Labels(Expr),
    /// A row is in the first part whose test it passes, or else in a last one.
    Tests(Vec<(Expr, String)>),
}

impl<D: Database> QueryContext<'_, D> {
    pub async fn compare(&self, metric: &Metric, wanted: &Comparison) -> Outcome {
        let (pair, notes) = self.pair(metric, wanted, &self.coverage(metric).await?).await?;
        let blank = Expr::literal(&*self.word("blank_label", &[]));
        let named = metric.dimensions.first().filter(|_| metric.names_dimensions);
        let label = named.map(|it| it.column.clone().apply(RowFunction::Text).or_else(blank));
        let parts = self.parts(metric, pair, label.map_or(Parting::None, Parting::Labels)).await?;
        let text = self.movement(metric, pair, &parts, wanted.premise);
        Ok(vec![self.found(Answer { text, notes, ..self.waterfall(metric, parts) }, LEGEND)])
    }

    pub async fn explain(&self, metric: &Metric, wanted: &Comparison) -> Outcome {
        let data = self.coverage(metric).await?;
        let (pair, mut notes) = self.pair(metric, wanted, &data).await?;
        let rows = [pair.base, pair.period].map(|it| data.rows_in(it));
        if rows[0].max(rows[1]) < LEAST_ROWS && !metric.dimensions.is_empty() {
            let [base, period] = [pair.base, pair.period].map(|it| self.period(it));
            return self
                .lacks("few_rows", &[&rows[0].to_string(), &base, &rows[1].to_string(), &period]);
        }
        let search = self.search(metric, pair, rows[0] + rows[1]).await?;
        let rose = self.growth(metric, pair).await? > 0.0;
        // What worked against a change is no reason for it, unless that is what was asked about.
        let is_against = |impact: f64| (impact > 0.0) != rose && wanted.premise == Some(rose);
        let weight = |impact: f64| impact.abs() * if (impact > 0.0) == rose { 2.0 } else { 1.0 };
        let mut found = search.found;
        found.sort_by(|a, b| {
            is_against(a.1).cmp(&is_against(b.1)).then(weight(b.1).total_cmp(&weight(a.1)))
        });
        // A segment within a wider one goes first, or the wider would leave it no rows.
        for at in 1..found.len() {
            if let Some(wider) = found[..at]
                .iter()
                .position(|(wider, _)| wider.iter().all(|it| found[at].0.contains(it)))
            {
                found[wider..=at].rotate_right(1);
            }
        }
        let segments = Vec::from_iter(found.iter().map(|it| it.0.clone()));
        let drivers = self.set_apart(metric, pair, segments).await?;
        let tests =
            Vec::from_iter(drivers.iter().map(|it| (metric.within(&it.segment), self.label(it))));
        let parting = if tests.is_empty() { Parting::None } else { Parting::Tests(tests) };
        let parts = self.parts(metric, pair, parting).await?;
        let change = number(&parts.head[parts.head.len() - 1][3]);
        let measured = |(driver, (_, impact)): (Driver, &(Segment, f64))| {
            let row =
                parts.head.iter().find(|row| row[0].as_str() == Some(&self.label(&driver)))?;
            Some((is_against(*impact), Driver { change: number(&row[3]), ..driver }))
        };
        let (against, drivers): (Vec<_>, Vec<_>) =
            drivers.into_iter().zip(&found).filter_map(measured).partition(|it| it.0);
        let [against, drivers] =
            [against, drivers].map(|all| Vec::from_iter(all.into_iter().map(|it| it.1)));
        let warnings = Vec::from_iter(self.large_row(metric, pair, change).await?);
        let mut lead = self.found(Answer::default(), LEGEND);

        let goods = search.goods.as_deref();
        let whole = self.split(metric, pair, goods, &[]).await?;
        // The effects within a segment are of all its rows.
        let own = match drivers.first().filter(|it| it.without.is_empty()) {
            Some(first) => self.split(metric, pair, goods, &first.segment).await?,
            None => None,
        };
        let listed = |all: &[Driver]| {
            all.iter()
                .map(|it| format!("{} ({})", self.label(it), self.signed(metric, it.change)))
                .collect::<Vec<_>>()
                .join("; ")
        };
        let mut text = vec![self.movement(metric, pair, &parts, wanted.premise)];
        text.push(match drivers.first() {
            Some(first) => {
                self.say("first_driver", &[&self.label(first), &self.signed(metric, first.change)])
            }
            None if metric.dimensions.is_empty() => self.say("no_segments", &[]),
            None => self.say("no_driver", &[]),
        });
        text.extend(
            own.as_ref()
                .zip(drivers.first())
                .and_then(|(split, first)| self.main_effect(metric, split, first.change)),
        );
        text.extend(
            (drivers.len() > 1).then(|| self.say("other_drivers", &[&listed(&drivers[1..])])),
        );
        text.extend((!against.is_empty()).then(|| self.say("against", &[&listed(&against)])));
        text.extend(whole.as_ref().filter(|_| drivers.is_empty()).map(|it| it.answer.text.clone()));
        notes.extend((!drivers.is_empty()).then(|| self.say("no_cause", &[])));
        let mut shown = self.waterfall(metric, parts);
        // With no segment to draw, the effects are drawn.
        if let Some(split) = whole.as_ref().filter(|_| shown.chart.is_none()) {
            (shown.chart, shown.chart_rows) =
                (split.answer.chart.clone(), split.answer.result.clone());
        }
        let (status, language) = (lead.answer.status, self.language);
        lead.answer = Answer {
            status,
            language,
            text: self.sentences(text),
            notes,
            warnings,
            drivers: Some(drivers),
            ..shown
        };
        Ok([lead].into_iter().chain(whole).chain(own).collect())
    }

    /// The segments as drivers, each with the earlier ones that have some of its rows.
    async fn set_apart(
        &self,
        metric: &Metric,
        pair: Pair,
        segments: Vec<Segment>,
    ) -> Result<Vec<Driver>, Stop> {
        let pairs = Vec::from_iter(
            (0..segments.len()).flat_map(|own| (0..own).map(move |other| [own, other])),
        );
        let mut drivers = Vec::from_iter(
            segments.iter().map(|it| Driver { segment: it.clone(), ..Driver::default() }),
        );
        if pairs.is_empty() {
            return Ok(drivers);
        }
        let counts = pairs.iter().map(|both| {
            let tests = both.map(|it| metric.within(&segments[it]));
            let name = format!("rows in {} and {}", both[1] + 1, both[0] + 1);
            tests.into_iter().fold(Expr::count_rows(), Expr::among).named(name)
        });
        let shared =
            self.run(&metric.query(Select::of(counts), [pair.either(metric)])).await?.head.concat();
        for ([own, other], _) in pairs.into_iter().zip(shared).filter(|it| number(&it.1) > 0.0) {
            drivers[own].without.push(segments[other].clone());
        }
        Ok(drivers)
    }

    fn label(&self, driver: &Driver) -> String {
        let others = driver.without.iter().map(|it| self.segment(it));
        match others.reduce(|all, next| self.say("both_segments", &[&all, &next])) {
            Some(others) => self.say("segment_without", &[&self.segment(&driver.segment), &others]),
            None => self.segment(&driver.segment),
        }
    }

    /// A row for each part, and last their total. A part's share of a ratio's change is how much
    /// further it pulls the ratio from where that was, so the shares add up too.
    async fn parts(
        &self,
        metric: &Metric,
        pair: Pair,
        parting: Parting,
    ) -> Result<ResultSet, Stop> {
        let (figure, either) = (&metric.figure, pair.either(metric));
        let names = [
            self.say("segment", &[]),
            self.period(pair.base),
            self.period(pair.period),
            self.say("amount_of_change", &[]),
        ];
        let headed = |cells: [Expr; 4]| {
            Select::of(cells.into_iter().zip(&names).map(|(it, name)| it.named(name)))
        };
        let [before, after] = pair.sides(metric, &figure.whole());
        let whole = [before.clone(), after.clone(), after - before];
        let total = Expr::literal(&*self.say("total", &[]));

        let additive = |it| metric.additive(it, &either, &metric.during(pair.period)).whole;
        let [before, after] = pair.sides(metric, &additive(&figure.top));
        let own = match figure.bottom.as_ref().map(|it| pair.sides(metric, &additive(it))) {
            // A count of different things was summed in fractions.
            None if figure.top.is_distinct => [before.clone(), after.clone(), after - before]
                .map(|it| Expr::call(RowFunction::Round, vec![it, Expr::number(3.0)])),
            None => [before.clone(), after.clone(), after - before],
            Some([per_before, per_after]) => {
                let overall = |it: &Expr| it.clone().apply(GroupFunction::Overall);
                let was = overall(&before) / overall(&per_before);
                // Dividing by 1 puts a percent on the scale that it has in the quotients.
                let pull = |top: &Expr, per: &Expr| {
                    (top.clone() / Expr::number(1.0) - was.clone() * per.clone()) / overall(per)
                };
                let change = pull(&after, &per_after) - pull(&before, &per_before);
                [before / per_before, after / per_after, change].map(|it| figure.scaled(it))
            }
        };
        let [part, is_total] = ["part", "is total"].map(Expr::column);
        let cells = ["before", "after", "change"];
        let (key, last_key, label, order) = match parting {
            Parting::None => {
                let [before, after, change] = whole;
                return self
                    .checked_parts(&metric.query(headed([total, before, after, change]), [either]))
                    .await;
            }
            Parting::Labels(label) => (label, total.clone(), part.clone(), Expr::column("change")),
            Parting::Tests(tests) => {
                let place = |at: usize| Expr::number(at as f64 + 1.0);
                let rest = (place(tests.len()), Expr::literal(&*self.say("everything_else", &[])));
                let last_key = place(tests.len() + 1);
                let (key, label) =
                    tests.into_iter().enumerate().rfold(rest, |(key, label), (at, (test, own))| {
                        let is_it = Expr::compare(part.clone(), Comparator::Equal, place(at));
                        (test.choose(place(at), key), is_it.choose(Expr::literal(&*own), label))
                    });
                (key, last_key, label, part.clone())
            }
        };
        let flagged = |figures: [Expr; 3], is_total: bool| {
            let named = figures.into_iter().zip(cells).map(|(it, name)| it.named(name));
            named.chain([Expr::Literal(Value::Bool(is_total)).named("is total")])
        };
        let each = Select::of(flagged(own, false)).group_by([key.named("part")]);
        let all = Select::of([last_key.named("part")].into_iter().chain(flagged(whole, true)));
        let [before, after, change] = cells.map(Expr::column);
        let shown = headed([is_total.clone().choose(total, label), before, after, change])
            .sort_up(is_total)
            .sort_up(order);
        let query = metric.query(each, [either.clone()]).union(metric.query(all, [either]));
        self.checked_parts(&query.pipe(shown)).await
    }

    async fn checked_parts(&self, query: &asktab_query::Query) -> Result<ResultSet, Stop> {
        let parts = self.run(query).await?;
        match parts.head.last() {
            Some(total) if total[3] != Value::Null && parts.head.len() <= ResultSet::HEAD_ROWS => {
                Ok(parts)
            }
            _ => Err(Stop::Lacks(self.word("no_rows", &[]))),
        }
    }

    fn waterfall(&self, metric: &Metric, parts: ResultSet) -> Answer {
        let chart = (2..=MOST_BARS)
            .contains(&parts.row_count)
            .then(|| chart(ChartKind::Waterfall, &parts, &[3]));
        let units = vec![
            None,
            metric.unit.clone(),
            metric.unit.clone(),
            metric.unit.clone().filter(|it| it != "%"),
        ];
        Answer { chart, units, result: Some(parts), ..Answer::default() }
    }

    /// How the total moved, after a correction where the question had it the wrong way.
    fn movement(
        &self,
        metric: &Metric,
        pair: Pair,
        parts: &ResultSet,
        premise: Option<bool>,
    ) -> String {
        let total = &parts.head[parts.head.len() - 1];
        let [before, after, change] = [1, 2, 3].map(|at| number(&total[at]));
        let has_moved = change.abs() > 1e-9 * before.abs();
        let correction = premise.filter(|rose| !has_moved || *rose != (change > 0.0));
        let mut by = self.size_of_change(metric, change);
        if before > 0.0 && metric.unit.as_deref() != Some("%") {
            by += &format!(" ({})", self.percent(change.abs() / before));
        }
        let template = if !has_moved {
            "held"
        } else if change > 0.0 {
            "rose"
        } else {
            "fell"
        };
        let said = self.say(
            template,
            &[
                &metric.name,
                &self.period(pair.base),
                &self.period(pair.period),
                &self.figure(metric, before),
                &self.figure(metric, after),
                &by,
            ],
        );
        self.sentences(
            correction
                .map(|rose| self.say(if rose { "did_not_rise" } else { "did_not_fall" }, &[]))
                .into_iter()
                .chain([said]),
        )
    }

    /// One row can make a change that no segment explains.
    async fn large_row(
        &self,
        metric: &Metric,
        pair: Pair,
        change: f64,
    ) -> Result<Option<String>, Stop> {
        if !metric.figure.is_sum() {
            return Ok(None);
        }
        let size = metric.figure.top.size().apply(RowFunction::Abs);
        let sizes = [(Aggregate::Maximum, "largest"), (Aggregate::Average, "usual")];
        let select = Select::of(sizes.map(|(it, name)| size.clone().apply(it).named(name)));
        let sizes = self.run(&metric.query(select, [pair.either(metric)])).await?.head.concat();
        let (largest, usual) = (number(&sizes[0]), number(&sizes[1]));
        Ok((largest > 0.25 * change.abs() && largest > 30.0 * usual)
            .then(|| self.say("one_large_row", &[&self.figure(metric, largest)])))
    }
}
