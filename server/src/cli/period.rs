//! `loadgate period`.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::counted;
use loadgate_core::manifest::Period;
use reqwest::Method;

use super::client::Client;
use super::output::{Exit, Output};
use super::review::show_proposal;
use crate::service::paging::Page;
use crate::service::periods::Closing;

#[derive(clap::Subcommand)]
pub enum PeriodCommand {
    /// Record the totals of some business dates; any later change to them takes two approvers
    Close {
        feed: String,
        /// The first day
        #[arg(long, value_name = "YYYY-MM-DD")]
        from: NaiveDate,
        /// The last day, included
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: NaiveDate,
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// List periods, with their totals then and now
    List,
    /// Propose that a period reopen
    Reopen {
        id: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl PeriodCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        match self {
            Self::Close { feed, from, to, comment } => {
                let request = client.request(Method::POST, &["feeds", &feed, "periods"])?;
                let period: Period = client.json(request.json(&Closing { from, to, comment })).await?;
                output.show(&period, [line(&period)])?;
            }
            Self::List => {
                let all: Page<Period> = client.json(client.request(Method::GET, &["periods"])?).await?;
                output.list(&all, "No period has been closed.", line)?;
            }
            Self::Reopen { id, comment } => {
                return show_proposal(&client, client.comment("periods", id, "reopen", &comment).await?, output);
            }
        }
        Ok(Exit::Well)
    }
}

fn line(period: &Period) -> String {
    let Period { id, feed, from, to, totals, totals_now, .. } = period;
    let state = if period.reopened_at.is_some() { "reopened" } else { "closed" };
    format!(
        "Period {id} of {feed}, {from} to {to}, {state}: {totals} at its close, {totals_now} now, {}.",
        counted(period.restatements.len(), "restatement")
    )
}
