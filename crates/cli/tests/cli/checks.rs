//! Queries that run and are still wrong, caught with no model.

use asktab_analyst::Status;
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::shop::{self, TOTAL_SQL};
use crate::support::{Folder, assert_has};

const MULTIPLIED: &str = "SELECT sum(Budget) FROM cities JOIN sales ON cities.City = sales.City";

#[test]
fn a_value_that_no_row_has_is_offered_and_never_swapped() {
    let mut desk = Desk::shop();
    let asked =
        desk.ask("the capital's revenue", &[&format!("{TOTAL_SQL} WHERE City = 'Astanna'")]);
    assert_eq!((asked.status, &asked.result), (Status::Clarify, &None));
    assert_eq!(asked.text, "No row has \"Astanna\" in City. Did you mean \"Astana\"?");
    assert_eq!(rows(&desk.choose_first(&asked)), json!([[shop::revenue_in("Astana")]]));

    let far = desk.ask("sales abroad", &["SELECT count(*) FROM sales WHERE City = 'Oslo'"]);
    assert_eq!(far.warnings, ["No row has \"Oslo\" in City."]);
}

#[test]
fn choosing_a_value_leaves_the_other_doubts_standing() {
    let mut desk = Desk::shop();
    let sql = format!("{MULTIPLIED} WHERE cities.City IN ('Astanna', 'Almatty')");
    let first = desk.ask("the capitals' budget", &[&sql, &sql]);
    let second = desk.choose_first(&first);
    assert_has(&second.text, "Did you mean \"Almaty\"?");
    assert_has(&desk.choose_first(&second).warnings.concat(), "more than once");
}

#[test]
fn a_doubt_goes_to_the_model_once_and_to_the_person_if_it_stays() {
    let by = |key: &str| format!("SELECT {key}, sum(Revenue) FROM sales GROUP BY 1");
    let cases = [
        (
            "budget",
            MULTIPLIED.into(),
            "SELECT sum(Budget) FROM cities".into(),
            "repeats the rows",
            "more than once",
        ),
        (
            "monthly revenue",
            by("month(Date)"),
            by("strftime('%Y-%m', Date)"),
            "different years",
            "2024 to 2025",
        ),
        (
            "quarterly revenue",
            by("quarter(Date)"),
            by("date_trunc('quarter', Date)"),
            "different years",
            "2024 to 2025",
        ),
        ("how much revenue", by("City"), TOTAL_SQL.to_owned(), "one figure", "a breakdown"),
    ];
    for (question, doubtful, sound, told, warning) in cases {
        let mut desk = Desk::shop();
        let mended = desk.ask(question, &[&doubtful, &sound]);
        assert_has(&desk.prompts()[1][2], told);
        assert_eq!((mended.status, mended.warnings), (Status::Answered, vec![]));
        assert_has(&desk.ask(question, &[&doubtful, &doubtful]).warnings.concat(), warning);
        assert_has(&desk.ask(question, &[&doubtful, "prose"]).warnings.concat(), warning);
    }
}

#[test]
fn a_breakdown_that_was_asked_for_raises_no_doubt() {
    let sql = "SELECT City, sum(Revenue) FROM sales GROUP BY 1";
    for question in ["total revenue by city", "сколько выручки в каждом городе"]
    {
        let answer = Desk::shop().ask(question, &[sql]);
        assert_eq!((answer.status, answer.warnings), (Status::Answered, vec![]));
    }
}

#[test]
fn checking_many_values_does_not_lose_a_long_result() {
    let lines: String = (0..6_000).map(|row| format!("kind{},{row}\n", row % 20)).collect();
    let mut desk =
        Desk::new(&Folder::new().with("t.csv", format!("Kind,Size\n{lines}")), &["t.csv"]);
    let kinds: Vec<String> = (0..20).map(|kind| format!("'kind{kind}'")).collect();
    let answer =
        desk.ask("rows", &[&format!("SELECT Size FROM t WHERE Kind IN ({})", kinds.join(","))]);
    assert_eq!(desk.all_rows(&answer), 6_000);
}

#[test]
fn sql_is_held_to_the_rules_that_a_query_obeys() {
    for (files, sql, warning) in [
        (
            "bank.csv",
            "SELECT sum(Amount) FROM bank WHERE Status = 'Done'",
            Some("across the currencies"),
        ),
        (
            "bank.csv",
            "SELECT sum(Amount) AS \"Currency\" FROM bank WHERE Status = 'Done' AND Currency <> 'GBP'",
            Some("across the currencies"),
        ),
        (
            "bank.csv",
            "SELECT Currency, sum(Amount) FROM bank GROUP BY 1",
            Some("where Status is Cancelled"),
        ),
        (
            "bank.csv",
            "SELECT Currency, sum(Amount) FROM bank WHERE Status = 'Done' GROUP BY 1",
            None,
        ),
        (
            "stock.csv",
            "SELECT month(Date), sum(Stock * Price) FROM stock GROUP BY 1",
            Some("Stock over time"),
        ),
        ("stock.csv", "SELECT sum(Stock) FROM stock WHERE Date = '2025-01-20'", None),
        ("stock.csv", "SELECT sum(CASE WHEN Stock > 20 THEN Sold END) FROM stock", None),
        (
            "lines.csv lines.toml",
            "SELECT sum(Shipping) FROM lines WHERE State = 'Sent'",
            Some("once for each Order"),
        ),
        ("lines.csv lines.toml", "SELECT count(*) FROM lines", Some("where State is Void")),
        ("lines.csv lines.toml", "SELECT Item FROM lines", None),
    ] {
        let warnings = crate::queries::desk_with(files).run_sql(sql).warnings;
        assert_eq!(warnings.len(), warning.iter().count(), "{sql}: {warnings:?}");
        warning.inspect(|it| assert_has(&warnings[0], it));
    }
}

const ORDERS: &str = "Plan,Paid,Status,Revenue\nENT,Y,Shipped,10\nENT,N,Shipped,20\nPRO,N,Cancelled by Zelda,400\nPRI,N,Shipped,8\n";

#[test]
fn a_word_is_taken_as_the_one_code_that_shortens_it() {
    let mut desk = Desk::new(&Folder::new().with("t.csv", ORDERS), &["t.csv"]);
    let sql = "SELECT count(*) FROM t WHERE Plan = 'Enterprise' AND Paid = 'нет'";
    let answer = desk.ask("who owes", &[sql]);
    assert_eq!(rows(&answer), json!([[1]]));
    assert_has(&answer.notes.join(" "), "“Enterprise” was taken as Plan = ENT.");
    assert_ne!(
        rows(&desk.ask("who owes", &["SELECT count(*) FROM t WHERE Plan = 'Priority'"])),
        json!([[1]])
    );
}

#[test]
fn a_model_can_leave_cancelled_rows_out_without_seeing_their_state() {
    let mut desk = Desk::new(&Folder::new().with("t.csv", ORDERS), &["t.csv"]);
    let answer = desk.ask("takings", &["SELECT sum(Revenue) FROM t WHERE Status <> $1"]);
    assert_eq!(rows(&answer), json!([[38]]));
    assert_has(&desk.last_prompt(), r#"leave out rows where "t"."Status" is $1"#);
    crate::support::assert_lacks(&desk.last_prompt(), "Zelda");
}
