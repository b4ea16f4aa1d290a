//! Reads the corpus's files, whose format is in `training/corpus/README.md`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use oorandom::Rand32;
use serde::Serialize;

const LANGUAGES: [&str; 5] = ["en", "ru", "kk", "id", "zh"];

#[derive(Debug, Clone, Default)]
pub struct World {
    pub title: String,
    pub line: usize,
    pub tables: Vec<TableSpec>,
    pub pairs: Vec<Pair>,
}

#[derive(Debug, Clone)]
pub struct TableSpec {
    pub name: String,
    pub columns: Vec<ColumnSpec>,
}

#[derive(Debug, Clone)]
pub struct ColumnSpec {
    /// The one that requests use, and then the others.
    pub headers: Vec<String>,
    pub kind: String,
    pub has_blanks: bool,
    pub values: String,
}

/// A request, with the questions that ask for it.
#[derive(Debug, Clone, Default)]
pub struct Pair {
    pub line: usize,
    pub questions: Vec<Question>,
    pub request: String,
}

#[derive(Debug, Clone)]
pub struct Question {
    pub language: String,
    pub text: String,
    pub is_follow_up: bool,
}

/// Whole worlds are set aside, so that what is measured on them holds for new tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Train,
    Stop,
    Calibrate,
}

pub fn seeded(name: &str) -> Rand32 {
    Rand32::new(
        name.bytes().fold(0, |hash: u64, it| hash.wrapping_mul(131).wrapping_add(it.into())),
    )
}

impl Split {
    pub fn of(title: &str) -> Self {
        match seeded(title).rand_range(0..100) {
            0..2 => Self::Stop,
            2..7 => Self::Calibrate,
            _ => Self::Train,
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<World>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let (mut worlds, mut questions) = (Vec::<World>::new(), Vec::new());
    for (line, text) in (1..).zip(text.lines().map(str::trim)).filter(|it| !it.1.is_empty()) {
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        let bad =
            || anyhow!("{}:{line}: this is no table, column, question or request", path.display());
        // A header may start with any word, so a column is known by the other headers.
        let column = column(text);
        if first == "#" && column.is_none() {
            worlds.push(World { title: rest.to_owned(), line, ..World::default() });
            continue;
        }
        let (world, language) = (worlds.last_mut().ok_or_else(bad)?, first.trim_start_matches('+'));
        if let Some(column) = column {
            world.tables.last_mut().ok_or_else(bad)?.columns.push(column);
        } else if first == "table" {
            world.tables.push(TableSpec { name: rest.to_owned(), columns: Vec::new() });
        } else if first == "=" {
            let questions = std::mem::take(&mut questions);
            world.pairs.push(Pair { line, questions, request: rest.to_owned() });
        } else if LANGUAGES.contains(&language) {
            let is_follow_up = first.starts_with('+');
            questions.push(Question { language: language.into(), text: rest.into(), is_follow_up });
        } else {
            return Err(bad());
        }
    }
    Ok(worlds)
}

fn column(line: &str) -> Option<ColumnSpec> {
    let (headers, spec) = line.split_once(": ").filter(|it| it.0.contains(" ~ "))?;
    let (kind, values) = spec.split_once(' ').unwrap_or((spec, ""));
    Some(ColumnSpec {
        headers: headers.split(" ~ ").map(|it| it.trim().to_owned()).collect(),
        kind: kind.trim_end_matches('?').to_owned(),
        has_blanks: kind.ends_with('?'),
        values: values.trim().to_owned(),
    })
}
