//! Takes off the suffixes that Kazakh and Indonesian pile onto a word.
//!
//! Where a root ends cannot be told without knowing it, so every possible root is kept.

use asktab_protocol::Language;

use crate::fold::is_cyrillic;
use crate::{Word, words};

// Folded, so each also stands for its twin with Kazakh letters.
const CASES: &str = "нын нин дын дин тын тин га ге ка ке на не ны ни ды ди ты ти н да де та те нда \
    нде дан ден тан тен нан нен мен бен пен дагы деги тагы теги ндагы ндеги гы ги кы ки";
const POSSESSIVES: &str = "сы си ы и ымыз имиз мыз миз";
const PLURALS: &str = "лар лер дар дер тар тер";
const VOWELS: &str = "аеиоуыэюя";
const VOICELESS: &str = "кпстфхцчшщбвгд";

/// The words of a text in any language, each with the roots that it may have in its alphabet.
pub fn words_with_roots(text: &str) -> Vec<Word> {
    let mut found = words(text);
    for word in &mut found {
        let is_cyrillic = is_cyrillic(&word.folded);
        word.find_roots(if is_cyrillic { Language::Kazakh } else { Language::Indonesian });
    }
    found
}

impl Word {
    /// Finds the roots of a word of a question in this language.
    pub fn find_roots(&mut self, language: Language) {
        match language {
            Language::Kazakh if is_cyrillic(&self.folded) => {
                self.strip(&[CASES, POSSESSIVES, PLURALS], 2);
            }
            Language::Indonesian => self.strip(&["kah", "nya"], 3),
            _ => {}
        }
    }

    /// Takes the word for Kazakh, in which a Russian stem would join «түсім» with «түсі».
    pub fn unstem(&mut self) {
        if is_cyrillic(&self.folded) {
            self.stem.clone_from(&self.folded);
        }
        self.roots.iter_mut().for_each(Self::unstem);
    }

    /// Finds the roots of a word of a header, which may be in any language but has no case.
    pub fn find_roots_in_name(&mut self) {
        self.strip(&[POSSESSIVES, PLURALS], 3);
    }

    /// Whether the word is nothing but a Kazakh case ending, as after the hyphen of «100-ден».
    pub fn is_case_ending(&self) -> bool {
        CASES.split(' ').any(|ending| ending == self.folded)
    }

    /// `layers` are the kinds of suffix from the outermost in. A word has one of each at most.
    fn strip(&mut self, layers: &[&str], shortest: usize) {
        let mut forms = vec![self.folded.clone()];
        for layer in layers {
            for form in forms.clone() {
                for suffix in layer.split(' ') {
                    let root = form.strip_suffix(suffix);
                    let root =
                        root.filter(|it| it.chars().count() >= shortest && takes(it, suffix));
                    forms.extend(root.map(str::to_owned));
                    forms
                        .extend(root.filter(|_| suffix.starts_with(['ы', 'и'])).and_then(devoiced));
                }
            }
        }
        self.roots.clear();
        for form in forms {
            if self.forms().all(|known| known.folded != form) {
                self.roots.push(Word::new(self.span.clone(), form));
            }
        }
    }
}

/// A suffix's first sound follows the root's last, so «Алматы» is not «алма» with «-ты».
fn takes(root: &str, suffix: &str) -> bool {
    let ends_in = |letters: &str| root.ends_with(|it| letters.contains(it));
    match suffix.chars().next() {
        Some('т' | 'к' | 'п') => ends_in(VOICELESS),
        Some('с') => ends_in(VOWELS),
        Some('н') if suffix.starts_with("нд") || suffix == "н" => ends_in("ыи"),
        Some('н') => ends_in(VOWELS) || ends_in("мн"),
        Some('ы' | 'и') => !ends_in("аеоыэ"),
        _ => true,
    }
}

/// «кітабы» is of «кітап», «көлігі» of «көлік».
fn devoiced(root: &str) -> Option<String> {
    [('б', 'п'), ('г', 'к')]
        .into_iter()
        .find_map(|(voiced, plain)| Some(format!("{}{plain}", root.strip_suffix(voiced)?)))
}
