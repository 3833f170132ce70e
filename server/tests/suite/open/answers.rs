//! What an answer covers, who must give it, and how it is taken back.

use loadgate_core::access::Role;
use loadgate_fixtures::bank::{bank_feed, mt940};
use loadgate_fixtures::files::*;
use serde_json::json;

use super::reliance::{pack_file, pack_summary, strict};
use crate::harness::{Gate, with_feed};

const THRESHOLD: &str = "\n[review]\ntwo_approvers_above = '100'\n";

async fn states(gate: &Gate) -> Vec<String> {
    let answers = gate.reviewer.get("/answers").await.json["items"].take();
    answers.as_array().unwrap().iter().map(|answer| answer["state"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_large_answer_waits_for_a_second_person() {
    with_feed(&(bank_feed() + THRESHOLD), async |gate| {
        gate.send(mt940(4, 100, &[(4, 10, "a")])).await;
        gate.send(mt940(5, 9_000_110, &[(5, 10, "b")])).await;
        gate.engineer.run("balance explain 2 --comment x").await.assert(4, "/reviews/1");
        assert_eq!(strict(gate, "2026-05-05").await, 3);
        gate.assert_page("/reviews/1", "9,000,000.00").await;
        assert_eq!(gate.engineer.decide(1, "replacement").await.status, 403);
        assert_eq!(gate.reviewer.decide(1, "reject").await.status, 200);

        let again = gate.answer_all("kind=BREAK").await;
        assert_eq!((again.status, &again.json["review_id"]), (202, &json!(2)));
        let approved = gate.reviewer.decide(2, "replacement").await.json;
        assert_eq!((&approved["kind"], &approved["state"]), (&json!("ANSWER"), &json!("APPROVED")));
        assert_eq!(strict(gate, "2026-05-05").await, 0);
        assert_eq!(states(gate).await, ["IN_FORCE", "REJECTED"]);
        assert!(pack_file(gate, "2026-05-01", "2026-05-31", "answers.csv").await.contains("asked the vendor"));
    });
}

#[test]
fn missing_days_weigh_a_usual_day_each_and_a_closed_day_always_takes_two() {
    with_feed(&(KEYLESS.to_owned() + THRESHOLD), async |gate| {
        let ahead = async |from: u32, to: u32| {
            let [from, to] = [from, to].map(|day| format!("2026-05-{day:02}"));
            let said = json!({"kind": "ABSENT", "feed": FEED, "from": from, "to": to, "comment": "closed"});
            gate.engineer.post("/answers", said).await.status
        };
        assert_eq!(ahead(30, 30).await, 202, "no day is usual yet");
        gate.send(day("2026-05-01", &["40.00"])).await;
        assert_eq!([ahead(2, 3).await, ahead(10, 12).await], [201, 202]);
        let close = "period close --all --from 2026-05-20 --to 2026-05-20 --despite --comment late";
        gate.reviewer.run(close).await.assert(0, "");
        assert_eq!(gate.answer_all("kind=ABSENT&from=2026-05-20&to=2026-05-20").await.status, 202);

        let far = json!({"kind": "ABSENT", "feed": FEED, "from": "2999-01-01", "comment": "x"});
        gate.engineer.post("/answers", far).await.assert_refused(422, "a year ahead");
    });
}

#[test]
fn two_people_make_one_answer_and_either_takes_it_back() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        let id = gate.items("from=2026-05-02&to=2026-05-02").await[0]["id"].clone();
        let said = json!({"items": [id], "comment": "closed"});
        let (one, other) =
            tokio::join!(gate.reviewer.post("/answers", said.clone()), gate.engineer.post("/answers", said));
        assert_eq!((one.status, other.status, &one.json["id"]), (201, 201, &other.json["id"]));
        assert_eq!(strict(gate, "2026-05-02").await, 0);
        gate.assert_page("/answers/1", "Take this answer back").await;
        gate.engineer.run("answer revoke 1 --comment wrong").await.assert(0, "Taken back");
        assert_eq!(strict(gate, "2026-05-02").await, 3);
        gate.reviewer.run("answer revoke 1 --comment wrong").await.assert(1, "already");
    });
}

#[test]
fn an_answer_is_to_the_items_as_they_were_seen() {
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(4, 100, &[(4, 10, "a")])).await;
        gate.send(mt940(8, 150, &[(8, 10, "b")])).await;
        let seen = gate.items("").await[0]["id"].clone();
        gate.answer_all("").await;
        gate.send(mt940(5, 110, &[(5, 15, "c")])).await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "BREAK 05-05..05-08 25.00");
        assert_eq!(states(gate).await, ["LAPSED"]);
        gate.reviewer
            .post("/answers", json!({"items": [seen], "comment": "x"}))
            .await
            .assert_refused(409, "has changed");

        gate.send(mt940(5, 110, &[(5, 16, "c")])).await;
        gate.answer_all("").await.assert_refused(422, "A review takes no answer");
        assert_eq!(states(gate).await.len(), 1);
    });
}

#[test]
fn a_season_of_sales_is_answered_ahead() {
    with_feed(&(KEYLESS.to_owned() + "[expect]\nschedule = 'none'"), async |gate| {
        for date in ["04-03", "04-10", "04-17", "04-24"] {
            gate.send(day(&format!("2026-{date}"), &["10.00"])).await;
        }
        let ahead = format!("answer ahead {FEED} --kind VOLUME --from 2026-05-01 --to 2026-05-07 --comment sale");
        gate.reviewer.run(&ahead).await.assert(0, "In force");
        gate.send(day("2026-05-01", &["500.00"])).await;
        gate.send(day("2026-05-08", &["600.00"])).await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "VOLUME 05-08 600.00");
    });
}

#[test]
fn only_the_feeds_approvers_approve_answer_and_close() {
    with_feed(&(KEYLESS.to_owned() + "[review]\napprovers = ['reviewer']"), async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.send(day("2026-05-01", &["2.00"])).await;
        gate.engineer.decide(1, "replacement").await.assert_refused(403, "approvers");
        gate.answer_all("kind=ABSENT&to=2026-05-02").await.assert_refused(403, "only the role reviewer");
        let close = "period close --all --from 2026-04-01 --to 2026-04-30";
        gate.engineer.run(close).await.assert(1, "only the role reviewer");

        gate.apply(KEYLESS).await;
        assert_eq!(gate.engineer.decide(1, "replacement").await.status, 403, "it keeps the strictest");
        assert_eq!(gate.reviewer.decide(1, "replacement").await.status, 200);
        gate.assert_page("/", "The role engineer may now approve").await;
    });
}

#[test]
fn a_change_that_ends_an_item_is_a_weakening() {
    let every = |days: u32| format!("{KEYLESS}[expect]\nmax_gap_days = {days}\n");
    with_feed(&every(7), async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        assert_eq!(gate.open_on("05-01", "05-31").await, "ABSENT 05-08 1.00");
        gate.apply(&every(365)).await;
        let summary = pack_summary(gate, "2026-05-01", "2026-05-31").await;
        assert!(summary.contains("It ends 1 open item") && !summary.contains("No control was weakened"), "{summary}");
    });
}

#[test]
fn archiving_and_waivers_wait_where_changes_do() {
    with_feed(&(keyed() + "[review]\nhold_changes = true"), async |gate| {
        assert!(gate.send(day("2026-05-01", &["1.00"])).await.contains("KEY_MISSING"));
        let waiver = format!("waiver grant {FEED} --vendor V1 --until 2999-01-01 --comment x");
        gate.engineer.run(&waiver).await.assert(4, "/reviews/1");
        assert_eq!(gate.counted_total().await, "");
        assert_eq!(gate.reviewer.decide(1, "replacement").await.status, 200);
        assert_eq!(gate.counted_total().await, "1.00");

        gate.engineer.run(&format!("feed archive {FEED}")).await.assert(4, "/reviews/2");
        assert!(gate.send(keyed_day("2026-05-02", &[("a", "2.00")])).await.starts_with("201"));
        let admin = gate.user("admin", Role::Admin).await;
        assert_eq!(admin.decide(2, "replacement").await.status, 200);
        gate.pipeline.send(keyed_day("2026-05-03", &[("b", "2.00")])).await.assert_refused(409, "is archived");
        assert!(pack_summary(gate, "2026-05-01", "2026-05-31").await.contains("The archiving of vendor_settlement"));
    });
}
