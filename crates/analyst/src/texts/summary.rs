//! A model's answer from the passages. It stands only if it cites them, and takes every figure from them.

use asktab_llm::{Level, Prompt, Transport};

use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(super) async fn summarised(
        &self,
        question: &str,
        mut answer: Answer,
        trace: &Trace<'_>,
    ) -> Answer {
        let Some(client) = self.model.filter(|_| !answer.citations.is_empty()) else {
            return answer;
        };
        let voice = Voice(answer.language);
        if client.reach().await.is_ok_and(|it| it.level < Level::Samples) {
            answer.notes.push(voice.tell(
                "The model was not shown the passages: that takes the level “samples”.",
                &[],
            ));
            return answer;
        }
        let computed = if answer.result.is_some() { answer.text.clone() } else { String::new() };
        let prompt = Prompt::reading(question.trim(), &computed, &answer.citations);
        let said = self.ask_for(client, &prompt, "text", Stage::Word, trace).await;
        match said.filter(|it| is_grounded(it, question, &answer)) {
            Some(text) => {
                answer.text = voice.joined([computed, text]).trim().to_owned();
                answer.source = Some(Source::Model(client.settings().model.clone()));
            }
            None => answer.notes.push(voice.tell(
                "The model gave no answer that rests on the passages, so they stand alone.",
                &[],
            )),
        }
        answer
    }
}

/// The numbers in a text, with their marks of thousands and decimals.
fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|it: char| !it.is_numeric() && !".,".contains(it));
    runs.map(|it| it.trim_matches(['.', ','])).filter(|it| !it.is_empty())
}

fn is_grounded(text: &str, question: &str, answer: &Answer) -> bool {
    let mut pieces = text.split('[');
    let (mut words, mut known) = (Vec::from_iter(pieces.next()), vec![question, &answer.text]);
    for piece in pieces {
        let Some((cited, after)) = piece.split_once(']') else { return false };
        for number in cited.split(',') {
            let place = number.trim().parse::<usize>().ok().and_then(|it| it.checked_sub(1));
            let Some(citation) = place.and_then(|it| answer.citations.get(it)) else {
                return false;
            };
            known.extend(
                citation
                    .passage
                    .heading
                    .iter()
                    .chain(&citation.date)
                    .chain([&citation.passage.text])
                    .map(String::as_str),
            );
        }
        words.push(after);
    }
    let is_known = |number: &str| {
        known
            .iter()
            .flat_map(|it| numbers(it))
            .any(|it| it == number || it.trim_start_matches('0') == number)
    };
    words.len() > 1 && words.iter().flat_map(|it| numbers(it)).all(is_known)
}
