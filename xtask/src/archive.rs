//! The release's archives: the program with the page beside it, and the page alone.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::site::copy_folder;

/// Builds the optimised program for this machine.
pub fn companion(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --locked --profile companion -p asktab").run()?;
    Ok(Path::new(&shell.var("CARGO_TARGET_DIR")?).join(format!("companion/asktab{EXE_SUFFIX}")))
}

pub fn pack(shell: &Shell, program: &Path, site: &Path, folder: &str) -> Result<PathBuf> {
    let (name, scratch) = (name_for(&format!("{OS}-{ARCH}")), shell.create_temp_dir()?);
    let root = shell.create_dir(scratch.path().join(&name))?;
    copy_folder(shell, site, &root.join("site"))?;
    copy_folder(shell, &shell.current_dir().join("docs"), &root.join("docs"))?;
    for file in [program, Path::new("README.md"), Path::new("LICENSE")] {
        shell.copy_file(file, &root)?;
    }
    compress(shell, &root, &shell.create_dir(folder)?.join(name + ".tar.gz"))
}

/// It holds one folder, `site`, which `asktab serve --site` looks for.
pub fn pack_site(shell: &Shell, site: &Path, folder: &str) -> Result<PathBuf> {
    let scratch = shell.create_temp_dir()?;
    let root = scratch.path().join("site");
    copy_folder(shell, site, &root)?;
    compress(shell, &root, &shell.create_dir(folder)?.join(name_for("site") + ".tar.gz"))
}

fn name_for(content: &str) -> String {
    format!("asktab-{}-{content}", env!("CARGO_PKG_VERSION"))
}

/// `tar` is given no absolute path, since GNU's takes a drive's letter for a host.
fn compress(shell: &Shell, root: &Path, archive: &Path) -> Result<PathBuf> {
    let (parent, name) =
        root.parent().zip(root.file_name()).context("it is in a scratch folder")?;
    let _beside = shell.push_dir(parent);
    cmd!(shell, "tar -czf packed.tar.gz {name}").run()?;
    shell.copy_file("packed.tar.gz", archive)?;
    Ok(archive.to_owned())
}
