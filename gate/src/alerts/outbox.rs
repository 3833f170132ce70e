//! Messages on their way to channels: at least once, by whichever server gets to them first.

use std::time::Duration;

use chrono::{DateTime, Utc};
use loadgate_core::codes::code;
use loadgate_core::{Actor, Permission, Scope};
use serde_json::Value as Json;
use sqlx::PgConnection;

use crate::{Result, Service};

/// A send must end well within this. If its server dies, another sends the message after it.
pub const LEASE: Duration = Duration::from_secs(30);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(3_600);
/// A channel that no server has had for this long is forgotten, with its messages.
const FORGOTTEN_DAYS: i32 = 7;

code!(Topic, "snake_case" { Alerts, Digest, Counts });

#[derive(Clone, Debug)]
pub struct Message {
    pub id: i64,
    /// The same on every attempt, so that a receiver can drop repeats.
    pub message_id: String,
    pub kind: String,
    pub data: Json,
    pub at: DateTime<Utc>,
    pub attempts: i32,
}

pub struct ChannelState {
    pub name: String,
    pub kind: String,
    pub topics: Vec<String>,
    pub feeds: Scope,
    /// Some running server has it in its configuration.
    pub is_served: bool,
    pub sent_at: Option<DateTime<Utc>>,
    pub last_error: Option<String>,
    pub waiting: i64,
    pub waiting_since: Option<DateTime<Utc>>,
    /// Those of its `feeds` that do not exist.
    pub unknown_feeds: Vec<String>,
}

/// 2 seconds after the first failure, then twice as long each time.
pub fn back_off(failures: i32) -> Duration {
    Duration::from_secs(1 << failures.clamp(1, 16)).min(LONGEST_BACK_OFF)
}

/// To the channels that take `feed`.
pub(crate) async fn write(db: &mut PgConnection, (topic, feed): (Topic, &str), kind: &str, data: Json) -> Result<()> {
    sqlx::query!(
        "INSERT INTO loadgate.outbox (channel, kind, data)
         SELECT name, $2, $3 FROM loadgate.channels WHERE $1 = ANY (topics) 
           AND (loadgate.is_among($4, loadgate.feeds_of(feeds))
                OR feeds IS NULL AND $4 NOT IN (SELECT name FROM loadgate.feeds))",
        topic.as_str(),
        kind,
        data,
        feed
    )
    .execute(db)
    .await?;
    Ok(())
}

impl Service {
    /// From now on every server writes messages for it, whatever its own configuration says.
    pub async fn announce_channel(&self, feeds: &Scope, name: &str, kind: &str, topics: &[Topic]) -> Result<()> {
        sqlx::query!(
            "INSERT INTO loadgate.channels (name, kind, topics, feeds, seen_at) VALUES ($1, $2, $3, $4, now())
             ON CONFLICT (name) DO UPDATE SET kind = $2, topics = $3, feeds = $4, seen_at = now()",
            name,
            kind,
            &topics.iter().map(ToString::to_string).collect::<Vec<_>>(),
            feeds.names()
        )
        .execute(&self.pool)
        .await?;
        let known = self.all_feed_names().await?;
        for feed in feeds.named().iter().filter(|feed| !known.contains(feed)) {
            tracing::warn!(channel = name, feed, "the channel names a feed that does not exist");
        }
        Ok(())
    }

    pub async fn forget_old_channels(&self) -> Result<()> {
        sqlx::query!(
            "WITH gone AS (DELETE FROM loadgate.channels WHERE seen_at < now() - make_interval(days => $1)
                 RETURNING name)
             DELETE FROM loadgate.outbox WHERE channel IN (TABLE gone)",
            FORGOTTEN_DAYS
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// No connection is held while it is sent, so a slow endpoint takes nothing from anyone else.
    pub async fn lease_message(&self, channel: &str) -> Result<Option<Message>> {
        let message = sqlx::query_as!(
            Message,
            r#"UPDATE loadgate.outbox SET attempts = attempts + 1, next_at = now() + make_interval(secs => $2)
               WHERE id = (SELECT id FROM loadgate.outbox WHERE channel = $1 AND next_at <= now()
                           ORDER BY next_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
               RETURNING id, message_id::text AS "message_id!", kind, data, at, attempts"#,
            channel,
            LEASE.as_secs_f64()
        );
        Ok(message.fetch_optional(&self.pool).await?)
    }

    /// Adds to the recipients who have a mail already, and returns them all.
    pub async fn note_reached(&self, message: &Message, recipients: &[String]) -> Result<Vec<String>> {
        let all = sqlx::query_scalar!(
            "UPDATE loadgate.outbox SET reached = reached || $2 WHERE id = $1 RETURNING reached",
            message.id,
            recipients
        );
        Ok(all.fetch_optional(&self.pool).await?.unwrap_or_default())
    }

    pub async fn note_sent(&self, channel: &str, message: &Message) -> Result<()> {
        sqlx::query!(
            "WITH sent AS (DELETE FROM loadgate.outbox WHERE id = $2)
             UPDATE loadgate.channels SET sent_at = now(), last_error = NULL WHERE name = $1",
            channel,
            message.id
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// The others go ahead of it, so a message that an endpoint refuses holds up none.
    pub async fn note_unsent(&self, channel: &str, message: &Message, error: &str) -> Result<()> {
        sqlx::query!(
            "WITH later AS (UPDATE loadgate.outbox SET next_at = now() + make_interval(secs => $4) WHERE id = $2)
             UPDATE loadgate.channels SET last_error = $3 WHERE name = $1",
            channel,
            message.id,
            error,
            back_off(message.attempts).as_secs_f64()
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn channels(&self, actor: &Actor) -> Result<Vec<ChannelState>> {
        actor.require_role(Permission::SeeChannels)?;
        let channels = sqlx::query_file_as!(ChannelState, "sql/alerts/channels.sql");
        Ok(channels.fetch_all(&self.pool).await?)
    }
}
