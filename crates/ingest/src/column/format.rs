//! Chooses how a column is read from the evidence of all its cells, and explains doubtful choices.
//!
//! When in doubt a column stays text, which loses nothing.

use asktab_protocol::TypeChoice;

use super::dates::{choose_date, choose_yearless};
use super::evidence::{Evidence, Numbers};
use super::hint;
use super::period::Period;
use crate::cell::Mark;
use crate::layout::Layout;
use crate::notes::quote;

/// Spreadsheet serial numbers of the years 1954 to 2099.
const SERIAL_DATES: (f64, f64) = (20_000.0, 73_050.0);
const COMPACT_DATES: (f64, f64) = (19_000_101.0, 21_001_231.0);
/// Milliseconds of the years 1900 to 2099.
const EPOCH_DATES: (f64, f64) = (-2.209e12, 4.103e12);
const IDENTIFIERS: (f64, f64) = (1e6, f64::MAX);
const DECIMAL_COMMA_CURRENCIES: &[&str] = &["Rp", "IDR", "₽", "₸"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text {
        keeps_na: bool,
        keeps_signs: bool,
    },
    Boolean,
    Number {
        decimal_comma: bool,
        whole: bool,
        /// The mark, `CR` or `DB`, that makes an amount negative.
        negative_side: Option<Mark>,
        /// Whether each cell's currency is kept, for a column of its own.
        has_currencies: bool,
    },
    /// Lengths of time, in hours.
    Duration,
    Date {
        month_first: bool,
        with_time: bool,
        to_utc: bool,
        is_birth: bool,
        /// For dates with no year.
        period: Option<Period>,
    },
    /// Milliseconds since 1970.
    Epoch,
    /// Days since the end of 1899, as spreadsheets count them, or since 1904, as old Macs did.
    SerialDate {
        from_1904: bool,
        decimal_comma: bool,
        with_time: bool,
    },
    /// `20260305`.
    CompactDate,
}

impl Format {
    /// The choice that this format amounts to, where the cells leave no other.
    pub fn proven_by(self, evidence: &Evidence) -> Option<TypeChoice> {
        use TypeChoice::{DayFirst, DecimalComma, DecimalPoint, MonthFirst};
        let (only, ways, is_second) = match self {
            Self::Date { month_first, .. } => {
                (evidence.dates.only, [DayFirst, MonthFirst], month_first)
            }
            Self::Number { decimal_comma, .. } => {
                (evidence.numbers.only, [DecimalPoint, DecimalComma], decimal_comma)
            }
            _ => return None,
        };
        let way = usize::from(is_second);
        (only[way] > 0).then_some(ways[way])
    }
}

pub struct Choice {
    pub format: Format,
    /// Each goes on from the column's name.
    pub remarks: Vec<String>,
    /// The other way to read the column, where its cells allow two.
    pub alternative: Option<TypeChoice>,
}

impl Choice {
    pub fn plain(format: Format) -> Self {
        Self { format, remarks: Vec::new(), alternative: None }
    }
}

/// What is known of a file apart from its columns.
pub struct Source {
    pub suggests_decimal_comma: bool,
    pub is_json: bool,
    pub may_add_columns: bool,
    /// The lines above the table, from the top.
    pub titles: Vec<String>,
}

/// What the whole file shows of its locale. It settles what a column cannot settle alone.
pub struct Locale {
    decimal_comma: Option<bool>,
    /// What the columns hint at, where none of their cells proves it.
    likely_decimal_comma: Option<bool>,
    pub month_first: Option<bool>,
    pub suggests_decimal_comma: bool,
}

impl Locale {
    pub fn of(columns: &[Evidence], layout: &Layout, suggests_decimal_comma: bool) -> Self {
        let typed = || {
            columns.iter().enumerate().filter(|(_, column)| column.values() > column.texts.count)
        };
        let agreed = |only: fn(&Evidence) -> [u64; 2]| {
            let shown = |index: usize| typed().any(|(_, column)| only(column)[index] > 0);
            (shown(0) != shown(1)).then(|| shown(1))
        };
        let hints = |it| {
            typed().any(|(at, column)| {
                hinted_mark(layout.name(at), &column.numbers, suggests_decimal_comma) == Some(it)
            })
        };
        Self {
            decimal_comma: agreed(|column| column.numbers.only),
            likely_decimal_comma: (hints(false) != hints(true)).then(|| hints(true)),
            month_first: agreed(|column| column.dates.only),
            suggests_decimal_comma,
        }
    }
}

pub fn choose(header: &str, evidence: &Evidence, locale: &Locale, source: &Source) -> Choice {
    let Evidence { numbers, dates, booleans, .. } = evidence;
    let cells = evidence.values() + evidence.texts.count;
    let readable = |count: u64, only: [u64; 2]| count - only[0].min(only[1]);
    // `pending` or `not yet` stands for a date that is still to come.
    let words = evidence.texts.count;
    let has_few_words =
        words < dates.count && !evidence.forms.has_digits && hint::names_a_date(header);
    if holds_durations(header, evidence) {
        Choice {
            remarks: vec!["holds lengths of time, which were read as hours.".into()],
            ..Choice::plain(Format::Duration)
        }
    } else if is_nearly_all(readable(numbers.count, numbers.only), cells) {
        choose_number(header, evidence, locale, source)
    } else if is_nearly_all(
        readable(dates.count, dates.only),
        if has_few_words { cells - words } else { cells },
    ) {
        choose_date(header, dates, locale)
    } else if let Some(choice) = choose_yearless(header, evidence, locale, source) {
        choice
    } else if cells == 0 && evidence.uncalculated > 0 {
        Choice::plain(numbers_in(numbers, false, true))
    } else if *booleans == cells && cells > 0 {
        Choice::plain(Format::Boolean)
    } else {
        text(evidence, explain_mixture(evidence, cells))
    }
}

pub fn numbers_in(numbers: &Numbers, decimal_comma: bool, whole: bool) -> Format {
    let has_currencies = numbers.units.len() > 1 && !numbers.has_non_currency;
    Format::Number { decimal_comma, whole, negative_side: numbers.negative_side(), has_currencies }
}

fn holds_durations(header: &str, evidence: &Evidence) -> bool {
    let Evidence { numbers, forms, texts, .. } = evidence;
    let are_numbers_durations = numbers.range == Some((0.0, 0.0))
        || (numbers.with_unit == numbers.count && !numbers.has_non_duration);
    if forms.has_non_duration || !are_numbers_durations || evidence.values() > numbers.count {
        false
    } else if forms.has_short_duration {
        hint::names_hours(header)
    } else {
        forms.has_certain_duration
            || numbers.units.len() > 1
            || (texts.count > 0 && hint::names_a_duration(header))
    }
}

/// One cell in ten may be a stray, and one in a short column.
fn is_nearly_all(fitting: u64, cells: u64) -> bool {
    let strays = cells - fitting;
    fitting > 0 && (strays * 10 <= cells || (strays == 1 && fitting >= 3))
}

fn text(evidence: &Evidence, reason: Option<String>) -> Choice {
    let keeps_na = evidence.texts.count > 0 && !evidence.has_long_text;
    Choice {
        format: Format::Text { keeps_na, keeps_signs: evidence.has_plus },
        remarks: reason
            .map(|reason| format!("was kept as text, since {reason}"))
            .into_iter()
            .collect(),
        alternative: None,
    }
}

/// Why a column that is largely numbers or dates is neither.
fn explain_mixture(evidence: &Evidence, cells: u64) -> Option<String> {
    let Evidence { numbers, dates, texts, .. } = evidence;
    let is_split = |only: [u64; 2]| only[0] > 0 && only[1] > 0;
    if (numbers.count + dates.count) * 2 < cells {
        None
    } else if is_split(numbers.only) {
        Some("it mixes decimal points and decimal commas.".into())
    } else if is_split(dates.only) {
        Some("it mixes day-first and month-first dates.".into())
    } else if numbers.count > 0 && dates.count > 0 {
        Some("it mixes numbers and dates.".into())
    } else {
        let kind = if numbers.count > 0 { "numbers" } else { "dates" };
        texts.note(&format!("too many cells are not {kind}"))
    }
}

fn choose_number(header: &str, evidence: &Evidence, locale: &Locale, source: &Source) -> Choice {
    let numbers = &evidence.numbers;
    let (footnoted, remarked) = (numbers.marked(Mark::Footnote), numbers.marked(Mark::Remark));
    // What most cells have is part of the value, as in `7 b` for a class or `5*` for a hotel.
    let are_grades =
        footnoted.count == numbers.count && numbers.range.is_some_and(|it| it.1 <= 10.0);
    if 2 * remarked.count > numbers.count || are_grades {
        return text(evidence, None);
    }
    let (decimal_comma, doubt) = choose_decimal_mark(header, numbers, locale);
    let whole = !numbers.has_fraction[usize::from(decimal_comma)];
    let is_bare = numbers.units.is_empty() && numbers.ambiguous.is_none();
    let is_within = |(low, high): (f64, f64)| {
        is_bare && numbers.range.is_some_and(|(least, most)| low <= least && most <= high)
    };
    // Among many fractions, a long run of digits is a large amount and `05` a small one.
    let codes = numbers.codes.count;
    let are_fractions = numbers.only != [0, 0] && codes * 10 < numbers.count;
    if codes > 0 && !are_fractions && numbers.units.is_empty() {
        return text(evidence, numbers.codes.note("it holds codes whose digits all matter"));
    }
    if let Some(code) = evidence.alphanumeric_code.as_ref().filter(|_| whole && is_bare) {
        return text(evidence, Some(format!("it holds codes such as {}.", quote(code))));
    }
    if whole && is_within(IDENTIFIERS) && hint::names_an_identifier(header) {
        return text(evidence, Some("its name says that it holds identifiers.".into()));
    }
    if let [first, second] = numbers.units[..]
        && (numbers.has_non_currency || !source.may_add_columns)
    {
        return text(evidence, Some(format!("it mixes the units {first} and {second}.")));
    }
    if whole && is_within(COMPACT_DATES) && hint::names_a_date(header) {
        let remark = "holds numbers that were read as dates: year, month, day.";
        return Choice {
            format: Format::CompactDate,
            remarks: vec![remark.into()],
            alternative: None,
        };
    }
    if is_within(SERIAL_DATES) && hint::names_a_date(header) {
        let remark = "holds numbers that were read as spreadsheet dates, counted from 1900.";
        let format = Format::SerialDate { decimal_comma, with_time: !whole, from_1904: false };
        return Choice {
            format,
            remarks: vec![remark.into()],
            alternative: Some(TypeChoice::Serial1904),
        };
    }
    let is_far = numbers.range.is_some_and(|(least, most)| least.abs().max(most) > 1e11);
    if source.is_json && whole && is_far && is_within(EPOCH_DATES) && hint::names_a_moment(header) {
        let remark = "holds numbers that were read as times: milliseconds since 1970, in UTC.";
        return Choice { remarks: vec![remark.into()], ..Choice::plain(Format::Epoch) };
    }
    let other = if decimal_comma { TypeChoice::DecimalPoint } else { TypeChoice::DecimalComma };
    let alternative = (doubt.is_some() && numbers.only == [0, 0]).then_some(other);
    let mut remarks = Vec::from_iter(doubt);
    if numbers.units == ["%"] && numbers.with_unit < numbers.count {
        remarks.push("has numbers without a % sign, which were read as percentages too.".into());
    }
    for marked in [footnoted, remarked] {
        remarks.extend(marked.note("has numbers that were read without their marks or remarks"));
    }
    remarks
        .extend(numbers.marked(Mark::Refund).note("has amounts that were read less their refunds"));
    remarks.extend(
        numbers
            .negative_side()
            .and_then(|side| numbers.marked(side).note("has amounts that were read as negative")),
    );
    Choice { format: numbers_in(numbers, decimal_comma, whole), remarks, alternative }
}

fn is_marked_by_comma(number: &str) -> bool {
    number.trim_end_matches(|c: char| !c.is_ascii_digit()).contains(',')
}

/// Whether the decimal mark is a comma, if a column's ambiguous mark seems to set off thousands.
fn hinted_mark(header: &str, numbers: &Numbers, suggests_decimal_comma: bool) -> Option<bool> {
    let has_point = !is_marked_by_comma(numbers.ambiguous.as_ref()?);
    let mut units = numbers.units.iter().copied().chain(crate::unit_of_header(header));
    let by_currency = units.any(|unit| DECIMAL_COMMA_CURRENCIES.contains(&unit));
    let is_open = numbers.only == [0, 0];
    // Money with three decimals would not have round hundreds in every cell.
    let by_name = is_open
        && (hint::names_an_indonesian_amount(header)
            || (!numbers.has_unround && hint::names_money(header)));
    // Whoever wrote `5` rather than `5.000` would not write 1.7 as `1.700`.
    let by_zeros = (suggests_decimal_comma || (has_point && is_open))
        && numbers.has_final_zero
        && numbers.has_unmarked;
    (by_zeros || (has_point && (by_currency || by_name))).then_some(has_point)
}

/// Whether the decimal mark is a comma, with a remark if that was a guess.
fn choose_decimal_mark(header: &str, numbers: &Numbers, locale: &Locale) -> (bool, Option<String>) {
    let [point_only, comma_only] = numbers.only;
    let Some(example) = numbers.ambiguous.as_ref().filter(|_| point_only == comma_only) else {
        // In a file like this, `1,2` may also be a list.
        let is_unexpected = comma_only > point_only && !locale.suggests_decimal_comma;
        let remark = is_unexpected.then(|| "was read with a decimal comma.".into());
        return (comma_only > point_only, remark);
    };
    let has_comma = is_marked_by_comma(example);
    let guess = hinted_mark(header, numbers, locale.suggests_decimal_comma)
        .or(locale.likely_decimal_comma)
        .unwrap_or(has_comma && locale.suggests_decimal_comma);
    let decimal_comma = locale.decimal_comma.unwrap_or(guess);
    let mark = if has_comma { "comma" } else { "point" };
    let role = if decimal_comma == has_comma { "the decimal mark" } else { "a thousands mark" };
    let remark = format!(
        "has numbers such as {} that can be read two ways. The {mark} was taken as {role}.",
        quote(example)
    );
    let is_settled = locale.decimal_comma == Some(false) && !guess;
    (decimal_comma, (!is_settled).then_some(remark))
}
