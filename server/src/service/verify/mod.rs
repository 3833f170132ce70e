//! Checks the live database against itself: the chain, the tables against the trail, and rows against the bytes.

mod cells;
mod chain;
mod content;
mod ledgers;
mod replay;
mod views;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::{Connection as _, PgConnection};

pub(super) use views::shown_by_view;

use super::{COMMAND_LINE, Error, Result, Service, audit, checked_date, feeds};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Body, Checkpoint, Subject};
use crate::domain::ids::LoadId;
use crate::limits;

/// Which loads to check. The chain, and all else that the trail tells, is always checked whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub feed: Option<String>,
    pub from: Option<NaiveDate>,
    /// Included.
    pub to: Option<NaiveDate>,
}

impl Scope {
    pub fn is_whole(&self) -> bool {
        self.feed.is_none() && self.from.is_none() && self.to.is_none()
    }

    fn holds(&self, feed: &str, date: NaiveDate) -> bool {
        self.feed.as_ref().is_none_or(|only| only == feed)
            && self.from.is_none_or(|from| from <= date)
            && self.to.is_none_or(|to| date <= to)
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let feed = self.feed.as_ref().map(|feed| format!(" of {feed}"));
        let (from, to) = (self.from.map(|from| format!(" from {from}")), self.to.map(|to| format!(" through {to}")));
        write!(formatter, "all loads{}", [feed, from, to].into_iter().flatten().collect::<String>())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub load_id: Option<LoadId>,
    pub message: String,
}

impl Finding {
    fn general(message: impl ToString) -> Self {
        Self { load_id: None, message: message.to_string() }
    }

    fn of_load(load: LoadId, complaint: impl std::fmt::Display) -> Self {
        Self { load_id: Some(load), message: format!("Load {load}: {complaint}") }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    pub ok: bool,
    pub scope: Scope,
    /// The last event that was checked.
    pub checkpoint: Checkpoint,
    pub loads: u64,
    pub rows: u64,
    pub finding_count: usize,
    /// In the trail, the first hundred.
    pub findings: Vec<Finding>,
}

/// The stage under way, how much of it is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(&'static str, u64, u64) + Sync);

impl Service {
    /// In one snapshot, so files may go on arriving.
    pub async fn verify(
        &self,
        scope: Scope,
        checkpoints: &[Checkpoint],
        progress: Progress<'_>,
    ) -> Result<Verification> {
        for date in [scope.from, scope.to].into_iter().flatten() {
            checked_date("date", date)?;
        }
        if scope.from.zip(scope.to).is_some_and(|(from, to)| from > to) {
            return Err(Error::Invalid("The first date is after the last. Swap them.".to_owned()));
        }
        let mut db = self.snapshot().await?;
        if let Some(feed) = &scope.feed {
            feeds::by_name(&mut *db, feed, None).await?;
        }
        let checkpoint = audit::head(&mut *db).await?;
        let mut findings = chain::check(&mut db, &checkpoint, checkpoints, progress).await?;
        findings.extend(replay::check(&mut db, &scope, progress).await?);
        let content = content::check(&mut db, &scope, progress).await?;
        findings.extend(content.findings);
        findings.extend(views::check(&mut db, &scope, progress).await?);
        findings.sort_by_key(|finding| finding.load_id);
        let (ok, finding_count) = (findings.is_empty(), findings.len());
        Ok(Verification { ok, scope, checkpoint, loads: content.loads, rows: content.rows, finding_count, findings })
    }

    pub async fn record_verification(&self, result: &Verification) -> Result<()> {
        let findings = result.findings.iter().take(limits::REPORTED_PROBLEMS).cloned().collect();
        let after = json!(Verification { findings, ..result.clone() });
        Change::only_record(&self.pool, COMMAND_LINE, Action::DatabaseVerified, Subject::default(), after).await?;
        Ok(())
    }

    /// The last result, and before it the last failure if only narrower checks have passed since.
    pub async fn last_verifications(&self, actor: &Actor) -> Result<Vec<(DateTime<Utc>, Verification)>> {
        actor.require(Permission::Read)?;
        let bodies = sqlx::query_scalar!(
            "SELECT body FROM loadgate.audit_events WHERE action = 'database_verified' ORDER BY seq DESC LIMIT $1",
            limits::MAX_PAGE_ITEMS
        );
        let mut results: Vec<(DateTime<Utc>, Verification)> = Vec::new();
        for body in bodies.fetch_all(&self.pool).await? {
            let Ok(Body { at, event, .. }) = serde_json::from_str(&body) else { continue };
            let Ok(result) = serde_json::from_value::<Verification>(event.after) else { continue };
            let is_conclusive = !result.ok || result.scope.is_whole();
            results.extend((results.is_empty() || !result.ok).then_some((at, result)));
            if is_conclusive {
                break;
            }
        }
        Ok(results)
    }
}

/// Tampering can make a query fail. That is a finding, and the other checks go on.
async fn guarded<F>(db: &mut PgConnection, what: &str, check: F) -> Result<Vec<Finding>>
where
    F: AsyncFnOnce(&mut PgConnection) -> Result<Vec<Finding>>,
{
    let mut savepoint = db.begin().await?;
    let outcome = check(&mut savepoint).await;
    savepoint.rollback().await?;
    match outcome {
        Err(Error::Database(sqlx::Error::Database(cause))) => {
            Ok(vec![Finding::general(format!("{what} could not be checked: {cause}."))])
        }
        other => other,
    }
}
