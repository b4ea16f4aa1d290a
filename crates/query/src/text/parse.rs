//! A recursive-descent parser. Spellings that mean the same give the same tree.

use std::str::FromStr;

use asktab_protocol::Value;
use asktab_semantic::{Comparator, Grain, Operator};
use chrono::NaiveDate;

use super::tokens::{Token, syntax_error, tokens};
use super::{COMPARISONS, ENDS, MAX_CHARS, MAX_DEPTH, MAX_STEPS, SET_OPERATORS};
use crate::diagnostic::{Result, nearest};
use crate::functions::SIGNATURES;
use crate::{
    Call, Cause, Cut, Diagnostic, End, Expr, GroupFunction, Name, Output, Query, Select, SortKey,
    Span, Step, When,
};

const COMPARATORS: [(&str, Comparator); 6] = [
    ("=", Comparator::Equal),
    ("!=", Comparator::Unequal),
    ("<", Comparator::Less),
    ("<=", Comparator::AtMost),
    (">", Comparator::Greater),
    (">=", Comparator::AtLeast),
];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Plus), ("-", Operator::Minus)];
const PRODUCTS: [(&str, Operator); 2] = [("*", Operator::Times), ("/", Operator::Divide)];

impl FromStr for Query {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        whole(text, Parser::query)
    }
}

/// A profile's set of rows.
pub(crate) fn condition(text: &str) -> Result<Expr> {
    whole(text, Parser::expr)
}

fn whole<'a, T>(text: &'a str, read: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    if text.chars().nth(MAX_CHARS).is_some() {
        return Err(Cause::TooLong.at(syntax_error(text, 0, "").part));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    let read = read(&mut parser)?;
    match parser.peek() {
        Token::End => Ok(read),
        _ => Err(parser.error("from, by, where, having, sort, top, |")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].1
    }

    fn error(&self, expected: &'static str) -> Diagnostic {
        syntax_error(self.text, self.tokens[self.next].0, expected)
    }

    /// Moves on where `read` accepts the next token.
    fn take<T>(&mut self, read: impl FnOnce(&Token<'a>) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| self.next += 1)
    }

    fn eat(&mut self, fixed: &'static str) -> bool {
        self.one_of(&[(fixed, ())]).is_some()
    }

    fn one_of<T: Copy>(&mut self, options: &[(&'static str, T)]) -> Option<T> {
        self.take(|token| Some(options.iter().find(|it| Token::Fixed(it.0) == *token)?.1))
    }

    fn expect(&mut self, fixed: &'static str) -> Result<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.error(fixed)) }
    }

    fn after<T>(
        &mut self,
        fixed: &'static str,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(fixed).then(|| read(self)).transpose()
    }

    fn list<T>(
        &mut self,
        separator: &'static str,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = vec![read(self)?];
        while self.eat(separator) {
            all.push(read(self)?);
        }
        Ok(all)
    }

    fn clause<T>(
        &mut self,
        keyword: &'static str,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.eat(keyword) { self.list(",", read) } else { Ok(Vec::new()) }
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Cause::TooDeep.at(self.error("").part)) } else { Ok(()) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        read(self).inspect(|_| self.depth = depth)
    }

    fn query(&mut self) -> Result<Query> {
        let items = self.items()?;
        let table = self.after("from", Self::name)?;
        let (select, mut steps) = (self.select(items)?, Vec::new());
        loop {
            if steps.len() > MAX_STEPS {
                return Err(Cause::TooDeep.at(self.error("").part));
            } else if self.eat("|") {
                let items = self.items()?;
                steps.push(Step::Then(Box::new(self.select(items)?)));
            } else if let Some(operator) = self.one_of(&SET_OPERATORS) {
                self.expect("{")?;
                steps.push(Step::Combine(operator, self.subquery()?));
            } else {
                return Ok(Query { table, select, steps });
            }
        }
    }

    /// After its opening brace.
    fn subquery(&mut self) -> Result<Box<Query>> {
        let query = self.nested(Self::query)?;
        self.expect("}").map(|()| Box::new(query))
    }

    fn items(&mut self) -> Result<Vec<Output>> {
        match self.peek() {
            Token::Fixed("from" | "by") => Ok(Vec::new()),
            _ => self.list(",", Self::output),
        }
    }

    fn select(&mut self, items: Vec<Output>) -> Result<Select> {
        let by = self.clause("by", Self::output)?;
        if items.is_empty() && by.is_empty() {
            return Err(self.error("by"));
        }
        let mut select = Select {
            items,
            by,
            filter: self.after("where", Self::expr)?,
            having: self.after("having", Self::expr)?,
            sort: self.clause("sort", |it| {
                Ok(SortKey { expr: it.expr()?, descending: it.eat("desc") })
            })?,
            cut: None,
        };
        if let Some(end) = self.one_of(&ENDS) {
            let count = self.count().ok_or_else(|| self.error("1, 5, 10"))?;
            let ranks = matches!(end, End::Top | End::Bottom);
            let key = if ranks { self.after("by", Self::expr)? } else { None };
            let key = key.filter(|it| Some(it) != select.usual_key());
            let skip = self.after("skip", |it| it.count().ok_or_else(|| it.error("1, 5, 10")))?;
            let per = self.clause("per", Self::expr)?;
            select.cut = Some(Cut { end, count, key, skip: skip.unwrap_or(0), per });
        }
        Ok(select)
    }

    fn output(&mut self) -> Result<Output> {
        Ok(Output { expr: self.expr()?, name: self.after("as", Self::name)? })
    }

    fn count<T: TryFrom<i64>>(&mut self) -> Option<T> {
        self.take(|token| match token {
            Token::Literal(Value::Int(count @ 1..)) => T::try_from(*count).ok(),
            _ => None,
        })
    }

    fn word(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Word(word) = token { Some(*word) } else { None })
    }

    fn name(&mut self) -> Result<String> {
        let quoted =
            |it: &Token| if let Token::QuotedName(name) = it { Some(name.clone()) } else { None };
        if let Some(name) = self.take(quoted) {
            return Ok(name);
        }
        let words = Vec::from_iter(std::iter::from_fn(|| self.word()));
        match words.is_empty() {
            true => Err(self.error("Revenue, \"Price ($)\", 12, 'Bath', sum(…)")),
            false => Ok(words.join(" ")),
        }
    }

    fn expr(&mut self) -> Result<Expr> {
        let all = |it: &mut Self| Ok(Expr::all(it.list("and", Self::negation)?));
        let any = self.nested(|it| it.list("or", all))?;
        Ok(Expr::any(any.into_iter().flatten()).expect("a list is never empty"))
    }

    fn negation(&mut self) -> Result<Expr> {
        if self.eat("not") { Ok(self.nested(Self::negation)?.negated()) } else { self.test() }
    }

    fn test(&mut self) -> Result<Expr> {
        let subject = self.sum()?;
        if let Some(comparator) = self.one_of(&COMPARATORS) {
            return Ok(Expr::compare(subject, comparator, self.sum()?));
        }
        let is_blank = self.eat("is");
        let is_denied = self.eat("not");
        let test = if is_blank {
            self.take(|it| (*it == Token::Word("blank")).then_some(()))
                .ok_or_else(|| self.error("blank"))?;
            Expr::IsBlank(Box::new(subject))
        } else if self.eat("in") {
            self.membership(subject)?
        } else if self.eat("between") {
            let low = self.sum()?;
            self.expect("and")?;
            Expr::Between(Box::new([subject, low, self.sum()?]))
        } else if is_denied {
            return Err(self.error("in, between"));
        } else {
            subject
        };
        Ok(if is_denied { test.negated() } else { test })
    }

    fn membership(&mut self, subject: Expr) -> Result<Expr> {
        if self.eat("{") {
            return Ok(Expr::InQuery(Box::new(subject), self.subquery()?));
        }
        if self.eat("(") {
            let values = self.list(",", Self::expr)?;
            return self.expect(")").map(|()| subject.one_of(values));
        }
        let year = self.take(|token| match token {
            Token::Literal(Value::Int(year @ 1_000..=9_999)) => {
                NaiveDate::from_ymd_opt(*year as i32, 1, 1)
            }
            _ => None,
        });
        let when = match year {
            Some(start) => When::Fixed(Grain::Year, start),
            None => {
                self.when()?.ok_or_else(|| self.error("(…), {…}, 2026, 2026-03, last month"))?
            }
        };
        Ok(subject.one_of(vec![Expr::Period(when)]))
    }

    fn sum(&mut self) -> Result<Expr> {
        self.chain(&SUMS, |it| it.chain(&PRODUCTS, Self::operand))
    }

    fn chain(
        &mut self,
        operators: &[(&'static str, Operator)],
        read: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (depth, mut left) = (self.depth, read(self)?);
        while let Some(operator) = self.one_of(operators) {
            self.deepen()?;
            left = Expr::arithmetic(left, operator, read(self)?);
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        let literal = self.take(|token| match token {
            Token::Literal(Value::Float(number)) => Some(Expr::number(*number)),
            Token::Literal(value) => Some(Expr::Literal(value.clone())),
            Token::Fixed(truth @ ("true" | "false")) => {
                Some(Expr::Literal(Value::Bool(*truth == "true")))
            }
            _ => None,
        });
        let is_call = self.tokens.get(self.next + 1).is_some_and(|it| it.1 == Token::Fixed("("));
        if let Some(literal) = literal {
            Ok(literal)
        } else if let Some(when) = self.when()? {
            Ok(Expr::Period(when))
        } else if self.eat("-") {
            Ok(match self.nested(Self::operand)? {
                Expr::Literal(Value::Int(number)) => Expr::Literal(Value::Int(-number)),
                Expr::Literal(Value::Float(number)) => Expr::Literal(Value::Float(-number)),
                other => Expr::arithmetic(Expr::number(-1.0), Operator::Times, other),
            })
        } else if self.eat("(") {
            let inner = self.expr()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("{") {
            self.subquery().map(Expr::Lookup)
        } else if is_call && let Some(name) = self.word() {
            self.expect("(")?;
            let call = self.call(name)?;
            self.expect(")").map(|()| call)
        } else {
            self.reference()
        }
    }

    fn reference(&mut self) -> Result<Expr> {
        let mut path = Vec::new();
        while !self.eat("*") {
            let name = self.name()?;
            if !self.eat(".") {
                return Ok(Expr::Name(Name { path, name }));
            }
            if path.len() == MAX_STEPS {
                return Err(Cause::TooDeep.at(name));
            }
            path.push(name);
        }
        Ok(Expr::Row(path))
    }

    /// What stands between a call's brackets.
    fn call(&mut self, name: &str) -> Result<Expr> {
        if name.eq_ignore_ascii_case("has") {
            return Ok(Expr::Has(self.name()?, self.after("where", Self::expr)?.map(Box::new)));
        }
        if let Some((_, comparison)) = COMPARISONS.iter().find(|it| it.0.eq_ignore_ascii_case(name))
        {
            let figure = self.expr()?;
            self.expect(",")?;
            let span = Span { count: self.count().unwrap_or(1), grain: self.grain()? };
            return Ok(Expr::Earlier(*comparison, Box::new(figure), span));
        }
        let Some(signature) = SIGNATURES.iter().find(|it| it.name().eq_ignore_ascii_case(name))
        else {
            let names = SIGNATURES.iter().map(|it| it.name()).chain(COMPARISONS.map(|it| it.0));
            return Err(
                Cause::UnknownFunction { nearest: nearest(name, names.chain(["has"])) }.at(name)
            );
        };
        let mut arguments = match self.peek() {
            Token::Fixed(")" | "where") => Vec::new(),
            _ => self.list(",", Self::expr)?,
        };
        let implied = match signature.function {
            function if function == GroupFunction::Count.into() => Some((1, Expr::Row(Vec::new()))),
            function if function == GroupFunction::Rate.into() => {
                Some((2, Expr::call(GroupFunction::Count, Vec::new())))
            }
            _ => None,
        };
        if implied.is_some_and(|(place, it)| arguments.len() == place && arguments[place - 1] == it)
        {
            arguments.pop();
        }
        let (per, filter) = (self.clause("per", Self::expr)?, self.after("where", Self::expr)?);
        let call = Call { function: signature.function, arguments, per, filter };
        match signature.fits(&call) {
            true => Ok(Expr::Call(Box::new(call))),
            false => Err(Cause::Arguments { usage: signature.usage }.at(call)),
        }
    }

    fn when(&mut self) -> Result<Option<When>> {
        let is_past = *self.peek() == Token::Fixed("last");
        Ok(if self.eat("today") {
            Some(When::This(Grain::Day))
        } else if self.eat("this") {
            Some(When::This(self.grain()?))
        } else if self.eat("last") || self.eat("next") {
            Some(match (self.count(), self.grain()?, is_past) {
                (None, grain, true) => When::Last(grain),
                (None, grain, false) => When::Next(grain),
                (Some(count), grain, true) => When::Past(Span { count, grain }),
                (Some(count), grain, false) => When::Coming(Span { count, grain }),
            })
        } else {
            self.take(|it| if let Token::Period(when) = it { Some(*when) } else { None })
        })
    }

    fn grain(&mut self) -> Result<Grain> {
        let grains = [Grain::Day, Grain::Week, Grain::Month, Grain::Quarter, Grain::Year];
        let named = |token: &Token| {
            let Token::Word(word) = token else { return None };
            grains.into_iter().find(|it| word.strip_suffix('s').unwrap_or(word) == it.name())
        };
        self.take(named).ok_or_else(|| self.error("day, week, month, quarter, year"))
    }
}
