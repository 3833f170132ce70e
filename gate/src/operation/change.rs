//! The one write path. A change, its audit events and its messages commit together or not at all.

use loadgate_core::audit::{Body, Event, Link, link_hash};
use loadgate_core::{Act, Digest, FeedId, LoadId, Subject};
use sqlx::{PgConnection, PgPool, Postgres, Transaction};

use crate::db::events::{Copies, EventRow};

/// Dropping it rolls everything back.
pub struct Change {
    transaction: Transaction<'static, Postgres>,
    actor: String,
    events: Vec<Event>,
    count_changes: Vec<(i64, bool)>,
    pub(super) is_discarded: bool,
}

impl Change {
    pub(super) async fn begin(pool: &PgPool, actor: &str) -> sqlx::Result<Self> {
        // A stricter level would miss the commit of whoever held the feed's lock before.
        let transaction = pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        Ok(Self {
            transaction,
            actor: actor.to_owned(),
            events: Vec::new(),
            count_changes: Vec::new(),
            is_discarded: false,
        })
    }

    pub fn db(&mut self) -> &mut PgConnection {
        &mut self.transaction
    }

    /// Waits for every other change to this feed, and returns its version as it then stands.
    pub async fn lock_feed(&mut self, feed: FeedId) -> sqlx::Result<i32> {
        sqlx::query_scalar!("SELECT version FROM loadgate.feeds WHERE id = $1 FOR NO KEY UPDATE", feed.0)
            .fetch_one(self.db())
            .await
    }

    /// For storing rows before the feed is locked: until the commit, it gets no new version. Returns its version.
    pub async fn keep_feed_as_it_is(&mut self, name: &str) -> sqlx::Result<i32> {
        sqlx::query!(
            "SELECT true AS held FROM pg_advisory_xact_lock_shared(hashtextextended('feed ' || $1,
          0))",
            name
        )
        .fetch_one(self.db())
        .await?;
        sqlx::query_scalar!("SELECT version FROM loadgate.feeds WHERE name = $1", name).fetch_one(self.db()).await
    }

    /// Before `lock_feed`, for which those who store rows will wait: the other order would deadlock.
    pub async fn await_stored_rows(&mut self, name: &str) -> sqlx::Result<()> {
        sqlx::query!("SELECT true AS held FROM pg_advisory_xact_lock(hashtextextended('feed ' || $1, 0))", name)
            .fetch_one(self.db())
            .await
            .map(drop)
    }

    /// Nothing of it is to be kept: it was a trial, or there proved to be nothing to do.
    pub fn discard(&mut self) {
        self.is_discarded = true;
    }

    /// For an operation that may find everything as it should be.
    pub fn discard_if_empty(&mut self) {
        self.is_discarded |= self.events.is_empty();
    }

    pub fn note(&mut self, subject: Subject, act: Act) {
        self.events.push(Event::new(subject, &act));
    }

    /// A load begins or ceases to count, at the moment of the commit.
    pub fn note_counting(&mut self, load: LoadId, counts: bool) {
        self.count_changes.push((load.0, counts));
    }

    /// The loads that have begun or ceased to count in it so far.
    pub fn count_changes(&self) -> Vec<(LoadId, bool)> {
        self.count_changes.iter().map(|&(load, counts)| (LoadId(load), counts)).collect()
    }

    /// Returns the number of the last event.
    pub(super) async fn commit(mut self) -> sqlx::Result<i64> {
        if self.events.is_empty() {
            return Err(sqlx::Error::InvalidArgument("a change must record an audit event".to_owned()));
        }
        // The clock is read once the lock is held, and never runs backwards along the chain.
        let head = sqlx::query!(
            r#"WITH head AS MATERIALIZED (SELECT seq, hash, at FROM loadgate.audit_head FOR UPDATE)
               SELECT seq, hash, greatest(at, loadgate.clock()) AS "at!" FROM head"#
        )
        .fetch_one(&mut *self.transaction)
        .await?;
        let mut seq = head.seq;
        let mut hash = Digest::from(head.hash);
        let mut rows = Vec::new();
        for event in self.events {
            seq += 1;
            let body = Body { seq, at: head.at, actor: self.actor.clone(), event };
            let text = serde_json::to_string(&body).map_err(|error| sqlx::Error::Encode(error.into()))?;
            let prev = hash;
            hash = link_hash(&prev, &text);
            rows.push(EventRow { link: Link { seq, prev, hash: hash.clone(), body: text }, copies: Copies::of(body) });
        }
        let (loads, counts): (Vec<i64>, Vec<bool>) = self.count_changes.into_iter().unzip();
        sqlx::query_file!("sql/commit.sql",
            sqlx::types::Json(rows) as _, head.at, &loads, &counts, seq, hash.as_str(),
        )
        .execute(&mut *self.transaction)
        .await?;
        self.transaction.commit().await?;
        Ok(seq)
    }
}
