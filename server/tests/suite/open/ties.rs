//! Ties between feeds. Which row is whose is tested in `core`.

use std::io::Read;

use loadgate_fixtures::bank::{bank_feed, mt940};
use serde_json::json;

use crate::harness::ties::*;
use crate::harness::{Gate, tampering_with};

/// Of the items that are not matched.
async fn open_ids(gate: &Gate) -> String {
    gate.service.refresh_ties().await.unwrap();
    gate.sql("SELECT string_agg(id, ' ') FROM loadgate.tie_items WHERE state <> 'MATCHED'").await
}

#[test]
fn a_payout_is_due_then_missing_and_shows_apart_from_the_days_number() {
    with_ties(async |gate| {
        gate.set_clock("2126-05-04 12:00Z").await;
        let file = "merchant,day,payout,amount,currency,kind\nS,2126-05-01,P1,70,EUR,a\nS,2126-05-01,P1,-5,USD,b\n";
        gate.pipeline.write("p.csv", file);
        gate.pipeline.run("submit processor p.csv").await.assert(0, "");
        assert_eq!((states(gate).await.as_str(), gate.alerts().await.as_str()), ("P1 DUE, P1 DUE", ""));
        gate.set_clock("2126-05-05 00:00Z").await;
        assert_eq!(
            (states(gate).await.as_str(), gate.alerts().await.as_str()),
            ("P1 MISSING, P1 MISSING", "TIE_BROKEN 2")
        );
        let sentence = "In payouts of processor, 2 payouts worth 70.00 EUR and 5.00 USD did not arrive.";
        gate.assert_page("/ties", sentence).await;
        for words in ["You can rely on this day", "70.00 EUR should have reached"] {
            gate.assert_page("/?date=2126-05-01", words).await;
        }
        gate.pipeline.run("check processor --date 2126-05-01 --strict").await.assert(0, "");
        let may = json!({"from": "2126-05-01", "to": "2126-05-02", "feeds": ["processor"]});
        let refused = gate.reviewer.post("/closes", may).await;
        let sum = "2 amounts are not accounted for: 70.00 EUR and 5.00 USD in all.";
        assert_eq!((refused.status, &refused.json["blockers"][0]["message"]), (409, &json!(sum)));
        let closed = gate
            .reviewer
            .post(
                "/feeds/processor/periods",
                json!({"from": "2126-05-01", "to": "2126-05-02", "despite": true, "comment": "x"}),
            )
            .await;
        assert_eq!(closed.json["blockers"][0]["kind"], "TIE");
        let listed = gate.reviewer.get("/ties?feed=processor&state=MISSING&limit=1").await.json;
        assert_eq!((&listed["items"][0]["expected"], listed["next"].is_null()), (&json!("70.00"), false));
    });
}

#[test]
fn a_match_outlives_a_correction_elsewhere_and_lapses_with_either_amount() {
    with_ties(async |gate| {
        pay(gate, "processor", 1, "P1", 40).await;
        pay(gate, "processor", 2, "P2", 50).await;
        gate.send(mt940(3, 0, &[(3, 91, "PAYCO")])).await;
        gate.assert_page("/ties", "91.00 EUR on 3 May 2026, 41.00 EUR more: PAYCO").await;

        let stale = format!("tie match {} --comment together", open_ids(gate).await);
        gate.reviewer.run(&stale).await.assert(1, "The payouts come to 90.00 EUR and the rows to 91.00 EUR");
        gate.send_and("replacement", mt940(3, 0, &[(3, 90, "PAYCO")])).await;
        gate.reviewer.run(&stale).await.assert(1, "has changed since you looked");
        gate.reviewer
            .run(&format!("tie match {} --comment together", open_ids(gate).await))
            .await
            .assert(0, "EXPLAINED");
        let explained = "P1 90 EXPLAINED, P2 EXPLAINED";
        let lapsed = "P1 MISSING, P2 MISSING, 90 UNEXPECTED";
        gate.send_and("replacement", mt940(3, 0, &[(3, -1, "rent"), (3, 90, "PAYCO")])).await;
        assert_eq!((states(gate).await.as_str(), gate.alerts().await.as_str()), (explained, ""));
        pay(gate, "processor", 2, "P2", 51).await;
        assert_eq!(states(gate).await, lapsed);
        let load = pay(gate, "processor", 2, "P2", 50).await;
        assert_eq!(states(gate).await, explained);
        gate.reviewer.run("tie revoke 1 --comment wrong").await.assert(0, "");
        assert_eq!(states(gate).await, lapsed);
        gate.reviewer.run(&format!("tie explain {} --comment again", open_ids(gate).await)).await.assert(0, "");
        withdraw(gate, load).await;
        assert_eq!(states(gate).await, "P1 MISSING, 90 UNEXPECTED");
    });
}

#[test]
fn a_fee_is_explained_and_the_pack_has_each_payout_and_what_was_in_transit() {
    with_ties(async |gate| {
        pay(gate, "processor", 1, "P1", 100).await;
        pay(gate, "processor", 4, "P12", 30).await;
        gate.send(mt940(2, 0, &[(2, 98, "PAYCO p1")])).await;
        let later = counted(gate, gate.pipeline.send(mt940(6, 98, &[(6, 30, "PAYCO P12")])).await).await;
        assert_eq!(states(gate).await, "P1 98 DIFFERS, P12 30 MATCHED");
        let said = json!({"items": [open_ids(gate).await], "comment": "=fee"});
        assert_eq!(
            gate.reviewer.post("/ties/explanations", said).await.json["items"][0]["explanation"]["comment"],
            "=fee"
        );
        gate.reviewer.run("audit pack processor --from 2026-05-01 --to 2026-05-05 -o pack.zip").await.assert(0, "");
        let mut pack = zip::ZipArchive::new(std::io::Cursor::new(gate.reviewer.read("pack.zip"))).unwrap();
        for (name, words) in [
            ("ties.csv", "100.00,98.00,EXPLAINED,vendor_settlement"),
            ("ties.csv", ",'=fee"),
            ("in-transit.csv", "P12,EUR,30.00,2026-05-06,MATCHED"),
            ("summary.txt", "In transit on 2026-05-05: 30.00 EUR"),
        ] {
            let mut text = String::new();
            pack.by_name(name).unwrap().read_to_string(&mut text).unwrap();
            assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "{text}");
        }
        withdraw(gate, later).await;
        gate.send_and("replacement", mt940(2, 0, &[(2, 97, "PAYCO p1")])).await;
        assert_eq!(states(gate).await, "P1 97 DIFFERS, P12 MISSING");
    });
}

#[test]
fn two_ties_share_a_bank_but_no_row_and_a_dropped_tie_leaves_nothing() {
    with_ties(async |gate| {
        let other = processor().replace("\"processor\"", "\"second\"");
        gate.apply(&other).await;
        pay(gate, "second", 1, "S1", 10).await;
        pay(gate, "processor", 2, "P1", 10).await;
        gate.send(mt940(2, 0, &[(2, 10, "PAYCO"), (2, 7, "PAYCO")])).await;
        assert_eq!(states(gate).await, "P1 MISSING, S1 10 MATCHED, 7 UNEXPECTED");
        gate.apply(other.split("[[ties]]").next().unwrap()).await;
        assert_eq!(states(gate).await, "P1 10 MATCHED, 7 UNEXPECTED");
        gate.apply(processor().split("[[ties]]").next().unwrap()).await;
        assert_eq!(
            (states(gate).await.as_str(), gate.alerts().await.as_str()),
            ("", "CONTROL_WEAKENED 1, CONTROL_WEAKENED 1")
        );
    });
}

#[test]
fn a_tie_that_leads_nowhere_is_refused_from_either_end() {
    with_ties(async |gate| {
        for (toml, words) in [
            (PROCESSOR.to_owned(), "there is no such feed"),
            (processor().replace("reference = \"description", "reference = \"memo"), "\"memo\", which is no column of"),
            (processor().replace("from = \"description", "from = \"memo"), "Its columns are account_and_currency"),
            (processor().replace("role = \"currency\"", "type = 'text'"), "processor has no currency"),
            (PROCESSOR.replace("\"bank\"", "'processor'"), "its own feed"),
            (bank_feed().replace("\"description\"", "'memo', from = 'description'"), "`payouts` of processor reads"),
        ] {
            gate.engineer.apply(&toml).await.assert_refused(422, words);
        }
    });
}

#[test]
fn verify_finds_a_forged_state_or_explanation() {
    tampering_with(&bank_feed(), async |gate| {
        gate.apply(&processor()).await;
        pay(gate, "processor", 1, "P1", 100).await;
        gate.reviewer.run(&format!("tie explain {} --comment cancelled", open_ids(gate).await)).await.assert(0, "");
        gate.admin("verify", "").await.assert(0, "");
        gate.tamper("UPDATE loadgate.tie_items SET state = 'MATCHED'; UPDATE loadgate.answers SET comment = 'x'").await;
        let verified = gate.admin("verify", "").await;
        verified.assert(3, "The ties onto vendor_settlement are not what the counted rows give");
        verified.assert(3, "Answer TIE 1");
    });
}

#[test]
fn verify_mends_what_is_kept_of_a_tie() {
    tampering_with(&bank_feed(), async |gate| {
        gate.apply(&processor()).await;
        pay(gate, "processor", 1, "P1", 100).await;
        for tampering in ["UPDATE loadgate.tie_days SET amount = 1", "UPDATE loadgate.tie_items SET state = 'MATCHED'"]
        {
            gate.service.refresh_ties().await.unwrap();
            gate.sql(tampering).await;
            gate.admin("verify", "").await.assert(3, "The ties onto vendor_settlement");
            gate.service.refresh_ties().await.unwrap();
            gate.admin("verify", "").await.assert(0, "");
        }
    });
}

#[test]
fn the_form_proposes_which_rows_are_the_payouts() {
    with_ties(async |gate| {
        let untied = processor().split("[[ties]]").next().unwrap().to_owned();
        gate.apply(&format!("title = 'Payco online'\n{untied}")).await;
        pay(gate, "processor", 1, "PO-1", 40).await;
        gate.send(mt940(3, 0, &[(3, 34, "PAYCO PO-1"), (3, -80, "Rent")])).await;
        let page = gate.words_for("engineer", "/feeds/processor/tie?to=vendor_settlement").await;
        assert!(page.contains("count now Another amount: 1. The latest"), "{page}");
    });
}
