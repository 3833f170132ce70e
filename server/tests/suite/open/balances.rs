//! Balances between files: breaks, their explanations, and statements that follow on or overlap.

use std::io::Read;

use loadgate_fixtures::bank::{Form, Page, bank_feed, mt940, page};
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::{Gate, tampering_with, with_feed};

async fn states(gate: &Gate) -> String {
    gate.sql("SELECT string_agg(state, ' ' ORDER BY business_date, opening) FROM reporting.balances").await
}

#[test]
fn a_missing_statement_is_a_break_until_it_comes() {
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(5, 100, &[(5, 10, "a")])).await;
        assert_eq!(gate.send(mt940(7, 216, &[(7, -6, "c")])).await, "201 ACCEPTED/FIRST_VALID");
        let sentence =
            "The statement of 7 May opens 106.00 EUR above where 5 May closed. One for 6 May may be missing.";
        gate.assert_page("/balances", sentence).await;
        gate.reviewer.run("balance list --state BREAK").await.assert(0, sentence);
        assert_eq!(gate.alerts().await, "BALANCE_BREAK 1");
        let doubted = "SELECT string_agg(business_date::text, ' ' ORDER BY business_date) FROM reporting.deliveries
                       WHERE doubts = '{BREAK}'";
        assert_eq!(gate.sql(doubted).await, "2026-05-05 2026-05-06 2026-05-07");
        assert_eq!(
            [
                gate.check("2026-05-05", "--strict").await,
                gate.check("2026-05-07", "--strict").await,
                gate.check("2026-05-07", "--counted").await
            ],
            [3, 3, 0]
        );

        gate.assert_page("/?date=2026-05-06", "The balances of A1 EUR do not follow on").await;
        let close = gate.reviewer.post("/closes", json!({"from": "2026-05-01", "to": "2026-05-06"})).await;
        assert_eq!((close.status, &close.json["blockers"][0]["kind"]), (409, &json!("BREAK")));

        gate.send(mt940(6, 110, &[(6, 106, "b")])).await;
        assert_eq!((states(gate).await.as_str(), gate.alerts().await.as_str()), ("FIRST FOLLOWS FOLLOWS", ""));
        gate.assert_page("/?date=2026-05-05", "arrived as expected").await;
        gate.assert_page("/?date=2026-05-07", "complete: the balances follow on").await;
        gate.assert_page("/balances", "5–7 May 2026 ✓ No open break 210.00").await;
        let ends = "100.00 EUR statement of 5 May 2026 210.00 EUR statement of 7 May 2026";
        gate.assert_page("/periods/close?from=2026-05-01&to=2026-05-31", ends).await;
        gate.reviewer
            .run("period close --all --from 2026-05-01 --to 2026-05-31 --despite --comment x")
            .await
            .assert(0, "");
        gate.assert_page("/closes/1", ends).await;
        gate.reviewer
            .run("audit pack vendor_settlement --from 2026-05-01 --to 2026-05-31 -o pack.zip")
            .await
            .assert(0, "");
        let mut pack = zip::ZipArchive::new(std::io::Cursor::new(gate.reviewer.read("pack.zip"))).unwrap();
        let mut summary = String::new();
        pack.by_name("summary.txt").unwrap().read_to_string(&mut summary).unwrap();
        let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            summary.contains("2026-05-05 100.00 + Movement that counts 110.00")
                && summary.contains("Closing, on 2026-05-07 210.00"),
            "{summary}"
        );
    });
}

#[test]
fn an_explanation_ends_a_break_and_lapses_when_the_difference_changes() {
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(5, 100, &[(5, 10, "a")])).await;
        gate.send(mt940(8, 216, &[])).await;
        gate.reviewer
            .post("/loads/1/explain-break", json!({"comment": "x"}))
            .await
            .assert_refused(409, "later of its two loads");
        gate.reviewer.post("/loads/2/explain-break", json!({"comment": " "})).await.assert_refused(422, "Say why");
        gate.reviewer.run("balance explain 2 --comment migrated").await.assert(0, "EXPLAINED");
        assert_eq!((gate.check("2026-05-08", "--strict").await, gate.alerts().await.as_str()), (0, ""));
        gate.send(mt940(6, 110, &[(6, 100, "b")])).await;
        assert_eq!(states(gate).await, "FIRST FOLLOWS BREAK");
    });
}

#[test]
fn the_same_rows_with_other_balances_are_a_correction() {
    for feed in [Form::Csv.feed(), Form::Csv.feed() + "pattern = 'growing'"] {
        with_feed(&feed, async |gate| {
            let file = |opening| Form::Csv.write(&[page(5, opening, &[(5, 10, "a")])]);
            gate.send(file(100)).await;
            assert_eq!(gate.send(file(100) + "\n").await, "201 DUPLICATE_RETRY/SAME_CONTENT");
            let other = gate.pipeline.send(file(90)).await;
            assert_eq!(
                (other.outcome().as_str(), &other.load()["standing"]),
                ("202 CORRECTION_PENDING/CONTENT_DIFFERS", &json!("AWAITING_REVIEW"))
            );
            assert_eq!(other.load()["opening"], json!({"XXX": "90.00"}));
            gate.reviewer.decide(other.review_id(), "replacement").await;
            assert_eq!(gate.sql("SELECT closing FROM reporting.balances").await, "100.00");
        });
    }
}

#[test]
fn a_growing_file_and_a_live_feed_take_a_running_balance() {
    let feed = Form::Csv.feed() + "pattern = 'growing'";
    with_feed(&feed.replace("role = 'balance'", "type = 'decimal'"), async |gate| {
        let entries = [(4, 1, "a"), (5, 10, "b"), (5, 7, "c"), (6, 2, "d")];
        let file = |rows: usize| Form::Csv.write(&[page(0, 100, &entries[..rows])]);
        gate.send(file(1)).await;
        gate.apply(&feed).await;
        assert_eq!(gate.send(file(2)).await, "201 DUPLICATE_RETRY/SAME_CONTENT ACCEPTED/FIRST_VALID");
        assert!(gate.send(file(4)).await.starts_with("201"));
        assert!(gate.send(file(4) + "\n").await.starts_with("201"));
        assert_eq!(states(gate).await, "FIRST FOLLOWS FOLLOWS");
    });
}

#[test]
fn a_second_statement_of_a_day_is_added_unless_people_kept_its_rows_out() {
    with_feed(&bank_feed(), async |gate| {
        let first = mt940(5, 100, &[(5, 10, "a")]);
        let second = mt940(5, 110, &[(5, 5, "b")]);
        gate.send(&first).await;
        assert_eq!(gate.send(&second).await, "201 ACCEPTED/ADDS");
        for retry in [first.clone(), second.clone(), first + &second] {
            assert_eq!(gate.send(retry).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        }
        gate.send_and("reject", mt940(5, 0, &[(5, 9, "wrong")])).await;
        assert_eq!(
            gate.send(mt940(5, 115, &[(5, 9, "wrong"), (5, 1, "c")])).await,
            "202 CORRECTION_PENDING/CONTENT_DIFFERS"
        );
        gate.send(mt940(6, 115, &[(6, 3, "in"), (6, -3, "out")])).await;
        assert_eq!(gate.send(mt940(6, 115, &[(6, 4, "d")])).await, "202 CORRECTION_PENDING/CONTENT_DIFFERS");
        assert_eq!(
            (states(gate).await.as_str(), gate.counted_total().await.as_str()),
            ("FIRST FOLLOWS FOLLOWS", "15.00")
        );
    });
}

#[test]
fn a_statement_on_top_of_others_overlaps_but_a_late_entry_does_not() {
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(4, 100, &[(4, 10, "a")]) + &mt940(5, 110, &[(5, 5, "b")])).await;
        assert_eq!(gate.send(mt940(6, 115, &[(4, 1, "booked late")])).await, "201 ACCEPTED/FIRST_VALID");
        for text in ["a", "worded otherwise"] {
            let month = gate.pipeline.send(mt940(31, 100, &[(4, 10, text), (20, 2, "z")])).await;
            assert_eq!(month.load()["flags"], json!(["OVERLAPS"]));
            gate.assert_page(&format!("/reviews/{}", month.review_id()), "it has entries booked on 4 May 2026").await;
        }
        let both = mt940(11, 0, &[(11, 7, "k")]).replace("A1", "B2")
            + &mt940(17, 0, &[(11, 7, "k"), (12, 1, "l")]).replace("A1", "B2");
        assert_eq!(gate.send(both).await, "202 ACCEPTED/FIRST_VALID CORRECTION_PENDING/OVERLAPS");
    });
}

#[test]
fn a_rows_own_date_is_its_booking_date() {
    with_feed(&bank_feed(), async |gate| {
        gate.send(mt940(10, 0, &[(8, 1, "before"), (10, 20, "on"), (11, 300, "after")])).await;
        for (day, amount) in [("08", "1.00"), ("10", "20.00"), ("11", "300.00")] {
            let range = format!("from=2026-05-{day}&to=2026-05-{day}");
            assert_eq!(gate.reviewer.get(&format!("/totals?{range}")).await.json["totals"], json!({"EUR": amount}));
            assert_eq!(gate.reviewer.get(&format!("/rows?{range}")).await.json["items"][0]["values"]["amount"], amount);
        }
        gate.reviewer.post("/closes", json!({"from": "2026-05-12", "to": "2026-05-12"})).await;
        assert_eq!(gate.send(mt940(13, 321, &[(12, 1, "closed")])).await, "202 CORRECTION_PENDING/PERIOD_CLOSED");
        assert_eq!(gate.check("2026-05-12", "--strict").await, 4);
    });
}

#[test]
fn left_out_rows_are_an_explained_break_and_an_adjustment_enters_no_balance() {
    with_feed(&bank_feed(), async |gate| {
        let file = mt940(5, 100, &[(5, 10, "a"), (5, 7, "private")]);
        gate.send(&file).await;
        let proposed =
            gate.engineer.post("/loads/1/withdraw", json!({"comment": "private", "without_lines": [7]})).await;
        gate.reviewer.decide(proposed.json["id"].as_i64().unwrap(), "replacement").await;
        let row =
            json!({"account_and_currency": "A1 EUR", "statement_date": "2026-05-05", "amount": "3", "currency": "EUR"});
        let adjusted =
            gate.engineer.post("/feeds/vendor_settlement/adjustments", json!({"rows": [row], "comment": "x"})).await;
        gate.reviewer.decide(adjusted.json["review_id"].as_i64().unwrap(), "replacement").await;
        gate.send(mt940(6, 117, &[])).await;
        assert_eq!(gate.send(file).await, "201 DUPLICATE_RETRY/SAME_CONTENT");
        assert_eq!(states(gate).await, "EXPLAINED FOLLOWS");
        gate.assert_page("/balances", "An approval left 7.00 EUR out of the statement of 5 May.").await;
        assert_eq!(
            gate.reviewer.get("/totals?from=2026-05-05&to=2026-05-05&by=code").await.json["totals"],
            json!({"EUR": "13.00"})
        );
    });
}

#[test]
fn a_statement_without_its_last_page_waits_unless_pages_come_one_by_one() {
    with_feed(&bank_feed(), async |gate| {
        let first = |day| Form::Mt940.write(&[Page { is_last: false, ..page(day, 0, &[(day, 1, "a")]) }]);
        assert_eq!(gate.send(first(4)).await, "202 CORRECTION_PENDING/DOUBTFUL");
        gate.apply(&bank_feed().replace("[file]", "[file]\ntrust = ['missing_page']")).await;
        gate.send(first(5)).await;
        assert_eq!(
            gate.send(Form::Mt940.write(&[Page { is_first: false, ..page(5, 1, &[(5, 2, "b")]) }])).await,
            "201 ACCEPTED/ADDS"
        );
    });
}

#[test]
fn a_feed_may_still_be_named_balances() {
    with_feed(&KEYLESS.replace(FEED, "balances"), async |gate| {
        assert_eq!(
            gate.sql(
                "SELECT count(description) + (SELECT count(state) FROM reporting._balances) FROM reporting.balances"
            )
            .await,
            "0"
        );
    });
}

#[test]
fn verify_rebuilds_the_balances_from_the_bytes() {
    tampering_with(&bank_feed(), async |gate| {
        gate.send(mt940(5, 100, &[])).await;
        gate.send(mt940(7, 200, &[])).await;
        gate.tamper(r#"UPDATE loadgate.loads SET opening = '{"EUR": "100.00"}' WHERE id = 2"#).await;
        gate.admin("verify", "").await.assert(3, "its file gives other balances");
        gate.tamper(
            "INSERT INTO loadgate.answers (feed_id, kind, first_day, marks, comment, given_by) VALUES (1, 'BREAK', \
             '2026-05-01', '{}', 'forged', 1)",
        )
        .await;
        gate.admin("verify", "").await.assert(3, "Answer BREAK 1: the trail knows nothing of it");
    });
}
