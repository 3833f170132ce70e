//! Pages state the money that reports would hold.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;
use crate::open::reliance::pack_file;

#[test]
fn each_choice_has_its_own_figures_and_the_first_approvers_choice_leads() {
    with_feed(&format!("{KEYLESS}[review]\ntwo_approvers_above = '1000'"), async |gate| {
        gate.send(lines(&[("2026-05-01", "3000.00", "a"), ("2026-05-01", "1000.00", "b")])).await;
        gate.send(lines(&[("2026-05-01", "3000.00", "a"), ("2026-05-01", "1000.00", "B")])).await;
        gate.assert_page("/reviews/1", "with its 2 rows Reports then hold 4,000.00 USD Change 0.00").await;
        gate.assert_page(
            "/reviews/1",
            "Reports then hold 8,000.00 USD Change +4,000.00 USD 1 row that the counted file has too would count twice",
        )
        .await;
        gate.reviewer.decide(1, "addition").await;
        gate.assert_page("/reviews/1", "If it is added 8,000.00 USD").await;
        gate.assert_page("/reviews/1", "Chosen by reviewer").await;
        gate.assert_page("/?date=2026-05-01", "+4,000.00 USD").await;

        gate.send(lines(&[("2026-05-02", "5.00", "morning")])).await;
        gate.send(lines(&[("2026-05-02", "7.00", "evening"), ("2026-05-02", "1.00", "night")])).await;
        assert_eq!(gate.reviewer.get("/reviews/2").await.json["choices"][0]["as"], "addition");
    });
}

#[test]
fn a_withdrawal_shows_its_whole_day_and_a_reopening_changes_nothing() {
    with_feed(&split(), async |gate| {
        gate.send(lines(&[("2026-05-01", "50.00", "a"), ("2026-05-02", "1.00", "b")])).await;
        gate.send_and("addition", lines(&[("2026-05-01", "300.00", "c")])).await;
        gate.reviewer.run("withdraw 1 --comment wrong").await.assert(0, "OPEN");
        gate.assert_page("/reviews/2", "In reports now 350.00 USD If approved 300.00 USD").await;
        gate.assert_page("/reviews/2", "one of the 2 parts of its file").await;
        gate.reviewer.run("period close vendor_settlement --from 2026-05-02 --to 2026-05-02").await.assert(0, "closed");
        gate.send_and("replacement", day("2026-05-02", &["9.00"])).await;
        gate.engineer.decide(3, "replacement").await;
        gate.reviewer.post("/periods/1/reopen", json!({"comment": "late"})).await;
        gate.assert_page("/reviews/4", "In reports now 9.00 USD Once reopened 9.00 USD Net change 0.00").await;
    });
}

#[test]
fn a_file_that_counts_is_never_said_not_to() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.engineer.post("/arrivals/1/reopen", json!({"comment": "again"})).await;
        gate.reviewer.decide(1, "reject").await;
        gate.assert_page("/arrivals", "Counted, as it was read before").await;
        assert!(!gate.words_of("/arrivals/1").await.contains("never counted"));
        gate.send_and("replacement", day("2026-05-01", &["1.00", "2.00", "3.00"])).await;
        let page = gate.words_of("/arrivals/2").await;
        assert!(page.contains("counts now") && !page.to_lowercase().contains("nothing counts"), "{page}");
    });
}

#[test]
fn home_the_queue_and_the_review_state_one_change() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1000.00", "7.00", "3.00"])).await;
        gate.engineer.run("withdraw 1 --lines 3 --comment wrong").await.assert(0, "OPEN");
        gate.send(lines(&[("2026-05-02", "4283.33", "morning"), ("2026-05-02", "1.00", "noon")])).await;
        gate.send(lines(&[("2026-05-02", "525.50", "evening")])).await;
        for (review, date, change) in [(1, "2026-05-01", "7.00 USD"), (2, "2026-05-02", "+525.50 USD")] {
            for page in [&format!("/?date={date}"), &format!("/reviews/{review}"), "/reviews", "/reviews/several"] {
                let words = gate.words_of(page).await;
                let offers_both_ways = page == "/reviews/2";
                assert!(words.contains(change) && !words.contains("−1,010.00"), "{words}");
                assert_eq!(words.contains("3,758.83"), offers_both_ways, "{words}");
            }
        }
        assert_eq!(gate.reviewer.get("/reviews?state=OPEN&min_change=600").await.json["items"], json!([]));
        gate.assert_page("/reviews/1", "This takes away 1 row, and leaves 2 rows.").await;
        gate.reviewer.approve(1, json!({})).await;
        gate.assert_page("/arrivals/1?load=1", "It counts without line 3").await;
        assert!(!gate.words_of("/arrivals/1?load=1").await.to_lowercase().contains("replaced"));
    });
}

#[test]
fn two_approvers_are_announced_only_for_the_choice_that_takes_them() {
    with_feed(&format!("{KEYLESS}[review]\ntwo_approvers_above = '1000'"), async |gate| {
        gate.send(lines(&[("2026-05-01", "4000.00", "morning")])).await;
        gate.send(lines(&[("2026-05-01", "5.00", "evening")])).await;
        gate.assert_page("/reviews/1", "Change +5.00 USD Approve, as the first of two").await;
        assert_eq!(gate.words_of("/reviews/1").await.matches("This takes two approvers").count(), 1);
    });
}

#[test]
fn a_lapsed_withdrawal_shows_what_counted_then() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["10.00"])).await;
        gate.engineer.run("withdraw 1 --comment wrong").await.assert(0, "OPEN");
        gate.send_and("replacement", day("2026-05-01", &["12.00"])).await;
        gate.assert_page("/reviews/1", "In reports then 10.00 USD Had it been approved 0.00 USD").await;
    });
}

#[test]
fn the_second_approver_and_the_pack_see_the_row_that_was_left_out() {
    with_feed(&format!("{KEYLESS}[review]\ntwo_approvers_above = '1'"), async |gate| {
        gate.send(lines(&[("2026-05-01", "10.00", "a")])).await;
        gate.send(lines(&[("2026-05-01", "20.00", "a"), ("2026-05-01", "77.00", "a doubtful fee")])).await;
        gate.reviewer.approve(1, json!({"without_lines": [3], "comment": "not ours"})).await;
        gate.assert_page("/reviews/1", "a doubtful fee").await;
        gate.assert_page("/reviews/several", "reviewer approved it, without line 3").await;
        gate.engineer
            .run("review show 1")
            .await
            .assert(0, "Left out: line 3: V1, 2026-05-01, 77.00, USD, a doubtful fee");
        assert!(pack_file(gate, "2026-05-01", "2026-05-01", "reviews/1.txt").await.contains("a doubtful fee"));
    });
}

#[test]
fn a_move_between_closed_periods_shows_the_change_to_each() {
    let file =
        |date: &str| lines(&[("2026-04-29", "1.00", "a"), ("2026-05-02", "2.00", "b"), (date, "293975.36", "moves")]);
    with_feed(&split(), async |gate| {
        gate.send(file("2026-04-29")).await;
        for days in ["--from 2026-04-01 --to 2026-04-30", "--from 2026-05-01 --to 2026-05-31"] {
            gate.reviewer
                .run(&format!("period close vendor_settlement {days} --despite --comment x"))
                .await
                .assert(0, "closed");
        }
        gate.send(file("2026-05-02")).await;
        for (shown, printed, said) in [
            ("30 Apr 2026", "2026-04-30", "would go from 293,976.36 USD to 1.00 USD"),
            ("31 May 2026", "2026-05-31", "would go from 2.00 USD to 293,977.36 USD"),
        ] {
            gate.assert_page("/reviews/1", &format!("{shown} {said}")).await;
            gate.reviewer.run("review show 1").await.assert(0, &format!("{printed} {said}"));
        }
    });
}

#[test]
fn a_file_of_several_days_is_described_whole_and_found_while_it_is_read_again() {
    with_feed(&split(), async |gate| {
        gate.send(in_may(&[(1, "", "5.00")])).await;
        gate.send(in_may(&[(1, "", "5.00"), (2, "", "9000.00")])).await;
        gate.assert_page("/arrivals/2", "1 row already counted. 1 new row, 9,000.00 USD, now counts.").await;
        gate.engineer.post("/arrivals/1/reopen", json!({"comment": "again"})).await;
        assert_eq!(gate.reviewer.get("/arrivals?status=ACCEPTED").await.json["items"].as_array().unwrap().len(), 2);
    });
}

#[test]
fn decide_several_has_a_pager() {
    with_feed(KEYLESS, async |gate| {
        for vendor in 0..51 {
            for cents in [10, 11] {
                gate.send(
                    HEADER.to_owned() + &rows(&format!("V{vendor}"), "2026-05-01", &[&format!("{vendor}.{cents}")]),
                )
                .await;
            }
        }
        let page = Answer::to(gate.page("/reviews/several", gate.reader_cookie().await)).await.text;
        assert!(page.contains("/reviews/several?after=50") && !page.contains("Open review 51"));
        gate.assert_page("/reviews/several?after=50", "Open review 51").await;
    });
}
