use std::io::{self, Cursor, Read, Seek, SeekFrom};

use asktab_ingest::{ReadError, read_table};

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_table(Cursor::new(bytes.as_ref())).expect_err("the file is refused").to_string()
}

#[test]
fn empty_files() {
    for file in ["", "\u{feff}", " \r\n\n", ",,\n,,\n", "sep=;\n"] {
        assert!(refusal(file).contains("is empty"), "{file:?}");
    }
}

#[test]
fn other_formats_are_named() {
    for (bytes, kind) in [
        (&b"PK\x03\x04\x14\0"[..], "XLSX"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "XLS workbook"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n\x1A\n", "image"),
        (b"\x1F\x8B\x08\0", "gzip"),
        (b"[\n  {\"a\": 1, \"b\": 2}\n]", "JSON"),
        (b"{\"a\": 1}\n{\"a\": 2}\n", "JSON"),
        (b"<!DOCTYPE html>\n<p>Sign in", "HTML"),
        (b"\x7FELF\x02\x01\x01\0\0\0\x03\0", "binary"),
        (b"a\0,\0b\0\n\0", "UTF-16"),
        (&[0; 100], "binary"),
    ] {
        assert!(refusal(bytes).contains(kind), "{kind}");
    }
}

#[test]
fn headers_that_resemble_other_formats_are_read() {
    for header in ["[id],[name]", "PAR1,PAR2", "<5,>5", "PK,name"] {
        let table = crate::support::read(format!("{header}\n1,2\n"));
        assert_eq!(table.names().join(","), header);
    }
}

#[test]
fn limits_are_stated() {
    assert!(refusal("a,".repeat(16_384) + "a").contains("more than 16384 columns"));
    let long = refusal(format!("a,b\n1,2\n3,\"{}", "x".repeat(17 << 20)));
    assert!(long.contains("line 3 is longer than the limit of 16 MB"));
}

/// Claims a length, and fails when it is read.
struct Unreadable(u64);

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::NotFound.into())
    }
}

impl Seek for Unreadable {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Ok(self.0)
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    assert!(matches!(read_table(Unreadable(3 << 30)), Err(ReadError::FileTooLarge)));
    assert!(matches!(read_table(Unreadable(10)), Err(ReadError::Io(_))));
}
