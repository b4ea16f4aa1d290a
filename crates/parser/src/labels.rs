//! A request as the tokens that the network is to write.

use asktab_protocol::{ColumnRef, Value};
use asktab_query::{Expr, Function, Name, Query, Request, RowFunction, Select, Step, Task};

use crate::input::Target;
use crate::{Input, Tables, Token};

/// Why a request cannot be written with the input's items.
#[derive(Debug, Clone, PartialEq)]
pub enum Unlabelled {
    Name(String),
    /// Nothing in the question was found to mean this cell.
    Cell(ColumnRef, String),
    Text(String),
}

/// A token before it is looked for among the items.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Symbol {
    Word(String),
    Table(String),
    Column(ColumnRef),
    /// A number or a period.
    Literal(String),
    Text(String),
    /// A text that is searched for within cells.
    Part(String),
    Alias(String),
}

/// Names that a later step may call a figure by.
const FIGURES: [&str; 6] = ["count", "rate", "share", "rank", "running", "moving"];
/// Starts the name that stands for a symbol while the request is printed.
const MARK: &str = "symbol_";

pub fn tokens_of(
    request: &Request,
    tables: &Tables,
    input: &Input,
) -> Result<Vec<Token>, Unlabelled> {
    let mut column = None;
    let token = |symbol: Symbol| {
        let literal = |text: &str| input.find(&Target::Literal(text.to_owned())).map(Token::Item);
        let cell = |column: &Option<(usize, ColumnRef)>, value: &str| {
            let target = Target::Cell { column: column.as_ref()?.0, value: value.to_owned() };
            input.find(&target).map(Token::Item)
        };
        match symbol {
            Symbol::Word(word) => Ok(Token::Word(word)),
            Symbol::Table(name) => input
                .find(&Target::Table(name.clone()))
                .map(Token::Item)
                .ok_or(Unlabelled::Name(name)),
            Symbol::Column(at) => {
                let place = input.column(&at).ok_or_else(|| Unlabelled::Name(at.column.clone()))?;
                column = Some((place, at));
                Ok(Token::Item(place))
            }
            // These two are far oftener a flag or a limit than the question's own number.
            Symbol::Literal(text) if text == "0" || text == "1" => Ok(Token::Word(text)),
            Symbol::Literal(text) => Ok(literal(&text).unwrap_or(Token::Word(text))),
            Symbol::Text(text) => (cell(&column, &text))
                .or_else(|| literal(&asktab_sql::quote_text(&text)))
                .ok_or_else(|| match column.clone() {
                    Some((_, at)) => Unlabelled::Cell(at, text),
                    None => Unlabelled::Text(text),
                }),
            Symbol::Part(text) | Symbol::Alias(text) => quotation(&text, input)
                .or_else(|| cell(&column, &text))
                .ok_or(Unlabelled::Text(text)),
        }
    };
    symbols(request, tables)?.into_iter().map(token).collect()
}

/// Its last whole occurrence, in any case.
fn quotation(wanted: &str, input: &Input) -> Option<Token> {
    let (text, wanted) = (&input.text, wanted.to_lowercase());
    let is_letter = |it: char| it.is_alphanumeric() && !asktab_text::is_ideograph(it);
    let mut spans = text.char_indices().rev().map(|(at, _)| at..at + wanted.len());
    let is_it = |span: &std::ops::Range<usize>| {
        text.get(span.clone()).is_some_and(|it| it.to_lowercase() == wanted)
            && !text[..span.start].ends_with(is_letter)
            && !text[span.end..].starts_with(is_letter)
    };
    spans.find(is_it).map(Token::Quotation)
}

/// The request is printed with a mark in place of each name and text, and then cut at its spaces.
pub(crate) fn symbols(request: &Request, tables: &Tables) -> Result<Vec<Symbol>, Unlabelled> {
    let keeps_aliases = request.task == Task::AddColumn;
    let (mut marked, mut marker) =
        (request.clone(), Marker { tables, keeps_aliases, found: vec![] });
    marker.query(&mut marked.query, None)?;
    let text = marked.to_string().replace('(', "( ").replace('{', "{ ");
    let text = text.replace(')', " )").replace('}', " }").replace(',', " ,");
    let symbol = |word: &str| match word.strip_prefix(MARK).and_then(|it| it.parse::<usize>().ok())
    {
        Some(place) => marker.found[place].clone(),
        None if word.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()) => {
            vec![Symbol::Literal(word.to_owned())]
        }
        None => vec![Symbol::Word(word.to_owned())],
    };
    Ok(text.split_whitespace().flat_map(symbol).collect())
}

struct Marker<'a> {
    tables: &'a Tables<'a>,
    keeps_aliases: bool,
    found: Vec<Vec<Symbol>>,
}

/// The table whose rows are read, if it is known, and whether they are a result's.
#[derive(Clone, Default)]
struct Scope {
    table: Option<String>,
    is_later_step: bool,
}

impl Marker<'_> {
    fn mark(&mut self, symbols: Vec<Symbol>) -> String {
        self.found.push(symbols);
        format!("{MARK}{}", self.found.len() - 1)
    }

    fn table(&self, name: &str) -> Result<String, Unlabelled> {
        let table = self.tables.model.table(name).map(|it| it.name.clone());
        table.ok_or_else(|| Unlabelled::Name(name.to_owned()))
    }

    fn query(&mut self, query: &mut Query, enclosing: Option<&String>) -> Result<(), Unlabelled> {
        let own = query.table.take().map(|it| self.table(&it)).transpose()?;
        if let Some(table) = own.clone().filter(|_| self.tables.model.tables.len() > 1) {
            query.table = Some(self.mark(vec![Symbol::Table(table)]));
        }
        let mut scope = Scope { table: own.or(enclosing.cloned()), is_later_step: false };
        self.select(&mut query.select, &scope)?;
        scope.is_later_step = true;
        query.steps.iter_mut().try_for_each(|step| match step {
            Step::Then(select) => self.select(select, &scope),
            Step::Combine(_, other) => self.query(other, scope.table.as_ref()),
        })
    }

    fn select(&mut self, select: &mut Select, scope: &Scope) -> Result<(), Unlabelled> {
        let Select { items, by, filter, having, sort, cut } = select;
        for output in items.iter_mut().chain(by) {
            self.expr(&mut output.expr, scope)?;
            let alias = output.name.take().filter(|_| self.keeps_aliases);
            output.name = alias.map(|it| self.mark(vec![Symbol::Alias(it)]));
        }
        let ranks = cut.iter_mut().flat_map(|it| it.key.iter_mut().chain(&mut it.per));
        let rest = filter.iter_mut().chain(having).chain(sort.iter_mut().map(|it| &mut it.expr));
        rest.chain(ranks).try_for_each(|it| self.expr(it, scope))
    }

    fn expr(&mut self, expr: &mut Expr, scope: &Scope) -> Result<(), Unlabelled> {
        use RowFunction::{Contains, Ends, Starts};
        let symbols = match expr {
            Expr::Name(name) => Some(self.name(name, scope)?),
            Expr::Literal(Value::Text(text)) => Some(vec![Symbol::Text(text.clone())]),
            Expr::Row(path) if let Some(table) = path.last() => {
                Some(vec![Symbol::Table(self.table(table)?), Symbol::Word(".*".to_owned())])
            }
            Expr::Call(call)
                if matches!(call.function, Function::Row(Contains | Starts | Ends))
                    && let [_, Expr::Literal(Value::Text(text))] = &call.arguments[..] =>
            {
                let part = self.mark(vec![Symbol::Part(text.clone())]);
                call.arguments[1] = Expr::Name(Name::plain(&part));
                return self.expr(&mut call.arguments[0], scope);
            }
            Expr::Has(table, filter) => {
                let inner = Scope { table: Some(self.table(table)?), is_later_step: false };
                *table = self.mark(inner.table.iter().cloned().map(Symbol::Table).collect());
                return filter.iter_mut().try_for_each(|it| self.expr(it, &inner));
            }
            Expr::Lookup(query) | Expr::InQuery(_, query) => {
                self.query(query, scope.table.as_ref())?;
                None
            }
            _ => None,
        };
        match symbols {
            Some(symbols) => *expr = Expr::Name(Name::plain(&self.mark(symbols))),
            None => expr.parts_mut().into_iter().try_for_each(|it| self.expr(it, scope))?,
        }
        Ok(())
    }

    /// A path's tables are dropped, since a column's item knows its own. Its keys stay.
    fn name(&self, name: &Name, scope: &Scope) -> Result<Vec<Symbol>, Unlabelled> {
        if scope.is_later_step && FIGURES.contains(&name.name.as_str()) {
            return Ok(vec![Symbol::Word(name.name.clone())]);
        }
        let (model, mut table, mut symbols) = (self.tables.model, scope.table.clone(), Vec::new());
        for step in &name.path {
            let key = self.column(step, table.as_ref()).ok();
            let link = model.links.iter().find(|it| Some(&it.from) == key.as_ref());
            match (self.table(step), link) {
                (Ok(named), _) => table = Some(named),
                (Err(_), Some(link)) => {
                    symbols.extend([Symbol::Column(link.from.clone()), Symbol::Word(".".into())]);
                    table = Some(link.to.table.clone());
                }
                (Err(unknown), None) => return Err(unknown),
            }
        }
        symbols.push(Symbol::Column(self.column(&name.name, table.as_ref())?));
        Ok(symbols)
    }

    /// That of the nearest table.
    fn column(&self, name: &str, from: Option<&String>) -> Result<ColumnRef, Unlabelled> {
        let model = self.tables.model;
        let owners = model.tables.iter().filter_map(|it| Some((it, it.column(name)?)));
        let distance = |table: &str| {
            let route = from.and_then(|from| model.route(from, table).ok());
            route.map_or((true, usize::MAX), |it| (it.iter().any(|it| it.fans_out()), it.len()))
        };
        let nearest = owners.min_by_key(|it| distance(&it.0.name));
        let at = nearest.map(|(table, column)| ColumnRef::new(&table.name, &column.name));
        at.ok_or_else(|| Unlabelled::Name(name.to_owned()))
    }
}
