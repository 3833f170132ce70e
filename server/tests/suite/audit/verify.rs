//! `loadgate verify`, against a superuser who changes the database behind Loadgate's back.

use loadgate_fixtures::files::*;

use crate::harness::{Answer, Gate, tampering_with, with_feed};

const ROWS: &str = "loadgate_rows.vendor_settlement";
const UNCHAIN: &str = "ALTER TABLE loadgate.audit_events DROP CONSTRAINT hash_covers_body";

/// Load 1 is superseded, 2 its retry, 3 counts, 4 counts on the next day, 5 is pending and 6 quarantined.
async fn history(gate: &Gate) {
    gate.send(SETTLEMENT).await;
    gate.send(RETRY).await;
    gate.send_and("replacement", CORRECTION).await;
    gate.send(day("2026-05-31", &["1.00", "2.00"])).await;
    gate.send(day("2026-05-31", &["3.00"])).await;
    gate.send("junk\n").await;
    gate.reviewer.run("period close vendor_settlement --from 2026-05-01 --to 2026-05-02").await.assert(0, "closed");
}

fn feed() -> String {
    KEYLESS.replace(
        r#"{ name = "description" }"#,
        r#"{ name = "description", fingerprint = false }, { name = "note", optional = true }"#,
    )
}

#[track_caller]
fn assert_found(tampering: &str, loads: &[i64], words: &str) {
    tampering_with(&feed(), async |gate| {
        history(gate).await;
        gate.tamper(tampering).await;
        let ran = gate.admin("verify --json", "").await;
        let mut named: Vec<i64> = ran.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|finding| finding["load_id"].as_i64())
            .collect();
        named.dedup();
        assert_eq!(named, loads, "{tampering}: {ran:#?}");
        gate.admin("verify", "").await.assert(3, words);
        let page = Answer::to(gate.page("/audit", &gate.sign_in("reviewer").await)).await;
        assert!(page.text.contains("Verification found"), "{tampering}");
    });
}

#[test]
fn a_changed_manifest_is_found() {
    let change = |setting: &str, load: i64| format!("UPDATE loadgate.loads SET {setting} WHERE id = {load}");
    assert_found(
        &change("status = 'ACCEPTED', is_addition = true", 5),
        &[5],
        r#"its status is "ACCEPTED", but by the trail "CORRECTION_PENDING""#,
    );
    assert_found(&change(r#"totals = '{"USD": "9.00"}'"#, 4), &[4], "its file gives another total");
    assert_found(&change("content_fingerprint = repeat('0', 64)", 2), &[2], "its file gives another fingerprint");
    assert_found("DELETE FROM loadgate.loads WHERE id = 2", &[2], "the trail has it, but the database does not");
    assert_found("UPDATE loadgate.arrivals SET received_at = '2020-01-01Z' WHERE id = 3", &[3], "its received_at is");
    assert_found("UPDATE loadgate.count_changes SET at = '2020-01-01Z' WHERE load_id = 3", &[3], "its counted_from is");
}

#[test]
fn a_changed_row_is_found_in_any_column() {
    let change = |setting: &str| format!("UPDATE {ROWS} SET {setting} WHERE load_id = 4 AND source_line = 3");
    assert_found(&change("amount = 9.00"), &[4], r#"On line 3, amount is "9.00" where the file has "2.00"."#);
    assert_found(&change("amount = 'NaN', settlement_date = 'infinity'"), &[4], r#"settlement_date is "infinity""#);
    assert_found(&change("description = 'other'"), &[4], r#"description is "other" where the file has "item 1""#);
    assert_found(
        &change("vendor_id = 'v1', note = ''"),
        &[4],
        r#"vendor_id is "v1" where the file has "V1", note is "" where the file has nothing"#,
    );
    assert_found(&format!("DELETE FROM {ROWS} WHERE load_id = 1 AND source_line = 2"), &[1], "Line 2 is missing");
    assert_found(
        &format!("INSERT INTO {ROWS} SELECT * FROM {ROWS} WHERE load_id = 5"),
        &[5],
        "one too many for line 2",
    );
    assert_found(
        &format!("INSERT INTO {ROWS} (load_id, source_line, _part) VALUES (7, 1, 0)"),
        &[7],
        "there should be none",
    );
}

#[test]
fn changed_bytes_are_found() {
    let of = |load: i64| format!("sha256 = (SELECT file_sha256 FROM reporting.manifest WHERE load_id = {load})");
    let words = "stored bytes are no longer those that arrived";
    assert_found(
        &format!("UPDATE loadgate.blob_chunks SET zstd = set_byte(zstd, 30, get_byte(zstd, 30) # 1) WHERE {}", of(3)),
        &[3],
        words,
    );
    assert_found(
        &format!(
            "UPDATE loadgate.blob_chunks SET zstd = (SELECT zstd FROM loadgate.blob_chunks WHERE {}) WHERE {}",
            of(1),
            of(2)
        ),
        &[2],
        words,
    );
    assert_found(&format!("DELETE FROM loadgate.blob_chunks WHERE {}", of(6)), &[6], words);
}

#[test]
fn a_changed_event_is_found() {
    assert_found(
        &format!("{UNCHAIN}; UPDATE loadgate.audit_events SET body = replace(body, 'USD', 'EUR') WHERE seq = 9"),
        &[1],
        "Event 9 has been edited",
    );
    assert_found(
        &format!("{UNCHAIN}; UPDATE loadgate.audit_events SET body = 'gone' WHERE seq = 9"),
        &[1],
        "The loads could not be checked",
    );
    assert_found("DELETE FROM loadgate.audit_events WHERE seq = 2", &[], "Event 2 is missing");
    assert_found(
        "DELETE FROM loadgate.audit_events WHERE action = 'period_closed'",
        &[],
        "Period 1: the trail knows nothing of it",
    );
    assert_found(
        "UPDATE loadgate.audit_events SET actor = 'other' WHERE seq = 2",
        &[],
        "Event 2 is filed under another",
    );
}

#[test]
fn changed_approvals_roles_feeds_and_views_are_found() {
    assert_found("UPDATE loadgate.review_decisions SET user_id = 2", &[], "Review 1: its decisions is");
    assert_found(
        "UPDATE loadgate.users SET role = 'admin' WHERE name = 'pipeline'",
        &[],
        r#"User pipeline: its role is "admin""#,
    );
    assert_found(
        "UPDATE loadgate.feed_versions SET toml = toml || '#'",
        &[],
        "Feed vendor_settlement, version 1: its toml is",
    );
    assert_found("UPDATE loadgate.quarantines SET business_date = '2020-01-01'", &[6], "its filed_under is");
    assert_found("UPDATE loadgate.periods SET closed_by = 2", &[], "Period 1: its author is");
    assert_found("UPDATE loadgate.calendars SET weekdays = '{1}'", &[], "version 1: its expects is");
    assert_found(
        "INSERT INTO loadgate.answers (feed_id, kind, first_day, marks, comment, given_by) VALUES (1, 'ABSENT', \
         '2026-05-01', '{}', 'forged', 1)",
        &[],
        "the trail knows nothing",
    );
    assert_found(
        "INSERT INTO loadgate.review_comments (review_id, user_id, comment) VALUES (1, 2, 'x')",
        &[],
        "Review 1: its comments is",
    );
    let widened = "DO $$ BEGIN EXECUTE 'CREATE OR REPLACE VIEW reporting.vendor_settlement AS '
                   || replace(pg_get_viewdef('reporting.vendor_settlement'), $q$= 'ACCEPTED'$q$, $q$<> \
                   'SUPERSEDED'$q$); END $$";
    assert_found(widened, &[5], "reporting.vendor_settlement shows other rows or money");
}

#[test]
fn a_range_narrows_the_loads_but_its_pass_hides_no_earlier_failure() {
    tampering_with(&feed(), async |gate| {
        history(gate).await;
        let cookie = gate.sign_in("reviewer").await;
        let page = async || Answer::to(gate.page("/audit", &cookie)).await.text;
        assert!(page().await.contains("has not yet checked this database"));
        gate.tamper("UPDATE loadgate.loads SET business_date = '2026-06-30' WHERE id = 4").await;
        gate.admin("verify --from 2026-05-31 --to 2026-05-31", "").await.assert(3, "Load 4: its business_date");
        gate.admin("verify --to 2026-05-30", "")
            .await
            .assert(0, "all loads through 2026-05-30 against their files: 3 loads, 6 rows");
        assert!(page().await.contains("Verified on") && page().await.contains("Verification found"));
        gate.tamper(
            "UPDATE loadgate.loads SET business_date = '2026-05-31' WHERE id = 4; DELETE FROM loadgate.kept_feeds",
        )
        .await;
        gate.admin("verify", "").await.assert(0, "Checking the files");
        assert!(!page().await.contains("Verification found"));
    });
}

#[test]
fn a_checkpoint_exposes_a_database_that_was_rolled_back() {
    with_feed(KEYLESS, async |gate| {
        let kept = gate.reviewer.folder.join("kept.json");
        let verify = format!("verify --checkpoint {}", kept.display());
        gate.reviewer.write("kept.json", gate.reviewer.run("audit checkpoint").await.stdout);
        gate.admin(&verify, "").await.assert(0, "Verified");
        gate.reviewer.write("kept.json", r#"{"seq": 99, "hash": "ab"}"#);
        gate.admin(&verify, "").await.assert(3, "Event 9 is missing, with all after it");
    });
}

#[test]
fn every_type_verifies_under_the_version_that_read_it() {
    let added = r#"{ name = "description" }, { name = "at", type = "timestamp" }, { name = "n", type = "integer" }, { name = "rate", type = "decimal" }"#;
    tampering_with(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.apply(&KEYLESS.replace(r#"{ name = "description" }"#, added)).await;
        let lines =
            ["2026-05-30T02:14:00Z,-7,0.000120", "2026-05-30 02:14:00.5,0,-0", "2026-05-30T02:14:10+02:00,,100", ",,"];
        let file: String = lines.iter().map(|rest| format!("V1,2026-05-30,1.5,USD,a|b,{rest}\n")).collect();
        let sent = gate.pipeline.send(HEADER.replace('\n', ",at,n,rate\n") + &file).await;
        assert_eq!(sent.status, 201, "{}", sent.text);
        gate.admin("verify", "").await.assert(0, "2 loads, 7 rows");
        gate.tamper(&format!("UPDATE {ROWS} SET n = 5 WHERE load_id = 1")).await;
        gate.admin("verify", "")
            .await
            .assert(3, r#"Load 1: the stored rows differ from its file in 3 rows. On line 2, n is "5" where the file has nothing."#);
    });
}
