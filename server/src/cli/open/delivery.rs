//! `loadgate delivery`.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::Load;
use loadgate_core::assure::delivery::Delivery;
use loadgate_gate::open::deliveries::DeliveryRange;
use loadgate_gate::open::excuses::{Absence, Excuse};
use reqwest::Method;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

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
    /// Say that a load is right, though a later file leaves its day out
    Confirm {
        /// The load's id
        id: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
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
                .given(client.request(Method::POST, &["feeds", &feed, kind])?.json(&Absence {
                    vendor,
                    from,
                    to,
                    comment,
                }))
                .await
        };
        let excuse: Excuse = match self {
            Self::List { feed, from, to } => {
                let all = client.all("deliveries", &DeliveryRange { feed, from, to }).await?;
                let line = |delivery: &Delivery| {
                    let left_out = delivery.left_out.iter().map(|id| format!("; a later file leaves out load {id}"));
                    format!("{}  {:<15}  {}", delivery.business_date, delivery.state, delivery.vendor)
                        + &left_out.collect::<String>()
                };
                return output
                    .list(&all, "No file has come for those dates, and none is expected.", line)
                    .map(|()| Exit::Well);
            }
            Self::Excuses { feed } => {
                let all = client.json(client.request(Method::GET, &["feeds", &feed, "excuses"])?).await?;
                return output.list(&all, "There is none.", line).map(|()| Exit::Well);
            }
            Self::Confirm { id, comment } => {
                let load: Load = client.given(client.commenting("loads", id, "confirm", &comment)?).await?;
                return output.show(&load, [format!("Confirmed {}.", load.named())]).map(|()| Exit::Well);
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
