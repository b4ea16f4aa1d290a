//! Pinned and shared answers, run again on other tables. Any request to the model would fail a test.

use asktab_analyst::{Answer, Database, Recipe, Source, Status};
use asktab_workspace::{Mapping, Permalink, StandIn, read_answer, write_answer};
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::{Folder, assert_has, query};

const JANUARY: &str =
    "Date,City,Revenue\n2026-01-05,Oral,10\n2026-01-06,Taraz,20\n2025-12-06,Taraz,400\n";
const FEBRUARY: &str =
    "Date,City,Revenue\n2026-02-05,Oral,7\n2026-02-06,Taraz,1\n2026-01-06,Taraz,2\n";

fn desk(files: &[(&str, &str)]) -> Desk {
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
    let mut desk = Desk::new(&folder, &Vec::from_iter(files.iter().map(|(name, _)| *name)));
    desk.options.resolver = true;
    desk
}

fn repeat(desk: &mut Desk, recipe: &Recipe) -> Answer {
    desk.turn(async |analyst| analyst.repeat(recipe).await)
}

#[test]
fn a_pinned_answer_follows_the_new_file() {
    let mut old = desk(&[("sales.csv", JANUARY)]);
    let mut recipes = ["revenue last month", "revenue by city", "and in January 2026?"]
        .map(|it| old.ask(it, &[]))
        .to_vec();
    recipes.push(old.ask("the zaniest takings", &[&query("SELECT max(Revenue) FROM sales")]));
    let mut new = desk(&[("sales.csv", FEBRUARY)]);
    new.today = "2026-03-01";
    let again: Vec<_> =
        recipes.iter().map(|it| rows(&repeat(&mut new, &it.recipe().unwrap()))).collect();
    assert_eq!(json!(again), json!([[[8]], [["Oral", 7], ["Taraz", 3]], [["Taraz", 2]], [[7]]]));
}

#[test]
fn a_saved_answer_keeps_its_query_and_one_from_before_queries_still_moves_on() {
    let asked = desk(&[("sales.csv", JANUARY)]).ask("revenue last month", &[]);
    let saved = read_answer(&write_answer(&asked)).unwrap();
    assert_eq!((&saved.request, saved.confidence), (&asked.request, asked.confidence));
    assert!(saved.request.is_some());
    let sql = r#"SELECT sum("Revenue") AS "Sum of Revenue" FROM "sales" WHERE "Date" >= DATE '2025-12-01' AND "Date" < DATE '2026-01-01'"#;
    let old = Recipe { request: None, sql: sql.to_owned(), ..saved.recipe().unwrap() };
    let mut new = desk(&[("sales.csv", FEBRUARY)]);
    new.today = "2026-03-01";
    assert_eq!(rows(&repeat(&mut new, &old)), json!([[8]]));
}

#[test]
fn a_pinned_query_obeys_the_rules_of_the_new_file() {
    let mut old = desk(&[("sales.csv", JANUARY)]);
    old.ask("total revenue", &[]);
    let recipe = old.ask("only Taraz", &[]).recipe().unwrap();
    let mixed = "Date,City,Revenue,Currency\n2026-02-05,Taraz,7,USD\n2026-02-06,Taraz,1,EUR\n";
    let answer = repeat(&mut desk(&[("sales.csv", mixed)]), &recipe);
    assert_eq!(rows(&answer), json!([["USD", 7], ["EUR", 1]]));
}

#[test]
fn a_links_query_counts_only_where_it_gives_the_links_sql() {
    let mut desk = desk(&[("sales.csv", JANUARY)]);
    let recipe = desk.ask("total revenue", &[]).recipe().unwrap();
    let made = Permalink::new("q", recipe, &desk.files.catalog()).unwrap();
    let sent = Permalink::from_fragment(&made.to_fragment().unwrap()).unwrap().unwrap();
    assert_eq!(sent.query.as_deref(), Some("sum(Revenue)"));
    for query in ["sum(Revenue)", "max(Revenue)", "deduplicate: City", "(("] {
        let link = Permalink { query: Some(query.to_owned()), ..sent.clone() };
        let recipe = Mapping::guess(&link.needs, &desk.files.catalog()).recipe(&link).unwrap();
        let answer = repeat(&mut desk, &recipe);
        assert_eq!(rows(&answer), json!([[430]]), "{query}");
        assert_eq!(answer.request.is_some(), query == "sum(Revenue)");
    }
}

#[test]
fn a_file_that_lacks_a_column_is_told_so_and_never_read_another_way() {
    let recipe = desk(&[("sales.csv", JANUARY)]).ask("revenue by city", &[]).recipe().unwrap();
    let answer = repeat(&mut desk(&[("sales.csv", "City,Net revenue\nOral,3\n")]), &recipe);
    assert_eq!(answer.status, Status::Error);
    assert_has(&answer.text, "no column named \"Revenue\"");
}

fn link(desk: &mut Desk, sql: &str) -> Permalink {
    let made =
        Permalink::new("q", desk.run_sql(sql).recipe().unwrap(), &desk.files.catalog()).unwrap();
    Permalink::from_fragment(&made.to_fragment().unwrap()).unwrap().unwrap()
}

#[test]
fn a_link_runs_on_other_names_once_they_are_mapped() {
    let mut sender = desk(&[("sales.csv", JANUARY)]);
    for sql in [
        "SELECT City, sum(Revenue) FROM sales GROUP BY 1 ORDER BY 2 DESC",
        "WITH sales AS (SELECT City, Revenue FROM sales) SELECT City, sum(Revenue) FROM sales GROUP BY 1 ORDER BY 2 DESC",
    ] {
        let link = link(&mut sender, sql);
        let mut same_headers = desk(&[("mine.csv", "REVENUE,city\n1,a\n5,b\n")]);
        let recipe =
            Mapping::guess(&link.needs, &same_headers.files.catalog()).recipe(&link).unwrap();
        assert_eq!(rows(&repeat(&mut same_headers, &recipe)), json!([["b", 5], ["a", 1]]));

        let mut other = desk(&[("sales.csv", "Город,Выручка,Revenue\nа,2,x\nб,3,y\n")]);
        let mut mapping = Mapping::guess(&link.needs, &other.files.catalog());
        assert_eq!(mapping.recipe(&link), None);
        mapping.0[0].columns = vec![Some("Город".into()), Some("Выручка".into())];
        let answer = repeat(&mut other, &mapping.recipe(&link).unwrap());
        assert_eq!(rows(&answer), json!([["б", 3], ["а", 2]]));
        assert_eq!((answer.exchange(), answer.source), (None, Some(Source::Link)));
    }
}

#[test]
fn two_tables_may_have_each_others_names() {
    let files = [("a.csv", "n\n10\n20\n"), ("b.csv", "n\n1\n2\n")];
    let link =
        link(&mut desk(&files), "SELECT (SELECT sum(n) FROM a) - (SELECT sum(n) FROM b) AS gap");
    let stand_in =
        |table: &str| StandIn { table: Some(table.into()), columns: vec![Some("n".into())] };
    let recipe = Mapping(vec![stand_in("b"), stand_in("a")]).recipe(&link).unwrap();
    assert_eq!(rows(&repeat(&mut desk(&files), &recipe)), json!([[-27]]));
    let unnamed = desk(&[("x.csv", "n\n1\n2\n"), ("y.csv", "n\n3\n4\n")]);
    assert_eq!(Mapping::guess(&link.needs, &unnamed.files.catalog()).recipe(&link), None);
}

#[test]
fn sql_with_a_slip_in_the_question_box_gets_the_guards_message() {
    let answer = desk(&[("sales.csv", JANUARY)]).ask("select revenu from sales", &[]);
    assert_has(&answer.text, "no column named \"revenu\"");
    assert_eq!(answer.draft.as_deref(), Some("select revenu from sales"));
}
