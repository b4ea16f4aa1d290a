//! Nearly every table has an id and a name, so these words belong to the table named beside them.

use super::{Edge, Scanner};
use crate::grammar::Node;
use crate::lexicon::Keyword;
use crate::schema::concepts_named;

/// Drops the other tables' meanings of "id" and "name" in "the id and name of each customer".
pub(super) fn drop_others_labels(
    edges: &mut Vec<Edge>,
    tables: &[Edge],
    keywords: &[Edge],
    scanner: &Scanner,
) {
    let all = edges.clone();
    edges.retain(|edge| {
        let [Node::Column(field)] = edge.nodes[..] else { return true };
        let concepts = concepts_named(&scanner.question.atoms[edge.atoms.clone()]);
        if !concepts.iter().any(|it| ["id", "name"].contains(it)) {
            return true;
        }
        let Some(owner) = owner(edge, tables, keywords) else {
            return !concepts.contains(&"id") || scanner.scope.owns(&field.at);
        };
        let is_owners = |other: &Edge| {
            other.atoms == edge.atoms
                && matches!(other.nodes[..], [Node::Column(it)] if it.at.table == owner)
        };
        field.at.table == owner || !all.iter().any(is_owners)
    });
}

/// The table just before the word, or else the next one, unless that is only counted.
fn owner<'a>(word: &Edge, tables: &[Edge<'a>], keywords: &[Edge]) -> Option<&'a str> {
    let is_counted = |table: &&Edge| {
        let between = word.atoms.end..table.atoms.start;
        keywords.iter().any(|it| {
            between.contains(&it.atoms.start)
                && matches!(
                    it.nodes[..],
                    [Node::Key(Keyword::Count | Keyword::Most | Keyword::Fewest)]
                )
        })
    };
    let before = tables.iter().find(|it| it.atoms.end == word.atoms.start);
    let after = tables.iter().filter(|it| it.atoms.start >= word.atoms.end);
    let after = after.min_by_key(|it| it.atoms.start).filter(|it| !is_counted(it));
    match before.or(after)?.nodes[..] {
        [Node::Table(table)] => Some(&table.name),
        _ => None,
    }
}
