use arrow_schema::DataType;
use asktab_ingest::{FREE_CODES, MAX_CODED_BYTES, read_table, read_table_within};
use encoding_rs::WINDOWS_1251;

use crate::support::{BLANK, Metered, Table, read};

#[test]
fn late_rows_decide_types() {
    let early = "7,7,01/02/2026,1.234,\n".repeat(10_000);
    let table = read(format!("a,b,c,d,e\n{early}7.5,007,01/31/2026,\"2,5\",9,extra\n"));
    let lines = table.lines();
    assert_eq!(lines.len(), 10_002);
    assert_eq!(lines[1], "7|7|2026-01-02|1234|∅|∅");
    assert_eq!(lines[10_001], "7.5|007|2026-01-31|2.5|9|extra");
    assert_eq!(table.kind(4), DataType::Int64);
}

#[test]
fn a_clean_file_is_read_once_in_large_pieces() {
    let row = format!("\"{}\n{}\",1\r\n", "x".repeat(100), "y".repeat(100));
    let file = format!("name,n\r\n{}Караганда и Алматы,1\r\n", row.repeat(12_000));
    let bytes = WINDOWS_1251.encode(&file).0;
    let mut source = Metered::new(&bytes, usize::MAX);
    let table = Table(read_table(&mut source).unwrap());
    // The first 16 bytes are read twice, since they tell the format.
    assert_eq!(source.given, bytes.len() + 16);
    assert!(source.reads <= 6, "{} reads of 2.5 MB", source.reads);
    assert_eq!(table.column(1), vec!["1"; 12_001]);
    assert_eq!(table.column(0)[12_000], "Караганда и Алматы");
}

#[test]
fn rows_may_end_anywhere_in_a_piece() {
    let row = |n: usize| format!("\"{} \"\"{n}\"\"\r\nё\" ,{n}\r\n", "x".repeat(n % 90));
    let file = format!("name,n\r\n{}", (0..12_000).map(row).collect::<String>());
    let table = Table(read_table(Metered::new(file.as_bytes(), 7)).unwrap());
    let expected = (0..12_000).map(|n| format!("{} \"{n}\"\r\nё|{n}", "x".repeat(n % 90)));
    assert!(table.lines()[1..].iter().zip(expected).all(|(line, row)| line == row.trim_start()));
    assert_eq!(table.lines().len(), 12_001);
    table.assert_no_notes();
}

#[test]
fn a_wide_row_stays_small() {
    let names: Vec<_> = (0..2_000).map(|n| format!("c{n}")).collect();
    let table = read(format!("{}\n{}\n", names.join(","), ["5", "x"].repeat(1_000).join(",")));
    assert_eq!(table.names(), names);
    assert!(table.0.batches[0].get_array_memory_size() < 1 << 20);
}

#[test]
fn text_is_the_same_as_codes_and_past_them() {
    // Texts of every length that differ in one place.
    let text = |n: usize| format!("w{}{n}{}", "a".repeat(n % 19), "b".repeat(n % 23));
    // The number of different texts, and how many rows in a run have each.
    for (different, run, last, is_coded) in [
        (FREE_CODES - 1, 1, "end".to_owned(), true),
        (FREE_CODES, 1, "end".to_owned(), false),
        (FREE_CODES + 900, 2, "end".to_owned(), true),
        (900, 1, "x".repeat(MAX_CODED_BYTES + 1), false),
    ] {
        let cell = |n: usize| match n % 1_000 == 999 && n > run * different {
            true => String::new(),
            false => text(n / run % different),
        };
        let cells: Vec<String> = (0..run * different + 9_000).map(cell).chain([last]).collect();
        let table = read(cells.iter().fold("word,n\n".to_owned(), |file, it| file + it + ",1\n"));
        assert_eq!(*table.0.schema.field(0).data_type() != DataType::Utf8, is_coded);
        let shown = cells.iter().map(|cell| if cell.is_empty() { BLANK } else { cell });
        assert!(table.column(0).iter().eq(shown), "{different}");
    }
}

#[test]
fn a_file_that_cannot_fit_is_refused_early() {
    // Two columns of 8 bytes a row.
    let (rows, file) = (2_500_000, format!("a,b\n{}", "1,2\n".repeat(2_500_000)));
    let mut source = Metered::new(file.as_bytes(), usize::MAX);
    let refusal = read_table_within(&mut source, &Default::default(), 8 * rows, None).unwrap_err();
    assert!(refusal.to_string().contains("split the file"), "{refusal}");
    assert!(source.given < file.len() / 4, "{} bytes were read", source.given);
}
