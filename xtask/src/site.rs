//! Builds the static site.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use asktab_weights::{FILES, folder_name};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

use crate::modules::{self, Profile};

/// Files that hold no code, and keep their addresses from build to build.
const FIXED: &[&str] = &["icon.png", "icon.svg", "manifest.json", "model-frame.html"];
/// The same, but the service worker asks the network for these first.
const UNCACHED: &[&str] = &["config.json", "index.html", "offline.js"];

/// For each folder of the site: the package that fills it, and its files.
const LIBRARIES: &[(&str, &str, &[&str])] = &[
    ("echarts", "echarts", &["dist/echarts.min.js", "LICENSE", "NOTICE"]),
    ("wllama", "@wllama/wllama", &["esm/index.min.js", "esm/wasm/wllama.wasm", "LICENCE"]),
];

/// `encoder` is the folder of the parser's encoder.
pub fn build(shell: &Shell, profile: Profile, encoder: &Path) -> Result<PathBuf> {
    let folder = match profile {
        Profile::Everyday => "target/site",
        Profile::Dist => "dist",
    };
    let modules = modules::build(shell, profile)?;
    shell.remove_path(folder)?;
    let site = shell.create_dir(folder)?;
    assemble(shell, &modules, encoder, &site)?;
    let _in_site = shell.push_dir(&site);
    seal(shell, &site)?;
    copy_encoder(shell, encoder, &site)?;
    Ok(site)
}

/// All of the site but the encoder.
pub fn assemble(shell: &Shell, modules: &Path, encoder: &Path, site: &Path) -> Result<()> {
    for source in [&shell.current_dir().join("public"), modules] {
        copy_folder(shell, source, site)?;
    }
    for (folder, package, files) in LIBRARIES {
        let folder = shell.create_dir(site.join(folder))?;
        for file in *files {
            shell.copy_file(format!("node_modules/{package}/{file}"), &folder)?;
        }
    }
    shell.write_file(
        site.join("echarts/countries.json"),
        cmd!(shell, "node xtask/countries.js").read()?,
    )?;
    let engine_bytes = site.join("engine/main_bg.wasm").metadata()?.len();
    fill_in(
        shell,
        site.join("code.js"),
        "ENGINE_BYTES = 0",
        &format!("ENGINE_BYTES = {engine_bytes}"),
    )?;
    let (folder, sizes) = (folder_name(), FILES.map(|it| encoder.join(it).metadata()));
    let bytes = sizes.into_iter().map(|it| Ok(it?.len())).sum::<Result<u64>>()?;
    let described = format!("{{ folder: {folder:?}, files: {FILES:?}, bytes: {bytes} }}");
    fill_in(shell, site.join("parser.js"), r#"{ folder: "", files: [""], bytes: 0 }"#, &described)
}

pub fn copy_encoder(shell: &Shell, encoder: &Path, site: &Path) -> Result<()> {
    copy_folder(shell, encoder, &site.join(folder_name()))
}

pub fn copy_folder(shell: &Shell, from: &Path, to: &Path) -> Result<()> {
    for file in files_in(from, "")? {
        shell.write_file(to.join(&file), shell.read_binary_file(from.join(&file))?)?;
    }
    Ok(())
}

pub fn fill_in(shell: &Shell, file: impl AsRef<Path>, blank: &str, filled: &str) -> Result<()> {
    let text = shell.read_file(&file)?;
    ensure!(text.contains(blank), "{} lacks `{blank}`", file.as_ref().display());
    Ok(shell.write_file(file, text.replace(blank, filled))?)
}

/// Moves the code into a folder named by its hash, so that no cache or half-finished upload can
/// give a page files of two builds, and tells the service worker what to keep.
fn seal(shell: &Shell, site: &Path) -> Result<()> {
    let mut code = files_in(site, "")?;
    code.retain(|file| !FIXED.contains(&file.as_str()) && !UNCACHED.contains(&file.as_str()));
    let mut hash = Sha256::new();
    for file in code.iter().map(String::as_str).chain(FIXED.iter().copied()).chain(["index.html"]) {
        hash.update(Sha256::digest(shell.read_binary_file(file)?));
    }
    let hash: String = hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = format!("build-{hash}/");

    let mut page = shell.read_file("index.html")?;
    for file in &code {
        let moved = format!("{folder}{file}");
        shell.create_dir(Path::new(&moved).parent().context("it is in a folder")?)?;
        std::fs::rename(site.join(file), site.join(&moved))?;
        page = page.replace(&format!("\"{file}\""), &format!("\"{moved}\""));
    }
    for emptied in code.iter().filter_map(|file| file.split_once('/')) {
        shell.remove_path(emptied.0)?;
    }
    shell.write_file("index.html", page)?;

    let files: Vec<String> = code
        .iter()
        .map(|file| format!("{folder}{file}"))
        .chain(FIXED.iter().map(|it| (*it).to_owned()))
        .collect();
    let build = format!("{{ folder: {folder:?}, files: {files:?} }}");
    fill_in(shell, "offline.js", r#"{ folder: "", files: [] }"#, &build)
}

/// The paths under `folder`, sorted, each after `prefix`.
fn files_in(folder: &Path, prefix: &str) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        files.extend(if entry.path().is_dir() {
            files_in(&entry.path(), &format!("{name}/"))?
        } else {
            vec![name]
        });
    }
    files.sort();
    Ok(files)
}
