use loadgate_fixtures::files::*;
use serde_json::json;

use super::{erase, traces};
use crate::harness::{Answer, with_feed};

const CARDS: [&str; 3] = ["4111111111111111", "5555555555554444", "378282246310005"];

fn with_cards() -> String {
    lines(&[("2026-05-30", "1.00", CARDS[0]), ("2026-05-30", "2.00", CARDS[1]), ("2026-05-30", "4.00", CARDS[2])])
}

#[test]
fn a_file_with_cards_is_shown_to_nobody_and_stays_open_until_it_is_erased() {
    with_feed(KEYLESS, async |gate| {
        let stray: String = CARDS.iter().map(|card| format!("{card};12/29;CVV937\n")).collect();
        for file in [with_cards(), stray] {
            gate.pipeline.write("file.csv", file);
            let sent = gate.pipeline.run(&format!("submit {FEED} file.csv")).await;
            sent.assert(3, "ends in 1111");
            assert!(!format!("{sent:?}").contains("411111"), "{sent:?}");
        }
        assert_eq!(traces(gate, &["411111", "555555555", "CVV937"]).await, ["stored bytes".to_owned()].into());
        gate.engineer.get("/arrivals/1/file").await.assert_refused(409, "nobody can download");
        gate.answer_all("kind=QUARANTINE").await.assert_refused(409, "no answer ends it");
        gate.reviewer.post("/arrivals/1/acknowledge", json!({"comment": "x"})).await.assert_refused(409, "erase it");

        assert_eq!(gate.send(day("2026-05-30", &["1.00", "2.00", "4.00"])).await, "201 ACCEPTED/FIRST_VALID");
        assert_eq!((gate.check("2026-05-30", "").await, gate.items("kind=QUARANTINE").await.len()), (0, 2));
        for arrival in [1, 2] {
            erase(gate, &format!("/arrivals/{arrival}/erase"), json!({})).await;
        }
        assert_eq!(gate.send(with_cards()).await, "422 QUARANTINED/CARD_NUMBERS");
        assert_eq!(gate.items("kind=QUARANTINE").await.len(), 0);
        for arrival in [1, 4] {
            gate.engineer.get(&format!("/arrivals/{arrival}/file")).await.assert_refused(410, "erased, by review 1");
        }
        assert_eq!(traces(gate, &["411111", "555555555", "CVV937"]).await, [].into());
    });
}

#[test]
fn numbers_that_are_no_cards_are_declared_so_on_the_files_page() {
    with_feed(KEYLESS, async |gate| {
        gate.send(with_cards()).await;
        gate.assert_page("/arrivals/1", "If these are no card numbers").await;
        assert_eq!(gate.engineer.post("/arrivals/1/mend", json!({})).await.json["let_in"], json!([1]));
        assert_eq!((gate.counted_total().await, gate.items("kind=QUARANTINE").await.len()), ("7.00".to_owned(), 0));
        assert!(gate.alerts().await.contains("CONTROL_WEAKENED"));
        assert_eq!(gate.reviewer.get("/arrivals/1/file").await.text, with_cards());
        gate.pipeline.get("/arrivals/1/file").await.assert_refused(403, "may not download original files");
        assert_eq!(gate.pipeline.get("/loads/2/rows").await.status, 200);
        gate.reviewer.run("erase cards --dry-run").await.assert(0, "Nothing is found");
    });
}

#[test]
fn cards_that_were_let_in_are_found_and_erased_and_their_resend_is_a_retry() {
    with_feed(&with_file(KEYLESS, "not_cards = ['description']"), async |gate| {
        gate.send(with_cards()).await;
        gate.apply(KEYLESS).await;
        let found = gate.reviewer.run("erase cards --dry-run").await;
        found.assert(3, "Arrival 1, file.csv in vendor_settlement: 3 stored rows, 3 counted, in description.");
        let page = Answer::to(gate.form("/erase", &gate.sign_in("engineer").await, "cards=true&comment=PCI")).await;
        assert_eq!(page.status, 303);
        assert_eq!(gate.reviewer.approve(1, json!({})).await.status, 200);
        assert_eq!(gate.sql("SELECT DISTINCT description FROM reporting.vendor_settlement").await, "[erased]");
        assert_eq!(gate.send(with_cards() + "\n").await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(traces(gate, &CARDS).await, [].into());
    });
}
