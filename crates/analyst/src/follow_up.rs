//! What a question takes over from the conversation before it.

use asktab_llm::{AskedBack, Earlier, Exchange, Level, Proposal, read_reply};
use asktab_resolver::{Context, Decline, Intent, Mark, Resolution, mark_words, resolve};

use crate::{Answer, Source, Stage, Status};

/// Words that point at something said before, unless the question itself has named it.
const POSSESSIVES: &[&str] =
    &["their", "its", "их", "его", "ее", "её", "оның", "олардың", "mereka"];
const PREPOSITIONS: &[&str] = &["of", "in", "on", "at", "for", "from", "during"];
const BEING: &[&str] = &["is", "are", "was", "were", "be", "been"];

/// The answered questions, oldest first. Redrawing an answer adds nothing to them.
pub(crate) fn exchanges(history: &[&Answer]) -> Vec<Exchange> {
    let mut exchanges: Vec<Exchange> = history.iter().filter_map(|it| it.exchange()).collect();
    exchanges.dedup_by(|later, earlier| later.sql == earlier.sql);
    exchanges
}

/// The questions so far, whatever became of them.
pub(crate) fn earlier(history: &[&Answer]) -> Vec<Earlier> {
    history.iter().copied().map(as_asked).collect()
}

fn as_asked(answer: &Answer) -> Earlier {
    Earlier { question: answer.question.clone(), masked: answer.masked.clone() }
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
        open.map(|it| AskedBack { asked: as_asked(it), reply: own_words(it) }).collect();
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

/// Resolves a question that comes after an answer, and declines one that leans on that answer in a
/// way that the resolver cannot follow. Read alone, "now by month" would count rows, and "their
/// revenue" would be everyone's.
pub(crate) fn resolve_after_answer(question: &str, context: &Context) -> Resolution {
    let alone = resolve(question, &Context { previous: None, ..*context });
    // SQL by a model or a person has no intent. Nothing can follow up on one over no table, so with
    // that in its place only a whole question reads as it does alone.
    let unknown = Intent::default();
    let previous = context.previous.or(Some(&unknown));
    let after = resolve(question, &Context { previous, ..*context });
    let is_lost = match after == alone {
        true => !matches!(alone, Resolution::Declined(_)) && points_back(question, context),
        false => context.previous.is_none(),
    };
    if !is_lost {
        return after;
    }
    let text =
        asktab_resolver::say(asktab_resolver::language_of(question, context), "lost_thread", &[]);
    Resolution::Declined(Decline { text, unknown_words: Vec::new() })
}

fn points_back(question: &str, context: &Context) -> bool {
    let words: Vec<(String, Mark)> = (mark_words(question, context).into_iter())
        .map(|(span, mark)| (question[span].to_lowercase(), mark))
        .collect();
    let is_among = |place: usize, list: &[&str]| {
        words.get(place).is_some_and(|(word, _)| list.contains(&word.as_str()))
    };
    words.iter().enumerate().any(|(place, (word, _))| match word.as_str() {
        "that" => is_among(place.wrapping_sub(1), PREPOSITIONS),
        "there" => !is_among(place.wrapping_sub(1), BEING) && !is_among(place + 1, BEING),
        "там" => true,
        word => {
            POSSESSIVES.contains(&word) && words[..place].iter().all(|(_, it)| *it == Mark::Keyword)
        }
    })
}
