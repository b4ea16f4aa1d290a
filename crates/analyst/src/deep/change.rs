//! `compare_periods` and `explain_change`: a change in parts that add up to it.

use asktab_protocol::{ChartKind, Query, ResultSet, Value};
use asktab_resolver::inquiry::columns::{BOTTOM, TOP};
use asktab_resolver::inquiry::{Comparison, Part, Subject};
use asktab_sql::{quote_name, quote_text};

use super::Driver;
use super::bench::{Bench, Outcome, Stop, chart, during, number, scale, summable};
use super::cubes::{Segment, within};
use super::periods::Pair;
use crate::{Answer, Database};

const LEGEND: &str = "1 segment, 2 earlier period, 3 later period, 4 its part of the change";
/// A period with fewer rows has no segment that could be told from noise.
const LEAST_ROWS: f64 = 20.0;
const MOST_BARS: u64 = 25;

impl<D: Database> Bench<'_, D> {
    pub async fn compare(&self, subject: &Subject, wanted: &Comparison) -> Outcome {
        let (pair, notes) = self.pair(subject, wanted, &self.coverage(subject).await?).await?;
        let blank = quote_text(&self.word("blank_label", &[]));
        let label = subject
            .dimensions
            .first()
            .map(|it| format!("coalesce(CAST({} AS TEXT), {blank})", quote_name(it)));
        let parts = self.parts(subject, pair, label.as_deref(), "\"#part\"", "4").await?;
        let text = self.movement(subject, pair, &parts, wanted.premise);
        Ok(vec![self.found(Answer { text, notes, ..self.waterfall(subject, parts) }, LEGEND)])
    }

    pub async fn explain(&self, subject: &Subject, wanted: &Comparison) -> Outcome {
        let data = self.coverage(subject).await?;
        let (pair, mut notes) = self.pair(subject, wanted, &data).await?;
        let rows = [pair.base, pair.period].map(|it| data.rows_in(it));
        if rows[0].max(rows[1]) < LEAST_ROWS && !subject.dimensions.is_empty() {
            let [base, period] = [pair.base, pair.period].map(|it| self.period(it));
            return self
                .lacks("few_rows", &[&rows[0].to_string(), &base, &rows[1].to_string(), &period]);
        }
        let search = self.search(subject, pair, rows[0] + rows[1]).await?;
        let rose = self.growth(subject, pair).await? > 0.0;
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
        let parts = self.driven_parts(subject, pair, &found).await?;
        let change = number(&parts.head[parts.head.len() - 1][3]);
        let driver = |(segment, impact): &(Segment, f64)| {
            let row =
                parts.head.iter().find(|row| row[0].as_str() == Some(&self.segment(segment)))?;
            Some((
                is_against(*impact),
                Driver { segment: segment.clone(), change: number(&row[3]) },
            ))
        };
        let (against, drivers): (Vec<_>, Vec<_>) =
            found.iter().filter_map(driver).partition(|it| it.0);
        let [against, drivers] =
            [against, drivers].map(|all| Vec::from_iter(all.into_iter().map(|it| it.1)));
        let warnings = Vec::from_iter(self.large_row(subject, pair, change).await?);
        let mut lead = self.found(Answer::default(), LEGEND);

        let goods = search.goods.as_deref();
        let whole = self.split(subject, pair, goods, None).await?;
        let own = match drivers.first() {
            Some(first) => self.split(subject, pair, goods, Some(&first.segment)).await?,
            None => None,
        };
        let listed = |all: &[Driver]| {
            all.iter()
                .map(|it| {
                    format!("{} ({})", self.segment(&it.segment), self.signed(subject, it.change))
                })
                .collect::<Vec<_>>()
                .join("; ")
        };
        let mut text = vec![self.movement(subject, pair, &parts, wanted.premise)];
        text.push(match drivers.first() {
            Some(first) => self.say(
                "first_driver",
                &[&self.segment(&first.segment), &self.signed(subject, first.change)],
            ),
            None if subject.dimensions.is_empty() => self.say("no_segments", &[]),
            None => self.say("no_driver", &[]),
        });
        text.extend(
            own.as_ref()
                .zip(drivers.first())
                .and_then(|(split, first)| self.main_effect(subject, split, first.change)),
        );
        text.extend(
            (drivers.len() > 1).then(|| self.say("other_drivers", &[&listed(&drivers[1..])])),
        );
        text.extend((!against.is_empty()).then(|| self.say("against", &[&listed(&against)])));
        text.extend(whole.as_ref().filter(|_| drivers.is_empty()).map(|it| it.answer.text.clone()));
        notes.extend((!drivers.is_empty()).then(|| self.say("no_cause", &[])));
        let mut shown = self.waterfall(subject, parts);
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

    async fn driven_parts(
        &self,
        subject: &Subject,
        pair: Pair,
        found: &[(Segment, f64)],
    ) -> Result<ResultSet, Stop> {
        let case =
            |branches: String, otherwise: String| format!("CASE {branches}ELSE {otherwise} END");
        let places = found
            .iter()
            .zip(1..)
            .map(|((segment, _), n)| format!("WHEN {} THEN {n} ", within(segment)));
        let labels = found.iter().zip(1..).map(|((segment, _), n)| {
            format!("WHEN \"#part\" = {n} THEN {} ", quote_text(&self.segment(segment)))
        });
        let part =
            (!found.is_empty()).then(|| case(places.collect(), (found.len() + 1).to_string()));
        let label = case(labels.collect(), quote_text(&self.say("everything_else", &[])));
        self.parts(subject, pair, part.as_deref(), &label, "\"#part\"").await
    }

    /// A row for each value of `part`, and last their total. A part's share of a ratio's change is
    /// how much further it pulls the ratio from where that was, so the shares add up too.
    async fn parts(
        &self,
        subject: &Subject,
        pair: Pair,
        part: Option<&str>,
        label: &str,
        order: &str,
    ) -> Result<ResultSet, Stop> {
        let sums = [(TOP, "figure"), (BOTTOM, "per")]
            .into_iter()
            .take(1 + usize::from(subject.bottom.is_some()));
        let sums = sums.flat_map(|(column, name)| {
            [(pair.base, "before"), (pair.period, "after")].map(|(period, when)| {
                format!(
                    "coalesce(sum({column}) FILTER (WHERE {}), 0) AS {name}_{when}",
                    during(period)
                )
            })
        });
        let (sums, rows) = (
            sums.collect::<Vec<_>>().join(", "),
            summable(subject, &pair.either(), &during(pair.period)),
        );
        let total = quote_text(&self.say("total", &[]));
        let (summed, label, order) = match part {
            Some(part) => (
                format!(
                    "SELECT \"#part\", {sums} FROM (SELECT *, {part} AS \"#part\" FROM {rows}) GROUP BY ROLLUP(\"#part\")"
                ),
                format!("CASE WHEN \"#part\" IS NULL THEN {total} ELSE {label} END"),
                format!("ORDER BY \"#part\" IS NULL, {order}"),
            ),
            None => (format!("SELECT {sums} FROM {rows}"), total, String::new()),
        };
        let figures = match subject.bottom {
            None => {
                ["figure_before", "figure_after", "figure_after - figure_before"].map(str::to_owned)
            }
            Some(_) => {
                let whole = |name: &str| {
                    part.map_or(name.to_owned(), |_| {
                        format!("first_value({name}) OVER (ORDER BY \"#part\" IS NULL DESC)")
                    })
                };
                let was = format!("{} / {}", whole("figure_before"), whole("per_before"));
                let pull = |when: &str| {
                    format!(
                        "(figure_{when} - {was} * per_{when}) / {}",
                        whole(&format!("per_{when}"))
                    )
                };
                [
                    "figure_before / per_before".to_owned(),
                    "figure_after / per_after".to_owned(),
                    format!("({} - {})", pull("after"), pull("before")),
                ]
                .map(|it| format!("{} * {it}", scale(subject)))
            }
        };
        // A count of different things was summed in fractions.
        let is_count = subject.top == Part::Distinct && subject.bottom.is_none();
        let figures = figures.map(|it| if is_count { format!("round({it}, 3)") } else { it });
        let names = [
            self.say("segment", &[]),
            self.period(pair.base),
            self.period(pair.period),
            self.say("amount_of_change", &[]),
        ];
        let outputs = [label]
            .into_iter()
            .chain(figures)
            .zip(names)
            .map(|(expr, name)| format!("{expr} AS {}", quote_name(&name)));
        let parts = self
            .run_whole(format!(
                "SELECT {} FROM ({summed}) {order}",
                outputs.collect::<Vec<_>>().join(", ")
            ))
            .await?;
        match parts.head.last() {
            Some(total) if total[3] != Value::Null && parts.head.len() <= ResultSet::HEAD_ROWS => {
                Ok(parts)
            }
            _ => Err(Stop::Lacks(self.word("no_rows", &[]))),
        }
    }

    fn waterfall(&self, subject: &Subject, parts: ResultSet) -> Answer {
        let chart = (2..=MOST_BARS)
            .contains(&parts.row_count)
            .then(|| chart(ChartKind::Waterfall, &parts, &[3]));
        let units = vec![
            None,
            subject.unit.clone(),
            subject.unit.clone(),
            subject.unit.clone().filter(|it| it != "%"),
        ];
        Answer { chart, units, result: Some(parts), ..Answer::default() }
    }

    /// How the total moved, after a correction where the question had it the wrong way.
    fn movement(
        &self,
        subject: &Subject,
        pair: Pair,
        parts: &ResultSet,
        premise: Option<bool>,
    ) -> String {
        let total = &parts.head[parts.head.len() - 1];
        let [before, after, change] = [1, 2, 3].map(|at| number(&total[at]));
        let has_moved = change.abs() > 1e-9 * before.abs();
        let correction = premise.filter(|rose| !has_moved || *rose != (change > 0.0));
        let mut by = self.size_of_change(subject, change);
        if before > 0.0 && subject.unit.as_deref() != Some("%") {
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
                &subject.name,
                &self.period(pair.base),
                &self.period(pair.period),
                &self.figure(subject, before),
                &self.figure(subject, after),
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
        subject: &Subject,
        pair: Pair,
        change: f64,
    ) -> Result<Option<String>, Stop> {
        if subject.bottom.is_some() || subject.top == Part::Distinct {
            return Ok(None);
        }
        let sql = format!(
            "SELECT max(abs({TOP})) AS largest, avg(abs({TOP})) AS usual FROM {}",
            summable(subject, &pair.either(), "")
        );
        let sizes = self.run(Query::new(sql)).await?.head.concat();
        let (largest, usual) = (number(&sizes[0]), number(&sizes[1]));
        Ok((largest > 0.25 * change.abs() && largest > 30.0 * usual)
            .then(|| self.say("one_large_row", &[&self.figure(subject, largest)])))
    }
}
