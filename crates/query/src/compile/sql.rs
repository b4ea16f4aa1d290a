//! Builders of the SQL tree. A name or a value is always a leaf of it, and never text to be parsed.
//!
//! The search for features uses them too, for its joins that stop at each row's own date.

use asktab_protocol::{Value, table_name};
pub use asktab_semantic::{Comparator, Operator};
use asktab_sql::{edit_expressions, literal_of, operand, same_name};
use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    self, BinaryOperator as Op, DataType, FunctionArg, FunctionArgExpr, FunctionArguments, Ident,
    JoinConstraint, JoinOperator, ObjectName, SetExpr, WindowFrameUnits,
};

use crate::SetOperator;

pub type Sql = ast::Expr;
pub type Statement = ast::Query;
/// A key, and whether it descends.
pub type Ordering = (Sql, bool);

fn ident(name: &str) -> Ident {
    Ident::with_quote('"', name)
}

pub fn column(table: &str, name: &str) -> Sql {
    Sql::CompoundIdentifier(vec![ident(table), ident(name)])
}

pub fn int(number: impl Into<i64>) -> Sql {
    literal_of(&Value::Int(number.into()))
}

pub fn text(text: &str) -> Sql {
    literal_of(&text.into())
}

pub fn null() -> Sql {
    literal_of(&Value::Null)
}

pub fn typed(data_type: DataType, value: impl ToString) -> Sql {
    let value = ast::Value::SingleQuotedString(value.to_string()).into();
    Sql::TypedString(ast::TypedString { data_type, value, uses_odbc_syntax: false })
}

pub fn interval(count: u32, unit: &str) -> Sql {
    Sql::Interval(ast::Interval {
        value: Box::new(text(&format!("{count} {unit}"))),
        leading_field: None,
        leading_precision: None,
        last_field: None,
        fractional_seconds_precision: None,
    })
}

pub fn cast(value: Sql, data_type: DataType) -> Sql {
    Sql::Cast { kind: ast::CastKind::Cast, expr: Box::new(value), data_type, format: None }
}

pub fn date(day: impl ToString) -> Sql {
    typed(DataType::Date, day)
}

pub fn as_fraction(value: Sql) -> Sql {
    cast(value, DataType::Double(ast::ExactNumberInfo::None))
}

pub fn as_text(value: Sql) -> Sql {
    cast(value, DataType::Varchar(None))
}

fn tightness(operator: &Op) -> u8 {
    match operator {
        Op::Or => 0,
        Op::And => 1,
        Op::Plus | Op::Minus => 3,
        Op::Multiply | Op::Divide | Op::Modulo => 4,
        _ => 2,
    }
}

/// The tree is printed as it stands, so the brackets that it needs must be in it.
fn binary(left: Sql, op: Op, right: Sql) -> Sql {
    let own = tightness(&op);
    let side = |side: Sql, least: u8| match &side {
        Sql::BinaryOp { op, .. } if tightness(op) >= least => Box::new(side),
        Sql::IsNull(_) | Sql::IsNotNull(_) | Sql::InList { .. } if own < 2 => Box::new(side),
        _ => Box::new(operand(side)),
    };
    Sql::BinaryOp {
        left: side(left, own + u8::from(own == 2)),
        right: side(right, own + u8::from(own > 1)),
        op,
    }
}

pub fn arithmetic(left: Sql, operator: Operator, right: Sql) -> Sql {
    let op = match operator {
        Operator::Plus => Op::Plus,
        Operator::Minus => Op::Minus,
        Operator::Times => Op::Multiply,
        Operator::Divide => Op::Divide,
    };
    binary(left, op, right)
}

pub fn remainder(left: Sql, right: Sql) -> Sql {
    binary(left, Op::Modulo, right)
}

pub fn compare(left: Sql, comparator: Comparator, right: Sql) -> Sql {
    let op = match comparator {
        Comparator::Equal => Op::Eq,
        Comparator::Unequal => Op::NotEq,
        Comparator::Greater => Op::Gt,
        Comparator::AtLeast => Op::GtEq,
        Comparator::Less => Op::Lt,
        Comparator::AtMost => Op::LtEq,
    };
    binary(left, op, right)
}

/// Two blanks are the same too, if `may_be_blank`.
pub fn same(left: Sql, right: Sql, may_be_blank: bool) -> Sql {
    match may_be_blank {
        true => Sql::IsNotDistinctFrom(Box::new(operand(left)), Box::new(operand(right))),
        false => binary(left, Op::Eq, right),
    }
}

pub fn all(tests: impl IntoIterator<Item = Sql>) -> Option<Sql> {
    tests.into_iter().reduce(|left, right| binary(left, Op::And, right))
}

pub fn any(tests: impl IntoIterator<Item = Sql>) -> Option<Sql> {
    tests.into_iter().reduce(|left, right| binary(left, Op::Or, right))
}

pub fn one_of(value: Sql, list: Vec<Sql>) -> Sql {
    Sql::InList { expr: Box::new(operand(value)), list, negated: false }
}

pub fn among(value: Sql, values: Statement) -> Sql {
    Sql::InSubquery { expr: Box::new(operand(value)), subquery: Box::new(values), negated: false }
}

pub fn is_blank(value: Sql) -> Sql {
    Sql::IsNull(Box::new(operand(value)))
}

pub fn is_filled(value: Sql) -> Sql {
    Sql::IsNotNull(Box::new(operand(value)))
}

/// To a person, a blank city is not Astana, so the denial of a blank test holds.
pub fn not(test: Sql, may_be_blank: bool) -> Sql {
    match test {
        Sql::IsNull(value) => Sql::IsNotNull(value),
        Sql::IsNotNull(value) => Sql::IsNull(value),
        test if may_be_blank => Sql::IsNotTrue(Box::new(operand(test))),
        Sql::BinaryOp { left, op: Op::Eq, right } => Sql::BinaryOp { left, op: Op::NotEq, right },
        Sql::InList { expr, list, negated } => Sql::InList { expr, list, negated: !negated },
        test => Sql::UnaryOp { op: ast::UnaryOperator::Not, expr: Box::new(operand(test)) },
    }
}

pub fn case(arms: impl IntoIterator<Item = (Sql, Sql)>, otherwise: Option<Sql>) -> Sql {
    let arms = arms.into_iter().map(|(condition, result)| ast::CaseWhen { condition, result });
    Sql::Case {
        case_token: AttachedToken::empty(),
        end_token: AttachedToken::empty(),
        operand: None,
        conditions: arms.collect(),
        else_result: otherwise.map(Box::new),
    }
}

pub fn call(name: &str, arguments: impl IntoIterator<Item = Sql>) -> Sql {
    Function::new(name, arguments).into()
}

/// A call, with the clauses of an aggregate or of a window.
pub struct Function(ast::Function);

impl Function {
    pub fn new(name: &str, arguments: impl IntoIterator<Item = Sql>) -> Self {
        Self::of(name, arguments.into_iter().map(FunctionArgExpr::Expr), None)
    }

    pub fn count_rows() -> Self {
        Self::of("count", [FunctionArgExpr::Wildcard], None)
    }

    pub fn count_distinct(value: Sql) -> Self {
        Self::of("count", [FunctionArgExpr::Expr(value)], Some(ast::DuplicateTreatment::Distinct))
    }

    fn of(
        name: &str,
        arguments: impl IntoIterator<Item = FunctionArgExpr>,
        duplicate_treatment: Option<ast::DuplicateTreatment>,
    ) -> Self {
        let args = arguments.into_iter().map(FunctionArg::Unnamed).collect();
        let list = ast::FunctionArgumentList { duplicate_treatment, args, clauses: Vec::new() };
        Self(ast::Function {
            name: ObjectName::from(vec![Ident::new(name)]),
            uses_odbc_syntax: false,
            parameters: FunctionArguments::None,
            args: FunctionArguments::List(list),
            within_group: Vec::new(),
            filter: None,
            null_treatment: None,
            over: None,
        })
    }

    pub fn filter(self, test: Option<Sql>) -> Self {
        Self(ast::Function { filter: test.map(Box::new), ..self.0 })
    }

    pub fn within_group(self, key: Sql) -> Self {
        Self(ast::Function { within_group: order_by(vec![(key, false)]), ..self.0 })
    }

    /// For an aggregate that takes its rows in an order.
    pub fn in_order(mut self, order: Vec<Ordering>) -> Self {
        if let FunctionArguments::List(list) = &mut self.0.args {
            list.clauses.push(ast::FunctionArgumentClause::OrderBy(order_by(order)));
        }
        self
    }

    pub fn over(self, partition_by: Vec<Sql>, order: Vec<Ordering>) -> Sql {
        self.framed(partition_by, order, None)
    }

    /// The frame ends with the current row, and reaches so far back, or to the start.
    pub fn framed(
        self,
        partition_by: Vec<Sql>,
        order: Vec<Ordering>,
        frame: Option<(WindowFrameUnits, Option<u32>)>,
    ) -> Sql {
        let window_frame = frame.map(|(units, back)| ast::WindowFrame {
            units,
            start_bound: ast::WindowFrameBound::Preceding(back.map(|it| Box::new(int(it)))),
            end_bound: Some(ast::WindowFrameBound::CurrentRow),
        });
        let window = ast::WindowSpec {
            window_name: None,
            partition_by,
            order_by: order_by(order),
            window_frame,
        };
        Sql::Function(ast::Function { over: Some(ast::WindowType::WindowSpec(window)), ..self.0 })
    }
}

impl From<Function> for Sql {
    fn from(function: Function) -> Self {
        Self::Function(function.0)
    }
}

/// How many parts the expression has. It is not changed, but the one walk that is compiled edits.
pub fn size(value: &mut Sql) -> usize {
    let mut count = 0;
    edit_expressions(value, |_| count += 1);
    count
}

/// How many of the expression's parts pass the test.
fn count_parts(value: &Sql, test: fn(&Sql) -> bool) -> usize {
    let mut count = 0;
    edit_expressions(&mut value.clone(), |part| count += usize::from(test(part)));
    count
}

pub fn has_window(value: &Sql) -> bool {
    count_parts(value, |it| matches!(it, Sql::Function(call) if call.over.is_some())) > 0
}

pub fn is_constant(value: &Sql) -> bool {
    count_parts(value, |it| match it {
        Sql::Function(call) => call.over.is_some() || call.name.to_string() == "count",
        _ => matches!(it, Sql::CompoundIdentifier(_)),
    }) == 0
}

/// A key that comes a second time decides nothing, and is left out.
fn order_by(keys: Vec<Ordering>) -> Vec<ast::OrderByExpr> {
    let mut all = Vec::<ast::OrderByExpr>::new();
    for (expr, descending) in keys {
        let sort = descending.then_some(ast::OrderBySort::Desc);
        let options = ast::OrderByOptions { sort, nulls_first: None };
        if all.iter().all(|it| it.expr != expr) {
            all.push(ast::OrderByExpr { expr, options, with_fill: None });
        }
    }
    all
}

#[derive(Debug, Clone)]
pub enum Join {
    Cross,
    Inner(Sql),
    Left(Sql),
}

#[derive(Debug, Clone)]
pub struct Source {
    /// A loaded table or a `WITH` table, unless there is a subquery.
    pub table: String,
    subquery: Option<Box<Statement>>,
    pub alias: String,
    join: Join,
}

impl Source {
    pub fn table(table: &str, alias: &str) -> Self {
        Self { table: table.to_owned(), subquery: None, alias: alias.to_owned(), join: Join::Cross }
    }

    pub fn subquery(rows: Statement, alias: &str) -> Self {
        Self { subquery: Some(Box::new(rows)), ..Self::table("", alias) }
    }
}

/// A `SELECT` that still lacks its columns. They and its clauses name each column with its table.
#[derive(Debug, Clone, Default)]
pub struct Select {
    pub sources: Vec<Source>,
    pub is_distinct: bool,
    /// Whether it starts with all the columns of its first source, and one that it leaves out.
    pub all_columns: Option<Option<String>>,
    pub filter: Vec<Sql>,
    /// `None` where it does not aggregate.
    pub group: Option<Vec<Sql>>,
    having: Vec<Sql>,
    pub qualify: Vec<Sql>,
    pub order: Vec<Ordering>,
    /// How many rows it gives, after how many.
    pub limit: Option<(u32, u32)>,
}

impl Select {
    pub fn from(table: &str) -> Self {
        let mut select = Self::default();
        select.join(table, |_| Join::Cross);
        select
    }

    /// Gives the table's alias, which `how` is told too.
    pub fn join(&mut self, table: &str, how: impl FnOnce(&str) -> Join) -> String {
        let alias = table_name(table, self.sources.iter().map(|it| it.alias.as_str()));
        self.add(Source::table(table, &alias), how(&alias));
        alias
    }

    pub fn of(source: Source) -> Self {
        Self { sources: vec![source], ..Self::default() }
    }

    pub fn add(&mut self, source: Source, join: Join) {
        self.sources.push(Source { join, ..source });
    }

    /// Keeps only the rows of its result that pass.
    pub fn restrict(&mut self, test: Sql) {
        if self.group.is_some() { self.having.push(test) } else { self.filter.push(test) }
    }

    pub fn forget_idle_order(&mut self) {
        if self.limit.is_none() {
            self.order.clear();
        }
    }

    /// Sorts by a column's name, where it has one, which is easier to read.
    pub fn order_by_names<'a>(&mut self, named: impl Iterator<Item = (&'a Sql, &'a str)>) {
        for (value, name) in named {
            let keys = self.order.iter_mut().filter(|it| it.0 == *value);
            keys.for_each(|it| it.0 = Sql::Identifier(ident(name)));
        }
    }

    pub fn finish(self, shown: Vec<(Sql, String)>) -> ast::Query {
        let is_own = |value: &Sql, name: &str| matches!(value, Sql::CompoundIdentifier(path) if path[1].value == name);
        let aliases =
            Vec::from_iter(shown.iter().filter(|it| !is_own(&it.0, &it.1)).map(|it| it.1.clone()));
        let item = |(expr, name): (Sql, String)| match is_own(&expr, &name) {
            true => ast::SelectItem::UnnamedExpr(expr),
            false => ast::SelectItem::ExprWithAlias { expr, alias: ident(&name) },
        };
        let is_alone = matches!(&self.sources[..], [Source { subquery: None, .. }]);
        let all_columns = self.all_columns.map(|except| wildcard(&self.sources[0].alias, except));
        let keys = order_by(Vec::from_iter(self.group.into_iter().flatten().map(|it| (it, false))));
        let select = ast::Select {
            select_token: AttachedToken::empty(),
            optimizer_hints: Vec::new(),
            distinct: self.is_distinct.then_some(ast::Distinct::Distinct),
            select_modifiers: None,
            top: None,
            top_before_distinct: false,
            projection: all_columns.into_iter().chain(shown.into_iter().map(item)).collect(),
            exclude: None,
            into: None,
            from: Vec::from_iter(joined(self.sources)),
            lateral_views: Vec::new(),
            prewhere: None,
            selection: all(self.filter),
            connect_by: Vec::new(),
            group_by: ast::GroupByExpr::Expressions(
                keys.into_iter().map(|it| it.expr).collect(),
                Vec::new(),
            ),
            cluster_by: Vec::new(),
            distribute_by: Vec::new(),
            sort_by: Vec::new(),
            having: all(self.having),
            named_window: Vec::new(),
            qualify: all(self.qualify),
            window_before_qualify: false,
            value_table_mode: None,
            flavor: ast::SelectFlavor::Standard,
        };
        let mut query = query(SetExpr::Select(Box::new(select)));
        query.order_by = (!self.order.is_empty()).then(|| ast::OrderBy {
            kind: ast::OrderByKind::Expressions(order_by(self.order)),
            interpolate: None,
        });
        query.limit_clause = self.limit.map(|(count, skip)| limit(count, skip));
        // With one table, only a column that an alias would hide needs the table's name.
        edit_expressions(&mut query, |part| {
            if let Sql::CompoundIdentifier(path) = part
                && is_alone
                && !aliases.iter().any(|it| same_name(it, &path[1].value))
            {
                *part = Sql::Identifier(path[1].clone());
            }
        });
        query
    }
}

fn alias(name: &str, explicit: bool) -> ast::TableAlias {
    ast::TableAlias { explicit, name: ident(name), columns: Vec::new(), at: None }
}

fn wildcard(table: &str, except: Option<String>) -> ast::SelectItem {
    let name = |it: &str| ObjectName::from(vec![ident(it)]);
    let opt_exclude = except.map(|it| ast::ExcludeSelectItem::Multiple(vec![name(&it)]));
    ast::SelectItem::QualifiedWildcard(
        ast::SelectItemQualifiedWildcardKind::ObjectName(name(table)),
        ast::WildcardAdditionalOptions { opt_exclude, ..Default::default() },
    )
}

fn joined(sources: Vec<Source>) -> Option<ast::TableWithJoins> {
    let factor = |source: &Source| match source.subquery.clone() {
        Some(subquery) => {
            let alias = Some(alias(&source.alias, true));
            ast::TableFactor::Derived { lateral: false, subquery, alias, sample: None }
        }
        None => ast::TableFactor::Table {
            name: ObjectName::from(vec![ident(&source.table)]),
            alias: (source.alias != source.table).then(|| alias(&source.alias, true)),
            args: None,
            with_hints: Vec::new(),
            version: None,
            with_ordinality: false,
            partitions: Vec::new(),
            json_path: None,
            sample: None,
            index_hints: Vec::new(),
        },
    };
    let relation = factor(sources.first()?);
    let joins = sources.into_iter().skip(1).map(|source| ast::Join {
        relation: factor(&source),
        global: false,
        join_operator: match source.join {
            Join::Cross => JoinOperator::CrossJoin(JoinConstraint::None),
            Join::Inner(test) => JoinOperator::Join(JoinConstraint::On(test)),
            Join::Left(test) => JoinOperator::Left(JoinConstraint::On(test)),
        },
    });
    Some(ast::TableWithJoins { relation, joins: joins.collect() })
}

fn query(body: SetExpr) -> ast::Query {
    ast::Query {
        with: None,
        body: Box::new(body),
        order_by: None,
        limit_clause: None,
        fetch: None,
        locks: Vec::new(),
        for_clause: None,
        settings: None,
        format_clause: None,
        pipe_operators: Vec::new(),
    }
}

pub fn limit(count: u32, skip: u32) -> ast::LimitClause {
    ast::LimitClause::LimitOffset {
        limit: Some(int(count)),
        offset: (skip > 0).then(|| ast::Offset { value: int(skip), rows: ast::OffsetRows::None }),
        limit_by: Vec::new(),
    }
}

/// Neither side may be sorted or limited.
pub fn combined(left: ast::Query, operator: SetOperator, right: ast::Query) -> ast::Query {
    let op = match operator {
        SetOperator::Union => ast::SetOperator::Union,
        SetOperator::Intersect => ast::SetOperator::Intersect,
        SetOperator::Except => ast::SetOperator::Except,
    };
    let set_quantifier = ast::SetQuantifier::None;
    query(SetExpr::SetOperation { left: left.body, op, set_quantifier, right: right.body })
}

pub fn stacked(left: ast::Query, right: ast::Query) -> ast::Query {
    let (op, set_quantifier) = (ast::SetOperator::Union, ast::SetQuantifier::All);
    query(SetExpr::SetOperation { left: left.body, op, set_quantifier, right: right.body })
}

pub fn with(defined: Vec<(String, ast::Query)>, query: ast::Query) -> ast::Query {
    let cte_tables = Vec::from_iter(defined.into_iter().map(|(name, query)| ast::Cte {
        alias: alias(&name, false),
        query: Box::new(query),
        from: None,
        materialized: None,
        closing_paren_token: AttachedToken::empty(),
    }));
    let with = ast::With { with_token: AttachedToken::empty(), recursive: false, cte_tables };
    ast::Query { with: Some(with).filter(|it| !it.cte_tables.is_empty()), ..query }
}
