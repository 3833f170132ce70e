//! Thresholds, files sent by hand, and closed periods.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

fn with_review(settings: &str) -> String {
    format!("{KEYLESS}[review]\n{settings}\n")
}

#[test]
fn above_the_threshold_two_people_must_choose_the_same() {
    with_feed(&with_review("two_approvers_above = \"100.00\""), async |gate| {
        gate.send(day("2026-05-30", &["1000.00", "2000.00"])).await;
        gate.send_and("replacement", day("2026-05-30", &["1050.00", "1950.00"])).await;
        assert_eq!(
            gate.sql("SELECT state FROM loadgate.reviews").await,
            "APPROVED",
            "exactly at the threshold, one is enough"
        );

        // The net change is nothing, but more than 100.00 moves.
        gate.send(day("2026-05-30", &["1100.01", "1899.99"])).await;
        assert_eq!(gate.reviewer.decide(2, "replacement").await.json["second_approver"], "ABOVE_THRESHOLD");
        gate.reviewer.decide(2, "replacement").await.assert_refused(409, "another person");
        assert_eq!(gate.engineer.decide(2, "addition").await.json["state"], "OPEN");
        assert_eq!(gate.sql("SELECT min(amount) FROM reporting.vendor_settlement").await, "1050.00");
        let approved = gate.user("third", Role::Reviewer).await.decide(2, "replacement").await.json;
        assert_eq!(
            (&approved["state"], gate.sql("SELECT min(amount) FROM reporting.vendor_settlement").await),
            (&json!("APPROVED"), "1100.01".into())
        );
    });
}

#[test]
fn a_first_approval_lapses_when_a_later_file_overtakes_the_review() {
    with_feed(&with_review("two_approvers_above = \"0.00\""), async |gate| {
        for amount in ["1.00", "2.00"] {
            gate.send(day("2026-05-30", &[amount])).await;
        }
        gate.reviewer.decide(1, "replacement").await;
        gate.pipeline.send_with("filename=later.csv", day("2026-05-30", &["3.00"])).await;
        let review = gate.engineer.decide(1, "replacement").await.json;
        assert_eq!((&review["state"], &review["lapsed_approvals"][0]["user"]), (&json!("OPEN"), &json!("reviewer")));
        gate.reviewer.run("review show 1").await.assert(0, "overtaken this one. \"later.csv\" arrived later");
        assert_eq!(gate.reviewer.decide(1, "replacement").await.json["state"], "APPROVED");
    });
}

#[test]
fn a_file_from_a_person_is_held_where_the_feed_says_so() {
    with_feed(&with_review("hold_manual_uploads = true"), async |gate| {
        assert_eq!(
            gate.engineer.send(day("2026-05-29", &["1.00"])).await.outcome(),
            "202 CORRECTION_PENDING/MANUAL_UPLOAD"
        );
        assert_eq!(gate.send(SETTLEMENT).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.engineer.send(RETRY).await.outcome(), "201 DUPLICATE_RETRY/SAME_CONTENT");
    });
}

#[test]
fn a_change_to_a_closed_date_takes_two_and_is_a_restatement() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        let before_the_close = gate.pipeline.send(day("2026-05-30", &["2.00"])).await.review_id();
        let close = "period close vendor_settlement --from 2026-05-01 --to 2026-05-31 --despite --comment x";
        gate.reviewer.run(close).await.assert(0, "1.00 USD at its close");
        gate.reviewer.run(close).await.assert(1, "are closed already");

        assert_eq!(gate.send(day("2026-05-31", &["4.00"])).await, "202 CORRECTION_PENDING/PERIOD_CLOSED");
        assert_eq!(gate.send(day("2026-06-01", &["8.00"])).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(day("2026-05-30", &["1.00"])).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(
            gate.reviewer.decide(before_the_close, "replacement").await.json["second_approver"],
            "PERIOD_CLOSED"
        );
        assert_eq!(gate.counted_total().await, "9.00");
        gate.engineer.decide(before_the_close, "replacement").await;
        assert_eq!(
            gate.sql("SELECT totals_at_close ->> 'USD', totals_after ->> 'USD', review_id FROM reporting.restatements")
                .await,
            "1.00|2.00|1"
        );

        gate.reviewer.run("period reopen 1 --comment late").await.assert(0, "PERIOD_REOPENING");
        gate.reviewer.decide(3, "replacement").await.assert_refused(403, "second person");
        assert_eq!(gate.engineer.decide(3, "replacement").await.json["state"], "APPROVED");
        assert_eq!(gate.reviewer.decide(2, "replacement").await.json["state"], "APPROVED");
        gate.reviewer
            .run("period list")
            .await
            .assert(0, "reopened: 1.00 USD at its close, 6.00 USD now, 1 restatement");
    });
}

#[test]
fn a_batch_is_closed_by_any_of_its_rows_also_those_that_it_would_drop() {
    let feed = KEYLESS.replace("{ name = \"description\" }", "{ name = \"batch\", role = \"batch\", value = \"7\" }");
    with_feed(&with_delivery(&feed, r#"slot = ["vendor", "batch"]"#), async |gate| {
        gate.send(day("2026-05-31", &["1.00"]) + &rows("V1", "2026-06-01", &["2.00"])).await;
        gate.reviewer.post("/feeds/vendor_settlement/periods", json!({"from": "2026-05-01", "to": "2026-05-31"})).await;
        assert_eq!(gate.pipeline.send(day("2026-06-01", &["2.00"])).await.load()["flags"], json!(["PERIOD_CLOSED"]));
        let review = gate.reviewer.get("/reviews/1").await.json;
        assert_eq!(
            (&review["second_approver"], &review["second_approver_as_addition"]),
            (&json!("PERIOD_CLOSED"), &json!(null))
        );
    });
}

#[test]
fn money_that_moves_to_another_vendor_is_movement() {
    with_feed(&with_delivery(&with_review("two_approvers_above = \"1000.00\""), "split = true"), async |gate| {
        let file =
            |vendor: &str| format!("{HEADER}V1,2026-05-30,1.00,USD,stays\n{vendor},2026-05-30,5000.00,USD,moves\n");
        gate.send(file("V1")).await;
        gate.send(file("V2")).await;
        let review = gate.reviewer.decide(1, "replacement").await.json;
        assert_eq!((&review["state"], &review["diff"]["movement"]), (&json!("OPEN"), &json!({"USD": "10000.00"})));
    });
}

#[test]
fn a_period_keeps_its_totals_in_canonical_form() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["0.0050"])).await;
        gate.send(day("2026-05-02", &["0.9950"])).await;
        let days = json!({"from": "2026-05-01", "to": "2026-05-02"});
        gate.reviewer.post("/feeds/vendor_settlement/periods", days).await;
        assert_eq!(gate.sql("SELECT totals ->> 'USD' FROM loadgate.periods").await, "1.00");
    });
}
