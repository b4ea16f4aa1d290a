//! What the network is given: a question, and every thing that a request could point at.

mod columns;
mod earlier;
mod literals;
mod wording;

use std::ops::Range;

use asktab_protocol::{Catalog, ColumnRef, ValueMatch};
use asktab_query::Request;
use asktab_resolver::{Meant, MentionFinder};
use asktab_semantic::SemanticModel;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

/// Tags, features, links and relations are named by text, and the weights list the names that they
/// know. So a name that is added or dropped here needs no new weights.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub(crate) text: String,
    /// What some stretches of the text are, whatever the tables.
    pub(crate) tags: Vec<(Range<usize>, String)>,
    pub(crate) items: Vec<Item>,
    /// From one item to another.
    pub(crate) relations: Vec<(usize, usize, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub target: Target,
    /// The words that the encoder reads for it.
    pub label: String,
    /// A few of a column's cells, which tell what it holds where its header does not.
    pub sample: String,
    pub features: Vec<String>,
    /// The stretches of the question that may mean it, and how.
    pub links: Vec<(Range<usize>, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Target {
    Table(String),
    Column {
        at: ColumnRef,
        /// Whether another table has a column of this name.
        is_shared: bool,
    },
    /// It may only follow its column, which is the item at this place.
    Cell {
        column: usize,
        value: String,
    },
    /// A number, a period or a text, in the text form.
    Literal(String),
    /// A token of the last request. It is read, and never pointed at.
    Earlier,
}

/// The loaded tables, ready for many questions.
pub struct Tables<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) model: &'a SemanticModel,
    pub(crate) today: NaiveDate,
    finder: MentionFinder<'a>,
}

impl<'a> Tables<'a> {
    pub fn new(catalog: &'a Catalog, model: &'a SemanticModel, today: NaiveDate) -> Self {
        Self { catalog, model, today, finder: MentionFinder::new(catalog) }
    }

    /// `matches` are the cells that the value index finds in the text.
    pub fn input(&self, text: &str, matches: &[ValueMatch], last: Option<&Request>) -> Input {
        let mentions = self.finder.find(text, matches);
        let mut input = Input { text: text.to_owned(), ..Input::default() };
        for mention in &mentions {
            let tag = match &mention.meaning {
                Meant::Keyword(name) => name.clone(),
                Meant::Ordinal(number) => format!("ordinal {}", number.min(&6)),
                Meant::Number(number) if [0.0, 1.0, 2.0].contains(number) => format!("is {number}"),
                Meant::Month(month) => format!("month {month}"),
                Meant::Quoted => "quoted".to_owned(),
                _ => continue,
            };
            input.tags.push((mention.span.clone(), tag));
        }
        let words = asktab_text::words(text).into_iter().skip(1);
        let names = words.filter(|it| text[it.span.clone()].starts_with(char::is_uppercase));
        input.tags.extend(names.map(|it| (it.span, "capital".to_owned())));
        columns::add(&mut input, self, &mentions, matches, last);
        literals::add(&mut input, self, &mentions, last);
        if let Some(last) = last {
            earlier::add(&mut input, self, last);
        }
        input
    }
}

impl Input {
    pub(crate) fn find(&self, target: &Target) -> Option<usize> {
        self.items.iter().position(|it| it.target == *target)
    }

    pub(crate) fn column(&self, wanted: &ColumnRef) -> Option<usize> {
        let is_it = |it: &Item| matches!(&it.target, Target::Column { at, .. } if at == wanted);
        self.items.iter().position(is_it)
    }

    /// Gives the place of the item, which may be there already.
    fn add(&mut self, target: Target, label: &str, kind: &str) -> usize {
        self.find(&target).filter(|_| target != Target::Earlier).unwrap_or_else(|| {
            let (label, features) = (label.to_owned(), vec![kind.to_owned()]);
            let (sample, links) = Default::default();
            self.items.push(Item { target, label, sample, features, links });
            self.items.len() - 1
        })
    }

    fn add_cell(&mut self, column: usize, value: &str) -> usize {
        let count = self.items.len();
        let cell = self.add(Target::Cell { column, value: value.to_owned() }, value, "cell");
        if cell == count {
            self.relate(cell, column, "cell of");
        }
        cell
    }

    fn mark(&mut self, item: usize, feature: impl Into<String>) {
        self.items[item].features.push(feature.into());
    }

    fn link(&mut self, item: usize, span: &Range<usize>, how: &str) {
        self.items[item].links.push((span.clone(), how.to_owned()));
    }

    fn relate(&mut self, from: usize, to: usize, how: &str) {
        self.relations.push((from, to, how.to_owned()));
    }
}
