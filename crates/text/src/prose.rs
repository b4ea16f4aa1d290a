//! Tells prose from cells.

use crate::words::is_ideograph;

/// How much of a file [`is_document`] looks at.
pub const DOCUMENT_HEAD_BYTES: usize = 16 << 10;
pub const SQLITE_SIGNATURE: &[u8] = b"SQLite format 3\0";
const SENTENCE_WORDS: usize = 6;

/// Two Chinese characters count as a word.
pub fn word_count(text: &str) -> usize {
    let spaced = text
        .split_whitespace()
        .filter(|it| it.starts_with(|c: char| !is_ideograph(c) && c.is_alphabetic()));
    spaced.count() + text.chars().filter(|it| is_ideograph(*it)).count() / 2
}

/// Whether a file is for the reader of documents and databases, and not for the engine. Tables are
/// often saved as `.txt`, so there the start of the file decides.
pub fn is_document(file_name: &str, head: &[u8]) -> bool {
    let name = file_name.to_lowercase();
    match name.rsplit_once('.').map_or(name.as_str(), |(_, extension)| extension) {
        _ if head.starts_with(b"%PDF-") || head.starts_with(SQLITE_SIGNATURE) => true,
        "pdf" | "docx" | "md" | "markdown" => true,
        "txt" | "readme" => is_prose(head),
        _ => false,
    }
}

/// It goes by ASCII marks alone, so the encoding does not matter.
fn is_prose(head: &[u8]) -> bool {
    let head: Vec<u8> = head.iter().copied().filter(|it| ![0, b'\r'].contains(it)).collect();
    let all: Vec<&[u8]> =
        head.trim_ascii().split(|it| *it == b'\n').map(<[u8]>::trim_ascii).collect();
    let lines: Vec<&[u8]> = all.iter().copied().filter(|it| !it.is_empty()).collect();
    let is_sentence = |line: &&&[u8]| {
        let spaced = line
            .split(|it| *it == b' ')
            .filter(|word| word.iter().any(|it| it.is_ascii_alphabetic() || !it.is_ascii()));
        spaced.count() >= SENTENCE_WORDS
            || line.iter().filter(|it| !it.is_ascii()).count() >= 5 * SENTENCE_WORDS
    };
    let is_table = b"\t;|,".iter().any(|mark| is_separator(*mark, &lines));
    // One column under a short header, such as reviews, is a table that can be searched too.
    let is_column = lines.len() > 1
        && lines.len() == all.len()
        && !is_sentence(&&lines[0])
        && lines.iter().all(|line| marks(b',', line) == 0);
    let is_json = matches!(head.trim_ascii(), [b'{', ..] | [b'[', b'{' | b'[' | b'"' | b'\n', ..]);
    !is_table
        && !is_column
        && !is_json
        && 4 * lines.iter().filter(is_sentence).count() >= lines.len().max(1)
}

/// How often the mark stands outside quotes.
fn marks(mark: u8, line: &[u8]) -> usize {
    line.split(|it| *it == b'"').step_by(2).flatten().filter(|it| **it == mark).count()
}

/// In prose a comma is followed by a space, and lines hold different numbers of them.
fn is_separator(mark: u8, lines: &[&[u8]]) -> bool {
    let counts: Vec<usize> = lines.iter().map(|line| marks(mark, line)).collect();
    let is_tight =
        |line: &&&[u8]| line.windows(2).any(|it| it[0] == mark && (mark == b'\t' || it[1] != b' '));
    let alike = |count: &usize| counts.iter().filter(|it| *it == count).count();
    let most_alike = counts.iter().filter(|it| **it > 0).map(alike).max().unwrap_or(0);
    lines.len() > 1
        && (2 * lines.iter().filter(is_tight).count() > lines.len()
            || (lines.len() > 2 && 10 * most_alike >= 9 * lines.len()))
}
