//! Rebuilds the parser's weights. Each stage keeps its work in `target/training`, and goes on from it.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::Tools;

const WORK: &str = "target/training";
const MODEL: &str = "crates/parser/model";
const EPOCHS: &str = "12";

pub fn run(shell: &Shell, sets: &[&str]) -> Result<()> {
    let tools = Tools::for_building(shell)?;
    let (encoder, python) = (tools.encoder()?, tools.pytorch()?);
    let mut corpus = shell.read_dir("training/corpus")?;
    corpus.retain(|it| it.extension().is_some_and(|it| it == "txt"));
    let (corpus, run) = (&corpus, ["run", "--locked", "--quiet", "--bin"]);
    shell.set_var("PYTHONDONTWRITEBYTECODE", "1");
    cmd!(shell, "cargo {run...} asktab-corpus -- check {corpus...}").quiet().run()?;
    cmd!(
        shell,
        "cargo {run...} asktab-corpus -- examples {encoder} {WORK}/examples {corpus...} {sets...}"
    )
    .quiet()
    .run()?;
    cmd!(shell, "{python} training/prepare.py {encoder} {WORK}").run()?;
    cmd!(shell, "{python} training/train.py {WORK} {EPOCHS}").run()?;
    cmd!(shell, "{python} training/export.py {encoder} {WORK} {MODEL}").run()?;
    cmd!(shell, "cargo {run...} asktab-corpus -- set-aside {WORK}/set-aside {corpus...}")
        .quiet()
        .run()?;
    cmd!(shell, "cargo {run...} asktab -- eval {WORK}/set-aside/set.jsonl --today 2026-12-15 --out {WORK}/scored").run()?;
    Ok(cmd!(
        shell,
        "{python} training/calibrate.py {WORK}/scored/cases.jsonl {MODEL}/calibration.json"
    )
    .run()?)
}
