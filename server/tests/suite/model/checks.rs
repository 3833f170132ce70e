//! The six things that always hold, checked after every step.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::lines::{canonical, fingerprint};
use super::oracle::Oracle;
use crate::harness::Gate;

const STATE: &str = "SELECT jsonb_build_object(
    'loads', array(SELECT jsonb_build_array(status, reason, is_addition, CASE WHEN status <> 'QUARANTINED' THEN \
                     content_fingerprint END) FROM loadgate.loads ORDER BY id),
    'load_ids', array(SELECT id FROM loadgate.loads ORDER BY id),
    'reviews', array(SELECT jsonb_build_array(state = 'OPEN', version) FROM loadgate.reviews ORDER BY id),
    'review_ids', array(SELECT id FROM loadgate.reviews ORDER BY id),
    'doubled', (SELECT count(*) - count(DISTINCT slot_id) FROM loadgate.loads WHERE status = 'ACCEPTED' AND NOT \
                     is_addition),
    'together', ARRAY[(SELECT count(*) FROM loadgate.arrivals JOIN loadgate.blobs ON sha256 = file_sha256), (SELECT \
                     count(DISTINCT arrival_id) FROM loadgate.loads),
                      (SELECT count(*) FROM loadgate.idempotency_keys), (SELECT count(*) FROM loadgate.audit_events \
                     WHERE action = 'arrival_received')],
    'messages', (SELECT count(*) FROM loadgate.outbox),
    'record', array(SELECT hashtextextended(t::text, 0) FROM loadgate.arrivals t UNION ALL SELECT \
                     hashtextextended(t::text, 0) FROM loadgate.blob_chunks t
                    UNION ALL SELECT hashtextextended((load_id, source_line, vendor_id, amount, description)::text, 0) \
                     FROM loadgate_rows.vendor_settlement
                    UNION ALL SELECT hashtextextended(hash, 0) FROM loadgate.audit_events ORDER BY 1),
    'events', array(SELECT jsonb_build_array(hash, body) FROM loadgate.audit_events WHERE seq > $1 ORDER BY seq),
    'totals', (SELECT coalesce(jsonb_object_agg(upper(vendor) || business_date || currency, (amount_total * \
                     1000)::bigint), '{}') FROM reporting.daily_totals))";

/// What reports show, as one query sees it.
pub async fn reported(gate: &Gate) -> Vec<String> {
    let rows = r#"SELECT concat_ws('|', description, invoice_number, amount, currency_code) COLLATE "C" FROM reporting.vendor_settlement ORDER BY 1"#;
    sqlx::query_scalar(rows).fetch_all(gate.pool()).await.unwrap()
}

pub fn report_of(oracle: &Oracle, counted: &[usize]) -> Vec<String> {
    let lines = counted.iter().flat_map(|&load| &oracle.loads[load].lines);
    let row = |line: &super::lines::Line| {
        [
            Some(line.description.clone()),
            line.key.clone(),
            Some(canonical(line.thousandths)),
            Some(line.currency.to_owned()),
        ]
    };
    let mut rows: Vec<String> =
        lines.map(|line| row(line).into_iter().flatten().collect::<Vec<_>>().join("|")).collect();
    rows.sort();
    rows
}

#[derive(Default)]
pub struct Auditor {
    pub load_ids: Vec<i64>,
    pub review_ids: Vec<i64>,
    record: Vec<i64>,
    hashes: Vec<String>,
    replayed: BTreeMap<i64, String>,
}

impl Auditor {
    pub async fn check(&mut self, gate: &Gate, oracle: &Oracle, arrivals: usize) {
        let state: Value =
            sqlx::query_scalar(STATE).bind(self.hashes.len() as i64).fetch_one(gate.pool()).await.unwrap();
        let numbers = |name: &str| serde_json::from_value::<Vec<i64>>(state[name].clone()).unwrap();
        (self.load_ids, self.review_ids) = (numbers("load_ids"), numbers("review_ids"));

        let loads = oracle.loads.iter().map(|load| {
            json!([
                load.status,
                load.reason,
                load.is_addition,
                (load.status != "QUARANTINED").then(|| fingerprint(load))
            ])
        });
        assert_eq!(self.load_ids.len(), oracle.loads.len());
        for (place, load) in loads.enumerate() {
            assert_eq!(state["loads"][place], load, "load {place} of the manifest, and 5: its fingerprints");
        }
        assert_eq!(
            state["reviews"],
            Value::from_iter(oracle.reviews.iter().map(|review| json!([review.is_open, review.version]))),
            "the reviews"
        );
        assert_eq!(
            (&state["doubled"], reported(gate).await),
            (&json!(0), report_of(oracle, &oracle.counted())),
            "1: nothing counts twice"
        );
        assert_eq!(
            (numbers("together"), &state["messages"]),
            (vec![arrivals as i64; 4], &json!(oracle.history.len())),
            "2: all or nothing"
        );

        let record = numbers("record");
        assert!(self.record.iter().all(|entry| record.binary_search(entry).is_ok()), "4: the record only grows");
        self.record = record;

        for (hash, body) in serde_json::from_value::<Vec<(String, String)>>(state["events"].clone()).unwrap() {
            assert_eq!(
                hash,
                hex::encode(Sha256::digest(self.hashes.last().cloned().unwrap_or("0".repeat(64)) + &body)),
                "5: the chain"
            );
            let body: Value = serde_json::from_str(&body).unwrap();
            self.replayed.extend(body["load_id"].as_i64().zip(body["after"]["status"].as_str().map(str::to_owned)));
            self.hashes.push(hash);
        }
        assert!(
            self.replayed.values().eq(oracle.loads.iter().map(|load| load.status)),
            "5: the trail gives the manifest"
        );

        let mut totals: BTreeMap<String, i64> = BTreeMap::new();
        for load in oracle.counted().into_iter().map(|load| &oracle.loads[load]) {
            for line in &load.lines {
                *totals
                    .entry(format!("V{}2026-05-0{}{}", load.slot.vendor, load.slot.day, line.currency))
                    .or_default() += line.thousandths;
            }
        }
        assert_eq!(state["totals"], json!(totals), "6: money is exact, by currency");
    }
}
