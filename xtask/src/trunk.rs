//! The page's edit loop. Trunk builds the page as one module, and the rest of the site is put round it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::modules::{self, Profile};
use crate::site;
use crate::tools::Tools;

pub fn serve(shell: &Shell) -> Result<()> {
    Tools::for_building(shell)?.trunk()?;
    Ok(cmd!(shell, "trunk serve").run()?)
}

/// Trunk calls it after each build.
pub fn stage(shell: &Shell) -> Result<()> {
    let folder = PathBuf::from(shell.var("TRUNK_STAGING_DIR").context("Trunk runs this command")?);
    let (encoder, index) = (Tools::for_building(shell)?.encoder()?, folder.join("index.html"));
    let (_, reloader) = cut(&shell.read_file(&index)?, "<body>", "</body>")?;
    site::assemble(shell, &modules::build_workers(shell, Profile::Everyday)?, &encoder, &folder)?;
    site::copy_encoder(shell, &encoder, &folder)?;
    shell.remove_path(folder.join("page"))?;
    let page = shell.create_dir(folder.join("page"))?;
    for (built, name) in [("asktab-app.js", "main.js"), ("asktab-app_bg.wasm", "main_bg.wasm")] {
        std::fs::rename(folder.join(built), page.join(name))?;
    }
    // An offline copy would hide the changes, and the policy would forbid Trunk's script that reloads.
    shell.remove_path(folder.join("offline.js"))?;
    let (html, _) = cut(&shell.read_file(&index)?, "http-equiv=\"Content-Security-Policy\"", "/>")?;
    Ok(shell.write_file(index, html.replace("</body>", &format!("{reloader}</body>")))?)
}

/// The text without `start` and what follows it up to `end`, and what that was.
fn cut(text: &str, start: &str, end: &str) -> Result<(String, String)> {
    let (before, rest) =
        text.split_once(start).with_context(|| format!("the page lacks {start}"))?;
    let (inside, after) = rest.split_once(end).with_context(|| format!("the page lacks {end}"))?;
    Ok(([before, end, after].concat(), inside.to_owned()))
}
