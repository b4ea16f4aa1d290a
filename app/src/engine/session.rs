//! A worker that one edit of the tables, or one restart, has to itself.

use asktab_protocol::{Catalog, Failure, FailureKind, Request, Response};
use asktab_workspace::{FileId, Loader};

use super::missing_file;
use super::process::Process;
use crate::files::Files;

pub struct Session<'a> {
    /// The crash, once there has been one.
    pub process: Result<Process, Failure>,
    pub catalog: Catalog,
    pub files: &'a Files,
    pub on_progress: &'a dyn Fn(f64),
}

impl Loader for Session<'_> {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    async fn send(&mut self, request: Request, files: &[FileId]) -> Result<Response, Failure> {
        let process = self.process.as_mut().map_err(|crash| crash.clone())?;
        let files = files.iter().map(|id| self.files.get(id).ok_or_else(missing_file));
        let outcome =
            process.call(request, &files.collect::<Result<Vec<_>, _>>()?, self.on_progress).await;
        match &outcome {
            Ok(Response::Catalog(catalog)) => self.catalog.clone_from(catalog),
            Err(crash) if crash.kind == FailureKind::Crashed => self.process = Err(crash.clone()),
            _ => {}
        }
        outcome
    }
}
