//! Sends a question to SQL, to the texts or to both: by rule where it is plain, by a model or by what
//! a search finds where it is not, and to SQL on any failure.

use asktab_llm::{Earlier, Transport};
use asktab_resolver::inquiry::inquire;
use asktab_resolver::texts::{Cue, Request, named_security};
use asktab_resolver::{Context, Resolution, resolve};

use super::search::LEAST_COVERAGE;
use super::within;
use crate::model::Asked;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Database, Stage};

/// A passage draws a question from SQL by holding this much of the share that fits the tables.
const EVIDENCE: f32 = 0.75;
/// What is added to that where the question computes.
const DOUBT: f32 = 0.2;
/// No more of its words than this mean anything in the tables.
const SLIGHT_FIT: f32 = 0.5;
const MOST_CUTS: usize = 4;
const FIGURING: [Cue; 4] = [Cue::Amount, Cue::Computing, Cue::Comparing, Cue::Moving];

pub(super) enum Plan {
    Sql,
    Text,
    /// The request for a figure, and the one for texts.
    Both(Box<[Request; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Resolved,
    Computes,
    AsksWords,
    OnlyTexts,
}

fn has_any(request: &Request, cues: &[Cue]) -> bool {
    cues.iter().any(|it| request.has(*it))
}

fn is_resolved(request: &Request, context: &Context) -> bool {
    let matches = within(request, context);
    let context = Context { matches: &matches, ..*context };
    !matches!(resolve(&request.text, &context), Resolution::Declined(_))
        || inquire(&request.text, &context).is_some_and(|it| it.understood.is_ok())
}

/// `None` where the request is not plain.
fn rule(request: &Request, context: &Context) -> Option<Rule> {
    let catalog = context.catalog;
    let counts = has_any(request, &[Cue::Amount, Cue::Computing]);
    let about_document = !catalog.documents.is_empty()
        && (has_any(request, &[Cue::Document, Cue::Procedure])
            || catalog.documents.iter().any(|it| request.names(&it.name)));
    if catalog.tables.is_empty() {
        Some(Rule::OnlyTexts)
    } else if (counts || !request.has(Cue::Saying)) && is_resolved(request, context) {
        Some(Rule::Resolved)
    } else if about_document {
        Some(Rule::AsksWords)
    } else if request.has(Cue::Entries)
        && (request.has(Cue::Amount) || (counts && !request.has(Cue::Saying)))
    {
        Some(Rule::Computes)
    } else if has_any(request, &[Cue::Saying, Cue::Entries]) {
        Some(Rule::AsksWords)
    } else {
        let computes =
            request.has(Cue::Computing) && request.names_figure() && catalog.documents.is_empty();
        (computes || (request.compares_figure() && request.fit() >= 0.5)).then_some(Rule::Computes)
    }
}

pub(super) fn asks_both(voice: Voice) -> String {
    voice.tell("it asks for a figure and for what the texts say", &[])
}

fn asks_no_figure(request: &Request) -> bool {
    !has_any(request, &FIGURING)
        && !request.names_figure()
        && (request.fit() <= SLIGHT_FIT || request.has(Cue::Relating))
}

pub(super) fn asks_price(request: &Request, context: &Context) -> bool {
    let securities = named_security(request, context);
    securities.iter().any(|it| request.has(Cue::Price) || (it.is_named && request.has(Cue::Moving)))
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Gives the plan, and the reason for it.
    pub(super) async fn route(
        &self,
        whole: &Request,
        earlier: &[Earlier],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> (Plan, String) {
        let (voice, ruled) = (Voice(whole.language), rule(whole, context));
        let is_plain_sql = ruled == Some(Rule::Resolved)
            && !has_any(whole, &[Cue::Saying, Cue::Entries, Cue::Relating]);
        if !is_plain_sql
            && ruled != Some(Rule::OnlyTexts)
            && let Some(halves) = self.two_requests(whole, context).await
        {
            return (Plan::Both(halves.into()), asks_both(voice));
        }
        match ruled {
            Some(Rule::Resolved) => {
                (Plan::Sql, voice.tell("every word of it fits the tables", &[]))
            }
            Some(Rule::Computes) => (Plan::Sql, voice.tell("it asks for a figure", &[])),
            Some(Rule::AsksWords) => (Plan::Text, voice.tell("it asks what the texts say", &[])),
            Some(Rule::OnlyTexts) => {
                (Plan::Text, voice.tell("there are documents and no table", &[]))
            }
            None => match self.model {
                Some(client) => {
                    let asked = Asked {
                        question: &whole.text,
                        asked_back: &[],
                        history: &[],
                        earlier,
                        catalog: context.catalog,
                        language: whole.language,
                    };
                    let prompt = self.brief(client, &asked, trace).await.map(|it| it.routing());
                    let said = match prompt {
                        Ok(prompt) => {
                            self.ask_for(client, &prompt, "route", Stage::Route, trace).await
                        }
                        Err(_) => None,
                    };
                    let chosen = voice.tell("the model chose so", &[]);
                    match said.as_deref() {
                        Some("sql") => (Plan::Sql, chosen),
                        Some("text") => (Plan::Text, chosen),
                        Some("both") => (Plan::Both([whole.clone(), whole.clone()].into()), chosen),
                        _ => (
                            Plan::Sql,
                            voice.tell("it is not plain, and the model gave no choice", &[]),
                        ),
                    }
                }
                None if self.is_in_texts(whole, context).await => (
                    Plan::Text,
                    voice.tell("its words are in the texts, and do not fit the tables", &[]),
                ),
                None if asks_no_figure(whole) => {
                    (Plan::Text, voice.tell("it asks for no figure", &[]))
                }
                None => (Plan::Sql, voice.tell("no passage holds its words", &[])),
            },
        }
    }

    async fn is_in_texts(&self, request: &Request, context: &Context<'_>) -> bool {
        let computes = request.has(Cue::Computing) && request.fit() > 0.0;
        let least =
            (EVIDENCE * request.fit()).max(LEAST_COVERAGE) + if computes { DOUBT } else { 0.0 };
        self.best_coverage(request, context).await.is_ok_and(|it| it >= least)
    }

    pub(super) async fn two_requests(
        &self,
        whole: &Request,
        context: &Context<'_>,
    ) -> Option<[Request; 2]> {
        for [first, second] in whole.halves().into_iter().take(MOST_CUTS) {
            for (figure, text, is_first) in [(&first, &second, true), (&second, &first, false)] {
                if self.asks_figure(figure, is_first, context).await
                    && self.asks_texts(text, context).await
                {
                    return Some([figure.clone(), text.clone()]);
                }
            }
        }
        let has_dated_prose =
            context.catalog.tables.iter().any(|table| {
                table.has_prose() && table.columns.iter().any(|it| it.kind.is_temporal())
            });
        let relates = whole.has(Cue::Relating)
            || (whole.has(Cue::Entries) && whole.has(Cue::Moving) && !whole.has(Cue::Saying));
        (relates && has_dated_prose && asks_price(whole, context))
            .then(|| [whole.clone(), whole.clone()])
    }

    /// "News about costs and revenue" ends in a figure's name, and asks for none.
    async fn asks_figure(&self, request: &Request, is_first: bool, context: &Context<'_>) -> bool {
        let counts = has_any(request, &[Cue::Amount, Cue::Computing, Cue::Moving]);
        match rule(request, context) {
            Some(Rule::Resolved | Rule::Computes) => counts || (is_first && request.names_figure()),
            Some(_) => false,
            None => {
                ((counts || (is_first && request.fit() >= SLIGHT_FIT))
                    && asks_price(request, context))
                    || (((counts && request.fit() > 0.0)
                        || (is_first && request.names_figure() && request.fit() > SLIGHT_FIT))
                        && !self.is_in_texts(request, context).await)
            }
        }
    }

    async fn asks_texts(&self, request: &Request, context: &Context<'_>) -> bool {
        match rule(request, context) {
            Some(Rule::AsksWords) => true,
            Some(_) => {
                request.has(Cue::Entries) && !has_any(request, &[Cue::Amount, Cue::Computing])
            }
            // "In percent" and "when did it start" go on with the figure.
            None => {
                let has_topic = request.terms(&[]).len() > 1
                    || (request.has(Cue::Relating) && request.fit() == 0.0);
                has_topic
                    && !has_any(request, &FIGURING)
                    && self.is_in_texts(request, context).await
            }
        }
    }
}
