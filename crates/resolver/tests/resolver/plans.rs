//! The requests and notes of understood questions.

use asktab_protocol::{ColumnType, Field, Language, ResultId, ResultSet, Value};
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

fn request(fixture: &Fixture, question: &str) -> String {
    fixture.plan(question).request.to_string()
}

#[test]
fn a_period_is_written_in_its_shortest_form() {
    assert_eq!(
        request(&Fixture::named("sales"), "revenue by month in Astana in Q4 2025"),
        "sum(Revenue) by month(Date) where City = 'Astana' and Date in 2025-Q4"
    );
}

#[test]
fn names_and_values_are_escaped() {
    let columns = vec![text("Shop \"name\"", 2, "O'Neil {0}, Other"), number("Revenue", 9, 1, 9)];
    assert_eq!(
        request(&Fixture::of(vec![table("a\"b", 20, columns)]), "revenue of O'Neil {0}"),
        r#"sum(Revenue) where "Shop ""name""" = 'O''Neil {0}'"#
    );
}

#[test]
fn two_like_tables_give_a_question_back() {
    let like = |name| table(name, 20, vec![number("Revenue", 9, 1, 9)]);
    let fixture = Fixture::of(vec![like("north"), like("south")]);
    let Resolution::Ambiguous(asked) = fixture.ask("total revenue") else {
        panic!("it should ask")
    };
    let requests = Vec::from_iter(asked.choices.iter().map(|plan| plan.request.to_string()));
    assert_eq!(requests, ["sum(Revenue) from north", "sum(Revenue) from south"]);
    assert_eq!(request(&fixture, "total revenue in south"), "sum(Revenue) from south");
}

#[test]
fn a_synonym_names_its_column() {
    let mut column = number("GAP_1", 9, 1, 9);
    column.synonyms = vec!["daya aktif".into()];
    let fixture = Fixture::of(vec![table("meter", 20, vec![column])]);
    assert_eq!(request(&fixture, "average daya aktif"), "avg(GAP_1)");
}

#[test]
fn a_column_called_no_does_not_swallow_a_negation() {
    let columns =
        vec![number("No", 20, 1, 20), number("Revenue", 9, 1, 9), number("Discount", 3, 0, 9)];
    let fixture = Fixture::of(vec![table("t", 20, columns)]);
    assert_eq!(request(&fixture, "revenue with no discount"), "sum(Revenue) where Discount = 0");
}

#[test]
fn a_cost_that_never_passes_the_price_is_for_one_unit() {
    let columns = [("Quantity", 9), ("Price", 50), ("Revenue", 450), ("Cost", 40)];
    let columns = columns.map(|(name, max)| number(name, 9, 1, max)).into();
    let plan = Fixture::of(vec![table("t", 99, columns)]).plan("total profit");
    assert_eq!(plan.assumptions, ["profit = Revenue − (Cost × Quantity)"]);
}

#[test]
fn formulas_are_stated() {
    let plan = Fixture::named("sales").plan("profit by year");
    assert_eq!(plan.assumptions, ["profit = Revenue − Cost"]);
}

#[test]
fn a_year_cut_short_is_not_ranked_by_its_change() {
    // The data runs from August 2024 to July 2026, so no whole year follows a whole year.
    let ranked = request(&Fixture::named("sales"), "which year had the lowest revenue growth");
    assert!(ranked.contains("where Date between 2026 and 2025"), "{ranked}");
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
    assert!(kennel.plan("colour and coat of dogs").request.query.select.by.is_empty());
    assert_eq!(kennel.plan("distinct colour and coat of dogs").request.query.select.by.len(), 2);
}

#[test]
fn a_ranking_of_the_fewest_says_that_it_misses_those_with_none() {
    let plan = Fixture::named("kennel").plan("which owner has the fewest dogs");
    assert!(plan.assumptions.iter().any(|it| it.contains("only if it has rows")), "{plan:#?}");
}
