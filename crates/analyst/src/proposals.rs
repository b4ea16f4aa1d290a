//! Columns that an unplaced word may mean, by a local embedding model. The person decides.

use asktab_llm::{Client, Transport};
use asktab_resolver::{Context, Resolution};

use crate::model::Asked;
use crate::{Analyst, Choice, Database};

const MOST_PROPOSALS: usize = 2;
const MOST_COLUMNS: usize = 200;

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The readings of the question with the likeliest columns in place of its unplaced words.
    pub(crate) async fn propose(
        &self,
        client: &Client<T>,
        asked: &Asked<'_>,
        unknown_words: &[String],
        context: &Context<'_>,
    ) -> Vec<Choice> {
        // Words apart from each other stand for more than one thing.
        let (question, phrase) = (asked.question, unknown_words.join(" "));
        if phrase.is_empty() || !client.reach().await.is_ok_and(|it| it.is_local) {
            return Vec::new();
        }
        let ask = self.asker();
        let masked = self.masker(asked.catalog, &ask, asked.earlier).question(question).await;
        let Some(masked) = masked.ok().and_then(|it| it.part(&phrase)) else { return Vec::new() };
        let columns = context.catalog.tables.iter().flat_map(|table| &table.columns);
        let names: Vec<&str> =
            columns.map(|column| column.name.as_str()).take(MOST_COLUMNS).collect();
        let mut choices = Vec::new();
        // The question has its answer from the model either way, so a failure here only loses a hint.
        for name in client
            .nearest(&masked, &names)
            .await
            .unwrap_or_default()
            .into_iter()
            .take(MOST_PROPOSALS)
        {
            let reworded = question.replacen(&phrase, name, 1);
            let Ok(matches) = self.database.matches(&reworded).await else { continue };
            if let Resolution::Understood(mut plan) =
                asktab_resolver::resolve(&reworded, &Context { matches: &matches, ..*context })
            {
                plan.assumptions.push(asktab_resolver::say(
                    plan.language,
                    "taken_as",
                    &[&phrase, name],
                ));
                let candidates = self.candidates(vec![plan], context.catalog).unwrap_or_default();
                choices.extend(candidates.into_iter().map(|it| Choice::Reading(it.into())));
            }
        }
        choices
    }
}
