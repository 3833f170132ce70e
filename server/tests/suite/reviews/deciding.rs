use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

#[test]
fn a_correction_and_its_retry_wait_until_a_second_person_approves() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        assert_eq!(gate.send(CORRECTION).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
        assert_eq!(gate.send(CORRECTION).await, "202 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.sql("SELECT open_reviews FROM reporting.daily_totals").await, "1");

        let review = gate.reviewer.get("/reviews/1").await.json;
        let total = json!({"USD": "4000.00"});
        let diff = json!({"added": 0, "removed": 0, "changed": 2, "unchanged": 1, "unlisted": 0, "movement": {"USD": "100.00"}, "shape": "SAME_TOTAL",
            "summary": "The total is the same, with other lines: 2 rows changed in amount.", "before": total, "after": total, "net": {"USD": "0.00"}});
        assert_eq!((&review["version"], &review["makers"], &review["diff"]), (&json!(1), &json!(["pipeline"]), &diff));

        let approved = gate.reviewer.post("/reviews/1/approve", json!({"version": 1})).await.json;
        assert_eq!((&approved["state"], &approved["diff"]), (&json!("APPROVED"), &diff));
        assert_eq!(
            gate.sql("SELECT amount FROM reporting.vendor_settlement ORDER BY source_line").await,
            "1200.00\n790.00\n2010.00"
        );
        assert_eq!(
            gate.sql("SELECT status, superseded_by FROM reporting.manifest ORDER BY load_id").await,
            "SUPERSEDED|2\nACCEPTED|\nDUPLICATE_RETRY|"
        );
        assert_eq!(gate.pipeline.get("/arrivals/1").await.json["counts"], false);
        assert_eq!(gate.pipeline.get("/arrivals/3").await.json["counts"], true);
        assert_eq!(gate.send(SETTLEMENT).await, "202 CORRECTION_PENDING/REVERTS");
    });
}

#[test]
fn no_maker_approves_not_even_an_admin_but_they_may_reject() {
    with_feed(KEYLESS, async |gate| {
        let admin = gate.user("admin", Role::Admin).await;
        gate.send(SETTLEMENT).await;
        let review = admin.send(CORRECTION).await.review_id();
        admin.decide(review, "replacement").await.assert_refused(403, "a second person must approve");
        assert_eq!(
            gate.sql("SELECT count(*) FROM loadgate.audit_events WHERE body LIKE '%approval_refused%'").await,
            "1"
        );
        admin.post("/reviews/1/reject", json!({"version": 1, "comment": " "})).await.assert_refused(422, "Say why");
        assert_eq!(admin.decide(review, "reject").await.json["state"], "REJECTED");
        assert_eq!(gate.send(CORRECTION).await, "422 DUPLICATE_RETRY/REJECTED_BEFORE");
        gate.reviewer.decide(review, "replacement").await.assert_refused(409, "already rejected");
    });
}

#[test]
fn other_content_moves_a_version_once_so_that_retries_cannot_starve_it() {
    with_feed(KEYLESS, async |gate| {
        let version = async || gate.reviewer.get("/reviews/1").await.json["version"].as_i64().unwrap();
        gate.send(day("2026-05-30", &["1.00"])).await;
        gate.send(day("2026-05-30", &["2.00"])).await;
        for _ in 0..3 {
            gate.send(day("2026-05-30", &["2.00"])).await;
            gate.send(day("2026-05-30", &["3.00"])).await;
        }
        assert_eq!(version().await, 2);
        gate.reviewer.post("/reviews/1/approve", json!({"version": 1})).await.assert_refused(409, "version 1, now 2");
        gate.reviewer.post("/reviews/1/approve", json!({})).await.assert_refused(422, "must name the `version`");
        gate.reviewer.decide(2, "addition").await;
        assert_eq!(version().await, 3);
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["diff"]["net"], json!({"USD": "-2.00"}));
    });
}

#[test]
fn an_addition_counts_beside_the_rest_and_the_two_together_are_a_retry() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-30", &[("A", "1.00")])).await;
        let overlapping =
            gate.pipeline.send(keyed_day("2026-05-30", &[("A", "1.00"), ("C", "4.00")])).await.review_id();
        gate.reviewer.decide(overlapping, "addition").await.assert_refused(409, "share a key");
        gate.send_and("addition", keyed_day("2026-05-30", &[("B", "2.00")])).await;
        assert_eq!(gate.counted_total().await, "3.00");
        assert_eq!(
            gate.send(keyed_day("2026-05-30", &[("B", "2.00"), ("A", "1.00")])).await,
            "201 DUPLICATE_RETRY/SAME_CONTENT"
        );
        gate.reviewer.decide(overlapping, "replacement").await;
        assert_eq!(gate.counted_total().await, "5.00");
    });
}

#[test]
fn the_same_amounts_under_other_keys_are_a_correction() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-30", &[("A", "1.00")])).await;
        assert_eq!(
            gate.send(keyed_day("2026-05-30", &[("B", "1.00")])).await,
            "202 CORRECTION_PENDING/CONTENT_DIFFERS"
        );
    });
}
