//! A vendor changes its layout, or the feed has misjudged a column.

use loadgate_core::propose::{Answers, Preset};
use loadgate_fixtures::files::*;
use serde_json::json;

use crate::harness::with_feed;

const NEW_HEADER: &str = "Lieferant;Datum;Rechnung;Betrag;Waehrung;Text\n";

fn in_new_layout(date: &str, amount: &str) -> String {
    format!("{NEW_HEADER}V1;{date};R-{date};{amount};USD;a sale\n")
}

const TOTALS: &str =
    "SELECT business_date, sum(amount_total) FROM reporting.manifest WHERE status = 'ACCEPTED' GROUP BY 1 ORDER BY 1";

#[test]
fn a_mend_lets_every_waiting_file_in_and_still_reads_the_old_layout() {
    for held in ["", "[review]\nhold_changes = true\n"] {
        with_feed(&(keyed() + held), async |gate| {
            gate.send(keyed_day("2026-05-01", &[("A", "1.00")])).await;
            for (date, amount) in [("02/05/2026", "2,00"), ("03/05/2026", "3,00"), ("04/05/2026", "n/a")] {
                assert_eq!(gate.send(in_new_layout(date, amount)).await, "422 QUARANTINED/MISSING_COLUMN");
            }
            gate.assert_page("/arrivals/2", "The layout has changed").await;
            let asked = gate.engineer.run("feed mend 2 --dry-run").await;
            asked.assert(0, r#""amount" is now "Betrag""#);
            asked.assert(0, "--date-format '%d/%m/%Y' is day first");
            gate.engineer.post("/arrivals/2/mend", json!({})).await.assert_refused(422, "How are the dates");
            let stale = json!({"date_format": "%d/%m/%Y", "seen": "another"});
            gate.engineer.post("/arrivals/2/mend", stale).await.assert_refused(409, "not the mend that you saw");

            let mended = gate.engineer.run("feed mend 2 --date-format %d/%m/%Y").await;
            mended.assert(if held.is_empty() { 0 } else { 4 }, "is read as 1 row of 2026-05-03, with 3.00 USD");
            if !held.is_empty() {
                gate.assert_page("/reviews/1", "Refused files that its approval lets in").await;
                gate.reviewer.run("review show 1").await.assert(0, "stays refused");
                assert_eq!(gate.sql(TOTALS).await, "2026-05-01|1.00");
                assert_eq!(gate.reviewer.approve(1, json!({})).await.status, 200);
            }
            assert_eq!(gate.sql(TOTALS).await, "2026-05-01|1.00\n2026-05-02|2.00\n2026-05-03|3.00");
            assert_eq!(gate.reviewer.get("/quarantines").await.json["items"][0]["arrival_id"], 4);
            assert!(gate.send(keyed_day("2026-05-01", &[("A", "1.00")]) + "\n").await.contains("DUPLICATE_RETRY"));
        });
    }
}

#[test]
fn a_mend_never_guesses_which_figure_is_the_money() {
    with_feed(KEYLESS, async |gate| {
        gate.send(day("2026-05-01", &["1.00"])).await;
        gate.send("vendor_id,settlement_date,gross,net,currency_code\nV1,2026-05-02,10.00,9.00,USD\n").await;
        gate.engineer.run("feed mend 2").await.assert(1, r#"Which column takes the place of "amount"?"#);
        gate.engineer.run("feed mend 2 --header amount=net").await.assert(0, r#""description" is gone"#);
        assert_eq!(gate.sql(TOTALS).await, "2026-05-01|1.00\n2026-05-02|9.00");
        gate.engineer.run("feed mend 2").await.assert(1, "not refused for a change of layout");
    });
}

#[test]
fn the_text_for_a_vendor_has_lines_and_values_and_no_settings() {
    with_feed(KEYLESS, async |gate| {
        gate.send(format!("{HEADER}V1,2026-05-01,n/a,USD,a\nV1,03/04/2026,1.250,USD,b\nV1,2026-05-01,,USD,c\n")).await;
        insta::assert_snapshot!("letter", gate.pipeline.run("quarantine letter 1").await.stdout);
        gate.assert_page("/search?q=a", "Refused files have no rows, and are not searched").await;
    });
}

#[test]
fn a_column_without_a_role_may_become_text_and_all_still_verifies() {
    let feed = |types: [&str; 3]| {
        let columns = ["voucher", "at", "rate"]
            .iter()
            .zip(types)
            .map(|(name, kind)| format!("{{ name = '{name}', type = '{kind}' }},"));
        format!(
            "name = \"{FEED}\"\ncolumns = [{{ name = 'day', role = 'date' }}, {} {{ name = 'amount', role = 'amount' \
             }}]",
            columns.collect::<String>()
        )
    };
    with_feed(&feed(["date", "timestamp", "decimal"]), async |gate| {
        let file = |rows: &str| format!("day,voucher,at,rate,amount\n{rows}\n");
        gate.send(file("2026-05-01,20260131,2026-05-01T10:00:00Z,1.5,1.00")).await;
        let publish = format!("publish --to {} --verify", gate.engineer.folder.join("lake").display());
        gate.admin(&publish, "").await.assert(0, "");
        let rows = gate.reviewer.get("/loads/1/rows").await.text;
        let next = file("2026-05-02,20260132,soon,high,2.00");
        assert_eq!(gate.send(&next).await, "422 QUARANTINED/BAD_VALUE");
        gate.apply(&feed(["text"; 3])).await;
        gate.reviewer.run("reopen 2 --comment x").await.assert(0, "");
        assert_eq!(
            gate.sql(&format!("SELECT voucher, at, rate FROM reporting.{FEED} ORDER BY day")).await,
            "2026-01-31|2026-05-01T10:00:00Z|1.50\n20260132|soon|high"
        );
        assert_eq!(gate.reviewer.get("/loads/1/rows").await.text, rows);
        gate.admin(&publish, "").await.assert(0, "");
        gate.send_and("replacement", file("2026-05-01,A-7,never,1.5,3.00")).await;
        gate.engineer.apply(&feed(["date", "text", "text"])).await.assert_refused(422, "cannot change its type");
    });
}

#[test]
fn overlapping_ofx_downloads_count_each_entry_once() {
    let download = |entries: &[(u8, &str, &str)]| {
        let entries = entries.iter().map(|(day, amount, id)| {
            format!(
                "<STMTTRN><TRNTYPE>POS<DTPOSTED>202605{day:02}120000[-5:EST]<TRNAMT>{amount}<FITID>{id}<NAME>A&W</\
                 STMTTRN>"
            )
        });
        format!(
            "OFXHEADER:100\n\n<OFX><CCSTMTRS><CURDEF>USD<CCACCTFROM><ACCTID>77</CCACCTFROM><BANKTRANLIST>{}</\
             BANKTRANLIST></CCSTMTRS></OFX>",
            entries.collect::<String>()
        )
    };
    with_feed(
        &Preset::Ofx.proposal(&Answers { name: Some(FEED.to_owned()), ..Answers::default() }).toml,
        async |gate| {
            gate.send(download(&[(4, "-1.00", "1"), (5, "-2.00", "2")])).await;
            let later = download(&[(5, "-2.00", "2"), (5, "-2,00", "3"), (6, "+9", "1")]);
            assert!(gate.send(later.replace("</OFX>", "")).await.contains("CONTROL_MISMATCH"));
            gate.send(later).await;
            assert_eq!(gate.sql(TOTALS).await, "2026-05-04|-1.00\n2026-05-05|-4.00\n2026-05-06|9.00");
        },
    );
}

#[test]
fn increments_are_offered_no_waiver() {
    with_feed(&with_delivery(&keyed(), "pattern = \"increments\""), async |gate| {
        assert_eq!(gate.send(day("2026-05-01", &["1.00"])).await, "422 QUARANTINED/KEY_MISSING");
        assert!(!gate.words_of("/arrivals/1").await.contains("waivers"));
        gate.engineer
            .run(&format!("waiver grant {FEED} --vendor V1 --until 2999-01-01 --comment x"))
            .await
            .assert(1, "no waiver applies");
    });
}
