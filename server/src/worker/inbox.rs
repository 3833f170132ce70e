//! Takes files from a folder or an S3 prefix, once each, and never changes the source.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::StreamExt;
use loadgate_core::{Actor, Digest, Origin};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::pause::pause;
use crate::service::Service;
use crate::service::intake::{Submission, Upload};

/// What browsers, copy tools and editors call a file until it is whole.
const UNFINISHED_ENDINGS: [&str; 6] = [".tmp", ".part", ".partial", ".filepart", ".crdownload", ".download"];
const UNFINISHED_BEGINNINGS: [char; 3] = ['.', '_', '~'];

/// S3 is tried for three minutes before a poll fails.
const SLOWEST_POLL: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InboxSettings {
    feed: String,
    /// A folder, or `s3://bucket/prefix`.
    source: String,
    /// Only names that match it are taken.
    pattern: Option<String>,
    /// A file is whole only once one of its name plus this ending stands beside it.
    marker: Option<String>,
    #[serde(default = "default_seconds")]
    poll_seconds: u32,
    #[serde(default = "default_seconds")]
    settle_seconds: u32,
    /// `object_store`'s settings for S3, over those from the environment.
    #[serde(default)]
    s3: BTreeMap<String, String>,
}

fn default_seconds() -> u32 {
    30
}

pub struct Inbox {
    settings: InboxSettings,
    store: Box<dyn ObjectStore>,
    pattern: Option<Regex>,
    /// When each version of a file that is still to be taken was first seen.
    first_seen: HashMap<String, Instant>,
}

impl Inbox {
    /// A relative folder is taken from `base`.
    pub fn open(mut settings: InboxSettings, base: &Path) -> Result<Self> {
        let store: Box<dyn ObjectStore> = match settings.source.strip_prefix("s3://") {
            Some(address) => {
                let (bucket, prefix) = address.split_once('/').unwrap_or((address, ""));
                let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
                for (name, value) in &settings.s3 {
                    builder = builder.with_config(name.parse()?, value);
                }
                // An object appears whole or not at all.
                settings.settle_seconds = 0;
                Box::new(PrefixStore::new(builder.build()?, object_store::path::Path::parse(prefix)?))
            }
            None => {
                let folder = base.join(&settings.source);
                ensure!(
                    folder.is_dir(),
                    "{} is neither a folder nor an address like s3://bucket/prefix",
                    folder.display()
                );
                Box::new(LocalFileSystem::new_with_prefix(folder)?)
            }
        };
        let pattern =
            settings.pattern.as_deref().map(Regex::new).transpose().context("`pattern` is not a regular expression")?;
        Ok(Self { settings, store, pattern, first_seen: HashMap::new() })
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
        let InboxSettings { feed, source, .. } = &self.settings;
        if let Some(error) = &error {
            tracing::error!(feed, source, error, "the inbox failed, and will try again");
        }
        let machine = nix::unistd::gethostname().unwrap_or_default();
        let machine = machine.to_string_lossy();
        if let Err(error) =
            service.note_poll(feed, source, &machine, error.as_deref(), self.interval() * 2 + SLOWEST_POLL).await
        {
            tracing::error!(feed, source, %error, "the inbox's state could not be stored");
        }
    }

    /// Takes every new file that has settled, oldest first. One that fails holds up no other.
    pub async fn poll(&mut self, service: &Service) -> Result<()> {
        let actor = service.inbox_actor().await?;
        let (mut files, mut fault) = self.list().await;
        files.sort_by(|one, other| (one.last_modified, &one.location).cmp(&(other.last_modified, &other.location)));
        let keys: Vec<String> = files.iter().map(|file| self.key_of(file)).collect();
        let taken: HashSet<String> = service.used_keys(&actor, &keys).await?.into_iter().collect();
        let waiting: Vec<(&ObjectMeta, String)> =
            files.iter().zip(keys).filter(|(_, key)| !taken.contains(key)).collect();

        // By this machine's own clock, since a copy tool may set any modification time.
        let (seen_before, now) = (std::mem::take(&mut self.first_seen), Instant::now());
        self.first_seen =
            waiting.iter().map(|(_, key)| (key.clone(), seen_before.get(key).copied().unwrap_or(now))).collect();
        let settling = Duration::from_secs(self.settings.settle_seconds.into());
        for (file, key) in waiting.into_iter().filter(|(_, key)| now - self.first_seen[key] >= settling) {
            if let Err(error) = self.take(service, &actor, file, key).await {
                fault.get_or_insert(error.context(format!("could not take {}", file.location)));
            }
        }
        fault.map_or(Ok(()), Err)
    }

    async fn list(&self) -> (Vec<ObjectMeta>, Option<anyhow::Error>) {
        let (mut all, mut fault) = (HashMap::new(), None);
        let mut listing = self.store.list(None);
        while let Some(entry) = listing.next().await {
            match entry {
                Ok(file) => drop(all.insert(file.location.to_string(), file)),
                Err(error) => drop(fault.get_or_insert(anyhow::Error::from(error).context("could not list it all"))),
            }
        }
        let is_marked = |name: &str, file: &ObjectMeta| match &self.settings.marker {
            // A marker that is older than its file speaks of an earlier delivery.
            Some(ending) => {
                all.get(&format!("{name}{ending}")).is_some_and(|marker| marker.last_modified >= file.last_modified)
            }
            None => true,
        };
        let wanted = all.iter().filter(|(name, file)| self.is_delivery(name) && is_marked(name, file));
        (wanted.map(|(_, file)| file.clone()).collect(), fault)
    }

    fn is_delivery(&self, name: &str) -> bool {
        let is_hidden = name.split('/').any(|segment| segment.starts_with(UNFINISHED_BEGINNINGS));
        let is_unfinished = UNFINISHED_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending));
        !is_hidden && !is_unfinished && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    /// Stored, so its form is fixed. A file that is written again under its name gets another.
    fn key_of(&self, file: &ObjectMeta) -> String {
        let delivery =
            json!([self.settings.feed, file.location.as_ref(), file.size, file.last_modified.timestamp(), file.e_tag]);
        format!("inbox {}", Digest::of(delivery.to_string()))
    }

    async fn take(&self, service: &Service, actor: &Actor, file: &ObjectMeta, key: String) -> Result<()> {
        Upload::check_size(file.size)?;
        let submission = Submission {
            filename: Some(file.location.to_string()),
            idempotency_key: Some(key),
            ..Submission::default()
        };
        let admission = service.admit(actor, Origin::Inbox, &self.settings.feed, submission).await?;
        let upload = Upload::receive(self.store.get(&file.location).await?.into_stream()).await?;
        // If it has changed since the listing, the next one finds it as a new delivery.
        if self.store.head(&file.location).await?.e_tag == file.e_tag {
            service.submit(admission, upload).await?;
        }
        Ok(())
    }
}
