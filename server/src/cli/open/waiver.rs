//! `loadgate waiver`.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::counted;
use loadgate_gate::open::waivers::{Ending, Grant, Granted, HeldFile, Waiver};
use loadgate_gate::paging::Page;
use reqwest::Method;

use crate::cli::client::Client;
use crate::cli::intake::submit::describe;
use crate::cli::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum WaiverCommand {
    /// Let a vendor's files in without their key, and reopen those that are held for it
    Grant {
        feed: String,
        #[arg(long)]
        vendor: String,
        /// The last UTC date on which it holds
        #[arg(long, value_name = "YYYY-MM-DD")]
        until: NaiveDate,
        /// Why
        #[arg(long)]
        comment: String,
    },
    /// List the files that a waiver would let in, and those that it would leave out
    Held { feed: String },
    /// End a vendor's waiver now
    End {
        feed: String,
        #[arg(long)]
        vendor: String,
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// List a feed's waivers
    List { feed: String },
}

impl WaiverCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        match self {
            Self::Grant { feed, vendor, until, comment } => {
                let request = client.request(Method::POST, &["feeds", &feed, "waivers"])?;
                let granted: Granted = client.given(request.json(&Grant { vendor, until, comment })).await?;
                let heading =
                    [line(&granted.waiver), format!("Reopened {}.", counted(granted.reopened.len(), "held file"))];
                output.show(
                    &granted,
                    heading
                        .into_iter()
                        .chain(granted.reopened.iter().flat_map(|arrival| describe(&client, arrival)))
                        .chain(granted.left_out.iter().map(held_line)),
                )
            }
            Self::Held { feed } => {
                let held = client.json(client.request(Method::GET, &["feeds", &feed, "waivers", "held"])?).await?;
                output.list(&held, "No file is held for its key.", held_line)
            }
            Self::End { feed, vendor, comment } => {
                let request = client.request(Method::POST, &["feeds", &feed, "waivers", "end"])?;
                let waiver: Waiver = client.json(request.json(&Ending { vendor, comment })).await?;
                output.show(&waiver, [line(&waiver)])
            }
            Self::List { feed } => {
                let waivers: Page<Waiver> =
                    client.json(client.request(Method::GET, &["feeds", &feed, "waivers"])?).await?;
                output.show(
                    &waivers,
                    waivers
                        .items
                        .iter()
                        .map(line)
                        .chain(waivers.items.is_empty().then(|| format!("{feed} has had no waiver."))),
                )
            }
        }?;
        Ok(Exit::Well)
    }
}

fn line(waiver: &Waiver) -> String {
    let state = match (waiver.is_active, waiver.key_is_back) {
        (false, _) => "has ended".to_owned(),
        (true, false) => format!("holds through {}", waiver.until),
        (true, true) => format!("holds through {}, but the key is back, so it can end", waiver.until),
    };
    format!("Waiver {} for {} {state}.", waiver.id, waiver.vendor)
}

fn held_line(file: &HeldFile) -> String {
    let fate = file.acknowledgement.as_ref().map_or("A waiver lets it in.".to_owned(), |said| {
        format!("It stays out, since {} acknowledged it: {}", said.user, said.comment)
    });
    format!(
        "Arrival {}: {} from {}, {}, {}. {fate}",
        file.arrival_id,
        file.filename,
        file.vendor,
        counted(file.row_count, "row"),
        file.totals
    )
}
