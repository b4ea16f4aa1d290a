//! Finds the words that ask for an analysis, and leaves the question without them.

use std::ops::Range;

use asktab_protocol::{Likeness, ValueMatch};

use crate::grammar::Node;
use crate::intent::Grain;
use crate::lexicon::{Cue, Keyword, Pack};
use crate::resolve::scopes;
use crate::scan::{Lattice, Question};
use crate::schema::{Role, Schema};
use crate::{Context, Resolution, resolve};

pub(super) struct Cued {
    pub pack: &'static Pack,
    /// `Why`, `Unusual` or `Forecast`.
    pub kind: Cue,
    /// Whether the question says that it rose, or else that it fell.
    pub premise: Option<bool>,
    pub is_range: bool,
    /// Whether a period is named as the one to compare with.
    pub names_base: bool,
    /// "The next 3 months".
    pub ahead: Option<(u32, Grain)>,
    pub names_figure: bool,
    /// With spaces where the cues were, so that the other words keep their places.
    pub rest: String,
}

/// The longest cue at each place, from the start on. Cues of the same words all count.
fn cues_in(question: &Question) -> Vec<(Cue, Range<usize>)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < question.atoms.len() {
        let here: Vec<_> = question.pack.cues_at(&question.atoms[at..]).collect();
        let longest = here.iter().map(|(_, length)| *length).max().unwrap_or(1);
        found.extend(
            here.into_iter().filter(|it| it.1 == longest).map(|(cue, _)| (cue, at..at + longest)),
        );
        at += longest;
    }
    found
}

fn triggers(cue: Cue) -> bool {
    cue <= Cue::Forecast
}

fn length_of(cue: Cue) -> Option<(u32, Grain)> {
    match cue {
        Cue::Fortnight => Some((14, Grain::Day)),
        Cue::HalfYear => Some((6, Grain::Month)),
        Cue::WholeYear => Some((1, Grain::Year)),
        _ => None,
    }
}

impl Cued {
    pub fn find(text: &str, schema: &Schema, context: &Context) -> Option<Self> {
        let likely = Question::new(text, context.matches, context.catalog).pack.language;
        let readings = Pack::all()
            .iter()
            .map(|pack| Question::in_pack(text, pack))
            .map(|it| (cues_in(&it), it));
        let triggered = readings
            .filter(|(cues, _)| cues.iter().any(|(cue, _)| triggers(*cue) || *cue == Cue::Next));
        let (mut cues, question) =
            triggered.max_by_key(|(cues, it)| (it.pack.language == likely, cues.len()))?;

        let scopes = scopes(schema);
        let lattices: Vec<_> =
            scopes.iter().map(|it| Lattice::new(&question, it, context.matches)).collect();
        let edges = |at: usize| lattices.iter().flat_map(move |it| it.meanings_at(at));
        // A column called "Forecast", or a status "Declined", is no cue. Nor is part of a longer name.
        let bytes = |atoms: &Range<usize>| {
            question.atoms[atoms.start].span.start..question.atoms[atoms.end - 1].span.end
        };
        let is_data = |atoms: &Range<usize>| {
            let (typed, own) = (asktab_text::fold(question.typed(atoms.clone())), bytes(atoms));
            let is_value = |it: &ValueMatch| {
                it.likeness == Likeness::Exact
                    && it.span.start <= own.start
                    && own.end <= it.span.end
            };
            context.matches.iter().any(is_value)
                || schema.fields.iter().any(|it| asktab_text::fold(&it.at.column) == typed)
        };
        let is_part = |atoms: &Range<usize>| {
            edges(atoms.start).any(|edge| {
                let is_wider = edge.atoms.len() > atoms.len() && edge.atoms.end >= atoms.end;
                let is_change = edge.nodes.len() > 1 && edge.nodes[0] == Node::Key(Keyword::Change);
                is_wider
                    && (is_change
                        || matches!(
                            edge.nodes[..],
                            [Node::Column(_) | Node::Figure(_) | Node::Values(_)]
                        ))
            })
        };
        cues.retain(|(_, atoms)| !is_data(atoms) && !is_part(atoms));
        let has = |cues: &[(Cue, _)], wanted: Cue| cues.iter().any(|(cue, _)| *cue == wanted);
        let named = [Cue::Unusual, Cue::Why, Cue::Forecast].into_iter().find(|it| has(&cues, *it));
        let kind = named.unwrap_or(Cue::Forecast);
        // "Why was March unusually low" asks why.
        let has_direction = has(&cues, Cue::Fall) != has(&cues, Cue::Rise);
        let kind = if has(&cues, Cue::Why) && has_direction { Cue::Why } else { kind };

        let is_cue = |at: &usize| {
            cues.iter().any(|(cue, atoms)| {
                *cue != Cue::Range && length_of(*cue).is_none() && atoms.contains(at)
            })
        };
        let node_at = |at: usize, wanted: fn(&Node) -> bool| {
            let single = edges(at).filter(|it| {
                it.atoms.start == at && matches!(&it.nodes[..], [node] if wanted(node))
            });
            single.max_by_key(|it| it.atoms.len()).map(|it| (it.nodes[0].clone(), it.atoms.clone()))
        };
        let unit_at = |at: usize| match node_at(
            at,
            |it| matches!(it, Node::Unit(grain) if grain.is_calendar()),
        )? {
            (Node::Unit(grain), atoms) => Some((grain, atoms)),
            _ => None,
        };
        let is_filler = |at: usize| edges(at).any(|it| it.nodes.is_empty());
        let length_at = |at: usize| {
            let Some((Node::Number(count), number)) =
                node_at(at, |it| matches!(it, Node::Number(1.0..=999.0)))
            else {
                let (grain, unit) = unit_at(at)?;
                let is_beside = |next: &Range<usize>| {
                    next.start == unit.end
                        || next.end == at
                        || (next.end + 1 == at && is_filler(next.end))
                };
                return cues
                    .iter()
                    .any(|(cue, it)| *cue == Cue::Next && is_beside(it))
                    .then_some(((1, grain), unit));
            };
            let is_skipped = is_filler(number.end) || is_cue(&number.end);
            let (grain, unit) =
                unit_at(number.end).or_else(|| unit_at(number.end + 1).filter(|_| is_skipped))?;
            // "8月" is August, unless it comes next.
            let is_month = question.pack.numbered_months
                && grain == Grain::Month
                && unit.len() == 1
                && unit.start == number.end;
            (!is_month || has(&cues, Cue::Next)).then_some(((count as u32, grain), at..unit.end))
        };
        let worded = cues.iter().find_map(|(cue, atoms)| Some((length_of(*cue)?, atoms.clone())));
        let length = (0..question.atoms.len())
            .find_map(length_at)
            .or(worded)
            .filter(|_| kind == Cue::Forecast);
        // "Next month" alone asks for a forecast only where the data has no such month to show.
        if named.is_none()
            && (length.is_none()
                || !has(&cues, Cue::Next)
                || !matches!(resolve(text, context), Resolution::Declined(_)))
        {
            return None;
        }
        let is_taken = |at: &usize| {
            let is_idle = |cue: &Cue| match cue {
                Cue::Next => length.is_none(),
                Cue::Than => kind != Cue::Why,
                other => *other == Cue::Range || length_of(*other).is_some(),
            };
            cues.iter().any(|(cue, atoms)| atoms.contains(at) && !is_idle(cue))
                || length.as_ref().is_some_and(|it| it.1.contains(at))
        };
        let mut rest = text.to_owned();
        for span in
            (0..question.atoms.len()).filter(is_taken).map(|at| question.atoms[at].span.clone())
        {
            rest.replace_range(span.clone(), &" ".repeat(span.len()));
        }
        // Two periods with a comma between are read as a list of both.
        for (_, atoms) in cues.iter().filter(|it| it.0 == Cue::Than && kind == Cue::Why) {
            let start = bytes(atoms).start;
            rest.replace_range(start..=start, ",");
        }
        let is_figure = |node: &Node| match node {
            Node::Column(field) => field.role.is_measure() || field.role == Role::Identifier,
            Node::Figure(_) | Node::Table(_) | Node::Hint(_) | Node::Key(Keyword::Count) => true,
            _ => false,
        };
        let mut kept = (0..question.atoms.len()).filter(|at| !is_taken(at) && !is_filler(*at));
        Some(Self {
            pack: question.pack,
            kind,
            premise: has_direction.then(|| has(&cues, Cue::Rise)),
            is_range: has(&cues, Cue::Range),
            names_base: has(&cues, Cue::Than),
            ahead: length.as_ref().map(|it| it.0),
            names_figure: kept.any(|at| edges(at).any(|edge| edge.nodes.iter().any(is_figure))),
            rest,
        })
    }
}
