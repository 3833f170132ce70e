//! What must hold at the end of every test, worked out without the product's own code.

use std::collections::BTreeMap;

use serde_json::Value;
use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, PgPool};

pub async fn verify(pool: &PgPool) {
    let events = sqlx::query_as("SELECT seq, prev, hash, body FROM loadgate.audit_events ORDER BY seq");
    let events: Vec<(i64, String, String, String)> = events.fetch_all(pool).await.unwrap();
    let mut last_hash = "0".repeat(64);
    let mut replayed = BTreeMap::new();
    for ((seq, prev, hash, body), expected_seq) in events.into_iter().zip(1..) {
        assert_eq!((seq, &prev), (expected_seq, &last_hash), "the chain is broken");
        assert_eq!(hash, hex::encode(Sha256::digest(prev + &body)));
        last_hash = hash;
        let body: Value = serde_json::from_str(&body).unwrap();
        if let (Some(load), Some(status)) = (body["load_id"].as_i64(), body["after"]["status"].as_str()) {
            let before = replayed.insert(load, status.to_owned());
            assert_eq!(before.as_deref(), body["before"]["status"].as_str(), "event {seq} skips a state");
        }
    }

    let manifest = sqlx::query_as("SELECT load_id, status FROM loadgate.manifest").fetch_all(pool).await.unwrap();
    assert_eq!(replayed, BTreeMap::from_iter(manifest), "the trail does not rebuild the manifest");

    let mistimed = "SELECT count(*) FROM loadgate.manifest
                    WHERE (status = 'ACCEPTED') <> (counted_from IS NOT NULL AND counted_until IS NULL)";
    assert_eq!(sqlx::query_scalar::<_, i64>(mistimed).fetch_one(pool).await.unwrap(), 0);

    for feed in sqlx::query_scalar::<_, String>("SELECT name FROM loadgate.feeds WHERE NOT is_restricted")
        .fetch_all(pool)
        .await
        .unwrap()
    {
        let counts = format!(
            "SELECT (SELECT count(*) FROM reporting.\"{feed}\"),
                    (SELECT coalesce(sum(row_count), 0)::bigint FROM reporting.daily_totals WHERE feed = '{feed}')"
        );
        let (rows, stated): (i64, i64) = sqlx::query_as(AssertSqlSafe(counts)).fetch_one(pool).await.unwrap();
        assert_eq!(rows, stated, "reporting.{feed} disagrees with the manifest");
    }
}
