//! A SELECT that grows clause by clause, and becomes a derived table only when it must.

use super::Writer;
use crate::address::Protocol::MySql;

/// A column that is blank and has no type, or that nothing reads. No derived table carries it.
pub(super) const BLANK: &str = "NULL";

#[derive(Clone, Default)]
pub(super) struct Select {
    pub columns: Vec<String>,
    pub from: String,
    pub filters: Vec<String>,
    pub groups: Option<Groups>,
    pub order: Vec<Key>,
    pub skip: usize,
    pub fetch: Option<usize>,
    pub is_distinct: bool,
    /// Whether it is one table's columns, unchanged and unfiltered.
    pub is_bare: bool,
}

#[derive(Clone)]
pub(super) struct Groups {
    pub keys: Vec<String>,
    pub calls: Vec<String>,
    pub filters: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Key {
    pub sql: String,
    pub is_ascending: bool,
    pub has_blanks_first: bool,
}

impl Key {
    pub fn ascending(sql: String) -> Self {
        Self { sql, is_ascending: true, has_blanks_first: false }
    }
}

impl Select {
    pub fn is_limited(&self) -> bool {
        self.skip > 0 || self.fetch.is_some()
    }
}

/// As a key, a number would be a column's place, and another constant an error.
pub(super) fn as_key(sql: &str) -> String {
    let bare = sql.trim_matches(['(', ')']);
    match bare.parse::<i64>().is_ok() || ["TRUE", "FALSE", BLANK].contains(&bare) {
        true => format!("coalesce({sql}, {sql})"),
        false => sql.to_owned(),
    }
}

impl Writer<'_> {
    pub(super) fn order_by(&self, keys: &[Key]) -> String {
        let written = keys.iter().map(|key| {
            let (sql, way) = (as_key(&key.sql), if key.is_ascending { "" } else { " DESC" });
            // To MySQL a blank is the least value, and it has no words to say otherwise.
            match (self.is(MySql), key.has_blanks_first) {
                (true, first) if first == key.is_ascending => format!("{sql}{way}"),
                (true, _) => format!("{sql} IS NULL{way}, {sql}{way}"),
                (false, true) => format!("{sql}{way} NULLS FIRST"),
                (false, false) => format!("{sql}{way} NULLS LAST"),
            }
        });
        clause(" ORDER BY ", written, ", ")
    }

    /// Within another query, an order counts only with a limit.
    pub(super) fn render(&self, select: &Select, is_outermost: bool) -> String {
        let columns = select.columns.iter().enumerate().map(|(at, sql)| format!("{sql} AS c{at}"));
        let lead = if select.is_distinct { "SELECT DISTINCT " } else { "SELECT " };
        let mut sql = clause(lead, columns, ", ");
        sql += &format!(" FROM {}{}", select.from, clause(" WHERE ", &select.filters, " AND "));
        if let Some(Groups { keys, calls, filters }) = &select.groups {
            sql += &clause(" GROUP BY ", keys.iter().map(|it| as_key(it)), ", ");
            // With no key and no aggregate left, nothing else would make the rows one.
            let is_shown = |call: &String| select.columns.iter().any(|it| it.contains(call));
            let as_one =
                (keys.is_empty() && !calls.iter().any(is_shown)).then_some("count(*) >= 0");
            sql += &clause(" HAVING ", filters.iter().map(String::as_str).chain(as_one), " AND ");
        }
        if is_outermost || select.is_limited() {
            sql += &self.order_by(&select.order);
        }
        let limit = select.fetch.map(|it| format!(" LIMIT {it}")).unwrap_or_default();
        sql + &match (select.skip, self.is(MySql)) {
            (0, _) => limit,
            (skip, true) => {
                format!(" LIMIT {} OFFSET {skip}", select.fetch.unwrap_or(usize::MAX >> 1))
            }
            (skip, false) => format!(" OFFSET {skip}{limit}"),
        }
    }

    /// The same rows in the same order, from a derived table.
    pub(super) fn wrap(&mut self, mut inner: Select) -> Select {
        let (alias, mut carried) = (self.alias(), Vec::<String>::new());
        let mut carry = |sql: &String| {
            if sql == BLANK {
                return sql.clone();
            }
            carried.push(sql.clone());
            format!("{alias}.c{}", carried.len() - 1)
        };
        let columns = inner.columns.iter().map(&mut carry).collect();
        let order = inner.order.iter().map(|key| Key { sql: carry(&key.sql), ..*key }).collect();
        inner.columns = if carried.is_empty() { vec!["1".to_owned()] } else { carried };
        let from = format!("({}) AS {alias}", self.render(&inner, false));
        Select { columns, from, order, is_bare: true, ..Select::default() }
    }

    /// One that a WHERE, a join, a grouping or a window may be added to.
    pub(super) fn open(&mut self, select: Select) -> Select {
        if select.groups.is_some() || select.is_limited() { self.wrap(select) } else { select }
    }

    /// The rows of all of them, which have as many columns each.
    pub(super) fn united(&mut self, parts: &[Select]) -> Select {
        let alias = self.alias();
        let columns = (0..parts[0].columns.len()).map(|at| format!("{alias}.c{at}")).collect();
        let parts = clause("", parts.iter().map(|it| self.render(it, false)), " UNION ALL ");
        Select {
            columns,
            from: format!("({parts}) AS {alias}"),
            is_bare: true,
            ..Select::default()
        }
    }

    pub(super) fn one_row(&mut self, columns: Vec<String>) -> Select {
        Select {
            columns,
            from: format!("(SELECT 1 AS c0) AS {}", self.alias()),
            ..Select::default()
        }
    }
}

/// Nothing, where there are no items.
pub(super) fn clause(
    lead: &str,
    items: impl IntoIterator<Item = impl AsRef<str>>,
    between: &str,
) -> String {
    let mut sql = String::new();
    for (nth, item) in items.into_iter().enumerate() {
        sql.extend([if nth == 0 { lead } else { between }, item.as_ref()]);
    }
    sql
}
