//! Questions for people: reading them here, deciding them in `decide`.

mod decide;
mod diff;
mod version;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

pub use decide::Verdict;
pub(super) use decide::reject_for_reopening;
pub use diff::{Diff, DiffRow, DiffRows, Money};
pub(super) use version::{note_rivals, open_correction};

use super::loads::{self, Load, Which};
use super::paging::{Page, Paging};
use super::{Error, Result, Service};
use crate::domain::access::{Actor, Permission};
use crate::domain::codes::{ReviewKind, ReviewState};
use crate::domain::ids::{LoadId, ReviewId, SlotId};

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
    pub approvals: Vec<Decided>,
    pub rejection: Option<Decided>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Decided {
    pub user: String,
    /// `replacement`, `addition` or `rejection`.
    #[serde(rename = "as")]
    pub action: String,
    pub version: i32,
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
}

impl Review {
    /// Every slot in which its approval changes what counts.
    fn slots(&self) -> Vec<SlotId> {
        self.loads.iter().chain(&self.against).filter_map(|load| load.slot_id).collect()
    }

    pub fn was_added(&self) -> bool {
        self.loads.iter().any(|load| load.is_addition)
    }
}

impl Service {
    pub async fn review(&self, actor: &Actor, id: ReviewId) -> Result<Review> {
        actor.require(Permission::Read)?;
        // One snapshot, so that the version is that of the loads that are shown with it.
        let mut snapshot = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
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
        let mut snapshot = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let direction: i64 = if state == Some(ReviewState::Open) { 1 } else { -1 };
        let ids = sqlx::query_scalar!(
            "SELECT id FROM loadgate.reviews
             WHERE ($1::text IS NULL OR state = $1) AND ($2::bigint IS NULL OR sign(id::numeric - $2) = $3::bigint)
             ORDER BY id * $3 LIMIT $4",
            state.map(ReviewState::as_str),
            paging.after,
            direction,
            paging.fetch_limit()?
        );
        let mut reviews = Vec::new();
        for id in ids.fetch_all(&mut *snapshot).await? {
            reviews.push(one(&mut snapshot, ReviewId(id)).await?);
        }
        paging.page(reviews, |review| review.id.0)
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

async fn one(db: &mut PgConnection, id: ReviewId) -> Result<Review> {
    let row = sqlx::query!(
        r#"SELECT feed.name AS feed, kind AS "kind: ReviewKind", state AS "state: ReviewState", review.version, opened_at,
                  against AS "against: Vec<LoadId>",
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
    let mut review = Review {
        id,
        feed: row.feed,
        kind: row.kind,
        state: row.state,
        version: row.version,
        opened_at: row.opened_at,
        loads: loads::find(&mut *db, Which::Review(id)).await?,
        against: Vec::new(),
        makers: row.makers,
        approvals,
        rejection: rejections.pop(),
    };
    let against = row.against.as_deref().map_or(Which::Displaced(&review.loads), Which::Ids);
    review.against = loads::find(db, against).await?;
    Ok(review)
}
