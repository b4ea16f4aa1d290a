//! Some columns and batches of a held table, as a source of DataFusion's.

use std::fmt::Formatter;
use std::sync::Arc;

use asktab_operators::batch_of;
use async_trait::async_trait;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{ColumnStatistics, Statistics};
use datafusion::datasource::source::{DataSource, DataSourceExec};
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_expr::projection::ProjectionExprs;
use datafusion::physical_expr::{EquivalenceProperties, Partitioning, PhysicalExpr};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayFormatType, ExecutionPlan};

use super::codes;

/// What a text is taken to weigh, when the smaller side of a join is chosen.
const TEXT_BYTES: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Scan {
    /// With codes as numbers.
    pub schema: SchemaRef,
    pub places: Vec<usize>,
    pub batches: Arc<[RecordBatch]>,
    /// How many different values each column has, where that is known.
    pub distinct: Vec<Option<u64>>,
}

#[async_trait]
impl TableProvider for Scan {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        _: Option<&[usize]>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(DataSourceExec::from_data_source(self.clone()))
    }
}

impl DataSource for Scan {
    fn open(&self, _: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let Self { schema, places, batches, .. } = self.clone();
        let batches = (0..batches.len()).map(move |at| {
            let columns = places.iter().map(|it| codes(batches[at].column(*it)));
            batch_of(&schema, columns.collect(), batches[at].num_rows())
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema.clone(),
            futures::stream::iter(batches),
        )))
    }

    fn fmt_as(&self, _: DisplayFormatType, out: &mut Formatter) -> std::fmt::Result {
        write!(out, "{} batches", self.batches.len())
    }

    fn output_partitioning(&self) -> Partitioning {
        Partitioning::UnknownPartitioning(1)
    }

    fn eq_properties(&self) -> EquivalenceProperties {
        EquivalenceProperties::new(self.schema.clone())
    }

    fn partition_statistics(&self, _: Option<usize>) -> Result<Arc<Statistics>> {
        let rows: usize = self.batches.iter().map(RecordBatch::num_rows).sum();
        let widths = self.schema.fields().iter().map(|it| it.data_type().primitive_width());
        let bytes = Vec::from_iter(widths.map(|it| rows.saturating_mul(it.unwrap_or(TEXT_BYTES))));
        let column = |(distinct, bytes): (&Option<u64>, &usize)| ColumnStatistics {
            distinct_count: distinct
                .map_or(Precision::Absent, |it| Precision::Inexact(it as usize)),
            byte_size: Precision::Inexact(*bytes),
            ..ColumnStatistics::new_unknown()
        };
        Ok(Arc::new(Statistics {
            num_rows: Precision::Exact(rows),
            total_byte_size: Precision::Inexact(
                bytes.iter().fold(0, |sum, it| it.saturating_add(sum)),
            ),
            column_statistics: self.distinct.iter().zip(&bytes).map(column).collect(),
        }))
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
