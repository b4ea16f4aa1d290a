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
