//! The compiler's diagnostics and notes, in the person's language.

use asktab_query::{Cause, Diagnostic, MAX_CHARS, MAX_DEPTH, MAX_STEPS, Note};

use crate::voice::Voice;

/// The part, the cause and a remedy.
pub(super) fn diagnostic(Diagnostic { part, cause }: &Diagnostic, voice: Voice) -> String {
    let explained = match cause {
        Cause::TooLong => voice.tell("The query is longer than {0} characters. Shorten it, or name a part of it in the profile.", &[&MAX_CHARS.to_string()]),
        Cause::TooDeep => voice.tell("The query nests more than {0} levels deep, or has more than {1} steps. Take some out.", &[&MAX_DEPTH.to_string(), &MAX_STEPS.to_string()]),
        Cause::TooLarge => voice.tell("As SQL, this would be too large. Work a part out first, and go on after “|”.", &[]),
        Cause::Syntax { at, expected } => voice.tell("At character {0}, write something like: {1}. A name with signs or keywords in it goes in double quotes.", &[&at.to_string(), expected]),
        Cause::UnknownFunction { nearest } => voice.tell("There is no such function. The closest is {0}. A name with brackets in it goes in double quotes.", &[nearest]),
        Cause::Arguments { usage } => voice.tell("The function does not take these arguments. Its fullest form is {0}.", &[usage]),
        Cause::UnknownTable { nearest } => voice.tell("There is no such table. The closest is “{0}”.", &[nearest]),
        Cause::UnknownColumn { nearest } => voice.tell("There is no such column. The closest is “{0}”. A value goes in single quotes.", &[nearest]),
        Cause::AmbiguousTable { tables } => voice.tell("This could be about any of these tables: {0}. Name one after “from”, or write it before the column with a dot.", &[&tables.join(", ")]),
        Cause::Unlinked { from, to } => voice.tell("No link leads from {0} to {1}. Add one, or match the rows with “in {…}”.", &[from, to]),
        Cause::AmbiguousLink { from, to } => voice.tell("Several links lead from {0} to {1}. Write the key column before the name, with a dot.", &[from, to]),
        Cause::ManyRows { table } => voice.tell("A row can have many rows of {0}. Test them with has({0} where …), or aggregate them.", &[table]),
        Cause::WrongType { found, wanted } => voice.tell("Its type is {0}, and this place takes {1}. Use another value, or change how the column is read.", &[found.name(), wanted.name()]),
        Cause::MisplacedPeriod => voice.tell("A period can only be tested against a date. Write the date first, as in “Date in 2026-03”, or name one day.", &[]),
        Cause::Constant => voice.tell("This is the same in every row. Name a column or a figure.", &[]),
        Cause::Ungrouped => voice.tell("A group can have many values of this. Put it after “by”, or inside an aggregate such as value(…).", &[]),
        Cause::Misplaced => voice.tell("A figure of many rows cannot stand here. Test it after “having”, put it in braces, or work it out first and go on after “|”.", &[]),
        Cause::NeedsPeriod => voice.tell("There is no period to compare, or the step back is not a whole number of periods. Add one, as in “by month(Date)” or “where Date in 2026”.", &[]),
        Cause::NeedsOrder => voice.tell("These rows have no order of their own. Give them one with “sort”.", &[]),
        Cause::LevelOverTime { column } => voice.tell("This would add {0} up over time. Sum it from its own table by calendar periods, or take its average.", &[column]),
        Cause::SeveralCurrencies { table } => voice.tell("{0} has several currencies, which cannot be added up. Name one.", &[table]),
        Cause::NoFiscalYear => voice.tell("The table has no fiscal year. Set fiscal_start in its profile.", &[]),
        Cause::BeyondData { last } => voice.tell("The data ends on {0}, before this period starts. Name an earlier one.", &[&last.to_string()]),
        Cause::UnlikeSides => voice.tell("The two sides differ in their columns. Give both the same number, of the same types.", &[]),
        Cause::BadSet(inner) => voice.tell("Mend this set in the profile. {0}", &[&diagnostic(inner, voice)]),
    };
    voice.tell("In “{0}”: {1}", &[part, &explained])
}

pub(super) fn note(note: &Note, voice: Voice) -> String {
    match note {
        Note::LastValue { column } => {
            voice.tell("{0} is not added up over time: its last value is taken.", &[column])
        }
        Note::SplitByCurrency => {
            voice.tell("Each currency is shown apart, since they cannot be added up.", &[])
        }
        Note::LeftOut { column, values } => voice.tell(
            "Rows are left out where {0} is {1}.",
            &[column, &Vec::from_iter(values.iter().map(ToString::to_string)).join(", ")],
        ),
        Note::Averaged { column } => {
            voice.tell("{0} is not known to add up, so its average is taken.", &[column])
        }
        Note::CountedOnce { of } => {
            voice.tell("Each entry of {0} counts once in each group that it belongs to.", &[of])
        }
        Note::DatedBy { table, column } => {
            voice.tell("The rows of {0} are dated by {1}.", &[table, column])
        }
        Note::CutShort { last } => voice.tell(
            "The data ends on {0}, so the earlier period is counted only to the same point.",
            &[&last.to_string()],
        ),
        Note::StartsLate { first } => voice.tell(
            "The data starts on {0}, so the earliest period that is compared may be incomplete.",
            &[&first.to_string()],
        ),
        Note::AssumedYear { table, year } => voice.tell(
            "{0} names no year, so its months were taken as those of {1}.",
            &[table, &year.to_string()],
        ),
        Note::UnusualSum { column } => voice.tell(
            "{0} was summed as asked, though such a figure is not usually added up.",
            &[column],
        ),
    }
}
