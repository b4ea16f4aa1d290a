//! The search for features, on seeded customers whose churn is planted.

use std::fmt::Write;

use asktab_analyst::FeatureSearch;
use asktab_llm::Level;
use asktab_protocol::Language;
use chrono::{Days, NaiveDate};
use oorandom::Rand32;
use serde_json::{Value, json};

use crate::support::desk::Desk;
use crate::support::{Folder, assert_has, assert_lacks, text};

const TRAIN: usize = 900;
const TEST: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Planted {
    /// The share of a customer's earlier orders that are of toys, which only the products' table says.
    ToyShare,
    AverageAmount,
    Nothing,
}

struct Shop {
    folder: Folder,
    /// For the training rows, then the test rows.
    planted: Vec<f64>,
}

/// Those who churn also place huge orders after their review, and have a reason on record.
fn shop(seed: u64, planted: Planted, has_reason: bool) -> Shop {
    let mut random = Rand32::new(seed);
    let reason = if has_reason { ",exit_reason" } else { "" };
    let mut train = format!("id,reviewed,age,plan,zip,fee{reason},churned\n");
    let mut test = format!("id,reviewed,age,plan,zip,fee{reason}\n");
    let (mut orders, mut values) = ("customer_id,day,product_id,amount\n".to_owned(), Vec::new());
    for id in 1..=TRAIN + TEST {
        let reviewed = NaiveDate::from_ymd_opt(2025, 1, 1).unwrap()
            + Days::new(random.rand_range(0..200).into());
        let (count, purse, taste) =
            (random.rand_range(3..12), random.rand_range(20..200), random.rand_float());
        let (mut total, mut toys) = (0, 0);
        for _ in 0..count {
            let (amount, is_toy) = (random.rand_range(1..purse), random.rand_float() < taste);
            let product = random.rand_range(if is_toy { 0..10 } else { 10..30 });
            writeln!(
                orders,
                "{id},{},P{product},{amount}",
                reviewed - Days::new(random.rand_range(1..300).into())
            )
            .unwrap();
            (total, toys) = (total + amount, toys + u32::from(is_toy));
        }
        let [average, share] = [total, toys].map(|it| f64::from(it) / f64::from(count));
        let (value, margin) = match planted {
            Planted::AverageAmount => (average, (average - 60.0) / 15.0),
            Planted::ToyShare => (share, 6.0 * (share - 0.6)),
            Planted::Nothing => (0.0, -0.8),
        };
        let churned = f64::from(random.rand_float()) < 1.0 / (1.0 + (-margin).exp());
        if churned {
            writeln!(
                orders,
                "{id},{},P1,9000",
                reviewed + Days::new(random.rand_range(0..30).into())
            )
            .unwrap();
        }
        let reason = if !has_reason {
            ""
        } else if churned && id % 3 > 0 {
            ",price"
        } else {
            ","
        };
        let plan = ["basic", "\"plus, annual\"", "N/A"][random.rand_range(0..3) as usize];
        let row = format!(
            "{id},{},{},{plan},00{},9.50{reason}",
            reviewed.format("%d.%m.%Y"),
            random.rand_range(18..80),
            id % 7
        );
        match id <= TRAIN {
            true => writeln!(train, "{row},{}", if churned { "yes" } else { "no" }).unwrap(),
            false => writeln!(test, "{row}").unwrap(),
        }
        values.push(value);
    }
    let product = |it: u32| {
        format!("P{it},{},{}\n", ["toys", "food", "tools"][it as usize / 10], 5 + it * 7 % 11)
    };
    let products = format!("product_id,kind,weight\n{}", String::from_iter((0..30).map(product)));
    let folder = Folder::new()
        .with("train.csv", train)
        .with("test.csv", test)
        .with("orders.csv", orders)
        .with("products.csv", products);
    Shop { folder, planted: values }
}

const FILES: [&str; 4] = ["train.csv", "test.csv", "orders.csv", "products.csv"];

fn search(folder: &Folder) -> Value {
    folder
        .json(&format!("features {} --target churned --out out --budget 600", FILES.join(" ")), &[])
}

/// The first new column, after checking that each line starts as it did.
fn first_feature(folder: &Folder) -> Vec<f64> {
    let (mut headers, mut cells) = (Vec::new(), Vec::new());
    for name in ["train.csv", "test.csv"] {
        let (old, new) = (folder.read(name), folder.read(&format!("out/{name}")));
        assert_eq!(old.lines().count(), new.lines().count());
        let mut added = old
            .lines()
            .zip(new.lines())
            .map(|(old, new)| new.strip_prefix(old).expect(new).to_owned());
        headers.extend(added.next());
        cells.extend(added.map(|it| it.split(',').nth(1).unwrap().parse::<f64>().unwrap()));
    }
    assert_eq!(headers[0], headers[1]);
    cells
}

#[test]
fn a_planted_aggregate_is_found_with_no_later_event() {
    for planted in [Planted::AverageAmount, Planted::ToyShare] {
        let shop = shop(1, planted, false);
        let found = search(&shop.folder);
        assert!(
            found["lift"] == true
                && found["auc_after"].as_f64() > Some(0.75)
                && found["auc_before"].as_f64() < Some(0.6),
            "{found}"
        );
        assert!(
            first_feature(&shop.folder)
                .iter()
                .zip(&shop.planted)
                .all(|(a, b)| (a - b).abs() < 1e-9),
            "{found}"
        );
        let shown = found["features"][0]["sql"].as_str().unwrap();
        assert_eq!(
            shop.folder.json(&format!("sql {} -q", FILES.join(" ")), &[shown])["rows"]
                .as_array()
                .unwrap()
                .len(),
            TRAIN
        );
    }
}

#[test]
fn a_target_of_pure_chance_gets_no_lift_and_a_leak_is_left_out() {
    let found = search(&shop(2, Planted::Nothing, true).folder);
    assert_has(text(&found), "No new column measurably helps");
    assert_has(text(&found), "Likely leak: exit_reason");
    assert_eq!(
        [&found["lift"], &found["rows"], &found["leaks"]],
        [&json!(false), &json!([]), &json!([{"table": "train", "column": "exit_reason"}])]
    );
    assert!(found["auc_after"].as_f64() < Some(0.58), "{found}");
}

fn rows(count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).map(|it| row(it) + "\n").collect()
}

#[test]
fn a_table_whose_rows_give_the_target_away_is_left_out() {
    let train = format!(
        "loan_id,size,bad\n{}",
        rows(200, |it| format!("{it},{},{}", it * 37 % 23, u8::from(it % 5 == 0)))
    );
    let calls =
        format!("loan_id,minutes\n{}", rows(80, |it| format!("{},{}", it / 2 * 5, it * 13 % 17)));
    let found = Folder::new()
        .with("a.csv", train)
        .with("calls.csv", calls)
        .json("features a.csv calls.csv --target bad --out out", &[]);
    assert_eq!(found["leaks"], json!([{"table": "calls", "column": ""}]));
    assert_lacks(&found["features"].to_string(), "calls");
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let train = format!(
        "x,z,three,one,rare,fine\n{}",
        rows(90, |it| format!("{it},{},{},a,{},{}", it % 7, it % 3, u8::from(it < 4), it % 2))
    );
    let folder =
        Folder::new().with("train.csv", &train).with("test.csv", "x,three,one,rare\n1,1,a,0\n");
    for (words, message) in [
        ("train.csv --target three --out out", "three is not binary"),
        ("train.csv --target one --out out", "one has only one class, a"),
        ("train.csv --target rare --out out", "rare has too few rows of the class 1: 4"),
        ("train.csv --target lost --out out", "\"lost\""),
        ("train.csv --target fine --as-of z --out out", "z does not hold dates"),
        ("train.csv test.csv --target fine --out out", "test lacks columns that train has: z."),
        ("train.csv --target fine --out .", "one of the files that are read"),
    ] {
        let refusal = folder.json(&format!("features {words}"), &[]);
        assert_eq!(refusal["status"], "error");
        assert_has(text(&refusal), message);
    }
    assert!(!folder.path("out").exists() && folder.read("train.csv") == train);
}

#[test]
fn the_question_is_answered_with_factors_in_each_language() {
    let mut random = Rand32::new(3);
    let mut csv = "tenure,age,city,churn\n".to_owned();
    for _ in 0..300 {
        let tenure = random.rand_range(0..60);
        writeln!(
            csv,
            "{tenure},{},{},{}",
            random.rand_range(18..80),
            ["Oral", "Taraz"][tenure as usize % 2],
            u8::from(random.rand_range(0..70) > tenure + 10)
        )
        .unwrap();
    }
    let folder = Folder::new().with("a.csv", csv);
    for question in [
        "What predicts churn?",
        "какие факторы влияют на churn",
        "churn неге тәуелді?",
        "faktor apa yang memengaruhi churn",
        "哪些因素影响churn？",
    ] {
        let answer = folder.json("ask a.csv -q", &[question]);
        assert_eq!(
            [&answer["rows"][0][0], &answer["chart"]["kind"]],
            ["tenure", "bar"],
            "{question}: {answer}"
        );
    }
    assert_has(text(&folder.json("ask a.csv -q", &["what predicts age?"])), "age is not binary");
    assert_eq!(
        folder.json("ask a.csv -q", &["what predicts churn in Oral?"])["status"],
        "declined"
    );
}

#[test]
fn a_search_that_is_stopped_keeps_its_best() {
    let mut desk = Desk {
        has_model: false,
        ..Desk::new(&shop(4, Planted::AverageAmount, false).folder, &FILES)
    };
    let wanted = FeatureSearch::new("train", "churned");
    let answer = desk.turn(async |it| {
        asktab_analyst::Analyst { is_stopped: &|| true, ..*it }
            .features(&wanted, Language::English)
            .await
    });
    assert_has(&answer.notes.concat(), "stopped early");
    assert_eq!(answer.features.unwrap().found[0].name, "orders_avg_amount");
}

#[test]
fn a_models_ideas_are_guarded_mended_and_scored() {
    let mut random = Rand32::new(5);
    let mut csv = "code,note,bad\n".to_owned();
    for _ in 0..400 {
        let code = random.rand_range(1_000..9_000);
        writeln!(
            csv,
            "{code}.5,zebra,{}",
            u8::from((code % 7 < 2) != (random.rand_float() < 0.15))
        )
        .unwrap();
    }
    let ideas = |all: &[&str]| {
        json!({"ideas": Vec::from_iter(all.iter().map(|sql| json!({"name": "idea", "table": "a", "sql": sql, "meaning": "a remainder"})))}).to_string()
    };
    let faulty = ideas(&[
        "bad",
        "(SELECT max(code) FROM a)",
        "lag(code) OVER ()",
        "1 FROM a --",
        "CAST(note AS INTEGER)",
        "random()",
    ]);
    let mut desk = Desk::new(&Folder::new().with("a.csv", csv), &["a.csv"]).at(Level::Schema);
    desk.script.reply_with(&[&faulty, "no JSON", &ideas(&["floor(code) % 7"])]);
    let answer =
        desk.turn(async |it| it.features(&FeatureSearch::new("a", "bad"), Language::English).await);
    let (features, prompts) = (answer.features.unwrap(), desk.prompts());
    assert!(
        features.verdict.has_lift && features.found[0].meaning == "a remainder",
        "{features:?}"
    );
    assert_eq!(prompts[1][2].matches("idea: ").count(), 6, "{}", prompts[1][2]);
    assert_eq!(prompts[2], prompts[0]);
    assert_lacks(&prompts.concat().concat(), "zebra");
}
