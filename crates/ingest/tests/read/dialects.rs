use encoding_rs::{GBK, WINDOWS_1251, WINDOWS_1252};

use crate::support::read;

#[test]
fn legacy_encodings_are_detected_and_named() {
    for (encoding, first, second) in [
        (WINDOWS_1251, "Караганда, улица Ленина", "Магазин у дома"),
        (WINDOWS_1252, "Crème brûlée à la française", "Château d’été"),
        (GBK, "北京市朝阳区", "上海市浦东新区"),
    ] {
        let table = read(encoding.encode(&format!("name;n\n{first};1\n{second};2\n")).0);
        assert_eq!(table.column(0), [first, second]);
        table.assert_note(encoding.name());
    }
}

#[test]
fn damaged_bytes_are_noted() {
    let table = read(b"\xEF\xBB\xBFname,n\nab\xFFc,1\n");
    assert_eq!(table.lines(), ["name|n", "ab\u{fffd}c|1"]);
    table.assert_note("not valid UTF-8");
}

#[test]
fn the_separator_is_told_from_marks_inside_cells() {
    assert_eq!(read("a, kg;b, kg\n1,5;2,5\n").lines(), ["a, kg|b, kg", "1.5|2.5"]);
    assert_eq!(read("name,tags\nAnn,a;b;c\nBob,d;e;f\n").column(1), ["a;b;c", "d;e;f"]);
    assert_eq!(read("Sales, net\nMarch, 2026\na;b\nx;2,5\n").lines(), ["a|b", "x|2.5"]);
    assert_eq!(read("a,b\n\"x\t\n\ty\",1\n").lines(), ["a|b", "x\t\n\ty|1"]);
    assert_eq!(read("a;b\n\"x,\ny\";1,5\n\"z,\nw\";2,5\n").column(1), ["1.5", "2.5"]);
    assert_eq!(read("sep=^\na^b\n1,5^2\n").lines(), ["a|b", "1.5|2"]);
}

#[test]
fn one_column_may_hold_commas() {
    assert_eq!(read("price\n1,5\n2,25\n").lines(), ["price", "1.5", "2.25"]);
    assert_eq!(read("name\nLee, Kim\nRoe, Ann\n").lines(), ["name", "Lee, Kim", "Roe, Ann"]);
    assert_eq!(read("tag\na\nb,c\nd\n").lines(), ["tag", "a", "b,c", "d"]);
    assert_eq!(read("day\nMay 5, 2024\nMay 6, 2024\n").column(0), ["2024-05-05", "2024-05-06"]);
}

#[test]
fn an_unclosed_quote_swallows_no_rows() {
    let table = read("name,n\n\"Ann,1\nBob,2\n\"Lee, Kim\",3\n\"Zoe,4\nRoy,5\n");
    assert_eq!(table.column(0), ["\"Ann", "Bob", "Lee, Kim", "\"Zoe", "Roy"]);
    table.assert_note("line 2, line 5");
}

#[test]
fn careless_quoting_keeps_the_text() {
    let table = read(
        r#"name, n
"Big" box, 1
"He said "no" to me, twice", 2
"a \"b\", c", 3
12" pipe, "4"
"#,
    );
    let expected = [r#""Big" box"#, r#"He said "no" to me, twice"#, r#"a "b", c"#, r#"12" pipe"#];
    assert_eq!(table.column(0), expected);
    assert_eq!(table.column(1), ["1", "2", "3", "4"]);
}

#[test]
fn line_numbers_count_quoted_breaks_and_any_line_end() {
    read("a,n\r\"x\r\ny\",1\rb,2\r\nc,3\n\nd,oops\n").assert_note("“oops” (line 7)");
}

#[test]
fn a_markdown_table_is_read() {
    let table = read("```\n| name | n |\n|---|---:|\n| Ann | 1 |\n| Bob | 2 |\n```\n");
    assert_eq!(table.lines(), ["name|n", "Ann|1", "Bob|2"]);
}

#[test]
fn a_code_wrapped_in_a_formula_is_the_code() {
    assert_eq!(read("code,n\n=\"007\",1\n").lines(), ["code|n", "007|1"]);
}

#[test]
fn lines_quoted_whole_are_split() {
    for file in [
        "\"item,note,qty\"\n\"Tea,\"\"a, b\"\",1\"\n\"Rice,c,2\"\n",
        "\"item;note;qty\"\r\n\"Tea;a, b;1\"\r\n\"Rice;c;2\"",
        "item,note,qty\n\"Tea,\"\"a, b\"\",1\"\nRice,c,2\n",
    ] {
        assert_eq!(read(file).lines(), ["item|note|qty", "Tea|a, b|1", "Rice|c|2"], "{file}");
    }
    assert_eq!(read("\"Last, first\"\n\"Lee, Kim\"\n\"Roy, Ann\"\n").names(), ["Last, first"]);
    assert_eq!(read("tags\n\"a,b\"\n\"c,d\"\n").column(0), ["a,b", "c,d"]);
}

#[test]
fn a_tab_beside_an_id_separates_nothing() {
    for rows in ["A1\t,5,x\t,\nB2\t,6,y\t,\n", "\t\"A1\",5,\"x\"\t\n\t\"B2\",6,\"y\"\t\n"] {
        assert_eq!(read(format!("id,qty,ref\n{rows}")).lines(), ["id|qty|ref", "A1|5|x", "B2|6|y"]);
    }
    assert_eq!(read("a\tb\nx,\t1\ny,\t2\n").lines(), ["a|b", "x,|1", "y,|2"]);
}
