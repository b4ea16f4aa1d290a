//! Recognises formats by their first bytes, and refuses by name those that hold no table.

use super::columnar::Kind;
use crate::ReadError;

/// Enough for any signature or byte-order mark.
pub const LENGTH: usize = 16;

pub enum Container {
    Gzip,
    Workbook,
    Columnar(Kind),
}

pub fn container(head: &[u8]) -> Option<Container> {
    Some(match head {
        [0x1F, 0x8B, ..] => Container::Gzip,
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Container::Workbook,
        // Thrift follows the four letters, where a header such as `PAR1,PAR2` has text.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Container::Columnar(Kind::Parquet),
        [b'P', b'A', b'R', b'E', _, _, 0, 0, ..] => Container::Columnar(Kind::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Container::Columnar(Kind::ArrowFile),
        [0xFF, 0xFF, 0xFF, 0xFF, ..] => Container::Columnar(Kind::ArrowStream),
        _ => return None,
    })
}

const SAVE_AS_CSV: &str = "Save the table as CSV, and open that.";
const UNPACK: &str = "Unpack it, and open the file inside.";

const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"PK\x05\x06", "an empty ZIP archive", SAVE_AS_CSV),
    (b"SQLite format 3\0", "an SQLite database", SAVE_AS_CSV),
    (b"%PDF-", "a PDF document", SAVE_AS_CSV),
    (b"{\\rtf", "an RTF document", SAVE_AS_CSV),
    (b"\x89PNG", "a PNG image", SAVE_AS_CSV),
    (b"\xFF\xD8\xFF", "a JPEG image", SAVE_AS_CSV),
    (b"GIF87a", "a GIF image", SAVE_AS_CSV),
    (b"GIF89a", "a GIF image", SAVE_AS_CSV),
    (b"\x28\xB5\x2F\xFD", "a Zstandard archive", UNPACK),
    (b"7z\xBC\xAF", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1A", "a RAR archive", UNPACK),
];

pub fn refuse_known_binary(head: &[u8]) -> Result<(), ReadError> {
    if container(head).is_some() {
        return Err(ReadError::OtherFormat {
            kind: "a gzip archive of a binary file",
            remedy: UNPACK,
        });
    }
    match SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature)) {
        Some(&(_, kind, remedy)) => Err(ReadError::OtherFormat { kind, remedy }),
        None => Ok(()),
    }
}

fn starts_with_any(head: &str, prefixes: &[&str]) -> bool {
    let visible = head.chars().filter(|c| !c.is_whitespace());
    let start = visible.take(16).collect::<String>().to_lowercase();
    prefixes.iter().any(|prefix| start.starts_with(prefix))
}

/// Judges the start of the decoded text.
pub fn refuse_other_text(head: &str) -> Result<(), ReadError> {
    if is_binary(head.as_bytes()) {
        Err(ReadError::Binary)
    } else if starts_with_any(head, &["<?xml", "<!doctype", "<html", "<table"]) {
        Err(ReadError::OtherFormat { kind: "an HTML or XML document", remedy: SAVE_AS_CSV })
    } else {
        Ok(())
    }
}

/// A header such as `[id],[name]` is not JSON.
pub fn is_json(head: &str) -> bool {
    let listed = head.trim_start().strip_prefix('[').map(|rest| rest.split([',', ']']).take(2));
    starts_with_any(head, &["{\"", "{}", "[{", "[[", "[\"", "[]", "[null"])
        || listed.is_some_and(|mut items| items.all(|item| item.trim().parse::<f64>().is_ok()))
}

/// A run of NULs counts once, since fixed-width exports pad text with them.
fn is_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: u8| byte < b' ' && !b"\t\n\r\x0C\x1A\x1B".contains(&byte);
    let controls = bytes.windows(2).filter(|pair| is_control(pair[0]) && pair != &[0, 0]).count();
    controls * 25 > bytes.len() || bytes.starts_with(&[0, 0])
}
