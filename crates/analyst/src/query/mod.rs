//! Runs a query written in the query language.

use asktab_llm::Transport;
use asktab_protocol::{Failure, Language};
use asktab_query::{Note, Query};
use asktab_resolver::semantic_model;
use asktab_wording::{Wording, diagnostic, note};

use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Status, TableWords};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The answer's reading is the query in its one text form.
    pub async fn run_query(&self, text: &str, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        let outcome = self.compile_and_run(text, language, &trace).await;
        let own = |answer| Answer { source: Some(Source::Person), language, ..answer };
        self.close(&trace, "", outcome.map(own))
    }

    /// Warns where SQL that the compiler did not write reads a table for which the profile says how
    /// totals are taken.
    pub(crate) fn unapplied_meaning(&self, answer: &Answer) -> Option<String> {
        let sql = &answer.result.as_ref().filter(|_| answer.source != Some(Source::Person))?.sql;
        let catalog = self.database.catalog();
        let mut read =
            catalog.tables.iter().filter(|it| sql.contains(&asktab_sql::quote_name(&it.name)));
        let table = read.find(|table| {
            self.profile.words_for(table).is_some_and(|TableWords { meaning, .. }| {
                meaning.leave_out.is_some()
                    || !meaning.levels.is_empty()
                    || !meaning.once_per.is_empty()
            })
        })?;
        Some(Voice(answer.language).tell(
            "The profile's leave_out, levels and once_per for {0} are not applied: only asktab query reads them.",
            &[&table.name],
        ))
    }

    async fn compile_and_run(
        &self,
        text: &str,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let refused = |it| Answer::saying(Status::Error, diagnostic(&it, language));
        let query = match text.parse::<Query>() {
            Ok(query) => query,
            Err(diagnostic) => return Ok(refused(diagnostic)),
        };
        let focus = self.focus(self.profile.describe(self.database.catalog()), text, "").await?;
        let model = semantic_model(&focus.catalog);
        let wording = Wording::new(&model, self.today, language);
        let compiled = match wording.compile(&query) {
            Ok(compiled) => compiled,
            Err(diagnostic) => return Ok(focus.explain(refused(diagnostic))),
        };
        let sql = compiled.sql();
        let mut answer = self.run_written(&sql, language, trace).await?;
        if let Some(result) = &answer.result {
            answer.text = wording.sentence(&query, &compiled, result);
        }
        let (cautions, notes): (Vec<_>, Vec<_>) =
            compiled.notes.iter().partition(|it| it.is_caution());
        let worded = |all: Vec<&Note>| all.into_iter().map(|it| note(it, language)).collect();
        let (notes, warnings) = (worded(notes), worded(cautions));
        let answer = Answer {
            reading: Some(query.to_string()),
            notes,
            warnings,
            units: compiled.units,
            ..answer
        };
        Ok(self.with_unread_rules(answer, &sql))
    }
}
