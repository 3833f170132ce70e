//! `loadgate period`.

use crate::cli::attach::Evidence;
use loadgate_gate::audit::attachments::Holder;
use std::path::PathBuf;

use anyhow::{Result, bail};
use chrono::NaiveDate;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::counted;
use loadgate_core::manifest::Period;
use loadgate_gate::audit::evidence::Sampling;
use loadgate_gate::close::{Close, CloseRequest};
use loadgate_gate::paging::Page;
use reqwest::Method;

use super::audit::download;
use super::client::Client;
use super::output::{Exit, Output};
use super::reviews::show_proposal;

#[derive(clap::Subcommand)]
pub enum PeriodCommand {
    /// Record the totals of some business dates, unless something is open; any later change to them takes two approvers
    Close {
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        feed: Option<String>,
        /// Every feed at once
        #[arg(long)]
        all: bool,
        /// Close over the open items, and record them; it needs --comment
        #[arg(long, requires = "comment")]
        despite: bool,
        /// The first day
        #[arg(long, value_name = "YYYY-MM-DD")]
        from: NaiveDate,
        /// The last day, included
        #[arg(long, value_name = "YYYY-MM-DD")]
        to: NaiveDate,
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
        #[command(flatten)]
        evidence: Evidence,
    },
    /// Write the evidence pack of a close
    Pack {
        /// The close's id
        id: i64,
        /// The same text draws the same sample [default: a random one]
        #[arg(long)]
        seed: Option<String>,
        /// How many rows to draw [default: 25]
        #[arg(long, value_name = "ROWS")]
        sample: Option<i64>,
        /// [default: evidence-close-ID.zip]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// List periods, with their totals then and now
    List,
    /// Propose that a period reopen, with all others of its close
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
            Self::Pack { id, seed, sample, output: path } => {
                let request = client
                    .request(Method::GET, &["closes", &id.to_string(), "pack"])?
                    .query(&Sampling { seed, sample });
                return download::to_file(
                    &client,
                    request,
                    &path.unwrap_or_else(|| format!("evidence-close-{id}.zip").into()),
                    output,
                )
                .await;
            }
            Self::Close { feed, from, to, comment, despite, evidence, .. } => {
                let request = client.request(Method::POST, &["closes"])?.json(&CloseRequest {
                    from,
                    to,
                    comment,
                    despite,
                    feeds: Vec::from_iter(feed.clone()),
                    version: None,
                });
                let close: Close = match client.answer(request).await? {
                    Ok(answer) => answer.json().await?,
                    Err(problem) if problem.blockers.is_empty() => bail!("{}", problem.detail),
                    Err(problem) => {
                        return output
                            .show(&problem, [problem.detail.clone()].into_iter().chain(open_items(&problem.blockers)))
                            .map(|()| Exit::NotCounted);
                    }
                };
                evidence.add_to(&client, Holder::Close(close.id)).await?;
                if feed.is_some() {
                    let lines = close.periods.iter().map(line).chain(open_items(&close.blockers));
                    return output
                        .show(&close.periods.iter().min_by_key(|period| period.from), lines)
                        .map(|()| Exit::Well);
                }
                let heading =
                    format!("Close {}: {} closed, {from} to {to}.", close.id, counted(close.feed_count(), "feed"));
                let weakened = close.weakenings.iter().map(|weakening| format!("  Weakened: {}", weakening.sentence()));
                let own = close.periods.iter().map(|period| format!("  {}: {}", period.feed, period.totals));
                let own = own.chain(close.sums.groups.iter().map(|group| format!("  {}", group.sentence())));
                let others = close.closed_before.iter();
                let feeds =
                    own.chain(others.map(|feed| format!("  {feed} was closed already, and is not in this close.")));
                output.show(
                    &close,
                    [heading].into_iter().chain(feeds).chain(open_items(&close.blockers)).chain(weakened),
                )?;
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
    let close = period.close_id.map(|close| format!(", in close {close}")).unwrap_or_default();
    let state = if period.reopened_at.is_some() { "reopened" } else { "closed" };
    format!(
        "Period {id} of {feed}, {from} to {to}, {state}: {totals} at its close, {totals_now} now, {}{close}.",
        counted(period.restatements.len(), "restatement")
    )
}

fn open_items(blockers: &[Blocker]) -> impl Iterator<Item = String> {
    blockers.iter().map(|blocker| format!("  Open in {}: {}", blocker.feed, blocker.message))
}
