//! One review, with all that its figures rest on.

use chrono::{DateTime, Utc};
use itertools::Itertools;
use loadgate_core::feed::revision::FeedChange;
use loadgate_core::review::proposal::Terms;
use loadgate_core::review::{Decided, REJECTION, Review, Rival};
use loadgate_core::{Comment, Load, LoadId, Reason, ReviewId, ReviewKind, ReviewState, Status, Totals};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::update::{self, Seen};
use super::{carry, statements};
use crate::close::periods;
use crate::db::types::{Sql, ids, numbers};
use crate::manifest::loads::{self, Which};
use crate::open::answers;
use crate::{Result, erasure, not_found};

pub(crate) async fn one(db: &mut PgConnection, id: ReviewId) -> Result<Review> {
    read(db, id, None, None).await
}

/// As it stood at a `moment` when it was open, or else as it stands.
pub(crate) async fn at(db: &mut PgConnection, id: ReviewId, moment: Option<DateTime<Utc>>) -> Result<Review> {
    read(db, id, None, moment).await
}

pub(super) async fn on_terms(db: &mut PgConnection, id: ReviewId, terms: &Terms) -> Result<Review> {
    read(db, id, Some(terms), None).await
}

/// Without `tried` terms, on those of its proposal or of its latest approval.
async fn read(
    db: &mut PgConnection,
    id: ReviewId,
    tried: Option<&Terms>,
    moment: Option<DateTime<Utc>>,
) -> Result<Review> {
    let row = sqlx::query_file!("sql/reviews/one.sql", id.0, moment);
    let row = row.fetch_optional(&mut *db).await?.ok_or_else(|| not_found!("There is no review {id}."))?;
    let kind = row.kind.0;
    let state = if moment.is_some() { ReviewState::Open } else { row.state.0 };
    let is_open = state == ReviewState::Open;
    let (mut rejections, approvals): (Vec<Decided>, _) =
        decisions(db, id, moment).await?.into_iter().partition(|decided| decided.action == REJECTION);
    let (approvals, lapsed_approvals): (Vec<Decided>, _) =
        approvals.into_iter().partition(|approval| approval.version == row.version);
    let terms = match (kind, tried) {
        (ReviewKind::Correction, Some(tried)) => Terms {
            without_lines: tried.without_lines.iter().copied().sorted().dedup().collect(),
            withdraw_adjustments: tried.withdraw_adjustments && !row.adjustments.is_empty(),
        },
        (ReviewKind::Correction, None) => approvals.last().map(|last| last.terms.clone()).unwrap_or_default(),
        _ => Terms { without_lines: row.without_lines.unwrap_or_default(), ..Terms::default() },
    };

    let loads = with_ids(db, row.load_id.map_or(row.loads, |withdrawn| vec![withdrawn])).await?;
    let mut against = match kind {
        ReviewKind::Adjustment => Vec::new(),
        ReviewKind::Correction => with_ids(db, row.against.filter(|_| !is_open).unwrap_or(row.displaced)).await?,
        _ => loads.clone(),
    };
    let new = if kind == ReviewKind::Correction { &loads[..] } else { &[] };
    let awaited = if is_open && moment.is_none() { new } else { &[] };
    let partly_held_statement = statements::note_held(db, awaited, &mut against).await?;
    let seen = if is_open { Seen::Open(moment) } else { Seen::Decided };
    let mut adjustments = with_ids(db, row.adjustments).await?;
    if state == ReviewState::Approved && terms.withdraw_adjustments {
        adjustments.retain(|load| load.status == Status::Withdrawn);
    }
    let feed_change = row.feed_version.zip(row.replaced_toml.as_deref()).zip(row.toml.as_deref());
    let mut feed_change = feed_change.map(|(old, new)| FeedChange::of(old, new)).transpose()?;
    feed_change.iter_mut().for_each(|change| change.weakened.extend(row.ends.clone()));
    Ok(Review {
        id,
        feed: row.feed,
        kind,
        state,
        version: row.version,
        opened_at: row.opened_at,
        update: update::of(db, new, &terms.without_lines, &mut against, seen).await?,
        trimmed: match state {
            // Nothing of it counts, and its rows may have been erased.
            ReviewState::Rejected
                if kind == ReviewKind::Correction
                    && erasure::known::without_rows(&mut *db, &loads.iter().map(|load| load.id).collect_vec())
                        .await?
                        .1
                        .is_some() =>
            {
                Vec::new()
            }
            _ => carry::without_lines(db, &loads, &terms.without_lines).await?,
        },
        rivals: rivals(db, id, awaited).await?,
        repeated_by: if is_open && row.load_id.is_none() { later_load_with_same_money(db, id).await? } else { None },
        overtaken_by: with_ids(db, Vec::from_iter(row.approved_meanwhile.or(row.arrived_meanwhile))).await?.pop(),
        raised_by: with_ids(db, row.raised_by).await?,
        beside: with_ids(db, row.beside).await?,
        other_load_count: row.other_load_count,
        feed_change,
        erasure: if kind == ReviewKind::Erasure { erasure::of(db, id).await? } else { None },
        answer: match row.answer_id {
            Some(answer) => Some(answers::one(db, answer).await?),
            None => None,
        },
        period: match row.period_id {
            Some(period) => Some(periods::one(db, period).await?),
            None => None,
        },
        makers: row.makers,
        reason: row.reason,
        rejection: rejections.pop(),
        comments: row.comments.into_iter().map(|comment| comment.0).collect(),
        loads,
        against,
        terms,
        adjustments,
        partly_held_statement,
        approvals,
        lapsed_approvals,
    })
}

async fn with_ids(db: &mut PgConnection, wanted: Vec<i64>) -> Result<Vec<Load>> {
    if wanted.is_empty() { Ok(Vec::new()) } else { loads::find(db, Which::Ids(&ids(wanted))).await }
}

async fn decisions(db: &mut PgConnection, id: ReviewId, until: Option<DateTime<Utc>>) -> Result<Vec<Decided>> {
    let decisions = sqlx::query_as!(
        Decided,
        r#"SELECT person.name AS user, action, coalesce(terms, '{}') AS "terms!: Sql<Terms>", version,
           comment, decided_at AS at
           FROM loadgate.review_decisions decision JOIN loadgate.users person ON person.id = decision.user_id
           WHERE review_id = $1 AND ($2::timestamptz IS NULL OR decided_at <= $2) ORDER BY decision.id"#,
        id.0,
        until
    );
    Ok(decisions.fetch_all(db).await?)
}

async fn rivals(db: &mut PgConnection, id: ReviewId, own: &[Load]) -> Result<Vec<Rival>> {
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let rivals = sqlx::query_file!("sql/reviews/rivals.sql", id.0, &numbers(own.iter().flat_map(|load| &load.slot_id)));
    let rivals = rivals.map(|rival| Rival {
        id: ReviewId(rival.id),
        filename: rival.filename,
        received_at: rival.received_at,
        totals: rival.totals.0,
        other_load_count: rival.other_load_count,
    });
    Ok(rivals.fetch_all(db).await?)
}

/// A flag stands on the later of two loads, but either may be approved last.
async fn later_load_with_same_money(db: &mut PgConnection, id: ReviewId) -> Result<Option<Load>> {
    let later = sqlx::query_scalar!(
        r#"SELECT later.id AS "id!" FROM loadgate.loads later,
                  jsonb_to_recordset(flag_notes) AS note (flag text, load_id bigint)
           WHERE later.flags <> '{}' AND later.review_id <> $1 AND loadgate.may_count(later.status)
             AND later.reason <> 'ADJUSTMENT' AND note.flag = ANY ($2)
               AND note.load_id IN (SELECT id FROM loadgate.loads WHERE review_id = $1)
           ORDER BY later.status, later.id LIMIT 1"#,
        id.0,
        &Reason::REPEATS.iter().chain([&Reason::WithCorrection]).map(ToString::to_string).collect_vec()
    );
    match later.fetch_optional(&mut *db).await? {
        Some(later) => Ok(loads::find(db, Which::Ids(&[LoadId(later)])).await?.pop()),
        None => Ok(None),
    }
}
