//! Month and weekday names in English, Russian, Kazakh and Indonesian. Chinese uses numbers.

/// A word names a month if it is one of these, or the first three or more letters of one.
const MONTHS: [&[&str]; 12] = [
    &["january", "январь", "января", "қаңтар", "januari"],
    &["february", "февраль", "февраля", "ақпан", "februari"],
    &["march", "марта", "наурыз", "maret"],
    &["april", "апрель", "апреля", "сәуір"],
    &["may", "май", "мая", "мамыр", "mei"],
    &["june", "июнь", "июня", "маусым", "juni"],
    &["july", "июль", "июля", "шілде", "juli"],
    &["august", "августа", "тамыз", "agustus", "agt", "ags"],
    &["september", "сентябрь", "сентября", "қыркүйек"],
    &["october", "октябрь", "октября", "қазан", "oktober"],
    &["november", "ноябрь", "ноября", "қараша"],
    &["december", "декабрь", "декабря", "желтоқсан", "desember"],
];

const WEEKDAYS: &[&str] = &[
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "понедельник",
    "вторник",
    "среда",
    "четверг",
    "пятница",
    "суббота",
    "воскресенье",
    "senin",
    "selasa",
    "rabu",
    "kamis",
    "jumat",
    "sabtu",
    "minggu",
];

const FILLERS: &[&str] = &[
    "st",
    "nd",
    "rd",
    "th",
    "of",
    "at",
    "г",
    "года",
    "в",
    "ж",
    "жыл",
    "жылғы",
    "年",
    "月",
    "日",
    "号",
];

pub fn number(lowercase: &str) -> Option<u32> {
    let index = MONTHS.iter().position(|names| abbreviates_any(lowercase, names))?;
    Some(index as u32 + 1)
}

/// Whether a word may stand in a date without changing it.
pub fn is_filler(lowercase: &str) -> bool {
    FILLERS.contains(&lowercase) || abbreviates_any(lowercase, WEEKDAYS)
}

fn abbreviates_any(word: &str, names: &[&str]) -> bool {
    word.chars().count() >= 3 && names.iter().any(|name| name.starts_with(word))
}

/// A month that a header or a label names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Month {
    pub year: Option<i32>,
    pub month: u32,
    /// The other words: "Plan" of "Jan 2026 Plan".
    pub rest: String,
}

/// Reads "Jan", "Jan-26", "2026-01", "01.2026", "2026年1月", "一月" and the first day of a month.
pub fn month_in(text: &str) -> Option<Month> {
    const CHINESE: [&str; 12] =
        ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"];
    let mut text = text.trim_end_matches(" 00:00:00").replace("月份", "月");
    for (place, numeral) in CHINESE.iter().enumerate().rev() {
        text = text.replace(&format!("{numeral}月"), &format!("{}月", place + 1));
    }
    let class =
        |letter: &char| (letter.is_ascii_digit(), letter.is_alphabetic(), "年月".contains(*letter));
    let letters = Vec::from_iter(text.chars());
    let runs = letters
        .chunk_by(|a, b| class(a) == class(b))
        .filter(|it| it[0].is_alphanumeric())
        .map(String::from_iter);
    let (mut named, mut numbers, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    for run in runs {
        match (run.parse::<u32>(), run.to_lowercase()) {
            (Ok(value), _) => numbers.push(value),
            (_, word) if let Some(month) = number(&word) => named.push(month),
            (_, word) if FILLERS.contains(&&*word) => {}
            _ => rest.push(run),
        }
    }
    let (year, month) = match (&named[..], &numbers[..]) {
        ([month], []) => (None, *month),
        ([month], [year @ 1900..2100] | [1, year @ 1900..2100]) => (Some(*year), *month),
        // "Jan 15" may be a day, but then its neighbours are of the same month.
        ([month], [year @ 15..60]) => (Some(2000 + year), *month),
        ([], [month]) if text.contains('月') => (None, *month),
        ([], [year @ 15..60, month]) if text.contains('年') => (Some(2000 + year), *month),
        ([], [year @ 1900..2100, month] | [month, year @ 1900..2100])
            if rest.iter().all(|it| it.chars().count() > 1) =>
        {
            (Some(*year), *month)
        }
        (
            [],
            [year @ 1900..2100, month, 1]
            | [1, month, year @ 1900..2100]
            | [month, 1, year @ 1900..2100],
        ) => (Some(*year), *month),
        _ => return None,
    };
    (1..=12).contains(&month).then(|| Month {
        year: year.map(|it| it as i32),
        month,
        rest: rest.join(" "),
    })
}
