//! Converts SQL to the query language, to label questions that come with SQL.
//!
//! It reads SQLite's spellings, as public question sets use them, and the commonest of the guard's. Whether a conversion gives the same
//! rows depends on the data, so the caller must run both and compare.

mod calls;
mod exprs;
mod sources;

use asktab_protocol::{ColumnType, Link};
use asktab_semantic::{Aggregate, SemanticModel};
use asktab_sql::same_name;
use sqlparser::ast::{self, GroupByExpr, LimitClause, OrderByKind, SelectItem, SetExpr, Statement};
use sqlparser::dialect::{GenericDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use self::sources::Sources;
use crate::{
    Cut, End, Expr, Function, GroupFunction, Name, Output, Query, Select, SetOperator, SortKey,
    Step,
};

/// How closely a conversion keeps to the SQL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// As a person would ask it: ties are kept, a row counts once, and the model's rules apply.
    Natural,
    /// With SQL's treatment of blanks, ties, unmatched keys and repeated rows spelt out.
    Literal,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Conversion {
    pub query: Query,
    /// Links that the SQL joins by, and that the model lacks.
    pub links: Vec<Link>,
}

/// The piece of SQL that has no conversion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unconverted(pub String);

type Result<T> = std::result::Result<T, Unconverted>;

fn unconverted(part: impl ToString) -> Unconverted {
    Unconverted(part.to_string())
}

pub fn from_sql(sql: &str, model: &SemanticModel, fidelity: Fidelity) -> Result<Conversion> {
    if sql.chars().nth(crate::MAX_CHARS).is_some() {
        return Err(unconverted(sql));
    }
    let statements = Parser::parse_sql(&SQLiteDialect {}, sql).map_err(unconverted)?;
    let [Statement::Query(query)] = &statements[..] else { return Err(unconverted(sql)) };
    let mut converter = Converter { model: model.clone(), fidelity, defined: Vec::new() };
    let query = converter.query(query, false)?.query;
    Ok(Conversion { query, links: converter.model.links.split_off(model.links.len()) })
}

/// One expression over the table's columns, as the guard writes it.
pub fn formula_from_sql(sql: &str, table: &str, model: &SemanticModel) -> Result<Expr> {
    let table = model.table(table).filter(|_| sql.chars().nth(crate::MAX_CHARS).is_none());
    let sources = Sources::of(table.ok_or_else(|| unconverted(sql))?);
    let mut parser = Parser::new(&GenericDialect).try_with_sql(sql).map_err(unconverted)?;
    let formula = parser.parse_expr().map_err(unconverted)?;
    parser.expect_token(&Token::EOF).map_err(unconverted)?;
    let (model, fidelity) = (model.clone(), Fidelity::Natural);
    Converter { model, fidelity, defined: Vec::new() }.test(&formula, &sources)
}

struct Converter {
    model: SemanticModel,
    fidelity: Fidelity,
    /// The `WITH` tables.
    defined: Vec<(String, Converted)>,
}

#[derive(Debug, Clone)]
struct Converted {
    query: Query,
    /// Their names in the SQL, where they have one, and their types.
    columns: Vec<(Option<String>, ColumnType)>,
}

#[derive(Debug, Clone, PartialEq)]
struct Typed {
    expr: Expr,
    kind: ColumnType,
}

/// What the column at this place is called in the step after it.
fn passed_name(place: usize) -> String {
    format!("c{}", place + 1)
}

fn passed(place: usize) -> Expr {
    Expr::Name(Name::plain(&passed_name(place)))
}

impl Query {
    fn last_select(&mut self) -> &mut Select {
        let later = self
            .steps
            .iter_mut()
            .rev()
            .find_map(|it| if let Step::Then(it) = it { Some(&mut **it) } else { None });
        later.unwrap_or(&mut self.select)
    }

    /// Names the outputs by their places, so that a next step can read them.
    fn name_outputs(&mut self) {
        let Select { by, items, .. } = self.last_select();
        by.iter_mut()
            .chain(items)
            .zip(0..)
            .for_each(|(output, place)| output.name = Some(passed_name(place)));
    }

    fn then(mut self, select: Select) -> Self {
        self.name_outputs();
        self.steps.push(Step::Then(Box::new(select)));
        self
    }
}

fn outputs(exprs: impl IntoIterator<Item = Expr>) -> Vec<Output> {
    exprs.into_iter().map(Output::from).collect()
}

fn whole(expr: &ast::Expr) -> Result<u32> {
    expr.to_string().parse().map_err(|_| unconverted(expr))
}

impl Converter {
    fn is_literal(&self) -> bool {
        self.fidelity == Fidelity::Literal
    }

    /// `is_nested` asks for just the SQL's columns, in its order. Otherwise the keys come first.
    fn query(&mut self, query: &ast::Query, is_nested: bool) -> Result<Converted> {
        for table in query.with.iter().flat_map(|it| &it.cte_tables) {
            let converted = self.query(&table.query, true)?;
            self.defined.push((table.alias.name.value.clone(), converted));
        }
        match &*query.body {
            SetExpr::Select(select) => self.select(select, Some(query), is_nested),
            // The order of a set operation's rows changes nothing unless some are dropped.
            body if query.limit_clause.is_none() => self.body(body),
            _ => Err(unconverted(query)),
        }
    }

    fn body(&mut self, body: &SetExpr) -> Result<Converted> {
        match body {
            SetExpr::Select(select) => self.select(select, None, true),
            SetExpr::Query(query) => self.query(query, true),
            SetExpr::SetOperation { left, op, set_quantifier: ast::SetQuantifier::None, right } => {
                let operator = match op {
                    ast::SetOperator::Union => SetOperator::Union,
                    ast::SetOperator::Intersect => SetOperator::Intersect,
                    ast::SetOperator::Except | ast::SetOperator::Minus => SetOperator::Except,
                };
                let mut left = self.body(left)?;
                left.query.steps.push(Step::Combine(operator, Box::new(self.body(right)?.query)));
                Ok(left)
            }
            _ => Err(unconverted(body)),
        }
    }

    fn select(
        &mut self,
        sql: &ast::Select,
        around: Option<&ast::Query>,
        is_nested: bool,
    ) -> Result<Converted> {
        let (mut sources, tests) = self.sources(sql)?;
        let mut shown = Vec::new();
        for item in &sql.projection {
            match item {
                SelectItem::UnnamedExpr(expr) => {
                    shown.push((exprs::column_name(expr), self.expr(expr, &sources)?))
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    shown.push((Some(alias.value.clone()), self.expr(expr, &sources)?))
                }
                SelectItem::Wildcard(_) => shown.extend(self.all_columns(None, &sources)?),
                SelectItem::QualifiedWildcard(
                    ast::SelectItemQualifiedWildcardKind::ObjectName(table),
                    _,
                ) => {
                    shown.extend(self.all_columns(sources::last_part(table), &sources)?);
                }
                _ => return Err(unconverted(item)),
            }
        }
        sources.aliases.clone_from(&shown);
        let columns = Vec::from_iter(shown.iter().map(|(name, it)| (name.clone(), it.kind)));
        let shown = Vec::from_iter(shown.into_iter().map(|it| it.1.expr));
        let mut select = Select::default();
        let GroupByExpr::Expressions(keys, _) = &sql.group_by else {
            return Err(unconverted(&sql.group_by));
        };
        let mut keys = keys.iter().map(|it| self.key(it, &sources)).collect::<Result<Vec<_>>>()?;
        select.having = sql.having.as_ref().map(|it| self.test(it, &sources)).transpose()?;
        if let Some(OrderByKind::Expressions(order)) =
            around.and_then(|it| Some(&it.order_by.as_ref()?.kind))
        {
            for key in order {
                let descending = key.options.sort == Some(ast::OrderBySort::Desc);
                select.sort.push(SortKey { expr: self.key(&key.expr, &sources)?, descending });
            }
        }
        let is_grouped = !keys.is_empty()
            || shown.iter().chain(select.sort.iter().map(|it| &it.expr)).any(Expr::aggregates);
        let is_distinct = sql.distinct.is_some();
        let is_plain =
            |it: &Expr| !it.aggregates() && !matches!(it, Expr::Literal(_) | Expr::Lookup(_));
        if is_grouped || is_distinct {
            // SQLite lets a column stand beside the keys that determine it.
            for expr in shown.iter().filter(|it| is_plain(it)) {
                if !keys.contains(expr) {
                    keys.push(expr.clone());
                }
            }
            for key in
                select.sort.iter_mut().filter(|it| is_plain(&it.expr) && !keys.contains(&it.expr))
            {
                let extreme = if key.descending { Aggregate::Maximum } else { Aggregate::Minimum };
                key.expr = Expr::call(extreme, vec![key.expr.clone()]);
            }
        }
        let items = Vec::from_iter(shown.iter().filter(|it| !keys.contains(it)).cloned());
        let all = [&keys[..], &items].concat();
        (select.by, select.items) = (outputs(keys), outputs(items));
        if let Some(limit) = around.and_then(|it| it.limit_clause.as_ref()) {
            self.cut(&mut select, limit)?;
        }
        select.filter = self.filter(&tests, &sources, &mut select)?;

        let query = self.finish(select, sources);
        let is_repeated = is_distinct && is_grouped && all.len() > shown.len();
        if !is_repeated && (!is_nested || all == shown) {
            return Ok(Converted { query, columns });
        }
        let picked =
            outputs(shown.iter().filter_map(|it| all.iter().position(|own| own == it)).map(passed));
        let (items, by) = if is_repeated { (Vec::new(), picked) } else { (picked, Vec::new()) };
        Ok(Converted { query: query.then(Select { items, by, ..Select::default() }), columns })
    }

    /// A key of `GROUP BY` or `ORDER BY`, which may be a column's place or alias.
    fn key(&mut self, key: &ast::Expr, sources: &Sources) -> Result<Expr> {
        let by_place =
            whole(key).ok().and_then(|it| sources.aliases.get(it.checked_sub(1)? as usize));
        let by_name = || {
            let ast::Expr::Identifier(name) = key else { return None };
            sources
                .aliases
                .iter()
                .find(|it| it.0.as_ref().is_some_and(|it| same_name(it, &name.value)))
        };
        match by_place.or_else(by_name) {
            Some((_, shown)) => Ok(shown.expr.clone()),
            None => Ok(self.expr(key, sources)?.expr),
        }
    }

    fn cut(&self, select: &mut Select, limit: &LimitClause) -> Result<()> {
        let (count, skip) = match limit {
            LimitClause::LimitOffset { limit: Some(count), offset, .. } => {
                (count, offset.as_ref().map(|it| &it.value))
            }
            LimitClause::OffsetCommaLimit { offset, limit } => (limit, Some(offset)),
            _ => return Err(unconverted(limit)),
        };
        let (count, skip) = (whole(count)?, skip.map_or(Ok(0), whole)?);
        let mut cut = Cut { end: End::First, count, key: None, skip, per: Vec::new() };
        if select.sort.len() == 1
            && !self.is_literal()
            && let Some(SortKey { expr, descending }) = select.sort.pop()
        {
            cut.end = if descending { End::Top } else { End::Bottom };
            cut.key = Some(expr).filter(|it| Some(it) != select.usual_key());
        }
        select.cut = Some(cut);
        Ok(())
    }

    fn finish(&self, mut select: Select, sources: Sources) -> Query {
        if let Some(before) = sources.before {
            return before.then(select);
        }
        let table = sources.root.as_ref().map(|it| it.name.clone());
        let reads_others = |expr: &mut Expr| {
            expr.walk().into_iter().any(|part| match part {
                Expr::Call(call)
                    if matches!(
                        call.function,
                        Function::Group(GroupFunction::Of(Aggregate::Sum | Aggregate::Average))
                    ) =>
                {
                    call.arguments
                        .iter()
                        .flat_map(Expr::walk)
                        .any(|it| !self.route_of(it, &sources).is_empty())
                }
                _ => false,
            })
        };
        if !self.is_literal() || !select.shown_mut().any(reads_others) {
            return Query { table, select, steps: Vec::new() };
        }
        // A looked-up figure counts for each joined row only where those rows are listed first.
        let mut read = Vec::new();
        select.by.iter_mut().for_each(|it| pass_names(&mut it.expr, &mut read));
        select.shown_mut().for_each(|it| pass_names(it, &mut read));
        let listing =
            Select { items: outputs(read), filter: select.filter.take(), ..Select::default() };
        Query { table, select: listing, steps: Vec::new() }.then(select)
    }
}

/// Has the expression read its columns from the step before, whose outputs `read` become.
fn pass_names(expr: &mut Expr, read: &mut Vec<Expr>) {
    if !matches!(expr, Expr::Name(_)) {
        return expr.parts_mut().into_iter().for_each(|it| pass_names(it, read));
    }
    let place = read.iter().position(|it| it == expr).unwrap_or(read.len());
    read.extend((place == read.len()).then(|| expr.clone()));
    *expr = passed(place);
}
