//! `loadgate feed apply` and `loadgate audit export`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use reqwest::Method;

use super::client::{Client, one_of};
use super::offline::read_feed;
use super::output::{Exit, Output};
use crate::service::audit::{ExportFormat, TrailFilter};
use crate::service::feeds::Applied;

#[derive(clap::Args)]
pub struct Apply {
    #[arg(value_name = "FEED.toml")]
    feed: PathBuf,
}

impl Apply {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let (feed, toml) = read_feed(&self.feed)?;
        let client = Client::from_environment()?;
        let applied: Applied = client.json(client.request(Method::PUT, &["feeds", &feed.name])?.body(toml)).await?;
        let state = if applied.changed { "is now at" } else { "is unchanged, at" };
        output.show(&applied, [format!("The feed {} {state} version {}.", applied.name, applied.version)])?;
        Ok(Exit::Well)
    }
}

#[derive(clap::Subcommand)]
pub enum AuditCommand {
    /// Write the trail to standard output, oldest first
    Export {
        /// csv or jsonl
        #[arg(long, default_value = "jsonl", value_parser = one_of::<ExportFormat>)]
        format: ExportFormat,
        /// A UTC date or an RFC 3339 time, included
        #[arg(long)]
        from: Option<String>,
        /// Likewise, excluded
        #[arg(long)]
        to: Option<String>,
        /// Only this feed's events
        #[arg(long)]
        feed: Option<String>,
    },
}

impl AuditCommand {
    pub async fn run(self) -> Result<Exit> {
        let Self::Export { format, from, to, feed } = self;
        let client = Client::from_environment()?;
        let request = client.request(Method::GET, &["audit", "export"])?.query(&[("format", format)]);
        let mut response = client.send(request.query(&TrailFilter { from, to, feed })).await?;
        while let Some(chunk) = response.chunk().await.context("the export broke off, and is not whole")? {
            std::io::stdout().write_all(&chunk)?;
        }
        Ok(Exit::Well)
    }
}
