//! Builds the static site with Trunk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

/// Files that hold no code, and keep their addresses from build to build.
const FIXED: &[&str] = &["icon.png", "icon.svg", "manifest.json", "model-frame.html"];
/// The same, but the service worker asks the network for these first.
const UNCACHED: &[&str] = &["config.json", "index.html", "offline.js"];

#[derive(Clone, Copy)]
pub enum Profile {
    Everyday,
    /// Smaller, and minutes slower to build.
    Dist,
}

pub fn build(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    let (cargo_profile, folder) = match profile {
        Profile::Everyday => ("web", "target/site"),
        Profile::Dist => ("dist", "dist"),
    };
    let site = shell.create_dir(folder)?;
    // Trunk reads this as a flag of its own, and takes only `true` or `false`.
    let _colour = shell.push_env("NO_COLOR", shell.var_os("NO_COLOR").is_some().to_string());
    cmd!(
        shell,
        "trunk build --skip-version-check --locked --cargo-profile {cargo_profile} --dist {site}"
    )
    .run()?;
    seal(shell, &site)?;
    Ok(site)
}

/// Moves the code into a folder named by its hash, so that no cache or half-finished upload can
/// give a page files of two builds, and tells the service worker what to keep.
fn seal(shell: &Shell, site: &Path) -> Result<()> {
    let _in_site = shell.push_dir(site);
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
        page = page
            .replace(&format!("\"./{file}\""), &format!("\"{file}\""))
            .replace(&format!("\"{file}\""), &format!("\"{moved}\""));
    }
    shell.remove_path("echarts")?;
    shell.write_file("index.html", page)?;

    let files: Vec<String> = code
        .iter()
        .map(|file| format!("{folder}{file}"))
        .chain(FIXED.iter().map(|it| (*it).to_owned()))
        .collect();
    let (worker, blank) = (shell.read_file("offline.js")?, r#"{ folder: "", files: [] }"#);
    ensure!(worker.contains(blank), "offline.js has no place for the build");
    Ok(shell.write_file(
        "offline.js",
        worker.replace(blank, &format!("{{ folder: {folder:?}, files: {files:?} }}")),
    )?)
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
