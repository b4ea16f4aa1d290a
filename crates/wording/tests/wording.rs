use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use asktab_protocol::Language::{self, English};
use asktab_protocol::{ColumnType, ResultSet, Value};
use asktab_query::{Expr, Function, Query, Request, Task};
use asktab_semantic::{Additivity, ColumnModel, Exclusion, Role, SemanticModel, TableModel};
use asktab_wording::{PartKind, Wording, diagnostic, note};
use chrono::NaiveDate;

const MESSAGES: [&str; 5] = [
    include_str!("../messages/en.toml"),
    include_str!("../messages/ru.toml"),
    include_str!("../messages/kk.toml"),
    include_str!("../messages/id.toml"),
    include_str!("../messages/zh.toml"),
];

/// Sales are in dollars, and Fee in the row's currency. Totals of Paid leave cancelled orders out.
static MODEL: LazyLock<SemanticModel> = LazyLock::new(|| {
    let column = |name: &str, kind, role| ColumnModel {
        name: name.into(),
        kind,
        role,
        ..ColumnModel::default()
    };
    let label = |name| column(name, ColumnType::Text, Role::Label);
    let money = |name| ColumnModel {
        additivity: Additivity::Sum,
        ..column(name, ColumnType::Number, Role::Money)
    };
    let columns = vec![
        ColumnModel { is_unique: true, ..column("Order ID", ColumnType::Text, Role::Identifier) },
        column("Order Date", ColumnType::Date, Role::Moment),
        label("Store"),
        label("Customer"),
        label("Status"),
        label("Currency"),
        ColumnModel { unit: Some("$".into()), ..money("Sales") },
        ColumnModel { currency: Some("Currency".into()), ..money("Fee") },
        money("Paid"),
        column("Price", ColumnType::Number, Role::Rate),
    ];
    let cancelled = Exclusion {
        is_subtracted: false,
        column: "Status".into(),
        values: vec!["Cancelled".into()],
        amounts: Some(vec!["Paid".into()]),
    };
    let table = TableModel {
        name: "orders".into(),
        columns,
        key: Some("Order ID".into()),
        main_date: Some("Order Date".into()),
        exclusions: vec![cancelled],
        is_ordered: true,
        ..TableModel::default()
    };
    SemanticModel { tables: vec![Arc::new(table)], links: Vec::new() }
});

fn wording(language: Language) -> Wording<'static> {
    Wording::new(&MODEL, NaiveDate::from_ymd_opt(2026, 4, 15).unwrap(), language)
}

fn reading(request: &str, language: Language) -> String {
    let parsed = request.parse().unwrap_or_else(|it| panic!("{request}: {it:?}"));
    wording(language).reading(&parsed).to_string()
}

fn headers(query: &str, language: Language) -> String {
    let compiled = wording(language).compile(&query.parse().unwrap()).unwrap();
    let names = Vec::from_iter(compiled.columns.iter().map(|it| it.model.name.as_str()));
    assert!(names.iter().all(|it| compiled.sql().contains(&format!("\"{it}\""))), "{query}");
    names.join(" | ")
}

/// `rows` has commas between cells and semicolons between rows. `_` is a blank.
fn sentence(query: &str, rows: &str, language: Language) -> String {
    let cell = |text: &str| match text.trim() {
        "_" => Value::Null,
        text => text.parse().map_or(text.into(), Value::Float),
    };
    let head = rows.split_terminator(';').map(|row| row.split(',').map(cell).collect());
    let head = Vec::from_iter(head);
    let result = ResultSet { row_count: head.len() as u64, head, ..ResultSet::default() };
    let query = query.parse().unwrap();
    let compiled = wording(language).compile(&query).unwrap();
    wording(language).sentence(&query, &compiled, &result).replace('\u{a0}', " ")
}

/// Each case in the file is a request, perhaps with rows after `<-`, and then a line for each
/// language, from English on.
fn check(cases: &str, word: impl Fn(&str, &str, Language) -> String) {
    let mut faults = Vec::new();
    for case in cases.trim().split("\n\n") {
        let mut lines = case.lines().filter(|it| !it.starts_with('#'));
        let asked = lines.next().unwrap();
        let (request, rows) = asked.split_once(" <-").unwrap_or((asked, ""));
        for (expected, language) in lines.zip(Language::ALL) {
            let given = word(request, rows, language);
            faults.extend((given != expected).then(|| format!("{asked}\n- {expected}\n+ {given}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_reading_tells_the_whole_request() {
    check(include_str!("readings.txt"), |request, _, language| reading(request, language));
}

#[test]
fn headers_are_a_colleagues_and_name_the_columns_of_the_sql() {
    check(include_str!("headers.txt"), |query, _, language| headers(query, language));
}

#[test]
fn a_sentence_says_no_more_than_the_rows_show() {
    check(include_str!("sentences.txt"), sentence);
}

#[test]
fn a_result_of_which_only_the_head_is_at_hand_has_no_highest() {
    let query: Query = "sum(Paid) by Status".parse().unwrap();
    let compiled = wording(English).compile(&query).unwrap();
    let row = |name: &str, paid| vec![name.into(), Value::Int(paid)];
    let head = vec![row("New", 3), row("Sent", 2), row("Lost", 1)];
    let result = ResultSet { row_count: 9_000, head, ..ResultSet::default() };
    assert_eq!(
        wording(English).sentence(&query, &compiled, &result),
        "Paid: New (3), Sent (2), Lost (1) and 8,997 more."
    );
}

#[test]
fn each_part_of_a_reading_has_its_kind() {
    let request = "bar: sum(Sales) by Store where Price > 5 and Order Date in 2026 \
                   having count() > 2 top 3 | avg(Sales)";
    let parts = wording(English).reading(&request.parse().unwrap()).parts;
    assert_eq!(
        Vec::from_iter(parts.iter().map(|it| (it.kind, it.text.as_str()))),
        [
            (PartKind::Task, "bar chart"),
            (PartKind::Figure, "total Sales"),
            (PartKind::Breakdown, "Store"),
            (PartKind::Filter, "Price is above 5"),
            (PartKind::Period, "in 2026"),
            (PartKind::GroupTest, "number of rows is above 2"),
            (PartKind::Order, "top 3 by total Sales"),
            (PartKind::Step, "then, from that, average total Sales"),
        ]
    );
}

#[test]
fn different_requests_read_differently() {
    let mut requests = Vec::from_iter(Function::all().map(|it| it.usage().to_owned()));
    requests.extend(Task::NAMED.map(|it| format!("{}: sum(Sales) by Store", it.0)));
    let wrappers = [
        "#",
        "share(#)",
        "share(# per Store)",
        "overall(#)",
        "overall(# per Store)",
        "running(#)",
        "moving(#, 3)",
        "moving(#, 4)",
        "rank(#)",
        "rank(# per Store)",
        "all_rows(#)",
        "round(#)",
        "round(#, 1)",
        "abs(#)",
        "previous(#, year)",
        "change(#, year)",
        "growth(#, year)",
        "growth(#, month)",
        "growth(#, 3 months)",
        "avg(# per Store)",
        "max(# per Store)",
        "rate(Price > 1, #)",
        "rate(Price > 1, # where Price > 0)",
        "(# - 1)",
        "(# * 2)",
    ];
    for (outer, inner) in
        wrappers.iter().flat_map(|outer| wrappers[1..].iter().map(move |it| (outer, it)))
    {
        for figure in ["sum(Paid)", "count(Store)", "sum(Paid where Price > 1)"] {
            requests.push(outer.replace('#', &inner.replace('#', figure)));
        }
    }
    let tests = [
        "Price = 1",
        "Price > 1",
        "Price >= 1",
        "Price < 1",
        "Price <= 1",
        "Price > 1.001",
        "Price between 1 and 2",
        "Price in (1, 2)",
        "Price is blank",
        "Price > {avg(Price)}",
        "Price > {avg(Price) by Store}",
        "Store in {by Store top 1 by count()}",
        "has(returns)",
        "has(returns where Price > 1)",
        "Store = 'Customer'",
        "Store = Customer",
        "contains(Store, 'a')",
        "starts(Store, 'a')",
        "ends(Store, 'a')",
        "Order Date in 2026",
        "Order Date > 2026",
        "Order Date >= 2026",
        "Order Date < 2026",
        "Order Date <= 2026",
        "Order Date in 2026-Q1",
        "Order Date in last month",
        "Order Date in last 1 month",
        "Order Date in next 2 weeks",
        "Order Date in (2025, 2026)",
        "Order Date between 2024 and 2026",
        "(Paid = 1 or Fee = 1) and Sales = 1",
        "Paid = 1 or Fee = 1 and Sales = 1",
    ];
    for test in tests.iter().flat_map(|it| [it.to_string(), format!("not ({it})")]) {
        let places =
            ["count() where #", "count(where #)", "count() having #", "rate(#)", "* where #"];
        requests.extend(places.map(|it| it.replace('#', &test)));
    }
    let endings = [
        "",
        "sort Store",
        "sort Store desc",
        "top 1",
        "top 2",
        "bottom 2",
        "first 2",
        "last 2",
        "top 2 skip 1",
        "top 2 per Store",
        "top 2 by max(Price)",
        "| count()",
        "union {by Store}",
        "intersect {by Store}",
        "except {by Store}",
    ];
    for start in
        ["Store", "by Store", "Store, Paid", "sum(Paid) by Store", "sum(Paid) by Store, Status"]
    {
        requests.extend(endings.map(|ending| format!("{start} {ending}")));
    }
    for language in Language::ALL {
        let mut seen = HashMap::<String, Request>::new();
        for text in &requests {
            let (line, request) = (reading(text, language), text.parse::<Request>().unwrap());
            assert!(!line.contains(['{', '…']), "{text}: {line}");
            let other = seen.entry(line.clone()).or_insert(request.clone());
            assert!(*other == request, "“{other}” and “{request}” both read: {line}");
        }
    }
}

#[test]
fn a_reading_stays_short_however_a_request_nests() {
    let nested = (0..12).fold("Price".to_owned(), |inner, _| format!("{{{inner} top 1}}"));
    let step = format!(" | fill(Price, {})", ["Price"; 20].join(" + "));
    for request in [nested, format!("Price{}", step.repeat(8))] {
        assert!(reading(&request, English).len() < 20_000, "{request}");
    }
}

#[test]
fn every_function_has_a_header() {
    for (function, language) in
        Function::all().flat_map(|it| Language::ALL.map(|language| (it, language)))
    {
        let call: Expr = function.usage().parse::<Query>().unwrap().select.items.remove(0).expr;
        let header = wording(language).header(&call);
        assert!(!header.is_empty() && !header.contains(['{', '_']), "{header}");
    }
}

#[test]
fn diagnostics_and_notes_are_worded() {
    let compile = |text: &str| wording(English).compile(&text.parse().unwrap());
    let unknown = compile("sum(Sails)").unwrap_err();
    assert_eq!(
        diagnostic(&unknown, English),
        "In “Sails”: There is no such column. The closest is “Sales”. A value goes in single quotes."
    );
    assert!(diagnostic(&compile("sum(Store)").unwrap_err(), Language::Russian).contains("текст"));
    let notes = compile("sum(Paid)").unwrap().notes;
    assert_eq!(note(&notes[0], English), "Rows are left out where Status is Cancelled.");
}

#[test]
fn every_language_has_every_message_with_the_same_placeholders() {
    let placeholders = |text: &str| {
        let sections: BTreeMap<String, BTreeMap<String, String>> = toml::from_str(text).unwrap();
        let mut all = BTreeSet::new();
        for (section, messages) in sections {
            for (key, message) in messages {
                for form in message.split('|') {
                    let slots = (0..4).filter(|it| form.contains(&format!("{{{it}")));
                    all.insert(format!("{section}.{key} {:?}", Vec::from_iter(slots)));
                }
            }
        }
        all
    };
    let english = placeholders(MESSAGES[0]);
    for other in MESSAGES[1..].iter().map(|it| placeholders(it)) {
        assert_eq!(Vec::from_iter(english.symmetric_difference(&other)), Vec::<&String>::new());
    }
}
