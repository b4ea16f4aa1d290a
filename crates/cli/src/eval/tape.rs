//! Records a model's replies, or plays them back in its place.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use asktab_llm::{Incoming, Outbound, Transport};
use chrono::NaiveDate;
use futures::{StreamExt, TryStreamExt, stream};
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
    reply: String,
}

type Replies = HashMap<(String, Option<String>), VecDeque<Recorded>>;

pub enum Tape {
    Off,
    Recording(NaiveDate, RefCell<File>),
    Playing(Option<NaiveDate>, RefCell<Replies>),
}

impl Tape {
    pub fn new(record: Option<&Path>, replay: Option<&Path>) -> Result<Self> {
        if let Some(path) = record {
            let file = File::create(path).with_context(|| path.display().to_string())?;
            return Ok(Self::Recording(chrono::Local::now().date_naive(), file.into()));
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
        Ok(Self::Playing(today, replies.into()))
    }

    pub fn today(&self, real: NaiveDate) -> NaiveDate {
        match self {
            Self::Recording(today, _) | Self::Playing(Some(today), _) => *today,
            _ => real,
        }
    }
}

impl Transport for &Tape {
    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        let (url, body) = (request.url().to_owned(), request.body().map(str::to_owned));
        let (recorded, retry_after) = match self {
            Tape::Off => return Http.send(request).await,
            Tape::Playing(_, replies) => {
                let next = replies.borrow_mut().get_mut(&(url, body)).and_then(VecDeque::pop_front);
                (next.ok_or("the recording has no reply to this request")?, Some("0".to_owned()))
            }
            Tape::Recording(today, file) => {
                let Incoming { status, retry_after, body: chunks } = Http.send(request).await?;
                let reply =
                    request.without_key(&String::from_utf8_lossy(&chunks.try_concat().await?));
                let recorded = Recorded { today: *today, url, request: body, status, reply };
                writeln!(file.borrow_mut(), "{}", serde_json::json!(recorded))
                    .map_err(|e| e.to_string())?;
                (recorded, retry_after)
            }
        };
        let body = stream::iter([Ok(recorded.reply.into_bytes())]).boxed_local();
        Ok(Incoming { status: recorded.status, retry_after, body })
    }

    async fn sleep(&self, duration: Duration) {
        Http.sleep(duration).await;
    }
}
