//! Which forms have been sent, where all servers can see it.

use loadgate_core::{Digest, limits};

use crate::{Result, Service};

pub enum Claim {
    /// The caller must act, and then say how it went.
    First,
    Underway,
    /// With where it led.
    Done(String),
}

impl Service {
    pub async fn claim_form(&self, key: &Digest) -> Result<Claim> {
        let claim = sqlx::query!(
            r#"WITH forgotten AS (DELETE FROM loadgate.sent_forms WHERE at < now() - make_interval(hours => $2)
                   AND key <> $1),
                    new AS (INSERT INTO loadgate.sent_forms VALUES ($1) ON CONFLICT DO NOTHING RETURNING key)
               SELECT EXISTS (TABLE new) AS "is_first!", (SELECT location FROM loadgate.sent_forms WHERE key = $1)"#,
            key.as_str(),
            limits::SESSION_HOURS as i32
        );
        let claim = claim.fetch_one(&self.pool).await?;
        Ok(if claim.is_first { Claim::First } else { claim.location.map_or(Claim::Underway, Claim::Done) })
    }

    /// Without a `location` it was refused, and may be sent again.
    pub async fn settle_form(&self, key: &Digest, location: Option<&str>) -> Result<()> {
        let settled = sqlx::query!(
            "WITH refused AS (DELETE FROM loadgate.sent_forms WHERE key = $1 AND $2::text IS NULL)
             UPDATE loadgate.sent_forms SET location = $2 WHERE key = $1 AND $2 IS NOT NULL",
            key.as_str(),
            location
        );
        Ok(settled.execute(&self.pool).await.map(drop)?)
    }
}
