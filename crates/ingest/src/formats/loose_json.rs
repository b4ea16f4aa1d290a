//! JSON as Python and editors write it, made strict. Line numbers stay as they are.

/// What stands outside strings in loose JSON, and what it becomes.
const SPELLINGS: &[(&str, &str)] =
    &[("NaN", "null"), ("-Infinity", "\"-Infinity\""), ("Infinity", "\"Infinity\"")];

/// Drops comments, Markdown fences and commas before a closing bracket, and respells non-numbers.
pub fn strict(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    let mut open_comma = None;
    while let Some(next) = rest.chars().next() {
        let until = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| at + 2);
        if let Some(length) = match rest.as_bytes() {
            [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => Some(until("\n")),
            [b'/', b'*', ..] => Some((until("*/") + 2).min(rest.len())),
            _ => None,
        } {
            text.extend(rest[..length].matches('\n'));
            rest = &rest[length..];
            continue;
        }
        if !next.is_whitespace()
            && let Some(at) = open_comma.take().filter(|_| matches!(next, ']' | '}'))
        {
            text.remove(at);
        }
        if next == ',' {
            open_comma = Some(text.len());
        }
        let length = if next == '"' { string_length(rest) } else { next.len_utf8() };
        let same = (&rest[..length], &rest[..length]);
        let (old, new) =
            SPELLINGS.iter().copied().find(|it| rest.starts_with(it.0)).unwrap_or(same);
        text.push_str(new);
        rest = &rest[old.len()..];
    }
    text
}

/// Up to the closing quote, or to the end of the line where that is missing.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'\n' || (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 2)
}
