//! Has a query read other rows under the table names that it uses.

use std::convert::Infallible;
use std::ops::ControlFlow;

use sqlparser::ast::{Query, TableAlias, TableFactor, VisitorMut};

use crate::syntax::{name, print};
use crate::{Refusal, edit, limits, parse};

/// Puts each query of `stand_ins` wherever `sql`, as the guard wrote it, reads the table named with it.
pub fn with_stand_ins(sql: &str, stand_ins: &[(&str, String)]) -> Result<String, Refusal> {
    let parsed = stand_ins.iter().map(|(table, sql)| Ok((*table, parse::single_query(sql)?)));
    let mut replacer = Replacer { stand_ins: parsed.collect::<Result<_, _>>()?, named: Vec::new() };
    let mut query = parse::single_query(sql)?;
    limits::check_tree(&query)?;
    edit(&mut query, &mut replacer);
    Ok(print(&query, true))
}

struct Replacer<'a> {
    stand_ins: Vec<(&'a str, Query)>,
    /// The `WITH` tables around, each with its own query until that has been passed: only then
    /// does its name hide a table.
    named: Vec<(String, Option<*const Query>)>,
}

impl VisitorMut for Replacer<'_> {
    type Break = Infallible;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        let tables = query.with.iter().flat_map(|with| &with.cte_tables);
        self.named
            .extend(tables.map(|it| (it.alias.name.value.clone(), Some(&raw const *it.query))));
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
        if let TableFactor::Table { name: written, alias, .. } = factor
            && let [part] = &written.0[..]
            && let Some((table, query)) = self
                .stand_ins
                .iter()
                .find(|it| part.as_ident().is_some_and(|own| own.value == it.0))
            && !self.named.iter().any(|(own, unread)| own == table && unread.is_none())
        {
            let own_name =
                || TableAlias { explicit: true, name: name(table), columns: Vec::new(), at: None };
            let alias = Some(alias.take().unwrap_or_else(own_name));
            *factor = TableFactor::Derived {
                lateral: false,
                subquery: query.clone().into(),
                alias,
                sample: None,
            };
        }
        ControlFlow::Continue(())
    }
}
