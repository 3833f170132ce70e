//! `loadgate verify`.

use std::sync::Mutex;

use anyhow::Result;
use chrono::NaiveDate;
use indicatif::{ProgressBar, ProgressStyle};
use loadgate_core::audit::verification::Extent;
use loadgate_core::counted;
use loadgate_gate::Service;

use super::Checkpoints;
use crate::cli::output::{Exit, Output, tell};

#[derive(clap::Args)]
pub struct Verify {
    /// Only loads of this business date or later
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: Option<NaiveDate>,
    /// Only loads of this business date or earlier
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: Option<NaiveDate>,
    /// Only this feed's loads
    #[arg(long)]
    feed: Option<String>,
    #[command(flatten)]
    checkpoints: Checkpoints,
}

impl Verify {
    pub async fn run(self, service: &Service, output: Output) -> Result<Exit> {
        let style = ProgressStyle::with_template("Checking {msg} [{bar:24}] {human_pos}/{human_len} {elapsed}")?;
        let bar = ProgressBar::new(0).with_style(style.progress_chars("=> "));
        let last_stage = Mutex::new("");
        let progress = |stage: &'static str, done: u64, total: u64| {
            if last_stage.lock().is_ok_and(|mut last| std::mem::replace(&mut *last, stage) != stage) {
                bar.set_length(total);
                bar.set_message(stage);
                // A log gets a line for each stage instead of the bar.
                bar.is_hidden().then(|| tell(&format!("Checking {stage}.")));
            }
            bar.set_position(done);
        };
        let scope = Extent { feed: self.feed, from: self.from, to: self.to };
        let result = service.verify(scope, &self.checkpoints.read()?, &progress).await?;
        bar.finish_and_clear();
        if let Err(error) = service.record_verification(&result).await {
            tell(&format!("The result could not be added to the trail: {error}"));
        }
        let verdict = match result.ok {
            true => "Verified: all agrees.".to_owned(),
            false => format!("Not verified: {}.", counted(result.finding_count, "fault")),
        };
        let events = counted(result.checkpoint.seq, "event");
        let loads = counted(result.loads, "load");
        let rows = counted(result.rows, "row");
        let extent =
            format!("{verdict} It checked {events}, and {} against their files: {loads}, {rows}.", result.scope);
        output.show(
            &result,
            result
                .findings
                .iter()
                .map(|finding| finding.message.clone())
                .chain(result.erasures.clone())
                .chain([extent]),
        )?;
        Ok(if result.ok { Exit::Well } else { Exit::NotCounted })
    }
}
