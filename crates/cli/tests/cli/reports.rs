//! `asktab report`. Expected figures are worked out here, from the files' text.

use std::collections::BTreeMap;
use std::process::Command;

use asktab_llm::Provider;
use asktab_sample::{Edition, energy_files, market_files, retail_csv};
use serde_json::{Value, json};

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, assert_has, assert_lacks, shop, text};

const HOSTILE: &str =
    r"<img src=x onerror=alert(1)> \input{/etc/passwd} 50% & $5 #1 ^^41 ~_ Қазақ 中文 ₸ 🙂";

/// The cells of a column, in a CSV with no quotes.
fn column<'a>(csv: &'a str, name: &str) -> Vec<&'a str> {
    let place = csv.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(place).unwrap()).collect()
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).into_iter().filter_map(|it| it.parse().ok()).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn scored(csv: &str, truth: &Value) -> Value {
    let folder = Folder::new().with("data.csv", csv).with("truth.json", truth.to_string());
    folder.json("report data.csv --out out --no-pdf --truth truth.json", &[])
}

#[track_caller]
fn assert_true(csv: &str, truth: &Value) -> Value {
    let report = scored(csv, truth);
    for (name, tally) in report["score"].as_object().unwrap() {
        assert_eq!(tally["failures"], json!([]), "{name}");
    }
    assert_lacks(&report.to_string(), "A section is left out");
    assert!(report["score"]["charts"]["total"].as_u64() > Some(3));
    report
}

#[test]
fn a_report_on_sales_holds_their_true_figures() {
    let csv = retail_csv(Edition::English);
    let revenue = numbers(&csv, "Revenue");
    let highest = |keys: Vec<&str>| {
        let mut sums = BTreeMap::<&str, f64>::new();
        keys.into_iter()
            .zip(&revenue)
            .for_each(|(key, value)| *sums.entry(key).or_default() += value);
        sums.into_values().fold(0.0, f64::max)
    };
    let months = column(&csv, "Date").into_iter().map(|it| &it[..7]).collect();
    let truth = json!({
        "sections": ["summary", "headline", "trend", "weekly_pattern", "breakdown", "distribution", "correlation", "anomalies", "change", "quality"],
        "figures": [
            {"name": "revenue", "value": revenue.iter().sum::<f64>(), "section": "headline"},
            {"name": "best month", "value": highest(months), "section": "trend"},
            {"name": "best city", "value": highest(column(&csv, "City")), "section": "breakdown"},
        ],
    });
    assert_true(&csv, &truth);
}

#[test]
fn power_is_averaged_and_energy_is_added_up() {
    let [(_, csv), _] = energy_files();
    let power = numbers(&csv, "Global_active_power");
    let truth = json!({
        "sections": ["daily_pattern", "weekly_pattern", "anomalies", "change"],
        "figures": [
            {"name": "power", "value": mean(&power), "unit": "kW"},
            {"name": "peak", "value": power.iter().copied().fold(0.0, f64::max), "unit": "kW"},
            {"name": "energy", "value": power.iter().sum::<f64>() / 60.0, "unit": "kWh"},
            {"name": "voltage", "value": mean(&numbers(&csv, "Voltage")), "unit": "V"},
            {"name": "current", "value": mean(&numbers(&csv, "Global_intensity")), "unit": "A"},
            {"name": "heater", "value": numbers(&csv, "Sub_metering_3").iter().sum::<f64>() / 1e3, "unit": "kWh"},
        ],
    });
    assert_true(&csv, &truth);
}

#[test]
fn energy_follows_the_step_between_readings() {
    let line =
        |at: u32| format!("2025-03-{:02} {:02}:{:02},2\n", 1 + at / 96, at / 4 % 24, at % 4 * 15);
    let csv = format!("Time,Load (kW)\n{}", String::from_iter((0..96 * 3).map(line)));
    let truth = json!({"figures": [{"name": "2 kW for 72 hours", "value": 144, "unit": "kWh"}]});
    assert_eq!(scored(&csv, &truth)["score"]["units"]["passed"], 1);
}

#[test]
fn prices_get_returns_and_are_never_added_up() {
    let [(_, csv), _] = market_files();
    let closes = numbers(&csv, "Close");
    let returns: Vec<f64> = closes.windows(2).map(|it| it[1] / it[0] - 1.0).collect();
    let squares: f64 = returns.iter().map(|it| (it - mean(&returns)).powi(2)).sum();
    let truth = json!({
        "sections": ["returns", "anomalies", "change"],
        "figures": [
            {"name": "return", "value": 100.0 * (closes[closes.len() - 1] / closes[0] - 1.0), "unit": "%"},
            {"name": "volatility", "value": 100.0 * (252.0 * squares / (returns.len() - 1) as f64).sqrt(), "unit": "%"},
        ],
    });
    assert_lacks(&assert_true(&csv, &truth).to_string(), r#"sum(\"Close\")"#);
}

#[test]
fn the_evaluator_names_what_a_report_lacks() {
    let truth = json!({
        "sections": ["headline", "trend"],
        "figures": [{"name": "total", "value": 35, "unit": "kg"}, {"name": "near miss", "value": 3}],
    });
    let score = &scored("City,Revenue\nOral,15\nTaraz,20\n", &truth)["score"];
    assert_eq!(score["sections"]["failures"], json!(["Trend is missing"]));
    assert_eq!(score["units"]["failures"], json!(["total is not given in kg"]));
    assert_eq!(score["figures"]["failures"], json!(["near miss (3) is missing"]));
}

#[test]
fn currencies_are_not_added_together() {
    let folder = Folder::new().with("a.csv", "Currency,Amount\nKZT,1000\nKZT,2000\nUSD,7\n");
    let report = folder.json("report a.csv --out out --no-pdf", &[]);
    assert_has(text(&report), "3,000");
    assert_lacks(&folder.read("out/report.html"), "3,007");
}

fn hostile() -> Folder {
    Folder::new().with("a.csv", format!("Kind {HOSTILE},Revenue\n{HOSTILE},9\nplain,4\nplain,1\n"))
}

#[test]
fn cells_stay_text_in_both_forms() {
    let folder = hostile();
    folder.json("report a.csv --out out --no-pdf", &[]);
    let (html, latex) = (folder.read("out/report.html"), folder.read("out/report.tex"));
    assert_has(&html, "&lt;img src=x");
    ["<img", "<script", "<link", "://"].iter().for_each(|it| assert_lacks(&html, it));
    assert_has(&latex, r"\textbackslash{}input\{/etc/passwd\}");
    [r"\input", "^^"].iter().for_each(|it| assert_lacks(&latex, it));
}

#[test]
#[ignore = "needs LaTeX: cargo xtask test --latex"]
fn the_latex_compiles_in_every_language() {
    let folder = hostile().with("sales.csv", retail_csv(Edition::Russian));
    for (file, language) in [
        ("a.csv", "en"),
        ("a.csv", "zh"),
        ("a.csv", "id"),
        ("sales.csv", "ru"),
        ("sales.csv", "kk"),
    ] {
        folder.json(&format!("report {file} --out {language} --language {language}"), &[]);
        assert!(folder.path(language).join("report.pdf").exists(), "{language}");
        for compiler in ["xelatex", "pdflatex"] {
            let run = Command::new(compiler)
                .args(["-halt-on-error", "-interaction=nonstopmode", "report.tex"])
                .current_dir(folder.path(language))
                .output()
                .unwrap();
            assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
        }
    }
}

#[test]
fn a_model_rewords_the_summary_unseeing_and_adds_no_figure() {
    let (folder, command) = (shop::folder(), "report sales.csv --out out --no-pdf");
    let plain = folder.json(command, &[]);
    let with = |reply: Reply| {
        let server = StandIn::new([reply]);
        let report = folder
            .json(&format!("{command} --disclose schema {}", server.flags(Provider::OpenAi)), &[]);
        (
            text(&report).to_owned(),
            server.received()[0].body["messages"][1]["content"].as_str().unwrap().to_owned(),
        )
    };
    let saying = |words: String| {
        with(Reply::spoken(Provider::OpenAi, &json!({"text": words}).to_string())).0
    };
    let (after_failure, sent) = with(Reply::new(400, "{}"));
    assert_eq!(after_failure, text(&plain));
    shop::CITIES.iter().for_each(|it| assert_lacks(&sent, it));
    assert_lacks(&sent, &format!("{},{:03}", shop::total() / 1_000, shop::total() % 1_000));
    assert_eq!(
        saying(format!("In brief. {sent}")),
        format!("In brief. {}", text(&plain).replace('\n', " "))
    );
    assert_eq!(saying(format!("Sales grew 40%. {sent}")), text(&plain));
    assert_eq!(saying(sent.replace("{2}", "a lot")), text(&plain));
}

#[test]
fn a_missing_table_is_named() {
    let folder = shop::folder().with("a.md", "Only words stand here.");
    assert_has(
        text(&folder.json("report sales.csv --out out --table sale", &[])),
        "The tables are: sales",
    );
    assert_has(text(&folder.json("report a.md --out out", &[])), "no table");
}
