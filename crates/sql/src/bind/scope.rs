//! The names in sight within one `SELECT`.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use asktab_protocol::ColumnType;
use sqlparser::ast::{Expr, Ident};

use crate::Refusal;
use crate::refusal::closest;
use crate::syntax::{name, same_name, shorten};

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub kind: Option<ColumnType>,
}

/// The columns of a table that the query has named, in any of its reads of that table.
pub(super) type Used = Rc<RefCell<HashSet<String>>>;

/// A table or subquery in `FROM`, under the name that the query gave it.
pub(super) struct Source {
    pub name: String,
    /// The table's own name, where an alias hides it.
    pub hidden_name: Option<String>,
    pub fields: Vec<Field>,
    pub used: Used,
    /// The first field of each name, since a table may have thousands.
    pub places: OnceCell<HashMap<String, usize>>,
}

impl Source {
    pub fn field(&self, written: &str) -> Option<&Field> {
        self.exact_field(written)
            .or_else(|| self.fields.iter().find(|it| same_name(&it.name, written)))
    }

    fn exact_field(&self, name: &str) -> Option<&Field> {
        let places =
            || self.fields.iter().enumerate().rev().map(|(at, it)| (it.name.clone(), at)).collect();
        self.fields.get(*self.places.get_or_init(places).get(name)?)
    }

    pub fn qualified(&self, field: &Field) -> Expr {
        Expr::CompoundIdentifier(vec![name(&self.name), self.column(field)])
    }

    fn column(&self, field: &Field) -> Ident {
        self.used.borrow_mut().insert(field.name.clone());
        name(&field.name)
    }
}

/// A name with what it stands for: an alias of the select list, or a column joined by `USING`.
pub(super) struct Definition {
    pub name: String,
    pub expr: Expr,
    /// The sources whose columns of that name it replaces.
    pub merges: Vec<String>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub sources: Vec<Source>,
    pub merged: Vec<Definition>,
    pub aliases: Vec<Definition>,
    /// Whether columns are written with their table, as they are in joins.
    pub qualifies: bool,
    /// Every alias of the select list, known before its expressions are bound.
    pub alias_names: Vec<String>,
    /// How often its subqueries have used its columns.
    pub uses_from_within: Cell<usize>,
}

impl Scope {
    pub fn source(&self, written: &str) -> Option<&Source> {
        self.named_source(written).or_else(|| self.hidden_source(written))
    }

    pub fn named_source(&self, written: &str) -> Option<&Source> {
        find(&self.sources, written, |source| &source.name)
    }

    /// The one table of that name that was given an alias.
    pub fn hidden_source(&self, written: &str) -> Option<&Source> {
        let hides = |source: &&Source| {
            source.hidden_name.as_ref().is_some_and(|hidden| same_name(hidden, written))
        };
        let mut hiding = self.sources.iter().filter(hides);
        hiding.next().filter(|_| hiding.next().is_none())
    }

    pub fn count_use_from_within(&self) {
        self.uses_from_within.update(|uses| uses + 1);
    }

    /// The one way that this `SELECT` writes a column, so that equal expressions compare equal.
    pub fn reference(&self, source: &Source, field: &Field) -> Expr {
        if self.qualifies || self.alias_names.iter().any(|alias| alias == &field.name) {
            source.qualified(field)
        } else {
            Expr::Identifier(source.column(field))
        }
    }

    /// Finds a column written without its table. `from_within` is for a subquery's use of it.
    pub fn column(&self, written: &str, from_within: bool) -> Result<Option<Expr>, Refusal> {
        if let Some(merged) = find(&self.merged, written, |merged| &merged.name) {
            return Ok(Some(merged.expr.clone()));
        }
        let mut found = self.sources.iter().filter_map(|s| Some((s, s.field(written)?)));
        match (found.next(), found.next()) {
            (None, _) => Ok(None),
            (Some((source, field)), None) if from_within => Ok(Some(source.qualified(field))),
            (Some((source, field)), None) => Ok(Some(self.reference(source, field))),
            (Some((_, field)), Some(_)) => Err(Refusal::AmbiguousColumn(field.name.clone())),
        }
    }

    pub fn alias(&self, written: &str) -> Option<&Definition> {
        find(&self.aliases, written, |alias| &alias.name)
    }

    /// The column that a bound reference names, if it is one of this scope's.
    pub fn field_of(&self, expr: &Expr) -> Option<&Field> {
        match expr {
            Expr::Identifier(column) => {
                self.sources.iter().find_map(|it| it.exact_field(&column.value))
            }
            Expr::CompoundIdentifier(parts) => {
                let source = self.sources.iter().find(|source| source.name == parts[0].value)?;
                source.field(&parts.get(1)?.value)
            }
            _ => None,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sources.iter().flat_map(|source| &source.fields)
    }
}

/// Finds an item by its exact name, or else whatever the case.
pub(super) fn find<'a, T>(items: &'a [T], written: &str, name: fn(&T) -> &String) -> Option<&'a T> {
    let exact = items.iter().find(|item| name(item) == written);
    exact.or_else(|| items.iter().find(|item| same_name(name(item), written)))
}

pub(super) fn unknown_column<'a>(written: &str, known: impl Iterator<Item = &'a Field>) -> Refusal {
    let closest = closest(written, known.map(|field| field.name.as_str()));
    Refusal::UnknownColumn { name: shorten(written), closest }
}
