//! The demo's sample data. All of it goes through real intake.

use anyhow::Result;
use bytes::Bytes;
use chrono::{Days, NaiveDate, Utc};

use crate::domain::access::Actor;
use crate::domain::codes::{Origin, Status};
use crate::service::Service;
use crate::service::arrivals::Arrival;
use crate::service::feeds::Expecting;
use crate::service::intake::{Submission, Upload};
use crate::service::reviews::Verdict;
use crate::service::waivers::Grant;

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

const KEYED: &str = example!("incidents/vendor_settlement.toml");

pub async fn tell(service: &Service, cast: &Cast) -> Result<()> {
    saturday_47_times(service, cast).await?;
    ordinary_week(service, cast).await?;
    doubled_settlement(service, cast).await
}

/// A job that finds no data falls back to Saturday's, all weekend. Then it sends those rows under Monday's date.
async fn saturday_47_times(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, example!("incidents/card_sales.toml")).await?;
    let saturday = example!("incidents/card_sales_20241109.csv");
    for run in 0..47 {
        let execution_date = NaiveDate::from_ymd_opt(2024, 11, 9 + (run + 20) / 24);
        feed.send("card_sales_20241109.csv", saturday, execution_date).await?;
    }
    let redated = saturday.replace("2024-11-09", "2024-11-11");
    feed.send("card_sales_20241111.csv", redated, NaiveDate::from_ymd_opt(2024, 11, 11)).await.map(drop)
}

async fn ordinary_week(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, KEYED).await?;
    let file = |day: u32, usage: &str| {
        format!(
            "vendor_id,settlement_date,invoice_number,amount,currency_code,description\n\
             VND-2207,2026-05-{day},E-{day}1,{}.00,EUR,platform fee\n\
             VND-2207,2026-05-{day},E-{day}2,{usage},EUR,usage settlement\n\
             VND-2207,2026-05-{day},E-{day}3,-{day}.50,EUR,service credit\n",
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

/// The vendor's new billing system has no invoice numbers, and its delivery job retries overnight.
async fn doubled_settlement(service: &Service, cast: &Cast) -> Result<()> {
    let feed = Sender::new(service, cast, KEYED).await?;
    feed.send("VND-4182_20260529.csv", example!("incidents/VND-4182_20260529.csv"), None).await?;
    feed.send("VND-4182_20260530.csv", example!("settlement/settlement.csv"), None).await?;
    feed.send("VND-4182_20260530_retry_0214.csv", example!("settlement/settlement-retry.csv"), None).await?;
    let comment = "Their new billing system cannot export invoice numbers for a month.".to_owned();
    let waiver = Grant { vendor: "VND-4182".to_owned(), until: Utc::now().date_naive() + Days::new(30), comment };
    service.grant_waiver(&cast.engineer, &feed.feed, &waiver).await?;
    feed.send("VND-4182_20260530_corrected.csv", example!("settlement/settlement-correction.csv"), None).await?;
    // Left held, for the visitor to waive.
    feed.send("VND-7730_20260530.csv", example!("incidents/VND-7730_20260530.csv"), None).await.map(drop)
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
