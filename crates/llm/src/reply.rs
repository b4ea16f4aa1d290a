//! What a model proposed, read from structured output or from the looser forms that models use.

use asktab_protocol::ChartKind;
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proposal {
    Query { sql: String, chart: Option<ChartKind> },
    Decline(String),
    Ask(String),
}

/// Every field is required, as the strict mode of OpenAI's format demands.
pub(crate) fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ["query", "ask", "decline"]},
            "sql": {"type": "string"},
            "chart": {"type": "string", "enum": ["auto", "bar", "line", "pie", "scatter"]},
            "message": {"type": "string"},
        },
        "required": ["action", "sql", "chart", "message"],
        "additionalProperties": false,
    })
}

/// The error says, for the person, what the reply was instead.
pub fn read_reply(reply: &str) -> Result<Proposal, &'static str> {
    let reply = after_thinking(reply);
    if reply.is_empty() || reply.starts_with("<think>") {
        return Err("The model's reply was empty.");
    }

    if let Some(proposal) = objects_in(reply).find_map(|object| from_object(&object)) {
        return Ok(proposal);
    }
    if reply.trim_start_matches("```json").trim_start().starts_with('{') {
        return Err("The model's reply was cut off, or held no query.");
    }
    let sql = fenced(reply).or(Some(reply).filter(|reply| reads_as_sql(reply)));
    let sql = sql.ok_or("The model answered in prose, with no complete query.")?;
    Ok(Proposal::Query { sql: sql.to_owned(), chart: None })
}

/// Some servers put the opening tag in the prompt, so only the closing one is sure to be there.
pub(crate) fn after_thinking(reply: &str) -> &str {
    reply.rsplit("</think>").next().unwrap_or(reply).trim()
}

/// The text under `name` in a reply's JSON object, unless it is empty.
pub fn read_field(reply: &str, name: &str) -> Option<String> {
    let text =
        objects_in(after_thinking(reply)).find_map(|it| Some(it[name].as_str()?.trim().to_owned()));
    text.filter(|it| !it.is_empty())
}

pub(crate) fn objects_in(reply: &str) -> impl Iterator<Item = Value> {
    reply.match_indices('{').take(20).filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>().next()?.ok()
    })
}

fn from_object(object: &Value) -> Option<Proposal> {
    let text = |field: &str| Some(object[field].as_str()?.trim()).filter(|text| !text.is_empty());
    let message = || Some(text("message")?.chars().take(600).collect::<String>());
    match (text("action").map(str::to_lowercase).as_deref(), text("sql").or(text("query"))) {
        (Some("decline"), _) => Some(Proposal::Decline(message().unwrap_or_default())),
        (Some("ask"), _) if message().is_some() => message().map(Proposal::Ask),
        (_, Some(sql)) => Some(Proposal::Query {
            sql: fenced(sql).unwrap_or(sql).to_owned(),
            chart: serde_json::from_value(object["chart"].clone()).ok(),
        }),
        _ => None,
    }
}

/// The last closed block that holds SQL: models often show a draft before their answer.
fn fenced(text: &str) -> Option<&str> {
    let pieces: Vec<&str> = text.split("```").collect();
    let blocks = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
    blocks.rev().find_map(|block| {
        let (tag, body) = block.split_once(char::is_whitespace)?;
        let is_tagged = tag.to_lowercase().contains("sql");
        let sql = if is_tagged { body.trim() } else { block.trim() };
        (is_tagged || reads_as_sql(sql)).then_some(sql)
    })
}

fn reads_as_sql(text: &str) -> bool {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| c.is_whitespace() || c == '(').collect();
    match words.first().copied() {
        Some("select") => true,
        Some("with") => words.contains(&"select"),
        // Passed on, so that the guard can say what it refuses.
        Some("drop" | "delete" | "insert" | "update" | "create" | "alter" | "copy" | "attach") => {
            true
        }
        _ => false,
    }
}
