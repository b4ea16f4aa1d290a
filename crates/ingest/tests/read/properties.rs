use std::collections::HashSet;

use asktab_ingest::read_table;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::formats::gzipped;
use crate::support::{BLANK, Metered, Table};
use crate::writers;

#[derive(Debug, Clone)]
struct Record {
    name: String,
    cents: i64,
    count: Option<u16>,
    date: (u32, u32, u32),
}

#[derive(Debug, Clone)]
struct Dialect {
    separator: &'static str,
    line_end: &'static str,
    quotes_all: bool,
    /// The thousands mark and the decimal mark.
    marks: (&'static str, &'static str),
    date_pattern: &'static str,
    title: &'static str,
    has_total: bool,
    encoding: &'static str,
    format: &'static str,
    is_gzipped: bool,
}

prop_compose! {
    fn record()(
        name in "x[a-cё中 ,;|\t\"\n]{0,8}x",
        cents in -99_999_999..99_999_999i64,
        count in any::<Option<u16>>(),
        date in (1950..2050u32, 1..=12u32, 1..=28u32),
    ) -> Record {
        Record { name, cents, count, date }
    }
}

prop_compose! {
    fn dialect()(
        separator in select(&[",", ";", "\t", "|", ", "][..]),
        line_end in select(&["\n", "\r\n", "\r", "\r\r\n"][..]),
        quotes_all: bool,
        marks in select(&[("", "."), (",", "."), (".", ","), ("\u{a0}", ","), ("", ",")][..]),
        date_pattern in select(&["Y-M-D", "D.M.Y", "D/M/Y", "M/D/Y", "Y年M月D日"][..]),
        title in select(&["", "Sales report\n", "Sales, by day; draft\n\n"][..]),
        has_total: bool,
        encoding in select(&["utf-8", "utf-8 bom", "utf-16le", "utf-16be"][..]),
        format in select(&["text", "text", "json", "json lines", "xlsx", "parquet", "arrow"][..]),
        is_gzipped: bool,
    ) -> Dialect {
        Dialect { separator, line_end, quotes_all, marks, date_pattern, title, has_total, encoding, format, is_gzipped }
    }
}

impl Dialect {
    fn write(&self, records: &[Record]) -> Vec<u8> {
        let mut rows = Vec::new();
        for Record { name, cents, count, date: (year, month, day) } in records {
            let count = count.map(|count| count.to_string()).unwrap_or_default();
            let date = (self.date_pattern.replace('Y', &year.to_string()))
                .replace('M', &format!("{month:02}"))
                .replace('D', &format!("{day:02}"));
            rows.push([name.clone(), self.money(*cents), count, date]);
        }
        if self.has_total {
            let total = self.money(records.iter().map(|record| record.cents).sum());
            rows.push(["Total".into(), total, String::new(), String::new()]);
        }
        let text = match self.format {
            "xlsx" => return writers::xlsx(self.title, &rows),
            "parquet" => return writers::parquet(&rows),
            "arrow" => return writers::arrow(&rows),
            "json" => {
                format!("[{}]", writers::json_records(&rows).join(&format!(",{}", self.line_end)))
            }
            "json lines" => writers::json_records(&rows).join(self.line_end),
            _ => {
                let lines = rows.iter().map(|row| self.line(row.each_ref().map(String::as_str)));
                self.title.to_owned() + &self.line(writers::NAMES) + &lines.collect::<String>()
            }
        };
        let bytes = self.encode(text);
        if self.is_gzipped { gzipped(&bytes) } else { bytes }
    }

    fn encode(&self, text: String) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            "utf-8" => text.into(),
            "utf-8 bom" => marked.into(),
            "utf-16le" => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn line(&self, cells: [&str; 4]) -> String {
        let quoted = cells.map(|cell| {
            let needs_quotes = cell.contains(['"', '\n']) || cell.contains(&self.separator[..1]);
            if self.quotes_all || needs_quotes {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.to_owned()
            }
        });
        quoted.join(self.separator) + self.line_end
    }

    fn money(&self, cents: i64) -> String {
        let mut whole = (cents.abs() / 100).to_string();
        for at in (1..whole.len()).rev().skip(2).step_by(3) {
            whole.insert_str(at, self.marks.0);
        }
        let sign = if cents < 0 { "-" } else { "" };
        format!("{sign}{whole}{}{:02}", self.marks.1, cents.abs() % 100)
    }
}

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    ",", ",", ",", ";", "\t", "|", "\n", "\n", "\n", "\r", "\"", "\\", " ", "\u{a0}", "0", "1", "12",
    "2026", "45292", ".", "-", "/", ":", "(", ")", "e", "$", "%", "a", "A", "я", "年", "１", "Total",
    "NA", "Mar", "PM", "T", "Z", "+", "date", "Time", "kg", "---", "sep=", "true", "2026-03-05", "\0",
];

fn any_json() -> impl Strategy<Value = Vec<u8>> {
    let leaves = [
        "1",
        "-2.5e400",
        "null",
        "NaN",
        "1,",
        "/*я",
        "//",
        "true",
        "\"\"",
        "\"a\"",
        "\"\\ud800\"",
        "\"Total\"",
    ];
    let value = select(leaves.to_vec()).prop_map(String::from).prop_recursive(4, 40, 4, |inner| {
        let member = (select(&["a", "b", "", "0", "1", "columns", "data"][..]), inner.clone())
            .prop_map(|(name, value)| format!("\"{name}\":{value}"));
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(|it| format!("[{}]", it.join(","))),
            prop::collection::vec(member, 0..4).prop_map(|it| format!("{{{}}}", it.join(","))),
        ]
    });
    (prop::collection::vec(value, 1..3), 0..4usize).prop_map(|(values, lost)| {
        let text = values.join("\n");
        text.as_bytes()[..text.len().saturating_sub(lost / 3)].into()
    })
}

fn any_file() -> impl Strategy<Value = Vec<u8>> {
    let fragments = prop::collection::vec(select(FRAGMENTS), 0..60);
    let cell = prop::collection::vec(select(&FRAGMENTS[12..]), 0..3).prop_map(|it| it.concat());
    let row = prop::collection::vec(cell, 0..5).prop_map(|cells| cells.join(","));
    prop_oneof![
        any_json(),
        prop::collection::vec(any::<u8>(), 0..40),
        fragments.prop_map(|fragments| fragments.concat().into_bytes()),
        prop::collection::vec(row, 0..8).prop_map(|rows| rows.join("\n").into_bytes()),
    ]
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_table_reads_the_same_in_every_dialect(
        mut records in prop::collection::vec(record(), 1..12),
        dialect in dialect(),
        step in 1..200usize,
    ) {
        // One day past the twelfth settles the order.
        records[0].date.2 = 25;
        let table = Table(read_table(Metered::new(&dialect.write(&records), step)).unwrap());
        let rows = records.iter().map(|Record { name, cents, count, date: (year, month, day) }| {
            let count = count.map_or(BLANK.into(), |count| count.to_string());
            format!("{name}|{}|{count}|{year}-{month:02}-{day:02}", *cents as f64 / 100.0)
        });
        let expected: Vec<_> = ["name|amount|count|day".into()].into_iter().chain(rows).collect();
        prop_assert_eq!(table.lines(), expected);
    }

    #[test]
    fn any_bytes_give_a_refusal_or_a_sound_table(bytes in any_file()) {
        match read_table(Metered::new(&bytes, usize::MAX)).map(Table) {
            Ok(table) => {
                let names = table.names();
                let distinct: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
                prop_assert!(!names.is_empty());
                prop_assert_eq!(distinct.len(), names.len());
                prop_assert_eq!(table.0.columns.len(), names.len());
                prop_assert!(names.iter().all(|name| !name.is_empty() && name.trim() == *name));
            }
            Err(error) => prop_assert!(!matches!(error, asktab_ingest::ReadError::Changed)),
        }
    }
}
