//! What each command does.

use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result};
use asktab_analyst::{
    Analyst, Answer, Database, Depth, MOST_TABLES, Options, Profile, Status, descriptions,
};
use asktab_llm::{Client, HostPolicy, Transport};
use asktab_protocol::{Language, Table};
use serde_json::json;

use crate::arguments::{Arguments, Command, ModelChoice};
use crate::files::Files;
use crate::http::Http;
use crate::inputs::Inputs;
use crate::interrupt::on_interrupt;
use crate::printout::Printout;

pub fn analyst<'a, T: Transport>(
    database: &'a Files,
    model: Option<&'a Client<T>>,
    profile: &'a Profile,
    options: Options,
) -> Analyst<'a, Files, T> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Analyst {
        database,
        model,
        parser: crate::parser::Trained::unless_off(),
        profile,
        options,
        today: chrono::Local::now().date_naive(),
        clock: &|| START.elapsed().as_secs_f64() * 1e3,
        on_progress: &|_, _| {},
        on_step: &|_| {},
        is_stopped: &|| false,
    }
}

pub fn client<T: Transport>(choice: &ModelChoice, transport: T) -> Result<Option<Client<T>>> {
    Ok(choice.settings()?.map(|settings| Client::new(settings, HostPolicy::default(), transport)))
}

/// Loads the tables, and has Ctrl-C stop a query that runs outside this process.
pub fn opened(inputs: &Inputs) -> Result<Files> {
    let files = Files::load(inputs)?;
    if files.catalog().tables.iter().any(Table::is_outside) {
        let stop = files.stop();
        on_interrupt(move || stop.raise())?;
    }
    Ok(files)
}

pub async fn run(arguments: Arguments) -> Result<Printout> {
    match arguments.command {
        Command::Ask { files, question, trace, today, answering } => {
            let (mut profile, model) = (answering.profile.read()?, client(&answering.model, Http)?);
            let files = opened(&files)?;
            if model.is_some() {
                // One of the questions may change a table.
                let reader = analyst(&files, model.as_ref(), &profile, answering.options());
                profile.keep_masked(reader.mask_profile().await);
            }
            let mut answers: Vec<Answer> = Vec::new();
            for question in &question {
                let mut analyst = analyst(&files, model.as_ref(), &profile, answering.options());
                analyst.today = today.today.unwrap_or(analyst.today);
                let answer = analyst.ask(question, &answers.iter().collect::<Vec<_>>()).await;
                answer.definition.iter().for_each(|it| profile.learn(it, &files.catalog()));
                answers.push(answer);
            }
            let mut answer = answers.pop().context("No question was given")?;
            let catalog = files.catalog();
            answer.notes.extend(profile.problems(&catalog));
            for table in catalog.tables.iter().filter(|_| answer.status == Status::Declined) {
                let offer = profile.offer(table).map(|(name, _)| name);
                answer.notes.extend(offer.map(|it| {
                    format!("{} fits --profile {it}, which adds words and measures.", table.name)
                }));
            }
            if let Some(path) = trace {
                std::fs::write(&path, answer.trace_lines())
                    .with_context(|| path.display().to_string())?;
            }
            answered(&files, answer, answering.options().depth == Depth::Deep).await
        }
        Command::Query { files, query, today, profile } => {
            let (profile, files) = (profile.read()?, opened(&files)?);
            let mut analyst = analyst::<Http>(&files, None, &profile, Options::default());
            analyst.today = today.today.unwrap_or(analyst.today);
            let mut answer = analyst.run_query(&query, Language::English).await;
            answer.notes.extend(profile.problems(&files.catalog()));
            let fields = json!({"source": "query"});
            Ok(answered(&files, answer, false).await?.with_fields(fields))
        }
        Command::Sql { files, query } => {
            let (files, profile) = (opened(&files)?, Profile::default());
            let analyst = analyst::<Http>(&files, None, &profile, Options::default());
            answered(&files, analyst.run_sql(&query, Language::English).await, false).await
        }
        Command::Inspect { files } => {
            let files = opened(&files)?;
            let (names, mut found) =
                (Vec::from_iter(files.catalog().names().map(str::to_owned)), Vec::new());
            // Of a large schema, only what the server says of it is shown.
            if files.catalog().tables.iter().filter(|it| it.is_outside()).count() <= MOST_TABLES {
                files.profile(&names).await?;
            }
            let profile = Profile::default();
            let analyst = analyst::<Http>(&files, None, &profile, Options::default());
            for table in files.catalog().tables {
                let mut problems = files.problems(&table.name).await?;
                problems.extend(analyst.link_remarks(&table.name, Language::English).await);
                found.push((problems, descriptions(&files, &table).await?));
            }
            Ok(Printout::tables(&files.catalog(), found))
        }
        Command::Report(reporting) => crate::reporting::run(&reporting).await,
        Command::Features(asked) => crate::features::run(&asked).await,
        Command::Serve(serving) => crate::serve::run(&serving, arguments.json),
        Command::Mcp(assisting) => crate::mcp::run(&assisting).await.map(|()| Printout::nothing()),
        Command::Eval(evaluation) => crate::eval::run(&evaluation).await,
        Command::Models(choice) => models(&choice).await,
    }
}

async fn answered(files: &Files, answer: Answer, is_deep: bool) -> Result<Printout> {
    let rows = files.rows(&answer).await?;
    let mut catalog = files.catalog();
    // A server may have hundreds of tables, and the notes on those that were not read change nothing.
    let sql = answer.result.as_ref().map(|it| &it.sql).or(answer.draft.as_ref());
    let is_read = |it: &Table| {
        sql.is_none_or(|sql| {
            sql.contains(&asktab_sql::quote_name(&it.name)) || sql.contains(&it.name)
        })
    };
    catalog.tables.retain(|it| !it.is_outside() || is_read(it));
    Ok(Printout::answer(answer, rows, is_deep).with_reading_notes(&catalog))
}

async fn models(choice: &ModelChoice) -> Result<Printout> {
    let client = client(choice, Http)?.context("Choose a provider with --provider")?;
    let name = &client.settings().model;
    if name.is_empty() {
        let models = client.models().await?;
        return Ok(Printout::plain(models.join("\n"), json!({"models": models})));
    }
    let level = client.test().await?.level;
    let text = format!("{name} answers. It will be shown: {}.", level.id());
    Ok(Printout::plain(text, json!({"disclose": level})))
}
