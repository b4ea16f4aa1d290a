//! The parser's pretrained encoder: where it comes from, how it is cut down, and the format that it
//! shares with our own weights.
//!
//! The build and the terminal both make the encoder's files here, so they are the same everywhere.

mod cut;
mod format;

use sha2::{Digest, Sha256};

pub use self::cut::cut;
pub use self::format::{Tensor, Vocabulary, read_tensors};

/// The width of the encoder's states.
pub const WIDTH: usize = 384;
/// What [`cut`] writes: the layers, and the vocabulary.
pub const FILES: [&str; 2] = ["encoder.safetensors", "vocabulary.safetensors"];
pub const HUB: &str = "https://huggingface.co/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2/resolve/e8f8c211226b894fcb81acc59f3b34ba3efd5f42";

/// The model and its tokenizer, as the hub has them.
pub const SOURCES: [Source; 2] = [
    Source {
        name: "model.safetensors",
        bytes: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    Source {
        name: "tokenizer.json",
        bytes: 9_081_518,
        sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
];

/// Those of [`FILES`]. Our weights were trained on exactly these.
const CUT_SHA256: [&str; 2] = [
    "fcef4e46e7d3d2aa32bc43199707ec73a0cd90c3abccbaae86c3611b3d976f33",
    "2e6a8855d90d103772192247f7ec0468dc87aff36c814b6589702e15ef2b9e64",
];

pub struct Source {
    pub name: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is damaged, or is another version's")]
    Checksum(&'static str),
    #[error("the weights cannot be read: {0}")]
    Format(#[from] safetensors::SafeTensorError),
    #[error("the tokenizer cannot be read: {0}")]
    Tokenizer(#[from] serde_json::Error),
}

/// The name of a folder in a cache for this version of [`FILES`].
pub fn folder_name() -> String {
    format!("encoder-{}{}", &CUT_SHA256[0][..6], &CUT_SHA256[1][..6])
}

/// Takes the contents of [`FILES`].
pub fn verify(files: [&[u8]; 2]) -> Result<(), Error> {
    (0..2).try_for_each(|at| check(FILES[at], files[at], CUT_SHA256[at]))
}

fn check(name: &'static str, content: &[u8], sha256: &str) -> Result<(), Error> {
    let found: String = Sha256::digest(content).iter().map(|it| format!("{it:02x}")).collect();
    if found == sha256 { Ok(()) } else { Err(Error::Checksum(name)) }
}
