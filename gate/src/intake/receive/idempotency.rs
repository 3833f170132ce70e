//! A sender's key for one delivery, so that asking again records nothing again.

use loadgate_connectors::upload::Upload;
use loadgate_core::{Actor, ArrivalId, Digest};
use serde_json::json;
use sqlx::PgConnection;

use super::submission::Admission;
use crate::manifest::arrivals;
use crate::manifest::arrivals::Arrival;
use crate::{Error, Result, Service};

/// Stored, so its form is fixed.
fn request(Admission { feed, submission, .. }: &Admission, upload: &Upload) -> Digest {
    let said = (
        &feed.feed.name,
        submission.filename(),
        submission.execution_date,
        &submission.run_id,
        &submission.vendor,
        &upload.sha256,
    );
    Digest::of(json!(said).to_string())
}

/// The arrival that this key made, as it stands now.
pub(super) async fn first_arrival(
    db: &mut PgConnection,
    admission: &Admission,
    upload: &Upload,
) -> Result<Option<Arrival>> {
    let Some(key) = &admission.submission.idempotency_key else { return Ok(None) };
    let first = sqlx::query!(
        "SELECT request_sha256, arrival_id FROM loadgate.idempotency_keys WHERE user_id = $1 AND key = $2",
        admission.actor.id.0,
        key
    );
    match first.fetch_optional(&mut *db).await? {
        None => Ok(None),
        Some(first) if first.request_sha256 != request(admission, upload).as_str() => Err(Error::KeyReused),
        Some(first) => Ok(Some(arrivals::one(db, ArrivalId(first.arrival_id)).await?)),
    }
}

pub(super) async fn remember(
    db: &mut PgConnection,
    admission: &Admission,
    upload: &Upload,
    arrival: ArrivalId,
) -> Result<()> {
    let Some(key) = admission.submission.idempotency_key.as_ref().filter(|_| !admission.submission.dry_run) else {
        return Ok(());
    };
    let insert = sqlx::query!(
        "INSERT INTO loadgate.idempotency_keys VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        admission.actor.id.0,
        key,
        request(admission, upload).to_string(),
        arrival.0
    );
    // The feed's lock keeps out the same request, so this is one for another feed.
    if insert.execute(db).await?.rows_affected() == 0 { Err(Error::KeyReused) } else { Ok(()) }
}

impl Service {
    /// Those of the keys that have made an arrival.
    pub async fn used_keys(&self, actor: &Actor, keys: &[String]) -> Result<Vec<String>> {
        let used = sqlx::query_scalar!(
            "SELECT key FROM loadgate.idempotency_keys WHERE user_id = $1 AND key = ANY ($2)",
            actor.id.0,
            keys
        );
        Ok(used.fetch_all(&self.pool).await?)
    }
}
