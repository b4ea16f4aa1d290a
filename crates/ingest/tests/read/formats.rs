use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{read, refusal};

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn json_in_the_shapes_that_programs_write() {
    for json in [
        r#"[{"a": "x", "b": 1}, {"b": 2.5, "a": "y"}]"#,
        "\u{feff}{\"a\": \"x\", \"b\": 1}\r\n\r\n{\"a\": \"y\", \"b\": 25e-1}\r\n",
        r#"{"page": 1, "result": {"rows": [{"a": "x", "b": "1"}, {"a": "y", "b": "2.5"}]}}"#,
        r#"[["a", "b"], ["x", 1], ["y", 2.5]]"#,
        r#"{"a": ["x", "y"], "b": [1, 2.5]}"#,
        r#"{"a": {"0": "x", "1": "y"}, "b": {"0": 1, "1": 2.5}}"#,
        r#"{"0": {"a": "x", "b": 1}, "1": {"a": "y", "b": 2.5}}"#,
        r#"{"columns": ["a", "b"], "index": [0, 1], "data": [["x", 1], ["y", 2.5]]}"#,
        r#"[{"a": "x", "b": 1}] [{"a": "y", "b": 2.5}]"#,
    ] {
        assert_eq!(read(json).lines(), ["a|b", "x|1", "y|2.5"], "{json}");
    }
}

#[test]
fn json_loses_no_member_and_no_digit() {
    let table = read(
        r#"[{"id": 123456789012345678901234, "home": {"city": "Oral"}, "tags": ["a"], "n": 1, "n": 2},
            {"id": 5, "home": {"city": "\u0410"}, "late": true}]"#,
    );
    let expected = [
        "id|home.city|tags|n|n 2|late",
        r#"123456789012345678901234|Oral|["a"]|1|2|∅"#,
        "5|А|∅|∅|∅|true",
    ];
    assert_eq!(table.lines(), expected);
    assert_eq!(read(r#"{"k1": {"n": 1}, "k2": {"n": 2}}"#).lines(), ["key|n", "k1|1", "k2|2"]);
}

#[test]
fn a_json_number_is_never_taken_for_thousands() {
    let table =
        read(r#"[{"text": "1.234,50", "number": 1.234}, {"text": "2,50", "number": 2.500}]"#);
    assert_eq!(table.lines()[1..], ["1234.5|1.234", "2.5|2.5"]);
}

#[test]
fn json_as_python_and_editors_write_it() {
    let table = read(
        "```json\n// exported\n[{\"a\": \"NaN, ] // \\\"\", \"b\": NaN, /* none */ },\n{\"a\": \"y\", \"b\": 2},\n\
         {\"a\": \"z\", \"b\": -Infinity},\n]\n```\n",
    );
    assert_eq!(table.lines(), ["a|b", "NaN, ] // \"|∅", "y|2", "z|∅"]);
    table.assert_note("1 unreadable cell");
}

#[test]
fn broken_json_says_where() {
    assert!(refusal(r#"{"": null}"#).contains("The file is empty"));
    assert!(refusal("[\n{\"a\": 1},\n{\"a\" 2}\n]").contains("line 3"));
    let table = read("{\"a\": 1}\n{\"a\": oops}\n{\"a\": 3}\n{\"a\"");
    assert_eq!(table.column(0), ["1", "3"]);
    table.assert_note("(line 2), “{\"a\"” (line 4)");
}

#[test]
fn parquet_types_keep_their_meaning() {
    let table = read(include_bytes!("../fixtures/kinds.parquet"));
    let expected = [
        "at|ratio|id|home.city|home.zip|tags",
        "2026-03-06 03:30:00|0.1|9223372036854775809|Oral|1|[a, b]",
        "∅|∅|5|∅|∅|[]",
    ];
    assert_eq!(table.lines(), expected);
}

#[test]
fn gzip_is_read_again_when_a_late_row_changes_a_type() {
    let first = gzipped(format!("n\n{}", "1\n".repeat(3_000)).as_bytes());
    let table = read([first, gzipped(b"2.5\n")].concat());
    assert_eq!(table.column(0)[2_999..], ["1", "2.5"]);
}

#[test]
fn cut_off_and_swollen_files_are_refused() {
    let packed = gzipped("a,b\n1,2\n".repeat(500).as_bytes());
    assert!(refusal(&packed[..packed.len() - 9]).contains("gzip archive is damaged"));
    let parquet = include_bytes!("../fixtures/cities.parquet");
    assert!(refusal(&parquet[..parquet.len() - 9]).contains("Parquet file is damaged"));
    let mebibyte = gzipped(("x".repeat((1 << 20) - 1) + "\n").as_bytes());
    assert!(refusal(mebibyte.repeat(500)).contains("unpacks to more than 200 times"));
}

#[test]
fn a_data_frame_keeps_its_index_and_its_dates() {
    for json in [
        r#"{"n": {"1767225600000": 1, "1767312000000": 2}}"#,
        r#"{"columns": ["n"], "index": [1767225600000, 1767312000000], "data": [[1], [2]]}"#,
    ] {
        assert_eq!(
            read(json).lines(),
            ["n|index", "1|2026-01-01 00:00:00", "2|2026-01-02 00:00:00"]
        );
    }
    let named = read(r#"{"n": {"Oral": 1, "Taraz": 2}, "side": {"Oral": "W", "Taraz": "S"}}"#);
    assert_eq!(named.lines(), ["n|side|index", "1|W|Oral", "2|S|Taraz"]);
    let records = read(r#"[{"paid_at": 1767225600000, "bytes": 1767225600000}]"#);
    assert_eq!(records.lines()[1], "2026-01-01 00:00:00|1767225600000");
}
