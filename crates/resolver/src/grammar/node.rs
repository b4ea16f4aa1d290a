//! The symbols of the grammar: what the scanner proposes, and what the rules make of it.

use asktab_protocol::{Table, Value};

use super::time::Spot;
use crate::intent::{Aggregate, Bound, Condition, Dimension, Grain, Period};
use crate::lexicon::Keyword;
use crate::schema::{Field, Figure, Operand, Role};

#[derive(Debug, Clone, PartialEq)]
pub enum Node<'a> {
    Key(Keyword),
    /// A keyword that stands behind what it governs.
    Behind(Keyword),
    Number(f64),
    /// Minutes since midnight.
    Time(u32),
    Scale(f64),
    Ordinal(u32),
    Percent(f64),
    Quoted(String),
    Year(i32),
    Month(u32),
    /// A month and a day of it.
    Day(u32, u32),
    ImpossibleDate,
    /// With whether they are wanted apart.
    Weekdays(Vec<u32>, bool),
    Unit(Grain),
    Column(&'a Field<'a>),
    Table(&'a Table),
    Values(Values<'a>),
    /// The measure that a verb or an adjective suggests.
    Hint(Operand),

    Spot(Spot),
    /// From one minute of the day up to another.
    Hours(u32, u32),
    /// With whether they are wanted apart.
    Periods(Vec<Period>, bool),
    /// With whether it was typed as a percentage.
    Bound(Bound, bool),
    Filter(Filter),
    /// A test that may be on rows or on groups.
    Comparison(Figure, Bound),
    Aggregate(Aggregate),
    Figure(Figure),
    Extreme(Extreme),
    Limit(u32),
    /// With the word that led to it: `By`, `Each` or `Per`.
    Group(Dimension, Keyword),
    /// What the next figure or dimension is for: sorting.
    SortKey,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Values<'a> {
    pub field: &'a Field<'a>,
    pub values: Vec<Value>,
    /// "Astana and Almaty" asks for each; "Astana or Almaty" for both together.
    pub apart: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    pub condition: Condition,
    /// The breakdown that shows apart the things that were listed.
    pub apart: Option<Dimension>,
    /// Negated by "not" or "without", which can speak of a whole group, and not by "except".
    pub denied: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Extreme {
    pub word: Keyword,
    pub descending: bool,
    pub limit: Option<u32>,
    /// The measure that the word itself implies, as "cheapest" does.
    pub by: Option<Figure>,
}

impl<'a> Node<'a> {
    pub fn value(field: &'a Field<'a>, value: Value) -> Self {
        Self::Values(Values { field, values: vec![value], apart: false })
    }

    pub fn filter(condition: Condition) -> Self {
        Self::Filter(Filter { condition, apart: None, denied: false })
    }

    /// Whether it means the same whatever tables are loaded.
    pub fn is_grammar(&self) -> bool {
        !matches!(
            self,
            Self::Column(_) | Self::Table(_) | Self::Values(_) | Self::Figure(_) | Self::Quoted(_)
        )
    }

    pub(super) fn figure(&self) -> Option<Figure> {
        match self {
            Self::Column(field) if field.role.is_measure() => {
                Some(Figure::Bare(Operand::of(field)))
            }
            Self::Figure(figure) => Some(figure.clone()),
            _ => None,
        }
    }

    /// Any number or date that a row has, a measure or not.
    pub fn operand(&self) -> Option<Operand> {
        match self {
            Self::Column(field) if field.is_number() || field.role == Role::Moment => {
                Some(Operand::of(field))
            }
            Self::Figure(Figure::Bare(operand)) => Some(operand.clone()),
            _ => None,
        }
    }

    /// A number, where a year can only be one.
    pub(super) fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) | Self::Percent(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn is_noun(&self) -> bool {
        match self {
            Self::Column(field) => !field.role.is_measure(),
            Self::Table(_) | Self::Unit(_) | Self::Key(Keyword::Rows) => true,
            _ => false,
        }
    }
}
