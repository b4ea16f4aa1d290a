//! libFuzzer on the target that `ASKTAB_FUZZ` names. Its last argument is the corpus's folder.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::sync::LazyLock;

use asktab_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("ASKTAB_FUZZ").unwrap_or_default();
    let names = TARGETS.map(|it| it.name).join(", ");
    TARGETS.into_iter().find(|it| it.name == name).unwrap_or_else(|| {
        eprintln!("There is no target {name:?}. The targets are {names}.");
        std::process::exit(2)
    })
});

fn write_seeds() {
    let folder = std::env::args().next_back().expect("there is the program's name at least");
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(format!("{folder}/seed-{number}"), seed).expect("the folder is there");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (TARGET.check)(&String::from_utf8_lossy(bytes));
});

#[cfg(not(feature = "libfuzzer"))]
fn main() {
    eprintln!("Run it as `cargo xtask fuzz TARGET SECONDS`.");
}
