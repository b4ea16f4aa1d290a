//! Results as files and as tables. A file is read back by the reader, which shares no code with the writer.

use std::io::Cursor;

use asktab_engine::Engine;
use asktab_protocol::{FailureKind, FileFormat, Query, Request};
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
    engine.export(format, &[("a/b".into(), result)]).unwrap()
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
            text(FileFormat::Csv, "SELECT * FROM t LIMIT 2"),
            "\u{feff}'=name,whole,part,day,moment,flag\r\n'=1+1,-5,-0.25,2026-01-31,2026-01-31 10:20:30,true\r\n\
             \"a,\"\"b\"\"\",7,1.5,1999-12-01,2026-02-01 00:00:01,false\r\n"
        );
        let tabbed = FileFormat::Tabbed { decimal_mark: ',' };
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
            engine.export(FileFormat::Csv, &[("t".into(), shown)]).unwrap_err().kind,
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
