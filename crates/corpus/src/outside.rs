//! Examples from question sets, whose SQL is converted to the query language.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use asktab_parser::{Tables, Unlabelled, tokens_of};
use asktab_protocol::{Likeness, ValueMatch};
use asktab_query::{Fidelity, Request, from_sql};
use asktab_resolver::semantic_model;
use serde::Deserialize;

use crate::examples::{Origin, Writer, standard};
use crate::loaded::{Loaded, TODAY, matches};
use crate::world::seeded;

const UNRELATED: f32 = 0.15;
const MOST_MISSING_CELLS: usize = 4;

#[derive(Deserialize)]
struct Case {
    lang: String,
    files: Vec<String>,
    question: String,
    /// None for a question that has no answer.
    sql: Option<String>,
    #[serde(default)]
    after: Vec<String>,
}

pub fn add(set: &Path, writer: &mut Writer) -> Result<()> {
    let mut databases = BTreeMap::<_, Vec<Case>>::new();
    for line in std::fs::read_to_string(set)?.lines() {
        let case: Case = serde_json::from_str(line)?;
        databases.entry(case.files.clone()).or_default().push(case);
    }
    for (files, cases) in &databases {
        let read = |file: &String| {
            let path = set.with_file_name(file);
            let name = path.file_stem().context("it is no file")?.to_string_lossy().into_owned();
            Ok((name, std::fs::read(&path)?))
        };
        match files.iter().map(read).collect::<Result<_>>().and_then(Loaded::of_files) {
            Ok(loaded) => add_database(&files[0], loaded, cases, writer)?,
            Err(_) => cases.iter().for_each(|_| writer.count("tables not read")),
        }
    }
    Ok(())
}

fn add_database(name: &str, loaded: Loaded, cases: &[Case], writer: &mut Writer) -> Result<()> {
    let Loaded { mut engine, mut catalog, mut model, .. } = loaded;
    let mut requests = Vec::new();
    for case in cases {
        let converted =
            case.sql.as_ref().and_then(|it| from_sql(it, &model, Fidelity::Natural).ok());
        // Tables that are cut short hide some of their links.
        model.links.extend(converted.iter().flat_map(|it| it.links.clone()));
        requests.push(converted.map(|it| standard(Request::from(it.query))));
    }
    catalog.links = model.links;
    let (model, mut random) = (semantic_model(&catalog), seeded(name));
    let tables = Tables::new(&catalog, &model, TODAY);
    for (at, (case, request)) in cases.iter().zip(&requests).enumerate() {
        let last = match case.after.last() {
            Some(earlier) => cases[..at].iter().rposition(|it| it.question == *earlier),
            None => Some(random.rand_range(0..cases.len() as u32) as usize)
                .filter(|it| requests[*it] != *request && random.rand_float() < UNRELATED),
        };
        let last = last.and_then(|it| requests[it].as_ref());
        let Some(request) = request.as_ref().filter(|_| last.is_some() || case.after.is_empty())
        else {
            writer.count("not converted");
            continue;
        };
        let mut found = matches(&mut engine, &case.question);
        for _ in 0..MOST_MISSING_CELLS {
            let input = tables.input(&case.question, &found, last);
            match tokens_of(request, &tables, &input) {
                Ok(tokens) => {
                    let origin = Origin { world: name, pair: at.to_string(), language: &case.lang };
                    writer.add(&origin, &tables, &input, &tokens)?;
                }
                // They also lack some cells, which the whole table's index would have found.
                Err(Unlabelled::Cell(column, value))
                    if let Some(start) = case.question.find(&value) =>
                {
                    let span = start..start + value.len();
                    found.push(ValueMatch { span, column, value, likeness: Likeness::Exact });
                    continue;
                }
                Err(Unlabelled::Name(_)) => writer.count("names no column"),
                Err(_) => writer.count("cell not found"),
            }
            break;
        }
    }
    Ok(())
}
