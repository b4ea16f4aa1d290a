//! Checks the parser's corpus, and turns it into training examples. `cargo xtask train` runs it.

mod check;
mod examples;
mod loaded;
mod outside;
mod rows;
mod set_aside;
mod world;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

const USAGE: &str = "\
asktab-corpus check FILE...                 print each pair that does not compile and run
asktab-corpus examples ENCODER OUT FILE...  write the examples of corpus files, or of question sets with SQL
asktab-corpus set-aside OUT FILE...         write the worlds that calibrate as a question set";

fn main() -> Result<()> {
    let work = std::thread::Builder::new().stack_size(asktab_engine::STACK_BYTES).spawn(run)?;
    work.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let paths = |all: &[&str]| Vec::from_iter(all.iter().map(PathBuf::from));
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["check", ref files @ ..] => check::run(&paths(files)),
        ["examples", encoder, out, ref files @ ..] => {
            examples::write(Path::new(encoder), Path::new(out), &paths(files))
        }
        ["set-aside", out, ref files @ ..] => set_aside::write(Path::new(out), &paths(files)),
        _ => bail!("usage:\n{USAGE}"),
    }
}
