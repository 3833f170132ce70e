//! `loadgate backfill`.

use loadgate_gate::table::inert;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use loadgate_core::{Standing, Status, counted, listed};
use loadgate_gate::intake::{BackfillLine, BackfillReport, Grouping};
use reqwest::Method;

use super::offline::file_name;
use super::transfer::Transfer;
use crate::cli::client::Client;
use crate::cli::output::{Exit, Output, unfinished_file};

const LIST_COLUMNS: [&str; 10] = [
    "decision",
    "status",
    "reason",
    "vendor",
    "business_date",
    "batch",
    "row_count",
    "totals",
    "arrival_id",
    "load_id",
];
const LISTED_DOUBTS: usize = 20;

#[derive(clap::Args)]
pub struct Backfill {
    /// The feed's name
    feed: String,
    /// An export of the raw table, with a header
    file: PathBuf,
    /// The columns that tell one loaded file from another
    #[arg(long, value_name = "COLUMN,…")]
    group_by: String,
    /// Send groups by their least value in this column, not in order of first appearance
    #[arg(long, value_name = "COLUMN")]
    order_by: Option<String>,
    /// Where to write the keep-or-exclude list [default: FILE's name plus .decisions.csv, in this folder]
    #[arg(long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    transfer: Transfer,
}

impl Backfill {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let name = file_name(&self.file)?;
        let ending = if self.transfer.dry_run { "dry-run.csv" } else { "decisions.csv" };
        let list = self.output.clone().unwrap_or_else(|| format!("{name}.{ending}").into());
        ensure!(
            [list.clone(), list.with_extension("jsonl")]
                .iter()
                .all(|list| list.canonicalize().ok() != self.file.canonicalize().ok()),
            "--output would overwrite the export. Choose another name"
        );
        // Before anything is sent.
        let mut unfinished = unfinished_file(&list)?;

        let grouping =
            |dry_run: bool| Grouping { group_by: self.group_by.clone(), order_by: self.order_by.clone(), dry_run };
        let request = |dry_run: bool| {
            Ok(client.request(Method::POST, &["feeds", &self.feed, "backfills"])?.query(&grouping(dry_run)))
        };
        let answer = self.transfer.send(&client, &name, &File::open(&self.file)?, request).await?;
        let report: BackfillReport = serde_json::from_value(answer.map_err(|problem| anyhow!(problem.detail))?)?;

        let exact_list = list.with_extension("jsonl");
        let mut exact = unfinished_file(&exact_list)?;
        write_lists(&mut unfinished, &mut exact, &grouping(false).columns(), &report)?;
        unfinished.persist(&list)?;
        exact.persist(&exact_list)?;
        output.show(
            &report,
            describe(&report).into_iter().chain([format!(
                "The keep-or-exclude list is in {}, and with exact values for joining in {}.",
                list.display(),
                exact_list.display()
            )]),
        )?;
        Ok(report.standing.into())
    }
}

/// The CSV is for people, so no text in it can run as a formula. The JSON Lines are exact, for joining to the source table.
fn write_lists(file: impl Write, exact: impl Write, group_by: &[&str], report: &BackfillReport) -> Result<()> {
    let mut writer = csv::Writer::from_writer(file);
    let own_name = |name: &&str| if group_by.contains(name) { format!("loadgate_{name}") } else { name.to_string() };
    let names: Vec<String> =
        group_by.iter().map(ToString::to_string).chain(LIST_COLUMNS.iter().map(own_name)).collect();
    let mut exact = std::io::BufWriter::new(exact);
    writer.write_record(names.iter().map(|name| inert(name).into_owned()))?;
    for BackfillLine { group, keep, overlaps, load } in &report.lines {
        let id = |id: i64| if report.dry_run { String::new() } else { id.to_string() };
        let totals = load.totals.to_string();
        let said = [
            match (keep, overlaps) {
                (true, true) => "keep_new_keys",
                (true, false) => "keep",
                (false, _) => "exclude",
            }
            .to_owned(),
            load.status.to_string(),
            load.reason.to_string(),
            load.vendor.clone().unwrap_or_default(),
            load.business_date.map(|date| date.to_string()).unwrap_or_default(),
            load.batch.clone().unwrap_or_default(),
            load.row_count.to_string(),
            totals.clone(),
            id(load.arrival_id.0),
            id(load.id.0),
        ];
        let cells = || names.iter().zip(group.iter().chain(&said));
        writer.write_record(
            cells().map(|(_, text)| if *text == totals { text.clone() } else { inert(text).into_owned() }),
        )?;
        writeln!(exact, "{}", serde_json::Value::from_iter(cells().map(|(name, text)| (name.clone(), text.clone()))))?;
    }
    exact.flush()?;
    Ok(writer.flush()?)
}

fn describe(report: &BackfillReport) -> Vec<String> {
    let tallies = Status::ALL
        .iter()
        .map(|status| (status, report.lines.iter().filter(|line| line.load.status == *status).count()));
    let tallies = listed(tallies.filter(|(_, count)| *count > 0).map(|(status, count)| format!("{count} {status}")));
    let mut lines = vec![
        format!(
            "{}{}: {tallies}.",
            if report.dry_run { "Dry run, nothing recorded. " } else { "" },
            counted(report.groups, "group")
        ),
        format!("  Before  {} in {}", report.before, counted(report.rows_before, "row")),
        format!("  After   {} in {}", report.after, counted(report.rows_after, "row")),
    ];
    if report.unread_rows > 0 {
        lines.push(format!(
            "  In neither total: {} of groups that could not be read.",
            counted(report.unread_rows, "row")
        ));
    }
    let doubts: Vec<&BackfillLine> =
        report.lines.iter().filter(|line| line.load.standing != Standing::Counted).collect();
    lines.extend(
        doubts
            .iter()
            .take(LISTED_DOUBTS)
            .map(|line| format!("  {} {}. {}", listed(&line.group), line.load.standing.words(), line.load.message)),
    );
    if !doubts.is_empty() {
        lines.push(format!(
            "Excluded though they may be real: {}. Settle them, then run this again for the final list.",
            doubts.len()
        ));
    }
    lines
}
