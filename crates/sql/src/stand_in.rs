//! Has a query, as the guard wrote it, read other tables than those that it names.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::ControlFlow;

use asktab_protocol::table_name;
use sqlparser::ast::{Ident, ObjectName, Query, TableAlias, TableFactor, VisitorMut};

use crate::syntax::{name, print, same_name};
use crate::{Refusal, edit, limits, parse};

/// Puts each query of `stand_ins` wherever `sql` reads the table named with it.
pub fn with_stand_ins(sql: &str, stand_ins: &[(&str, String)]) -> Result<String, Refusal> {
    let parsed = stand_ins.iter().map(|(table, sql)| Ok((*table, parse::single_query(sql)?)));
    let stand_ins: Vec<(&str, Query)> = parsed.collect::<Result<_, Refusal>>()?;
    let mut query = read(sql)?;
    walk(&mut query, &[], &mut |table, factor| {
        if let Some((_, query)) = stand_ins.iter().find(|it| it.0 == table)
            && let TableFactor::Table { alias, .. } = factor
        {
            let (alias, subquery) =
                (alias.take().or_else(|| alias_of(table)), query.clone().into());
            *factor = TableFactor::Derived { lateral: false, subquery, alias, sample: None };
        }
    });
    Ok(print(&query, true))
}

/// The names of the tables that `sql` reads, whether or not they are loaded.
pub fn tables_read(sql: &str) -> Result<BTreeSet<String>, Refusal> {
    let mut tables = BTreeSet::new();
    walk(&mut read(sql)?, &[], &mut |table, _| tables.extend([table.to_owned()]));
    Ok(tables)
}

/// Has `sql` read the second table of each pair wherever it reads the first.
pub fn rename_tables(sql: &str, renames: &[(String, String)]) -> Result<String, Refusal> {
    let (mut query, mut reads) = (read(sql)?, Vec::new());
    let words = walk(&mut query, &[], &mut |table, _| reads.push(table.to_owned()));
    let renames =
        Vec::from_iter(renames.iter().filter(|(old, new)| old != new && reads.contains(old)));
    if renames.is_empty() {
        return Ok(sql.to_owned());
    }
    let count =
        |names: &[String], wanted: &str| names.iter().filter(|it| same_name(it, wanted)).count();
    // A `WITH` table of a new name would hide the table.
    let taken = || words.iter().chain(renames.iter().map(|it| &it.1)).map(String::as_str);
    let displaced =
        Vec::from_iter(renames.iter().map(|(_, new)| (new.clone(), table_name(new, taken()))));
    walk(&mut query, &displaced, &mut |table, factor| {
        if let Some((old, new)) = renames.iter().find(|it| it.0 == table) {
            // Columns may be written with the old name, and the new one may be in use.
            let needs_alias = count(&words, old) > count(&reads, old) || count(&words, new) > 0;
            rename(factor, new, needs_alias.then_some(old));
        }
    });
    Ok(print(&query, true))
}

fn read(sql: &str) -> Result<Query, Refusal> {
    let query = parse::single_query(sql)?;
    limits::check_tree(&query).map(|_| query)
}

fn alias_of(table: &str) -> Option<TableAlias> {
    Some(TableAlias { explicit: true, name: name(table), columns: Vec::new(), at: None })
}

fn rename(factor: &mut TableFactor, new: &str, known_as: Option<&String>) {
    if let TableFactor::Table { name: written, alias, .. } = factor {
        *written = ObjectName::from(vec![name(new)]);
        *alias = alias.take().or_else(|| alias_of(known_as?));
    }
}

/// Calls `on_table` where a loaded table is read, and renames the `WITH` tables of `displaced`.
/// Gives every name in the query.
fn walk(
    query: &mut Query,
    displaced: &[(String, String)],
    on_table: &mut dyn FnMut(&str, &mut TableFactor),
) -> Vec<String> {
    let mut walker = Walker { on_table, displaced, named: Vec::new(), words: Vec::new() };
    edit(query, &mut walker);
    walker.words
}

struct Walker<'a> {
    on_table: &'a mut dyn FnMut(&str, &mut TableFactor),
    displaced: &'a [(String, String)],
    /// The `WITH` tables around, each with its own query until that has been passed: only then
    /// does its name hide a table.
    named: Vec<(String, Option<*const Query>)>,
    words: Vec<String>,
}

impl<'a> Walker<'a> {
    fn new_name(&self, with_table: &str) -> Option<&'a String> {
        self.displaced.iter().find(|it| same_name(&it.0, with_table)).map(|it| &it.1)
    }
}

impl VisitorMut for Walker<'_> {
    type Break = Infallible;

    fn pre_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<Infallible> {
        self.words.push(ident.value.clone());
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        for table in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            self.named.push((table.alias.name.value.clone(), Some(&raw const *table.query)));
            if let Some(new) = self.new_name(&table.alias.name.value) {
                table.alias.name = name(new);
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        self.named
            .truncate(self.named.len() - query.with.as_ref().map_or(0, |it| it.cte_tables.len()));
        for (_, own) in &mut self.named {
            own.take_if(|own| std::ptr::eq(*own, query));
        }
        ControlFlow::Continue(())
    }

    fn post_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Infallible> {
        if let TableFactor::Table { name: written, .. } = factor
            && let [part] = &written.0[..]
            && let Some(table) = part.as_ident().map(|it| it.value.clone())
        {
            if !self.named.iter().any(|(own, unread)| *own == table && unread.is_none()) {
                (self.on_table)(&table, factor);
            } else if let Some(new) = self.new_name(&table) {
                rename(factor, new, Some(&table));
            }
        }
        ControlFlow::Continue(())
    }
}
