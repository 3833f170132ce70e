//! What is worked out ahead is shown only while it holds.

use loadgate_core::audit::verification::Extent;
use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;

use crate::harness::{Gate, tampering_with, with_feed};

async fn reported(gate: &Gate, date: &str) -> String {
    gate.sql(&format!(
        "SELECT concat_ws(' ', state, doubts, amount_total) FROM reporting.deliveries
         LEFT JOIN reporting.daily_totals USING (feed, vendor, business_date) WHERE business_date = '{date}'"
    ))
    .await
}

async fn is_kept(gate: &Gate) -> bool {
    gate.service.feeds_behind().await.unwrap().is_empty()
}

#[test]
fn a_change_or_a_deadline_shows_at_once() {
    with_feed(KEYLESS, async |gate| {
        gate.set_clock("2030-01-07 12:00Z").await;
        gate.send(day("2030-01-06", &["10.00"])).await;
        gate.keep_days().await;
        assert!(is_kept(gate).await);
        assert_eq!(reported(gate, "2030-01-06").await, "COUNTED {} 10.00");

        let review = gate.pipeline.send(day("2030-01-06", &["11.00"])).await.review_id();
        assert!(!is_kept(gate).await);
        assert_eq!(reported(gate, "2030-01-06").await, "COUNTED {REVIEW} 10.00");
        gate.keep_days().await;
        gate.reviewer.decide(review, "replacement").await;
        assert_eq!(reported(gate, "2030-01-06").await, "COUNTED {} 11.00");

        gate.keep_days().await;
        assert_eq!(reported(gate, "2030-01-07").await, "DUE {DUE}");
        gate.set_clock("2030-01-08 00:01Z").await;
        assert!(!is_kept(gate).await);
        assert_eq!(reported(gate, "2030-01-07").await, "MISSING {ABSENT}");
        gate.keep_days().await;
        assert_eq!(reported(gate, "2030-01-07").await, "MISSING {ABSENT}");
    });
}

#[test]
fn a_new_file_leaves_earlier_days_alone() {
    with_feed(KEYLESS, async |gate| {
        let earlier = "SELECT xmin FROM loadgate.kept_deliveries WHERE business_date = '2026-05-01'";
        gate.send(day("2026-05-01", &["10.00"])).await;
        gate.keep_days().await;
        let written = gate.sql(earlier).await;
        gate.send(day("2026-05-02", &["12.00"])).await;
        gate.keep_days().await;
        assert!(!written.is_empty() && gate.sql(earlier).await == written);
        assert_eq!(reported(gate, "2026-05-02").await, "COUNTED {} 12.00");
    });
}

#[test]
fn verify_finds_and_mends_what_is_kept_wrongly() {
    tampering_with(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["10.00"])).await;
        for tampering in [
            "UPDATE loadgate.kept_totals SET amount_total = 11",
            "UPDATE loadgate.kept_deliveries SET doubts = '{}'",
            "DELETE FROM loadgate.kept_items",
        ] {
            gate.keep_days().await;
            gate.sql(tampering).await;
            let result = gate.service.verify(Extent::default(), &[], &|_, _, _| ()).await.unwrap();
            assert!(result.findings.iter().any(|finding| finding.message.contains("kept for the days")), "{tampering}");
            gate.service.record_verification(&result).await.unwrap();
            assert_eq!(reported(gate, "2026-05-01").await, "COUNTED {} 10.00");
        }
    });
}

#[test]
fn a_break_after_a_day_that_ends_where_it_began_is_one_for_any_range() {
    with_feed(&bank_feed(), async |gate| {
        for (day, opening, amount) in
            [(1, 90, 10), (2, 100, 50), (2, 150, -50), (3, 150, 10), (4, 160, 10), (5, 170, 10)]
        {
            let sent =
                gate.pipeline.send(mt940(day, opening, &[(day, amount, &format!("entry {day} {amount}"))])).await;
            if sent.status == 202 {
                gate.reviewer.decide(sent.review_id(), "addition").await;
            }
            gate.keep_days().await;
        }
        let breaks = "SELECT string_agg(business_date::text, ' ') FROM reporting.balances WHERE state = 'BREAK'";
        assert_eq!(gate.sql(breaks).await, "2026-05-03");
        let in_any_range = "SELECT string_agg(DISTINCT business_date::text, ' '), count(*)
                            FROM generate_series(1, 5) since, generate_series(since, 5) through,
                                 loadgate.chain(1, '2026-04-30'::date + since, '2026-04-30'::date + through, NULL)
                            WHERE state = 'BREAK'";
        assert_eq!(gate.sql(in_any_range).await, "2026-05-03|11");
    });
}
