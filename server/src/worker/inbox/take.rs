//! From a listed delivery, or from a download that was kept, to an arrival.

use std::fs::File;
use std::io::{self, Read};

use anyhow::{Context, Result};
use chrono::NaiveDate;
use loadgate_connectors::source::Connection;
use loadgate_connectors::source::listing::Entry;
use loadgate_connectors::upload::Upload;
use loadgate_core::{Digest, Origin};
use loadgate_gate::Service;
use loadgate_gate::intake::Submission;
use loadgate_gate::intake::receive::downloads::{Download, Downloads};
use loadgate_gate::intake::receive::inboxes::Seen;
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::Inbox;
use super::plan::Delivery;

/// What one poll works with.
pub(super) struct Poll<'a> {
    pub inbox: &'a Inbox,
    pub service: &'a Service,
    pub connection: &'a Connection<'a>,
    pub place: &'a str,
    /// The downloads that the source no longer lists.
    pub unlisted: &'a [Download],
}

impl Poll<'_> {
    fn downloads(&self) -> Downloads<'_> {
        self.inbox.downloads(self.service)
    }

    /// False if it has changed since the listing. The next one finds it as a new delivery.
    pub async fn take(&self, delivery: &Delivery, execution_date: Option<NaiveDate>) -> Result<bool> {
        // Nothing is asked of a mailbox that the feed could not take.
        drop(self.admit(delivery, &delivery.key, execution_date).await?);
        let mut parts = Vec::new();
        let has_content = !delivery.members.iter().all(Entry::is_empty);
        // Spark writes an empty file for a partition without rows.
        for file in delivery.members.iter().filter(|file| !file.is_empty() || !has_content) {
            let fetched = match self.unlisted.iter().find(|kept| file.download == Some(kept.id)) {
                Some(kept) => self.downloads().bytes(kept).await?,
                None => self.connection.fetch(file, &self.downloads()).await?,
            };
            let Some(upload) = fetched else { return Ok(false) };
            if !self.take_earlier(delivery, file, &upload, execution_date).await? {
                return Ok(false);
            }
            parts.push((file.name.clone(), upload));
        }
        let fetched: Vec<_> = parts.iter().map(|(name, part)| (name.clone(), part.sha256.clone())).collect();
        let upload = if delivery.is_set { zipped(parts).await? } else { parts.pop().context("it has no file")?.1 };
        self.submit(delivery, delivery.is_vague(), upload, execution_date).await?;
        for (name, sha256) in fetched {
            self.downloads().forget(&name, &sha256).await?;
        }
        Ok(true)
    }

    /// An earlier download of this name was the beginning of this file, or else a file of its own, which goes first.
    async fn take_earlier(
        &self,
        delivery: &Delivery,
        file: &Entry,
        upload: &Upload,
        date: Option<NaiveDate>,
    ) -> Result<bool> {
        let all = if self.inbox.is_sftp() { self.downloads().all().await? } else { Vec::new() };
        let of_its_name = all.iter().filter(|kept| kept.entry.name == file.name);
        for earlier in of_its_name.take_while(|kept| kept.sha256 != upload.sha256).collect::<Vec<_>>() {
            let Some(bytes) = self.downloads().bytes(earlier).await? else { return Ok(false) };
            if !begins_with(upload, &bytes)? {
                let alone = Delivery { name: file.name.clone(), modified: earlier.entry.modified, ..delivery.clone() };
                self.submit(&alone, true, bytes, date).await?;
            }
            self.downloads().forget(&file.name, &earlier.sha256).await?;
        }
        Ok(true)
    }

    async fn admit(
        &self,
        delivery: &Delivery,
        key: &str,
        execution_date: Option<NaiveDate>,
    ) -> Result<loadgate_gate::intake::Admission> {
        let (filename, idempotency_key) = (Some(delivery.name.clone()), Some(key.to_owned()));
        let submission = Submission { filename, idempotency_key, execution_date, ..Submission::default() };
        Ok(self
            .service
            .admit(&self.service.inbox_actor().await?, Origin::Inbox, &self.inbox.settings.feed, submission)
            .await?)
    }

    async fn submit(
        &self,
        delivery: &Delivery,
        by_content: bool,
        upload: Upload,
        date: Option<NaiveDate>,
    ) -> Result<()> {
        let (feed, source) = self.inbox.feed_and_source();
        // Stored, so its form is fixed.
        let of_content =
            || format!("inbox {}", Digest::of(json!([feed, source, delivery.name, upload.sha256]).to_string()));
        let key = if by_content { of_content() } else { delivery.key.clone() };
        let seen = Seen { key: &key, ..self.inbox.seen(self.place, delivery) };
        if !self.service.note_if_copy(&seen, &upload.sha256).await? {
            self.service.submit(self.admit(delivery, &key, date).await?, upload).await?;
            self.service.note_taken(&[seen]).await?;
        }
        Ok(())
    }
}

fn begins_with(whole: &Upload, start: &Upload) -> io::Result<bool> {
    let [whole_bytes, start_bytes] =
        [whole, start].map(|upload| File::open(upload.path()).map(|file| io::BufReader::new(file).bytes()));
    for (own, other) in whole_bytes?.zip(start_bytes?) {
        if own? != other? {
            return Ok(false);
        }
    }
    Ok(start.byte_count <= whole.byte_count)
}

/// Without times, so that the same parts always make the same bytes.
async fn zipped(parts: Vec<(String, Upload)>) -> Result<Upload> {
    let write = move || {
        let mut zip = zip::ZipWriter::new(tempfile::NamedTempFile::new()?);
        for (name, part) in parts {
            zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored))?;
            std::io::copy(&mut File::open(part.path())?, &mut zip)?;
        }
        anyhow::Ok(zip.finish()?.into_temp_path())
    };
    Ok(Upload::of_file(tokio::task::spawn_blocking(write).await??).await?)
}
