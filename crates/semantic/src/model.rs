//! The model's types.

use std::collections::BTreeMap;
use std::sync::Arc;

use asktab_protocol::{ColumnType, Link, List, Value};
use asktab_sql::same_name;

use crate::formula::Formula;
use crate::{Grain, MonthNames, Period};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SemanticModel {
    pub tables: Vec<Arc<TableModel>>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TableModel {
    pub name: String,
    pub columns: Vec<ColumnModel>,
    /// The grain: a column with another value in each row, if there is one.
    pub key: Option<String>,
    /// The column that places a row in time.
    pub main_date: Option<String>,
    /// The month in which the fiscal year starts, from 1.
    pub fiscal_start: Option<u32>,
    pub exclusions: Vec<Exclusion>,
    pub measures: Vec<MeasureModel>,
    /// Named sets of rows, each a condition in the query language.
    pub sets: BTreeMap<String, String>,
    /// Whether its rows come in a file's order. A server's have none.
    pub is_ordered: bool,
    /// The sheet whose months this table has as rows.
    pub months_of: Option<String>,
    /// Where one of its columns is the dates of the months that another names.
    pub month_names: Option<MonthNames>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnModel {
    pub name: String,
    pub synonyms: Vec<String>,
    pub kind: ColumnType,
    pub role: Role,
    pub unit: Option<String>,
    /// The column that gives each amount's currency, where there are several.
    pub currency: Option<String>,
    /// The code of the one currency that its unit or its name gives.
    pub currency_code: Option<&'static str>,
    pub additivity: Additivity,
    /// The column that names the coarser thing it belongs to, as an order's total does on each line.
    pub once_per: Option<String>,
    /// Where a row has several values of it.
    pub several: Option<Several>,
    /// The calendar period that each value stands for, as in a column of years.
    pub grain: Option<Grain>,
    /// The days that a column of dates or years spans.
    pub coverage: Option<Period>,
    pub has_blanks: bool,
    pub is_unique: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Label,
    Identifier,
    /// Yes or no, however it is stored.
    Flag,
    Moment,
    Year,
    Money,
    Count,
    /// Averaged by default, though its sum can be asked for.
    Level,
    /// Never added up.
    Rate,
    /// A number of which nothing more is known.
    Number,
}

/// How the values of several rows make one figure.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Additivity {
    Sum,
    /// A stock or a balance: each entity's last value by the clock, added up over the entities.
    LastOverTime {
        clock: String,
        entities: Vec<String>,
    },
    /// The sum of one part over the sum of the other.
    Ratio(Formula, Formula),
    #[default]
    Never,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Several {
    InCell(List),
    /// The further values stand in these columns.
    Beside(Vec<String>),
}

/// Rows that a total leaves out, such as cancelled payments.
#[derive(Debug, Clone, PartialEq)]
pub struct Exclusion {
    pub column: String,
    pub values: Vec<Value>,
    /// The columns whose figures it concerns. `None` is every figure of the table, counts too.
    pub amounts: Option<Vec<String>>,
    /// Whether they undo other rows, as returns do, so that a sum subtracts them.
    pub is_subtracted: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct MeasureModel {
    /// Its name, and then its synonyms.
    pub names: Vec<String>,
    pub formula: Formula,
    pub unit: Option<String>,
}

impl SemanticModel {
    pub fn table(&self, name: &str) -> Option<&Arc<TableModel>> {
        named(&self.tables, name, |table| &table.name)
    }
}

impl TableModel {
    /// By its name, in any case, or else by a synonym that no other column has.
    pub fn column(&self, name: &str) -> Option<&ColumnModel> {
        named(&self.columns, name, |column| &column.name).or_else(|| {
            let mut called =
                self.columns.iter().filter(|it| it.synonyms.iter().any(|it| same_name(it, name)));
            called.next().filter(|_| called.next().is_none())
        })
    }

    /// The columns that the table itself has.
    pub fn stored_columns(&self) -> impl Iterator<Item = &ColumnModel> {
        let added = self.month_names.as_ref().map(|it| &it.dates.name);
        self.columns.iter().filter(move |it| Some(&it.name) != added)
    }

    pub fn measure(&self, name: &str) -> Option<&MeasureModel> {
        self.measures.iter().find(|it| it.names.iter().any(|it| same_name(it, name)))
    }

    pub fn set(&self, name: &str) -> Option<&str> {
        self.sets.iter().find(|(own, _)| same_name(own, name)).map(|(_, text)| text.as_str())
    }
}

/// An exact match comes before one in another case.
pub(crate) fn named<'a, T>(all: &'a [T], name: &str, name_of: fn(&T) -> &String) -> Option<&'a T> {
    let exact = all.iter().find(|it| name_of(it) == name);
    exact.or_else(|| all.iter().find(|it| same_name(name_of(it), name)))
}

impl Role {
    pub fn is_amount(self) -> bool {
        matches!(self, Self::Money | Self::Count)
    }

    pub fn is_measure(self) -> bool {
        self.is_amount() || matches!(self, Self::Level | Self::Rate | Self::Number)
    }
}
