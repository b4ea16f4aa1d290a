//! The parser's pretrained encoder, fetched from its hub and cut down once for each machine.

use std::path::{Path, PathBuf};

use anyhow::Result;
use asktab_weights::{FILES, HUB, SOURCES, cut, folder_name, verify};
use xshell::{Shell, cmd};

/// Gives the folder of its files. The terminal looks in the same one.
pub fn install(shell: &Shell, cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(folder_name());
    if let [Ok(layers), Ok(vocabulary)] = FILES.map(|it| std::fs::read(folder.join(it)))
        && verify([&layers, &vocabulary]).is_ok()
    {
        return Ok(folder);
    }
    let [model, tokenizer] = SOURCES.map(|source| {
        let url = format!("{HUB}/{}", source.name);
        println!("Fetching {url} ({} MB)", source.bytes / 1_000_000);
        cmd!(shell, "curl -fsSL --retry 3 {url}").output().map(|it| it.stdout)
    });
    for (name, content) in FILES.iter().zip(cut([&model?, &tokenizer?])?) {
        shell.write_file(folder.join(name), content)?;
    }
    Ok(folder)
}
