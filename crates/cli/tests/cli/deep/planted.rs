//! Seeded tables with one known cause, or none. `ASKTAB_TRIALS` sets how many of each.

use std::collections::BTreeMap;
use std::fmt::Write;

use chrono::{Datelike, Days, NaiveDate};
use oorandom::Rand32;

use super::desk;

const DIMENSIONS: [&str; 4] = ["Region", "Category", "Channel", "Segment"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Cause {
    Collapse,
    Surge,
    Intersection,
    CostRise,
    PriceCut,
}

struct Shop {
    random: Rand32,
    /// Each dimension's weights, largest first.
    weights: Vec<Vec<f64>>,
    prices: Vec<f64>,
}

impl Shop {
    fn new(seed: u64) -> Self {
        let mut shop = Self { random: Rand32::new(seed), weights: Vec::new(), prices: Vec::new() };
        for (least, most) in [(4, 9), (4, 8), (2, 5), (3, 5)] {
            let (count, skew) = (shop.random.rand_range(least..most), shop.within(0.3, 0.9));
            shop.weights.push((1..=count).map(|rank| f64::from(rank).powf(-skew)).collect());
        }
        shop.prices = (0..8).map(|_| shop.within(3.0, 5.0).exp()).collect();
        shop
    }

    fn within(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.random.rand_float())
    }

    fn noise(&mut self, size: f64) -> f64 {
        (size * (0..12).map(|_| self.within(-0.5, 0.5)).sum::<f64>()).exp()
    }

    fn pick(&mut self, dimension: usize) -> usize {
        let mut left = self.within(0.0, self.weights[dimension].iter().sum());
        let is_reached = |weight: &f64| {
            left -= weight;
            left <= 0.0
        };
        self.weights[dimension].iter().position(is_reached).unwrap_or(0)
    }

    /// Two years of sales. Everything drifts together, and in 2026 the cause strikes its segment.
    fn sales(&mut self, cause: Option<Cause>, segment: &[(usize, usize)]) -> String {
        let (rows, growth, inflation) =
            (self.within(3_000.0, 8_000.0), self.within(0.92, 1.1), self.within(1.0, 1.06));
        let (by_units, lines_together) =
            (self.within(0.0, 1.0) < 0.5, if self.within(0.0, 1.0) < 0.25 { 3 } else { 1 });
        let is_fall = cause != Some(Cause::Surge)
            && (cause != Some(Cause::Intersection) || self.within(0.0, 1.0) < 0.6);
        let (volume, price, cost) = match cause {
            Some(Cause::Intersection) => {
                (if is_fall { self.within(0.05, 0.25) } else { self.within(2.8, 4.0) }, 1.0, 1.0)
            }
            Some(Cause::Collapse) => (self.within(0.15, 0.45), 1.0, 1.0),
            Some(Cause::Surge) => (self.within(1.9, 3.0), 1.0, 1.0),
            Some(Cause::CostRise) => (1.0, 1.0, self.within(1.15, 1.4)),
            Some(Cause::PriceCut) => (1.0, self.within(0.65, 0.85), 1.0),
            None => (1.0, 1.0, 1.0),
        };
        let mut csv = format!("Date,{},Quantity,Revenue,Cost\n", DIMENSIONS.join(","));
        for _ in 0..rows as usize / lines_together + 1 {
            let date = NaiveDate::from_ymd_opt(2025, 1, 1).unwrap()
                + Days::new(self.random.rand_range(0..730).into());
            let (mut values, is_later) =
                ([0, 1, 2, 3].map(|it| self.pick(it)), date.year() == 2026);
            for _ in 0..lines_together {
                values[1] = self.pick(1);
                let is_struck = is_later
                    && segment.iter().all(|(dimension, value)| values[*dimension] == *value);
                let [volume, price, cost] =
                    if is_struck { [volume, price, cost] } else { [1.0; 3] };
                let copies =
                    if by_units { 1.0 } else { volume } * if is_later { growth } else { 1.0 };
                for _ in 0..(copies + self.within(0.0, 1.0)) as usize {
                    let units = (self.within(2.0, 20.0) * if by_units { volume } else { 1.0 })
                        .round()
                        .max(1.0);
                    let list = self.prices[values[1]]
                        * self.noise(0.15)
                        * if is_later { inflation } else { 1.0 };
                    let [revenue, cost] =
                        [price * self.noise(0.05), 0.62 * cost * self.noise(0.05)]
                            .map(|it| it * list * units);
                    let [a, b, c, d] = values;
                    writeln!(
                        csv,
                        "{date},{},{},{},{},{units},{revenue:.2},{cost:.2}",
                        name(0, a),
                        name(1, b),
                        name(2, c),
                        name(3, d)
                    )
                    .unwrap();
                }
            }
        }
        csv
    }
}

fn name(dimension: usize, value: usize) -> String {
    format!("{}{}", ["Zone", "Kind", "Way", "Tier"][dimension], char::from(b'A' + value as u8))
}

fn trials() -> u64 {
    std::env::var("ASKTAB_TRIALS").map_or(20, |it| it.parse().unwrap())
}

fn drivers(csv: &str, question: &str) -> Vec<BTreeMap<String, String>> {
    let answer = desk(csv).ask(question, &[]);
    let drivers = answer.drivers.unwrap_or_else(|| panic!("{}", answer.text));
    drivers
        .into_iter()
        .map(|it| {
            it.segment.into_iter().map(|(column, value)| (column, value.to_string())).collect()
        })
        .collect()
}

#[test]
fn the_first_driver_is_the_planted_one() {
    use Cause::*;
    let mut right = 0;
    for seed in 0..trials() {
        let (mut shop, cause) = (
            Shop::new(seed),
            [Collapse, Surge, Intersection, CostRise, PriceCut][seed as usize % 5],
        );
        let first = shop.random.rand_range(0..4) as usize;
        let dimensions = [first, (first + shop.random.rand_range(1..4) as usize) % 4];
        // Never the largest value, and for an intersection one of the next two, so that it has rows.
        let most = if cause == Intersection { 3 } else { 9 };
        let place = |dimension: &usize| {
            (
                *dimension,
                shop.random.rand_range(1..most.min(shop.weights[*dimension].len() as u32)) as usize,
            )
        };
        let segment: Vec<_> =
            dimensions.iter().take(1 + usize::from(cause == Intersection)).map(place).collect();
        let question = match cause {
            Collapse | PriceCut => "why did revenue fall in 2026?",
            Surge => "why did revenue grow in 2026?",
            Intersection => "why did revenue change in 2026?",
            CostRise => "why did profit fall in 2026?",
        };
        let planted = segment
            .iter()
            .map(|&(dimension, value)| (DIMENSIONS[dimension].to_owned(), name(dimension, value)))
            .collect();
        let found = drivers(&shop.sales(Some(cause), &segment), question);
        if found.first() == Some(&planted) {
            right += 1;
        } else {
            println!("seed {seed}, {cause:?} in {planted:?}: {found:?}");
        }
    }
    println!("right in {right} of {}", trials());
    assert!(10 * right >= 9 * trials());
}

#[test]
fn noise_has_no_driver() {
    let is_named = |seed: &u64| {
        let question =
            ["why did revenue fall in 2026?", "why did profit change in 2026?"][*seed as usize % 2];
        !drivers(&Shop::new(1_000 + seed).sales(None, &[]), question).is_empty()
    };
    let named = (0..trials()).filter(is_named).count() as u64;
    println!("named in {named} of {}", trials());
    assert!(20 * named <= trials());
}
