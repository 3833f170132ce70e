//! Files as other programs write them: pyarrow, DuckDB, xlwt and odfpy.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn python() -> PathBuf {
    let tools = std::env::var_os("LOADGATE_TOOLS")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache/loadgate"), PathBuf::from);
    tools.join("tables/bin/python")
}

/// Runs one of `server/tests/*.py` in `folder`, and returns what it prints.
pub fn run(script: &str, folder: &Path, arguments: &[&str]) -> String {
    let script = format!("{}/tests/{script}", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(python())
        .arg(script)
        .args(arguments)
        .current_dir(folder)
        .output()
        .expect("run scripts/setup --tests");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}
