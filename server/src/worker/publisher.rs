//! Keeps one `[[publish]]` current. Any number of servers may.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use loadgate_core::warehouse;
use loadgate_gate::Service;
use loadgate_gate::publish::Target;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::pause::pause;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);
/// Also what seems current is looked at, in case someone has removed a file.
const WHOLE_PASS_EVERY: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishSettings {
    pub name: String,
    to: String,
    feeds: Option<Vec<String>>,
    scale: Option<u8>,
    #[serde(default)]
    s3: BTreeMap<String, String>,
}

pub struct Publisher {
    pub target: Target,
    feeds: Option<Vec<String>>,
}

impl Publisher {
    pub fn open(PublishSettings { name, to, feeds, scale, s3 }: PublishSettings, base: &Path) -> Result<Self> {
        ensure!(!name.is_empty() && !name.contains(['/', '\0']), "`name` is a word, such as \"lake\"");
        Ok(Self { target: Target::open(Some(name), &to, scale.or(Some(warehouse::USUAL_SCALE)), &s3, base)?, feeds })
    }

    /// So that `check --published` knows the name from the moment that the server listens.
    pub async fn announce(&self, service: &Service) -> Result<Vec<(String, bool)>> {
        Ok(service.watch_publication(&self.target, self.feeds.as_deref()).await?)
    }

    pub async fn run(self, service: Service, stop: CancellationToken) {
        // The last event up to which all was done, and when each feed is next due although it seems current.
        let mut done = None;
        let mut due = HashMap::new();
        while let Some(outcome) = stop.run_until_cancelled(self.pass(&service, done, &mut due)).await {
            if let Err(error) = &outcome {
                tracing::error!(name = self.target.name, %error, "publishing failed, and will be tried again");
            }
            done = outcome.ok().flatten();
            if !pause(&stop, LOOK_EVERY).await {
                return;
            }
        }
    }

    /// One feed that fails holds up no other.
    async fn pass(
        &self,
        service: &Service,
        done: Option<i64>,
        due: &mut HashMap<String, (Instant, bool)>,
    ) -> Result<Option<i64>> {
        let mut event = Some(service.last_event().await?);
        if event == done && due.values().all(|(at, _)| *at > Instant::now()) {
            return Ok(done);
        }
        for (feed, is_behind) in self.announce(service).await? {
            if due.get(&feed).is_some_and(|&(at, has_failed)| at > Instant::now() && (has_failed || !is_behind)) {
                continue;
            }
            match service.publish_unless_busy(&self.target, &feed).await {
                Ok(Some(_)) => drop(due.insert(feed, (Instant::now() + WHOLE_PASS_EVERY, false))),
                Ok(None) => event = None,
                Err(error) => {
                    let error = format!("{error:#}");
                    tracing::error!(
                        name = self.target.name,
                        feed,
                        error,
                        "a feed could not be published, and will be tried again"
                    );
                    service.note_unpublished(&self.target, &feed, &error).await?;
                    due.insert(feed, (Instant::now() + AFTER_A_FAILURE, true));
                }
            }
        }
        Ok(event)
    }
}
