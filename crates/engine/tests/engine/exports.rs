//! Results as files and as tables. A file is read back by the reader, which shares no code with the writer.

use std::io::Cursor;

use asktab_engine::Engine;
use asktab_protocol::{ChartSpec, Exported, FailureKind, FileFormat, Query, Request};
use serde_json::json;

use crate::{counting, rows, with_engine};

const KINDS: &str = "\
=name,whole,part,day,moment,flag
=1+1,-5,-0.25,2026-01-31,2026-01-31 10:20:30,true
\"a,\"\"b\"\"\",7,1.5,1999-12-01,2026-02-01 00:00:01,false
Қала,,,,,
";

fn export(engine: &mut Engine, format: FileFormat, sql: &str) -> Vec<u8> {
    let result = engine.run(&Query::new(sql)).unwrap();
    engine.export(format, &[Exported::plain("a/b", result)]).unwrap()
}

#[test]
fn workbooks_and_parquet_keep_every_type_and_value() {
    with_engine(&[("t", KINDS), ("long", &counting(70_000))], |engine| {
        for format in [FileFormat::Xlsx, FileFormat::Parquet] {
            let file = export(engine, format, "SELECT * FROM t");
            engine.load("back", Cursor::new(file)).unwrap();
            assert_eq!(rows(engine, "SELECT * FROM back"), rows(engine, "SELECT * FROM t"));
            let file = export(engine, format, "SELECT * FROM long");
            engine.load("back", Cursor::new(file)).unwrap();
            assert_eq!(
                json!(rows(engine, "SELECT count(*), sum(n) FROM back")),
                json!([[70_000, 69_999_i64 * 35_000]])
            );
        }
    });
}

#[test]
fn delimited_text_starts_no_formula_and_leaves_numbers_alone() {
    with_engine(&[("t", KINDS)], |engine| {
        let mut text = |format, sql| String::from_utf8(export(engine, format, sql)).unwrap();
        assert_eq!(
            text(FileFormat::Csv { decimal_mark: '.' }, "SELECT * FROM t LIMIT 2"),
            "\u{feff}'=name,whole,part,day,moment,flag\r\n'=1+1,-5,-0.25,2026-01-31,2026-01-31 10:20:30,true\r\n\
             \"a,\"\"b\"\"\",7,1.5,1999-12-01,2026-02-01 00:00:01,false\r\n"
        );
        let with_comma = FileFormat::Csv { decimal_mark: ',' };
        assert_eq!(text(with_comma, "SELECT 'a,b' AS t, 1.5 AS n"), "\u{feff}t;n\r\na,b;1,5\r\n");
        let tabbed = FileFormat::Tabbed { decimal_mark: ',', has_header: true };
        assert_eq!(
            text(tabbed, "SELECT ' @x' AS a, 'x;+1' AS b, '-2+3' AS c, 'a-b' AS d, 1.5 AS e"),
            "a\tb\tc\td\te\r\n '@x\tx;'+1\t'-2+3\ta-b\t1,5\r\n"
        );
    });
}

#[test]
fn a_long_result_is_not_exported_once_its_table_has_changed() {
    with_engine(&[("t", &counting(6_000))], |engine| {
        let shown = engine.run(&Query::new("SELECT * FROM t")).unwrap();
        engine.load("t", Cursor::new(counting(6_001))).unwrap();
        assert_eq!(
            engine.export(FileFormat::Parquet, &[Exported::plain("t", shown)]).unwrap_err().kind,
            FailureKind::Expired
        );
    });
}

#[test]
fn a_result_kept_as_a_table_has_the_values_that_it_showed() {
    with_engine(&[("t", KINDS)], |engine| {
        let sql = "SELECT '007' AS code, year(day), rank() OVER (ORDER BY whole), moment - moment AS gap, NULL AS nothing, flag FROM t WHERE whole = 7";
        engine
            .handle(&Request::Derive {
                steps: Vec::new(),
                table: "u".into(),
                sql: sql.into(),
                units: vec![None, Some("y".into())],
            })
            .unwrap();
        assert_eq!(
            json!(rows(engine, "SELECT * FROM u")),
            json!([["007", 1999, 1, 0.0, null, false]])
        );
        assert_eq!(engine.catalog().tables[1].columns[1].unit.as_deref(), Some("y"));
    });
}

#[test]
fn a_workbook_keeps_percents_and_cuts_a_cell_that_is_too_long() {
    let csv = format!("name,part\n{},12.5\nb,50\n", "😀".repeat(20_000));
    with_engine(&[("t", &csv)], |engine| {
        let chart = ChartSpec { x: "name".into(), y: vec!["part".into()], ..ChartSpec::default() };
        let plain = Exported::plain("t", engine.run(&Query::new("SELECT * FROM t")).unwrap());
        let sheet = Exported { units: vec![None, Some("%".into())], chart: Some(chart), ..plain };
        let file = engine.export(FileFormat::Xlsx, &[sheet]).unwrap();
        assert!(file.windows(20).any(|it| it == b"xl/charts/chart1.xml"));
        engine.load("back", Cursor::new(file)).unwrap();
        assert_eq!(engine.catalog().table("back").unwrap().columns[1].unit.as_deref(), Some("%"));
        let cells = rows(engine, "SELECT length(name), right(name, 1), part FROM back");
        assert_eq!(json!(cells), json!([[16_384, "…", 12.5], [1, "b", 50.0]]));
    });
}
