//! Rebuilds the parser's weights. Each stage keeps its work in `target/training`, and goes on from it.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::Tools;

const WORK: &str = "target/training";
const MODEL: &str = "crates/parser/model";
const EPOCHS: &str = "18";
/// Each with the day that it is asked on. The corpus leans to hard questions, so everyday ones are added.
const CALIBRATING: [(&str, &str); 3] = [
    ("target/training/set-aside", "2026-12-15"),
    ("eval/questions/twelve", "2026-12-25"),
    ("eval/questions/thirteen", "2026-12-25"),
];

pub fn run(shell: &Shell, sets: &[&str]) -> Result<()> {
    let tools = Tools::for_building(shell)?;
    let (encoder, python) = (tools.encoder()?, tools.pytorch()?);
    let mut corpus = shell.read_dir("training/corpus")?;
    corpus.retain(|it| it.extension().is_some_and(|it| it == "txt"));
    let mut own = shell.read_dir("eval/questions")?;
    own.retain(|set| set.is_dir() && CALIBRATING.iter().all(|it| !set.ends_with(it.0)));
    let own = own.iter().map(|it| it.join("set.jsonl"));
    let (corpus, run) = (&corpus, ["run", "--locked", "--quiet", "--bin"]);
    shell.set_var("PYTHONDONTWRITEBYTECODE", "1");
    cmd!(shell, "cargo {run...} asktab-corpus -- check {corpus...}").quiet().run()?;
    cmd!(
        shell,
        "cargo {run...} asktab-corpus -- examples {encoder} {WORK}/examples {corpus...} {own...} {sets...}"
    )
    .quiet()
    .run()?;
    cmd!(shell, "{python} training/prepare.py {encoder} {WORK}").run()?;
    cmd!(shell, "{python} training/train.py {WORK} {EPOCHS}").run()?;
    cmd!(shell, "{python} training/export.py {encoder} {WORK} {MODEL}").run()?;
    cmd!(shell, "cargo {run...} asktab-corpus -- set-aside {WORK}/set-aside {corpus...}")
        .quiet()
        .run()?;
    let mut scored = Vec::new();
    for (number, (set, today)) in CALIBRATING.iter().enumerate() {
        let out = format!("{WORK}/scored/{number}");
        cmd!(shell, "cargo {run...} asktab -- eval {set}/set.jsonl --today {today} --out {out}")
            .run()?;
        scored.push(format!("{out}/cases.jsonl"));
    }
    Ok(cmd!(shell, "{python} training/calibrate.py {MODEL}/calibration.json {scored...}").run()?)
}
