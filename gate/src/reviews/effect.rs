//! What a decided review does to the manifest, within the transaction that decides it.

use loadgate_core::review::proposal::{Effect, Move};
use loadgate_core::{Act, Load, Review, ReviewId, ReviewState, Status, Subject};

use super::{carry, find, version};
use crate::close::periods;
use crate::db::types::numbers;
use crate::feeds::changes;
use crate::manifest::loads::Which;
use crate::manifest::{loads, write};
use crate::operation::Change;
use crate::{Result, Service};

pub(super) async fn approve(service: &Service, change: &mut Change, review: &Review, effect: Effect<'_>) -> Result<()> {
    if let Some(period) = effect.reopens {
        return periods::reopen(change, review, period).await;
    }
    if let Some(approved) = effect.changes_feed {
        changes::apply_approved(change, review, approved).await?;
        return lapse_other_changes(change, review).await;
    }
    // Out before in, or the unique index would see two counted loads.
    for moves in effect.moves() {
        write::move_loads(change, review.id, moves).await?;
    }
    for (source, successor) in carry::carry_on(change, review, effect).await? {
        let counted = loads::find(change.db(), Which::Ids(&[source])).await?;
        let moves = counted.iter().map(|load| Move {
            load,
            to: Status::Superseded,
            is_addition: load.is_addition,
            superseded_by: Some(successor),
        });
        write::move_loads(change, review.id, moves.collect()).await?;
    }
    lapse_withdrawals(change, review, effect.withdrawn_adjustments()).await?;
    lapse_withdrawals(change, review, effect.leaving).await?;
    if !effect.is_addition && review.update.is_none() {
        close_overtaken(service, change, review).await?;
    }
    periods::note_restatements(change, review, effect).await?;
    version::note_approved(change, review).await
}

pub(super) async fn reject(change: &mut Change, review: &Review) -> Result<()> {
    let reject = |load| Move { load, to: Status::Rejected, is_addition: false, superseded_by: None };
    write::move_loads(change, review.id, review.incoming().iter().map(reject).collect()).await
}

/// They were made from a version that no longer stands, and would undo this change unseen.
async fn lapse_other_changes(change: &mut Change, review: &Review) -> Result<()> {
    let state = ReviewState::Lapsed;
    let lapsed = sqlx::query_scalar!(
        "UPDATE loadgate.reviews SET state = $2, against = '{}'
         WHERE feed_id = (SELECT id FROM loadgate.feeds WHERE name = $1) AND toml IS NOT NULL
           AND loadgate.is_open(state) RETURNING id",
        review.feed,
        state.as_str()
    );
    for id in lapsed.fetch_all(change.db()).await? {
        change.note(
            Subject { review_id: Some(ReviewId(id)), ..review.subject() },
            Act::ReviewLapsed { state, overtaken_by: Some(review.id) },
        );
    }
    Ok(())
}

/// Earlier files for its slots. One that has nothing in common with it may be an addition, and stays.
async fn close_overtaken(service: &Service, change: &mut Change, review: &Review) -> Result<()> {
    for id in sqlx::query_file_scalar!("sql/reviews/overtaken.sql", review.id.0).fetch_all(change.db()).await? {
        let earlier = find::one(change.db(), ReviewId(id)).await?;
        if earlier.update.is_some() || service.compare(change.db(), &earlier).await?.may_have_nothing_in_common() {
            continue;
        }
        let state = ReviewState::Lapsed;
        let against = numbers(earlier.against.iter().map(|load| &load.id));
        sqlx::query!(
            "UPDATE loadgate.reviews SET state = $2, against = $3 WHERE id = $1",
            id,
            state.as_str(),
            &against
        )
        .execute(change.db())
        .await?;
        change.note(earlier.subject(), Act::ReviewLapsed { state, overtaken_by: Some(review.id) });
        reject(change, &earlier).await?;
    }
    Ok(())
}

async fn lapse_withdrawals(change: &mut Change, review: &Review, outgoing: &[Load]) -> Result<()> {
    let lapsed = sqlx::query_scalar!(
        "UPDATE loadgate.reviews SET state = $2, against = ARRAY[load_id] WHERE loadgate.is_open(state)
           AND load_id = ANY ($1) RETURNING id",
        &numbers(outgoing.iter().map(|load| &load.id)),
        ReviewState::Lapsed.as_str()
    );
    for id in lapsed.fetch_all(change.db()).await? {
        let subject = Subject { review_id: Some(ReviewId(id)), ..Subject::feed(&review.feed) };
        change.note(subject, Act::ReviewLapsed { state: ReviewState::Lapsed, overtaken_by: None });
    }
    Ok(())
}
