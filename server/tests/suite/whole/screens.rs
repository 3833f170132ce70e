//! Pages say what is so, in their reader's words, and find what they show.

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::{Answer, Gate, PASSWORD, with_feed};

fn named() -> String {
    format!("title = 'Settlements'\nlabels = {{ v1 = 'Harbour Street' }}\n{KEYLESS}")
}

async fn page_as(gate: &Gate, name: &str, path: &str) -> Answer {
    Answer::to(gate.page(path, &gate.sign_in(name).await)).await
}

#[test]
fn feeds_and_vendors_go_by_their_names() {
    with_feed(&named(), async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        gate.send(day("2026-05-30", &["2.00"])).await;
        gate.assert_page("/?date=2026-05-30", "Harbour Street Settlements").await;
        gate.assert_page("/reviews/1", "Harbour Street, 30 May 2026").await;
        gate.assert_page("/open?from=2026-05-31&to=2026-05-31", "has come from Harbour Street").await;
        assert_eq!(gate.sql("SELECT feed, vendor FROM reporting.daily_totals").await, "vendor_settlement|V1");
        assert_eq!(gate.engineer.apply(&named().replace("Settlements", "")).await.status, 422);
    });
}

#[test]
fn a_label_is_not_lent_to_another_feeds_vendor() {
    with_feed(&named(), async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "other")).await;
        gate.pipeline.write("other.csv", day("2026-05-30", &["1.00"]));
        gate.pipeline.run("submit other other.csv").await.assert(0, "");
        gate.assert_page("/open?feed=other&from=2026-05-31&to=2026-05-31", "has come from V1").await;
    });
}

#[test]
fn a_vendors_own_name_always_finds_it() {
    let feed = with_delivery(&format!("title = 'VND-418'\n{KEYLESS}"), "vendors = ['VND-41', 'VND-418']");
    with_feed(&feed, async |gate| {
        gate.send(HEADER.to_owned() + &rows("VND-418", "2026-05-30", &["7.25"])).await;
        for (vendor, is_found) in [("VND-418", true), ("VND-41", false)] {
            let page = gate.words_of(&format!("/arrivals?vendor={vendor}")).await;
            assert!(!page.contains("could be") && page.contains("7.25") == is_found, "{vendor}: {page}");
        }
    });
}

#[test]
fn comments_and_the_names_of_files_are_shown_as_they_were_written() {
    with_feed(KEYLESS, async |gate| {
        let arrivals =
            "/feeds/vendor_settlement/arrivals?filename=sales%202026-05-30%20final.csv&execution_date=2026-05-30";
        Answer::to(gate.pipeline.request(reqwest::Method::POST, arrivals).body("no,such\ncolumns,here\n")).await;
        for page in ["/open", "/audit"] {
            gate.assert_page(page, "sales 2026-05-30 final.csv").await;
        }
        let comment = "Late. It is booked as `JE-1042` on 2026-06-02.";
        let close = json!({"from": "2026-05-01", "to": "2026-05-31", "despite": true, "comment": comment});
        assert_eq!(gate.reviewer.post("/closes", close).await.status, 201);
        gate.assert_page("/closes/1", comment).await;
    });
}

#[test]
fn filters_find_what_is_shown() {
    with_feed(&named(), async |gate| {
        let file = |vendor: &str, amount: &str| HEADER.to_owned() + &rows(vendor, "2026-05-30", &[amount, "3.00"]);
        let arrivals = "/feeds/vendor_settlement/arrivals?filename=%C3%9CBERWEISUNG.CSV";
        Answer::to(gate.pipeline.request(reqwest::Method::POST, arrivals).body(file("VND-4182", "5.00"))).await;
        gate.send(file("VND-4182", "-1010.25")).await;
        gate.send(file("V1", "7.00")).await;
        for (query, total) in [("q=%C3%BCberweisung", "8.00"), ("vendor=4182", "8.00"), ("vendor=harbour", "10.00")] {
            let page = gate.words_of(&format!("/arrivals?{query}")).await;
            assert!(page.contains(total) && page.contains("8.00") != page.contains("10.00"), "{query}: {page}");
        }
        let unclear = page_as(gate, "reviewer", "/arrivals?vendor=v").await;
        assert!(unclear.text.contains("could be V1, VND-4182"), "{unclear:?}");
        for typed in ["1,010.25", "%E2%88%921,010.25", "1010.2"] {
            let found = gate.reviewer.get(&format!("/reviews/1/diff?q={typed}")).await;
            assert_eq!(found.json["items"].as_array().unwrap().len(), 1, "{typed}");
        }
    });
}

#[test]
fn the_trail_is_filtered_in_the_zone_that_it_shows() {
    with_feed(KEYLESS, async |gate| {
        let cookie = gate.sign_in("reviewer").await;
        gate.form("/account", &cookie, "action=zone&zone=Asia/Tokyo").send().await.unwrap();
        gate.set_clock("2030-01-07 23:30Z").await;
        gate.send(day("2030-01-07", &["1.00"])).await;
        let hour = "from=2030-01-08T08:00&to=2030-01-08T09:00&action=arrival_received";
        let page = Answer::to(gate.page(&format!("/audit?{hour}"), &cookie)).await;
        assert!(page.text.contains("8 Jan 2030, 08:30 JST"), "{page:?}");
        let export = gate.page(&format!("/audit/export?format=csv&{hour}"), &cookie).send().await.unwrap();
        let export = String::from_utf8(export.bytes().await.unwrap().to_vec()).unwrap();
        assert!(export.starts_with("\u{feff}seq,") && export.contains("arrival_received"), "{export}");
    });
}

#[test]
fn a_receipt_comes_only_of_an_act() {
    with_feed(KEYLESS, async |gate| {
        gate.user("root", Role::Admin).await;
        let cookie = gate.sign_in("root").await;
        for (path, receipt) in
            [("/account?action=revoke", "was revoked"), ("/users/reviewer?action=password", "was set")]
        {
            assert!(!Answer::to(gate.page(path, &cookie)).await.text.contains(receipt), "{path}");
        }
        let change = serde_urlencoded::to_string([
            ("action", "password"),
            ("current", PASSWORD),
            ("password", "another long one"),
        ])
        .unwrap();
        assert!(Answer::to(gate.form("/account", &cookie, &change)).await.text.contains("Your password was changed"));
        let again = gate.form("/account", &cookie, &change).send().await.unwrap();
        let sign_in = Answer::to(gate.page(again.headers()["location"].to_str().unwrap(), "")).await;
        assert!(sign_in.text.contains("sign in with the new one"), "{sign_in:?}");
    });
}

#[test]
fn each_role_is_told_what_is_so_for_it() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        let review = gate.pipeline.send(day("2026-05-30", &["2.00"])).await.review_id();
        gate.reviewer.post(&format!("/reviews/{review}/reject"), json!({"comment": "A test file", "version": 1})).await;
        assert_eq!(gate.pipeline.get("/arrivals/2").await.load()["rejection"]["comment"], "A test file");
        assert!(page_as(gate, "pipeline", "/arrivals/2").await.text.contains("“A test file”"));

        gate.user("ci", Role::Deployer).await;
        assert_eq!(page_as(gate, "ci", "/feeds").await.status, 200);

        gate.user("outsider", Role::Auditor).await;
        gate.service.accounts().set_feeds("outsider", &loadgate_core::Scope::one(FEED)).await.unwrap();
        assert!(page_as(gate, "outsider", "/audit").await.text.contains("an export is an extract"));
        assert!(page_as(gate, "outsider", "/ties").await.text.contains("only if you may see both"));
    });
}

#[test]
fn an_adjustment_that_looks_like_a_slip_says_so() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        let adjust = async |vendor: &str, date: &str, currency: &str| {
            let row =
                json!({"vendor_id": vendor, "settlement_date": date, "amount": "5.00", "currency_code": currency});
            gate.engineer.post("/feeds/vendor_settlement/adjustments", json!({"rows": [row], "comment": "x"})).await
        };
        for (vendor, date, currency, warned) in [
            ("v1", "2026-05-30", "USD", ""),
            ("V2", "2026-05-30", "USD", "Its vendor is unknown"),
            ("V1", "2026-05-30", "UDS", "Its currency is new"),
            ("V1", "2062-05-30", "USD", "Its day is still to come"),
            ("V1", "2016-05-30", "USD", "Its day is before the first file"),
        ] {
            let id = adjust(vendor, date, currency).await.json["id"].clone();
            let review = gate.reviewer.get(&format!("/reviews/{id}")).await.json;
            let titles =
                review["warnings"].as_array().unwrap().iter().map(|warning| warning["title"].as_str().unwrap());
            assert_eq!(titles.collect::<String>(), warned);
        }

        gate.engineer.run("feed archive vendor_settlement").await.assert(0, "archived");
        assert_eq!(adjust("V1", "2026-05-30", "USD").await.status, 409);
        assert!(!gate.words_of("/upload").await.contains(FEED));
    });
}

#[test]
fn a_waiting_change_stands_on_its_feeds_page_in_words() {
    let guarded = |above: &str| format!("{KEYLESS}\n[review]\nhold_changes = true\ntwo_approvers_above = '{above}'\n");
    with_feed(&guarded("10"), async |gate| {
        assert_eq!(gate.engineer.apply(&guarded("20")).await.status, 202);
        let told = "awaits review Review 1: The amount above which two people approve: now “20”, and was “10”.";
        gate.assert_page("/feeds/vendor_settlement", told).await;
    });
}
