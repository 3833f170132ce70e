//! Left-out lines, adjustments, and acts on many reviews, files or quarantines at once.

use loadgate_core::Role;
use loadgate_fixtures::files::*;
use serde_json::{Value, json};

use crate::harness::{Answer, Gate, tampering_with, with_feed};

fn without(lines: &[i32]) -> Value {
    json!({"without_lines": lines, "comment": "It was paid on the 4th"})
}

async fn adjust(gate: &Gate, amount: &str) -> Answer {
    let row = json!({"vendor_id": "V1", "settlement_date": "2026-05-04", "amount": amount, "currency_code": "USD"});
    gate.engineer.post("/feeds/vendor_settlement/adjustments", json!({"rows": [row], "comment": "A bank fee"})).await
}

#[test]
fn a_repeated_row_is_left_out_and_stays_out_of_the_vendors_next_files() {
    with_feed(&keyed(), async |gate| {
        gate.send(in_may(&[(4, "A", "10.00")])).await;
        let file = |last: &str| in_may(&[(5, "B", "20.00"), (5, "A", "10.00"), (5, "C", last)]);
        let review = gate.pipeline.send(file("40.00")).await.review_id();
        gate.reviewer.approve(review, without(&[9])).await.assert_refused(422, "9");
        gate.reviewer.approve(review, json!({"without_lines": [3]})).await.assert_refused(422, "why");
        assert_eq!(gate.reviewer.approve(review, without(&[3])).await.json["state"], "APPROVED");
        assert_eq!(gate.counted_total().await, "70.00");
        assert_eq!(
            gate.sql("SELECT reason FROM reporting.manifest WHERE status = 'ACCEPTED' ORDER BY load_id").await,
            "FIRST_VALID\nCARRIED"
        );
        gate.reviewer.run("find A").await.assert(0, "Left out by a reviewer");

        assert!(gate.send(file("40.00")).await.contains("DUPLICATE_RETRY"));
        assert_eq!(gate.check("2026-05-05", "--strict").await, 0);
        gate.send_and("replacement", file("45.00")).await;
        assert_eq!(gate.counted_total().await, "75.00");
    });
}

#[test]
fn two_approvers_must_leave_out_the_same_lines() {
    with_feed(&(KEYLESS.to_owned() + "\n[review]\ntwo_approvers_above = '1'"), async |gate| {
        let second = gate.user("second", Role::Reviewer).await;
        gate.send(day("2026-05-04", &["10.00"])).await;
        gate.send(day("2026-05-04", &["10.00", "20.00", "40.00"])).await;
        assert_eq!(gate.reviewer.approve(1, without(&[3])).await.json["state"], "OPEN");
        for (name, other) in [("third", without(&[4])), ("fourth", json!({}))] {
            assert_eq!(gate.user(name, Role::Reviewer).await.approve(1, other).await.json["state"], "OPEN");
        }
        assert_eq!(second.approve(1, without(&[3])).await.json["state"], "APPROVED");
        assert_eq!(gate.counted_total().await, "50.00");
    });
}

#[test]
fn lines_of_a_counted_load_go_by_a_proposal_and_verify_knows_what_is_left() {
    tampering_with(KEYLESS, async |gate| {
        let file = day("2026-05-04", &["10.00", "20.00", "40.00"]);
        gate.send(&file).await;
        gate.engineer.run("withdraw 1 --lines 3 --comment wrong").await.assert(0, "net -20.00");
        assert_eq!(gate.counted_total().await, "70.00");
        assert_eq!(gate.reviewer.approve(1, json!({})).await.json["state"], "APPROVED");
        assert!(gate.send(&file).await.contains("DUPLICATE_RETRY"));
        assert_eq!(gate.counted_total().await, "50.00");
        gate.admin("verify", "").await.assert(0, "all agrees");
        gate.tamper("UPDATE loadgate.loads SET left_out_lines = '[[0, 4]]' WHERE reason = 'CARRIED'").await;
        assert_ne!(gate.admin("verify", "").await.exit, 0);
    });
}

#[test]
fn an_adjustment_needs_a_second_person_and_outlives_a_correction_unless_it_is_withdrawn_too() {
    with_feed(KEYLESS, async |gate| {
        adjust(gate, "lots").await.assert_refused(422, "amount");
        let review = adjust(gate, "-2.50").await.json["review_id"].as_i64().unwrap();
        assert_eq!(gate.engineer.approve(review, json!({})).await.status, 403);
        assert_eq!(gate.reviewer.approve(review, json!({})).await.json["state"], "APPROVED");
        assert_ne!(gate.check("2026-05-04", "").await, 0, "an adjustment fills no delivery");

        gate.send_and("replacement", day("2026-05-04", &["10.00"])).await;
        gate.send_and("replacement", day("2026-05-04", &["12.00"])).await;
        assert_eq!(gate.counted_total().await, "9.50");
        assert_eq!(gate.sql("SELECT adjusted_total FROM reporting.daily_totals").await, "-2.50");
        let totals = gate.reviewer.get("/totals?from=2026-05-01&to=2026-05-31").await.json;
        assert_eq!((&totals["items"][0]["amount"], &totals["items"][0]["adjusted"]), (&json!("9.50"), &json!("-2.50")));

        let review = gate.pipeline.send(day("2026-05-04", &["9.50"])).await.review_id();
        gate.assert_page(&format!("/reviews/{review}"), "djustment").await;
        gate.reviewer.approve(review, json!({"withdraw_adjustments": true})).await;
        assert_eq!(gate.sql("SELECT amount FROM reporting.vendor_settlement").await, "9.50");
    });
}

#[test]
fn each_of_several_reviews_keeps_its_own_version_and_event() {
    with_feed(KEYLESS, async |gate| {
        for (date, amount) in [("2026-05-04", "11.00"), ("2026-05-05", "500.00"), ("2026-05-06", "13.00")] {
            gate.send(day(date, &["10.00"])).await;
            gate.send(day(date, &[amount])).await;
        }
        let large = gate.reviewer.get("/reviews?state=OPEN&min_change=100&vendor=V1").await.json;
        assert_eq!((large["items"].as_array().unwrap().len(), &large["items"][0]["id"]), (1, &json!(2)));
        gate.reviewer.run("review several 1:1 2:7 3:1 --approve").await.assert(1, "Review 3: APPROVED");
        assert_eq!(gate.counted_total().await, "34.00");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.audit_events WHERE action = 'review_approved'").await, "2");
    });
}

#[test]
fn a_mended_feed_reads_a_range_again_in_one_review_without_the_files_that_do_not_change() {
    let signed = |words: &str| {
        KEYLESS.replace(r#""amount" }"#, &format!(r#""amount", sign = {{ from = "description", {words} }} }}"#))
    };
    with_feed(&signed("is = ['refund'], otherwise = ['sale', 'chargeback']"), async |gate| {
        for (date, amount, kind) in
            [("2026-05-04", "1.00", "chargeback"), ("2026-05-05", "2.00", "sale"), ("2026-05-06", "4.00", "chargeback")]
        {
            gate.send(lines(&[(date, amount, kind)])).await;
        }
        assert_eq!(gate.counted_total().await, "7.00");
        gate.apply(&signed("is = ['refund', 'chargeback'], otherwise = ['sale']")).await;
        gate.assert_page("/feeds/vendor_settlement/reread", "As it would be").await;
        let ran =
            gate.engineer.run("feed reread vendor_settlement --from 2026-05-01 --to 2026-05-31 --comment signs").await;
        ran.assert(4, "net -10.00");
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["loads"].as_array().unwrap().len(), 2);
        assert_eq!(gate.reviewer.approve(1, json!({})).await.json["state"], "APPROVED");
        assert_eq!(gate.counted_total().await, "-3.00");
        let again =
            gate.engineer.run("feed reread vendor_settlement --from 2026-05-01 --to 2026-05-31 --dry-run").await;
        again.assert(0, "No file would be read differently");
    });
}

#[test]
fn only_the_quarantines_that_a_clean_resend_has_settled_end() {
    with_feed(KEYLESS, async |gate| {
        for date in ["2026-05-04", "2026-05-05", "2026-05-06"] {
            gate.send(day(date, &["10.00", "n/a"])).await;
        }
        for date in ["2026-05-04", "2026-05-05"] {
            gate.send(day(date, &["10.00", "5.00"])).await;
        }
        assert_eq!(gate.open_on("05-04", "05-05").await, "");
        gate.assert_page("/arrivals/1", "A later file has settled it").await;
        gate.reviewer.run("quarantine list").await.assert(0, "Arrival 3");
        assert_eq!(gate.items("kind=QUARANTINE").await.len(), 1);
    });
}
