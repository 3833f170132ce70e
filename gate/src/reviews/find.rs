//! Reading reviews.

use itertools::Itertools;
use loadgate_core::feed::revision::FeedChange;
use loadgate_core::review::proposal::Terms;
use loadgate_core::review::{Decided, REJECTION};
use loadgate_core::value::number;
use loadgate_core::value::number::DecimalMark;
use loadgate_core::{
    Actor, Amount, Comment, Load, LoadId, Permission, Reason, Review, ReviewId, ReviewKind, ReviewState, limits,
    vendor_key,
};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::{carry, update};
use crate::close::periods;
use crate::db::types::{Sql, ids};
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::paging::{Page, Paging};
use crate::{Result, Service, checked_text, invalid, not_found, scope};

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
        let mut snapshot = self.snapshot().await?;
        let review = one(&mut snapshot, id).await?;
        scope::owns(&scope, &review.feed, format_args!("review {id}")).map(|()| review)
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
        let mut snapshot = self.snapshot().await?;
        let wanted = paging.fetch_limit()?;
        let least = filter
            .min_change
            .as_deref()
            .map(|text| number::parse(text, Some(DecimalMark::Point)).and_then(|least| least.amount(0)))
            .transpose();
        let least: Option<Amount> = least.map_err(|_| invalid!("Write the least change like 1000.00."))?;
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
            let review = one(&mut snapshot, ReviewId(id)).await?;
            let net = review.money()?.net;
            reviews.extend(
                least.is_none_or(|least| net.iter().any(|(_, change)| change.magnitude() >= least)).then_some(review),
            );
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
        self.review(actor, id).await?;
        on_terms(&mut *self.snapshot().await?, id, Some(terms)).await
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

pub(crate) async fn one(db: &mut PgConnection, id: ReviewId) -> Result<Review> {
    on_terms(db, id, None).await
}

/// Without `terms`, on those of its proposal or of its latest approval.
pub(super) async fn on_terms(db: &mut PgConnection, id: ReviewId, terms: Option<&Terms>) -> Result<Review> {
    let row = sqlx::query_file!("sql/reviews/one.sql", id.0);
    let row = row.fetch_optional(&mut *db).await?.ok_or_else(|| not_found!("There is no review {id}."))?;
    let decisions = sqlx::query_as!(
        Decided,
        r#"SELECT person.name AS user, action, coalesce(terms, '{}') AS "terms!: Sql<Terms>", version, comment,
                  decided_at AS at
           FROM loadgate.review_decisions decision JOIN loadgate.users person ON person.id = decision.user_id
           WHERE review_id = $1 ORDER BY decision.id"#,
        id.0
    );
    let (mut rejections, approvals): (Vec<Decided>, _) =
        decisions.fetch_all(&mut *db).await?.into_iter().partition(|decided| decided.action == REJECTION);
    let (approvals, lapsed_approvals): (Vec<Decided>, _) =
        approvals.into_iter().partition(|approval| approval.version == row.version);
    let loads = match row.load_id {
        Some(withdrawn) => loads::find(&mut *db, Which::Ids(&[LoadId(withdrawn)])).await?,
        None => loads::find(&mut *db, Which::Review(id)).await?,
    };
    let terms = match (row.kind.0, terms) {
        (ReviewKind::Correction, Some(tried)) => Terms {
            without_lines: tried.without_lines.iter().copied().sorted().dedup().collect(),
            withdraw_adjustments: tried.withdraw_adjustments && !row.adjustments.is_empty(),
        },
        (ReviewKind::Correction, None) => approvals.last().map(|last| last.terms.clone()).unwrap_or_default(),
        _ => Terms { without_lines: row.without_lines.unwrap_or_default(), ..Terms::default() },
    };
    let trimmed = carry::without_lines(db, &loads, &terms.without_lines).await?;
    let adjustments = if row.adjustments.is_empty() {
        Vec::new()
    } else {
        loads::find(&mut *db, Which::Ids(&ids(row.adjustments))).await?
    };
    let mut against = match (row.kind.0, row.against) {
        (ReviewKind::Adjustment, _) => Vec::new(),
        (ReviewKind::Correction, Some(against)) => loads::find(&mut *db, Which::Ids(&ids(against))).await?,
        (ReviewKind::Correction, None) => loads::find(&mut *db, Which::Displaced(&loads)).await?,
        _ => loads.clone(),
    };
    let update = match row.kind.0 {
        ReviewKind::Correction => {
            update::of(db, &loads, &terms.without_lines, &mut against, row.state.0 == ReviewState::Open).await?
        }
        _ => None,
    };
    // A later file of increments is no resend of this one.
    let rival = row.rival.filter(|_| update.is_none());
    let repeated_by = match (row.kind.0, row.state.0) {
        (ReviewKind::Correction, ReviewState::Open) => later_load_with_same_money(db, id).await?,
        _ => None,
    };
    let beside =
        if row.beside.is_empty() { Vec::new() } else { loads::find(&mut *db, Which::Ids(&ids(row.beside))).await? };
    let feed_change = row.feed_version.zip(row.replaced_toml.as_deref()).zip(row.toml.as_deref());
    Ok(Review {
        id,
        feed_change: feed_change.map(|(old, new)| FeedChange::of(old, new)).transpose()?,
        update,
        terms,
        trimmed,
        adjustments,
        beside,
        other_load_count: row.other_load_count,
        repeated_by,
        feed: row.feed,
        kind: row.kind.0,
        state: row.state.0,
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
        overtaken_by: match rival {
            Some(rival) => loads::find(db, Which::Ids(&[LoadId(rival)])).await?.pop(),
            None => None,
        },
    })
}

/// A flag stands on the later of two loads, but either may be approved last.
async fn later_load_with_same_money(db: &mut PgConnection, id: ReviewId) -> Result<Option<Load>> {
    let later = sqlx::query_scalar!(
        r#"SELECT later.id AS "id!" FROM loadgate.loads later,
                  jsonb_to_recordset(flag_notes) AS note (flag text, load_id bigint)
           WHERE later.flags <> '{}' AND later.review_id > $1 AND loadgate.may_count(later.status)
             AND note.flag = ANY ($2) AND note.load_id IN (SELECT id FROM loadgate.loads WHERE review_id = $1)
           ORDER BY later.status, later.id LIMIT 1"#,
        id.0,
        &Reason::REPEATS.map(|flag| flag.to_string())
    );
    match later.fetch_optional(&mut *db).await? {
        Some(later) => Ok(loads::find(db, Which::Ids(&[LoadId(later)])).await?.pop()),
        None => Ok(None),
    }
}
