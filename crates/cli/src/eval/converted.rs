//! Answers a case with its reference SQL, converted to the query language.

use anyhow::Result;
use asktab_analyst::{Analyst, Answer, Database, Status};
use asktab_llm::Transport;
use asktab_protocol::{Language, Row};
use asktab_query::{Conversion, Fidelity, Unconverted, from_sql};

use super::matching;
use crate::files::Files;

/// The natural form if it gives these rows, or else the literal one. Its reading is its text.
pub async fn answer<T: Transport>(
    sql: &str,
    expected: &[Row],
    analyst: &Analyst<'_, Files, T>,
) -> Result<Answer> {
    let model =
        asktab_resolver::semantic_model(&analyst.profile.describe(analyst.database.catalog()));
    let mut answer = Answer::default();
    for fidelity in [Fidelity::Natural, Fidelity::Literal] {
        let Conversion { query, links } = match from_sql(sql, &model, fidelity) {
            Ok(conversion) => conversion,
            Err(Unconverted(part)) => {
                return Ok(Answer::saying(
                    Status::Declined,
                    format!("This has no conversion: {part}"),
                ));
            }
        };
        let (text, mut profile) = (query.to_string(), analyst.profile.clone());
        links.iter().for_each(|it| profile.set_link(it.clone(), true));
        answer =
            Analyst { profile: &profile, ..*analyst }.run_query(&text, Language::English).await;
        answer.reading = Some(text);
        if !links.is_empty() {
            answer.text += " It needs links that were not found in the files.";
        }
        if answer.status == Status::Answered
            && matching::holds(&analyst.database.rows(&answer).await?, expected)
        {
            break;
        }
    }
    Ok(answer)
}
