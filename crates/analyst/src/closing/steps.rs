//! A step of a table's recipe, in words.

use asktab_protocol::{Applied, Language, Step};

use crate::voice::Voice;

const MOST_NAMED: usize = 8;

pub fn describe_step(
    Applied { step, rows_removed, merged, .. }: &Applied,
    language: Language,
) -> String {
    let voice = Voice(language);
    let arrows = |pairs: &[(String, String)]| {
        let named = pairs.iter().take(MOST_NAMED).map(|(from, to)| format!("{from} → {to}"));
        Vec::from_iter(named.chain((pairs.len() > MOST_NAMED).then(|| "…".to_owned()))).join("; ")
    };
    match step {
        Step::Formula { name, formula } => format!("{name} = {formula}"),
        Step::Spellings { column } | Step::Merge { column, .. } if merged.is_empty() => {
            voice.tell("{0} has no such spellings to merge.", &[column])
        }
        Step::Spellings { column } | Step::Merge { column, .. } => {
            voice.tell("Merged in {0}: {1}.", &[column, &arrows(merged)])
        }
        Step::Rules { column, name, rules, otherwise } => {
            let all = arrows(rules)
                + &otherwise.as_ref().map(|it| format!("; * → {it}")).unwrap_or_default();
            voice.tell("{0} is set by what {1} contains: {2}.", &[name, column, &all])
        }
        Step::Split { column, separator, .. } => {
            voice.tell("{0} is split at “{1}”.", &[column, separator])
        }
        Step::Deduplicate { columns } if columns.is_empty() => voice
            .tell("Rows removed as exact repeats: {0}.", &[&voice.number(*rows_removed as f64)]),
        Step::Deduplicate { columns } => voice.tell(
            "Rows removed for repeating {0}: {1}.",
            &[&columns.join(", "), &voice.number(*rows_removed as f64)],
        ),
    }
}
