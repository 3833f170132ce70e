//! The demo's people, and what they do to a feed.

use anyhow::Result;
use bytes::Bytes;
use chrono::NaiveDate;
use loadgate_connectors::upload::Upload;
use loadgate_core::{Actor, Origin, Status};
use loadgate_gate::Service;
use loadgate_gate::feeds::Expecting;
use loadgate_gate::intake::Submission;
use loadgate_gate::manifest::arrivals::Arrival;
use loadgate_gate::reviews::Verdict;

pub struct Cast {
    pub pipeline: Actor,
    pub reviewer: Actor,
    pub engineer: Actor,
}

/// One feed, and the people around it.
pub struct Sender<'a> {
    service: &'a Service,
    cast: &'a Cast,
    pub feed: String,
}

impl<'a> Sender<'a> {
    pub async fn new(service: &'a Service, cast: &'a Cast, toml: &str) -> Result<Self> {
        Ok(Self { service, cast, feed: service.apply_feed(&cast.engineer, Expecting::NewFeed, toml).await?.name })
    }

    pub async fn send(
        &self,
        filename: &str,
        text: impl Into<Bytes>,
        execution_date: Option<NaiveDate>,
    ) -> Result<Arrival> {
        let submission = Submission { filename: Some(filename.to_owned()), execution_date, ..Submission::default() };
        let admission = self.service.admit(&self.cast.pipeline, Origin::Api, &self.feed, submission).await?;
        let upload = Upload::receive(futures_util::stream::iter([std::io::Result::Ok(text.into())])).await?;
        Ok(self.service.submit(admission, upload).await?)
    }

    pub async fn decide(&self, arrival: &Arrival, approves: bool, comment: &str) -> Result<()> {
        let pending = arrival.loads.iter().find(|load| load.status == Status::CorrectionPending);
        let Some(id) = pending.and_then(|load| load.review_id) else { return Ok(()) };
        let verdict = Verdict { version: Some(1), comment: Some(comment.to_owned()), ..Verdict::default() };
        match approves {
            true => self.service.approve(&self.cast.reviewer, id, &verdict).await?,
            false => self.service.reject(&self.cast.reviewer, id, &verdict).await?,
        };
        Ok(())
    }
}
