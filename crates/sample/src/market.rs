//! Two years of a fictional company's share price, with the news of it and of other companies.
//!
//! Each of its own headlines moves the price on its day.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};
use oorandom::Rand32;

use crate::{File, noise};

const DAYS: usize = 730;
/// The first is the one with prices.
const COMPANIES: [&str; 4] = ["Zorvex", "Quillon Freight", "Marnwell Foods", "Tessary Bank"];
const PLACES: [&str; 6] = ["Kazakhstan", "Indonesia", "Brazil", "Poland", "Kenya", "Vietnam"];
/// With the move of the price, in percent.
const STORIES: [(&str, f64); 14] = [
    ("{company} beats profit forecasts on strong demand in {place}", 7.0),
    ("{company} wins a five-year government contract in {place}", 5.5),
    ("{company} opens a new site in {place} ahead of schedule", 2.5),
    ("{company} raises its dividend after a record quarter in {place}", 4.0),
    ("Analysts upgrade {company} as orders from {place} grow", 3.0),
    ("{company} agrees to buy a smaller rival in {place}", 2.0),
    ("Regulator in {place} drops its inquiry into {company}", 3.5),
    ("{company} misses revenue targets as sales slow in {place}", -6.5),
    ("{company} recalls a faulty product line in {place}", -5.0),
    ("Strike halts work at {company} in {place} for a week", -3.0),
    ("{company} is fined over safety breaches in {place}", -2.5),
    ("{company} delays a launch in {place}, blaming a shortage of parts", -3.5),
    ("Hackers steal customer records from {company} in {place}", -4.0),
    ("{company} names a new finance chief for its unit in {place}", 0.0),
];

pub fn market_files() -> [File; 2] {
    let mut random = Rand32::new(20_240_802);
    let (mut prices, mut news) =
        ("Date,Open,High,Low,Close,Volume\n".to_owned(), "Date,Headline\n".to_owned());
    let (mut close, first_day) = (40.0, NaiveDate::from_ymd_opt(2024, 8, 1).expect("a real date"));
    for date in first_day.iter_days().take(DAYS).filter(|it| it.weekday().number_from_monday() < 6)
    {
        let mut shock = 0.0;
        for company in COMPANIES {
            if random.rand_float() < 0.17 {
                let (story, effect) = STORIES[random.rand_range(0..STORIES.len() as u32) as usize];
                let place = PLACES[random.rand_range(0..PLACES.len() as u32) as usize];
                writeln!(
                    news,
                    "{date},\"{}\"",
                    story.replace("{company}", company).replace("{place}", place)
                )
                .expect("a string takes any text");
                shock += if company == COMPANIES[0] { effect } else { 0.0 };
            }
        }
        let open: f64 = close * (1.0 + 0.004 * noise(&mut random));
        close *= 1.0 + (0.05 + shock + 1.2 * noise(&mut random)) / 100.0;
        let [high, low] = [(open.max(close), 1.0), (open.min(close), -1.0)]
            .map(|(end, way)| end * (1.0 + way * 0.006 * noise(&mut random).abs()));
        let volume = 800_000.0 * (1.0 + 0.3 * shock.abs() + 0.2 * noise(&mut random).abs());
        writeln!(prices, "{date},{open:.2},{high:.2},{low:.2},{close:.2},{volume:.0}")
            .expect("a string takes any text");
    }
    [("Zorvex prices.csv", prices), ("news.csv", news)]
}
