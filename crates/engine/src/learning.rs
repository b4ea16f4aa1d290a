//! Hands the results of queries to the learner.

use asktab_learner::{Study, Values};
use asktab_protocol::{ColumnType, Failure, FailureKind, Learned, Lesson, Query};
use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type};
use datafusion::arrow::error::ArrowError;

use crate::tables::Batches;
use crate::{Engine, cells, failure};

/// An engine links the trees only through this, so the page can download them at need.
#[derive(Clone, Copy)]
pub struct Learner(pub(crate) fn(&mut Engine, &Lesson) -> Result<Learned, Failure>);

impl Learner {
    pub fn linked() -> Self {
        Self(learn)
    }
}

fn learn(engine: &mut Engine, lesson: &Lesson) -> Result<Learned, Failure> {
    let (numbers, columns) = match lesson {
        Lesson::Open { sql } | Lesson::Screen { sql } | Lesson::Hold { sql, .. } => {
            let (_, rows) = engine.compute(&Query::new(sql))?;
            read(&rows).map_err(|it| failure::explain(it.into()))?
        }
        _ => Default::default(),
    };
    match (lesson, &mut engine.study) {
        (Lesson::Open { .. }, study) => *study = Some(Study::open(&numbers, columns)?),
        (Lesson::Close, study) => *study = None,
        (_, Some(study)) => return study.learn(lesson, &numbers, columns),
        (_, None) => {
            return Err(Failure::new(
                FailureKind::Expired,
                "The tables changed during the search. Start it again.",
            ));
        }
    }
    Ok(Learned::Nothing)
}

fn read(rows: &Batches) -> Result<(Vec<u64>, Vec<Values>), ArrowError> {
    let chunks = |place: usize, kinds: &[DataType]| -> Result<Vec<ArrayRef>, ArrowError> {
        let converted =
            |chunk| kinds.iter().try_fold(cells::decoded(chunk)?, |it, kind| cast(&it, kind));
        rows.column(place).into_iter().map(converted).collect()
    };
    let column = |place: usize| {
        let by_way_of: &[DataType] = match cells::column_type(rows.schema.field(place).data_type())
        {
            ColumnType::Text => {
                let texts = chunks(place, &[DataType::Utf8])?;
                return Ok(Values::labels(texts.iter().flat_map(|it| it.as_string::<i32>())));
            }
            ColumnType::Date | ColumnType::Datetime => &[DataType::Int64, DataType::Float64],
            ColumnType::Number | ColumnType::Boolean => &[DataType::Float64],
        };
        Ok(Values::numbers(
            chunks(place, by_way_of)?.iter().flat_map(|it| it.as_primitive::<Float64Type>()),
        ))
    };
    let numbers = chunks(0, &[DataType::Int64])?;
    let numbers = numbers
        .iter()
        .flat_map(|it| it.as_primitive::<Int64Type>())
        .map(|it| it.unwrap_or(0) as u64);
    Ok((
        numbers.collect(),
        (1..rows.schema.fields().len()).map(column).collect::<Result<_, ArrowError>>()?,
    ))
}
