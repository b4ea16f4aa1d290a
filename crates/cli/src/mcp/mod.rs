//! `asktab mcp`: tools for a desktop assistant, over the Model Context Protocol.

mod pages;
mod tools;

use std::io::Write;

use anyhow::{Context, Result};
use asktab_analyst::{Answer, Assisted, Options};
use asktab_llm::Level;
use futures::StreamExt;
use serde_json::json;

use self::pages::Pages;
use self::tools::Call;
use crate::arguments::Assisting;
use crate::commands::{analyst, opened};
use crate::http::Http;

/// How many answers a follow-up may build on.
const HISTORY: usize = 3;

/// Serves until the assistant closes standard input. Standard output carries the protocol alone.
pub async fn run(assisting: &Assisting) -> Result<()> {
    let (mut profile, files) = (assisting.profile.read()?, opened(&assisting.files)?);
    let reader = analyst::<Http>(&files, None, &profile, Options::default());
    profile.keep_masked(reader.mask_profile().await);
    let open = |path: &std::path::PathBuf| {
        let file = std::fs::File::options().create(true).append(true).open(path);
        file.with_context(|| path.display().to_string())
    };
    let mut ledger = assisting.ledger.as_ref().map(open).transpose()?;
    let (level, pages) = (Level::from(assisting.disclose), Pages::start()?);
    eprintln!(
        "The assistant sees: {}. All that it was told is at {}",
        level.id(),
        pages.ledger_url()
    );

    let (mut calls, server) = tools::serve()?;
    let mut history = Vec::<Answer>::new();
    while let Some((call, reply)) = calls.next().await {
        let analyst = analyst::<Http>(&files, None, &profile, Options::default());
        let show = |title: &str, Assisted { for_person, for_assistant }: &Assisted| {
            let link =
                format!("\nGive the person this link to see it: {}", pages.add(title, for_person));
            for_assistant.clone().map(|it| it.trim_end().to_owned() + &link)
        };
        let told = match &call {
            Call::DescribeTables(it) => {
                analyst.describe_for_assistant(level, &it.topic).await.map(Ok)
            }
            Call::RunSql(it) => {
                analyst.run_for_assistant(level, &it.sql).await.map(|done| show(&it.title, &done))
            }
            Call::Ask(it) => {
                let recent = Vec::from_iter(&history[history.len().saturating_sub(HISTORY)..]);
                let done = analyst.ask_for_assistant(level, &it.question, &recent).await;
                done.map(|done| {
                    let told = show(&it.question, &done);
                    history.push(done.for_person);
                    told
                })
            }
        };
        // The failure's own words may quote cells.
        let told = told.unwrap_or_else(|failure| {
            eprintln!("{}", failure.message);
            Err("The tables could not be read. Asktab's log says why.".to_owned())
        });
        let (Ok(text) | Err(text)) = &told;
        let entry = json!({"time": chrono::Local::now().to_rfc3339(), "level": level, "call": call, "reply": text});
        // What cannot be recorded is not told.
        if let Some(file) = &mut ledger {
            writeln!(file, "{entry}").context("The ledger could not be written")?;
        }
        pages.record(&entry);
        // An assistant that has given up on a call is no fault.
        reply.send(told).ok();
    }
    server.join().ok().context("The server stopped on an internal error")?
}
