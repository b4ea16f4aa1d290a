//! "What predicts churn?": finds the column that such a question is about.

use asktab_protocol::{ColumnRef, Language};
use asktab_text::words;

use crate::grammar::Node;
use crate::lexicon::Keyword;
use crate::resolve::{opening, scopes};
use crate::scan::{Lattice, Question};
use crate::schema::Schema;
use crate::texts::cues::{Cue, cues_among};
use crate::{Context, lexicon::Pack};

/// `None` unless the question asks so of one column, and every other word says nothing. A question
/// that asks outright what predicts a column gets it whatever it holds; "what affects" needs a yes or no.
pub fn predicted(text: &str, context: &Context) -> Option<(Language, ColumnRef)> {
    let typed = words(Some(text).filter(|it| opening(it) == *it)?);
    let readings = Language::ALL.map(|it| {
        (
            it,
            cues_among(&typed, it, |cue| {
                [Cue::Predicting, Cue::Affecting, Cue::AboutOutcome].contains(&cue)
            }),
        )
    });
    let (language, cues) =
        readings.into_iter().find(|it| it.1.iter().any(|cue| cue.0 != Cue::AboutOutcome))?;
    let idle = cues_among(&typed, language, |cue| [Cue::Stop, Cue::Speaker].contains(&cue));
    let (schema, question) =
        (Schema::new(context.catalog), Question::in_pack(text, Pack::of(language)));
    let is_in = |at: usize, cues: &[(Cue, std::ops::Range<usize>)]| {
        cues.iter().any(|it| it.1.contains(&question.atoms[at].span.start))
    };
    let mut found = Vec::new();
    for scope in &scopes(&schema) {
        let lattice = Lattice::new(&question, scope, context.matches);
        for edge in lattice.edges.iter().filter(|it| !it.atoms.clone().all(|at| is_in(at, &cues))) {
            let field = match &edge.nodes[..] {
                [Node::Column(field)] => *field,
                [Node::Values(values)] => values.field,
                _ => continue,
            };
            let is_binary = field.column.stats.distinct == Some(2);
            let says_nothing = |at: usize| {
                let is_empty = |nodes: &[Node]| {
                    matches!(nodes, [] | [Node::Key(Keyword::Rows)])
                        || nodes == [Node::Table(scope.table)]
                };
                is_in(at, &cues)
                    || is_in(at, &idle)
                    || lattice.meanings_at(at).any(|it| is_empty(&it.nodes))
            };
            let is_whole =
                question.words.iter().all(|at| edge.atoms.contains(at) || says_nothing(*at));
            let is_wanted = is_binary
                || (cues.iter().any(|it| it.0 == Cue::Predicting)
                    && matches!(edge.nodes[..], [Node::Column(_)]));
            if is_whole && is_wanted && scope.owns(&field.at) {
                found.push((
                    (!is_binary, edge.cost, std::cmp::Reverse(scope.table.row_count)),
                    field.at.clone(),
                ));
            }
        }
    }
    found.into_iter().min().map(|it| (language, it.1))
}
