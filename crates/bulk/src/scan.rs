//! A file in pieces as a table of DataFusion's, whose pieces the cores share.

use std::fmt::Formatter;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use asktab_ingest::{Batches, ReadError, Survey};
use asktab_protocol::{Failure, FailureKind};
use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Statistics;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::{EquivalenceProperties, Partitioning, PhysicalExpr};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan};

/// Tells that a file is no longer the one whose pieces are known.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stamp(u64, SystemTime);

impl Stamp {
    pub fn of(path: &Path) -> std::io::Result<Self> {
        let file = path.metadata()?;
        Ok(Self(file.len(), file.modified()?))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct FileTable {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub survey: Arc<Survey>,
}

#[async_trait]
impl TableProvider for FileTable {
    fn schema(&self) -> SchemaRef {
        self.survey.table.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&[usize]>,
        _filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = self.schema();
        let columns = projection.map_or_else(|| (0..all.fields().len()).collect(), Vec::from);
        // A few rows of a file are its first.
        let cores = if limit.is_some() { 1 } else { state.config().target_partitions() };
        Ok(DataSourceExec::from_data_source(Scan {
            file: self.clone(),
            schema: all.project(&columns)?.into(),
            columns,
            lanes: cores.min(self.survey.piece_count()).max(1),
        }))
    }
}

#[derive(Debug, Clone)]
struct Scan {
    file: FileTable,
    columns: Vec<usize>,
    schema: SchemaRef,
    lanes: usize,
}

impl Scan {
    fn piece(&self, piece: usize) -> Result<Batches, ReadError> {
        let FileTable { path, stamp, survey } = &self.file;
        if Stamp::of(path)? != *stamp {
            return Err(ReadError::Changed);
        }
        survey.read(File::open(path)?, piece, &self.columns)
    }
}

impl DataSource for Scan {
    fn open(&self, lane: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (scan, name) =
            (self.clone(), self.file.path.file_name().unwrap_or_default().to_owned());
        let pieces = (lane..self.file.survey.piece_count()).step_by(self.lanes);
        let batches = pieces.flat_map(move |piece| {
            scan.piece(piece).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        });
        let explain = move |error: ReadError| {
            let failure = Failure::new(FailureKind::File, format!("{}: {error}", name.display()));
            DataFusionError::External(failure.into())
        };
        let stream = futures::stream::iter(batches.map(move |it| it.map_err(&explain)));
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), stream)))
    }

    fn fmt_as(&self, _: DisplayFormatType, out: &mut Formatter) -> std::fmt::Result {
        write!(out, "{} pieces", self.file.survey.piece_count())
    }

    fn output_partitioning(&self) -> Partitioning {
        Partitioning::UnknownPartitioning(self.lanes)
    }

    fn eq_properties(&self) -> EquivalenceProperties {
        EquivalenceProperties::new(self.schema.clone())
    }

    /// With its size known, a join holds the other table in memory and not this one.
    fn partition_statistics(&self, lane: Option<usize>) -> Result<Arc<Statistics>> {
        let rows = self.file.survey.row_count() as usize / lane.map_or(1, |_| self.lanes);
        Ok(Statistics::new_unknown(&self.schema).with_num_rows(Precision::Inexact(rows)).into())
    }

    fn with_fetch(&self, _: Option<usize>) -> Option<Arc<dyn DataSource>> {
        None
    }

    fn fetch(&self) -> Option<usize> {
        None
    }

    fn try_swapping_with_projection(
        &self,
        _: &ProjectionExprs,
    ) -> Result<Option<Arc<dyn DataSource>>> {
        Ok(None)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
