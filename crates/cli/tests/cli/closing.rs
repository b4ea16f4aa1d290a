//! Month-end work: ledgers with planted faults, sheets laid out for reading, and money.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Days, NaiveDate};
use oorandom::Rand32;
use serde_json::{Value, json};

use crate::support::{Folder, SCORE_SET, assert_has, text};

#[test]
fn no_question_set_scores_lower() {
    for (set, right, wrong) in [
        ("one", 60, 0),
        ("two", 60, 0),
        ("three", 59, 0),
        ("four", 59, 1),
        ("five", 60, 0),
        ("six", 57, 0),
        ("seven", 58, 0),
        ("eight", 60, 0),
        ("nine", 57, 0),
        ("ten", 55, 1),
    ] {
        let path = format!("{}/../../eval/closing/{set}/set.jsonl", env!("CARGO_MANIFEST_DIR"));
        let report = Folder::new().json(SCORE_SET, &[&path]);
        let count = |verdict: &str| {
            report["cases"].as_array().unwrap().iter().filter(|it| it["verdict"] == verdict).count()
        };
        assert!(count("right") >= right && count("wrong") <= wrong, "{set}: {}", text(&report));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    None,
    NotInBank,
    NotInBooks,
    Doubled,
    Shifted,
    Altered,
}

/// Payments that differ in amount, and the references that have each fault.
fn ledgers(seed: u64) -> (Folder, BTreeMap<Fault, BTreeSet<String>>) {
    use Fault::*;
    let mut random = Rand32::new(seed);
    let (mut books, mut bank, mut planted) =
        (Vec::new(), Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for at in 0..150 {
        let faults = [NotInBank, NotInBooks, Doubled, Shifted, Altered];
        let fault = *faults.get(random.rand_range(0..25) as usize).unwrap_or(&None);
        let day = NaiveDate::from_ymd_opt(2025, 3, random.rand_range(1..29)).unwrap();
        let cents = 1_000 * (at + 1) + random.rand_range(0..500);
        let line = |day, cents: u32| format!("P-{at},{day},{}.{:02}\n", cents / 100, cents % 100);
        books.extend((fault != NotInBooks).then(|| line(day, cents)));
        let lines = match fault {
            NotInBank => vec![],
            Doubled => vec![line(day, cents); 2],
            Shifted => vec![line(day + Days::new(random.rand_range(1..4).into()), cents)],
            Altered => vec![line(day, cents + random.rand_range(1..400))],
            None | NotInBooks => vec![line(day, cents)],
        };
        for it in lines {
            bank.insert(random.rand_range(0..bank.len() as u32 + 1) as usize, it);
        }
        planted.entry(fault).or_default().insert(format!("P-{at}"));
    }
    let file = |lines: Vec<String>| format!("Reference,Date,Amount\n{}", lines.concat());
    (Folder::new().with("books.csv", file(books)).with("bank.csv", file(bank)), planted)
}

fn references_by_status(report: &Value) -> BTreeMap<&str, BTreeSet<String>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for row in report["rows"].as_array().unwrap() {
        let cells = row.as_array().unwrap().iter().filter_map(Value::as_str);
        let references = cells.filter(|it| it.starts_with("P-")).map(str::to_owned);
        found.entry(row[0].as_str().unwrap()).or_default().extend(references);
    }
    found
}

#[test]
fn every_planted_fault_is_found_by_key_and_by_amount() {
    use Fault::*;
    for seed in 0..3 {
        let (folder, planted) = ledgers(seed);
        let with = |faults: &[Fault]| {
            BTreeSet::from_iter(faults.iter().flat_map(|it| planted[it].clone()))
        };
        let ask = |question| folder.json("ask books.csv bank.csv -q", &[question]);
        let mut expected = BTreeMap::from([
            ("matched", with(&[None])),
            ("matched, on another date", with(&[Shifted])),
            ("ambiguous or repeated", with(&[Doubled])),
            ("amount differs", with(&[Altered])),
            ("only in books", with(&[NotInBank])),
            ("only in bank", with(&[NotInBooks])),
        ]);
        assert_eq!(references_by_status(&ask("reconcile books with bank")), expected);

        expected.remove("amount differs");
        expected.insert("only in books", with(&[NotInBank, Altered]));
        expected.insert("only in bank", with(&[NotInBooks, Altered]));
        let by_amount = ask("reconcile books with bank by amount and date within 3 days");
        assert_eq!(references_by_status(&by_amount), expected);
    }
}

/// A row's side, amount and day.
type Payment = (usize, u32, Option<u32>);

/// The manual's rule, by comparing each row with each.
fn status_of(own: usize, all: &[Payment], days: u32) -> &'static str {
    let within = |of: usize, days| {
        let (side, amount, day) = all[of];
        Vec::from_iter((0..all.len()).filter(|it| {
            let is_near = day.zip(all[*it].2).is_some_and(|(a, b)| a.abs_diff(b) <= days);
            all[*it].0 != side && all[*it].1 == amount && is_near
        }))
    };
    let options = |of| match within(of, 0) {
        same_day if !same_day.is_empty() => same_day,
        _ => within(of, days).into_iter().filter(|it| within(*it, 0).is_empty()).collect(),
    };
    match options(own)[..] {
        [] => ["only in books", "only in bank"][all[own].0],
        [only] if options(only) != [own] => "ambiguous or repeated",
        [only] if all[only].2 == all[own].2 => "matched",
        [_] => "matched, on another date",
        _ => "ambiguous or repeated",
    }
}

#[test]
fn crowded_ledgers_are_matched_as_by_comparing_each_row_with_each() {
    for days in [0, 1, 2, 3, 7] {
        let mut random = Rand32::new(days.into());
        let all = Vec::from_iter((0..160).map(|at| {
            let day = random.rand_range(0..29);
            (at % 2, 10 + random.rand_range(0..14), (day > 0).then_some(day))
        }));
        let (mut files, mut expected) =
            (["Reference,Date,Amount\n"; 2].map(String::from), BTreeMap::<_, BTreeSet<_>>::new());
        for (at, (side, amount, day)) in all.iter().enumerate() {
            let date = day.map(|it| format!("2025-03-{it:02}")).unwrap_or_default();
            files[*side] += &format!("P-{at},{date},{amount}.25\n");
            expected.entry(status_of(at, &all, days)).or_default().insert(format!("P-{at}"));
        }
        let question = format!("reconcile books with bank by amount and date within {days} days");
        let report = Folder::new()
            .with("books.csv", &files[0])
            .with("bank.csv", &files[1])
            .json("ask books.csv bank.csv -q", &[&question]);
        assert_eq!(references_by_status(&report), expected, "{days} days");
    }
}

#[test]
fn a_payment_that_fits_two_invoices_is_given_to_neither() {
    let report = Folder::new()
        .with(
            "books.csv",
            "Reference,Date,Amount\nP-1,2025-03-01,50.5\nP-2,2025-03-04,50.5\nP-3,2025-03-04,70\n",
        )
        .with("bank.csv", "Date,Amount\n2025-03-02,50.5\n2025-03-04,70\n")
        .json("ask books.csv bank.csv -q", &["reconcile books with bank"]);
    assert_eq!(
        Vec::from_iter(&references_by_status(&report)["ambiguous or repeated"]),
        ["P-1", "P-2"]
    );
    assert_has(text(&report), "ambiguous or repeated: 3; matched: 1");
}

#[test]
fn blocks_of_one_sheet_are_tables_and_stacked_files_tell_their_overlap() {
    let folder = Folder::new()
        .with(
            "both.csv",
            "Store,Orders,Revenue\nNorth,1,10\nSouth,3,20\n\nItem,Cost\nRent,5\nPower,7\n",
        )
        .with("a.csv", "Day,Amount\n2025-03-30,1\n2025-03-31,2\n")
        .with("b.csv", "Day,Amount\n2025-03-31,2\n2025-04-01,4\n");
    assert_eq!(folder.json("ask both.csv -q", &["total revenue"])["rows"], json!([[30]]));
    assert_eq!(folder.json("ask both.csv -q", &["total cost"])["rows"], json!([[12]]));
    assert_has(
        &folder.prose("inspect a.csv b.csv --stack all", &[]),
        "and so count twice: 1, as between “a.csv” and “b.csv”",
    );
}

#[test]
fn a_plain_total_adds_up_neither_currencies_nor_balances() {
    let folder = Folder::new()
        .with(
            "bills.csv",
            "Date,Amount,Currency\n2025-03-01,10,USD\n2025-03-02,3,EUR\n2025-03-03,5,USD\n",
        )
        .with(
            "stock.csv",
            "Date,Product,Stock\n2025-03-01,Tea,9\n2025-03-01,Rice,4\n2025-03-08,Tea,6\n",
        );
    assert_eq!(
        folder.json("ask bills.csv -q", &["total amount"])["rows"],
        json!([["USD", 15], ["EUR", 3]])
    );
    assert_eq!(folder.json("ask stock.csv -q", &["total stock"])["rows"], json!([[10]]));
}

#[test]
fn neither_a_share_nor_an_analysis_adds_up_currencies() {
    let bills = "Date,Amount,Currency\n2025-03-01,10,USD\n2025-03-02,3,EUR\n2025-04-03,5,USD\n";
    let folder = Folder::new().with("bills.csv", bills);
    for (command, question) in [
        ("ask bills.csv -q", "share of amount by currency"),
        ("ask bills.csv --deep -q", "why did amount fall in April 2025"),
        ("ask bills.csv --deep -q", "forecast amount"),
    ] {
        let report = folder.json(command, &[question]);
        assert_eq!(report["status"], "declined", "{question}");
        assert_has(text(&report), "bills has several currencies");
    }
}

#[test]
fn a_row_with_no_rate_stops_a_conversion() {
    let report = Folder::new()
        .with(
            "bills.csv",
            "Date,Amount,Currency\n2025-02-20,10,EUR\n2025-03-02,3,EUR\n2025-03-03,5,USD\n",
        )
        .with("rates.csv", "Date,Currency,Rate\n2025-03-01,EUR,1.1\n2025-03-05,EUR,1.2\n")
        .json("ask bills.csv rates.csv -q", &["total amount converted to USD"]);
    assert_eq!(report["status"], "declined");
    assert_has(text(&report), "no rate in rates on or before their date");
}
