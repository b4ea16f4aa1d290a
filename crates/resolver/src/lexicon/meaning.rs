//! The meanings that a pack can give to a phrase.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::intent::Grain;

#[derive(Debug, Clone, PartialEq)]
pub enum Meaning {
    Keyword(Keyword),
    /// `<by` stands behind what it governs.
    Behind(Keyword),
    /// `h18` is six in the evening.
    Time(u32),
    Unit(Grain),
    /// `m3` is March.
    Month(u32),
    /// `d1` is Monday.
    Weekday(u32),
    Number(f64),
    /// `#2` is "second".
    Ordinal(u32),
    /// `x1000` multiplies the number before it.
    Scale(f64),
    /// `@age` stands for the column with that concept.
    Noun(String),
    /// `~quantity` suggests the measure where the question names none: "sold".
    Hint(String),
}

impl Meaning {
    pub(super) fn named(name: &str) -> Self {
        let number = |mark| name.strip_prefix(mark)?.parse::<u32>().ok();
        let text = || StrDeserializer::<Error>::new(name);
        (name.strip_prefix('@').map(|concept| Self::Noun(concept.to_owned())))
            .or_else(|| name.strip_prefix('~').map(|concept| Self::Hint(concept.to_owned())))
            .or_else(|| number("").map(|number| Self::Number(number.into())))
            .or_else(|| number("x").map(|number| Self::Scale(number.into())))
            .or_else(|| number("#").map(Self::Ordinal))
            .or_else(|| {
                let word = StrDeserializer::<Error>::new(name.strip_prefix('<')?);
                Keyword::deserialize(word).ok().map(Self::Behind)
            })
            .or_else(|| number("h").map(|hour| Self::Time(hour * 60)))
            .or_else(|| number("m").map(Self::Month))
            .or_else(|| number("d").map(Self::Weekday))
            .or_else(|| Grain::deserialize(text()).ok().map(Self::Unit))
            .or_else(|| Keyword::deserialize(text()).ok().map(Self::Keyword))
            .unwrap_or_else(|| panic!("a pack uses the unknown meaning `{name}`"))
    }
}

/// The grammar's own vocabulary. The English pack shows what each stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keyword {
    And,
    Comma,
    Dash,
    Or,
    Not,
    Except,
    Versus,
    Compare,
    Only,
    FollowUp,
    All,
    Which,
    Who,
    Where,
    When,
    /// Asks for a cause, or for a yes or no. No rule takes it.
    Why,
    List,
    Rows,
    Label,
    /// Adds nothing to the column of categories beside it: "room type".
    Kind,
    /// Adds nothing to the figure beside it: "sales figures".
    Magnitude,
    Both,
    /// Turns sales into their quantity: "sales in units".
    InUnits,
    Yes,
    No,
    /// Means nothing, but may be a value typed in lower case: "sales in the us".
    Pronoun,

    Sum,
    /// A sum before a figure, and a count before a noun.
    Total,
    Average,
    Median,
    Deviation,
    Percentile,
    Correlation,
    Count,
    HowMuch,
    Distinct,
    Blank,
    Share,
    Running,
    Change,
    /// Follows `Change`, and makes the biggest the one that is furthest below zero.
    Fall,
    YearAgo,
    /// Asks what to do. No rule takes it, so that "should we raise prices" is declined.
    Advice,

    Trend,
    Ratio,
    Divided,
    Plus,
    Minus,
    Times,
    Difference,

    Maximum,
    Minimum,
    Highest,
    Lowest,
    Most,
    Fewest,
    Top,
    Bottom,
    Best,
    Worst,
    Commonest,
    Rarest,
    Latest,
    Earliest,

    By,
    Each,
    Per,
    Sort,
    Ascending,
    Descending,

    Equal,
    Greater,
    Less,
    AtLeast,
    AtMost,
    OrMore,
    OrLess,
    Between,
    Contains,
    StartsWith,
    EndsWith,
    Currency,

    From,
    To,
    Since,
    After,
    Before,
    Until,
    /// The calendar period before this one.
    Last,
    /// A stretch that ends today.
    Past,
    This,
    Next,
    Ago,
    ToDate,
    Half,
    /// Makes an ordinal of the number after it.
    Nth,
    /// Makes a time of day of the number before it.
    Oclock,
    Pm,

    Bar,
    Line,
    Pie,
    Scatter,
    Histogram,
    /// Asks for a chart of no set kind.
    Plot,
    Distribution,
    Relation,
    XAxis,
    YAxis,
    BinWidth,
    Bins,
}
