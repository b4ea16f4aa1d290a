//! Files on disk as a [`Database`] in this process.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result};
use asktab_analyst::{Answer, Database};
use asktab_engine::Engine;
use asktab_protocol::{Catalog, Failure, FailureKind, Query, Request, Response, Row, table_name};

pub struct Files(RefCell<Engine>);

impl Files {
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut engine = Engine::default();
        let mut seen = HashSet::new();
        for path in paths.iter().filter(|path| seen.insert(*path)) {
            let taken = engine.catalog().tables.iter().map(|table| table.name.as_str());
            let name = table_name(&path.file_name().unwrap_or_default().to_string_lossy(), taken);
            let load = |file| Ok(engine.load(&name, file)?);
            let loaded: Result<_> = File::open(path).map_err(Into::into).and_then(load);
            loaded.with_context(|| path.display().to_string())?;
        }
        Ok(Self(RefCell::new(engine)))
    }

    /// Every row of an answer, past its head too.
    pub async fn rows(&self, answer: &Answer) -> Result<Vec<Row>, Failure> {
        match &answer.result {
            None => Ok(Vec::new()),
            Some(result) if result.is_complete() => Ok(result.head.clone()),
            Some(result) => match self.window(result.id, 0, result.row_count).await {
                // The checks of an answer run queries too, which can push its rows out.
                Err(failure) if failure.kind == FailureKind::Expired => {
                    let again = self.run(Query::new(&result.sql)).await?;
                    self.window(again.id, 0, again.row_count).await
                }
                rows => rows,
            },
        }
    }
}

impl Database for Files {
    fn catalog(&self) -> Catalog {
        self.0.borrow().catalog().clone()
    }

    /// Tables are never changed in place, so they are whole after a panic in a query.
    async fn request(&self, request: Request) -> Result<Response, Failure> {
        catch_unwind(AssertUnwindSafe(|| self.0.borrow_mut().handle(&request))).unwrap_or_else(
            |_| Err(Failure::new(FailureKind::Crashed, "The engine stopped on this query.")),
        )
    }
}
