//! The text form. Printing gives the one form of a query, and parsing that gives the query back.
//!
//! It is read without the tables: a name is a run of words that are not keywords, or is quoted.

mod parse;
mod print;
mod tokens;

use crate::{Comparison, End, SetOperator};

pub(crate) use self::parse::condition;

pub const MAX_CHARS: usize = 4_000;
/// Levels of brackets, calls and operators. Each term of a chain of arithmetic is one.
pub const MAX_DEPTH: usize = 32;
/// Steps after a query's first select, and steps of a path.
pub const MAX_STEPS: usize = 8;

/// In small letters only, so that `Last Name` needs no quotes.
#[rustfmt::skip]
const KEYWORDS: [&str; 27] = [
    "from", "by", "where", "having", "sort", "desc", "top", "bottom", "first", "last", "skip", "per",
    "as", "and", "or", "not", "in", "is", "between", "union", "intersect", "except", "true", "false",
    "today", "this", "next",
];

const ENDS: [(&str, End); 4] =
    [("top", End::Top), ("bottom", End::Bottom), ("first", End::First), ("last", End::Last)];

const SET_OPERATORS: [(&str, SetOperator); 3] = [
    ("union", SetOperator::Union),
    ("intersect", SetOperator::Intersect),
    ("except", SetOperator::Except),
];

const COMPARISONS: [(&str, Comparison); 3] = [
    ("previous", Comparison::Previous),
    ("change", Comparison::Change),
    ("growth", Comparison::Growth),
];

fn starts_word(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn continues_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
