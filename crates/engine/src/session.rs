//! Plans and runs a checked query.
//!
//! This is the second line of defence, independent of the guard. The planner sees only the loaded
//! tables and the listed functions; the session has no catalog to change, no file format, no table
//! function and no disk.

use std::sync::Arc;

use asktab_sql::CheckedQuery;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::{TableReference, plan_datafusion_err};
use datafusion::config::ConfigOptions;
use datafusion::datasource::empty::EmptyTable;
use datafusion::datasource::{TableProvider, provider_as_source};
use datafusion::error::Result;
use datafusion::execution::disk_manager::{DiskManagerBuilder, DiskManagerMode};
use datafusion::execution::memory_pool::GreedyMemoryPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::planner::{ContextProvider, ExprPlanner};
use datafusion::logical_expr::{
    AggregateUDF, HigherOrderUDF, LogicalPlan, ScalarUDF, TableSource, WindowUDF,
};
use datafusion::physical_plan::execute_stream;
use datafusion::prelude::{SQLOptions, SessionConfig};
use datafusion::sql::planner::SqlToRel;
use datafusion::sql::sqlparser::ast::Statement;
use futures::TryStreamExt;

use crate::coded::CodedPlan;
use crate::functions::Functions;
use crate::mends::{
    bound_window_texts, conversions, hide_equalities, mend_sort_keys, numbered_key,
    set_aliases_apart, set_keys_apart, step_rules,
};
use crate::size;
use crate::tables::{Batches, Tables};

pub(crate) struct Session {
    state: SessionState,
    functions: Functions,
    /// Some operators spawn tasks. They all run on the calling thread.
    runtime: tokio::runtime::Runtime,
}

impl Default for Session {
    fn default() -> Self {
        let mut config = SessionConfig::new()
            .with_target_partitions(1)
            .with_create_default_catalog_and_schema(false)
            .with_information_schema(false);
        let options = config.options_mut();
        options.execution.enable_recursive_ctes = false;
        // Its two kinds of plan can differ on whether a `CASE` may be blank, which changes no row.
        options.execution.skip_physical_aggregate_schema_check = true;
        // A union forgets which columns are equal, so its halves' sorts may not match their merge.
        options.optimizer.repartition_sorts = false;
        options.optimizer.enable_leaf_expression_pushdown = false;
        options.sql_parser.enable_ident_normalization = false;
        options.sql_parser.map_string_types_to_utf8view = false;
        options.sql_parser.default_null_ordering = "nulls_last".to_owned();
        options.sql_parser.enable_subquery_sort_elimination = false;
        let no_disk = DiskManagerBuilder::default().with_mode(DiskManagerMode::Disabled);
        let environment = RuntimeEnvBuilder::new()
            .with_disk_manager_builder(no_disk)
            .with_memory_pool(Arc::new(GreedyMemoryPool::new(size::WORKING_BYTES)))
            .build_arc()
            .expect("an environment with no disk opens nothing");
        let functions = Functions::new(config.options());
        let state = SessionStateBuilder::new()
            .with_session_id("asktab".to_owned())
            .with_config(config)
            // The optimiser looks some up by name, as for `DISTINCT ON`.
            .with_aggregate_functions(functions.aggregates.clone())
            .with_physical_optimizer_rules(step_rules())
            .with_runtime_env(environment)
            .build();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .expect("a runtime with no drivers opens nothing");
        Self { state, functions, runtime }
    }
}

impl Session {
    pub fn state(&self) -> &SessionState {
        &self.state
    }

    /// The query's plan, with every conversion a cast.
    pub fn analysed(&mut self, query: &CheckedQuery, tables: &RowsOf) -> Result<LogicalPlan> {
        let mut tree = query.tree().clone();
        set_keys_apart(&mut tree);
        set_aliases_apart(&mut tree);
        let plan = self.plan(Statement::Query(Box::new(tree)), tables)?;
        self.state.mark_start_execution();
        let plan = conversions::mend_operands(plan)?;
        let plan = self.state.analyzer().execute_and_check(
            plan,
            self.state.config_options(),
            |_, _| {},
        )?;
        conversions::mend_casts(plan)
    }

    pub fn run(&mut self, query: &CheckedQuery, tables: &Tables) -> Result<Batches> {
        let plan = self.analysed(query, &|name| without_rows(tables, name))?;
        let plan = optimised(plan, &self.state)?;
        size::check_plan(&plan, tables)?;
        let coded = CodedPlan::new(plan, tables, self.state.execution_props())?;
        self.runtime.block_on(async {
            let planner = self.state.query_planner();
            let physical = planner.create_physical_plan(&coded.plan, &self.state).await?;
            let physical = asktab_operators::specialise(physical)?;
            let schema = coded.attached_schema(&physical.schema());
            let mut rows = Batches { schema, batches: Vec::new() };
            let mut stream = execute_stream(physical, self.state.task_ctx())?;
            let mut bytes = 0;
            let mut allowed = None;
            while let Some(batch) = stream.try_next().await? {
                bytes += size::bytes_of(&batch);
                if let Some(excess) = bytes.checked_sub(size::RESULT_ALLOWANCE_BYTES)
                    && excess > *allowed.get_or_insert_with(|| tables.bytes())
                {
                    return Err(size::too_many_rows());
                }
                rows.batches.push(coded.attach(&batch, rows.schema.clone())?);
            }
            Ok(rows)
        })
    }

    fn plan(&self, statement: Statement, tables: &RowsOf) -> Result<LogicalPlan> {
        let names = Names { session: self, tables };
        let plan = SqlToRel::new(&names).sql_statement_to_plan(statement)?;
        let read_only = SQLOptions::new()
            .with_allow_ddl(false)
            .with_allow_dml(false)
            .with_allow_statements(false);
        read_only.verify_plan(&plan).map(|()| plan)
    }
}

pub fn optimised(plan: LogicalPlan, state: &SessionState) -> Result<LogicalPlan> {
    hide_equalities(state.optimize(&bound_window_texts(mend_sort_keys(plan)?)?)?)
}

/// The rows are put in last, as codes.
fn without_rows(tables: &Tables, name: &str) -> Option<Result<Arc<dyn TableProvider>>> {
    Some(Ok(Arc::new(EmptyTable::new(tables.get(name)?.value_schema()))))
}

type RowsOf<'a> = dyn Fn(&str) -> Option<Result<Arc<dyn TableProvider>>> + 'a;

/// Everything that a query can name.
struct Names<'a> {
    session: &'a Session,
    tables: &'a RowsOf<'a>,
}

impl ContextProvider for Names<'_> {
    fn get_table_source(&self, name: TableReference) -> Result<Arc<dyn TableSource>> {
        let table = (self.tables)(name.table());
        table
            .ok_or_else(|| plan_datafusion_err!("There is no table {name}."))?
            .map(provider_as_source)
    }

    fn get_expr_planners(&self) -> &[Arc<dyn ExprPlanner>] {
        &self.session.functions.planners
    }

    fn get_function_meta(&self, name: &str) -> Option<Arc<ScalarUDF>> {
        let listed = self.session.functions.scalars.iter().find(|function| function.name() == name);
        listed.cloned().or_else(|| Some(numbered_key()).filter(|function| function.name() == name))
    }

    fn get_aggregate_meta(&self, name: &str) -> Option<Arc<AggregateUDF>> {
        self.session.functions.aggregates.iter().find(|function| function.name() == name).cloned()
    }

    fn get_window_meta(&self, name: &str) -> Option<Arc<WindowUDF>> {
        self.session.functions.windows.iter().find(|function| function.name() == name).cloned()
    }

    fn get_higher_order_meta(&self, _name: &str) -> Option<Arc<HigherOrderUDF>> {
        None
    }

    fn get_variable_type(&self, _names: &[String]) -> Option<DataType> {
        None
    }

    fn options(&self) -> &ConfigOptions {
        self.session.state.config_options()
    }

    // These four only feed "did you mean" hints, which the guard gives first.
    fn udf_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn higher_order_function_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn udaf_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn udwf_names(&self) -> Vec<String> {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use datafusion::sql::sqlparser::dialect::GenericDialect;
    use datafusion::sql::sqlparser::parser::Parser;

    use super::*;

    #[test]
    fn the_session_refuses_by_itself_what_the_guard_would() {
        let mut tables = Tables::default();
        tables.insert("t", asktab_ingest::read_table(Cursor::new("a,b\n1,2\n3,4\n")).unwrap());
        let (session, tables) = (Session::default(), |name: &str| without_rows(&tables, name));
        let plan =
            |sql| session.plan(Parser::parse_sql(&GenericDialect, sql).unwrap().remove(0), &tables);
        assert!(plan("SELECT a FROM t").is_ok());
        for sql in [
            "DROP TABLE t",
            "CREATE TABLE u AS SELECT * FROM t",
            "SELECT * INTO u FROM t",
            "INSERT INTO t VALUES (1, 2)",
            "DELETE FROM t",
            "SET datafusion.execution.target_partitions = 4",
            "SELECT * FROM 'notes.csv'",
            "SELECT * FROM generate_series(1, 10)",
            "SELECT * FROM information_schema.tables",
            "SELECT version()",
            "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT * FROM n",
        ] {
            assert!(plan(sql).is_err(), "{sql}");
        }
    }

    #[test]
    fn the_session_has_exactly_the_functions_that_the_guard_allows() {
        let functions = Session::default().functions;
        let sorted = |mut names: Vec<&str>| {
            names.sort_unstable();
            names.join(" ")
        };
        let scalars = functions.scalars.iter().map(|f| f.name()).collect();
        let aggregates = functions.aggregates.iter().map(|f| f.name()).collect();
        let windows = functions.windows.iter().map(|f| f.name()).collect();
        assert_eq!(sorted(scalars), sorted(asktab_sql::SCALARS.to_vec()));
        assert_eq!(sorted(aggregates), sorted(asktab_sql::AGGREGATES.to_vec()));
        assert_eq!(sorted(windows), sorted(asktab_sql::WINDOWS.to_vec()));
    }
}
