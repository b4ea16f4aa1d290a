//! Finds the numbers and dates written in a text. The value index knows only text cells, so these
//! are taken out by their look.

use std::ops::Range;

use asktab_protocol::Value;

/// Shorter numbers are years, counts and percentages, which a model needs to read a question.
const TELLING_DIGITS: usize = 5;

pub(super) struct Figure {
    pub span: Range<usize>,
    /// `None` where it can be read in several ways, as `48,213` and `05/03/2026` can.
    pub value: Option<Value>,
}

/// The figures to keep from a question: whole dates, and numbers long enough to identify a row.
pub(super) fn telling(text: &str) -> Vec<Figure> {
    let is_long =
        |it: &Figure| text[it.span.clone()].matches(char::is_numeric).count() >= TELLING_DIGITS;
    all(text).into_iter().filter(|it| it.value.is_some() && is_long(it)).collect()
}

/// Every figure but those that say nothing, and digits that end a word such as `Q4`.
pub(super) fn all(text: &str) -> Vec<Figure> {
    let (mut figures, mut end) = (Vec::new(), 0);
    while let Some(skipped) = text[end..].find(|it: char| it.is_ascii_digit()) {
        let start = end + skipped;
        let rest = &text[start..];
        let moment = moment_length(rest);
        end = start + moment.unwrap_or_else(|| run_length(rest));
        let written = &text[start..end];
        // Chinese has no spaces, so its characters do not make a word of the digits after them.
        let ends_word = text[..start].ends_with(|it: char| it.is_alphabetic() && it.len_utf8() < 3);
        if !ends_word && !["0", "1", "100"].contains(&written) {
            let value = if moment.is_some() { Some(written.into()) } else { read(written) };
            figures.push(Figure { span: start..end, value });
        }
    }
    figures
}

/// In `pattern`, `9` stands for any digit.
fn starts_like(text: &str, pattern: &str) -> bool {
    let fits = |(own, wanted): (u8, u8)| own == wanted || wanted == b'9' && own.is_ascii_digit();
    text.len() >= pattern.len()
        && text.bytes().zip(pattern.bytes()).all(fits)
        && !text[pattern.len()..].starts_with(|it: char| it.is_ascii_digit())
}

pub(crate) fn moment_length(text: &str) -> Option<usize> {
    let patterns = ["9999-99-99 99:99:99", "9999-99-99T99:99:99", "9999-99-99 99:99", "9999-99-99"];
    patterns.into_iter().find(|pattern| starts_like(text, pattern)).map(str::len)
}

fn run_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let first = digits(text);
    let mut length = first;
    loop {
        let mut rest = text[length..].chars();
        let (Some(mark), more) = (rest.next(), digits(rest.as_str())) else { return length };
        let parts_thousands = mark.is_whitespace() && mark != '\n' && first <= 3 && more == 3;
        if more == 0 || !(".,:/".contains(mark) || parts_thousands) {
            return length;
        }
        length += mark.len_utf8() + more;
    }
}

fn read(written: &str) -> Option<Value> {
    let groups: Vec<&str> = written.split(|it: char| !it.is_ascii_digit()).collect();
    let marks: Vec<char> = written.chars().filter(|it| !it.is_ascii_digit()).collect();
    if written.len() == 10 && starts_like(written, "99.99.9999") {
        let is_date = ("01"..="31").contains(&groups[0]) && ("01"..="12").contains(&groups[1]);
        return is_date.then(|| Value::Text(format!("{}-{}-{}", groups[2], groups[1], groups[0])));
    }
    let (first, later) = (groups[0], &groups[1..]);
    if (first.len() > 1 && first.starts_with('0')) || written.contains([':', '/']) {
        return None;
    }
    let may_be_thousands = first.len() <= 3 && first != "0" && later.iter().all(|it| it.len() == 3);
    let is_grouped = may_be_thousands
        && marks.iter().all(|mark| *mark == marks[0])
        && (later.len() > 1 || later == ["000"]);
    match marks[..] {
        _ if later.is_empty() || is_grouped => groups.concat().parse().ok().map(Value::Int),
        ['.'] if !may_be_thousands => written.parse().ok().map(Value::Float),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_has_a_value_only_where_it_has_one_reading() {
        let cases = [
            ("48213", Some(Value::Int(48_213))),
            ("1,250,000", Some(Value::Int(1_250_000))),
            ("50 000", Some(Value::Int(50_000))),
            ("482.13", Some(Value::Float(482.13))),
            ("0.125", Some(Value::Float(0.125))),
            ("05.03.2026", Some("2026-03-05".into())),
            ("2026-03-05 12:30", Some("2026-03-05 12:30".into())),
            ("48,213", None),
            ("48.213", None),
            ("1,250.500", None),
            ("05/03/2026", None),
            ("00123", None),
        ];
        for (written, value) in cases {
            let text = format!("до {written}, или");
            let [figure] = &all(&text)[..] else { panic!("{written} is not one figure") };
            assert_eq!((&text[figure.span.clone()], &figure.value), (written, &value));
        }
    }

    #[test]
    fn a_question_keeps_its_years_and_counts() {
        assert!(telling("top 10 in Q4 2025, over 12.5% or 48,213").is_empty());
    }
}
