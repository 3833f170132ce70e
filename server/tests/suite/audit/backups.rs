use std::os::unix::fs::PermissionsExt;

use loadgate_fixtures::files::*;

use crate::harness::{Gate, Ran, Receiver, Server, eventually, starting_from, url_of, with_feed};

/// In the folder of the test's files.
async fn on(gate: &Gate, database_url: &str, line: &str) -> Ran {
    Ran::of(gate.pipeline.command(line).env("DATABASE_URL", database_url), "").await
}

#[test]
fn a_backup_taken_under_load_restores_into_an_empty_folder_and_verifies() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let load = async {
            for amount in 1.. {
                let file = day("2026-06-01", &[&format!("{amount}.00")]);
                if amount == 1 { drop(gate.send(file).await) } else { gate.send_and("replacement", file).await }
            }
        };
        let url = gate.database_url();
        let backup = async {
            eventually("a replacement", async || gate.sql("SELECT count(*) > 2 FROM loadgate.loads").await == "t")
                .await;
            on(gate, &url, "backup a.dump").await
        };
        tokio::select! { () = load => (), ran = backup => ran.assert(0, "Wrote a.dump") }
        gate.service.finish_detached_work().await;
        assert_eq!(gate.pipeline.folder.join("a.dump").metadata().unwrap().permissions().mode() & 0o777, 0o600);

        on(gate, "", "restore a.dump --data-dir empty").await.assert(0, "Restored");
        let verified = on(gate, "", "verify --json --data-dir empty").await;
        assert!(verified.exit == 0 && verified.json()["loads"].as_u64() >= Some(3), "{verified:?}");
    });
}

#[test]
fn nothing_is_overwritten_and_nothing_half_restored() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.sign_in("reviewer").await;
        let own = gate.database_url();
        let other = gate.cluster.new_database().await;
        on(gate, &own, "backup a.dump").await.assert(0, "Wrote");
        on(gate, &own, "backup a.dump").await.assert(1, "never overwrites");
        on(gate, &own, "backup absent/a.dump").await.assert(1, "could not use absent/a.dump");
        on(gate, &own, "restore a.dump").await.assert(1, "holds a Loadgate already");
        on(gate, &own, "restore a.dump --data-dir new").await.assert(1, "--data-dir is not used");
        on(gate, "", "backup b.dump --data-dir mistyped").await.assert(1, "no database in mistyped");
        assert!(!gate.pipeline.folder.join("mistyped").exists());

        let whole = gate.pipeline.read("a.dump");
        gate.pipeline.write("cut.dump", &whole[..whole.len() - 200]);
        gate.pipeline.write("a.csv", SETTLEMENT);
        on(gate, &url_of(&other), "restore cut.dump").await.assert(1, "left nothing behind");
        on(gate, &url_of(&other), "restore a.csv").await.assert(1, "is no backup");
        on(gate, &url_of(&other), "backup b.dump").await.assert(1, "holds nothing of Loadgate's");
        on(gate, &url_of(&other), "restore a.dump").await.assert(0, "Restored");

        let restored = loadgate_gate::db::open(other).await.unwrap();
        let facts = "SELECT sum(amount)::text, (SELECT count(*) FROM loadgate.sessions),
                            has_function_privilege('public', 'reporting.vendor_settlement_as_of(timestamptz)', \
                     'execute')
                     FROM reporting.vendor_settlement";
        let facts: (String, i64, bool) = sqlx::query_as(facts).fetch_one(&restored).await.unwrap();
        assert_eq!(facts, ("4000.00".to_owned(), 0, false));
        let refusal =
            sqlx::raw_sql("DELETE FROM loadgate_rows.vendor_settlement").execute(&restored).await.unwrap_err();
        assert!(refusal.to_string().contains("append-only"));
    });
}

#[test]
fn a_restored_database_fetches_sends_and_publishes_nothing_until_it_is_resumed() {
    with_feed(KEYLESS, async |gate| {
        let backup = gate.pipeline.folder.join("a.dump");
        on(gate, &gate.database_url(), "backup a.dump").await.assert(0, "Wrote");
        let restore = async |database: &sqlx::postgres::PgConnectOptions| {
            on(gate, &url_of(database), &format!("restore {}", backup.display())).await.assert(0, "are paused");
        };
        let go_on = async |copy: &Gate| {
            let receiver = Receiver::answering(204).await;
            std::fs::create_dir(copy.pipeline.folder.join("in")).unwrap();
            copy.pipeline.write("in/a.csv", day("2026-05-01", &["1.00"]));
            let config = format!(
                "{}\n[[inbox]]\nfeed = '{FEED}'\nsource = 'in'\nsettle_seconds = 0\n[[publish]]\nname = 'lake'\nto = \
                 'lake'",
                receiver.webhook("hook", "['counts']")
            );
            let server = Server::start(copy, &config).await;
            eventually("the log says so", async || server.log().contains("are paused")).await;
            copy.send(SETTLEMENT).await;
            copy.assert_page("/arrivals", "Paused after a restore").await;
            assert_eq!(copy.engineer.post("/resume", serde_json::json!({})).await.status, 403);
            let manifest = copy.pipeline.folder.join(format!("lake/{FEED}/manifest.parquet"));
            let done = async || (copy.counted_total().await, receiver.bodies().is_empty(), manifest.exists());
            assert_eq!(done().await, ("4000.00".into(), true, false));
            copy.admin("resume", "").await.assert(0, "");
            eventually("all go on", async || done().await == ("4001.00".into(), false, true)).await;
            assert!(!copy.words_of("/arrivals").await.contains("Paused"));
        };
        std::thread::scope(|threads| threads.spawn(|| starting_from(restore, go_on)).join().unwrap());
    });
}
