//! JSON and JSON Lines as a table. Values stay as their source text, so long numbers keep every digit.

mod values;

use std::fmt;

use hashbrown::HashMap;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use self::values::{
    Member, Members, is_nested, is_number, items, keys, members, plain, text_of, values_in,
};
use super::grid::Grid;
use super::loose_json;
use crate::ReadError;
use crate::cell::Cell;
use crate::limits::MAX_COLUMNS;
use crate::notes::{Examples, quote};

/// Objects within objects become columns such as `address.city`. Deeper ones stay as JSON text.
const MAX_DEPTH: usize = 6;

pub fn grid(text: &str) -> Result<Grid, ReadError> {
    let Table { mut grid, names, .. } = match plain_records(text) {
        Some(table) => table,
        None => any_shape(text)?,
    };
    grid.names = (!names.is_empty()).then_some(names);
    grid.finish().map(|()| grid)
}

/// In one pass: a list of objects, or several objects in turn, as nearly all large files are.
fn plain_records(text: &str) -> Option<Table> {
    let (mut table, mut source) = (Table::new(), serde_json::Deserializer::from_str(text));
    if text.trim_start().starts_with('[') {
        source.deserialize_seq(&mut table).and_then(|()| source.end()).ok()?;
        return Some(table);
    }
    // A lone object may be a wrapper or a data frame.
    let mut records = source.into_iter::<Members>().peekable();
    let first = records.next().filter(|_| records.peek().is_some())?;
    for (record, line) in [first].into_iter().chain(records).zip(1..) {
        table.record(&record.ok()?.0, line).ok()?;
    }
    Some(table)
}

impl<'de> Visitor<'de> for &mut Table {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut line = 0;
        while let Some(Members(fields)) = list.next_element()? {
            line += 1;
            self.record(&fields, line).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}

fn any_shape(text: &str) -> Result<Table, ReadError> {
    let mut table = Table::new();
    let as_written = values_in(text);
    let strict = if as_written.is_ok() { String::new() } else { loose_json::strict(text) };
    let values = as_written.or_else(|_| values_in(&strict));
    match values.as_deref() {
        Ok([one]) => table.document(one, 0)?,
        Ok(several)
            if several.iter().all(|it| {
                items(it).is_some_and(|it| it.iter().all(|it| members(it).is_some()))
            }) =>
        {
            table.records(several.iter().filter_map(|page| items(page)).flatten().zip(1..))?;
        }
        Ok(several) => table.records(several.iter().copied().zip(1..))?,
        Err(error) => table.damaged_lines(&strict, error)?,
    }
    Ok(table)
}

#[derive(Default)]
struct Table {
    grid: Grid,
    names: Vec<String>,
    /// Each name's places. A name that a record repeats takes the next.
    places: HashMap<String, Vec<usize>>,
    /// For each place: the record that last filled it, and whether it is the first with its name.
    uses: Vec<(u32, bool)>,
    /// Most records have their names in one order, so this place is tried first.
    next_place: usize,
}

impl Table {
    fn new() -> Self {
        Self { grid: Grid::new("JSON"), ..Self::default() }
    }

    /// In JSON Lines, a bad line spoils only itself.
    fn damaged_lines(&mut self, text: &str, error: &serde_json::Error) -> Result<(), ReadError> {
        let (mut good, mut bad) = (Vec::new(), Examples::default());
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            match serde_json::from_str::<&RawValue>(line) {
                Ok(record) if is_nested(record) => good.push((record, number)),
                _ if good.is_empty() => return Err(ReadError::damaged("JSON file", error)),
                _ => bad.add_cell(number.into(), line),
            }
        }
        self.grid.notes.extend(bad.note("Lines that are not JSON records were left out"));
        self.records(good.into_iter())
    }

    /// Finds the table in the shapes that APIs and data frames write.
    fn document(&mut self, value: &RawValue, depth: usize) -> Result<(), ReadError> {
        let Some(all) = members(value) else {
            return self.records(items(value).unwrap_or(vec![value]).into_iter().zip(1..));
        };
        let member =
            |name: &str| all.iter().find(|(own, _)| own == name).and_then(|it| items(it.1));
        if let (Some(columns), Some(rows)) =
            (member("columns"), member("data").or_else(|| member("rows")))
            && rows.iter().all(|row| row.get().starts_with('['))
        {
            let named = |column: &RawValue| {
                members(column)?.into_iter().find(|it| it.0 == "name").map(|it| plain(it.1))
            };
            self.names = columns.iter().map(|it| named(it).unwrap_or_else(|| plain(it))).collect();
            self.records(rows.into_iter().zip(1..))?;
            return self
                .index(member("index").unwrap_or_default().into_iter().map(plain).collect());
        }
        if let Some(columns) = as_columns(&all) {
            for ((name, _), cells) in all.iter().zip(columns) {
                cells
                    .into_iter()
                    .zip(1..)
                    .try_for_each(|(cell, line)| self.field(name, cell, line, 0))?;
            }
            return self.index(keys(all[0].1).unwrap_or_default());
        }
        let is_flat = |value| members(value).is_some_and(|it| it.iter().any(|it| !is_nested(it.1)));
        let first_name = |value| members(value)?.into_iter().next().map(|it| it.0);
        if all.len() > 1
            && all.iter().all(|it| is_flat(it.1) && first_name(it.1) == first_name(all[0].1))
        {
            let is_index = all.iter().enumerate().all(|(at, (key, _))| key.parse() == Ok(at));
            for ((key, record), line) in all.iter().zip(1..) {
                if !is_index {
                    let place = self.place("key", line)?;
                    self.grid.put(line, place, key, false)?;
                }
                self.records([(*record, line)].into_iter())?;
            }
            return Ok(());
        }
        let largest =
            all.iter().filter(|it| holds_records(it.1, depth)).max_by_key(|it| it.1.get().len());
        let Some((name, inner)) = largest else { return self.records([(value, 1)].into_iter()) };
        let mut others = Examples::default();
        all.iter()
            .filter(|(other, _)| other != name)
            .for_each(|(other, _)| others.add(|| quote(other)));
        self.grid.notes.extend(
            others.note(&format!("The rows are those in {}. Left out beside it", quote(name))),
        );
        self.document(inner, depth + 1)
    }

    /// A data frame's index is a column, unless it only numbers the rows, perhaps with some missing.
    fn index(&mut self, labels: Vec<String>) -> Result<(), ReadError> {
        let are_years =
            labels.iter().all(|it| it.parse().is_ok_and(|year: u32| (1900..2100).contains(&year)));
        if !are_years && labels.iter().all(|label| label.parse::<u32>().is_ok()) {
            return Ok(());
        }
        labels.iter().zip(1..).try_for_each(|(label, line)| {
            let place = self.place("index", line)?;
            self.grid.put(line, place, label, false)
        })
    }

    fn records<'a>(
        &mut self,
        records: impl Iterator<Item = (&'a RawValue, u32)>,
    ) -> Result<(), ReadError> {
        for (record, line) in records {
            if let Some(fields) = members(record) {
                self.record(&fields, line)?;
            } else if let Some(cells) = items(record) {
                cells
                    .iter()
                    .enumerate()
                    .try_for_each(|(place, cell)| self.put(line, place, cell))?;
            } else if record.get() != "null" {
                self.field("value", record, line, 0)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, fields: &[Member], line: u32) -> Result<(), ReadError> {
        self.next_place = 0;
        fields.iter().try_for_each(|(name, value)| self.field(name, value, line, 0))
    }

    fn field(
        &mut self,
        name: &str,
        value: &RawValue,
        line: u32,
        depth: usize,
    ) -> Result<(), ReadError> {
        if let Some(inner) = members(value).filter(|_| depth < MAX_DEPTH) {
            return inner.iter().try_for_each(|(own, it)| {
                self.field(&format!("{name}.{own}"), it, line, depth + 1)
            });
        }
        let place = self.place(name, line)?;
        self.put(line, place, value)
    }

    fn place(&mut self, name: &str, line: u32) -> Result<usize, ReadError> {
        let is_free = |place: &usize| self.uses[*place].0 != line;
        let is_named =
            |at: &usize| self.uses.get(*at).is_some_and(|it| it.1 && self.names[*at] == name);
        let known = (Some(self.next_place).filter(is_named).filter(is_free))
            .or_else(|| self.places.get(name)?.iter().copied().find(is_free));
        let place = known.map_or_else(|| self.add_place(name, line), Ok)?;
        (self.uses[place].0, self.next_place) = (line, place + 1);
        Ok(place)
    }

    fn add_place(&mut self, name: &str, line: u32) -> Result<usize, ReadError> {
        let place = self.names.len();
        if place == MAX_COLUMNS {
            return Err(ReadError::TooManyColumns { line: line.into() });
        }
        let alike = self.places.entry(name.to_owned()).or_default();
        // A data frame's columns are named apart from any record.
        self.uses.resize(place, (0, false));
        self.uses.push((line, alike.is_empty()));
        alike.push(place);
        self.names.push(name.to_owned());
        Ok(place)
    }

    fn put(&mut self, line: u32, place: usize, value: &RawValue) -> Result<(), ReadError> {
        self.grid.put(line, place, &text_of(value), is_number(value))
    }
}

/// Whether some of the objects hold only numbers and others none. Records would each hold both.
fn are_typed_apart(all: &[Member]) -> bool {
    let holds_numbers = |value| {
        let cells = members(value).filter(|it| it.len() > 1)?;
        let mut kinds = cells.iter().filter(|it| it.1.get() != "null").map(|it| is_number(it.1));
        let first = kinds.next()?;
        kinds.all(|kind| kind == first).then_some(first)
    };
    let kinds: Option<Vec<bool>> = all.iter().map(|it| holds_numbers(it.1)).collect();
    kinds.is_some_and(|it| it.contains(&true) && it.contains(&false))
}

/// `{"a": [1, 2], "b": [3, 4]}`, or the same with each list as an object keyed by an index.
fn as_columns<'a>(all: &[Member<'a>]) -> Option<Vec<Vec<&'a RawValue>>> {
    let is_ordinal =
        |key: &String| key.parse::<i64>().is_ok() || matches!(Cell::of(key), Cell::Date(_));
    let index =
        keys(all.first()?.1).filter(|keys| keys.iter().all(is_ordinal) || are_typed_apart(all));
    let column = |value| match &index {
        None => items(value),
        Some(_) if keys(value) != index => None,
        Some(_) => Some(members(value)?.into_iter().map(|it| it.1).collect()),
    };
    let columns: Vec<Vec<&RawValue>> = all.iter().map(|it| column(it.1)).collect::<Option<_>>()?;
    let fits = |cells: &Vec<&RawValue>| {
        cells.len() == columns[0].len() && !cells.iter().any(|it| is_nested(it))
    };
    columns.iter().all(fits).then_some(columns)
}

fn holds_records(value: &RawValue, depth: usize) -> bool {
    match items(value) {
        Some(all) => all.first().is_some_and(|first| is_nested(first)),
        None => {
            depth < MAX_DEPTH
                && members(value)
                    .is_some_and(|all| all.iter().any(|it| holds_records(it.1, depth + 1)))
        }
    }
}
