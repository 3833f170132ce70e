//! The figures of one day, and the quarantines that want attention.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;

use crate::harness::{Answer, Gate, with_feed};

/// For each vendor: what counts, the change if approved, quarantined files, and what was kept from counting twice.
async fn figures(gate: &Gate, date: &str) -> Vec<String> {
    let reader = gate.service.actor_by_token(&gate.reviewer.token).await.unwrap();
    let day = gate.service.day(&reader, date.parse().unwrap(), None, 0..50).await.unwrap();
    day.lines
        .iter()
        .map(|line| {
            format!(
                "{}: {} | {} | {} | {}",
                line.vendor, line.counted, line.pending, line.quarantined_files, line.retried
            )
        })
        .collect()
}

#[test]
fn rival_corrections_do_not_add_up_and_a_withdrawal_takes_away() {
    with_feed(KEYLESS, async |gate| {
        for amount in ["10.00", "10.00", "10.00", "11.00", "13.00"] {
            gate.send(day("2026-05-30", &[amount])).await;
        }
        gate.pipeline.send_with("execution_date=2026-05-30", day("2026-05-29", &["1.00"])).await;
        gate.send(SETTLEMENT).await;
        gate.reviewer.run("withdraw 7 --comment x").await.assert(0, "WITHDRAWAL");
        assert_eq!(
            figures(gate, "2026-05-30").await,
            ["V1: 10.00 USD | 3.00 USD | 1 | 20.00 USD", "VND-4182: 4000.00 USD | -4000.00 USD | 0 | 0.00"]
        );
    });
}

#[test]
fn a_retry_is_kept_from_counting_twice_only_once_its_original_has_counted() {
    with_feed(KEYLESS, async |gate| {
        for amount in ["10.00", "11.00", "11.00"] {
            gate.send(day("2026-05-30", &[amount])).await;
        }
        assert_eq!(figures(gate, "2026-05-30").await, ["V1: 10.00 USD | 1.00 USD | 0 | 0.00"]);
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(figures(gate, "2026-05-30").await, ["V1: 11.00 USD | 0.00 | 0 | 11.00 USD"]);
    });
}

#[test]
fn a_batchs_correction_of_another_date_shows_on_both_days() {
    let feed = KEYLESS.replace("{ name = \"description\" }", "{ name = \"batch\", role = \"batch\", value = \"7\" }");
    with_feed(&with_delivery(&feed, r#"slot = ["vendor", "batch"]"#), async |gate| {
        gate.send(day("2026-05-29", &["1.00"])).await;
        gate.send(day("2026-05-30", &["1.00", "3.00"])).await;
        assert_eq!(figures(gate, "2026-05-29").await, ["V1: 1.00 USD | -1.00 USD | 0 | 0.00"]);
        assert_eq!(figures(gate, "2026-05-30").await, ["V1: 0.00 | 4.00 USD | 0 | 0.00"]);
    });
}

#[test]
fn the_verdict_is_good_only_when_nothing_is_missing_open_or_unacknowledged() {
    with_feed(KEYLESS, async |gate| {
        gate.user("auditor", Role::Auditor).await;
        let cookie = gate.sign_in("auditor").await;
        let says = async |date: &str, words: &str| {
            assert!(Answer::to(gate.page(&format!("/?date={date}"), &cookie)).await.text.contains(words), "{words}")
        };
        gate.send(SETTLEMENT).await;
        says("2026-05-30", "You can rely on").await;
        says("2026-05-31", "is not complete").await;

        for _ in 0..3 {
            gate.pipeline.send_with("filename=file.csv&execution_date=2026-05-30", "what is this\n").await;
        }
        says("2026-05-30", "not in reports: 3 files of this day").await;
        gate.reviewer
            .run("quarantine list")
            .await
            .assert(0, "Arrival 4: file.csv in vendor_settlement, 3 times, MISSING_COLUMN");
        gate.reviewer.run("quarantine acknowledge 3 --comment junk").await.assert(0, "Acknowledged 2 arrivals");
        gate.reviewer.run("quarantine acknowledge 3 --comment junk").await.assert(1, "acknowledged already");
        gate.reviewer.run("quarantine acknowledge 4 --comment junk").await.assert(0, "Acknowledged 1 arrival");
        says("2026-05-30", "You can rely on").await;

        gate.send("what is that\n").await;
        says(
            &chrono::Utc::now().date_naive().pred_opt().unwrap().to_string(),
            "perhaps of this day: 1 unreadable file",
        )
        .await;
        says("2026-05-30", "You can rely on").await;

        gate.send(CORRECTION).await;
        says("2026-05-30", "may still change").await;
    });
}
