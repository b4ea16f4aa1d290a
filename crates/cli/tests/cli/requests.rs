//! Requests with a task, in their text form, and the questions that once went to the wrong table.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, text};

const SALES: &str = "Date,Store,Customer,Revenue,Price
2026-01-05,Bath,Ann,10,1
2026-01-20,York,Bob,20,2
2026-01-31,Hull,Ann,5,3
2026-02-03,Bath,Ann,30,4
2026-02-10,Bath,Cy,40,5
2026-02-20,BATH,Cy,1,6
2026-02-28,York,Cy,50,7
";
const BUDGET: &str =
    "Store,Jan 2026,Feb 2026,Mar 2026\nBath,15,60,99\nYork,25,35,99\nDeal,4,4,99\n";

fn folder() -> Folder {
    Folder::new().with("sales.csv", SALES).with("budget.csv", BUDGET)
}

fn run(request: &str) -> Value {
    folder().json("query sales.csv -q", &[request])
}

/// The cells at these places in each row.
fn cells(report: &Value, places: &[usize]) -> Value {
    let rows = report["rows"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    rows.map(|row| Value::from_iter(places.iter().map(|it| row[*it].clone()))).collect()
}

#[test]
fn an_answer_and_its_choices_give_queries_that_run_alone() {
    let report = folder().json("ask sales.csv -q", &["which customer has the highest revenue"]);
    assert_eq!(report["query"], "sum(Revenue) by Customer top 1");
    assert_eq!((&report["rows"], &report["confidence"]), (&json!([["Cy", 91]]), &json!(0.9)));

    let both =
        Folder::new().with("north.csv", "Revenue\n1\n2\n").with("south.csv", "Revenue\n10\n20\n");
    let asked = both.json("ask north.csv south.csv -q", &["total revenue"]);
    let choices = asked["choices"].as_array().unwrap();
    assert_ne!(choices[0]["label"], choices[1]["label"]);
    for form in ["query", "sql"] {
        let rows = |it: &Value| {
            both.json(&format!("{form} north.csv south.csv -q"), &[it[form].as_str().unwrap()])["rows"].clone()
        };
        assert_eq!(Value::from_iter(choices.iter().map(rows)), json!([[[3]], [[30]]]));
    }
}

#[test]
fn listed_rows_are_summarised_for_their_chart() {
    let boxes = run("box: Revenue, Customer where Customer = 'Cy'");
    assert_eq!(boxes["rows"], json!([["Cy", 1, 20.5, 40.0, 45.0, 50]]));
    assert_eq!(boxes["chart"]["kind"], "box");
    assert_eq!(run("box: Price")["chart"]["y"].as_array().unwrap().len(), 5);
    let bands = run("histogram: Price where Price < 4");
    assert_eq!(
        (cells(&bands, &[1]), &bands["chart"]["kind"]),
        (json!([[1], [1], [1]]), &json!("histogram"))
    );
    for (request, kind) in [
        ("scatter: Price, Revenue", "scatter"),
        ("corr(Price, Revenue)", "scatter"),
        ("heatmap: sum(Revenue) by Store, month(Date)", "heatmap"),
        ("waterfall: sum(Revenue) by Customer", "waterfall"),
        ("by Customer top 1 by sum(Revenue)", "bar"),
    ] {
        assert_eq!(run(request)["chart"]["kind"], kind, "{request}");
    }
}

#[test]
fn a_loaded_budget_takes_no_total_over() {
    let ask = |question| folder().json("ask sales.csv budget.csv -q", &[question])["rows"].clone();
    assert_eq!(ask("total revenue"), json!([[156]]));
    assert_eq!(ask("total budget"), json!([[15 + 60 + 25 + 35 + 4 + 4 + 3 * 99]]));
}

#[test]
fn a_file_that_is_named_like_a_column_hides_no_column() {
    let rows = "Bath,10\nYork,30\nBath,25\nYork,1\nBath,2\n";
    let folder = Folder::new().with("stores.csv", format!("Store,Revenue\n{rows}"));
    let ask = |question| folder.json("ask stores.csv -q", &[question])["rows"].clone();
    assert_eq!(ask("which store has the highest revenue"), json!([["Bath", 37]]));
    assert_eq!(ask("how many stores"), json!([[2]]));
}

#[test]
fn an_aggregate_that_is_named_is_obeyed_with_a_caution() {
    let deals = Folder::new().with("deals.csv", "agent,close_value\nAna,100\nBo,250\nAna,50\n");
    let report = deals.json("ask deals.csv -q", &["sum of close_value"]);
    assert_eq!(report["rows"], json!([[400]]));
    assert_has(text(&report), "is not usually added up");
}

#[test]
fn a_variance_names_the_stores_that_only_one_side_has() {
    let expected = json!([["Bath", 6], ["Deal", -8], ["Hull", 5], ["York", 10]]);
    let sorted = |report: &Value| {
        let mut rows = cells(report, &[0, 1]).as_array().unwrap().clone();
        rows.sort_by_key(Value::to_string);
        Value::from(rows)
    };
    let questions = ["merge the spellings of Store in sales", "-q", "variance to budget by store"];
    assert_eq!(sorted(&folder().json("ask sales.csv budget.csv -q", &questions)), expected);

    let request = r#"variance: sum(sales.Revenue), sum("budget by month".Amount) by sales.Store where Date in 2026-01"#;
    let january = json!([["Bath", -5], ["Deal", -4], ["Hull", 5], ["York", -5]]);
    assert_eq!(sorted(&folder().json("query sales.csv budget.csv -q", &[request])), january);
    let by_customer = request.replace("sales.Store", "Customer");
    assert_has(
        text(&folder().json("query sales.csv budget.csv -q", &[&by_customer])),
        "do not both have",
    );
}

#[test]
fn a_quoted_separator_splits_a_column_and_a_figure_is_only_broken_down() {
    let folder = Folder::new().with("staff.csv", "Name,Team,Pay\nAnn Lee,A-1,3\nBo Ra,B,4\n");
    let after =
        |question| folder.json("ask staff.csv -q", &[question, "-q", "SELECT * FROM staff"]);
    for order in [r#"split Name by " ""#, "раздели Name по « »"] {
        assert_eq!(cells(&after(order), &[3, 4]), json!([["Ann", "Lee"], ["Bo", "Ra"]]), "{order}");
    }
    for question in ["split Pay by Team", r#"split Pay by Name where Team contains "-""#] {
        assert_eq!(after(question)["rows"], json!([["Ann Lee", "A-1", 3], ["Bo Ra", "B", 4]]));
    }
}

#[test]
fn each_job_runs_from_its_request() {
    let classes = run("abc: sum(Revenue), 60 as a, 90 as b by Customer");
    assert_eq!(
        cells(&classes, &[0, 1, 4]),
        json!([["Cy", 91, "A"], ["Ann", 45, "B"], ["Bob", 20, "C"]])
    );
    // Only Bath and York sold in both months.
    let grown = run("like_for_like: sum(Revenue) by Store where Date in (2026-01, 2026-02)");
    assert_eq!(grown["rows"], json!([[300.0, 30, 120, 2]]));
    let cohorts = run("cohorts: count(Customer)");
    assert_eq!(
        cells(&cohorts, &[0, 1, 3]),
        json!([["2026-01", 0, 2], ["2026-01", 1, 1], ["2026-02", 0, 1]])
    );
    assert_has(text(&run("abc: sum(Revenue), 5 as days by Customer")), "is asked for as in");

    let ledgers = Folder::new()
        .with("books.csv", "Date,Amount\n2025-03-01,50.5\n2025-03-04,70\n")
        .with("bank.csv", "Date,Amount\n2025-03-02,50.5\n2025-03-20,70\n");
    let reconcile = |request| ledgers.json("query books.csv bank.csv -q", &[request]);
    assert_has(text(&reconcile("reconcile: books.*, bank.*")), "only in books: 1; only in bank: 1");
    assert_has(text(&reconcile("reconcile: books.*, bank.*, 20 as days")), "on another date: 2");
}

#[test]
fn a_step_is_taken_from_its_request() {
    assert_eq!(cells(&run("add_column: Revenue - Price as Net"), &[5])[1], json!([18]));
    assert_eq!(cells(&run("deduplicate: Customer"), &[2]), json!([["Ann"], ["Bob"], ["Cy"]]));
    assert_eq!(cells(&run("merge_spellings: Store"), &[1])[5], json!(["Bath"]));
    assert_eq!(run("deduplicate: * where Store = 'Bath'")["status"], "error");
}

#[test]
fn periods_that_the_data_covers_in_part_are_named() {
    let notes = |request| run(request)["notes"].to_string();
    assert_has(
        &notes("sum(Revenue) by year(Date)"),
        "Incomplete: 2026. The data runs from 2026-01-05",
    );
    assert_eq!(notes("sum(Revenue) where Date in 2026-02"), "[]");
}
