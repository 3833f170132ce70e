//! `loadgate submit` and `loadgate reopen`.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDate;
use loadgate_core::read::Doubt;
use loadgate_core::{Load, Reason, Standing, Status, counted};
use loadgate_gate::intake::Submission;
use loadgate_gate::manifest::arrivals::Arrival;
use loadgate_gate::people::accounts::generate_secret;
use reqwest::Method;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::offline::{doubt_line, file_name, problem_lines, skipped_lines};
use super::transfer::Transfer;
use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};
use crate::http::{IDEMPOTENCY_KEY, ProblemDocument, review_path};

#[derive(clap::Args)]
pub struct Submit {
    /// The feed's name
    feed: String,
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The date that this run is for; a file of another date is quarantined
    #[arg(long, value_name = "YYYY-MM-DD")]
    execution_date: Option<NaiveDate>,
    /// Your scheduler's name for this run, kept with the arrival
    #[arg(long, value_name = "ID")]
    run_id: Option<String>,
    /// Whose file it is: an empty file needs this, and any other must agree with it
    #[arg(long)]
    vendor: Option<String>,
    /// The files are parts of one extract, and arrive as one
    #[arg(long)]
    parts: bool,
    /// Your name for this delivery: sent again with it, the file makes no second arrival [default: a new one]
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    #[command(flatten)]
    transfer: Transfer,
}

#[derive(clap::Args)]
pub struct Reopen {
    /// The arrival's id
    id: i64,
    /// Why
    #[arg(long)]
    comment: String,
}

impl Reopen {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let arrival: Arrival = client.comment("arrivals", self.id, "reopen", &self.comment).await?;
        output.show(&arrival, describe(&client, &arrival))?;
        Ok(arrival.standing.into())
    }
}

impl Submit {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        ensure!(
            self.idempotency_key.is_none() || self.parts || self.files.len() == 1,
            "--idempotency-key names one delivery. Send one file, or use --parts"
        );
        // Every name first, so that a typing error in the last does not leave the first half sent.
        let names: Vec<String> = self.files.iter().map(|path| file_name(path)).collect::<Result<_>>()?;
        let mut arrivals = Vec::new();
        let outcome = self.send_all(&client, &names, &mut arrivals).await;
        let (documents, arrivals): (Vec<_>, Vec<_>) = arrivals.into_iter().unzip();
        let lines = arrivals.iter().flat_map(|arrival| describe(&client, arrival));
        // What has arrived is reported even if a later file could not be sent.
        if outcome.is_ok() || !arrivals.is_empty() {
            output.show(&json!({"arrivals": documents}), lines)?;
        }
        match outcome {
            Ok(()) => Ok(arrivals.iter().map(|arrival| arrival.standing).max().map_or(Exit::Error, Exit::from)),
            Err(error) if arrivals.is_empty() => Err(error),
            Err(error) => Ok(Output { json: false }.fail(&error)),
        }
    }

    async fn send_all(&self, client: &Client, names: &[String], arrivals: &mut Vec<(Value, Arrival)>) -> Result<()> {
        if self.parts {
            let first = names.iter().min().map_or("parts", String::as_str);
            arrivals.push(self.send(client, &format!("{first}.zip"), zipped(&self.files, names)?).await?);
            return Ok(());
        }
        for (path, name) in self.files.iter().zip(names) {
            arrivals.push(
                self.send(client, name, File::open(path)?).await.with_context(|| format!("could not send {name}"))?,
            );
        }
        Ok(())
    }

    /// With the answer as it came, which may hold more than this release knows.
    async fn send(&self, client: &Client, name: &str, file: File) -> Result<(Value, Arrival)> {
        let key = self.idempotency_key.clone().map_or_else(generate_secret, Ok)?;
        let request = |dry_run: bool| {
            let filename = Some(name.to_owned());
            let run_id = self.run_id.clone();
            let vendor = self.vendor.clone();
            let submission = Submission {
                filename,
                execution_date: self.execution_date,
                run_id,
                vendor,
                dry_run,
                idempotency_key: None,
            };
            Ok(client
                .request(Method::POST, &["feeds", &self.feed, "arrivals"])?
                .query(&submission)
                .header(IDEMPOTENCY_KEY, &key))
        };
        match self.transfer.send(client, name, &file, request).await? {
            Ok(document) => Ok((document.clone(), serde_json::from_value(document)?)),
            Err(ProblemDocument { arrival: Some(arrival), .. }) => Ok((json!(arrival), *arrival)),
            Err(problem) => bail!("{}", problem.detail),
        }
    }
}

/// In name order and without times, so that the same parts always make the same bytes.
fn zipped(paths: &[PathBuf], names: &[String]) -> Result<File> {
    let mut parts: Vec<(&String, &PathBuf)> = names.iter().zip(paths).collect();
    parts.sort();
    if let Some(twins) = parts.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        bail!("two parts are named {}. Give each part once, under a name of its own", twins[0].0);
    }
    let mut zip = zip::ZipWriter::new(tempfile::tempfile()?);
    for (name, path) in parts {
        zip.start_file(name.as_str(), SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored))?;
        io::copy(&mut File::open(path)?, &mut zip)?;
    }
    Ok(zip.finish()?)
}

pub(crate) fn describe(client: &Client, arrival: &Arrival) -> Vec<String> {
    let recorded =
        if arrival.dry_run { "dry run, nothing recorded".to_owned() } else { format!("arrival {}", arrival.id) };
    let mut lines = vec![format!("{} {} ({recorded}).", arrival.filename, arrival.standing.words())];
    lines.extend(arrival.summary.iter().map(|summary| format!("  {summary}")));
    let is_news =
        |load: &&Load| arrival.summary.is_none() || load.standing != Standing::Counted || load.unusual_volume.is_some();
    for load in arrival.loads.iter().filter(is_news) {
        lines.push(format!("  {}", load_line(load)));
        if load.status == Status::Quarantined {
            lines.extend(problem_lines(&arrival.problems, arrival.problem_count as u64));
        } else if arrival.loads.len() == 1 || load.standing != Standing::Counted {
            lines.push(format!("  {}", load.message));
        }
        lines.extend(
            load.flag_notes
                .iter()
                .filter(|flag| flag.flag != load.reason)
                .map(|flag| format!("  {}: {}", flag.flag, flag.message)),
        );
        lines.extend(load.rejection.iter().map(|said| format!("  {} rejected it: “{}”", said.user, said.comment)));
        let unheld = load.unusual_volume.iter().filter(|_| !load.flags.contains(&Reason::UnusualVolume));
        lines.extend(unheld.map(|oddity| format!("  Its volume is unusual. {oddity}")));
    }
    let is_told = |doubt: &Doubt| {
        arrival.loads.iter().flat_map(|load| &load.flag_notes).any(|flag| flag.message.contains(&doubt.message))
    };
    let doubts = arrival.doubts.iter().map(|doubt| {
        if is_told(doubt) { format!("To read it otherwise: {}", doubt.otherwise) } else { doubt_line(doubt) }
    });
    let remarks = doubts
        .chain(skipped_lines(arrival.skipped_rows as u64, &arrival.skipped))
        .chain(arrival.notices.iter().cloned());
    lines.extend(remarks.map(|remark| format!("  {remark}")));
    let waiting = arrival.loads.iter().filter(|load| {
        !arrival.dry_run && (load.standing == Standing::AwaitingReview || load.status == Status::CorrectionPending)
    });
    let reviews: std::collections::BTreeSet<_> = waiting.filter_map(|load| load.review_id).collect();
    lines.extend(
        reviews.into_iter().map(|id| format!("  A second person decides at {}", client.page(&review_path(id.0)))),
    );
    lines
}

pub(crate) fn load_line(load: &Load) -> String {
    let decision = format!("{} ({})", load.status, load.reason);
    let Some(date) = load.business_date else { return decision };
    let vendor = load.vendor.as_deref().unwrap_or("several vendors");
    let batch = load.batch.as_ref().map(|batch| format!(" batch {batch}")).unwrap_or_default();
    format!("{decision}  {vendor} {date}{batch}: {}, {}", counted(load.row_count, "row"), load.totals)
}
