use asktab_ingest::stack;
use asktab_protocol::{CellText, HeaderChoice, ReadOptions, TypeChoice};

use crate::support::{Table, read, read_with};

#[test]
fn kazakh_letters_by_hand() {
    let options = ReadOptions { encoding: Some("KZ-1048".into()), ..ReadOptions::default() };
    // From Python's kz1048 codec.
    let bytes =
        b"a,b\n\xa3\xbc\xaa\xba\x8d\x9d\xbd\xbe\xa5\xb4\xa1\xa2\xaf\xbf\x8e\x9e\xb2\xb3,\xe0\n";
    assert_eq!(read_with(bytes, &options).lines()[1], "ӘәҒғҚқҢңӨөҰұҮүҺһІі|а");
}

#[test]
fn separator_and_header_by_hand() {
    let choose = |header| ReadOptions {
        separator: Some(' '),
        header: Some(header),
        ..ReadOptions::default()
    };
    let file = "x y\n\n2024 2025\n1 2\n";
    assert_eq!(read_with(file, &choose(HeaderChoice::Line(3))).lines(), ["2024|2025", "1|2"]);
    assert_eq!(
        read_with("x y\nz w\n", &choose(HeaderChoice::None)).lines(),
        ["Column 1|Column 2", "x|y", "z|w"]
    );
}

#[test]
fn an_ambiguous_column_offers_its_other_reading() {
    let file =
        "day,amount,date,plain\n01/02/2026,\"1,234\",45000,5\n03/04/2026,\"2,500\",45001,6\n";
    let first = read(file);
    assert_eq!(first.lines()[1], "2026-02-01|1234|2023-03-15|5");
    let offers = first.0.reading.columns.iter().filter_map(|it| it.place.zip(it.alternative));
    let mut options = ReadOptions { types: offers.collect(), ..ReadOptions::default() };
    assert_eq!(read_with(file, &options).lines()[1], "2026-01-02|1.234|2027-03-16|5");
    options.types.insert(1, TypeChoice::Text);
    assert_eq!(read_with(file, &options).column(1), ["1,234", "2,500"]);
}

#[test]
fn a_stray_cell_is_listed_and_can_be_corrected() {
    let file = ",id,paid\n,a,10\n,b,131.77 (refunded)\n,c,20\n,d,30\n";
    let first = read(file);
    let stray = CellText { line: 3, place: 2, text: "131.77 (refunded)".into() };
    assert_eq!(first.0.reading.columns[1].strays, std::slice::from_ref(&stray));
    let corrections = vec![CellText { text: "131.77".into(), ..stray }];
    let second = read_with(file, &ReadOptions { corrections, ..ReadOptions::default() });
    assert_eq!(second.column(1), ["10", "131.77", "20", "30"]);
    assert_eq!((first.0.columns[1].unreadable, second.0.columns[1].unreadable), (1, 0));
}

fn stacked(files: [&str; 2]) -> Result<Table, String> {
    let parts =
        [("jan.csv".to_owned(), read(files[0]).0), ("feb.csv".to_owned(), read(files[1]).0)];
    stack(&parts).map(Table).map_err(|error| error.to_string())
}

#[test]
fn files_stack_by_column_name() {
    let table = stacked(["file,sum,day\na,1,\n", "Sum;day;file\n2,5;25.03.2026;b\n"]).unwrap();
    assert_eq!(table.lines(), ["file|sum|day|File 2", "a|1|∅|jan.csv", "b|2.5|2026-03-25|feb.csv"]);
}

#[test]
fn unlike_files_do_not_stack() {
    for (second, cause) in [
        ("k,total\nb,$2\n", "has “sum”"),
        ("k,sum\nb,€2\n", "another unit"),
        ("k,sum\nb,2026-03-25\n", "another type"),
    ] {
        let refusal = stacked(["k,sum\na,$1\n", second]).err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
