//! "Split Address by "/" into City and District".

use asktab_protocol::{Step, Table};

use super::{bare, quoted, text_column};
use crate::closing::cues::{Asked, Cue};

pub fn split(asked: &Asked, table: &Table) -> Option<Step> {
    // What a column "contains" is a filter's text, and no separator.
    if asked.has(Cue::Containing) {
        return None;
    }
    let worded = [(Cue::Comma, ","), (Cue::Space, " "), (Cue::Dash, "-"), (Cue::Slash, "/")]
        .into_iter()
        .find(|it| asked.has(it.0))
        .map(|it| it.1);
    let separator = quoted(asked.text)
        .into_iter()
        .map(|it| it.0)
        .find(|it| !it.contains(char::is_alphanumeric))
        .or(worded)?;
    // Kazakh names the parts after the separator's postposition.
    let behind =
        ["бойынша", "арқылы"].iter().filter_map(|it| Some(asked.text.find(it)? + it.len()));
    let into = behind.chain(asked.spans(Cue::Into).map(|it| it.end)).find_map(|start| {
        let end = asked.text[start..]
            .find(['.', '。', ';', '('])
            .map_or(asked.text.len(), |it| start + it);
        let ends = asked.spans(Cue::Splitting).chain(asked.spans(Cue::Naming)).map(|it| it.start);
        let end = ends.filter(|it| *it > start + 1).fold(end, usize::min);
        let listed = bare(asked, start..end, &[Cue::Adding, Cue::Naming]);
        let parts = [" and ", " и ", " және ", " dan ", "和", "与", "、"]
            .iter()
            .fold(listed, |all, it| all.replace(it, ","));
        let names = Vec::from_iter(
            parts
                .split([',', '，'])
                .map(|it| it.trim_matches(|it: char| !it.is_alphanumeric()).to_owned()),
        );
        let is_name = |it: &String| {
            (1..=if it.contains(asktab_text::is_ideograph) { 6 } else { 2 })
                .contains(&asktab_text::words(it).len())
        };
        (names.len() > 1 && names.iter().all(is_name)).then_some((names, start..end))
    });
    let (mut names, span) = into.unwrap_or_default();
    let is_new = |it: &&str| it.contains(char::is_alphanumeric) && table.column(it).is_none();
    let marked = Vec::from_iter(
        quoted(asked.text).into_iter().map(|it| it.0).filter(is_new).map(str::to_owned),
    );
    if marked.len() > 1 {
        names = marked;
    }
    let column = text_column(&Asked { taken: vec![span], ..asked.clone() }, table)?;
    Some(Step::Split { column, separator: separator.to_owned(), names })
}
