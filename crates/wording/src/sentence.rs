//! The answer as a sentence. Every figure in it is a cell of the result, and it calls one the highest
//! only where the rows prove that.

use asktab_protocol::{ColumnType, ResultSet, Row, Value};
use asktab_query::{
    Compiled, Cut, End, Expr, Function, GroupFunction, Query, ResultColumn, Select, Step,
    WindowFunction,
};
use asktab_semantic::Role;

use crate::Wording;
use crate::cells::{grain, is_quantity};
use crate::messages::Style;
use crate::nouns::capitalised;
use crate::scope::Scope;

/// More rows, figures or currencies than this are left to the table.
const MOST_NAMED: usize = 5;
/// A listed row with more columns is told by one of them.
const MOST_COLUMNS: usize = 4;
const LONGEST_LABEL: usize = 60;
/// Where rows are compared, a figure of this size is told without its fraction.
const LEAST_ROUNDED: f64 = 10_000.0;

impl Wording<'_> {
    /// `result` holds the rows of `compiled`, which is the query's.
    pub fn sentence(&self, query: &Query, compiled: &Compiled, result: &ResultSet) -> String {
        let outer = Scope::new(*self, Style::Short);
        let (scope, whole) = (outer.of_result(query), Select::default());
        let (select, basis) = match query.steps.split_last() {
            None => (&query.select, None),
            Some((Step::Combine(..), _)) => (&whole, Some(query.clone())),
            Some((Step::Then(select), steps)) => {
                (&**select, Some(Query { steps: steps.to_vec(), ..query.clone() }))
            }
        };
        let basis = basis.map(|it| scope.say("sentence.basis", &[&outer.line(&it)]));
        let conditions = basis.into_iter().chain(scope.conditions(select));
        let conditions = scope.messages.join("join.comma", conditions);

        let body = Summary::new(&scope, query, select, compiled).of_result(result);
        let text = match conditions.is_empty() {
            true => body,
            false => scope.say("sentence.conditions", &[&conditions, &body]),
        };
        capitalised(&scope.say("sentence.end", &[&text]))
    }
}

/// Whether some step keeps only a part of its result.
fn drops_results(query: &Query) -> bool {
    let drops = |select: &Select| select.cut.is_some() || select.having.is_some();
    drops(&query.select)
        || query.steps.iter().any(|step| match step {
            Step::Then(select) => drops(select) || select.filter.is_some(),
            Step::Combine(..) => true,
        })
}

fn is_call(column: &ResultColumn, function: Function) -> bool {
    matches!(&column.output.expr, Expr::Call(call) if call.function == function)
}

/// Rows to tell of. There may be more than are at hand.
#[derive(Clone, Copy)]
struct Rows<'r> {
    head: &'r [&'r Row],
    count: u64,
}

impl<'r> Rows<'r> {
    fn all(head: &'r [&'r Row]) -> Self {
        Self { head, count: head.len() as u64 }
    }
}

struct Summary<'a> {
    scope: &'a Scope<'a>,
    select: &'a Select,
    columns: &'a [ResultColumn],
    /// The places of the columns that say what a row is about.
    labels: Vec<usize>,
    figures: Vec<usize>,
    /// The place of what `top` or `bottom` ranks by, if that is shown.
    ranked: Option<usize>,
    /// Whether the result has every group.
    has_all_groups: bool,
    is_wide: bool,
}

impl<'a> Summary<'a> {
    fn new(
        scope: &'a Scope<'a>,
        query: &Query,
        select: &'a Select,
        compiled: &'a Compiled,
    ) -> Self {
        let columns = &compiled.columns[..];
        let ranking = select.cut.as_ref().filter(|it| matches!(it.end, End::Top | End::Bottom));
        let ranked = ranking.and_then(|cut| cut.key.as_ref().or(select.usual_key())).and_then(|key| {
            let is_key = |it: &ResultColumn| {
                it.output.expr == *key || matches!(key, Expr::Name(name) if it.output.name.as_ref() == Some(&name.name))
            };
            columns.iter().position(is_key)
        });
        let is_label = |at: &usize| match compiled.keys {
            Some(keys) => *at < keys,
            None => !is_quantity(&columns[*at]) && Some(*at) != ranked,
        };
        let (mut labels, mut figures): (Vec<_>, Vec<_>) = (0..columns.len()).partition(is_label);
        let is_wide = compiled.keys.is_none() && columns.len() > MOST_COLUMNS;
        if is_wide {
            // A thing's own name tells it best, and else its id.
            let aptness = |at: &usize| {
                let model = &columns[*at].model;
                (!model.is_unique, model.kind != ColumnType::Text, model.role != Role::Label)
            };
            labels = Vec::from_iter(labels.into_iter().min_by_key(aptness));
            figures.retain(|at| Some(*at) == ranked || labels.is_empty());
        }
        let has_all_groups = compiled.keys.is_some() && !drops_results(query);
        Self { scope, select, columns, labels, figures, ranked, has_all_groups, is_wide }
    }

    fn of_result(mut self, result: &ResultSet) -> String {
        let messages = self.scope.messages;
        let head = Vec::from_iter(result.head.iter().filter(|it| it.len() == self.columns.len()));
        let rows = Rows { head: &head, count: result.row_count };
        match (rows.count, &head[..]) {
            (0, _) => return messages.say("sentence.no_rows", &[]),
            (count, []) => return messages.count("sentence.rows", count),
            _ => {}
        }
        let currency = self.columns.iter().position(|it| it.is_currency);
        let Some(at) = currency.filter(|_| !self.figures.is_empty() || self.select.cut.is_some())
        else {
            return self.of_rows(rows);
        };
        let mut currencies = Vec::<&Value>::new();
        for row in &head {
            if currencies.len() <= MOST_NAMED && !currencies.contains(&&row[at]) {
                currencies.push(&row[at]);
            }
        }
        // A cut that ranks is made within each currency. Any other is made across them.
        let is_cut_across =
            self.select.cut.as_ref().is_some_and(|it| matches!(it.end, End::First | End::Last));
        let is_all_there_is = self.columns.len() == 1;
        if is_all_there_is
            || currencies.len() > MOST_NAMED
            || !result.is_complete()
            || is_cut_across
        {
            if !self.labels.contains(&at) {
                self.labels.push(at);
            }
            return self.list(rows);
        }
        self.labels.retain(|it| *it != at);
        let each = currencies.into_iter().map(|currency| {
            let head = Vec::from_iter(head.iter().copied().filter(|row| row[at] == *currency));
            let body = self.of_rows(Rows::all(&head));
            messages.say("sentence.currency", &[&messages.cell(currency, &self.columns[at]), &body])
        });
        messages.join("join.semicolon", each)
    }

    fn of_rows(&self, rows: Rows) -> String {
        let told = match (&self.select.cut, rows.head) {
            (Some(cut), _) => self.leader(cut, rows),
            (None, [row]) if rows.count == 1 => self.one_row(row),
            (None, _) => self.extremes(rows),
        };
        told.unwrap_or_else(|| self.list(rows))
    }

    fn one_row(&self, row: &Row) -> Option<String> {
        if self.figures.is_empty() || self.is_wide {
            return None;
        }
        let figures = self.statements(row, &self.figures);
        Some(match self.labels.is_empty() {
            true => figures,
            false => self.scope.say("sentence.for", &[&self.label(row), &figures]),
        })
    }

    /// `top 1` keeps ties, so its rows are all that have the highest value.
    fn leader(&self, cut: &Cut, rows: Rows) -> Option<String> {
        let is_plain = cut.count == 1 && cut.skip == 0 && cut.per.is_empty();
        let key = cut.key.as_ref().or(self.select.usual_key())?;
        let is_key_a_label = self.ranked.is_some_and(|it| self.labels.contains(&it));
        if !is_plain
            || matches!(cut.end, End::First | End::Last)
            || self.labels.is_empty()
            || is_key_a_label
        {
            return None;
        }
        let end = match (cut.end == End::Top, self.scope.is_date(key)) {
            (true, false) => "highest",
            (false, false) => "lowest",
            (true, true) => "latest",
            (false, true) => "earliest",
        };
        let first = rows.head[0];
        if self.ranked.is_some_and(|at| rows.head.iter().any(|row| row[at] != first[at])) {
            return None;
        }
        let name = self.ranked.map_or_else(|| self.figure_name(key), |at| self.name(at));
        let value = self.ranked.map(|at| self.cell(first, at));
        let leader = self.extreme(end, rows, &name, value);
        let others =
            Vec::from_iter(self.figures.iter().copied().filter(|at| Some(*at) != self.ranked));
        Some(match rows.count == 1 && !others.is_empty() {
            true => self.scope.say("join.semicolon", &[&leader, &self.statements(first, &others)]),
            false => leader,
        })
    }

    /// The highest and the lowest of all groups, or the peak of a series.
    fn extremes(&self, rows: Rows) -> Option<String> {
        if !self.has_all_groups || rows.count != rows.head.len() as u64 || rows.count <= 2 {
            return None;
        }
        let is_compared = |at: &usize| {
            is_quantity(&self.columns[*at])
                && !is_call(&self.columns[*at], Function::Window(WindowFunction::Rank))
        };
        let at = self.figures.iter().copied().find(is_compared)?;
        let numbers = || rows.head.iter().filter_map(|row| row[at].as_f64());
        let (high, low) = (numbers().reduce(f64::max)?, numbers().reduce(f64::min)?);
        if high == low {
            return None;
        }
        let [(highest, high), (lowest, low)] = [high, low].map(|number| {
            let tied = rows.head.iter().copied().filter(|row| row[at].as_f64() == Some(number));
            let is_rounded = number.abs() >= LEAST_ROUNDED && high.round() != low.round();
            let shown = Value::Float(if is_rounded { number.round() } else { number });
            (Vec::from_iter(tied), self.scope.messages.cell(&shown, &self.columns[at]))
        });
        let text = self.extreme("highest", Rows::all(&highest), &self.name(at), Some(high));
        // The lowest period of a series is often one that the data covers only in part.
        if matches!(self.labels[..], [time] if grain(&self.columns[time]).is_some()) {
            return Some(text);
        }
        let lowest = self.some_of(Rows::all(&lowest), |row| self.label(row));
        Some(self.scope.say("leader.and_lowest", &[&text, &lowest, &low]))
    }

    /// Says that these rows have the highest, lowest, latest or earliest value.
    fn extreme(&self, end: &str, rows: Rows, figure: &str, value: Option<String>) -> String {
        let (scope, names) = (self.scope, self.some_of(rows, |row| self.label(row)));
        if let ([time], Some(value), "highest" | "lowest") = (&self.labels[..], &value, end)
            && let Some(grain) =
                grain(&self.columns[*time]).filter(|_| self.select.by.len() > *time)
        {
            return scope.say(
                &format!("series.{end}"),
                &[figure, &scope.messages.during(grain, &names), value],
            );
        }
        let section = if rows.count == 1 { "leader" } else { "tie" };
        let text = scope.say(&format!("{section}.{end}"), &[&names, figure]);
        value.map_or(text.clone(), |value| scope.say("join.aside", &[&text, &value]))
    }

    /// The first rows, under a heading that says what they are. It compares none.
    fn list(&self, rows: Rows) -> String {
        let (scope, messages) = (self.scope, self.scope.messages);
        let names =
            |places: &[usize]| messages.join("join.slash", places.iter().map(|at| self.name(*at)));
        let figures = &self.figures[..self.figures.len().min(MOST_COLUMNS)];
        let (heading, headed) = match figures {
            _ if self.select.cut.is_some() => {
                (messages.join("join.comma", scope.order(self.select)), self.ranked)
            }
            _ if self.is_wide => (messages.count("sentence.rows", rows.count), None),
            [only] => (self.name(*only), Some(*only)),
            _ if self.labels.is_empty() => (messages.count("sentence.rows", rows.count), None),
            _ => (names(&self.labels), None),
        };
        let entry = |row: &Row| {
            let figure = |at: &usize| {
                let value = match row[*at] {
                    Value::Null => scope.say("sentence.missing", &[]),
                    _ => self.cell(row, *at),
                };
                match Some(*at) == headed && figures.len() == 1 {
                    true => value,
                    false => scope
                        .say("sentence.named", &[&scope.header(&self.columns[*at].output), &value]),
                }
            };
            let values = messages.join("join.comma", figures.iter().map(figure));
            match (self.labels.is_empty(), figures.len()) {
                (_, 0) => self.label(row),
                (true, 1) => values,
                (true, _) => scope.say("join.brackets", &[&values]),
                (false, _) => scope.say("join.aside", &[&self.label(row), &values]),
            }
        };
        scope.say("sentence.list", &[&heading, &self.some_of(rows, entry)])
    }

    /// "a, b and 7 more".
    fn some_of(&self, rows: Rows, tell: impl Fn(&Row) -> String) -> String {
        let messages = self.scope.messages;
        let told = Vec::from_iter(rows.head.iter().take(MOST_NAMED).map(|row| tell(row)));
        let rest = rows.count.saturating_sub(told.len() as u64);
        messages.list(
            "join.and",
            told.into_iter().chain((rest > 0).then(|| messages.count("sentence.more", rest))),
        )
    }

    fn statements(&self, row: &Row, figures: &[usize]) -> String {
        let statement = |at: &usize| {
            let id = match row[*at] {
                Value::Null => "sentence.no_value",
                _ if is_quantity(&self.columns[*at]) => "sentence.figure",
                _ => "sentence.value",
            };
            self.scope.say(id, &[&self.name(*at), &self.cell(row, *at)])
        };
        self.scope.messages.join("join.semicolon", figures.iter().map(statement))
    }

    fn cell(&self, row: &Row, at: usize) -> String {
        self.scope.messages.cell(&row[at], &self.columns[at])
    }

    /// A bare number or a "yes" comes with its column's name.
    fn label(&self, row: &Row) -> String {
        let label = |at: &usize| {
            let (cell, column) = (self.cell(row, *at), &self.columns[*at]);
            let is_bare = matches!(row[*at], Value::Bool(_))
                || column.model.role == Role::Flag
                || (grain(column).is_none()
                    && cell == row[*at].to_string()
                    && row[*at].as_f64().is_some());
            match cell.char_indices().nth(LONGEST_LABEL) {
                Some((end, _)) if !self.figures.is_empty() || self.is_wide => {
                    format!("{}…", &cell[..end])
                }
                _ if is_bare && !self.figures.is_empty() => {
                    self.scope.say("sentence.named", &[&self.name(*at), &cell])
                }
                _ => cell,
            }
        };
        self.scope.messages.join("join.slash", self.labels.iter().map(label))
    }

    fn name(&self, at: usize) -> String {
        let output = &self.columns[at].output;
        output.name.clone().unwrap_or_else(|| self.figure_name(&output.expr))
    }

    /// As its header, but "number of orders" for "Orders".
    fn figure_name(&self, expr: &Expr) -> String {
        match expr {
            Expr::Call(call)
                if call.function == GroupFunction::Count.into()
                    && self.scope.counted_things(&call.arguments).is_some() =>
            {
                self.scope.say("figure.number_of", &[&self.scope.text(expr)])
            }
            _ => self.scope.text(expr),
        }
    }
}
