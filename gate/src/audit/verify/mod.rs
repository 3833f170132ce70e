//! Checks the live database against itself: the chain, the tables against the trail, and rows against the bytes.

mod cells;
mod chain;
mod content;
mod ledgers;
mod replay;
mod stage;
mod views;

pub(crate) use cells::hash_of_stored_rows;
use chrono::{DateTime, Utc};
pub(crate) use content::check_loads;
use loadgate_core::audit::verification::{Extent, Verification};
use loadgate_core::audit::{Body, Checkpoint};
use loadgate_core::{Act, Actor, Permission, Subject, counted, limits};
pub use stage::Progress;
pub(super) use views::shown_by_view;

use crate::{COMMAND_LINE, Result, Service, audit, checked_date, feeds, invalid};

impl Service {
    /// In one snapshot, so files may go on arriving.
    pub async fn verify(
        &self,
        scope: Extent,
        checkpoints: &[Checkpoint],
        progress: Progress<'_>,
    ) -> Result<Verification> {
        for date in [scope.from, scope.to].into_iter().flatten() {
            checked_date("date", date)?;
        }
        if scope.from.zip(scope.to).is_some_and(|(from, to)| from > to) {
            return Err(invalid!("The first date is after the last. Swap them."));
        }
        // So that they can be checked. Where they cannot be written, as on a replica, the rest still is.
        if let Err(error) = self.keep_days().await.and(self.refresh_ties().await) {
            tracing::debug!(%error, "days and ties could not be brought up to date");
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
        findings.extend(crate::open::ties::check(&mut db, scope.feed.as_deref()).await?);
        findings.extend(crate::open::kept::check(&mut db, &scope).await?);
        findings.extend(audit::attachments::check(&mut db).await?);
        findings.sort_by_key(|finding| finding.load_id);
        let ok = findings.is_empty();
        let finding_count = findings.len();
        let erasures = content.erased.iter().map(|(review, files)| {
            format!(
                "Review {review} erased {}. The rows that are left were checked against the trail.",
                counted(files.len(), "file")
            )
        });
        Ok(Verification {
            ok,
            scope,
            checkpoint,
            loads: content.loads,
            rows: content.rows,
            erasures: erasures.collect(),
            finding_count,
            findings,
        })
    }

    pub async fn record_verification(&self, result: &Verification) -> Result<()> {
        let findings = result.findings.iter().take(limits::REPORTED_PROBLEMS).cloned().collect();
        let verified = Act::DatabaseVerified(Verification { findings, ..result.clone() });
        self.operation_as(COMMAND_LINE)
            .run(async |change| {
                if !result.ok {
                    crate::open::kept::forget(change.db()).await?;
                }
                change.note(Subject::default(), verified);
                Ok(())
            })
            .await
    }

    /// The last result, and before it the last failure if only narrower checks have passed since.
    pub async fn last_verifications(&self, actor: &Actor) -> Result<Vec<(DateTime<Utc>, Verification)>> {
        let scope = actor.require(Permission::Read)?;
        let bodies = sqlx::query_scalar!(
            "SELECT body FROM loadgate.audit_events WHERE action = 'database_verified' ORDER BY seq DESC LIMIT $1",
            limits::MAX_PAGE_ITEMS
        );
        let mut results: Vec<(DateTime<Utc>, Verification)> = Vec::new();
        for body in bodies.fetch_all(&self.pool).await? {
            let Ok(Body { at, event, .. }) = serde_json::from_str(&body) else { continue };
            let Ok(mut result) = serde_json::from_value::<Verification>(event.after) else { continue };
            if !actor.sees_all_feeds() {
                if result.scope.feed.as_ref().is_some_and(|feed| !scope.has(feed)) {
                    continue;
                }
                // They may be of any feed.
                result.findings.clear();
                result.erasures.clear();
            }
            let is_conclusive = !result.ok || result.scope.is_whole();
            results.extend((results.is_empty() || !result.ok).then_some((at, result)));
            if is_conclusive {
                break;
            }
        }
        Ok(results)
    }
}
