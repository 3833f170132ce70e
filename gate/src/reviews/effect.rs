//! What a decided review does to the manifest, within the transaction that decides it.

use itertools::Itertools;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::review::effect::{Effect, Move};
use loadgate_core::{Act, Actor, Amount, Load, Review, ReviewId, ReviewState, Status, Subject, Totals};

use super::carry;
use crate::close::periods;
use crate::db::types::numbers;
use crate::feeds::{self, archive, changes};
use crate::manifest::loads::Which;
use crate::manifest::{loads, write};
use crate::open::quarantines::settle;
use crate::open::{answers, waivers};
use crate::operation::Change;
use crate::{Error, Result, erasure};

pub(super) async fn approve(change: &mut Change, actor: &Actor, review: &Review, effect: Effect<'_>) -> Result<()> {
    if let Some(period) = effect.reopens {
        return periods::reopen(change, review, period).await;
    }
    if effect.erases.is_some() {
        return Box::pin(erasure::erase(change, actor, review)).await;
    }
    if let Some(answer) = effect.answers {
        answers::put_in_force(change, answer).await?;
        return if answer.kind == OpenKind::Waiver { waivers::end_others(change, actor, answer).await } else { Ok(()) };
    }
    let feed = feeds::by_name(change.db(), &review.feed, None).await?;
    if effect.archives {
        return archive::begin(change, feed.id, review.subject(), review.reason.clone().unwrap_or_default()).await;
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
    check_money(change, effect).await?;
    let entering = numbers(effect.entering.iter().map(|load| &load.id));
    let days = sqlx::query!(
        "SELECT min(first_row_date), max(business_date) FROM loadgate.loads WHERE id = ANY ($1)",
        &entering
    );
    let days = days.fetch_one(change.db()).await?;
    settle::settle(change, &feed, days.min.into_iter().chain(days.max).collect()).await?;
    periods::note_restatements(change, review, effect).await
}

/// The money that counts must have moved by just what the preview said.
async fn check_money(change: &mut Change, effect: Effect<'_>) -> Result<()> {
    let changed = Vec::from_iter(change.count_changes().into_iter().map(|(load, _)| load).unique());
    let counted_before = |load: &&Load| effect.leaving.iter().chain(effect.adjustments).any(|old| old.id == load.id);
    let now = loads::find(change.db(), Which::Ids(&changed)).await?;
    let before = Totals::sum(now.iter().filter(counted_before).map(|load| &load.totals))?;
    let after = Totals::sum(now.iter().filter(|load| load.status == Status::Accepted).map(|load| &load.totals))?;
    let moved = after.minus(&before)?;
    let said = effect.money()?.net;
    if moved.minus(&said)?.iter().any(|(_, difference)| difference != Amount::ZERO) {
        return Err(Error::internal(format!("an approval would have moved {moved}, where its preview said {said}")));
    }
    Ok(())
}

pub(super) async fn reject(change: &mut Change, review: &Review) -> Result<()> {
    if review.erasure.is_some() {
        return erasure::forget(change, review.id).await;
    }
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
