//! `loadgate audit` and `loadgate manifest`.

pub(crate) mod backup;
mod chain_file;
pub(crate) mod download;
pub(crate) mod verify;

use std::path::PathBuf;

use anyhow::Result;
pub use chain_file::Checkpoints;
use chrono::NaiveDate;
use loadgate_core::audit::{Action, Checkpoint};
use loadgate_core::manifest::LoadFilter;
use loadgate_core::{ExportFormat, Status};
use loadgate_gate::audit::TrailFilter;
use loadgate_gate::audit::evidence::PackRequest;
use loadgate_gate::manifest::export::Received;
use reqwest::Method;

use super::client::{Client, one_of};
use super::output::{Exit, Output, tell};

#[derive(clap::Subcommand)]
pub enum AuditCommand {
    /// Write the trail, oldest first; filtered by anything but time, it is an extract
    Export {
        #[command(flatten)]
        options: ExportOptions,
        /// Only this user's events
        #[arg(long)]
        actor: Option<String>,
        /// Only this kind of event, such as review_approved
        #[arg(long, value_parser = one_of::<Action>)]
        action: Option<Action>,
    },
    /// Print the last event's number and hash, to be kept elsewhere
    Checkpoint,
    /// Check a JSONL export; needs neither server nor database
    Verify {
        #[arg(value_name = "EXPORT.jsonl")]
        export: PathBuf,
        #[command(flatten)]
        checkpoints: Checkpoints,
        /// Also check that this export of some feeds agrees with it, and leaves out none of their events
        #[arg(long, value_name = "PART.jsonl")]
        part: Option<PathBuf>,
    },
    /// Write the evidence pack for a feed and period, as one zip
    Pack {
        feed: String,
        /// The first business date
        #[arg(long, value_name = "YYYY-MM-DD")]
        from: NaiveDate,
        /// The last, included
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: NaiveDate,
        /// With the original files
        #[arg(long)]
        files: bool,
        /// [default: evidence-FEED-FROM-TO.zip]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Subcommand)]
pub enum ManifestCommand {
    /// Write every load, oldest first; --from and --to are when its file came
    Export {
        #[command(flatten)]
        options: ExportOptions,
        /// Only loads that have this status now
        #[arg(long, value_parser = one_of::<Status>)]
        status: Option<Status>,
    },
}

#[derive(clap::Args)]
pub struct ExportOptions {
    /// csv, jsonl or xlsx [default: by the name of --output, else jsonl]
    #[arg(long, value_parser = one_of::<ExportFormat>)]
    format: Option<ExportFormat>,
    /// Write this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A UTC date or an RFC 3339 time, included
    #[arg(long)]
    from: Option<String>,
    /// Likewise, excluded
    #[arg(long)]
    to: Option<String>,
    /// Only this feed's
    #[arg(long)]
    feed: Option<String>,
    /// Only this vendor's
    #[arg(long)]
    vendor: Option<String>,
}

impl ExportOptions {
    async fn export(self, collection: &str, filter: &impl serde::Serialize, output: Output) -> Result<Exit> {
        let by_name = self.output.as_ref().and_then(|path| one_of(path.extension()?.to_str()?).ok());
        let format = self.format.or(by_name).unwrap_or(ExportFormat::Jsonl);
        let client = Client::from_environment()?;
        let request = client.request(Method::GET, &[collection, "export"])?.query(&[("format", format)]).query(filter);
        let request = request.query(&Received { from: self.from, to: self.to });
        match self.output {
            Some(path) => download::to_file(&client, request, &path, output).await,
            None => download::to_stdout(&client, request, format).await,
        }
    }
}

impl AuditCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        match self {
            Self::Export { options, actor, action } => {
                let filter = TrailFilter {
                    actor,
                    action,
                    feed: options.feed.clone(),
                    vendor: options.vendor.clone(),
                    ..TrailFilter::default()
                };
                if let Some(extract) = filter.extract() {
                    tell(&format!("This is an extract ({extract}), so it cannot show that nothing is missing."));
                }
                options.export("audit", &filter, output).await
            }
            Self::Checkpoint => {
                let client = Client::from_environment()?;
                let checkpoint: Checkpoint =
                    client.json(client.request(Method::GET, &["audit", "checkpoint"])?).await?;
                Output { json: true }.show(&checkpoint, []).map(|()| Exit::Well)
            }
            Self::Verify { export, checkpoints, part } => {
                chain_file::verify(&export, part.as_deref(), &checkpoints.read()?, output)
            }
            Self::Pack { feed, from, to, files, output: path } => {
                let client = Client::from_environment()?;
                let path = path.unwrap_or_else(|| format!("evidence-{feed}-{from}-{to}.zip").into());
                let request =
                    client.request(Method::GET, &["audit", "pack"])?.query(&PackRequest { feed, from, to, files });
                download::to_file(&client, request, &path, output).await
            }
        }
    }
}

impl ManifestCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let Self::Export { options, status } = self;
        let filter = LoadFilter { feed: options.feed.clone(), vendor: options.vendor.clone(), status, date: None };
        options.export("manifest", &filter, output).await
    }
}
