//! Currencies and measures that may stand beside a number or in a header.

/// Each unit, then its other spellings.
const CURRENCIES: &[&[&str]] = &[
    &["$", "US$"],
    &["€"],
    &["£"],
    &["₸", "тг", "тг.", "тенге", "теңге"],
    &["₽", "руб", "руб.", "р."],
    &["Rp", "Rp."],
    &["¥", "￥", "元", "円"],
    &["₹", "Rs", "Rs."],
    &["₩"],
    &["₴", "грн"],
    &["₺"],
    &["₫"],
    &["฿"],
    &["R$"],
    &["A$"],
    &["C$"],
    &["HK$"],
    &["zł"],
    &["kr"],
];

const CURRENCY_CODES: &[&str] =
    &["USD", "EUR", "GBP", "KZT", "RUB", "IDR", "CNY", "RMB", "JPY", "INR", "CHF", "CAD", "AUD"];

const MEASURES: &[&str] = &[
    "%",
    "‰",
    "°C",
    "°F",
    "kg",
    "g",
    "mg",
    "t",
    "lb",
    "lbs",
    "oz",
    "km",
    "m",
    "cm",
    "mm",
    "mi",
    "ft",
    "m2",
    "m²",
    "m3",
    "m³",
    "l",
    "ml",
    "km/h",
    "mph",
    "kWh",
    "MWh",
    "Wh",
    "kW",
    "MW",
    "ms",
    "s",
    "sec",
    "min",
    "h",
    "KB",
    "MB",
    "GB",
    "pcs",
    "кг",
    "т",
    "км",
    "м",
    "см",
    "мм",
    "л",
    "мл",
    "шт",
    "шт.",
    "кВт·ч",
    "мин",
    "ч",
];

pub fn currency(text: &str) -> Option<&'static str> {
    let sign = CURRENCIES.iter().find(|spellings| spellings.contains(&text));
    sign.map(|spellings| spellings[0]).or_else(|| find(CURRENCY_CODES, text))
}

pub fn any(text: &str) -> Option<&'static str> {
    currency(text).or_else(|| find(MEASURES, text))
}

/// The unit of a header such as `Price ($)` or `Выручка, ₸`.
pub fn of_header(name: &str) -> Option<&'static str> {
    let (_, last) = name.trim_end_matches([')', ']', '）']).rsplit_once(['(', '[', '（', ','])?;
    any(last.trim()).filter(|&unit| unit != "s")
}

fn find(units: &[&'static str], text: &str) -> Option<&'static str> {
    units.iter().copied().find(|&unit| unit == text)
}
