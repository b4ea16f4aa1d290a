//! What the names in a select refer to: the tables' columns, or the outputs of the step before.

use asktab_query::{Expr, Function, GroupFunction, Name, Output, Query, Select, Step};
use asktab_semantic::{Aggregate, ColumnModel, Role, TableModel};

use crate::Wording;
use crate::expressions::{Binding, Phrase};
use crate::messages::{Messages, Style};
use crate::nouns::identified;

/// An earlier output with a longer phrase goes by its name, or each step could multiply the text.
const LONGEST_INPUT_BYTES: usize = 240;

#[derive(Clone)]
pub struct Scope<'a> {
    pub wording: Wording<'a>,
    pub messages: Messages,
    /// The table that the query names, or the only one.
    table: Option<&'a TableModel>,
    /// Empty in a query's first select.
    inputs: Vec<Input<'a>>,
    /// What one row is, where that is known: "Order".
    pub row_noun: Option<String>,
    /// How many queries were entered to reach it.
    pub depth: usize,
}

/// An output of the step before.
#[derive(Clone)]
struct Input<'a> {
    output: Output,
    phrase: Phrase,
    column: Option<&'a ColumnModel>,
}

pub fn row_noun(table: &TableModel) -> Option<String> {
    identified(&table.column(table.key.as_ref()?).filter(|it| it.role == Role::Identifier)?.name)
}

impl<'a> Scope<'a> {
    pub fn new(wording: Wording<'a>, style: Style) -> Self {
        let table = if let [only] = &wording.model.tables[..] { Some(&**only) } else { None };
        let messages = Messages { language: wording.language, style };
        Self {
            wording,
            messages,
            table,
            inputs: Vec::new(),
            row_noun: table.and_then(row_noun),
            depth: 0,
        }
    }

    /// That of the query's first select.
    pub fn enter(&self, query: &Query) -> Self {
        let inner = Self { depth: self.depth + 1, ..self.clone() };
        let Some(name) = &query.table else { return inner };
        let table = self.wording.model.table(name).map(|it| &**it);
        Self { table, inputs: Vec::new(), row_noun: table.and_then(row_noun), ..inner }
    }

    /// That of the select which reads this one's result.
    pub fn after(&self, select: &Select) -> Self {
        let mut next = self.clone();
        let outputs = || select.by.iter().chain(&select.items);
        if !outputs().any(|it| matches!(it.expr, Expr::Row(_))) {
            next.inputs.clear();
        }
        next.inputs.extend(outputs().map(|output| Input {
            output: output.clone(),
            phrase: match &output.name {
                Some(alias) => self.quoted_name(alias),
                None => self.phrase(&output.expr),
            },
            column: self.column(&output.expr),
        }));
        next.row_noun = match &select.by[..] {
            [] if self.lists_rows(select) => next.row_noun,
            [Output { expr: Expr::Name(Name { name, .. }), .. }] => {
                identified(name).or(Some(name.clone()))
            }
            _ => None,
        };
        next
    }

    /// That in which the result's columns are written. A set operation has those of its left side.
    pub fn of_result(&self, query: &Query) -> Self {
        let (mut scope, mut unread) = (self.enter(query), Some(&query.select));
        for step in &query.steps {
            if let Some(select) = unread.take() {
                scope = scope.after(select);
            }
            match step {
                Step::Then(select) => unread = Some(select),
                Step::Combine(..) => scope.row_noun = None,
            }
        }
        scope
    }

    pub fn say(&self, id: &str, values: &[&str]) -> String {
        self.messages.say(id, values)
    }

    pub fn lists_rows(&self, select: &Select) -> bool {
        let is_measure = |expr: &&Expr| {
            let Expr::Name(name) = expr else { return false };
            self.input(name).is_none()
                && self
                    .tables()
                    .filter_map(|it| it.measure(&name.name))
                    .any(|it| it.formula.aggregates())
        };
        let is_figure = |it: &Output| it.expr.aggregates() || it.expr.walk().iter().any(is_measure);
        select.by.is_empty() && !select.items.iter().any(is_figure)
    }

    fn tables(&self) -> impl Iterator<Item = &'a TableModel> + use<'a> {
        self.wording.model.tables.iter().map(|it| &**it)
    }

    fn input(&self, name: &Name) -> Option<&Input<'a>> {
        let is_it =
            |own: String| name.path.is_empty() && own.to_lowercase() == name.name.to_lowercase();
        let by_own_name = self.inputs.iter().find(|Input { output, .. }| match &output.expr {
            _ if let Some(alias) = &output.name => is_it(alias.clone()),
            Expr::Name(own) => is_it(own.name.clone()),
            other => is_it(other.to_string()),
        });
        by_own_name.or_else(|| {
            let mut unnamed = self.inputs.iter().filter(|it| it.output.name.is_none());
            unnamed.find(|it| it.output.expr.short_name().is_some_and(is_it))
        })
    }

    /// The column that the expression's values are cells of.
    pub fn column(&self, expr: &Expr) -> Option<&'a ColumnModel> {
        match expr {
            Expr::Name(name) if let Some(input) = self.input(name) => input.column,
            Expr::Name(name) => {
                let named = name.path.last().and_then(|it| self.wording.model.table(it));
                let likely = named.map(|it| &**it).into_iter().chain(self.table);
                likely.chain(self.tables()).find_map(|it| it.column(&name.name))
            }
            Expr::Call(call) => match call.function {
                Function::Group(GroupFunction::Of(Aggregate::Minimum | Aggregate::Maximum)) => {
                    self.column(call.arguments.first()?)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_date(&self, expr: &Expr) -> bool {
        self.column(expr).is_some_and(|it| it.kind.is_temporal())
    }

    /// Whether this date goes without saying: it is the only one or, in short, the main one.
    pub fn is_implied_date(&self, expr: &Expr) -> bool {
        let Expr::Name(name) = expr else { return false };
        let column =
            self.column(expr).filter(|it| it.kind.is_temporal() && self.input(name).is_none());
        let Some(column) = column else { return false };
        let dates = self.tables().flat_map(|it| &it.columns).filter(|it| it.kind.is_temporal());
        let mut tables =
            self.tables().filter(|it| self.table.is_none_or(|own| own.name == it.name));
        dates.count() == 1
            || (self.messages.is_short()
                && tables.any(|it| it.main_date.as_ref() == Some(&column.name)))
    }

    pub fn quoted_name(&self, name: &str) -> Phrase {
        Phrase::new(self.say("value.name", &[name]), Binding::Word)
    }

    /// Its table is told only where another has such a column, and a key that leads to it always.
    pub fn name(&self, name: &Name) -> Phrase {
        if let Some(input) =
            self.input(name).filter(|it| it.phrase.text.len() <= LONGEST_INPUT_BYTES)
        {
            return input.phrase.clone();
        }
        let column = self.column(&Expr::Name(name.clone()));
        let spelt =
            column.map(|it| &it.name).filter(|it| it.to_lowercase() == name.name.to_lowercase());
        let own = self.quoted_name(spelt.unwrap_or(&name.name));
        let is_shared = self.tables().filter(|it| it.column(&name.name).is_some()).count() > 1;
        let is_told = |step: &&String| {
            self.wording.model.table(step).is_none() || (is_shared && !self.messages.is_short())
        };
        let path = self.messages.join("join.item", name.path.iter().filter(is_told).cloned());
        match path.is_empty() {
            true => own,
            false => Phrase::new(self.say("join.aside", &[&own.text, &path]), Binding::Word),
        }
    }
}
