//! What the catalog says about each column.

use asktab_protocol::{ColumnStats, ColumnType, Distribution, Value};

use crate::{counting, with_engine};

const CSV: &str = "\
n,price,day,at,paid,city
0,1.5,2024-03-01,2024-03-01 10:00:00,true,Astana
16,-2.5,9999-12-31,2024-03-01 09:30:15,false,Almaty
,1.5,2023-01-31,,true,Astana
4,,,2024-03-02 00:00:00,,
";

fn assert_column(csv: &str, name: &str, check: impl FnOnce(ColumnType, &ColumnStats) + Send) {
    with_engine(&[("t", csv)], |engine| {
        let column = engine.catalog().tables[0].column(name).unwrap();
        check(column.kind, &column.stats);
    });
}

#[test]
fn whole_numbers_have_a_range_and_bins() {
    let mut bins = vec![0; 16];
    (bins[0], bins[4], bins[15]) = (1, 1, 1);
    let expected = ColumnStats {
        list: None,
        is_prose: false,
        months: Vec::new(),
        blanks: 1,
        unreadable: 0,
        distinct: Some(3),
        unique: true,
        whole: true,
        min: Value::Int(0),
        max: Value::Int(16),
        distribution: Distribution::Bins(bins),
    };
    assert_column(CSV, "n", |kind, stats| {
        assert_eq!((kind, stats), (ColumnType::Number, &expected))
    });
}

#[test]
fn fractions_count_their_repeats() {
    assert_column(CSV, "price", |_, stats| {
        assert_eq!((&stats.min, &stats.max), (&Value::Float(-2.5), &Value::Float(1.5)));
        assert_eq!((stats.distinct, stats.unique, stats.whole), (Some(2), false, false));
    });
}

#[test]
fn dates_and_times_have_iso_ranges() {
    for (name, expected, min, max) in [
        ("day", ColumnType::Date, "2023-01-31", "9999-12-31"),
        ("at", ColumnType::Datetime, "2024-03-01T09:30:15", "2024-03-02T00:00:00"),
    ] {
        assert_column(CSV, name, |kind, stats| {
            assert_eq!((kind, &stats.min, &stats.max), (expected, &min.into(), &max.into()));
        });
    }
}

#[test]
fn categories_list_the_commonest_first() {
    for (name, first, second) in [("city", "Astana", "Almaty"), ("paid", "true", "false")] {
        let top = Distribution::Top(vec![(first.to_owned(), 2), (second.to_owned(), 1)]);
        assert_column(CSV, name, |_, stats| {
            assert_eq!((&stats.distribution, stats.blanks), (&top, 1))
        });
    }
}

#[test]
fn twelve_categories_are_listed_and_ties_go_by_the_alphabet() {
    let rows: String = ('a'..='z').rev().chain(['q']).map(|c| format!("item {c},1\n")).collect();
    let listed = "qabcdefghijk".chars().map(|c| (format!("item {c}"), 1 + u64::from(c == 'q')));
    assert_column(&format!("kind,n\n{rows}"), "kind", |_, stats| {
        assert_eq!(stats.distribution, Distribution::Top(listed.collect()));
        assert_eq!(stats.distinct, Some(26));
    });
}

#[test]
fn a_column_with_no_rows_has_no_range() {
    assert_column("a,b\n", "a", |_, stats| {
        assert_eq!((stats.distinct, &stats.min, stats.blanks), (Some(0), &Value::Null, 0));
    });
}

#[test]
fn counting_stops_on_a_long_column_and_the_range_does_not() {
    assert_column(&counting(200_100), "n", |_, stats| {
        assert_eq!((stats.distinct, &stats.max), (None, &Value::Int(200_099)));
    });
}
