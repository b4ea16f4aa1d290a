//! The one place that decides what a model sees. A [`Prompt`] can be made nowhere else, and a
//! request's body can be made from nothing else.

mod binding;
mod feedback;
mod prompt;
mod relevance;
mod schema;

use std::collections::HashMap;

use asktab_protocol::{Catalog, Failure, Query, Request, Response, Row, Value};
use asktab_sql::quote_name;

use self::binding::Bindings;
pub use self::feedback::Feedback;
pub use self::prompt::Prompt;
pub(crate) use self::prompt::REPLY_TOKENS;
use self::prompt::{INSTRUCTIONS, tokens};
use crate::Level;

const SAMPLE_ROWS: usize = 3;
const EXAMPLES: usize = 3;
const EARLIER_TURNS: usize = 3;

/// A question with the SQL that answered it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub question: String,
    pub sql: String,
}

/// All that is known, cells included. [`disclose`] picks from it.
pub struct Material<'a> {
    pub question: &'a str,
    pub catalog: &'a Catalog,
    /// The conversation so far, oldest first.
    pub history: &'a [Exchange],
    /// Answers that the person has confirmed.
    pub examples: &'a [Exchange],
    /// As an ISO date.
    pub today: &'a str,
    pub context_tokens: usize,
}

/// What a model is told about one question, and the values that were kept from it.
pub struct Briefing {
    opening: Prompt,
    level: Level,
    catalog: Catalog,
    parameters: Vec<Value>,
    left_out: usize,
}

impl Briefing {
    pub fn opening(&self) -> Prompt {
        self.opening.clone()
    }

    /// The values of `$1`, `$2` and so on, which stay in the tab.
    pub fn parameters(&self) -> &[Value] {
        &self.parameters
    }

    /// Puts the values back into a model's prose, for the person to read.
    pub fn fill_in(&self, prose: &str) -> String {
        let mut pieces = prose.split('$');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |filled, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = piece[..piece.len() - rest.len()].parse::<usize>().ok();
            match number.and_then(|number| self.parameters.get(number.checked_sub(1)?)) {
                Some(value) => format!("{filled}{value}{rest}"),
                None => format!("{filled}${piece}"),
            }
        })
    }

    /// How many columns did not fit the model's context.
    pub fn columns_left_out(&self) -> usize {
        self.left_out
    }
}

/// Builds what a model may see at `level`. `database` is asked only for what that level needs.
pub async fn disclose(
    level: Level,
    material: &Material<'_>,
    database: impl AsyncFn(Request) -> Result<Response, Failure>,
) -> Result<Briefing, Failure> {
    let Material { question, catalog, .. } = *material;
    let mut bindings = Bindings::new(level, catalog, &database);
    let asked = bindings.say(question).await?;

    // A quarter of the room is kept for the repairs that may follow.
    let mut room = (material.context_tokens.saturating_sub(REPLY_TOKENS) * 3 / 4)
        .saturating_sub(tokens(INSTRUCTIONS) + tokens(&asked));
    let earlier = &material.history[material.history.len().saturating_sub(EARLIER_TURNS)..];
    let closest = relevance::closest(question, material.examples, EXAMPLES);
    let mut retold = Vec::new();
    for exchanges in [earlier.iter().rev().collect(), closest] {
        let mut told = Vec::new();
        for exchange in exchanges {
            if let Some(text) = bindings.retell(exchange).await?.filter(|t| tokens(t) < room / 4) {
                room -= tokens(&text);
                told.insert(0, text);
            }
        }
        retold.push(told.join("\n"));
    }

    let topic = earlier.iter().fold(question.to_owned(), |all, turn| all + " " + &turn.sql);
    let mut own_words = HashMap::new();
    let mut samples: HashMap<&str, Vec<Row>> = HashMap::new();
    let picks = relevance::pick(catalog, &topic, bindings.columns(), level, room);
    for pick in &picks {
        for text in pick.own_words() {
            own_words.insert(text, bindings.say(text).await?);
        }
        if level == Level::Samples {
            let names: Vec<String> = pick.columns.iter().map(|c| quote_name(&c.name)).collect();
            let table = quote_name(&pick.table.name);
            let sql = format!("SELECT {} FROM {table} LIMIT {SAMPLE_ROWS}", names.join(", "));
            if let Ok(Response::Result(rows)) = database(Request::Run(Query::new(sql))).await {
                samples.insert(&pick.table.name, rows.head);
            }
        }
    }

    let sections = [
        ("Tables", schema::describe(&picks, catalog, level, &own_words, &samples)),
        ("Confirmed examples", retold.pop().unwrap_or_default()),
        ("Earlier in this conversation", retold.pop().unwrap_or_default()),
        ("Placeholders", bindings.legend()),
        ("Today", material.today.to_owned()),
        ("Question", asked),
    ];
    let filled = sections.iter().filter(|(_, text)| !text.is_empty());
    let message: Vec<String> = filled.map(|(title, text)| format!("# {title}\n{text}")).collect();
    let shown: usize = picks.iter().map(|pick| pick.columns.len()).sum();
    Ok(Briefing {
        opening: Prompt::new(
            level,
            message.join("\n\n"),
            picks.iter().flat_map(|p| p.names()).collect(),
        ),
        level,
        catalog: catalog.clone(),
        parameters: bindings.into_values(),
        left_out: catalog.tables.iter().map(|table| table.columns.len()).sum::<usize>() - shown,
    })
}
