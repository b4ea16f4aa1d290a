//! Records a model's replies, or plays them back in its place.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use asktab_llm::{Incoming, Outbound, Transport};
use chrono::NaiveDate;
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use crate::http::Http;

/// One line of a recording. It holds no header, and so no key.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    /// Prompts name the date, so a replay must take place on the same one.
    today: NaiveDate,
    url: String,
    request: Option<String>,
    status: u16,
    retry_after: Option<String>,
    reply: String,
}

type Replies = HashMap<(String, Option<String>), VecDeque<Recorded>>;

pub enum Tape {
    Off,
    Recording(NaiveDate, Rc<Reel>),
    Playing { today: Option<NaiveDate>, replies: RefCell<Replies>, missing: Cell<usize> },
}

pub struct Reel {
    file: File,
    failure: RefCell<Option<std::io::Error>>,
}

/// A reply on its way through. It is written when its reader lets go, whole or not.
struct Take {
    reel: Rc<Reel>,
    request: Outbound,
    line: Recorded,
    bytes: Vec<u8>,
}

impl Take {
    fn keep(&mut self, chunk: &Result<Vec<u8>, String>) {
        self.bytes.extend(chunk.iter().flatten());
    }
}

impl Drop for Take {
    fn drop(&mut self) {
        self.line.reply = self.request.without_key(&String::from_utf8_lossy(&self.bytes));
        let line = format!("{}\n", serde_json::json!(self.line));
        if let Err(error) = (&self.reel.file).write_all(line.as_bytes()) {
            self.reel.failure.replace(Some(error));
        }
    }
}

impl Tape {
    pub fn new(record: Option<&Path>, replay: Option<&Path>, today: NaiveDate) -> Result<Self> {
        if let Some(path) = record {
            let file = File::create(path).with_context(|| path.display().to_string())?;
            let reel = Reel { file, failure: RefCell::default() };
            return Ok(Self::Recording(today, reel.into()));
        }
        let Some(path) = replay else { return Ok(Self::Off) };
        let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let (mut today, mut replies) = (None, Replies::new());
        for line in text.lines() {
            let it: Recorded =
                serde_json::from_str(line).with_context(|| path.display().to_string())?;
            today = Some(it.today);
            replies.entry((it.url.clone(), it.request.clone())).or_default().push_back(it);
        }
        Ok(Self::Playing { today, replies: replies.into(), missing: 0.into() })
    }

    pub fn today(&self, real: NaiveDate) -> NaiveDate {
        match self {
            Self::Recording(today, _) | Self::Playing { today: Some(today), .. } => *today,
            _ => real,
        }
    }

    /// Gives a warning where the run was not the one recorded.
    pub fn finish(&self) -> Result<Option<String>> {
        match self {
            Self::Recording(_, reel) if let Some(error) = reel.failure.take() => {
                bail!("The recording could not be written: {error}")
            }
            Self::Playing { missing, .. } if missing.get() > 0 => Ok(Some(format!(
                "The recording has no reply to {} of the requests: the set, the files or the \
                 options differ from those recorded.",
                missing.get()
            ))),
            _ => Ok(None),
        }
    }
}

impl Transport for &Tape {
    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        let (url, body) = (request.url().to_owned(), request.body().map(str::to_owned));
        match self {
            Tape::Off => Http.send(request).await,
            Tape::Playing { replies, missing, .. } => {
                let next = replies.borrow_mut().get_mut(&(url, body)).and_then(VecDeque::pop_front);
                missing.set(missing.get() + usize::from(next.is_none()));
                let Recorded { status, retry_after, reply, .. } =
                    next.ok_or("the recording has no reply to this request")?;
                let body = stream::iter([Ok(reply.into_bytes())]).boxed_local();
                Ok(Incoming { status, retry_after, body })
            }
            Tape::Recording(today, reel) => {
                let incoming = Http.send(request).await?;
                let line = Recorded {
                    today: *today,
                    url,
                    request: body,
                    status: incoming.status,
                    retry_after: incoming.retry_after.clone(),
                    reply: String::new(),
                };
                let mut take =
                    Take { reel: reel.clone(), request: request.clone(), line, bytes: Vec::new() };
                let body = incoming.body.inspect(move |chunk| take.keep(chunk)).boxed_local();
                Ok(Incoming { body, ..incoming })
            }
        }
    }

    /// A recorded reply is ready at once, so a replay has nothing to wait for.
    async fn sleep(&self, duration: Duration) {
        if !matches!(self, Tape::Playing { .. }) {
            Http.sleep(duration).await;
        }
    }
}
