//! The work behind an assistant's tools. The person gets the answer, and the assistant what the level allows.

use asktab_llm::{Briefing, Exchange, Level, Material, Transport, disclose};
use asktab_protocol::{Failure, Language, Query};

use crate::facts::with_facts;
use crate::trace::Trace;
use crate::{Analyst, Answer, Database, Status, doubts};

/// An assistant's own context is not known. This leaves room in any of today's.
const CONTEXT_TOKENS: usize = 32_000;

pub struct Assisted {
    pub for_person: Answer,
    /// An error, where nothing ran.
    pub for_assistant: Result<String, String>,
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// With many columns, those nearest to `topic` are described.
    pub async fn describe_for_assistant(
        &self,
        level: Level,
        topic: &str,
    ) -> Result<String, Failure> {
        Ok(self.brief_assistant(level, topic, &[]).await?.tables())
    }

    pub async fn ask_for_assistant(
        &self,
        level: Level,
        question: &str,
        history: &[&Answer],
    ) -> Result<Assisted, Failure> {
        let answer = self.ask(question, history).await;
        let for_assistant = match answer
            .result
            .as_ref()
            .filter(|_| answer.status == Status::Answered)
        {
            Some(result) => {
                let (question, sql) = (answer.question.clone(), result.sql.clone());
                let asked = [Exchange { question, sql, masked: answer.masked.clone() }];
                let briefing = self.brief_assistant(level, "", &asked).await?;
                Ok([briefing.outcome(result), doubt(&answer), briefing.conversation()].join("\n"))
            }
            None => Err("The built-in parser has no sure answer. Write the SQL, and call run_sql."
                .to_owned()),
        };
        Ok(Assisted { for_person: answer, for_assistant })
    }

    pub async fn run_for_assistant(&self, level: Level, sql: &str) -> Result<Assisted, Failure> {
        let briefing = self.brief_assistant(level, "", &[]).await?;
        let catalog = self.profile.describe(self.database.catalog());
        let trace = Trace::start(self.clock, self.on_progress);
        let run = async {
            let query = Query { sql: sql.to_owned(), parameters: briefing.parameters().into() };
            let shown = Answer::showing(self.database.run(query).await?, None, Language::English);
            doubts::review(shown, "", self.database, &catalog).await
        };
        let outcome = run.await;
        let failed = outcome.as_ref().err().map(|it| briefing.failure(sql, it));
        let answer = self.close(&trace, "", outcome);
        let ran =
            answer.result.as_ref().map(|it| [briefing.outcome(it), doubt(&answer)].join("\n"));
        Ok(Assisted { for_assistant: ran.ok_or(failed.unwrap_or_default()), for_person: answer })
    }

    async fn brief_assistant(
        &self,
        level: Level,
        question: &str,
        history: &[Exchange],
    ) -> Result<Briefing, Failure> {
        let (catalog, ask) = (self.profile.describe(self.database.catalog()), self.asker());
        let material = Material {
            question,
            catalog: &with_facts(&catalog),
            asked_back: &[],
            history,
            examples: &[],
            masked: self.profile.masked(),
            allowed_words: &[],
            today: &self.today.to_string(),
            context_tokens: CONTEXT_TOKENS,
        };
        disclose(level, &material, &self.masker(&catalog, &ask, &[])).await
    }
}

/// A warning's own words may quote cells.
fn doubt(answer: &Answer) -> String {
    match answer.warnings.is_empty() {
        true => String::new(),
        false => "The answer carries a warning. Tell the person to read it.".to_owned(),
    }
}
