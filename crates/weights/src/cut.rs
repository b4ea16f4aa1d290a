//! Cuts the published encoder down from 470 MB: the tokens of our languages, and fewer bits.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use crate::format::{MIDDLE, floats};
use crate::{Error, SOURCES, WIDTH, check};

/// One bit for each published token. `training/vocabulary.py` writes it.
const KEPT: &[u8] = include_bytes!("kept_tokens.bin");
const EMBEDDINGS: &str = "embeddings.word_embeddings.weight";
/// No text that the parser encodes has more tokens.
const POSITIONS: usize = 128;

#[derive(Deserialize)]
struct Tokenizer {
    model: Unigram,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f32)>,
}

#[derive(Default)]
struct File(Vec<(String, Dtype, Vec<usize>, Vec<u8>)>);

impl File {
    fn add_floats(&mut self, name: &str, shape: &[usize], values: &[f32]) {
        let bytes = values.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.0.push((name.to_owned(), Dtype::F32, shape.to_vec(), bytes));
    }

    fn finish(&self) -> Result<Vec<u8>, Error> {
        let views = self.0.iter().map(|(name, kind, shape, bytes)| {
            Ok((name, TensorView::new(*kind, shape.clone(), bytes)?))
        });
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>, Error>>()?, None)?)
    }
}

/// Takes the contents of [`SOURCES`], and gives those of [`crate::FILES`].
pub fn cut(sources: [&[u8]; 2]) -> Result<[Vec<u8>; 2], Error> {
    SOURCES.iter().zip(sources).try_for_each(|(it, bytes)| check(it.name, bytes, it.sha256))?;
    let model = SafeTensors::deserialize(sources[0])?;
    Ok([layers(&model)?, vocabulary(&model, serde_json::from_slice(sources[1])?)?])
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs()))
}

fn layers(model: &SafeTensors) -> Result<Vec<u8>, Error> {
    let mut file = File::default();
    for (name, view) in model.iter() {
        if name == EMBEDDINGS || name.starts_with("pooler") || view.dtype() != Dtype::F32 {
            continue;
        }
        let values = floats(view.data());
        match *view.shape() {
            // Transposed, so that a state is multiplied by it as it stands.
            [outputs, inputs] if name.starts_with("encoder") => {
                let scales = Vec::from_iter(values.chunks(inputs).map(|it| largest(it) / 127.0));
                let quantised = (0..inputs * outputs).map(|at| {
                    let (input, output) = (at / outputs, at % outputs);
                    (values[output * inputs + input] / scales[output]).round() as i8 as u8
                });
                let shape = vec![inputs, outputs];
                file.0.push((name.to_owned(), Dtype::I8, shape, quantised.collect()));
                file.add_floats(&format!("{name}.scale"), &[outputs], &scales);
            }
            [rows, width] => {
                let rows = rows.min(POSITIONS);
                file.add_floats(name, &[rows, width], &values[..rows * width]);
            }
            _ => file.add_floats(name, view.shape(), &values),
        }
    }
    file.finish()
}

fn vocabulary(model: &SafeTensors, tokenizer: Tokenizer) -> Result<Vec<u8>, Error> {
    let rows = model.tensor(EMBEDDINGS)?.data().chunks(WIDTH * size_of::<f32>());
    let tokens = tokenizer.model.vocab.into_iter().zip(rows).enumerate();
    let (mut pieces, mut scores, mut scales, mut packed) = (vec![], vec![], vec![], vec![]);
    for (_, ((piece, score), row)) in tokens.filter(|(id, _)| KEPT[id / 8] >> (id % 8) & 1 == 1) {
        let row = floats(row);
        let scale = largest(&row) / MIDDLE;
        let level = |value: f32| (value / scale + MIDDLE).round() as u8;
        packed.extend(row.chunks(2).map(|pair| level(pair[0]) | level(pair[1]) << 4));
        pieces.push(piece);
        scores.push(score);
        scales.push(scale);
    }
    let (mut file, count, pieces) = (File::default(), pieces.len(), serde_json::to_vec(&pieces)?);
    file.0.push(("pieces".to_owned(), Dtype::U8, vec![pieces.len()], pieces));
    file.0.push(("embeddings".to_owned(), Dtype::U8, vec![count, WIDTH / 2], packed));
    file.add_floats("embeddings.scale", &[count], &scales);
    file.add_floats("scores", &[count], &scores);
    file.finish()
}
