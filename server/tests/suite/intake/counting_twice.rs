//! Histories in which money could count twice, or against a person's word.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;

fn of_vendor(vendor: &str, amounts: &[&str]) -> String {
    HEADER.to_owned() + &rows(vendor, "2026-05-01", amounts)
}

#[test]
fn of_two_held_spellings_of_a_vendor_only_one_counts() {
    for (order, total) in [([1, 2], "11.00"), ([2, 1], "10.00")] {
        with_feed(&format!("{KEYLESS}[review]\nhold_manual_uploads = true"), async |gate| {
            gate.engineer.send(of_vendor("0042", &["10.00"])).await;
            gate.engineer.send(of_vendor("42", &["11.00"])).await;
            for review in order {
                gate.reviewer.decide(review, "replacement").await;
            }
            assert_eq!(gate.counted_total().await, total);
        });
    }
}

#[test]
fn a_new_vendor_with_anothers_rows_of_the_day_is_held_however_few() {
    with_feed(KEYLESS, async |gate| {
        gate.send(of_vendor("Müller", &["10.00"])).await;
        assert_eq!(gate.send(of_vendor("Mueller", &["10.00"])).await, "202 CORRECTION_PENDING/SUSPECT_REPLAY");
        assert_eq!(gate.send(of_vendor("Schmidt", &["12.00"])).await, "201 ACCEPTED/FIRST_VALID");
        gate.send(HEADER.to_owned() + &rows("Müller", "2026-05-02", &["5.00"])).await;
        assert_eq!(
            gate.send(HEADER.to_owned() + &rows("Schmidt", "2026-05-02", &["5.00"])).await,
            "201 ACCEPTED/FIRST_VALID"
        );
    });
}

#[test]
fn a_row_that_is_resent_in_utc_is_held() {
    with_feed(KEYLESS, async |gate| {
        gate.send(lines(&[("2026-05-01T23:30:00-05:00", "10.00", "late")])).await;
        assert_eq!(
            gate.send(lines(&[("2026-05-02T04:30:00Z", "10.00", "late")])).await,
            "202 CORRECTION_PENDING/SUSPECT_REPLAY"
        );
    });
}

#[test]
fn a_carried_row_that_is_resent_in_utc_is_held() {
    with_feed(KEYLESS, async |gate| {
        gate.send(lines(&[("2026-05-01T23:30:00-05:00", "700.00", "late"), ("2026-05-01", "5.00", "wrong")])).await;
        gate.reviewer.run("withdraw 1 --lines 3 --comment wrong").await.assert(0, "OPEN");
        gate.engineer.decide(1, "replacement").await;
        let resent = gate.send(lines(&[("2026-05-02T04:30:00Z", "700.00", "late")])).await;
        assert_eq!(resent, "202 CORRECTION_PENDING/SUSPECT_REPLAY");
        assert_eq!(gate.counted_total().await, "700.00");
    });
}

#[test]
fn a_large_load_can_have_both_keys_and_instants() {
    with_feed(&keyed(), async |gate| {
        let keys: Vec<String> = (0..5_000).map(|key| key.to_string()).collect();
        let file =
            keyed_day("2026-05-01T10:00:00Z", &keys.iter().map(|key| (key.as_str(), "1.00")).collect::<Vec<_>>());
        assert_eq!(gate.send(file).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.sql("SELECT count(DISTINCT rule) FROM loadgate.key_digests").await, "2");
    });
}

#[test]
fn a_row_that_moves_from_the_first_day_to_a_new_last_one_is_held() {
    with_feed(&split(), async |gate| {
        let stays = ("2026-05-02", "2.00", "stays");
        gate.send(lines(&[("2026-05-01", "10.00", "moves"), stays])).await;
        let moved = gate.send(lines(&[stays, ("2026-05-03", "10.00", "moves")])).await;
        assert_eq!(moved, "202 DUPLICATE_RETRY/SAME_CONTENT CORRECTION_PENDING/WITH_CORRECTION");
        assert_eq!(gate.counted_total().await, "12.00");
    });
}

#[test]
fn a_waiver_lists_what_it_lets_in_and_leaves_out_what_was_acknowledged() {
    with_feed(&keyed(), async |gate| {
        gate.pipeline.send_with("filename=test.csv", day("2026-05-01", &["900.00"])).await;
        gate.reviewer.run("quarantine acknowledge 1 --comment never").await.assert(0, "Acknowledged 1");
        gate.pipeline.send_with("filename=real.csv", day("2026-05-02", &["1.00"])).await;
        let held = gate.engineer.run("waiver held vendor_settlement").await;
        held.assert(0, "test.csv from V1, 1 row, 900.00 USD. It stays out");
        held.assert(0, "real.csv from V1, 1 row, 1.00 USD. A waiver lets it in");
        gate.assert_page("/feeds/vendor_settlement", "real.csv").await;
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2999-01-01 --comment x")
            .await
            .assert(0, "Reopened 1");
        assert_eq!(gate.counted_total().await, "1.00");
    });
}

#[test]
fn approving_the_later_file_makes_all_of_it_count() {
    let edition = |first, second| lines(&[("2026-05-01", first, "a"), ("2026-05-02", second, "b")]);
    for rejects_the_older in [true, false] {
        with_feed(&split(), async |gate| {
            for (first, second) in [("1.00", "20.00"), ("2.00", "30.00"), ("2.00", "40.00")] {
                gate.send(edition(first, second)).await;
            }
            if rejects_the_older {
                gate.reviewer.decide(1, "reject").await;
            }
            let overtakes = if rejects_the_older { json!([]) } else { json!([1]) };
            assert_eq!(gate.reviewer.approve(2, json!({"overtakes": overtakes})).await.status, 200);
            // Its first day rested on the older file's review, and now waits in its own name.
            assert_eq!(gate.pipeline.get("/arrivals/3").await.json["standing"], "AWAITING_REVIEW");
            assert_eq!(gate.reviewer.decide(3, "replacement").await.status, 200);
            assert_eq!(gate.counted_total().await, "42.00");
            assert_eq!(gate.reviewer.get("/reviews?state=OPEN").await.json["items"], json!([]));
            assert_eq!(
                gate.send(edition("2.00", "40.00")).await,
                "201 DUPLICATE_RETRY/SAME_CONTENT DUPLICATE_RETRY/SAME_CONTENT"
            );
        });
    }
}

#[test]
fn a_cached_diff_does_not_outlive_a_restore() {
    let feed = format!("{KEYLESS}[review]\ntwo_approvers_above = '1000'");
    with_feed(&feed, async |gate| {
        gate.send(day("2026-05-01", &["100.00"])).await;
        let backup = gate.pipeline.folder.join("backup").display().to_string();
        gate.admin(&format!("backup {backup}"), "").await.assert(0, "");
        gate.send(day("2026-05-01", &["101.00"])).await;
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["diff"]["movement"], json!({"USD": "1.00"}));
        gate.tamper("DROP SCHEMA loadgate, loadgate_rows, reporting CASCADE").await;
        gate.admin(&format!("restore {backup}"), "").await.assert(0, "");
        gate.send(day("2026-05-01", &["900000.00"])).await;
        assert_eq!(gate.reviewer.decide(1, "replacement").await.json["state"], "OPEN");
        assert_eq!(gate.counted_total().await, "100.00");
    });
}

#[test]
fn a_file_that_holds_what_counts_is_no_addition_in_whatever_case_it_names_its_vendor() {
    with_feed(KEYLESS, async |gate| {
        gate.send(of_vendor("V1", &["1.00", "2.00"])).await;
        let review = gate.pipeline.send(of_vendor("v1", &["1.00", "2.00", "4.00"])).await.review_id();
        gate.reviewer.decide(review, "addition").await.assert_refused(409, "twice");
    });
}
