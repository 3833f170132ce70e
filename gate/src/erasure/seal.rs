//! Rows whose file is gone are checked against a hash of them that the trail holds.

use std::collections::HashMap;

use loadgate_core::{Act, ArrivalId, Digest, LoadId, ReviewId, Subject};
use sqlx::PgConnection;

use crate::Result;
use crate::audit::verify::hash_of_stored_rows;
use crate::feeds;
use crate::operation::Change;

/// `relearned` has the new hash of the precedents of some.
pub(crate) async fn loads(
    change: &mut Change,
    review: ReviewId,
    loads: &[i64],
    relearned: &HashMap<i64, Digest>,
) -> Result<()> {
    let loads = sqlx::query!(
        "SELECT load.id, arrival_id, name, feed_version FROM loadgate.loads load
         JOIN loadgate.feeds feed ON feed.id = feed_id
         WHERE load.id = ANY ($1) AND loadgate.stores_rows(status) OR load.id = ANY ($2) ORDER BY load.id",
        loads,
        &Vec::from_iter(relearned.keys().copied())
    );
    for load in loads.fetch_all(change.db()).await? {
        let feed = feeds::by_name(change.db(), &load.name, Some(load.feed_version)).await?.feed;
        let rows_sha256 = hash_of_stored_rows(change.db(), &feed, LoadId(load.id)).await?;
        let subject = Subject {
            arrival_id: Some(ArrivalId(load.arrival_id)),
            load_id: Some(LoadId(load.id)),
            review_id: Some(review),
            ..Subject::feed(&load.name)
        };
        change.note(subject, Act::RowsSealed { rows_sha256, lessons_sha256: relearned.get(&load.id).cloned() });
    }
    Ok(())
}

/// The latest.
pub(crate) async fn of(db: &mut PgConnection, load: LoadId) -> Result<Option<Digest>> {
    let seal = sqlx::query_scalar!(
        r#"SELECT body::jsonb #>> '{after,rows_sha256}' AS "seal!" FROM loadgate.audit_events
           WHERE load_id = $1 AND action = 'rows_sealed' ORDER BY seq DESC LIMIT 1"#,
        load.0
    );
    Ok(seal.fetch_optional(db).await?.map(Digest::from))
}
