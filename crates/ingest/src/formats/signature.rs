//! Recognises formats by their first bytes, and refuses by name those that hold no table.

use super::columnar::Kind;
use crate::ReadError;

/// Enough for any signature or byte-order mark.
pub const LENGTH: usize = 16;

/// Markup may come after this many bytes of blank lines.
pub const LENGTH_WITH_BLANKS: usize = 4096;
/// What XLS is stored in.
pub const COMPOUND: [u8; 4] = [0xD0, 0xCF, 0x11, 0xE0];
#[rustfmt::skip]
const MARKUP: &[&str] = &[
    "<?xml", "<!doctype", "<!--", "<html", "<head>", "<body", "<meta", "<style", "<div", "<table", "<workbook",
    "<ofx>", "ofxheader", "!type:", "!account", "!option:",
];

pub enum Container {
    Gzip,
    /// A workbook, a ZIP archive, markup or a bank statement.
    Whole,
    Columnar(Kind),
}

pub fn container(head: &[u8]) -> Option<Container> {
    Some(match head {
        [0x1F, 0x8B, ..] => Container::Gzip,
        [b'P', b'K', 3, 4, ..] => Container::Whole,
        _ if head.starts_with(&COMPOUND) || is_markup(head) => Container::Whole,
        // Thrift follows the four letters, where a header such as `PAR1,PAR2` has text.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Container::Columnar(Kind::Parquet),
        [b'P', b'A', b'R', b'E', _, _, 0, 0, ..] => Container::Columnar(Kind::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Container::Columnar(Kind::ArrowFile),
        [0xFF, 0xFF, 0xFF, 0xFF, ..] => Container::Columnar(Kind::ArrowStream),
        _ => return None,
    })
}

/// The ASCII in bytes of any encoding, in lowercase, from the first letter or sign.
pub fn letters(head: &[u8]) -> String {
    let ascii = head.iter().filter(|byte| byte.is_ascii() && **byte != 0);
    ascii
        .skip_while(|byte| byte.is_ascii_whitespace())
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect()
}

fn is_markup(head: &[u8]) -> bool {
    let letters = letters(head);
    MARKUP.iter().any(|start| letters.starts_with(start))
}

/// Whether more of the file might show it to be markup.
pub fn may_be_markup(head: &[u8]) -> bool {
    let (letters, foreign) = (letters(head), head.iter().filter(|byte| !byte.is_ascii()).count());
    // A byte-order mark has three bytes at most.
    foreign <= 3 && MARKUP.iter().any(|start| start.starts_with(&letters))
}

pub fn not_a_table() -> ReadError {
    ReadError::OtherFormat { kind: "an HTML or XML document", remedy: SAVE_AS_CSV }
}

pub const SAVE_AS_CSV: &str = "Save the table as CSV, and open that.";
pub const UNPACK: &str = "Unpack it, and open the file inside.";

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
    if container(head).is_some() && !is_markup(head) {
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
    } else if starts_with_any(head, MARKUP) {
        Err(not_a_table())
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
