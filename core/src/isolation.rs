//! A library that reads a file believes what the file claims, and allocates, recurses or loops by that. So such work is
//! done in a process of its own, with limits on memory and processor time. Past them, the file is at fault.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits;
use crate::read::{Problem, ReadError};

/// The program's first argument. The job's name and its seconds follow.
pub const ARGUMENT: &str = "--isolated";

const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;
const SIGXCPU: i32 = 24;
const PANICKED: i32 = 101;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
static RUNNING: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

pub trait Job: Serialize + DeserializeOwned {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    fn work(self) -> Result<Self::Output, ReadError>;
}

/// `program` is a `loadgate`. Until it is named, jobs are done in this process.
pub fn with_program(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

/// The processor time that is left for one arrival's jobs.
#[derive(Debug)]
pub struct Patience(Duration);

impl Patience {
    /// For a file of this size as it was sent. One that has passed before must not fail on a slower machine.
    pub fn for_file(byte_count: u64, has_passed: bool) -> Self {
        let seconds = limits::get().reader_seconds as u64 + (byte_count >> 20) * limits::READER_SECONDS_PER_MIB;
        Self(Duration::from_secs(if has_passed { 100 * seconds } else { seconds }))
    }
}

pub fn run<J: Job>(job: J, Patience(left): &mut Patience) -> Result<J::Output, ReadError> {
    const START: Duration = Duration::from_millis(200);
    let Some(program) = PROGRAM.get() else { return job.work() };
    if left.is_zero() {
        return Err(too_much("time").into());
    }
    let _turn = Turn::wait();
    #[expect(clippy::disallowed_methods, reason = "times a process, and dates nothing")]
    let began = Instant::now();
    let mut command = Command::new(program);
    command.args([ARGUMENT, J::NAME, &left.as_secs().max(1).to_string()]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let order = serde_json::to_vec(&job).map_err(io::Error::other)?;
    let ordered = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(&order));
    let done = child.wait_with_output()?;
    ordered?;
    *left = (*left + START).saturating_sub(began.elapsed());
    let problem = match (done.status.code(), done.status.signal()) {
        (Some(0), _) => match serde_json::from_slice(&done.stdout).map_err(io::Error::other)? {
            Ok(output) => return Ok(output),
            Err(problem) => problem,
        },
        (Some(PANICKED), _) => Problem::unreadable("It is damaged: its data is not as it claims. Export it again."),
        (Some(_), _) | (_, Some(SIGINT | SIGTERM)) => {
            return Err(io::Error::other(format!(
                "the reader failed ({}): {}",
                done.status,
                String::from_utf8_lossy(&done.stderr)
            ))
            .into());
        }
        (_, Some(SIGXCPU)) => too_much("time"),
        _ => too_much("memory"),
    };
    Err(problem.into())
}

fn too_much(what: &str) -> Problem {
    let setting = if what == "time" { "LOADGATE_MAX_READER_SECONDS" } else { "LOADGATE_MAX_READER_BYTES" };
    Problem::unreadable(format!(
        "Reading it takes more {what} than a file of its size may have, so it is damaged or claims far more than it \
         holds. Send it as CSV or in smaller files. If it is sound, raise {setting} and reopen it."
    ))
}

/// In the process that `run` starts, once that has set its limits.
pub fn serve<J: Job>() -> io::Result<()> {
    let job: J = serde_json::from_reader(io::stdin().lock())?;
    let outcome = match job.work() {
        Ok(output) => Ok(output),
        Err(ReadError::Refused(mut refusal)) => Err(refusal.problems.swap_remove(0)),
        Err(ReadError::Io(error)) => return Err(error),
    };
    Ok(serde_json::to_writer(io::stdout().lock(), &outcome)?)
}

/// So that all of them together are bounded too.
struct Turn;

impl Turn {
    fn wait() -> Self {
        let (running, ended) = &RUNNING;
        let running = running.lock().unwrap_or_else(PoisonError::into_inner);
        *ended
            .wait_while(running, |running| *running >= limits::get().readers)
            .unwrap_or_else(PoisonError::into_inner) += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *RUNNING.0.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        RUNNING.1.notify_one();
    }
}
