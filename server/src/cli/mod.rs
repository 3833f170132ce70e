//! The command line. A command needs nothing, the database, or a server.

mod alerts;
mod attach;
mod audit;
mod client;
mod close;
mod config;
mod database;
mod demo;
mod feeds;
mod figures;
mod intake;
mod isolated;
mod open;
mod output;
mod people;
mod progress;
mod publish;
mod reviews;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use database::DatabaseOptions;
use output::{Exit, Output};

/// As much as the main thread has. Unoptimised, an approval outgrows the usual 2 MiB.
const STACK_BYTES: usize = 8 * 1024 * 1024;

/// Decides which arriving files count in finance reporting.
#[derive(Parser)]
#[command(version, after_help = output::EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    database: DatabaseOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server
    Serve(serve::Serve),
    /// Run the server with sample data and generated sign-ins
    Demo(serve::Serve),
    /// Read a file under a feed and print its fingerprints; needs no server
    Fingerprint(intake::offline::Fingerprint),
    /// Compare two files as a review would; needs no server
    Diff(reviews::diff::DiffCommand),
    /// Add or change feeds
    #[command(subcommand)]
    Feed(FeedCommand),
    /// Send files to the server
    Submit(intake::submit::Submit),
    /// Say, by exit status, whether a business date can be relied on
    Check(open::check::Check),
    /// List all that keeps a day from being relied on, or a month from closing
    Open(open::items::Open),
    /// Answer open items, list the answers, or take one back
    Answer(open::items::AnswerCommand),
    /// Attach files to a review, an answer or a close, or list them
    Attach(attach::Attach),
    /// Send an export of a polluted raw table through the gate, and list what to keep
    Backfill(intake::backfill::Backfill),
    /// Have an arrival read again under today's feed
    Reopen(intake::submit::Reopen),
    /// Let a vendor's files in without their key
    #[command(subcommand)]
    Waiver(open::waiver::WaiverCommand),
    /// List, read and decide reviews
    #[command(subcommand)]
    Review(reviews::ReviewCommand),
    /// Propose that a load cease to count
    Withdraw(reviews::Withdraw),
    /// Propose to erase a file, a text or card numbers
    #[command(subcommand)]
    Erase(reviews::erase::EraseCommand),
    /// Type a row in by hand, for a second person to approve
    Adjust(reviews::mend::Adjust),
    /// Add up what counts in a range of days, by each row's own date
    Totals(figures::TotalsCommand),
    /// Find rows in all feeds, and say whether they count
    Find(figures::Find),
    /// List balances, and explain a break in them
    #[command(subcommand)]
    Balance(open::balance::BalanceCommand),
    /// Write what counts to a folder or a bucket, as Parquet, once
    Publish(publish::Publish),
    /// Read a published copy from DuckDB, Spark or Snowflake
    #[command(subcommand)]
    Warehouse(publish::WarehouseCommand),
    /// Try the inboxes, or see how they are doing
    #[command(subcommand)]
    Inbox(intake::inbox::InboxCommand),
    /// List payouts with their bank rows; match or explain those that are open
    #[command(subcommand)]
    Tie(open::tie::TieCommand),
    /// Close business dates, list closed ones, or propose to reopen them
    #[command(subcommand)]
    Period(close::PeriodCommand),
    /// List and acknowledge quarantines
    #[command(subcommand)]
    Quarantine(open::quarantine::QuarantineCommand),
    /// List expected files, excuse days, and retire vendors
    #[command(subcommand)]
    Delivery(open::delivery::DeliveryCommand),
    /// List alerts, and acknowledge an unusual volume
    #[command(subcommand)]
    Alert(alerts::AlertCommand),
    /// Try the configuration's channels; needs no server
    #[command(subcommand)]
    Channel(alerts::channel::ChannelCommand),
    /// Export and verify the audit trail, and make evidence packs
    #[command(subcommand)]
    Audit(audit::AuditCommand),
    /// Export the manifest
    #[command(subcommand)]
    Manifest(audit::ManifestCommand),
    #[command(flatten)]
    Admin(people::AdminCommand),
    /// Write the whole database to a file, also while servers use it
    Backup(audit::backup::Backup),
    /// Fill an empty database from a backup
    Restore(audit::backup::Restore),
    /// After a restore, start inboxes, channels and publishing again
    Resume,
    /// Print the script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
enum FeedCommand {
    /// Propose a feed file from a sample or a preset; needs no server
    Init(feeds::init::Init),
    #[command(flatten)]
    Manage(feeds::FeedsCommand),
    /// Have the files that a mended feed reads differently read again, into one review
    Reread(reviews::mend::Reread),
}

pub fn main() -> ExitCode {
    if let Some(exit) = isolated::run() {
        return exit;
    }
    // This very program, also once an upgrade has replaced its file.
    loadgate_core::isolation::with_program("/proc/self/exe".into());
    let cli = Cli::parse();
    let output = Output { json: cli.json };
    // `block_on` keeps the command on the main thread, to which the private PostgreSQL's life is tied.
    let outcome = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
        .map_err(Into::into)
        .and_then(|runtime| {
            let outcome = runtime.block_on(run(cli, output));
            // A file that is still being read would hold the exit up.
            runtime.shutdown_background();
            outcome
        });
    ExitCode::from(outcome.unwrap_or_else(|error| output.fail(&error)) as u8)
}

fn choose_limits() -> anyhow::Result<()> {
    let variables =
        std::env::vars_os().map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned()));
    loadgate_core::limits::choose(variables).map_err(anyhow::Error::msg)
}

async fn run(Cli { command, database, .. }: Cli, output: Output) -> anyhow::Result<Exit> {
    choose_limits()?;
    match command {
        Command::Serve(serve) => serve.run(&database, output).await,
        Command::Demo(serve) => demo::run(serve, &database, output).await,
        Command::Fingerprint(fingerprint) => fingerprint.run(output),
        Command::Feed(FeedCommand::Init(init)) => init.run(output),
        Command::Feed(FeedCommand::Manage(feeds)) => feeds.run(output).await,
        Command::Feed(FeedCommand::Reread(reread)) => reread.run(output).await,
        Command::Erase(erase) => erase.run(output).await,
        Command::Adjust(adjust) => adjust.run(output).await,
        Command::Totals(totals) => totals.run(output).await,
        Command::Balance(balance) => balance.run(output).await,
        Command::Publish(publish) => publish.run(&database, output).await,
        Command::Warehouse(warehouse) => warehouse.run(&database, output).await,
        Command::Inbox(inbox) => inbox.run(&database, output).await,
        Command::Tie(tie) => tie.run(output).await,
        Command::Find(find) => find.run(output).await,
        Command::Submit(submit) => submit.run(output).await,
        Command::Check(check) => check.run(output).await,
        Command::Open(open) => open.run(output).await,
        Command::Answer(answer) => answer.run(output).await,
        Command::Attach(attach) => attach.run(output).await,
        Command::Backfill(backfill) => backfill.run(output).await,
        Command::Reopen(reopen) => reopen.run(output).await,
        Command::Waiver(waiver) => waiver.run(output).await,
        Command::Review(review) => review.run(output).await,
        Command::Diff(diff) => diff.run(output),
        Command::Withdraw(withdraw) => withdraw.run(output).await,
        Command::Period(period) => period.run(output).await,
        Command::Quarantine(quarantine) => quarantine.run(output).await,
        Command::Audit(audit) => audit.run(output).await,
        Command::Delivery(delivery) => delivery.run(output).await,
        Command::Alert(alert) => alert.run(output).await,
        Command::Channel(channel) => channel.run(output).await,
        Command::Manifest(manifest) => manifest.run(output).await,
        Command::Admin(admin) => admin.run(&database, output).await,
        Command::Backup(backup) => backup.run(&database, output).await,
        Command::Resume => audit::backup::resume(&database, output).await,
        Command::Restore(restore) => restore.run(&database, output).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "loadgate", &mut script);
            let script = String::from_utf8(script)?;
            output.show(&serde_json::json!({"script": script}), [script.clone()]).map(|()| Exit::Well)
        }
    }
}
