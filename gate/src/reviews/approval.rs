//! Fetches the facts by which `review::policy` judges an approval.

use loadgate_core::assure::rhythm;
use loadgate_core::read::Doubt;
use loadgate_core::review::choice::{Choice, choices};
use loadgate_core::review::diff::Diff;
use loadgate_core::review::policy::{Approval, ApprovalFacts, Neighbour};
use loadgate_core::review::proposal::Terms;
use loadgate_core::review::{ApproveAs, Obstacle, SecondApprover, policy};
use loadgate_core::{Actor, LoadId, Reason, Review, ReviewId, ReviewState, listed};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection};

use super::update;
use crate::close::periods;
use crate::db::feed_table::table;
use crate::db::identifier;
use crate::db::types::numbers;
use crate::intake::Difference;
use crate::intake::facts::moves::moved_loads;
use crate::{Result, Service, feeds, intake};

/// A review with what it would change.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ReviewWithDiff {
    #[serde(flatten)]
    pub review: Review,
    pub diff: Diff,
    /// Why approving it takes two people, if it does.
    pub second_approver: Option<SecondApprover>,
    pub second_approver_as_addition: Option<SecondApprover>,
    /// While it is open: each way of approving it, the likeliest first.
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// Those of its file, while it is open.
    #[serde(default)]
    pub doubts: Vec<Doubt>,
    /// While it is open: the setting that would have let its file through.
    pub hint: Option<String>,
    /// For an open change to a feed: those of its latest counted files that it would read differently.
    #[serde(default)]
    pub different_readings: Vec<Difference>,
    /// It has older files, which were not tried.
    #[serde(default)]
    pub has_untried_files: bool,
}

impl Service {
    pub async fn with_diff(&self, review: Review) -> Result<ReviewWithDiff> {
        self.add_diff(&mut *self.pool.acquire().await?, review).await
    }

    pub(crate) async fn add_diff(&self, db: &mut PgConnection, review: Review) -> Result<ReviewWithDiff> {
        let mut diff = self.compare(db, &review).await?.diff.clone();
        if review.was_added() {
            diff.unchanged = review.against.iter().map(|load| load.row_count as usize).sum();
            diff.summary = "Its rows were added beside those that counted.".to_owned();
        }
        diff.money = review.effect().money()?;
        let second_approver = self.second_approver(db, &review, review.proposal().usual_way()).await?;
        let second_approver_as_addition = self.second_approver(db, &review, ApproveAs::Addition).await?;
        let doubts = sqlx::query_scalar!(
            r#"SELECT doubts AS "doubts: Json<Vec<Doubt>>" FROM loadgate.readings
               WHERE id = (SELECT min(reading_id) FROM loadgate.loads
                   WHERE review_id = $1 AND loadgate.is_pending(status))"#,
            review.id.0
        );
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?.feed;
        let is_plain_correction = review.state == ReviewState::Open
            && review.incoming().iter().any(|load| load.reason == Reason::ContentDiffers && load.flags.is_empty());
        let hint = rhythm::hint_for_review(&feed, &diff).filter(|_| is_plain_correction).map(str::to_owned);
        let (different_readings, has_untried_files) = match &review.feed_change {
            Some(proposed) if review.state == ReviewState::Open => intake::readings_under(db, &proposed.toml).await?,
            _ => Default::default(),
        };
        let doubts = doubts.fetch_optional(db).await?.map(|doubts| doubts.0).unwrap_or_default();
        Ok(ReviewWithDiff {
            choices: choices(&review, &diff)?,
            different_readings,
            has_untried_files,
            hint,
            doubts,
            review,
            diff,
            second_approver,
            second_approver_as_addition,
        })
    }

    /// Works out the diffs that an approval will need, so that it finds them in memory once it has locked the feed.
    pub(super) async fn compare_ahead(
        &self,
        actor: &Actor,
        id: ReviewId,
        way: Option<ApproveAs>,
        terms: &Terms,
    ) -> Result<()> {
        // Terms that cannot be met are refused in their place.
        let Ok(review) = self.review_on_terms(actor, id, terms).await else { return Ok(()) };
        let mut db = self.pool.acquire().await?;
        self.second_approver(&mut db, &review, way.unwrap_or(review.proposal().usual_way())).await?;
        for earlier in sqlx::query_file_scalar!("sql/reviews/overtaken.sql", id.0).fetch_all(&mut *db).await? {
            let earlier = super::find::one(&mut db, ReviewId(earlier)).await?;
            self.compare(&mut db, &earlier).await?;
        }
        Ok(())
    }

    /// What approving it would do, as the review stands now.
    pub async fn try_approval(
        &self,
        actor: &Actor,
        review: &Review,
        approve_as: ApproveAs,
    ) -> Result<Result<Approval, Obstacle>> {
        let facts = self.approval_facts(&mut *self.pool.acquire().await?, review, approve_as).await?;
        Ok(policy::approval(review, actor, review.version, approve_as, &facts))
    }

    /// Why this cannot be approved as an addition, if it cannot.
    pub async fn obstacle_to_adding(&self, review: &Review) -> Result<Option<Obstacle>> {
        Ok(self
            .approval_facts(&mut *self.pool.acquire().await?, review, ApproveAs::Addition)
            .await?
            .obstacle_to_adding())
    }

    pub(super) async fn approval_facts(
        &self,
        db: &mut PgConnection,
        review: &Review,
        approve_as: ApproveAs,
    ) -> Result<ApprovalFacts> {
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
        let moved = moved_loads(db, &mut feeds::Versions::of(&feed)).await?;
        let mut facts = ApprovalFacts {
            second_approver: self.second_approver(db, review, approve_as).await?,
            is_misplaced: moved.values().flatten().any(|id| review.incoming().iter().any(|load| load.id == *id)),
            repeats_a_key: update::repeats_a_key(db, review).await?,
            ..ApprovalFacts::default()
        };
        if review.effect_as(approve_as).is_addition {
            facts.neighbours =
                sqlx::query_file_as!(Neighbour, "sql/reviews/neighbours.sql", review.id.0).fetch_all(&mut *db).await?;
            facts.shares_a_key = review.update.as_ref().is_some_and(|update| !update.carried.is_empty())
                || shares_a_key(db, review).await?;
        }
        Ok(facts)
    }

    /// By the closed periods as they are now.
    async fn second_approver(
        &self,
        db: &mut PgConnection,
        review: &Review,
        approve_as: ApproveAs,
    ) -> Result<Option<SecondApprover>> {
        if review.state != ReviewState::Open {
            return Ok(None);
        }
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
        let effect = review.effect_as(approve_as);
        let texts = sqlx::query_file_scalar!("sql/reviews/versions_since.sql", review.id.0).fetch_all(&mut *db).await?;
        let threshold =
            policy::strictest_threshold(&texts.iter().map(|toml| feeds::stored(toml)).collect::<Result<Vec<_>>>()?);
        let compared = match threshold {
            Some(_) if effect.is_addition => Some(self.compare(db, review).await?),
            Some(_) => Some(self.compare_as(db, review, approve_as).await?),
            None => None,
        };
        let closed: Vec<LoadId> =
            periods::touched(db, &feed, effect.loads()).await?.into_iter().map(|(load, _)| load).collect();
        Ok(policy::second_approver(effect, &closed, compared.as_deref(), threshold))
    }
}

async fn shares_a_key(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let feed = feeds::by_name(&mut *db, &review.feed, review.loads.first().map(|load| load.feed_version)).await?.feed;
    let keys = listed(feed.keys().map(|column| format!("line.{}", identifier(&column.name))));
    if keys.is_empty() {
        return Ok(false);
    }
    let statement = format!(
        "SELECT EXISTS (
             SELECT load_id, {keys} FROM {table} line
            WHERE load_id = ANY ($1) AND ROW({keys}) IS NOT NULL AND source_line <> ALL ($2)
             INTERSECT
             SELECT new_id, {keys} FROM loadgate.displacements JOIN {table} line ON line.load_id = old_id
             WHERE new_id = ANY ($1))",
        table = table(&feed)
    );
    let ids = numbers(review.loads.iter().map(|load| &load.id));
    Ok(sqlx::query_scalar(AssertSqlSafe(statement)).bind(ids).bind(&review.terms.without_lines).fetch_one(db).await?)
}
