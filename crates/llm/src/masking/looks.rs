//! Finds what looks like a name, an address or an id, whether or not any cell holds it.

use std::ops::Range;

use asktab_text::{Word, is_ideograph};

use super::figures::moment_length;
use super::tokens::{Class, Token};

/// Folded.
const STREETS: &str = "street st avenue ave road rd lane ln boulevard blvd drive apt apartment suite \
    улица улице улицы улицу ул проспект проспекте пр переулок пер мкр кошеси кошесинде дангылы \
    jalan jl gang blok 路 街 巷 号 栋 室";
/// They stand between a street and its number.
const HOUSES: &str = "no д дом кв уй патер";
/// The commonest Chinese surnames, and what is put before or after any.
const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶\
    程苏魏吕丁任沈姚卢姜崔钟谭陆汪范廖贾夏韦傅邹孟熊秦邱尹薛闫雷侯陶贺顾毛郝龚邵钱严戴莫孔汤欧";
const TITLES: [&str; 6] = ["先生", "女士", "小姐", "经理", "老师", "医生"];
/// A number with these is a period, an amount or a rank, and no id.
const BEFORE_NUMBER: [&str; 9] = ["q", "h", "w", "p", "fy", "top", "топ", "rp", "кв"];
const AFTER_NUMBER: &str = "st nd rd th s k m b bn mn x am pm h d y q kg g km cm mm l ml kw kwh gb mb \
    rb jt an г гг к тыс млн кг км шт й го м е я ж кв";
const QUOTES: [[char; 2]; 7] =
    [['"', '"'], ['\'', '\''], ['“', '”'], ['‘', '’'], ['«', '»'], ['「', '」'], ['《', '》']];

fn is_among(list: &str, token: &Token) -> bool {
    list.split(' ').any(|it| it == token.word.folded)
}

/// Mail and web addresses, ids and telephone numbers.
pub(super) fn codes(text: &str) -> Vec<Range<usize>> {
    let is_letter = |it: char| it.is_alphanumeric() && !is_ideograph(it);
    let chunks = runs(text, |it| is_letter(it) || "@._-/:+#?=&%~".contains(it), is_letter);
    let dialled = runs(text, |it| it.is_ascii_digit() || " -()".contains(it), char::is_numeric);
    let phones = dialled.filter_map(|span| {
        let has_prefix = text[..span.start].ends_with('+');
        let start = span.start - usize::from(text[..span.start].ends_with(['+', '(']));
        is_phone(&text[span.clone()], has_prefix).then_some(start..span.end)
    });
    chunks.filter(|span| is_code(&text[span.clone()])).chain(phones).collect()
}

/// The longest stretches of `is_inner` characters that start and end with `is_edge` ones.
fn runs(
    text: &str,
    is_inner: impl Fn(char) -> bool + Copy,
    is_edge: impl Fn(char) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find(|it| is_edge(it) && is_inner(it))?;
        next = text[start..].find(|it| !is_inner(it)).map_or(text.len(), |length| start + length);
        Some(start..start + text[start..next].trim_end_matches(|it| !is_edge(it)).len())
    })
}

fn is_code(chunk: &str) -> bool {
    let chunk = chunk.to_lowercase();
    let is_domain = chunk.split('/').next().and_then(|it| it.rsplit_once('.')).is_some_and(|it| {
        it.0.len() > 1 && ["com", "org", "net", "io", "ru", "kz", "id", "cn"].contains(&it.1)
    });
    let is_padded =
        chunk.len() > 2 && chunk.starts_with('0') && chunk.chars().all(char::is_numeric);
    let is_moment = moment_length(&chunk.to_uppercase()).is_some();
    let mixes = chunk.split(['-', '/', ':', '.', '=']).any(is_mixed);
    chunk.contains('@') || chunk.contains("://") || is_domain || is_padded || (mixes && !is_moment)
}

/// Whether letters and digits stand together as in no ordinary word.
fn is_mixed(word: &str) -> bool {
    let Some(first) = word.find(char::is_numeric) else { return false };
    let (before, rest) = word.split_at(first);
    let after = rest.trim_matches(char::is_numeric);
    let is_plain = (before.is_empty() || BEFORE_NUMBER.contains(&before))
        && (after.is_empty() || AFTER_NUMBER.split(' ').any(|it| it == after));
    !is_plain && word.contains(char::is_alphabetic)
}

fn is_phone(written: &str, has_prefix: bool) -> bool {
    let groups = Vec::from_iter(written.split([' ', '-', '(', ')']).filter(|it| !it.is_empty()));
    let is_year = |it: &&str| it.len() == 4 && ("1900".."2100").contains(it);
    // Dates, lists of years, ranges of round amounts and thousands are written much the same.
    let is_other = groups.iter().any(is_year)
        && groups.iter().all(|it| is_year(it) || it.len() < 3)
        || groups.iter().all(|it| it.ends_with('0'))
        || groups.iter().all(|it| it.len() < 3)
        || !written.contains(['-', ')']) && groups[1..].iter().all(|it| it.len() == 3);
    groups.concat().len() >= 7 && (has_prefix || !is_other && !written.contains(" - "))
}

/// What stands between quotation marks.
pub(super) fn quotations(text: &str) -> Vec<Range<usize>> {
    let is_letter = |it: char| it.is_alphanumeric() && !is_ideograph(it);
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, mark) in text.char_indices() {
        let Some([_, closing]) = QUOTES.iter().find(|it| it[0] == mark) else { continue };
        if at < end || text[..at].ends_with(is_letter) {
            continue;
        }
        let start = at + mark.len_utf8();
        let line = text[start..].lines().next().unwrap_or_default();
        let mut ends = line.match_indices(*closing);
        if let Some((length, mark)) =
            ends.find(|(at, it)| !line[at + it.len()..].starts_with(is_letter))
        {
            found.push(start..start + length);
            end = start + length + mark.len();
        }
    }
    found
}

/// Which words look like part of a name or of a street address.
pub(super) fn names(text: &str, tokens: &[Token]) -> Vec<bool> {
    let mut is_name = Vec::from_iter(tokens.iter().map(|it| match it.class {
        Class::Unknown => it.has_capital,
        Class::Value | Class::Everyday => it.stands_out,
        _ => false,
    }));
    let gap = |at: usize| &text[tokens[at - 1].word.span.end..tokens[at].word.span.start];
    for at in 1..tokens.len() {
        let (before, own) = (&tokens[at - 1], &tokens[at]);
        // "Will Quimby", and "INV-1042".
        is_name[at - 1] |= is_name[at] && before.stands_out && !before.is_header && gap(at) == " ";
        if own.class == Class::Number && before.class == Class::Unknown && gap(at) == "-" {
            is_name[at - 1..=at].fill(true);
        }
    }
    for at in 0..tokens.len() {
        for places in [chinese_name(text, tokens, at), address(tokens, at)].into_iter().flatten() {
            is_name[places].fill(true);
        }
    }
    is_name
}

fn chinese_name(text: &str, tokens: &[Token], at: usize) -> Option<Range<usize>> {
    let Word { span, folded, .. } = &tokens[at].word;
    let is_free = |it: &&Token| it.word.is_ideograph() && it.class == Class::Unknown;
    if text[..span.start].ends_with('姓') && is_free(&&tokens[at]) {
        return Some(at..at + 1);
    }
    if !tokens[at].word.is_ideograph() || !SURNAMES.contains(folded.as_str()) {
        return None;
    }
    if TITLES.iter().any(|it| text[span.end..].starts_with(it)) {
        return Some(at..at + 1);
    }
    // A given name has one character or two, and one of them may be a word too.
    let given = &tokens[at + 1..tokens.len().min(at + 3)];
    let joined = given.iter().zip(1..).take_while(|(it, step)| {
        let follows = tokens[at + step - 1].word.span.end == it.word.span.start;
        follows && it.word.is_ideograph() && it.word.folded != "的"
    });
    let is_loose = is_free(&&tokens[at]);
    let frees = joined.filter(|(it, step)| is_free(it) && (is_loose || *step == 1));
    frees.last().map(|(_, step)| at..at + step + 1)
}

/// The name and the number around a word such as "Street".
fn address(tokens: &[Token], at: usize) -> Option<Range<usize>> {
    if !is_among(STREETS, &tokens[at]) {
        return None;
    }
    let is_name = |it: &Token| it.class == Class::Unknown || it.stands_out && !it.is_header;
    let belongs = |it: &&Token| {
        is_name(it) || it.class == Class::Number || is_among(STREETS, it) || is_among(HOUSES, it)
    };
    let start = at - tokens[..at].iter().rev().take_while(belongs).count();
    let end = at + tokens[at..].iter().take_while(belongs).count();
    let around = || tokens[start..at].iter().chain(&tokens[at + 1..end]);
    (around().any(is_name) && around().any(|it| it.class == Class::Number)).then_some(start..end)
}
