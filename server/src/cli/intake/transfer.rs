//! Sends a file to the server, with progress on a terminal, and again if the connection is lost.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::TryStreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Body, RequestBuilder, Response, header};
use tokio_util::io::ReaderStream;

use crate::cli::client::Client;
use crate::cli::output::tell;
use crate::http::{BYTE_COUNT, ProblemDocument};

const READ_BYTES: usize = 256 * 1024;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(clap::Args, Clone, Copy)]
pub struct Transfer {
    /// Decide and report, but record nothing
    #[arg(long)]
    pub dry_run: bool,
    /// How often to send again, with growing pauses, if the connection is lost
    #[arg(long, default_value_t = 5, value_name = "N")]
    retries: u32,
}

impl Transfer {
    /// `request` takes whether it is a dry run, and must be safe to repeat.
    pub async fn send(
        self,
        client: &Client,
        name: &str,
        file: &File,
        request: impl Fn(bool) -> Result<RequestBuilder>,
    ) -> Result<Result<serde_json::Value, ProblemDocument>> {
        let length = file.metadata()?.len();
        let mut pauses =
            (0..self.retries).map(|retry| FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(retry)).min(LONGEST_PAUSE));
        loop {
            let bar = progress_bar(name, length)?;
            let attempt = request(self.dry_run)?.header(header::CONTENT_LENGTH, length).body(body(file, &bar)?);
            let outcome = async { whole(client.answer(attempt).await?).await }.await;
            bar.finish_and_clear();
            let fault = match outcome {
                Ok(Err(problem)) if problem.status == 503 || problem.kind.ends_with(":interrupted") => {
                    anyhow::anyhow!(problem.detail)
                }
                Ok(answer) => return Ok(answer),
                Err(fault) => fault,
            };
            // A server that refuses before it has read the file hangs up, and its answer can be lost. Without the file,
            // it arrives.
            if let Ok(Err(problem @ ProblemDocument { status: 401 | 403 | 404 | 413, .. })) =
                client.answer(request(true)?.header(BYTE_COUNT, length)).await
            {
                bail!("{}", problem.detail);
            }
            let Some(pause) = pauses.next() else { return Err(fault) };
            tell(&format!("{name}: {fault}. Sending again in {}.", humantime::format_duration(pause)));
            tokio::time::sleep(pause).await;
        }
    }
}

async fn whole(answer: Result<Response, ProblemDocument>) -> Result<Result<serde_json::Value, ProblemDocument>> {
    match answer {
        Ok(response) => Ok(Ok(response.json().await?)),
        Err(problem) => Ok(Err(problem)),
    }
}

/// It draws only on a terminal.
fn progress_bar(name: &str, length: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {prefix} [{bar:24}] {bytes}/{total_bytes} {msg} {elapsed}")?;
    let bar = ProgressBar::new(length)
        .with_style(style.progress_chars("=> "))
        .with_prefix(name.replace(char::is_control, ""));
    bar.enable_steady_tick(Duration::from_millis(100));
    Ok(bar)
}

fn body(file: &File, bar: &ProgressBar) -> Result<Body> {
    let mut file = file.try_clone()?;
    let bar = bar.clone();
    file.rewind()?;
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), READ_BYTES).inspect_ok(move |chunk| {
        bar.inc(chunk.len() as u64);
        bar.set_message(if Some(bar.position()) == bar.length() { "being decided" } else { "sending" });
    });
    Ok(Body::wrap_stream(chunks))
}
