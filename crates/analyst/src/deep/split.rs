//! A change in money as the effects of volume, mix, price and cost, which add up to it.
//!
//! Volume is the change in units at the earlier average. Price and cost are each product's own
//! change, on the later units. Mix is the rest: the shift between products, new ones included.

use asktab_protocol::{ChartKind, Query, Value};
use asktab_resolver::inquiry::Subject;
use asktab_resolver::inquiry::columns::{REVENUE, TOP, UNITS};
use asktab_sql::{quote_name, quote_text};

use super::bench::{Bench, Finding, Stop, chart, during, number, summable};
use super::cubes::within;
use super::periods::Pair;
use crate::{Answer, Database};

impl<D: Database> Bench<'_, D> {
    /// `None` where the table has neither units nor costs. `goods` is the dimension that prices go by.
    pub(super) async fn split(
        &self,
        subject: &Subject,
        pair: Pair,
        goods: Option<&str>,
        segment: Option<&[(String, Value)]>,
    ) -> Result<Option<Finding>, Stop> {
        if !subject.has_units && !subject.has_cost {
            return Ok(None);
        }
        let revenue = if subject.has_cost { REVENUE } else { TOP };
        // With no units, revenue stands in for them, and the price is always 1.
        let units = if subject.has_units { UNITS } else { REVENUE };
        let columns = [
            ("units", units.to_owned()),
            ("revenue", revenue.to_owned()),
            ("cost", format!("{revenue} - {TOP}")),
        ];
        let sums = columns.iter().flat_map(|(name, expr)| {
            [(pair.base, 0), (pair.period, 1)].map(|(period, n)| {
                format!("coalesce(sum({expr}) FILTER (WHERE {}), 0) AS {name}{n}", during(period))
            })
        });
        let rows = summable(
            subject,
            &format!("({}) AND {}", pair.either(), segment.map_or("TRUE".to_owned(), within)),
            "",
        );
        let grouping = goods.map(|it| format!("GROUP BY {}", quote_name(it))).unwrap_or_default();
        let moved = |what: &str| {
            format!("coalesce(sum(units1 * ({what}1 / units1 - {what}0 / units0)), 0)")
        };
        let totals = format!(
            "SELECT sum(revenue0 - cost0) AS figure0, sum(revenue1 - cost1) AS figure1, sum(revenue0) AS sales0, sum(revenue1) AS sales1, \
             coalesce(sum(units1) / sum(units0) - 1, 0) AS growth, {} AS dearer, {} AS costlier \
             FROM (SELECT {} FROM {rows} {grouping})",
            moved("revenue"),
            moved("cost"),
            sums.collect::<Vec<_>>().join(", ")
        );
        let is_margin = subject.bottom.is_some();
        let [change, volume, price, cost] = match is_margin {
            false => ["figure1 - figure0", "growth * figure0", "dearer", "-costlier"],
            true => [
                "100 * (figure1 / sales1 - figure0 / sales0)",
                "0",
                "100 * (figure1 / sales1 - (figure1 - dearer) / (sales1 - dearer))",
                "-100 * costlier / (sales1 - dearer)",
            ],
        };
        let mix = format!("({change}) - ({volume}) - ({price}) - ({cost})");
        let effects = [
            (
                if subject.has_units { "volume_effect" } else { "revenue_effect" },
                volume,
                !is_margin,
            ),
            ("mix_effect", &mix, true),
            ("price_effect", price, subject.has_units),
            ("cost_effect", cost, subject.has_cost),
            ("total", change, true),
        ];
        let effects: Vec<_> = effects.into_iter().filter(|it| it.2).zip(1..).collect();
        let labels: Vec<String> = effects
            .iter()
            .map(|((name, ..), n)| format!("({n}, {})", quote_text(&self.say(name, &[]))))
            .collect();
        let amounts: String =
            effects.iter().map(|((_, expr, _), n)| format!(" WHEN {n} THEN {expr}")).collect();
        let [effect, amount] =
            ["effect", "amount_of_change"].map(|it| quote_name(&self.say(it, &[])));
        let sql = format!(
            "SELECT label AS {effect}, round(CAST(CASE place{amounts} END AS DOUBLE), 6) AS {amount} \
             FROM ({totals}) CROSS JOIN (VALUES {}) AS effects (place, label) ORDER BY place",
            labels.join(", ")
        );
        let result = self.run(Query::new(sql)).await?;
        let Some((total, parts)) =
            result.head.split_last().filter(|(total, _)| total[1] != Value::Null)
        else {
            return Ok(None);
        };
        let listed: Vec<String> = parts
            .iter()
            .map(|row| format!("{} {}", row[0], self.signed(subject, number(&row[1]))))
            .collect();
        let answer = Answer {
            text: self.say(
                "split_sentence",
                &[&self.signed(subject, number(&total[1])), &listed.join("; ")],
            ),
            reading: Some(segment.map_or(subject.name.clone(), |it| {
                format!("{}, {}", subject.name, self.segment(it))
            })),
            chart: Some(chart(ChartKind::Waterfall, &result, &[1])),
            result: Some(result),
            ..Answer::default()
        };
        let legend = match segment {
            None => {
                "1 effect (volume, mix, price, cost, and last the total), 2 its part of the change"
            }
            Some(_) => "the same effects, within the first segment alone",
        };
        Ok(Some(self.found(answer, legend)))
    }

    /// The largest effect that goes the way of `change`.
    pub fn main_effect(&self, subject: &Subject, split: &Finding, change: f64) -> Option<String> {
        let (_, effects) = split.answer.result.as_ref()?.head.split_last()?;
        let push = |row: &&Vec<Value>| number(&row[1]) * change.signum();
        let main = effects
            .iter()
            .filter(|row| push(row) > 0.0)
            .max_by(|a, b| push(a).total_cmp(&push(b)))?;
        Some(self.say("mostly", &[&main[0].to_string(), &self.signed(subject, number(&main[1]))]))
    }
}
