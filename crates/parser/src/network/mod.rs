//! The neural network. `training/model.py` defines it, and exports the graphs that run here.

mod beam;
mod encoder;
mod graph;
mod reader;

use std::collections::HashMap;

use asktab_weights::{Vocabulary, read_tensors};
use serde::{Deserialize, Serialize};

use self::encoder::Encoder;
use self::graph::Graph;
use crate::{Example, Input, Tokenizer};

/// A request in the text form, or [`crate::NONE`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hypothesis {
    pub text: String,
    pub probability: f32,
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The names that the weights were trained with, in the order of their rows.
#[derive(Deserialize)]
struct Names {
    words: Vec<String>,
    tags: HashMap<String, usize>,
    features: HashMap<String, usize>,
    links: HashMap<String, usize>,
    relations: HashMap<String, usize>,
}

pub struct Network {
    tokenizer: Tokenizer,
    encoder: Encoder,
    names: Names,
    similarity: Graph,
    reader: Graph,
    writer: Graph,
}

impl Network {
    /// Takes the contents of the encoder's [`asktab_weights::FILES`].
    pub fn load(files: [&[u8]; 2]) -> Result<Self> {
        asktab_weights::verify(files)?;
        let vocabulary = Vocabulary::read(files[1])?;
        let own = graph::options(read_tensors(include_bytes!("../../model/weights.safetensors"))?);
        Ok(Self {
            tokenizer: Tokenizer::new(&vocabulary),
            encoder: Encoder::new(files[0], vocabulary)?,
            names: serde_json::from_str(include_str!("../../model/names.json"))?,
            similarity: Graph::load(&own, include_bytes!("../../model/similarity.onnx"))?,
            reader: Graph::load(&own, include_bytes!("../../model/reader.onnx"))?,
            writer: Graph::load(&own, include_bytes!("../../model/writer.onnx"))?,
        })
    }

    /// The likeliest first. There are none for a question that is empty or too long.
    pub fn parse(&mut self, input: &Input) -> Result<Vec<Hypothesis>> {
        let Some(example) = Example::new(input, &self.tokenizer) else { return Ok(Vec::new()) };
        let memory = self.read(&example, input)?;
        self.search(&memory, &example, input)
    }
}
