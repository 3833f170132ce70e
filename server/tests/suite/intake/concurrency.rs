use futures_util::future::join_all;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::{eventually, with_feed};

#[test]
fn of_48_simultaneous_copies_one_is_accepted() {
    with_feed(KEYLESS, async |gate| {
        let answers =
            join_all((0..48).map(|copy| gate.pipeline.send(SETTLEMENT.to_owned() + &"\n".repeat(copy % 3)))).await;
        assert!(answers.iter().all(|answer| answer.status == 201));
        assert_eq!(
            gate.sql("SELECT status, count(*) FROM reporting.manifest GROUP BY 1 ORDER BY 1").await,
            "ACCEPTED|1\nDUPLICATE_RETRY|47"
        );
        assert_eq!(gate.counted_total().await, "4000.00");
    });
}

#[test]
fn of_eight_rival_corrections_approved_at_once_one_wins() {
    with_feed(KEYLESS, async |gate| {
        for amount in 0..=8 {
            gate.send(day("2026-05-30", &[&format!("{amount}.00")])).await;
        }
        let open = gate.reviewer.get("/reviews?state=OPEN").await.json["items"].as_array().unwrap().clone();
        let approve = async |review: &serde_json::Value| {
            gate.reviewer
                .post(&format!("/reviews/{}/approve", review["id"]), json!({"version": review["version"]}))
                .await
        };
        let (won, lost): (Vec<_>, Vec<_>) =
            join_all(open.iter().map(approve)).await.into_iter().partition(|answer| answer.status == 200);
        assert_eq!((won.len(), lost.iter().filter(|answer| answer.status == 409).count()), (1, 7));
        assert_eq!(gate.counted_total().await, format!("{}.00", won[0].json["id"]));
    });
}

#[test]
fn a_reader_sees_a_slot_before_or_after_a_swap_never_both_or_neither() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["0.00", "100.00"])).await;
        let swaps = async {
            for amount in 1..=15 {
                gate.send_and("replacement", day("2026-05-30", &[&amount.to_string(), &(100 - amount).to_string()]))
                    .await;
            }
        };
        let reads = async {
            loop {
                assert_eq!(gate.counted_total().await, "100.00");
            }
        };
        tokio::select! {
            () = swaps => {}
            () = reads => {}
        }
    });
}

#[test]
fn a_file_that_waits_while_its_feed_changes_is_read_under_the_new_one() {
    with_feed(KEYLESS, async |gate| {
        let mut blocker = gate.pool().begin().await.unwrap();
        sqlx::raw_sql("SELECT FROM loadgate.feeds FOR NO KEY UPDATE").execute(&mut *blocker).await.unwrap();
        let blocked =
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        let waiting =
            async |count: &str| eventually("they wait for the feed", async || gate.sql(blocked).await == count).await;
        let negated = KEYLESS
            .replace(r#"role = "amount""#, r#"role = "amount", sign = { from = "currency_code", is = ["USD"] }"#);
        let send = async {
            waiting("1").await;
            gate.send(SETTLEMENT).await
        };
        let release = async {
            waiting("2").await;
            blocker.commit().await.unwrap();
        };
        tokio::join!(gate.apply(&negated), send, release);
        assert_eq!(gate.counted_total().await, "-4000.00");
    });
}
