//! What scripts rely on: the commands, their JSON and their exit status.

use serde_json::json;

use crate::support::{Folder, assert_has, assert_lacks, shop, text};

#[test]
fn ask_gives_the_answer_with_its_sql_columns_and_chart() {
    let report = shop::folder().json("ask sales.csv -q", &["revenue by city"]);
    assert_eq!((&report["status"], &report["source"]), (&json!("answered"), &json!("resolver")));
    let mut rows = report["rows"].as_array().unwrap().clone();
    rows.sort_by_key(ToString::to_string);
    assert_eq!(rows, shop::CITIES.map(|city| json!([city, shop::revenue_in(city)])));
    assert_eq!(report["columns"][0], json!({"name": "City", "type": "text"}));
    assert_eq!(report["columns"][1]["type"], "number");
    assert_eq!(report["chart"]["kind"], "bar");
    assert_has(report["sql"].as_str().unwrap(), "GROUP BY");
}

#[test]
fn which_is_highest_has_one_row() {
    let report = shop::folder().json("ask sales.csv -q", &["which city has the highest revenue"]);
    assert_eq!(report["rows"], json!([["Shymkent", shop::revenue_in("Shymkent")]]));
}

#[test]
fn a_declined_question_is_no_error() {
    let report = shop::folder().json("ask sales.csv -q", &["will it rain tomorrow"]);
    assert_eq!((&report["status"], &report["chart"]), (&json!("declined"), &json!(null)));
}

#[test]
fn a_second_question_follows_up_on_the_first() {
    let report = shop::folder().json("ask sales.csv -q", &["total revenue", "-q", "only Astana"]);
    assert_eq!(report["rows"], json!([[shop::revenue_in("Astana")]]));
}

#[test]
fn sql_joins_several_files_and_keeps_cells_exact() {
    let sql = "SELECT min(Date), sum(Revenue) / 7 AS part, NULL AS blank \
               FROM sales JOIN cities USING (City) WHERE Budget = 300";
    let report = shop::folder().json("sql sales.csv cities.csv -q", &[sql]);
    assert_eq!(
        report["rows"],
        json!([["2024-01-15", shop::revenue_in("Astana") as f64 / 7.0, null]])
    );
}

#[test]
fn json_has_every_row_and_the_terminal_says_that_it_has_not() {
    let lines: String = (0..12_345).map(|number| format!("{number}\n")).collect();
    let folder = Folder::new().with("long.csv", format!("n\n{lines}"));
    let sql = ["SELECT n FROM long ORDER BY n"];
    let expected: Vec<[i64; 1]> = (0..12_345).map(|number| [number]).collect();
    assert!(folder.json("sql long.csv -q", &sql)["rows"] == json!(expected));
    assert_has(&folder.prose("sql long.csv -q", &sql), "The first 50 of 12345 rows");
}

#[test]
fn inspect_lists_tables_and_types() {
    let report = shop::folder().json("inspect sales.csv cities.csv", &[]);
    let [sales, cities] = &report["tables"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&sales["name"], &sales["row_count"]), (&json!("sales"), &json!(72)));
    let types: Vec<_> = sales["columns"].as_array().unwrap().iter().map(|it| &it["type"]).collect();
    assert_eq!(types, ["date", "text", "number"]);
    assert!(cities["notes"].is_array());
}

#[test]
fn without_json_a_person_gets_prose_and_a_table() {
    let folder = shop::folder();
    let answer = folder.prose("ask sales.csv -q", &["total revenue"]);
    assert_has(&answer, &format!("| {}", shop::total()));
    assert_has(&answer, "SELECT");
    assert_has(&folder.prose("inspect sales.csv", &[]), "sales: 72 rows, 3 columns.");
}

#[test]
fn a_cell_cannot_command_the_terminal() {
    let folder = Folder::new().with("t.csv", "Name,Size\nplain,1\nplain,2\n");
    let shown = folder.prose("sql t.csv -q", &["SELECT Name || '\u{1b}[2J' AS said FROM t"]);
    assert_has(&shown, "[2J");
    assert_lacks(&shown, "\u{1b}");
}

#[test]
fn every_failure_names_its_cause_as_json_or_on_standard_error() {
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0";
    let folder = shop::folder().with("empty.csv", "").with("photo.csv", png);
    let folder =
        folder.with("v2.toml", "version = 2").with("typo.toml", "[tables.sales]\nrule = []");
    let cases: &[(&str, &[&str], &str)] = &[
        ("inspect empty.csv", &[], "is empty"),
        ("inspect sales.csv photo.csv", &[], "photo.csv"),
        ("ask missing.csv -q total", &[], "missing.csv"),
        ("inspect .", &[], ".: "),
        ("ask sales.csv -q", &[" "], "question is empty"),
        ("sql sales.csv -q", &["DROP TABLE sales"], "Only a query that reads"),
        ("sql sales.csv -q", &["SELECT Revenu FROM sales"], "\"Revenue\""),
        ("ask sales.csv", &[], "--question"),
        ("ask sales.csv -q total --loud", &[], "--loud"),
        ("ask sales.csv -q total --candidates 99", &[], "--candidates"),
        ("ask sales.csv -q total --provider openai", &[], "--endpoint"),
        ("ask sales.csv -q total --profile v2.toml", &[], "version 2"),
        ("ask sales.csv -q total --profile typo.toml", &[], "`rule`"),
        ("eval missing.jsonl", &[], "missing.jsonl"),
        ("dance", &[], "dance"),
    ];
    for (words, texts, cause) in cases {
        let report = folder.json(words, texts);
        assert_eq!(report["status"], "error", "{words}");
        assert_has(text(&report), cause);
        let output = folder.run(words, texts);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
        assert_has(&String::from_utf8_lossy(&output.stderr), cause);
    }
}

#[test]
fn a_profile_of_version_1_teaches_the_resolver_its_words() {
    let folder = shop::folder().with("p.toml", include_str!("fixtures/profile-v1.toml"));
    let report = folder.json("ask sales.csv --profile p.toml -q", &["total takings"]);
    assert_eq!(report["rows"], json!([[shop::total()]]));
    assert_has(text(&report), "₸");
    assert_has(text(&report), "rules are not applied");
    let elsewhere = folder.json("ask cities.csv --profile p.toml -q", &["total budget"]);
    assert_has(&elsewhere["notes"].to_string(), "The profile's sales is in no file.");
}
