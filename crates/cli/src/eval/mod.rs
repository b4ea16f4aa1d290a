//! `asktab eval`: scores a question set.

mod case;
mod converted;
mod matching;
mod summary;
mod tape;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use asktab_analyst::{Analyst, Answer, Database, Source, Status, Way};
use asktab_llm::Transport;
use asktab_protocol::{Language, Query};
use asktab_query::{Request, Task};
use indicatif::ProgressBar;
use serde_json::json;
use sha2::{Digest, Sha256};

use self::case::{Case, Expected};
use self::summary::{Outcome, Reading, Verdict};
use self::tape::Tape;
use crate::arguments::Evaluation;
use crate::commands::{analyst, client};
use crate::files::Files;
use crate::printout::Printout;

pub async fn run(evaluation: &Evaluation) -> Result<Printout> {
    let Evaluation { set, answering, .. } = evaluation;
    let text = std::fs::read_to_string(set).with_context(|| set.display().to_string())?;
    let cases = case::read(&text).with_context(|| set.display().to_string())?;
    let folder = set.parent().unwrap_or(Path::new(""));
    // Found now, a missing file costs no model requests.
    for case in &cases {
        for path in case.files.iter().map(|file| folder.join(file)) {
            path.metadata().with_context(|| format!("case {}: {}", case.id, path.display()))?;
        }
    }
    let today = evaluation.today.unwrap_or_else(|| chrono::Local::now().date_naive());
    let tape = Tape::new(evaluation.record.as_deref(), evaluation.replay.as_deref(), today)?;
    let today = tape.today(today);
    let (profile, model) = (answering.profile.read()?, client(&answering.model, &tape)?);
    let level = match &model {
        Some(model) => Some(model.reach().await?.level),
        None => None,
    };
    if let Some(folder) = &evaluation.out {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }

    let progress = ProgressBar::new(cases.len() as u64 * u64::from(evaluation.repeat));
    let mut outcomes = Vec::new();
    // An earlier question may change a table.
    for same_files in
        cases.chunk_by(|a, b| a.files == b.files && a.after.is_empty() && b.after.is_empty())
    {
        let paths: Vec<PathBuf> =
            same_files[0].files.iter().map(|file| folder.join(file)).collect();
        let files =
            Files::load(&paths.into()).with_context(|| format!("case {}", same_files[0].id))?;
        let mut analyst = analyst(&files, model.as_ref(), &profile, answering.options());
        analyst.today = today;
        for case in same_files {
            for run in 1..=evaluation.repeat {
                let outcome = score(case, run, &analyst, evaluation).await;
                outcomes.push(outcome.with_context(|| format!("case {}", case.id))?);
                progress.inc(1);
            }
        }
    }
    progress.finish_and_clear();

    let settings = model.as_ref().map(|model| model.settings());
    let hash: String = Sha256::digest(&text).iter().map(|byte| format!("{byte:02x}")).collect();
    let manifest = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "commit": option_env!("ASKTAB_COMMIT"),
        "finished": chrono::Utc::now().to_rfc3339(),
        "today": today.to_string(),
        "set": set.file_name().map(|name| name.to_string_lossy()),
        "set_sha256": hash,
        "provider": settings.map_or("none", |it| it.provider.id()),
        "endpoint": settings.map(|it| it.endpoint.to_string()),
        "model": settings.map(|it| &it.model),
        "context_tokens": settings.map(|it| it.context()),
        "disclose": level,
        "options": answering.options(),
        "repeat": evaluation.repeat,
        "reference_sql": evaluation.reference_sql,
        "reference_query": evaluation.reference_query,
        "replayed": evaluation.replay.is_some(),
    });
    if let Some(folder) = &evaluation.out {
        let lines: String =
            outcomes.iter().map(|outcome| format!("{}\n", json!(outcome))).collect();
        std::fs::write(folder.join("manifest.json"), format!("{manifest:#}\n"))?;
        std::fs::write(folder.join("cases.jsonl"), lines)?;
    }
    Ok(summary::report(&outcomes, manifest, tape.finish()?))
}

async fn score<T: Transport>(
    case: &Case,
    run: u32,
    analyst: &Analyst<'_, Files, T>,
    evaluation: &Evaluation,
) -> Result<Outcome> {
    let files = analyst.database;
    let runs_reference = evaluation.reference_sql || evaluation.reference_query;
    let answer = match (&case.sql, runs_reference) {
        (Some(sql), true)
            if evaluation.reference_query
                && let Expected::Rows(rows) = case.expected()? =>
        {
            converted::answer(sql, rows, analyst).await?
        }
        (Some(sql), true) => analyst.run_sql(sql, Language::English).await,
        (None, true) => bail!("it has no reference SQL"),
        (_, false) => {
            let mut earlier = Vec::new();
            for question in &case.after {
                earlier.push(analyst.ask(question, &Vec::from_iter(&earlier)).await);
            }
            analyst.ask(&case.question, &Vec::from_iter(&earlier)).await
        }
    };
    let is_routed =
        case.route.map(|way| answer.route.as_ref().map_or(Way::Sql, |it| it.way) == way);
    let cited = || {
        answer
            .citations
            .iter()
            .take(5)
            .flat_map(|it| it.passage.heading.iter().chain([&it.passage.text]))
    };
    let is_cited = case.passage.as_ref().map(|words| cited().any(|it| it.contains(words)));
    ensure!(
        !(runs_reference && matches!(case.expected()?, Expected::Query(_))),
        "it has no rows to compare its SQL with"
    );
    let is_right =
        is_routed != Some(false) && is_cited != Some(false) && meets(&answer, case, files).await?;
    let mut readings = Vec::new();
    // Only the written cases show them, and each costs a query.
    for weighed in answer.readings().into_iter().filter(|_| evaluation.out.is_some()) {
        let shows_rows = |it: Request| matches!(it.task, Task::Answer | Task::Chart(_));
        if weighed.request.parse().is_ok_and(shows_rows) {
            let own = analyst.run_query(&weighed.request, Language::English).await;
            readings.push(Reading { is_right: meets(&own, case, files).await?, weighed });
        }
    }
    Ok(Outcome {
        id: case.id.clone(),
        lang: case.lang.clone(),
        category: case.category.clone(),
        run,
        verdict: match (is_right, answer.status) {
            (true, _) => Verdict::Right,
            (false, Status::Answered) => Verdict::Wrong,
            (false, _) => Verdict::Unanswered,
        },
        is_routed,
        is_cited,
        status: answer.status,
        by_model: matches!(answer.source, Some(Source::Model(_))),
        attempts: answer.attempts(),
        millis: answer.millis,
        question: case.question.clone(),
        sql: answer.result.map(|result| result.sql),
        query: answer.reading.filter(|_| evaluation.reference_query),
        text: answer.text,
        readings,
    })
}

async fn meets(answer: &Answer, case: &Case, files: &Files) -> Result<bool> {
    let rows = files.rows(answer).await?;
    let holds = if case.ordered { matching::holds_in_order } else { matching::holds };
    Ok(match case.expected()? {
        Expected::Route => true,
        Expected::Decline => matches!(answer.status, Status::Declined | Status::Clarify),
        _ if answer.status != Status::Answered => false,
        Expected::Rows(expected) => holds(&rows, expected),
        Expected::Query(sql) => {
            let result = files.run(Query::new(sql)).await.context("its reference SQL fails")?;
            let reference = Answer { result: Some(result), ..Answer::default() };
            holds(&rows, &files.rows(&reference).await?)
        }
        Expected::Chart(chart) => {
            let sql = answer.result.as_ref().map_or("", |result| &result.sql);
            json!(answer.chart)["kind"] == chart.kind.as_str()
                && chart.fields.iter().all(|field| sql.contains(&asktab_sql::quote_name(field)))
        }
    })
}
