//! An answer in one query: the resolver's where it understands, and otherwise a model's.

use asktab_llm::Transport;
use asktab_protocol::{Failure, Language};
use asktab_resolver::{Context, Decline, Resolution};
use asktab_sql::Refusal;

use crate::parsing::Verdict;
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
        let last = history.iter().copied().rfind(|answer| answer.can_be_followed());
        // After "revenue or profit?", the word "revenue" is no question of its own.
        let answers_model = self.model.is_some() && !follow_up::asked_back(history).is_empty();
        // "Select the best store" is a question. Capitals, or a FROM in a text that parses, mean SQL.
        let has_from = question.to_lowercase().split_whitespace().any(|word| word == "from");
        let parses =
            matches!(&verdict, Some(Err(refusal)) if !matches!(refusal, Refusal::Syntax(_)));
        let is_sql = question.starts_with("SELECT ") || (parses && has_from);
        let text = "The resolver is switched off, and no model is chosen.".to_owned();
        let mut declined = Decline { text, unknown_words: Vec::new() };
        let (mut note, mut rival) = (None, None);
        if self.options.resolver && !answers_model {
            let resolve = async {
                match last {
                    Some(_) => follow_up::resolve_after_answer(question, context),
                    None => asktab_resolver::resolve(question, context),
                }
            };
            let resolution = trace.time(Stage::Resolve, resolve).await;
            if let Resolution::Declined(it) = &resolution {
                declined.unknown_words.clone_from(&it.unknown_words);
            }
            let verdict = match is_sql {
                true => Verdict::Deferred(None),
                false => {
                    Box::pin(self.parse(question, &resolution, history, context, trace)).await?
                }
            };
            let settled = match verdict {
                Verdict::Settled(answer) => Ok(*answer),
                Verdict::Unsure(own) => {
                    rival = own.map(|it| *it);
                    Err(match resolution {
                        Resolution::Declined(it) => it,
                        _ => Decline { text: String::new(), unknown_words: Vec::new() },
                    })
                }
                Verdict::Deferred(why) => {
                    note = why;
                    self.follow_grammar(question, resolution, context, trace).await?
                }
            };
            match settled {
                Ok(mut answer) => {
                    let alone = || {
                        asktab_resolver::resolve(question, &Context { previous: None, ..*context })
                    };
                    answer.stands_alone = answer.status == Status::Answered
                        && (last.is_none()
                            || matches!(alone(), Resolution::Understood(it) if Some(&it.request) == answer.request.as_ref()));
                    answer.notes.extend(note);
                    if answer.status != Status::Answered {
                        answer.unknown_words = declined.unknown_words;
                    }
                    return Ok(answer);
                }
                Err(decline) => declined = decline,
            }
        }
        if is_sql {
            return Ok(self.run_own(question, Language::default(), trace).await);
        }
        let mut answer = self.hand_on(question, declined, history, context, trace).await;
        answer.notes.extend(note);
        // A model that cannot be reached leaves the parser's reading to be picked.
        answer.choices.extend(
            rival.take_if(|_| answer.result.is_none()).map(|it| Choice::Reading(it.into())),
        );
        Ok(Box::pin(self.with_second_opinion(answer, rival, context.catalog)).await)
    }

    /// The grammar's answer or question back, or else why it has neither.
    async fn follow_grammar(
        &self,
        question: &str,
        resolution: Resolution,
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Result<Answer, Decline>, Failure> {
        let refusal = |text| Decline { text, unknown_words: Vec::new() };
        Ok(match resolution {
            Resolution::Understood(plan) => {
                match self.run_plan(plan, context.catalog, trace).await? {
                    refused if refused.status == Status::Declined => Err(refusal(refused.text)),
                    answer => Ok(answer),
                }
            }
            Resolution::Ambiguous(asked) => {
                let language = asktab_resolver::language_of(question, context);
                let candidates = self.candidates(asked.choices, context.catalog).map_err(refusal);
                candidates.map(|it| Answer::offering(it, asked.text, language))
            }
            Resolution::Declined(decline) => Err(decline),
        })
    }

    /// A question that could not be read goes to the model, if there is one.
    async fn hand_on(
        &self,
        question: &str,
        declined: Decline,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Answer {
        let (context, catalog) = (*context, context.catalog);
        let language = asktab_resolver::language_of(question, &context);
        let Some(client) = self.model else {
            let source = Some(Source::Resolver);
            let near_questions = asktab_resolver::near_questions(question, &context);
            return Answer {
                source,
                language,
                near_questions,
                unknown_words: declined.unknown_words,
                ..Answer::saying(Status::Declined, declined.text)
            };
        };
        let asked = model::Asked {
            question,
            asked_back: &follow_up::asked_back(history),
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
        Answer { source, language, ..answer }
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
