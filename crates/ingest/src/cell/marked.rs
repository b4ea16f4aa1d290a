//! Numbers with something attached: a footnote mark, a flag, a remark, or the side of an account.

use super::number::Amount;
use super::{Cell, Number, unit};

const LONGEST: usize = 80;
const FOOTNOTE_SIGNS: [char; 4] = ['*', '†', '‡', '＊'];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾";
/// As statistics offices flag a figure: break, estimated, provisional and so on.
const FLAGS: &str = "bdefpru";
const CREDITS: [&str; 5] = ["CR", "Cr", "cr", "Кт", "贷"];
const DEBITS: [&str; 7] = ["DB", "Db", "DR", "Dr", "dr", "Дт", "借"];
const REFUNDS: [&str; 5] = ["refund", "возвра", "қайтар", "dikembalikan", "退"];
#[rustfmt::skip]
const SCALES: [&str; 16] = [
    "thousand", "million", "billion", "mln", "bn", "тыс", "млн", "млрд", "мың", "ribu", "juta", "miliar",
    "千", "万", "亿", "lakh",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Footnote,
    Remark,
    /// A remark that names a part paid back, which is taken off.
    Refund,
    Credit,
    Debit,
}

/// The value of a cell that is text as it stands.
pub fn value(text: &str) -> Option<Cell> {
    if text.len() > LONGEST || !text.bytes().take(8).any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // Exports set these before a cell to keep it text. Bare digits after one are an id.
    if let Some(rest) = text.strip_prefix(['`', '\'']) {
        return Some(Cell::of(rest)).filter(|it| match it {
            Cell::Number(_) => rest.contains(['.', ',']),
            other => matches!(other, Cell::Date(_)),
        });
    }
    if text.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (number, mark) = sided(text).or_else(|| footnoted(text)).or_else(|| remarked(text))?;
    Some(Cell::Number(Number { mark: Some(mark), ..number }))
}

fn number(text: &str) -> Option<Number> {
    if let Cell::Number(number) = Cell::of(text.trim()) { Some(number) } else { None }
}

fn sided(text: &str) -> Option<(Number, Mark)> {
    let text = text.trim_end_matches(['.', ')']);
    let before = |marks: &[&str]| {
        let figure = marks.iter().find_map(|mark| text.strip_suffix(mark))?;
        // `12DB` is more likely a code.
        figure.contains([' ', '.', ',']).then(|| number(figure.trim_end_matches('(')))?
    };
    before(&CREDITS).map(|it| (it, Mark::Credit)).or_else(|| Some((before(&DEBITS)?, Mark::Debit)))
}

fn footnoted(text: &str) -> Option<(Number, Mark)> {
    if let Some((figure, flags)) = text.rsplit_once(' ')
        && flags.len() <= 3
        && flags.chars().all(|flag| FLAGS.contains(flag))
    {
        let is_usual = matches!(flags, "e" | "p");
        return Some((number(figure)?, if is_usual { Mark::Footnote } else { Mark::Remark }));
    }
    let mut figure =
        text.trim_end_matches(|c| FOOTNOTE_SIGNS.contains(&c) || SUPERSCRIPTS.contains(c));
    while let Some((before, note)) = figure.strip_suffix(']').and_then(|it| it.rsplit_once('['))
        && note.len() <= 3
    {
        figure = before;
    }
    (figure.len() < text.len()).then(|| Some((number(figure)?, Mark::Footnote)))?
}

/// A remark that may change the figure, by a scale, a unit or a figure of its own, leaves it unread.
fn remarked(text: &str) -> Option<(Number, Mark)> {
    let (figure, written) = text.strip_suffix([')', '）'])?.split_once(['(', '（'])?;
    let (mut stated, remark) = (number(figure)?, written.to_lowercase());
    if REFUNDS.iter().any(|word| remark.contains(word)) {
        let refund = number(remark.trim_matches(|c: char| !c.is_ascii_digit()))?;
        let less = |paid: Option<Amount>, refund: Option<Amount>| {
            let (paid, refund) = paid.zip(refund).filter(|it| it.1.value <= it.0.value)?;
            let value = ((paid.value - refund.value) * 1e6).round() / 1e6;
            Some(Amount { value, is_whole: paid.is_whole && refund.is_whole })
        };
        stated.with_point = less(stated.with_point, refund.with_point);
        stated.with_comma = less(stated.with_comma, refund.with_comma);
        stated.with_point.or(stated.with_comma)?;
        return (!remark.contains('%')).then_some((stated, Mark::Refund));
    }
    let is_words = remark.chars().filter(|c| c.is_alphabetic()).count() > 1
        && !remark.contains(|c: char| c.is_ascii_digit());
    let is_plain = unit::any(written).is_none() && !SCALES.iter().any(|word| remark.contains(word));
    (is_words && is_plain).then_some((stated, Mark::Remark))
}
