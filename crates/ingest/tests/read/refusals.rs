use std::io::{self, Read, Seek, SeekFrom};

use asktab_ingest::{ReadError, read_table};

use crate::support::refusal;

#[test]
fn empty_files() {
    for file in ["", "\u{feff}", " \r\n\n", ",,\n,,\n", "sep=;\n"] {
        assert!(refusal(file).contains("is empty"), "{file:?}");
    }
}

#[test]
fn other_formats_are_named() {
    for (bytes, kind) in [
        (&b"%PDF-1.7\n"[..], "PDF"),
        (b"\x89PNG\r\n\x1A\n", "image"),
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
