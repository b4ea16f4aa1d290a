//! The words that ask for a month-end job, and the names of currencies.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use asktab_protocol::{Language, Likeness};
use asktab_text::{Word, fold, words};
use serde::Deserialize;

use crate::phrasebook::Phrasebook;
use crate::{Context, language_of};

/// `packs/closing/en.toml` says what each is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Plan,
    Actual,
    Variance,
    Attainment,
    Under,
    Over,
    Met,
    Negation,
    Explain,
    Inflow,
    Outflow,
    Net,
    CashFlow,
    Received,
    Spent,
    Cancelled,
    Returned,
    Excluding,
    Level,
    Convert,
    Abc,
    Class,
    LikeForLike,
    Cohort,
    /// A first purchase or visit.
    Debut,
    Retention,
    Following,
    Fiscal,
    Starting,
    Ending,
    Reconcile,
    Unmatched,
    Lacking,
    Unpaid,
    Differing,
    Matched,
    Ambiguous,
    HowMany,
    Bank,
    Books,
    Duplicates,
    Removing,
    Deduplicating,
    Merging,
    Spellings,
    Into,
    Splitting,
    Adding,
    Containing,
    Then,
    Otherwise,
    Comma,
    Space,
    Dash,
    Slash,
    // The rest hide no phrase inside them.
    Idle,
    ThatDay,
    Pair,
    Overall,
    Naming,
    Either,
    Equals,
    Plus,
    Minus,
    Times,
    Divided,
    HalfYear,
    OneYear,
    Counted,
    Incoming,
    Outgoing,
    /// The amount that left the account, beside a list price.
    Paid,
    Account,
    Stock,
    Rate,
    Per,
}

pub static BOOK: LazyLock<Phrasebook<Cue>> = LazyLock::new(|| {
    Phrasebook::new([
        include_str!("../../packs/closing/en.toml"),
        include_str!("../../packs/closing/ru.toml"),
        include_str!("../../packs/closing/kk.toml"),
        include_str!("../../packs/closing/id.toml"),
        include_str!("../../packs/closing/zh.toml"),
    ])
});

static CURRENCIES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../packs/closing/currencies.toml"))
        .expect("the packs are valid")
});

pub type Currency = &'static str;

/// In the order of the text.
pub fn currencies_in(text: &str) -> Vec<(Currency, Range<usize>)> {
    let (typed, mut found) = (words(text), Vec::new());
    for (code, name) in CURRENCIES
        .iter()
        .flat_map(|(code, names)| names.split(", ").map(move |it| (code.as_str(), it)))
    {
        let own = words(name);
        let is_named = |run: &&[Word]| {
            run.iter().zip(&own).all(|(it, own)| {
                it.folded == own.folded
                    || (name.ends_with('*') && it.folded.starts_with(&own.folded))
            })
        };
        match own.len() {
            0 => found.extend(text.match_indices(name).map(|(at, _)| (code, at..at + name.len()))),
            length => found.extend(
                typed
                    .windows(length)
                    .filter(is_named)
                    .map(|it| (code, it[0].span.start..it[length - 1].span.end)),
            ),
        }
    }
    let spans = Vec::from_iter(found.iter().map(|it| it.1.clone()));
    found.retain(|it| !spans.iter().any(|other| is_inside(&it.1, other)));
    found.sort_by_key(|it| it.1.start);
    found
}

fn is_inside(inner: &Range<usize>, outer: &Range<usize>) -> bool {
    inner != outer && outer.start <= inner.start && inner.end <= outer.end
}

#[derive(Clone)]
pub struct Asked<'a> {
    pub text: &'a str,
    pub language: Language,
    pub context: &'a Context<'a>,
    pub cues: Vec<(Cue, Range<usize>)>,
    /// The bytes that a job has used.
    pub taken: Vec<Range<usize>>,
}

impl<'a> Asked<'a> {
    pub fn new(text: &'a str, context: &'a Context<'a>) -> Self {
        let (typed, likely) = (words(text), language_of(text, context));
        let has_own_letters = fold(text) != text.to_lowercase().replace('ё', "е");
        let rivals: &[Language] = match likely {
            _ if typed.iter().filter(|it| it.is_ideograph()).count() * 2 > typed.len() => {
                &[Language::Chinese]
            }
            Language::Kazakh if has_own_letters => &[Language::Kazakh],
            _ if text.contains(|it| ('а'..='я').contains(&it)) => {
                &[Language::Kazakh, Language::Russian]
            }
            _ => &[Language::Indonesian, Language::English],
        };
        let readings = rivals.iter().chain([&likely]).map(|it| (*it, BOOK.all(&typed, *it)));
        let covered = |cues: &[(Cue, Range<usize>)]| {
            typed
                .iter()
                .filter(|word| cues.iter().any(|it| it.1.contains(&word.span.start)))
                .count()
        };
        let (language, mut cues) = readings
            .max_by_key(|it| covered(&it.1) + usize::from(it.0 == likely))
            .expect("there are languages");
        cues.retain(|it| {
            !text[it.1.clone()].contains([',', ';', '?', ':', '，', '；', '。', '？', '：'])
        });
        // "Target" in the name of a shop is no cue.
        let values = context
            .matches
            .iter()
            .filter(|it| it.likeness == Likeness::Exact)
            .map(|it| it.span.clone());
        let longer = Vec::from_iter(
            cues.iter().filter(|it| it.0 < Cue::Idle).map(|it| it.1.clone()).chain(values),
        );
        cues.retain(|it| {
            (Cue::Idle..=Cue::Counted).contains(&it.0)
                || (it.0 < Cue::Idle && !longer.iter().any(|other| is_inside(&it.1, other)))
        });
        // "Over the quarter" beats no plan, and 哪几个 asks which.
        let plans = Vec::from_iter(cues.iter().filter(|it| it.0 == Cue::Plan).map(|it| it.1.start));
        for (cue, span) in &mut cues {
            let next = || typed.iter().filter(|it| it.span.start >= span.end).take(3);
            let is_during = text[span.clone()].eq_ignore_ascii_case("over")
                && next().next().is_some_and(|it| !["by", "or", "in", "on"].contains(&&*it.folded))
                && next().all(|it| !plans.contains(&it.span.start));
            if is_during
                || (matches!(cue, Cue::HowMany | Cue::Counted)
                    && text[..span.start].ends_with('哪'))
            {
                *cue = Cue::Idle;
            }
        }
        let mut asked = Self { text, language, context, cues, taken: Vec::new() };
        asked.take(&[Cue::Pair]);
        asked
    }

    pub fn spans(&self, cue: Cue) -> impl Iterator<Item = &Range<usize>> {
        self.cues.iter().filter(move |it| it.0 == cue).map(|it| &it.1)
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.spans(cue).next().is_some()
    }

    pub fn has_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|it| self.has(*it))
    }

    pub fn take(&mut self, cues: &[Cue]) {
        self.taken
            .extend(self.cues.iter().filter(|it| cues.contains(&it.0)).map(|it| it.1.clone()));
    }

    /// With spaces for what is taken, so that the other words keep their places.
    pub fn rest(&self) -> String {
        let kept = |(at, letter): (usize, char)| match self.taken.iter().any(|it| it.contains(&at))
        {
            true => " ".repeat(letter.len_utf8()),
            false => letter.to_string(),
        };
        self.text.char_indices().map(kept).collect()
    }

    /// The whole numbers that are not taken.
    pub fn numbers(&self) -> Vec<(u32, Range<usize>)> {
        let (rest, mut found, mut start) = (self.rest(), Vec::new(), 0);
        for run in rest.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let span = start..start + run.len();
            start = span.end;
            found.extend(
                rest[span.clone()]
                    .parse()
                    .ok()
                    .filter(|_| run[0].is_ascii_digit())
                    .map(|it| (it, span)),
            );
        }
        found
    }

    pub fn tell(&self, english: &'static str, values: &[&str]) -> String {
        tell(self.language, english, values)
    }
}

pub fn tell(language: Language, english: &'static str, values: &[&str]) -> String {
    asktab_phrases::fill(asktab_phrases::prose(language, english), values)
}
