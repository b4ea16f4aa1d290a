//! What a person's own word stands for: a column, some rows, or a formula.

use asktab_protocol::{ColumnRef, ColumnType};
use asktab_query::{Expr, Request, Select};
use asktab_text::{fold, word_count};

use crate::{Action, Editor, Entry, Typed};

/// What stands between a word and its meaning, in each language.
const MEANS: [&str; 14] = [
    " means ",
    " stands for ",
    " означает ",
    " значит ",
    " — это ",
    " - это ",
    " это ",
    " дегеніміз ",
    " деген ",
    " artinya ",
    " berarti ",
    "指的是",
    "是指",
    "的意思是",
];
const MOST_WORDS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    pub table: String,
    pub word: String,
    pub meaning: Definiens,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Definiens {
    Column(String),
    /// A test in the query language.
    Set(String),
    /// A formula, as a profile holds it.
    Measure(String),
}

impl Definition {
    /// The word and the rest of a sentence such as "spoilage means Wst".
    pub fn stated(text: &str) -> Option<(&str, &str)> {
        let (word, rest) = MEANS.iter().find_map(|it| text.split_once(it))?;
        let word = word.trim_matches(|it: char| it.is_whitespace() || "\"'“”«»".contains(it));
        let rest = rest.trim().trim_end_matches(['.', '。']);
        ((1..=MOST_WORDS).contains(&word_count(word)) && !rest.ends_with(['?', '？']))
            .then_some((word, rest))
    }
}

impl Editor<'_> {
    /// `None` unless the text is one column, one cell, a test or a formula of the request's table.
    pub fn define(&self, word: &str, typed: Typed) -> Option<Definition> {
        let root = self.root()?;
        let named = |at: &ColumnRef, meaning| Definition {
            table: at.table.clone(),
            word: word.to_owned(),
            meaning,
        };
        let fields = self.fields(typed.text);
        if let Some(field) = fields.iter().find(|it| fold(&it.model.name) == fold(typed.text)) {
            return Some(named(&field.at, Definiens::Column(field.at.column.clone())));
        }
        let mut holders = fields.iter().filter_map(|field| {
            let value = field
                .values(typed)
                .into_iter()
                .find(|it| fold(&it.to_string()) == fold(typed.text))?;
            Some(named(
                &field.at,
                Definiens::Set(Expr::column(&field.at.column).holds(&value).to_string()),
            ))
        });
        if let Some(only) = holders.next() {
            return holders.next().is_none().then_some(only);
        }
        let expr = self
            .expression(typed.text)
            .ok()
            .filter(|it| it.walk().iter().any(|it| matches!(it, Expr::Name(_))))?;
        let query = Select::of([expr.clone()]).on_table(&root.name);
        let compiled = self.wording().compile(&query).ok()?;
        let meaning = match compiled.columns.first()?.model.kind {
            ColumnType::Boolean if !expr.aggregates() => Definiens::Set(expr.to_string()),
            ColumnType::Number if expr.aggregates() => Definiens::Measure(typed.text.to_owned()),
            ColumnType::Number => Definiens::Measure(compiled.formula()?),
            _ => return None,
        };
        Some(Definition { table: root.name.clone(), word: word.to_owned(), meaning })
    }

    /// The columns that the parser's readings use come first, and then those that the word could abbreviate.
    pub(crate) fn meanings(&self, word: &str, typed: Typed, guesses: &[Request]) -> Vec<Entry> {
        let (guessed, own) = (Vec::from_iter(guesses.iter().map(Request::to_string)), fold(word));
        let mut fields = self.fields(typed.text);
        fields.sort_by_cached_key(|field| {
            let (name, mut letters) = (fold(&field.at.column), own.chars());
            let is_short_for = name.chars().all(|it| letters.any(|own| own == it));
            (!guessed.iter().any(|it| it.contains(&field.at.column)), !is_short_for)
        });
        let entry = |label, at: &ColumnRef, meaning| {
            Entry::new(
                label,
                Action::Learn(Definition {
                    table: at.table.clone(),
                    word: word.to_owned(),
                    meaning,
                }),
            )
        };
        let columns = fields.iter().map(|it| {
            entry(
                self.figure_text(it.name.clone()),
                &it.at,
                Definiens::Column(it.at.column.clone()),
            )
        });
        let cells = fields
            .iter()
            .filter(|it| !it.model.is_unique || !typed.text.is_empty())
            .flat_map(|field| {
                field.values(typed).into_iter().map(|value| {
                    let test = Expr::column(&field.at.column).holds(&value);
                    entry(
                        self.test_text(field.name.clone().holds(&value)),
                        &field.at,
                        Definiens::Set(test.to_string()),
                    )
                })
            });
        let written = self
            .define(word, typed)
            .map(|it| Entry::new(typed.text.to_owned(), Action::Learn(it)).typed());
        columns.chain(cells).chain(written).collect()
    }
}
