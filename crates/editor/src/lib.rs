//! A request as parts that a person can change, and the choices for each.
//!
//! [`Editor::parts`] lays a request out. A click on a part opens a [`Menu`], whose [`Entry`]s each give
//! another request, or a further menu. Only what compiles is offered. The page draws these, and holds
//! none of the logic.

mod definitions;
mod figures;
mod filters;
mod menus;
mod next;
mod order;
mod parts;
mod slots;

use asktab_protocol::{Catalog, Column, ColumnRef, Language};
use asktab_query::{Expr, Name, Request, explicit};
use asktab_semantic::{ColumnModel, SemanticModel, TableModel};
use asktab_text::fold;
use asktab_wording::Wording;
use chrono::NaiveDate;

pub use self::definitions::{Definiens, Definition};
pub use self::menus::{Action, Entry, Menu, Typed};
pub use self::parts::{Part, Place};
pub use self::slots::Slot;

/// Of a wider schema, typing brings up the rest.
const MOST_COLUMNS: usize = 40;

#[derive(Clone, Copy)]
pub struct Editor<'a> {
    /// With the profile laid over it.
    pub catalog: &'a Catalog,
    pub model: &'a SemanticModel,
    pub today: NaiveDate,
    pub language: Language,
    pub request: &'a Request,
}

/// A column that the request could read.
struct Field<'a> {
    at: ColumnRef,
    name: Expr,
    model: &'a ColumnModel,
    column: Option<&'a Column>,
}

impl<'a> Editor<'a> {
    fn wording(&self) -> Wording<'a> {
        Wording::new(self.model, self.today, self.language)
    }

    fn tell(&self, english: &'static str, values: &[&str]) -> String {
        asktab_phrases::fill(asktab_phrases::prose(self.language, english), values)
    }

    /// The table whose rows are read, or else the first.
    fn root(&self) -> Option<&'a TableModel> {
        let query = &self.request.query;
        let named = query.table.clone().or_else(|| explicit(query, self.model).ok()?.table);
        named.and_then(|it| self.model.table(&it)).or(self.model.tables.first()).map(|it| &**it)
    }

    /// The root, and then the tables that links reach.
    fn tables(&self) -> Vec<&'a TableModel> {
        let Some(root) = self.root() else { return Vec::new() };
        let others = self.model.tables.iter().filter(|it| it.name != root.name);
        let linked = others.filter(|it| self.model.route(&root.name, &it.name).is_ok());
        [root].into_iter().chain(linked.map(|it| &**it)).collect()
    }

    /// Those whose names hold a typed word come first.
    fn fields(&self, typed: &str) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        for (place, table) in self.tables().into_iter().enumerate() {
            for model in &table.columns {
                let at = ColumnRef::new(&table.name, &model.name);
                let name = match place {
                    0 => Name::plain(&model.name),
                    _ => Name::of(&table.name, &model.name),
                };
                let column = self.catalog.column(&at);
                fields.push(Field { at, name: Expr::Name(name), model, column });
            }
        }
        let typed = fold(typed);
        fields.sort_by_cached_key(|field| {
            let name = fold(&field.model.name);
            !typed.split_whitespace().any(|it| name.contains(it))
        });
        fields.truncate(MOST_COLUMNS);
        fields
    }

    fn field(&self, expr: &Expr) -> Option<Field<'a>> {
        let Expr::Name(Name { path, name }) = expr else { return None };
        let is_meant = |it: &Field| {
            it.model.name == *name && path.last().is_none_or(|table| *table == it.at.table)
        };
        self.fields(name).into_iter().find(is_meant)
    }
}
