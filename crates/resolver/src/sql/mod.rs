//! Writes an intent as one readable query.

mod change;
mod expressions;
mod subject;

use asktab_protocol::{Catalog, ColumnRef, ColumnType, Link};

use crate::intent::{Bound, Condition, Dimension, Grain, Intent, Measure, Order, Shape, SortKey};
use crate::lexicon::Pack;
use crate::schema::{Schema, path};
use crate::wording::{capitalised, dimension_name, measure_name};
use expressions::qualified;
pub use expressions::{date as date_literal, string};
pub use subject::{Extras, subject_rows};

pub fn write(intent: &Intent, schema: &Schema, pack: &Pack) -> String {
    let writer = Writer::new(intent, schema.catalog, pack);
    let lines = match intent.measures.last() {
        Some(Measure::Change { on_year, .. }) => writer.change(*on_year, schema),
        _ if intent.shape == Shape::GroupCount => writer.group_count(),
        _ => writer.query(),
    };
    lines.join("\n")
}

/// The intent's filters as one condition.
pub fn condition(intent: &Intent, catalog: &Catalog, pack: &Pack) -> Option<String> {
    let writer = Writer::new(intent, catalog, pack);
    let tests: Vec<String> = intent.filters.iter().map(|it| writer.condition(it)).collect();
    (!tests.is_empty()).then(|| tests.join(" AND "))
}

pub fn aggregate(measure: &Measure, intent: &Intent, catalog: &Catalog, pack: &Pack) -> String {
    Writer::new(intent, catalog, pack).measure(measure)
}

/// Only the groups and their figures, under these quoted `names`. A month is its first day.
pub fn summed(intent: &Intent, names: &[String], catalog: &Catalog, pack: &Pack) -> String {
    let writer = Writer::new(intent, catalog, pack);
    let key = |it: &Dimension| match it.grain {
        Some(Grain::Month) => {
            format!("CAST(date_trunc('month', {}) AS DATE)", writer.column(&it.column))
        }
        _ => writer.dimension(it),
    };
    let keys = Vec::from_iter(intent.dimensions.iter().map(key));
    let all = keys.iter().cloned().chain(intent.measures.iter().map(|it| writer.measure(it)));
    let shown = Vec::from_iter(all.zip(names).map(|(sql, name)| format!("{sql} AS {name}")));
    let places = Vec::from_iter((1..=keys.len()).map(|it| it.to_string()));
    let lines = [format!("SELECT {}", shown.join(", "))]
        .into_iter()
        .chain(writer.source(&intent.filters))
        .chain(clause("GROUP BY", &places, ", "));
    Vec::from_iter(lines).join(" ")
}

pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// Nothing for a clause with no items.
fn clause(keyword: &str, items: &[String], separator: &str) -> Option<String> {
    (!items.is_empty()).then(|| format!("{keyword} {}", items.join(separator)))
}

struct Writer<'a> {
    intent: &'a Intent,
    catalog: &'a Catalog,
    pack: &'a Pack,
    joins: Vec<&'a Link>,
}

impl<'a> Writer<'a> {
    fn new(intent: &'a Intent, catalog: &'a Catalog, pack: &'a Pack) -> Self {
        let mut joins = Vec::new();
        for column in intent.columns() {
            for link in path(catalog, &intent.table, &column.table).unwrap_or_default() {
                if !joins.contains(&link) {
                    joins.push(link);
                }
            }
        }
        Self { intent, catalog, pack, joins }
    }

    /// The values that another intent lists, as a subquery.
    fn inner(&self, listed: &Intent) -> String {
        let writer = Writer::new(listed, self.catalog, self.pack);
        let shown: Vec<_> = listed.dimensions.iter().map(|it| writer.dimension(it)).collect();
        format!("SELECT {} {}", shown.join(", "), writer.source(&listed.filters).join(" "))
    }

    fn query(&self) -> Vec<String> {
        let names = self.names();
        let mut lines = vec![format!("SELECT {}", self.outputs(&names).join(", "))];
        lines.extend(self.source(&self.intent.filters));
        lines.extend(self.grouping());
        lines.extend(clause("ORDER BY", &self.ordering(&names), ", "));
        let order = self.intent.order.as_ref().filter(|order| !keeps_ties(order));
        lines.extend(order.and_then(|order| order.limit).map(|limit| format!("LIMIT {limit}")));
        lines
    }

    fn group_count(&self) -> Vec<String> {
        let counted: Vec<_> =
            self.intent.dimensions.iter().map(|it| dimension_name(it, self.pack)).collect();
        let name = identifier(&capitalised(&self.pack.say("group_count", &[&counted.join(", ")])));
        let mut groups = vec![format!("SELECT {}", self.outputs(&self.names()).join(", "))];
        groups.extend(self.source(&self.intent.filters));
        groups.extend(self.grouping());
        let mut lines = vec![format!("SELECT count(*) AS {name}"), "FROM (".to_owned()];
        lines.extend(indented(groups));
        lines.push(") AS \"groups\"".to_owned());
        lines
    }

    /// The quoted names of the dimensions and measures. One that is not simply a column never
    /// takes a column's name, which would make later clauses ambiguous.
    fn names(&self) -> Vec<String> {
        let dimensions = self
            .intent
            .dimensions
            .iter()
            .map(|it| (dimension_name(it, self.pack), self.dimension(it)));
        let measures =
            self.intent.measures.iter().map(|it| (measure_name(it, self.pack), self.measure(it)));
        let tables = self.joins.iter().map(|link| &link.to.table).chain([&self.intent.table]);
        let columns =
            tables.filter_map(|name| self.catalog.table(name)).flat_map(|table| &table.columns);
        let mut taken: Vec<_> = columns.map(|column| column.name.to_lowercase()).collect();
        let mut names = Vec::new();
        for (label, expression) in dimensions.chain(measures) {
            let own = identifier(&label);
            let is_shared = taken.iter().filter(|it| **it == label.to_lowercase()).count() > 1;
            if expression == own || (expression.ends_with(&format!("\".{own}")) && !is_shared) {
                names.push(own);
                continue;
            }
            let numbered = (2..).map(|number| format!("{label} ({number})"));
            let mut options = [label.clone()].into_iter().chain(numbered);
            let name = options.find(|it| !taken.contains(&it.to_lowercase())).unwrap_or_default();
            taken.push(name.to_lowercase());
            names.push(identifier(&capitalised(&name)));
        }
        names
    }

    fn outputs(&self, names: &[String]) -> Vec<String> {
        let dimensions = self.intent.dimensions.iter().map(|it| self.dimension(it));
        let expressions = dimensions.chain(self.intent.measures.iter().map(|it| self.measure(it)));
        let all = (self.intent.shape == Shape::WholeRows).then(|| {
            if self.joins.is_empty() {
                "*".to_owned()
            } else {
                format!("{}.*", identifier(&self.intent.table))
            }
        });
        let named = expressions.zip(names).map(|(expression, name)| {
            if expression == *name || expression.ends_with(&format!("\".{name}")) {
                expression
            } else {
                format!("{expression} AS {name}")
            }
        });
        all.into_iter().chain(named).collect()
    }

    /// `FROM`, the joins and `WHERE`. Left joins lose no row to a missing key.
    fn source(&self, filters: &[Condition]) -> Vec<String> {
        let mut lines = vec![format!("FROM {}", identifier(&self.intent.table))];
        lines.extend(self.joins.iter().map(|Link { from, to }| {
            format!(
                "LEFT JOIN {} ON {} = {}",
                identifier(&to.table),
                qualified(from),
                qualified(to)
            )
        }));
        let tests: Vec<_> = filters.iter().map(|filter| self.condition(filter)).collect();
        lines.extend(clause("WHERE", &tests, " AND "));
        lines
    }

    /// `GROUP BY`, `HAVING` and `QUALIFY`.
    fn grouping(&self) -> Vec<String> {
        let intent = self.intent;
        let keys: Vec<_> = intent
            .dimensions
            .iter()
            .filter(|_| !intent.lists_rows())
            .map(|it| self.dimension(it))
            .collect();
        let (mut having, mut qualify) = (Vec::new(), Vec::new());
        for (measure, bound) in &intent.thresholds {
            let tested = self.measure(measure);
            let test = self.bounded(&tested, bound, &format!("avg({tested}) OVER ()"));
            if matches!(bound, Bound::Average(_)) { qualify.push(test) } else { having.push(test) }
        }
        if let Some(order) = intent.order.as_ref().filter(|order| keeps_ties(order)) {
            let key = match &order.key {
                // A window cannot hold another, and a share ranks as its part does.
                SortKey::Measure(Measure::Share { of, .. }) => self.measure(of),
                SortKey::Measure(measure) => self.measure(measure),
                SortKey::Dimension(dimension) => self.dimension(dimension),
            };
            qualify.push(rank_test(order, &self.partition(order.within.iter()), &key));
        }
        let clauses = [
            clause("GROUP BY", &keys, ", "),
            clause("HAVING", &having, " AND "),
            clause("QUALIFY", &qualify, " AND "),
        ];
        clauses.into_iter().flatten().collect()
    }

    /// What was asked for, or else time in order and categories by size. Ties go by name.
    fn ordering(&self, names: &[String]) -> Vec<String> {
        let intent = self.intent;
        let dimension =
            |it: &Dimension| match intent.dimensions.iter().position(|shown| shown == it) {
                _ if it.grain == Some(Grain::Weekday) && !intent.lists_rows() => {
                    format!("min((date_part('dow', {}) + 6) % 7)", self.column(&it.column))
                }
                Some(at) => names[at].clone(),
                None if it.grain == Some(Grain::Day) => self.column(&it.column),
                None => self.dimension(it),
            };
        let measure = |it: &Measure| match intent.measures.iter().position(|shown| shown == it) {
            Some(at) => names[intent.dimensions.len() + at].clone(),
            None => self.measure(it),
        };
        let is_text = |it: &Dimension| {
            self.catalog.column(&it.column).is_some_and(|it| it.kind == ColumnType::Text)
        };
        let mut keys = Vec::new();
        match (&intent.order, &intent.dimensions[..], intent.measures.first()) {
            (Some(order), ..) => {
                keys.extend(order.within.iter().map(dimension));
                let key = match &order.key {
                    SortKey::Measure(it) => measure(it),
                    SortKey::Dimension(it) => dimension(it),
                };
                keys.push(if order.descending { format!("{key} DESC") } else { key });
            }
            _ if intent.lists_rows() => return keys,
            (None, [only], Some(first)) if is_text(only) => {
                keys.push(format!("{} DESC", measure(first)))
            }
            _ => {}
        }
        for key in intent.dimensions.iter().map(dimension) {
            if !keys.contains(&key) && !keys.contains(&format!("{key} DESC")) {
                keys.push(key);
            }
        }
        let table = self.catalog.table(&intent.table).filter(|_| intent.shape == Shape::WholeRows);
        let name = table
            .and_then(|it| it.columns.iter().find(|it| it.stats.unique && it.stats.blanks == 0));
        let name = name.map(|it| self.column(&ColumnRef::new(&intent.table, &it.name)));
        keys.extend(name.filter(|it| !keys.contains(it) && !keys.contains(&format!("{it} DESC"))));
        keys
    }
}

fn keeps_ties(order: &Order) -> bool {
    order.limit.is_some_and(|limit| limit == 1 || !order.within.is_empty())
}

fn rank_test(order: &Order, partition: &str, key: &str) -> String {
    let window =
        format!("{partition} ORDER BY {key}{}", if order.descending { " DESC" } else { "" });
    let limit = order.limit.unwrap_or(1);
    format!("rank() OVER ({}) {} {limit}", window.trim_start(), if limit == 1 { "=" } else { "<=" })
}
