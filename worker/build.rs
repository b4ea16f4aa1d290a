//! Leaves function names out of the download. Cargo's `strip` would also drop the section that
//! wasm-bindgen needs.

fn main() {
    println!("cargo::rerun-if-changed=../worker/build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-bins=--strip-all");
        println!("cargo::rustc-link-arg-bins=--keep-section=target_features");
    }
}
