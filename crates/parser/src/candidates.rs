//! Keeps the hypotheses that compile.

use std::ops::Range;

use asktab_query::{Expr, Request, Select, Task, compile};
use asktab_semantic::Operator;

use crate::input::Target;
use crate::{Fit, Hypothesis, Input, NONE, Tables, Token, tokens_of};

const PICKING: [&str; 6] = ["where", "having", "top", "bottom", "first", "last"];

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
            } else if let Some(request) =
                text.parse().ok().filter(|it| !stutters(it) && self.compiles(it))
            {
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
        let is_free = |span: &Range<usize>| {
            used.iter().all(|it| it.end <= span.start || span.end <= it.start)
        };
        // A keyword such as "one" or "total" may also be a number, a cell or a header.
        let keywords = || input.tags.iter().filter(|it| !is_form(&it.1)).map(|it| &it.0);
        let links = input.items.iter().flat_map(|it| &it.links);
        let dropped = links.filter(|(span, _)| is_free(span) && keywords().all(|it| it != span));
        let new = items.clone().filter(|it| !it.was_used());
        let Select { filter, having, cut, .. } = &request.query.select;
        let picks_rows = filter.is_some() || having.is_some() || cut.is_some();
        let guessed = |is_kind: fn(&Target) -> bool| {
            new.clone().filter(|it| it.links.is_empty() && is_kind(&it.target)).count()
        };
        Fit {
            dropped: dropped.map(|it| it.1.clone()).collect(),
            guesses: [
                guessed(|it| matches!(it, Target::Column { .. })),
                guessed(|it| matches!(it, Target::Cell { .. })),
            ],
            length: tokens.len(),
            ignores_denial: input.tags.iter().any(|it| ["Not", "Except"].contains(&it.1.as_str()))
                && !has_test(request),
            inherits: items.clone().any(|it| it.links.is_empty() && it.was_used()),
            forgets: !picks_rows
                && input.items.iter().any(|it| {
                    PICKING.iter().any(|clause| {
                        it.features.iter().any(|it| it.strip_prefix("in ") == Some(clause))
                    })
                }),
        }
    }
}

fn has_test(request: &Request) -> bool {
    let Select { items, by, filter, having, .. } = &request.query.select;
    let is_test = |part: &Expr| match part {
        Expr::Call(call) => call.filter.is_some(),
        _ => matches!(
            part,
            Expr::Compare(..) | Expr::In(..) | Expr::IsBlank(_) | Expr::Not(_) | Expr::Has(..)
        ),
    };
    filter.is_some()
        || having.is_some()
        || !request.query.steps.is_empty()
        || items.iter().chain(by).flat_map(|it| it.expr.walk()).any(is_test)
}

/// Whether it has one thing twice where two are due, as in `corr(x, x)`. No question means that.
fn stutters(request: &Request) -> bool {
    let repeats = |all: Vec<&Expr>| (1..all.len()).any(|at| all[..at].contains(&all[at]));
    let Select { items, by, filter, having, .. } = &request.query.select;
    let outputs = Vec::from_iter(by.iter().chain(items).map(|it| &it.expr));
    let mut parts = outputs.iter().copied().chain(filter).chain(having).flat_map(Expr::walk);
    let has_twins = parts.any(|it| match it {
        Expr::Call(call) => repeats(call.arguments.iter().collect()),
        Expr::Between(_) | Expr::Arithmetic(Operator::Times, _) => false,
        _ => repeats(it.parts()),
    });
    has_twins || repeats(outputs)
}

/// Whether a tag only tells how a stretch is written.
fn is_form(tag: &str) -> bool {
    tag == "capital" || tag == "quoted" || tag.starts_with("month ")
}
