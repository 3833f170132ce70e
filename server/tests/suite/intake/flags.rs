use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

const THREE: [&str; 3] = ["1.00", "2.00", "4.00"];

#[test]
fn yesterdays_rows_under_todays_date_are_held() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2024-11-09", &THREE)).await;
        let replay = gate.pipeline.send(day("2024-11-10", &THREE)).await;
        assert_eq!(replay.outcome(), "202 CORRECTION_PENDING/SUSPECT_REPLAY");
        assert_eq!(
            (&replay.load()["flags"], &replay.load()["flag_notes"][0]["load_id"]),
            (&json!(["SUSPECT_REPLAY"]), &json!(1))
        );
        assert_eq!(gate.send(day("2024-11-10", &THREE)).await, "202 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(
            gate.send(day("2024-11-11", &["2.00", "1.00", "4.00"])).await,
            "201 ACCEPTED/FIRST_VALID",
            "same count and total, other rows"
        );
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(gate.counted_total().await, "21.00");

        for date in ["2024-11-12", "2024-11-13"] {
            assert_eq!(gate.send(day(date, &THREE[..2])).await, "201 ACCEPTED/FIRST_VALID", "too few rows to tell");
        }
        gate.apply(&with_delivery(KEYLESS, "replay_min_rows = 0")).await;
        assert_eq!(gate.send(day("2024-11-14", &THREE)).await, "201 ACCEPTED/FIRST_VALID");
    });
}

#[test]
fn a_key_that_counts_nearby_with_the_same_amount_is_held() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-29", &[("A", "1.00"), ("B", "2.00")])).await;
        let again = gate.pipeline.send(keyed_day("2026-06-05", &[("A", "1.00"), ("C", "5.00")])).await;
        assert_eq!(again.outcome(), "202 CORRECTION_PENDING/KEY_SEEN");
        assert_eq!(
            again.load()["message"],
            "Held for review. The key \"A\" counts already, with the same amount, in \"file.csv\" (V1, 2026-05-29)."
        );
        for harmless in [
            keyed_day("2026-05-30", &[("A", "-1.00")]),
            keyed_day("2026-06-06", &[("B", "2.00")]),
            keyed_day("2026-05-31", &[("B", "2.00")]).replace("V1", "V2"),
        ] {
            assert_eq!(gate.send(harmless).await, "201 ACCEPTED/FIRST_VALID");
        }
    });
}

#[test]
fn so_is_one_that_waits_nearby_and_could_be_approved_later() {
    with_feed(&keyed(), async |gate| {
        gate.send(keyed_day("2026-05-29", &[("A", "1.00")])).await;
        gate.send(keyed_day("2026-05-29", &[("A", "1.00"), ("B", "2.00")])).await;
        let again = gate.pipeline.send(keyed_day("2026-05-30", &[("B", "2.00")])).await;
        assert_eq!(
            again.load()["message"],
            "Held for review. The key \"B\" awaits review, with the same amount, in \"file.csv\" (V1, 2026-05-29)."
        );
        gate.reviewer.decide(2, "replacement").await;
        let earlier = gate.reviewer.get("/reviews/1").await.json;
        assert_eq!((&earlier["version"], &earlier["repeated_by"]["id"]), (&json!(2), &json!(3)));
        gate.reviewer.run("review show 1").await.assert(0, "(V1, 2026-05-30) has keys or rows of this one");
    });
}

#[test]
fn and_one_that_stands_under_two_dates_of_one_file() {
    with_feed(&with_delivery(&keyed(), "split = true\nblank_keys = \"allow\""), async |gate| {
        let file = keyed_day("2026-05-01", &[("A", "1.00"), ("B", "2.00"), ("", "4.00")])
            + "V1,2026-05-02,A,1.00,USD,item\nV1,2026-05-03,B,-2.00,USD,refund\nV1,2026-05-03,,4.00,USD,item\nV1,\
               2026-05-20,B,2.00,USD,item\nV2,2026-05-02,B,2.00,USD,item\n";
        let sent = gate.pipeline.send(file).await;
        assert_eq!(
            sent.outcome(),
            "202 ACCEPTED/FIRST_VALID CORRECTION_PENDING/KEY_SEEN".to_owned() + &" ACCEPTED/FIRST_VALID".repeat(3)
        );
        assert_eq!(
            sent.json["loads"][1]["flag_notes"],
            json!([{"flag": "KEY_SEEN", "load_id": 1,
                    "message": "The key \"A\" stands, with the same amount, in this file's rows for V1's 2026-05-01 too."}])
        );
    });
}

#[test]
fn a_file_appended_to_itself_is_held_but_honest_repeats_are_not() {
    with_feed(KEYLESS, async |gate| {
        let times =
            |date: &str, amounts: &[&str], times: usize| HEADER.to_owned() + &rows("V1", date, amounts).repeat(times);
        assert_eq!(gate.send(times("2026-05-28", &THREE, 3)).await, "202 CORRECTION_PENDING/REPEATED_ROWS");
        assert_eq!(gate.send(times("2026-05-29", &THREE[..2], 2)).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(
            gate.send(times("2026-05-30", &THREE, 2) + &rows("V1", "2026-05-30", &THREE[..1])).await,
            "201 ACCEPTED/FIRST_VALID"
        );
        gate.send(times("2026-05-31", &["7.00", "8.00", "9.00"], 1)).await;
        let correction = gate.pipeline.send(times("2026-05-31", &["7.00", "8.00", "9.00"], 2)).await;
        assert_eq!(
            (correction.outcome().as_str(), &correction.load()["flags"]),
            ("202 CORRECTION_PENDING/CONTENT_DIFFERS", &json!(["REPEATED_ROWS"]))
        );
    });
}

#[test]
fn a_row_that_moves_to_a_new_day_waits_with_the_day_that_loses_it() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        gate.send(day("2026-05-29", &["1.00", "2.00"])).await;
        let moved = |date| day("2026-05-29", &["1.00"]) + &rows("V1", date, &["2.00"]);
        assert_eq!(
            gate.send(moved("2026-05-30")).await,
            "202 CORRECTION_PENDING/CONTENT_DIFFERS CORRECTION_PENDING/WITH_CORRECTION"
        );
        assert_eq!(
            gate.send(moved("2026-05-31")).await,
            "202 DUPLICATE_RETRY/SAME_CONTENT CORRECTION_PENDING/WITH_CORRECTION"
        );
        assert_eq!(gate.counted_total().await, "3.00");
        gate.assert_page("/reviews/1", "A later file may hold the same money").await;
        let grown = day("2026-05-29", &["1.00", "2.00", "4.00"]) + &rows("V1", "2026-06-01", &["8.00"]);
        assert_eq!(gate.send(grown).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS ACCEPTED/FIRST_VALID");
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(gate.counted_total().await, "11.00");
    });
}

#[test]
fn so_does_one_that_leaves_its_day_empty() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        let between =
            |rows_between: &str| day("2026-05-01", &["1.00"]) + rows_between + &rows("V1", "2026-05-09", &["4.00"]);
        gate.send(day("2026-05-07", &["8.00"])).await;
        gate.send(between(&rows("V1", "2026-05-04", &["2.00"]))).await;
        gate.send_and("replacement", day("2026-05-04", &["3.00"])).await;
        let moved = gate.pipeline.send(between(&rows("V1", "2026-05-05", &["3.00"]))).await;
        assert_eq!(
            moved.outcome(),
            "202 DUPLICATE_RETRY/SAME_CONTENT CORRECTION_PENDING/WITH_CORRECTION DUPLICATE_RETRY/SAME_CONTENT"
        );
        assert_eq!(moved.json["loads"][1]["flag_notes"][0]["load_id"], 5);
        let dropped = gate.pipeline.send(between("")).await;
        assert_eq!(
            dropped.json["notices"],
            json!(["Within its dates, it leaves out what counted from \"file.csv\" (V1, 2026-05-04). If the vendor \
                    has moved or dropped those rows, propose their withdrawal. If not, confirm them."]),
            "2026-05-07 came by itself"
        );
        assert_eq!(gate.counted_total().await, "16.00");
    });
}

#[test]
fn a_retry_that_a_mended_feed_puts_in_another_slot_replaces_its_original() {
    let dated = |format: &str| {
        with_delivery(
            &KEYLESS.replace(r#"role = "date""#, &format!(r#"role = "date", format = "{format}""#)),
            "split = true",
        )
    };
    with_feed(&dated("%m/%d/%Y"), async |gate| {
        let file = day("03/04/2026", &["1.00"]) + &rows("V1", "05/05/2026", &["2.00"]);
        gate.send(&file).await;
        gate.apply(&dated("%d/%m/%Y")).await;
        assert_eq!(gate.send(day("06/04/2026", &["4.00"])).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(&file).await, "202 CORRECTION_PENDING/SLOT_MOVED DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["diff"]["net"], json!({"USD": "0.00"}));
        gate.reviewer.decide(1, "addition").await.assert_refused(409, "already count");
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(
            gate.sql("SELECT business_date, amount_total FROM reporting.daily_totals ORDER BY 1").await,
            "2026-04-03|1.00\n2026-04-06|4.00\n2026-05-05|2.00"
        );
    });
}

#[test]
fn so_does_one_after_a_vendor_column_is_added() {
    let unnamed = KEYLESS.replace("  { name = \"vendor_id\", role = \"vendor\" },\n", "");
    with_feed(&unnamed, async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        gate.apply(&KEYLESS.replace("{ name = \"description\" },", "{ name = \"description\" }, { name = \"tax\" },"))
            .await;
        let resent =
            day("2026-05-30", &["1.00"]).replace("description", "description,tax").replace("item 0", "item 0,x");
        assert_eq!(gate.send(resent).await, "202 CORRECTION_PENDING/SLOT_MOVED");
    });
}

#[test]
fn so_does_one_whose_vendor_has_lost_its_leading_zeros() {
    with_feed(KEYLESS, async |gate| {
        let file = |vendor| HEADER.to_owned() + &rows(vendor, "2026-05-30", &["1.00"]);
        gate.send(file("004182")).await;
        assert_eq!(gate.send(file("4182")).await, "202 CORRECTION_PENDING/SLOT_MOVED");
        assert_eq!(gate.send(file("41820").replace("item", "other")).await, "201 ACCEPTED/FIRST_VALID");
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(gate.counted_total().await, "2.00");
    });
}

#[test]
fn or_has_gained_a_space_or_an_invisible_character() {
    with_feed(KEYLESS, async |gate| {
        let file = |vendor| HEADER.to_owned() + &rows(vendor, "2026-05-30", &["1.00"]);
        gate.send(file("Acme Ltd")).await;
        for vendor in
            ["Acme  Ltd", "Acme Ltd\u{200b}", "\u{feff}Acme Ltd", "Ac\u{ad}me Ltd", "\u{202a}Acme Ltd\u{202c}"]
        {
            assert_eq!(gate.send(file(vendor)).await, "202 CORRECTION_PENDING/SLOT_MOVED", "{vendor:?}");
        }
        assert_eq!(gate.send(file("Acmé Ltd").replace("item", "other")).await, "201 ACCEPTED/FIRST_VALID");
    });
}

#[test]
fn a_respelled_vendor_brings_back_neither_counted_keys_nor_a_withdrawn_file() {
    with_feed(&keyed(), async |gate| {
        let file = |vendor, lines: &[(&str, &str)]| keyed_day("2026-05-30", lines).replace("V1", vendor);
        gate.send(file("004182", &[("A", "1.00")])).await;
        gate.send(file("4182", &[("A", "1.00"), ("B", "2.00")])).await;
        gate.reviewer.decide(1, "addition").await.assert_refused(409, "share a key");
        gate.engineer.run("withdraw 1 --comment x").await.assert(0, "WITHDRAWAL");
        gate.reviewer.decide(2, "replacement").await;
        assert_eq!(gate.send(file("04182", &[("A", "1.00")])).await, "202 CORRECTION_PENDING/SLOT_MOVED");
    });
}

/// The same file fills 2026-03-04 under the first, and 2026-04-03 under the second.
fn month_first_then_day_first() -> [String; 2] {
    ["%m/%d/%Y", "%d/%m/%Y"]
        .map(|format| KEYLESS.replace(r#"role = "date""#, &format!(r#"role = "date", format = "{format}""#)))
}

#[test]
fn a_review_from_before_a_move_cannot_be_approved_in_its_old_slot() {
    let [before, after] = month_first_then_day_first();
    with_feed(&before, async |gate| {
        for amount in ["600.00", "650.00"] {
            gate.send(day("03/04/2026", &[amount])).await;
        }
        gate.apply(&after).await;
        gate.send_and("replacement", day("03/04/2026", &["650.00"])).await;
        gate.reviewer.decide(1, "replacement").await.assert_refused(409, "Reopen the file");
        assert_eq!(gate.counted_total().await, "650.00");
    });
}

#[test]
fn a_withdrawn_file_does_not_slip_back_in_through_a_move() {
    let [before, after] = month_first_then_day_first();
    with_feed(&before, async |gate| {
        gate.send(day("03/04/2026", &["1.00"])).await;
        gate.engineer.run("withdraw 1 --comment x").await.assert(0, "WITHDRAWAL");
        gate.reviewer.decide(1, "replacement").await;
        gate.apply(&after).await;
        assert_eq!(gate.send(day("03/04/2026", &["1.00"])).await, "202 CORRECTION_PENDING/SLOT_MOVED");
    });
}

#[test]
fn a_move_is_seen_even_where_the_old_file_lacks_todays_amount() {
    let [before, after] = month_first_then_day_first();
    with_feed(&before, async |gate| {
        gate.send(day("03/04/2026", &["1.00"])).await;
        gate.apply(&after.replace(r#"role = "amount""#, r#"role = "amount", from = "net""#)).await;
        assert_eq!(
            gate.send(day("03/04/2026", &["1.00"]).replace("amount", "net")).await,
            "202 CORRECTION_PENDING/SLOT_MOVED"
        );
    });
}

#[test]
fn two_real_vendors_that_differ_by_a_zero_can_both_count() {
    with_feed(KEYLESS, async |gate| {
        gate.send(HEADER.to_owned() + &rows("012", "2026-05-30", &["100.00"])).await;
        gate.send_and("addition", HEADER.to_owned() + &rows("12", "2026-05-30", &["777.00"])).await;
        assert_eq!(gate.counted_total().await, "877.00");
    });
}

#[test]
fn one_key_among_thousands_is_seen_again_also_after_the_key_has_changed() {
    let file = |date: &str, series: &str, last: (&str, &str)| {
        let keys: Vec<String> = (0..1_500).map(|number| format!("{series}{number}")).collect();
        keyed_day(date, &keys.iter().map(|key| (key.as_str(), &date[8..])).chain([last]).collect::<Vec<_>>())
    };
    with_feed(&keyed(), async |gate| {
        gate.send(file("2026-05-01", "A", ("X", "5.00"))).await;
        assert_eq!(gate.send(file("2026-05-02", "B", ("X", "6.00"))).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(file("2026-05-03", "C", ("X", "5"))).await, "202 CORRECTION_PENDING/KEY_SEEN");
        assert_eq!(gate.send(keyed_day("2026-05-04", &[("B7", "2.00")])).await, "202 CORRECTION_PENDING/KEY_SEEN");
        gate.apply(&keyed().replace(r#""description" }"#, r#""description", role = "key" }"#)).await;
        assert_eq!(gate.send(file("2026-05-05", "D", ("X", "6.00"))).await, "202 CORRECTION_PENDING/KEY_SEEN");
    });
}
