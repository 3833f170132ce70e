//! PostgreSQL's programs on this machine, which may have several versions.

use std::path::PathBuf;
use std::process::Command;

use super::OLDEST_POSTGRES;

/// Where Debian and the Red Hat family put a major version.
const PACKAGED: [&str; 2] = ["/usr/lib/postgresql/{}/bin", "/usr/pgsql-{}/bin"];

/// Each folder that has the program, with its major version: those on `PATH`, then packaged ones from the newest down.
pub(super) fn find(program: &str) -> impl Iterator<Item = (PathBuf, u32)> {
    let on_path: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let packaged = (OLDEST_POSTGRES..100)
        .rev()
        .flat_map(|major| PACKAGED.map(|folder| folder.replace("{}", &major.to_string()).into()));
    on_path.into_iter().chain(packaged).filter(move |folder| folder.join(program).is_file()).filter_map(move |folder| {
        // "pg_dump (PostgreSQL) 15.8 (Debian …)"
        let said = String::from_utf8(Command::new(folder.join(program)).arg("--version").output().ok()?.stdout).ok()?;
        let major =
            said.split(' ').nth(2)?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
        Some((folder, major))
    })
}
