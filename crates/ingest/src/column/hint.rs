//! What a header says about a column of bare numbers.

const DATE_WORDS: &[&str] = &["date", "дата", "күні", "tanggal", "tgl"];
#[rustfmt::skip]
const IDENTIFIER_WORDS: &[&str] = &[
    "phone", "telephone", "tel", "mobile", "fax", "isbn", "ean", "upc", "barcode", "iin", "bin",
    "телефон", "телефона", "тел", "иин", "бин", "инн", "жсн", "штрихкод", "telepon", "nik",
    "电话", "手机", "手机号",
];

const DAY_ENDINGS: &[&str] = &["日期", "交易日", "记账日", "入账日"];
#[rustfmt::skip]
const BIRTH_STEMS: &[&str] = &["birth", "dob", "born", "рожд", "туған", "lahir", "出生", "生日"];
const HOUR_STEMS: &[&str] = &["hours", "hrs", "часы", "часов", "отработ", "сағат", "工时", "小时"];
#[rustfmt::skip]
const DURATION_STEMS: &[&str] = &[
    "duration", "elapsed", "spent", "worked", "overtime", "длительн", "продолжительн", "затрачен",
    "ұзақты", "durasi", "时长", "耗时", "用时",
];
/// Indonesian sets off thousands with a point, and has no fractions of these.
#[rustfmt::skip]
const INDONESIAN_AMOUNTS: &[&str] = &[
    "harga", "jumlah", "biaya", "pembayaran", "dibayar", "penjualan", "pendapatan", "penghasilan", "gaji",
    "ongkir", "ongkos", "omzet", "omset", "pengeluaran", "pemasukan", "diskon", "tagihan", "anggaran",
    "rp", "idr",
];
#[rustfmt::skip]
const MONEY_STEMS: &[&str] = &[
    "price", "amount", "revenue", "salary", "cost", "sales", "total", "saldo", "nominal", "сумм", "цена",
    "стоимост", "выручк", "оклад", "сома", "баға",
];

/// Whether a word of the header starts with one of these. Chinese sets no spaces.
fn has_stem(header: &str, stems: &[&str]) -> bool {
    let has = |word: &str, stem: &str| {
        word.starts_with(stem) || (stem >= "\u{2e80}" && word.contains(stem))
    };
    words(header).iter().any(|word| stems.iter().any(|stem| has(word, stem)))
}

pub fn names_a_birth(header: &str) -> bool {
    has_stem(header, BIRTH_STEMS)
}

pub fn names_hours(header: &str) -> bool {
    has_stem(header, HOUR_STEMS)
}

pub fn names_a_duration(header: &str) -> bool {
    names_hours(header) || has_stem(header, DURATION_STEMS)
}

pub fn names_an_indonesian_amount(header: &str) -> bool {
    words(header).iter().any(|word| INDONESIAN_AMOUNTS.contains(&word.as_str()))
}

pub fn names_money(header: &str) -> bool {
    has_stem(header, MONEY_STEMS)
}

/// As data frames name their dates and their index.
pub fn names_a_moment(header: &str) -> bool {
    const LAST_WORDS: &[&str] = &[
        "at",
        "time",
        "timestamp",
        "datetime",
        "created",
        "updated",
        "modified",
        "day",
        "month",
        "index",
        "время",
        "waktu",
        "时间",
    ];
    names_a_date(header)
        || names_a_birth(header)
        || words(header).last().is_some_and(|it| LAST_WORDS.contains(&it.as_str()))
}

pub fn names_a_date(header: &str) -> bool {
    let words = words(header);
    // "Sales to date" is an amount.
    let is_amount = words.iter().any(|word| word == "to");
    let is_date = |word: &String| {
        DATE_WORDS.contains(&word.as_str()) || DAY_ENDINGS.iter().any(|it| word.ends_with(it))
    };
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
