//! What the parser and the compiler have to say, as data.

use std::fmt::Display;

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::Exclusion;
use chrono::NaiveDate;

/// Why a query cannot be run.
#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    /// The part at fault, in the text form.
    pub part: String,
    pub cause: Cause,
}

/// Each holds what its remedy needs.
#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    TooLong,
    TooDeep,
    /// Written out as SQL, it would repeat its parts too often.
    TooLarge,
    /// `at` counts characters from 1, and `expected` shows what could stand there.
    Syntax {
        at: usize,
        expected: &'static str,
    },
    UnknownFunction {
        nearest: String,
    },
    Arguments {
        usage: &'static str,
    },
    UnknownTable {
        nearest: String,
    },
    UnknownColumn {
        nearest: String,
    },
    /// It could be about any of these tables.
    AmbiguousTable {
        tables: Vec<String>,
    },
    Unlinked {
        from: String,
        to: String,
    },
    AmbiguousLink {
        from: String,
        to: String,
    },
    /// A row has many rows of this table, so it has no one value there.
    ManyRows {
        table: String,
    },
    WrongType {
        found: ColumnType,
        wanted: ColumnType,
    },
    /// A period longer than a day stands for a value, or is compared with what it cannot be.
    MisplacedPeriod,
    /// It reads no column, so nothing can be grouped or sorted by it.
    Constant,
    /// A value of one row stands among the figures of groups.
    Ungrouped,
    /// A figure of many rows stands where one row is read, or inside a figure that cannot hold it.
    Misplaced,
    /// It compares or averages periods, and the query names none that fits.
    NeedsPeriod,
    /// It depends on the order of rows that have none.
    NeedsOrder,
    /// It would add this stock or balance up over time.
    LevelOverTime {
        column: String,
    },
    /// It compares amounts in the several currencies of this table.
    SeveralCurrencies {
        table: String,
    },
    NoFiscalYear,
    /// The period starts after this day, the last in the data.
    BeyondData {
        last: NaiveDate,
    },
    /// The two sides of a set operation have other columns.
    UnlikeSides,
    /// The profile's set of this name does not parse.
    BadSet(Box<Diagnostic>),
}

/// A rule that was applied, or a reason for doubt.
#[derive(Debug, Clone, PartialEq)]
pub enum Note {
    LastValue {
        column: String,
    },
    SplitByCurrency,
    LeftOut {
        column: String,
        values: Vec<Value>,
    },
    Subtracted {
        column: String,
        values: Vec<Value>,
    },
    /// A row has several values of the column, and counts under each.
    Listed {
        column: String,
    },
    Averaged {
        column: String,
    },
    /// `of` is a table, or the column that names a coarser thing.
    CountedOnce {
        of: String,
    },
    /// The table lacks the date that was named, and its main date stands in.
    DatedBy {
        table: String,
        column: String,
    },
    /// The data ends within a period, so the one it is compared with ends at the same point.
    CutShort {
        last: NaiveDate,
    },
    /// The data starts within a period that another is compared with.
    StartsLate {
        first: NaiveDate,
    },
    /// The table names its months and no year.
    AssumedYear {
        table: String,
        year: i32,
    },
    UnusualSum {
        column: String,
    },
}

impl From<&Exclusion> for Note {
    fn from(exclusion: &Exclusion) -> Self {
        let Exclusion { column, values, is_subtracted, .. } = exclusion.clone();
        if is_subtracted {
            Self::Subtracted { column, values }
        } else {
            Self::LeftOut { column, values }
        }
    }
}

impl Note {
    /// Whether it is a reason to doubt a figure.
    pub fn is_caution(&self) -> bool {
        matches!(self, Self::UnusualSum { .. } | Self::StartsLate { .. } | Self::CutShort { .. })
    }
}

impl Cause {
    pub(crate) fn at(self, part: impl Display) -> Diagnostic {
        Diagnostic { part: part.to_string(), cause: self }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// The first of the names that are most like the wanted one.
pub(crate) fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wanted = wanted.to_lowercase();
    let unlikeness = |name: &&str| 1.0 - strsim::jaro_winkler(&wanted, &name.to_lowercase());
    let best = names.into_iter().min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)));
    best.unwrap_or_default().to_owned()
}
