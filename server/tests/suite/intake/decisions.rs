use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

#[test]
fn a_retry_in_another_order_and_spelling_counts_once() {
    with_feed(KEYLESS, async |gate| {
        let first = gate.pipeline.send_with("filename=VND-4182_20260530", SETTLEMENT).await;
        assert_eq!(first.outcome(), "201 ACCEPTED/FIRST_VALID");
        assert_eq!(first.load()["content_fingerprint"], FINGERPRINT);
        assert_eq!(first.load()["totals"], json!({"USD": "4000.00"}));

        let retry = gate.pipeline.send_with("filename=VND-4182_20260530_retry_0214", RETRY).await;
        assert_eq!(retry.outcome(), "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!((&retry.json["counts"], &retry.load()["duplicate_of"]), (&json!(true), &first.load()["id"]));

        assert_eq!(gate.counted_total().await, "4000.00");
        assert_eq!(
            gate.sql("TABLE reporting.daily_totals").await,
            "vendor_settlement|VND-4182|2026-05-30|USD|3|4000.00|0|0"
        );
        assert_eq!(
            gate.sql("SELECT * FROM reporting.vendor_settlement WHERE source_line = 2").await,
            "1|VND-4182_20260530|2|VND-4182|2026-05-30|1250.00|USD|software license charge"
        );
    });
}

#[test]
fn plain_sql_gives_the_same_fingerprint() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let query = "
            SELECT encode(sha256(convert_to(string_agg(row_hash, '|' ORDER BY row_hash COLLATE \"C\"), 'UTF8')), 'hex')
            FROM (SELECT encode(sha256(convert_to(
                      concat_ws('|', vendor_id, settlement_date, amount, currency_code, description), 'UTF8')), 'hex') \
                     AS row_hash
                  FROM reporting.vendor_settlement) hashed";
        assert_eq!(gate.sql(query).await, FINGERPRINT);
    });
}

#[test]
fn a_bad_value_quarantines_the_whole_file_and_blocks_no_resend() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        let bad = day("2026-05-29", &["1.00"]) + &rows("V1", "2026-05-30", &["2.00", "two"]);
        for _ in 0..2 {
            let refused = gate.pipeline.send(&bad).await;
            assert_eq!(refused.outcome(), "422 QUARANTINED/BAD_VALUE");
            refused.assert_refused(422, "Line 4, column amount: \"two\" is not a number. Correct it");
            assert_eq!(refused.arrival()["counts"], false);
        }
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate_rows.vendor_settlement").await, "0");
        assert_eq!(gate.engineer.get("/arrivals/1/file").await.text, bad);
        assert_eq!(gate.send(bad.replace("two", "2")).await, "201 ACCEPTED/FIRST_VALID ACCEPTED/FIRST_VALID");
    });
}

#[test]
fn each_fault_has_its_reason_and_nothing_counts() {
    with_feed(&with_delivery(&keyed(), "vendors = [\"v1\"]"), async |gate| {
        let good = keyed_day("2026-05-30", &[("A", "1.00"), ("B", "2.00")]);
        let faults = [
            (good.replace("item", "it\0em"), "UNREADABLE"),
            (good.replace("amount", "sum"), "MISSING_COLUMN"),
            (good.replace("2.00", ""), "BAD_VALUE"),
            (String::new(), "EMPTY"),
            (good.replace("30,B", "31,B"), "MIXED_SLOTS"),
            (good.replace("V1", "V2"), "UNKNOWN_VENDOR"),
            (good.replace("-30", "-29"), "DATE_MISMATCH"),
            (day("2026-05-30", &["1.00"]), "KEY_MISSING"),
            (good.replace(",B,", ",,"), "KEY_MISSING"),
            (good.replace(",B,", ",A,"), "KEY_REPEATED"),
        ];
        for (file, reason) in faults {
            let refused = gate.pipeline.send_with("execution_date=2026-05-30", &file).await;
            assert_eq!(refused.outcome(), format!("422 QUARANTINED/{reason}"));
        }
        assert_eq!(gate.counted_total().await, "");
    });
}

#[test]
fn a_split_file_fills_its_slots_and_a_longer_one_adds_only_the_new() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        let month =
            day("2026-05-29", &["1.00"]) + &rows("V2", "2026-05-29", &["2.00"]) + &rows("v1", "2026-05-29", &["4.00"]);
        assert_eq!(gate.send(&month).await, "201 ACCEPTED/FIRST_VALID ACCEPTED/FIRST_VALID");
        assert_eq!(
            gate.send(month + &rows("V1", "2026-05-30", &["8.00"])).await,
            "201 DUPLICATE_RETRY/SAME_CONTENT ACCEPTED/FIRST_VALID DUPLICATE_RETRY/SAME_CONTENT"
        );
        assert_eq!(gate.counted_total().await, "15.00");
    });
}

#[test]
fn a_batch_is_one_slot_whatever_its_dates_and_must_meet_its_control() {
    let feed = r#"name = "vendor_settlement"
        columns = [
          { name = "batch", role = "batch" },
          { name = "day", role = "date" },
          { name = "amount", role = "amount", debit = "debit", credit = "credit" },
        ]
        file.skip = [{ from = "type", is = ["Transfer"] }]
        controls = [{ check = "total", row = { from = "type", is = ["Payout"] }, from = "debit" }]
        delivery.slot = ["vendor", "batch"]"#;
    with_feed(feed, async |gate| {
        let file = "batch,day,type,debit,credit\n7,2026-05-29,Sale,,10.00\n7,2026-05-30,Fee,1.50,\n7,2026-05-30,\
                    Transfer,99.00,\n7,2026-05-31,Payout,8.50,\n";
        assert_eq!(gate.send(file).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(file.replace("8.50", "8.51")).await, "422 QUARANTINED/CONTROL_MISMATCH");
        assert_eq!(gate.send(file.replace("05-30", "06-02")).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
        assert_eq!(
            gate.sql(
                "SELECT batch, first_row_date, business_date, amount_total, currency FROM reporting.manifest WHERE \
                 load_id = 1"
            )
            .await,
            "7|2026-05-29|2026-05-30|8.50|XXX"
        );
    });
}

#[test]
fn money_is_never_summed_across_currencies() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["1.005", "2.00"]) + "V1,2026-05-30,7,eur,other\n").await;
        gate.apply(&format!("{KEYLESS}[file]\ndecimal_mark = \".\"")).await;
        gate.send(day("2026-05-30", &["1.005", "2.00"]) + "V1,2026-05-30,7,eur,other\n").await;
        assert_eq!(
            gate.sql("SELECT currency, row_count, amount_total FROM reporting.daily_totals ORDER BY 1").await,
            "EUR|1|7.00\nUSD|2|3.005"
        );
        assert_eq!(
            gate.sql("SELECT amount_total, currency FROM reporting.manifest WHERE status = 'ACCEPTED'").await,
            "|"
        );
    });
}

#[test]
fn a_file_of_several_chunks_comes_back_byte_for_byte_and_is_stored_once() {
    with_feed(KEYLESS, async |gate| {
        let file = day("2026-05-30", &vec!["0.01"; 70_000]);
        assert_eq!(gate.send(&file).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(&file).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.send(gzip(&file)).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert!(gate.engineer.get("/arrivals/2/file").await.text == file);
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.blobs").await, "2");
        assert_eq!(gate.counted_total().await, "700.00");
        assert_eq!(gate.pipeline.get("/loads/1/rows").await.text.lines().count(), 70_001);
    });
}

#[test]
fn loads_come_in_pages_and_by_filter() {
    with_feed(KEYLESS, async |gate| {
        for file in [SETTLEMENT, RETRY, CORRECTION, &day("2026-05-31", &["1.00"])] {
            gate.send(file).await;
        }
        let ids = async |query: &str| {
            let page = gate.pipeline.get(&format!("/loads?{query}")).await.json;
            (
                page["items"].as_array().unwrap().iter().map(|load| load["id"].as_i64().unwrap()).collect::<Vec<_>>(),
                page["next"].as_i64(),
            )
        };
        assert_eq!(ids("limit=3").await, (vec![1, 2, 3], Some(3)));
        assert_eq!(ids("limit=3&after=3").await, (vec![4], None));
        assert_eq!(ids("feed=&status=ACCEPTED&vendor=vnd-4182&date=2026-05-30").await, (vec![1], None));
        gate.pipeline.get("/loads?status=DONE").await.assert_refused(400, "expected one of `ACCEPTED`");
        gate.pipeline.get("/loads/9").await.assert_refused(404, "There is no load 9");
        gate.pipeline.get("/loads/2/rows").await.assert_refused(404, "Its rows are those of load 1");
    });
}

#[test]
fn a_misspelt_parameter_is_refused_rather_than_ignored() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline
            .send_with("executiondate=2026-05-31", SETTLEMENT)
            .await
            .assert_refused(400, "unknown field `executiondate`");
        gate.pipeline.send_with("filename=a%00b", SETTLEMENT).await.assert_refused(422, "NUL");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "0");
    });
}

#[test]
fn a_column_that_comes_or_goes_is_a_notice() {
    with_feed(KEYLESS, async |gate| {
        let widened = day("2026-05-30", &["2.00"]).replace("description", "description,Tax Code");
        let notices = async |file: &str| gate.pipeline.send(file).await.json["notices"].clone();
        assert_eq!(notices(&day("2026-05-29", &["1.00"])).await, json!([]));
        assert_eq!(
            notices(&widened).await,
            json!(["New since the vendor's last file, \"file.csv\": the column \"Tax Code\"."])
        );
        assert_eq!(notices(SETTLEMENT).await, json!([]));
        assert_eq!(
            notices(&day("2026-05-31", &["3.00"])).await,
            json!(["Gone since the vendor's last file, \"file.csv\": the column \"Tax Code\"."])
        );
    });
}

#[test]
fn a_large_file_is_read_anew_under_another_name_or_feed_version() {
    let by_name = KEYLESS.replace(r#"role = "vendor""#, r#"role = "vendor", from_filename = '^(\w+)'"#);
    with_feed(&with_delivery(&by_name, "replay_min_rows = 0"), async |gate| {
        let file = day("2026-05-30", &["1.00"; 1_000]);
        let send = async |name: &str| gate.pipeline.send_with(&format!("filename={name}"), &file).await.outcome();
        assert_eq!(
            [send("a.csv").await, send("a.csv").await, send("b.csv").await],
            ["201 ACCEPTED/FIRST_VALID", "201 DUPLICATE_RETRY/SAME_CONTENT", "201 ACCEPTED/FIRST_VALID"]
        );
        gate.apply(
            &by_name
                .replace(r#"role = "amount""#, r#"role = "amount", sign = { from = "currency_code", is = ["USD"] }"#),
        )
        .await;
        assert_eq!(send("a.csv").await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
    });
}
