//! The words of a question that say whether it is about texts or figures.

use std::ops::Range;
use std::sync::LazyLock;

use asktab_protocol::Language;
use asktab_text::Word;
use serde::Deserialize;

use crate::phrasebook::Phrasebook;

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

static BOOK: LazyLock<Phrasebook<Cue>> = LazyLock::new(|| {
    Phrasebook::new([
        include_str!("../../packs/texts/en.toml"),
        include_str!("../../packs/texts/ru.toml"),
        include_str!("../../packs/texts/kk.toml"),
        include_str!("../../packs/texts/id.toml"),
        include_str!("../../packs/texts/zh.toml"),
    ])
});

pub fn cues_in(typed: &[Word], language: Language) -> Vec<(Cue, Range<usize>)> {
    cues_among(typed, language, |cue| cue <= Cue::Stop)
}

pub fn cues_among(
    typed: &[Word],
    language: Language,
    is_wanted: impl Fn(Cue) -> bool,
) -> Vec<(Cue, Range<usize>)> {
    BOOK.longest(typed, language, is_wanted)
}

pub fn is_header(cue: Cue, header: &str) -> bool {
    BOOK.is_whole(cue, header)
}
