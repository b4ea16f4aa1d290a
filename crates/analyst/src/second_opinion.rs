//! A model's answer beside the query language: its reading there, and the parser's own where that differs.

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Query, ResultSet};
use asktab_query::{Fidelity, Request, from_sql};
use asktab_resolver::dated_model;
use asktab_semantic::SemanticModel;
use asktab_wording::Wording;
use chrono::Datelike;

use crate::parsing::agreement::{agree, are_same};
use crate::voice::Voice;
use crate::{Analyst, Answer, Candidate, Choice, Database};

/// A model's or a person's SQL as a request.
pub(crate) fn converted(answer: &Answer, model: &SemanticModel) -> Option<Request> {
    let conversion = from_sql(&answer.result.as_ref()?.sql, model, Fidelity::Natural).ok()?;
    conversion.links.is_empty().then(|| conversion.query.into())
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// `rival` is what the parser would have answered alone.
    pub(crate) async fn with_second_opinion(
        &self,
        mut answer: Answer,
        rival: Option<Candidate>,
        catalog: &Catalog,
    ) -> Answer {
        // A further query on a server or on a file in place may take minutes.
        let is_cheap = !catalog.tables.iter().any(|it| it.is_outside());
        let Some(rows) = answer.result.clone().filter(|_| is_cheap) else { return answer };
        let (model, language) = (dated_model(catalog, self.today.year()), answer.language);
        let run = async |it: &Candidate| -> Option<ResultSet> {
            self.database.run(Query::new(&it.sql)).await.ok()
        };
        let wording = Wording::new(&model, self.today, language);
        if let Some(own) =
            converted(&answer, &model).and_then(|it| Candidate::new(it, wording, language).ok())
            && run(&own).await.is_some_and(|it| are_same(&rows, &it))
        {
            (answer.request, answer.reading) = (Some(own.request), Some(own.label));
        }
        if let Some(rival) = rival
            && run(&rival).await.is_some_and(|it| !are_same(&rows, &it) && !agree((&rows, &it)))
        {
            let text = Voice(language).tell(
                "The built-in parser reads the question another way, which gives other rows.",
                &[],
            );
            answer.warnings.push(text);
            answer.choices.push(Choice::Reading(rival.into()));
        }
        answer
    }
}
