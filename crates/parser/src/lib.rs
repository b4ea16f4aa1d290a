//! The trained parser: a question to ranked requests.
//!
//! 1. [`Tables::input`] lists what a request could point at: tables, columns, cells, numbers and
//!    periods, each with the words of the question that may mean it. This is plain code.
//! 2. The [`Network`] reads the question with that list, and writes [`Hypothesis`]es a token at a
//!    time, keeping only those that can still parse. In the page it has a worker of its own.
//! 3. [`Tables::candidates`] keeps the hypotheses that compile, and [`Evidence`] says how likely
//!    each is to be right.
//!
//! For training, [`Example`] gives the network's input as numbers, and [`tokens_of`] its target.

mod candidates;
mod confidence;
mod example;
mod input;
mod labels;
mod network;
mod tokenizer;
mod tokens;

pub use self::candidates::{Candidate, Candidates};
pub use self::confidence::{Evidence, Fit, Grammar, Turn};
pub use self::example::{Example, Output};
pub use self::input::{Input, Tables};
pub use self::labels::{Unlabelled, tokens_of};
pub use self::network::{Hypothesis, Network};
pub use self::tokenizer::Tokenizer;
pub use self::tokens::{NONE, Token, render};
