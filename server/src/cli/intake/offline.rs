//! Commands that need neither a server nor a database.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use loadgate_core::decide::doubts;
use loadgate_core::decide::doubts::Precedents;
use loadgate_core::read::{Doubt, Parts, Problem, ReadError, Reading, Skipped, SlotSummary};
use loadgate_core::{Feed, counted, read};
use serde_json::json;

use crate::cli::output::{Exit, Output};

const SHOWN_SKIPPED_ROWS: usize = 10;

#[derive(clap::Args)]
pub struct Fingerprint {
    /// The feed file
    #[arg(long, value_name = "FEED.toml")]
    feed: PathBuf,
    file: PathBuf,
}

impl Fingerprint {
    pub fn run(self, output: Output) -> Result<Exit> {
        let (feed, _) = read_feed(&self.feed)?;
        let Some((_, reading)) = read_or_explain(&feed, &self.file, output)? else {
            return Ok(Exit::NotCounted);
        };
        // Without a server, nothing is known of the feed's earlier files.
        let judged = doubts::judge(&feed, &reading, Utc::now().date_naive(), &Precedents::new());
        let Reading { slots, mut shape, .. } = reading;
        shape.notices.extend(judged.notices);
        let loads: Vec<_> = slots.iter().map(load_json).collect();
        let document = json!({"loads": loads, "skipped_rows": shape.skipped_rows, "skipped": shape.skipped,
            "doubts": judged.holding, "notices": shape.notices});
        let empty = slots.is_empty().then(|| "No rows: nothing today.".to_owned());
        let lines = slots
            .iter()
            .map(load_line)
            .chain(empty)
            .chain(skipped_lines(shape.skipped_rows, &shape.skipped))
            .chain(judged.holding.iter().map(doubt_line));
        output.show(&document, lines.chain(shape.notices.clone()))?;
        Ok(Exit::Well)
    }
}

/// `None` once it has shown why the file would be quarantined.
pub(crate) fn read_or_explain(feed: &Feed, path: &Path, output: Output) -> Result<Option<(Parts, Reading)>> {
    let name = file_name(path)?;
    let refusal = match Parts::open(path, &name).and_then(|parts| Ok((read::read(feed, &parts)?, parts))) {
        Err(ReadError::Refused(refusal)) => *refusal,
        Err(error) => return Err(error.into()),
        Ok((Reading { repeated_keys: Some(refusal), .. }, _)) => refusal,
        Ok((reading, parts)) => return Ok(Some((parts, reading))),
    };
    let heading = format!("{}: {name} would be quarantined.", refusal.reason);
    output.show(&refusal, [heading].into_iter().chain(problem_lines(&refusal.problems, refusal.problem_count)))?;
    Ok(None)
}

pub(crate) fn load_json(slot: &SlotSummary) -> serde_json::Value {
    json!({
        "vendor": slot.vendor,
        "business_date": slot.last_row_date,
        "batch": slot.batch,
        "row_count": slot.tally.row_count(),
        "totals": slot.tally.totals,
        "opening": slot.balances.as_ref().map(|balances| &balances.opening),
        "closing": slot.balances.as_ref().map(|balances| &balances.closing),
        "key_status": slot.key_status,
        "content_fingerprint": slot.content.fingerprint,
    })
}

fn load_line(slot: &SlotSummary) -> String {
    let batch = slot.batch.as_ref().map(|batch| format!(" batch {batch}")).unwrap_or_default();
    let rows = counted(slot.tally.row_count(), "row");
    let balances = slot
        .balances
        .as_ref()
        .map(|balances| format!(", from {} to {}", balances.opening, balances.closing))
        .unwrap_or_default();
    let SlotSummary { vendor, last_row_date, key_status, .. } = slot;
    format!(
        "{}  {vendor} {last_row_date}{batch}: {rows}, {}{balances}, key {key_status}",
        slot.content.fingerprint, slot.tally.totals
    )
}

pub(crate) fn skipped_lines(count: u64, skipped: &Skipped) -> impl Iterator<Item = String> {
    let money = if skipped.totals.iter().len() > 0 { format!(", with {}", skipped.totals) } else { String::new() };
    let heading = (count > 0).then(|| format!("Left out by `keep` and `skip`: {}{money}.", counted(count, "row")));
    let rows = skipped.rows.iter().filter(|row| row.money.iter().len() > 0).take(SHOWN_SKIPPED_ROWS);
    heading.into_iter().chain(rows.map(|row| format!("  Line {}, {}: {}", row.line, row.money, row.why)))
}

pub(super) fn doubt_line(doubt: &Doubt) -> String {
    format!("Doubt ({}): {} {}", doubt.kind, doubt.message, doubt.otherwise)
}

pub(crate) fn problem_lines(problems: &[Problem], total: u64) -> impl Iterator<Item = String> {
    let unlisted = total.saturating_sub(problems.len() as u64);
    let more = (unlisted > 0).then(|| format!("  … and {unlisted} more: {} in all.", counted(total, "problem")));
    problems.iter().map(|problem| format!("  {problem}")).chain(more)
}

pub(crate) fn read_feed(path: &Path) -> Result<(Feed, String)> {
    let toml =
        std::fs::read_to_string(path).with_context(|| format!("could not read the feed file {}", path.display()))?;
    Ok((Feed::parse(&toml).with_context(|| path.display().to_string())?, toml))
}

/// Also checks that it is a file: a pipe could be read only once.
pub(crate) fn file_name(path: &Path) -> Result<String> {
    let unreadable = || format!("could not read {}", path.display());
    ensure!(
        path.metadata().with_context(unreadable)?.is_file(),
        "{} is not a regular file. Name the files themselves",
        path.display()
    );
    File::open(path).with_context(unreadable)?;
    Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
}
