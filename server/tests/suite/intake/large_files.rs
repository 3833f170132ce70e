//! A large file's rows are stored before it is decided. Its outcome must be a small file's all the same.

use loadgate_core::limits::LARGE_FILE_BYTES;
use loadgate_fixtures::files::*;
use sqlx::Executor;

use crate::harness::{Gate, eventually, with_feed};

/// With room for a wide description, so that few rows make a large file.
fn large(vendor: &str, days: &[u32], keys: impl Iterator<Item = u32> + Clone) -> String {
    let filler = "x".repeat(LARGE_FILE_BYTES as usize / 100);
    let rows = days.iter().flat_map(|day| keys.clone().map(move |key| (day, key)));
    keyed_day("", &[])
        + &rows
            .map(|(day, key)| {
                format!("{vendor},2026-05-{day:02},{day}-{key},{}.{day:02},USD,{filler}{key}\n", 7 * key + 1)
            })
            .collect::<String>()
}

async fn stored_rows(gate: &Gate) -> String {
    gate.sql("SELECT count(*) FROM loadgate_rows.vendor_settlement").await
}

#[test]
fn only_what_counts_or_waits_keeps_its_rows() {
    with_feed(&with_delivery(&keyed(), "repeated_keys = 'collapse'"), async |gate| {
        let first = large("V1", &[1], 0..100);
        let other_day = large("V1", &[2], 0..100);
        gate.pipeline.send_with("dry_run=true", &first).await;
        assert_eq!(stored_rows(gate).await, "0");
        let files = [
            (first.clone(), "201 ACCEPTED", "100"),
            (first, "201 DUPLICATE", "100"),
            (large("V1", &[1], (0..100).rev()), "201 DUPLICATE", "100"),
            (other_day.clone() + "V1,2026-05-02,last,n/a,USD,x\n", "QUARANTINED", "100"),
            (large("V1", &[2, 3], 0..100), "MIXED_SLOTS", "100"),
            (large("V1", &[2], (0..100).chain(0..3)), "201 ACCEPTED", "200"),
            (other_day, "201 DUPLICATE", "200"),
            (large("V1", &[1], 0..101), "CORRECTION_PENDING", "301"),
        ];
        for (file, outcome, rows) in files {
            let got = gate.send(file).await;
            assert!(got.contains(outcome), "{got} is not {outcome}");
            assert_eq!(stored_rows(gate).await, rows, "after {got}");
        }
        assert_eq!(gate.reviewer.decide(1, "replacement").await.status, 200);
        assert_eq!(gate.counted_total().await, "70204.01");
    });
}

#[test]
fn each_row_counts_once_under_every_pattern() {
    for pattern in ["split = true", "pattern = 'growing'", "pattern = 'increments'"] {
        with_feed(&with_delivery(&keyed(), pattern), async |gate| {
            for days in [&[1][..], &[1, 2], &[1, 2, 3], &[1, 2, 3]] {
                assert!(gate.send(large("V1", days, 0..100)).await.starts_with("201"), "{pattern}");
            }
            assert_eq!(stored_rows(gate).await, "300", "{pattern}");
            let is_grown = gate.send(large("V1", &[1, 2, 3], 0..110)).await.starts_with("201");
            assert_eq!(is_grown, pattern != "split = true");
            let counted =
                gate.sql("SELECT count(*), count(DISTINCT invoice_number) FROM reporting.vendor_settlement").await;
            assert_eq!(counted, if is_grown { "330|330" } else { "300|300" }, "{pattern}");
        });
    }
}

#[test]
fn two_that_both_found_their_slot_empty_count_once() {
    with_feed(&keyed(), async |gate| {
        let mut lock = gate.pool().begin().await.unwrap();
        lock.execute("SELECT FROM loadgate.feeds FOR NO KEY UPDATE").await.unwrap();
        let both = futures_util::future::join(
            gate.send(large("V1", &[1], 0..100)),
            gate.send(large("V1", &[1], (0..100).rev())),
        );
        let release = async {
            let waiting =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            eventually("both have stored their rows", async || gate.sql(waiting).await == "2").await;
            lock.rollback().await.unwrap();
        };
        let ((one, other), ()) = tokio::join!(both, release);
        assert_ne!(one.contains("DUPLICATE"), other.contains("DUPLICATE"), "{one}; {other}");
        assert_eq!((stored_rows(gate).await.as_str(), gate.counted_total().await.as_str()), ("100", "34751.00"));
    });
}

#[test]
fn a_file_is_decided_while_another_vendors_rows_are_on_their_way_in() {
    with_feed(&keyed(), async |gate| {
        gate.sql(
            "CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS
                 'BEGIN PERFORM pg_advisory_xact_lock_shared(4242); RETURN NEW; END';
             CREATE TRIGGER slow BEFORE INSERT ON loadgate_rows.vendor_settlement
                 FOR EACH ROW WHEN (NEW.vendor_id = 'BIG') EXECUTE FUNCTION wait_at_gate()",
        )
        .await;
        let mut barrier = gate.pool().begin().await.unwrap();
        barrier.execute("SELECT pg_advisory_xact_lock(4242)").await.unwrap();
        let meanwhile = async {
            let waiting = "SELECT count(*) FROM pg_locks WHERE objid = 4242 AND NOT granted";
            eventually("the copy is under way", async || gate.sql(waiting).await == "1").await;
            assert!(gate.send(in_may(&[(1, "a", "5.00")])).await.starts_with("201"));
            assert_eq!(gate.counted_total().await, "5.00");
            barrier.rollback().await.unwrap();
        };
        let (outcome, ()) = tokio::join!(gate.send(large("BIG", &[1], 0..100)), meanwhile);
        assert_eq!((&outcome[..3], gate.counted_total().await.as_str()), ("201", "34756.00"));
        gate.sql("DROP FUNCTION wait_at_gate CASCADE").await;
    });
}
