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

use super::pause::{pause, until_resumed};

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

/// When the tables beside the rows are next written.
struct Tables {
    /// The last event that they reflect.
    done: Option<i64>,
    not_before: Instant,
    due: Instant,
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
        let mut tables = Tables { done: None, not_before: Instant::now(), due: Instant::now() };
        while until_resumed(&service, &stop).await
            && let Some(outcome) = stop.run_until_cancelled(self.pass(&service, done, &mut due)).await
        {
            if let Err(error) = &outcome {
                tracing::error!(name = self.target.name, %error, "publishing failed, and will be tried again");
            }
            done = outcome.ok().flatten();
            let current = due.iter().filter(|(_, (_, has_failed))| !has_failed).map(|(feed, _)| feed.clone()).collect();
            if let Some(Err(error)) = stop.run_until_cancelled(self.renew_tables(&service, current, &mut tables)).await
            {
                tracing::error!(
                    name = self.target.name,
                    error = format!("{error:#}"),
                    "tables were not published, and will be tried again"
                );
            }
            if !pause(&stop, LOOK_EVERY).await {
                return;
            }
        }
    }

    /// They follow any event, and the time of day. They are worked out whole, so they get a twentieth of the time at most.
    async fn renew_tables(&self, service: &Service, feeds: Vec<String>, tables: &mut Tables) -> Result<()> {
        let began = Instant::now();
        if began < tables.not_before {
            return Ok(());
        }
        let event = Some(service.last_event().await?);
        if event == tables.done && began < tables.due {
            return Ok(());
        }
        let scope = service.feeds_of(self.feeds.as_deref()).await?;
        let mut outcome = Ok(());
        for feed in feeds {
            outcome = outcome.and(service.publish_tables(&self.target, &feed, &scope).await);
        }
        let rest = if outcome.is_ok() { LOOK_EVERY } else { AFTER_A_FAILURE };
        *tables = Tables {
            done: event.filter(|_| outcome.is_ok()),
            not_before: began + rest.max(20 * began.elapsed()),
            due: began + WHOLE_PASS_EVERY,
        };
        outcome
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
        service.unpublish_restricted(&self.target, self.feeds.as_deref()).await?;
        let wanted = self.announce(service).await?;
        due.retain(|known, _| wanted.iter().any(|(feed, _)| feed == known));
        for (feed, is_behind) in wanted {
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
