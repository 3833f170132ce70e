//! A row is known, whichever way it came and whatever people said of it, under every pattern.

use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;

const K1: (u32, &str, &str) = (1, "K1", "12.00");

async fn adjust(gate: &Gate, day: u32, key: &str, amount: &str) -> Answer {
    let row = json!({
        "vendor_id": "V1", "settlement_date": format!("2026-05-0{day}"), "invoice_number": key, "amount": amount,
        "currency_code": "USD",
    });
    gate.engineer.post("/feeds/vendor_settlement/adjustments", json!({"rows": [row], "comment": "It is late"})).await
}

async fn adjusted(gate: &Gate, day: u32, key: &str, amount: &str) {
    let review = adjust(gate, day, key, amount).await.json["review_id"].as_i64().unwrap();
    assert_eq!(gate.reviewer.approve(review, json!({})).await.json["state"], "APPROVED");
}

#[test]
fn a_file_waits_for_money_that_was_typed_in() {
    let cases = [
        ("the same amount", vec![(2, "F1", "700.00")], "712.00"),
        ("rows that add up to it", vec![(2, "F1", "300.00"), (2, "F2", "400.00")], "712.00"),
        ("the day's first file", vec![(2, "F1", "698.00")], "710.00"),
        ("its key on another day", vec![(3, "T1", "699.00")], "711.00"),
    ];
    for feed in keyed_patterns() {
        for (case, rows, total) in &cases {
            with_feed(&feed, async |gate| {
                gate.send(in_may(&[K1])).await;
                adjusted(gate, 2, "T1", "700.00").await;
                let held = gate.pipeline.send(in_may(rows)).await;
                assert_eq!(held.outcome(), "202 CORRECTION_PENDING/ADJUSTED", "{case}: {feed}");
                gate.assert_page("/reviews/2", "The adjustment would go on counting beside these rows").await;
                gate.reviewer.approve(2, json!({"withdraw_adjustments": true})).await;
                assert_eq!(gate.counted_total().await, *total, "{case}: {feed}");
            });
        }
    }
}

#[test]
fn later_rows_of_an_adjusted_day_wait_only_if_they_complete_its_money() {
    for feed in [growing_by_key(), increments()] {
        with_feed(&feed, async |gate| {
            gate.send(in_may(&[K1])).await;
            adjusted(gate, 1, "T1", "700.00").await;
            assert_eq!(gate.pipeline.send(in_may(&[K1, (1, "F1", "300.00")])).await.status, 201);
            let rest = gate.pipeline.send(in_may(&[K1, (1, "F1", "300.00"), (1, "F2", "400.00")])).await;
            assert_eq!(rest.load()["flags"], json!(["ADJUSTED"]));
        });
    }
}

#[test]
fn an_adjustment_that_repeats_a_counted_row_is_flagged_and_shows_its_key() {
    with_feed(&keyed(), async |gate| {
        gate.send(in_may(&[K1, (1, "K2", "5.00")])).await;
        assert_eq!(adjust(gate, 1, "TYPED-7", "12.00").await.json["loads"][0]["flags"], json!(["ADJUSTED"]));
        gate.assert_page("/reviews/1", "12.00 USD on the same day").await;
        gate.assert_page("/reviews/1", "TYPED-7").await;
        assert_eq!(adjust(gate, 1, "T2", "-1.50").await.json["loads"][0]["flags"], json!([]));
    });
}

#[test]
fn a_batch_feed_shows_the_adjustments_of_the_day_whatever_their_batch() {
    with_feed(&batched(), async |gate| {
        let row = json!({
            "vendor_id": "V1", "settlement_date": "2026-05-01", "amount": "700.00", "currency_code": "USD", "description": "guess",
        });
        gate.engineer.post("/feeds/vendor_settlement/adjustments", json!({"rows": [row], "comment": "late"})).await;
        gate.reviewer.approve(1, json!({})).await;
        gate.send(lines(&[("2026-05-01", "700.00", "payout 7")])).await;
        gate.reviewer.approve(2, json!({"withdraw_adjustments": true})).await;
        assert_eq!(gate.counted_total().await, "700.00");
    });
}

#[test]
fn a_key_that_was_kept_out_waits_when_it_comes_with_other_values() {
    let pending = in_may(&[(1, "K1", "13.00"), (1, "K2", "9000.00")]);
    let as_settled = |k1: &str| in_may(&[(1, "K1", k1)]) + "V1,2026-05-01,K2,9000.00,USD,settled\n";
    let on_the_next_day = |k1: &str| in_may(&[(1, "K1", k1), (2, "K2", "9000.00")]);
    for feed in [growing_by_key(), increments()] {
        for next in [&as_settled as &dyn Fn(&str) -> String, &on_the_next_day] {
            for (is_rejected, counted, said) in
                [(true, "12.00", "reviewer rejected"), (false, "13.00", "reviewer left out")]
            {
                with_feed(&feed, async |gate| {
                    gate.send(in_may(&[K1])).await;
                    gate.send(&pending).await;
                    match is_rejected {
                        true => gate.reviewer.decide(1, "reject").await,
                        false => gate.reviewer.approve(1, json!({"without_lines": [3], "comment": "no"})).await,
                    };
                    assert_eq!(gate.pipeline.send(next(counted)).await.status, 202, "{feed}");
                    assert_eq!(gate.counted_total().await, counted);
                    gate.assert_page("/reviews/2", &format!("{said} such a row, because: “no”")).await;
                });
            }
        }
    }
}

#[test]
fn a_key_that_comes_days_later_with_another_amount_takes_its_old_row_out() {
    for feed in [growing_by_key(), increments()] {
        with_feed(&feed, async |gate| {
            gate.send(in_may(&[K1, (1, "K2", "50.00")])).await;
            assert_eq!(gate.send(in_may(&[(3, "K2", "55.00")])).await, "202 CORRECTION_PENDING/ROWS_CHANGED");
            assert_eq!(gate.sql("SELECT open_reviews FROM reporting.daily_totals").await, "1");
            assert_eq!(gate.reviewer.approve(1, json!({})).await.json["diff"]["net"], json!({"USD": "5.00"}));
            assert_eq!(gate.counted_total().await, "67.00");
        });
    }
}

#[test]
fn a_month_to_date_is_never_added() {
    for feed in [split(), growing()] {
        for second_day in [vec![(2, "", "20.00"), (2, "", "300.00")], vec![(2, "", "20.00"), (2, "", "301.00")]] {
            with_feed(&feed, async |gate| {
                gate.send(in_may(&[K1, (2, "", "20.00"), (2, "", "300.00"), (9, "", "1.00")])).await;
                gate.send(in_may(&[&[K1][..], &second_day, &[(2, "", "4000.00"), (9, "", "1.00")]].concat())).await;
                gate.reviewer.decide(1, "addition").await.assert_refused(409, "twice");
                assert!(!gate.words_of("/reviews/1").await.contains("Approve: add"));
            });
        }
    }
}

#[test]
fn a_monthly_statement_supersedes_the_daily_ones_that_it_holds() {
    let entries = [(4, 10, "a"), (5, 20, "b"), (5, 5, "c"), (6, 40, "d")];
    for (monthly, total) in [(mt940(31, 100, &entries), Some("75.00")), (mt940(31, 130, &entries[2..]), None)] {
        with_feed(&bank_feed(), async |gate| {
            for daily in [mt940(4, 100, &entries[..1]), mt940(5, 110, &entries[1..3])] {
                gate.send(daily).await;
            }
            assert_eq!(gate.send(&monthly).await, "202 CORRECTION_PENDING/OVERLAPS");
            gate.reviewer.decide(1, "addition").await.assert_refused(409, "twice");
            let approved = gate.reviewer.approve(1, json!({})).await;
            match total {
                Some(_) => assert_eq!(approved.json["diff"]["net"], json!({"EUR": "40.00"})),
                None => approved.assert_refused(409, "some of the entries of load 2"),
            }
            assert_eq!(gate.counted_total().await, total.unwrap_or("35.00"));
        });
    }
}

#[test]
fn a_daily_statement_never_takes_the_place_of_its_month() {
    let entries = [(4, 10, "a"), (30, 20, "b"), (31, 5, "c")];
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(31, 100, &entries)).await;
        for (review, daily) in [(1, mt940(30, 110, &entries[1..2])), (2, mt940(31, 130, &entries[2..]))] {
            gate.send(daily).await;
            gate.reviewer.approve(review, json!({})).await.assert_refused(409, "some of the entries of load 1");
        }
    });
}

#[test]
fn increments_wait_beside_counted_rows_that_have_no_keys() {
    for (way, total) in [("replacement", "155.00"), ("addition", "205.00")] {
        with_feed(KEYLESS, async |gate| {
            gate.send(in_may(&[(1, "A", "100.00"), (1, "B", "50.00")])).await;
            gate.apply(&increments()).await;
            assert_eq!(gate.pipeline.send(in_may(&[(1, "A", "100.00"), (1, "B", "55.00")])).await.status, 202);
            gate.reviewer.approve(1, json!({})).await.assert_refused(422, "a replacement or an addition");
            gate.reviewer.decide(1, way).await;
            assert_eq!(gate.counted_total().await, total);
        });
    }
}

#[test]
fn the_first_file_under_new_keys_waits_also_after_an_update() {
    with_feed(&increments(), async |gate| {
        let first = in_may(&[K1, (1, "K2", "20.00"), (1, "K3", "300.00")]);
        gate.send(&first).await;
        gate.send_and("update", in_may(&[(1, "K1", "13.00")])).await;
        assert_eq!(gate.send(first.replace(",K", ",N")).await, "202 CORRECTION_PENDING/SUSPECT_REPLAY");
    });
}

#[test]
fn a_line_that_was_left_out_waits_if_its_key_counts_with_other_values() {
    with_feed(&increments(), async |gate| {
        gate.send(in_may(&[(1, "K1", "900.00")])).await;
        let late = in_may(&[(1, "K1", "100.00"), (1, "K2", "12.00")]);
        gate.send(&late).await;
        gate.reviewer.approve(1, json!({"without_lines": [2], "comment": "stale"})).await;
        assert_eq!(gate.pipeline.send(&late).await.status, 201, "the same file says nothing new");
        assert_eq!(gate.counted_total().await, "912.00");
        gate.send_and("update", in_may(&[(1, "K1", "100.00")])).await;
        assert_eq!(gate.counted_total().await, "112.00");
    });
}

#[test]
fn the_retry_of_a_correction_fares_as_that_does() {
    for feed in keyed_patterns().into_iter().chain([growing()]) {
        with_feed(&feed, async |gate| {
            gate.send(in_may(&[K1, (1, "K2", "20.00")])).await;
            gate.send(in_may(&[K1, (1, "K2", "20.00"), (2, "K3", "5.00")])).await;
            let correction = in_may(&[K1, (1, "K2", "25.00")]);
            gate.send(&correction).await;
            assert_eq!(gate.send(&correction).await, "202 DUPLICATE_RETRY/SAME_CONTENT", "{feed}");
            gate.reviewer.decide(1, "reject").await;
            assert_eq!(gate.send(&correction).await, "422 DUPLICATE_RETRY/REJECTED_BEFORE", "{feed}");
        });
    }
    with_feed(&growing(), async |gate| {
        gate.send(in_may(&[K1])).await;
        gate.send(in_may(&[K1, (1, "", "20.00"), (2, "", "5.00")])).await;
        let taking_back = in_may(&[(1, "", "20.00")]);
        gate.send(&taking_back).await;
        assert_eq!(gate.pipeline.send(&taking_back).await.status, 202);
        gate.reviewer.decide(1, "reject").await;
        assert_eq!(gate.pipeline.send(&taking_back).await.status, 422);
    });
}

#[test]
fn what_was_rejected_is_asked_once_more_and_then_stays_out() {
    for feed in keyed_patterns().into_iter().chain([growing()]) {
        with_feed(&feed, async |gate| {
            let through = |last: u32| {
                let later = [(2, "L2", "200.00"), (3, "L3", "300.00"), (4, "L4", "400.00")];
                in_may(&[&[(1, "K1", "99.00")], &later[..last as usize - 1]].concat())
            };
            gate.send(in_may(&[K1])).await;
            gate.send_and("reject", through(1)).await;
            assert_eq!(gate.pipeline.send(through(2)).await.status, 202, "{feed}");
            gate.assert_page("/reviews/2", "the vendor still sends them").await;
            gate.reviewer.decide(2, "reject").await;
            gate.send(through(3)).await;
            // A day that only stood by in the rejected file is put to a person in its own name.
            for review in gate.open_reviews().await {
                assert_eq!(gate.reviewer.approve(review, json!({})).await.status, 200);
            }
            gate.send(through(4)).await;
            assert_eq!((gate.counted_total().await.as_str(), gate.open_reviews().await), ("912.00", vec![]), "{feed}");
        });
    }
}
