//! An answer in one query: the resolver's where it understands, and otherwise a model's.

use asktab_llm::Transport;
use asktab_protocol::{Failure, Language};
use asktab_resolver::{Context, Decline, Resolution};
use asktab_sql::Refusal;

use crate::trace::Trace;
use crate::{Analyst, Answer, Choice, Database, Source, Stage, Status, follow_up, model};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// `verdict` is the guard's, where the text starts as a query does.
    pub(crate) async fn quickly(
        &self,
        question: &str,
        verdict: Option<Result<(), Refusal>>,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let (context, catalog, previous) = (*context, context.catalog, context.previous);
        let has_answered = history.iter().any(|answer| answer.status == Status::Answered);
        let language = asktab_resolver::language_of(question, &context);
        let text = "The resolver is switched off, and no model is chosen.".to_owned();
        let mut declined = Decline { text, unknown_words: Vec::new() };
        let asked_back = follow_up::asked_back(history);
        // After "revenue or profit?", the word "revenue" is no question of its own.
        let answers_model = self.model.is_some() && !asked_back.is_empty();
        if self.options.resolver && !answers_model {
            let resolve = async {
                match has_answered {
                    true => follow_up::resolve_after_answer(question, &context),
                    false => asktab_resolver::resolve(question, &context),
                }
            };
            let refusal = |text| Decline { text, unknown_words: Vec::new() };
            match trace.time(Stage::Resolve, resolve).await {
                Resolution::Understood(plan) => {
                    let alone = || {
                        asktab_resolver::resolve(question, &Context { previous: None, ..context })
                    };
                    let stands_alone = previous.is_none()
                        || matches!(alone(), Resolution::Understood(it) if it.request == plan.request);
                    match self.run_plan(plan, catalog, trace).await? {
                        refused if refused.status == Status::Declined => declined = refusal(refused.text),
                        answer => return Ok(Answer { stands_alone, ..answer }),
                    }
                }
                Resolution::Ambiguous(asked) => match self.candidates(asked.choices, catalog) {
                    Ok(candidates) => {
                        let choices = candidates.into_iter().map(|it| Choice::Reading(it.into()));
                        return Ok(Answer {
                            source: Some(Source::Resolver),
                            language,
                            choices: choices.collect(),
                            ..Answer::saying(Status::Clarify, asked.text)
                        });
                    }
                    Err(reason) => declined = refusal(reason),
                },
                Resolution::Declined(decline) => declined = decline,
            }
        }
        // "Select the best store" is a question. Capitals, or a FROM in a text that parses, mean SQL.
        let has_from = question.to_lowercase().split_whitespace().any(|word| word == "from");
        let parses =
            matches!(&verdict, Some(Err(refusal)) if !matches!(refusal, Refusal::Syntax(_)));
        if question.starts_with("SELECT ") || (parses && has_from) {
            return Ok(self.run_own(question, Language::default(), trace).await);
        }
        let Some(client) = self.model else {
            let source = Some(Source::Resolver);
            let near_questions =
                asktab_resolver::near_questions(question, &declined.unknown_words, &context);
            return Ok(Answer {
                source,
                language,
                near_questions,
                ..Answer::saying(Status::Declined, declined.text)
            });
        };
        let asked = model::Asked {
            question,
            asked_back: &asked_back,
            history: &follow_up::exchanges(history),
            earlier: &follow_up::earlier(history),
            catalog,
            language,
        };
        let proposed = self.propose(client, &asked, &declined.unknown_words, &context).await;
        let mut answer = self.consult(client, &asked, trace).await;
        if !proposed.is_empty() && answer.choices.is_empty() {
            answer.notes.extend([declined.text, asktab_resolver::say(language, "proposed", &[])]);
            answer.choices = proposed;
        }
        let source = Some(Source::Model(client.settings().model.clone()));
        Ok(Answer { source, language, ..answer })
    }

    /// Rules are prose, which only a model reads, so a figure that ignores them must say so.
    pub(crate) fn with_unread_rules(&self, mut answer: Answer, sql: &str) -> Answer {
        let tables = self.database.catalog().tables;
        let is_read = |name| asktab_sql::tables_read(sql).is_ok_and(|it| it.contains(name));
        if tables.iter().any(|it| self.profile.has_rules_for(it) && is_read(&it.name)) {
            answer
                .warnings
                .push("The profile's rules are not applied: only a model reads them.".into());
        }
        answer
    }
}
