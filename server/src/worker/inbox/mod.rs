//! Takes files from a folder, an S3 prefix or an SFTP server, once each, and never changes the source.

mod plan;
pub mod settings;

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use chrono::{NaiveDate, SubsecRound};
use loadgate_connectors::source::listing::LeftFile;
use loadgate_connectors::source::{Connection, Source};
use loadgate_connectors::upload::Upload;
use loadgate_core::Origin;
use loadgate_gate::Service;
use loadgate_gate::intake::Submission;
use loadgate_gate::intake::receive::inboxes::{Known, Look, Seen};
use plan::{Delivery, Rules};
use serde::Serialize;
pub use settings::InboxSettings;
use tokio_util::sync::CancellationToken;
use zip::write::SimpleFileOptions;

use super::pause::pause;

/// S3 is tried for three minutes before a poll fails.
const SLOWEST_POLL: Duration = Duration::from_secs(300);

pub struct Inbox {
    settings: InboxSettings,
    source: Source,
    rules: Rules,
    /// When each version of a file that is still to be taken was first seen.
    first_seen: HashMap<String, Instant>,
    /// By the last poll.
    left: Vec<LeftFile>,
}

struct Survey {
    place: String,
    /// Each with its execution date.
    new: Vec<(Delivery, Option<NaiveDate>)>,
    taken: Vec<Delivery>,
    left: Vec<LeftFile>,
    fault: Option<anyhow::Error>,
}

/// What a poll would do, once the files have settled.
#[derive(Serialize)]
pub struct Forecast {
    pub take: Vec<Forecasted>,
    pub left: Vec<LeftFile>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Forecasted {
    pub name: String,
    pub parts: usize,
    pub execution_date: Option<NaiveDate>,
}

impl Inbox {
    /// A relative folder or key file is taken from `base`.
    pub fn open(mut settings: InboxSettings, base: &Path) -> Result<Self> {
        let source = Source::open(&settings.source, &settings.s3, &settings.sftp, base)?;
        let rules = Rules::of(&settings)?;
        // An object appears whole or not at all, but a set does not.
        if matches!(source, Source::Bucket(_)) && !rules.takes_sets() {
            settings.settle_seconds = 0;
        }
        Ok(Self { settings, source, rules, first_seen: HashMap::new(), left: Vec::new() })
    }

    pub fn feed_and_source(&self) -> (&str, &str) {
        (&self.settings.feed, &self.settings.source)
    }

    /// A file that is being decided when the server stops is finished.
    pub async fn run(mut self, service: Service, stop: CancellationToken) {
        while stop.run_until_cancelled(self.poll_and_report(&service)).await.is_some()
            && pause(&stop, self.interval()).await
        {}
    }

    fn interval(&self) -> Duration {
        Duration::from_secs(self.settings.poll_seconds.max(1).into())
    }

    pub async fn poll_and_report(&mut self, service: &Service) {
        let error = self.poll(service).await.err().map(|error| format!("{error:#}"));
        let (feed, source) = self.feed_and_source();
        if let Some(error) = &error {
            tracing::error!(feed, source, error, "the inbox failed, and will try again");
        }
        let machine = nix::unistd::gethostname().unwrap_or_default();
        let look = Look {
            feed,
            source,
            machine: &machine.to_string_lossy(),
            error: error.as_deref(),
            left: &self.left,
            valid_for: self.interval() * 2 + SLOWEST_POLL,
        };
        if let Err(error) = service.note_look(look).await {
            tracing::error!(feed, source, %error, "the inbox's state could not be stored");
        }
    }

    /// Takes every new file that has settled, oldest first. One that fails holds up no other.
    pub async fn poll(&mut self, service: &Service) -> Result<()> {
        let connection = self.source.connect().await?;
        let Survey { place, new, taken, mut left, mut fault } = self.survey(&connection, Some(service)).await?;
        service.note_taken(&taken.iter().map(|delivery| self.seen(&place, delivery)).collect::<Vec<_>>()).await?;
        // By this machine's own clock, since a copy tool may set any modification time.
        let now = Instant::now();
        let first_seen = |key: &String| (key.clone(), self.first_seen.get(key).copied().unwrap_or(now));
        self.first_seen = new.iter().map(|(delivery, _)| first_seen(&delivery.key)).collect();
        for (delivery, execution_date) in new {
            let is_settled =
                now - self.first_seen[&delivery.key] >= Duration::from_secs(self.settings.settle_seconds.into());
            match if is_settled {
                self.take(service, &connection, (&place, &delivery), execution_date).await
            } else {
                Ok(false)
            } {
                Ok(true) => {}
                Ok(false) => left.insert(
                    0,
                    LeftFile::new(&delivery.name, "It is new or has just changed, and is taken once it has settled."),
                ),
                Err(error) => refuse(&delivery, error, &mut left, &mut fault),
            }
        }
        self.left = left;
        fault.map_or(Ok(()), Err)
    }

    /// Reads no file, since some servers delete what is read. Without a service, nothing counts as taken.
    pub async fn forecast(&self, service: Option<&Service>) -> Result<Forecast> {
        let Survey { new, taken, mut left, fault, .. } = self.survey(&self.source.connect().await?, service).await?;
        left.extend(taken.iter().map(|delivery| LeftFile::new(&delivery.name, "It has been taken already.")));
        let take = new.into_iter().map(|(delivery, execution_date)| Forecasted {
            parts: delivery.members.len(),
            name: delivery.name,
            execution_date,
        });
        Ok(Forecast { take: take.collect(), left, error: fault.map(|fault| format!("{fault:#}")) })
    }

    async fn survey(&self, connection: &Connection<'_>, service: Option<&Service>) -> Result<Survey> {
        let listing = connection.list().await?;
        let mut passed_over = Vec::new();
        let deliveries = self.rules.deliveries(&listing, &mut passed_over);
        let (feed, source) = self.feed_and_source();
        let known = match service {
            Some(service) => {
                service
                    .known_to_inbox(
                        feed,
                        source,
                        &listing.place,
                        &deliveries.iter().map(|delivery| delivery.key.clone()).collect::<Vec<_>>(),
                    )
                    .await?
            }
            None => Known::default(),
        };
        let mut survey = Survey {
            place: listing.place,
            new: Vec::new(),
            taken: Vec::new(),
            left: listing.odd,
            fault: listing.fault,
        };
        for delivery in deliveries {
            // A marker may be a little older than its file, but it speaks for one version only.
            let is_spent = delivery.marked.is_some_and(|marked| {
                marked < delivery.modified && known.markers.get(&delivery.name) == Some(&marked.trunc_subsecs(6))
            });
            let lacks = delivery
                .lacks
                .as_deref()
                .or(is_spent.then_some("Its marker is that of an earlier version. Write the marker again."));
            let size = Upload::check_size(delivery.members.iter().map(|file| file.size).fold(0, u64::saturating_add));
            match (lacks, size.map_err(Into::into).and(self.rules.execution_date(&delivery))) {
                _ if known.keys.contains(&delivery.key) => survey.taken.push(delivery),
                (Some(reason), _) => survey.left.push(LeftFile::new(&delivery.name, reason)),
                (None, Err(error)) => refuse(&delivery, error, &mut survey.left, &mut survey.fault),
                (None, Ok(date)) => survey.new.push((delivery, date)),
            }
        }
        survey.left.extend(passed_over);
        Ok(survey)
    }

    fn seen<'a>(&'a self, place: &'a str, delivery: &'a Delivery) -> Seen<'a> {
        let (feed, source) = self.feed_and_source();
        let Delivery { key, name, modified, marked, .. } = delivery;
        Seen {
            key,
            feed,
            source,
            place,
            name,
            modified: modified.trunc_subsecs(6),
            marked: marked.map(|at| at.trunc_subsecs(6)),
        }
    }

    /// False if it has changed since the listing. The next one finds it as a new delivery.
    async fn take(
        &self,
        service: &Service,
        connection: &Connection<'_>,
        (place, delivery): (&str, &Delivery),
        execution_date: Option<NaiveDate>,
    ) -> Result<bool> {
        let submission = Submission {
            filename: Some(delivery.name.clone()),
            idempotency_key: Some(delivery.key.clone()),
            execution_date,
            ..Submission::default()
        };
        let admission =
            service.admit(&service.inbox_actor().await?, Origin::Inbox, &self.settings.feed, submission).await?;
        let mut parts = Vec::new();
        let has_content = delivery.members.iter().any(|file| file.size > 0);
        // Spark writes an empty file for a partition without rows.
        for file in delivery.members.iter().filter(|file| file.size > 0 || !has_content) {
            let Some(upload) = connection.fetch(file).await? else { return Ok(false) };
            parts.push((file.name.clone(), upload));
        }
        let upload = if delivery.is_set { zipped(parts).await? } else { parts.pop().context("it has no file")?.1 };
        let seen = self.seen(place, delivery);
        if !service.note_if_copy(&seen, &upload.sha256).await? {
            service.submit(admission, upload).await?;
            service.note_taken(&[seen]).await?;
        }
        Ok(true)
    }
}

fn refuse(delivery: &Delivery, error: anyhow::Error, left: &mut Vec<LeftFile>, fault: &mut Option<anyhow::Error>) {
    left.insert(0, LeftFile::new(&delivery.name, &format!("It cannot be taken: {error:#}")));
    fault.get_or_insert(error.context(format!("could not take {}", delivery.name)));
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
