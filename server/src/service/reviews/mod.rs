//! Questions for people: reading them here, deciding them in `decide`.

mod addition;
mod decide;
mod diff;
mod effect;
mod propose;
mod version;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

pub use decide::Verdict;
pub(super) use decide::reject_for_reopening;
pub(super) use diff::{Comparisons, comparisons, diff_csv};
pub use diff::{DiffFilter, DiffRow};
pub(super) use version::{note_rivals, open_correction};

use super::loads::{self, Load, Which};
use super::paging::{Page, Paging};
use super::periods::{self, Period};
use super::{Error, Result, Service};
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::Subject;
use crate::domain::codes::{Reason, ReviewKind, ReviewState};
use crate::domain::diff::Diff;
use crate::domain::ids::{LoadId, ReviewId, SlotId};
use crate::domain::review::{ApproveAs, SecondApprover};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Review {
    pub id: ReviewId,
    pub feed: String,
    pub kind: ReviewKind,
    pub state: ReviewState,
    /// Name it when you decide, so that you decide what you saw.
    pub version: i32,
    pub opened_at: DateTime<Utc>,
    pub loads: Vec<Load>,
    /// What approval would replace; once decided, what it would have then.
    pub against: Vec<Load>,
    pub makers: Vec<String>,
    /// Why its maker proposes it. A correction has none.
    pub reason: Option<String>,
    /// The period that it would reopen.
    pub period: Option<Period>,
    /// Those of its current version.
    pub approvals: Vec<Decided>,
    pub lapsed_approvals: Vec<Decided>,
    pub rejection: Option<Decided>,
    pub comments: Vec<Comment>,
    /// The latest load that has brought its slots other content since it opened.
    pub overtaken_by: Option<Load>,
    /// While it is open: a later load of another slot, counted or pending, that was flagged for having its keys or rows.
    pub repeated_by: Option<Load>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Decided {
    pub user: String,
    /// `replacement`, `addition`, `withdrawal`, `reopening` or `rejection`.
    #[serde(rename = "as")]
    pub action: String,
    pub version: i32,
    pub comment: String,
    pub at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ReviewComment)]
pub struct Comment {
    pub user: String,
    pub comment: String,
    pub at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReviewFilter {
    pub state: Option<ReviewState>,
}

/// A review with what it would change.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ReviewWithDiff {
    #[serde(flatten)]
    pub review: Review,
    pub diff: Diff,
    /// Why approving it takes two people, if it does.
    pub second_approver: Option<SecondApprover>,
    pub second_approver_as_addition: Option<SecondApprover>,
}

impl Review {
    /// Every slot in which its approval changes what counts.
    fn slots(&self) -> Vec<SlotId> {
        self.loads.iter().chain(&self.against).filter_map(|load| load.slot_id).collect()
    }

    pub fn was_added(&self) -> bool {
        self.incoming().iter().any(|load| load.is_addition)
    }

    /// The word for an approval of it.
    pub fn action_of(&self, approve_as: ApproveAs) -> &'static str {
        match self.kind {
            ReviewKind::Correction => approve_as.as_str(),
            ReviewKind::Withdrawal => "withdrawal",
            ReviewKind::PeriodReopening => "reopening",
        }
    }

    pub(super) fn subject(&self) -> Subject {
        let arrival_id = self.loads.first().map(|load| load.arrival_id);
        Subject { arrival_id, review_id: Some(self.id), ..Subject::feed(&self.feed) }
    }
}

impl Service {
    pub async fn review(&self, actor: &Actor, id: ReviewId) -> Result<Review> {
        actor.require(Permission::Read)?;
        // One snapshot, so that the version is that of the loads that are shown with it.
        let mut snapshot = self.snapshot().await?;
        one(&mut snapshot, id).await
    }

    /// Open reviews oldest first, as a queue; any other list newest first.
    pub async fn reviews(
        &self,
        actor: &Actor,
        ReviewFilter { state }: ReviewFilter,
        paging: Paging,
    ) -> Result<Page<Review>> {
        actor.require(Permission::Read)?;
        let mut snapshot = self.snapshot().await?;
        let ids = match state {
            Some(ReviewState::Open) => {
                let oldest = sqlx::query_scalar!(
                    "SELECT id FROM loadgate.reviews WHERE state = 'OPEN' AND id > $1 ORDER BY id LIMIT $2",
                    paging.after.unwrap_or(0),
                    paging.fetch_limit()?
                );
                oldest.fetch_all(&mut *snapshot).await?
            }
            _ => {
                let newest = sqlx::query_scalar!(
                    "SELECT id FROM loadgate.reviews WHERE ($1::text IS NULL OR state = $1) AND id < $2 ORDER BY id DESC LIMIT $3",
                    state.map(ReviewState::as_str),
                    paging.after.unwrap_or(i64::MAX),
                    paging.fetch_limit()?
                );
                newest.fetch_all(&mut *snapshot).await?
            }
        };
        let mut reviews = Vec::new();
        for id in ids {
            reviews.push(one(&mut snapshot, ReviewId(id)).await?);
        }
        paging.page(reviews, |review| review.id.0)
    }

    /// The open review that follows this one in the queue, which wraps around.
    pub async fn next_open_review(&self, review: &Review) -> Result<Option<ReviewId>> {
        let next = sqlx::query_scalar!(
            r#"SELECT coalesce(min(id) FILTER (WHERE id > $1), min(id)) AS "id: ReviewId" FROM loadgate.reviews WHERE state = 'OPEN' AND id <> $1"#,
            review.id.0
        );
        Ok(next.fetch_one(&self.pool).await?)
    }

    /// `None` for those who may not see reviews.
    pub async fn open_review_count(&self, actor: &Actor) -> Result<Option<i64>> {
        if !actor.role.may(Permission::Read) {
            return Ok(None);
        }
        Ok(sqlx::query_scalar!("SELECT count(*) FROM loadgate.reviews WHERE state = 'OPEN'")
            .fetch_one(&self.pool)
            .await?)
    }
}

pub(super) async fn one(db: &mut PgConnection, id: ReviewId) -> Result<Review> {
    let row = sqlx::query!(
        r#"SELECT feed.name AS feed, kind AS "kind: ReviewKind", state AS "state: ReviewState", review.version, opened_at,
                  against AS "against: Vec<LoadId>", load_id AS "load_id: LoadId", period_id, reason,
                  (SELECT max(bearer_id) FROM loadgate.review_rivals WHERE review_id = review.id) AS "rival: LoadId",
                  array(SELECT jsonb_build_object('user', author.name, 'comment', comment, 'at', at)
                        FROM loadgate.review_comments said JOIN loadgate.users author ON author.id = said.user_id
                        WHERE review_id = review.id ORDER BY said.id) AS "comments!: Vec<Json<Comment>>",
                  array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name) AS "makers!"
           FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = review.feed_id
           WHERE review.id = $1"#,
        id.0
    );
    let row =
        row.fetch_optional(&mut *db).await?.ok_or_else(|| Error::NotFound(format!("There is no review {id}.")))?;
    let decisions = sqlx::query_as!(
        Decided,
        "SELECT person.name AS user, action, version, comment, decided_at AS at
         FROM loadgate.review_decisions decision JOIN loadgate.users person ON person.id = decision.user_id
         WHERE review_id = $1 ORDER BY decision.id",
        id.0
    );
    let (mut rejections, approvals): (Vec<Decided>, _) =
        decisions.fetch_all(&mut *db).await?.into_iter().partition(|decided| decided.action == decide::REJECTION);
    let (approvals, lapsed_approvals) = approvals.into_iter().partition(|approval| approval.version == row.version);
    let loads = match row.load_id {
        Some(withdrawn) => loads::find(&mut *db, Which::Ids(&[withdrawn])).await?,
        None => loads::find(&mut *db, Which::Review(id)).await?,
    };
    let against = match (row.kind, &row.against) {
        (ReviewKind::Correction, Some(against)) => loads::find(&mut *db, Which::Ids(against)).await?,
        (ReviewKind::Correction, None) => loads::find(&mut *db, Which::Displaced(&loads)).await?,
        _ => loads.clone(),
    };
    let repeated_by = match (row.kind, row.state) {
        (ReviewKind::Correction, ReviewState::Open) => repeater(db, id).await?,
        _ => None,
    };
    Ok(Review {
        id,
        repeated_by,
        feed: row.feed,
        kind: row.kind,
        state: row.state,
        version: row.version,
        opened_at: row.opened_at,
        loads,
        against,
        makers: row.makers,
        reason: row.reason,
        period: match row.period_id {
            Some(period) => Some(periods::one(db, period).await?),
            None => None,
        },
        approvals,
        lapsed_approvals,
        rejection: rejections.pop(),
        comments: row.comments.into_iter().map(|comment| comment.0).collect(),
        overtaken_by: match row.rival {
            Some(rival) => loads::find(db, Which::Ids(&[rival])).await?.pop(),
            None => None,
        },
    })
}

/// A flag stands on the later of two loads, but either may be approved last.
async fn repeater(db: &mut PgConnection, id: ReviewId) -> Result<Option<Load>> {
    let later = sqlx::query_scalar!(
        r#"SELECT later.id AS "id: LoadId" FROM loadgate.loads later, jsonb_to_recordset(flag_notes) AS note (flag text, load_id bigint)
           WHERE later.flags <> '{}' AND later.review_id > $1 AND later.status IN ('ACCEPTED', 'CORRECTION_PENDING')
             AND note.flag = ANY ($2) AND note.load_id IN (SELECT id FROM loadgate.loads WHERE review_id = $1)
           ORDER BY later.status, later.id LIMIT 1"#,
        id.0,
        &Reason::REPEATS as _
    );
    match later.fetch_optional(&mut *db).await? {
        Some(later) => Ok(loads::find(db, Which::Ids(&[later])).await?.pop()),
        None => Ok(None),
    }
}
