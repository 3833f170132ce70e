//! Takes files from a folder, an S3 prefix or an SFTP server, once each, and never changes the source.

mod plan;
pub mod settings;
mod take;

use std::collections::HashMap;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::{NaiveDate, SubsecRound};
use loadgate_connectors::source::listing::LeftFile;
use loadgate_connectors::source::{Connection, Source};
use loadgate_connectors::upload::Upload;

use loadgate_gate::Service;
use loadgate_gate::intake::receive::downloads::{Download, Downloads};
use loadgate_gate::intake::receive::inboxes::{Known, Look, Seen};
use plan::{Delivery, Rules};
use serde::Serialize;
pub use settings::InboxSettings;
use take::Poll;
use tokio_util::sync::CancellationToken;

use super::pause::{pause, until_resumed};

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
    unlisted: Vec<Download>,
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
    pub fn open(settings: InboxSettings, base: &Path) -> Result<Self> {
        let source = Source::open(&settings.source, &settings.s3, &settings.sftp, base)?;
        let rules = Rules::of(&settings)?;

        Ok(Self { settings, source, rules, first_seen: HashMap::new(), left: Vec::new() })
    }

    fn is_sftp(&self) -> bool {
        matches!(self.source, Source::Sftp(_))
    }

    fn downloads<'a>(&'a self, service: &'a Service) -> Downloads<'a> {
        Downloads { service, feed: &self.settings.feed, source: &self.settings.source }
    }

    /// An object appears whole or not at all, and a download is whole, but a set is not.
    fn time_to_settle(&self, delivery: &Delivery) -> Duration {
        let is_whole = matches!(self.source, Source::Bucket(_)) || delivery.members[0].download.is_some();
        Duration::from_secs(if is_whole && !delivery.may_grow { 0 } else { self.settings.settle_seconds.into() })
    }

    pub fn feed_and_source(&self) -> (&str, &str) {
        (&self.settings.feed, &self.settings.source)
    }

    /// A file that is being decided when the server stops is finished.
    pub async fn run(mut self, service: Service, stop: CancellationToken) {
        while until_resumed(&service, &stop).await
            && stop.run_until_cancelled(self.poll_and_report(&service)).await.is_some()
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
        let Survey { place, new, taken, unlisted, mut left, mut fault } =
            self.survey(&connection, Some(service)).await?;
        service.note_taken(&taken.iter().map(|delivery| self.seen(&place, delivery)).collect::<Vec<_>>()).await?;
        // By this machine's own clock, since a copy tool may set any modification time.
        let now = Instant::now();
        let first_seen = |key: &String| (key.clone(), self.first_seen.get(key).copied().unwrap_or(now));
        self.first_seen = new.iter().map(|(delivery, _)| first_seen(&delivery.key)).collect();
        let poll = Poll { inbox: self, service, connection: &connection, place: &place, unlisted: &unlisted };
        for (delivery, execution_date) in new {
            let is_settled = now - self.first_seen[&delivery.key] >= self.time_to_settle(&delivery);
            match if is_settled { poll.take(&delivery, execution_date).await } else { Ok(false) } {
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
        let mut listing = connection.list().await?;
        let mut unlisted = match service.filter(|_| self.is_sftp()) {
            Some(service) => self.downloads(service).all().await?,
            None => Vec::new(),
        };
        let kept_names: Vec<String> = unlisted.iter().map(|kept| kept.entry.name.clone()).collect();
        // Beside a file of its name, it is settled once that has been fetched: so that is fetched, known or not.
        unlisted.retain(|kept| listing.entries.iter().all(|entry| entry.name != kept.entry.name));
        listing.entries.splice(..0, unlisted.iter().map(Download::as_unlisted));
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
            unlisted,
            left: listing.odd,
            fault: listing.fault,
        };
        // A version that is older than one which was taken comes too late.
        let taken = deliveries.iter().enumerate().filter(|(_, delivery)| known.keys.contains(&delivery.key));
        let last_taken: HashMap<String, usize> =
            taken.map(|(place, delivery)| (delivery.name.clone(), place)).collect();
        for (place, mut delivery) in deliveries.into_iter().enumerate() {
            if delivery.members[0].old_version.is_some()
                && last_taken.get(&delivery.name).is_some_and(|last| place <= *last)
            {
                continue;
            }
            if known.keys.contains(&delivery.key) {
                delivery.members.iter_mut().for_each(|file| file.is_vague |= kept_names.contains(&file.name));
            }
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
                _ if known.keys.contains(&delivery.key) && !delivery.is_vague() => survey.taken.push(delivery),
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
}

fn refuse(delivery: &Delivery, error: anyhow::Error, left: &mut Vec<LeftFile>, fault: &mut Option<anyhow::Error>) {
    left.insert(0, LeftFile::new(&delivery.name, &format!("It cannot be taken: {error:#}")));
    fault.get_or_insert(error.context(format!("could not take {}", delivery.name)));
}
