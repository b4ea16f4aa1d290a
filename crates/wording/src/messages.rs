//! Each language's templates, by id. The head of `messages/en.toml` explains their form.

use std::collections::HashMap;
use std::sync::OnceLock;

use asktab_protocol::{ColumnType, Language, Value};
use asktab_text::format_value;

use crate::nouns::{capitalised, lowered};

type Sections = HashMap<String, HashMap<String, String>>;

fn sections(language: Language) -> &'static Sections {
    static READ: [OnceLock<Sections>; Language::ALL.len()] = [const { OnceLock::new() }; _];
    let text = match language {
        Language::English => include_str!("../messages/en.toml"),
        Language::Russian => include_str!("../messages/ru.toml"),
        Language::Kazakh => include_str!("../messages/kk.toml"),
        Language::Indonesian => include_str!("../messages/id.toml"),
        Language::Chinese => include_str!("../messages/zh.toml"),
    };
    READ[language as usize].get_or_init(|| toml::from_str(text).expect("the messages are valid"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Leaves nothing out, so that close requests read differently.
    Full,
    /// For headers and sentences.
    Short,
}

#[derive(Debug, Clone, Copy)]
pub struct Messages {
    pub language: Language,
    pub style: Style,
}

impl Messages {
    pub fn full(language: Language) -> Self {
        Self { language, style: Style::Full }
    }

    pub fn is_short(self) -> bool {
        self.style == Style::Short
    }

    fn template(self, id: &str) -> &str {
        let find = |section: &str, key: &str| sections(self.language).get(section)?.get(key);
        let short = find("short", id).filter(|_| self.is_short());
        let found = short.or_else(|| id.split_once('.').and_then(|(it, key)| find(it, key)));
        debug_assert!(found.is_some(), "there is no message {id}");
        found.map_or(id, String::as_str)
    }

    pub fn say(self, id: &str, values: &[&str]) -> String {
        self.fill(self.template(id), values)
    }

    /// Whether the message adds nothing to its value, as rounding adds nothing to a header.
    pub fn is_silent(self, id: &str) -> bool {
        self.template(id) == "{0}"
    }

    /// The form of the message that agrees with the count.
    pub fn count(self, id: &str, count: u64) -> String {
        let form = match (self.language, count % 10, count % 100) {
            (Language::Russian, _, 11..=14) => 2,
            (Language::Russian, 1, _) => 0,
            (Language::Russian, 2..=4, _) => 1,
            (Language::Russian, ..) => 2,
            _ => usize::from(count != 1),
        };
        let template = self.template(id).split('|').take(form + 1).last().unwrap_or_default();
        let count = format_value(&Value::Int(count as i64), ColumnType::Number, self.language);
        self.fill(template, &[&count])
    }

    /// A message that is a list of words.
    pub fn words(self, id: &str) -> impl Iterator<Item = &str> {
        self.template(id).split(',').map(str::trim).filter(|it| !it.is_empty())
    }

    /// "a, b and c", where `last` is the message that joins the last two.
    pub fn list(self, last: &str, items: impl IntoIterator<Item = String>) -> String {
        let mut items = Vec::from_iter(items);
        let end = items.pop().unwrap_or_default();
        if items.is_empty() { end } else { self.say(last, &[&self.join("join.item", items), &end]) }
    }

    pub fn join(self, id: &str, items: impl IntoIterator<Item = String>) -> String {
        items.into_iter().reduce(|all, next| self.say(id, &[&all, &next])).unwrap_or_default()
    }

    /// Braces within a value stay as they are.
    fn fill(self, template: &str, values: &[&str]) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let slot = piece.split_once('}').and_then(|(slot, rest)| {
                let (number, case) = slot.split_once(':').unwrap_or((slot, ""));
                Some((values.get(number.parse::<usize>().ok()?)?, case, rest))
            });
            match slot {
                Some((value, "lower", rest)) if self.is_short() => text += &(lowered(value) + rest),
                Some((value, "capital", rest)) => text += &(capitalised(value) + rest),
                Some((value, _, rest)) => text.extend([*value, rest]),
                None => text.extend(["{", piece]),
            }
        }
        text
    }
}
