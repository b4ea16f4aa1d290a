//! Masks each text when it is first read, and tells the person what a model was not shown.

use asktab_llm::{Briefing, Earlier, Masked, Masker, Transport};
use asktab_protocol::{Catalog, ColumnType, Failure, Language, Profiled, Request, Response, Table};

use crate::{Analyst, Answer, Database, follow_up};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Masks the profile's texts that are new, for [`crate::Profile::keep_masked`].
    pub async fn mask_profile(&self) -> Vec<Masked> {
        let (catalog, ask) = (self.profile.describe(self.database.catalog()), self.asker());
        let masker = self.masker(&catalog, &ask, &[]);
        // A text that is not masked now is read again, no less strictly, before it is sent.
        masker.profile(&self.profile.examples, self.profile.masked()).await.unwrap_or_default()
    }

    /// A model may be chosen later, when the tables are others, and be told of this question.
    pub(crate) async fn mask_in_passing(
        &self,
        question: &str,
        history: &[&Answer],
        catalog: &Catalog,
    ) -> Result<Masked, Failure> {
        let (ask, earlier) = (self.asker(), follow_up::earlier(history));
        self.masker(catalog, &ask, &earlier).question_in_passing(question).await
    }

    pub(crate) fn asker(&self) -> impl AsyncFn(Request) -> Result<Response, Failure> {
        async |request| self.database.request(request).await
    }

    pub(crate) fn masker<'m, A: AsyncFn(Request) -> Result<Response, Failure>>(
        &self,
        catalog: &'m Catalog,
        ask: &'m A,
        earlier: &[Earlier],
    ) -> Masker<'m, A> {
        Masker::new(
            catalog,
            ask,
            earlier,
            self.database.catalog().tables.iter().all(is_all_at_hand),
        )
    }
}

/// Whether the engine has every text of the table.
fn is_all_at_hand(table: &Table) -> bool {
    let mut texts = table.columns.iter().filter(|it| it.kind == ColumnType::Text);
    match table.profiled {
        Profiled::Whole => true,
        Profiled::FirstRows(_) => texts.all(|it| it.stats.distinct.is_some()),
        Profiled::NotYet | Profiled::Failed => texts.next().is_none(),
    }
}

impl Answer {
    /// Keeps the question as the model saw it, and says which words it did not see.
    pub(crate) fn after(mut self, briefing: &Briefing, language: Language) -> Self {
        let mut hidden = Vec::new();
        for kept in briefing.kept() {
            let quoted = format!("“{}”", kept.typed);
            if !hidden.contains(&quoted) {
                hidden.push(quoted);
                self.notes.extend(kept.taken_as.as_ref().map(|value| {
                    asktab_resolver::say(language, "taken_as", &[&kept.typed, value])
                }));
            }
        }
        self.notes.extend((!hidden.is_empty()).then(|| {
            format!(
                "The model was not shown {}, which may be data. To send a word as it is, allow it \
                 in the model's settings, or with --allow-word.",
                hidden.join(", ")
            )
        }));
        Self { masked: Some(briefing.question().clone()), ..self }
    }
}
