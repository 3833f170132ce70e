//! Totals by row date, search, and the close of many feeds.

use std::io::Read;

use itertools::Itertools;
use loadgate_core::Digest;
use loadgate_fixtures::files::*;
use serde_json::{Value, json};

use crate::harness::{Gate, with_feed};

const MAY: &str = "from=2026-05-01&to=2026-05-31";

fn told(items: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let line = |item: &Value| fields.iter().map(|field| text(item.pointer(field).unwrap_or(&Value::Null))).join(" ");
    items.as_array().unwrap().iter().map(line).collect()
}

async fn totals(gate: &Gate, query: &str, fields: &[&str]) -> Vec<String> {
    let answer = gate.reviewer.get(&format!("/totals?{query}")).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    told(&answer.json["items"], fields)
}

fn unscheduled() -> String {
    KEYLESS.to_owned() + "\n[expect]\nschedule = 'none'"
}

#[test]
fn a_payout_that_spans_the_months_end_belongs_partly_to_each_month() {
    with_feed(&batched().replace("role = \"batch\" }", "role = \"batch\" }, { name = 'kind' }"), async |gate| {
        let payout = HEADER.replace('\n', ",kind\n")
            + "V1,2026-05-30,10.00,USD,P1,sale\nV1,2026-05-31,-2.50,USD,P1,fee\nV1,2026-06-01,400.00,USD,P1,sale\n";
        assert_eq!(gate.send(payout).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!(totals(gate, MAY, &["/amount", "/row_count"]).await, ["7.50 2"]);
        let by_text = totals(gate, &format!("{MAY}&by=kind"), &["/kind", "/amount"]).await;
        assert_eq!(by_text, ["fee -2.50", "sale 10.00"]);
        let june = "from=2026-06-01&to=2026-06-30&compare=previous";
        assert_eq!(totals(gate, june, &["/amount", "/compared/amount"]).await, ["400.00 7.50"]);
        let period =
            gate.reviewer.post("/feeds/vendor_settlement/periods", json!({"from": "2026-05-01", "to": "2026-05-31"}));
        assert_eq!(period.await.json["totals"], json!({"USD": "7.50"}));
        gate.reviewer.get(&format!("/totals?{MAY}&by=colour")).await.assert_refused(422, "Choose from vendor, day");
    });
}

#[test]
fn a_difference_from_a_past_moment_names_its_approval_and_an_open_review_casts_doubt() {
    with_feed(&unscheduled(), async |gate| {
        gate.send(day("2026-05-04", &["10.00"])).await;
        let then = chrono::Utc::now().format("%Y-%m-%dT%H:%M:%S%.6fZ");
        gate.send(day("2026-05-04", &["12.00"])).await;
        let query = format!("{MAY}&as_of={then}");
        let fields = ["/amount", "/is_in_doubt", "/compared/difference", "/compared/reviews"];
        assert_eq!(totals(gate, &query, &fields).await, ["10.00 true 0.00 []"]);
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(totals(gate, &query, &fields).await, ["12.00 false 2.00 [1]"]);
        gate.reviewer.run("totals --from 2026-05-01 --to 2026-05-31 --by vendor -o may.csv").await.assert(0, "may.csv");
        assert!(String::from_utf8(gate.reviewer.read("may.csv")).unwrap().contains("vendor_settlement,V1,USD,1,12.00"));
    });
}

#[test]
fn a_search_finds_references_amounts_and_beginnings_and_says_what_counts() {
    with_feed(&keyed(), async |gate| {
        let file = |amount: &str| {
            in_may(&[])
                + &format!("V1,2026-05-04,INV-1041,{amount},USD,Café Müller\nV1,2026-05-04,INV-7,5.00,USD,100% (a)\n")
        };
        gate.send(file("1250.00")).await;
        gate.send_and("replacement", file("-1300.50")).await;
        let both = ["2 Counts", "2 Replaced by a later file"];
        let new = ["2 Counts"];
        let old = ["2 Replaced by a later file"];
        for are_filters_built in [false, true] {
            if are_filters_built {
                gate.service.make_search_filters().await.unwrap();
                assert_eq!(gate.sql("SELECT count(DISTINCT load_id) FROM loadgate.search_filters").await, "2");
            }
            for (text, hits) in [
                ("inv-1041", &both[..]),
                ("INV-104", &both),
                ("cafe MUL", &both),
                ("1,250.00", &old),
                ("−1,300.50", &new),
                ("uller", &[]),
                ("x.*", &[]),
            ] {
                let found = gate.reviewer.get(&format!("/rows?q={text}")).await;
                assert_eq!(told(&found.json["items"], &["/source_line", "/fate"]), hits, "{text}");
            }
        }
        gate.assert_page("/search?q=muller", "Café Müller").await;
        gate.reviewer.run("find INV-7").await.assert(0, "Counts. vendor_settlement, line 3");
        let sorted = gate.reviewer.get("/rows?load=2&sort=-amount").await;
        assert_eq!(told(&sorted.json["items"], &["/source_line"]), ["3", "2"]);
    });
}

#[test]
fn a_close_stops_at_open_items_and_records_them_when_it_goes_on() {
    with_feed(&unscheduled(), async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "second")).await;
        gate.send(day("2026-05-04", &["10.00"])).await;
        gate.send(day("2026-05-04", &["12.00"])).await;
        gate.send(day("2026-05-05", &["n/a"])).await;
        let close = async |despite: bool, comment: &str| {
            let asked = json!({"from": "2026-05-01", "to": "2026-05-31", "despite": despite, "comment": comment});
            gate.reviewer.post("/closes", asked).await
        };
        let stopped = close(false, "").await;
        assert_eq!((stopped.status, stopped.json["blockers"].as_array().unwrap().len()), (409, 2), "{stopped:?}");
        gate.reviewer
            .run("period close --all --from 2026-05-01 --to 2026-05-31")
            .await
            .assert(3, "Open in vendor_settlement");
        close(true, "").await.assert_refused(422, "close over the open items");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.periods").await, "0");

        let closed = close(true, "The vendor is on strike").await;
        assert_eq!((closed.status, &closed.json["blockers"]), (201, &stopped.json["blockers"]));
        assert_eq!(told(&closed.json["periods"], &["/feed"]).len(), 2);
        assert_eq!(closed.json["totals"], json!(null));
        gate.assert_page("/closes/1", "Open at its close").await;
        close(true, "again").await.assert_refused(409, "closed already");
    });
}

#[test]
fn a_close_names_the_feeds_that_were_closed_before() {
    with_feed(&unscheduled(), async |gate| {
        gate.apply(&unscheduled().replace(FEED, "second")).await;
        gate.reviewer.run("period close second --from 2026-05-01 --to 2026-05-31").await.assert(0, "Period 1");
        let closed = gate.reviewer.run("period close --all --from 2026-05-01 --to 2026-05-31").await;
        closed.assert(0, "second was closed already");
        assert_eq!(gate.reviewer.get("/closes/2").await.json["closed_before"], json!(["second"]));
    });
}

#[test]
fn the_pack_of_a_close_holds_the_counted_rows_and_a_sample_that_can_be_drawn_again() {
    with_feed(&unscheduled(), async |gate| {
        gate.send(day("2026-05-04", &["1.00", "2.00", "4.00", "8.00", "16.00"])).await;
        gate.send(day("2026-06-04", &["32.00"])).await;
        gate.reviewer
            .run("period close --all --from 2026-05-01 --to 2026-05-31")
            .await
            .assert(0, "vendor_settlement: 31.00");
        gate.reviewer.run("period pack 2").await.assert(1, "no close 2");
        gate.reviewer.run("period pack 1 --seed audit --sample 2 -o pack.zip").await.assert(0, "pack.zip");
        let mut pack = zip::ZipArchive::new(std::io::Cursor::new(gate.reviewer.read("pack.zip"))).unwrap();
        let mut rows_of = |name: &str| {
            let mut text = String::new();
            pack.by_name(name).unwrap().read_to_string(&mut text).unwrap();
            text.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect_vec()).collect_vec()
        };
        let transactions = rows_of("feeds/vendor_settlement/transactions.csv");
        assert_eq!(transactions.len(), 5);
        let draw = |row: &Vec<String>| Digest::of(format!("audit|{}|{}|{}", row[0], row[2], row[3])).to_string();
        let drawn = transactions.iter().map(draw).sorted().take(2).collect_vec();
        assert_eq!(rows_of("sample.csv").into_iter().map(|row| row[0].clone()).collect_vec(), drawn);
    });
}

#[test]
fn a_close_is_of_the_checklist_that_was_seen() {
    with_feed(&unscheduled(), async |gate| {
        gate.send(day("2026-05-04", &["10.00"])).await;
        gate.send(day("2026-05-05", &["1.00", "n/a"])).await;
        let look = async || gate.reviewer.get(&format!("/checklist?{MAY}")).await.json["version"].take();
        let close = async |version: Value| {
            let asked =
                json!({"from": "2026-05-01", "to": "2026-05-31", "despite": true, "comment": "x", "version": version});
            gate.reviewer.post("/closes", asked).await
        };
        for file in [day("2026-05-04", &["97690.00"]), day("2026-05-06", &["3.00"])] {
            let seen = look().await;
            gate.send(file).await;
            close(seen).await.assert_refused(409, "have changed since you saw");
        }
        let alone = "period close vendor_settlement --from 2026-05-01 --to 2026-05-31";
        gate.reviewer.run(alone).await.assert(3, "Review 1");
        assert_eq!(close(look().await).await.status, 201);
    });
}

#[test]
fn a_close_passes_over_closed_days_names_later_feeds_and_is_reopened_whole() {
    with_feed(&unscheduled(), async |gate| {
        gate.apply(&unscheduled().replace(FEED, "second")).await;
        gate.reviewer.run("period close second --from 2026-05-10 --to 2026-05-12").await.assert(0, "");
        gate.reviewer.run("period close --all --from 2026-05-01 --to 2026-05-31").await.assert(0, "");
        let closed = "SELECT string_agg(first_day || ' ' || last_day, ', ' ORDER BY id) FROM loadgate.periods WHERE \
                      reopened_at IS NULL";
        let first = "2026-05-10 2026-05-12";
        assert_eq!(
            gate.sql(closed).await,
            format!("{first}, 2026-05-01 2026-05-09, 2026-05-13 2026-05-31, 2026-05-01 2026-05-31")
        );

        gate.apply(&unscheduled().replace(FEED, "later")).await;
        gate.pipeline.send_to("later", day("2026-05-04", &["77.00"])).await;
        gate.assert_page("/closes/2", "later has 77.00 USD").await;

        gate.engineer.run("period reopen 3 --comment x").await;
        assert_eq!(gate.reviewer.decide(1, "replacement").await.status, 200);
        assert_eq!(gate.sql(closed).await, first);
    });
}

#[test]
fn the_running_month_has_a_checklist_but_cannot_be_closed() {
    with_feed(&unscheduled(), async |gate| {
        gate.send(day("2026-05-04", &["10.00"])).await;
        gate.assert_page("/periods/close?from=2026-05-01&to=2999-12-31", "10.00").await;
        gate.reviewer.run("period close --all --from 2026-05-01 --to 2999-12-31").await.assert(1, "in the future");
    });
}
