//! A published copy, as DuckDB and two Delta readers read it.

use std::path::Path;

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_fixtures::files::*;
use loadgate_gate::publish::Target;
use object_store::{ObjectStore, ObjectStoreExt};
use serde_json::json;

use crate::harness::s3::S3;
use crate::harness::{
    Gate, Ran, Receiver, Server, eventually, loadgate, python, starting_from, ties, url_of, with_feed,
};

async fn ask_duckdb(gate: &Gate, lake: &Path, query: &str) -> String {
    let view = gate.pipeline.run(&format!("warehouse sql {FEED} --dialect duckdb --from {}", lake.display())).await;
    python::run("query_duckdb.py", lake, &[&(view.stdout + query)])
}

async fn assert_same_rows(gate: &Gate, lake: &Path, step: &str) {
    let columns = gate
        .sql(
            "SELECT string_agg(CASE atttypid WHEN 'numeric'::regtype THEN 'trim_scale(' || attname || ')' ELSE \
             attname END, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = \
             'reporting.vendor_settlement'::regclass",
        )
        .await;
    let order = "ORDER BY load_id, source_line";
    let reported = gate.sql(&format!("SELECT {columns} FROM reporting.{FEED} {order}")).await;
    assert_eq!(ask_duckdb(gate, lake, &format!("FROM {FEED} {order}")).await, reported, "after {step}");
    assert_eq!(ask_delta(lake, &format!("FROM delta {order}"), None), reported, "after {step}");
}

/// What both readers say.
fn ask_delta(lake: &Path, query: &str, version: Option<&str>) -> String {
    let table = lake.join(FEED).display().to_string();
    let [one, other] = ["deltalake", "duckdb"].map(|reader| {
        python::run("query_duckdb.py", lake, &Vec::from_iter([query, reader, &table].into_iter().chain(version)))
    });
    assert_eq!(one, other);
    one
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.sorted().collect()
}

async fn after_every_kind_of_change(gate: &Gate, compare: impl AsyncFn(&str)) {
    let said = json!({"comment": "x"});
    compare("nothing").await;
    gate.send(keyed_day("2026-05-01", &[("a", "1.50"), ("b", "-0.000000001"), ("c", "9999999999999999.99")])).await;
    gate.send(keyed_day("2026-05-02", &[("d", "0"), ("e", "10000")]).replace("item", "\"it's \"\"é\"\"\"")).await;
    compare("two files").await;
    gate.send_and("replacement", keyed_day("2026-05-01", &[("a", "2.50"), ("b", "7")])).await;
    gate.send_and("addition", keyed_day("2026-05-01", &[("f", "3")])).await;
    compare("a replacement and an addition").await;
    let adjustment = json!({"comment": "x", "rows": [{"vendor_id": "V1", "settlement_date": "2026-05-01", "invoice_number": "z", "amount": "-1", "currency_code": "USD"}]});
    for (path, body) in [
        ("/loads/2/withdraw", said),
        ("/loads/3/withdraw", json!({"comment": "x", "without_lines": [2]})),
        ("/feeds/vendor_settlement/adjustments", adjustment),
    ] {
        let review = gate.engineer.post(path, body).await.json["id"].clone();
        assert_eq!(gate.reviewer.post(&format!("/reviews/{review}/approve"), json!({"version": 1})).await.status, 200);
        compare(path).await;
    }
    let more = "{ name = 'pieces', type = 'integer', optional = true }, { name = 'seen', type = 'timestamp', optional \
                = true }, { name = 'fee', type = 'decimal', optional = true },\n]";
    gate.apply(&keyed().replace("\n]", more)).await;
    compare("new columns that no part has").await;
    gate.send(
        keyed_day("2026-05-03", &[("g", "4"), ("h", "5")])
            .replace("description", "description,pieces,seen,fee")
            .replacen("item", "item,-3,1969-12-31 23:59:58,0.125", 1)
            .replace("item\n", ",,,\n"),
    )
    .await;
    compare("a file with them").await;
}

#[test]
fn a_folder_has_the_rows_of_reporting_after_every_kind_of_change() {
    with_feed(&keyed(), async |gate| {
        let lake = gate.pipeline.folder.join("day=it's");
        after_every_kind_of_change(gate, async |step| {
            gate.admin(&format!("publish --verify --to {}", lake.display()), "").await.assert(0, "The copy agrees");
            assert_same_rows(gate, &lake, step).await;
        })
        .await;
        assert_eq!(
            ask_delta(&lake, "SELECT count(*), sum(amount) FROM delta", Some("1")),
            "5|10000000000010001.489999999"
        );
        let rows = gate.pipeline.request(reqwest::Method::GET, "/loads/1/rows?format=parquet").send().await.unwrap();
        gate.pipeline.write("one.parquet", rows.bytes().await.unwrap());
        assert_eq!(
            python::run("query_duckdb.py", &gate.pipeline.folder, &["SELECT sum(amount) FROM 'one.parquet'"]),
            "10000000000000001.489999999"
        );
        gate.pipeline.get("/loads/1/rows?format=parquet&scale=2").await.assert_refused(422, "never rounded");
    });
}

#[test]
#[ignore = "needs SeaweedFS's `weed`; `make test` runs it where that could be installed"]
fn two_servers_keep_a_bucket_current() {
    with_feed(&keyed(), async |gate| {
        let s3 = S3::start(gate).await;
        let mirror = gate.pipeline.folder.join("mirror");
        let config = format!("[[publish]]\nname = 'lake'\nto = 's3://drop/a/b'\ns3 = {}", s3.settings);
        let _servers = [Server::start(gate, &config).await, Server::start(gate, &config).await];
        for folder in ["rows", "_delta_log"] {
            std::fs::create_dir_all(mirror.join(FEED).join(folder)).unwrap();
        }
        after_every_kind_of_change(gate, async |step| {
            eventually(step, async || {
                gate.pipeline.get("/publications").await.json["items"][0]["behind_since"].is_null()
            })
            .await;
            // DuckDB would download its extension for S3.
            for object in s3.store.list(Some(&"a/b".into())).try_collect::<Vec<_>>().await.unwrap() {
                let bytes = s3.store.get(&object.location).await.unwrap().bytes().await.unwrap();
                std::fs::write(mirror.join(&object.location.as_ref()[4..]), bytes).unwrap();
            }
            assert_same_rows(gate, &mirror, step).await;
        })
        .await;
    });
}

#[test]
fn a_copy_that_cannot_be_written_is_behind_and_says_so_until_it_can() {
    with_feed(KEYLESS, async |gate| {
        let receiver = Receiver::answering(204).await;
        let lake = gate.pipeline.folder.join("lake");
        gate.pipeline.write("lake", "a file is in the way");
        let _server = Server::start(
            gate,
            &format!("[[publish]]\nname = 'lake'\nto = 'lake'\n{}", receiver.webhook("hook", "['counts']")),
        )
        .await;
        gate.send(SETTLEMENT).await;
        eventually("it is told", async || gate.alerts().await.contains("PUBLISH_BEHIND 1")).await;
        gate.assert_page("/feeds/vendor_settlement", "The copy lake is behind").await;
        assert_eq!(
            [gate.check("2026-05-30", "--published lake").await, gate.check("2026-05-30", "--published sea").await],
            [3, 1]
        );
        std::fs::remove_file(&lake).unwrap();
        assert_eq!(
            (gate.check("2026-05-30", "--published lake --wait 2m").await, gate.alerts().await.contains("PUBLISH")),
            (0, false)
        );
        eventually("the webhook says so", async || {
            receiver.bodies().iter().any(|body| body["type"] == "manifest.published" && body["data"]["rows"] == 3)
        })
        .await;

        gate.send(day("2026-05-31", &["0.0000000001"])).await;
        eventually("it stops", async || {
            gate.words_of("/feeds/vendor_settlement").await.contains("does not fit DECIMAL(38, 9)")
        })
        .await;
        assert_eq!(
            [
                gate.check("2026-05-30", "--published lake").await,
                gate.check("2026-05-31", "--vendor V1 --published lake").await
            ],
            [0, 3]
        );
        assert_eq!(ask_duckdb(gate, &lake, "SELECT sum(amount) FROM vendor_settlement").await, "4000");
        gate.send_and("replacement", day("2026-05-31", &["1"])).await;
        assert_eq!(gate.check("2026-05-31", "--vendor V1 --published lake --wait 2m").await, 0);
    });
}

#[test]
fn verify_finds_a_lost_or_swapped_part_and_no_view_shows_a_short_total() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        gate.send(day("2026-05-31", &["1"])).await;
        let lake = gate.pipeline.folder.join("lake");
        let publish = format!("publish --verify --to {}", lake.display());
        gate.admin(&publish, "").await.assert(0, "4 rows in 2 loads; 2 new parts");
        gate.admin(&format!("{publish} --scale 2"), "").await.assert(1, "with `scale = 9`");
        let parts: Vec<_> =
            std::fs::read_dir(lake.join(FEED).join("rows")).unwrap().map(|part| part.unwrap().path()).collect();
        std::fs::remove_file(&parts[0]).unwrap();
        let view = gate.pipeline.run("warehouse sql vendor_settlement --dialect duckdb --from lake").await.stdout;
        let mut query = tokio::process::Command::new(python::python());
        query.args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/query_duckdb.py"),
            &(view + "SELECT sum(amount) FROM vendor_settlement"),
        ]);
        Ran::of(&mut query, "").await.assert(1, "names rows that are not here");
        gate.admin(&publish, "").await.assert(3, "had lost 1 part, now written again");
        std::fs::copy(&parts[1], &parts[0]).unwrap();
        gate.admin(&publish, "").await.assert(3, "has 0 rows and");
    });
}

#[test]
fn a_restore_starts_a_generation_that_the_old_database_cannot_overwrite() {
    with_feed(KEYLESS, async |gate| {
        let lake = gate.pipeline.folder.join("lake");
        let backup = gate.pipeline.folder.join("backup");
        let target = Target::open(None, "lake", None, &Default::default(), &gate.pipeline.folder).unwrap();
        gate.admin(&format!("backup {}", backup.display()), "").await.assert(0, "Wrote");
        gate.send(SETTLEMENT).await;
        gate.service.publish(&target, FEED).await.unwrap();
        let restore = async |database: &sqlx::postgres::PgConnectOptions| {
            Ran::of(loadgate(&format!("restore {}", backup.display())).env("DATABASE_URL", url_of(database)), "")
                .await
                .assert(0, "Restored");
        };
        let go_on = async |restored: &Gate| {
            assert_eq!(restored.pipeline.send(CORRECTION).await.load()["id"], 1);
            restored.service.publish(&target, FEED).await.unwrap();
            assert_same_rows(restored, &lake, "a restore").await;
        };
        std::thread::scope(|threads| threads.spawn(|| starting_from(restore, go_on)).join().unwrap());
        gate.send(day("2026-05-31", &["1"])).await;
        assert!(
            gate.service.publish(&target, FEED).await.unwrap_err().to_string().contains("newer than this database")
        );
    });
}

#[test]
fn ties_closes_and_open_items_stand_beside_the_rows() {
    ties::with_ties(async |gate| {
        ties::pay(gate, "processor", 1, "P1", 70).await;
        let close =
            json!({"from": "2026-05-01", "to": "2026-05-01", "feeds": ["processor"], "comment": "x", "despite": true});
        let closed = gate.reviewer.post("/closes", close).await;
        assert_eq!(closed.status, 201, "{}", closed.text);
        let lake = gate.pipeline.folder.join("lake");
        let counts =
            ["ties", "closes", "balances"].map(|table| format!("(SELECT count(*) FROM 'processor/{table}.parquet')"));
        let query =
            format!("SELECT {}, count(*) FROM 'processor/open_items.parquet' WHERE kind = 'TIE'", counts.join(", "));
        for (only, held) in [("--feed processor", "0|1|0|0"), ("", "1|1|0|1")] {
            gate.admin(&format!("publish --to {} {only}", lake.display()), "").await.assert(0, "");
            assert_eq!(python::run("query_duckdb.py", &lake, &[&query]), held);
        }
    });
}

#[test]
fn a_copy_gains_its_log_in_place_and_keeps_only_what_recent_versions_name() {
    with_feed(KEYLESS, async |gate| {
        let lake = gate.pipeline.folder.join("lake");
        let [rows, log] = ["rows", "_delta_log"].map(|folder| lake.join(FEED).join(folder));
        let target = Target::open(None, "lake", None, &Default::default(), &gate.pipeline.folder).unwrap();
        let publish = async || gate.service.publish(&target, FEED).await.unwrap();
        gate.send(day("2026-05-01", &["1000"])).await;
        publish().await;
        gate.send_and("replacement", day("2026-05-01", &["1"])).await;
        publish().await;
        // As 0.2.0 left it.
        std::fs::remove_dir_all(&log).unwrap();
        assert_eq!(publish().await.new_parts, 0);
        for date in 2..=23 {
            gate.send(day(&format!("2026-05-{date:02}"), &[&date.to_string()])).await;
            publish().await;
        }
        publish().await;
        assert_eq!((names_in(&rows).len(), names_in(&log).len()), (24, 25));
        assert_eq!(ask_delta(&lake, "SELECT sum(amount) FROM delta", Some("2")), "6");

        gate.set_clock("2049-01-01").await;
        publish().await;
        let kept = names_in(&log).iter().map(|name| name.trim_start_matches('0')).join(" ");
        assert_eq!(kept, "20.checkpoint.parquet 20.json 21.json 22.json _last_checkpoint");
        assert_eq!(names_in(&rows).len(), 23);
        assert_same_rows(gate, &lake, "a week").await;
        assert_eq!(gate.service.verify_copy(&target, FEED).await.unwrap(), [""; 0]);

        // One day's sum opens no other day's part.
        std::fs::write(rows.join(&names_in(&rows)[0]), "damaged").unwrap();
        assert_eq!(ask_delta(&lake, "SELECT sum(amount) FROM delta WHERE settlement_date = '2026-05-20'", None), "20");
    });
}

#[test]
fn a_log_that_misstates_dates_or_has_lost_a_version_is_found() {
    with_feed(KEYLESS, async |gate| {
        let lake = gate.pipeline.folder.join("lake");
        let publish = format!("publish --verify --to {}", lake.display());
        for date in ["2026-05-01", "2026-05-02"] {
            gate.send(day(date, &[&date[9..]])).await;
            gate.admin(&publish, "").await.assert(0, "The copy agrees");
        }
        let first = lake.join(FEED).join("_delta_log/00000000000000000000.json");
        std::fs::write(&first, std::fs::read_to_string(&first).unwrap().replace("2026-05-01", "2026-04-01")).unwrap();
        gate.admin(&publish, "").await.assert(3, "misstates the dates");
        std::fs::remove_file(&first).unwrap();
        gate.admin(&publish, "").await.assert(1, "version 0 is gone");
        std::fs::remove_dir_all(first.parent().unwrap()).unwrap();
        gate.admin(&publish, "").await.assert(0, "The copy agrees");
    });
}
