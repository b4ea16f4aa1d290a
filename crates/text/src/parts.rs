//! Finds the words of a text that stand anywhere in a cell, or nearly do.
//!
//! It reads the cells themselves, so none of the value index's limits holds here.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use asktab_protocol::{ColumnRef, Likeness, ValueMatch, ValuePart};

use crate::sound::{sound, sound_key};
use crate::words::{each_span, folded_word};
use crate::{Word, fold, transliterates, words_with_roots};

/// Of a longer run of words, only the whole is reported.
const LONGEST_INNER_RUN: usize = 8;
/// Bounds the memory that a column of all different words takes.
const MOST_REMEMBERED: usize = 100_000;
/// Fewer letters than this are inside, or one slip from, some word of any large table.
const SHORTEST_NEAR: usize = 4;
const SHORTEST_INSIDE: usize = 5;
const SHORTEST_WITH_TWO_SLIPS: usize = 7;

/// The words of the text that one word of a cell is like, by their numbers in `PartSearch::sought`.
type Likes = Vec<(usize, Likeness)>;

pub struct PartSearch {
    /// Each word of the text, with its number in `sought`.
    typed: Vec<(Range<usize>, usize)>,
    /// The different words of the text.
    sought: Vec<(Word, Spellings)>,
    /// Their numbers, under each key that a form of theirs has.
    filed: HashMap<String, Vec<usize>>,
    /// The places in `typed` where one of them is followed by another.
    pairs: HashMap<(usize, usize), Vec<usize>>,
    is_loose: bool,
    remembered: HashMap<String, Likes>,
    parts: Vec<ValuePart>,
}

/// The cells of one column that hold some words most surely.
struct Holders<'c> {
    likeness: Likeness,
    shortest: &'c str,
    is_whole: bool,
    shared: Option<&'c str>,
    has_rivals: bool,
}

impl<'c> Holders<'c> {
    fn new(cell: &'c str, part: Range<usize>, likeness: Likeness) -> Self {
        let is_whole = likeness != Likeness::Partial && cell.trim().len() == part.len();
        Self { likeness, shortest: cell, is_whole, shared: Some(&cell[part]), has_rivals: false }
    }

    fn join(&mut self, other: Self) {
        if other.likeness < self.likeness {
            *self = other;
        } else if other.likeness == self.likeness && other.shortest != self.shortest {
            self.has_rivals = true;
            self.shared = self.shared.zip(other.shared).and_then(|(own, new)| {
                let (short, long) = if own.len() <= new.len() { (own, new) } else { (new, own) };
                (short == long || fold(long).contains(&fold(short))).then_some(short)
            });
            if other.shortest.len() < self.shortest.len() {
                (self.shortest, self.is_whole) = (other.shortest, other.is_whole);
            }
        }
    }
}

impl PartSearch {
    /// `is_loose` also finds misspelt words and pieces of words, at a cost for each word of `text`.
    pub fn new(text: &str, is_loose: bool) -> Self {
        let (mut typed, mut sought, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut filed = HashMap::<String, Vec<usize>>::new();
        for word in words_with_roots(text) {
            let number = *numbers.entry(word.folded.clone()).or_insert(sought.len());
            typed.push((word.span.clone(), number));
            if number == sought.len() {
                word.forms()
                    .flat_map(keys)
                    .for_each(|it| filed.entry(it).or_default().push(number));
                let spellings = Spellings::of(&word);
                sought.push((word, spellings));
            }
        }
        let mut pairs = HashMap::<_, Vec<usize>>::new();
        for (place, pair) in typed.windows(2).enumerate() {
            pairs.entry((pair[0].1, pair[1].1)).or_default().push(place);
        }
        let (remembered, parts) = Default::default();
        Self { typed, sought, filed, pairs, is_loose, remembered, parts }
    }

    pub fn search(&mut self, column: &ColumnRef, cells: &mut dyn Iterator<Item = &str>) {
        let mut singles = BTreeMap::<usize, Holders>::new();
        let mut runs = BTreeMap::<(usize, usize), Holders>::new();
        // The words of a cell that are like some of the text, each with its place in the cell.
        let mut alike: Vec<(usize, Range<usize>, Likes)> = Vec::new();
        for cell in cells {
            let mut place = 0;
            alike.clear();
            each_span(cell, &mut |span| {
                let likes = self.likes(&cell[span.clone()]);
                if !likes.is_empty() {
                    alike.push((place, span, likes));
                }
                place += 1;
            });
            for (at, (_, span, likes)) in alike.iter().enumerate() {
                for &(number, likeness) in likes {
                    record(&mut singles, number, Holders::new(cell, span.clone(), likeness));
                    for (words, end, likeness) in self.runs_from(&alike, at, number, likeness) {
                        record(&mut runs, words, Holders::new(cell, span.start..end, likeness));
                    }
                }
            }
        }
        let singles = self
            .typed
            .iter()
            .filter_map(|(span, number)| Some((span.clone(), singles.get(number)?)));
        let runs = runs.iter().map(|((first, last), holders)| {
            (self.typed[*first].0.start..self.typed[*last].0.end, holders)
        });
        self.parts.extend(singles.chain(runs).map(|(span, it)| {
            let (column, value) = (column.clone(), it.shortest.to_owned());
            ValuePart {
                found: ValueMatch { span, column, value, likeness: it.likeness },
                is_whole: it.is_whole,
                shared: it.shared.filter(|_| it.likeness != Likeness::Partial).map(str::to_owned),
                has_rivals: it.has_rivals,
            }
        }));
    }

    pub fn into_parts(self) -> Vec<ValuePart> {
        self.parts
    }

    /// The runs of the text that go on as the cell does from `alike[at]`: their first and last
    /// words, where they end in the cell, and how alike they are.
    fn runs_from(
        &self,
        alike: &[(usize, Range<usize>, Likes)],
        at: usize,
        number: usize,
        first: Likeness,
    ) -> Vec<((usize, usize), usize, Likeness)> {
        // How word `typed` of the text is like the cell's word `step` places from this one.
        let like = |step: isize, typed: usize| {
            let (place, span, likes) = alike.get(at.checked_add_signed(step)?)?;
            let wanted = self.typed.get(typed.checked_add_signed(step)?)?.1;
            let likeness = likes.iter().find(|it| it.0 == wanted)?.1;
            (place.abs_diff(alike[at].0) == step.unsigned_abs()).then_some((span.end, likeness))
        };
        let nexts = alike.get(at + 1).into_iter().flat_map(|it| &it.2);
        let mut runs = Vec::new();
        for &start in nexts.filter_map(|next| self.pairs.get(&(number, next.0))).flatten() {
            let most = if like(-1, start).is_some() { LONGEST_INNER_RUN } else { usize::MAX };
            let mut worst = first;
            for (step, (end, likeness)) in
                (1..most).map_while(|step| Some((step, like(step as isize, start)?)))
            {
                worst = worst.max(likeness);
                if step > LONGEST_INNER_RUN {
                    runs.pop();
                }
                runs.push(((start, start + step), end, worst));
            }
        }
        runs
    }

    fn likes(&mut self, written: &str) -> Likes {
        // Codes and serial numbers seldom repeat, and one that is a digit off is another one.
        if written.bytes().any(|it| it.is_ascii_digit()) {
            let folded = folded_word(written);
            let same = self.filed.get(&folded).into_iter().flatten();
            let exact = same.filter(|it| self.sought[**it].0.folded == folded);
            let mut likes = Vec::from_iter(exact.map(|it| (*it, Likeness::Exact)).take(1));
            for letters in written.split(|it: char| it.is_ascii_digit()) {
                if letters.len() >= SHORTEST_INSIDE {
                    likes.extend(self.likes(letters).iter().map(|it| (it.0, Likeness::Partial)));
                }
            }
            return likes;
        }
        if let Some(likes) = self.remembered.get(written) {
            return likes.clone();
        }
        let likes = self.compare(&Word::new(0..0, folded_word(written)));
        if self.remembered.len() < MOST_REMEMBERED {
            self.remembered.insert(written.to_owned(), likes.clone());
        }
        likes
    }

    fn compare(&self, held: &Word) -> Likes {
        let mut likes = BTreeMap::new();
        for &number in keys(held).iter().filter_map(|key| self.filed.get(key)).flatten() {
            let typed = &self.sought[number].0;
            let is_form = |form: &Word| form.stem == held.stem || transliterates(form, held);
            if typed.folded == held.folded {
                likes.insert(number, Likeness::Exact);
            } else if held.folded.chars().count() > 2 && typed.forms().any(is_form) {
                likes.insert(number, Likeness::Inflected);
            }
        }
        if self.is_loose && !held.is_ideograph() {
            let spellings = Spellings::of(held);
            for (number, (_, typed)) in self.sought.iter().enumerate() {
                if let Some(likeness) = typed.nearness(&spellings) {
                    likes.entry(number).or_insert(likeness);
                }
            }
        }
        likes.into_iter().collect()
    }
}

fn record<'c, K: Ord>(all: &mut BTreeMap<K, Holders<'c>>, key: K, new: Holders<'c>) {
    match all.get_mut(&key) {
        Some(known) => known.join(new),
        None => drop(all.insert(key, new)),
    }
}

fn keys(word: &Word) -> [String; 2] {
    [word.stem.clone(), sound_key(&word.folded)]
}

/// A word as it is written, as it sounds in any alphabet, and as its stem sounds.
struct Spellings([Spelling; 3]);

struct Spelling {
    text: String,
    length: usize,
    /// A bit for each letter in it. It rules out most pairs at no cost.
    letters: u64,
}

impl Spellings {
    fn of(word: &Word) -> Self {
        let is_plain = word.folded.chars().all(char::is_alphabetic);
        Self([word.folded.clone(), sound(&word.folded), sound(&word.stem)].map(|text| Spelling {
            length: if is_plain { text.chars().count() } else { 0 },
            letters: text.chars().fold(0, |bits, it| bits | (1 << (it as u32 % 64))),
            text,
        }))
    }

    fn nearness(&self, held: &Self) -> Option<Likeness> {
        let (typed_word, held_word) = (&self.0[0], &held.0[0]);
        let mut pairs = self.0.iter().zip(&held.0);
        if pairs.any(|(typed, held)| typed.is_slip_of(held)) || held_word.is_inside(typed_word) {
            return Some(Likeness::Misspelt);
        }
        let is_start =
            typed_word.length >= SHORTEST_NEAR && held_word.text.starts_with(&typed_word.text);
        (is_start || typed_word.is_inside(held_word)).then_some(Likeness::Partial)
    }
}

impl Spelling {
    fn is_inside(&self, other: &Self) -> bool {
        self.length >= SHORTEST_INSIDE
            && self.letters & !other.letters == 0
            && other.text.contains(&self.text)
    }

    fn is_slip_of(&self, other: &Self) -> bool {
        let (shorter, longer) = (self.length.min(other.length), self.length.max(other.length));
        let slips = 1 + usize::from(shorter >= SHORTEST_WITH_TWO_SLIPS);
        longer >= SHORTEST_NEAR
            && longer - shorter <= slips
            && (self.letters ^ other.letters).count_ones() as usize <= 2 * slips
            && (longer > SHORTEST_NEAR || self.text.chars().next() == other.text.chars().next())
            && strsim::osa_distance(&self.text, &other.text) <= slips
    }
}
