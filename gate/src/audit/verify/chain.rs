//! The stored chain, from its first event to its head.

use futures_util::TryStreamExt;
use loadgate_core::audit::verification::Finding;
use loadgate_core::audit::{Checkpoint, Walk};
use sqlx::PgConnection;

use super::stage::Progress;
use crate::Result;
use crate::db::events::{Copies, EventRow};

pub(super) async fn check(
    db: &mut PgConnection,
    head: &Checkpoint,
    kept: &[Checkpoint],
    progress: Progress<'_>,
) -> Result<Vec<Finding>> {
    let checkpoints = [kept, std::slice::from_ref(head)].concat();
    let mut walk = Walk::from_the_start(&checkpoints);
    let mut findings = Vec::new();
    let mut last = 0;
    let mut events = sqlx::query_as("SELECT * FROM loadgate.audit_events ORDER BY seq").fetch(db);
    while let Some(EventRow { link, copies }) = events.try_next().await? {
        walk.step(&link);
        last = link.seq;
        if !serde_json::from_str(&link.body).is_ok_and(|body| Copies::of(body) == copies) {
            let message = format!("Event {last} is filed under another time, actor or subject than its body names.");
            findings.push(Finding { load_id: copies.load_id, message });
        }
        progress("the chain", last as u64, head.seq as u64);
    }
    let beyond = (last > head.seq)
        .then(|| format!("Event {} lies beyond the head of the chain: it was inserted.", head.seq + 1));
    let broken = walk.finish().err().map(|broken| broken.to_string());
    Ok(broken.or(beyond).map(Finding::general).into_iter().chain(findings).collect())
}
