//! The ways from one table to another, and whether they multiply rows.

use asktab_protocol::{Catalog, ColumnRef, Link};

use crate::SemanticModel;

const MOST_STEPS: usize = 3;
/// A route that also goes against links may cross two tables of pairs.
const MOST_HOPS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cardinality {
    ManyToOne,
    OneToOne,
    OneToMany,
}

/// A link, taken in either direction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hop {
    pub from: ColumnRef,
    pub to: ColumnRef,
    pub cardinality: Cardinality,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoRoute {
    Unlinked,
    /// Two are equally short.
    Ambiguous,
}

impl Hop {
    /// Whether a row on the near side can meet several on the far side.
    pub fn fans_out(&self) -> bool {
        self.cardinality == Cardinality::OneToMany
    }

    pub fn reversed(&self) -> Self {
        let cardinality = match self.cardinality {
            Cardinality::ManyToOne => Cardinality::OneToMany,
            Cardinality::OneToOne => Cardinality::OneToOne,
            Cardinality::OneToMany => Cardinality::ManyToOne,
        };
        Self { from: self.to.clone(), to: self.from.clone(), cardinality }
    }
}

impl SemanticModel {
    /// Each link in its own direction.
    pub fn hops(&self) -> impl Iterator<Item = Hop> {
        self.links.iter().map(|Link { from, to }| {
            let column = self.table(&from.table).and_then(|it| it.column(&from.column));
            let cardinality = match column.is_some_and(|it| it.is_unique) {
                true => Cardinality::OneToOne,
                false => Cardinality::ManyToOne,
            };
            Hop { from: from.clone(), to: to.clone(), cardinality }
        })
    }

    /// The shortest chain of look-ups or, where there is none, the shortest chain of any hops.
    pub fn route(&self, from: &str, to: &str) -> Result<Vec<Hop>, NoRoute> {
        let onward = Vec::from_iter(self.hops());
        let back = onward.iter().map(Hop::reversed).filter(|it| !onward.contains(it));
        let all = Vec::from_iter(onward.iter().cloned().chain(back));
        let search = |hops: &[Hop], most| {
            let found = shortest(hops, |it| [&it.from, &it.to], [from, to], most)?;
            Ok(found.into_iter().cloned().collect())
        };
        match search(&onward, MOST_STEPS) {
            Err(NoRoute::Unlinked) => search(&all, MOST_HOPS),
            found => found,
        }
    }
}

/// The shortest chain of look-ups from one table to another, unless two are equally short. It
/// cannot multiply rows: each step goes from a key to the one row that has it.
pub fn path<'a>(catalog: &'a Catalog, from: &str, to: &str) -> Option<Vec<&'a Link>> {
    shortest(&catalog.links, |it| [&it.from, &it.to], [from, to], MOST_STEPS).ok()
}

fn shortest<'a, T>(
    steps: &'a [T],
    ends: fn(&T) -> [&ColumnRef; 2],
    [from, to]: [&str; 2],
    most: usize,
) -> Result<Vec<&'a T>, NoRoute> {
    if from == to {
        return Ok(Vec::new());
    }
    let mut seen = vec![from];
    let mut frontier = vec![(from, Vec::new())];
    let mut failure = NoRoute::Unlinked;
    for _ in 0..most {
        let reached: Vec<_> = (frontier.iter())
            .flat_map(|(table, chain)| {
                let onward = steps.iter().filter(move |step| ends(step)[0].table == *table);
                onward.map(move |step| {
                    (ends(step)[1].table.as_str(), [chain.as_slice(), &[step]].concat())
                })
            })
            .filter(|(table, _)| !seen.contains(table))
            .collect();
        seen.extend(reached.iter().map(|(table, _)| *table));
        let ways_to = |table| reached.iter().filter(|it| it.0 == table).count();
        if ways_to(to) > 1 {
            failure = NoRoute::Ambiguous;
        }
        frontier = reached.iter().filter(|it| ways_to(it.0) == 1).cloned().collect();
        if let Some((_, chain)) = frontier.iter().find(|(table, _)| *table == to) {
            return Ok(chain.clone());
        }
    }
    Err(failure)
}
