//! Beam search over the writer's outputs, among those that can still become a request.

use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::reader::Memory;
use super::{Hypothesis, Network, Result};
use crate::input::Target;
use crate::tokens::is_viable;
use crate::{Example, Input, Token, render};

const WIDTH: usize = 6;
const MOST_STEPS: usize = 64;
/// A beam that falls below this could change no decision.
const LEAST_PROBABILITY: f32 = 0.002;
/// The first word, which also starts a request.
const END: usize = 0;

#[derive(Clone, Default)]
struct Beam {
    tokens: Vec<Token>,
    /// The first token of a quotation whose last is due.
    opened: Option<usize>,
    /// The last column, whose cells may follow.
    column: Option<usize>,
    output: usize,
    probability: f32,
}

struct Choices<'a> {
    words: &'a [String],
    memory: &'a Memory,
    example: &'a Example<'a>,
    input: &'a Input,
}

impl Network {
    pub(super) fn search(
        &self,
        memory: &Memory,
        example: &Example,
        input: &Input,
    ) -> Result<Vec<Hypothesis>> {
        let choices = Choices { words: &self.names.words, memory, example, input };
        let [start, constant @ ..] = &memory.states;
        let mut past = NdTensor::<f32, 3>::try_from(start.clone())?;
        let mut beams = vec![Beam { output: END, probability: 1.0, ..Beam::default() }];
        let mut done = Vec::new();
        for position in 0..MOST_STEPS {
            let outputs = Vec::from_iter(beams.iter().map(|it| it.output as i32));
            let mut inputs = vec![
                NdTensor::from_data([1, beams.len()], outputs).into(),
                NdTensor::from_data([1], vec![position as i32]).into(),
                past.view().into(),
            ];
            inputs.extend(constant.iter().map(Into::into));
            let [scores, grown] = self.writer.run(inputs)?;
            let (scores, grown) = (
                NdTensor::<f32, 2>::try_from(scores)?.to_vec(),
                NdTensor::<f32, 3>::try_from(grown)?,
            );
            let mut next = Vec::new();
            for (row, scores) in scores.chunks(scores.len() / beams.len()).enumerate() {
                let beam = &beams[row];
                for (output, probability) in choices.likely(beam, scores) {
                    match choices.extended(beam, output, probability) {
                        Some(_) if output == END => {
                            done.push(Hypothesis {
                                text: render(&beam.tokens, input),
                                probability,
                            });
                        }
                        longer => next.extend(longer.map(|it| (it, row))),
                    }
                }
            }
            next.sort_by(|a, b| b.0.probability.total_cmp(&a.0.probability));
            next.truncate(WIDTH);
            if next.is_empty() {
                break;
            }
            let rows = Vec::from_iter(next.iter().flat_map(|it| grown.slice(it.1).to_vec()));
            past = NdTensor::from_data([next.len(), grown.size(1), grown.size(2)], rows);
            beams = next.into_iter().map(|it| it.0).collect();
        }
        done.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Ok(done)
    }
}

/// The outputs are the words, then the question's tokens, then the items.
impl Choices<'_> {
    fn item(&self, output: usize) -> Option<usize> {
        let place = output.checked_sub(self.words.len() + self.example.question.len())?;
        Some(self.memory.items[place])
    }

    /// The outputs that are worth trying, each with the probability of the beam with it.
    fn likely(&self, beam: &Beam, scores: &[f32]) -> Vec<(usize, f32)> {
        let is_open = |output: usize| match self.item(output).map(|it| &self.input.items[it].target)
        {
            Some(Target::Cell { column, .. }) => beam.column == Some(*column),
            target => target != Some(&Target::Earlier),
        };
        let open = Vec::from_iter(scores.iter().copied().enumerate().filter(|it| is_open(it.0)));
        let highest = open.iter().map(|it| it.1).fold(f32::MIN, f32::max);
        let total: f32 = open.iter().map(|it| (it.1 - highest).exp()).sum();
        let each = open.iter().map(|it| (it.0, beam.probability * (it.1 - highest).exp() / total));
        each.filter(|it| it.1 >= LEAST_PROBABILITY).collect()
    }

    fn extended(&self, beam: &Beam, output: usize, probability: f32) -> Option<Beam> {
        let mut beam = Beam { output, probability, ..beam.clone() };
        let piece = output.checked_sub(self.words.len()).filter(|_| self.item(output).is_none());
        let token = match (beam.opened.take(), piece, self.item(output)) {
            (Some(first), Some(last), _) if first <= last => {
                Token::Quotation(self.example.spans[first].start..self.example.spans[last].end)
            }
            (Some(_), ..) => return None,
            (None, Some(first), _) => return Some(Beam { opened: Some(first), ..beam }),
            (None, None, Some(item)) => {
                if matches!(self.input.items[item].target, Target::Column { .. }) {
                    beam.column = Some(item);
                }
                Token::Item(item)
            }
            (None, None, None) if output == END => return Some(beam),
            (None, None, None) => Token::Word(self.words[output].clone()),
        };
        beam.tokens.push(token);
        is_viable(&beam.tokens, self.input).then_some(beam)
    }
}
