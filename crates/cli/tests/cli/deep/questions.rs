use asktab_analyst::{Answer, Database, Depth, Segment, Status, point_analysis};
use asktab_sample::{Edition, retail_csv};
use asktab_workspace::{Mapping, Permalink};
use serde_json::{Value, json};

use super::desk;
use crate::support::desk::{Desk, rows};
use crate::support::{Folder, assert_has, assert_lacks};

/// Each row is 10 units at 100, which cost 60. Every day from January 2025 to July 2026, Aktau has
/// two rows and the others one. In 2026 Oral sells at 80.
pub fn shop() -> String {
    let days = chrono::NaiveDate::from_ymd_opt(2025, 1, 1).unwrap().iter_days().take(365 + 212);
    let lines = days.flat_map(|day| {
        let price =
            move |city| if city == "Oral" && day.to_string().as_str() >= "2026" { 80 } else { 100 };
        ["Aktau", "Aktau", "Taraz", "Oral"]
            .map(|city| format!("{day},{city},10,{},600\n", 10 * price(city)))
    });
    lines.fold("Date,City,Quantity,Revenue,Cost\n".to_owned(), |csv, line| csv + &line)
}

fn column(answer: &Answer, place: usize) -> Vec<f64> {
    answer.result.as_ref().unwrap().head.iter().map(|row| row[place].as_f64().unwrap()).collect()
}

#[test]
fn the_same_months_are_compared_and_the_parts_add_up() {
    let answer = desk(&shop()).ask("why did profit fall in 2026?", &[]);
    // 212 days, on each of which Oral's profit is 200 and was 400.
    assert_eq!(
        rows(&answer),
        json!([
            ["City = Oral", 84_800, 42_400, -42_400],
            ["Everything else", 254_400, 254_400, 0],
            ["Total", 339_200, 296_800, -42_400]
        ])
    );
    assert_has(&answer.text, "in January–July 2025 to 296,800 in January–July 2026");
    assert_has(&answer.text, "mostly from price (−42,400)");
    assert_has(&answer.notes.join(" "), "same part of both periods");
    assert_has(&answer.notes.join(" "), "does not prove");
    assert_eq!(column(&answer.steps[1].answer, 1), [0.0, 0.0, -42_400.0, 0.0, -42_400.0]);
}

#[test]
fn a_ratio_is_explained_in_points_that_add_up() {
    let answer = desk(&shop()).ask("why did margin fall in 2026", &[]);
    let (change, changes) = (100.0 * (1_400.0 / 3_800.0 - 0.4), column(&answer, 3));
    assert!(
        (changes[0] + changes[1] - change).abs() < 1e-9 && (changes[2] - change).abs() < 1e-9,
        "{changes:?}"
    );
    assert_eq!(answer.drivers.unwrap()[0].segment, [("City".to_owned(), "Oral".into())]);
}

#[test]
fn a_false_premise_is_corrected_and_an_even_change_blames_no_one() {
    let mut desk = desk(&shop());
    assert!(
        desk.ask("why did revenue grow in 2026", &[])
            .text
            .starts_with("It did not rise. Revenue fell")
    );
    let answer = desk.ask("why did revenue fall in February 2025?", &[]);
    assert_eq!(answer.drivers, Some(Vec::new()));
    assert_has(&answer.notes.join(" "), "28 days against 31");
}

#[test]
fn each_language_asks_each_kind() {
    let mut desk = desk(&shop());
    for (tool, questions) in [
        (
            "explain_change",
            [
                "What changed in revenue in June compared to May?",
                "Почему упала прибыль в 2026 году?",
                "2026 жылы пайда неге азайды?",
                "Kenapa laba turun pada 2026?",
                "为什么2026年利润下降了？",
            ],
        ),
        (
            "find_anomalies",
            [
                "anything unusual in revenue?",
                "есть ли аномалии в выручке",
                "Түсімде аномалия бар ма?",
                "Cek anomali pendapatan",
                "销售额有没有异常？",
            ],
        ),
        (
            "forecast",
            [
                "revenue next 2 months",
                "Прогноз выручки на полгода",
                "Алдағы үш айға түсім болжамы",
                "Prediksi omzet 3 bulan ke depan",
                "预测未来三个月的销售额",
            ],
        ),
    ] {
        for (question, language) in questions.into_iter().zip(asktab_protocol::Language::ALL) {
            desk.answers.clear();
            let answer = desk.ask(question, &[]);
            assert_eq!(
                (answer.status, answer.language),
                (Status::Answered, language),
                "{question}: {}",
                answer.text
            );
            assert_eq!(answer.steps[0].tool, tool, "{question}");
        }
    }
}

#[test]
fn quick_offers_deep_and_a_bare_why_follows_the_answer_before() {
    let mut desk = desk(&shop());
    desk.options.depth = Depth::Quick;
    let offer = desk.ask("why did profit fall in 2026", &[]);
    assert!(offer.offers_deep && offer.status == Status::Declined && offer.result.is_none());
    desk.options.depth = Depth::Automatic;
    assert!(desk.ask("profit in Oral in 2026", &[]).steps.is_empty());
    assert_eq!(rows(&desk.ask("why?", &[])), json!([["Total", 84_800, 42_400, -42_400]]));
}

#[test]
fn what_is_missing_is_said() {
    let one_month: String = shop().lines().take(81).map(|line| format!("{line}\n")).collect();
    let few = "Date,City,Revenue\n2025-01-01,a,1\n2025-12-31,b,2\n2026-01-01,a,3\n2026-12-31,b,1\n";
    for (csv, question, expected) in [
        ("City,Revenue\na,1\nb,2\n", "why did revenue fall", "column of dates"),
        (few, "why did revenue grow in 2026", "too few rows"),
        (&one_month, "why did revenue fall in January 2025", "no earlier period"),
        (&one_month, "forecast revenue for the next 6 months", "too little history"),
        (&shop(), "why did the median revenue fall", "one sum, count, average or ratio"),
        (&shop(), "why is revenue lower in Oral than in Taraz", "one sum, count, average or ratio"),
        (&shop(), "why did revenue fall on rainy days", "rainy"),
    ] {
        let answer = desk(csv).ask(question, &[]);
        assert_eq!(answer.status, Status::Declined, "{question}: {}", answer.text);
        assert_has(&answer.text, expected);
    }
}

#[test]
fn the_samples_planted_events_are_found_with_their_segments() {
    let found = rows(&desk(&retail_csv(Edition::English)).ask("anything unusual in revenue?", &[]));
    let (slips, events): (Vec<&Value>, Vec<_>) =
        found.as_array().unwrap().iter().partition(|row| row[2] == "likely entry error");
    let events: Vec<_> = events.iter().map(|row| &row.as_array().unwrap()[..4]).collect();
    let planted = json!([
        ["2025-04-07", "2025-04-20", "dip", "Store = Medeu"],
        ["2025-09-15", "2025-09-21", "spike", "City = Shymkent"],
        ["2026-02-09", "2026-02-15", "dip", "City = Astana"],
    ]);
    assert_eq!((json!(events), slips.len()), (planted, 4));
}

#[test]
fn a_point_of_any_querys_chart_is_explained_with_its_filters() {
    let mut desk = desk(&shop());
    let sql = "SELECT date_trunc('month', Date) AS m, sum(Revenue) - sum(Cost) AS p FROM sales WHERE City <> 'Aktau' AND year(Date) = 2026 GROUP BY 1 ORDER BY 1";
    let answer = desk.run_sql(sql);
    let analysis = point_analysis(
        &answer,
        answer.chart.as_ref().unwrap(),
        "p",
        0,
        &desk.files.catalog(),
        Default::default(),
    )
    .unwrap();
    let explained = desk.turn(async |analyst| analyst.analyse(&analysis, answer.language).await);
    assert_eq!(rows(&explained)[0], json!(["City = Oral", 31 * 400, 31 * 200, -31 * 200]));
    assert_eq!(rows(&explained)[2], json!(["Total", 31 * 800, 31 * 600, -31 * 200]));
}

#[test]
fn a_link_to_an_analysis_holds_no_finding_and_runs_it_on_the_receivers_rows() {
    let mut sender = desk(&shop());
    let recipe = sender.ask("why did profit fall in 2026", &[]).recipe().unwrap();
    let link = Permalink::new("why", recipe, &sender.files.catalog()).unwrap();
    assert_lacks(&json!(link).to_string(), "Oral");
    assert_lacks(&json!(link).to_string(), "July");
    let mut receiver = desk(&shop().replace("Oral", "Semey"));
    let recipe = Mapping::guess(&link.needs, &receiver.files.catalog()).recipe(&link).unwrap();
    assert_eq!(
        rows(&receiver.turn(async |analyst| analyst.repeat(&recipe).await))[0][0],
        "City = Semey"
    );
}

#[test]
fn the_command_gives_steps_and_drivers() {
    let folder = Folder::new().with("sales.csv", shop());
    let report = folder.json("ask sales.csv --deep -q", &["why did revenue fall in 2026?"]);
    assert_eq!(report["drivers"], json!([{"segment": {"City": "Oral"}, "change": -42_400.0}]));
    assert_eq!(
        (&report["chart"]["kind"], &report["steps"][0]["tool"]),
        (&json!("waterfall"), &json!("explain_change"))
    );
    assert_eq!(
        folder.json("sql sales.csv -q", &[report["sql"].as_str().unwrap()])["rows"],
        report["rows"]
    );
}

#[test]
fn a_whole_region_is_not_mistaken_for_its_largest_product() {
    let mut csv = "Date,Region,Product,Sales\n".to_owned();
    for (day, region, product) in (0..60 * 16).map(|it| (it / 16, it / 4 % 4, it % 4)) {
        let (usual, wobble) =
            (9_000 / (region + 1) / (product + 1), 90 + (day * 7 + region * 3 + product * 5) % 21);
        let sales = usual * wobble / if region == 2 && day >= 30 { 200 } else { 100 };
        csv +=
            &format!("2026-{:02}-{:02},R{region},P{product},{sales}\n", 3 + day / 30, 1 + day % 30);
    }
    let drivers = desk(&csv).ask("why did sales fall in April 2026", &[]).drivers.unwrap();
    assert_eq!(
        Vec::from_iter(drivers.into_iter().map(|it| it.segment)),
        [[("Region".to_owned(), "R2".into())]]
    );
}

#[test]
fn two_causes_are_found_where_the_dimensions_take_several_queries() {
    let mut csv = "Date,City,Shelf,Item,Sales\n".to_owned();
    for row in 0..48_000 {
        let (year, city, shelf, item) = (2025 + row % 2, row / 2 % 12, row / 24 % 5, row / 2 % 397);
        let percent = if year == 2025 {
            100
        } else if city == 3 {
            50
        } else if item == 7 {
            900
        } else {
            100
        };
        csv += &format!(
            "{year}-{:02}-{:02},C{city},S{shelf},I{item},{}\n",
            1 + row / 7 % 12,
            1 + row / 11 % 28,
            (95 + row % 11) * percent
        );
    }
    let drivers = desk(&csv).ask("why did sales change in 2026", &[]).drivers.unwrap();
    assert_eq!(Vec::from_iter(drivers.iter().map(|it| it.segment[0].1.to_string())), ["C3", "I7"]);
}

#[test]
fn a_link_of_version_1_to_an_analysis_still_runs_it() {
    let fragment = include_str!("../../../../workspace/tests/fixtures/link-v1-analysis.txt");
    let (link, mut desk) = (Permalink::from_fragment(fragment).unwrap().unwrap(), desk(&shop()));
    let recipe = Mapping::guess(&link.needs, &desk.files.catalog()).recipe(&link).unwrap();
    let answer = desk.turn(async |analyst| analyst.repeat(&recipe).await);
    assert_eq!(rows(&answer)[0], json!(["City = Oral", 84_800, 42_400, -42_400]));
}

#[test]
fn a_cue_that_names_a_column_leaves_a_question_plain() {
    let mut desk = desk(&shop().replace("City", "Driver"));
    desk.options.depth = Depth::Automatic;
    assert_eq!(rows(&desk.ask("how many drivers", &[])), json!([[3]]));
}

#[test]
fn a_request_is_analysed_with_no_question() {
    let mut desk = desk(&shop());
    let oral = |before: i64, after: i64| json!(["City = Oral", before, after, after - before]);
    for (request, first) in [
        ("why_down: sum(Revenue - Cost) where Date in 2026", oral(212 * 400, 212 * 200)),
        ("why: sum(Revenue) where Date in (2025-06, 2026-06)", oral(30_000, 24_000)),
        ("why: change(sum(Revenue), year) by City where Date in last month", oral(31_000, 24_800)),
        (
            "why: Revenue where City = 'Oral' and Date in 2026-01",
            json!(["Total", 31_000, 24_800, -6_200]),
        ),
    ] {
        assert_eq!(rows(&desk.run_query(request))[0], first, "{request}");
    }
    let average = desk.run_query("why: avg(Revenue) where Date in 2026");
    assert_eq!(column(&average, 3), [-50.0, 0.0, -50.0]);
    let forecast =
        desk.run_query("forecast: sum(Quantity) by week(Date) where Date in next 2 weeks");
    assert_eq!(Vec::from_iter(column(&forecast, 1).into_iter().map(f64::round)), [280.0, 280.0]);
    let shift = rows(&desk.run_query("anomalies: sum(Revenue) where City = 'Oral'"));
    assert_eq!((&shift[0][0], &shift[0][2]), (&json!("2026-01-01"), &json!("level shift down")));
    assert_has(&desk.run_query("why: median(Revenue)").text, "one sum, count, average or ratio");
}

#[test]
fn different_things_are_counted_once_and_their_parts_add_up() {
    let mut csv = "Date,City,Customer\n".to_owned();
    for (month, day, customer) in
        (0..2 * 28 * 40).map(|it| (3 + it / 1_120, 1 + it / 40 % 28, it % 40))
    {
        // In April, 15 of Oral's 20 customers stay away.
        if month == 3 || customer >= 15 {
            csv += &format!(
                "2026-{month:02}-{day:02},{},C{customer}\n",
                if customer < 20 { "Oral" } else { "Taraz" }
            );
        }
    }
    let answer = desk(&csv).run_query("why: count(Customer) by City where Date in 2026-04");
    assert_eq!(
        [1, 2, 3].map(|it| column(&answer, it)),
        [[20.0, 20.0, 40.0], [5.0, 20.0, 25.0], [-15.0, 0.0, -15.0]]
    );
}

#[test]
fn an_analysis_leaves_out_the_rows_that_totals_do() {
    let mut desk = desk(&shop());
    desk.teach("[tables.sales.meaning]\nleave_out = { City = [\"Aktau\"] }");
    let answer = desk.run_query("why: sum(Revenue) where Date in 2026-01");
    assert_eq!(
        rows(&answer).as_array().unwrap().last(),
        Some(&json!(["Total", 62_000, 55_800, -6_200]))
    );
    assert_has(&answer.notes.join(" "), "left out where City is Aktau");
}

#[test]
fn a_later_driver_is_labelled_with_what_it_leaves_out() {
    let csv = retail_csv(Edition::English);
    let answer = desk(&csv).ask("why did profit fall in 2026", &[]);
    let header = Vec::from_iter(csv.lines().next().unwrap().split(','));
    type IsIn<'a> = &'a dyn Fn(&Segment) -> bool;
    let change = |keeps: &dyn Fn(IsIn) -> bool| {
        let last = csv
            .lines()
            .skip(1)
            .map(|it| {
                it.split(',').nth(header.iter().position(|it| *it == "Date").unwrap()).unwrap()
            })
            .max()
            .unwrap();
        let each = csv.lines().skip(1).map(|line| {
            let cell = |name: &str| {
                line.split(',').nth(header.iter().position(|it| *it == name).unwrap()).unwrap()
            };
            let amount = |name| cell(name).parse::<f64>().unwrap();
            let sign = match &cell("Date")[..4] {
                "2026" => 1.0,
                "2025" if cell("Date")[4..] <= last[4..] => -1.0,
                _ => 0.0,
            };
            let is_kept =
                keeps(&|segment| segment.iter().all(|(name, it)| cell(name) == it.to_string()));
            if is_kept { sign * (amount("Revenue") - amount("Cost")) } else { 0.0 }
        });
        each.sum::<f64>()
    };
    let drivers = answer.drivers.as_ref().unwrap();
    assert!(drivers.iter().any(|it| !it.without.is_empty()), "{drivers:?}");
    for driver in drivers {
        let own = change(&|is_in| is_in(&driver.segment) && !driver.without.iter().any(is_in));
        assert!((driver.change - own).abs() < 0.01, "{driver:?}: {own}");
    }
    assert_has(&answer.text, "City = Karaganda, excluding Category = Electronics (");
}

#[test]
fn a_link_to_an_analysis_or_to_its_step_follows_the_receivers_names() {
    let mut sender = desk(&shop());
    let answer = sender.run_query("why: sum(Revenue) where City != 'Aktau' and Date in 2026");
    let folder = Folder::new().with("till.csv", shop().replace("City", "Town"));
    let mut receiver = Desk::new(&folder, &["till.csv"]);
    let mut repeated = |sent: &Answer| {
        let link = Permalink::new("why", sent.recipe().unwrap(), &sender.files.catalog()).unwrap();
        let link = Permalink::from_fragment(&link.to_fragment().unwrap()).unwrap().unwrap();
        let mut mapping = Mapping::guess(&link.needs, &receiver.files.catalog());
        mapping.0[0].columns.iter_mut().for_each(|it| *it = it.take().or(Some("Town".to_owned())));
        let recipe = mapping.recipe(&link).unwrap();
        rows(&receiver.turn(async |analyst| analyst.repeat(&recipe).await))
    };
    assert_eq!(repeated(&answer)[0], json!(["Town = Oral", 212_000, 169_600, -42_400]));
    assert_eq!(repeated(&answer.steps[1].answer)[2], json!(["price", -42_400.0]));
}
