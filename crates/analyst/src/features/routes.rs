//! The ways from the training table to the others, at most two joins long.

use asktab_protocol::{ColumnRef, Failure, Link, table_name};
use asktab_text::fold;

use super::columns::{Kind, Usable, is_only_a_key_word};
use super::ground::Sheet;
use super::probes::{self, share_found};
use crate::Database;

const MOST_ROUTES: usize = 24;
/// Of joined rows, where each training row has its own date and so its own events.
const MOST_PAIRS: f64 = 3e7;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Hop {
    /// The column of the table before.
    pub from: String,
    /// Its place among the sheets.
    pub sheet: usize,
    pub key: String,
    /// Rows for each value of the key.
    pub fan: f64,
    pub alias: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Route(pub Vec<Hop>);

impl Route {
    pub fn is_look_up(&self) -> bool {
        self.0.iter().all(|it| it.fan == 1.0)
    }

    pub fn end(&self) -> &Hop {
        &self.0[self.0.len() - 1]
    }
}

/// Sets of columns that hold the same keys.
#[derive(Default)]
pub(super) struct Keys(Vec<Vec<ColumnRef>>);

impl Keys {
    fn join(&mut self, a: &ColumnRef, b: &ColumnRef) {
        let mut joined =
            Vec::from_iter(self.0.extract_if(.., |it| it.contains(a) || it.contains(b)).flatten());
        joined.extend([a.clone(), b.clone()]);
        joined.sort();
        joined.dedup();
        self.0.push(joined);
    }

    fn of(&self, column: &ColumnRef) -> &[ColumnRef] {
        self.0.iter().find(|it| it.contains(column)).map_or(&[], Vec::as_slice)
    }

    fn reach(&self, table: &str) -> bool {
        self.0.iter().flatten().any(|it| it.table == table)
    }

    /// Adds to the links that were found on loading. Those need most of a column's values in the
    /// key, and a side table also has the rows of the test table.
    pub async fn find(
        database: &impl Database,
        sheets: &[Sheet],
        links: &[Link],
        refused: &[Link],
    ) -> Result<Self, Failure> {
        let mut keys = Self::default();
        let keys_of = |sheet: &Sheet| {
            Vec::from_iter(
                sheet
                    .columns
                    .iter()
                    .filter(|it| {
                        it.kind == Kind::Key
                            || (it.column.stats.unique && it.column.stats.whole && !it.is_moment())
                    })
                    .map(|it| (sheet.at(it), it.clone())),
            )
        };
        let is_known = |at: &ColumnRef| {
            sheets.iter().any(|sheet| sheet.columns.iter().any(|it| sheet.at(it) == *at))
        };
        links
            .iter()
            .filter(|it| is_known(&it.from) && is_known(&it.to))
            .for_each(|it| keys.join(&it.from, &it.to));
        let is_refused = |a: &ColumnRef, b: &ColumnRef| {
            refused.iter().any(|it| [(a, b), (b, a)].contains(&(&it.from, &it.to)))
        };
        for (sheet, other) in sheets
            .iter()
            .flat_map(|a| sheets.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.name != b.name)
        {
            for (at, own) in keys_of(sheet) {
                let is_namesake = |it: &&Usable| {
                    fold(it.name()) == fold(own.name()) && it.column.kind == own.column.kind
                };
                let Some(twin) = other.columns.iter().find(is_namesake).map(|it| other.at(it))
                else {
                    continue;
                };
                let is_open = !is_only_a_key_word(own.name())
                    && !keys.of(&at).contains(&twin)
                    && !is_refused(&at, &twin);
                if is_open
                    && share_found(database, &at, &twin).await?
                        > if own.kind == Kind::Key { 0.0 } else { 0.5 }
                {
                    keys.join(&at, &twin);
                }
            }
        }
        // A table called "train" lends its name to no key: its `id` is another table's `customer_id`.
        let Some((id, own)) = keys_of(&sheets[0])
            .into_iter()
            .find(|it| it.1.kind == Kind::Key && it.1.column.stats.unique)
        else {
            return Ok(keys);
        };
        for sheet in &sheets[1..] {
            let mut best = (0.2, None);
            for (at, other) in keys_of(sheet)
                .into_iter()
                .filter(|it| it.1.kind == Kind::Key && it.1.column.kind == own.column.kind)
            {
                let is_own_serial =
                    other.column.stats.unique && fold(other.name()) != fold(own.name());
                if keys.of(&at).is_empty()
                    && !is_own_serial
                    && !is_refused(&id, &at)
                    && !keys.leads(&sheets[0].name, &sheet.name)
                {
                    let fit = share_found(database, &id, &at).await?
                        * share_found(database, &at, &id).await?;
                    let fit = if other.column.stats.unique { fit / 2.0 } else { fit };
                    best = if fit > best.0 { (fit, Some(at)) } else { best };
                }
            }
            best.1.inspect(|at| keys.join(&id, at));
        }
        Ok(keys)
    }

    /// Whether one join or two lead from a table to another.
    fn leads(&self, from: &str, to: &str) -> bool {
        let beside = |table: &str| {
            Vec::from_iter(
                self.0
                    .iter()
                    .filter(|set| set.iter().any(|it| it.table == table))
                    .flatten()
                    .map(|it| &it.table),
            )
        };
        self.reach(to) && beside(from).iter().any(|it| beside(to).contains(it))
    }

    async fn hops(
        &self,
        database: &impl Database,
        sheets: &[Sheet],
        from: usize,
    ) -> Result<Vec<Hop>, Failure> {
        let mut hops = Vec::new();
        for column in &sheets[from].columns {
            for to in self.of(&sheets[from].at(column)) {
                let Some(sheet) = sheets
                    .iter()
                    .position(|it| it.name == to.table)
                    .filter(|it| ![0, from].contains(it))
                else {
                    continue;
                };
                // The catalog stops counting at some size, and a repeat would multiply the rows.
                let fan = probes::fan(database, to).await?;
                hops.push(Hop {
                    from: column.name().to_owned(),
                    sheet,
                    key: to.column.clone(),
                    fan,
                    alias: String::new(),
                });
            }
        }
        Ok(hops)
    }

    /// Gives the routes, and whether any was left out for its size.
    pub async fn routes(
        &self,
        database: &impl Database,
        sheets: &[Sheet],
        is_dated: bool,
    ) -> Result<(Vec<Route>, bool), Failure> {
        let mut aliases = Vec::from(["t", "k"].map(String::from));
        let mut aliased = |hop: Hop| {
            aliases.push(table_name(
                &super::terms::slug(&sheets[hop.sheet].name),
                aliases.iter().map(String::as_str),
            ));
            Hop { alias: aliases[aliases.len() - 1].clone(), ..hop }
        };
        let firsts =
            Vec::from_iter(self.hops(database, sheets, 0).await?.into_iter().map(&mut aliased));
        let mut routes = Vec::from_iter(firsts.iter().map(|it| Route(vec![it.clone()])));
        for first in firsts.iter().take(MOST_ROUTES) {
            let between = &sheets[first.sheet];
            let goes_on = |hop: &Hop| {
                let is_own_key = between
                    .columns
                    .iter()
                    .any(|it| it.name() == hop.from && it.column.stats.unique);
                hop.from != first.key && (hop.fan == 1.0 || is_own_key)
            };
            let seconds =
                self.hops(database, sheets, first.sheet).await?.into_iter().filter(goes_on);
            routes.extend(seconds.map(|it| Route(vec![first.clone(), aliased(it)])));
        }
        let count = routes.len();
        routes.retain(|it| {
            !is_dated
                || sheets[0].rows as f64 * it.0.iter().map(|hop| hop.fan).product::<f64>()
                    <= MOST_PAIRS
        });
        routes.truncate(MOST_ROUTES);
        let is_cut = routes.len() < count;
        Ok((routes, is_cut))
    }
}
