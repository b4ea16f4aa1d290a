//! Questions that make sense only after the one before.

use asktab_analyst::{Source, Status};
use asktab_llm::Level;
use asktab_protocol::ChartKind;
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::shop::{self, TOTAL_SQL};
use crate::support::{assert_has, assert_lacks, saying};

const FRAGMENTS: [&str; 7] = [
    "only Astana",
    "now by month",
    "by city",
    "and in 2025?",
    "now the average",
    "только Астана",
    "а по месяцам",
];
const ODD_SQL: &str =
    "SELECT City, sum(Revenue) AS odd FROM sales WHERE Revenue % 2 = 1 GROUP BY 1";

fn desk() -> Desk {
    let mut desk = Desk::new(&shop::folder(), &["sales.csv"]);
    desk.options.resolver = true;
    desk
}

#[test]
fn the_resolver_follows_up_on_its_own_answers() {
    let mut desk = desk();
    desk.ask("revenue by city", &[]);
    assert_eq!(desk.ask("as a pie", &[]).chart.unwrap().kind, ChartKind::Pie);
    assert_eq!(
        rows(&desk.ask("only Astana", &[])),
        json!([["Astana", shop::revenue_in("Astana")]])
    );
    let months = rows(&desk.ask("now by month", &[]));
    let first = shop::revenue(|it| (it.year, it.month, it.city) == (2024, 1, "Astana"));
    assert_eq!((months.as_array().unwrap().len(), &months[0][1]), (24, &json!(first)));
}

#[test]
fn a_follow_up_to_a_models_answer_goes_to_the_model_with_that_answer() {
    for fragment in FRAGMENTS {
        let mut desk = desk();
        desk.ask("total revenue", &[]);
        desk.ask("which amounts are odd", &[ODD_SQL]);
        assert_eq!(desk.ask("as a pie", &[]).chart.unwrap().kind, ChartKind::Pie);
        desk.ask(fragment, &[TOTAL_SQL]);
        assert_has(&desk.last_prompt(), "Q: which amounts are odd\nSQL: SELECT");
        assert_lacks(&desk.last_prompt(), "as a pie");
    }
}

#[test]
fn with_no_model_a_follow_up_to_written_sql_is_declined() {
    let mut desk = desk();
    desk.has_model = false;
    desk.run_sql(ODD_SQL);
    for fragment in FRAGMENTS {
        assert_eq!(desk.ask(fragment, &[]).status, Status::Declined, "{fragment}");
    }
}

#[test]
fn a_whole_question_after_a_models_answer_needs_no_model() {
    let mut desk = desk();
    desk.ask("which amounts are odd", &[ODD_SQL]);
    let answer = desk.ask("total revenue in Astana", &[]);
    assert_eq!(rows(&answer), json!([[shop::revenue_in("Astana")]]));
    assert_eq!(answer.source, Some(Source::Resolver));
}

#[test]
fn a_word_that_points_at_the_answer_before_is_not_passed_over() {
    let mut desk = desk();
    desk.has_model = false;
    desk.ask("which city has the highest revenue", &[]);
    for question in
        ["what is its revenue", "average revenue there", "revenue of that city", "их выручка"]
    {
        assert_eq!(desk.ask(question, &[]).status, Status::Declined, "{question}");
    }
    for question in ["how many cities are there", "cities and their revenue"] {
        assert_eq!(desk.ask(question, &[]).status, Status::Answered, "{question}");
    }
}

#[test]
fn values_of_the_answer_before_are_bound_again() {
    let mut desk = desk();
    desk.run_sql(&format!("{TOTAL_SQL} WHERE Revenue > 2222"));
    let answer =
        desk.ask("only Astana", &[&format!("{TOTAL_SQL} WHERE Revenue > $2 AND City = $1")]);
    let expected = shop::revenue(|it| it.city == "Astana" && it.revenue > 2_222);
    assert_eq!(rows(&answer), json!([[expected]]));
}

#[test]
fn an_answer_to_a_models_question_goes_back_with_all_that_led_to_it() {
    let mut desk = desk();
    let asked = desk.ask("how is Astana faring", &[&saying("ask", "Revenue or rows of $1?")]);
    assert_eq!((asked.status, &*asked.text), (Status::Clarify, "Revenue or rows of Astana?"));
    desk.ask("revenue", &[&saying("ask", "Over all years?")]);
    let answer = desk.ask("yes", &[&format!("{TOTAL_SQL} WHERE City = $1")]);
    assert_eq!(rows(&answer), json!([[shop::revenue_in("Astana")]]));
    for part in
        ["how is $1 faring", "Revenue or rows of …?", ": revenue\n", "Over all years?", ": yes"]
    {
        assert_has(&desk.last_prompt(), part);
    }
}

#[test]
fn a_question_back_that_saw_cells_is_not_repeated_at_a_lower_level() {
    let mut desk = desk().at(Level::Samples);
    desk.ask("how are we faring", &[&saying("ask", "Like the row with 1003?")]);
    let mut desk = desk.at(Level::Schema);
    desk.ask("yes", &[TOTAL_SQL]);
    assert_has(&desk.last_prompt(), "how are we faring");
    assert_lacks(&desk.last_prompt(), "1003");
}

#[test]
fn the_person_is_told_when_the_answer_before_did_not_fit() {
    let mut desk = desk();
    desk.settings.context_tokens = Some(3_000);
    desk.ask("total revenue", &[]);
    let amounts: Vec<String> = (1_000..1_300).map(|it| it.to_string()).collect();
    desk.run_sql(&format!("{TOTAL_SQL} WHERE Revenue IN ({})", amounts.join(", ")));
    assert_has(&desk.ask("only Astana", &[TOTAL_SQL]).warnings.concat(), "the answer before");
    assert_lacks(&desk.last_prompt(), "Q: total revenue");
}
