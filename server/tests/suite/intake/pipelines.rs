//! What a pipeline leans on: safe retries, dry runs, checks, and the feed of changes.

use loadgate_fixtures::files::*;
use reqwest::Method;
use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};

use crate::harness::{Answer, Ran, User, with_feed};

async fn send_keyed(user: &User, query: &str, file: &str) -> Answer {
    let request = user.request(Method::POST, &format!("/feeds/{FEED}/arrivals?{query}"));
    Answer::to(request.header("Idempotency-Key", "run-7").body(file.to_owned())).await
}

#[test]
fn an_idempotency_key_returns_the_first_arrival_as_it_stands_now() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let copies = futures_util::future::join_all((0..12).map(|_| send_keyed(&gate.pipeline, "", CORRECTION))).await;
        assert!(copies.iter().all(|copy| copy.status == 202 && copy.json["id"] == copies[0].json["id"]));
        gate.reviewer.decide(1, "replacement").await;
        assert_eq!(send_keyed(&gate.pipeline, "", CORRECTION).await.outcome(), "201 ACCEPTED/CONTENT_DIFFERS");
        for (query, file) in [("", RETRY), ("run_id=other", CORRECTION)] {
            let refused = send_keyed(&gate.pipeline, query, file).await;
            assert_eq!(
                (refused.status, refused.json["type"].as_str()),
                (409, Some("urn:loadgate:problem:idempotency-key-reused"))
            );
        }
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "2");
        assert_eq!(send_keyed(&gate.engineer, "", CORRECTION).await.outcome(), "201 DUPLICATE_RETRY/SAME_CONTENT");
    });
}

#[test]
fn a_dry_run_decides_and_leaves_no_trace() {
    with_feed(KEYLESS, async |gate| {
        gate.send(SETTLEMENT).await;
        let counts = "SELECT (SELECT count(*) FROM loadgate.audit_events), (SELECT count(*) FROM loadgate.blobs), \
                      count(*) FROM loadgate.loads";
        let before = gate.sql(counts).await;
        for (file, exit) in [(RETRY, 0), (CORRECTION, 4), ("", 3)] {
            gate.pipeline.write("a.csv", file);
            gate.pipeline
                .run("submit vendor_settlement a.csv --dry-run")
                .await
                .assert(exit, "dry run, nothing recorded");
        }
        assert_eq!(gate.sql(counts).await, before);
    });
}

#[test]
fn an_answer_that_is_lost_on_its_way_makes_no_second_arrival() {
    with_feed(KEYLESS, async |gate| {
        let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let flaky = User { url: format!("http://{}", relay.local_addr().unwrap()), ..gate.pipeline.clone() };
        let server = gate.url.trim_start_matches("http://").to_owned();
        tokio::spawn(async move {
            for connection in 0.. {
                let mut client = relay.accept().await.unwrap().0;
                let mut server = TcpStream::connect(&server).await.unwrap();
                tokio::spawn(async move {
                    if connection > 0 {
                        return drop(tokio::io::copy_bidirectional(&mut client, &mut server).await);
                    }
                    // The server has answered, so it has committed. The sender never hears.
                    let (mut answer, mut request) = server.split();
                    tokio::select! { _ = tokio::io::copy(&mut client, &mut request) => {}, _ = answer.read_u8() => {} }
                });
            }
        });
        flaky.write("a.csv", SETTLEMENT);
        let ran = flaky.run("submit vendor_settlement a.csv").await;
        ran.assert(0, "Sending again");
        ran.assert(0, "ACCEPTED");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "1");
    });
}

#[test]
fn a_large_file_that_is_turned_away_at_the_door_still_hears_why() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("large.csv", vec![b'\n'; 40_000_000]);
        let stranger = User { token: "lg_unknown".to_owned(), ..gate.pipeline.clone() };
        for _ in 0..4 {
            stranger.run("submit vendor_settlement large.csv --retries 0").await.assert(1, "The token is unknown");
            gate.pipeline.run("submit other large.csv --retries 0").await.assert(1, "There is no feed");
        }
    });
}

#[test]
fn check_passes_only_when_every_expected_vendor_counts() {
    with_feed(&with_delivery(KEYLESS, "vendors = [\"V1\", \"V2\"]"), async |gate| {
        let check = async |options: &str| {
            gate.pipeline.run(&format!("check vendor_settlement --date 2026-05-30 {options}")).await
        };
        gate.send(day("2026-05-30", &["1.00", "2.00", "4.00"])).await;
        check("").await.assert(3, "V2: MISSING");
        check("--vendor v1").await.assert(0, "counts");
        check("--vendor V3 --wait 300ms").await.assert(3, "none is expected");
        gate.send(HEADER.to_owned() + &rows("V2", "2026-05-30", &["1.00", "2.00", "4.00"])).await;
        check("").await.assert(4, "V2: AWAITING_REVIEW");

        let mut sensor = gate.pipeline.command("check vendor_settlement --date 2026-05-30 --wait 5m");
        let mut sensor =
            sensor.stderr(std::process::Stdio::piped()).stdout(std::process::Stdio::null()).spawn().unwrap();
        assert_eq!(sensor.stderr.as_mut().unwrap().read_u8().await.unwrap(), b'W', "it says that it is waiting");
        gate.reviewer.decide(1, "replacement").await;
        assert!(sensor.wait().await.unwrap().success());
        gate.pipeline.run("check vendor_settlement --date 2999-05-30").await.assert(3, "V1: DUE");
    });
}

#[test]
fn the_documented_merge_keeps_a_second_database_in_step() {
    with_feed(KEYLESS, async |gate| {
        let warehouse = crate::harness::url_of(&gate.cluster.new_database().await);
        let sync = async || {
            let mut script =
                tokio::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/warehouse/sync"));
            script
                .env("LOADGATE_URL", &gate.url)
                .env("LOADGATE_TOKEN", &gate.pipeline.token)
                .env("WAREHOUSE_URL", &warehouse);
            Ran::of(script.env("PAGE_SIZE", "2").env("no_proxy", "*"), "").await.assert(0, "");
        };
        let psql = async |query: &str| {
            Ran::of(tokio::process::Command::new("psql").args(["-XAt", &warehouse, "-c", query]), "").await.stdout
        };
        let assert_in_step = async || {
            sync().await;
            let rows = |table| {
                format!(
                    "SELECT load_id, load_file_name, source_line, vendor_id, settlement_date, trim_scale(amount), \
                     currency_code, description FROM {table} ORDER BY load_id, source_line"
                )
            };
            assert_eq!(
                psql(&rows("vendor_settlement")).await.trim(),
                gate.sql(&rows("reporting.vendor_settlement")).await
            );
        };
        assert_in_step().await;
        gate.send(SETTLEMENT).await;
        gate.send(day("2026-05-29", &["1.00"]).replace("item 0", "\"=a,\"\"b\"\"\nc\"")).await;
        assert_in_step().await;
        gate.send_and("replacement", CORRECTION).await;
        gate.send_and("replacement", SETTLEMENT).await;
        gate.send_and("addition", day("2026-05-29", &["2.00"])).await;
        assert_in_step().await;
        psql("UPDATE loadgate_position SET position = 0").await;
        assert_in_step().await;
        assert_eq!(psql("SELECT trim_scale(sum(amount)) FROM vendor_settlement").await, "4003\n");
    });
}

#[test]
fn the_openapi_document_describes_every_route_and_resolves() {
    with_feed(KEYLESS, async |gate| {
        let Answer { json: document, text, .. } = Answer::to(gate.page("/api/v1/openapi.json", "")).await;
        for (method, path) in loadgate::http::routes().iter().filter(|(_, path)| !path.ends_with(".json")) {
            let operation =
                path.strip_prefix("/api/v1").map(|path| &document["paths"][path][method.as_str().to_lowercase()]);
            assert!(operation.is_none_or(|operation| operation["summary"].is_string()), "{method} {path}");
        }
        for reference in text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            assert!(document.pointer(reference).is_some(), "{reference}");
        }
        assert_eq!(document["security"], json!([{"token": []}]));
    });
}
