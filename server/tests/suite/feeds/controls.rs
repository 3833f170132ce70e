//! Controls that one person cannot lift unseen.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::audit::evidence::unpacked;
use crate::harness::{Answer, Gate, PASSWORD, with_feed};

fn guarded(settings: &str) -> String {
    format!("{KEYLESS}[review]\n{settings}\n")
}

async fn packed(gate: &Gate, name: &str) -> String {
    std::fs::read_to_string(unpacked(gate, "").await.join(name)).unwrap()
}

#[test]
fn a_held_change_is_in_force_only_once_a_second_person_approves() {
    let feed = guarded("hold_changes = true\ntwo_approvers_above = '100'");
    with_feed(&feed, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.engineer.write(
            "feed.toml",
            KEYLESS.replace("role = \"amount\"", "role = \"amount\", sign = { from = 'currency_code', is = ['USD'] }"),
        );
        for _ in 0..2 {
            gate.engineer.run("feed apply feed.toml").await.assert(4, "/reviews/1\n  In the column amount, what makes");
        }
        let rival = gate.engineer.apply(&(feed.clone() + "hold_manual_uploads = true")).await;
        assert_eq!((rival.status, &rival.json["review_id"], &rival.json["version"]), (202, &json!(2), &json!(1)));
        gate.engineer
            .apply(&feed.replace("\"description\"", "\"text\""))
            .await
            .assert_refused(422, "cannot be removed");
        assert_eq!(gate.check("2026-05-30", "--strict").await, 0);
        for words in ["A change above 100", "It would read 1 of its counted files differently", "make it version 2"] {
            gate.assert_page("/reviews/1", words).await;
        }
        gate.reviewer.run("review show 1").await.assert(0, "It would read file.csv as -4000.00 USD");
        assert_eq!(gate.engineer.decide(1, "replacement").await.status, 403);
        assert_eq!(gate.sql("SELECT version FROM loadgate.feeds").await, "1");

        assert_eq!(gate.reviewer.decide(1, "replacement").await.json["kind"], "FEED_CHANGE");
        assert_eq!(gate.sql("SELECT state FROM loadgate.reviews ORDER BY id").await, "APPROVED\nLAPSED");
        gate.assert_page("/feeds/vendor_settlement", "Version 2 (current) by engineer").await;
        assert_eq!(gate.counted_total().await, "4000.00");
        assert!(packed(gate, "summary.txt").await.contains("by engineer, approved by reviewer: A change above 100"));
        assert!(packed(gate, "reviews/1.txt").await.contains("Weakens   Changes to the feed no longer wait"));
    });
}

#[test]
fn a_lifted_threshold_still_binds_an_open_review_and_is_told_everywhere() {
    let feed = guarded("two_approvers_above = '1000'");
    with_feed(&feed, async |gate| {
        gate.send(day("2026-05-30", &["100"])).await;
        gate.send(day("2026-05-30", &["900000"])).await;
        gate.apply(KEYLESS).await;
        assert_eq!(gate.engineer.decide(1, "replacement").await.json["state"], "OPEN");
        gate.reviewer.run("reopen 2 --comment again").await.assert(4, "");
        assert_eq!(gate.engineer.decide(2, "replacement").await.json["state"], "OPEN");
        gate.send(day("2026-05-31", &["100"])).await;
        gate.send_and("replacement", day("2026-05-31", &["5000"])).await;
        gate.apply(&feed).await;
        assert_eq!(gate.counted_total().await, "5100.00");

        let told = "by engineer, alone: A change above 1,000.00 no longer takes two approvers.";
        assert!(gate.alerts().await.contains("CONTROL_WEAKENED 1"));
        gate.reviewer
            .run("period close --all --from 2026-05-01 --to 2026-05-31 --despite --comment x")
            .await
            .assert(0, told);
        for page in ["/", "/alerts", "/closes/1", "/periods/close?from=2026-06-01&to=2026-06-30"] {
            gate.assert_page(page, told).await;
        }
        gate.set_clock("2049-01-01").await;
        assert!(!gate.alerts().await.contains("CONTROL_WEAKENED"));
        assert!(packed(gate, "summary.txt").await.contains(told));
        assert!(packed(gate, "weakened.csv").await.contains(r#",engineer,,"A change above 1,000.00"#));
    });
}

#[test]
fn a_second_save_does_not_erase_a_colleagues_change() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("engineer").await;
        gate.apply(&format!("{KEYLESS}# theirs")).await;
        let form = serde_urlencoded::to_string([("version", "1"), ("toml", &format!("{KEYLESS}# mine"))]).unwrap();
        let save = async |form: &str| Answer::to(gate.form("/feeds/vendor_settlement/edit", &cookie, form)).await;
        let page = save(&form).await;
        assert_eq!(page.status, 409);
        assert!(["− # theirs", "+ # mine", r#"name="version" value="1""#].iter().all(|part| page.text.contains(part)));
        assert_eq!(save(&(form + "&over=2")).await.status, 303);
    });
}

#[test]
fn the_pack_marks_an_approval_under_a_password_that_the_maker_set() {
    with_feed(KEYLESS, async |gate| {
        let (admin, cookie) = (gate.user("admin", Role::Admin).await, gate.sign_in("admin").await);
        gate.send(SETTLEMENT).await;
        gate.reviewer.decide(admin.send(CORRECTION).await.review_id(), "replacement").await;
        assert!(packed(gate, "summary.txt").await.contains("no approval rests on another party's password"));

        let reset = serde_urlencoded::to_string([("action", "password"), ("password", PASSWORD)]).unwrap();
        assert_eq!(Answer::to(gate.form("/users/reviewer", &cookie, &reset)).await.status, 200);
        let review = admin.send(SETTLEMENT).await.review_id();
        let warning = "pack would note that admin could have acted as both reviewer and admin";
        let signed_in = gate.post_sign_in("reviewer", PASSWORD, "").await;
        let own = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        assert!(Answer::to(gate.page("/reviews/2", own)).await.text.contains(warning));
        gate.reviewer.decide(review, "replacement").await;
        assert!(packed(gate, "summary.txt").await.contains("BUT in 1 review (2)"));
        let cautions = packed(gate, "cautions.csv").await;
        assert!(cautions.contains("admin could have acted as both reviewer and admin: admin set the password of"));
    });
}

#[test]
fn no_cell_enters_the_trail_and_the_arrivals_page_shows_it() {
    let signed = keyed().replace("role = \"amount\"", "role = \"amount\", sign = { from = 'description', is = ['D'] }");
    with_feed(&signed, async |gate| {
        let files = [
            keyed_day("2026-05-01", &[("canary-first", "5")]),
            keyed_day("2026-05-02", &[("a", "\"a \"\"canary\"\" amount\"")]),
            keyed_day("2026-05-03", &[("canary-twice", "1"), ("canary-twice", "2")]),
            keyed_day("2026-05-04", &[("canary-first", "5")]),
            keyed_day("2026-05-05", &[("b", "5")]).replace("item", "canary-marker"),
            keyed_day("2026-05-06", &[("c", "5")]).replace("USD", "canary"),
            keyed_day("canary", &[("d", "5")]),
        ];
        for file in files {
            let arrival = gate.pipeline.send(file).await.arrival()["id"].clone();
            gate.assert_page(&format!("/arrivals/{arrival}"), "canary").await;
        }
        assert_eq!(gate.sql("SELECT body FROM loadgate.audit_events WHERE body ILIKE '%canary%'").await, "");
    });
}
