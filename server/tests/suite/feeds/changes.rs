use loadgate_fixtures::files::*;

use crate::harness::with_feed;

fn with_column(column: &str) -> String {
    KEYLESS.replace("  { name = \"amount\"", &format!("  {column},\n  {{ name = \"amount\""))
}

#[test]
fn a_new_column_leaves_a_retry_a_retry_and_dependent_views_standing() {
    with_feed(KEYLESS, async |gate| {
        let file =
            day("2026-05-30", &["1.00"]).replace("description", "description,tax").replace("item 0", "item 0,0.20");
        gate.send(&file).await;
        gate.sql("CREATE VIEW public.mart AS SELECT * FROM reporting.vendor_settlement").await;
        gate.apply(&with_column(r#"{ name = "tax", type = "decimal" }"#)).await;

        assert_eq!(gate.send(&file).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.send(file.replace("05-30", "05-31")).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(file.replace("1.00", "1.01")).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
        assert_eq!(gate.sql("SELECT sum(amount) FROM public.mart").await, "2.00");
        assert_eq!(
            gate.sql("SELECT settlement_date, tax FROM reporting.vendor_settlement ORDER BY 1").await,
            "2026-05-30|\n2026-05-31|0.20"
        );
    });
}

#[test]
fn mending_a_sign_makes_the_same_bytes_a_correction() {
    with_feed(KEYLESS, async |gate| {
        let file = day("2026-05-30", &["10.00", "3.00"]);
        gate.send(&file).await;
        gate.apply(
            &KEYLESS
                .replace(r#"role = "amount""#, r#"role = "amount", sign = { from = "description", is = ["item 1"] }"#),
        )
        .await;
        assert_eq!(gate.send(&file).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(gate.counted_total().await, "7.00");
    });
}

#[test]
fn a_key_may_come_and_go_without_making_a_retry_news() {
    with_feed(KEYLESS, async |gate| {
        let file = keyed_day("2026-05-30", &[("A", "1.00"), ("B", "2.00")]);
        gate.send(&file).await;
        for feed in [&keyed(), KEYLESS] {
            gate.apply(feed).await;
            assert_eq!(gate.send(&file).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        }
    });
}

#[test]
fn a_feed_with_loads_refuses_what_would_change_their_meaning() {
    let with_batch = with_column(r#"{ name = "batch", role = "batch", value = "1" }"#);
    with_feed(&with_batch, async |gate| {
        gate.send(SETTLEMENT).await;
        let forbidden = [
            (with_delivery(&with_batch, r#"slot = ["vendor", "batch"]"#), "its slot cannot change"),
            (with_batch.replace(r#""description""#, r#""description", type = "integer""#), "cannot change its type"),
            (with_batch.replace(r#", role = "currency""#, ""), "cannot change its role"),
            (with_batch.replace("description", "memo"), "cannot be removed or renamed"),
        ];
        for (feed, reason) in forbidden {
            gate.engineer.apply(&feed).await.assert_refused(422, reason);
        }
        let again = gate.engineer.apply(&with_batch.replace('\n', "\r\n")).await.json;
        assert_eq!((again["version"].as_i64(), again["changed"].as_bool()), (Some(1), Some(false)));
    });
}

#[test]
fn until_a_file_has_passed_anything_may_be_mended() {
    with_feed(&KEYLESS.replace(r#""description""#, r#""description", type = "integer""#), async |gate| {
        assert_eq!(gate.send(SETTLEMENT).await, "422 QUARANTINED/BAD_VALUE");
        gate.apply(KEYLESS).await;
        assert_eq!(gate.send(SETTLEMENT).await, "201 ACCEPTED/FIRST_VALID");
    });
}

#[test]
fn a_mistake_in_a_feed_file_is_named() {
    with_feed(KEYLESS, async |gate| {
        let mistakes = [
            (KEYLESS.replace(FEED, "manifest"), "name of a reporting view"),
            (KEYLESS.replace(FEED, &"a".repeat(60)), "would cut it short"),
            (KEYLESS.replace("description", "load_id"), "is reserved"),
            (KEYLESS.replace("description", "a\\\"; DROP"), "becomes a name in SQL"),
            (KEYLESS.replace(r#", role = "date""#, ""), "one column needs role = \"date\""),
            (with_delivery(KEYLESS, "spilt = true"), "unknown field `spilt`"),
        ];
        for (feed, words) in mistakes {
            gate.engineer.apply(&feed).await.assert_refused(422, words);
        }
    });
}

#[test]
fn names_that_are_words_of_sql_work() {
    let feed = r#"name = "vendor_settlement"
        columns = [
          { name = "date", role = "date" }, { name = "amount", role = "amount" }, { name = "order", role = "key" },
          { name = "user" }, { name = "line", type = "integer" }, { name = "sign", type = "timestamp" },
        ]"#;
    with_feed(feed, async |gate| {
        let file = "date,amount,order,user,line,sign\n2026-05-30,1.00,A,me,7,2026-05-30T04:14:00+02:00\n";
        gate.send(file).await;
        gate.send_and("replacement", file.replace("1.00", "2.00")).await;
        assert_eq!(
            gate.pipeline.get("/loads/2/rows").await.text.lines().last(),
            Some("2,file.csv,2,2026-05-30,2.00,A,me,7,2026-05-30T02:14:00Z")
        );
    });
}
