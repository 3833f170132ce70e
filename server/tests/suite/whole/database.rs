//! What PostgreSQL itself refuses and grants.

use loadgate_fixtures::files::*;
use sqlx::{AssertSqlSafe, ConnectOptions};

use crate::harness::{Gate, with_feed};

async fn refusal(gate: &Gate, statement: &str) -> String {
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(gate.pool()).await.expect_err(statement).to_string()
}

#[test]
fn the_record_is_append_only_even_for_its_owner() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let tables = [
            ("loadgate.arrivals", "filename"),
            ("loadgate.blobs", "byte_count"),
            ("loadgate.blob_chunks", "zstd"),
            ("loadgate.audit_events", "body"),
            ("loadgate.feed_versions", "toml"),
            ("loadgate.loads", "row_count"),
            ("loadgate_rows.vendor_settlement", "amount"),
        ];
        for (table, column) in tables {
            for statement in [
                format!("UPDATE {table} SET {column} = {column}"),
                format!("DELETE FROM {table}"),
                format!("TRUNCATE {table} CASCADE"),
            ] {
                assert!(refusal(gate, &statement).await.contains("is refused"), "{statement}");
            }
        }
    });
}

#[test]
fn a_slot_cannot_hold_two_counted_loads_and_no_load_moves_back() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(CORRECTION).await;
        assert!(
            refusal(gate, "UPDATE loadgate.loads SET status = 'ACCEPTED' WHERE id = 2")
                .await
                .contains("one_counted_load_per_slot")
        );
        gate.reviewer.decide(1, "reject").await;
        assert!(
            refusal(gate, "UPDATE loadgate.loads SET status = 'CORRECTION_PENDING' WHERE id = 2")
                .await
                .contains("only forward")
        );
    });
}

#[test]
fn nothing_is_kept_of_a_change_whose_event_cannot_be_written() {
    with_feed(KEYLESS, async |gate| {
        gate.sql("ALTER TABLE loadgate.audit_events ADD CONSTRAINT broken CHECK (false) NOT VALID").await;
        gate.pipeline.send(SETTLEMENT).await.assert_refused(500, "safe to try again");
        assert_eq!(
            gate.sql("SELECT (SELECT count(*) FROM loadgate.blobs), count(*) FROM loadgate_rows.vendor_settlement")
                .await,
            "0|0"
        );
        gate.sql("ALTER TABLE loadgate.audit_events DROP CONSTRAINT broken").await;
        assert_eq!(gate.send(SETTLEMENT).await, "201 ACCEPTED/FIRST_VALID");
    });
}

#[test]
fn a_granted_role_reads_reporting_and_nothing_else() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.admin("reporting grant nobody_yet", "").await.assert(1, "CREATE ROLE \"nobody_yet\" LOGIN");
        let role = gate.cluster.new_role().await;
        gate.admin(&format!("reporting grant {role}"), "").await.assert(0, "may read");
        gate.apply(&KEYLESS.replace(FEED, "added_later")).await;

        let mut reader = gate.database.clone().username(&role).connect().await.unwrap();
        for view in ["manifest", "daily_totals", "deliveries", "vendor_settlement", "added_later"] {
            let rows =
                sqlx::raw_sql(AssertSqlSafe(format!("TABLE reporting.{view}"))).fetch_all(&mut reader).await.unwrap();
            assert_eq!(rows.is_empty(), view == "added_later");
        }
        for (function, expected) in [("vendor_settlement", 3), ("added_later", 0)] {
            let rows = sqlx::raw_sql(AssertSqlSafe(format!("SELECT * FROM reporting.{function}_as_of(now())")));
            assert_eq!(rows.fetch_all(&mut reader).await.unwrap().len(), expected);
        }
        let stranger = gate.cluster.new_role().await;
        assert_eq!(
            gate.sql(&format!(
                "SELECT has_function_privilege('{stranger}', 'reporting.added_later_as_of(timestamptz)', 'execute')"
            ))
            .await,
            "f"
        );
        for statement in
            ["TABLE loadgate.users", "TABLE loadgate_rows.vendor_settlement", "CREATE TABLE reporting.mine ()"]
        {
            assert!(
                sqlx::raw_sql(statement)
                    .execute(&mut reader)
                    .await
                    .unwrap_err()
                    .to_string()
                    .contains("permission denied")
            );
        }
    });
}

#[test]
fn readiness_follows_the_database() {
    with_feed(KEYLESS, async |gate| {
        let probes = async || {
            let status = async |path| gate.page(path, "").send().await.unwrap().status().as_u16();
            (status("/healthz").await, status("/readyz").await)
        };
        assert_eq!(probes().await, (200, 200));
        gate.sql("ALTER TABLE loadgate.audit_head RENAME TO gone").await;
        assert_eq!(probes().await, (200, 503));
        gate.sql("ALTER TABLE loadgate.gone RENAME TO audit_head").await;
        assert_eq!(probes().await, (200, 200));
    });
}

#[test]
fn postgres_prints_a_decimal_as_it_was_hashed() {
    let feed = KEYLESS.replace(r#""description" }"#, r#""description", type = "decimal" }"#);
    with_feed(&with_file(&feed, "decimal_mark = '.'"), async |gate| {
        let digits = "1234500008900001234567890123";
        let cuts = (1..=26).map(|cut| format!("{}.{}", &digits[..cut], &digits[cut..]));
        let small = (2..=27).map(|zeros| format!("-0.{}7", "0".repeat(zeros)));
        let values: Vec<String> = ["0.00", "-0.50", "10000.00", "99999999.9999"]
            .map(String::from)
            .into_iter()
            .chain(cuts)
            .chain(small)
            .collect();
        gate.send(
            HEADER.to_owned()
                + &values.iter().map(|value| format!("V1,2026-05-30,1.00,USD,{value}\n")).collect::<String>(),
        )
        .await;
        assert_eq!(
            gate.sql("SELECT description FROM reporting.vendor_settlement ORDER BY source_line").await,
            values.join("\n")
        );
    });
}
