//! The units of readings, where a header or the shipped profile states them and the reader did not.

use asktab_protocol::{ColumnType, Table};

use crate::Profile;

/// Each unit, then how the end of a header may write it, in lower case.
const SPELLINGS: [(&str, &[&str]); 8] = [
    ("kW", &["kw", "квт"]),
    ("kWh", &["kwh", "квт·ч", "квтч", "квт*ч", "квт⋅ч"]),
    ("MW", &["mw", "мвт"]),
    ("MWh", &["mwh"]),
    ("W", &["w", "вт", "watts"]),
    ("Wh", &["wh"]),
    ("V", &["v", "в", "volts"]),
    ("A", &["a", "а", "amps"]),
];

/// A single letter is a unit only beside one of these: "Plan (A)" is no current.
const ELECTRIC: [&str; 17] = [
    "volt",
    "current",
    "intensity",
    "power",
    "load",
    "напряж",
    "ток",
    "мощн",
    "кернеу",
    "қуат",
    "tegangan",
    "arus",
    "daya",
    "电压",
    "电流",
    "功率",
    "amper",
];

pub(super) fn complete(table: &mut Table) {
    // By its own name only. A column called "Power" may be in any unit.
    let is_household = table
        .columns
        .iter()
        .any(|it| it.name.replace(' ', "_").eq_ignore_ascii_case("Global_active_power"));
    let words =
        Profile::shipped("energy").filter(|_| is_household).and_then(|it| it.words_for(table));
    for column in table.columns.iter_mut().filter(|it| it.kind == ColumnType::Number) {
        let shipped = words.as_ref().and_then(|it| it.columns.get(&column.name)?.unit.clone());
        let unit =
            column.unit.take().or_else(|| of_header(&column.name).map(str::to_owned)).or(shipped);
        column.unit = unit.map(|own| {
            spelled(&own.to_lowercase()).filter(|_| !own.is_ascii()).map_or(own, str::to_owned)
        });
    }
}

fn spelled(lower: &str) -> Option<&'static str> {
    SPELLINGS.iter().find(|it| it.1.contains(&lower)).map(|it| it.0)
}

fn of_header(name: &str) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let last =
        lower.trim_end_matches([')', ']', '）']).rsplit(['(', '[', '（', ',', ' ', '_']).next()?;
    // "Price per kWh" is no energy, and a milliwatt is no megawatt.
    let is_rate = lower
        .split([' ', '_', '('])
        .any(|word| ["per", "за", "price", "cost", "tariff", "цена", "тариф"].contains(&word));
    let unit = spelled(last).filter(|_| !is_rate && !name.contains("mW"))?;
    (last.chars().count() > 1 || ELECTRIC.iter().any(|it| lower.contains(it))).then_some(unit)
}
