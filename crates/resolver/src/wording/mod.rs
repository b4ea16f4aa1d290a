//! Intents and results in the person's words.

mod assumptions;
mod names;
mod sentence;

pub use assumptions::assumptions;
pub use names::{conditions, dimension_name, measure_name, quantity_name, reading};
pub use sentence::describe_result;

use asktab_protocol::Language;
use chrono::Datelike;

use crate::intent::{Grain, Period};
use crate::lexicon::Pack;

/// A template of the language's pack, filled in.
pub fn say(language: Language, template: &str, parts: &[&str]) -> String {
    Pack::of(language).say(template, parts)
}

/// An item of the pack's `months` or `weekdays`, counted from 1.
pub fn name_nth(language: Language, list: &str, number: u32) -> &'static str {
    Pack::of(language).nth(list, number)
}

/// Whole months of one year are named as months.
pub fn name_period(period: Period, language: Language) -> String {
    let pack = Pack::of(language);
    let months = period
        .start
        .zip(period.last_day())
        .filter(|_| period.grain().is_none() && period.is_aligned(Grain::Month));
    match months.filter(|(first, last)| first.year() == last.year()) {
        Some((first, last)) => {
            let span = [first, last].map(|it| pack.nth("months", it.month())).join("–");
            pack.say("month_of", &[&span, &first.year().to_string()])
        }
        None => names::period_name(period, pack),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "a, b and c", with the template `and` or `or`.
pub fn listed(items: &[String], template: &str, pack: &Pack) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => pack.say(template, &[&rest.join(", "), last]),
    }
}
