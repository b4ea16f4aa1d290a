//! Tables as a person changes them, with the pins, words and joins that are to follow them.

mod changes;
mod newer_files;
mod reference;
mod sequences;
mod tab;
