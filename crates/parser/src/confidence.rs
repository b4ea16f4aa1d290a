//! How likely a reading is to be right: a logistic model, which `training/calibrate.py` fits on
//! tables that the network never saw.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

static WEIGHTS: LazyLock<BTreeMap<String, f32>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../model/calibration.json")).expect("a test reads it")
});

/// Below this the beam finds nothing, so no two probabilities can be told apart.
const FLOOR: f32 = 0.001;

/// What the hand-written grammar makes of the question, beside one reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Grammar {
    #[default]
    Declines,
    Agrees,
    /// It would ask back, with this reading among its choices.
    Offers,
    OffersOthers,
    Disagrees,
}

/// How a request fits the question's words.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fit {
    /// The ways in which the question names something that the request does not use.
    pub dropped: BTreeSet<String>,
    /// Columns, cells and constants that no word resembles.
    pub guesses: [usize; 3],
    /// Cells that a word resembles only in part, or with a slip.
    pub loose_cells: usize,
    /// Words that are no keyword, and name nothing that the request uses.
    pub idle_words: usize,
    pub length: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// The network's, for all the requests that give these rows.
    pub probability: f32,
    /// The highest such for other rows.
    pub rival: f32,
    pub unanswerable: f32,
    /// The sum for all requests that make sense.
    pub found: f32,
    pub grammar: Grammar,
    pub fit: Fit,
    /// No rows, or only blanks and zeros.
    pub is_empty: bool,
    pub follows_answer: bool,
}

impl Evidence {
    pub fn features(&self) -> BTreeMap<String, f32> {
        let odds = |it: f32| ((it + FLOOR) / ((1.0 - it).max(0.0) + FLOOR)).ln();
        let has_grammar = matches!(self.grammar, Grammar::Agrees | Grammar::Offers);
        let named = [
            (format!("grammar {:?}", self.grammar).to_lowercase(), 1.0),
            (
                format!("odds {} grammar", if has_grammar { "with" } else { "without" }),
                odds(self.probability),
            ),
        ];
        let plain = [
            ("probability", self.probability),
            ("rival", self.rival),
            ("unanswerable", self.unanswerable),
            ("odds among those found", odds(self.probability / self.found.max(FLOOR))),
            ("guessed columns", self.fit.guesses[0].min(3) as f32),
            ("guessed cells", self.fit.guesses[1].min(3) as f32),
            ("guessed constants", self.fit.guesses[2].min(3) as f32),
            ("loose cells", self.fit.loose_cells.min(2) as f32),
            ("idle words", (1.0 + self.fit.idle_words as f32).ln()),
            ("length", (1.0 + self.fit.length as f32).ln()),
            ("is empty", self.is_empty.into()),
            ("follows answer", self.follows_answer.into()),
        ];
        let dropped = self.fit.dropped.iter().map(|it| (format!("drops {it}"), 1.0));
        plain
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(named)
            .chain(dropped)
            .collect()
    }

    pub fn confidence(&self) -> f32 {
        let features = self.features().into_iter();
        let odds: f32 =
            features.filter_map(|(name, value)| Some(WEIGHTS.get(&name)? * value)).sum();
        1.0 / (1.0 + (-odds).exp())
    }
}
