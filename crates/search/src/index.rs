//! The words of one document or table, and the passages that each stands in.

use std::cell::OnceCell;
use std::collections::HashMap;

use asktab_protocol::Language;
use asktab_text::each_token;

use crate::stem::{kin_letters, language_for, stem};

const KIN_WEIGHT: f32 = 0.6;

/// Words are kept as written and stemmed at need, so one index serves questions in any language.
#[derive(Default)]
pub struct Index {
    places: HashMap<Box<str>, u32>,
    /// For each word, a passage for each time that it occurs, in order.
    postings: Vec<Vec<u32>>,
    pub(crate) lengths: Vec<u32>,
    /// For each language: the words' stems with their places, sorted.
    stems: [OnceCell<Vec<(String, u32)>>; Language::ALL.len()],
}

impl Index {
    /// Adds the next passage, which may come in pieces.
    pub fn add<'a>(&mut self, pieces: impl IntoIterator<Item = &'a str>) {
        let (passage, mut length) = (self.lengths.len() as u32, 0);
        for piece in pieces {
            each_token(piece, &mut |token| {
                let place = self.places.get(token).copied().unwrap_or_else(|| {
                    self.places.insert(token.into(), self.postings.len() as u32);
                    self.postings.push(Vec::new());
                    self.postings.len() as u32 - 1
                });
                self.postings[place as usize].push(passage);
                length += 1;
            });
        }
        self.lengths.push(length);
        self.stems = Default::default();
    }

    pub(crate) fn exactly(&self, token: &str) -> Option<&[u32]> {
        Some(&self.postings[*self.places.get(token)? as usize])
    }

    /// The postings of each form of the token, with how surely it is one.
    pub(crate) fn forms(&self, token: &str, wanted: Language) -> Vec<(&[u32], f32)> {
        let language = language_for(token, wanted);
        if language == Language::Chinese || token.starts_with(char::is_numeric) {
            return Vec::from_iter(self.exactly(token).map(|found| (found, 1.0)));
        }
        let (own, stems) = (stem(token, language), self.stems_in(language));
        let least = kin_letters(language);
        let opening: String = own.chars().take(least).collect();
        let start = stems.partition_point(|(stem, _)| *stem < opening);
        let alike = stems[start..].iter().take_while(|(stem, _)| stem.starts_with(&opening));
        let weighed = |(stem, place): &(String, u32)| {
            let shared = own.chars().zip(stem.chars()).take_while(|(a, b)| a == b).count();
            let is_kin =
                shared >= least && shared + 1 >= own.chars().count().min(stem.chars().count());
            let weight = if *stem == own { Some(1.0) } else { is_kin.then_some(KIN_WEIGHT) };
            Some((&self.postings[*place as usize][..], weight?))
        };
        alike.filter_map(weighed).collect()
    }

    fn stems_in(&self, language: Language) -> &[(String, u32)] {
        self.stems[language as usize].get_or_init(|| {
            let own =
                self.places.iter().filter(|(word, _)| language_for(word, language) == language);
            let mut stems = Vec::from_iter(own.map(|(word, place)| (stem(word, language), *place)));
            stems.sort_unstable();
            stems
        })
    }
}
