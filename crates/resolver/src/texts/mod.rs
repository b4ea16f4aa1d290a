//! Questions about texts: the signs that route one, and what to search for.

pub(crate) mod cues;
pub(crate) mod filters;
mod securities;
mod terms;

use std::ops::Range;

use asktab_protocol::{Catalog, Language};
use asktab_text::{Word, fold, words};

pub use self::cues::Cue;
pub use self::filters::{RowFilter, row_filter};
pub use self::securities::{Security, named_security};
use crate::grammar::Node;
use crate::resolve::{opening, scopes};
use crate::scan::{Lattice, Question};
use crate::schema::Schema;
use crate::{Context, language_of, language_of_headers};

/// A question, or one of its two requests.
#[derive(Debug, Clone)]
pub struct Request {
    /// With spaces in place of the rest of the question, so that its words keep their places.
    pub text: String,
    pub language: Language,
    words: Vec<Word>,
    cues: Vec<(Cue, Range<usize>)>,
    /// Where it names a column of numbers, or a figure that is made of them.
    figures: Vec<Range<usize>>,
    /// Where it names a table, a column or a value, or holds a number or a date.
    fitting: Vec<Range<usize>>,
}

impl Request {
    pub fn new(text: &str, context: &Context) -> Self {
        let (text, schema) = (opening(text), Schema::new(context.catalog));
        let (typed, question) =
            (words(text), Question::new(text, context.matches, context.catalog));
        let (mut figures, mut fitting) = (Vec::new(), Vec::new());
        for scope in &scopes(&schema) {
            let lattice = Lattice::new(&question, scope, context.matches);
            let is_figure = |node: &Node| {
                matches!(node, Node::Figure(_))
                    || matches!(node, Node::Column(it) if it.role.is_measure())
            };
            let fits =
                |node: &Node| !matches!(node, Node::Key(_) | Node::Behind(_) | Node::Quoted(_));
            for (spans, test) in
                [(&mut figures, is_figure as fn(&Node) -> bool), (&mut fitting, fits)]
            {
                let named = (0..question.atoms.len())
                    .filter(|at| lattice.meanings_at(*at).any(|it| it.nodes.iter().any(test)));
                spans.extend(named.map(|at| question.atoms[at].span.clone()));
            }
        }
        let language = language(text, &typed, context);
        Self {
            text: text.to_owned(),
            language,
            cues: cues::cues_in(&typed, language),
            words: typed,
            figures,
            fitting,
        }
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.cues.iter().any(|it| it.0 == cue)
    }

    pub fn names_figure(&self) -> bool {
        !self.figures.is_empty()
    }

    /// The share of its own words, those that are no cue, that mean something in the tables.
    pub fn fit(&self) -> f32 {
        let own = Vec::from_iter(
            self.words
                .iter()
                .map(|it| it.span.start)
                .filter(|at| self.cues.iter().all(|it| !it.1.contains(at))),
        );
        own.iter().filter(|at| self.fitting.iter().any(|it| it.contains(at))).count() as f32
            / own.len().max(1) as f32
    }

    /// "Days when over 900 were sold".
    pub fn compares_figure(&self) -> bool {
        self.has(Cue::Comparing)
            && self.names_figure()
            && self.text.contains(|it: char| it.is_ascii_digit())
    }

    /// Whether it holds the whole name of a document or table.
    pub fn names(&self, source: &str) -> bool {
        let name = words(source);
        !name.is_empty()
            && self
                .words
                .windows(name.len())
                .any(|own| own.iter().zip(&name).all(|(a, b)| a.agrees(b)))
    }

    /// Each way to cut it in two, at punctuation first and then at joining words.
    pub fn halves(&self) -> Vec<[Self; 2]> {
        let gaps = self.words.windows(2).map(|pair| pair[0].span.end..pair[1].span.start);
        let is_pause = |gap: &Range<usize>| {
            let between = &self.text[gap.clone()];
            between.contains(['?', ';', '？', '；', '，', '。', '—', '+'])
                || between.contains(", ")
                || between.contains(". ")
        };
        let joints = self.cues.iter().filter(|it| it.0 == Cue::Joining).map(|it| it.1.clone());
        let cuts = gaps.filter(is_pause).chain(joints);
        let halves = cuts.map(|cut| [self.part(0..cut.start), self.part(cut.end..self.text.len())]);
        halves.filter(|pair| pair.iter().all(|it| !it.words.is_empty())).collect()
    }

    fn part(&self, mut span: Range<usize>) -> Self {
        let opening = self.cues.iter().find(|it| it.1.start >= span.start);
        if let Some((Cue::Joining, joint)) = opening.filter(|it| {
            words(&self.text[span.start..it.1.start]).is_empty() && it.1.end <= span.end
        }) {
            span.start = joint.end;
        }
        let is_inside = |it: &Range<usize>| span.start <= it.start && it.end <= span.end;
        Self {
            text: " ".repeat(span.start) + &self.text[span.clone()],
            language: self.language,
            words: self.words.iter().filter(|it| is_inside(&it.span)).cloned().collect(),
            cues: self.cues.iter().filter(|it| is_inside(&it.1)).cloned().collect(),
            figures: self.figures.iter().filter(|it| is_inside(it)).cloned().collect(),
            fitting: self.fitting.clone(),
        }
    }
}

/// The resolver's grammar knows few words of such a question, and bare keywords have none.
fn language(text: &str, typed: &[Word], context: &Context) -> Language {
    let likely = language_of(text, context);
    let [usual, rarer] = match likely {
        Language::English | Language::Indonesian => [Language::English, Language::Indonesian],
        Language::Russian | Language::Kazakh
            if fold(text) == text.to_lowercase().replace('ё', "е") =>
        {
            [Language::Russian, Language::Kazakh]
        }
        Language::Russian | Language::Kazakh => return Language::Kazakh,
        Language::Chinese => return likely,
    };
    let cues = |language| cues::cues_in(typed, language).len();
    match cues(rarer).cmp(&cues(usual)) {
        std::cmp::Ordering::Greater => rarer,
        std::cmp::Ordering::Less => usual,
        _ if language_of_headers(context.catalog) == rarer => rarer,
        _ => likely,
    }
}

/// Whether there is anything to search.
pub fn has_texts(catalog: &Catalog) -> bool {
    !catalog.documents.is_empty() || catalog.tables.iter().any(|table| table.has_prose())
}
