//! One question makes one review, and no review closes unseen.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;
use crate::open::reliance::{pack_summary, strict};

#[test]
fn one_corrected_row_makes_one_review_however_many_files_follow() {
    let keys: Vec<String> = (0..13).map(|hour| format!("H{hour}")).collect();
    let amounts: Vec<String> = (0..13).map(|hour| format!("{}.00", 100 + hour)).collect();
    for feed in keyed_patterns().into_iter().chain([growing()]) {
        for day in [1, 2].into_iter().filter(|day| *day == 1 || feed.contains("pattern")) {
            with_feed(&feed, async |gate| {
                gate.send(in_may(&[(1, "A", "10.00"), (1, "B", "5.00")])).await;
                let mut rows = vec![(1, "A", "11.00"), (1, "B", "5.00")];
                for (key, amount) in keys.iter().zip(&amounts) {
                    rows.push((day, key, amount));
                    assert_eq!(gate.pipeline.send(in_may(&rows)).await.status, 202);
                }
                assert_eq!(gate.sql("SELECT count(*) FROM loadgate.reviews").await, "1", "{feed}");
                assert_eq!(gate.reviewer.approve(1, json!({})).await.status, 200);
                assert_eq!(gate.counted_total().await, "1394.00", "{feed}");
                assert_eq!(gate.pipeline.get("/arrivals/14").await.json["counts"], true, "{feed}");
                assert!(pack_summary(gate, "2026-05-01", "2026-05-02").await.contains("It reconciles"));
            });
        }
    }
}

#[test]
fn a_cancelled_order_holds_no_later_day() {
    for feed in [split(), growing(), growing_by_key()] {
        with_feed(&feed, async |gate| {
            gate.send(in_may(&[(1, "A", "10.00"), (1, "B", "26.27")])).await;
            let days = [(1, "A", "10.00"), (2, "C", "200.00"), (3, "D", "300.00"), (4, "E", "400.00")];
            for last in 2..=4 {
                gate.send(in_may(&days[..last])).await;
            }
            assert_eq!((gate.counted_total().await.as_str(), gate.open_reviews().await), ("736.27", vec![1]));
            gate.assert_page("/reviews/1", "also lets in the file's new rows for 2 May 2026").await;
            assert_eq!(gate.reviewer.approve(1, json!({})).await.json["diff"]["net"], json!({"USD": "173.73"}));
        });
    }
}

#[test]
fn rejecting_a_typing_error_does_not_lose_what_rested_on_it() {
    let other_day = (2, "B", "50.00");
    for feed in keyed_patterns().into_iter().chain([growing()]) {
        for fifty in [(1, "B", "50.00"), other_day] {
            with_feed(&feed, async |gate| {
                gate.send(in_may(&[(1, "A", "100.00")])).await;
                gate.send(in_may(&[(1, "A", "1000.00"), fifty])).await;
                gate.send(in_may(&[(1, "A", "100.00"), fifty])).await;
                gate.reviewer.decide(1, "reject").await;
                for review in gate.open_reviews().await {
                    assert_eq!(gate.pipeline.get("/arrivals/3").await.json["standing"], "AWAITING_REVIEW", "{feed}");
                    assert_eq!(gate.reviewer.approve(review, json!({})).await.status, 200);
                }
                assert_eq!(gate.counted_total().await, "150.00", "{fifty:?} {feed}");
                assert_eq!(gate.pipeline.get("/arrivals/3").await.json["counts"], true, "{feed}");
                assert!(pack_summary(gate, "2026-05-01", "2026-05-02").await.contains("It reconciles"));
            });
        }
    }
}

#[test]
fn a_file_that_takes_a_reviews_place_brings_its_sender_and_lapses_first_approvals() {
    with_feed(&(growing() + "[review]\ntwo_approvers_above = '1'"), async |gate| {
        gate.send(in_may(&[(1, "", "10.00")])).await;
        gate.send(in_may(&[(1, "", "20.00")])).await;
        gate.reviewer.approve(1, json!({})).await;
        gate.engineer.send(in_may(&[(1, "", "20.00"), (1, "", "5.00")])).await;
        let review = gate.reviewer.get("/reviews/1").await.json;
        assert_eq!((&review["approvals"], &review["makers"]), (&json!([]), &json!(["engineer", "pipeline"])));
        assert_eq!(gate.send(in_may(&[(1, "", "20.00")])).await, "202 DUPLICATE_RETRY/SAME_CONTENT");
        gate.assert_page("/arrivals/2", "waits in its place").await;
        assert_eq!(gate.open_reviews().await, [1]);
    });
}

#[test]
fn an_approval_leaves_open_a_file_that_would_still_change_something() {
    with_feed(KEYLESS, async |gate| {
        gate.send(lines(&[("2026-05-01", "10.00", "fee")])).await;
        gate.send(lines(&[("2026-05-01", "60.00", "fee"), ("2026-05-01", "500.00", "evening")])).await;
        gate.send_and("replacement", lines(&[("2026-05-01", "11.00", "fee")])).await;
        assert_eq!(strict(gate, "2026-05-01").await, 4);
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["overtaken_by"]["id"], 3);
        gate.reviewer.decide(1, "addition").await;
        assert_eq!(gate.counted_total().await, "571.00");
    });
}

#[test]
fn only_an_approver_closes_a_review_as_overtaken_and_that_is_no_rejection() {
    let evening = in_may(&[(1, "A", "11.00"), (1, "B", "20.00"), (1, "C", "5000.00")]);
    for feed in keyed_patterns().into_iter().chain([growing()]).filter(|feed| !feed.contains("increments")) {
        for overtakes in [false, true] {
            with_feed(&feed, async |gate| {
                gate.send(in_may(&[(1, "A", "10.00")])).await;
                gate.send(&evening).await;
                gate.send(in_may(&[(1, "A", "11.00"), (1, "B", "20.00")])).await;
                gate.assert_page("/reviews/2", "Close review 1 as overtaken").await;
                gate.reviewer.approve(2, json!({"overtakes": [7]})).await.assert_refused(409, "Review 7");
                let option = if overtakes { "--overtakes 1" } else { "" };
                gate.reviewer.run(&format!("review approve 2 --version 1 {option}")).await.assert(0, "APPROVED");
                assert_eq!(gate.open_reviews().await.is_empty(), overtakes);
                if overtakes {
                    for page in ["/reviews/1", "/arrivals/2", "/search?q=5000.00"] {
                        let words = gate.words_of(page).await.to_lowercase();
                        assert!(words.contains("overtaken") && !words.contains("reject"), "{words}");
                    }
                    assert_eq!(
                        gate.sql("SELECT count(*) FROM loadgate.audit_events WHERE action ~ 'reject'").await,
                        "0"
                    );
                    assert!(pack_summary(gate, "2026-05-01", "2026-05-01").await.contains("Overtaken"));
                    assert_ne!(gate.pipeline.send(&evening).await.status, 422);
                }
                for review in gate.open_reviews().await {
                    gate.reviewer.approve(review, json!({})).await;
                }
                assert_eq!(gate.counted_total().await, "5031.00", "{feed}");
            });
        }
    }
}

#[test]
fn a_review_that_would_change_nothing_closes_by_itself() {
    with_feed(&split(), async |gate| {
        gate.send(in_may(&[(1, "", "10.00")])).await;
        gate.send(in_may(&[(1, "", "11.00"), (1, "", "7.00")])).await;
        gate.send(in_may(&[(1, "", "11.00")])).await;
        gate.reviewer.approve(1, json!({"without_lines": [3], "comment": "twice"})).await;
        assert_eq!(gate.reviewer.get("/reviews/2").await.json["state"], "LAPSED");
    });
}

#[test]
fn of_several_reviews_of_one_day_none_is_approved_together() {
    with_feed(KEYLESS, async |gate| {
        for amount in ["10.00", "11.00", "12.00"] {
            gate.send(day("2026-05-01", &[amount])).await;
        }
        gate.assert_page("/reviews/several", "arrived later with other rows").await;
        gate.reviewer.run("review several 1:2 2:1 --approve").await.assert(1, "Decide the latest, review 2");
        assert_eq!(gate.counted_total().await, "10.00");
    });
}
