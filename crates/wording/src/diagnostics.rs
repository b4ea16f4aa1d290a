//! The compiler's diagnostics and notes.

use asktab_protocol::{ColumnType, Language, Value};
use asktab_query::{Cause, Diagnostic, MAX_CHARS, MAX_DEPTH, MAX_STEPS, Note};

use crate::messages::Messages;

/// The part, the cause and a remedy.
pub fn diagnostic(Diagnostic { part, cause }: &Diagnostic, language: Language) -> String {
    let messages = Messages::full(language);
    let say = |id: &str, values: &[&str]| messages.say(&format!("cause.{id}"), values);
    let type_name = |kind: &ColumnType| messages.say(&format!("type.{}", kind.name()), &[]);
    let explained = match cause {
        Cause::TooLong => say("too_long", &[&MAX_CHARS.to_string()]),
        Cause::TooDeep => say("too_deep", &[&MAX_DEPTH.to_string(), &MAX_STEPS.to_string()]),
        Cause::TooLarge => say("too_large", &[]),
        Cause::Syntax { at, expected } => say("syntax", &[&at.to_string(), expected]),
        Cause::UnknownFunction { nearest } => say("unknown_function", &[nearest]),
        Cause::Arguments { usage } => say("arguments", &[usage]),
        Cause::UnknownTable { nearest } => say("unknown_table", &[nearest]),
        Cause::UnknownColumn { nearest } => say("unknown_column", &[nearest]),
        Cause::AmbiguousTable { tables } => say("ambiguous_table", &[&tables.join(", ")]),
        Cause::Unlinked { from, to } => say("unlinked", &[from, to]),
        Cause::AmbiguousLink { from, to } => say("ambiguous_link", &[from, to]),
        Cause::ManyRows { table } => say("many_rows", &[table]),
        Cause::WrongType { found, wanted } => {
            say("wrong_type", &[&type_name(found), &type_name(wanted)])
        }
        Cause::MisplacedPeriod => say("misplaced_period", &[]),
        Cause::Constant => say("constant", &[]),
        Cause::Ungrouped => say("ungrouped", &[]),
        Cause::Misplaced => say("misplaced", &[]),
        Cause::NeedsPeriod => say("needs_period", &[]),
        Cause::NeedsOrder => say("needs_order", &[]),
        Cause::LevelOverTime { column } => say("level_over_time", &[column]),
        Cause::SeveralCurrencies { table } => say("several_currencies", &[table]),
        Cause::NoFiscalYear => say("no_fiscal_year", &[]),
        Cause::BeyondData { last } => say("beyond_data", &[&last.to_string()]),
        Cause::UnlikeSides => say("unlike_sides", &[]),
        Cause::BadSet(inner) => say("bad_set", &[&diagnostic(inner, language)]),
    };
    say("part", &[part, &explained])
}

pub fn note(note: &Note, language: Language) -> String {
    let say =
        |id: &str, values: &[&str]| Messages::full(language).say(&format!("note.{id}"), values);
    let listed = |values: &[Value]| Vec::from_iter(values.iter().map(Value::to_string)).join(", ");
    match note {
        Note::LastValue { column } => say("last_value", &[column]),
        Note::SplitByCurrency => say("split_by_currency", &[]),
        Note::LeftOut { column, values } => say("left_out", &[column, &listed(values)]),
        Note::Subtracted { column, values } => say("subtracted", &[column, &listed(values)]),
        Note::Listed { column } => say("listed", &[column]),
        Note::Averaged { column } => say("averaged", &[column]),
        Note::CountedOnce { of } => say("counted_once", &[of]),
        Note::DatedBy { table, column } => say("dated_by", &[table, column]),
        Note::CutShort { last } => say("cut_short", &[&last.to_string()]),
        Note::StartsLate { first } => say("starts_late", &[&first.to_string()]),
        Note::AssumedYear { table, year } => say("assumed_year", &[table, &year.to_string()]),
        Note::UnusualSum { column } => say("unusual_sum", &[column]),
    }
}
