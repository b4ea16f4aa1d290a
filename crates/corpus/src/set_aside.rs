//! Writes the worlds that calibrate as a question set, which `asktab eval` scores.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use asktab_parser::NONE;
use asktab_protocol::Row;
use asktab_query::{Request, Task};
use serde_json::json;

use crate::loaded::Loaded;
use crate::world::{self, Split};

pub fn write(out: &Path, files: &[PathBuf]) -> Result<()> {
    let mut lines = String::new();
    let worlds = files.iter().map(|it| world::read(it)).collect::<Result<Vec<_>>>()?.concat();
    for (number, world) in
        worlds.iter().filter(|it| Split::of(&it.title) == Split::Calibrate).enumerate()
    {
        let (mut loaded, mut names) = (Loaded::new(world, 0)?, Vec::new());
        std::fs::create_dir_all(out.join(number.to_string()))?;
        for (name, content) in &loaded.files {
            names.push(format!("{number}/{name}.csv"));
            std::fs::write(out.join(&names[names.len() - 1]), content)?;
        }
        let mut before = Vec::new();
        for pair in &world.pairs {
            let rows = if pair.request == NONE {
                Some(None)
            } else {
                rows(&pair.request, &mut loaded).map(Some)
            };
            for (nth, question) in pair.questions.iter().enumerate().filter(|_| rows.is_some()) {
                let category = match (question.is_follow_up, &rows) {
                    (_, Some(None)) => "unanswerable",
                    (true, _) => "follow-up",
                    (false, _) => "question",
                };
                // People seldom start a new conversation for a new subject.
                let unrelated = usize::from(pair.line % 2 == 0).min(before.len());
                let case = json!({
                    "id": format!("{number}-{}-{nth}", pair.line),
                    "lang": question.language,
                    "category": category,
                    "files": names,
                    "question": question.text,
                    "after": if question.is_follow_up { &before[..] } else { &before[..unrelated] },
                    "rows": rows,
                });
                writeln!(lines, "{case}")?;
            }
            if let Some(first) = pair.questions.first() {
                before.retain(|_| first.is_follow_up);
                before.push(&first.text);
            }
        }
    }
    Ok(std::fs::write(out.join("set.jsonl"), lines)?)
}

/// `None` where many a wrong query would give them too: nothing, a blank or a zero.
fn rows(request: &str, loaded: &mut Loaded) -> Option<Vec<Row>> {
    let request = request.parse::<Request>().ok().filter(|it| it.task == Task::Answer)?;
    let result = loaded.run(&request).ok()??;
    let is_telling =
        result.head.iter().flatten().any(|it| !["", "0"].contains(&it.to_string().as_str()));
    (is_telling && result.is_complete()).then_some(result.head)
}
