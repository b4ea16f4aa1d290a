//! Builds the page, the engine, the reader of documents and the parser as WebAssembly. The first
//! two have parts that load later.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::site::fill_in;
use crate::tools::WASM;

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Everyday,
    /// Smaller, and minutes slower to build.
    Dist,
}

const SHRINK: [&str; 4] = [
    "-Oz",
    // With no limit, it inlines whatever has one caller, into functions so large that a browser is
    // slow to optimise them.
    "--one-caller-inline-max-function-size=20",
    // Copies of one generic function then lie side by side, where gzip finds them.
    "--reorder-functions-by-name",
    "--strip-debug",
];

struct Module {
    package: &'static str,
    folder: &'static str,
    is_split: bool,
    /// How esbuild writes its script.
    script: &'static [&'static str],
}

/// A worker runs from a blob, which no address can be relative to.
const FOR_WORKER: &[&str] =
    &["--format=iife", "--global-name=program", r#"--define:import.meta.url="file:///""#];

const MODULES: [Module; 4] = [
    Module { package: "asktab-app", folder: "page", is_split: true, script: &["--format=esm"] },
    Module { package: "asktab-worker", folder: "engine", is_split: true, script: FOR_WORKER },
    Module { package: "asktab-reader", folder: "reader", is_split: false, script: FOR_WORKER },
    Module {
        package: "asktab-parser-worker",
        folder: "parser",
        is_split: false,
        script: FOR_WORKER,
    },
];

/// Gives a folder that holds one for each module.
pub fn build(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    build_some(shell, profile, &MODULES)
}

/// The same, without building the page.
pub fn build_workers(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    build_some(shell, profile, &MODULES[1..])
}

fn build_some(shell: &Shell, profile: Profile, modules: &[Module]) -> Result<PathBuf> {
    let name = match profile {
        Profile::Everyday => "web",
        Profile::Dist => "dist",
    };
    let target = PathBuf::from(shell.var("CARGO_TARGET_DIR")?);
    let built = target.join(WASM).join(name);
    cmd!(shell, "cargo build --locked --profile web -p asktab-linker").run()?;
    // All are always named, so that the crates that they share have one set of features.
    let packages = MODULES.iter().flat_map(|it| ["-p", it.package]);
    let wanted = modules.iter().flat_map(|it| ["--bin", it.package]);
    cmd!(shell, "cargo build --locked --profile {name} --target {WASM} {packages...} {wanted...}")
        .run()?;
    for module in modules {
        finish(shell, &target.join("web/asktab-linker"), module, &built, profile)?;
    }
    Ok(built.join("modules"))
}

fn finish(
    shell: &Shell,
    linker: &Path,
    module: &Module,
    built: &Path,
    profile: Profile,
) -> Result<()> {
    let linked = built.join(format!("{}.wasm", module.package));
    let out = built.join("modules").join(module.folder);
    let script = out.join("main.js");
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    // The script is written last.
    let made_from = [&linked, linker, &std::env::current_exe()?].map(changed);
    if made_from.iter().all(|it| changed(&script) > *it) {
        return Ok(());
    }
    shell.remove_path(&out)?;
    let (out, scratch) = (shell.create_dir(out)?, shell.create_temp_dir()?);
    let scratch = scratch.path();
    match module.is_split {
        true => {
            cmd!(shell, "{linker} split {linked} {scratch}").run()?;
            fill_in(shell, scratch.join("__wasm_split.js"), "= fetch(", "= asktab.fetchModule(")?;
        }
        false => shell.copy_file(linked, scratch.join("main.wasm"))?,
    }
    // wasm-opt sorts the functions by their names.
    let names = (profile == Profile::Dist).then_some("--keep-names");
    cmd!(shell, "{linker} bind {scratch} {names...}").run()?;
    // Beside the named parts are chunks of the code that two of them share.
    let is_part =
        |it: &PathBuf| it.extension().is_some_and(|it| it == "wasm") && !it.ends_with("main.wasm");
    for from in shell.read_dir(scratch)?.into_iter().filter(is_part) {
        let to = out.join(from.strip_prefix(scratch)?);
        match profile {
            Profile::Everyday => shell.copy_file(from, to)?,
            Profile::Dist => cmd!(shell, "wasm-opt {SHRINK...} {from} -o {to}").run()?,
        }
    }
    // wasm-bindgen imports the loader once for each later part, under one key.
    let bundle = "node_modules/esbuild-wasm/bin/esbuild --bundle --minify --log-level=warning --log-override:duplicate-object-key=silent";
    let (bundle, form) = (bundle.split(' '), module.script);
    let bundled = cmd!(shell, "node {bundle...} {form...} {scratch}/main.js").read()?;
    Ok(shell.write_file(script, bundled)?)
}
