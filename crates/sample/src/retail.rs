//! The sales of a fictional retail chain in Kazakhstan.
//!
//! Planted in it, for analyses to find: seasons and weekends, stores that trend opposite ways, a
//! margin squeeze in 2026, three anomalous periods, and a few quantities typed a hundred times too
//! large.

use std::fmt::Write;

use crate::chain::{
    CATEGORIES, EVENTS, HEADERS, MONTH_DEMAND, Name, PAYMENTS, PRODUCTS, STORES, Store,
};
use chrono::{Datelike, NaiveDate};
use oorandom::Rand32;

/// The language of the headers and the values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    English,
    Russian,
}

impl Edition {
    pub const ALL: [Self; 2] = [Self::English, Self::Russian];

    pub fn file_name(self) -> &'static str {
        self.pick(["sales.csv", "продажи.csv"])
    }

    fn pick(self, name: Name) -> &'static str {
        name[self as usize]
    }
}

const SEED: u64 = 20_240_801;
const DAYS: usize = 730;
const LINES_PER_STORE_DAY: f64 = 4.27;
const MISTYPED_LINES: [u32; 4] = [3_117, 9_402, 14_650, 20_981];

/// The retail sample as CSV: August 2024 to July 2026, one row for each line of a receipt.
pub fn retail_csv(edition: Edition) -> String {
    let mut till = Till {
        edition,
        random: Rand32::new(SEED),
        csv: format!("{}\n", edition.pick(HEADERS)),
        lines: 0,
        receipt: 100_000,
    };
    let first_day = NaiveDate::from_ymd_opt(2024, 8, 1).expect("a real date");
    for (day, date) in first_day.iter_days().take(DAYS).enumerate() {
        let years = day as f64 / 365.0;
        for store in &STORES {
            let expected = LINES_PER_STORE_DAY * demand(store, date, years);
            let lines = expected * (0.7 + 0.6 * till.chance()) + till.chance();
            for line in 0..lines as u32 {
                till.sell(store, date, years, line == 0);
            }
        }
    }
    till.csv
}

/// How busy a store is on a day, 1 being an ordinary store on an ordinary day.
fn demand(store: &Store, date: NaiveDate, years: f64) -> f64 {
    let weekend = if date.weekday().number_from_monday() >= 6 { 1.25 } else { 0.95 };
    let trend = 1.0 + store.yearly_growth * (years - 1.0);
    let day = (date.year(), date.month(), date.day());
    let event = EVENTS
        .iter()
        .find(|event| event.stores.contains(&store.name[0]) && event.days.contains(&day))
        .map_or(1.0, |event| event.demand);
    store.size * trend * weekend * event * MONTH_DEMAND[date.month0() as usize]
}

struct Till {
    edition: Edition,
    random: Rand32,
    csv: String,
    lines: u32,
    receipt: u32,
}

impl Till {
    fn chance(&mut self) -> f64 {
        f64::from(self.random.rand_float())
    }

    fn sell(&mut self, store: &Store, date: NaiveDate, years: f64, opens_day: bool) {
        self.lines += 1;
        if opens_day || self.chance() < 0.65 {
            self.receipt += 1;
        }
        let product = &PRODUCTS[self.random.rand_range(0..PRODUCTS.len() as u32) as usize];
        let category = &CATEGORIES[product.category];
        let mut quantity = self.random.rand_range(1..category.most_per_line + 1);
        if MISTYPED_LINES.contains(&self.lines) {
            quantity *= 100;
        }
        let list_price = product.price * (1.0 + 0.06 * years);
        let discount = if self.chance() < 0.12 { 0.9 } else { 1.0 };
        let price = (list_price * discount / 10.0).round() * 10.0;
        let squeeze = if date.year() == 2026 { category.cost_rise_in_2026 } else { 0.0 };
        let unit_cost = (list_price * category.cost_share * (1.0 + squeeze)).round();
        let payment = PAYMENTS[Rand32::new(self.receipt.into()).rand_range(0..5) as usize];
        let [city, store, category, product, payment] =
            [store.city, store.name, category.name, product.name, payment]
                .map(|name| self.edition.pick(name));
        let (revenue, cost) = (price * f64::from(quantity), unit_cost * f64::from(quantity));
        writeln!(
            self.csv,
            "{date},R-{},{city},{store},{category},{product},{payment},{quantity},{price},{revenue},{cost}",
            self.receipt
        )
        .expect("a string takes any text");
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn rows(csv: &str) -> Vec<Vec<&str>> {
        csv.lines().skip(1).map(|line| line.split(',').collect()).collect()
    }

    fn total(rows: &[Vec<&str>], column: usize, keep: impl Fn(&[&str]) -> bool) -> f64 {
        rows.iter().filter(|row| keep(row)).map(|row| row[column].parse::<f64>().unwrap()).sum()
    }

    #[test]
    fn the_chain_has_the_promised_shape() {
        let csv = retail_csv(Edition::English);
        let rows = rows(&csv);
        let distinct = |at: usize| rows.iter().map(|row| row[at]).collect::<BTreeSet<_>>().len();
        assert!((22_500..23_500).contains(&rows.len()), "{} rows", rows.len());
        assert_eq!((distinct(2), distinct(3)), (4, 7));
        assert_eq!((rows[0][0], rows[rows.len() - 1][0]), ("2024-08-01", "2026-07-31"));
        assert_eq!(rows.iter().filter(|row| row[7].len() >= 3).count(), 4);
    }

    #[test]
    fn the_planted_stories_show() {
        let csv = retail_csv(Edition::English);
        let rows = rows(&csv);
        let margin = |year: &str| {
            let in_year = |row: &[&str]| row[0].starts_with(year);
            1.0 - total(&rows, 10, in_year) / total(&rows, 9, in_year)
        };
        assert!(margin("2026") < margin("2025") - 0.04);
        let lines = |store: &str, days: std::ops::Range<&str>| {
            rows.iter().filter(|row| row[3] == store && days.contains(&row[0])).count() as f64
        };
        let growth = |store| lines(store, "2025-08".."2027") / lines(store, "2024".."2025-08");
        assert!(growth("Esil") > 1.2 && growth("Saryarka") < 0.8);
        assert_eq!(lines("Medeu", "2025-04-07".."2025-04-21"), 0.0);
    }

    #[test]
    fn both_editions_hold_the_same_figures() {
        let [english, russian] = Edition::ALL.map(retail_csv);
        let figures = |csv| rows(csv).into_iter().map(|row| row[7..].join(",")).collect::<Vec<_>>();
        assert_eq!(figures(&english), figures(&russian));
    }
}
