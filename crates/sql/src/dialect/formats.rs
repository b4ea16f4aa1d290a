//! Date formats of other databases, as the engine's `strftime` patterns.

use crate::Refusal;

/// A pattern with `%` is taken as strftime's, and any other as PostgreSQL's.
pub(super) fn either(pattern: &str) -> Result<String, Refusal> {
    if pattern.contains('%') { strftime(pattern) } else { postgres(pattern) }
}

fn unknown(pattern: &str) -> Refusal {
    Refusal::unsupported(format!("The date format '{pattern}'"))
}

pub(super) fn strftime(pattern: &str) -> Result<String, Refusal> {
    let mut rest = pattern;
    while let Some((_, after)) = rest.split_once('%') {
        let numeric = after.strip_prefix('-').and_then(|code| code.strip_prefix(is_numeric_code));
        let any = |code| is_numeric_code(code) || "aAbBFpPRT%".contains(code);
        rest = numeric.or_else(|| after.strip_prefix(any)).ok_or_else(|| unknown(pattern))?;
    }
    if pattern.contains('%') { Ok(pattern.to_owned()) } else { Err(unknown(pattern)) }
}

fn is_numeric_code(code: char) -> bool {
    "YyGmqdejHkIlMSsuwUVW".contains(code)
}

pub(super) fn mysql(pattern: &str) -> Result<String, Refusal> {
    if !pattern.contains('%') {
        return postgres(pattern);
    }
    #[rustfmt::skip]
    const CODES: &[(&str, &str)] = &[
        ("%Y", "%Y"), ("%y", "%y"), ("%m", "%m"), ("%c", "%-m"), ("%M", "%B"), ("%b", "%b"),
        ("%d", "%d"), ("%e", "%-d"), ("%j", "%j"), ("%W", "%A"), ("%a", "%a"), ("%w", "%w"),
        ("%H", "%H"), ("%k", "%-H"), ("%h", "%I"), ("%I", "%I"), ("%l", "%-I"), ("%i", "%M"),
        ("%s", "%S"), ("%S", "%S"), ("%p", "%p"), ("%T", "%T"), ("%U", "%U"), ("%v", "%V"),
        ("%x", "%G"), ("%%", "%%"),
    ];
    translate(pattern, CODES, str::eq, |other| other != '%').ok_or_else(|| unknown(pattern))
}

fn postgres(pattern: &str) -> Result<String, Refusal> {
    #[rustfmt::skip]
    const CODES: &[(&str, &str)] = &[
        ("YYYY", "%Y"), ("IYYY", "%G"), ("YY", "%y"), ("FMMonth", "%B"), ("Month", "%B"),
        ("Mon", "%b"), ("FMMM", "%-m"), ("MM", "%m"), ("FMDay", "%A"), ("Day", "%A"), ("Dy", "%a"),
        ("DDD", "%j"), ("FMDD", "%-d"), ("DD", "%d"), ("ID", "%u"), ("IW", "%V"), ("Q", "%q"),
        ("HH24", "%H"), ("HH12", "%I"), ("HH", "%I"), ("MI", "%M"), ("SS", "%S"), ("AM", "%p"),
        ("PM", "%p"),
    ];
    // Every second piece stands between double quotes, and is kept as it is.
    let pieces = pattern.split('"').enumerate().map(|(index, piece)| match index % 2 {
        0 => translate(piece, CODES, str::eq_ignore_ascii_case, |c| !c.is_ascii_alphabetic()),
        _ => Some(piece.to_owned()),
    });
    let translated: Option<String> = pieces.collect();
    translated.filter(|format| format.contains('%')).ok_or_else(|| unknown(pattern))
}

fn translate(
    mut rest: &str,
    codes: &[(&str, &str)],
    same: fn(&str, &str) -> bool,
    is_literal: fn(char) -> bool,
) -> Option<String> {
    let mut translated = String::new();
    while let Some(next) = rest.chars().next() {
        let starts = |code: &str| rest.get(..code.len()).is_some_and(|start| same(start, code));
        let length = match codes.iter().find(|(code, _)| starts(code)) {
            Some((code, ours)) => {
                translated.push_str(ours);
                code.len()
            }
            None if is_literal(next) => {
                translated.push(next);
                next.len_utf8()
            }
            None => return None,
        };
        rest = &rest[length..];
    }
    Some(translated)
}
