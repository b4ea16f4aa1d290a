//! Lines that a statement works out itself, such as its net profit. They are no rows of the table,
//! so any query would give another figure.

use asktab_protocol::StatedLine;
use asktab_resolver::{Context, language_of};
use asktab_text::words;

use crate::voice::Voice;
use crate::{Answer, Source, Status};

/// What the file says, where the question names such a line.
pub(crate) fn quoted(question: &str, context: &Context) -> Option<Answer> {
    let typed = words(question);
    let is_named = |line: &&StatedLine| {
        let own = words(&line.label);
        !own.is_empty() && own.iter().all(|own| typed.iter().any(|it| it.agrees(own)))
    };
    let lines = context.catalog.tables.iter().flat_map(|it| &it.reading.stated);
    let line = lines.filter(is_named).max_by_key(|it| it.label.len())?;
    let language = language_of(question, context);
    let voice = Voice(language);
    let figures = line.figures.iter().map(|(name, it)| format!("{name}: {}", voice.number(*it)));
    let text = voice.tell(
        "The file gives “{0}” as {1}. It works this line out itself, so no query can use it.",
        &[&line.label, &Vec::from_iter(figures).join("; ")],
    );
    Some(Answer {
        language,
        source: Some(Source::Resolver),
        ..Answer::saying(Status::Declined, text)
    })
}
