//! `loadgate alert`.

pub(crate) mod channel;

use anyhow::Result;
use loadgate_core::Load;
use loadgate_gate::alerts::{Alert, AlertFilter};

use super::client::Client;
use super::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum AlertCommand {
    /// List open alerts, newest first
    List {
        /// Those that have ended instead
        #[arg(long)]
        ended: bool,
    },
    /// Say that a load's unusual volume is right; all other alerts end with their cause
    Acknowledge {
        /// The load's id
        load: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl AlertCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        match self {
            Self::List { ended } => {
                output.list(&client.all("alerts", &AlertFilter { ended }).await?, "There is none.", |alert: &Alert| {
                    format!("{} in {}: {}. {}", alert.kind, alert.feed, alert.title, alert.detail)
                })
            }
            Self::Acknowledge { load, comment } => {
                let load: Load = client.given(client.commenting("loads", load, "acknowledge", &comment)?).await?;
                output.show(&load, [format!("Acknowledged the volume of load {}.", load.id)])
            }
        }?;
        Ok(Exit::Well)
    }
}
