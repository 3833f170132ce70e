//! `loadgate adjust` and `loadgate feed reread`, which both end in a review.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_gate::intake::{Adjustment, Difference, Rereading};
use loadgate_gate::paging::Page;
use reqwest::Method;

use super::show_proposal;
use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Adjust {
    /// The feed's name
    feed: String,
    /// One row's cells, such as amount=-12.50
    #[arg(required = true, value_name = "COLUMN=VALUE", value_parser = cell)]
    cells: Vec<(String, String)>,
    /// Why
    #[arg(long)]
    comment: String,
}

fn cell(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(column, value)| (column.to_owned(), value.to_owned())).ok_or("write it as COLUMN=VALUE")
}

impl Adjust {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let row = self.cells.into_iter().map(|(column, value)| (column, value.into()));
        let adjustment = Adjustment { rows: vec![row.collect()], comment: self.comment };
        let request = client.request(Method::POST, &["feeds", &self.feed, "adjustments"])?.json(&adjustment);
        show_proposal(&client, client.json(request).await?, output).map(|_| Exit::AwaitsReview)
    }
}

#[derive(clap::Args)]
pub struct Reread {
    /// The feed's name
    feed: String,
    /// The first business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: NaiveDate,
    /// The last, included
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: NaiveDate,
    /// Why
    #[arg(long, required_unless_present = "dry_run")]
    comment: Option<String>,
    /// Only list the files that would be read differently
    #[arg(long)]
    dry_run: bool,
}

impl Reread {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let path = ["feeds", &self.feed, "rereading"];
        let range = Rereading { from: Some(self.from), to: Some(self.to), comment: self.comment.unwrap_or_default() };
        if !self.dry_run {
            return show_proposal(
                &client,
                client.json(client.request(Method::POST, &path)?.json(&range)).await?,
                output,
            )
            .map(|_| Exit::AwaitsReview);
        }
        let found: Page<Difference> = client.json(client.request(Method::GET, &path)?.query(&range)).await?;
        let line = |file: &Difference| {
            let after = file.after.as_ref().map(|after| format!(" It would be {after}.")).unwrap_or_default();
            format!(
                "Arrival {}, {}: {}.{after} {}",
                file.arrival_id,
                file.filename,
                file.before,
                file.obstacle.as_deref().unwrap_or_default()
            )
            .trim_end()
            .to_owned()
        };
        output.list(&found, "No file would be read differently.", line).map(|()| Exit::Well)
    }
}
