//! `loadgate diff`, and a diff as text.

use std::path::PathBuf;

use anyhow::Result;
use loadgate_core::review::diff::Diff;
use loadgate_core::{listed, read};
use loadgate_gate::reviews::DiffRow;
use serde_json::json;

use crate::cli::intake::offline::{read_feed, read_or_explain};
use crate::cli::output::{Exit, Output};

pub const SHOWN_ROWS: usize = 20;

#[derive(clap::Args)]
pub struct DiffCommand {
    /// The feed file
    #[arg(long, value_name = "FEED.toml")]
    feed: PathBuf,
    old: PathBuf,
    new: PathBuf,
    /// How many of the rows that differ to show
    #[arg(long, default_value_t = SHOWN_ROWS, value_name = "N")]
    limit: usize,
}

impl DiffCommand {
    pub fn run(self, output: Output) -> Result<Exit> {
        let (feed, _) = read_feed(&self.feed)?;
        let mut files = Vec::new();
        for path in [&self.old, &self.new] {
            let Some(file) = read_or_explain(&feed, path, output)? else { return Ok(Exit::NotCounted) };
            files.push(file);
        }
        let comparison = read::compare(&feed, [0, 1].map(|side| (&files[side].0, &files[side].1)))?;
        let rows: Vec<DiffRow> =
            comparison.changes.iter().take(self.limit).map(|change| DiffRow::of(&comparison.columns, change)).collect();
        let mut document = json!(comparison.diff);
        document["rows"] = json!(rows);
        output.show(&document, diff_lines(&comparison.diff, &rows))?;
        Ok(Exit::Well)
    }
}

pub fn diff_lines(diff: &Diff, rows: &[DiffRow]) -> Vec<String> {
    let Diff { added, removed, changed, unchanged, money, .. } = diff;
    let mut lines = vec![
        diff.summary.clone(),
        format!("Before  {}", money.before),
        format!("After   {}", money.after),
        format!("Net     {}", money.net),
        format!("Rows    {added} added, {removed} removed, {changed} changed, {unchanged} unchanged"),
    ];
    lines.extend(rows.iter().map(row_line));
    let unlisted = added + removed + changed - rows.len().min(added + removed + changed);
    lines.extend((unlisted > 0 && !rows.is_empty()).then(|| format!("… and {unlisted} more.")));
    lines
}

fn row_line(row: &DiffRow) -> String {
    let cells = match (&row.old, &row.new) {
        (Some(old), Some(new)) => listed(
            old.iter().zip(new).map(|(old, new)| if old == new { new.clone() } else { format!("[{old} → {new}]") }),
        ),
        (old, new) => listed(old.iter().chain(new).flatten()),
    };
    format!("{:<7} line {}: {cells}", row.change.as_str(), row.new_line.or(row.old_line).unwrap_or_default())
}
