//! No client stops the rest, and no work grows faster than its job.

use futures_util::future::join_all;
use loadgate_fixtures::files::*;
use sqlx::Executor;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use crate::harness::{Answer, Server, eventually, with_feed};

#[test]
fn paused_downloads_hold_no_connection_to_the_database() {
    with_feed(KEYLESS, async |gate| {
        let rows: String =
            (0..16).map(|row| format!("V1,2026-05-01,{},USD,{}\n", 7 * row + 3, "x".repeat(500_000))).collect();
        let load = gate.pipeline.send(HEADER.to_owned() + &rows).await.load()["id"].clone();
        let mut paused = Vec::new();
        for _ in 0..gate.pool().options().get_max_connections() {
            let socket = TcpSocket::new_v4().unwrap();
            socket.set_recv_buffer_size(4096).unwrap();
            let mut stream = socket.connect(gate.url["http://".len()..].parse().unwrap()).await.unwrap();
            let head = format!(
                "GET /api/v1/loads/{load}/rows HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\n\r\n",
                gate.pipeline.token
            );
            stream.write_all(head.as_bytes()).await.unwrap();
            let mut status = [0; 12];
            stream.read_exact(&mut status).await.unwrap();
            assert_eq!(&status, b"HTTP/1.1 200");
            paused.push(stream);
        }
        assert_eq!(Answer::to(gate.page("/readyz", "")).await.status, 200);
        assert!(gate.send(SETTLEMENT).await.starts_with("201"));
    });
}

#[test]
fn idle_and_half_sent_connections_are_closed() {
    with_feed(KEYLESS, async |gate| {
        let server = Server::with_variables(gate, "", &[("LOADGATE_MAX_STALL_SECONDS", "1")]).await;
        for (sent, answers) in
            [("", 0), ("GET /healthz HTTP/1.1\r\nHo", 0), ("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n", 1)]
        {
            let (mut stream, mut text) =
                (TcpStream::connect(&server.url["http://".len()..]).await.unwrap(), String::new());
            stream.write_all(sent.as_bytes()).await.unwrap();
            let ended =
                tokio::time::timeout(std::time::Duration::from_secs(120), stream.read_to_string(&mut text)).await;
            assert_eq!((ended.is_ok(), text.matches("200 OK").count()), (true, answers), "{sent:?}");
        }
    });
}

#[test]
fn files_that_wait_for_one_feed_leave_room_for_another() {
    with_feed(KEYLESS, async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "other")).await;
        let mut lock = gate.pool().begin().await.unwrap();
        lock.execute("SELECT FROM loadgate.feeds WHERE name = 'vendor_settlement' FOR NO KEY UPDATE").await.unwrap();
        let meanwhile = async {
            let waiting = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND \
                           wait_event_type = 'Lock'";
            eventually("they wait", async || gate.sql(waiting).await == "t").await;
            let other = gate
                .pipeline
                .request(reqwest::Method::POST, "/feeds/other/arrivals")
                .body(day("2026-05-01", &["5.00"]));
            assert_eq!(Answer::to(other).await.status, 201);
            lock.rollback().await.unwrap();
        };
        let (outcomes, ()) = tokio::join!(join_all((0..30).map(|_| gate.send(SETTLEMENT))), meanwhile);
        assert!(outcomes.iter().all(|outcome| outcome.starts_with("201")), "{outcomes:?}");
    });
}

#[test]
fn each_further_rival_of_a_slot_writes_the_same_few_events() {
    with_feed(KEYLESS, async |gate| {
        let mut events = Vec::new();
        for amount in 1..=30 {
            gate.send(day("2026-05-01", &[&amount.to_string()])).await;
            events.push(gate.sql("SELECT seq FROM loadgate.audit_head").await.parse::<i64>().unwrap());
        }
        assert_eq!(events[29] - events[28], events[15] - events[14]);
        gate.assert_page("/reviews/1", "A later file has overtaken this one").await;
    });
}

#[test]
fn a_replay_is_found_among_many_vendors_with_one_flat_fee() {
    with_feed(&split(), async |gate| {
        let fees = |date: &str, month: &str| {
            let rows = (0..40).flat_map(|vendor| {
                [1, 2, 7]
                    .map(move |line| format!("V{vendor},{date},{line}{line}.00,USD,{month} fee {line} of {vendor}\n"))
            });
            HEADER.to_owned() + &rows.collect::<String>()
        };
        for (date, month) in [("2026-05-01", "March"), ("2026-05-02", "April")] {
            assert!(gate.send(fees(date, month)).await.starts_with("201"));
        }
        let replayed = gate.send(fees("2026-05-03", "March")).await;
        assert_eq!(replayed.matches("REPLAY").count(), 40, "{replayed}");
    });
}
