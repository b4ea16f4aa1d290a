//! `asktab features`.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use asktab_analyst::{
    Analyst, AsOf, Database, FeatureSearch, Options, Profile, Status, descriptions,
};
use asktab_protocol::{Catalog, Language, Table};
use indicatif::ProgressBar;
use serde_json::json;
use signal_hook::consts::SIGINT;

use crate::arguments::Predicting;
use crate::commands::{analyst, client};
use crate::files::Files;
use crate::http::Http;
use crate::printout::Printout;

pub async fn run(asked: &Predicting) -> Result<Printout> {
    let (mut profile, model) = (asked.profile.read()?, client(&asked.model, Http)?);
    let files = Files::load(&asked.files)?;
    let wanted = wanted(asked, &files.catalog())?;
    for name in ["train.csv", "test.csv"] {
        let path = asked.out.join(name);
        ensure!(
            !asked.files.holds(&path),
            "{} is one of the files that are read. Choose another folder with --out",
            path.display()
        );
    }
    if asked.use_readme {
        describe(&files, &mut profile).await?;
    }
    // The first Ctrl-C keeps the best so far, and the second ends the program.
    let stop = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, stop.clone())?;
    signal_hook::flag::register(SIGINT, stop.clone())?;
    let bar = if std::io::stderr().is_terminal() {
        ProgressBar::new_spinner()
    } else {
        ProgressBar::hidden()
    };
    let analyst = Analyst {
        is_stopped: &|| stop.load(Ordering::Relaxed),
        on_progress: &|stage, text| {
            bar.set_message(format!(
                "{}. {}",
                stage.label(),
                text.lines().next().unwrap_or_default()
            ))
        },
        ..analyst(&files, model.as_ref(), &profile, Options::default())
    };
    let mut answer = analyst.features(&wanted, asked.language.unwrap_or(Language::English)).await;
    bar.finish_and_clear();

    let mut written = Vec::new();
    if answer.features.as_ref().is_some_and(|it| it.found.is_empty()) {
        answer.status = Status::Declined;
    }
    for (name, extension) in
        answer.features.iter().filter(|it| !it.found.is_empty()).flat_map(|it| it.files())
    {
        let (path, bytes) = (asked.out.join(name), files.extended(extension)?);
        std::fs::create_dir_all(&asked.out)
            .and_then(|()| std::fs::write(&path, bytes))
            .with_context(|| path.display().to_string())?;
        written.push(path.display().to_string());
    }
    answer.notes.extend(profile.problems(&files.catalog()));
    answer.notes.extend((!written.is_empty()).then(|| format!("Written: {}", written.join(", "))));
    let rows = files.rows(&answer).await?;
    Ok(Printout::answer(answer, rows, false)
        .with_fields(json!({"files": written}))
        .with_reading_notes(&files.catalog()))
}

fn wanted(asked: &Predicting, catalog: &Catalog) -> Result<FeatureSearch> {
    let target = |table: &Table| {
        table
            .columns
            .iter()
            .map(|it| &it.name)
            .find(|it| it.to_lowercase() == asked.target.trim().to_lowercase())
            .cloned()
    };
    let is_named = |table: &Table, word| table.name.to_lowercase().contains(word);
    let holders = catalog.tables.iter().filter(|it| target(it).is_some());
    let likeliest = holders.min_by_key(|it| (!is_named(it, "train"), is_named(it, "test")));
    let train = match &asked.train {
        Some(name) => {
            catalog.table(name).with_context(|| format!("There is no table named \"{name}\""))?
        }
        None => likeliest
            .with_context(|| format!("No table has the target column \"{}\"", asked.target))?,
    };
    let plain = FeatureSearch::new(&train.name, &target(train).unwrap_or(asked.target.clone()));
    Ok(FeatureSearch {
        test: asked.test.clone().or(plain.likely_test(catalog).map(str::to_owned)),
        as_of: if asked.all_events {
            AsOf::Never
        } else {
            asked.as_of.clone().map_or(AsOf::Found, AsOf::Column)
        },
        excluded: asked.exclude.clone(),
        keeps_leaks: asked.keep_leaks,
        budget: Duration::from_secs(asked.budget.into()),
        ..plain
    })
}

async fn describe(files: &Files, profile: &mut Profile) -> Result<()> {
    for table in files.catalog().tables {
        let mut words = profile.words_for(&table).unwrap_or_default();
        for (column, text) in
            descriptions(files, &table).await?.into_iter().flat_map(|it| it.columns)
        {
            words.columns.entry(column).or_default().description.get_or_insert(text);
        }
        profile.teach(table.name, words);
    }
    Ok(())
}
