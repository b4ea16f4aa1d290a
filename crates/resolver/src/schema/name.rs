//! Reads the name of a column or table: its words, and the concepts in them.

use std::cmp::Reverse;
use std::ops::Range;

use asktab_protocol::Language;
use asktab_text::{Sense, Term, Word, senses, split_at_capitals, terms, words};

use crate::lexicon::{CONCEPTS, Concept, Keyword, Pack};

/// Longer headers are sentences; their first words serve.
const MOST_WORDS: usize = 24;

pub struct Name {
    /// The ways to say the whole name: as written, split at capitals, and without its brackets.
    pub spellings: Vec<Vec<Word>>,
    /// The name split at capitals and without its brackets.
    pub words: Vec<Word>,
    pub terms: Vec<Term>,
    /// The words that are left without "id", "name" or "total": "Customer" of "Customer ID".
    pub core: Range<usize>,
    /// The concepts that the name, or its core, is a word for.
    pub concepts: Vec<Concept>,
    /// Every concept in the name, with its words, the main one first.
    pub mentions: Vec<(Concept, Range<usize>)>,
    pack: &'static Pack,
}

impl std::fmt::Debug for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.concepts.fmt(formatter)
    }
}

impl Name {
    pub fn new(text: &str) -> Self {
        let text = &text.replace('№', " номер ");
        let split = split_at_capitals(text);
        let unbracketed =
            split.split(['(', '[', '（', ',']).next().filter(|it| !words(it).is_empty());
        let mut spellings: Vec<_> = [text, &split, unbracketed.unwrap_or(&split)].map(words).into();
        spellings.iter_mut().for_each(|spelling| spelling.truncate(MOST_WORDS));
        // The currency of `amount_usd` says no more than that of "Amount (USD)".
        let is_currency =
            |word: &Word| Pack::all().iter().any(|it| it.means(&word.folded, Keyword::Currency));
        if spellings[2].len() > 1 {
            spellings[2].pop_if(|word| is_currency(word));
        }
        let mut words: Vec<_> = spellings[2].iter().flat_map(split_compound).collect();
        spellings.dedup();
        let pack = language_of(text, &words);
        if pack.language == Language::Kazakh {
            words.iter_mut().for_each(Word::find_roots_in_name);
            words.iter_mut().chain(spellings.iter_mut().flatten()).for_each(Word::unstem);
        }
        let terms = terms(&words, meanings);
        let mut mentions: Vec<_> = terms.iter().flat_map(|it| mentions(&words, it, pack)).collect();
        // "Subtotal after discount" is no discount.
        let qualifies = |word: &Word| {
            [Keyword::After, Keyword::Before].iter().any(|it| pack.means(&word.folded, *it))
        };
        if let Some(at) = words.iter().skip(1).position(qualifies) {
            mentions.retain(|it| it.1.start <= at);
        }
        if !pack.head_first {
            mentions.reverse();
        }
        let is_affix = |term: &Term| {
            let concepts = concepts_named(&words[term.words.clone()]);
            concepts.iter().any(|it| ["id", "name", "total", "flag"].contains(it))
        };
        let core = match &terms[..] {
            [_, .., last] if is_affix(last) => 0..last.words.start,
            [first, _, ..] if is_affix(first) && mentions.iter().all(|it| it.0 != "count") => {
                first.words.end..words.len()
            }
            _ => 0..words.len(),
        };
        let readings = [&words[..], &words[core.clone()]];
        let mut concepts = (readings.map(concepts_named).into_iter())
            .chain(readings.map(|it| concepts_in_english(it, |whole| whole)))
            .find(|concepts| !concepts.is_empty())
            .unwrap_or_default();
        let is_total = |(concept, _): &(Concept, _)| *concept == "total";
        let is_only = |concept| !concepts.is_empty() && concepts.iter().all(|it| *it == concept);
        let is_total_of_receipt = words.len() == 2
            && concepts_named(&words[..1]).contains(&"receipt")
            && concepts_named(&words[1..]).contains(&"total");
        if is_total_of_receipt {
            mentions.insert(0, ("amount", 0..2));
        }
        if is_only("total")
            || is_total_of_receipt
            || (is_only("price") && mentions.iter().any(is_total))
        {
            concepts = vec!["amount"];
        }
        // "Cost Amount" and «Себестоимость отгрузки» are the cost.
        let idle = ["amount", "total", "actual", "receipt", "shipment"];
        let mut telling = mentions.iter().filter(|it| !idle.contains(&it.0));
        if let (Some((concept, _)), None) = (telling.next(), telling.next())
            && terms.len() == mentions.len()
            && terms.len() > 1
            && ["revenue", "cost", "expense", "profit", "discount", "tax"].contains(concept)
        {
            concepts = vec![concept];
            mentions.iter_mut().filter(|it| it.0 == "amount").for_each(|it| it.0 = "charge");
        }
        Self { spellings, words, terms, core, concepts, mentions, pack }
    }

    /// Without the words that only say that it is a table: `cars_data`, `dim_store`.
    pub fn of_table(text: &str) -> Self {
        const IDLE: [&str; 9] =
            ["data", "list", "info", "table", "tbl", "ref", "dim", "fact", "export"];
        let mut name = Self::new(text);
        let split = split_at_capitals(text);
        let telling = words(&split).into_iter().filter(|word| !IDLE.contains(&&*word.folded));
        let telling: Vec<_> = telling.map(|word| &split[word.span]).collect();
        if !telling.is_empty() && telling.len() < name.words.len() && text.is_ascii() {
            let spellings = name.spellings;
            name = Self::new(&telling.join(" "));
            name.spellings.extend(spellings);
        }
        // In Indonesian "sales" is also a salesperson, but such a table holds sales.
        if name.is("sale") {
            name.concepts.retain(|it| *it != "occupation");
        }
        name
    }

    pub fn language(&self) -> Language {
        self.pack.language
    }

    pub fn is(&self, concept: &str) -> bool {
        self.concepts.contains(&concept)
    }

    pub fn mentions(&self, concept: &str) -> bool {
        self.mentions.iter().any(|(mentioned, _)| *mentioned == concept)
    }

    pub fn head(&self) -> Option<Concept> {
        self.mentions.first().map(|(concept, _)| *concept)
    }

    /// The place of the word that the others describe.
    pub fn main_word(&self) -> usize {
        if self.pack.head_first { self.core.start } else { self.core.end.saturating_sub(1) }
    }

    /// What is left without the name of its table: "age" of `pet_age` in `pets`.
    pub fn without(&self, table: &Self) -> Option<&[Word]> {
        let (start, rest) = self.words.split_at_checked(table.words.len())?;
        let repeats = start.iter().zip(&table.words).all(|(own, other)| own.agrees(other));
        (repeats && !start.is_empty() && !rest.is_empty()).then_some(rest)
    }

    pub fn looks_plural(&self) -> bool {
        self.words.last().is_some_and(|word| self.pack.looks_plural(word))
    }

    /// Whether both name the same thing, in whatever languages.
    pub fn shares_subject(&self, other: &Self) -> bool {
        let subject = |name: &'_ Self| {
            let term = name.terms.iter().find(|it| it.words.contains(&name.main_word()))?;
            Some((name.words[term.words.clone()].to_vec(), term.senses.clone()))
        };
        subject(self).zip(subject(other)).is_some_and(|((own, senses), (others, rivals))| {
            senses.iter().any(|it| rivals.contains(it))
                || (own.len() == others.len() && own.iter().zip(&others).all(|(a, b)| a.agrees(b)))
        })
    }
}

/// The concepts that the words name in any language.
pub fn concepts_named(noun: &[Word]) -> Vec<Concept> {
    let mut concepts = Vec::new();
    for concept in Pack::all().iter().flat_map(|pack| pack.concepts_named(noun)) {
        if !concepts.contains(concept) {
            concepts.push(*concept);
        }
    }
    concepts
}

/// All that the words can mean. Those of a loose concept get a sense that no others share.
pub fn meanings(term: &[Word]) -> Vec<Sense> {
    let concepts = concepts_named(term).into_iter();
    concepts.map(|it| if CONCEPTS.is_loose(it) { "" } else { it }).chain(senses(term)).collect()
}

/// The concepts of some of the words of a term's first English translation.
fn concepts_in_english(term: &[Word], part: fn(&[Word]) -> &[Word]) -> Vec<Concept> {
    let english = |sense: &Sense| words(sense.split([',', '|']).next().unwrap_or_default());
    let concepts = |it: Vec<Word>| Pack::of(Language::English).concepts_named(part(&it));
    senses(term).iter().map(english).flat_map(concepts).copied().take(1).collect()
}

fn mentions(words: &[Word], term: &Term, pack: &'static Pack) -> Vec<(Concept, Range<usize>)> {
    let concept = |span: Range<usize>| {
        let own = pack.concepts_named(&words[span.clone()]).first().copied();
        own.or_else(|| concepts_named(&words[span.clone()]).first().copied()).map(|it| (it, span))
    };
    let whole = concept(term.words.clone());
    let each = term.words.clone().filter(|at| term.words.len() > 1 && !words[*at].is_ideograph());
    let mut found: Vec<_> = each.filter_map(|at| concept(at..at + 1)).collect();
    if found.is_empty()
        && whole.is_none()
        && term.senses.is_empty()
        && words[term.words.start].is_ideograph()
    {
        found.extend(concept(term.words.end - 1..term.words.end));
    }
    // The whole term is to come first, and the mentions of a name that ends in its head are reversed.
    if let Some(whole) = whole {
        found.insert(if pack.head_first { 0 } else { found.len() }, whole);
    }
    if found.is_empty() {
        let heads =
            concepts_in_english(&words[term.words.clone()], |it| &it[it.len().max(1) - 1..]);
        found.extend(heads.into_iter().map(|concept| (concept, term.words.clone())));
    }
    found
}

fn language_of(text: &str, words: &[Word]) -> &'static Pack {
    let lower = text.to_lowercase();
    let fit = |pack: &&'static Pack| {
        let mut rooted = words.to_vec();
        rooted.iter_mut().for_each(|word| word.find_roots(pack.language));
        let is_known = |term: &&[Word]| !pack.concepts_named(term).is_empty();
        (
            lower.chars().filter(|it| pack.writes(*it)).map(char::len_utf8).sum::<usize>(),
            lower.contains(|it| pack.own_letters.contains(it)),
            rooted.chunks(1).chain(rooted.windows(2)).chain([&rooted[..]]).filter(is_known).count(),
        )
    };
    Pack::all().iter().min_by_key(|pack| Reverse(fit(pack))).unwrap_or(&Pack::all()[0])
}

/// `countryname` as its two words.
fn split_compound(word: &Word) -> Vec<Word> {
    let is_known = |word: &Word| !meanings(std::slice::from_ref(word)).is_empty();
    if !word.folded.is_ascii() || word.folded.len() > 24 || is_known(word) {
        return vec![word.clone()];
    }
    let halves = |at| {
        let (first, second) = word.folded.split_at(at);
        [first, second].map(|half| Word::new(word.span.clone(), half.to_owned()))
    };
    let is_split = |halves: &[Word; 2]| {
        halves.iter().all(is_known) && (halves[1].folded.len() > 3 || halves[1].folded == "id")
    };
    (3..word.folded.len()).map(halves).find(is_split).map_or(vec![word.clone()], Vec::from)
}
