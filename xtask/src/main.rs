//! Repository chores: `cargo xtask serve`, `test` and `dist`.

mod archive;
mod encoder;
mod fuzz;
mod modules;
mod site;
mod tools;
mod train;
mod trunk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use asktab_loopback::Server;
use asktab_sample::Edition;
use xshell::{Shell, cmd};

use crate::modules::Profile;
use crate::tools::Tools;

const USAGE: &str = "\
cargo xtask serve [--port N]  build the page and serve it on this computer
cargo xtask watch             serve it with Trunk, and build the page again at every change
cargo xtask test [FLAG...]    run the lints and all tests; each flag adds those that need more:
    --databases               MariaDB and PostgreSQL
    --trino                   a Trino cluster
    --ollama                  a real Ollama
    --latex                   a LaTeX compiler
cargo xtask test --quick      run only the native tests that need no DataFusion
cargo xtask build             build the page into target/site
cargo xtask dist              write the optimised site to dist/, and the release's archives
    --site                    only the site and its archive
    --program                 only the program's archive, with the site that is in dist/
cargo xtask bench [--json]    time the optimised site and the companion; more words name its parts
cargo xtask fuzz TARGET SECS  fuzz the guard, link, workspace, resolver or reply
cargo xtask train [SET...]    train the parser on its corpus, and on these question sets with SQL
cargo xtask sample DIR        write the sample data as files";

const ARCHIVES: &str = "target/archive";
const USUAL_PORT: u16 = 8080;
const TEST_FLAGS: [&str; 4] = ["--databases", "--trino", "--ollama", "--latex"];

/// Named as targets, since choosing packages would resolve other features and build them all again.
const QUICK_TESTS: [&str; 13] = [
    "charts",
    "documents",
    "formats",
    "guard",
    "language",
    "llm",
    "phrases",
    "read",
    "resolver",
    "search",
    "series",
    "text",
    "wording",
];

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["serve"] => serve(&build(Profile::Everyday)?, None),
        ["serve", "--port", port] => {
            let port = port.parse().context("the port must be a number")?;
            serve(&build(Profile::Everyday)?, Some(port))
        }
        ["watch"] => trunk::serve(&shell()?),
        ["stage"] => trunk::stage(&shell()?),
        ["build"] => build(Profile::Everyday).map(drop),
        ["dist"] => release_site().and_then(|()| release_program()),
        ["dist", "--site"] => release_site(),
        ["dist", "--program"] => release_program(),
        ["test", "--quick"] => test_quickly(),
        ["test", ref flags @ ..] if flags.iter().all(|it| TEST_FLAGS.contains(it)) => test(flags),
        ["bench", ..] => bench(&words[1..]),
        ["fuzz", target, seconds] => fuzz::run(&shell()?, target, seconds),
        ["train", ref sets @ ..] => train::run(&shell()?, sets),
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
    site::build(&shell, profile, &tools.encoder()?)
}

fn serve(site: &Path, port: Option<u16>) -> Result<()> {
    let server = Server::listen(port, USUAL_PORT).context("cannot listen on that port")?;
    println!("Asktab is at http://127.0.0.1:{}/ (Ctrl+C stops it)", server.port);
    Ok(server.run(asktab_loopback::files(site))?)
}

fn release_site() -> Result<()> {
    let site = build(Profile::Dist)?;
    let archive = archive::pack_site(&shell()?, &site, ARCHIVES)?;
    println!("The site is in {}, and in {}", site.display(), archive.display());
    Ok(())
}

fn release_program() -> Result<()> {
    let shell = shell()?;
    let site = shell.current_dir().join("dist");
    ensure!(site.join("index.html").exists(), "dist/ holds no site. Run cargo xtask dist --site");
    Tools::for_program(&shell)?;
    let archive = archive::pack(&shell, &archive::companion(&shell)?, &site, ARCHIVES)?;
    println!("The release archive is {}", archive.display());
    Ok(())
}

fn test_quickly() -> Result<()> {
    let shell = shell()?;
    Tools::for_building(&shell)?;
    let targets = QUICK_TESTS.iter().flat_map(|it| ["--test", it]);
    Ok(cmd!(shell, "cargo test --locked {targets...}").run()?)
}

fn test(flags: &[&str]) -> Result<()> {
    let shell = shell()?;
    let tools = Tools::for_building(&shell)?;
    shell.set_var("ASKTAB_CHROMIUM", tools.chromium()?);
    shell.set_var("ASKTAB_FIREFOX", tools.firefox()?);
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "npm run lint").run()?;
    tools.python_linters()?;
    cmd!(shell, "ruff check --no-cache eval/features training").run()?;
    cmd!(shell, "mypy --cache-dir target/mypy --disallow-untyped-defs --ignore-missing-imports eval/features training").run()?;
    cmd!(shell, "cargo clippy --locked --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo clippy --locked -p asktab-linker -- -D warnings").run()?;
    let for_browser =
        "--target wasm32-unknown-unknown -p asktab-app -p asktab-parser-worker -p asktab-reader -p asktab-worker"
            .split(' ');
    cmd!(shell, "cargo clippy --locked {for_browser...} -- -D warnings").run()?;
    let encoder = tools.encoder()?;
    cmd!(shell, "cargo test --locked").run()?;
    let site = site::build(&shell, Profile::Everyday, &encoder)?;
    write_sample(&shell.current_dir().join("target/sample"))?;
    cmd!(shell, "npm test").run()?;
    if flags.contains(&"--databases") {
        tools.databases()?;
        cmd!(shell, "cargo test --locked --test cli -- --ignored databases:: --skip trino")
            .run()?;
        // A release's own archive may be named. Otherwise one is packed from what was just tested.
        if shell.var_os("ASKTAB_ARCHIVE").is_none() {
            let program = Path::new(&shell.var("CARGO_TARGET_DIR")?).join("debug/asktab");
            shell
                .set_var("ASKTAB_ARCHIVE", archive::pack(&shell, &program, &site, "target/trial")?);
        }
        shell.set_var("ASKTAB_SITE_ARCHIVE", archive::pack_site(&shell, &site, "target/trial")?);
        cmd!(shell, "npm run test:companion").run()?;
    }
    if flags.contains(&"--trino") {
        shell.set_var("ASKTAB_TRINO", tools.trino()?);
        cmd!(shell, "cargo test --locked --test cli -- --ignored databases::trino").run()?;
    }
    if flags.contains(&"--latex") {
        tools.latex()?;
        cmd!(shell, "cargo test --locked -- --ignored latex").run()?;
    }
    if flags.contains(&"--ollama") {
        shell.set_var("ASKTAB_TEST_MODEL", tools.ollama()?);
        cmd!(shell, "npm run test:ollama").run()?;
    }
    Ok(())
}

fn bench(flags: &[&str]) -> Result<()> {
    let shell = shell()?;
    let tools = Tools::for_building(&shell)?;
    shell.set_var("ASKTAB_CHROMIUM", tools.chromium()?);
    build(Profile::Dist)?;
    if flags.contains(&"schema") {
        tools.databases()?;
    }
    if flags.iter().any(|it| ["terminal", "growth"].contains(it)) {
        tools.duckdb()?;
    }
    if flags.iter().any(|it| ["schema", "bulk", "terminal", "growth"].contains(it)) {
        shell.set_var("ASKTAB_PROGRAM", archive::companion(&shell)?);
    }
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
