//! What a header says about a column of bare numbers.

const DATE_WORDS: &[&str] = &["date", "дата", "күні", "tanggal"];
#[rustfmt::skip]
const IDENTIFIER_WORDS: &[&str] = &[
    "phone", "telephone", "tel", "mobile", "fax", "isbn", "ean", "upc", "barcode", "iin", "bin",
    "телефон", "телефона", "тел", "иин", "бин", "инн", "жсн", "штрихкод", "telepon", "nik",
    "电话", "手机", "手机号",
];

pub fn names_a_date(header: &str) -> bool {
    let words = words(header);
    // "Sales to date" is an amount.
    let is_amount = words.iter().any(|word| word == "to");
    let is_date = |word: &String| DATE_WORDS.contains(&word.as_str()) || word.ends_with("日期");
    !is_amount && (words.first().is_some_and(is_date) || words.last().is_some_and(is_date))
}

pub fn names_an_identifier(header: &str) -> bool {
    let is_filler = |word: &str| matches!(word, "number" | "no" | "номер");
    let last = words(header).into_iter().rfind(|word| !is_filler(word));
    last.is_some_and(|word| IDENTIFIER_WORDS.contains(&word.as_str()))
}

pub fn names_a_time(header: &str) -> bool {
    let is_time =
        |word: &str| matches!(word, "time" | "время" | "уақыт" | "waktu" | "jam" | "时间");
    matches!(words(header).as_slice(), [word] if is_time(word))
}

/// The lowercase words of `Order date`, `order_date` or `OrderDate`.
fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for character in header.chars() {
        if after_lowercase && character.is_uppercase() {
            spaced.push(' ');
        }
        after_lowercase = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).map(Into::into).collect()
}
