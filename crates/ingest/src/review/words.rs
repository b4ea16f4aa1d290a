//! Words that name a row as worked out from others, in the five languages.

use crate::body::{Label, total_label_of};

/// Longer text is a description, and no label.
const LONGEST_LABEL_BYTES: usize = 120;

#[rustfmt::skip]
const WHOLES: &[&str] = &[
    "all", "overall", "both", "both sexes", "all ages", "national", "nationwide", "все", "вся страна",
    "оба пола", "в целом", "барлық", "semua", "nasional", "keseluruhan", "全部", "全国", "总体", "汇总",
];
#[rustfmt::skip]
const WORLD: &[&str] = &[
    "world", "worldwide", "global", "world total", "мир", "весь мир", "мир в целом", "әлем",
    "дүние жүзі", "dunia", "世界", "全球", "全世界",
];
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "countr", "nation", "entity", "region", "location", "geo", "econom", "стран", "регион", "ел",
    "мемлекет", "negara", "wilayah", "国家", "地区",
];
#[rustfmt::skip]
const CONTINENTS: &[&str] = &[
    "africa", "asia", "europe", "oceania", "americas", "north america", "south america", "африка",
    "азия", "европа", "еуропа", "океания", "северная америка", "южная америка", "afrika", "eropa",
    "亚洲", "非洲", "欧洲", "北美洲", "南美洲", "大洋洲",
];
#[rustfmt::skip]
const BLOCS: &[&str] = &[
    "income", "countries", "small states", "oecd", "euro area", "european union", "ibrd", "ida",
    "demographic", "arab world", "sub-saharan", "latin america", "middle east", "east asia",
    "south asia", "central asia", "central europe", "africa eastern", "africa western", "fragile",
    "страны", "евросоюз", "европейский союз", "снг", "елдер", "uni eropa", "berpendapatan", "收入", "欧盟",
];
#[rustfmt::skip]
const RESULTS: &[&str] = &[
    "profit", "loss", "net ", "margin", "ebit", "surplus", "deficit", "balance", "operating income",
    "income before", "earnings", "result", "прибыл", "убыт", "чист", "маржа", "сальдо", "остаток",
    "результат", "пайда", "залал", "таза", "қалдық", "laba", "rugi", "bersih", "saldo", "利润", "毛利",
    "净", "余额", "结余",
];
#[rustfmt::skip]
const BALANCES: &[&str] = &[
    "balance", "остаток", "сальдо", "қалдық", "қалдығы", "saldo", "余额", "结转", "结余",
];
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "opening", "beginning", "starting", "previous", "brought", "b/f", "b/d", "balance forward",
    "входящ", "начал", "бастапқы", "басындағы", "кіріс", "awal", "期初", "上期", "年初", "上年", "月初",
];
#[rustfmt::skip]
const CLOSINGS: &[&str] = &[
    "closing", "ending", "final", "new balance", "carried", "c/f", "c/d", "исходящ", "конец", "конечн",
    "соңғы", "соңындағы", "шығыс", "akhir", "期末", "年末", "月末",
];
#[rustfmt::skip]
const TURNOVERS: &[&str] = &[
    "turnover", "total", "оборот", "итого", "айналым", "mutasi", "发生额", "本期", "本月合计", "本年累计",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Balance {
    Opening,
    Closing,
}

fn lowercase(label: &str) -> String {
    if label.len() > LONGEST_LABEL_BYTES { String::new() } else { label.to_lowercase() }
}

/// Whether a word of the text starts with one of these. Chinese sets no spaces.
fn has_any(lowercase: &str, stems: &[&str]) -> bool {
    let starts_word =
        |at: usize| !lowercase[..at].ends_with(|c: char| c.is_alphabetic() && c < '\u{2e80}');
    let has = |stem: &&str| {
        lowercase.contains(*stem) && lowercase.match_indices(*stem).any(|it| starts_word(it.0))
    };
    stems.iter().any(has)
}

/// `Total`, `All`, `Both sexes`, `World`.
pub fn names_the_whole(label: &str) -> bool {
    let lowercase = lowercase(label);
    total_label_of(label) == Some(Label::Exact)
        || [WHOLES, WORLD].iter().any(|words| words.contains(&lowercase.as_str()))
        || ["all ", "все ", "semua "].iter().any(|start| lowercase.starts_with(start))
}

/// Whether the label is the world in a column of places, and not a kind of news or music.
pub fn names_the_world(label: &str, header: &str) -> bool {
    WORLD.contains(&lowercase(label).as_str()) && has_any(&lowercase(header), PLACES)
}

pub fn names_several_countries(label: &str) -> bool {
    let lowercase = lowercase(label);
    let name = lowercase.split(" (").next().unwrap_or_default();
    CONTINENTS.contains(&name) || has_any(&lowercase, BLOCS)
}

/// `Gross profit`, `Net income`: what is left of some rows after others.
pub fn names_a_result(label: &str) -> bool {
    has_any(&(lowercase(label) + " "), RESULTS)
}

pub fn balance(label: &str) -> Option<Balance> {
    let lowercase = Some(lowercase(label)).filter(|it| has_any(it, BALANCES))?;
    match (has_any(&lowercase, OPENINGS), has_any(&lowercase, CLOSINGS)) {
        (true, false) => Some(Balance::Opening),
        (false, true) => Some(Balance::Closing),
        _ => None,
    }
}

pub fn names_a_turnover(label: &str) -> bool {
    let lowercase = lowercase(label);
    TURNOVERS.iter().any(|start| lowercase.starts_with(start))
}

/// `Totals and averages`, `Grand total for March`.
pub fn starts_as_total(label: &str) -> bool {
    label
        .split_whitespace()
        .next()
        .into_iter()
        .chain([label])
        .any(|it| total_label_of(it).is_some())
}
