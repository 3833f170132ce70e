use loadgate_core::Role;
use loadgate_fixtures::bank::mt940;
use loadgate_fixtures::files::*;
use serde_json::json;

use super::{erase, erase_text, traces};
use crate::harness::{Ran, Server, tampering_with, ties, with_feed};

const NAME: &str = "Jörg Mustermann";
const SPELLINGS: [&str; 2] = ["mustermann", "jörg"];

fn paid(date: &str, amount: &str) -> String {
    lines(&[(date, amount, &format!("Paid to {NAME}")), (date, "5.00", "Paid rent")])
}

#[test]
fn an_erased_text_is_found_nowhere_and_all_else_holds() {
    with_feed(&with_file(KEYLESS, "skip = [{ from = 'description', contains = ['memo'] }]"), async |gate| {
        let server = Server::start(gate, "[[publish]]\nname = 'lake'\nto = 'lake'").await;
        let published = async || assert_eq!(gate.check("2026-05-30", "--counted --published lake --wait 2m").await, 0);
        let sender = server.serving(&gate.pipeline);
        sender.send(paid("2026-05-30", "10.00")).await;
        published().await;
        gate.send_and("replacement", paid("2026-05-30", "11.00").replace("Mustermann", "MUSTERMANN")).await;
        // A retry with it in a column that is not read, a skipped row, a refusal, a workbook, and a file without it.
        let unread = day("2026-05-01", &["1.00"])
            .replace("description", "description,by")
            .replace("item 0", &format!("item 0,{NAME}"));
        let skipped = lines(&[("2026-05-02", "2.00", "x"), ("2026-05-02", "9.00", &format!("memo {NAME}"))]);
        let refused = lines(&[("2026-05-03", NAME, "x")]);
        let workbook = xlsx(&[("rows", &day("2026-05-04", &["4"])), ("staff", NAME)]);
        for file in [unread.into_bytes(), skipped.into(), refused.into(), workbook, day("2026-05-05", &["5.00"]).into()]
        {
            sender.send(file).await;
        }
        gate.reviewer.post("/reviews/1/attachments?filename=mail.txt", json!(format!("Dear {NAME}"))).await;
        gate.alerts().await;
        published().await;
        let checkpoint = gate.reviewer.get("/audit/checkpoint").await.text;
        let facts = "SELECT load_id, totals, content_fingerprint, status FROM reporting.manifest WHERE arrival_id < 8 \
                     ORDER BY 1";
        let before = gate.sql(facts).await;
        let found = traces(gate, &SPELLINGS).await;
        for place in ["the copy", "stored bytes", "loadgate.readings", "/reviews/1", "/search?q=paid"] {
            assert!(found.contains(place), "{place} is not among {found:?}");
        }

        let asked = |comment: &str| json!({"text": NAME, "comment": comment});
        gate.engineer.post("/erasures", asked("for JÖRG MUSTERMANN")).await.assert_refused(422, "would keep it");
        let mut command = server.serving(&gate.engineer).command("erase text --comment Request-114");
        Ran::of(&mut command, &format!("{NAME}\n"))
            .await
            .assert(4, "6 original files, the text in 2 stored rows, 1 attachment");
        assert_eq!(gate.engineer.post("/erasures", asked("again")).await.json["review_id"], 2);
        gate.engineer.approve(2, json!({})).await.assert_refused(403, "second person");
        gate.reviewer.post("/reviews/2/comments", json!({"comment": NAME})).await.assert_refused(422, "would keep it");
        sender.send(paid("2026-05-06", "6.00")).await;
        gate.assert_page("/reviews/2", &format!("The text: {NAME} In all: 7 original files")).await;
        let approved = gate.reviewer.approve(2, json!({})).await;
        assert!(
            approved.json["receipt"].as_str().unwrap().contains("- the text in 3 stored rows"),
            "{}",
            approved.text
        );

        assert_eq!(
            sender.send(paid("2026-05-06", "6.00").replace("6.00", "6")).await.outcome(),
            "201 DUPLICATE_RETRY/SAME_CONTENT"
        );
        published().await;
        assert_eq!(traces(gate, &SPELLINGS).await, [].into());
        assert!(!server.log().to_lowercase().contains(SPELLINGS[0]));
        assert_eq!(gate.sql(facts).await, before);
        assert_eq!(
            gate.sql("SELECT description FROM reporting.vendor_settlement WHERE amount = 11").await,
            "Paid to [erased]"
        );
        assert_eq!(gate.reviewer.get("/rows?q=erased").await.json["items"].as_array().unwrap().len(), 3);
        for (path, status) in
            [("arrivals/1/file", 410), ("arrivals/7/file", 200), ("arrivals/9/file", 410), ("attachments/1", 410)]
        {
            assert_eq!(gate.reviewer.get(&format!("/{path}")).await.status, status, "{path}");
        }
        gate.reviewer.post("/arrivals/1/reopen", json!({"comment": "x"})).await.assert_refused(410, "read again");
        let lake = gate.pipeline.folder.join("lake");
        gate.admin(&format!("publish --verify --to {}", lake.display()), "").await.assert(0, "agrees");
        gate.reviewer.write("checkpoint.json", checkpoint);
        let checkpoint = gate.reviewer.folder.join("checkpoint.json");
        gate.admin(&format!("verify --checkpoint {}", checkpoint.display()), "")
            .await
            .assert(0, "Review 2 erased 8 files");
        let pack = format!("/api/v1/audit/pack?feed={FEED}&from=2026-05-30&to=2026-05-30");
        assert!(crate::people::limited::fetch(&gate.reviewer, "", &pack).await.1.contains("Review 2 erased a text"));
    });
}

#[test]
fn a_rejected_erasure_forgets_its_text_and_takes_nothing() {
    with_feed(KEYLESS, async |gate| {
        gate.send(paid("2026-05-30", "10.00")).await;
        for (text, words) in [("Erika", "not found"), ("V1", "3 to 200 bytes")] {
            gate.engineer.post("/erasures", json!({"text": text, "comment": "x"})).await.assert_refused(422, words);
        }
        gate.engineer.post("/erasures", json!({"text": NAME, "comment": "x"})).await;
        assert_eq!(gate.reviewer.decide(1, "reject").await.json["erasure"]["text"], json!(null));
        assert_eq!(gate.reviewer.get("/arrivals/1/file").await.text, paid("2026-05-30", "10.00"));
    });
}

#[test]
fn only_a_file_that_never_counted_is_erased_whole_and_its_rows_keep_their_standing() {
    with_feed(&with_delivery(&keyed(), "pattern = 'growing'"), async |gate| {
        let first = keyed_day("2026-05-30", &[("a", "1.00")]);
        let changed = keyed_day("2026-05-30", &[("a", "2.00"), ("secret", "9.00")]);
        for file in [&first, &first, &changed] {
            gate.send(file).await;
        }
        for arrival in [1, 2] {
            let refused = gate.engineer.post(&format!("/arrivals/{arrival}/erase"), json!({"comment": "x"})).await;
            refused.assert_refused(409, "Erase the text");
        }
        erase(gate, "/arrivals/3/erase", json!({})).await;
        assert_eq!(gate.reviewer.get("/reviews/1").await.json["state"], "REJECTED");
        gate.reviewer.get("/loads/3/rows").await.assert_refused(410, "erased");
        assert_eq!(traces(gate, &["secret,", ",secret"]).await, [].into());
        assert_eq!(gate.send(&changed).await, "422 DUPLICATE_RETRY/REJECTED_BEFORE");
        for amount in ["9.00", "8.00"] {
            let sent = gate.pipeline.send(keyed_day("2026-05-30", &[("a", "1.00"), ("secret", amount)])).await;
            assert_eq!(sent.status, 202, "{}", sent.text);
            gate.reviewer.decide(sent.review_id(), "reject").await;
        }
        assert_eq!(gate.counted_total().await, "1.00");
    });
}

#[test]
fn an_erased_row_that_was_rejected_still_waits_after_its_feed_has_changed() {
    let feed = with_delivery(KEYLESS, "pattern = 'growing'");
    with_feed(&feed, async |gate| {
        gate.send(day("2026-05-30", &["1.00"])).await;
        gate.send(day("2026-05-30", &["2.00", "9.00"])).await;
        erase(gate, "/arrivals/2/erase", json!({})).await;
        gate.apply(&feed.replace("\"description\"", "\"description\", fingerprint = false")).await;
        assert_eq!(gate.pipeline.send(day("2026-05-30", &["1.00", "9.00"])).await.status, 202);
        assert_eq!(gate.counted_total().await, "1.00");
    });
}

#[test]
fn ties_stay_matched_and_explained() {
    ties::with_ties(async |gate| {
        ties::pay(gate, "processor", 1, "PO-1001", 70).await;
        ties::pay(gate, "processor", 1, "PO-1002", 70).await;
        let entries =
            [(2, 70, "PAYCO PO-1002 Ann Smith"), (2, 70, "PAYCO PO-1001 Ann Smith"), (2, 5, "PAYCO for Ann Smith")];
        gate.send(mt940(2, 0, &entries)).await;
        gate.answer_all("kind=TIE").await;
        let before = ties::states(gate).await;
        assert_eq!(before, "PO-1001 70 MATCHED, PO-1002 70 MATCHED, 5 EXPLAINED");
        for text in ["Ann Smith", "PO-1001", "PO-1002", "payco"] {
            erase_text(gate, text).await;
            gate.sql("UPDATE loadgate.tie_bases SET versions = ''").await;
            assert_eq!(ties::states(gate).await, before, "after {text}");
        }
        assert_eq!(traces(gate, &["Ann Smith"]).await, [].into());
    });
}

#[test]
fn only_an_approved_erasure_gets_past_the_append_only_rule_or_verify() {
    tampering_with(KEYLESS, async |gate| {
        gate.send(paid("2026-05-30", "10.00")).await;
        gate.send(day("2026-05-31", &["1.00"])).await;
        gate.engineer.post("/erasures", json!({"text": NAME, "comment": "x"})).await;
        for statement in ["DELETE FROM loadgate.blob_chunks", "SELECT loadgate.erase(1, '{}')"] {
            let error = sqlx::raw_sql(statement).execute(gate.pool()).await.unwrap_err().to_string();
            assert!(error.contains("is refused"), "{error}");
        }
        let rename = async |from: &str, to: &str| {
            gate.tamper(&format!("UPDATE loadgate_rows.{FEED} SET description = '{to}' WHERE description = '{from}'"))
                .await;
        };
        rename("Paid rent", "Paid more").await;
        gate.reviewer.approve(1, json!({})).await.assert_refused(409, "would find a fault");
        rename("Paid more", "Paid rent").await;
        assert_eq!(gate.reviewer.approve(1, json!({})).await.status, 200);
        gate.admin("verify", "").await.assert(0, "all agrees");
        for (cell, finding) in [("Paid rent", "not as that left them"), ("item 0", "differ from its file")] {
            rename(cell, "[erased]").await;
            gate.admin("verify", "").await.assert(3, finding);
        }
        gate.tamper("INSERT INTO loadgate.erased_files SELECT sha256, 1 FROM loadgate.blobs ON CONFLICT DO NOTHING")
            .await;
        gate.admin("verify", "").await.assert(3, "the trail knows nothing of it");
        gate.tamper("UPDATE loadgate.erased_cells SET erased = 'Paid to a friend'").await;
        gate.admin("verify", "").await.assert(3, "Erased cells of feed vendor_settlement");
    });
}

#[test]
fn a_large_resend_keeps_no_erased_cell_and_an_approver_must_see_all_that_goes() {
    with_feed(&with_delivery(KEYLESS, "pattern = 'growing'"), async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "works")).await;
        gate.send(paid("2026-05-30", "10.00")).await;
        gate.pipeline.send_to("works", paid("2026-05-30", "12.00")).await;
        gate.admin(&format!("user add limited --role reviewer --feed {FEED}"), "").await.assert(0, "Added");
        let limited = gate.user("limited", Role::Reviewer).await;
        gate.engineer.post("/erasures", json!({"text": NAME, "comment": "x"})).await;
        let seen = limited.get("/reviews/1").await;
        assert!(!seen.text.contains("works") && !seen.text.contains("Mustermann"), "{}", seen.text);
        limited.approve(1, json!({})).await.assert_refused(409, "may not see");
        gate.reviewer.approve(1, json!({})).await;

        let large = paid("2026-05-31", "7.00") + &rows("V1", "2026-05-31", &["1.00"; 10_000]);
        assert_eq!(gate.pipeline.send(large).await.json["erased_by"], 1);
        let named = "SELECT count(*) FROM reporting.vendor_settlement WHERE description = 'Paid to [erased]'";
        assert_eq!(gate.sql(named).await, "2");
    });
}
