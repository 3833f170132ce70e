//! `loadgate check`: lets a later stage refuse to run on a day that cannot be relied on.

use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::NaiveDate;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::assure::reliance::Trust;
use loadgate_core::{DeliveryState, Standing};
use loadgate_gate::open::day::{DayCheck, DayQuestion, FeedDelivery};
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
    #[arg(required_unless_present = "all")]
    feed: Option<String>,
    /// All feeds, as on Home
    #[arg(long, conflicts_with = "feed")]
    all: bool,
    /// The business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: NaiveDate,
    /// Only this vendor; otherwise every expected one must count or be excused
    #[arg(long)]
    vendor: Option<String>,
    /// Pass only if the day can be relied on, as Home says it; this is the default
    #[arg(long)]
    strict: bool,
    /// Ask only whether the date counts, whatever is still open
    #[arg(long, conflicts_with = "strict")]
    counted: bool,
    /// Do not pass while the day is open: where files overlap, it may still gain rows
    #[arg(long = "final")]
    is_final: bool,
    /// Pass only once the [[publish]] of this name has every change to that date
    #[arg(long, value_name = "NAME")]
    published: Option<String>,
    /// Keep asking until it passes, for at most this long, such as 30m
    #[arg(long, value_parser = humantime::parse_duration, value_name = "DURATION")]
    wait: Option<Duration>,
}

impl Check {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let client = Client::from_environment()?;
        let started = Instant::now();
        let question = DayQuestion { feed: self.feed.clone(), vendor: self.vendor.clone(), date: self.date };
        let mut pause = FIRST_PAUSE;
        let (standing, day, is_behind) = loop {
            let answer = client.answer(client.request(Method::GET, &["check"])?.query(&question)).await;
            let time_left = self.wait.unwrap_or_default().saturating_sub(started.elapsed());
            // A sensor outlasts a restart of the server.
            let is_away =
                answer.as_ref().map_or(true, |answer| answer.as_ref().is_err_and(|problem| problem.status == 503));
            if !is_away || time_left.is_zero() {
                let day: DayCheck = answer?.map_err(|problem| anyhow::anyhow!(problem.detail))?.json().await?;
                let standing = self.judge(&day);
                // Asked second, so that it covers what was just seen to count.
                let is_behind = standing == Standing::Counted && !self.is_published(&client).await?;
                if (standing == Standing::Counted && !is_behind) || time_left.is_zero() {
                    break (if is_behind { Standing::NotCounted } else { standing }, day, is_behind);
                }
            }
            if pause == FIRST_PAUSE {
                tell(&format!("Waiting for {} of {} to count.", self.date, self.feeds()));
            }
            tokio::time::sleep(pause.min(time_left)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        };
        let verdict = if is_behind { "counts, but is not published yet" } else { self.verdict(standing, &day) };
        let heading = format!("{} of {} {verdict}.", self.date, self.feeds());
        let none = day.items.is_empty().then(|| match day.trust {
            Trust::NothingExpected => "  No file has come for that date, and none is expected.".to_owned(),
            _ => format!("  No file counts for that date, and {}.", OpenKind::Quarantine.words()),
        });
        let lines = day.items.iter().map(|FeedDelivery { feed, delivery }| {
            let whose = if self.all { format!("{feed}, {}", delivery.vendor) } else { delivery.vendor.clone() };
            let doubts =
                delivery.doubts.iter().filter(|_| !self.counted || delivery.state.standing() == Standing::Counted);
            format!("  {whose}: {}", delivery.state)
                + &doubts.map(|doubt| format!("; {}", doubt.words())).collect::<String>()
        });
        let counts = standing == Standing::Counted;
        let document = json!({"feed": self.feed, "business_date": self.date, "counts": counts, "items": day.items});
        output.show(&document, [heading].into_iter().chain(lines).chain(none))?;
        Ok(standing.into())
    }

    fn feeds(&self) -> &str {
        self.feed.as_deref().unwrap_or("all feeds")
    }

    async fn is_published(&self, client: &Client) -> Result<bool> {
        let Some(name) = &self.published else { return Ok(true) };
        let filter = PublicationFilter { feed: self.feed.clone(), name: Some(name.clone()), date: Some(self.date) };
        // The next round outlasts a restart, or fails with its cause.
        let Ok(copies) =
            client.json::<Page<Publication>>(client.request(Method::GET, &["publications"])?.query(&filter)).await
        else {
            return Ok(false);
        };
        anyhow::ensure!(!copies.items.is_empty(), "no server has a [[publish]] named {name} for {}", self.feeds());
        Ok(copies.items.iter().all(|copy| copy.behind_since.is_none()))
    }

    fn judge(&self, day: &DayCheck) -> Standing {
        match self.counted {
            _ if self.is_too_early(day) => Standing::NotCounted,
            true => day.items.iter().map(|own| own.delivery.state.standing()).max().unwrap_or(Standing::NotCounted),
            false => day.standing(),
        }
    }

    fn verdict(&self, standing: Standing, day: &DayCheck) -> &'static str {
        let is_excused = day.items.iter().all(|own| own.delivery.state == DeliveryState::Excused);
        match standing {
            _ if self.is_too_early(day) => "is still open, and may gain rows",
            Standing::Counted if day.is_day_off => "needs no file",
            Standing::Counted if is_excused => "is excused",
            _ if self.counted => standing.words(),
            Standing::Counted => "counts, and can be relied on",
            _ => "cannot be relied on yet",
        }
    }

    fn is_too_early(&self, day: &DayCheck) -> bool {
        self.is_final && day.items.iter().any(|own| own.delivery.is_open)
    }
}
