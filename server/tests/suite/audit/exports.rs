//! The trail and the manifest as files.

use calamine::{Data, Reader, Xlsx};
use loadgate_fixtures::files::*;
use serde_json::Value;

use crate::harness::{Gate, with_feed};

async fn actions(gate: &Gate, filter: &str) -> String {
    let lines = gate.reviewer.run(&format!("audit export {filter}")).await.stdout;
    let action = |line: &str| {
        let body: Value =
            serde_json::from_str(serde_json::from_str::<Value>(line).unwrap()["body"].as_str().unwrap()).unwrap();
        body["action"].as_str().unwrap().to_owned()
    };
    lines.lines().map(action).collect::<Vec<_>>().join(" ")
}

/// A column's cells that are not empty, from a sheet that has no formula.
fn column(workbook: Vec<u8>, sheet: &str, name: &str) -> Vec<Data> {
    let mut workbook = Xlsx::new(std::io::Cursor::new(workbook)).unwrap();
    assert!(workbook.worksheet_formula(sheet).unwrap().is_empty());
    let cells = workbook.worksheet_range(sheet).unwrap();
    let place = cells.headers().unwrap().iter().position(|header| header == name).unwrap();
    cells.rows().skip(1).map(|row| row[place].clone()).filter(|cell| *cell != Data::Empty).collect()
}

#[test]
fn times_are_utc_with_the_end_excluded_and_give_a_stretch_that_verifies() {
    with_feed(KEYLESS, async |gate| {
        for (at, file) in
            [("2049-01-01 23:59:59.999Z", SETTLEMENT), ("2049-01-02 00:00Z", CORRECTION), ("2049-01-03 00:00Z", RETRY)]
        {
            gate.set_clock(at).await;
            gate.send(file).await;
        }
        for times in ["--from 2049-01-02 --to 2049-01-03", "--from 2049-01-02T01:00:00+01:00 --to 2049-01-02T00:01"] {
            assert_eq!(actions(gate, times).await, "arrival_received review_opened load_decided");
        }
        assert_eq!(actions(gate, "--to 2020-01-01").await, "");
        gate.reviewer.run("audit export --from 2049-01-02 --to 2049-01-02").await.assert(1, "`to` is excluded");
        gate.reviewer
            .run("audit export --from 2049-01-02 --to 2049-01-03 -o day.jsonl")
            .await
            .assert(0, "Wrote day.jsonl");
        gate.reviewer.run("audit verify day.jsonl").await.assert(0, "the events before 10 are not in it");
        gate.reviewer.run("audit export -o day.jsonl").await.assert(1, "exists already");
        let manifest = gate.reviewer.run("manifest export --from 2049-01-02 --to 2049-01-03").await.json();
        assert_eq!((&manifest["load_id"], &manifest["amount_total"]), (&2.into(), &"4000.00".into()));
    });
}

#[test]
fn any_other_filter_makes_an_extract_that_says_so() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(day("2026-05-30", &["1.00"])).await;
        gate.send_and("reject", day("2026-05-30", &["2.00"])).await;
        assert_eq!(
            actions(gate, "--vendor v1").await,
            "arrival_received load_decided arrival_received review_opened load_decided review_rejected load_rejected"
        );
        assert_eq!(
            actions(gate, "--actor Reviewer --action review_rejected --feed vendor_settlement").await,
            "review_rejected"
        );
        gate.reviewer.run("audit export --feed misspelt").await.assert(1, "There is no feed");

        let extract = gate.reviewer.run("audit export --format csv --action load_decided").await;
        extract.assert(0, "This is an extract");
        assert_eq!(extract.stdout.matches(",only action load_decided\n").count(), 3);
        gate.reviewer.run("audit export --actor engineer -o extract.xlsx").await.assert(0, "Wrote");
        assert_eq!(
            column(gate.reviewer.read("extract.xlsx"), "Extract of the audit trail", "extract"),
            ["only actor engineer"]
        );
        let answer = gate.reviewer.request(reqwest::Method::GET, "/audit/export?vendor=V1").send().await.unwrap();
        assert!(answer.headers()["content-disposition"].to_str().unwrap().ends_with("loadgate-audit-extract.jsonl"));
    });
}

#[test]
fn in_spreadsheets_text_never_runs_and_amounts_stay_exact_numbers() {
    with_feed(KEYLESS, async |gate| {
        let long = "1234567890123456.78";
        gate.pipeline
            .send_with("filename=%40a;=1%2B1", HEADER.to_owned() + &rows("=cmd", "2026-05-30", &["-12.50"]))
            .await;
        gate.send(day("2026-05-30", &[long])).await;
        gate.apply(&format!("{KEYLESS}# {}", "é".repeat(40_000))).await;

        gate.reviewer.run("audit export --format csv").await.assert(0, "load_decided,vendor_settlement,'=cmd,");
        gate.reviewer.run("audit export --format csv").await.assert(0, ",1,-12.50,USD,");
        gate.reviewer.run("manifest export --format csv").await.assert(0, ",'=cmd,2026-05-30,,'@a;'=1+1,");
        gate.reviewer.run("manifest export --format csv").await.assert(0, ",1,-12.50,USD,");
        for (what, sheet, amount) in [("audit", "Audit trail", "amount"), ("manifest", "Manifest", "amount_total")] {
            gate.reviewer.run(&format!("{what} export -o {what}.xlsx")).await.assert(0, "Wrote");
            let cells = |name| column(gate.reviewer.read(&format!("{what}.xlsx")), sheet, name);
            assert_eq!(cells("vendor"), ["=cmd", "V1"]);
            assert_eq!(cells(amount), [Data::Float(-12.5), Data::String(long.to_owned())]);
        }
        assert!(
            column(gate.reviewer.read("audit.xlsx"), "Audit trail", "after")
                .iter()
                .any(|cell| cell.to_string().ends_with("holds it whole)"))
        );
        assert_eq!(
            gate.reviewer.run("manifest export --format csv --status withdrawn").await.stdout.lines().count(),
            1
        );
    });
}
