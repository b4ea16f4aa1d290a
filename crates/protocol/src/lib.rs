//! The plain types that cross a boundary: between the page and its worker, or out of the CLI.

mod catalog;
mod chart;
mod export;
mod failure;
mod language;
mod learning;
mod message;
mod place;
mod reading;
mod rows;
mod step;
mod text;

pub use catalog::{
    Catalog, Column, ColumnRef, ColumnStats, ColumnType, Dependency, Distribution, Link, List,
    Meaning, NamedMeasure, Need, Rollup, Table, months_name, table_name,
};
pub use chart::{ChartKind, ChartSpec};
pub use export::{Exported, FileFormat, inert};
pub use failure::{Failure, FailureKind};
pub use language::Language;
pub use learning::{Entrant, Estimate, Factor, Lean, Learned, Lesson, PARTS, Score, Trial};
pub use message::{
    Envelope, Extension, Likeness, Query, Request, Response, ValueMatch, ValuePart, WorkerEvent,
};
pub use place::{Elsewhere, Place, Profiled};
pub use reading::{
    CellText, ColumnOrigin, Extract, HeaderChoice, Part, ReadOptions, Reading, Sheet, StatedLine,
    TypeChoice, UNCALCULATED, parts_of,
};
pub use rows::{Field, ResultId, ResultSet, Row, Value};
pub use step::{Applied, Branch, Step};
pub use text::{Citation, Document, DocumentText, Passage, Search, SearchScope, SearchTerm};
