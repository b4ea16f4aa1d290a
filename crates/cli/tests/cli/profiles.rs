//! Measures, units and the shipped profiles.

use asktab_analyst::Profile;
use asktab_llm::Provider::OpenAi;
use serde_json::{Value, json};

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, assert_has, query, text};

fn readings() -> Folder {
    let rows = "2026-01-01 00:00,6,230\n2026-01-01 00:01,12,240\n2026-01-02 00:00,42,220\n";
    Folder::new().with("meter.csv", format!("Time,Global active power,Voltage\n{rows}"))
}

fn with_measure(formula: &str) -> Value {
    let profile = format!("[tables.meter.measures.swing]\nformula = '{formula}'\nunit = \"V\"");
    readings().with("own.toml", profile).json("ask meter.csv --profile own.toml -q swing", &[])
}

#[test]
fn the_energy_profile_turns_minutes_of_power_into_energy() {
    let ask = |question| readings().json("ask meter.csv --profile energy -q", &[question]);
    let total = ask("Berapa total energi kWh?");
    assert_eq!((&total["rows"], &total["units"]), (&json!([[1.0]]), &json!(["kWh"])));
    assert_has(text(&total), "1\u{a0}kWh");
    assert_eq!(ask("average daily energy")["rows"], json!([[0.5]]));
    assert_eq!(ask("мощность")["rows"], json!([[20.0]]));
    assert_eq!(ask("total active power")["status"], "declined");
}

#[test]
fn a_profile_that_fits_is_offered_and_one_that_does_not_says_so() {
    let notes = |flags| {
        readings().json(&format!("ask meter.csv {flags} -q"), &["total energy"])["notes"]
            .to_string()
    };
    assert_has(&notes(""), "meter fits --profile energy");
    assert_has(&notes("--profile stock"), "fits no table: it needs Open, High, Low, Close");
}

#[test]
fn prices_are_averaged_and_retail_measures_follow_the_tables_headers() {
    let folder = Folder::new()
        .with("share.csv", "Date,Open,High,Low,Close,Volume\n2026-01-05,9,12,8,10,100\n2026-01-06,10,21,9,20,300\n")
        .with("shop.csv", "Чек,Количество,Выручка\nA1,2,100\nA1,1,50\nA2,5,250\n");
    let share =
        |question| folder.json("ask share.csv --profile stock -q", &[question])["rows"].clone();
    assert_eq!((share("closing price"), share("VWAP")), (json!([[15.0]]), json!([[17.5]])));
    assert_eq!(
        folder.json("ask shop.csv --profile retail -q", &["глубина чека"])["rows"],
        json!([[4.0]])
    );
}

#[test]
fn a_formula_is_arithmetic_and_nothing_else() {
    let swing = with_measure("max(Voltage) - min(voltage)");
    assert_eq!((&swing["rows"], &swing["units"]), (&json!([[20]]), &json!(["V"])));
    for (formula, cause) in [
        ("sum(Volts)", "meter has no column “Volts”"),
        ("Voltage - avg(Voltage)", "mixes a figure of one row with an aggregate"),
        ("sum(Voltage) FILTER (WHERE Voltage > 0)", "is not arithmetic"),
        ("(SELECT 1)", "is not arithmetic"),
        ("Voltage; DROP TABLE meter", "Expected"),
        ("Time * 2", "“Time” does not hold numbers"),
    ] {
        let answer = with_measure(formula);
        assert_eq!(answer["status"], "declined", "{formula}");
        assert_has(answer["notes"][0].as_str().unwrap(), cause);
    }
}

#[test]
fn a_model_is_told_the_measures_and_doubted_where_it_adds_up_a_level() {
    let server = StandIn::new([Reply::spoken(
        OpenAi,
        &query(r#"SELECT sum("Global active power") FROM meter"#),
    )]);
    let flags = format!("ask meter.csv --profile energy --no-resolver {} -q", server.flags(OpenAi));
    let answer = readings().json(&flags, &["total energy"]);
    assert_has(
        &server.received()[0].body.to_string(),
        r#"energy = \"Global active power\" / $1, in kWh"#,
    );
    assert_has(text(&answer), "which the profile says is never added up");
}

#[test]
fn an_exported_profile_reads_back_equal() {
    let own = "[tables.\"a.b\"]\nrules = [\"x\\n\\\"y\"]\n[[examples]]\nquestion = \"q\"\nsql = \"SELECT 1\"";
    let shipped = ["retail", "energy", "stock"].map(|name| Profile::shipped(name).unwrap());
    for profile in shipped.into_iter().chain([Profile::from_toml(own).unwrap()]) {
        assert!(profile.to_toml().starts_with("version = 1\n"));
        assert_eq!(Profile::from_toml(&profile.to_toml()), Ok(profile));
    }
}
