//! Bank statements in OFX and QIF, with a row for each transaction.

use html5gum::{Token, Tokenizer};

use super::grid::Grid;
use super::signature::SAVE_AS_CSV;
use crate::ReadError;

const NAMES: [&str; 10] = [
    "Date",
    "Amount",
    "Payee",
    "Memo",
    "Category",
    "Type",
    "Number",
    "Transaction ID",
    "Currency",
    "Account",
];
/// Its trades have no one amount, and the cash lines alone would mislead.
const INVESTMENTS: ReadError =
    ReadError::OtherFormat { kind: "a statement of investments", remedy: SAVE_AS_CSV };

/// In the order of `NAMES`.
#[derive(Clone, Copy)]
enum Field {
    Date,
    Amount,
    Payee,
    Memo,
    Category,
    Type,
    Number,
    Id,
    Currency,
    Account,
}

#[derive(Default, Clone)]
struct Transaction([String; NAMES.len()]);

impl Transaction {
    fn set(&mut self, field: Field, text: &str) {
        text.clone_into(&mut self.0[field as usize]);
    }

    fn has(&self, field: Field) -> bool {
        !self.0[field as usize].is_empty()
    }
}

/// With the columns that some transaction has.
fn grid(
    format: &str,
    transactions: &[Transaction],
    has_decimal_point: bool,
) -> Result<Grid, ReadError> {
    let is_used = |field: &usize| transactions.iter().any(|it| !it.0[*field].is_empty());
    let fields = Vec::from_iter((0..NAMES.len()).filter(is_used));
    let mut grid = Grid::new(format);
    for (transaction, line) in transactions.iter().zip(1..) {
        for (place, field) in fields.iter().enumerate() {
            let text = &transaction.0[*field];
            let is_number =
                has_decimal_point && *field == Field::Amount as usize && !text.contains(',');
            grid.put(line, place, text, is_number)?;
        }
    }
    grid.names = Some(fields.iter().map(|field| NAMES[*field].to_owned()).collect());
    grid.finish().map(|()| grid)
}

/// OFX 1 is SGML with few closing tags, and OFX 2 is XML. An HTML tokenizer reads both.
pub fn ofx(text: &str) -> Result<Grid, ReadError> {
    let text = text.replace("<![CDATA[", "").replace("]]>", "");
    let (mut transactions, mut statement, mut open) = (Vec::new(), Transaction::default(), None);
    let (mut element, mut value, mut is_closed) = (Vec::new(), String::new(), false);
    for Ok(token) in Tokenizer::new(&text) {
        let (name, opens) = match token {
            Token::String(text) => {
                value.push_str(&String::from_utf8_lossy(&text.value));
                continue;
            }
            Token::StartTag(tag) => (Vec::from(tag.name), true),
            Token::EndTag(tag) => (Vec::from(tag.name), false),
            _ => continue,
        };
        match &mut open {
            Some(transaction) => set_ofx_field(transaction, &element, value.trim()),
            None if element == b"curdef" => statement.set(Field::Currency, value.trim()),
            None if element == b"acctid" => statement.set(Field::Account, value.trim()),
            None => {}
        }
        match &name[..] {
            b"stmttrn" => {
                transactions.extend(std::mem::replace(&mut open, opens.then(|| statement.clone())))
            }
            b"banktranlist" | b"ofx" => transactions.extend(open.take()),
            b"invtran" => return Err(INVESTMENTS),
            _ => {}
        }
        is_closed |= name == b"ofx" && !opens;
        element = if opens { name } else { Vec::new() };
        value.clear();
    }
    match is_closed {
        true => grid("OFX", &transactions, true),
        false => Err(ReadError::damaged("bank statement", "its end is missing")),
    }
}

fn set_ofx_field(transaction: &mut Transaction, element: &[u8], value: &str) {
    let field = match element {
        // The time that may follow is mostly a made-up noon.
        b"dtposted" if value.len() >= 8 && value.is_ascii() => {
            return transaction
                .set(Field::Date, &[&value[..4], &value[4..6], &value[6..8]].join("-"));
        }
        b"dtposted" => Field::Date,
        b"trnamt" => Field::Amount,
        b"name" => Field::Payee,
        b"memo" => Field::Memo,
        b"trntype" => Field::Type,
        b"checknum" => Field::Number,
        b"fitid" => Field::Id,
        // A transaction in another currency opens with this, and has its code within.
        b"currency" => Field::Currency,
        b"cursym" if !transaction.has(Field::Currency) => Field::Currency,
        _ => return,
    };
    transaction.set(field, value);
}

/// A letter opens each line, and `^` ends a record. Splits are left as their transaction.
pub fn qif(text: &str) -> Result<Grid, ReadError> {
    let (mut transactions, mut open, mut account) =
        (Vec::new(), Transaction::default(), String::new());
    let mut section = String::new();
    for line in text.split(['\n', '\r']).map(str::trim) {
        let Some((code, value)) = line.split_at_checked(1) else { continue };
        let holds_transactions =
            ["bank", "cash", "ccard", "oth"].iter().any(|it| section.starts_with(it));
        match code {
            "!" if value.starts_with("Option") || value.starts_with("Clear") => {}
            "!" => section = value.to_lowercase().trim_start_matches("type:").trim().to_owned(),
            "N" if section == "account" => value.clone_into(&mut account),
            _ if section == "invst" => return Err(INVESTMENTS),
            _ if !holds_transactions => {}
            "^" => {
                open.set(Field::Account, &account);
                let record = std::mem::take(&mut open);
                transactions
                    .extend(Some(record).filter(|it| it.has(Field::Date) || it.has(Field::Amount)));
            }
            "D" => open.set(Field::Date, &qif_date(value)),
            "T" | "U" => open.set(Field::Amount, value),
            "P" => open.set(Field::Payee, value),
            "M" => open.set(Field::Memo, value),
            "L" => open.set(Field::Category, value),
            "N" => open.set(Field::Number, value),
            _ => {}
        }
    }
    if open.has(Field::Date) || open.has(Field::Amount) {
        return Err(ReadError::damaged("bank statement", "its end is missing"));
    }
    grid("QIF", &transactions, false)
}

/// Quicken pads with spaces, and writes 2006 as `' 6`.
fn qif_date(text: &str) -> String {
    let bare =
        if text.contains(char::is_alphabetic) { text.to_owned() } else { text.replace(' ', "") };
    match bare.split_once('\'') {
        Some((day, year)) if year.len() <= 2 => format!("{day}/20{year:0>2}"),
        _ => bare.replace('\'', "/"),
    }
}
