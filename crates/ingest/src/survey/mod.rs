//! Reads a file that is too large to hold: once whole, to decide as for any file what its rows and
//! types are, and then a piece at a time, as often as needed.

mod parquet;
mod text;

use std::fs::File;
use std::ops::RangeInclusive;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_cast::cast;
use arrow_schema::{Field, Schema, SchemaRef};
use asktab_protocol::ReadOptions;

use self::parquet::RowGroups;
use self::text::Stretches;
use crate::body::Orders;
use crate::cell::{Cell, Number};
use crate::column::{Builder, Format};
use crate::limits::MOST_LABELLED_ROWS;
use crate::row::Rows;
use crate::table::date_time;
use crate::{ReadError, ReadTable, Readers, formats, read_table_within, table, value_type};

const BATCH_ROWS: usize = 8192;
/// For a short table that is held after all.
const MOST_HELD_BYTES: u64 = 256 << 20;

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ReadError>> + Send>;

/// A number of rows, and an array of them for each column that was asked for.
type Chunk = (usize, Vec<ArrayRef>);
type Chunks = Box<dyn Iterator<Item = Result<Chunk, ReadError>> + Send>;

/// What a reading that keeps no cells leaves behind.
#[derive(Debug, Default)]
pub(crate) struct Trail {
    /// The stretches of lines that are data, and not titles, totals or footnotes.
    pub kept: Vec<RangeInclusive<u64>>,
    pub rows: u64,
    pub formats: Vec<Format>,
    pub orders: Orders,
}

impl Trail {
    /// `follows` is the line of the filled row before them.
    pub fn keep(&mut self, follows: u64, lines: RangeInclusive<u64>) {
        self.rows += lines.end() - lines.start() + 1;
        match self.kept.last_mut() {
            Some(run) if *run.end() == follows => *run = *run.start()..=*lines.end(),
            _ => self.kept.push(lines),
        }
    }

    fn within(&self, lines: RangeInclusive<u64>) -> Kept {
        let start = self.kept.partition_point(|run| run.end() < lines.start());
        let end = self.kept.partition_point(|run| run.start() <= lines.end());
        let clipped = |run: &RangeInclusive<u64>| {
            *run.start().max(lines.start())..=*run.end().min(lines.end())
        };
        Kept(self.kept[..end].iter().skip(start).rev().map(clipped).collect())
    }
}

/// A piece's stretches of data that are still to come, the next one last.
struct Kept(Vec<RangeInclusive<u64>>);

impl Kept {
    /// Lines must be asked about in order.
    fn has(&mut self, line: u64) -> bool {
        while self.0.pop_if(|run| *run.end() < line).is_some() {}
        self.0.last().is_some_and(|run| run.contains(&line))
    }
}

#[derive(Debug)]
enum Pieces {
    Text(Stretches),
    Parquet(RowGroups),
    /// A short table that was laid out for reading, with labels to fill down or another beside it.
    Held(Vec<RecordBatch>),
}

#[derive(Debug)]
pub struct Survey {
    /// With no rows, and no column as codes.
    pub table: ReadTable,
    trail: Trail,
    pieces: Pieces,
    /// The place of the date that the last column joins with the time after it.
    joined: Option<usize>,
}

/// Reads all rows, and keeps none.
fn look_through(
    rows: &mut dyn Rows,
    file: &File,
    options: &ReadOptions,
) -> Result<(ReadTable, Trail), ReadError> {
    let mut trail = Trail::default();
    let (mut table, _) =
        table::read(rows, file.metadata()?.len(), options, None, Some(&mut trail), &|_| false)?;
    make_plain(&mut table);
    Ok((table, trail))
}

/// Takes the rows out of a table, and the codes out of its types.
fn make_plain(table: &mut ReadTable) -> Vec<RecordBatch> {
    let fields = table.schema.fields().iter();
    let plain = fields.map(|it| Field::new(it.name(), value_type(it.data_type()).clone(), true));
    table.schema = Schema::new(Vec::from_iter(plain)).into();
    std::mem::take(&mut table.batches)
}

impl Survey {
    /// The file is Parquet, whose pieces are its row groups, or else delimited text.
    pub fn of(mut file: File, options: &ReadOptions, piece_bytes: u64) -> Result<Self, ReadError> {
        let (table, trail, pieces) = if formats::is_parquet(&mut file)? {
            let groups = RowGroups::of(&file)?;
            let (table, trail) =
                look_through(&mut groups.rows(file.try_clone()?)?, &file, options)?;
            (table, trail, Pieces::Parquet(groups))
        } else {
            let (table, trail, stretches) = Stretches::of(&file, options, piece_bytes)?;
            (table, trail, Pieces::Text(stretches))
        };
        let mut survey = Self { table, trail, pieces, joined: None };
        survey.join_date_and_time(&file)?;
        survey.hold_if_laid_out(&file, options);
        Ok(survey)
    }

    fn join_date_and_time(&mut self, file: &File) -> Result<(), ReadError> {
        let Some(at) = date_time::place(&self.table) else { return Ok(()) };
        for piece in 0..self.piece_count() {
            for chunk in self.chunks(file.try_clone()?, piece, &[at, at + 1])? {
                let (_, pair) = chunk?;
                if date_time::timestamps(&pair[0], &pair[1]).is_none() {
                    return Ok(());
                }
            }
        }
        date_time::add(&mut self.table, at, Vec::new());
        self.joined = Some(at);
        Ok(())
    }

    /// What is done to a short sheet needs all of its rows at once, and always leaves a note or
    /// changes the columns.
    fn hold_if_laid_out(&mut self, file: &File, options: &ReadOptions) {
        let whole = (self.trail.rows <= MOST_LABELLED_ROWS as u64)
            .then(|| read_table_within(file, options, MOST_HELD_BYTES, Some(Readers::linked())));
        let Some(Ok(mut whole)) = whole else { return };
        let batches = make_plain(&mut whole);
        if (&whole.schema, &whole.notes) != (&self.table.schema, &self.table.notes) {
            self.trail.rows = batches.iter().map(|it| it.num_rows() as u64).sum();
            (self.table, self.pieces, self.joined) = (whole, Pieces::Held(batches), None);
        }
    }

    pub fn row_count(&self) -> u64 {
        self.trail.rows
    }

    pub fn piece_count(&self) -> usize {
        match &self.pieces {
            Pieces::Text(stretches) => stretches.count(),
            Pieces::Parquet(groups) => groups.count(),
            Pieces::Held(batches) => batches.len(),
        }
    }

    /// Some columns of one piece. `file` must be the one that was surveyed.
    pub fn read(&self, file: File, piece: usize, columns: &[usize]) -> Result<Batches, ReadError> {
        let schema = self.table.schema.project(columns).expect("the columns are its own");
        let (schema, last) = (SchemaRef::new(schema), self.table.schema.fields().len() - 1);
        // The joined column is read as its date, with its time after all the others.
        let joined = self.joined.zip(columns.iter().position(|at| *at == last));
        let mut stored = columns.to_vec();
        if let Some((date, nth)) = joined {
            stored[nth] = date;
            stored.push(date + 1);
        }
        let batch = move |(rows, mut arrays): Chunk| {
            if let Some((_, nth)) = joined
                && let Some(times) = arrays.pop()
            {
                arrays[nth] =
                    date_time::timestamps(&arrays[nth], &times).ok_or(ReadError::Changed)?;
            }
            let plain = |it: &ArrayRef| cast(it, value_type(it.data_type()));
            let arrays = arrays.iter().map(plain).collect::<Result<_, _>>();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            let batch = arrays
                .and_then(|it| RecordBatch::try_new_with_options(schema.clone(), it, &options));
            Ok(batch.expect("each column has a cell of its type for each row"))
        };
        Ok(Box::new(self.chunks(file, piece, &stored)?.map(move |it| it.and_then(&batch))))
    }

    fn chunks(&self, file: File, piece: usize, columns: &[usize]) -> Result<Chunks, ReadError> {
        let placed = || {
            let places = columns.iter().filter_map(|at| self.table.reading.columns[*at].place);
            places.map(|place| (place, self.trail.formats[place])).collect()
        };
        match &self.pieces {
            Pieces::Text(stretches) => stretches.read(file, piece, &self.trail, placed()),
            Pieces::Parquet(groups) => groups.read(file, piece, &self.trail, placed()),
            Pieces::Held(batches) => {
                let arrays = columns.iter().map(|at| batches[piece].column(*at).clone());
                Ok(Box::new(std::iter::once(Ok((batches[piece].num_rows(), arrays.collect())))))
            }
        }
    }
}

/// Writes a cell as the reading of a held file does.
fn push(builder: &mut Builder, text: &str, is_number: bool) {
    let typed = |it: Number| if is_number { it.unambiguous() } else { it };
    if builder.takes_numbers()
        && let Some(number) = Number::plain(text)
    {
        builder.push_number(&typed(number), text, 0);
    } else if !builder.push_repeat(text) {
        let cell = match Cell::of_data(text) {
            Cell::Number(number) => Cell::Number(typed(number)),
            other => other,
        };
        builder.push(&cell, text, 0);
    }
}

fn finish(mut builder: Builder) -> ArrayRef {
    builder.close_chunk();
    builder.take_chunks().remove(0)
}
