//! The SQL, sentences and notes of understood questions.

use asktab_protocol::{ChartKind, ColumnType, Field, Language, ResultId, ResultSet, Value};
use asktab_resolver::{Resolution, describe_result};

use crate::fixtures::{Fixture, number, table, text};

fn result(names: &[&str], head: Vec<Vec<Value>>) -> ResultSet {
    let field = |(at, name): (usize, &&str)| {
        let is_text = head.iter().any(|row| row[at].as_str().is_some());
        Field {
            name: name.to_string(),
            kind: if is_text { ColumnType::Text } else { ColumnType::Number },
        }
    };
    let columns = names.iter().enumerate().map(field).collect();
    ResultSet {
        id: ResultId(0),
        sql: String::new(),
        columns,
        row_count: head.len() as u64,
        head,
        elsewhere: None,
    }
}

fn pairs(names: [&str; 2], rows: &[(&str, i64)]) -> ResultSet {
    result(
        &names,
        rows.iter().map(|&(name, figure)| vec![name.into(), Value::Int(figure)]).collect(),
    )
}

#[test]
fn months_keep_their_year_and_periods_are_half_open() {
    let plan = Fixture::named("sales").plan("revenue by month in Astana in Q4 2025");
    let expected = r#"SELECT to_char("Date", '%Y-%m') AS "Month", sum("Revenue") AS "Sum of Revenue"
FROM "sales"
WHERE "City" = 'Astana' AND "Date" >= DATE '2025-10-01' AND "Date" < DATE '2026-01-01'
GROUP BY to_char("Date", '%Y-%m')
ORDER BY "Month""#;
    assert_eq!(plan.sql, expected);
}

#[test]
fn the_highest_keeps_ties() {
    let plan = Fixture::named("sales").plan("какой магазин лидирует по выручке");
    assert!(plan.sql.contains(r#"QUALIFY rank() OVER (ORDER BY sum("Revenue") DESC) = 1"#));
    assert!(!plan.sql.contains("LIMIT"));
}

#[test]
fn names_and_values_are_escaped() {
    let columns = vec![text("Shop \"name\"", 2, "O'Neil {0}, Other"), number("Revenue", 9, 1, 9)];
    let plan = Fixture::of(vec![table("a\"b", 20, columns)]).plan("revenue of O'Neil {0}");
    assert!(plan.sql.ends_with("FROM \"a\"\"b\"\nWHERE \"Shop \"\"name\"\"\" = 'O''Neil {0}'"));
    assert_eq!(plan.reading, "sum of Revenue, Shop \"name\" is O'Neil {0}");
}

#[test]
fn an_exception_keeps_blank_rows() {
    let plan = Fixture::named("staff").plan("how many employees outside Finance");
    assert!(plan.sql.ends_with(r#"WHERE ("Department" = 'Finance') IS NOT TRUE"#), "{}", plan.sql);
}

#[test]
fn a_join_only_looks_rows_up() {
    let plan = Fixture::named("shop").plan("quantity by country");
    let join = r#"FROM "orders"
LEFT JOIN "customers" ON "orders"."customer_id" = "customers"."id"
GROUP BY"#;
    assert!(plan.sql.contains(join), "{}", plan.sql);
}

#[test]
fn two_like_tables_give_a_question_back() {
    let like = |name| table(name, 20, vec![number("Revenue", 9, 1, 9)]);
    let fixture = Fixture::of(vec![like("north"), like("south")]);
    let Resolution::Ambiguous(asked) = fixture.ask("total revenue") else {
        panic!("it should ask")
    };
    let readings: Vec<_> = asked.choices.iter().map(|plan| plan.reading.as_str()).collect();
    assert_eq!(readings, ["sum of Revenue, in north", "sum of Revenue, in south"]);
    assert_eq!(fixture.plan("total revenue in south").intent.table, "south");
}

#[test]
fn a_synonym_names_its_column_and_a_unit_follows_its_figure() {
    let mut column = number("GAP_1", 9, 1, 9);
    (column.synonyms, column.unit) = (vec!["daya aktif".into()], Some("kW".into()));
    let plan = Fixture::of(vec![table("meter", 20, vec![column])]).plan("average daya aktif");
    let answer = result(&["Average GAP_1"], vec![vec![Value::Float(1.5)]]);
    assert_eq!(plan.sentence(&answer), "Average GAP_1 is 1.5\u{a0}kW.");
}

#[test]
fn a_column_called_no_does_not_swallow_a_negation() {
    let columns =
        vec![number("No", 20, 1, 20), number("Revenue", 9, 1, 9), number("Discount", 3, 0, 9)];
    let plan = Fixture::of(vec![table("t", 20, columns)]).plan("revenue with no discount");
    assert_eq!(plan.reading, "sum of Revenue, Discount = 0");
}

#[test]
fn a_cost_that_never_passes_the_price_is_for_one_unit() {
    let columns = [("Quantity", 9), ("Price", 50), ("Revenue", 450), ("Cost", 40)];
    let columns = columns.map(|(name, max)| number(name, 9, 1, max)).into();
    let plan = Fixture::of(vec![table("t", 99, columns)]).plan("total profit");
    assert_eq!(plan.assumptions, ["profit = Revenue − (Cost × Quantity)"]);
}

#[test]
fn formulas_and_incomplete_periods_are_stated() {
    let sales = Fixture::named("sales");
    let partial =
        |years| format!("Incomplete: {years}. The data runs from 2024-08-01 to 2026-07-31.");
    assert_eq!(
        sales.plan("profit by year").assumptions,
        ["profit = Revenue − Cost", &partial("2024 and 2026")]
    );
    assert_eq!(sales.plan("revenue in 2026").assumptions, [partial("2026")]);
    assert!(sales.plan("average yearly revenue").assumptions.contains(&partial("2024 and 2026")));
    assert!(sales.plan("revenue by month").assumptions.is_empty());
    let growth = sales
        .plan("revenue growth by year")
        .sentence(&pairs(["Year", "Sum of Revenue"], &[("2025", 1)]));
    assert!(growth.ends_with(&partial("2024 and 2026")), "{growth}");
}

#[test]
fn a_year_cut_short_is_not_ranked_by_its_change() {
    let sql = Fixture::named("sales").plan("which year had the lowest revenue growth").sql;
    let only_whole = r#""base"."period start" >= DATE '2025-01-01' AND "this"."period start" < DATE '2026-01-01'"#;
    assert!(sql.contains(only_whole), "{sql}");
}

#[test]
fn shares_are_percentages_in_a_pie() {
    let plan = Fixture::named("sales").plan("share of revenue by city");
    assert_eq!((plan.chart, plan.units), (Some(ChartKind::Pie), vec![None, Some("%".into())]));
    assert!(plan.sql.contains(r#"100.0 * sum("Revenue") / sum(sum("Revenue")) OVER ()"#));
}

#[test]
fn sentences_state_the_answer() {
    let sales = Fixture::named("sales");
    let say = |question, rows: &[_]| {
        sales.plan(question).sentence(&pairs(["Store", "Sum of Revenue"], rows))
    };
    assert_eq!(say("best store", &[("Esil", 1200)]), "Esil has the highest sum of Revenue: 1,200.");
    assert_eq!(
        say("worst store", &[("Esil", 5), ("Turan", 5)]),
        "Esil and Turan tie for the lowest sum of Revenue: 5."
    );
    assert_eq!(
        say("лучший магазин", &[("Esil", 1200)]),
        "На первом месте — Esil. Revenue (сумма): 1\u{a0}200."
    );
    assert_eq!(
        say("revenue by store", &[("Esil", 9), ("Medeu", 7), ("Turan", 5)]),
        "Sum of Revenue is highest for Esil (9) and lowest for Turan (5)."
    );
    assert_eq!(say("revenue by store in 2019", &[]), "No rows match: 2019.");
}

#[test]
fn a_sum_of_no_rows_is_not_a_figure() {
    let plan = Fixture::named("sales").plan("revenue in Astana in 2019");
    let blank = result(&["Sum of Revenue"], vec![vec![Value::Null]]);
    assert_eq!(plan.sentence(&blank), "No rows match: City is Astana, 2019.");
}

#[test]
fn any_result_can_be_described() {
    let describe = |result| describe_result(&result, Language::English);
    assert_eq!(describe(result(&["total"], vec![vec![Value::Int(1500)]])), "Total is 1,500.");
    assert_eq!(describe(result(&["a"], Vec::new())), "No rows match.");
    let years = [[2024, 3000], [2025, 4000]].map(|row| row.map(Value::Int).into()).into();
    assert_eq!(
        describe(result(&["year", "sales"], years)),
        "Sales is highest for 2025 (4,000) and lowest for 2024 (3,000)."
    );
}

#[test]
fn a_listing_keeps_repeats_unless_different_values_are_asked_for() {
    let kennel = Fixture::named("kennel");
    assert!(!kennel.plan("colour and coat of dogs").sql.contains("GROUP BY"));
    assert!(kennel.plan("distinct colour and coat of dogs").sql.contains("GROUP BY"));
}

#[test]
fn a_ranking_of_the_fewest_says_that_it_misses_those_with_none() {
    let plan = Fixture::named("kennel").plan("which owner has the fewest dogs");
    assert!(plan.assumptions.iter().any(|it| it.contains("only if it has rows")), "{plan:#?}");
}
