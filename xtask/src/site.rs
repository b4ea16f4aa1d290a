//! Builds the static site with Trunk.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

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
    Ok(site)
}
