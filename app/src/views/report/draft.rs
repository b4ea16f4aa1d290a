//! A report while a person edits it. Each change is saved with its card, and can be undone.

use asktab_analyst::Answer;
use asktab_report::{Report, Section};
use leptos::prelude::*;

use crate::card::Card;

#[derive(Clone, Copy)]
pub struct Draft {
    pub report: RwSignal<Report>,
    /// One for each section, so that a section keeps its view when it moves.
    pub keys: RwSignal<Vec<usize>>,
    earlier: RwSignal<Vec<(Report, Vec<usize>)>>,
    card: StoredValue<Card>,
}

impl Draft {
    pub fn of(card: Card) -> Self {
        let report = card.answer().and_then(|it| it.report.clone()).unwrap_or_default();
        Self {
            keys: RwSignal::new((0..report.sections.len()).collect()),
            report: RwSignal::new(report),
            earlier: RwSignal::default(),
            card: StoredValue::new(card),
        }
    }

    pub fn place(self, key: usize) -> Option<usize> {
        self.keys.read().iter().position(|it| *it == key)
    }

    pub fn section(self, key: usize) -> Option<Section> {
        self.report.read().sections.get(self.place(key)?).cloned()
    }

    pub fn retitle(self, title: String, subtitle: String) {
        self.change(|report, _| (report.title, report.subtitle) = (title, subtitle));
    }

    pub fn reword(self, key: usize, title: String, text: String) {
        self.change_at(key, |sections, _, at| {
            (sections[at].title, sections[at].text) = (title, text)
        });
    }

    pub fn shift(self, key: usize, by: isize) {
        self.change_at(key, |sections, keys, at| {
            let other = at.saturating_add_signed(by).min(keys.len() - 1);
            sections.swap(at, other);
            keys.swap(at, other);
        });
    }

    pub fn remove(self, key: usize) {
        if let Some(at) = untrack(|| self.place(key)) {
            self.change(|report, keys| {
                report.remove_section(at);
                keys.remove(at);
            });
        }
    }

    pub fn can_undo(self) -> bool {
        !self.earlier.read().is_empty()
    }

    pub fn undo(self) {
        let last = self.earlier.write().pop();
        if let Some((report, keys)) = last {
            self.set(report, keys);
        }
    }

    fn change_at(self, key: usize, edit: impl FnOnce(&mut Vec<Section>, &mut Vec<usize>, usize)) {
        if let Some(at) = untrack(|| self.place(key)) {
            self.change(|report, keys| edit(&mut report.sections, keys, at));
        }
    }

    fn change(self, edit: impl FnOnce(&mut Report, &mut Vec<usize>)) {
        let (mut report, mut keys) = (self.report.get_untracked(), self.keys.get_untracked());
        self.earlier.write().push((report.clone(), keys.clone()));
        edit(&mut report, &mut keys);
        self.set(report, keys);
    }

    fn set(self, report: Report, keys: Vec<usize>) {
        let card = self.card.get_value();
        let answer = card.answer().unwrap_or_default();
        card.finish(Answer { report: Some(report.clone()), ..(*answer).clone() });
        self.report.set(report);
        self.keys.set(keys);
    }
}
