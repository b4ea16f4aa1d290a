//! A Parquet file gives the same table whether it is held or read where it lies.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float64Array, Int32Array, Int64Array,
    ListArray, NullArray, RecordBatch, StringArray, StructArray, UInt64Array,
};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, TimeUnit};
use asktab_analyst::{Database, Status};
use oorandom::Rand32;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use serde_json::{Value, json};

use crate::in_place::held_and_in_place;
use crate::support::twins::with_stack;
use crate::support::{Folder, assert_has};

fn parquet(columns: Vec<(impl AsRef<str>, ArrayRef)>, group_rows: usize) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter_with_nullable(
        columns.into_iter().map(|(name, cells)| (name, cells, true)),
    )
    .unwrap();
    let settings = WriterProperties::builder().set_max_row_group_row_count(Some(group_rows));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(settings.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn times(unit: TimeUnit, zone: Option<&str>, counts: Int64Array) -> ArrayRef {
    cast(&counts, &DataType::Timestamp(unit, zone.map(Into::into))).unwrap()
}

/// Gives the notes of the reading in place.
#[track_caller]
fn assert_both_give(columns: Vec<(&str, ArrayRef)>, sql: &str, rows: Value) -> String {
    let folder = Folder::new().with("t.parquet", parquet(columns, 2));
    let [_, lying] = ["sql", "sql --in-place"].map(|words| {
        let report = folder.json(words, &["t.parquet", "-q", sql]);
        assert_eq!(report["rows"], rows, "{words}: {report}");
        report
    });
    lying["file_notes"].to_string()
}

#[test]
fn a_zoned_time_keeps_its_zones_clock_in_winter_and_in_summer() {
    // 2025-12-31 23:30, 2026-01-15 12:00 and 2026-06-30 22:30 in UTC.
    let utc = Int64Array::from(vec![1_767_223_800_000, 1_768_478_400_000, 1_782_858_600_000]);
    for (zone, first, last) in [
        ("Asia/Almaty", "2026-01-01T04:30:00", "2026-07-01T03:30:00"),
        ("Europe/Berlin", "2026-01-01T00:30:00", "2026-07-01T00:30:00"),
        ("+05:45", "2026-01-01T05:15:00", "2026-07-01T04:15:00"),
    ] {
        let sold = times(TimeUnit::Millisecond, Some(zone), utc.clone());
        let notes = assert_both_give(
            vec![("sold", sold), ("revenue", Arc::new(Int64Array::from(vec![100, 10, 1])))],
            "SELECT month(sold), sum(revenue), min(sold) FROM t GROUP BY 1 ORDER BY 1",
            json!([[1, 110, first], [7, 1, last]]),
        );
        assert_has(&notes, zone);
    }
}

#[test]
fn no_value_makes_a_file_damaged() {
    let micros = Int64Array::from(vec![0, 0, 0, i64::MAX]);
    let notes = assert_both_give(
        vec![
            ("hash", Arc::new(UInt64Array::from(vec![1, 2, 3, u64::MAX]))),
            ("until", times(TimeUnit::Microsecond, None, micros)),
            ("day", cast(&Int32Array::from(vec![1, 1, 1, i32::MAX]), &DataType::Date32).unwrap()),
            ("revenue", Arc::new(Float64Array::from(vec![1.0, 2.0, f64::NAN, 4.5]))),
        ],
        "SELECT max(length(hash)), count(until), count(day), sum(revenue) FROM t",
        json!([[20, 3, 3, 7.5]]),
    );
    assert_has(&notes, "“until” has 1 unreadable cell");
}

struct Maker {
    random: Rand32,
    /// Which rows are blank in every column.
    empty: Vec<bool>,
}

impl Maker {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.rand_range(0..choices.len() as u32) as usize].clone()
    }

    /// Usual values, among which a column has none, a few or many edge values and blanks.
    fn cells<T: Clone>(&mut self, usual: &[T], edges: &[T]) -> Vec<Option<T>> {
        let (odd, blank) = (self.pick(&[0.0, 0.05, 0.5]), self.pick(&[0.0, 0.1, 0.7]));
        let empty = self.empty.clone();
        let cell = |is_empty: bool| {
            let choices = if self.random.rand_float() < odd { edges } else { usual };
            (!is_empty && self.random.rand_float() >= blank).then(|| self.pick(choices))
        };
        empty.into_iter().map(cell).collect()
    }

    fn whole(&mut self, usual: &[i64], edges: &[i64]) -> Int64Array {
        self.cells(usual, edges).into()
    }

    fn column(&mut self, kind: usize) -> ArrayRef {
        use DataType as T;
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
        let limits = [i64::MIN, i64::MAX, -1, 999_999_999_999_999, 1_000_000_000_000_000];
        let as_one_of =
            |own: &mut Self, array: ArrayRef, kinds: &[T]| cast(&array, &own.pick(kinds)).unwrap();
        match kind {
            0 => {
                let usual = self.pick(&[
                    [0, 7, -120],
                    [45_292, 45_293, 46_000],
                    [20_250_131, 20_240_229, 20_251_301],
                ]);
                let numbers = Arc::new(self.whole(&usual, &limits));
                as_one_of(
                    self,
                    numbers,
                    &[T::Int64, T::Int64, T::Int32, T::Int8, T::UInt16, T::UInt32],
                )
            }
            1 => Arc::new(UInt64Array::from(self.cells(&[0, 5], &[u64::MAX, 1 << 63]))),
            2 => {
                let edges = [
                    f64::NAN,
                    f64::INFINITY,
                    f64::NEG_INFINITY,
                    -0.0,
                    5e-324,
                    f64::MAX,
                    1e21,
                    1e15,
                ];
                let numbers = Arc::new(Float64Array::from(
                    self.cells(&[0.1, 1.234, -2.0, 0.1 + 0.2], &edges),
                ));
                as_one_of(self, numbers, &[T::Float64, T::Float64, T::Float32, T::Float16])
            }
            3 => {
                let digits =
                    Decimal128Array::from(self.cells(&[1_234, -50, 0], &[10_i128.pow(37), 1]));
                let digits = Arc::new(
                    digits.with_precision_and_scale(38, self.pick(&[0, 2, 3, 20])).unwrap(),
                );
                if self.pick(&[true, false]) {
                    digits
                } else {
                    cast(&*digits, &T::Decimal256(60, 3)).unwrap()
                }
            }
            4 => {
                let days = self
                    .cells(&[0, 20_000, -1], &[2_932_896, 2_932_897, -719_162, -800_000, i32::MAX]);
                cast(&Int32Array::from(days), &T::Date32).unwrap()
            }
            5 => cast(&self.whole(&[0, 86_400_000], &[-86_400_000]), &T::Date64).unwrap(),
            6 => {
                let (unit, in_second) = self.pick(&[
                    (Second, 1),
                    (Millisecond, 1_000),
                    (Microsecond, 1_000_000),
                    (Nanosecond, 1_000_000_000),
                ]);
                let zone = self.pick(&[
                    None,
                    Some("UTC"),
                    Some("America/New_York"),
                    Some("Asia/Almaty"),
                    Some("-03:30"),
                ]);
                let usual =
                    [1_767_223_800, 1_782_858_600, -3_000_000_000].map(|it| it * in_second + 1);
                times(unit, zone, self.whole(&usual, &limits))
            }
            7 => {
                let counts = Arc::new(self.whole(&[0, 34_200_000_000], &[86_399_999_999, -1]));
                as_one_of(
                    self,
                    counts,
                    &[T::Time64(Microsecond), T::Time64(Nanosecond), T::Duration(Millisecond)],
                )
            }
            8 => Arc::new(BooleanArray::from(self.cells(&[true, false], &[true]))),
            9 | 10 => {
                let usual = self.pick(&[
                    ["Oral", "Шымкент", "KZ"],
                    ["1,5", "1.234", "1 200,25"],
                    ["$5", "$1,200", "($3)"],
                    ["007", "12", "300"],
                    ["01/02/2026", "13/02/2026", "2026-03-04"],
                    ["2026-01-01T00:30:00+05:00", "2026-01-01T00:30:00Z", "2026-06-01 10:00"],
                    ["09:30", "23:59:59", "1:05 PM"],
                ]);
                let edges =
                    ["", " Oral ", "N/A", "NA", "-", "none", "Total", "e\u{301}", "#REF!", "true"];
                let texts = Arc::new(StringArray::from(self.cells(&usual, &edges)));
                let coded = T::Dictionary(T::Int32.into(), T::Utf8.into());
                as_one_of(self, texts, &[T::Utf8, T::LargeUtf8, T::Utf8View, coded])
            }
            11 => {
                Arc::new(BinaryArray::from(self.cells(&[&b"tea"[..], b"jam"], &[b"\xff\x00", b""])))
            }
            12 => {
                let lists = self.cells(&[vec![Some(1), Some(2)]], &[Vec::new(), vec![None]]);
                Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))
            }
            13 => Arc::new(NullArray::new(self.empty.len())),
            _ => {
                let parts = ["a", "b"].map(|name| {
                    let kind = self.random.rand_range(0..13) as usize;
                    let part = self.column(kind);
                    (Arc::new(Field::new(name, part.data_type().clone(), true)), part)
                });
                Arc::new(StructArray::from(Vec::from(parts)))
            }
        }
    }
}

fn random_file(seed: u64) -> Vec<u8> {
    let mut maker = Maker { random: Rand32::new(seed), empty: Vec::new() };
    let (rows, gaps) = (maker.pick(&[1, 6, 40, 150]), maker.pick(&[0.0, 0.0, 0.1]));
    // A few are longer than a batch, and than any table that is held after all.
    let (rows, groups) =
        if seed.is_multiple_of(100) { (25_000, 10_000) } else { (rows, maker.pick(&[7, 64])) };
    maker.empty = (0..rows).map(|_| maker.random.rand_float() < gaps).collect();
    let columns = (0..maker.pick(&[1, 3, 8])).map(|nth| {
        let name = maker.pick(&["amount", "date", "time", "id", "price ($)"]);
        let kind = maker.random.rand_range(0..15) as usize;
        (format!("{name}{}", " ".repeat(nth)), maker.column(kind))
    });
    parquet(columns.collect(), groups)
}

#[test]
fn random_files_of_every_type_give_the_same_table() {
    with_stack(|| {
        for seed in 0..200 {
            let folder = Folder::new().with("t.parquet", random_file(seed));
            let mut desks = held_and_in_place(&[folder.path("t.parquet").display().to_string()]);
            let [held, lying] = desks.each_ref().map(|it| it.files.catalog().tables.remove(0));
            assert_eq!((held.row_count, &held.notes), (lying.row_count, &lying.notes), "{seed}");
            let last = asktab_sql::quote_name(&held.columns.last().unwrap().name);
            // One column alone does not show which rows are empty.
            for sql in ["SELECT * FROM t".to_owned(), format!("SELECT {last} FROM t")] {
                let [held, lying] = desks.each_mut().map(|desk| {
                    let outcome = desk.outcome(|it| it.run_sql(&format!("{sql} LIMIT 30000")));
                    assert_eq!(
                        outcome.answer.status,
                        Status::Answered,
                        "{seed}: {}",
                        outcome.answer.text
                    );
                    (
                        outcome.answer.result.map(|it| it.columns),
                        outcome.answer.warnings,
                        outcome.rows,
                    )
                });
                assert_eq!(held, lying, "{seed}: {sql}");
            }
        }
    });
}
