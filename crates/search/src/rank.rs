//! BM25 over several indexes at once, so that their scores can be compared.

use std::collections::HashMap;

use asktab_protocol::{Language, SearchScope, SearchTerm};

use crate::Index;
use crate::thesaurus::related;

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.6;
const SYNONYM_WEIGHT: f32 = 0.6;
const RELATED_WEIGHT: f32 = 0.5;

pub struct Shelf<'a> {
    pub index: &'a Index,
    pub scope: &'a SearchScope,
    /// Which passages pass the scope's filter.
    pub allowed: Option<Vec<bool>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub shelf: usize,
    pub passage: usize,
    pub score: f32,
    pub coverage: f32,
}

/// Where a term stands in one index.
struct Occurrences {
    /// A passage, the term's weighted count there, and the weight of its surest form.
    found: Vec<(u32, f32, f32)>,
}

impl Occurrences {
    fn of(term: &SearchTerm, index: &Index, language: Language) -> Self {
        let mut forms = Vec::new();
        for (token, place) in [&term.token].into_iter().chain(&term.synonyms).zip(0..) {
            let own = if place == 0 { 1.0 } else { SYNONYM_WEIGHT };
            match term.is_required {
                true => forms.extend(index.exactly(token).map(|it| (it, 1.0))),
                false => forms.extend(
                    index.forms(token, language).into_iter().map(|(it, weight)| (it, weight * own)),
                ),
            }
        }
        for word in related(&term.token, language).filter(|_| !term.is_required) {
            let same_stem = index.forms(&word, language).into_iter().filter(|it| it.1 == 1.0);
            forms.extend(same_stem.map(|(it, _)| (it, RELATED_WEIGHT)));
        }
        // A synonym may be a form of the word itself, and must not count twice.
        forms.sort_by(|a, b| a.0.as_ptr().cmp(&b.0.as_ptr()).then(b.1.total_cmp(&a.1)));
        forms.dedup_by_key(|it| it.0.as_ptr());
        let mut all: Vec<(u32, f32)> = forms
            .iter()
            .flat_map(|(passages, weight)| passages.iter().map(|it| (*it, *weight)))
            .collect();
        all.sort_by_key(|it| it.0);
        let summed = |same: &[(u32, f32)]| {
            let weights = || same.iter().map(|it| it.1);
            (same[0].0, weights().sum(), weights().fold(0.0, f32::max))
        };
        Self { found: all.chunk_by(|a, b| a.0 == b.0).map(summed).collect() }
    }
}

/// The best passages first.
pub fn rank(shelves: &[Shelf], language: Language, limit: usize) -> Vec<Hit> {
    let occurrences: Vec<Vec<Occurrences>> = (shelves.iter())
        .map(|it| {
            it.scope.terms.iter().map(|term| Occurrences::of(term, it.index, language)).collect()
        })
        .collect();
    let mut holders = HashMap::<&str, f32>::new();
    for (shelf, each) in shelves.iter().zip(&occurrences) {
        for (term, occurrences) in shelf.scope.terms.iter().zip(each) {
            *holders.entry(&term.token).or_default() += occurrences.found.len() as f32;
        }
    }
    let passages = shelves.iter().map(|it| it.index.lengths.len()).sum::<usize>() as f32;
    let importance = |term: &SearchTerm| {
        // A word that no passage holds is no rarer than one that a single passage does.
        let held = holders[term.token.as_str()].max(1.0);
        term.weight * (1.0 + (passages - held + 0.5).max(0.0) / (held + 0.5)).ln()
    };
    let mut hits = Vec::new();
    for (place, (shelf, each)) in shelves.iter().zip(&occurrences).enumerate() {
        let SearchScope { terms, keeps_all, .. } = shelf.scope;
        let mut scored = shelf.scored(place, each, &importance);
        if terms.is_empty() {
            scored = shelf.sampled(place, limit);
        } else if *keeps_all && scored.len() < limit && terms.iter().all(|it| !it.is_required) {
            let others = shelf
                .sampled(place, limit)
                .into_iter()
                .filter(|new| scored.iter().all(|it| it.passage != new.passage));
            scored.extend(Vec::from_iter(others.map(|it| Hit { score: 0.0, coverage: 0.0, ..it })));
        }
        hits.extend(scored);
    }
    let best_first = |a: &Hit, b: &Hit| {
        b.score.total_cmp(&a.score).then((a.shelf, a.passage).cmp(&(b.shelf, b.passage)))
    };
    if hits.len() > limit {
        hits.select_nth_unstable_by(limit, best_first);
        hits.truncate(limit);
    }
    hits.sort_by(best_first);
    hits
}

impl Shelf<'_> {
    fn allows(&self, passage: usize) -> bool {
        self.index.lengths[passage] > 0 && self.allowed.as_ref().is_none_or(|it| it[passage])
    }

    fn sampled(&self, shelf: usize, limit: usize) -> Vec<Hit> {
        let all: Vec<usize> = (0..self.index.lengths.len()).filter(|it| self.allows(*it)).collect();
        let count = limit.min(all.len());
        let place = |nth: usize| (nth as u64 * all.len() as u64 / count as u64) as usize;
        let hit = |nth| Hit {
            shelf,
            passage: all[place(nth)],
            score: self.scope.boost / 2.0,
            coverage: 1.0,
        };
        (0..count).map(hit).collect()
    }

    /// Scores are shares of the scope's own terms, since a filter takes some words from a table's.
    fn scored(
        &self,
        shelf: usize,
        each: &[Occurrences],
        importance: &dyn Fn(&SearchTerm) -> f32,
    ) -> Vec<Hit> {
        let (lengths, terms) = (&self.index.lengths, &self.scope.terms);
        let usual =
            lengths.iter().map(|it| u64::from(*it)).sum::<u64>() as f32 / lengths.len() as f32;
        let whole: f32 = terms.iter().map(importance).sum();
        let mut tallies = vec![(0.0, 0.0, 0); lengths.len()];
        for (term, occurrences) in terms.iter().zip(each) {
            let share = importance(term) / whole;
            for &(passage, count, sureness) in &occurrences.found {
                let size =
                    1.0 - LENGTH_EFFECT + LENGTH_EFFECT * lengths[passage as usize] as f32 / usual;
                let (score, coverage, required) = &mut tallies[passage as usize];
                *score += share * count * (SATURATION + 1.0) / (count + SATURATION * size);
                *coverage += share * sureness;
                *required += usize::from(term.is_required);
            }
        }
        let required = terms.iter().filter(|it| it.is_required).count();
        let found = tallies.into_iter().enumerate().filter(|(passage, (score, _, held))| {
            *score > 0.0 && *held == required && self.allows(*passage)
        });
        found
            .map(|(passage, (score, coverage, _))| Hit {
                shelf,
                passage,
                score: score * self.scope.boost,
                coverage,
            })
            .collect()
    }
}
