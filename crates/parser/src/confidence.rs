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
    /// Columns, and cells, that no word resembles.
    pub guesses: [usize; 2],
    pub length: usize,
    /// Whether it keeps a column or a value of the last request that the question does not name.
    pub inherits: bool,
    /// Whether the last request picked some rows, and this one picks none.
    pub forgets: bool,
    /// Whether the question says "not" or "except", and the request tests nothing.
    pub ignores_denial: bool,
}

/// What came just before the question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    #[default]
    Nothing,
    Answer,
    /// Readings were offered, and none was picked.
    Doubt,
    Refusal,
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
    pub before: Turn,
    /// Whether a word of the question points back at an earlier answer.
    pub refers_back: bool,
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
        let follows = self.before != Turn::Nothing;
        let refers = follows && self.refers_back;
        let plain = [
            ("probability", self.probability),
            ("rival", self.rival),
            ("unanswerable", self.unanswerable),
            ("odds among those found", odds(self.probability / self.found.max(FLOOR))),
            ("guessed columns", self.fit.guesses[0].min(3) as f32),
            ("guessed cells", self.fit.guesses[1].min(3) as f32),
            ("length", (1.0 + self.fit.length as f32).ln()),
            ("is empty", self.is_empty.into()),
            ("follows", follows.into()),
            ("inherits", self.fit.inherits.into()),
            ("inherits a doubt", (self.fit.inherits && self.before != Turn::Answer).into()),
            ("refers to a miss", (refers && self.before != Turn::Answer).into()),
            ("refers but starts afresh", (refers && !self.fit.inherits).into()),
            ("refers but forgets", (refers && self.fit.forgets).into()),
        ];
        let dropped = self.fit.dropped.iter().map(|it| (format!("drops {it}"), 1.0));
        plain
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(named)
            .chain(dropped)
            .collect()
    }

    pub fn is_follow_up(&self) -> bool {
        self.before != Turn::Nothing && (self.fit.inherits || self.refers_back)
    }

    pub fn confidence(&self) -> f32 {
        let features = self.features().into_iter();
        let odds: f32 =
            features.filter_map(|(name, value)| Some(WEIGHTS.get(&name)? * value)).sum();
        // Such a word turns the meaning round, however seldom it was dropped in calibration.
        let is_suspect =
            self.fit.ignores_denial && self.grammar != Grammar::Agrees && !self.is_follow_up();
        1.0 / (1.0 + (-if is_suspect { odds.min(0.0) } else { odds }).exp())
    }
}
