//! `loadgate feed apply`.

use std::path::PathBuf;

use anyhow::Result;
use reqwest::Method;

use super::client::Client;
use super::offline::read_feed;
use super::output::{Exit, Output};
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
