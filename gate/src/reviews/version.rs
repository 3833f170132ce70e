//! Opening a review, and moving its version when what the reviewer saw is no longer the whole story.

use std::collections::BTreeMap;

use loadgate_core::access::Role;
use loadgate_core::audit::Proposed;
use loadgate_core::review::effect::Move;
use loadgate_core::{
    Act, Actor, ArrivalId, LoadId, Reason, Review, ReviewId, ReviewKind, ReviewState, Status, Subject, limits,
};

use crate::db::types::{Sql, numbers};
use crate::feeds::Versioned;
use crate::manifest::loads::{self, Which};
use crate::manifest::write;
use crate::operation::Change;
use crate::{Result, feeds};

/// Its makers are all who have sent or reopened the arrival.
pub async fn open_correction(change: &mut Change, feed: &Versioned, arrival: ArrivalId) -> Result<ReviewId> {
    open_for(change, feed, &[arrival], None, None).await
}

/// For the loads of several arrivals that `actor` is about to have read again, or of one adjustment, which has a
/// `reason`.
pub(crate) async fn open_for(
    change: &mut Change,
    feed: &Versioned,
    arrivals: &[ArrivalId],
    actor: Option<&Actor>,
    reason: Option<&str>,
) -> Result<ReviewId> {
    let kind = if reason.is_some() { ReviewKind::Adjustment } else { ReviewKind::Correction };
    let insert = sqlx::query!(
        r#"INSERT INTO loadgate.reviews (feed_id, kind, reason, maker_ids)
           VALUES ($1, $2, $5, array(SELECT read_by FROM loadgate.readings WHERE arrival_id = ANY ($3)
                                     UNION SELECT $4::bigint WHERE $4 IS NOT NULL))
           RETURNING id, array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids)
             ORDER BY name) AS "makers!""#,
        feed.id.0,
        kind.as_str(),
        &numbers(arrivals),
        actor.map(|actor| actor.id.0),
        reason
    );
    let opened = insert.fetch_one(change.db()).await?;
    let id = ReviewId(opened.id);
    let subject =
        Subject { arrival_id: arrivals.first().copied(), review_id: Some(id), ..Subject::feed(&feed.feed.name) };
    change.note(
        subject,
        Act::ReviewOpened {
            kind,
            state: ReviewState::Open,
            version: 1,
            makers: opened.makers,
            proposed: reason.map(|comment| Proposed { comment: comment.into(), ..Proposed::default() }),
        },
    );
    Ok(id)
}

/// New loads have come to slots with open reviews. Content that a review has met before does not move it again.
pub async fn note_rivals(change: &mut Change, feed: &str, new: &[LoadId]) -> Result<()> {
    let moved = sqlx::query_file_scalar!("sql/reviews/note_rivals.sql", &numbers(new));
    let mut moved = moved.fetch_all(change.db()).await?;
    if !moved.is_empty() {
        // Or a stuck job would write an event for each pair of its files.
        let telling = sqlx::query_file_scalar!(
            "sql/reviews/still_versioned.sql",
            &moved,
            limits::VERSIONED_RIVALS,
            &numbers(new)
        );
        moved = telling.fetch_all(change.db()).await?;
    }
    move_versions(change, feed, &moved, "another file arrived").await
}

/// An arrival's loads have joined the review. `heirs` are those that take the place of pending ones, by those.
pub(crate) async fn take_over(
    change: &mut Change,
    feed: &str,
    review: ReviewId,
    arrival: ArrivalId,
    heirs: &BTreeMap<LoadId, LoadId>,
) -> Result<()> {
    let old = loads::find(change.db(), Which::Ids(&Vec::from_iter(heirs.keys().copied()))).await?;
    let give_way =
        |load| Move { load, to: Status::Superseded, is_addition: false, superseded_by: heirs.get(&load.id).copied() };
    write::move_loads(change, review, old.iter().filter(|load| load.review_id == Some(review)).map(give_way).collect())
        .await?;
    let moved = sqlx::query!(
        r#"UPDATE loadgate.reviews SET version = version + 1,
               maker_ids = array(SELECT unnest(maker_ids) UNION SELECT read_by FROM loadgate.readings
                 WHERE arrival_id = $2)
           WHERE id = $1
           RETURNING version, array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids)
             ORDER BY name) AS makers"#,
        review.0,
        arrival.0
    );
    let moved = moved.fetch_one(change.db()).await?;
    let cause = "a later file asks the same, with more rows".to_owned();
    let subject = Subject { arrival_id: Some(arrival), review_id: Some(review), ..Subject::feed(feed) };
    change.note(subject, Act::ReviewMoved { version: moved.version, cause, makers: moved.makers });
    Ok(())
}

/// What counts has changed: in this review's slots, and for the pending loads that its own may repeat.
pub(super) async fn note_approved(change: &mut Change, review: &Review) -> Result<()> {
    let flags = review.incoming().iter().flat_map(|load| &load.flag_notes);
    let repeated: Vec<LoadId> =
        flags.filter(|note| Reason::REPEATS.contains(&note.flag)).filter_map(|note| note.load_id).collect();
    let moved = sqlx::query_file_scalar!(
        "sql/reviews/version_note_approved.sql",
        &numbers(review.loads.iter().chain(&review.against).flat_map(|load| &load.slot_id)),
        &numbers(&repeated),
        &numbers(review.loads.iter().chain(&review.against).map(|load| &load.id))
    );
    let mut moved = moved.fetch_all(change.db()).await?;
    let adjustments = review
        .loads
        .iter()
        .filter(|load| load.reason == Reason::Adjustment)
        .chain(review.effect().withdrawn_adjustments());
    let beside = sqlx::query_scalar!(
        r#"SELECT pending.review_id AS "id!" FROM loadgate.loads own
           JOIN loadgate.loads pending USING (feed_id, vendor_key)
           WHERE own.id = ANY ($1) AND loadgate.is_pending(pending.status)
             AND (own.business_date BETWEEN pending.first_row_date AND pending.business_date OR pending.batch = own.batch
                OR pending.flag_notes @> jsonb_build_array(jsonb_build_object('load_id', own.id)))"#,
        &numbers(adjustments.map(|load| &load.id))
    );
    moved.extend(beside.fetch_all(change.db()).await?);
    move_versions(change, &review.feed, &moved, "another review was approved").await
}

/// After a change to a user: an approval stands only while its giver could give it again.
pub async fn lapse_approvals(change: &mut Change, user: &Actor) -> Result<()> {
    sqlx::query!(
        "SELECT id FROM loadgate.feeds WHERE id IN (SELECT feed_id FROM loadgate.reviews
         WHERE loadgate.is_open(state))
         ORDER BY id FOR NO KEY UPDATE"
    )
    .fetch_all(change.db())
    .await?;
    let cause = format!("{}, who had approved it, may no longer decide it", user.name);
    for review in sqlx::query_file!("sql/reviews/approved_by.sql", user.id.0).fetch_all(change.db()).await? {
        let roles = feeds::by_name(change.db(), &review.feed, None).await?.feed.review.approving_roles();
        if !(review.has_access && roles.contains(&review.role.0)) {
            move_versions(change, &review.feed, &[review.id], &cause).await?;
        }
    }
    Ok(())
}

async fn move_versions(change: &mut Change, feed: &str, reviews: &[i64], cause: &str) -> Result<()> {
    let moved = sqlx::query!(
        "UPDATE loadgate.reviews SET version = version + 1 WHERE id = ANY ($1) RETURNING id, version",
        reviews
    );
    for review in moved.fetch_all(change.db()).await? {
        let subject = Subject { review_id: Some(ReviewId(review.id)), ..Subject::feed(feed) };
        change.note(subject, Act::ReviewMoved { version: review.version, cause: cause.into(), makers: None });
    }
    Ok(())
}
