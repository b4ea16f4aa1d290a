//! The words of a question that say whether it is about texts or figures.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use asktab_protocol::Language;
use asktab_text::{Word, split_at_capitals, words};
use serde::Deserialize;

/// `packs/texts/en.toml` says what each is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Entries,
    Document,
    Saying,
    Procedure,
    Amount,
    Computing,
    Comparing,
    Moving,
    Joining,
    Relating,
    Price,
    Speaker,
    Stop,
    // These three ask what predicts a column.
    Predicting,
    Affecting,
    AboutOutcome,
    // These three are headers.
    Closing,
    Security,
    Currency,
}

struct Phrase {
    cue: Cue,
    words: Vec<String>,
    takes_endings: bool,
}

static PACKS: LazyLock<[Vec<Phrase>; 5]> = LazyLock::new(|| {
    let sources = [
        include_str!("../../packs/texts/en.toml"),
        include_str!("../../packs/texts/ru.toml"),
        include_str!("../../packs/texts/kk.toml"),
        include_str!("../../packs/texts/id.toml"),
        include_str!("../../packs/texts/zh.toml"),
    ];
    sources.map(|source| {
        let lists: BTreeMap<Cue, String> = toml::from_str(source).expect("the packs are valid");
        let phrase = |cue: Cue, text: &str| Phrase {
            cue,
            words: words(text).into_iter().map(|it| it.folded).collect(),
            takes_endings: text.ends_with('*'),
        };
        lists
            .iter()
            .flat_map(|(cue, list)| list.split(',').map(move |it| phrase(*cue, it.trim())))
            .collect()
    })
});

impl Phrase {
    fn starts(&self, typed: &[Word]) -> bool {
        let is_typed = |(at, own): (usize, &String)| {
            let is_open = self.takes_endings && at + 1 == self.words.len();
            typed
                .get(at)
                .is_some_and(|it| it.folded == *own || (is_open && it.folded.starts_with(own)))
        };
        self.words.iter().enumerate().all(is_typed)
    }
}

/// The longest phrase at each place, with its bytes.
pub fn cues_in(typed: &[Word], language: Language) -> Vec<(Cue, Range<usize>)> {
    cues_among(typed, language, |cue| cue <= Cue::Stop)
}

pub fn cues_among(
    typed: &[Word],
    language: Language,
    is_wanted: impl Fn(Cue) -> bool,
) -> Vec<(Cue, Range<usize>)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < typed.len() {
        let here = PACKS[language as usize]
            .iter()
            .filter(|it| is_wanted(it.cue) && it.starts(&typed[at..]));
        let longest = here.max_by_key(|it| (it.words.len(), it.words[0].len()));
        let length = longest.map_or(1, |it| it.words.len());
        found.extend(
            longest.map(|it| (it.cue, typed[at].span.start..typed[at + length - 1].span.end)),
        );
        at += length;
    }
    found
}

/// Whether a header, less any unit in brackets, is one of the cue's phrases in any language.
pub fn is_header(cue: Cue, header: &str) -> bool {
    let name =
        words(&split_at_capitals(header.split(['(', ',', '（', '/']).next().unwrap_or_default()));
    PACKS
        .iter()
        .flatten()
        .any(|it| it.cue == cue && it.words.len() == name.len() && it.starts(&name))
}
