//! `loadgate tie`.

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::assure::tie::{FeeOffer, TieState};
use loadgate_core::{listed, on_one_line};
use loadgate_gate::open::ties::Listed;
use loadgate_gate::paging::Page;
use reqwest::Method;
use serde_json::{Value, json};

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum TieCommand {
    /// List each payout with its row in the other feed, and the rows that no payout claims
    List(ListArgs),
    /// Say that several payouts and rows, whose sums are equal, belong together
    Match(ExplainArgs),
    /// Say why items differ, or have no other side
    Explain(ExplainArgs),
    /// Take a match or an explanation back
    Revoke {
        /// The explanation's number, as `tie list` gives it
        explanation: i64,
        /// Why
        #[arg(long)]
        comment: String,
    },
}

impl TieCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let post = |path: &[&str]| client.request(Method::POST, &[&["ties"], path].concat());
        let mut found: Page<Listed> = match self {
            Self::List(filter) => client.all("ties", &filter).await?,
            Self::Match(said) => client.given(post(&["matches"])?.json(&said)).await?,
            Self::Explain(said) => client.given(post(&["explanations"])?.json(&said)).await?,
            Self::Revoke { explanation, comment } => {
                let request = post(&["explanations", &explanation.to_string(), "revoke"])?;
                let answer: Value = client.json(request.json(&json!({"comment": comment}))).await?;
                return output.show(&answer, [format!("Took explanation {explanation} back.")]).map(|()| Exit::Well);
            }
        };
        found.items.sort_by_cached_key(|Listed { item, .. }| {
            (item.feed.clone(), item.tie.clone(), item.business_date, item.batch.clone())
        });
        let offers = FeeOffer::among(found.items.iter().map(|listed| &listed.item));
        let offers = offers
            .iter()
            .map(|offer| format!("{} If so, add to the tie {}: {}", offer.sentence(), offer.tie, offer.setting()));
        let none = found.items.is_empty().then(|| "No tie has such an item.".to_owned());
        output.show(&found, found.items.iter().map(line).chain(none).chain(offers)).map(|()| Exit::Well)
    }
}

fn line(Listed { item, explanation, .. }: &Listed) -> String {
    let whose =
        listed([&item.vendor, &item.batch, &item.other_text].into_iter().flatten().filter(|text| !text.is_empty()));
    let said = item
        .explanation_id
        .zip(explanation.as_ref())
        .map(|(id, said)| format!(" Explanation {id}, by {}: {}", said.user, said.comment));
    on_one_line(&format!(
        "{} {:<10} {} {} ({whose}): {}{}",
        item.id,
        item.state,
        item.business_date,
        item.feed,
        item.sentence(),
        said.unwrap_or_default()
    ))
}

#[derive(clap::Args, serde::Serialize)]
pub struct ListArgs {
    /// The feed that pays out
    #[arg(long)]
    feed: Option<String>,
    #[arg(long)]
    tie: Option<String>,
    /// MATCHED, DIFFERS, DUE, MISSING, UNEXPECTED or EXPLAINED
    #[arg(long)]
    state: Option<TieState>,
    /// The first business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    from: Option<NaiveDate>,
    /// The last, included
    #[arg(long, value_name = "YYYY-MM-DD")]
    to: Option<NaiveDate>,
}

#[derive(clap::Args, serde::Serialize)]
pub struct ExplainArgs {
    /// The items' ids, as the list of ties gives them
    #[arg(required = true)]
    items: Vec<String>,
    /// Why
    #[arg(long)]
    comment: String,
}
