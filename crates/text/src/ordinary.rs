//! The ordinary words of each language, as against names, codes and addresses.
//!
//! Places are left out, since they are names.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use asktab_protocol::Language;

use crate::dictionary::{is_common_value, is_thing};
use crate::{Word, is_ideograph, words};

/// What `*` can stand for, in letters.
const LONGEST_ENDING: usize = 7;

/// What an ordinary word is used for, from the least telling to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// "was", «на», 的.
    Grammar,
    /// Of queries and accounts: "avg", "YoY", "how long".
    Term,
    /// Often a whole cell: "cancelled", "tea".
    Value,
    Everyday,
}

#[derive(Default)]
struct Vocabulary {
    /// Folded. Everyday words are also under their stems.
    usages: HashMap<String, Usage>,
    /// Everyday words that take any ending.
    openings: HashSet<String>,
}

static VOCABULARIES: LazyLock<HashMap<Language, Vocabulary>> =
    LazyLock::new(|| Language::ALL.into_iter().map(|it| (it, Vocabulary::of(it))).collect());

impl Vocabulary {
    fn of(language: Language) -> Self {
        let list = match language {
            Language::English => include_str!("../lexicon/ordinary/en.txt"),
            Language::Russian => include_str!("../lexicon/ordinary/ru.txt"),
            Language::Kazakh => include_str!("../lexicon/ordinary/kk.txt"),
            Language::Indonesian => include_str!("../lexicon/ordinary/id.txt"),
            Language::Chinese => include_str!("../lexicon/ordinary/zh.txt"),
        };
        let mut vocabulary = Self::default();
        let sections = list.split("\n# ").skip(1);
        for (section, usage) in sections.zip([Usage::Grammar, Usage::Term, Usage::Everyday]) {
            for entry in section.split_whitespace().skip(1) {
                let entry_words = words(entry);
                let folded: String = entry_words.iter().map(|it| it.folded.as_str()).collect();
                if entry.ends_with('*') {
                    vocabulary.openings.insert(folded);
                    continue;
                }
                vocabulary.usages.entry(folded).or_insert(usage);
                if let ([word], Usage::Everyday) = (&entry_words[..], usage) {
                    vocabulary.usages.entry(word.stem.clone()).or_insert(usage);
                }
            }
        }
        vocabulary
    }

    fn has_form_of(&self, word: &Word, language: Language) -> bool {
        let is_listed = |form: &str| self.usages.get(form).is_some_and(|it| *it != Usage::Grammar);
        let mut cuts = word.folded.char_indices().rev().take(LONGEST_ENDING).map(|(at, _)| at);
        word.forms().any(|it| is_listed(&it.folded) || is_listed(&it.stem))
            || self.openings.contains(&word.folded)
            || cuts.any(|end| self.openings.contains(&word.folded[..end]))
            || bases(&word.folded, language)
                .into_iter()
                .any(|it| is_listed(&it) || is_listed(&Word::new(0..0, it).stem))
    }
}

/// What a word may be derived from, by affixes that no stem takes off.
fn bases(folded: &str, language: Language) -> Vec<String> {
    // Each prefix with the letter that it swallows: "menulis" is of "tulis".
    let (prefixes, suffixes, shortest): (&str, &str, usize) = match language {
        Language::English => ("un re", "ly ally ily est iest ness", 3),
        Language::Indonesian => (
            "di ter ber be se ke per pe me mem men meng pem pen peng memper diper keber keter \
             mem:p men:t meng:k meny:s pem:p pen:t peng:k peny:s",
            "kan an i nya kannya annya lah kanlah kah",
            4,
        ),
        _ => return Vec::new(),
    };
    let unprefixed = prefixes.split_whitespace().filter_map(|prefix| {
        let (prefix, swallowed) = prefix.split_once(':').unwrap_or((prefix, ""));
        Some(format!("{swallowed}{}", folded.strip_prefix(prefix)?))
    });
    let mut bases = Vec::new();
    for form in unprefixed.chain([folded.to_owned()]) {
        for suffix in suffixes.split(' ') {
            let Some(base) = form.strip_suffix(suffix) else { continue };
            bases.push(base.to_owned());
            if language == Language::English {
                // "busiest", "largest" and "biggest".
                let undoubled = base.char_indices().last().map_or(base, |(at, _)| &base[..at]);
                let is_doubled = undoubled.ends_with(&base[undoubled.len()..]);
                bases.extend([format!("{base}y"), format!("{base}e")]);
                bases.extend(is_doubled.then(|| undoubled.to_owned()));
            }
        }
        bases.push(form);
    }
    bases.retain(|it| it.len() >= shortest);
    bases
}

/// How `language` uses a word, or a term of several, if it is an ordinary one. Its roots must have
/// been found.
pub fn usage(term: &[Word], language: Language) -> Option<Usage> {
    let vocabulary = &VOCABULARIES[&language];
    let folded: String = term.iter().map(|it| it.folded.as_str()).collect();
    let is_one_word = term.len() == 1 || folded.chars().all(is_ideograph);
    let listed = vocabulary.usages.get(&folded).copied();
    let listed = listed.filter(|it| is_one_word || *it == Usage::Term);
    listed.filter(|it| *it < Usage::Value).or_else(|| match term {
        _ if is_common_value(term) => Some(Usage::Value),
        _ if listed.is_some() || is_thing(term) => Some(Usage::Everyday),
        [word] => vocabulary.has_form_of(word, language).then_some(Usage::Everyday),
        _ => None,
    })
}
