//! Boards and the grid, on the real engine. The expected figures are added up by hand from these rows.

use asktab_analyst::{Answer, Course, Database, Grid, GridSource, GridView, Status};
use asktab_board::{Filter, Filters, Planner, Size, Test};
use asktab_protocol::{
    ChartKind, ColumnRef, ColumnType, Field, Language, Query, Request, Step, Value,
};
use asktab_query::When;
use asktab_semantic::Grain;
use asktab_workspace::{BoardLink, Mapping, SharedTile};
use futures::executor::block_on;
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::{Folder, assert_has};

const SALES: &str = "Date,Store,Category,Revenue,Cost
2026-01-05,Bath,Tea,10,4
2026-01-20,York,Jam,20,5
2026-01-31,Hull,Tea,70,9
2026-02-01,Bath,Jam,40,10
2026-02-10,York,Tea,50,20
2026-02-28,York,Jam,60,30
";
const STORES: &str =
    "Store,Region,Opened\nBath,South,2020-01-01\nYork,North,2026-02-02\nHull,North,2021-01-01\n";

fn desk() -> Desk {
    let folder = Folder::new()
        .with("sales.csv", SALES)
        .with("stores.csv", STORES)
        .with("rent.csv", "Item,Amount\nShop,7\nVan,8\n");
    let mut desk = Desk::new(&folder, &["sales.csv", "stores.csv", "rent.csv"]);
    (desk.has_model, desk.options.resolver, desk.today) = (false, true, "2026-03-03");
    desk
}

fn only(table: &str, column: &str, value: &str) -> Filter {
    Filter::Column(ColumnRef::new(table, column), Test::OneOf(vec![value.into()]))
}

fn february() -> Filter {
    Filter::Period(When::Fixed(Grain::Month, "2026-02-01".parse().unwrap()))
}

fn filtered(desk: &mut Desk, whole: &Answer, filters: &[Filter]) -> Answer {
    desk.turn(async |it| it.filtered(whole, &filters.iter().cloned().collect()).await)
}

#[test]
fn a_filter_reaches_a_tile_through_links_or_says_that_it_does_not() {
    let (mut desk, filters) = (desk(), [only("stores", "Region", "North"), february()]);
    let by_category = desk.run_query("sum(Revenue) by Category");
    assert_eq!(
        rows(&filtered(&mut desk, &by_category, &filters)),
        json!([["Jam", 60], ["Tea", 50]])
    );
    let own_sql = desk.run_sql("SELECT max(Revenue) - min(Revenue) FROM sales");
    assert_eq!(rows(&filtered(&mut desk, &own_sql, &filters)), json!([[10]]));
    let stores = desk.run_query("count() from stores");
    assert_eq!(
        rows(&filtered(&mut desk, &stores, &[only("sales", "Category", "Jam")])),
        json!([[2]])
    );

    let rent = desk.run_query("sum(Amount)");
    let unreached = filtered(&mut desk, &rent, &filters);
    assert_eq!(rows(&unreached), json!([[15]]));
    for part in ["Not filtered by", "North", "February 2026"] {
        assert_has(&unreached.warnings[0], part);
    }
}

#[test]
fn a_point_of_a_chart_becomes_the_filter_that_keeps_its_rows() {
    let mut desk = desk();
    let total = desk.run_query("sum(Revenue)");
    for (query, row, kept) in [
        ("sum(Revenue) by Region", 0, 200),
        ("sum(Revenue) by month(Date)", 0, 100),
        ("sum(Revenue) by week(Date)", 2, 110),
        ("sum(Revenue) by year(Opened)", 2, 130),
    ] {
        let chart = desk.run_query(query);
        let result = chart.result.as_ref().unwrap();
        let keys = [(result.columns[0].name.clone(), result.head[row][0].clone())];
        let answer =
            desk.turn(async |it| it.filtered(&total, &it.filters_at(&chart, &keys).unwrap()).await);
        assert_eq!(rows(&answer), json!([[kept]]), "{query}");
    }
}

#[test]
fn a_figure_has_its_course_and_its_change() {
    let mut desk = desk();
    let mut course = |query: &str, filters: &[Filter]| {
        let (whole, mut found) = (desk.run_query(query), None);
        desk.turn(async |it| {
            found = it.course(&whole, &filters.iter().cloned().collect()).await;
            Answer::default()
        });
        found.map(|Course { points, growth, .. }| (points, growth))
    };
    assert_eq!(course("sum(Revenue)", &[]), Some((vec![100.0, 150.0], Some(50.0))));
    assert_eq!(
        course("sum(Revenue) where Date in last month", &[]),
        Some((vec![100.0, 150.0], Some(50.0)))
    );
    assert_eq!(
        course("sum(Revenue)", &[february(), only("sales", "Store", "Bath")]),
        Some((vec![10.0, 40.0], Some(300.0)))
    );
    assert_eq!(course("sum(Amount)", &[]), None);
}

#[test]
fn a_first_dashboard_has_figures_time_and_linked_categories() {
    let mut desk = desk();
    let catalog = desk.files.catalog();
    let (model, today) = (asktab_resolver::semantic_model(&catalog), desk.today.parse().unwrap());
    let draft =
        Planner { catalog: &catalog, model: &model, today, language: Language::English }.draft();
    let answers = Vec::from_iter(draft.iter().map(|it| desk.run_query(&it.0.to_string())));
    assert_eq!(
        Vec::from_iter(draft.iter().map(|it| it.1)),
        [[Size::FIGURE; 4], [Size::CHART; 4]].concat()
    );
    assert_eq!(rows(&answers[0]), json!([[250]]));
    assert!(answers[4..].iter().all(|it| it.chart.is_some()));
    assert!(answers.iter().any(|it| rows(it) == json!([["North", 200], ["South", 50]])));
}

#[test]
fn a_question_from_the_grid_takes_its_filters() {
    let filters = Filters::from_iter([only("sales", "Category", "Tea")]);
    let answer = desk().turn(async |it| it.ask_within("total revenue", &filters).await);
    assert_eq!(rows(&answer), json!([[130]]));
    assert_has(&answer.reading.unwrap(), "Tea");
}

#[test]
fn the_grid_sorts_filters_totals_and_corrects() {
    let desk = desk();
    let source = GridSource::Table("sales".into());
    let grid =
        Grid::new(&source, desk.files.catalog(), desk.today.parse().unwrap(), Language::English)
            .unwrap();
    let run = |sql: String| block_on(desk.files.run(Query::new(sql))).unwrap().head;
    let range = Filter::Column(
        grid.column("Date"),
        Test::range(ColumnType::Date, ["2026-01-20", "2026-02-10"]).unwrap(),
    );
    let filters =
        Filters::from_iter([range, Filter::Search { table: "sales".into(), text: "york".into() }]);
    let view = GridView { filters: filters.clone(), sort: Some(("Revenue".into(), true)) };
    let found = run(grid.rows(&view, Some(1)).unwrap());
    assert_eq!(json!(found), json!([["2026-02-10", "York", "Tea", 50, 20]]));
    let totals = block_on(grid.totals(&desk.files, &filters)).unwrap();
    assert_eq!(json!((totals.rows, totals.sums)), json!([2, [["Revenue", 70], ["Cost", 25]]]));
    let store = Field { name: "Store".into(), kind: ColumnType::Text };
    assert_eq!(
        json!(run(grid.values(&store, "h", &Filters::default()).unwrap())),
        json!([["Bath", 2], ["Hull", 1]])
    );

    let correct = |text| block_on(grid.correction(&desk.files, &found[0], 3, text));
    assert_has(&correct("1,250").unwrap_err().message, "1250.5");
    let step = correct("5.5").unwrap();
    block_on(desk.files.request(Request::Prepare { table: "sales".into(), step })).unwrap();
    assert_eq!(run("SELECT sum(Revenue) FROM sales".into()), [[Value::Float(205.5)]]);
}

#[test]
fn a_boards_link_carries_its_formulas_and_no_rows() {
    let mut sender = desk();
    let step = Step::Formula { name: "Kept".into(), formula: "Revenue - Cost".into() };
    block_on(sender.files.request(Request::Prepare { table: "sales".into(), step: step.clone() }))
        .unwrap();
    let (answer, catalog) = (sender.run_query("sum(Kept) by Category"), sender.files.catalog());
    let tiles = [answer, Answer::saying(Status::Answered, "A note")]
        .map(|it| SharedTile::new("T".into(), None, &it, &catalog).unwrap());
    let fragment =
        BoardLink::new("Week".into(), tiles.into(), &catalog).unwrap().to_fragment().unwrap();
    let link = BoardLink::from_fragment(&fragment).unwrap().unwrap();
    assert!(!json!(link).to_string().contains("Tea"));
    assert_eq!(link.tiles[1].note, "A note");

    let mut receiver = Desk::new(
        &Folder::new().with("mine.csv", "Category,Revenue,Cost\nOil,9,2\n"),
        &["mine.csv"],
    );
    let mapping = Mapping::guess(&link.needs, &receiver.files.catalog());
    assert_eq!(
        link.steps(&mapping, &receiver.files.catalog()),
        [("mine".to_owned(), step.clone())]
    );
    block_on(receiver.files.request(Request::Prepare { table: "mine".into(), step })).unwrap();
    let (recipe, _) = link.recipe(link.tiles[0].link.as_ref().unwrap(), &mapping, &[]).unwrap();
    assert_eq!(rows(&receiver.turn(async |it| it.repeat(&recipe).await)), json!([["Oil", 7]]));
}

#[test]
fn outliers_do_not_crowd_a_histogram_into_one_bar() {
    let csv = String::from_iter(
        (0..500).map(|it| format!("{}\n", if it == 7 { 9_000_000 } else { it % 100 })),
    );
    let mut desk = Desk::new(&Folder::new().with("t.csv", format!("Revenue\n{csv}")), &["t.csv"]);
    let answer = desk.run_query("histogram: Revenue");
    let counts =
        Vec::from_iter(answer.result.unwrap().head.iter().map(|it| it[1].as_f64().unwrap()));
    assert_eq!((counts.iter().sum::<f64>(), counts.len(), counts.last()), (500.0, 21, Some(&1.0)));
    assert_eq!(answer.notes, ["The last bar holds all values from 100 up."]);
}

#[test]
fn a_picked_reading_is_taken_the_next_time() {
    let mut desk = Desk::new(&Folder::new().with("t.csv", "Team,Xq\nA,1\nA,3\nB,8\n"), &["t.csv"]);
    (desk.has_model, desk.options.resolver) = (false, true);
    let asked = desk.ask("xq by team", &[]);
    assert_eq!(asked.status, Status::Clarify);
    let picked = desk.turn(async |it| it.choose(&asked, &asked.choices[1]).await);
    desk.profile.examples.extend(picked.exchange());
    desk.answers.clear();
    assert_eq!(rows(&desk.ask("Xq by team", &[])), rows(&picked));
}

#[test]
fn two_figures_can_share_a_chart_and_countries_a_map() {
    let mut desk = Desk::new(
        &Folder::new().with("t.csv", "Country,Tag,Revenue,Units\nPeru,a,900,1\nChad,b,500,3\n"),
        &["t.csv"],
    );
    let mut kind = |query| desk.run_query(query).chart.unwrap().kind;
    assert_eq!(kind("combo: sum(Revenue), sum(Units) by Tag"), ChartKind::Combo);
    assert_eq!(kind("map: sum(Revenue) by Country"), ChartKind::Map);
    assert_eq!(
        desk.run_query("map: sum(Revenue) by Tag").notes,
        ["These rows do not fit that kind of chart."]
    );
}

#[test]
fn a_reconciliation_bridges_its_totals() {
    let folder = Folder::new()
        .with("books.csv", "Ref,Amount\nA-1,100\nA-2,50\nA-3,7\n")
        .with("bank.csv", "Ref,Amount\nA-1,100\nA-2,52.5\nA-4,30\n");
    let answer =
        Desk::new(&folder, &["books.csv", "bank.csv"]).run_query("reconcile: books.*, bank.*");
    assert_has(
        &answer.notes[0],
        "books: 157; only in books: −7; only in bank: +30; amount differs: +2.5; bank: 182.5.",
    );
}

#[test]
fn a_key_that_finds_no_row_is_offered_its_near_spelling() {
    let folder = Folder::new()
        .with("sales.csv", "Product,Revenue\nAquaPro,1\nBolt,2\nCrate,3\nDrum,4\nBolt,5\n")
        .with("products.csv", "Product,Brand\nAqua Pro,X\nBolt,Y\nCrate,Y\nDrum,Z\n");
    let mut desk = Desk::new(&folder, &["sales.csv", "products.csv"]);
    let catalog = desk.files.catalog();
    let (sql, _) = asktab_analyst::with_column(&catalog.links[0], "Brand", &catalog).unwrap();
    let brought = rows(&desk.run_sql(&format!("SELECT Brand FROM ({sql}) AS t ORDER BY Revenue")));
    assert_eq!(brought, json!([[null], ["Y"], ["Y"], ["Z"], ["Y"]]));
    desk.turn(async |it| {
        let step = Step::Merge {
            column: "Product".into(),
            values: vec!["AquaPro".into()],
            into: "Aqua Pro".into(),
        };
        assert_eq!(it.near_spellings("sales").await, [step]);
        Answer::default()
    });
}
