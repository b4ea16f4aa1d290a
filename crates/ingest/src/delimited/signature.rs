//! Recognises files that are not delimited text, so that they are refused by name.

use crate::ReadError;

const SAVE_AS_CSV: &str = "Save the table as CSV, and open that.";
const UNPACK: &str = "Unpack it, and open the CSV file inside.";

const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"PK\x03\x04", "an XLSX or ODS workbook or a ZIP archive", "Save it as CSV, or unpack it."),
    (b"PK\x05\x06", "an empty ZIP archive", SAVE_AS_CSV),
    (b"\xD0\xCF\x11\xE0", "an XLS workbook or another Office file", SAVE_AS_CSV),
    (b"PAR1\x15", "a Parquet file", SAVE_AS_CSV),
    (b"ARROW1\0", "an Arrow file", SAVE_AS_CSV),
    (b"SQLite format 3\0", "an SQLite database", SAVE_AS_CSV),
    (b"%PDF-", "a PDF document", SAVE_AS_CSV),
    (b"{\\rtf", "an RTF document", SAVE_AS_CSV),
    (b"\x89PNG", "a PNG image", SAVE_AS_CSV),
    (b"\xFF\xD8\xFF", "a JPEG image", SAVE_AS_CSV),
    (b"GIF87a", "a GIF image", SAVE_AS_CSV),
    (b"GIF89a", "a GIF image", SAVE_AS_CSV),
    (b"\x1F\x8B", "a gzip archive", UNPACK),
    (b"\x28\xB5\x2F\xFD", "a Zstandard archive", UNPACK),
    (b"7z\xBC\xAF", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1A", "a RAR archive", UNPACK),
];

pub fn refuse_known_binary(head: &[u8]) -> Result<(), ReadError> {
    match SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature)) {
        Some(&(_, kind, remedy)) => Err(ReadError::OtherFormat { kind, remedy }),
        None => Ok(()),
    }
}

/// Judges the start of the decoded text.
pub fn refuse_other_text(head: &str) -> Result<(), ReadError> {
    let other = |kind| Err(ReadError::OtherFormat { kind, remedy: SAVE_AS_CSV });
    let visible = head.chars().filter(|c| !c.is_whitespace());
    let start = visible.take(16).collect::<String>().to_lowercase();
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|p| start.starts_with(p));
    if is_binary(head.as_bytes()) {
        Err(ReadError::Binary)
    } else if starts_with_any(&["{\"", "{}", "[{", "[[", "[\"", "[]"]) || is_json_numbers(head) {
        other("a JSON file")
    } else if starts_with_any(&["<?xml", "<!doctype", "<html", "<table"]) {
        other("an HTML or XML document")
    } else {
        Ok(())
    }
}

fn is_json_numbers(text: &str) -> bool {
    let inner = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|list| list.split(',').all(|item| item.trim().parse::<f64>().is_ok()))
}

/// A run of NULs counts once, since fixed-width exports pad text with them.
fn is_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: u8| byte < b' ' && !b"\t\n\r\x0C\x1A\x1B".contains(&byte);
    let controls = bytes.windows(2).filter(|pair| is_control(pair[0]) && pair != &[0, 0]).count();
    controls * 25 > bytes.len() || bytes.starts_with(&[0, 0])
}
