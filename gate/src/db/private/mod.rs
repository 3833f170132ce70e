//! The private PostgreSQL: the installed server, run on a data folder with its default durability.
//!
//! It listens on a socket in a folder that only its owner can enter, and on no port.

mod error;
mod programs;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub use error::PrivateError;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use programs::Programs;
use sqlx::postgres::PgConnectOptions;
use tempfile::TempDir;

const CLUSTER: &str = "postgres";
const USER: &str = "loadgate";
const DATABASE: &str = "postgres";
const PORT: u16 = 5432;
const POLL: Duration = Duration::from_millis(20);
const HANDOVER: Duration = Duration::from_secs(20);

/// What to do when another process already runs this database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// A short command joins it.
    Join,
    /// A server must not depend on another process's lifetime.
    Own,
}

/// The server stops when the value that started it is dropped.
pub struct PrivatePostgres {
    socket_dir: PathBuf,
    /// Held shared by each process that has joined, so that the owner lets them finish.
    guests: File,
    owned: Option<Owned>,
}

struct Owned {
    server: Child,
    _socket_dir: TempDir,
    _lock: File,
}

impl PrivatePostgres {
    /// On Linux the server also stops with the calling thread, so call this from one that lasts.
    pub fn start(data_dir: &Path, sharing: Sharing) -> Result<Self, PrivateError> {
        let folder = |error: io::Error| PrivateError::Folder(data_dir.to_owned(), error);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(data_dir).map_err(folder)?;
        let lock = File::create(data_dir.join("owner.lock")).map_err(folder)?;
        let guests = File::create(data_dir.join("guests.lock")).map_err(folder)?;
        let cluster = data_dir.join(CLUSTER);
        let deadline = Instant::now() + HANDOVER;
        loop {
            let is_owner = lock.try_lock().is_ok();
            // Where no signal stops a server with its parent, one can outlive it.
            let may_join = if is_owner { !cfg!(target_os = "linux") } else { sharing == Sharing::Join };
            guests.lock_shared().map_err(folder)?;
            if let Some((_, socket_dir)) = ready_server(&cluster).filter(|_| may_join) {
                return Ok(Self { socket_dir, guests, owned: None });
            }
            guests.unlock().map_err(folder)?;
            if is_owner {
                let (server, socket_dir) = launch(data_dir, &cluster, deadline)?;
                let path = socket_dir.path().to_owned();
                return Ok(Self {
                    socket_dir: path,
                    guests,
                    owned: Some(Owned { server, _socket_dir: socket_dir, _lock: lock }),
                });
            }
            if Instant::now() > deadline {
                return Err(PrivateError::InUse(data_dir.to_owned()));
            }
            sleep(POLL);
        }
    }

    pub fn exists(data_dir: &Path) -> bool {
        data_dir.join(CLUSTER).exists()
    }

    pub fn options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass().ssl_mode(sqlx::postgres::PgSslMode::Disable);
        options.socket(&self.socket_dir).port(PORT).username(USER).database(DATABASE)
    }

    /// For `psql` and other clients.
    pub fn url(&self) -> String {
        format!("postgresql:///{DATABASE}?host={}&port={PORT}&user={USER}", self.socket_dir.display())
    }

    pub fn is_owned(&self) -> bool {
        self.owned.is_some()
    }
}

impl Drop for PrivatePostgres {
    fn drop(&mut self) {
        let Some(Owned { server, .. }) = &mut self.owned else { return };
        let deadline = Instant::now() + HANDOVER;
        while self.guests.try_lock().is_err() && Instant::now() < deadline {
            sleep(POLL);
        }
        // Postgres's fast shutdown.
        if kill(Pid::from_raw(server.id() as i32), Signal::SIGINT).is_ok() {
            let _ = server.wait();
        }
    }
}

fn launch(data_dir: &Path, cluster: &Path, deadline: Instant) -> Result<(Child, TempDir), PrivateError> {
    let folder = |error: io::Error| PrivateError::Folder(data_dir.to_owned(), error);
    let programs = Programs::find(cluster)?;
    if !cluster.exists() {
        initialize(&programs, data_dir, cluster).map_err(folder)?.map_err(PrivateError::Failed)?;
    }
    // Not within the data folder: a socket's path ends near 100 bytes.
    let mut private = tempfile::Builder::new();
    private.prefix("loadgate-").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let socket_dir = private.tempdir_in("/tmp").map_err(folder)?;
    programs.hand_over(socket_dir.path()).map_err(folder)?;
    let log_path = data_dir.join("postgres.log");
    loop {
        let log = File::options().create(true).append(true).open(&log_path).map_err(folder)?;
        let log_start = log.metadata().map_err(folder)?.len() as usize;
        let mut command = programs.command("postgres", cluster).map_err(folder)?;
        command.args(["-c", "listen_addresses=", "-p", &PORT.to_string(), "-k"]).arg(socket_dir.path());
        let mut server = command.stdout(log.try_clone().map_err(folder)?).stderr(log).spawn().map_err(folder)?;
        // No deadline here: recovery after a crash takes as long as it takes.
        while server.try_wait().map_err(folder)?.is_none() {
            if ready_server(cluster).is_some_and(|(pid, _)| pid == server.id()) {
                return Ok((server, socket_dir));
            }
            sleep(POLL);
        }
        let log = fs::read(&log_path).map_err(folder)?;
        let said = String::from_utf8_lossy(log.get(log_start..).unwrap_or_default()).into_owned();
        // The server of a Loadgate that was killed takes a moment to stop.
        let is_still_stopping = said.contains("postmaster.pid") || said.contains("still in use");
        if !is_still_stopping || Instant::now() > deadline {
            return Err(PrivateError::Failed(said));
        }
        sleep(POLL * 10);
    }
}

/// Under another name first, so that an interrupted `initdb` leaves no half-made database.
fn initialize(programs: &Programs, data_dir: &Path, cluster: &Path) -> io::Result<Result<(), String>> {
    let unfinished = tempfile::Builder::new().prefix("postgres.new").tempdir_in(data_dir)?;
    programs.hand_over(unfinished.path())?;
    let mut command = programs.command("initdb", unfinished.path())?;
    let output = command
        .args(["--username", USER, "--auth=trust", "--encoding=UTF8", "--locale=C", "--data-checksums"])
        .output()?;
    if !output.status.success() {
        return Ok(Err(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    fs::rename(unfinished.keep(), cluster)?;
    File::open(data_dir)?.sync_all().map(Ok)
}

/// The process id and socket folder of a server that takes connections.
fn ready_server(cluster: &Path) -> Option<(u32, PathBuf)> {
    let text = fs::read_to_string(cluster.join("postmaster.pid")).ok()?;
    let [pid, _, _, _, socket_dir, _, _, state, ..] = text.lines().collect::<Vec<_>>()[..] else { return None };
    let pid: u32 = pid.parse().ok()?;
    let is_alive = kill(Pid::from_raw(pid as i32), None).is_ok();
    (is_alive && state.trim() == "ready").then(|| (pid, PathBuf::from(socket_dir)))
}
