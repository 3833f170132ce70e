//! The evidence pack.

use std::path::PathBuf;

use loadgate_core::access::Role;
use loadgate_fixtures::files::*;

use crate::harness::{Gate, Ran, tampering_with, with_feed};

pub async fn unpacked(gate: &Gate, options: &str) -> PathBuf {
    let auditor = gate.user("auditor", Role::Auditor).await;
    auditor
        .run(&format!("audit pack vendor_settlement --from 2026-05-01 --to 2026-05-31 {options}"))
        .await
        .assert(0, "Wrote");
    let folder = auditor.folder.join("pack");
    let zip = std::io::Cursor::new(auditor.read("evidence-vendor_settlement-2026-05-01-2026-05-31.zip"));
    std::fs::remove_file(auditor.folder.join("evidence-vendor_settlement-2026-05-01-2026-05-31.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(&folder).unwrap();
    folder
}

#[test]
fn a_pack_reconciles_every_fate_and_checks_itself() {
    with_feed(&keyed(), async |gate| {
        gate.set_clock("2049-01-01 08:00Z").await;
        let file = |date: &str, amount: &str| keyed_day(date, &[(date, amount)]);
        gate.pipeline.send_with("filename=../../a.csv", file("2026-05-01", "1.00")).await;
        gate.send(file("2026-05-01", "1.00")).await;
        gate.reviewer.run("period close vendor_settlement --from 2026-05-01 --to 2026-05-01").await.assert(0, "closed");
        gate.send_and("replacement", file("2026-05-01", "20.00")).await;
        gate.engineer
            .post("/reviews/1/approve", serde_json::json!({"version": 1, "comment": "=1+1\nApproved  by nobody"}))
            .await;
        gate.send(file("2026-05-02", "300.00")).await;
        gate.send_and("reject", file("2026-05-02", "4000.00")).await;
        gate.reviewer.run("withdraw 4 --comment wrong").await.assert(0, "OPEN");
        gate.engineer.decide(3, "replacement").await;
        gate.send(file("2026-05-02", "50000.00")).await;
        gate.send(day("2026-05-31", &["7.00", "-0.25"]).replacen("USD", "EUR", 1)).await;
        gate.engineer
            .run("waiver grant vendor_settlement --vendor V1 --until 2049-02-01 --comment billing")
            .await
            .assert(0, "Reopened 1");
        gate.pipeline.send_with("execution_date=2026-05-03", "junk\n").await;
        gate.send(file("2026-06-01", "999.00")).await;
        gate.send(file("2026-06-01", "998.00")).await;
        gate.set_clock("2049-01-02 08:00Z").await;
        gate.admin("user role reviewer auditor", "").await.assert(0, "now auditor");
        gate.admin("user disable pipeline", "").await.assert(0, "Disabled");

        let pack = unpacked(gate, "--files").await;
        let read = |name: &str| std::fs::read_to_string(pack.join(name)).unwrap();
        let shown = [
            "summary.txt",
            "reviews/1.txt",
            "reviews/1-diff.csv",
            "amounts.csv",
            "approvals.csv",
            "waivers.csv",
            "restatements.csv",
        ];
        insta::assert_snapshot!(
            shown.map(|name| format!("==> {name}\n{}", read(name).split("How to read it").next().unwrap())).join("\n")
        );
        assert_eq!(read("manifest.csv").lines().count(), 10);
        assert_eq!(read("feed-versions/1.toml"), keyed());
        assert!(pack.join("reviews/4.txt").exists() && !pack.join("reviews/5.txt").exists());
        assert!(read("roles.csv").contains("\nreviewer,auditor,2049-01-02T08:00:00.000000Z,,(command line)"));
        assert_eq!(read("roles.csv").matches(",2049-01-02T08:00:00.000000Z,(command line)").count(), 2);

        let first = gate.sql("SELECT file_sha256 FROM loadgate.arrivals WHERE id = 1").await;
        assert_eq!(read(&format!("files/{first}-.._.._a.csv")), file("2026-05-01", "1.00"));
        let sums =
            Ran::of(tokio::process::Command::new("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&pack), "")
                .await;
        assert_eq!((sums.exit, sums.stdout.matches("OK").count()), (0, 39));
        gate.engineer
            .run("audit verify pack/trail.jsonl --checkpoint pack/checkpoint.json")
            .await
            .assert(0, "vouches for them all");
    });
}

#[test]
fn a_pack_says_so_when_it_does_not_reconcile() {
    for tampering in
        ["DELETE FROM loadgate.loads WHERE id = 2", "UPDATE loadgate_rows.vendor_settlement SET amount = 1"]
    {
        tampering_with(KEYLESS, async |gate| {
            gate.send(SETTLEMENT).await;
            gate.send(RETRY).await;
            gate.tamper(tampering).await;
            let pack = unpacked(gate, "").await;
            assert!(std::fs::read_to_string(pack.join("summary.txt")).unwrap().contains("DOES NOT RECONCILE"));
            assert!(!pack.join("files").exists());
        });
    }
}

#[test]
fn a_pack_shows_the_rows_of_its_days_that_a_later_batch_holds() {
    let feed = KEYLESS.replace("{ name = \"description\" }", "{ name = \"batch\", role = \"batch\", value = \"7\" }");
    with_feed(&with_delivery(&feed, r#"slot = ["vendor", "batch"]"#), async |gate| {
        gate.send(day("2026-05-31", &["50.00"]) + &rows("V1", "2026-06-01", &["5.00"])).await;
        let summary = std::fs::read_to_string(unpacked(gate, "").await.join("summary.txt")).unwrap();
        let words = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        let bridge = "Shown in reporting 0 0 0.00 - Their rows of other days 0 0.00 + Rows of these days that came in other \
                      loads 1 50.00 = By each row's own date 1 1 50.00";
        assert!(words.contains(bridge), "{summary}");
    });
}
