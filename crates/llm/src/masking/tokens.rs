//! What each word of a text is, before any cell is looked at.

use std::collections::HashSet;
use std::ops::Range;

use asktab_protocol::{Catalog, Language};
use asktab_resolver::known_phrases;
use asktab_text::{
    LONGEST_TERM, Sense, Usage, Word, is_cyrillic, senses, split_at_capitals, usage, words,
    words_with_roots,
};

/// From the least likely to be a cell to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// "was", «на», 是.
    Grammar,
    /// What questions are built of: "average", "March", a header's word in any language.
    Keyword,
    /// Often a whole cell: "cancelled".
    Value,
    Everyday,
    Number,
    Unknown,
}

pub(super) struct Token {
    pub word: Word,
    pub class: Class,
    /// Whether a table or a column has it in its name, which is sent anyway.
    pub is_header: bool,
    pub has_capital: bool,
    /// Whether it has capitals that no sentence gives it.
    pub stands_out: bool,
}

pub(super) struct Tokens {
    pub all: Vec<Token>,
    /// Whole names of tables and columns, as bytes of the text.
    pub headers: Vec<Range<usize>>,
    /// Keywords of several words, such as "at least" and 最高.
    pub phrases: Vec<Range<usize>>,
}

/// The words of the tables' and columns' names, and of their units.
pub(super) struct Headers {
    names: HashSet<Vec<String>>,
    longest: usize,
    /// Stems, and pairs of Chinese characters.
    words: HashSet<String>,
    senses: HashSet<Sense>,
}

impl Headers {
    pub fn new(catalog: &Catalog) -> Self {
        let (names, words, senses) = Default::default();
        let mut headers = Self { names, longest: 0, words, senses };
        for table in &catalog.tables {
            headers.add(&table.name);
            for column in &table.columns {
                [&column.name].into_iter().chain(&column.unit).for_each(|it| headers.add(it));
            }
        }
        headers
    }

    fn add(&mut self, name: &str) {
        for name in [words(name), words(&split_at_capitals(name))] {
            self.longest = self.longest.max(name.len());
            self.names.insert(name.iter().map(|it| it.folded.clone()).collect());
            for word in name.iter().filter(|it| !it.is_ideograph()) {
                self.words.insert(word.stem.clone());
                self.senses.extend(senses(std::slice::from_ref(word)));
            }
            self.words.extend(name.windows(2).filter_map(ideograph_pair));
        }
    }
}

fn ideograph_pair(pair: &[Word]) -> Option<String> {
    pair.iter().all(Word::is_ideograph).then(|| pair.iter().map(|it| it.folded.as_str()).collect())
}

impl Tokens {
    pub fn new(text: &str, headers: &Headers) -> Self {
        let typed = words_with_roots(text);
        let bytes = |it: Range<usize>| typed[it.start].span.start..typed[it.end - 1].span.end;
        let (classes, phrases) = classes(text, &typed);
        let mut all = Vec::new();
        for (word, class) in typed.iter().zip(classes) {
            let is_header = word.forms().any(|it| headers.words.contains(&it.stem));
            let senses = senses(std::slice::from_ref(word));
            let is_keyword = is_header || senses.iter().any(|it| headers.senses.contains(it));
            let class = match class {
                _ if word.folded.chars().all(char::is_numeric) => Class::Number,
                _ if is_keyword => class.min(Class::Keyword),
                _ => class,
            };
            let has_capital = text[word.span.clone()].contains(char::is_uppercase);
            all.push(Token {
                word: word.clone(),
                class,
                is_header,
                has_capital,
                stands_out: false,
            });
        }
        let mut whole_names = Vec::new();
        for start in 0..typed.len() {
            let mut name = Vec::new();
            for (end, word) in typed.iter().enumerate().skip(start).take(headers.longest.max(2)) {
                name.push(word.folded.clone());
                let is_whole = headers.names.contains(&name);
                let pair = ideograph_pair(&typed[start..=end]).filter(|_| name.len() == 2);
                if is_whole || pair.is_some_and(|it| headers.words.contains(&it)) {
                    for token in &mut all[start..=end] {
                        (token.class, token.is_header) = (token.class.min(Class::Keyword), true);
                    }
                }
                whole_names.extend(is_whole.then(|| bytes(start..end + 1)));
            }
        }
        mark_capitals(text, &mut all);
        Self { all, headers: whole_names, phrases: phrases.into_iter().map(bytes).collect() }
    }

    /// The places of the words that a stretch of the text touches.
    pub fn places(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.all.partition_point(|it| it.word.span.end <= span.start);
        start..self.all.partition_point(|it| it.word.span.start < span.end).max(start)
    }

    pub fn within(&self, span: &Range<usize>) -> &[Token] {
        &self.all[self.places(span)]
    }
}

fn mark_capitals(text: &str, tokens: &mut [Token]) {
    let on_one_line =
        |a: &Token, b: &Token| !text[a.word.span.end..b.word.span.start].contains('\n');
    for line in tokens.chunk_by_mut(on_one_line) {
        let is_lower = |it: &Token| text[it.word.span.clone()].starts_with(char::is_lowercase);
        // Capitals say nothing where every word has them.
        if line.iter().filter(|it| it.has_capital).count() > 2 && !line.iter().any(is_lower) {
            continue;
        }
        for (place, token) in line.iter_mut().enumerate() {
            let (before, written) =
                (&text[..token.word.span.start], &text[token.word.span.clone()]);
            let opens = place == 0 || before.trim_end().ends_with(['.', '?', '!', '。', '？']);
            let is_pronoun = written.split(['\'', '’']).next() == Some("I");
            token.stands_out =
                !is_pronoun && written.chars().skip(opens.into()).any(char::is_uppercase);
        }
    }
}

/// Each word's class, and the keywords of several words.
fn classes(text: &str, typed: &[Word]) -> (Vec<Class>, Vec<Range<usize>>) {
    let (mut classes, mut phrases) = classes_in(typed, Language::Chinese);
    for (usual, other) in
        [(Language::English, Language::Indonesian), (Language::Russian, Language::Kazakh)]
    {
        // "dan" is grammar only in Indonesian, and in English a name. People who write Kazakh or
        // Indonesian mix in the other language of their alphabet, and not the other way round.
        let readings = [usual, other].map(|it| classes_in(typed, it));
        let [usual_fit, other_fit] = readings.each_ref().map(|(classes, _)| {
            classes.iter().map(|it| Class::Unknown as usize - *it as usize).sum::<usize>()
        });
        let has_own_letters =
            other == Language::Kazakh && text.contains(|it| "әғқңөұүһі".contains(it));
        let count = 1 + usize::from(other_fit > usual_fit || has_own_letters);
        for (found, more) in readings.into_iter().take(count) {
            classes.iter_mut().zip(found).for_each(|(class, it)| *class = it.min(*class));
            phrases.extend(more);
        }
    }
    (classes, phrases)
}

fn classes_in(typed: &[Word], language: Language) -> (Vec<Class>, Vec<Range<usize>>) {
    let is_written_so = |word: &Word| match language {
        Language::Chinese => word.is_ideograph(),
        Language::Russian | Language::Kazakh => is_cyrillic(&word.folded),
        Language::English | Language::Indonesian => word.folded.is_ascii(),
    };
    let (mut classes, mut phrases) = (vec![Class::Unknown; typed.len()], Vec::new());
    if !typed.iter().any(is_written_so) {
        return (classes, phrases);
    }
    let mut typed = typed.to_vec();
    for word in &mut typed {
        word.roots.clear();
        word.find_roots(language);
        if language == Language::Kazakh {
            word.unstem();
        }
    }
    for start in (0..typed.len()).filter(|at| is_written_so(&typed[*at])) {
        let rest = &typed[start..];
        let listed = (1..=rest.len().min(LONGEST_TERM)).filter_map(|length| {
            let class = match usage(&rest[..length], language)? {
                Usage::Grammar => Class::Grammar,
                Usage::Term => Class::Keyword,
                Usage::Value => Class::Value,
                Usage::Everyday => Class::Everyday,
            };
            Some((length, class))
        });
        let known = known_phrases(rest, language).into_iter();
        let known = known
            .map(|it| (it.length, if it.is_keyword { Class::Keyword } else { Class::Everyday }));
        for (length, class) in listed.chain(known) {
            let places = start..start + length;
            classes[places.clone()].iter_mut().for_each(|it| *it = class.min(*it));
            phrases.extend((length > 1 && class == Class::Keyword).then_some(places));
        }
    }
    (classes, phrases)
}
