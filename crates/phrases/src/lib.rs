//! The page's words in five languages. English is the key, and what shows where a phrase is missing.

use std::collections::HashMap;
use std::sync::LazyLock;

use asktab_protocol::Language;

/// Lists are translated an item at a time, each one level deeper.
const MAX_DEPTH: usize = 24;

type Phrases = HashMap<String, HashMap<Language, String>>;

fn read(text: &str) -> Phrases {
    toml::from_str(text).expect("the phrases are valid TOML")
}

static INTERFACE: LazyLock<Phrases> = LazyLock::new(|| read(include_str!("../interface.toml")));

static PROSE: LazyLock<Phrases> = LazyLock::new(|| read(include_str!("../prose.toml")));

/// The wordiest first, since it is the most particular.
static MESSAGES: LazyLock<Vec<(String, HashMap<Language, String>)>> = LazyLock::new(|| {
    let mut all = Vec::from_iter(read(include_str!("../messages.toml")));
    all.sort_by_cached_key(|(key, _)| {
        (usize::MAX - Template::new(key).words.concat().len(), key.clone())
    });
    all
});

/// One of the page's own phrases.
pub fn phrase(language: Language, english: &'static str) -> &'static str {
    look_up(&INTERFACE, language, english)
}

/// A phrase of a report, or of an answer from texts.
pub fn prose(language: Language, english: &'static str) -> &'static str {
    look_up(&PROSE, language, english)
}

fn look_up(
    phrases: &'static LazyLock<Phrases>,
    language: Language,
    english: &'static str,
) -> &'static str {
    let found = (language != Language::English).then(|| phrases.get(english)?.get(&language));
    found.flatten().map_or(english, String::as_str)
}

/// Puts `values` in place of `{0}`, `{1}` and so on. Braces within a value stay as they are.
pub fn fill(template: &str, values: &[&str]) -> String {
    let Template { words, slots } = Template::new(template);
    let filled = slots
        .iter()
        .zip(&words[1..])
        .flat_map(|(slot, after)| [values.get(slot.number).copied().unwrap_or(""), *after]);
    [words[0]].into_iter().chain(filled).collect()
}

/// A message from the reader, the guard, the engine or a model's client. They speak English, as the
/// command line does, so a message is recognised by its wording.
pub fn message(language: Language, english: &str) -> String {
    match language {
        Language::English => english.to_owned(),
        _ => translate(language, english, MAX_DEPTH),
    }
}

fn translate(language: Language, english: &str, depth: usize) -> String {
    let translated = MESSAGES.iter().filter(|_| depth > 0).find_map(|(key, translations)| {
        let template = Template::new(key);
        let values =
            template.slots.iter().zip(template.captures(english)?).map(|(slot, value)| match slot
                .is_message
            {
                true => translate(language, value, depth - 1),
                false => value.to_owned(),
            });
        let values: Vec<String> = values.collect();
        Some(fill(translations.get(&language)?, &Vec::from_iter(values.iter().map(String::as_str))))
    });
    translated.unwrap_or_else(|| english.to_owned())
}

/// Words with slots between them.
struct Template<'a> {
    words: Vec<&'a str>,
    slots: Vec<Slot>,
}

struct Slot {
    number: usize,
    /// Written `{0!}`: what stands there is a message too.
    is_message: bool,
}

impl<'a> Template<'a> {
    fn new(text: &'a str) -> Self {
        let (mut words, mut slots, mut start) = (Vec::new(), Vec::new(), 0);
        for (at, _) in text.match_indices('{') {
            if let [digit @ b'0'..=b'9', rest @ ..] = &text.as_bytes()[at + 1..]
                && (rest.starts_with(b"}") || rest.starts_with(b"!}"))
            {
                let is_message = rest[0] == b'!';
                words.push(&text[start..at]);
                slots.push(Slot { number: usize::from(digit - b'0'), is_message });
                start = at + 3 + usize::from(is_message);
            }
        }
        words.push(&text[start..]);
        Self { words, slots }
    }

    /// What stands in each slot, the earlier ones taking as little as they can.
    fn captures<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        let [first, between @ .., last] = &self.words[..] else {
            return (text == self.words[0]).then(Vec::new);
        };
        let (mut rest, mut values) = (text.strip_prefix(first)?.strip_suffix(last)?, Vec::new());
        for word in between {
            let (value, after) = rest.split_once(word)?;
            values.push(value);
            rest = after;
        }
        values.push(rest);
        Some(values)
    }
}
