//! What a column holds: its range, its blanks and the shape of its values.

use std::borrow::Cow;

use asktab_protocol::{ColumnStats, Distribution, Value};
use datafusion::arrow::array::{Array, ArrayRef, AsArray, PrimitiveArray};
use datafusion::arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Float64Type, Int64Type, TimestampMicrosecondType,
    UInt32Type,
};

use crate::cells;
use crate::counts::{Counts, count_figures};

const BINS: usize = 16;
const TOP_VALUES: usize = 12;
/// The catalog goes to the page and into every question, so it lists no longer text.
const LONGEST_TOP_BYTES: usize = 4_000;
const MOST_MONTHS: usize = 240;
const PROSE_SAMPLE: usize = 500;
/// Of each of those cells.
const PROSE_BYTES: usize = 20_000;
/// The least for a cell, on average.
const PROSE_WORDS: usize = 5;

pub(crate) fn count_texts<'a>(chunks: &[&'a ArrayRef]) -> Counts<'a> {
    let Some(coded) = chunks.first().and_then(|chunk| chunk.as_any_dictionary_opt()) else {
        return Counts::of(chunks.iter().map(|chunk| chunk.as_string::<i32>().iter()));
    };
    let values = coded.values().as_string::<i32>();
    let mut rows = vec![0; values.len()];
    for chunk in chunks {
        let codes = filled(chunk.as_dictionary::<UInt32Type>().keys());
        tally(codes.iter().map(|code| *code as usize), &mut rows);
    }
    Counts { values: values.iter().flatten().zip(rows).filter(|(_, rows)| *rows > 0).collect() }
}

/// Every text of a column, at least once, however many there are.
pub(crate) fn texts<'a>(chunks: &[&'a ArrayRef]) -> Box<dyn Iterator<Item = &'a str> + 'a> {
    if chunks.first().is_some_and(|chunk| chunk.as_any_dictionary_opt().is_some()) {
        return Box::new(count_texts(chunks).values.into_iter().map(|it| it.0));
    }
    let arrays = Vec::from_iter(chunks.iter().map(|chunk| chunk.as_string::<i32>()));
    Box::new(arrays.into_iter().flatten().flatten())
}

pub(crate) fn stats(kind: &DataType, chunks: &[&ArrayRef]) -> ColumnStats {
    let stats = match kind {
        DataType::Int64 => ColumnStats {
            whole: true,
            ..ordered::<Int64Type>(chunks, |n| n as u64, |n| n as f64, Value::Int)
        },
        DataType::Float64 => ordered::<Float64Type>(chunks, f64::to_bits, |n| n, Value::Float),
        DataType::Date32 => ordered::<Date32Type>(chunks, |n| n as u64, f64::from, cells::date),
        DataType::Timestamp(..) => {
            ordered::<TimestampMicrosecondType>(chunks, |n| n as u64, |n| n as f64, cells::moment)
        }
        DataType::Boolean => {
            let word = |flag: Option<bool>| Some(if flag? { "true" } else { "false" });
            categories(&Counts::of(chunks.iter().map(|chunk| chunk.as_boolean().iter().map(word))))
        }
        _ => {
            let counts = count_texts(chunks);
            ColumnStats {
                is_prose: is_prose(&counts, chunks),
                months: months(&counts).unwrap_or_default(),
                list: crate::lists::list(&counts),
                ..categories(&counts)
            }
        }
    };
    ColumnStats { blanks: chunks.iter().map(|chunk| chunk.null_count() as u64).sum(), ..stats }
}

pub(crate) fn months(counts: &Counts) -> Option<Vec<(String, Option<i32>, u32)>> {
    let texts = Some(counts.texts()).filter(|it| it.len() <= MOST_MONTHS)?;
    let month = |text: &str| {
        asktab_ingest::month_in(text)
            .filter(|it| it.rest.is_empty())
            .map(|it| (text.to_owned(), it.year, it.month))
    };
    let mut months = texts.map(month).collect::<Option<Vec<_>>>()?;
    months.sort_by(|a, b| (a.1, a.2, &a.0).cmp(&(b.1, b.2, &b.0)));
    Some(months)
}

/// A few long names that fill a table are categories, and not prose.
fn is_prose(counts: &Counts, chunks: &[&ArrayRef]) -> bool {
    let firsts = chunks.iter().map(|it| it.slice(0, it.len().min(PROSE_SAMPLE)));
    let (mut cells, mut words) = (0, 0);
    for chunk in firsts.filter_map(|it| cells::decoded(&it).ok()) {
        for cell in chunk.as_string::<i32>().iter().flatten() {
            (cells, words) = (
                cells + 1,
                words + asktab_text::word_count(&cell[..cell.floor_char_boundary(PROSE_BYTES)]),
            );
        }
        if cells >= PROSE_SAMPLE {
            break;
        }
    }
    let is_varied = counts.values.len() > TOP_VALUES || 2 * counts.values.len() > cells;
    is_varied && words >= PROSE_WORDS * cells
}

pub(crate) fn categories(counts: &Counts) -> ColumnStats {
    let mut ranked =
        Vec::from_iter(counts.values.iter().copied().filter(|it| it.0.len() <= LONGEST_TOP_BYTES));
    let commonest_first = |a: &(&str, u64), b: &(&str, u64)| b.1.cmp(&a.1).then(a.0.cmp(b.0));
    if ranked.len() > TOP_VALUES {
        ranked.select_nth_unstable_by(TOP_VALUES, commonest_first);
        ranked.truncate(TOP_VALUES);
    }
    ranked.sort_unstable_by(commonest_first);
    let top = ranked.into_iter().map(|(text, count)| (text.to_owned(), count)).collect();
    ColumnStats { distribution: Distribution::Top(top), ..counts.stats() }
}

fn ordered<T: ArrowPrimitiveType>(
    chunks: &[&ArrayRef],
    identity: impl Fn(T::Native) -> u64,
    position: impl Fn(T::Native) -> f64,
    cell: fn(T::Native) -> Value,
) -> ColumnStats {
    let filled: Vec<Cow<[T::Native]>> =
        chunks.iter().map(|it| filled(it.as_primitive::<T>())).collect();
    let rows = filled.iter().map(|chunk| chunk.len()).sum();
    let stats =
        count_figures(filled.iter().map(|it| it.iter().map(|value| identity(*value))), rows);
    let Some(&first) = filled.iter().find_map(|chunk| chunk.first()) else { return stats };
    let (min, max) = filled.iter().fold((first, first), |range, chunk| widen(range, chunk));
    let (low, width) = (position(min), position(max) - position(min));
    let scale = if width > 0.0 { BINS as f64 / width } else { 0.0 };
    let mut bins = vec![0; BINS];
    for chunk in &filled {
        tally(chunk.iter().map(|value| ((position(*value) - low) * scale) as usize), &mut bins);
    }
    ColumnStats { min: cell(min), max: cell(max), distribution: Distribution::Bins(bins), ..stats }
}

// These two are not inlined, for the reason that `counts` gives.
#[inline(never)]
fn widen<T: PartialOrd + Copy>(range: (T, T), values: &[T]) -> (T, T) {
    values.iter().fold(range, |(min, max), &value| {
        (if value < min { value } else { min }, if value > max { value } else { max })
    })
}

/// A place past the end counts as the last.
#[inline(never)]
fn tally(places: impl Iterator<Item = usize>, counts: &mut [u64]) {
    places.for_each(|place| counts[place.min(counts.len() - 1)] += 1);
}

fn filled<T: ArrowPrimitiveType>(array: &PrimitiveArray<T>) -> Cow<'_, [T::Native]> {
    match array.null_count() {
        0 => Cow::Borrowed(array.values()),
        _ => array.iter().flatten().collect(),
    }
}
