//! Fetches the facts by which `review::policy` judges an approval.

use loadgate_core::feed::Feed;
use loadgate_core::review::policy::{Approval, ApprovalFacts, Neighbour};
use loadgate_core::review::proposal::Terms;
use loadgate_core::review::{ApproveAs, Obstacle, SecondApprover, policy};
use loadgate_core::{Actor, Load, LoadId, Review, ReviewId, ReviewState, listed};
use sqlx::{AssertSqlSafe, PgConnection};

use super::update;
use crate::close::periods;
use crate::db::feed_table::table;
use crate::db::types::numbers;
use crate::db::{identifier, rows};
use crate::feeds::Versioned;
use crate::intake::facts::moves::moved_loads;
use crate::{Result, Service, feeds};

impl Service {
    /// Works out the diff that an approval will need, so that it finds it in memory once it has locked the feed.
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

    pub(super) async fn approval_facts(
        &self,
        db: &mut PgConnection,
        review: &Review,
        way: ApproveAs,
    ) -> Result<ApprovalFacts> {
        let second_approver = self.second_approver(db, review, way).await?;
        let mut approvers = policy::strictest_approvers(&versions_since(db, review).await?);
        if let Some(period) = &review.period {
            for feed in periods::feeds_of_close(db, period.id).await? {
                approvers.retain(|role| feed.feed.review.approving_roles().contains(role));
            }
        }
        for name in review.erasure.iter().flat_map(|erasure| erasure.found.feeds()).filter(|name| **name != review.feed)
        {
            let roles = feeds::by_name(&mut *db, name, None).await?.feed.review.approving_roles();
            approvers.retain(|role| roles.contains(role));
        }
        Ok(ApprovalFacts { second_approver, approvers: Some(approvers), ..self.obstacles(db, review, way).await? })
    }

    /// Only the facts that could keep anyone from approving it in this way.
    pub(super) async fn obstacles(
        &self,
        db: &mut PgConnection,
        review: &Review,
        way: ApproveAs,
    ) -> Result<ApprovalFacts> {
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
        let moved = moved_loads(db, &mut feeds::Versions::of(&feed)).await?;
        let mut facts = ApprovalFacts {
            is_misplaced: moved.values().flatten().any(|id| review.incoming().iter().any(|load| load.id == *id)),
            repeats_a_key: update::repeats_a_key(db, review).await?,
            partly_held_statement: review.partly_held_statement,
            ..ApprovalFacts::default()
        };
        if review.effect_as(way).is_addition {
            facts.neighbours =
                sqlx::query_file_as!(Neighbour, "sql/reviews/neighbours.sql", review.id.0).fetch_all(&mut *db).await?;
            facts.shares_a_key = review.update.as_ref().is_some_and(|update| !update.carried.is_empty())
                || shares_a_key(db, review).await?;
            facts.holds_whole_days =
                review.proposal().is_growing() || self.holds_what_counts(db, &feed, review).await?;
        }
        Ok(facts)
    }

    /// One equal row may be a second payment. A whole slot's rows are not, nor are any in a file that repeats its other days.
    async fn holds_what_counts(&self, db: &mut PgConnection, feed: &Versioned, review: &Review) -> Result<bool> {
        let is_held_statement =
            |old: &Load| review.loads.iter().all(|new| new.slot_id != old.slot_id && !new.supersedes.contains(&old.id));
        if review.against.iter().any(is_held_statement) {
            return Ok(true);
        }
        let compared = self.compare_as(db, review, ApproveAs::Replacement).await?;
        if compared.diff.unchanged == 0 {
            return Ok(false);
        }
        for new in &review.loads {
            let counted = review.against.iter().filter(|old| old.slot_id == new.slot_id);
            let ids: Vec<LoadId> = counted.clone().map(|old| old.id).collect();
            if counted.map(|old| old.row_count).sum::<i64>() > 1
                && !rows::has_rows_beyond(db, &feed.feed, &ids, &[new.id], &compared.columns).await?
            {
                return Ok(true);
            }
        }
        let repeats_other_days = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM loadgate.loads own JOIN loadgate.loads other USING (reading_id, vendor_key)
                              WHERE own.review_id = $1 AND loadgate.is_retry(other.status)) AS "repeats!""#,
            review.id.0
        );
        Ok(repeats_other_days.fetch_one(db).await?)
    }

    /// By the closed periods as they are now.
    pub(super) async fn second_approver(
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
        let threshold = policy::strictest_threshold(&versions_since(db, review).await?);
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

/// The feed as it has stood since the review opened, oldest first.
async fn versions_since(db: &mut PgConnection, review: &Review) -> Result<Vec<Feed>> {
    let texts = sqlx::query_file_scalar!("sql/reviews/versions_since.sql", review.id.0).fetch_all(db).await?;
    texts.iter().map(|toml| feeds::stored(toml)).collect()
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
