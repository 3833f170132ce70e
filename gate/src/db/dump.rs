//! Backups, by `pg_dump` and `pg_restore`.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::PgConnection;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use super::{OpenError, connect, installed};

const SCHEMAS: [&str; 3] = ["--schema=loadgate", "--schema=loadgate_rows", "--schema=reporting"];
/// A session's id opens it, so a backup must not hold one. What is kept of each day is worked out again.
const PASSING: [&str; 3] = [
    "--exclude-table-data=loadgate.sessions",
    "--exclude-table-data=loadgate.sign_in_attempts",
    "--exclude-table-data=loadgate.kept_*",
];

#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(
        "{0} for PostgreSQL {1} was not found. Install it (`sudo apt-get install postgresql-client-{1}`), or put its \
         folder on PATH"
    )]
    NotInstalled(&'static str, u32),
    #[error("this database holds nothing of Loadgate's. Check DATABASE_URL or --data-dir")]
    Empty,
    #[error(
        "this database holds a Loadgate already, and nothing was changed. Restore into a new --data-dir, or a new \
         database"
    )]
    Occupied,
    #[error("{0} exists already, and a backup never overwrites. Choose another name")]
    Exists(PathBuf),
    #[error("{0} is no backup that `loadgate backup` made on this version of PostgreSQL or an older one. {1}")]
    Foreign(PathBuf, String),
    #[error("could not use {0}: {1}")]
    File(PathBuf, io::Error),
    #[error("the {0} failed, and left nothing behind. {1}")]
    Failed(&'static str, String),
}

/// The file that is being written or read, for whoever shows how far that has come.
#[derive(Clone, Default)]
pub struct Underway(Arc<OnceLock<File>>);

impl Underway {
    /// The bytes that have been read, and its length.
    pub fn bytes(&self) -> Option<(u64, u64)> {
        let mut file = self.0.get()?;
        Some((file.stream_position().ok()?, file.metadata().ok()?.len()))
    }
}

/// Of one snapshot. The file has its name only once it is whole.
pub async fn write(url: &str, options: PgConnectOptions, path: &Path, underway: &Underway) -> Result<(), DumpError> {
    let unusable = |error: io::Error| DumpError::File(path.to_owned(), error);
    let (mut db, major) = connect(&options).await?;
    if !holds_loadgate(&mut db).await? {
        return Err(DumpError::Empty);
    }
    if path.exists() {
        return Err(DumpError::Exists(path.to_owned()));
    }
    let folder = std::path::absolute(path).map_err(unusable)?.with_file_name("");
    let unfinished = tempfile::NamedTempFile::new_in(&folder).map_err(unusable)?;
    let _ = underway.0.set(unfinished.reopen().map_err(unusable)?);
    let mut dump = program("pg_dump", major)?;
    at(&mut dump, url, &options).args(SCHEMAS).args(PASSING).args(["--format=custom", "--compress=1"]);
    run(dump.arg("--file").arg(unfinished.path())).map_err(|said| DumpError::Failed("backup", said))?;
    unfinished.as_file().sync_all().map_err(unusable)?;
    unfinished.persist_noclobber(path).map_err(|error| unusable(error.error))?;
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(unusable)
}

/// In one transaction, into a database without a Loadgate.
pub async fn restore(url: &str, options: PgConnectOptions, path: &Path, underway: &Underway) -> Result<(), DumpError> {
    let unusable = |error: io::Error| DumpError::File(path.to_owned(), error);
    let mut file = File::open(path).map_err(unusable)?;
    let (mut db, major) = connect(&options).await?;
    if holds_loadgate(&mut db).await? {
        return Err(DumpError::Occupied);
    }
    let foreign = |said: String| DumpError::Foreign(path.to_owned(), said);
    let contents =
        run(program("pg_restore", major)?.arg("--list").stdin(file.try_clone().map_err(unusable)?)).map_err(foreign)?;
    if !contents.contains("TABLE DATA loadgate audit_events") {
        return Err(foreign("It lacks the audit trail.".to_owned()));
    }
    file.rewind().map_err(unusable)?;
    let _ = underway.0.set(file.try_clone().map_err(unusable)?);
    let mut restore = program("pg_restore", major)?;
    // Roles span a cluster, and those of the old one may be others here.
    at(&mut restore, url, &options).args(["--single-transaction", "--no-owner", "--no-privileges", "--no-tablespaces"]);
    run(restore.stdin(file)).map_err(|said| DumpError::Failed("restore", said))?;
    sqlx::raw_sql("REVOKE ALL ON ALL FUNCTIONS IN SCHEMA reporting FROM PUBLIC; ANALYZE").execute(&mut db).await?;
    Ok(())
}

async fn holds_loadgate(db: &mut PgConnection) -> sqlx::Result<bool> {
    sqlx::query_scalar!(r#"SELECT to_regnamespace('loadgate') IS NOT NULL AS "holds!""#).fetch_one(db).await
}

/// Of the server's own version: an older one refuses it, and a newer one writes what it cannot read.
fn program(name: &'static str, server: u32) -> Result<Command, DumpError> {
    let found = installed::find(name).find(|(_, major)| *major == server);
    found.map(|(folder, _)| Command::new(folder.join(name))).ok_or(DumpError::NotInstalled(name, server))
}

/// The address as `serve` understands it, in libpq's words. The password goes by the environment, since anyone on the
/// machine can read a command line.
fn at<'a>(command: &'a mut Command, url: &str, options: &PgConnectOptions) -> &'a mut Command {
    let Ok(mut address) = Url::parse(url) else { return command.args(["--no-password", "--dbname", url]) };
    if let Some(password) = address.password() {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8_lossy());
        let _ = address.set_password(None);
    }
    let mut kept = Vec::new();
    for (name, value) in address.query_pairs() {
        let variable = match &*name {
            "password" => "PGPASSWORD",
            "sslrootcert" | "ssl-root-cert" | "ssl-ca" => "PGSSLROOTCERT",
            "sslcert" | "ssl-cert" => "PGSSLCERT",
            "sslkey" | "ssl-key" => "PGSSLKEY",
            "host" | "hostaddr" | "port" | "dbname" | "user" | "options" => {
                kept.push(format!("{name}={}", utf8_percent_encode(&value, NON_ALPHANUMERIC)));
                continue;
            }
            _ => continue,
        };
        command.env(variable, &*value);
    }
    address.set_query(Some(kept.join("&")).filter(|query| !query.is_empty()).as_deref());
    let mode = match options.get_ssl_mode() {
        PgSslMode::Disable => "disable",
        PgSslMode::Allow => "allow",
        PgSslMode::Prefer => "prefer",
        PgSslMode::Require => "require",
        PgSslMode::VerifyCa => "verify-ca",
        PgSslMode::VerifyFull => "verify-full",
    };
    // Without an authority of its own, `serve` trusts the system's, and libpq none.
    let has_authority =
        command.get_envs().any(|(name, _)| name == "PGSSLROOTCERT") || std::env::var_os("PGSSLROOTCERT").is_some();
    if let Some(authorities) = openssl_probe::probe().cert_file.filter(|_| mode.starts_with("verify") && !has_authority)
    {
        command.env("PGSSLROOTCERT", authorities);
    }
    command.env("PGSSLMODE", mode).args(["--no-password", "--dbname", address.as_str()])
}

/// What it printed, or what it complained of.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.stderr(Stdio::piped()).output().map_err(|error| error.to_string())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
