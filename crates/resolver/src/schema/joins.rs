//! Joins that cannot multiply rows: each step goes from a key to the one row that has it.

use asktab_protocol::{Catalog, Link};

const MOST_STEPS: usize = 3;

/// The shortest chain of links from one table to another, unless two are equally short.
pub fn path<'a>(catalog: &'a Catalog, from: &str, to: &str) -> Option<Vec<&'a Link>> {
    if from == to {
        return Some(Vec::new());
    }
    let mut seen = vec![from];
    let mut frontier = vec![(from, Vec::new())];
    for _ in 0..MOST_STEPS {
        let steps: Vec<_> = (frontier.iter())
            .flat_map(|(table, chain)| {
                let links = catalog.links.iter().filter(move |link| link.from.table == *table);
                links
                    .map(move |link| (link.to.table.as_str(), [chain.as_slice(), &[link]].concat()))
            })
            .filter(|(table, _)| !seen.contains(table))
            .collect();
        seen.extend(steps.iter().map(|(table, _)| *table));
        let has_one_way = |table| steps.iter().filter(|step| step.0 == table).count() == 1;
        frontier = steps.iter().filter(|step| has_one_way(step.0)).cloned().collect();
        if let Some((_, chain)) = frontier.iter().find(|(table, _)| *table == to) {
            return Some(chain.clone());
        }
    }
    None
}
