use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

#[test]
fn a_quarantined_arrival_goes_through_the_table_afresh() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["4.000"])).await;
        gate.reviewer.post("/arrivals/1/reopen", json!({})).await.assert_refused(422, "Say why");
        gate.reviewer.run("reopen 1 --comment early").await.assert(3, "BAD_VALUE");
        gate.apply(&with_file(KEYLESS, "decimal_mark = \",\"")).await;
        gate.reviewer.run("reopen 1 --comment mended").await.assert(0, "ACCEPTED");
        assert_eq!(gate.counted_total().await, "4000.00");
        assert_eq!(gate.reviewer.get("/arrivals/1").await.json["reopenings"][1]["earlier_loads"], json!([2]));
        assert_eq!(gate.reviewer.get("/arrivals?status=QUARANTINED").await.json["items"], json!([]));
    });
}

#[test]
fn a_counted_one_waits_for_a_third_person_and_then_leaves_its_old_slot() {
    let dated = |format: &str| KEYLESS.replace(r#"role = "date""#, &format!(r#"role = "date", format = "{format}""#));
    with_feed(&dated("%m/%d/%Y"), async |gate| {
        gate.send(day("03/04/2026", &["1.00"])).await;
        gate.apply(&dated("%Y-%m-%d")).await;
        gate.engineer
            .post("/arrivals/1/reopen", json!({"comment": "x"}))
            .await
            .assert_refused(422, "would be quarantined, so nothing was changed");
        gate.apply(&dated("%d/%m/%Y")).await;
        let reopened = gate.engineer.post("/arrivals/1/reopen", json!({"comment": "day first"})).await;
        assert_eq!(reopened.outcome(), "200 CORRECTION_PENDING/REOPENED");
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["makers"], json!(["engineer", "pipeline"]));
        gate.engineer.decide(1, "replacement").await.assert_refused(403, "second person");
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(
            gate.sql("SELECT status, superseded_by FROM reporting.manifest ORDER BY load_id").await,
            "SUPERSEDED|2\nACCEPTED|"
        );
        assert_eq!(
            gate.sql("SELECT settlement_date, amount FROM reporting.vendor_settlement").await,
            "2026-04-03|1.00"
        );
    });
}

#[test]
fn a_rejected_or_pending_one_gets_a_new_review() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send_and("reject", CORRECTION).await;
        for _ in 0..2 {
            gate.engineer.run("reopen 2 --comment again").await.assert(4, "REOPENED");
        }
        assert_eq!(gate.sql("SELECT state FROM loadgate.reviews ORDER BY id").await, "REJECTED\nREJECTED\nOPEN");
        assert_eq!(gate.send(CORRECTION).await, "202 DUPLICATE_RETRY/SAME_CONTENT");
    });
}

#[test]
fn a_reopened_retry_cannot_be_added_to_its_own_original() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(RETRY).await;
        gate.engineer.post("/arrivals/1/reopen", json!({"comment": "itself"})).await;
        gate.reviewer.decide(1, "addition").await.assert_refused(409, "already count");
        gate.engineer.post("/arrivals/2/reopen", json!({"comment": "a real second settlement"})).await;
        gate.reviewer.decide(2, "addition").await.assert_refused(409, "already count");
        assert_eq!(gate.counted_total().await, "4000.00");
    });
}

#[test]
fn the_same_bytes_read_with_another_sign_are_no_addition() {
    let signed = KEYLESS.replace(r#""amount" }"#, r#""amount", sign = { from = "description", is = ["item 1"] } }"#);
    with_feed(KEYLESS, async |gate| {
        let file = day("2026-05-30", &["10.00", "1.00"]);
        gate.send(&file).await;
        gate.apply(&signed).await;
        gate.send(&file).await;
        gate.reviewer.decide(1, "addition").await.assert_refused(409, "already count");
        gate.reviewer.decide(1, "replacement").await;
        gate.engineer.post("/arrivals/1/reopen", json!({"comment": "the one that was replaced"})).await;
        gate.reviewer.decide(2, "addition").await.assert_refused(409, "already count");
        assert_eq!(gate.counted_total().await, "9.00");
    });
}
