//! Bounds on a query's size. Parsing, planning and even dropping a tree all recurse, and some
//! constructs double the planner's work at each level.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, Visit, Visitor};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::Refusal;
use crate::syntax::function_name;

pub const MAX_BYTES: usize = 100_000;
/// Levels of expression; a chain of `OR`s or sums is one level for each term.
pub const MAX_DEPTH: usize = 200;
/// Levels of brackets and subqueries.
pub const MAX_NESTING: usize = 48;
pub const MAX_SET_OPERATIONS: usize = 100;
pub const MAX_JOINED_TABLES: usize = 32;
/// Reads of a table, with each use of a `WITH` table counting for all that it reads.
pub const MAX_TABLE_READS: usize = 256;
/// `WITH` tables built one on another, and subqueries in them.
pub const MAX_QUERY_CHAIN: usize = 48;
/// Subqueries in expressions, one inside another. Each level doubles the planner's work.
pub const MAX_SUBQUERY_DEPTH: usize = 6;
/// Groupings that one `GROUP BY` makes; `CUBE` doubles them with each column.
pub const MAX_GROUPINGS: usize = 256;
/// Expressions, after aliases and shorthands are written out.
pub const MAX_TERMS: usize = 50_000;
/// Levels of `coalesce` and `BETWEEN` inside one another, or of `position`.
pub const MAX_DOUBLINGS: usize = 6;
/// Far above what `MAX_DEPTH` lets through, and low enough that the tree is safe to build.
const MAX_TOKEN_DEPTH: usize = 3_000;

const TOO_DEEP: Refusal =
    Refusal::PastLimit { measure: "deep", limit: MAX_DEPTH, what: "levels or chained terms" };
pub(crate) const TOO_NESTED: Refusal =
    Refusal::PastLimit { measure: "deep", limit: MAX_NESTING, what: "levels of brackets" };

pub(crate) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), Refusal> {
    if count > limit { Err(Refusal::PastLimit { measure: "large", limit, what }) } else { Ok(()) }
}

/// One pair of brackets, or one `CASE … END`.
#[derive(Default)]
struct Group {
    is_case: bool,
    /// How many calls of `position` enclose it. The parser may read each twice.
    positions: usize,
    run: usize,
    deepest_inner: usize,
    deepest: usize,
}

/// Bounds the depth of the tree before it is built: the parser reads `a + b + c…` in a loop, so
/// its own limit on recursion does not.
pub(crate) fn check_tokens(tokens: &[TokenWithSpan]) -> Result<(), Refusal> {
    let mut outer: Vec<Group> = Vec::new();
    let mut group = Group::default();
    let mut set_operations = 0;
    let mut previous = Keyword::NoKeyword;
    for TokenWithSpan { token, .. } in tokens {
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        let closes = matches!(token, Token::RParen | Token::RBracket | Token::RBrace)
            || (keyword == Keyword::END && group.is_case);
        match (token, keyword) {
            (Token::Whitespace(_), _) => continue,
            (Token::LParen | Token::LBracket | Token::LBrace, _) | (_, Keyword::CASE) => {
                let positions = group.positions + usize::from(previous == Keyword::POSITION);
                at_most(positions, MAX_DOUBLINGS, "levels of position()")?;
                let inner =
                    Group { is_case: keyword == Keyword::CASE, positions, ..Group::default() };
                outer.push(std::mem::replace(&mut group, inner));
            }
            _ if closes => {
                let inner = std::mem::replace(&mut group, outer.pop().unwrap_or_default());
                group.deepest_inner = group.deepest_inner.max(inner.deepest);
            }
            (Token::Comma, _) => (group.run, group.deepest_inner) = (0, 0),
            (_, Keyword::WHEN) if group.is_case => (group.run, group.deepest_inner) = (0, 0),
            (_, Keyword::UNION | Keyword::EXCEPT | Keyword::INTERSECT | Keyword::MINUS) => {
                set_operations += 1;
                (group.run, group.deepest_inner) = (0, 0);
            }
            _ => {}
        }
        previous = keyword;
        group.run += 1;
        group.deepest = group.deepest.max(group.run + group.deepest_inner);
        if group.deepest > MAX_TOKEN_DEPTH {
            return Err(TOO_DEEP);
        }
        if outer.len() > MAX_NESTING {
            return Err(TOO_NESTED);
        }
    }
    at_most(set_operations, MAX_SET_OPERATIONS, "UNIONs")
}

/// Checks the depth and the number of expressions, and gives that number.
pub(crate) fn check_tree(tree: &impl Visit) -> Result<usize, Refusal> {
    let terms = measure(tree, |_| true, MAX_DEPTH).ok_or(TOO_DEEP)?;
    at_most(terms, MAX_TERMS, "terms").map(|()| terms)
}

pub(crate) fn check_doubling(query: &Query) -> Result<(), Refusal> {
    let doubles = |expr: &Expr| match expr {
        Expr::Function(call) => function_name(call) == "coalesce",
        Expr::Between { .. } => true,
        _ => false,
    };
    measure(query, doubles, MAX_DOUBLINGS).map(drop).ok_or(Refusal::PastLimit {
        measure: "deep",
        limit: MAX_DOUBLINGS,
        what: "levels of coalesce or BETWEEN",
    })
}

pub(crate) fn check_groupings(keys: &[Expr]) -> Result<(), Refusal> {
    let groupings = keys.iter().map(|key| match key {
        Expr::Cube(columns) => 2_usize.saturating_pow(columns.len() as u32),
        Expr::Rollup(columns) => columns.len() + 1,
        Expr::GroupingSets(sets) => sets.len(),
        _ => 1,
    });
    at_most(groupings.fold(1, usize::saturating_mul), MAX_GROUPINGS, "groupings")
}

/// Counts the expressions that `counts` picks, or gives `None` where they nest past `limit`.
fn measure(tree: &impl Visit, counts: fn(&Expr) -> bool, limit: usize) -> Option<usize> {
    struct Gauge {
        counts: fn(&Expr) -> bool,
        levels_left: usize,
        total: usize,
    }
    impl Visitor for Gauge {
        type Break = ();

        fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
            if (self.counts)(expr) {
                let Some(left) = self.levels_left.checked_sub(1) else {
                    return ControlFlow::Break(());
                };
                self.levels_left = left;
                self.total += 1;
            }
            ControlFlow::Continue(())
        }

        fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
            self.levels_left += usize::from((self.counts)(expr));
            ControlFlow::Continue(())
        }
    }
    let mut gauge = Gauge { counts, levels_left: limit, total: 0 };
    tree.visit(&mut gauge).is_continue().then_some(gauge.total)
}
