//! What the build needs of wasm-split and wasm-bindgen. Their own programs take five minutes to
//! compile, and this is apart from xtask so that its other commands compile neither.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["split", module, folder] => split(Path::new(module), Path::new(folder)),
        ["bind", folder] => bind(Path::new(folder), false),
        ["bind", folder, "--keep-names"] => bind(Path::new(folder), true),
        _ => bail!("usage: asktab-linker split MODULE FOLDER | bind FOLDER [--keep-names]"),
    }
}

/// Writes `main.wasm`, the later parts and their loader.
fn split(module: &Path, folder: &Path) -> Result<()> {
    let (bytes, main) = (std::fs::read(module)?, folder.join("main.wasm"));
    let mut options = Options::new(&bytes);
    (options.output_dir, options.main_out_path) = (folder, &main);
    transform(options).map(drop).map_err(|error| anyhow!(error))
}

/// Turns the folder's `main.wasm` into `main_bg.wasm` and `main.js`.
fn bind(folder: &Path, keeps_names: bool) -> Result<()> {
    Bindgen::new()
        .input_path(folder.join("main.wasm"))
        .web(true)?
        .omit_default_module_path(false)
        .demangle(false)
        // The later parts import them.
        .keep_lld_exports(true)
        .remove_name_section(!keeps_names)
        .generate(folder)
}
