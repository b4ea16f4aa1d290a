//! An engine for each page, as each has a worker of its own. Closing one stops its query.

use std::collections::VecDeque;
use std::io::{Read, Seek};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use asktab_engine::{Engine, Stop};
use asktab_protocol::{Failure, Request, Response};

use crate::files::caught;

/// A tab that is killed says no goodbye. Past this many, the one that has rested longest is closed.
const MOST_SESSIONS: usize = 8;

pub struct Session {
    name: String,
    engine: Mutex<Engine>,
    stop: Stop,
}

impl Session {
    pub fn answer(
        &self,
        request: Request,
        files: impl Iterator<Item = impl Read + Seek>,
        give_file: impl FnOnce(Vec<u8>),
    ) -> Result<Response, Failure> {
        caught(|| locked(&self.engine).answer(request, files, give_file))
    }
}

pub struct Sessions {
    served: Mutex<Engine>,
    open: Mutex<VecDeque<Arc<Session>>>,
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sessions {
    pub fn new(served: Engine) -> Self {
        Self { served: served.into(), open: Mutex::default() }
    }

    /// Only a first request opens one, since a later one counts on the tables that the page has added.
    pub fn get(&self, name: &str, is_first: bool) -> Option<Arc<Session>> {
        let mut open = locked(&self.open);
        let session = match open.iter().position(|it| it.name == name) {
            Some(at) => open.remove(at)?,
            None if is_first => {
                let engine = locked(&self.served).fork();
                Arc::new(Session {
                    name: name.to_owned(),
                    stop: engine.stop.clone(),
                    engine: engine.into(),
                })
            }
            None => return None,
        };
        if open.len() == MOST_SESSIONS {
            open.pop_front().inspect(|it| it.stop.raise());
        }
        open.push_back(session.clone());
        Some(session)
    }

    pub fn close(&self, name: &str) {
        let mut open = locked(&self.open);
        open.iter()
            .position(|it| it.name == name)
            .and_then(|at| open.remove(at))
            .inspect(|it| it.stop.raise());
    }

    pub fn close_all(&self) {
        locked(&self.open).drain(..).for_each(|it| it.stop.raise());
    }
}
