//! Reading reviews.

use loadgate_core::review::proposal::Terms;
use loadgate_core::{Actor, Amount, Permission, Review, ReviewId, ReviewState, limits, vendor_key};
use serde::{Deserialize, Serialize};

use super::read::{on_terms, one};
use crate::paging::{Page, Paging};
use crate::{Result, Service, checked_text, invalid, scope};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReviewFilter {
    pub state: Option<ReviewState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct QueueFilter {
    pub feed: Option<String>,
    pub vendor: Option<String>,
    /// Opened at least this many days ago.
    pub min_age_days: Option<u16>,
    /// Its net change, up or down, is at least this in some currency.
    pub min_change: Option<String>,
}

impl Service {
    pub async fn review(&self, actor: &Actor, id: ReviewId) -> Result<Review> {
        let scope = actor.require(Permission::Read)?;
        // One snapshot, so that the version is that of the loads that are shown with it.
        let mut db = self.snapshot().await?;
        let mut review = one(&mut db, id).await?;
        scope::owns(&scope, &review.feed, format_args!("review {id}"))?;
        crate::erasure::bring_up_to_date(&mut db, &mut review).await?;
        drop(db);
        if review.answer.is_some() || review.erasure.is_some() {
            self.visible_in(&scope).await?.abridge_review(&mut review);
        }
        Ok(review)
    }

    /// Open reviews oldest first, as a queue; any other list newest first.
    pub async fn reviews(&self, actor: &Actor, filter: ReviewFilter, paging: Paging) -> Result<Page<Review>> {
        self.reviews_within(actor, filter, &QueueFilter::default(), paging).await
    }

    pub async fn reviews_within(
        &self,
        actor: &Actor,
        ReviewFilter { state }: ReviewFilter,
        filter: &QueueFilter,
        paging: Paging,
    ) -> Result<Page<Review>> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        let mut snapshot = self.snapshot().await?;
        let wanted = paging.fetch_limit()?;
        let least = filter.min_change.as_deref().map(Amount::as_shown);
        let least =
            least.map(|least| least.ok_or_else(|| invalid!("Write the least change like 1,000.00."))).transpose()?;
        let text = |text: &Option<String>| {
            text.as_deref()
                .map(|text| checked_text("filter", text, limits::FILENAME_BYTES).map(str::to_owned))
                .transpose()
        };
        let feeds = scope::narrowed(&scope, text(&filter.feed)?.as_slice())?;
        let looked_at = if least.is_some() { limits::SIFTED_REVIEWS.max(wanted) } else { wanted };
        let ids = sqlx::query_file_scalar!(
            "sql/reviews/list.sql",
            state.map(ReviewState::as_str),
            paging.after,
            looked_at,
            feeds.names(),
            text(&filter.vendor)?.as_deref().map(vendor_key),
            filter.min_age_days.map(i32::from)
        );
        let ids = ids.fetch_all(&mut *snapshot).await?;
        let mut reviews = Vec::new();
        for &id in &ids {
            let mut review = one(&mut snapshot, ReviewId(id)).await?;
            visible.abridge_review(&mut review);
            let is_wanted = match least {
                Some(least) => self
                    .money_in(&mut snapshot, &review)
                    .await?
                    .net
                    .iter()
                    .any(|(_, change)| change.magnitude() >= least),
                None => true,
            };
            reviews.extend(is_wanted.then_some(review));
            if reviews.len() as i64 == wanted {
                break;
            }
        }
        let page = paging.page(reviews, |review| review.id.0)?;
        Ok(Page {
            next: page.next.or(ids.last().copied().filter(|_| least.is_some() && ids.len() as i64 == looked_at)),
            items: page.items,
        })
    }

    /// With the figures that it would have if it were approved on these terms.
    pub async fn review_on_terms(&self, actor: &Actor, id: ReviewId, terms: &Terms) -> Result<Review> {
        let review = self.review(actor, id).await?;
        if review.kind != loadgate_core::ReviewKind::Correction {
            return Ok(review);
        }
        on_terms(&mut *self.snapshot().await?, id, terms).await
    }

    /// The open review that follows this one in the queue, which wraps around.
    pub async fn next_open_review(&self, actor: &Actor, review: &Review) -> Result<Option<ReviewId>> {
        let scope = actor.require(Permission::Read)?;
        let next = sqlx::query_scalar!(
            "SELECT coalesce(min(review.id) FILTER (WHERE review.id > $1), min(review.id))
             FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = feed_id
             WHERE loadgate.is_open(state) AND review.id <> $1 AND loadgate.is_among(name, $2)",
            review.id.0,
            scope.names()
        );
        Ok(next.fetch_one(&self.pool).await?.map(ReviewId))
    }

    /// `None` for those who may not see reviews.
    pub async fn open_review_count(&self, actor: &Actor) -> Result<Option<i64>> {
        let Ok(scope) = actor.require(Permission::Read) else { return Ok(None) };
        let count = sqlx::query_scalar!(
            "SELECT count(*) FROM loadgate.reviews JOIN loadgate.feeds feed ON feed.id = feed_id
             WHERE loadgate.is_open(state) AND loadgate.is_among(name, $1)",
            scope.names()
        );
        Ok(count.fetch_one(&self.pool).await?)
    }
}
