//! No review closes unseen: an approval closes another only if its approver says so, or if nothing is left of it.

use itertools::Itertools;
use loadgate_core::audit::Act;
use loadgate_core::review::Review;
use loadgate_core::review::diff::Shape;
use loadgate_core::review::effect::Move;
use loadgate_core::{Actor, Amount, Load, Reason, ReviewId, ReviewState, Status};
use sqlx::PgConnection;

use super::read;
use crate::db::types::numbers;
use crate::manifest::write;
use crate::operation::Change;
use crate::{Result, Service, intake};

/// Once the `approved` review's loads have moved.
pub(super) async fn close_rivals(
    service: &Service,
    change: &mut Change,
    actor: &Actor,
    approved: &Review,
    named: &[ReviewId],
) -> Result<()> {
    let mut closed = Vec::new();
    for rival in &approved.rivals {
        let rival = read::one(change.db(), rival.id).await?;
        if named.contains(&rival.id) || changes_nothing(service, change.db(), &rival).await? {
            close(change, &rival, approved).await?;
            closed.push(rival);
        }
    }
    let covered = approved.loads.iter().filter_map(|load| load.slot_id).collect_vec();
    for rival in &closed {
        intake::judge_again(change, actor, rival, &covered).await?;
    }
    Ok(())
}

/// A file that a person had read again changes which version its rows stand under, and so stays.
async fn changes_nothing(service: &Service, db: &mut PgConnection, review: &Review) -> Result<bool> {
    let keeps_balances =
        |new: &Load| new.opening.is_none() || review.against.iter().any(|old| old.balances() == new.balances());
    Ok(review.loads.iter().all(|load| load.reason != Reason::Reopened && keeps_balances(load))
        && review.effect().money()?.net.iter().all(|(_, net)| net == Amount::ZERO)
        && service.compare(db, review).await?.diff.shape == Shape::Identical)
}

async fn close(change: &mut Change, review: &Review, approved: &Review) -> Result<()> {
    let state = ReviewState::Lapsed;
    let against = numbers(review.against.iter().map(|load| &load.id));
    sqlx::query!(
        "UPDATE loadgate.reviews SET state = $2, against = $3 WHERE id = $1",
        review.id.0,
        state.as_str(),
        &against
    )
    .execute(change.db())
    .await?;
    change.note(review.subject(), Act::ReviewLapsed { state, overtaken_by: Some(approved.id) });
    let moves = review.loads.iter().map(|load| {
        let successor = approved.loads.iter().find(|new| new.slot_id == load.slot_id).or(approved.loads.first());
        Move { load, to: Status::Superseded, is_addition: false, superseded_by: successor.map(|new| new.id) }
    });
    write::move_loads(change, review.id, moves.collect()).await
}
