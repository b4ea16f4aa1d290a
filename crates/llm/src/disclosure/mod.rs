//! The one place that decides what a model sees. A [`Prompt`] can be made nowhere else, and a
//! request's body can be made from nothing else.

mod assistant;
mod binding;
mod feedback;
mod ideas;
mod prompt;
mod relevance;
mod schema;
mod texts;
mod tools;

use std::collections::HashMap;

use asktab_protocol::{Catalog, Failure, FailureKind, Query, Request, Response, Row, Value};
use asktab_sql::quote_name;

use self::binding::Bindings;
pub use self::feedback::{Feedback, fixed_cause};
pub use self::ideas::{Idea, read_ideas};
pub use self::prompt::Prompt;
pub(crate) use self::prompt::{REPLY_TOKENS, Vocabulary};
use self::prompt::{SQL_RULES, TASK, tokens};
pub(crate) use self::relevance::own_words;
pub use self::texts::Told;
pub use self::tools::{Call, Observation, Seen, ToolCard};
use crate::{Earlier, Level, Masked, Masker, ModelError};

const SAMPLE_ROWS: usize = 3;
const EXAMPLES: usize = 3;
const EARLIER_TURNS: usize = 3;

const TABLES: &str = "Tables";
const EARLIER: &str = "Earlier in this conversation";
const PLACEHOLDERS: &str = "Placeholders";
const TODAY: &str = "Today";

/// A title and its text.
type Section = (&'static str, String);

fn headed<'a>(sections: impl Iterator<Item = &'a Section>) -> String {
    let filled = sections.filter(|(_, text)| !text.is_empty());
    Vec::from_iter(filled.map(|(title, text)| format!("# {title}\n{text}"))).join("\n\n")
}

/// A question with the SQL that answered it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub question: String,
    pub sql: String,
    /// The question as it was masked when it was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub masked: Option<Masked>,
}

impl Exchange {
    pub(crate) fn first_read(&self) -> Option<&Masked> {
        self.masked.as_ref().filter(|it| it.text() == self.question)
    }
}

/// Words of a question that name no cell, and were kept from the model all the same.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kept {
    pub typed: String,
    /// What their placeholder stands for, if not for themselves.
    pub taken_as: Option<String>,
}

/// A question that a model met with one of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AskedBack {
    pub asked: Earlier,
    /// The model's words as it wrote them, with the level that it saw: they can hold no more.
    pub reply: Option<(Level, String)>,
}

/// All that is known, cells included. [`disclose`] picks from it.
pub struct Material<'a> {
    pub question: &'a str,
    pub catalog: &'a Catalog,
    /// What the question may be an answer to, oldest first.
    pub asked_back: &'a [AskedBack],
    /// The conversation so far, oldest first.
    pub history: &'a [Exchange],
    /// Answers that the person has confirmed.
    pub examples: &'a [Exchange],
    /// The profile's texts, as they were masked when first read.
    pub masked: &'a [Masked],
    /// What the person lets through as it is.
    pub allowed_words: &'a [String],
    /// As an ISO date.
    pub today: &'a str,
    pub context_tokens: usize,
}

/// What a model is told about one question, and the values that were kept from it.
pub struct Briefing {
    opening: Prompt,
    sections: Vec<Section>,
    question: Masked,
    kept: Vec<Kept>,
    level: Level,
    catalog: Catalog,
    parameters: Vec<Value>,
    left_out: usize,
    forgets_last_answer: bool,
}

impl Briefing {
    pub fn opening(&self) -> Prompt {
        self.opening.clone()
    }

    pub fn question(&self) -> &Masked {
        &self.question
    }

    pub fn kept(&self) -> &[Kept] {
        &self.kept
    }

    /// The values of `$1`, `$2` and so on, which stay in the tab.
    pub fn parameters(&self) -> &[Value] {
        &self.parameters
    }

    /// Puts the values back into a model's prose, for the person to read.
    pub fn fill_in(&self, prose: &str) -> String {
        replace_placeholders(prose, |number| {
            self.parameters.get(number.checked_sub(1)?).map(Value::to_string)
        })
    }

    /// Whether the answer before was too long to show, or its tables are gone.
    pub fn forgets_last_answer(&self) -> bool {
        self.forgets_last_answer
    }

    /// How many columns did not fit the model's context.
    pub fn columns_left_out(&self) -> usize {
        self.left_out
    }
}

fn replace_placeholders(prose: &str, text_of: impl Fn(usize) -> Option<String>) -> String {
    let mut pieces = prose.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |filled, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        match piece[..piece.len() - rest.len()].parse().ok().and_then(&text_of) {
            Some(text) => format!("{filled}{text}{rest}"),
            None => format!("{filled}${piece}"),
        }
    })
}

/// Builds what a model may see at `level`.
pub async fn disclose(
    level: Level,
    material: &Material<'_>,
    masker: &Masker<'_, impl AsyncFn(Request) -> Result<Response, Failure>>,
) -> Result<Briefing, Failure> {
    // A quarter of the room is kept for the repairs that may follow. How much the placeholders of
    // rules and descriptions take is known only afterwards, so a prompt may need a second fitting.
    for quarters in [3, 2, 1] {
        let room = material.context_tokens.saturating_sub(REPLY_TOKENS) * quarters / 4;
        let briefing = brief(level, material, masker, room).await?;
        if let Some(briefing) = briefing.filter(|it| it.opening.fits(material.context_tokens)) {
            return Ok(briefing);
        }
    }
    Err(Failure::new(FailureKind::TooLarge, ModelError::ContextExceeded.to_string()))
}

/// Gives `None` where not one column fits in `room` tokens.
async fn brief(
    level: Level,
    material: &Material<'_>,
    masker: &Masker<'_, impl AsyncFn(Request) -> Result<Response, Failure>>,
    room: usize,
) -> Result<Option<Briefing>, Failure> {
    let Material { question, catalog, .. } = *material;
    let mut bindings = Bindings::new(level, material);
    let (mut asked, mut kept) = (String::new(), Vec::new());
    for AskedBack { asked: earlier, reply } in material.asked_back {
        let (said, more) = bindings.say(&masker.open_question(earlier).await?);
        kept.extend(more);
        asked += &format!("{said}\nYou asked back");
        if let Some((_, reply)) = reply.as_ref().filter(|(seen, _)| *seen <= level) {
            // Its placeholders were numbered for another prompt.
            asked += ": ";
            asked += &schema::one_line(&replace_placeholders(reply, |_| Some("…".to_owned())));
        }
        asked += "\nThe person's answer, or new question: ";
    }
    let explained = masker.new_question(question).await?;
    let (said, more) = bindings.say(&explained);
    kept.extend(more);
    asked += &said;

    let mut room = room.saturating_sub(tokens(TASK) + tokens(SQL_RULES) + tokens(&asked));
    // A gap in the conversation would make a follow-up change the wrong answer.
    let mut earlier = Vec::new();
    for exchange in material.history.iter().rev().take(EARLIER_TURNS) {
        let share = if earlier.is_empty() { room / 2 } else { room / 4 };
        let Some(text) = bindings.retell(exchange, masker, &[], share).await? else { break };
        room -= tokens(&text);
        earlier.insert(0, text);
    }
    let mut examples = Vec::new();
    for example in relevance::closest(question, material.examples, EXAMPLES) {
        if let Some(text) = bindings.retell(example, masker, material.masked, room / 4).await? {
            room -= tokens(&text);
            examples.insert(0, text);
        }
    }

    let questions =
        material.asked_back.iter().map(|it| it.asked.question.as_str()).chain([question]);
    let queries = material.history.iter().rev().take(earlier.len()).map(|it| it.sql.as_str());
    let topic = questions.chain(queries).collect::<Vec<_>>().join(" ");
    let mut own_words = HashMap::new();
    let mut samples: HashMap<&str, Vec<Row>> = HashMap::new();
    let room = room.saturating_sub(tokens(&bindings.legend()));
    let picks = relevance::pick(catalog, &topic, bindings.columns(), level, room);
    if picks.is_empty() {
        return Ok(None);
    }
    let texts = picks.iter().flat_map(|it| relevance::own_words(it.table, it.columns.clone()));
    let texts = Vec::from_iter(texts);
    for (text, explained) in texts.iter().zip(masker.own_words(&texts, material.masked).await?) {
        own_words.insert(*text, bindings.quote(&explained, &said));
    }
    for pick in &picks {
        if level == Level::Samples {
            let names: Vec<String> = pick.columns.iter().map(|c| quote_name(&c.name)).collect();
            let table = quote_name(&pick.table.name);
            let sql = format!("SELECT {} FROM {table} LIMIT {SAMPLE_ROWS}", names.join(", "));
            if let Ok(Response::Result(rows)) =
                (masker.database)(Request::Run(Query::new(sql))).await
            {
                samples.insert(&pick.table.name, rows.head);
            }
        }
    }

    let mut tables = vec![schema::describe(&picks, catalog, level, &own_words, &samples)];
    for pick in &picks {
        tables.extend(pick.columns.iter().filter_map(|it| bindings.voids(pick.table, it)));
    }
    let sections = [
        (TABLES, tables.join("\n")),
        ("Confirmed examples", examples.join("\n")),
        (EARLIER, earlier.join("\n")),
        (PLACEHOLDERS, bindings.legend()),
        (TODAY, material.today.to_owned()),
        ("Question", asked),
    ];
    let shown: usize = picks.iter().map(|pick| pick.columns.len()).sum();
    Ok(Some(Briefing {
        opening: Prompt::new(level, headed(sections.iter()), catalog),
        sections: sections.into(),
        question: explained.masked,
        kept,
        forgets_last_answer: earlier.is_empty() && !material.history.is_empty(),
        level,
        catalog: catalog.clone(),
        parameters: bindings.into_values(),
        left_out: catalog.tables.iter().map(|table| table.columns.len()).sum::<usize>() - shown,
    }))
}
