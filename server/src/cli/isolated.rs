//! The process in which a library reads a file. `isolation` starts it, and nobody else.

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use loadgate_connectors::keyring::Unsealing;
use loadgate_core::isolation::{self, Job};
use loadgate_core::limits;
use loadgate_core::read::Unpacking;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// `None` unless this is such a process.
pub(super) fn run() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    arguments.next().filter(|first| first == isolation::ARGUMENT)?;
    let outcome = work(arguments.next().unwrap_or_default(), arguments.next());
    Some(outcome.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn work(job: String, seconds: Option<String>) -> Result<()> {
    super::choose_limits()?;
    let seconds = seconds.context("no seconds")?.parse()?;
    let most = [
        (Resource::RLIMIT_DATA, limits::get().reader_bytes as u64),
        (Resource::RLIMIT_CPU, seconds),
        (Resource::RLIMIT_CORE, 0),
    ];
    for (resource, most) in most {
        let (_, hard) = getrlimit(resource)?;
        setrlimit(resource, most.min(hard), hard)?;
    }
    // If the machine runs out all the same, this goes before the server does.
    drop(std::fs::write("/proc/self/oom_score_adj", "1000"));
    match job.as_str() {
        Unpacking::NAME => Ok(isolation::serve::<Unpacking>()?),
        Unsealing::NAME => Ok(isolation::serve::<Unsealing>()?),
        _ => bail!("there is no job {job}"),
    }
}
