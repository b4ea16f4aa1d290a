//! A tidy table, written in a random mix of the shapes that exports have, gives its own rows back.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::read;
use crate::writers::zip;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Groups {
    Unmarked,
    Indented,
    Coded,
    SummedAbove,
    SummedBelow,
    Subtotalled,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum File {
    Plain,
    QuotedWhole,
    TabsAfterNames,
    Reordered,
    Page,
    Archive,
}

/// Each item's amount, by group.
type Items = Vec<Vec<u32>>;

fn rows(items: &Items, groups: Groups, mark: &str, total: Option<&str>) -> Vec<[String; 2]> {
    let mut rows = Vec::new();
    for (amounts, (letter, account)) in items.iter().zip(('A'..).zip(60..)) {
        let name = match groups {
            Groups::Coded => format!("{account} Shop {letter}"),
            Groups::Subtotalled => format!("Total for {letter}"),
            _ => format!("Shop {letter}"),
        };
        let parent = [name, amounts.iter().sum::<u32>().to_string()];
        let is_below = matches!(groups, Groups::SummedBelow | Groups::Subtotalled);
        rows.extend((groups != Groups::Unmarked && !is_below).then(|| parent.clone()));
        for (amount, nth) in amounts.iter().zip(1..) {
            let start = match groups {
                Groups::Indented => "  ".to_owned(),
                Groups::Coded => format!("{account}.0{nth} "),
                _ => String::new(),
            };
            let mark = if nth == 1 && letter == 'A' { mark } else { "" };
            rows.push([format!("{start}Item {letter}{nth}"), format!("{amount}{mark}")]);
        }
        rows.extend(is_below.then_some(parent));
    }
    rows.extend(
        total.map(|word| [word.to_owned(), items.concat().iter().sum::<u32>().to_string()]),
    );
    rows
}

fn written(rows: &[[String; 2]], file: File) -> Vec<u8> {
    let header = ["name".to_owned(), "amount".to_owned()];
    let line = |(nth, [name, amount]): (usize, &[String; 2])| match file {
        File::QuotedWhole => format!("\"{name},{amount}\"\n"),
        File::TabsAfterNames if nth > 0 => format!("{name}\t,{amount}\n"),
        File::Reordered if nth == 3 => format!("amount,name\n{amount},{name}\n"),
        File::Reordered if nth > 3 => format!("{amount},{name}\n"),
        File::Page => format!("<tr><td>{}<td>{amount}", name.replace("  ", "&nbsp;&nbsp;")),
        _ => format!("{name},{amount}\n"),
    };
    let text: String = [&header].into_iter().chain(rows).enumerate().map(line).collect();
    match file {
        File::Page => format!("<table>{text}</table>").into(),
        File::Archive => zip(&[("sales.csv", text.as_bytes())]),
        _ => text.into(),
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn an_export_gives_back_each_amount_once(
        items in prop::collection::vec(prop::collection::vec(10_000..999_999u32, 2..6), 2..5).no_shrink(),
        groups in select(&[
            Groups::Unmarked, Groups::Indented, Groups::Coded,
            Groups::SummedAbove, Groups::SummedBelow, Groups::Subtotalled,
        ][..]),
        mark in select(&["", "*", " e", "[1]", " (est.)"][..]),
        total in select(&[None, Some("Total"), Some("合计金额"), Some("Insgesamt")][..]),
        file in select(&[
            File::Plain, File::QuotedWhole, File::TabsAfterNames, File::Reordered, File::Page, File::Archive,
        ][..]),
    ) {
        let table = read(written(&rows(&items, groups, mark, total), file));
        let amounts = Vec::from_iter(items.concat().iter().map(u32::to_string));
        prop_assert_eq!(table.column(1), amounts);
    }
}
