//! Scores a report against ground truth, by what a reader sees in it.

use asktab_protocol::Language;
use asktab_text::format_number;
use serde::{Deserialize, Serialize};

use crate::{Exhibit, Report, Section, SectionKind};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Truth {
    sections: Vec<SectionKind>,
    figures: Vec<TrueFigure>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct TrueFigure {
    name: String,
    value: f64,
    unit: Option<String>,
    /// Where it must stand. Otherwise anywhere will do.
    section: Option<SectionKind>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub total: usize,
    pub failures: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Score {
    pub sections: Tally,
    pub charts: Tally,
    pub units: Tally,
    pub figures: Tally,
}

/// From the failure of each check, if it failed.
impl FromIterator<Option<String>> for Tally {
    fn from_iter<I: IntoIterator<Item = Option<String>>>(checks: I) -> Self {
        let checks = Vec::from_iter(checks);
        let (total, failures) = (checks.len(), Vec::from_iter(checks.into_iter().flatten()));
        Self { passed: total - failures.len(), total, failures }
    }
}

pub fn evaluate(report: &Report, truth: &Truth) -> Score {
    let has = |kind: &SectionKind| report.sections.iter().any(|it| it.kind == *kind);
    let charts =
        report.sections.iter().flat_map(|it| &it.exhibits).filter_map(|exhibit| match exhibit {
            Exhibit::Chart(chart) => {
                Some(chart.fault().map(|why| format!("{}: {why}", chart.caption)))
            }
            Exhibit::Table(_) => None,
        });
    let sightings = |figure: &TrueFigure| -> Vec<&str> {
        let sections =
            report.sections.iter().filter(|it| figure.section.is_none_or(|kind| kind == it.kind));
        sections
            .flat_map(texts)
            .flat_map(|text| after_each(figure.value, text, report.language))
            .collect()
    };
    let unit = |figure: &TrueFigure| {
        let unit = figure.unit.as_deref()?;
        let is_right = |after: &&str| {
            after
                .trim_start()
                .strip_prefix(unit)
                .is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_alphabetic()))
        };
        Some(
            (!sightings(figure).iter().any(is_right))
                .then(|| format!("{} is not given in {unit}", figure.name)),
        )
    };
    Score {
        sections: truth
            .sections
            .iter()
            .map(|it| (!has(it)).then(|| format!("{it:?} is missing")))
            .collect(),
        charts: charts.collect(),
        units: truth.figures.iter().filter_map(unit).collect(),
        figures: truth
            .figures
            .iter()
            .map(|it| {
                sightings(it).is_empty().then(|| format!("{} ({}) is missing", it.name, it.value))
            })
            .collect(),
    }
}

fn texts(section: &Section) -> impl Iterator<Item = &String> {
    let grids = section
        .exhibits
        .iter()
        .filter_map(|it| if let Exhibit::Table(grid) = it { Some(grid) } else { None });
    [&section.text]
        .into_iter()
        .chain(section.figures.iter().map(|it| &it.shown))
        .chain(grids.flat_map(|it| it.rows.iter().flatten()))
}

/// What follows each place where the text states the value, rounded to three digits or finer.
fn after_each(value: f64, text: &str, language: Language) -> Vec<&str> {
    let roundings = [1.0, 10.0, 100.0].map(|scale| (value * scale).round() / scale);
    let is_close = |it: &f64| (it - value).abs() <= 0.005 * value.abs();
    let forms = roundings
        .into_iter()
        .chain([value])
        .filter(is_close)
        .map(|it| format_number(it.abs(), language));
    let continues = |letters: &mut dyn Iterator<Item = char>| match letters.next() {
        Some('.' | ',' | '\u{a0}' | '-' | '/' | ':') => {
            letters.next().is_some_and(|it| it.is_ascii_digit())
        }
        letter => letter.is_some_and(|it| it.is_ascii_digit()),
    };
    let mut found = Vec::new();
    for form in forms {
        for (at, _) in text.match_indices(&form) {
            let (before, after) = (&text[..at], &text[at + form.len()..]);
            if !continues(&mut before.chars().rev())
                && !continues(&mut after.chars())
                && before.ends_with(['-', '−']) == (value < 0.0)
            {
                found.push(after);
            }
        }
    }
    found
}
