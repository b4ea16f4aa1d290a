//! Builds the fuzz targets with coverage counters, and runs one.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::Tools;

const COUNTERS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run(shell: &Shell, target: &str, seconds: &str) -> Result<()> {
    Tools::for_building(shell)?;
    let corpus = shell.create_dir(format!("target/fuzz/{target}"))?;
    shell.set_var("ASKTAB_FUZZ", target);
    shell.set_var("RUSTFLAGS", COUNTERS);
    // With a target named, the flags do not reach build scripts, which lack libFuzzer.
    let build = "--locked --profile fuzz --target host-tuple -p asktab-fuzz --features libfuzzer";
    let build = build.split(' ');
    let limits = "-timeout=5 -max_len=4096 -artifact_prefix=target/fuzz/".split(' ');
    Ok(cmd!(shell, "cargo run {build...} -- -max_total_time={seconds} {limits...} {corpus}")
        .run()?)
}
