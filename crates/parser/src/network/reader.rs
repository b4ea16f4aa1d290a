//! Reads the question together with the items, into what the writer attends to.

use std::collections::HashMap;

use asktab_weights::WIDTH;
use rten::Value;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView};

use super::encoder::STATE;
use super::{Network, Result};
use crate::input::Target;
use crate::{Example, Input};

/// Training saw few tables with more, so those that are least like the question are left out.
const MOST_COLUMNS: usize = 44;
const MOST_CELLS: usize = 48;
/// Of the cells that no word links to, only this many are encoded.
const MOST_UNLINKED_CELLS: usize = 120;

pub(super) struct Memory {
    /// The places in the input of the items that were read.
    pub items: Vec<usize>,
    /// The reader's outputs, which are the writer's last inputs.
    pub states: [Value; 5],
}

impl Network {
    pub(super) fn read(&mut self, example: &Example, input: &Input) -> Result<Memory> {
        let length = example.question.len();
        let question = self.encoder.encode(&[&example.question])?;
        let question = NdTensor::from_data([length, STATE], question);
        let items = self.narrowed(example, input, question.view())?;
        let (pooled, cosines) = self.compared(example, &items, question.view())?;

        let names = &self.names;
        let place = |item: usize| items.iter().position(|it| *it == item);
        let mut tags = NdTensor::zeros([length, names.tags.len()]);
        let mut features = NdTensor::zeros([items.len(), names.features.len()]);
        let mut samples = NdTensor::<f32, 2>::zeros([items.len(), WIDTH]);
        let mut links = NdTensor::zeros([length, items.len(), names.links.len()]);
        let mut relations = NdTensor::zeros([items.len(), items.len(), names.relations.len()]);
        let known = |all: &HashMap<String, usize>, name: &str| all.get(name).copied();
        for (token, name) in &example.tags {
            known(&names.tags, name).into_iter().for_each(|it| tags[[*token, it]] = 1f32);
        }
        for (row, item) in items.iter().map(|it| &example.items[*it]).enumerate() {
            let own = item.features.iter().filter_map(|it| known(&names.features, it));
            own.for_each(|it| features[[row, it]] = 1f32);
            for (token, name) in &item.links {
                known(&names.links, name)
                    .into_iter()
                    .for_each(|it| links[[*token, row, it]] = 1f32);
            }
            for token in &item.sample {
                for (at, value) in self.encoder.vocabulary.embedding(*token).enumerate() {
                    samples[[row, at]] += value / item.sample.len() as f32;
                }
            }
        }
        for (from, to, name) in example.relations {
            if let [Some(from), Some(to), Some(kind)] =
                [place(*from), place(*to), known(&names.relations, name)]
            {
                relations[[from, to, kind]] = 1f32;
            }
        }
        let inputs = [
            question.into_dyn(),
            tags.into_dyn(),
            pooled.into_dyn(),
            samples.into_dyn(),
            features.into_dyn(),
            cosines.into_dyn(),
            links.into_dyn(),
            relations.into_dyn(),
        ];
        let batch = inputs.into_iter().map(|it| it.with_new_axis(0).into());
        Ok(Memory { states: self.reader.run(batch.collect())?, items })
    }

    /// Each item's mean state, and its cosines with each token of the question.
    fn compared(
        &mut self,
        example: &Example,
        items: &[usize],
        question: NdTensorView<f32, 2>,
    ) -> Result<(NdTensor<f32, 2>, NdTensor<f32, 3>)> {
        let labels = Vec::from_iter(items.iter().map(|it| &example.items[*it].label[..]));
        self.encoder.learn(labels.iter().copied())?;
        let longest = labels.iter().map(|it| it.len()).fold(1, usize::max);
        let (mut states, mut mask) = (Vec::new(), Vec::new());
        for (count, label) in (1..).zip(&labels) {
            states.extend_from_slice(self.encoder.label(label));
            states.resize(count * longest * STATE, 0.0);
            mask.extend((0..longest).map(|at| f32::from(at < label.len())));
        }
        let [pooled, cosines] = self.similarity.run(vec![
            question.into(),
            NdTensor::from_data([items.len(), longest, STATE], states).into(),
            NdTensor::from_data([items.len(), longest], mask).into(),
        ])?;
        Ok((pooled.try_into()?, cosines.try_into()?))
    }

    fn narrowed(
        &mut self,
        example: &Example,
        input: &Input,
        question: NdTensorView<f32, 2>,
    ) -> Result<Vec<usize>> {
        let is_column = |at: &usize| matches!(input.items[*at].target, Target::Column { .. });
        let is_cell = |at: &usize| example.items[*at].column.is_some();
        let mut items = Vec::from_iter(0..example.items.len());
        for (is_kind, most) in
            [(&is_column as &dyn Fn(&usize) -> bool, MOST_COLUMNS), (&is_cell, MOST_CELLS)]
        {
            let mut rivals = Vec::from_iter(items.iter().copied().filter(is_kind));
            if rivals.len() <= most {
                continue;
            }
            let evidence = |at: usize| {
                let item = &example.items[at];
                let is_earlier = item.features.iter().any(|it| it.starts_with("was in"));
                let is_main = item.features.iter().any(|it| it == "is the main date");
                0.1 * item.links.len().min(5) as f32 + f32::from(is_earlier || is_main)
            };
            rivals.sort_by(|a, b| evidence(*b).total_cmp(&evidence(*a)));
            if is_cell(&rivals[0]) {
                rivals.truncate(MOST_UNLINKED_CELLS);
            }
            let (_, cosines) = self.compared(example, &rivals, question)?;
            let likeness = |row: usize| {
                let channels = (0..cosines.size(2)).map(|channel| {
                    (0..cosines.size(0)).map(|it| cosines[[it, row, channel]]).fold(0.0, f32::max)
                });
                channels.sum::<f32>() / cosines.size(2) as f32
            };
            let scores =
                rivals.iter().enumerate().map(|(row, at)| (likeness(row) + evidence(*at), *at));
            let mut scores = Vec::from_iter(scores);
            scores.sort_by(|a, b| b.0.total_cmp(&a.0));
            let kept = Vec::from_iter(scores.iter().take(most).map(|it| it.1));
            let stays = |at: &usize| !is_kind(at) || kept.contains(at);
            items.retain(|at| stays(at) && example.items[*at].column.as_ref().is_none_or(stays));
        }
        Ok(items)
    }
}
