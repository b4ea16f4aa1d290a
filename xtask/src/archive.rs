//! The release archive: the program, with the page beside it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::site::copy_folder;

/// Builds the optimised program for this machine.
pub fn companion(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --locked --profile companion -p asktab").run()?;
    Ok(Path::new(&shell.var("CARGO_TARGET_DIR")?).join(format!("companion/asktab{EXE_SUFFIX}")))
}

/// Writes the archive into `folder`, in place of all that was there.
pub fn pack(shell: &Shell, program: &Path, site: &Path, folder: &str) -> Result<PathBuf> {
    let name = format!("asktab-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    shell.remove_path(folder)?;
    let (archive, scratch) =
        (shell.create_dir(folder)?.join(format!("{name}.tar.gz")), shell.create_temp_dir()?);
    let (scratch, root) = (scratch.path(), shell.create_dir(scratch.path().join(&name))?);
    copy_folder(shell, site, &root.join("site"))?;
    copy_folder(shell, &shell.current_dir().join("docs"), &root.join("docs"))?;
    for file in [program, Path::new("README.md"), Path::new("LICENSE")] {
        shell.copy_file(file, &root)?;
    }
    cmd!(shell, "tar -czf {archive} -C {scratch} {name}").run()?;
    Ok(archive)
}
