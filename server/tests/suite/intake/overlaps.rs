//! Files that overlap: what is trimmed, what is held, and what an update does.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::*;

const ADDS: &str = "201 ACCEPTED/ADDS DUPLICATE_RETRY/CONTAINED";
const HELD: &str = "202 CORRECTION_PENDING/CONTENT_DIFFERS";
const A: (u32, &str, &str) = (1, "A", "1.00");
const B: (u32, &str, &str) = (1, "B", "20.00");
const C: (u32, &str, &str) = (1, "C", "300.00");
const D: (u32, &str, &str) = (1, "D", "4210.50");

#[test]
fn only_new_rows_count_and_one_sentence_says_so() {
    with_feed(KEYLESS, async |gate| {
        gate.send(in_may(&[A, B])).await;
        let held = gate.pipeline.send(in_may(&[A, B, C])).await.review_id();
        assert!(gate.words_for("engineer", "/reviews/1").await.contains("pattern = \"growing\""));
        gate.reviewer.decide(held, "replacement").await;
        gate.apply(&growing()).await;
        gate.pipeline.write("a.csv", in_may(&[A, B, C, D, (2, "E", "1.00")]));
        let said = "3 rows already counted. 2 new rows, 4,211.50 USD, now count.";
        gate.pipeline.run("submit vendor_settlement a.csv").await.assert(0, said);
        for page in ["/arrivals/3", "/audit"] {
            gate.assert_page(page, said).await;
        }
        gate.assert_page("/?date=2026-05-01", "may still grow").await;
        assert!(!gate.words_of("/?date=2026-05-01").await.contains("repeated file"));
        assert_eq!(gate.send(in_may(&[A, A, B, C, D])).await, ADDS);
        assert_eq!(gate.send(in_may(&[D, A, B, C, A])).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.counted_total().await, "4533.50");
        assert_eq!([gate.check("2026-05-01", "--strict").await, gate.check("2026-05-01", "--final").await], [0, 3]);
        gate.send(in_may(&[(5, "F", "7.00")])).await;
        assert_eq!(gate.check("2026-05-01", "--final").await, 0);
    });
}

#[test]
fn a_growing_file_that_does_more_than_add_is_held() {
    let later = (9, "Z", "9.00");
    for (first, second) in [
        (vec![A, B], vec![A, (1, "B", "21.50"), C]),
        (vec![A, B], vec![A]),
        (vec![A, B, C], vec![A, B, C, A, B, C, D]),
        (vec![A, later], vec![A, B]),
    ] {
        with_feed(&growing(), async |gate| {
            gate.send(in_may(&first)).await;
            let before = gate.counted_total().await;
            assert_eq!(gate.send(in_may(&second)).await, HELD, "{second:?}");
            assert_eq!(gate.counted_total().await, before);
            assert_eq!(
                gate.sql("SELECT count(*) FROM loadgate_rows.vendor_settlement").await,
                (first.len() + second.len()).to_string()
            );
        });
    }
}

#[test]
fn a_file_of_quiet_days_that_is_appended_to_itself_is_held_too() {
    with_feed(&growing(), async |gate| {
        let days = [A, (2, "B", "20.00"), (3, "C", "300.00")];
        gate.send(in_may(&days)).await;
        gate.send(in_may(&[days, days].concat())).await;
        assert_eq!(gate.counted_total().await, "321.00");
    });
}

#[test]
fn an_earlier_snapshot_of_the_last_day_is_held_and_one_of_an_earlier_day_is_a_retry() {
    with_feed(&growing(), async |gate| {
        gate.send(in_may(&[A])).await;
        gate.send(in_may(&[A, B, (2, "C", "300.00")])).await;
        assert_eq!(gate.send(in_may(&[A])).await, "201 DUPLICATE_RETRY/OLDER_FILE");
        gate.send(in_may(&[(2, "C", "300.00"), (2, "D", "5.00")])).await;
        assert_eq!(gate.send(in_may(&[(2, "C", "300.00")])).await, HELD);
    });
}

#[test]
fn a_review_leads_with_the_rows_that_changed() {
    with_feed(&(keyed() + "[delivery]\npattern = 'growing'"), async |gate| {
        gate.send(in_may(&[A, B])).await;
        gate.send(in_may(&[A, (1, "B", "21.50"), (2, "C", "300.00"), (2, "D", "4000.00")])).await;
        gate.assert_page("/reviews/1", "1 row changed. The rest is new: 2 rows.").await;
        assert_eq!(gate.reviewer.get("/reviews/1/diff").await.json["items"][0]["change"], "changed");
    });
}

#[test]
fn what_people_kept_out_never_returns_by_itself() {
    for feed in [growing(), increments()] {
        with_feed(&feed, async |gate| {
            let twin = (1, "A2", "1.00");
            gate.send(in_may(&[A])).await;
            assert_eq!(gate.send(in_may(&[A, twin])).await, ADDS);
            gate.reviewer.run("withdraw 2 --comment twice").await.assert(0, "OPEN");
            gate.engineer.decide(1, "replacement").await;
            assert!(gate.send(in_may(&[A, twin])).await.starts_with("202"));
            gate.reviewer.decide(2, "reject").await;
            assert_eq!(gate.send(in_may(&[A, twin])).await, "422 DUPLICATE_RETRY/REJECTED_BEFORE");
            gate.send_and("reject", in_may(&[A, twin, B])).await;
            assert!(gate.send(in_may(&[A, B])).await.starts_with("202"));
            assert_eq!(gate.counted_total().await, "1.00");
        });
    }
}

#[test]
fn an_update_changes_only_its_keys_and_carries_the_rest() {
    with_feed(&increments(), async |gate| {
        gate.send(in_may(&[A, B])).await;
        assert_eq!(gate.send(in_may(&[B, C])).await, ADDS);
        assert_eq!(gate.send(in_may(&[A, C])).await, "201 DUPLICATE_RETRY/CONTAINED");
        let before = gate.sql("SELECT now()").await;
        assert_eq!(gate.send(in_may(&[(1, "B", "25.00"), D])).await, "202 CORRECTION_PENDING/ROWS_CHANGED");
        let review = gate.reviewer.get("/reviews/1").await.json;
        let counts = ["added", "removed", "changed"].map(|count| review["diff"][count].clone());
        assert_eq!(
            (counts, &review["choices"][0]["after"]),
            ([1, 0, 1].map(|count| json!(count)), &json!({"USD": "4536.50"}))
        );
        gate.assert_page("/?date=2026-05-01", "+4,215.50 USD").await;
        gate.reviewer.decide(1, "addition").await.assert_refused(409, "share a key");
        gate.reviewer.run("review approve 1 --version 1").await.assert(0, "chose update");
        assert_eq!(gate.counted_total().await, "4536.50");
        assert_eq!(
            gate.sql("SELECT carried_from, row_count, arrival_id FROM reporting.manifest WHERE reason = 'CARRIED'")
                .await,
            "1|1|1"
        );
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["diff"], review["diff"]);
        assert_eq!(
            gate.sql(&format!("SELECT sum(amount) FROM reporting.vendor_settlement_as_of('{before}')")).await,
            "321.00"
        );
        assert_eq!(gate.pipeline.get("/changes").await.json["items"].as_array().unwrap().len(), 5);
        assert!(crate::open::reliance::pack_summary(gate, "2026-05-01", "2026-05-01").await.contains("It reconciles"));
        assert_eq!(gate.send(in_may(&[A, B])).await, "202 CORRECTION_PENDING/ROWS_CHANGED");
        gate.reviewer.decide(2, "replacement").await;
        assert_eq!(gate.counted_total().await, "21.00");
    });
}

#[test]
fn a_key_that_moves_to_another_day_leaves_its_old_one() {
    for way in ["update", "replacement"] {
        with_feed(&increments(), async |gate| {
            gate.send(in_may(&[A, B])).await;
            gate.send(in_may(&[(2, "B", "21.00")])).await;
            assert_eq!(crate::open::reliance::strict(gate, "2026-05-01").await, 4);
            gate.reviewer.decide(1, way).await;
            assert_eq!(
                gate.sql("SELECT business_date, amount_total FROM reporting.daily_totals ORDER BY 1").await,
                "2026-05-01|1.00\n2026-05-02|21.00"
            );
        });
    }
}

#[test]
fn increments_under_new_keys_without_keys_or_too_late_do_not_count() {
    with_feed(&increments(), async |gate| {
        gate.send(in_may(&[A, B])).await;
        gate.send(in_may(&[B, C, D])).await;
        for rows in [&[A, B, C, D][..], &[B, C, D]] {
            let renumbered = in_may(rows).replace("-01,", &format!("-01,{}", rows.len()));
            assert_eq!(gate.send(renumbered).await, "202 CORRECTION_PENDING/SUSPECT_REPLAY");
        }
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2999-01-01 --comment x")
            .await
            .assert(1, "no waiver applies");
        assert_eq!(gate.send(day("2026-05-01", &["5.00"])).await, "422 QUARANTINED/KEY_MISSING");
        gate.send(in_may(&[(9, "Z", "9.00")])).await;
        assert_eq!(gate.send(in_may(&[(1, "E", "5.00")])).await, HELD);
        gate.engineer
            .apply(&with_delivery(KEYLESS, "pattern = 'increments'"))
            .await
            .assert_refused(422, "needs role = \"key\"");
    });
}

#[test]
fn a_closed_day_holds_only_a_file_that_adds_to_it_and_a_reopened_file_is_whole_again() {
    with_feed(&growing(), async |gate| {
        gate.send(in_may(&[A])).await;
        gate.send(in_may(&[A, B])).await;
        gate.reviewer.run("period close vendor_settlement --from 2026-05-01 --to 2026-05-01").await.assert(0, "closed");
        assert_eq!(gate.pipeline.send(in_may(&[A, B, (2, "E", "5.00")])).await.status, 201);
        assert_eq!(gate.pipeline.send(in_may(&[A, B, C])).await.load()["flags"], json!(["PERIOD_CLOSED"]));
        let reopened = gate.engineer.post("/arrivals/2/reopen", json!({"comment": "again"})).await;
        assert_eq!(
            (reopened.outcome().as_str(), &reopened.load()["row_count"]),
            ("200 CORRECTION_PENDING/REOPENED", &json!(2))
        );
    });
}

#[test]
fn volume_is_judged_by_the_day() {
    with_feed(&growing(), async |gate| {
        let snapshot = |date: &str, rows: usize| {
            HEADER.to_owned() + &(0..rows).map(|row| format!("V1,{date},10.00,USD,{date} {row}\n")).collect::<String>()
        };
        for date in ["2026-05-01", "2026-05-08", "2026-05-15", "2026-05-22", "2026-05-29"] {
            for rows in [1, 12] {
                gate.send(snapshot(date, rows)).await;
            }
        }
        gate.send(snapshot("2026-06-05", 1)).await;
        assert!(!gate.alerts().await.contains("UNUSUAL_VOLUME"));
        gate.send(snapshot("2026-06-12", 12)).await;
        assert_eq!(gate.check("2026-06-05", "--strict").await, 3);
        for rows in [40, 50] {
            gate.send(snapshot("2026-06-12", rows)).await;
        }
        assert!(gate.alerts().await.contains("UNUSUAL_VOLUME 2"));
    });
}

#[test]
fn a_backfill_keeps_the_fullest_copy_of_each_day() {
    with_feed(&growing(), async |gate| {
        let rows = [("a", "1.00"), ("b", "1.00"), ("b", "20.00"), ("c", "1.00"), ("c", "20.00"), ("c", "300.00")];
        let rows = rows.map(|(file, amount)| format!("V1,2026-05-01,{amount},USD,item,{file}\n")).concat();
        gate.engineer.write("raw.csv", HEADER.replace('\n', ",file\n") + &rows);
        let report = gate.engineer.run("backfill vendor_settlement raw.csv --group-by file --json").await.json();
        assert_eq!((&report["before"], &report["after"]), (&json!({"USD": "343.00"}), &json!({"USD": "321.00"})));
        assert_eq!(
            report["lines"].as_array().unwrap().iter().map(|line| line["keep"] == true).collect::<Vec<_>>(),
            [false, false, true]
        );
    });
}

#[test]
fn verify_notices_a_trimmed_load_that_has_lost_or_swapped_a_row() {
    for tampering in [
        "DELETE FROM loadgate_rows.vendor_settlement WHERE amount = 300",
        "UPDATE loadgate_rows.vendor_settlement SET source_line = 2 WHERE amount = 300",
    ] {
        tampering_with(&growing(), async |gate| {
            gate.send(in_may(&[A])).await;
            gate.send(in_may(&[A, B, C])).await;
            gate.tamper(tampering).await;
            gate.admin("verify", "").await.assert(3, "Load 2: its file gives another fingerprint");
        });
    }
}

#[test]
fn two_samples_tell_how_a_vendor_sends() {
    let next = (2, "E", "5.00");
    let week_later = (8, "F", "6.00");
    let without_keys = |file: String| file.replace("invoice_number", "note");
    with_feed(KEYLESS, async |gate| {
        for (first, second, setting) in [
            (in_may(&[A, B]), in_may(&[A, B, C, next]), "pattern = \"growing\""),
            (in_may(&[A, B]), in_may(&[B, C]), "pattern = \"increments\""),
            (in_may(&[A, B, next]), in_may(&[B, next, (3, "G", "7.00")]), "first_day_may_be_cut = true"),
            (in_may(&[A]), in_may(&[week_later]), "schedule = \"weekly\""),
            (without_keys(in_may(&[A, B])), without_keys(in_may(&[C, next])), "role = \"batch\", from_filename"),
        ] {
            gate.engineer.write("sales_20260501.csv", first);
            gate.engineer.write("sales_20260502.csv", second);
            let ran = gate.engineer.run("feed init sales_20260501.csv sales_20260502.csv").await;
            ran.assert(0, setting);
            ran.assert(0, "The first sample reads as");
        }
    });
}
