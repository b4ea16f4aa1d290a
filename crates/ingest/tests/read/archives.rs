use std::io::Cursor;

use asktab_ingest::{Readers, sheets};
use asktab_protocol::parts_of;

use crate::support::{read, read_with, refusal};
use crate::writers::zip;

#[test]
fn each_table_of_an_archive_is_read() {
    let bytes = zip(&[
        ("README.txt", b"Read me first."),
        ("out/продажи.csv", b"city,n\nOral,1\n"),
        ("__MACOSX/out/._sales.csv", b"\0\x05"),
        ("none.csv", b""),
        ("more.json", br#"[{"city": "Semey"}]"#),
        ("book.xls", include_bytes!("../fixtures/formats.xls")),
    ]);
    let parts = parts_of("all.zip", &sheets(Cursor::new(&bytes), Some(Readers::linked())).unwrap());
    let first = |(name, part): &(String, asktab_protocol::Part)| {
        format!("{name}={}", read_with(&bytes, &part.options).column(0)[0])
    };
    assert_eq!(
        Vec::from_iter(parts.iter().map(first)),
        ["продажи=Oral", "more=Semey", "book: About=x", "book: Prices=Tea"]
    );
    assert_eq!(read(&bytes).lines(), ["city|n", "Oral|1"]);
}

#[test]
fn bad_archives_are_refused_with_their_cause() {
    let table = zip(&[("a.csv", b"city,n\nOral,1\nTaraz,2\n")]);
    assert!(refusal(&table[..table.len() - 30]).contains("ZIP archive is damaged"));
    let mut spoiled = table.clone();
    spoiled[40] ^= 0xFF;
    assert!(refusal(spoiled).contains("ZIP archive is damaged"));
    assert!(refusal(zip(&[("a.png", b"x")])).contains("no table in it"));
    assert!(refusal(zip(&[("a.csv", &table)])).contains("within an archive"));
    let names = Vec::from_iter((0..101).map(|n| format!("{n}.csv")));
    let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), &b"a"[..])));
    assert!(refusal(zip(&files)).contains("more than 100 tables"));

    // The directory's entry has its flags 8 bytes after its signature, and the unpacked size 24.
    let entry = table.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    let mut locked = table.clone();
    locked[entry + 8] |= 1;
    assert!(refusal(locked).contains("password"));
    let mut swollen = table;
    swollen[entry + 27] = 0x70;
    assert!(refusal(swollen).contains("unpacks to more than"));
}
