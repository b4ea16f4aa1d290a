//! A file that is queried where it lies gives what it gives when it is held.

use std::fmt::Write;

use asktab_analyst::{Database, Status};
use asktab_protocol::{Exported, FileFormat, Query};
use serde_json::json;

use crate::support::desk::Desk;
use crate::support::twins::{CASE_TABLES, desk, engine_cases, paths_in, with_stack};
use crate::support::{Folder, assert_has, text};

pub fn held_and_in_place(paths: &[String]) -> [Desk; 2] {
    [desk(paths), desk(&[paths, &["--in-place".to_owned()]].concat())]
}

fn assert_same(desks: &mut [Desk; 2], texts: &[impl AsRef<str>]) {
    let faults = texts.iter().filter_map(|text| {
        let [held, lying] =
            desks.each_mut().map(|desk| desk.outcome(|it| it.ask(text.as_ref(), &[])));
        held.difference(&lying)
    });
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_engines_cases_give_the_same_rows() {
    with_stack(|| assert_same(&mut held_and_in_place(&paths_in(CASE_TABLES)), &engine_cases()));
}

/// Several pieces long, with all that could upset where a piece starts or which rows are data.
fn untidy_export() -> String {
    let header = "Дата;Город;Сумма;Заметка\r\n";
    let mut text = format!("\u{feff}Продажи за год\r\n\r\n{header}");
    for nth in 0..30_000 {
        let city = if nth == 29_999 {
            "Шымкент"
        } else {
            ["Алматы", "Астана", "н/д"][nth % 3]
        };
        let amount = if nth == 25_000 {
            "много".to_owned()
        } else {
            format!("1 {:03},50", nth % 1_000)
        };
        let note = format!("\"{nth}; \"\"{}\"\"\r\n01.01.2025;Алматы;5\"", "ж".repeat(30));
        write!(text, "{:02}.{:02}.2025;{city};{amount};{note}\r\n", 1 + nth / 1_100, 1 + nth % 12)
            .unwrap();
        text += if nth % 7_000 == 6_999 { header } else { "" };
    }
    text + "Итого;;1,00;\r\n"
}

#[test]
fn an_untidy_export_is_read_in_pieces_as_it_is_whole() {
    let folder = Folder::new().with("t.csv", untidy_export());
    with_stack(|| {
        let mut desks = held_and_in_place(&[folder.path("t.csv").display().to_string()]);
        let [held, lying] = desks.each_ref().map(|it| it.files.catalog().tables.remove(0));
        assert_eq!((held.row_count, lying.row_count, held.notes), (30_000, 30_000, lying.notes));
        assert_same(
            &mut desks,
            &[
                "SELECT Город, month(Дата), count(*), sum(Сумма), median(Сумма), min(Заметка) FROM t GROUP BY 1, 2",
                "SELECT * FROM (SELECT row_number() OVER () AS n, * FROM t) WHERE n % 997 = 0",
                "SELECT count(*) FROM t a JOIN t b USING (Заметка)",
                "общая сумма по городам",
            ],
        );
        let last = desks[1].outcome(|it| it.ask("общая сумма в Шымкенте", &[]));
        assert_eq!(json!(last.rows), json!([[1999.5]]));

        std::fs::write(folder.path("t.csv"), "a\n1\n").unwrap();
        let changed = desks[1].run_sql("SELECT sum(Сумма) FROM t");
        assert_eq!(changed.status, Status::Error);
        assert_has(&changed.text, "t.csv: The file changed");
    });
}

#[test]
fn labels_are_filled_down_and_a_date_joins_its_time() {
    let sheet = "Region,Item,Sold\nNorth,Tea,1\n,Jam,2\n,Oil,4\nSouth,Tea,8\n,Jam,16\n,Oil,32\n";
    let log = (0..24_000).map(|nth| format!("2025-03-01,{:02}:30,{}\n", nth % 24, "x".repeat(50)));
    let log = format!("Date,Time,Entry\n{}", String::from_iter(log));
    let folder = Folder::new().with("sheet.csv", sheet).with("log.csv", log);
    for (file, sql, rows) in [
        ("sheet.csv", "SELECT sum(Sold) FROM sheet WHERE Region = 'South'", json!([[56]])),
        (
            "log.csv",
            r#"SELECT max("Date Time"), count(Entry) FROM log WHERE hour("Date Time") = 7"#,
            json!([["2025-03-01T07:30:00", 1_000]]),
        ),
    ] {
        for words in ["sql", "sql --in-place"] {
            assert_eq!(folder.json(words, &[file, "-q", sql])["rows"], rows, "{words} {file}");
        }
    }
}

#[test]
fn parquet_gives_the_same_rows_and_a_workbook_is_refused() {
    let sales = paths_in(CASE_TABLES).into_iter().find(|it| it.ends_with("sales.csv")).unwrap();
    let mut engine = desk(&[&sales]).files.into_engine();
    let all = [Exported::plain("sales", engine.run(&Query::new("SELECT * FROM sales")).unwrap())];
    let [parquet, workbook] =
        [FileFormat::Parquet, FileFormat::Xlsx].map(|it| engine.export(it, &all).unwrap());
    let folder = Folder::new().with("sales.parquet", parquet).with("sales.xlsx", workbook);
    with_stack(|| {
        let mut desks = [
            desk(&[&sales]),
            desk(&["--in-place", folder.path("sales.parquet").to_str().unwrap()]),
        ];
        assert_same(
            &mut desks,
            &[
                "SELECT * FROM sales",
                "SELECT note, id FROM sales",
                "how many sales",
                "total qty by city",
            ],
        );
    });
    assert_has(
        text(&folder.json("inspect --in-place sales.xlsx", &[])),
        "Only Parquet and unpacked CSV",
    );
}
