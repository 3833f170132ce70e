//! What Loadgate does. Each operation takes an actor, authorizes them, and owns its SQL.

pub mod alerts;
pub mod audit;
mod caches;
pub mod close;
pub mod db;
pub mod erasure;
mod error;
pub mod feeds;
pub mod figures;
pub mod intake;
pub mod manifest;
pub mod open;
mod operation;
pub mod paging;
mod pause;
pub mod people;
pub mod publish;
pub mod reviews;
mod scope;
pub mod table;

use std::collections::HashMap;

use std::sync::Arc;

use chrono::{DateTime, Datelike, NaiveDate, Utc};
pub use error::{Error, Result};
use loadgate_connectors::keyring::Keyring;
use loadgate_core::limits;
pub use pause::PAUSED;
use sqlx::{PgPool, Postgres, Transaction};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

/// The actor in the audit trail for commands that are run against the database itself.
const COMMAND_LINE: &str = "(command line)";

#[derive(Clone)]
pub struct Service {
    pool: PgPool,
    intakes: Arc<Semaphore>,
    turns: intake::receive::turns::Turns,
    exports: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    /// So that those who wait for ties or days to be worked out hold no connection.
    tie_turn: Arc<Semaphore>,
    keeping_turn: Arc<Semaphore>,
    password_hashes: Arc<Semaphore>,
    comparisons: caches::Comparisons,
    readings: caches::Readings,
    overviews: open::overview::Overviews,
    uploads: Arc<Semaphore>,
    /// By feed.
    keyrings: Arc<HashMap<String, Arc<Keyring>>>,
    detached: TaskTracker,
}

impl Service {
    pub fn new(pool: PgPool) -> Self {
        Self {
            pool,
            intakes: Arc::new(Semaphore::new(limits::get().intakes)),
            exports: Arc::new(Semaphore::new(limits::CONCURRENT_EXPORTS)),
            password_hashes: Arc::new(Semaphore::new(limits::CONCURRENT_PASSWORD_HASHES)),
            turns: Default::default(),
            downloads: Arc::new(Semaphore::new(limits::CONCURRENT_DOWNLOADS)),
            tie_turn: Arc::new(Semaphore::new(1)),
            keeping_turn: Arc::new(Semaphore::new(1)),
            comparisons: caches::comparisons(),
            readings: caches::readings(),
            overviews: open::overview::overviews(),
            uploads: Arc::new(Semaphore::new(limits::get().intakes + limits::get().waiting_uploads)),
            detached: TaskTracker::new(),

            keyrings: Arc::default(),
        }
    }

    pub fn decrypting_with(self, keyrings: HashMap<String, Arc<Keyring>>) -> Self {
        Self { keyrings: Arc::new(keyrings), ..self }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// For work that must reach its end even if whoever asked for it hangs up.
    pub fn detach<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.detached.spawn(work.in_current_span())
    }

    pub async fn finish_detached_work(&self) {
        self.detached.close();
        self.detached.wait().await;
    }

    /// By the database's clock.
    pub async fn now(&self) -> Result<DateTime<Utc>> {
        Ok(sqlx::query_scalar!(r#"SELECT loadgate.clock() AS "now!""#).fetch_one(&self.pool).await?)
    }

    /// For reading several things as they stand at one moment.
    async fn snapshot(&self) -> Result<Transaction<'static, Postgres>> {
        Ok(self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?)
    }

    /// Planning the deliveries takes longer than working out some days of them, so the plan is kept.
    async fn snapshot_of_few_days(&self) -> Result<Transaction<'static, Postgres>> {
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_generic_plan";
        Ok(self.pool.begin_with(begin).await?)
    }

    pub async fn is_ready(&self) -> bool {
        let probe = sqlx::query!("SELECT seq FROM loadgate.audit_head").fetch_one(&self.pool);
        tokio::time::timeout(std::time::Duration::from_secs(2), probe).await.is_ok_and(|answer| answer.is_ok())
    }
}

/// Users' free text, checked before it reaches the database or the trail.
fn checked_text<'a>(what: &str, text: &'a str, max_bytes: usize) -> Result<&'a str> {
    if text.len() > max_bytes {
        return Err(invalid!("The {what} is longer than {max_bytes} bytes. Shorten it."));
    }
    if text.contains('\0') {
        return Err(invalid!("The {what} holds a NUL character. Remove it."));
    }
    Ok(text.trim())
}

/// A comment that must not be blank.
fn checked_reason<'a>(why: &str, comment: &'a str) -> Result<&'a str> {
    match checked_text("comment", comment, limits::COMMENT_BYTES)? {
        "" => Err(invalid!("Say why {why}: the auditor will read the comment.")),
        comment => Ok(comment),
    }
}

pub fn checked_date(what: &str, date: NaiveDate) -> Result<NaiveDate> {
    let invalid = || invalid!("The {what} needs a year of four digits, as in 2026-05-30.");
    Some(date).filter(|date| limits::YEARS.contains(&date.year())).ok_or_else(invalid)
}

/// The key of a vendor that someone has named.
fn checked_vendor_key(name: &str) -> Result<String> {
    checked_text("vendor", &loadgate_core::canonical_text(name), limits::SLOT_TEXT_BYTES).map(loadgate_core::vendor_key)
}
