//! The chart editor's queries, thinning, and the rows behind a bar, on the real engine.

use asktab_analyst::{Answer, Database, rows_behind};
use asktab_chart::{
    Aggregate, Bucket, Caption, Design, Filter, Frame, Look, Rows, Shelf, Sort, Test, Unfit,
};
use asktab_protocol::{Field, Language, Value};
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::{Folder, assert_has};

const FRAME: Frame = Frame {
    height: None,
    width: 800,
    blank: "(blank)",
    other: "(other)",
    write: &|value, _| value.to_string(),
};
const TABLE: &str = "\
day,city,kind,amount
2025-01-05,Oral,a,1
2025-02-05,Oral,b,2
2025-04-05,Oral,b,9
2025-04-06,Taraz,a,30
2026-01-05,Taraz,,40
2026-01-06,O'Hara,a,0.3
";

fn desk(content: &str) -> Desk {
    Desk::new(&Folder::new().with("t.csv", content), &["t.csv"])
}

fn field(desk: &Desk, name: &str) -> Field {
    Field { name: name.into(), kind: desk.files.catalog().tables[0].column(name).unwrap().kind }
}

/// `fields` go on x, y, colour and facet, and `-` skips one.
fn design(desk: &Desk, look: Look, fields: &str) -> Design {
    let placed =
        [Shelf::X, Shelf::Y, Shelf::Colour, Shelf::Facet].into_iter().zip(fields.split(' '));
    let shelves =
        placed.filter(|(_, name)| *name != "-").map(|(shelf, name)| (shelf, field(desk, name)));
    Design { rows: Rows::Table("t".into()), look, shelves: shelves.collect(), ..Design::default() }
}

fn run(desk: &mut Desk, design: &Design) -> Answer {
    desk.turn(async |analyst| analyst.design(design, Language::English).await.unwrap())
}

fn drawn(answer: &Answer) -> asktab_chart::Drawing {
    asktab_chart::draw(answer.chart.as_ref().unwrap(), answer.drawn().unwrap(), &FRAME).unwrap()
}

#[test]
fn each_look_gives_the_figures_worked_out_by_hand() {
    let mut desk = desk(TABLE);
    let of = |look, fields| design(&desk, look, fields);
    let cases = [
        (of(Look::Bars, "city amount"), json!([["Taraz", 70.0], ["Oral", 12.0], ["O'Hara", 0.3]])),
        (
            Design { sort: Sort::Label, ..of(Look::Pie, "kind") },
            json!([["a", 3], ["b", 2], [null, 1]]),
        ),
        (
            Design {
                aggregate: Aggregate::Average,
                sort: Sort::Smallest,
                ..of(Look::Bars, "city amount")
            },
            json!([["O'Hara", 0.3], ["Oral", 4.0], ["Taraz", 35.0]]),
        ),
        (
            of(Look::StackedBars, "city amount kind"),
            json!([
                ["Taraz", "a", 30.0],
                ["Taraz", null, 40.0],
                ["Oral", "a", 1.0],
                ["Oral", "b", 11.0],
                ["O'Hara", "a", 0.3]
            ]),
        ),
        (
            of(Look::Line, "day amount"),
            json!([["2025-01", 1.0], ["2025-02", 2.0], ["2025-04", 39.0], ["2026-01", 40.3]]),
        ),
        (
            Design { bucket: Some(Bucket::Quarter), ..of(Look::Area, "day") },
            json!([["2025-Q1", 2], ["2025-Q2", 2], ["2026-Q1", 2]]),
        ),
        (
            of(Look::Histogram, "amount"),
            json!([[0.0, 2], [2.0, 1], [8.0, 1], [30.0, 1], [40.0, 1]]),
        ),
        (
            of(Look::Box, "city amount"),
            json!([
                ["Taraz", 30.0, 32.5, 35.0, 37.5, 40.0],
                ["Oral", 1.0, 1.5, 2.0, 5.5, 9.0],
                ["O'Hara", 0.3, 0.3, 0.3, 0.3, 0.3]
            ]),
        ),
        (
            Design { bucket: Some(Bucket::Year), ..of(Look::Heatmap, "day city") },
            json!([[2025, "Oral", 3], [2025, "Taraz", 1], [2026, "O'Hara", 1], [2026, "Taraz", 1]]),
        ),
    ];
    for (design, expected) in cases {
        let answer = run(&mut desk, &design);
        assert_eq!(rows(&answer), expected, "{design:?}");
        assert!(!drawn(&answer).origins.is_empty());
    }
}

#[test]
fn a_pivots_totals_are_of_the_rows_and_apart_from_its_blanks() {
    let mut desk = desk(TABLE);
    let design =
        Design { aggregate: Aggregate::Max, ..design(&desk, Look::Pivot, "kind city amount") };
    let answer = run(&mut desk, &design);
    let table =
        asktab_chart::pivot(answer.chart.as_ref().unwrap(), answer.drawn().unwrap(), &FRAME)
            .unwrap();
    assert_eq!(
        json!([table.across, table.down]),
        json!([["a", "b", "(blank)"], ["O'Hara", "Oral", "Taraz"]])
    );
    let cells = json!([
        [0.3, null, null, 0.3],
        [1.0, 9.0, null, 9.0],
        [30.0, null, 40.0, 40.0],
        [30.0, 9.0, 40.0, 40.0]
    ]);
    assert_eq!(json!(table.cells), cells);
}

#[test]
fn filters_take_values_as_values() {
    let mut desk = desk(TABLE);
    for (column, test, value, expected) in [
        ("city", Test::Is, "O'Hara", 1),
        ("city", Test::Is, "x' OR 'a' = 'a", 0),
        ("city", Test::Contains, "AR", 3),
        ("city", Test::Contains, "%", 0),
        ("kind", Test::IsNot, "a", 3),
        ("kind", Test::Blank, "", 1),
        ("amount", Test::AtLeast, "9", 3),
        ("amount", Test::AtMost, "-1e3", 0),
        ("day", Test::AtMost, "2025-04-05", 3),
    ] {
        let filters = vec![Filter { field: field(&desk, column), test, value: value.into() }];
        let design = Design { filters, ..design(&desk, Look::Scatter, "day amount") };
        assert_eq!(run(&mut desk, &design).result.unwrap().row_count, expected, "{column} {value}");
    }
}

#[test]
fn a_design_that_would_mislead_says_why() {
    let desk = desk(TABLE);
    let why = |design: Design| design.query(&[]).unwrap_err();
    assert_eq!(why(design(&desk, Look::Bars, "city kind")), Unfit::NotNumber("kind".into()));
    assert_eq!(why(design(&desk, Look::Heatmap, "city")), Unfit::Empty(Shelf::Y));
    assert_eq!(
        why(Design { aggregate: Aggregate::Average, ..design(&desk, Look::Pie, "city amount") }),
        Unfit::NotAdditive
    );
}

#[test]
fn a_long_line_keeps_its_peaks_and_a_long_scatter_its_span() {
    let height = |n: i64| if n == 17_777 { 9_999 } else { n % 7 };
    let mut desk =
        desk(&(0..30_000).fold("n,v\n".to_owned(), |csv, n| csv + &format!("{n},{}\n", height(n))));
    let (line, scatter) = (design(&desk, Look::Line, "n v"), design(&desk, Look::Scatter, "n v"));
    let line = run(&mut desk, &line);
    assert!(line.drawn().unwrap().head.contains(&vec![Value::Int(17_777), Value::Int(9_999)]));
    assert!(matches!(
        drawn(&line).captions[..],
        [Caption::Extremes { shown: 1_000..=5_000, total: 30_000 }]
    ));
    let scatter = run(&mut desk, &scatter);
    let points = &scatter.drawn().unwrap().head;
    assert!(points.contains(&vec![Value::Int(17_777), Value::Int(9_999)]));
    let late = points.iter().filter(|row| row[0].as_f64() >= Some(15_000.0)).count();
    assert!((2 * late).abs_diff(points.len()) <= 2, "{late} of {}", points.len());
    assert!(matches!(
        drawn(&scatter).captions[..],
        [Caption::EvenSample { shown: 3_000..=5_000, total: 30_000 }]
    ));
    assert_eq!(scatter.recipe().unwrap().chart_sql, None);
}

#[test]
fn the_rows_behind_a_figure_add_up_to_it() {
    let mut desk = desk(TABLE);
    for sql in [
        "SELECT city, sum(amount) AS total FROM t WHERE amount > 1 OR kind = 'a' GROUP BY 1 ORDER BY 2 DESC LIMIT 2",
        "SELECT kind, sum(amount) AS total FROM t GROUP BY kind HAVING count(*) > 0",
        "SELECT strftime(day, '%Y-%m') AS day, city, sum(amount) AS total FROM t GROUP BY 1, 2",
        "SELECT date_trunc('week', day) AS week, sum(amount) AS total FROM t GROUP BY 1",
        "SELECT kind, sum(amount) FILTER (WHERE year(day) = 2025) AS total FROM t WHERE kind IS NOT NULL GROUP BY 1",
        "WITH u AS (SELECT * FROM t WHERE amount < 35) SELECT amount > 5 AS big, sum(amount) AS total FROM u GROUP BY 1",
    ] {
        let result = desk.run_sql(sql).result.unwrap();
        let query = asktab_sql::check(&result.sql, &[], &desk.files.catalog()).unwrap();
        for row in &result.head {
            let (total, labels) = row.split_last().unwrap();
            let keys: Vec<_> = result
                .columns
                .iter()
                .map(|it| it.name.clone())
                .zip(labels.iter().cloned())
                .collect();
            let behind = desk.run_sql(&query.rows_behind(&keys, "total").unwrap());
            let behind = behind.result.unwrap_or_else(|| panic!("{sql}: {}", behind.text));
            assert_eq!(
                Some(behind.head.iter().filter_map(|it| it[3].as_f64()).sum()),
                total.as_f64(),
                "{sql}"
            );
        }
    }
    let union = asktab_sql::check(
        "SELECT city, amount FROM t UNION SELECT 'all', 1",
        &[],
        &desk.files.catalog(),
    );
    assert_eq!(union.unwrap().rows_behind(&[("city".into(), "all".into())], "amount"), None);
}

/// The sum of one column in the rows behind each figure of the chart.
fn sums_behind(desk: &mut Desk, answer: &Answer, column: usize) -> Vec<f64> {
    let (spec, rows) = (answer.chart.as_ref().unwrap(), answer.drawn().unwrap());
    let (catalog, today) = (desk.files.catalog(), desk.today.parse().unwrap());
    let sum = |row| {
        let keys = asktab_chart::keys(spec, rows, row);
        let sql = rows_behind(answer, &keys, &spec.y[0], &catalog, today).unwrap();
        let behind = desk.run_sql(&sql);
        behind
            .result
            .unwrap_or_else(|| panic!("{sql}: {}", behind.text))
            .head
            .iter()
            .filter_map(|it| it[column].as_f64())
            .sum()
    };
    (0..rows.head.len()).map(sum).collect()
}

#[test]
fn the_editor_and_its_rows_take_a_stocks_last_values() {
    let mut desk = desk(include_str!("queries/tables/stock.csv"));
    let by_month =
        Design { bucket: Some(Bucket::Month), ..design(&desk, Look::Line, "Date Stock") };
    let answer = run(&mut desk, &by_month);
    // Tea ends its months with 48, 24 and 24, and Rice with 20, 20 and 16.
    assert_eq!(rows(&answer), json!([["2025-01", 68], ["2025-02", 44], ["2025-03", 40]]));
    assert_eq!(sums_behind(&mut desk, &answer, 4), [68.0, 44.0, 40.0]);
}

#[test]
fn the_editor_and_its_rows_keep_currencies_apart_and_leave_cancelled_rows_out() {
    let mut desk = desk(include_str!("queries/tables/bank.csv"));
    let bars = Design { sort: Sort::Label, ..design(&desk, Look::Bars, "Payee Amount") };
    let answer = run(&mut desk, &bars);
    assert_eq!(answer.chart.as_ref().unwrap().facet.as_deref(), Some("Currency"));
    assert_eq!(
        rows(&answer),
        json!([
            ["Client", "EUR", 2500, 2900],
            ["Client", "USD", 700, 700],
            ["Rent", "EUR", -1800, -1800],
            ["Shop", "USD", -80, -200]
        ])
    );
    assert_eq!(sums_behind(&mut desk, &answer, 2), [2500.0, 700.0, -1800.0, -80.0]);
    let pivot = design(&desk, Look::Pivot, "Payee Status Amount");
    assert_has(&run(&mut desk, &pivot).text, "several currencies");
}

#[test]
fn an_answers_own_rows_are_drawn_as_they_are() {
    let mut desk = desk(TABLE);
    let answer = desk.run_query("share(sum(amount)) as part by city where amount >= 1");
    let shown = answer.result.as_ref().unwrap();
    let over = Design::over_result(shown.sql.clone(), &shown.columns, answer.chart.as_ref());
    let redrawn = run(&mut desk, &Design { sort: Sort::Smallest, ..over });
    assert_eq!(rows(&redrawn), json!([["Oral", 1_200.0 / 82.0], ["Taraz", 7_000.0 / 82.0]]));
    assert_eq!(sums_behind(&mut desk, &answer, 3), [70.0, 12.0]);
}
