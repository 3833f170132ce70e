//! Metrics, logs and stopping.

use loadgate_fixtures::files::*;
use nix::sys::signal::Signal;
use serde_json::Value;
use sqlx::ConnectOptions;

use crate::harness::{Answer, Server, eventually, with_feed};

#[test]
fn metrics_need_a_token_and_logs_name_requests_but_no_secret_or_cell() {
    with_feed(KEYLESS, async |gate| {
        let server = Server::start(gate, "").await;
        let pipeline = server.serving(&gate.pipeline);
        pipeline.send(SETTLEMENT).await;
        pipeline.send(day("2026-05-30", &["private-cell"])).await;
        let visit = pipeline.http.get(format!("{}/setup?secret=private-link", server.url)).send().await.unwrap();

        let scrape = async |token: &str| {
            Answer::to(pipeline.http.get(format!("{}/metrics", server.url)).bearer_auth(token)).await
        };
        assert_eq!(scrape("wrong").await.status, 401);
        let expected = [
            r#"loadgate_loads_total{feed="vendor_settlement",status="ACCEPTED"} 1"#,
            r#"loadgate_requests_total{method="POST",route="/api/v1/feeds/{feed}/arrivals",status="422"} 1"#,
            r#"loadgate_request_seconds_count{route="/setup"} 1"#,
            r#"loadgate_open_reviews{feed="vendor_settlement"} 0"#,
            r#"loadgate_alert_causes{feed="vendor_settlement",kind="QUARANTINE"} 1"#,
        ];
        eventually("the sweep shows", async || scrape(&pipeline.token).await.text.contains("QUARANTINE\"}")).await;
        let metrics = scrape(&pipeline.token).await.text;
        assert!(expected.iter().all(|line| metrics.lines().any(|given| given == *line)), "{metrics}");

        let log = server.log();
        let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!((&lines[0]["arrival"], &lines[0]["span"]["user"]), (&1.into(), &"pipeline".into()), "{log}");
        assert_eq!(
            (&lines[1]["status"], &lines[1]["span"]["request_id"]),
            (&201.into(), &lines[0]["span"]["request_id"])
        );
        assert!(log.contains(visit.headers()["x-request-id"].to_str().unwrap()));
        assert!(![&pipeline.token, "private-", "4000.00"].iter().any(|secret| log.contains(secret)), "{log}");
    });
}

#[test]
fn a_stopping_server_refuses_new_work_and_finishes_what_it_has() {
    with_feed(KEYLESS, async |gate| {
        let mut server = Server::start(gate, "").await;
        let mut blocker = gate.database.connect().await.unwrap();
        sqlx::raw_sql("BEGIN; SELECT FROM loadgate.feeds FOR NO KEY UPDATE").execute(&mut blocker).await.unwrap();
        let send = |date: &'static str| {
            let pipeline = server.serving(&gate.pipeline);
            tokio::spawn(async move { pipeline.send(day(date, &["1.00"])).await.status })
        };
        let patient = send("2026-05-01");
        let impatient = send("2026-05-02");
        let blocked = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = \
                       'Lock' AND query LIKE '%NO KEY%'";
        eventually("both wait for the feed", async || gate.sql(blocked).await == "2").await;
        impatient.abort();

        server.signal(Signal::SIGTERM);
        eventually("the port closes", async || {
            tokio::net::TcpStream::connect(&server.url["http://".len()..]).await.is_err()
        })
        .await;
        drop(blocker);
        assert_eq!(patient.await.unwrap(), 201);
        assert!(server.process.wait().await.unwrap().success());
        assert_eq!(gate.counted_total().await, "2.00");
    });
}
