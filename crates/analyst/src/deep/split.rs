//! A change in money as the effects of volume, mix, price and cost, which add up to it.
//!
//! Volume is the change in units at the earlier average. Price and cost are each product's own
//! change, on the later units. Mix is the rest: the shift between products, new ones included.

use asktab_protocol::{ChartKind, ColumnType, Row, Value};
use asktab_query::{Expr, Select};

use super::analysis::{Aim, Analysis};
use super::metric::Metric;
use super::periods::Pair;
use super::query_context::{Finding, QueryContext, Stop, chart, figure, number, worked_out};
use crate::{Answer, Database};

/// One product's totals, in the earlier and the later period.
struct Goods {
    units: [f64; 2],
    revenue: [f64; 2],
    figure: [f64; 2],
}

/// The change, and the parts of it that are volume, price and cost.
fn effects(all: &[Goods], is_margin: bool) -> [f64; 4] {
    let total =
        |of: fn(&Goods) -> [f64; 2]| [0, 1].map(|at| all.iter().map(|it| of(it)[at]).sum::<f64>());
    let moved = |of: fn(&Goods) -> [f64; 2]| {
        let each =
            all.iter().map(|it| it.units[1] * (of(it)[1] / it.units[1] - of(it)[0] / it.units[0]));
        each.filter(|it| it.is_finite()).sum::<f64>()
    };
    let (units, sales, [before, after]) =
        (total(|it| it.units), total(|it| it.revenue), total(|it| it.figure));
    let (dearer, costlier) =
        (moved(|it| it.revenue), moved(|it| [0, 1].map(|at| it.revenue[at] - it.figure[at])));
    if is_margin {
        let at_old_prices = sales[1] - dearer;
        let price = after / sales[1] - (after - dearer) / at_old_prices;
        return [after / sales[1] - before / sales[0], 0.0, price, -costlier / at_old_prices];
    }
    let growth = Some(units[1] / units[0] - 1.0).filter(|it| it.is_finite()).unwrap_or(0.0);
    [after - before, growth * before, dearer, -costlier]
}

impl<D: Database> QueryContext<'_, D> {
    /// `None` where the table has neither units nor costs. `goods` is the dimension that prices go by.
    pub(super) async fn split(
        &self,
        metric: &Metric,
        pair: Pair,
        goods: Option<&str>,
        segment: &[(String, Value)],
    ) -> Result<Option<Finding>, Stop> {
        let [revenue, units] = [&metric.revenue, &metric.units].map(|it| it.clone().map(Expr::sum));
        let (has_cost, has_units, top) =
            (revenue.is_some(), units.is_some(), metric.figure.top.whole.clone());
        // With no units, revenue stands in for them, and the price is always 1.
        let Some(units) = units.or(revenue.clone()) else { return Ok(None) };
        let totals =
            [("units", units), ("revenue", revenue.unwrap_or(top.clone())), ("figure", top)];
        let sums = totals.iter().flat_map(|(name, total)| {
            let [before, after] = pair.sides(metric, total);
            [before.named(format!("{name} before")), after.named(format!("{name} after"))]
        });
        let tests = [pair.either(metric)]
            .into_iter()
            .chain((!segment.is_empty()).then(|| metric.within(segment)));
        let source = self
            .run(
                &metric
                    .query(Select::of(sums).group_by(goods.map(|it| metric.dimension(it))), tests),
            )
            .await?;
        let totals = |row: &Row| {
            let [units, revenue, figure] =
                [6, 4, 2].map(|back| [0, 1].map(|at| number(&row[row.len() - back + at])));
            Goods { units, revenue, figure }
        };
        let is_margin = metric.figure.bottom.is_some();
        let [change, volume, price, cost] =
            effects(&Vec::from_iter(source.head.iter().map(totals)), is_margin)
                .map(|it| it * metric.figure.scale);
        if !change.is_finite() {
            return Ok(None);
        }
        let effects = [
            (if has_units { "volume_effect" } else { "revenue_effect" }, volume, !is_margin),
            ("mix_effect", change - volume - price - cost, true),
            ("price_effect", price, has_units),
            ("cost_effect", cost, has_cost),
            ("total", change, true),
        ];
        // Adding 0 turns a negative zero into a plain one.
        let rows =
            Vec::from_iter(effects.into_iter().filter(|it| it.2).map(|(name, amount, _)| {
                vec![Value::Text(self.say(name, &[])), figure((amount * 1e6).round() / 1e6 + 0.0)]
            }));
        let listed = rows[..rows.len() - 1]
            .iter()
            .map(|row| format!("{} {}", row[0], self.signed(metric, number(&row[1]))));
        let text = self.say(
            "split_sentence",
            &[&self.signed(metric, change), &Vec::from_iter(listed).join("; ")],
        );
        let columns = [("effect", ColumnType::Text), ("amount_of_change", ColumnType::Number)];
        let result = worked_out(
            &source,
            columns.map(|(name, kind)| (self.say(name, &[]), kind)).into(),
            rows,
        );
        let (base, period, goods) = (pair.base, pair.period, goods.map(str::to_owned));
        let aim = Aim::Effects { base, period, goods, segment: segment.to_vec() };
        let answer = Answer {
            text,
            analysis: Some(Analysis { subject: metric.subject.clone(), aim }),
            reading: Some(match segment {
                [] => metric.name.clone(),
                _ => format!("{}, {}", metric.name, self.segment(segment)),
            }),
            chart: Some(chart(ChartKind::Waterfall, &result, &[1])),
            result: Some(result),
            ..Answer::default()
        };
        let legend = match segment {
            [] => {
                "1 effect (volume, mix, price, cost, and last the total), 2 its part of the change"
            }
            _ => "the same effects, within the first segment alone",
        };
        Ok(Some(self.found(answer, legend)))
    }

    /// The largest effect that goes the way of `change`.
    pub fn main_effect(&self, metric: &Metric, split: &Finding, change: f64) -> Option<String> {
        let (_, effects) = split.answer.result.as_ref()?.head.split_last()?;
        let push = |row: &&Vec<Value>| number(&row[1]) * change.signum();
        let main = effects
            .iter()
            .filter(|row| push(row) > 0.0)
            .max_by(|a, b| push(a).total_cmp(&push(b)))?;
        Some(self.say("mostly", &[&main[0].to_string(), &self.signed(metric, number(&main[1]))]))
    }
}
