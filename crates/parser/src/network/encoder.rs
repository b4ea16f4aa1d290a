//! The frozen encoder, with the states of the names that it has already read.

use std::collections::HashMap;

use asktab_weights::{Vocabulary, WIDTH, read_tensors};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};

use super::Result;
use super::graph::{self, Graph};
use crate::tokenizer::{END, START};

/// A token's state is its embedding, and the outputs of the middle layer and of the last.
pub(super) const STATE: usize = 3 * WIDTH;
/// Some 25 kB each.
const MOST_KEPT: usize = 2_000;

pub(super) struct Encoder {
    graph: Graph,
    pub vocabulary: Vocabulary,
    labels: HashMap<Vec<u32>, Vec<f32>>,
}

impl Encoder {
    pub fn new(layers: &[u8], vocabulary: Vocabulary) -> Result<Self> {
        let options = graph::options(read_tensors(layers)?);
        let graph = Graph::load(&options, include_bytes!("../../model/encoder.onnx"))?;
        Ok(Self { graph, vocabulary, labels: HashMap::new() })
    }

    /// The states of texts of one length, one after another.
    pub fn encode(&self, texts: &[&[u32]]) -> Result<Vec<f32>> {
        let tokens = texts.iter().flat_map(|it| [&[START], *it, &[END]].concat());
        let embedded = Vec::from_iter(tokens.flat_map(|it| self.vocabulary.embedding(it)));
        let embedded = NdTensor::from_data([texts.len(), texts[0].len() + 2, WIDTH], embedded);
        let [states] = self.graph.run(vec![embedded.into()])?;
        Ok(Tensor::<f32>::try_from(states)?.to_vec())
    }

    pub fn learn<'a>(&mut self, labels: impl Iterator<Item = &'a [u32]>) -> Result<()> {
        if self.labels.len() > MOST_KEPT {
            self.labels.clear();
        }
        let mut new =
            Vec::from_iter(labels.filter(|it| !it.is_empty() && self.label(it).is_empty()));
        new.sort_unstable_by_key(|it| (it.len(), *it));
        new.dedup();
        for batch in new.chunk_by(|a, b| a.len() == b.len()) {
            let states = self.encode(batch)?;
            let each = states.chunks(states.len() / batch.len()).map(<[f32]>::to_vec);
            self.labels.extend(batch.iter().map(|it| it.to_vec()).zip(each));
        }
        Ok(())
    }

    /// Empty unless it was learnt.
    pub fn label(&self, tokens: &[u32]) -> &[f32] {
        self.labels.get(tokens).map_or(&[], Vec::as_slice)
    }
}
