//! Alerts open, group, and end with their cause.

use loadgate::worker::inbox::Inbox;
use loadgate_fixtures::files::*;
use loadgate_gate::alerts::outbox::Topic;

use crate::harness::{Answer, Gate, with_feed};

/// Sets the clock, and gives the outbox a channel to write for.
async fn listen_at(gate: &Gate, at: &str) {
    gate.set_clock(at).await;
    gate.service.announce_channel(&loadgate_core::Scope::All, "test", "webhook", &[Topic::Alerts]).await.unwrap();
}

async fn messages(gate: &Gate) -> String {
    gate.sql("SELECT substr(kind, 7) FROM loadgate.outbox ORDER BY id").await.replace('\n', " ")
}

#[test]
fn forty_six_stale_runs_make_one_alert_and_one_message() {
    for (query, alert) in [("execution_date=2037-01-04", "QUARANTINE 46"), ("", "RETRY_STORM 46")] {
        with_feed(KEYLESS, async |gate| {
            listen_at(gate, "2037-01-03 23:00Z").await;
            gate.send(day("2037-01-03", &["1.00"])).await;
            for _ in 0..46 {
                gate.pipeline.send_with(query, day("2037-01-03", &["1.00"])).await;
                gate.alerts().await;
            }
            assert_eq!((gate.alerts().await.as_str(), messages(gate).await.as_str()), (alert, "opened"));
            gate.reviewer.run("alert list").await.assert(0, "46");

            gate.reviewer.run("quarantine acknowledge 47 --comment x").await;
            gate.set_clock("2037-01-04 23:00Z").await;
            assert_eq!((gate.alerts().await.as_str(), messages(gate).await.as_str()), ("", "opened ended"));
            gate.set_clock("2037-01-05 00:00Z").await;
            assert_eq!(gate.alerts().await, "DELIVERY_MISSING 1");
        });
    }
}

#[test]
fn a_review_alerts_when_it_opens_and_again_when_it_is_overdue() {
    with_feed(KEYLESS, async |gate| {
        listen_at(gate, "2037-01-01 08:00Z").await;
        gate.send(day("2037-01-02", &["1.00"])).await;
        for amount in 2..=7 {
            gate.send(day("2037-01-02", &[&amount.to_string()])).await;
            gate.alerts().await;
        }
        assert_eq!(messages(gate).await, "opened updated updated");
        gate.set_clock("2037-01-02 08:00Z").await;
        assert_eq!(
            (gate.alerts().await, messages(gate).await),
            ("REVIEW_OPEN 6".into(), "opened updated updated updated".into())
        );
        gate.set_clock("2037-01-02 08:01Z").await;
        assert_eq!(gate.alerts().await, "REVIEW_OPEN 6, REVIEW_OVERDUE 6");
        for review in 1..=5 {
            gate.reviewer.decide(review, "reject").await;
        }
        gate.alerts().await;
        let followed = gate.page("/alerts/1", &gate.sign_in("reviewer").await).send().await.unwrap();
        assert_eq!(followed.headers()["location"], "/reviews/6");
        gate.reviewer.decide(6, "replacement").await;
        assert_eq!(gate.alerts().await, "");
    });
}

#[test]
fn a_lost_key_alerts_and_so_does_the_end_of_its_waiver() {
    with_feed(&keyed(), async |gate| {
        listen_at(gate, "2037-01-01 08:00Z").await;
        gate.send(day("2037-01-09", &["1.00"])).await;
        assert_eq!(gate.alerts().await, "KEY_MISSING 1");
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2037-01-05 --comment x")
            .await
            .assert(0, "Reopened 1");
        assert_eq!(gate.alerts().await, "");
        gate.set_clock("2037-01-02 00:00Z").await;
        assert_eq!(gate.alerts().await, "WAIVER_ENDING 1");
        gate.send(keyed_day("2037-01-10", &[("A", "1.00")])).await;
        assert_eq!(gate.alerts().await, "");
    });
}

#[test]
fn old_history_raises_no_flood_and_a_missing_day_stays_until_it_is_settled() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        listen_at(gate, "2037-06-01 12:00Z").await;
        for month in 1..=5 {
            let vendors: String =
                (1..=20).map(|vendor| rows(&format!("V{vendor}"), &format!("2037-0{month}-20"), &["1.00"])).collect();
            gate.send(HEADER.to_owned() + &vendors).await;
            gate.alerts().await;
        }
        assert_eq!((gate.alerts().await, messages(gate).await), ("DELIVERY_MISSING 20".into(), "opened".into()));
        for vendor in 2..=20 {
            gate.reviewer
                .run(&format!("delivery retire {FEED} --vendor V{vendor} --from 2037-05-21 --comment x"))
                .await
                .assert(0, "retired");
        }
        gate.reviewer
            .run(&format!("delivery retire {FEED} --vendor V1 --from 2037-06-01 --comment x"))
            .await
            .assert(0, "retired");
        gate.set_clock("2037-12-01 12:00Z").await;
        assert_eq!(gate.alerts().await, "DELIVERY_MISSING 1");
        gate.reviewer
            .run(&format!("delivery excuse {FEED} --vendor V1 --date 2037-05-31 --comment x"))
            .await
            .assert(0, "excused");
        assert_eq!((gate.alerts().await, messages(gate).await), ("".into(), "opened ended".into()));
    });
}

/// Four weeks from Monday 2037-06-01 of busy Fridays and quiet Saturdays.
async fn usual_month(gate: &Gate) {
    gate.set_clock("2037-05-01 12:00Z").await;
    for week in 0..4 {
        gate.send(day(&format!("2037-06-{:02}", 5 + 7 * week), &[&format!("100{week}.00")])).await;
        gate.send(day(&format!("2037-06-{:02}", 6 + 7 * week), &[&format!("1{week}.00")])).await;
    }
}

#[test]
fn an_unusual_volume_counts_but_alerts_and_a_quiet_saturday_is_normal() {
    with_feed(KEYLESS, async |gate| {
        usual_month(gate).await;
        assert!(gate.pipeline.send(day("2037-07-04", &["9.00"])).await.load()["unusual_volume"].is_null());
        assert_eq!(gate.alerts().await, "");
        gate.pipeline.write("friday.csv", day("2037-07-03", &["9.00"]));
        gate.pipeline
            .run("submit vendor_settlement friday.csv")
            .await
            .assert(0, "9.00 USD against a usual 1,001.50, by the median of its last 4 Fridays");
        assert_eq!(gate.alerts().await, "UNUSUAL_VOLUME 1");

        let cookie = gate.sign_in("reviewer").await;
        let home = async || Answer::to(gate.page("/?date=2037-07-03", &cookie)).await.text;
        assert!(home().await.contains("far from the usual volume"));
        gate.reviewer.run("alert acknowledge 9 --comment x").await.assert(1, "not a load of unusual volume");
        gate.reviewer.run("alert acknowledge 10 --comment holiday").await.assert(0, "Acknowledged");
        assert!(gate.alerts().await.is_empty() && home().await.contains("You can rely on"));
    });
}

#[test]
fn an_unusual_volume_is_held_where_the_feed_asks_and_only_the_last_eight_set_the_measure() {
    with_feed(KEYLESS, async |gate| {
        let friday = |week: u64| {
            (chrono::NaiveDate::from_ymd_opt(2037, 1, 2).unwrap() + chrono::Days::new(7 * week)).to_string()
        };
        gate.set_clock("2037-06-01 12:00Z").await;
        for week in 0..15 {
            gate.send(day(&friday(week), &[if week < 10 { "1.00" } else { "100.00" }])).await;
        }
        gate.apply(&format!("{KEYLESS}[review]\nhold_unusual_volume = true")).await;
        assert_eq!(gate.send(day(&friday(15), &["100.00"])).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(gate.send(day(&friday(16), &["1.00"])).await, "202 CORRECTION_PENDING/UNUSUAL_VOLUME");
        assert_eq!(gate.send(day(&friday(17), &["25.00"; 4])).await, "202 CORRECTION_PENDING/UNUSUAL_VOLUME");
        assert_eq!(
            gate.send(HEADER.to_owned() + &rows("V2", &friday(16), &["2.00"])).await,
            "201 ACCEPTED/FIRST_VALID"
        );
    });
}

#[test]
fn an_inbox_that_keeps_failing_alerts_until_it_works() {
    with_feed(KEYLESS, async |gate| {
        gate.set_clock("2026-05-30 12:00Z").await;
        let settings = toml::from_str("feed = 'later'\nsource = '.'\nsettle_seconds = 0").unwrap();
        let mut inbox = Inbox::open(settings, &gate.pipeline.folder).unwrap();
        gate.pipeline.write("a.csv", SETTLEMENT);
        for alert in ["", "INBOX_FAILING 2"] {
            inbox.poll_and_report(&gate.service).await;
            assert_eq!(gate.alerts().await, alert);
        }
        gate.reviewer.run("alert list").await.assert(0, "could not take a.csv: There is no feed");
        gate.apply(&KEYLESS.replace(FEED, "later")).await;
        inbox.poll_and_report(&gate.service).await;
        assert_eq!(gate.alerts().await, "");
    });
}

#[test]
fn each_vendor_and_day_that_goes_missing_is_news_however_it_came_to() {
    with_feed(&with_delivery(KEYLESS, "split = true"), async |gate| {
        listen_at(gate, "2037-01-01 12:00Z").await;
        let month: String = (1..=31)
            .flat_map(|day| ["A", "B"].map(|vendor| rows(vendor, &format!("2037-01-{day:02}"), &["1.00"])))
            .collect();
        gate.send(HEADER.to_owned() + &month).await;
        gate.set_clock("2037-01-31 12:00Z").await;
        for (load, alert, said) in [(2, "DELIVERY_MISSING 1", "opened"), (33, "DELIVERY_MISSING 2", "opened updated")] {
            let review =
                gate.reviewer.post(&format!("/loads/{load}/withdraw"), serde_json::json!({"comment": "x"})).await;
            gate.engineer.decide(review.json["id"].as_i64().unwrap(), "replacement").await;
            assert_eq!((gate.alerts().await.as_str(), messages(gate).await.as_str()), (alert, said));
        }
        gate.set_clock("2037-02-02 12:00Z").await;
        gate.pipeline
            .send_with("execution_date=2037-02-01", HEADER.to_owned() + &rows("A", "2037-01-31", &["1.00"]))
            .await;
        assert_eq!(gate.alerts().await, "DELIVERY_MISSING 4, QUARANTINE 1");
    });
}

#[test]
fn a_feed_of_one_vendor_alerts_even_if_its_first_file_never_comes() {
    with_feed(KEYLESS, async |gate| {
        gate.set_clock("2037-01-01 12:00Z").await;
        gate.apply(
            "name = \"bank\"\ncolumns = [{ name = 'day', role = 'date' }, { name = 'amount', role = 'amount' \
             }]\nexpect.by = '18:00'",
        )
        .await;
        assert_eq!(gate.alerts().await, "");
        gate.set_clock("2037-01-02 18:00Z").await;
        assert_eq!(gate.alerts().await, "DELIVERY_MISSING 2");
    });
}

#[test]
fn a_day_that_goes_missing_again_is_told_again() {
    with_feed(KEYLESS, async |gate| {
        listen_at(gate, "2037-01-01 08:00Z").await;
        gate.send(HEADER.to_owned() + &rows("V1", "2037-01-01", &["1.00"])).await;
        gate.send(HEADER.to_owned() + &rows("V2", "2037-01-01", &["2.00"])).await;
        gate.set_clock("2037-01-03 08:00Z").await;
        assert_eq!(gate.alerts().await, "DELIVERY_MISSING 2");
        gate.reviewer
            .run("delivery excuse vendor_settlement --vendor V1 --date 2037-01-02 --comment x")
            .await
            .assert(0, "");
        assert_eq!((gate.alerts().await, messages(gate).await), ("DELIVERY_MISSING 1".into(), "opened".into()));
        gate.reviewer.run("delivery revoke 1 --comment x").await.assert(0, "");
        gate.set_clock("2037-01-03 20:00Z").await;
        assert_eq!((gate.alerts().await, messages(gate).await), ("DELIVERY_MISSING 2".into(), "opened updated".into()));
    });
}
