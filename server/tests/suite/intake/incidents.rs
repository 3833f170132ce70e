//! The two incidents that must be boring.

use chrono::{Days, NaiveDate, Utc};
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

fn waiver(vendor: &str) -> serde_json::Value {
    json!({"vendor": vendor, "until": Utc::now().date_naive() + Days::new(30), "comment": "new billing system"})
}

#[test]
fn the_doubled_settlement() {
    with_feed(&keyed(), async |gate| {
        let keyed_file = |date| keyed_day(date, &[("INV-1", "9.00")]).replace("V1", "VND-4182");
        gate.send(keyed_file("2026-05-29")).await;
        let original = gate.pipeline.send_with("filename=VND-4182_20260530", SETTLEMENT).await;
        original.assert_refused(422, "This is its first file without it, and the last with it was for 2026-05-29.");
        let retry = gate.pipeline.send_with("filename=VND-4182_20260530_retry_0214", RETRY).await;
        assert_eq!(retry.outcome(), "422 QUARANTINED/KEY_MISSING");
        retry.assert_refused(
            422,
            &format!("Its files have lacked it since {}", &original.arrival()["received_at"].as_str().unwrap()[..10]),
        );
        assert_eq!(gate.send(day("2026-05-30", &["1.00"])).await, "422 QUARANTINED/KEY_MISSING");

        let granted = gate.engineer.post("/feeds/vendor_settlement/waivers", waiver("vnd-4182")).await;
        assert_eq!((granted.status, granted.json["reopened"].as_array().unwrap().len()), (201, 2));
        assert_eq!(gate.pipeline.get("/arrivals/2").await.outcome(), "200 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.pipeline.get("/arrivals/3").await.outcome(), "200 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(gate.pipeline.get("/arrivals/4").await.outcome(), "200 QUARANTINED/KEY_MISSING");
        assert_eq!(gate.pipeline.get("/arrivals/2").await.load()["key_status"], "WAIVED");
        assert_eq!(
            gate.sql("SELECT amount_total FROM reporting.daily_totals WHERE business_date = '2026-05-30'").await,
            "4000.00"
        );

        gate.engineer.run("waiver list vendor_settlement").await.assert(0, "holds through");
        gate.send(keyed_file("2026-06-30")).await;
        gate.engineer.run("waiver list vendor_settlement").await.assert(0, "the key is back, so it can end");
        gate.engineer.run("waiver end vendor_settlement --vendor VND-4182").await.assert(0, "has ended");
        assert_eq!(gate.send(RETRY).await, "422 QUARANTINED/KEY_MISSING");
    });
}

#[test]
fn a_waiver_holds_through_its_last_day_and_no_longer() {
    with_feed(&keyed(), async |gate| {
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2020-01-01 --comment x")
            .await
            .assert(1, "has passed");
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2999-01-31 --comment x")
            .await
            .assert(0, "Reopened 0 held files");
        for (today, outcome) in
            [("2999-01-31", "201 ACCEPTED/FIRST_VALID"), ("2999-02-01", "422 QUARANTINED/KEY_MISSING")]
        {
            gate.set_clock(&format!("{today} 23:59Z")).await;
            assert_eq!(gate.send(day(today, &["1.00"])).await, outcome);
        }
        gate.pipeline.send(day("2999-02-02", &["1.00"])).await.assert_refused(422, "Its waiver ended on 2999-01-31.");
    });
}

#[test]
fn a_file_of_two_keyless_vendors_needs_both_waivers() {
    with_feed(&with_delivery(&keyed(), "split = true"), async |gate| {
        gate.send(day("2026-05-30", &["1.00"]) + &rows("V2", "2026-05-30", &["2.00"])).await;
        for (vendor, total) in [("V2", ""), ("V1", "3.00"), ("V1", "3.00")] {
            assert_eq!(gate.engineer.post("/feeds/vendor_settlement/waivers", waiver(vendor)).await.status, 201);
            assert_eq!(gate.counted_total().await, total);
        }
    });
}

#[test]
fn blank_and_repeated_keys_follow_their_settings() {
    with_feed(&with_delivery(&keyed(), "blank_keys = \"allow\"\nrepeated_keys = \"collapse\""), async |gate| {
        let sent = gate
            .pipeline
            .send(keyed_day("2026-05-30", &[("A", "1.00"), ("A", "1.00"), ("", "2.00"), ("", "2.00")]))
            .await;
        assert_eq!(
            (sent.load()["key_status"].as_str(), gate.counted_total().await.as_str()),
            (Some("PARTIAL"), "5.00")
        );
        assert_eq!(
            gate.send(keyed_day("2026-05-31", &[("B", "1.00"), ("B", "1.01")])).await,
            "422 QUARANTINED/KEY_REPEATED"
        );
        assert_eq!(gate.send(keyed_day("2026-05-31", &[("", "1.00")])).await, "422 QUARANTINED/KEY_MISSING");
    });
}

#[test]
fn a_key_is_a_repeat_only_within_its_own_slot_however_far_apart_it_stands() {
    with_feed(&with_delivery(&keyed(), "split = true\nrepeated_keys = \"collapse\""), async |gate| {
        let keys: Vec<String> = (0..3_000).chain([0, 2_999, 0]).map(|number| format!("K{number}")).collect();
        let lines: Vec<_> = keys.iter().map(|key| (key.as_str(), "1.00")).collect();
        let file = keyed_day("2026-05-30", &lines) + "V2,2026-05-30,K0,0.25,USD,item\n";
        gate.send(file).await;
        assert_eq!(gate.counted_total().await, "3000.25");
    });
}

#[test]
fn saturday_47_times() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("saturday.csv", day("2024-11-09", &["10.00", "20.00", "35.00"]));
        for run in 0..47 {
            let date = ["2024-11-10", "2024-11-09", "2024-11-11"][run % 3];
            let ran = gate
                .pipeline
                .run(&format!("submit vendor_settlement saturday.csv --execution-date {date} --run-id run-{run}"))
                .await;
            match date {
                "2024-11-09" => ran.assert(0, "counts"),
                _ => ran.assert(3, &format!("The data is of 2024-11-09, but the run for {date} must deliver {date}")),
            }
        }
        assert_eq!(
            gate.sql("SELECT status, count(*) FROM reporting.manifest GROUP BY 1 ORDER BY 1").await,
            "ACCEPTED|1\nDUPLICATE_RETRY|15\nQUARANTINED|31"
        );
        assert_eq!(gate.counted_total().await, "65.00");
        gate.pipeline.run("check vendor_settlement --date 2024-11-09").await.assert(0, "V1: COUNTED");
        gate.pipeline.run("check vendor_settlement --date 2024-11-10").await.assert(3, "V1: QUARANTINED");
    });
}

#[test]
fn lag_counts_expected_days_across_a_weekend_a_months_end_and_a_change_of_the_clocks() {
    let feed = with_delivery(
        KEYLESS,
        "lag_days = 1\n[expect]\ndays = ['mon', 'tue', 'wed', 'thu', 'fri']\ntimezone = 'America/New_York'",
    );
    with_feed(&feed, async |gate| {
        // The clocks go back on Sunday 2024-11-03, and in UTC these rows would be of the next day.
        for (execution_date, rows_at) in [
            ("2024-11-01", "2024-10-31T23:30:00-04:00"),
            ("2024-11-04", "2024-11-01T23:30:00-04:00"),
            ("2024-11-05", "2024-11-04T23:30:00-05:00"),
        ] {
            let file = day(rows_at, &["1.00"]);
            let next_day = execution_date.parse::<NaiveDate>().unwrap() + Days::new(1);
            assert_eq!(
                gate.pipeline.send_with(&format!("execution_date={next_day}"), &file).await.outcome(),
                "422 QUARANTINED/DATE_MISMATCH"
            );
            assert_eq!(
                gate.pipeline.send_with(&format!("execution_date={execution_date}"), &file).await.outcome(),
                "201 ACCEPTED/FIRST_VALID"
            );
        }
        let deliveries =
            gate.pipeline.get("/deliveries?feed=vendor_settlement&from=2024-10-30&to=2024-11-06").await.json;
        let states = deliveries["items"].as_array().unwrap().iter().map(|item| {
            format!("{} {}", &item["business_date"].as_str().unwrap()[5..], item["state"].as_str().unwrap())
        });
        assert_eq!(
            states.collect::<Vec<_>>(),
            ["10-31 COUNTED", "11-01 COUNTED", "11-04 COUNTED", "11-05 MISSING", "11-06 MISSING"]
        );
    });
}

#[test]
fn an_empty_file_means_nothing_today_only_where_the_feed_says_so() {
    with_feed(KEYLESS, async |gate| {
        let send = async |query: &str| gate.pipeline.send_with(query, HEADER).await;
        assert_eq!(send("execution_date=2024-11-10&vendor=V1").await.outcome(), "422 QUARANTINED/EMPTY");
        gate.apply(&with_delivery(KEYLESS, "allow_empty = true")).await;
        send("execution_date=2024-11-10").await.assert_refused(422, "--execution-date and --vendor");
        assert_eq!(send("execution_date=2024-11-10&vendor=V1").await.outcome(), "201 ACCEPTED/FIRST_VALID");
        gate.pipeline.run("check vendor_settlement --date 2024-11-10").await.assert(0, "counts");
        assert_eq!(gate.send(day("2024-11-10", &["1.00"])).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
    });
}
