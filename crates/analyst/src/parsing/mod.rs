//! Reads a question with the trained parser, with the hand-written grammar as a second opinion.
//!
//! Readings that give the same rows are one reading. The likeliest is the answer only where its
//! calibrated confidence says so; otherwise the person is asked, or the question is declined.

pub(crate) mod agreement;

use asktab_llm::Transport;
use asktab_parser::{Evidence, Grammar, Hypothesis, Input, Tables, Turn};
use asktab_protocol::{Catalog, Failure, Language, Query, ResultSet};
use asktab_query::{Request, Task};
use asktab_resolver::{Context, Plan, Resolution, dated_model, refers_back, say};
use asktab_text::words;
use asktab_wording::Wording;
use chrono::Datelike;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

use crate::candidates::{Candidate, tell_apart};
use crate::second_opinion::converted;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Depth, Stage, Status};

/// docs/parser.md plots right against wrong answers as this moves.
const LEAST_TO_ANSWER: f32 = 0.75;
/// People's follow-ups leave more unsaid than those that the confidence was fitted on.
const LEAST_TO_FOLLOW: f32 = 0.85;
/// A large model is right about 19 times in 20, so the parser must do better than that.
const LEAST_BESIDE_MODEL: f32 = 0.98;
const LEAST_TO_OFFER: f32 = 0.05;
/// With less than this among them, the readings on offer would mostly waste the person's time.
const LEAST_TO_ASK: f32 = 0.25;
const MOST_CHOICES: usize = 3;
/// Each costs a query.
const MOST_TRIED: usize = 5;
const LEAST_TRIED: f32 = 0.01;

/// Where the network runs: a worker for the page, this process for the terminal.
pub trait Parser {
    /// Whether `parse` would not have to wait for the weights.
    fn is_ready(&self) -> bool;

    /// Or why it cannot, for the person.
    fn parse<'a>(&'a self, input: &'a Input)
    -> LocalBoxFuture<'a, Result<Vec<Hypothesis>, String>>;
}

/// A reading as the trace records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Weighed {
    pub request: String,
    pub confidence: f32,
    pub evidence: std::collections::BTreeMap<String, f32>,
}

struct Reading {
    candidate: Candidate,
    result: Option<ResultSet>,
    evidence: Evidence,
}

pub(crate) enum Verdict {
    Settled(Box<Answer>),
    /// The grammar's resolution stands, perhaps with a note on why the parser had no say.
    Deferred(Option<String>),
    /// The model is to answer. This is what the parser would have answered alone.
    Unsure(Option<Box<Candidate>>),
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(crate) async fn parse(
        &self,
        question: &str,
        resolution: &Resolution,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Verdict, Failure> {
        let is_understood = matches!(resolution, Resolution::Understood(_));
        let parser =
            self.parser.filter(|it| it.is_ready() || !(is_understood || self.model.is_some()));
        let Some(parser) = parser.filter(|_| !names_definition(question, context.catalog)) else {
            return Ok(Verdict::Deferred(None));
        };
        let language = asktab_resolver::language_of(question, context);
        let (catalog, voice) = (context.catalog, Voice(language));
        let model = dated_model(catalog, self.today.year());
        let tables = Tables::new(catalog, &model, self.today);
        let offered = history.last().filter(|it| it.status == Status::Clarify);
        let offered = offered.and_then(|it| it.choices.first()?.request());
        let before = match history.last() {
            None => Turn::Nothing,
            Some(_) if offered.is_some() => Turn::Doubt,
            Some(last) if last.status == Status::Answered => Turn::Answer,
            Some(_) => Turn::Refusal,
        };
        let last = history.iter().rfind(|it| it.can_be_followed());
        let earlier = offered
            .cloned()
            .or_else(|| last.and_then(|it| it.request.clone().or_else(|| converted(it, &model))));
        let input = tables.input(question, context.matches, earlier.as_ref());
        let parsed = match trace.time(Stage::Parse, parser.parse(&input)).await {
            Ok(hypotheses) => tables.candidates(&hypotheses),
            Err(cause) => {
                let note = voice.tell(
                    "The trained parser is not available ({0}), so fewer wordings are understood.",
                    &[&cause],
                );
                return Ok(Verdict::Deferred(Some(note)));
            }
        };
        let (plans, vote, against): (&[Plan], _, _) = match resolution {
            Resolution::Understood(plan) => {
                (std::slice::from_ref(plan), Grammar::Agrees, Grammar::Disagrees)
            }
            Resolution::Ambiguous(asked) => {
                (&asked.choices, Grammar::Offers, Grammar::OffersOthers)
            }
            Resolution::Declined(_) => (&[], Grammar::Declines, Grammar::Declines),
        };
        let voted = self.candidates(plans.to_vec(), catalog).unwrap_or_default();
        let against = if voted.is_empty() { Grammar::Declines } else { against };
        let likely = parsed
            .requests
            .iter()
            .filter(|it| it.probability >= LEAST_TRIED && self.allows(it.request.task));
        let likely = likely.take(MOST_TRIED).filter_map(|it| {
            let candidate = Candidate::new(
                it.request.clone(),
                Wording::new(&model, self.today, language),
                language,
            );
            Some((candidate.ok()?, it.probability, against))
        });
        // The grammar's come first, since they carry its notes and what its follow-ups need.
        let proposed = voted.into_iter().take(MOST_TRIED).map(|it| (it, 0.0, vote)).chain(likely);
        let mut readings =
            trace.time(Stage::Weigh, self.grouped(proposed.collect(), catalog)).await?;
        let probabilities = Vec::from_iter(readings.iter().map(|it| it.evidence.probability));
        for (place, Reading { candidate, result, evidence }) in readings.iter_mut().enumerate() {
            let others = probabilities.iter().enumerate().filter(|it| it.0 != place);
            evidence.rival = others.map(|it| *it.1).fold(0.0, f32::max);
            evidence.unanswerable = parsed.unanswerable;
            evidence.found = parsed.requests.iter().map(|it| it.probability).sum();
            evidence.fit = tables.fit(&candidate.request, &input);
            evidence.is_empty = result.as_ref().is_some_and(agreement::is_empty);
            (evidence.before, evidence.refers_back) = (before, refers_back(question, language));
        }
        let mut weighed =
            Vec::from_iter(readings.into_iter().map(|it| (it.evidence.confidence(), it)));
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let record = weighed.iter().map(|(confidence, it)| Weighed {
            request: it.candidate.request.to_string(),
            confidence: *confidence,
            evidence: it.evidence.features(),
        });
        trace.note(serde_json::json!(Vec::from_iter(record)).to_string());
        self.decide(weighed, catalog, language, trace).await
    }

    fn allows(&self, task: Task) -> bool {
        let is_deep = matches!(task, Task::Explain(_) | Task::Anomalies | Task::Forecast);
        !is_deep || self.options.depth != Depth::Quick
    }

    /// Takes each request with the network's probability and the grammar's vote.
    async fn grouped(
        &self,
        proposed: Vec<(Candidate, f32, Grammar)>,
        catalog: &Catalog,
    ) -> Result<Vec<Reading>, Failure> {
        // A query on a server or on a file in place may take minutes, so there only SQL is compared.
        let is_cheap = !catalog.tables.iter().any(|it| it.is_outside());
        let mut readings = Vec::<Reading>::new();
        for (candidate, probability, grammar) in proposed {
            let shows_rows = |it: &Request| matches!(it.task, Task::Answer | Task::Chart(_));
            let is_like = |it: &Reading| {
                let [own, other] = [&it.candidate.request, &candidate.request];
                own.task == other.task || (shows_rows(own) && shows_rows(other))
            };
            let mut same =
                readings.iter().position(|it| is_like(it) && it.candidate.sql == candidate.sql);
            let mut result = None;
            if same.is_none() && is_cheap && shows_rows(&candidate.request) {
                match self.database.run(Query::new(&candidate.sql)).await {
                    Ok(rows) => result = Some(rows),
                    // The grammar's own failure is shown when it is run.
                    Err(_) if probability == 0.0 => {}
                    Err(_) => continue,
                }
                let agrees = |it: &Reading| {
                    it.result.as_ref().zip(result.as_ref()).is_some_and(agreement::agree)
                };
                same = readings.iter().position(agrees);
            }
            let Some(known) = same.map(|it| &mut readings[it]) else {
                let evidence = Evidence { probability, grammar, ..Evidence::default() };
                readings.push(Reading { candidate, result, evidence });
                continue;
            };
            let width = |it: &Option<ResultSet>| it.as_ref().map_or(0, |it| it.columns.len());
            let adds = width(&result) > width(&known.result)
                || (known.candidate.request.task == Task::Answer
                    && candidate.request.task != Task::Answer);
            if adds && probability > known.evidence.probability {
                (known.candidate, known.result) = (candidate, result.or(known.result.take()));
            }
            known.evidence.probability += probability;
        }
        Ok(readings)
    }

    async fn decide(
        &self,
        mut weighed: Vec<(f32, Reading)>,
        catalog: &Catalog,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Verdict, Failure> {
        let best = weighed.first().filter(|(confidence, it)| {
            *confidence
                >= if it.evidence.is_follow_up() { LEAST_TO_FOLLOW } else { LEAST_TO_ANSWER }
        });
        if self.model.is_some() && best.is_none_or(|it| it.0 <= LEAST_BESIDE_MODEL) {
            return Ok(Verdict::Unsure(best.map(|it| it.1.candidate.clone().into())));
        }
        if let Some((confidence, Reading { candidate, .. })) = best {
            let answer = self.run_request_on(catalog, &candidate.request, language, trace).await?;
            let answer = Answer { intent: candidate.intent.clone(), ..answer };
            return Ok(Verdict::Settled(
                answer.read_with(candidate.notes.clone(), *confidence).into(),
            ));
        }
        // What the grammar understood is always offered.
        let is_understood = |it: &(f32, Reading)| it.1.evidence.grammar == Grammar::Agrees;
        weighed.retain(|it| it.0 >= LEAST_TO_OFFER || is_understood(it));
        while let Some(last) =
            weighed.iter().rposition(|it| !is_understood(it) && weighed.len() > MOST_CHOICES)
        {
            weighed.remove(last);
        }
        if weighed.iter().map(|it| it.0).sum::<f32>() < LEAST_TO_ASK
            && !weighed.iter().any(is_understood)
        {
            return Ok(Verdict::Deferred(None));
        }
        let mut candidates = Vec::from_iter(weighed.into_iter().map(|it| it.1.candidate));
        tell_apart(&mut candidates);
        let text = match candidates.len() {
            1 => Voice(language).tell("Is this what you mean?", &[]),
            _ => say(language, "which_reading", &[]),
        };
        Ok(Verdict::Settled(Answer::offering(candidates, text, language).into()))
    }
}

/// The network cannot point at a profile's measures and sets, so it would drop their names.
fn names_definition(question: &str, catalog: &Catalog) -> bool {
    let typed = words(question);
    let measures = catalog.tables.iter().flat_map(|it| &it.measures);
    let measures = measures.flat_map(|it| [&it.name].into_iter().chain(&it.synonyms));
    let sets = catalog.tables.iter().flat_map(|it| it.meaning.sets.keys());
    measures
        .chain(sets)
        .any(|name| words(name).iter().all(|own| typed.iter().any(|it| it.agrees(own))))
}
