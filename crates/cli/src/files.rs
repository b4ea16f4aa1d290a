//! Files and servers as a [`Database`] in this process.

use std::cell::RefCell;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use asktab_analyst::{Answer, Database};
use asktab_engine::{Engine, Stop};
use asktab_protocol::{Catalog, Extension, Failure, FailureKind, Query, Request, Response, Row};

use crate::inputs::{Inputs, Origins};

pub struct Files(RefCell<Engine>, Origins);

impl Files {
    pub fn load(inputs: &Inputs) -> Result<Self> {
        // A reader of a binary format may panic on a damaged file.
        let (engine, origins) = catch_unwind(|| inputs.load())
            .ok()
            .context("A file is damaged, and could not be read.")??;
        Ok(Self(RefCell::new(engine), origins))
    }

    pub fn stop(&self) -> Stop {
        self.0.borrow().stop.clone()
    }

    pub fn into_engine(self) -> Engine {
        self.0.into_inner()
    }

    pub fn extended(&self, extension: &Extension) -> Result<Vec<u8>> {
        let file = self
            .1
            .get(&extension.table)
            .map(|(options, path)| anyhow::Ok((options.clone(), File::open(path)?)));
        Ok(self.0.borrow_mut().extend(extension, file.transpose()?)?)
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

    async fn request(&self, request: Request) -> Result<Response, Failure> {
        caught(|| self.0.borrow_mut().handle(&request))
    }
}

/// Tables are never changed in place, so they are whole after a panic in a query.
pub fn caught(work: impl FnOnce() -> Result<Response, Failure>) -> Result<Response, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Failure::new(FailureKind::Crashed, "The engine stopped on this query."))
    })
}
