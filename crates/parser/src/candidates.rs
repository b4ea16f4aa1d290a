//! Keeps the hypotheses that compile.

use std::ops::Range;

use asktab_query::{Request, Task, compile};

use crate::input::{Item, Target};
use crate::{Fit, Hypothesis, Input, NONE, Tables, Token, tokens_of};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Candidates {
    /// The likeliest first.
    pub requests: Vec<Candidate>,
    /// The probability that the tables cannot answer the question.
    pub unanswerable: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub request: Request,
    /// The network's own, and not calibrated.
    pub probability: f32,
}

impl Tables<'_> {
    pub fn candidates(&self, hypotheses: &[Hypothesis]) -> Candidates {
        let mut found = Candidates::default();
        for &Hypothesis { ref text, probability } in hypotheses {
            if text == NONE {
                found.unanswerable = probability;
            } else if let Some(request) = text.parse().ok().filter(|it| self.compiles(it)) {
                match found.requests.iter_mut().find(|it| it.request == request) {
                    Some(same) => same.probability += probability,
                    None => found.requests.push(Candidate { request, probability }),
                }
            }
        }
        found.requests.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        found
    }

    /// A reconciliation's query only names its two tables.
    pub fn compiles(&self, request: &Request) -> bool {
        request.task == Task::Reconcile || compile(&request.query, self.model, self.today).is_ok()
    }

    /// How much of the question a request leaves without a use, and how much of it has no word.
    pub fn fit(&self, request: &Request, input: &Input) -> Fit {
        let tokens = tokens_of(request, self, input).unwrap_or_default();
        let items = tokens.iter().filter_map(|token| match token {
            Token::Item(place) => Some(&input.items[*place]),
            _ => None,
        });
        let quoted = tokens.iter().filter_map(|token| match token {
            Token::Quotation(span) => Some(span),
            _ => None,
        });
        let used = items.clone().flat_map(|it| &it.links).map(|it| &it.0).chain(quoted);
        let used = Vec::from_iter(used);
        let unused = |ways: &[&str]| {
            let links = input.items.iter().flat_map(|it| &it.links);
            let spans = links.filter(|it| ways.contains(&it.1.as_str())).map(|it| &it.0);
            let is_free = |span: &&Range<usize>| {
                used.iter().all(|it| it.end <= span.start || span.end <= it.start)
            };
            // A keyword such as "one" or "total" may also be a number, a cell or a header.
            let is_keyword = |span: &&Range<usize>| {
                input.tags.iter().any(|it| it.0 == **span && !is_form(&it.1))
            };
            spans.filter(is_free).any(|it| !is_keyword(&it))
        };
        let is_guessed = |item: &&Item| {
            matches!(item.target, Target::Column { .. } | Target::Cell { .. })
                && item.links.is_empty()
                && !item.features.iter().any(|it| it.starts_with("was in"))
        };
        Fit {
            drops_value: unused(&["spells", "Exact cell", "Inflected cell"]),
            drops_column: unused(&["says name"]),
            guesses: items.filter(is_guessed).count(),
            length: tokens.len(),
        }
    }
}

/// Whether a tag only tells how a stretch is written.
fn is_form(tag: &str) -> bool {
    tag == "capital" || tag == "quoted" || tag.starts_with("month ")
}
