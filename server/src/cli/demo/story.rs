//! The demo's sample data. All of it goes through real intake.

use anyhow::Result;
use bytes::Bytes;
use chrono::NaiveDate;

use crate::domain::access::Actor;
use crate::domain::codes::{Origin, Status};
use crate::service::Service;
use crate::service::arrivals::Arrival;
use crate::service::feeds::Expecting;
use crate::service::intake::{Submission, Upload};
use crate::service::reviews::Verdict;

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/", $path))
    };
}

pub struct Cast {
    pub pipeline: Actor,
    pub reviewer: Actor,
    pub engineer: Actor,
}

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    ordinary_week(service, cast).await?;
    retry_and_correction(service, cast).await
}

async fn ordinary_week(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, example!("settlement/feed.toml")).await?;
    let file = |day: u32, usage: &str| {
        format!(
            "vendor_id,settlement_date,amount,currency_code,description\n\
             VND-2207,2026-05-{day},{}.00,EUR,platform fee\n\
             VND-2207,2026-05-{day},{usage},EUR,usage settlement\n\
             VND-2207,2026-05-{day},-{day}.50,EUR,service credit\n",
            day * 40
        )
    };
    for (day, usage) in [(25, "8412.20"), (26, "7990.75"), (27, "8120.00"), (28, "8633.10")] {
        feed.send(&format!("VND-2207_202605{day}.csv"), file(day, usage), None).await?;
    }
    let mended = feed.send("VND-2207_20260526_v2.csv", file(26, "7909.75"), None).await?;
    feed.decide(&mended, true, "The vendor confirmed two swapped digits.").await?;
    let tenfold = feed.send("VND-2207_20260527_v2.csv", file(27, "81200.00"), None).await?;
    feed.decide(&tenfold, false, "Usage is ten times the invoice. Asked for a new file.").await?;
    feed.send("VND-2207_20260529.csv", file(29, "n/a"), None).await.map(drop)
}

async fn retry_and_correction(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, example!("settlement/feed.toml")).await?;
    feed.send("VND-4182_20260530.csv", example!("settlement/settlement.csv"), None).await?;
    feed.send("VND-4182_20260530_retry_0214.csv", example!("settlement/settlement-retry.csv"), None).await?;
    feed.send("VND-4182_20260530_corrected.csv", example!("settlement/settlement-correction.csv"), None).await.map(drop)
}

/// One feed, and the people around it.
struct Sender<'a> {
    service: &'a Service,
    cast: &'a Cast,
    feed: String,
}

impl<'a> Sender<'a> {
    async fn new(service: &'a Service, cast: &'a Cast, toml: &str) -> Result<Self> {
        Ok(Self { service, cast, feed: service.apply_feed(&cast.engineer, Expecting::NewFeed, toml).await?.name })
    }

    async fn send(&self, filename: &str, text: impl Into<Bytes>, execution_date: Option<NaiveDate>) -> Result<Arrival> {
        let submission = Submission { filename: Some(filename.to_owned()), execution_date, ..Submission::default() };
        let admission = self.service.admit(&self.cast.pipeline, Origin::Api, &self.feed, submission).await?;
        let upload = Upload::receive(futures_util::stream::iter([std::io::Result::Ok(text.into())])).await?;
        Ok(self.service.submit(admission, upload).await?)
    }

    async fn decide(&self, arrival: &Arrival, approves: bool, comment: &str) -> Result<()> {
        let pending = arrival.loads.iter().find(|load| load.status == Status::CorrectionPending);
        let Some(id) = pending.and_then(|load| load.review_id) else {
            return Ok(());
        };
        let verdict = Verdict { version: Some(1), comment: Some(comment.to_owned()), approve_as: None };
        match approves {
            true => self.service.approve(&self.cast.reviewer, id, &verdict).await?,
            false => self.service.reject(&self.cast.reviewer, id, &verdict).await?,
        };
        Ok(())
    }
}
