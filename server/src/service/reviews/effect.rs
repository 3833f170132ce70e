//! What a decided review does to the manifest, within the transaction that decides it.

use std::collections::HashMap;

use serde_json::json;

use super::{Review, version};
use crate::db::change::Change;
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::{ReviewKind, ReviewState, Status};
use crate::domain::ids::{LoadId, ReviewId};
use crate::domain::review::ApproveAs;
use crate::service::loads::Load;
use crate::service::{Result, periods};

pub(super) async fn approve(change: &mut Change, review: &Review, approve_as: ApproveAs) -> Result<()> {
    if let Some(period) = &review.period {
        return periods::reopen(change, review, period).await;
    }
    let (is_addition, is_withdrawal) = (approve_as == ApproveAs::Addition, review.kind == ReviewKind::Withdrawal);
    let outgoing = if is_addition { &[] } else { &review.against[..] };
    let successors: HashMap<_, _> = review.incoming().iter().map(|load| (load.slot_id, load.id)).collect();
    let moved_into =
        |old: &Load| review.incoming().iter().find(|load| load.supersedes.contains(&old.id)).map(|load| load.id);
    let successor = |old: &Load| successors.get(&old.slot_id).copied().or_else(|| moved_into(old));
    // Out before in, or the unique index would see two counted loads.
    move_loads(
        change,
        review,
        outgoing,
        if is_withdrawal { Status::Withdrawn } else { Status::Superseded },
        false,
        successor,
    )
    .await?;
    move_loads(change, review, review.incoming(), Status::Accepted, is_addition, |_| None).await?;
    lapse_withdrawals(change, review, outgoing).await?;
    periods::note_restatements(change, review, outgoing).await?;
    version::note_approved(change, review).await
}

pub(super) async fn reject(change: &mut Change, review: &Review) -> Result<()> {
    move_loads(change, review, review.incoming(), Status::Rejected, false, |_| None).await
}

async fn lapse_withdrawals(change: &mut Change, review: &Review, outgoing: &[Load]) -> Result<()> {
    let lapsed = sqlx::query_scalar!(
        "UPDATE loadgate.reviews SET state = 'LAPSED', against = ARRAY[load_id] WHERE state = 'OPEN' AND load_id = ANY ($1) RETURNING id",
        &outgoing.iter().map(|load| load.id.0).collect::<Vec<_>>()
    );
    for id in lapsed.fetch_all(change.db()).await? {
        let subject = Subject { review_id: Some(ReviewId(id)), ..Subject::feed(&review.feed) };
        change.record(
            Action::ReviewLapsed,
            subject,
            json!({"state": ReviewState::Open}),
            json!({"state": ReviewState::Lapsed}),
        );
    }
    Ok(())
}

async fn move_loads(
    change: &mut Change,
    review: &Review,
    loads: &[Load],
    status: Status,
    as_addition: bool,
    successor: impl Fn(&Load) -> Option<LoadId>,
) -> Result<()> {
    let (ids, successors): (Vec<LoadId>, Vec<Option<LoadId>>) =
        loads.iter().map(|load| (load.id, successor(load))).unzip();
    sqlx::query!(
        "UPDATE loadgate.loads load SET status = $3, is_addition = is_addition OR $4, superseded_by = moved.successor
         FROM unnest($1::bigint[], $2::bigint[]) AS moved (id, successor) WHERE load.id = moved.id",
        &ids as _,
        &successors as _,
        status.as_str(),
        as_addition
    )
    .execute(change.db())
    .await?;
    let action = match status {
        Status::Accepted => Action::LoadAccepted,
        Status::Superseded => Action::LoadSuperseded,
        Status::Withdrawn => Action::LoadWithdrawn,
        _ => Action::LoadRejected,
    };
    for (load, successor) in loads.iter().zip(successors) {
        let after =
            json!({"status": status, "is_addition": load.is_addition || as_addition, "superseded_by": successor});
        change.record(
            action,
            Subject { review_id: Some(review.id), ..load.subject() },
            json!({"status": load.status}),
            after,
        );
        if status == Status::Accepted || load.status == Status::Accepted {
            change.note_counting(load.id, status == Status::Accepted);
        }
    }
    Ok(())
}
