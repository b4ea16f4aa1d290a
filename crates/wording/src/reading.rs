//! The whole request in plain words, part by part and as one line.

use std::fmt::{self, Display, Formatter};

use asktab_protocol::ChartKind;
use asktab_query::{Cut, End, Expr, Output, Query, Request, Select, SetOperator, Step, Task};

use crate::Wording;
use crate::expressions::{Binding, Phrase};
use crate::messages::Style;
use crate::nouns::capitalised;
use crate::scope::Scope;

/// A query within more than this many is given in its text form. A rank repeats its figure, so the
/// words could double at each level.
const MOST_LEVELS: usize = 4;

/// It prints as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// One for each item, key, test, sort key and step, in the request's order within each kind.
    pub parts: Vec<Part>,
    line: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub kind: PartKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PartKind {
    Task,
    /// A figure, or a column that is listed.
    Figure,
    Breakdown,
    /// Told only where several are loaded.
    Table,
    Filter,
    Period,
    /// A test on the result's rows.
    GroupTest,
    /// A sort key, or the cut.
    Order,
    /// All that is done with the result in one later step.
    Step,
}

impl Display for Reading {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.line)
    }
}

impl Wording<'_> {
    /// Any request has one, whether or not it compiles.
    pub fn reading(&self, Request { task, query }: &Request) -> Reading {
        let scope = Scope::new(*self, Style::Full).enter(query);
        let select = &query.select;
        let name = task.name().map(|it| scope.say(&format!("task.{it}"), &[]));
        let (filters, periods) = scope.filters(select);
        let texts = |phrases: Vec<Phrase>| Vec::from_iter(phrases.into_iter().map(|it| it.text));
        let kinds = [
            (PartKind::Task, Vec::from_iter(name.clone())),
            (PartKind::Figure, texts(scope.outputs(&select.items))),
            (PartKind::Breakdown, texts(scope.outputs(&select.by))),
            (PartKind::Table, Vec::from_iter(scope.table_clause(query))),
            (PartKind::Filter, texts(filters)),
            (PartKind::Period, periods),
            (PartKind::GroupTest, texts(scope.group_tests(select))),
            (PartKind::Order, scope.order(select)),
            (PartKind::Step, scope.steps(query)),
        ];
        let parts = kinds
            .into_iter()
            .flat_map(|(kind, all)| all.into_iter().map(move |text| Part { kind, text }));
        let line = scope.line_from(scope.subject(*task, select), query);
        let line = match name {
            Some(name) => scope.say("join.colon", &[&name, &line]),
            None => line,
        };
        Reading { parts: parts.collect(), line: capitalised(&line) }
    }
}

fn conjuncts(test: &Option<Expr>) -> &[Expr] {
    match test {
        Some(Expr::And(all)) => all,
        other => other.as_slice(),
    }
}

impl Scope<'_> {
    pub fn line(&self, query: &Query) -> String {
        if self.depth > MOST_LEVELS {
            return query.to_string();
        }
        let scope = self.enter(query);
        scope.line_from(scope.subject(Task::Answer, &query.select), query)
    }

    /// A query that stands for one value: that of the row's own group, if it has groups.
    pub fn lookup(&self, query: &Query) -> String {
        if self.depth > MOST_LEVELS || !query.steps.is_empty() || query.select.items.is_empty() {
            return self.line(query);
        }
        let (scope, select) = (self.enter(query), &query.select);
        let [items, keys] =
            [&select.items, &select.by].map(|it| scope.all(scope.outputs(it), Binding::Sum));
        let subject = match &select.by[..] {
            [_, ..] => scope.say("reading.own_group", &[&items, &keys]),
            _ if select.filter.is_none() && !scope.lists_rows(select) => {
                scope.say("reading.overall", &[&items])
            }
            _ => items,
        };
        scope.line_from(subject, query)
    }

    fn line_from(&self, subject: String, query: &Query) -> String {
        let first =
            self.select_line([subject].into_iter().chain(self.table_clause(query)), &query.select);
        self.messages.join("join.semicolon", [first].into_iter().chain(self.steps(query)))
    }

    fn select_line(&self, start: impl IntoIterator<Item = String>, select: &Select) -> String {
        let clauses = start.into_iter().chain(self.conditions(select)).chain(self.order(select));
        self.messages.join("join.comma", clauses)
    }

    /// What is shown, and for which groups.
    fn subject(&self, task: Task, select: &Select) -> String {
        let compares =
            matches!(task, Task::Variance | Task::Reconcile | Task::Chart(ChartKind::Scatter));
        let mut items = self.outputs(&select.items);
        if compares && items.len() > 1 {
            let pair = Vec::from_iter(items.drain(..2).map(|it| self.enclose(it, Binding::Sum)));
            items
                .insert(0, Phrase::new(self.messages.join("reading.against", pair), Binding::Noun));
        }
        let (items, keys) =
            (self.all(items, Binding::Sum), self.all(self.outputs(&select.by), Binding::Sum));
        let has_columns = select.items.iter().any(|it| !matches!(it.expr, Expr::Row(_)));
        match task {
            _ if select.items.is_empty() => self.say("reading.values", &[&keys]),
            Task::Answer if has_columns && self.lists_rows(select) => {
                self.say("reading.listing", &[&items])
            }
            _ if select.by.is_empty() => items,
            _ => self.say("reading.by", &[&items, &keys]),
        }
    }

    fn outputs(&self, outputs: &[Output]) -> Vec<Phrase> {
        let output = |Output { expr, name }: &Output| match (self.phrase(expr), name) {
            (Phrase { text, binding }, Some(name)) => {
                Phrase::new(self.say("reading.named", &[&text, name]), binding)
            }
            (phrase, None) => phrase,
        };
        outputs.iter().map(output).collect()
    }

    fn table_clause(&self, query: &Query) -> Option<String> {
        let table = query.table.as_ref().filter(|_| self.wording.model.tables.len() != 1)?;
        Some(self.say("reading.table", &[table]))
    }

    /// The tests on rows, and apart from them the periods.
    fn filters(&self, select: &Select) -> (Vec<Phrase>, Vec<String>) {
        let (mut filters, mut periods) = (Vec::new(), Vec::new());
        for test in conjuncts(&select.filter) {
            match self.period(test) {
                Some(period) => periods.push(period),
                None => filters.push(self.phrase(test)),
            }
        }
        (filters, periods)
    }

    fn group_tests(&self, select: &Select) -> Vec<Phrase> {
        conjuncts(&select.having).iter().map(|it| self.phrase(it)).collect()
    }

    /// A clause for each period, one for the other tests on rows, and one for those on groups.
    pub fn conditions(&self, select: &Select) -> Vec<String> {
        let (filters, mut clauses) = self.filters(select);
        for (id, tests) in
            [("reading.where", filters), ("reading.having", self.group_tests(select))]
        {
            let loosest = if tests.len() == 1 { Binding::Junction } else { Binding::Clause };
            let tests = self
                .messages
                .join("join.both", tests.into_iter().map(|it| self.enclose(it, loosest)));
            clauses.extend((!tests.is_empty()).then(|| self.say(id, &[&tests])));
        }
        clauses
    }

    pub fn order(&self, select: &Select) -> Vec<String> {
        let sorted = select.sort.iter().map(|key| {
            let id = if key.descending { "order.descending" } else { "order.ascending" };
            self.say(id, &[&self.within(&key.expr, Binding::Sum)])
        });
        sorted.chain(select.cut.iter().map(|cut| self.cut(cut, select))).collect()
    }

    fn cut(&self, cut: &Cut, select: &Select) -> String {
        let id = match cut.end {
            End::Top => "order.top",
            End::Bottom => "order.bottom",
            End::First => "order.first",
            End::Last => "order.last",
        };
        let loosest = if self.messages.is_short() { Binding::Clause } else { Binding::Sum };
        let key = cut.key.as_ref().or(select.usual_key()).map(|it| self.within(it, loosest));
        let mut text = self.say(id, &[&cut.count.to_string(), &key.unwrap_or_default()]);
        if cut.skip > 0 {
            text = self.say("order.skip", &[&text, &cut.skip.to_string()]);
        }
        if cut.per.is_empty() {
            text
        } else {
            self.say("order.per", &[&text, &self.keys(&cut.per)])
        }
    }

    fn steps(&self, query: &Query) -> Vec<String> {
        let mut scope = self.after(&query.select);
        let step = |step: &Step| match step {
            Step::Then(select) => {
                let line = scope.select_line([scope.subject(Task::Answer, select)], select);
                scope = scope.after(select);
                self.say("step.then", &[&line])
            }
            Step::Combine(operator, other) => {
                let id = match operator {
                    SetOperator::Union => "step.union",
                    SetOperator::Intersect => "step.intersect",
                    SetOperator::Except => "step.except",
                };
                self.say(id, &[&self.line(other)])
            }
        };
        query.steps.iter().map(step).collect()
    }
}
