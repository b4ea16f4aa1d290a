//! Keeps the relocations, by which the build splits a module into the parts that load apart.

fn main() {
    println!("cargo::rerun-if-changed=../worker/build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
