//! `loadgate balance`.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::value::money::in_words;
use loadgate_gate::paging::Page;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum BalanceCommand {
    /// List each counted load's balances, and whether they follow on
    List(ListArgs),
    /// Say why a load does not open where the one before closed
    Explain {
        /// The later load's id
        load: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl BalanceCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let found: Page<Balance> = match self {
            Self::List(filter) => client.all("balances", &filter).await?,
            Self::Explain { load, comment } => {
                client.given(client.commenting("loads", load, "explain-break", &comment)?).await?
            }
        };
        output.list(&found, "No counted load has balances here.", line).map(|()| Exit::Well)
    }
}

fn line(link: &Balance) -> String {
    let Balance { feed, vendor, business_date, load_id, opening, state, .. } = link;
    let closing = in_words(link.closing, &link.currency);
    let told =
        if matches!(state, BalanceState::Break | BalanceState::Explained) { link.sentence() } else { String::new() };
    format!("{feed}, {vendor}, {business_date} (load {load_id}): {opening} to {closing}. {state}. {told}")
        .trim_end()
        .to_owned()
}

#[derive(clap::Args, serde::Serialize)]
pub struct ListArgs {
    #[arg(long)]
    feed: Option<String>,
    #[arg(long)]
    vendor: Option<String>,
    /// FIRST, FOLLOWS, BREAK or EXPLAINED
    #[arg(long)]
    state: Option<BalanceState>,
    /// The first business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: Option<NaiveDate>,
    /// The last, included
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: Option<NaiveDate>,
}
