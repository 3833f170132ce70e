//! No day is green while something is open, and nothing is open that the files can settle.

use loadgate_fixtures::bank::{Form, mt940};
use loadgate_fixtures::files::*;
use serde_json::json;

use super::reliance::strict;
use crate::harness::{Gate, starting_from, with_feed};

fn month_to_date() -> String {
    growing() + "covers = 'month'\n"
}

/// One row for each of these days of May. That of 2 May is 5,000.00, and each other 40.00.
fn may(days: &[u32]) -> String {
    let row = |day: &u32| format!("V1,2026-05-{day:02},{},USD,order {day}\n", if *day == 2 { 5000 } else { 40 });
    HEADER.to_owned() + &days.iter().map(row).collect::<String>()
}

/// A file that is the first to leave a day out waits, since the rows may have moved.
async fn send_and_let_in(gate: &Gate, file: String) {
    let sent = gate.pipeline.send(file).await;
    if sent.status == 202 {
        let decided = gate.reviewer.decide(sent.review_id(), "replacement").await;
        assert_eq!(decided.status, 200, "{decided:?} {sent:?}");
    }
}

fn at(clock: &str, feed: &str, test: impl AsyncFnOnce(&Gate)) {
    starting_from(
        async |_| (),
        async |gate| {
            gate.set_clock(clock).await;
            gate.apply(feed).await;
            test(gate).await;
        },
    );
}

#[test]
fn a_voided_day_stays_open_until_a_newer_file_has_it() {
    with_feed(&growing(), async |gate| {
        let first = may(&[1, 2, 3]) + "V1,2026-05-03,2,USD,a fee\n";
        gate.send(&first).await;
        send_and_let_in(gate, may(&[1, 3, 4]) + "V1,2026-05-03,2,USD,a fee\n").await;
        assert_eq!(gate.open_on("05-01", "05-04").await, "LEFT_OUT 05-02 5000.00");

        gate.send(&first).await;
        let terms = json!({"comment": "x", "without_lines": [5]});
        let withdrawal = gate.engineer.post("/loads/3/withdraw", terms).await.json["id"].as_i64().unwrap();
        assert_eq!(gate.reviewer.decide(withdrawal, "replacement").await.status, 200);
        assert_eq!(gate.open_on("05-01", "05-04").await, "LEFT_OUT 05-02 5000.00");
        assert_eq!(strict(gate, "2026-05-02").await, 3);
        assert!(gate.alerts().await.contains("LEFT_OUT 1"));

        gate.send(may(&[1, 2, 3, 4, 5])).await;
        assert_eq!(strict(gate, "2026-05-02").await, 0);
    });
}

#[test]
fn an_answer_does_not_hide_a_later_voiding() {
    with_feed(&growing(), async |gate| {
        gate.send(may(&[1, 2, 3])).await;
        send_and_let_in(gate, may(&[1, 3, 4])).await;
        assert_eq!(gate.answer_all("kind=LEFT_OUT").await.status, 201);
        send_and_let_in(gate, may(&[1, 3, 4, 5])).await;
        assert_eq!(gate.open_on("05-01", "05-05").await, "");

        send_and_let_in(gate, may(&[1, 2, 3, 4, 5, 6])).await;
        send_and_let_in(gate, may(&[1, 3, 4, 5, 6, 7])).await;
        assert_eq!(gate.open_on("05-01", "05-07").await, "LEFT_OUT 05-02 5000.00");
        assert_eq!(gate.reviewer.get("/answers").await.json["items"][0]["state"], "LAPSED");
    });
}

#[test]
fn a_day_that_came_alone_or_began_the_month_is_not_voided_unseen() {
    for (feed, files, open) in [
        (growing(), [&[2][..], &[1, 3]], "LEFT_OUT 05-02 5000.00"),
        (month_to_date(), [&[1, 2], &[2, 3]], "LEFT_OUT 05-01 40.00"),
        (growing(), [&[1, 2], &[2, 3]], ""),
    ] {
        with_feed(&feed, async |gate| {
            for days in files {
                send_and_let_in(gate, may(days)).await;
            }
            assert_eq!(gate.open_on("05-01", "05-03").await, open, "{files:?}");
        });
    }
}

#[test]
fn a_break_hinders_the_close_of_the_day_that_may_be_cut_and_shows_on_home() {
    with_feed(&Form::Csv.feed(), async |gate| {
        gate.send("day,amount,text,balance\n2026-05-31,100,a,1100\n").await;
        gate.send("day,amount,text,balance\n2026-06-01,7,c,1607\n").await;
        gate.send("day,amount,text,balance\n2026-06-02,3,d,1610\n").await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "BREAK 05-31..06-01 500.00");
        gate.reviewer.run("period close --all --from 2026-05-01 --to 2026-05-31").await.assert(3, "500.00");
        assert_eq!(strict(gate, "2026-06-02").await, 0);
        gate.assert_page("/?date=2026-06-02", "opens 500.00").await;
    });
}

#[test]
fn a_gap_within_a_day_is_one_break() {
    with_feed(&Form::Mt940.feed(), async |gate| {
        gate.send(mt940(4, 1000, &[(4, 10, "a")])).await;
        for (opening, amount) in [(1515, 8), (1010, 5)] {
            let sent = gate.pipeline.send(mt940(5, opening, &[(5, amount, "b")])).await;
            if sent.status == 202 {
                assert_eq!(gate.reviewer.decide(sent.review_id(), "addition").await.status, 200);
            }
        }
        assert_eq!(gate.open_on("05-04", "05-05").await, "BREAK 05-05 500.00");
    });
}

#[test]
fn a_refused_file_hangs_on_its_own_days_until_its_rows_count() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["10.00", "20.00"])).await;
        gate.send(day("2026-05-02", &["1.00"])).await;
        let correction = day("2026-05-01", &["10.00", "900.00"]);
        assert!(gate.send(correction.replace("description", "details")).await.starts_with("422"));
        assert_eq!(gate.open_on("05-01", "05-02").await, "QUARANTINE 05-01 910.00");
        assert_eq!(gate.items("kind=QUARANTINE&from=2026-05-02").await.len(), 0);

        gate.send(day("2026-05-01", &["10", "20"])).await;
        gate.send_and("addition", day("2026-05-01", &["5.00"])).await;
        assert_eq!(strict(gate, "2026-05-01").await, 3);

        gate.send_and("replacement", correction).await;
        assert_eq!(gate.open_on("05-01", "05-02").await, "");
        gate.reviewer.run("period close --all --from 2026-05-01 --to 2026-05-02").await.assert(0, "911.00");
    });
}

#[test]
fn a_refused_file_whose_rows_count_concerns_only_the_day_that_it_was_sent_for() {
    with_feed(&growing(), async |gate| {
        gate.send(may(&[1, 2, 3])).await;
        let renamed = may(&[1, 2, 3]).replace("description", "details");
        gate.pipeline.send_with("filename=a.csv&execution_date=2026-05-03", renamed).await;
        assert_eq!(gate.open_on("05-01", "05-03").await, "QUARANTINE 05-03");
    });
}

#[test]
fn a_refused_file_makes_none_missing_where_none_is_owed() {
    with_feed(&(KEYLESS.to_owned() + "[expect]\nschedule = 'none'"), async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.send(day("2026-05-02", &["2.00", "n/a"])).await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "QUARANTINE 05-02 2.00");
        assert_eq!(gate.alerts().await, "QUARANTINE 1");
        gate.answer_all("").await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "");
    });
}

#[test]
fn check_asks_whether_the_day_can_be_relied_on() {
    with_feed(
        &(KEYLESS.to_owned() + "[expect]\ndays = ['mon', 'tue', 'fri']\nholidays = [2026-05-04]"),
        async |gate| {
            gate.send(day("2026-05-01", &["1.00"])).await;
            gate.send(day("2026-05-01", &["2.00"])).await;
            for (date, options, exit) in [
                ("05-01", "", 4),
                ("05-01", "--counted", 0),
                ("05-02", "", 0),
                ("05-02", "--counted", 3),
                ("05-04", "", 0),
                ("05-05", "", 3),
                ("04-28", "", 3),
            ] {
                assert_eq!(gate.check(&format!("2026-{date}"), options).await, exit, "{date} {options}");
            }
            gate.pipeline.run("check --all --date 2026-05-01").await.assert(4, "vendor_settlement, V1");
        },
    );
}

#[test]
fn a_date_after_today_ends_no_day() {
    at("2026-05-04 09:00Z", &growing(), async |gate| {
        gate.send(may(&[4, 14])).await;
        assert_eq!(gate.check("2026-05-04", "--final").await, 3);
        gate.set_clock("2026-05-07 09:00Z").await;
        assert_eq!(gate.open_on("05-05", "05-06").await.matches("ABSENT").count(), 2);
    });
}

#[test]
fn a_weekly_feed_is_not_ready_before_the_file_that_spans_the_months_end() {
    at("2026-05-01 09:00Z", &(split() + "[expect]\nschedule = 'weekly'"), async |gate| {
        gate.send(lines(&[("2026-04-20", "1.00", "a"), ("2026-04-26", "2.00", "b")])).await;
        let close = "period close --all --from 2026-04-01 --to 2026-04-30";
        gate.reviewer.run(close).await.assert(3, "27 April 2026 to 3 May 2026");
        gate.set_clock("2026-05-03 20:00Z").await;
        gate.send(lines(&[("2026-04-29", "4.00", "c"), ("2026-05-02", "8.00", "d")])).await;
        gate.reviewer.run(close).await.assert(0, "7.00");
    });
}

#[test]
fn a_month_to_date_is_still_open_until_a_file_or_the_calendar_has_passed_it() {
    at("2026-06-01 09:00Z", &(month_to_date() + "[expect]\nschedule = 'none'"), async |gate| {
        gate.send(may(&[1, 31])).await;
        assert_eq!(strict(gate, "2026-05-31").await, 0);
        let close = "period close --all --from 2026-05-01 --to 2026-05-31";
        gate.reviewer.run(close).await.assert(3, "may still add rows");
        gate.set_clock("2026-06-04 09:00Z").await;
        gate.reviewer.run(close).await.assert(0, "80.00");
    });
}

#[test]
fn balances_prove_a_day_quiet_unless_the_account_is_swept() {
    for (amounts, open) in [(&[(4, 10, "a")][..], ""), (&[(4, 10, "a"), (4, -10, "sweep")], "ABSENT 05-05")] {
        with_feed(&Form::Mt940.feed(), async |gate| {
            gate.send(mt940(4, 100, amounts)).await;
            gate.send(mt940(6, 100 + amounts.iter().map(|entry| entry.1).sum::<i64>(), &[(6, 3, "b")])).await;
            assert_eq!(gate.open_on("05-04", "05-06").await.split_at_checked(12).unwrap_or_default().0, open);
            assert_eq!(strict(gate, "2026-05-05").await == 0, open.is_empty());
            assert_eq!(gate.check("2026-05-09", "").await, 0, "a Saturday");
        });
    }
}

#[test]
fn answering_a_break_ends_the_days_that_are_missing_within_it() {
    with_feed(&Form::Mt940.feed(), async |gate| {
        gate.send(mt940(4, 100, &[(4, 10, "a")])).await;
        gate.send(mt940(7, 150, &[(7, 10, "b")])).await;
        let open = "ABSENT 05-05 10.00, ABSENT 05-06 10.00, BREAK 05-04..05-07 40.00";
        assert_eq!(gate.open_on("05-04", "05-07").await, open);
        let id = gate.answer_all("kind=BREAK").await.json["id"].clone();
        assert_eq!(gate.open_on("05-04", "05-07").await, "");
        gate.reviewer.run(&format!("answer revoke {id} --comment x")).await.assert(0, "Taken back");
        assert_eq!(gate.open_on("05-04", "05-07").await, open);
    });
}

#[test]
fn a_day_without_sales_in_a_month_to_date_is_quiet() {
    with_feed(&month_to_date(), async |gate| {
        gate.send(lines(&[("2026-04-30", "1.00", "a")])).await;
        gate.send(may(&[3, 5])).await;
        assert_eq!(gate.open_on("04-30", "05-06").await, "ABSENT 05-06 40.00");
        assert_eq!([strict(gate, "2026-05-01").await, strict(gate, "2026-05-04").await], [0, 0]);
    });
}

#[test]
fn batches_are_judged_by_vendor_day_and_currency() {
    with_feed(&(batched() + "split = true\n[expect]\nschedule = 'none'"), async |gate| {
        let payouts = |date: &str, euros: u32| {
            format!("{HEADER}V1,2026-{date},{euros},EUR,E{date}\nV1,2026-{date},70,GBP,G{date}\n")
        };
        for date in ["04-06", "04-13", "04-20", "04-27", "05-04", "05-11"] {
            gate.send(payouts(date, 11_000)).await;
        }
        assert_eq!(gate.open_on("04-01", "05-31").await, "");
        gate.send(payouts("05-18", 90_000)).await;
        assert_eq!(gate.open_on("04-01", "05-31").await, "VOLUME 05-18 90000.00");
    });
}

#[test]
fn a_weekly_vendor_who_is_excused_for_the_working_week_owes_nothing_on_sunday() {
    with_feed(&(KEYLESS.to_owned() + "[expect]\nschedule = 'weekly'"), async |gate| {
        gate.send(day("2026-04-27", &["1.00"])).await;
        assert_eq!(gate.open_on("05-04", "05-10").await, "ABSENT 05-10 1.00");
        let ahead = format!("answer ahead {FEED} --kind ABSENT --from 2026-05-04 --to 2026-05-08 --comment closed");
        gate.reviewer.run(&ahead).await.assert(0, "In force");
        assert_eq!(gate.open_on("05-04", "05-10").await, "");
    });
}

#[test]
fn a_stray_vendor_owes_nothing_once_its_only_file_is_withdrawn() {
    with_feed(KEYLESS, async |gate| {
        gate.send(HEADER.to_owned() + &rows("TEST", "2026-05-01", &["9.00"])).await;
        gate.send(day("2026-05-02", &["1.00"])).await;
        assert_eq!(strict(gate, "2026-05-02").await, 3);
        crate::harness::ties::withdraw(gate, 1).await;
        assert_eq!(strict(gate, "2026-05-02").await, 0);
    });
}

#[test]
fn the_list_has_the_most_money_first_and_is_the_same_everywhere() {
    with_feed(&(KEYLESS.to_owned() + "[expect]\nschedule = 'none'"), async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.send(day("2026-05-01", &["20.00"])).await;
        gate.send(day("2026-05-02", &["-300.00", "n/a"])).await;
        let items = gate.items("").await;
        assert_eq!(Vec::from_iter(items.iter().map(|item| &item["kind"])), ["QUARANTINE", "REVIEW"]);
        let pack = super::reliance::pack_file(gate, "2026-05-01", "2026-05-31", "open-items.csv").await;
        let view = gate.sql("SELECT id, sentence FROM reporting.open_items").await;
        let checklist = gate.reviewer.get("/checklist?from=2026-05-01&to=2026-05-31").await.json;
        assert_eq!(checklist["items"], json!(items));
        for item in &items {
            let (id, sentence) = (item["id"].as_str().unwrap(), item["sentence"].as_str().unwrap());
            assert!(
                view.contains(&format!("{id}|{sentence}")) && pack.contains(&sentence.replace('"', "\"\"")),
                "{view} {pack}"
            );
            gate.reviewer.run("open").await.assert(0, id);
            gate.assert_page("/open", sentence).await;
        }
        assert_eq!(gate.items("kind=REVIEW").await.len(), 1);
        assert_eq!(gate.reviewer.get("/open-items?kind=WAIVER").await.status, 422);
    });
}
