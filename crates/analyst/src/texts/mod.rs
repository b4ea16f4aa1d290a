//! Questions where there are texts beside the tables: which way each goes, and what the texts give.

mod dictionary;
mod moves;
mod route;
mod search;
mod summary;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Citation, Failure, Language, Value, ValueMatch};
use asktab_query::{Query, Task};
use asktab_resolver::Context;
use asktab_resolver::texts::{Cue, Request};
use serde::{Deserialize, Serialize};

pub use self::dictionary::{Descriptions, descriptions};
use self::route::Plan;
use crate::parsing::Verdict;
use crate::query::{Halt, Setting};
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage, Status, follow_up};

const CLOSE_COVERAGE: f32 = 0.4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Sql,
    Text,
    Both,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub way: Way,
    /// For the person.
    pub reason: String,
}

/// "handbook, page 3".
pub fn cited_place(citation: &Citation, language: Language) -> String {
    let voice = Voice(language);
    let page = citation.passage.page.map(|it| voice.tell("page {0}", &[&it.to_string()]));
    let row = citation.row.map(|it| voice.tell("row {0}", &[&it.to_string()]));
    let date = citation.date.as_deref().map(|it| voice.date(&Value::from(it)));
    Vec::from_iter([citation.source.clone()].into_iter().chain(page).chain(row).chain(date))
        .join(", ")
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(crate) async fn with_texts(
        &self,
        question: &str,
        verdict: Option<Result<(), asktab_sql::Refusal>>,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let whole = Request::new(question, context);
        let (plan, reason) = match verdict.is_some() && question.starts_with("SELECT ") {
            true => return self.with_sql(question, verdict, history, context, trace).await,
            false => self.route(&whole, &follow_up::earlier(history), context, trace).await,
        };
        if !matches!(plan, Plan::Sql)
            && let Some(answer) =
                self.despite_route(&plan, question, history, context, trace).await?
        {
            let reason = Voice(whole.language).tell("it asks for a figure", &[]);
            return Ok(Answer { route: Some(Route { way: Way::Sql, reason }), ..answer });
        }
        let (way, answer) = match plan {
            Plan::Sql => {
                (Way::Sql, self.with_sql(question, verdict, history, context, trace).await?)
            }
            Plan::Text => {
                let found = trace.time(Stage::Search, self.search(&whole, None, context)).await?;
                (
                    Way::Text,
                    self.summarised(question, found.into_answer(Answer::default()), trace).await,
                )
            }
            Plan::Both(halves) => {
                (Way::Both, self.both(&whole, &halves, history, context, trace).await?)
            }
        };
        Ok(Answer { route: Some(Route { way, reason }), ..answer })
    }

    /// The trained parser's reading, where it finds a query in what the rules would send to the texts.
    async fn despite_route(
        &self,
        plan: &Plan,
        question: &str,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Option<Answer>, Failure> {
        if self.model.is_some() || context.catalog.tables.is_empty() || !self.options.resolver {
            return Ok(None);
        }
        let last = history.iter().copied().rfind(|it| it.can_be_followed());
        let resolution = asktab_resolver::resolve(question, context);
        let verdict =
            Box::pin(self.parse(question, &resolution, last.as_slice(), context, trace)).await?;
        let Verdict::Settled(answer) = verdict else { return Ok(None) };
        let is_query =
            |it: Option<&asktab_query::Request>| it.is_some_and(|it| it.task != Task::Search);
        // Half of a question that asks for both would pass for a whole one.
        let is_whole =
            !matches!(plan, Plan::Both(_)) || !Request::new(question, context).has(Cue::Saying);
        let stands = match answer.status {
            Status::Answered => is_query(answer.request.as_ref()),
            _ => {
                context.catalog.documents.is_empty()
                    && answer.choices.iter().all(|it| is_query(it.request()))
            }
        };
        Ok((stands && is_whole).then_some(*answer))
    }

    /// Passages from the query's rows that hold the question's other words. With no question, any of them.
    pub(crate) async fn search_request(
        &self,
        query: &Query,
        catalog: &Catalog,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let (voice, question) = (Voice(setting.language), setting.trace.question);
        let mut with_prose = catalog.tables.iter().filter(|it| it.has_prose());
        let table = query.table.clone().or(with_prose
            .next()
            .filter(|_| with_prose.next().is_none())
            .map(|it| it.name.clone()));
        let Query { table, select, .. } =
            asktab_query::explicit(&Query { table, ..query.clone() }, &setting.model)?;
        let table = table.and_then(|it| catalog.table(&it)).filter(|it| it.has_prose());
        let table = table.ok_or_else(|| {
            Halt::Declined(voice.tell("These rows have no column of free text to search.", &[]))
        })?;
        let matches = self.matches_in(catalog, question).await?;
        let context = Context { catalog, matches: &matches, today: self.today, previous: None };
        let mut request = Request::new(question, &context);
        request.language = setting.language;
        let search = self.search_rows(&request, table, select.filter.as_ref(), &context);
        let answer =
            setting.trace.time(Stage::Search, search).await?.into_answer(Answer::default());
        let route =
            Some(Route { way: Way::Text, reason: voice.tell("it asks what the texts say", &[]) });
        Ok(Answer { route, ..self.summarised(question, answer, setting.trace).await })
    }

    /// Adds the passages that a question asks for to figures that were computed without them.
    pub(crate) async fn with_passages(
        &self,
        computed: Answer,
        question: &str,
    ) -> Result<Answer, Failure> {
        let catalog = self.profile.describe(self.database.catalog());
        let matches = self.matches_in(&catalog, question).await?;
        let context =
            Context { catalog: &catalog, matches: &matches, today: self.today, previous: None };
        let whole = Request::new(question, &context);
        let halves = self.two_requests(&whole, &context).await;
        let text = halves.as_ref().map_or(&whole, |[_, text]| text);
        let found = self.search(text, Some(&whole), &context).await?;
        // The reading already names the search.
        let (reading, stands_alone) = (computed.reading.clone(), computed.stands_alone);
        let route = Some(Route { way: Way::Both, reason: route::asks_both(Voice(whole.language)) });
        Ok(Answer { reading, stands_alone, route, ..found.into_answer(computed) })
    }

    async fn both(
        &self,
        whole: &Request,
        [figure, text]: &[Request; 2],
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = match self.price_move(whole, figure, text, context, trace).await? {
            Some(answer) => answer,
            None => {
                let matches = within(figure, context);
                // The figure follows up on nothing, but what was hidden before stays so.
                let blank = |it: &&Answer| Answer {
                    question: it.question.clone(),
                    masked: it.masked.clone(),
                    ..Answer::default()
                };
                let earlier = Vec::from_iter(history.iter().map(blank));
                let computed = self
                    .with_sql(
                        &figure.text,
                        None,
                        &Vec::from_iter(&earlier),
                        &Context { matches: &matches, previous: None, ..*context },
                        trace,
                    )
                    .await?;
                let found =
                    trace.time(Stage::Search, self.search(text, Some(whole), context)).await?;
                found.into_answer(computed)
            }
        };
        Ok(self.summarised(&whole.text, Answer { intent: None, ..answer }, trace).await)
    }
}

/// The values that one half of a question names.
fn within(request: &Request, context: &Context) -> Vec<ValueMatch> {
    let start = request.text.len() - request.text.trim_start().len();
    context
        .matches
        .iter()
        .filter(|it| start <= it.span.start && it.span.end <= request.text.len())
        .cloned()
        .collect()
}

/// What a search gave.
struct Found {
    language: Language,
    citations: Vec<Citation>,
    /// What was looked for, and among which rows.
    reading: String,
}

impl Found {
    /// Adds the passages to what was computed, if anything was.
    fn into_answer(self, mut answer: Answer) -> Answer {
        let (voice, is_computed) = (Voice(self.language), answer.status == Status::Answered);
        let own = match self.citations.is_empty() {
            true => voice.tell("No passage matches.", &[]),
            false if is_computed => voice.tell("The closest passages are below. They do not show a cause.", &[]),
            false if self.citations.iter().all(|it| it.coverage == 0.0) => {
                voice.tell("No passage holds these words. Here are all the rows that pass the filter.", &[])
            }
            false if self.citations.iter().all(|it| it.coverage < CLOSE_COVERAGE) => {
                voice.tell("No passage holds most of these words. These come closest, and may be beside the point.", &[])
            }
            false => voice.tell("These passages match best.", &[]),
        };
        if !is_computed && !answer.text.is_empty() {
            let cause = asktab_phrases::message(self.language, &std::mem::take(&mut answer.text));
            answer.warnings.push(voice.tell("The figure was not computed. {0}", &[&cause]));
        }
        Answer {
            status: if is_computed || !self.citations.is_empty() {
                Status::Answered
            } else {
                Status::Declined
            },
            source: answer.source.clone().or(Some(Source::Resolver)),
            text: voice.joined([answer.text.clone(), own]).trim().to_owned(),
            reading: Some(
                Vec::from_iter(answer.reading.iter().chain([&self.reading]).map(String::as_str))
                    .join("; "),
            ),
            language: self.language,
            citations: self.citations,
            stands_alone: true,
            ..answer
        }
    }
}
