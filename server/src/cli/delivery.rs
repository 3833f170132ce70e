//! `loadgate delivery`.

use anyhow::Result;
use chrono::NaiveDate;
use reqwest::Method;

use super::client::Client;
use super::output::{Exit, Output};
use crate::service::deliveries::{Delivery, DeliveryRange};
use crate::service::excuses::{Excuse, Plea};

#[derive(clap::Subcommand)]
pub enum DeliveryCommand {
    /// List how each vendor's file stands, by business date
    List {
        feed: String,
        #[arg(long, value_name = "YYYY-MM-DD")]
        from: NaiveDate,
        /// Included
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: NaiveDate,
    },
    /// Say that a vendor owes no file for a day, or for several
    Excuse {
        #[command(flatten)]
        start: Start,
        /// The last day, included [default: the first]
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: Option<NaiveDate>,
    },
    /// Stop expecting a vendor, until a file of theirs counts again
    Retire(Start),
    /// List a feed's excuses and retirements
    Excuses { feed: String },
    /// Take an excuse or a retirement back
    Revoke {
        id: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

#[derive(clap::Args)]
pub struct Start {
    feed: String,
    #[arg(long)]
    vendor: String,
    /// The first business date without a file
    #[arg(long, visible_alias = "date", value_name = "YYYY-MM-DD")]
    from: NaiveDate,
    /// Why
    #[arg(long)]
    comment: String,
}

impl DeliveryCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let plead = async |kind: &str, Start { feed, vendor, from, comment }: Start, to: Option<NaiveDate>| {
            client
                .json(client.request(Method::POST, &["feeds", &feed, kind])?.json(&Plea { vendor, from, to, comment }))
                .await
        };
        let excuse: Excuse = match self {
            Self::List { feed, from, to } => {
                let all = client.all("deliveries", &DeliveryRange { feed, from, to }).await?;
                let line = |delivery: &Delivery| {
                    format!("{}  {:<15}  {}", delivery.business_date, delivery.state, delivery.vendor)
                };
                return output
                    .list(&all, "No file has come for those dates, and none is expected.", line)
                    .map(|()| Exit::Well);
            }
            Self::Excuses { feed } => {
                let all = client.json(client.request(Method::GET, &["feeds", &feed, "excuses"])?).await?;
                return output.list(&all, "There is none.", line).map(|()| Exit::Well);
            }
            Self::Excuse { start, to } => plead("excuses", start, to).await?,
            Self::Retire(start) => plead("retirements", start, None).await?,
            Self::Revoke { id, comment } => client.comment("excuses", id, "revoke", &comment).await?,
        };
        output.show(&excuse, [line(&excuse)]).map(|()| Exit::Well)
    }
}

fn line(excuse: &Excuse) -> String {
    let state = if excuse.revoked_at.is_some() { ", revoked" } else { "" };
    format!("Excuse {}{state}: {excuse}, by {}. {}", excuse.id, excuse.given_by, excuse.comment)
}
