//! Builds the browser half of `app`, so that plain `cargo build` gives one self-contained binary.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    for input in ["../app/src/lib.rs", "../app/src/islands", "../app/Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let library = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(library.stdout)?.trim()).is_dir(),
        "Loadgate's pages need Rust's WebAssembly target. Add it with: rustup target add {TARGET}"
    );

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    // A folder of its own, since the outer build holds its lock; beside the profiles, so that they share it.
    let target_dir = out_dir.ancestors().nth(4).context("OUT_DIR is not within a target folder")?.join("browser");
    // If the two halves disagree on this, hydration panics.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg\x1ferase_components" } else { "" };
    let profile = if env::var("PROFILE")? == "release" { "islands" } else { "islands-debug" };
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--locked", "--package=loadgate-app", "--features=hydrate", "--crate-type=cdylib"])
        .args(["--profile", profile, "--target", TARGET, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CLIPPY_ARGS")
        .status()?;
    ensure!(status.success(), "the WebAssembly build of loadgate-app failed");

    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target_dir.join(TARGET).join(profile).join("loadgate_app.wasm"))
        .out_name("loadgate")
        .web(true)?
        .remove_name_section(true)
        .generate(out_dir)
}
