//! Reads weights from safetensors files.
//!
//! A matrix is 8-bit, with a scale for each column in `NAME.scale`. A token's embedding is 4-bit,
//! with one scale. All else is 32-bit.

use safetensors::{Dtype, SafeTensors};

use crate::{Error, WIDTH};

/// Halfway through the sixteen values of four bits.
pub(crate) const MIDDLE: f32 = 7.5;

pub struct Tensor {
    pub name: String,
    pub values: Vec<f32>,
}

pub(crate) fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect()
}

pub fn read_tensors(file: &[u8]) -> Result<Vec<Tensor>, Error> {
    let tensors = SafeTensors::deserialize(file)?;
    let read = |(name, view): (&str, safetensors::tensor::TensorView)| {
        let values = match view.dtype() {
            Dtype::I8 => {
                let scales = floats(tensors.tensor(&format!("{name}.scale"))?.data());
                let mut values = Vec::with_capacity(view.data().len());
                for row in view.data().chunks(scales.len()) {
                    values
                        .extend(row.iter().zip(&scales).map(|(it, by)| f32::from(*it as i8) * by));
                }
                values
            }
            _ => floats(view.data()),
        };
        Ok(Tensor { name: name.to_owned(), values })
    };
    tensors.iter().filter(|it| !it.0.ends_with(".scale")).map(read).collect()
}

/// The encoder's tokens, by their ids.
pub struct Vocabulary {
    pub pieces: Vec<String>,
    /// The logarithm of each one's probability.
    pub scores: Vec<f32>,
    embeddings: Vec<u8>,
    scales: Vec<f32>,
}

impl Vocabulary {
    pub fn read(file: &[u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(file)?;
        let bytes = |name| tensors.tensor(name).map(|it| it.data());
        Ok(Self {
            pieces: serde_json::from_slice(bytes("pieces")?)?,
            scores: floats(bytes("scores")?),
            embeddings: bytes("embeddings")?.to_vec(),
            scales: floats(bytes("embeddings.scale")?),
        })
    }

    pub fn embedding(&self, token: u32) -> impl Iterator<Item = f32> {
        let (start, scale) = (token as usize * WIDTH / 2, self.scales[token as usize]);
        let halves = self.embeddings[start..][..WIDTH / 2].iter().flat_map(|it| [it & 15, it >> 4]);
        halves.map(move |it| (f32::from(it) - MIDDLE) * scale)
    }
}
