//! The loop in which a model picks the next tool, starting from what the fixed plan found.

use asktab_llm::{Briefing, Call, Client, Observation, Seen, Transport};

use super::grounding::grounded;
use super::query_context::Stop;
use super::tools::{Arguments, FINISH, RUN, registry};
use super::{DeepStep, Record};
use crate::model::Asked;
use crate::trace::Trace;
use crate::{Analyst, Answer, Database, MAX_STEPS, Source, Stage, Status};

const NO_CALL: &str = "That was not one JSON object with a tool.";
const NO_SUCH_TOOL: &str = "There is no such tool.";
const REPEATED: &str = "That call was made already. Make another, or finish.";
const UNGROUNDED: &str = "That text has a figure that is no reference to a cell of a result, or it has no result to rest on.";
/// The person's own message says why, with figures that a model may not see.
const UNANSWERABLE: &str = "The data cannot answer that call: it has too few such rows.";

impl Record {
    /// The results from the one at `first` on, for the disclosure to tell of.
    fn seen<'a>(&'a self, first: usize, written_sql: Option<&'a str>) -> Vec<Seen<'a>> {
        let seen = |(place, (step, legend)): (usize, &(usize, &'static str))| {
            let answer = &self.steps[*step].answer;
            let result = answer.result.as_ref()?;
            // The resolver's own answer may list rows, so it is judged as a written query is.
            let written_sql =
                written_sql.or((self.steps[*step].tool == RUN).then_some(result.sql.as_str()));
            let segments = answer.drivers.iter().flatten().map(|it| &it.segment[..]).collect();
            Some(Seen { number: place + 1, legend, result, written_sql, segments })
        };
        self.results.iter().enumerate().skip(first).filter_map(seen).collect()
    }

    fn grounded(&self, prose: &str, briefing: &Briefing, asked: &Asked) -> Option<String> {
        let answers = || self.results.iter().map(|(step, _)| &self.steps[*step].answer);
        let results: Vec<_> = answers().filter_map(|it| it.result.as_ref()).collect();
        let names =
            asked.catalog.tables.iter().flat_map(|table| &table.columns).map(|it| it.name.as_str());
        let known: Vec<&str> =
            answers().map(|it| it.text.as_str()).chain(names).chain([asked.question]).collect();
        grounded(prose, &results, &|words| briefing.fill_in(words), &known, asked.language)
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// However the model does, the answer rests on results: `lead`, or failing that the last one.
    pub(super) async fn steer(
        &self,
        client: &Client<T>,
        asked: &Asked<'_>,
        lead: Answer,
        record: &mut Record,
        trace: &Trace<'_>,
    ) -> Answer {
        let mut briefing = self.brief(client, asked, trace).await;
        let ending = match &mut briefing {
            Ok(briefing) => self.converse(client, asked, briefing, record, trace).await,
            Err(problem) => Err(problem.clone()),
        };
        let latest = record
            .steps
            .iter()
            .rfind(|it| it.answer.result.is_some() && !it.arguments.is_empty())
            .map(|it| it.answer.clone());
        let has_lead = lead.status == Status::Answered;
        let source = Some(Source::Model(client.settings().model.clone()));
        let answer = match (if has_lead { Some(lead.clone()) } else { latest }, ending) {
            // The tool's own sentence leads, since a model that saw no figure cannot know which way it went.
            (Some(answer), Ok(words)) => Answer {
                text: format!("{} {words}", answer.text).trim().to_owned(),
                source,
                ..answer
            },
            (Some(mut answer), Err(why)) => {
                answer.warnings.push(format!("{why} This is what had been found by then."));
                Answer { source: if has_lead { answer.source.clone() } else { source }, ..answer }
            }
            (None, ending) => Answer { warnings: ending.err().into_iter().collect(), ..lead },
        };
        match briefing {
            Ok(briefing) => answer.after(&briefing, asked.language),
            Err(_) => answer,
        }
    }

    /// Gives the model's last words, filled in, or why there are none.
    async fn converse(
        &self,
        client: &Client<T>,
        asked: &Asked<'_>,
        briefing: &mut Briefing,
        record: &mut Record,
        trace: &Trace<'_>,
    ) -> Result<String, String> {
        let (tools, context) = (
            registry::<D>(),
            self.query_context(self.profile.describe(self.database.catalog()), asked.language),
        );
        let mut prompt = briefing.with_tools(&tools.each_ref().map(|it| it.card));
        if let Some(first) = record.steps.first().filter(|_| !record.results.is_empty()) {
            let call = Call { tool: first.tool.clone(), ..Call::default() };
            prompt = briefing.observe(prompt, &call, Observation::Results(record.seen(0, None)));
        }
        let (mut made, limit) = (Vec::new(), self.options.steps.clamp(1, MAX_STEPS));
        for _ in 0..limit {
            let on_text = |text: &str| {
                (trace.on_progress)(Stage::Steer, if text.is_empty() { "" } else { "…" })
            };
            let reply = match trace.time(Stage::Steer, client.complete(&prompt, 0, &on_text)).await
            {
                Ok(reply) => Some(reply),
                Err(error) if error.is_bad_reply() => None,
                Err(error) => return Err(error.to_string()),
            };
            trace.amend(|step| {
                (step.prompt_tokens, step.reply_tokens) =
                    reply.as_ref().map_or((None, None), |it| (it.prompt_tokens, it.reply_tokens))
            });
            let read = reply.and_then(|it| Call::read(&it.text));
            let call = read.clone().unwrap_or_default();
            let tool = tools.iter().find(|it| it.card.name == call.tool);
            let identity =
                (
                    call.tool.clone(),
                    Vec::from_iter(call.arguments.iter().map(|(name, it)| {
                        (name.clone(), it.split_whitespace().collect::<String>())
                    })),
                );
            let mut step = DeepStep {
                thought: record.grounded(&call.thought, briefing, asked).unwrap_or_default(),
                tool: call.tool.clone(),
                ..DeepStep::default()
            };
            let outcome = match tool {
                _ if read.is_none() => Err(Stop::Misuse(NO_CALL)),
                None => Err(Stop::Misuse(NO_SUCH_TOOL)),
                Some(_) if call.tool == FINISH => {
                    let words = call.arguments.get("text").filter(|_| !record.results.is_empty());
                    if let Some(words) = words.and_then(|it| record.grounded(it, briefing, asked)) {
                        record.add(
                            DeepStep { answer: Answer::saying(Status::Answered, &words), ..step },
                            "",
                            self.on_step,
                        );
                        return Ok(words);
                    }
                    Err(Stop::Misuse(UNGROUNDED))
                }
                Some(_) if made.contains(&identity) => Err(Stop::Misuse(REPEATED)),
                Some(tool) => {
                    made.push(identity);
                    step.arguments = call
                        .arguments
                        .iter()
                        .map(|(name, it)| (name.clone(), briefing.fill_in(it)))
                        .collect();
                    let arguments =
                        Arguments { given: &call.arguments, parameters: briefing.parameters() };
                    trace.time(Stage::Analyse, (tool.run)(&context, &arguments)).await
                }
            };
            let (card, first) = (tool.unwrap_or(&tools[0]).card, record.results.len());
            let sql = call.arguments.get("sql").map(String::as_str).filter(|_| call.tool == RUN);
            let problem = match &outcome {
                Ok(_) => None,
                Err(Stop::Failed(failure)) if let Some(sql) = sql => {
                    Some(Observation::Failed { sql, failure: failure.clone() })
                }
                Err(Stop::Misuse(REPEATED)) => {
                    Some(Observation::Misuse(REPEATED, tools[tools.len() - 1].card))
                }
                Err(Stop::Misuse(problem)) => Some(Observation::Misuse(problem, card)),
                Err(_) => Some(Observation::Misuse(UNANSWERABLE, card)),
            };
            let mut findings = outcome.unwrap_or_else(|stop| vec![context.stopped(stop)]);
            findings.iter_mut().for_each(|it| {
                it.answer.source = Some(Source::Model(client.settings().model.clone()))
            });
            record.add_findings(step, findings, self.on_step);
            prompt = briefing.observe(
                prompt,
                &call,
                problem.unwrap_or_else(|| Observation::Results(record.seen(first, sql))),
            );
        }
        Err(format!("The model did not finish within {limit} steps."))
    }
}
