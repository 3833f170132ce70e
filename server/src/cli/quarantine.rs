//! `loadgate quarantine`.

use anyhow::Result;
use loadgate_core::{ArrivalId, counted};

use super::client::Client;
use super::output::{Exit, Output};
use crate::service::paging::Page;
use crate::service::quarantines::Quarantine;

#[derive(clap::Subcommand)]
pub enum QuarantineCommand {
    /// List those that nobody has acknowledged, with the repeats of one as one
    List {
        #[arg(long)]
        feed: Option<String>,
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
            Self::Acknowledge { id, comment } => {
                let all: Page<ArrivalId> = client.comment("arrivals", id, "acknowledge", &comment).await?;
                output.show(&all, [format!("Acknowledged {}.", counted(all.items.len(), "arrival"))])
            }
        }?;
        Ok(Exit::Well)
    }
}
