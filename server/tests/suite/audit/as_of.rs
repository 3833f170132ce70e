//! What the report showed at a past moment, and who approved what.

use loadgate_fixtures::files::*;

use crate::harness::{Answer, Gate, with_feed};

/// 10.00 counts from the 2nd; a correction to 13.00 comes on the 3rd, is approved on the 4th and withdrawn on the 6th.
async fn week(gate: &Gate) {
    let noon = async |day: u32| gate.set_clock(&format!("2999-01-0{day} 12:00Z")).await;
    noon(2).await;
    gate.send(day("2999-01-01", &["10.00"])).await;
    noon(3).await;
    gate.send(day("2999-01-01", &["6.00", "7.00"])).await;
    gate.pipeline.send_with("execution_date=2999-01-01", "junk\n").await;
    noon(4).await;
    gate.reviewer.run("review approve 1 --version 1 --comment checked").await.assert(0, "APPROVED");
    gate.reviewer.run("quarantine acknowledge 3 --comment junk").await.assert(0, "Acknowledged");
    noon(5).await;
    gate.reviewer.run("withdraw 2 --comment wrong").await.assert(0, "OPEN");
    noon(6).await;
    gate.engineer.decide(2, "replacement").await;
    noon(7).await;
}

#[test]
fn the_function_gives_the_rows_of_each_moment_also_after_the_feed_grows() {
    with_feed(KEYLESS, async |gate| {
        week(gate).await;
        gate.apply(&KEYLESS.replace(r#""description" }"#, r#""description" }, { name = "moment", optional = true }"#))
            .await;
        for (at, shown) in [
            ("02 11:59:59.999999", "0|"),
            ("02 12:00", "1|10.00"),
            ("04 11:59", "1|10.00"),
            ("04 12:00", "2|13.00"),
            ("06 12:00", "0|"),
        ] {
            let query = format!(
                "SELECT count(*), sum(amount) FROM reporting.vendor_settlement_as_of('2999-01-{at}Z') WHERE moment IS \
                 NULL"
            );
            assert_eq!(gate.sql(&query).await, shown, "{at}");
        }
        assert_eq!(
            gate.sql(
                "SELECT review_id, kind, makers, decided_by, decided_at, action, comment, is_lapsed, load_ids FROM \
                 reporting.approvals ORDER BY 1"
            )
            .await,
            "1|CORRECTION|{pipeline}|reviewer|2999-01-04 \
             12:00:00+00|replacement|checked|f|{2}\n2|WITHDRAWAL|{reviewer}|engineer|2999-01-06 \
             12:00:00+00|withdrawal||f|{2}"
        );
    });
}

#[test]
fn the_home_page_goes_back_to_a_moment_and_lists_what_changed_since() {
    with_feed(KEYLESS, async |gate| {
        week(gate).await;
        let reader = gate.service.actor_by_token(&gate.reviewer.token).await.unwrap();
        let expected = [
            (1, ""),
            (2, "Counted 10.00 USD | 0.00 | 0"),
            (3, "Counted 10.00 USD | 3.00 USD | 1"),
            (4, "Counted 13.00 USD | 0.00 | 0"),
            (5, "Counted 13.00 USD | -13.00 USD | 0"),
            // Its only file is withdrawn, so the vendor owes none.
            (6, ""),
        ];
        for (day, expected) in expected {
            let moment = format!("2999-01-0{day}T13:00:00Z").parse().unwrap();
            let then = gate.service.day(&reader, "2999-01-01".parse().unwrap(), Some(moment), 0..50).await.unwrap();
            let lines = then.lines.iter().map(|line| {
                format!("{:?} {} | {} | {}", line.state.unwrap(), line.counted, line.pending, line.quarantined_files)
            });
            assert_eq!(lines.collect::<String>(), expected, "on day {day}");
        }

        gate.service.set_time_zone(&reader, chrono_tz::America::New_York).await.unwrap();
        let cookie = gate.sign_in("reviewer").await;
        let page = async |query: &str| Answer::to(gate.page(&format!("/?{query}"), &cookie)).await;
        let morning = page("as_of=2999-01-02T08:00").await.text;
        for words in [
            "1 Jan 2999",
            "2 Jan 2999, 08:00 EST",
            "You can rely on",
            "Replaced",
            "−10.00",
            "+13.00",
            "approved by engineer",
        ] {
            assert!(morning.contains(words), "{words}");
        }
        assert!(page("as_of=2999-01-02T06:59").await.text.contains("Nothing has arrived"));
        assert!(page("as_of=2999-01-06T08:00&date=2999-01-01").await.text.contains("the same rows count now as then"));
        assert!(page("as_of=2999-02-01T08:00").await.text.contains("still to come"));
    });
}
