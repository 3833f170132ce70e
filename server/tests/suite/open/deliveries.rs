//! Which files are expected, under a controlled clock.

use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::{Gate, with_feed};

fn new_york(by: &str, days: &str) -> String {
    with_delivery(KEYLESS, "lag_days = 1") + &format!("[expect]\nby = '{by}'\ntimezone = 'America/New_York'\n{days}")
}

/// As the API gives them, which the reporting view must match up to today.
async fn states(gate: &Gate, from: &str, to: &str) -> String {
    let items = gate.pipeline.get(&format!("/deliveries?feed={FEED}&from={from}&to={to}")).await.json;
    let line = |item: &serde_json::Value| {
        format!(
            "{}|{}|{}",
            &item["business_date"].as_str().unwrap()[5..],
            item["vendor"].as_str().unwrap(),
            item["state"].as_str().unwrap()
        )
    };
    let lines = items["items"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n");
    let view = format!(
        "SELECT to_char(business_date, 'MM-DD'), vendor, state FROM reporting.deliveries WHERE business_date BETWEEN \
         '{from}' AND '{to}'"
    );
    assert_eq!(gate.sql(&view).await, lines);
    lines.replace('\n', " ")
}

async fn check(gate: &Gate, date: &str) -> i32 {
    gate.pipeline.run(&format!("check {FEED} --date {date} --counted")).await.exit
}

#[test]
fn a_weekend_and_a_holiday_owe_nothing_and_move_the_deadline() {
    // 2037-12-25 is a Friday.
    with_feed(
        &new_york("07:00", "days = ['mon', 'tue', 'wed', 'thu', 'fri']\nholidays = [2037-12-25]"),
        async |gate| {
            gate.set_clock("2037-12-24 11:00Z").await;
            gate.send(day("2037-12-23", &["1.00"])).await;
            gate.set_clock("2037-12-28 11:59:59Z").await;
            assert_eq!(states(gate, "2037-12-20", "2037-12-28").await, "12-23|V1|COUNTED 12-24|V1|DUE 12-28|V1|DUE");
            assert_eq!(gate.alerts().await, "");
            gate.set_clock("2037-12-28 12:00Z").await;
            gate.send(day("2037-12-26", &["2.00"])).await;
            assert_eq!(
                states(gate, "2037-12-24", "2037-12-28").await,
                "12-24|V1|MISSING 12-26|V1|COUNTED 12-28|V1|DUE"
            );
            assert_eq!(gate.alerts().await, "DELIVERY_MISSING 1");
            gate.send(day("2037-12-24", &["3.00"])).await;
            assert_eq!(gate.alerts().await, "");
        },
    );
}

#[test]
fn a_deadline_follows_both_changes_of_the_clocks() {
    // In 2037 New York's clocks go forward on 8 March, and back on 1 November.
    let cases = [
        ("07:00", "03-06", "03-07 12:00"),
        ("07:00", "03-07", "03-08 11:00"),
        ("02:30", "03-07", "03-08 07:30"),
        ("07:00", "10-30", "10-31 11:00"),
        ("07:00", "10-31", "11-01 12:00"),
        ("01:30", "10-31", "11-01 06:30"),
    ];
    with_feed(KEYLESS, async |gate| {
        gate.set_clock("2037-03-01 12:00Z").await;
        gate.send(day("2037-03-01", &["1.00"])).await;
        for (by, date, due) in cases {
            gate.set_clock("2037-03-01 12:00Z").await;
            gate.apply(&new_york(by, "")).await;
            let due = chrono::NaiveDateTime::parse_from_str(&format!("2037-{due}"), "%Y-%m-%d %H:%M").unwrap();
            let full = format!("2037-{date}");
            for (now, state) in [(due - chrono::TimeDelta::seconds(1), "DUE"), (due, "MISSING")] {
                gate.set_clock(&format!("{now}Z")).await;
                assert_eq!(states(gate, &full, &full).await, format!("{date}|V1|{state}"), "{by} at {now}");
            }
        }
        gate.engineer
            .apply(&new_york("07:00", "").replace("America/New_York", "CET"))
            .await
            .assert_refused(422, "or a place");
    });
}

#[test]
fn a_listed_vendor_is_expected_unseen_but_not_before_it_joined() {
    with_feed(&with_delivery(KEYLESS, "vendors = ['V1', 'V2']"), async |gate| {
        gate.set_clock("2037-01-02 12:00Z").await;
        gate.send(day("2037-01-01", &["1.00"])).await;
        gate.apply(&with_delivery(KEYLESS, "vendors = ['V1', 'v3', 'V2']")).await;
        assert_eq!(
            states(gate, "2037-01-01", "2037-01-02").await,
            "01-01|V1|COUNTED 01-01|V2|MISSING 01-02|V1|DUE 01-02|V2|DUE 01-02|v3|DUE"
        );
    });
}

#[test]
fn an_excuse_passes_the_check_until_a_file_comes_or_it_is_revoked() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.pipeline.send_with("execution_date=2026-05-02", "junk\n").await;
        let excuse =
            async |rest: &str| gate.reviewer.run(&format!("delivery excuse {FEED} --from 2026-05-02 {rest}")).await;
        excuse("--vendor V9 --comment x").await.assert(1, "expects no vendor");
        excuse("--vendor V1 --comment=").await.assert(1, "Say why");
        excuse("--vendor v1 --to 2026-05-04 --comment strike")
            .await
            .assert(0, "V1 is excused from 2026-05-02 through 2026-05-04");
        assert_eq!((check(gate, "2026-05-02").await, check(gate, "2026-05-05").await), (0, 3));

        gate.pipeline.send_with("execution_date=2026-05-03", "more junk\n").await;
        gate.send(day("2026-05-04", &["2.00"])).await;
        assert_eq!(
            states(gate, "2026-05-02", "2026-05-04").await,
            "05-02|V1|EXCUSED 05-03|V1|QUARANTINED 05-04|V1|COUNTED"
        );
        gate.reviewer.run("quarantine acknowledge 3 --comment x").await.assert(0, "Acknowledged");
        assert_eq!(check(gate, "2026-05-03").await, 0);
        gate.reviewer.run("delivery revoke 1 --comment mistake").await.assert(0, "revoked");
        assert_eq!(check(gate, "2026-05-02").await, 3);
    });
}

#[test]
fn a_retired_vendor_is_expected_again_once_its_file_counts() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        let retire = async |from: &str| {
            gate.reviewer
                .post(&format!("/feeds/{FEED}/retirements"), json!({"vendor": "V1", "from": from, "comment": "gone"}))
                .await
        };
        retire("2026-05-01").await.assert_refused(409, "counts for 2026-05-01");
        assert_eq!(retire("2026-05-03").await.status, 201);
        assert_eq!(states(gate, "2026-05-01", "2026-05-09").await, "05-01|V1|COUNTED 05-02|V1|MISSING");
        gate.send(day("2026-05-08", &["2.00"])).await;
        assert_eq!(states(gate, "2026-05-03", "2026-05-09").await, "05-08|V1|COUNTED 05-09|V1|MISSING");
    });
}

#[test]
fn a_new_calendar_can_lift_a_past_duty_but_not_impose_one() {
    // 2037-01-02 is a Friday.
    with_feed(&format!("{KEYLESS}[expect]\ndays = ['fri', 'mon']"), async |gate| {
        gate.set_clock("2037-01-07 12:00Z").await;
        gate.send(day("2037-01-02", &["1.00"])).await;
        gate.apply(&format!("{KEYLESS}[expect]\nholidays = [2037-01-05]")).await;
        assert_eq!(states(gate, "2037-01-02", "2037-01-07").await, "01-02|V1|COUNTED 01-07|V1|DUE");
    });
}

#[test]
fn a_vendor_that_is_not_daily_owes_nothing_between_files_and_alerts_once() {
    // 2037-03-01 is a Sunday.
    for (setting, dates, due) in [
        ("schedule = 'weekly'", ["2037-02-13", "2037-02-16"], "03-01"),
        ("schedule = 'monthly'", ["2037-01-25", "2037-02-27"], "03-31"),
        ("max_gap_days = 16", ["2037-02-01", "2037-02-13"], "03-01"),
    ] {
        with_feed(KEYLESS, async |gate| {
            for date in dates {
                gate.set_clock(&format!("{date} 12:00Z")).await;
                gate.send(day(date, &["1.00"])).await;
            }
            gate.set_clock(&format!("2037-{due} 12:00Z")).await;
            let missing = dates[0].parse::<chrono::NaiveDate>().unwrap().succ_opt().unwrap();
            let page = gate.words_for("engineer", &format!("/calendar/day?feed={FEED}&vendor=V1&date={missing}")).await;
            assert_eq!(page.contains("schedule = \"monthly\""), setting.contains("monthly"), "{page}");
            gate.apply(&format!("{KEYLESS}[expect]\n{setting}")).await;
            let counted = format!("{}|V1|COUNTED {}|V1|COUNTED", &dates[0][5..], &dates[1][5..]);
            assert_eq!(states(gate, "2037-01-01", &format!("2037-{due}")).await, format!("{counted} {due}|V1|DUE"));
            assert_eq!(
                (gate.alerts().await.as_str(), check(gate, &missing.to_string()).await),
                ("CONTROL_WEAKENED 1", 3)
            );
            let late = format!("2037-{due}").parse::<chrono::NaiveDate>().unwrap() + chrono::Days::new(3);
            gate.set_clock(&format!("{late} 12:00Z")).await;
            assert_eq!(states(gate, "2037-01-01", &late.to_string()).await, format!("{counted} {due}|V1|MISSING"));
            assert_eq!(gate.alerts().await, "CONTROL_WEAKENED 1, DELIVERY_MISSING 1");
            gate.apply(&format!("{KEYLESS}[expect]\nschedule = 'none'")).await;
            assert_eq!(gate.alerts().await, "CONTROL_WEAKENED 1, CONTROL_WEAKENED 1");
        });
    }
}

#[test]
fn the_calendar_puts_vendors_in_doubt_first_whichever_feed_has_them() {
    let split = with_delivery(KEYLESS, "split = true");
    with_feed(&split, async |gate| {
        gate.apply(&split.replace(FEED, "z_last")).await;
        let file = |days: &[&str]| {
            let rows = days.iter().map(|day| format!("{day},{}.00,USD,x\n", day.len()));
            HEADER.to_owned() + &rows.collect::<String>()
        };
        gate.send(file(&["A,2026-05-01", "A,2026-05-02", "BB,2026-05-01"])).await;
        gate.pipeline.write("last.csv", file(&["CCC,2026-05-01", "DDDD,2026-05-01", "DDDD,2026-05-02"]));
        gate.pipeline.run("submit z_last last.csv").await.assert(0, "counts");
        let reader = gate.service.actor_by_token(&gate.reviewer.token).await.unwrap();
        let days = "2026-05-01".parse().unwrap()..="2026-05-02".parse().unwrap();
        for count in 1..=4 {
            let shown = gate.service.calendar(&reader, None, days.clone(), count).await.unwrap();
            let vendors: Vec<&str> = shown.iter().map(|(_, days)| days[0].vendor.as_str()).collect();
            assert_eq!(vendors, ["BB", "CCC", "A", "DDDD"][..count]);
        }
    });
}
