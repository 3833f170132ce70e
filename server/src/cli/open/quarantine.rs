//! `loadgate quarantine`.

use anyhow::Result;
use loadgate_core::{ArrivalId, counted};
use loadgate_gate::open::quarantines::Quarantine;
use loadgate_gate::paging::Page;
use reqwest::Method;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum QuarantineCommand {
    /// List the open ones, with the repeats of one as one
    List {
        #[arg(long)]
        feed: Option<String>,
    },
    /// Print what is wrong with a refused file, as a text for its vendor
    Letter {
        /// The arrival's id
        id: i64,
    },
    /// End those from before 0.3.0 that a later file has settled; newer ones end by themselves
    Clear {
        #[arg(long)]
        feed: Option<String>,
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// Note that an arrival, with its earlier repeats, needs no more attention
    Acknowledge {
        /// The arrival's id
        id: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl QuarantineCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        match self {
            Self::List { feed } => {
                let all: Page<Quarantine> = client.all("quarantines", &[("feed", feed)]).await?;
                let line = |held: &Quarantine| {
                    format!(
                        "Arrival {}: {} in {}, {}, {}. {}",
                        held.arrival_id,
                        held.filename,
                        held.feed,
                        counted(held.repeats, "time"),
                        held.reason,
                        held.message
                    )
                };
                output.list(&all, "No quarantine wants attention.", line)
            }
            Self::Letter { id } => {
                let text = client
                    .send(client.request(Method::GET, &["arrivals", &id.to_string(), "letter"])?)
                    .await?
                    .text()
                    .await?;
                output.show(&serde_json::json!({"text": text}), text.lines().map(str::to_owned))
            }
            Self::Clear { feed, comment } => {
                let request = client.request(Method::POST, &["quarantines", "clear"])?.query(&[("feed", feed)]);
                let all: Page<ArrivalId> = client.json(request.json(&serde_json::json!({"comment": comment}))).await?;
                output.show(&all, [format!("Settled: {}.", counted(all.items.len(), "arrival"))])
            }
            Self::Acknowledge { id, comment } => {
                let all: Page<ArrivalId> =
                    client.given(client.commenting("arrivals", id, "acknowledge", &comment)?).await?;
                output.show(&all, [format!("Acknowledged {}.", counted(all.items.len(), "arrival"))])
            }
        }?;
        Ok(Exit::Well)
    }
}
