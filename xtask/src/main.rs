//! Repository chores: `cargo xtask serve`, `test` and `dist`.

mod fuzz;
mod modules;
mod server;
mod site;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use asktab_sample::Edition;
use xshell::{Shell, cmd};

use crate::modules::Profile;
use crate::tools::Tools;

const USAGE: &str = "\
cargo xtask serve [--port N]  build the page and serve it on this computer
cargo xtask test              run the lints and all tests
cargo xtask test --ollama     the same, and those against a real Ollama
cargo xtask test --latex      the same, and those that compile reports with LaTeX
cargo xtask build             build the page into target/site
cargo xtask dist              write the optimised site to dist/
cargo xtask bench [--json]    time the optimised site beside DuckDB-WASM; more words name its parts
cargo xtask fuzz TARGET SECS  fuzz the guard, link, workspace, resolver or reply
cargo xtask sample DIR        write the sample data as files";

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["serve"] => server::serve(&build(Profile::Everyday)?, None),
        ["serve", "--port", port] => {
            let port = port.parse().context("the port must be a number")?;
            server::serve(&build(Profile::Everyday)?, Some(port))
        }
        ["build"] => build(Profile::Everyday).map(drop),
        ["dist"] => build(Profile::Dist).map(|site| println!("The site is in {}", site.display())),
        ["test"] => test(None),
        ["test", flag @ ("--ollama" | "--latex")] => test(Some(flag)),
        ["bench", ..] => bench(&words[1..]),
        ["fuzz", target, seconds] => fuzz::run(&shell()?, target, seconds),
        ["sample", folder] => write_sample(Path::new(folder)),
        _ => bail!("usage:\n{USAGE}"),
    }
}

/// Read at run time, so that a binary built in another checkout still works on this one.
fn shell() -> Result<Shell> {
    let own =
        PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").context("run as `cargo xtask`")?);
    let shell = Shell::new()?;
    shell.change_dir(own.parent().context("xtask lies inside the workspace")?);
    Ok(shell)
}

fn build(profile: Profile) -> Result<PathBuf> {
    let shell = shell()?;
    let tools = Tools::for_building(&shell)?;
    if profile == Profile::Dist {
        tools.wasm_opt()?;
    }
    site::build(&shell, profile)
}

fn test(flag: Option<&str>) -> Result<()> {
    let shell = shell()?;
    let tools = Tools::for_building(&shell)?;
    shell.set_var("ASKTAB_CHROMIUM", tools.chromium()?);
    shell.set_var("ASKTAB_FIREFOX", tools.firefox()?);
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "npm run lint").run()?;
    tools.python_linters()?;
    cmd!(shell, "ruff check --no-cache eval/features").run()?;
    cmd!(shell, "mypy --cache-dir target/mypy --disallow-untyped-defs --ignore-missing-imports eval/features").run()?;
    cmd!(shell, "cargo clippy --locked --all-targets -- -D warnings").run()?;
    let for_browser =
        "--target wasm32-unknown-unknown -p asktab-app -p asktab-reader -p asktab-worker"
            .split(' ');
    cmd!(shell, "cargo clippy --locked {for_browser...} -- -D warnings").run()?;
    cmd!(shell, "cargo test --locked").run()?;
    site::build(&shell, Profile::Everyday)?;
    write_sample(&shell.current_dir().join("target/sample"))?;
    cmd!(shell, "npm test").run()?;
    if flag == Some("--latex") {
        tools.latex()?;
        cmd!(shell, "cargo test --locked -- --ignored latex").run()?;
    }
    if flag == Some("--ollama") {
        shell.set_var("ASKTAB_TEST_MODEL", tools.ollama()?);
        cmd!(shell, "npm run test:ollama").run()?;
    }
    Ok(())
}

fn bench(flags: &[&str]) -> Result<()> {
    let shell = shell()?;
    shell.set_var("ASKTAB_CHROMIUM", Tools::for_building(&shell)?.chromium()?);
    build(Profile::Dist)?;
    Ok(cmd!(shell, "node eval/bench/bench.js {flags...}").run()?)
}

fn write_sample(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for edition in [Edition::English, Edition::Russian] {
        std::fs::write(folder.join(edition.file_name()), asktab_sample::retail_csv(edition))?;
    }
    for (name, text) in
        asktab_sample::energy_files().into_iter().chain(asktab_sample::market_files())
    {
        std::fs::write(folder.join(name), text)?;
    }
    Ok(())
}
