use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

#[test]
fn a_load_counts_until_a_second_person_approves_its_withdrawal() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.reviewer.post("/loads/1/withdraw", json!({"comment": ""})).await.assert_refused(422, "Say why");
        let proposed = gate.reviewer.post("/loads/1/withdraw", json!({"comment": "a test file"})).await;
        assert_eq!(
            (proposed.status, &proposed.json["diff"]["net"], &proposed.json["diff"]["removed"]),
            (201, &json!({"USD": "-4000.00"}), &json!(3))
        );
        gate.engineer.run("withdraw 1 --comment again").await.assert(1, "Review 1 proposes this already");
        assert_eq!(gate.sql("SELECT amount_total, open_reviews FROM reporting.daily_totals").await, "4000.00|1");
        gate.reviewer.decide(1, "replacement").await.assert_refused(403, "second person");
        gate.engineer.run("review comment 1 --comment sure?").await.assert(0, "engineer said: sure?");
        assert_eq!(gate.engineer.decide(1, "replacement").await.json["approvals"][0]["as"], "withdrawal");

        assert_eq!(gate.counted_total().await, "");
        gate.pipeline.run("check vendor_settlement --date 2026-05-30").await.assert(3, "No file has come");
        assert_eq!(gate.send(RETRY).await, "202 CORRECTION_PENDING/REVERTS");
        gate.engineer.run("withdraw 1 --comment again").await.assert(1, "Only a load that counts");
    });
}

#[test]
fn a_proposal_ends_by_rejection_or_lapses_when_its_load_is_replaced() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.reviewer.run("withdraw 1 --comment first").await.assert(0, "/reviews/1");
        gate.reviewer.decide(1, "reject").await;
        gate.reviewer.run("withdraw 1 --comment second").await.assert(0, "/reviews/2");
        gate.send_and("replacement", CORRECTION).await;
        gate.engineer.decide(2, "replacement").await.assert_refused(409, "already lapsed");
        assert_eq!(gate.counted_total().await, "4000.00");
    });
}
