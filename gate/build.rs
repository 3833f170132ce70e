//! Joins the files of `migrations/current` into one script, in the order that its `all.sql` gives.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, ensure};

const CURRENT: &str = "../migrations/current";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=../migrations");
    let list = fs::read_to_string(Path::new(CURRENT).join("all.sql"))?;
    let listed: Vec<PathBuf> =
        list.lines().filter_map(|line| line.strip_prefix("\\ir ")).map(|name| Path::new(CURRENT).join(name)).collect();
    let unlisted: Vec<PathBuf> = definitions()?.into_iter().filter(|file| !listed.contains(file)).collect();
    ensure!(unlisted.is_empty(), "add these to migrations/current/all.sql: {unlisted:?}");

    let script: String = listed.iter().map(fs::read_to_string).collect::<Result<_, _>>()?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("current.sql"), script)?)
}

fn definitions() -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for subject in fs::read_dir(CURRENT)? {
        let subject = subject?.path();
        if subject.is_dir() {
            for file in fs::read_dir(subject)? {
                files.insert(file?.path());
            }
        }
    }
    Ok(files)
}
