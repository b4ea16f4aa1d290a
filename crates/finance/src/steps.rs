//! The requests that change a table. Each gives the table's name, and a step for its recipe.

use asktab_protocol::Step;
use asktab_query::{Expr, Output, Query, Select};
use asktab_semantic::TableModel;

use crate::{Finance, Halt};

impl<'a> Finance<'a> {
    pub fn add_column(&self, query: &Query) -> Result<(String, Step), Halt> {
        let misshapen = || self.misshapen("add_column: Revenue - Cost as Margin");
        let Some([Output { expr, name }]) = items(query) else { return Err(misshapen()) };
        let table = self.home(query, expr)?;
        let listing = Select::of([expr.clone()]).on_table(&table.name);
        let formula = self.wording().compile(&listing)?.formula().ok_or_else(misshapen)?;
        let name = name.clone().unwrap_or_else(|| self.wording().header(expr));
        Ok((table.name.clone(), Step::Formula { name, formula }))
    }

    pub fn deduplicate(&self, query: &Query) -> Result<(String, Step), Halt> {
        let misshapen = || self.misshapen("deduplicate: *");
        let items = items(query).ok_or_else(misshapen)?;
        let table =
            self.home(query, &Expr::And(items.iter().map(|it| it.expr.clone()).collect()))?;
        let columns = match items {
            [Output { expr: Expr::Row(_), .. }] => Some(Vec::new()),
            _ => items.iter().map(|it| self.own_column(table, &it.expr)).collect(),
        };
        Ok((table.name.clone(), Step::Deduplicate { columns: columns.ok_or_else(misshapen)? }))
    }

    pub fn merge_spellings(&self, query: &Query) -> Result<(String, Step), Halt> {
        let misshapen = || self.misshapen("merge_spellings: City");
        let Some([Output { expr, .. }]) = items(query) else { return Err(misshapen()) };
        let table = self.home(query, expr)?;
        let column = self.own_column(table, expr).ok_or_else(misshapen)?;
        // A table of months follows its sheet.
        Ok((table.months_of.as_ref().unwrap_or(&table.name).clone(), Step::Spellings { column }))
    }

    fn own_column(&self, table: &'a TableModel, expr: &Expr) -> Option<String> {
        let Expr::Name(name) = expr else { return None };
        self.find(table, name).filter(|it| it.0.table == table.name).map(|it| it.0.column)
    }
}

/// A step is for every row, so its query has nothing but items.
fn items(query: &Query) -> Option<&[Output]> {
    let is_bare = query.select == Select::of(query.select.items.clone()) && query.steps.is_empty();
    is_bare.then_some(&query.select.items[..])
}
