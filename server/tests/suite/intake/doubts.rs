//! What may make a total wrong holds the load, once.

use loadgate_fixtures::files::*;
use loadgate_fixtures::offline::*;
use serde_json::json;

use crate::harness::*;

const HELD: &str = "202 CORRECTION_PENDING/DOUBTFUL";
const COUNTS: &str = "201 ACCEPTED/FIRST_VALID";

fn ending_in(date: &str, label: &str, amount: &str) -> String {
    lines(&[(date, "60.00", "rent"), (date, "30.00", "power"), (date, "10.00", "tea"), (date, amount, label)])
}

fn signed(test: &str) -> String {
    KEYLESS.replace(r#""amount" }"#, &format!(r#""amount", sign = {{ from = "description", {test} }} }}"#))
}

#[test]
fn a_sum_row_is_held_in_any_words_and_only_once_for_the_same_words() {
    with_feed(KEYLESS, async |gate| {
        for (date, label) in [("2026-05-01", "GrandTotal"), ("2026-05-02", "Totalen"), ("2026-05-03", "Итого")] {
            let sent = gate.pipeline.send(ending_in(date, label, "100.00")).await;
            assert_eq!(sent.outcome(), HELD);
            let doubt = &sent.arrival()["doubts"][0];
            assert_eq!((&doubt["kind"], &doubt["line"]), (&json!("sum_row"), &json!(5)));
            assert!(doubt["message"].as_str().unwrap().contains("100.00 USD"), "{doubt}");
        }
        assert_eq!(gate.counted_total().await, "");
        gate.assert_page("/reviews/1", "It is right: approve it. It is not: reject it.").await;
        gate.reviewer.decide(2, "replacement").await;
        let again =
            lines(&[("2026-05-04", "1.00", "a"), ("2026-05-04", "2.00", "b"), ("2026-05-04", "3.00", "Totalen 4")]);
        let again = gate.pipeline.send(again).await;
        assert_eq!(again.outcome(), COUNTS);
        assert!(again.arrival()["notices"].to_string().contains("approved the like before"));
        assert_eq!(
            gate.send(lines(&[("2026-05-05", "100.00", "van"), ("2026-05-05", "100.00", "Trailer hire")])).await,
            COUNTS
        );
    });
}

#[test]
fn a_marker_that_no_counted_file_had_is_held_once() {
    with_feed(&signed(r#"is = ["Debit"]"#), async |gate| {
        let file = |date, amount, marker| lines(&[(date, "50.00", "Credit"), (date, amount, marker)]);
        assert_eq!(gate.send(file("2026-05-01", "1.00", "Debit")).await, COUNTS);
        let sent = gate.pipeline.send(file("2026-05-02", "20.00", "DR")).await;
        assert_eq!(sent.outcome(), HELD);
        assert!(sent.load()["message"].as_str().unwrap().contains("20.00 USD"), "{}", sent.text);
        assert_eq!(gate.send(file("2026-05-03", "3.00", "")).await, HELD);
        gate.send_and("replacement", file("2026-05-04", "4.00", "Interest")).await;
        assert_eq!(gate.send(file("2026-05-05", "5.00", "INTEREST")).await, COUNTS);
    });
    let strict = signed(r#"is = ["D"], otherwise = ["C"]"#);
    for marker in ["DR", ""] {
        assert!(summary(read(&strict, lines(&[("2026-05-01", "1.00", marker)]))).starts_with("BAD_VALUE Line 2"));
    }
}

#[test]
fn a_feed_learns_its_markers_from_files_that_counted_before_it_watched_them() {
    with_feed(KEYLESS, async |gate| {
        gate.send(lines(&[("2026-05-01", "1.00", "Credit")])).await;
        gate.apply(&signed(r#"is = ["Debit"]"#)).await;
        assert_eq!(gate.send(lines(&[("2026-05-02", "2.00", "DR")])).await, HELD);
        assert_eq!(gate.send(lines(&[("2026-05-03", "3.00", "Credit")])).await, COUNTS);
    });
}

#[test]
fn a_file_of_skipped_rows_is_not_nothing_today_until_someone_says_so() {
    let feed = with_file(
        &with_delivery(KEYLESS, "allow_empty = true"),
        r#"keep = [{ from = "description", is = ["Settled"] }]"#,
    );
    with_feed(&feed, async |gate| {
        let send = async |date: &str, text: &str| {
            gate.pipeline
                .send_with(&format!("execution_date={date}&vendor=V1"), lines(&[(date, "5000.00", text)]))
                .await
        };
        let sent = send("2026-05-01", "Pending").await;
        assert_eq!(sent.outcome(), HELD);
        assert_eq!(sent.arrival()["skipped"]["rows"][0]["line"], 2);
        gate.assert_page("/arrivals/1", "2 5,000.00 USD").await;
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(send("2026-05-02", "Pending").await.outcome(), COUNTS);
        assert_eq!(send("2026-05-03", "Completed").await.outcome(), HELD);
    });
}

#[test]
fn a_date_far_ahead_holds_its_own_load() {
    with_feed(&split(), async |gate| {
        let file = lines(&[("2026-05-01", "1.00", "a"), ("2569-05-01", "2.00", "b")]);
        assert_eq!(gate.send(file).await, "202 ACCEPTED/FIRST_VALID CORRECTION_PENDING/DOUBTFUL");
    });
}
