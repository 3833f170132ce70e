//! `loadgate feed apply`.

use crate::http::review_path;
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
        if let Some(review) = applied.review_id {
            let heading =
                format!("The change to {} awaits review at {}", applied.name, client.page(&review_path(review.0)));
            let differences = applied.differences.iter().map(|difference| format!("  {difference}"));
            return output.show(&applied, [heading].into_iter().chain(differences)).map(|()| Exit::AwaitsReview);
        }
        let state = if applied.changed { "is now at" } else { "is unchanged, at" };
        output.show(&applied, [format!("The feed {} {state} version {}.", applied.name, applied.version)])?;
        Ok(Exit::Well)
    }
}
