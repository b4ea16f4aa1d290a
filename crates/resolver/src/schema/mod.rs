//! The catalog as the resolver sees it: columns with roles, and tables with what they can look up.

mod derived;
mod field;
pub mod formula;
mod name;
mod stand_ins;

use asktab_protocol::{Catalog, ColumnRef, Distribution, Link, Table};
pub use asktab_semantic::{Role, path};
use asktab_text::words;

pub use derived::{Figure, Operand};
pub use field::{Field, same_truth, truth};
pub use name::{Name, concepts_named, meanings};

pub struct Schema<'a> {
    pub catalog: &'a Catalog,
    pub fields: Vec<Field<'a>>,
    /// One for each table.
    names: Vec<Name>,
}

impl<'a> Schema<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut fields = Vec::new();
        let names: Vec<_> =
            catalog.tables.iter().map(|table| Name::of_table(&table.name)).collect();
        for (table, name) in catalog.tables.iter().zip(&names) {
            let mut own: Vec<_> =
                table.columns.iter().map(|it| Field::new(table, name, it)).collect();
            let has_quantity = own.iter().any(|it| {
                it.is_number() && (it.name.is("quantity") || it.name.head() == Some("stock"))
            });
            for field in &mut own {
                let is_key = |link: &Link| link.from == field.at || link.to == field.at;
                field.role = match field.judge_role(has_quantity) {
                    Role::Number | Role::Flag if catalog.links.iter().any(is_key) => {
                        Role::Identifier
                    }
                    Role::Number if is_named_after_table(field, catalog) => Role::Identifier,
                    role => role,
                };
            }
            stand_ins::judge_formulas(table, &mut own);
            stand_ins::find_goods(&mut own);
            stand_ins::find_units(&mut own);
            stand_ins::name_party(&mut own);
            stand_ins::name_amount(name, &mut own);
            fields.append(&mut own);
        }
        stand_ins::find_amount(&mut fields);
        Self { catalog, fields, names }
    }

    pub fn tables(&self) -> impl Iterator<Item = (&'a Table, &Name)> {
        self.catalog.tables.iter().zip(&self.names)
    }

    pub fn name_of(&self, table: &Table) -> &Name {
        self.tables().find(|(it, _)| it.name == table.name).expect("it is in the catalog").1
    }

    pub fn field(&self, at: &ColumnRef) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.at == *at)
    }

    pub fn fields_of(&self, table: &str) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(move |field| field.at.table == table)
    }

    /// The column that tells a reader which row of the table is meant.
    pub fn label_of(&self, table: &Table) -> Option<&Field<'a>> {
        let labels = || {
            self.fields_of(&table.name).filter(|field| {
                field.role == Role::Label && field.column.stats.blanks * 10 <= table.row_count
            })
        };
        let name = self.name_of(table);
        let is_namesake = |field: &Field| field.name.shares_subject(name);
        let telling = || labels().filter(|it| it.variety() >= 0.5);
        (telling().find(|it| it.name.mentions("name") || is_namesake(it)))
            .and_then(|first| {
                telling().find(|it| it.name.mentions("name") && is_namesake(it)).or(Some(first))
            })
            .or_else(|| labels().next().filter(|field| field.variety() >= 0.7))
    }
}

/// A whole number called "Maker" beside a table of makers is a key, though no link was found.
fn is_named_after_table(field: &Field, catalog: &Catalog) -> bool {
    let [word] = &field.name.words[..] else { return false };
    let others = catalog.tables.iter().filter(|table| table.name != field.at.table);
    let mut names = others.map(|table| Name::new(&table.name));
    field.column.stats.whole
        && !field.name.looks_plural()
        && names.any(|name| name.words.iter().any(|it| it.stem == word.stem))
}

/// One table, with the columns that each of its rows has or can look up.
pub struct Scope<'a> {
    pub schema: &'a Schema<'a>,
    pub table: &'a Table,
    pub fields: Vec<&'a Field<'a>>,
    /// The measures of the table's profile, once for each of their names.
    pub measures: Vec<(Name, Figure)>,
}

impl<'a> Scope<'a> {
    pub fn new(schema: &'a Schema<'a>, table: &'a Table) -> Self {
        let fields = (schema.catalog.tables.iter())
            .filter(|other| path(schema.catalog, &table.name, &other.name).is_some())
            .flat_map(|other| schema.fields_of(&other.name))
            .collect();
        let mut measures = Vec::new();
        for measure in &table.measures {
            let Ok(figure) = formula::read(measure, table) else { continue };
            let names = measure.synonyms.iter().chain([&measure.name]);
            measures.extend(names.map(|name| (Name::new(name), figure.clone())));
        }
        Self { schema, table, fields, measures }
    }

    pub fn field(&self, at: &ColumnRef) -> Option<&'a Field<'a>> {
        self.fields.iter().copied().find(|field| field.at == *at)
    }

    pub fn owns(&self, at: &ColumnRef) -> bool {
        at.table == self.table.name
    }

    pub fn has(&self, concept: &str) -> bool {
        self.fields.iter().any(|field| field.name.is(concept))
    }

    /// Whether money goes both ways in this column, told by its sign or by a column of kinds.
    pub fn is_ledger(&self, amount: &ColumnRef) -> bool {
        let is_outgoing = |(value, _): &(String, _)| {
            concepts_named(&words(value)).iter().any(|it| ["expense", "debit"].contains(it))
        };
        let tells_direction = |field: &Field| match &field.column.stats.distribution {
            Distribution::Top(values) => values.len() > 1 && values.iter().any(is_outgoing),
            _ => false,
        };
        let range = self.field(amount).and_then(Field::range);
        range.is_some_and(|(lowest, highest)| highest > 0.0 && -lowest > highest / 10.0)
            || crate::closing::Statement::of(self.table).is_some_and(|it| {
                it.is_plain && matches!(&it.amounts[..], [only] if only.name == amount.column)
            })
            || self
                .schema
                .fields_of(&amount.table)
                .any(|it| !it.name.is("method") && tells_direction(it))
    }

    /// The column by which this table's rows reach a row of another.
    pub fn key_of(&self, other: &Table) -> Option<&'a ColumnRef> {
        path(self.schema.catalog, &self.table.name, &other.name)?.last().map(|link| &link.to)
    }

    /// The column that the profile calls the table's main date.
    pub fn declared_clock(&self) -> Option<&'a Field<'a>> {
        let at = ColumnRef::new(&self.table.name, self.table.meaning.date.as_ref()?);
        self.field(&at).filter(|it| it.role == Role::Moment)
    }

    /// The columns that can place a row in time: dates, or failing those, years.
    pub fn clocks(&self) -> Vec<&'a Field<'a>> {
        [(Role::Moment, true), (Role::Year, true), (Role::Moment, false), (Role::Year, false)]
            .into_iter()
            .map(|(role, own)| {
                let fields = self.fields.iter().copied();
                fields.filter(|it| it.role == role && self.owns(&it.at) == own).collect::<Vec<_>>()
            })
            .find(|fields| !fields.is_empty())
            .unwrap_or_default()
    }
}
