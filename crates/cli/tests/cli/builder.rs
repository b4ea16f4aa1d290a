//! Queries that are put together from the editor's menus, with no question.

use asktab_analyst::{Database, Status};
use asktab_editor::{Action, Editor, Entry, Menu, Typed};
use asktab_protocol::{Catalog, Language};
use asktab_query::Request;
use asktab_semantic::SemanticModel;
use serde_json::json;

use crate::support::Folder;
use crate::support::desk::{Desk, rows};

const SALES: &str = include_str!("../../../../eval/browser/support/builder/sales.csv");
const RETURNS: &str = include_str!("../../../../eval/browser/support/builder/returns.csv");
/// The page's test takes the same steps.
const WALKS: &str = include_str!("../../../../eval/browser/support/builder/walks.json");

struct Bench {
    desk: Desk,
    catalog: Catalog,
    model: SemanticModel,
}

impl Bench {
    fn new() -> Self {
        let folder = Folder::new().with("sales.csv", SALES).with("returns.csv", RETURNS);
        let desk = Desk::new(&folder, &["sales.csv", "returns.csv"]);
        let catalog = desk.files.catalog();
        Self { model: asktab_resolver::semantic_model(&catalog), desk, catalog }
    }

    fn editor<'a>(&'a self, request: &'a Request) -> Editor<'a> {
        let (today, language) = (self.desk.today.parse().unwrap(), Language::English);
        Editor { catalog: &self.catalog, model: &self.model, today, language, request }
    }

    fn entries(&self, request: &Request, menu: &Menu, text: &str) -> Result<Vec<Entry>, String> {
        self.editor(request).entries(menu, Typed { text, cells: &[] }, &[])
    }

    /// A step is a part to click, or `+`, and then what is typed into each menu before Enter.
    fn take(&self, request: &Request, step: &[&str]) -> Request {
        let parts = self.editor(request).parts();
        let mut menu = match parts.iter().find(|it| it.text.contains(step[0])) {
            _ if step[0] == "+" => Menu::Add,
            part => Menu::Change(part.unwrap_or_else(|| panic!("{step:?} in {parts:?}")).place),
        };
        for text in &step[1..] {
            let entries =
                self.entries(request, &menu, text).unwrap_or_else(|it| panic!("{text}: {it}"));
            match entries.into_iter().next().unwrap_or_else(|| panic!("{text} in {menu:?}")).action
            {
                Action::Open(next) => menu = next,
                Action::Run(request) => return *request,
                Action::Learn(_) => unreachable!(),
            }
        }
        panic!("{step:?} ends in {menu:?}")
    }
}

#[test]
fn each_kind_of_question_is_built_in_eight_picks() {
    let mut bench = Bench::new();
    for walk in serde_json::from_str::<Vec<serde_json::Value>>(WALKS).unwrap() {
        let steps: Vec<Vec<String>> = serde_json::from_value(walk["steps"].clone()).unwrap();
        let start = "count() from sales".parse().unwrap();
        let take = |request, step: &Vec<String>| {
            bench.take(&request, &Vec::from_iter(step.iter().map(String::as_str)))
        };
        let request = steps.iter().fold(start, take);
        let found = rows(&bench.desk.run_query(&request.to_string()));
        let texts = found.as_array().unwrap().iter().map(|row| {
            Vec::from_iter(
                row.as_array()
                    .unwrap()
                    .iter()
                    .map(|it| it.as_f64().map_or(it.clone(), |it| json!(it.to_string()))),
            )
        });
        assert_eq!(json!(Vec::from_iter(texts)), walk["rows"], "{}: {request}", walk["name"]);
        assert!(steps.iter().map(|it| it.len() - 1).sum::<usize>() <= 8, "{}", walk["name"]);
    }
}

#[test]
fn all_that_is_offered_runs() {
    let mut bench = Bench::new();
    for text in [
        "sum(Revenue) by Store where Ordered in 2026 top 2",
        "Customer, Revenue from sales where Store = 'Bath'",
    ] {
        let request = text.parse().unwrap();
        let editor = bench.editor(&request);
        let places = Vec::from_iter(editor.parts().into_iter().map(|it| it.place));
        let mut offered = Vec::from_iter(places.iter().filter_map(|it| editor.without(*it)));
        offered.extend(editor.next_steps().into_iter().map(|it| it.1));
        let mut menus = Vec::from_iter(places.into_iter().map(Menu::Change).chain([Menu::Add]));
        while let Some(menu) = menus.pop() {
            // A share of each list keeps this quick, and every menu is opened.
            for (nth, entry) in bench.entries(&request, &menu, "").unwrap().into_iter().enumerate()
            {
                match entry.action {
                    Action::Open(next) => menus.push(next),
                    Action::Run(it) if nth % 5 == 0 => offered.push(*it),
                    _ => {}
                }
            }
        }
        assert!(offered.len() > 30, "{}", offered.len());
        for request in offered.iter().filter(|it| it.task == asktab_query::Task::Answer) {
            let answer = bench.desk.run_query(&request.to_string());
            assert_eq!(answer.status, Status::Answered, "{request}: {}", answer.text);
        }
    }
}

#[test]
fn a_formula_that_does_not_compile_says_why() {
    let (bench, request) = (Bench::new(), "count() from sales".parse().unwrap());
    let figure = Menu::Change(asktab_editor::Place::Item(0));
    let refusal = bench.entries(&request, &figure, "sum(Revenu) / 2").unwrap_err();
    assert!(refusal.contains("Revenu") && refusal.contains("Revenue"), "{refusal}");
}
