//! `loadgate check`: lets a later stage refuse to run on a day that does not count.

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::assure::delivery::Delivery;
use loadgate_core::{DeliveryState, Standing, canonical_text, vendor_key};
use loadgate_gate::open::deliveries::DeliveryRange;
use loadgate_gate::paging::Page;
use loadgate_gate::publish::{Publication, PublicationFilter};
use reqwest::Method;
use serde_json::json;

use crate::cli::client::Client;
use crate::cli::output::{Exit, Output, tell};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Check {
    /// The feed's name
    feed: String,
    /// The business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: NaiveDate,
    /// Only this vendor; otherwise every expected one must count or be excused
    #[arg(long)]
    vendor: Option<String>,
    /// Pass only if the day can be relied on, as Home says it: also nothing open could change its number
    #[arg(long)]
    strict: bool,
    /// Do not pass while the day is open: where files overlap, it may still gain rows
    #[arg(long = "final")]
    is_final: bool,
    /// Pass only once the [[publish]] of this name has every change to that date
    #[arg(long, value_name = "NAME")]
    published: Option<String>,
    /// Keep asking until it counts, for at most this long, such as 30m
    #[arg(long, value_parser = humantime::parse_duration, value_name = "DURATION")]
    wait: Option<Duration>,
}

impl Check {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let started = Instant::now();
        let range = DeliveryRange { feed: self.feed.clone(), from: self.date, to: self.date };
        let mut pause = FIRST_PAUSE;
        let (standing, deliveries, is_behind) = loop {
            let answer = client.answer(client.request(Method::GET, &["deliveries"])?.query(&range)).await;
            let time_left = self.wait.unwrap_or_default().saturating_sub(started.elapsed());
            // A sensor outlasts a restart of the server.
            let is_away =
                answer.as_ref().map_or(true, |answer| answer.as_ref().is_err_and(|problem| problem.status == 503));
            if !is_away || time_left.is_zero() {
                let page: Page<Delivery> = answer?.map_err(|problem| anyhow::anyhow!(problem.detail))?.json().await?;
                let (standing, deliveries) = self.judge(page.items);
                // Asked second, so that it covers what was just seen to count.
                let is_behind = standing == Standing::Counted && !self.is_published(&client).await?;
                if (standing == Standing::Counted && !is_behind) || time_left.is_zero() {
                    break (if is_behind { Standing::NotCounted } else { standing }, deliveries, is_behind);
                }
            }
            if pause == FIRST_PAUSE {
                tell(&format!("Waiting for {} of {} to count.", self.date, self.feed));
            }
            tokio::time::sleep(pause.min(time_left)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        };
        let is_excused =
            standing == Standing::Counted && deliveries.iter().all(|delivery| delivery.state == DeliveryState::Excused);
        let verdict = match standing {
            _ if is_behind => "counts, but is not published yet",
            _ if self.is_too_early(&deliveries) => "is still open, and may gain rows",
            _ if is_excused => "is excused",
            Standing::Counted if self.strict => "can be relied on",
            _ if self.strict => "cannot be relied on yet",
            _ => standing.words(),
        };
        let heading = format!("{} of {} {verdict}.", self.date, self.feed);
        let none = deliveries.is_empty().then(|| "  No file has come for that date, and none is expected.".to_owned());
        let lines = deliveries.iter().map(|delivery| {
            let doubts =
                delivery.doubts.iter().filter(|_| self.strict || delivery.state.standing() == Standing::Counted);
            format!("  {}: {}", delivery.vendor, delivery.state)
                + &doubts.map(|doubt| format!("; {}", doubt.words())).collect::<String>()
        });
        let document = json!({"feed": self.feed, "business_date": self.date, "counts": standing == Standing::Counted,
            "items": deliveries});
        output.show(&document, [heading].into_iter().chain(lines).chain(none))?;
        Ok(standing.into())
    }

    async fn is_published(&self, client: &Client) -> Result<bool> {
        let Some(name) = &self.published else { return Ok(true) };
        let filter =
            PublicationFilter { feed: Some(self.feed.clone()), name: Some(name.clone()), date: Some(self.date) };
        // The next round outlasts a restart, or fails with its cause.
        let Ok(copies) =
            client.json::<Page<Publication>>(client.request(Method::GET, &["publications"])?.query(&filter)).await
        else {
            return Ok(false);
        };
        anyhow::ensure!(!copies.items.is_empty(), "no server has a [[publish]] named {name} for {}", self.feed);
        Ok(copies.items.iter().all(|copy| copy.behind_since.is_none()))
    }

    fn judge(&self, mut deliveries: Vec<Delivery>) -> (Standing, Vec<Delivery>) {
        if let Some(vendor) = &self.vendor {
            deliveries.retain(|delivery| vendor_key(&delivery.vendor) == vendor_key(&canonical_text(vendor)));
        }
        let standings = deliveries.iter().map(|delivery| delivery.state.standing());
        let standing = if self.strict {
            Delivery::strict_standing(&deliveries)
        } else {
            standings.max().unwrap_or(Standing::NotCounted)
        };
        (if self.is_too_early(&deliveries) { Standing::NotCounted } else { standing }, deliveries)
    }

    fn is_too_early(&self, deliveries: &[Delivery]) -> bool {
        self.is_final && deliveries.iter().any(|delivery| delivery.is_open)
    }
}
