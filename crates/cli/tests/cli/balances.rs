//! Stock and balances take their last value, whatever else a question asks for.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, text};

/// At the end of January, Tea has 48 and Rice 20; at the end of February, 24 and 16.
pub const SHOP: &str = "Date,Product,Sold,Price,Stock
2025-01-10,Tea,1,2,50
2025-01-20,Tea,2,2,48
2025-01-20,Rice,4,3,20
2025-02-05,Tea,8,2,40
2025-02-25,Tea,16,2,24
2025-02-25,Rice,5,3,16
";
const COUNTS: &str =
    "Date,Product,Stock\n2025-01-10,Tea,50\n2025-01-20,Tea,30\n2025-02-05,Tea,10\n";

fn ask(file: &str, question: &str) -> Value {
    Folder::new().with("shop.csv", file).json("ask shop.csv -q", &[question])
}

fn assert_rows(cases: &[(&str, Value)]) {
    for (question, rows) in cases {
        assert_eq!(&ask(SHOP, question)["rows"], rows, "{question}");
    }
}

#[test]
fn a_figure_made_from_stock_uses_its_last_value() {
    assert_rows(&[
        ("share of stock by product", json!([["Tea", 60.0], ["Rice", 40.0]])),
        ("stock of Tea as a percent of total", json!([[60.0]])),
        ("total stock times price", json!([[24 * 2 + 16 * 3]])),
        ("average total stock per month", json!([[(68.0 + 40.0) / 2.0]])),
        ("stock in January vs February", json!([["2025-01", 68], ["2025-02", 40]])),
    ]);
}

#[test]
fn figures_beside_stock_still_use_every_row() {
    assert_rows(&[
        ("total sold and total stock by product", json!([["Tea", 27, 24], ["Rice", 9, 16]])),
        ("total sold and total stock by month", json!([["2025-01", 7, 68], ["2025-02", 29, 40]])),
        ("total sold and total stock in January 2025", json!([[7, 68]])),
        ("sum of stock and number of rows by product", json!([["Tea", 24, 4], ["Rice", 16, 2]])),
    ]);
}

#[test]
fn the_latest_total_is_no_ranking_by_date() {
    for question in [
        "total latest stock by product",
        "общий последний остаток по товарам",
        "Тауар бойынша соңғы жалпы қалдық",
        "total stok terbaru per produk",
        "各商品最新的库存合计",
    ] {
        assert_rows(&[(question, json!([["Tea", 24], ["Rice", 16]]))]);
    }
}

#[test]
fn a_clause_that_says_how_to_count_is_no_breakdown() {
    for question in [
        "Taking each product's last balance, what is the total stock?",
        "Какой общий остаток, если брать последний остаток по каждому товару?",
        "Әр тауардың соңғы қалдығы бойынша, жалпы қалдық қанша?",
        "Berdasarkan stok terakhir tiap produk, berapa total stok?",
        "按每种商品最后一次的结存算，库存总数量是多少？",
    ] {
        assert_rows(&[(question, json!([[40]]))]);
    }
    let by_product = json!([["Tea", 24], ["Rice", 16]]);
    assert_rows(&[("For each product, what is the total current stock?", by_product)]);
}

#[test]
fn fiscal_years_and_abc_classes_use_the_last_value() {
    assert_rows(&[
        ("stock by fiscal year starting in February", json!([["2024/25", 68], ["2025/26", 40]])),
        ("total stock in fiscal year 2025 starting in April", json!([[40]])),
    ]);
    let classes = ask(SHOP, "ABC analysis of products by stock");
    assert_eq!([&classes["rows"][0][1], &classes["rows"][1][1]], [24, 16]);
}

#[test]
fn stock_is_set_against_its_plan_at_the_end_of_the_period() {
    let both = "Date,Product,Planned stock,Actual stock
2025-01-10,Tea,45,50
2025-01-31,Tea,40,48
2025-01-31,Rice,25,20
2025-02-28,Tea,30,24
2025-02-28,Rice,15,16
";
    let plan = "Month,Product,Plan
2025-01-01,Tea,40
2025-01-01,Rice,25
2025-02-01,Tea,30
2025-02-01,Rice,15
";
    let counts = "Date,Product,Stock
2025-01-10,Tea,50
2025-01-31,Tea,48
2025-01-31,Rice,20
2025-02-10,Rice,18
2025-02-28,Tea,24
2025-02-28,Rice,16
";
    let folder =
        Folder::new().with("both.csv", both).with("plan.csv", plan).with("counts.csv", counts);
    for command in ["ask both.csv -q", "ask plan.csv counts.csv -q"] {
        for (question, expected) in [
            ("variance against plan", json!([[30 + 15, 24 + 16]])),
            ("variance against plan in January", json!([[40 + 25, 48 + 20]])),
            ("variance against plan by month", json!([[40 + 25, 48 + 20], [30 + 15, 24 + 16]])),
            ("variance against plan by product", json!([[15, 16], [30, 24]])),
        ] {
            let report = folder.json(command, &[question]);
            let rows = report["rows"].as_array().unwrap().iter();
            let sides = rows.map(|it| it.as_array().unwrap().last_chunk::<2>().unwrap());
            assert_eq!(json!(Vec::from_iter(sides)), expected, "{command} {question}");
        }
    }
}

#[test]
fn like_for_like_adds_up_no_stock() {
    let rows = (1..=12).flat_map(|month| {
        [2024, 2025].map(|year| format!("{year}-{month:02}-01,North,10,{}\n", 5 * month))
    });
    let file = format!("Date,Store,Revenue,Stock\n{}", String::from_iter(rows));
    let report = ask(&file, "like-for-like stock");
    assert_eq!(report["status"], "declined");
    assert_has(text(&report), "Stock is not added up over time");
}

#[test]
fn an_analysis_or_a_report_adds_up_no_stock() {
    let folder = Folder::new().with("shop.csv", SHOP);
    let why = folder.json("ask shop.csv --deep -q", &["why did total stock fall in February 2025"]);
    assert_eq!(why["status"], "declined");
    assert_has(text(&why), "Stock is not added up over time");

    let folder = Folder::new().with("counts.csv", COUNTS);
    assert_has(&folder.prose("report counts.csv --out report", &[]), "Average Stock: 30.");
}

#[test]
fn the_last_row_of_a_day_follows_the_order_of_the_file() {
    let file = |rows: &[&str]| format!("Date,Product,Stock\n{}\n", rows.join("\n"));
    let mut rows = ["2025-01-10,Tea,50", "2025-01-20,Tea,30", "2025-01-20,Tea,7"];
    let one_day = file(&rows[1..]);
    let oldest_first = file(&rows);
    rows.reverse();
    for file in [one_day, oldest_first, file(&rows)] {
        assert_eq!(ask(&file, "total stock")["rows"], json!([[7]]), "{file}");
    }
}

#[test]
fn a_row_with_no_date_is_not_the_last() {
    let undated = format!("{SHOP},Tea,1,2,999\n");
    assert_eq!(ask(&undated, "total stock")["rows"], json!([[40]]));
}

#[test]
fn stock_that_would_be_added_over_time_is_declined() {
    let report = ask(SHOP, "total sold and total stock by weekday");
    assert_eq!(report["status"], "declined");
    assert_has(text(&report), "This would add Stock up over time");
    // A test is of the last readings, and not of the three earlier ones that pass it.
    assert_rows(&[("total sold and total stock where stock is over 20", json!([[27, 24]]))]);
}
