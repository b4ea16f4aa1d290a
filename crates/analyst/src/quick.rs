//! An answer in one query: the resolver's where it understands, and otherwise a model's.

use asktab_llm::Transport;
use asktab_protocol::{Failure, Language, Query};
use asktab_resolver::{Context, Decline, Plan, Resolution};
use asktab_sql::Refusal;

use crate::trace::Trace;
use crate::{Analyst, Answer, Choice, Database, Source, Stage, Status, follow_up, model};

/// The share of the grammar's answers that were right on questions that it had not been tuned on.
const GRAMMAR_CONFIDENCE: f32 = 0.9;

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
            match trace.time(Stage::Resolve, resolve).await {
                Resolution::Understood(plan) => {
                    let alone = || {
                        asktab_resolver::resolve(question, &Context { previous: None, ..context })
                    };
                    let stands_alone = previous.is_none()
                        || matches!(alone(), Resolution::Understood(it) if it.sql == plan.sql);
                    return Ok(Answer { stands_alone, ..self.run_resolved(&plan, trace).await? });
                }
                Resolution::Ambiguous(asked) => {
                    let choices =
                        asked.choices.into_iter().map(|it| Choice::Reading(Box::new(it.into())));
                    return Ok(Answer {
                        source: Some(Source::Resolver),
                        language,
                        choices: choices.collect(),
                        ..Answer::saying(Status::Clarify, asked.text)
                    });
                }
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

    pub(crate) async fn run_resolved(
        &self,
        plan: &Plan,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        Ok(self.with_unread_rules(self.run_plan(plan, trace).await?, &plan.sql))
    }

    /// Rules are prose, which only a model reads, so a figure that ignores them must say so.
    pub(crate) fn with_unread_rules(&self, mut answer: Answer, sql: &str) -> Answer {
        let tables = self.database.catalog().tables;
        let mut read = tables.iter().filter(|it| sql.contains(&asktab_sql::quote_name(&it.name)));
        if read.any(|table| self.profile.has_rules_for(table)) {
            answer
                .warnings
                .push("The profile's rules are not applied: only a model reads them.".into());
        }
        answer
    }

    async fn run_plan(&self, plan: &Plan, trace: &Trace<'_>) -> Result<Answer, Failure> {
        let result = trace.time(Stage::Run, self.database.run(Query::new(&plan.sql))).await?;
        let chart_rows = match &plan.chart_sql {
            Some(sql) => Some(trace.time(Stage::Run, self.database.run(Query::new(sql))).await?),
            None => None,
        };
        Ok(Answer {
            source: Some(Source::Resolver),
            chart: asktab_chart::choose(chart_rows.as_ref().unwrap_or(&result), plan.chart),
            chart_rows,
            text: plan.sentence(&result),
            reading: Some(plan.reading.clone()),
            notes: plan.assumptions.clone(),
            units: plan.units.clone(),
            intent: Some(plan.intent.clone()),
            request: Some(plan.request.clone()),
            confidence: Some(GRAMMAR_CONFIDENCE),
            ..Answer::showing(result, plan.chart, plan.language)
        })
    }
}
