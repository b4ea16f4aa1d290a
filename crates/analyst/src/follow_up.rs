//! What a question takes over from the conversation before it.

use asktab_llm::{AskedBack, Exchange, Level, Proposal, read_reply};
use asktab_resolver::{Context, Decline, Intent, Resolution, resolve};

use crate::{Answer, Source, Stage, Status};

/// The answered questions, oldest first. Redrawing an answer adds nothing to them.
pub(crate) fn exchanges(history: &[&Answer]) -> Vec<Exchange> {
    let mut exchanges: Vec<Exchange> = history.iter().filter_map(|it| it.exchange()).collect();
    exchanges.dedup_by(|later, earlier| later.sql == earlier.sql);
    exchanges
}

/// The questions that a model has just met with its own, oldest first.
pub(crate) fn asked_back(history: &[&Answer]) -> Vec<AskedBack> {
    const REMEMBERED: usize = 3;
    let is_open = |answer: &&&Answer| {
        answer.status == Status::Clarify
            && answer.choices.is_empty()
            && matches!(answer.source, Some(Source::Model(_)))
    };
    let open = history.iter().rev().take_while(is_open).take(REMEMBERED);
    let mut open: Vec<AskedBack> =
        open.map(|it| AskedBack { question: it.question.clone(), reply: own_words(it) }).collect();
    open.reverse();
    open
}

/// Read from the trace, since the answer's text has the values filled in.
fn own_words(answer: &Answer) -> Option<(Level, String)> {
    let disclosed = answer.trace.iter().find(|step| step.stage == Stage::Disclose)?;
    let level = Level::ALL.into_iter().find(|level| level.id() == disclosed.detail)?;
    let mut replies = answer.trace.iter().filter(|step| step.stage.asks_model());
    replies.find_map(|step| match read_reply(&step.detail) {
        Ok(Proposal::Ask(words)) => Some((level, words)),
        _ => None,
    })
}

/// Resolves a question that comes after a query which the resolver did not write, and so cannot
/// change. Read alone, "now by month" would count rows and drop that query's figure and filters.
pub(crate) fn resolve_after_sql(question: &str, context: &Context) -> Resolution {
    let alone = resolve(question, context);
    // Nothing can follow up on an intent over no table, so only a whole question reads the same.
    let after = resolve(question, &Context { previous: Some(&Intent::default()), ..*context });
    if alone == after {
        return alone;
    }
    let text = "That changes a query which was written by hand or by a model. Ask the whole \
                question, or edit the SQL.";
    Resolution::Declined(Decline { text: text.to_owned(), unknown_words: Vec::new() })
}
