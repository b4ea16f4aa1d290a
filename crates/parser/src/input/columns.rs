//! The items of the tables: themselves, their columns and some of their cells.

use std::cmp::Reverse;

use asktab_protocol::{Column, ColumnRef, ColumnType, Distribution, Table, Value, ValueMatch};
use asktab_query::Request;
use asktab_resolver::{Meant, Mention};
use asktab_semantic::{Additivity, ColumnModel, TableModel};
use asktab_sql::same_name;
use asktab_text::{Gloss, senses, words_with_roots};

use super::wording::{links, spaced};
use super::{Input, Tables, Target};

/// Each header is encoded, so a wider schema is narrowed by its words first.
const MOST_COLUMNS: usize = 160;
const MOST_NAMED_CELLS: usize = 40;
/// A column with no more values offers its commonest, though the question names none of them.
const FEW_VALUES: u64 = 30;
const SAMPLE_CELLS: usize = 4;
/// In characters.
const LONGEST_SAMPLE: usize = 40;

pub(super) fn add(
    input: &mut Input,
    tables: &Tables,
    mentions: &[Mention],
    matches: &[ValueMatch],
    last: Option<&Request>,
) {
    let typed = words_with_roots(&input.text);
    let gloss = Gloss::new(&typed, senses);
    let last = last.map(ToString::to_string).unwrap_or_default();
    let mut columns = Vec::new();
    for table in &tables.catalog.tables {
        let own = links(&typed, &gloss, &spaced(&table.name));
        let of_table = own.iter().filter(|it| it.1.ends_with("name")).count();
        for column in &table.columns {
            let at = ColumnRef::new(&table.name, &column.name);
            let names = [&column.name].into_iter().chain(&column.synonyms);
            let mut found = Vec::from_iter(names.flat_map(|it| links(&typed, &gloss, &spaced(it))));
            found
                .extend(mentions.iter().filter_map(|it| Some((it.span.clone(), naming(it, &at)?))));
            let holds = matches.iter().filter(|it| it.column == at);
            found.extend(holds.map(|it| (it.span.clone(), "holds")));
            let evidence = found.len() + of_table + 4 * usize::from(last.contains(&column.name));
            columns.push((columns.len(), evidence, table, column, found));
        }
    }
    columns.sort_by_key(|it| Reverse(it.1));
    columns.truncate(MOST_COLUMNS);
    columns.sort_by_key(|it| it.0);
    for (_, _, table, column, found) in columns {
        let owner = add_table(input, table, mentions, |name| links(&typed, &gloss, name));
        let place = add_column(input, tables, table, column);
        found.iter().for_each(|(span, how)| input.link(place, span, how));
        input.relate(place, owner, "column of");
    }
    add_links(input, tables);
    add_named_cells(input, mentions, matches);
    for table in &tables.catalog.tables {
        for column in table.columns.iter().filter(|it| it.stats.distinct <= Some(FEW_VALUES)) {
            let Some(place) = input.column(&ColumnRef::new(&table.name, &column.name)) else {
                continue;
            };
            for value in common_texts(column).filter(|_| !column.stats.is_prose) {
                let cell = input.add_cell(place, value);
                let found = links(&typed, &gloss, &spaced(value));
                found.iter().for_each(|(span, how)| input.link(cell, span, how));
            }
        }
    }
}

fn naming(mention: &Mention, at: &ColumnRef) -> Option<&'static str> {
    match &mention.meaning {
        Meant::Column { column, is_guess } if column == at => {
            Some(if *is_guess { "may name" } else { "names" })
        }
        Meant::Implied(column) if column == at => Some("implies"),
        Meant::Cell { column, is_guess, .. } if column == at => {
            Some(if *is_guess { "may hold" } else { "surely holds" })
        }
        _ => None,
    }
}

fn add_table(
    input: &mut Input,
    table: &Table,
    mentions: &[Mention],
    links: impl Fn(&str) -> Vec<(std::ops::Range<usize>, &'static str)>,
) -> usize {
    let target = Target::Table(table.name.clone());
    input.find(&target).unwrap_or_else(|| {
        let label = spaced(&table.name);
        let place = input.add(target, &label, "table");
        links(&label).iter().for_each(|(span, how)| input.link(place, span, how));
        let named = Meant::Table(table.name.clone());
        for mention in mentions.iter().filter(|it| it.meaning == named) {
            input.link(place, &mention.span, "names");
        }
        place
    })
}

fn add_column(input: &mut Input, tables: &Tables, table: &Table, column: &Column) -> usize {
    let mut others = tables.catalog.tables.iter().filter(|it| it.name != table.name);
    let is_shared = others.any(|it| it.columns.iter().any(|it| same_name(&it.name, &column.name)));
    let target = Target::Column { at: ColumnRef::new(&table.name, &column.name), is_shared };
    let names = [&column.name].into_iter().chain(&column.synonyms).map(|it| spaced(it));
    let place = input.add(target, &Vec::from_iter(names).join(", "), "column");
    let cells = common_texts(column).take(SAMPLE_CELLS);
    let cells = cells.map(|it| String::from_iter(it.chars().take(LONGEST_SAMPLE)));
    input.items[place].sample = Vec::from_iter(cells).join(" ");
    let model = tables.model.table(&table.name);
    if let Some((model, own)) = model.and_then(|it| Some((it, it.column(&column.name)?))) {
        input.items[place].features.extend(features(column, own, model));
    }
    place
}

fn common_texts(column: &Column) -> impl Iterator<Item = &str> {
    let common = match &column.stats.distribution {
        Distribution::Top(values) if column.kind == ColumnType::Text => &values[..],
        _ => &[],
    };
    common.iter().map(|it| it.0.as_str()).filter(|_| column.stats.distinct.is_some())
}

fn features(column: &Column, own: &ColumnModel, table: &TableModel) -> Vec<String> {
    let stats = &column.stats;
    let variety = match stats.distinct {
        Some(..=2) => "two values",
        Some(..=12) => "few values",
        _ => "many values",
    };
    let ends = [&stats.min, &stats.max].map(Value::as_f64);
    let holds = [
        (variety, true),
        (column.kind.name(), true),
        ("adds up", own.additivity == Additivity::Sum),
        ("is a stock", matches!(own.additivity, Additivity::LastOverTime { .. })),
        ("is unique", stats.unique),
        ("is whole", stats.whole),
        ("is prose", stats.is_prose),
        ("is a percent", own.unit.as_deref() == Some("%")),
        ("is 0 or 1", ends == [Some(0.0), Some(1.0)] && stats.whole),
        ("is at most 1", ends[1].is_some_and(|it| it <= 1.0)),
        ("has negatives", ends[0].is_some_and(|it| it < 0.0)),
        ("is the main date", table.main_date.as_ref() == Some(&own.name)),
        ("is first", table.columns.first().is_some_and(|it| it.name == own.name)),
    ];
    let named = holds.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
    named.chain([format!("role {:?}", own.role)]).collect()
}

fn add_links(input: &mut Input, tables: &Tables) {
    if tables.catalog.tables.len() > 1 {
        for place in 0..input.items.len() {
            input.mark(place, "among tables");
        }
    }
    for link in &tables.catalog.links {
        let ends = [&link.from, &link.to];
        if let [Some(from), Some(to)] = ends.map(|it| input.column(it)) {
            input.relate(from, to, "refers to");
            input.mark(from, "refers");
            input.mark(to, "is referred to");
        }
        if let [Some(from), Some(to)] = ends.map(|it| input.find(&Target::Table(it.table.clone())))
        {
            input.relate(from, to, "refers to");
        }
    }
}

fn add_named_cells(input: &mut Input, mentions: &[Mention], matches: &[ValueMatch]) {
    let mut surest = Vec::from_iter(matches);
    surest.sort_by_key(|it| (it.likeness, Reverse(it.span.len())));
    let indexed = surest
        .into_iter()
        .map(|it| (&it.column, it.value.as_str(), &it.span, format!("{:?} cell", it.likeness)));
    let scanned = mentions.iter().filter_map(|it| match &it.meaning {
        Meant::Cell { column, value: Value::Text(value), is_guess } => {
            let how = if *is_guess { "may name" } else { "names" };
            Some((column, value.as_str(), &it.span, how.to_owned()))
        }
        _ => None,
    });
    let named = indexed.take(MOST_NAMED_CELLS).chain(scanned.take(MOST_NAMED_CELLS));
    for (column, value, span, how) in named {
        if let Some(column) = input.column(column) {
            let cell = input.add_cell(column, value);
            input.link(cell, span, &how);
        }
    }
}
