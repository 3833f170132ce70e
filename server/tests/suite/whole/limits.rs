//! Past each limit the refusal is clear, and nothing is half done. `bench/limits.py` tries the defaults, under caps.

use loadgate_fixtures::files::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::{Gate, Ran, Server, eventually, with_feed};

#[test]
fn a_file_past_a_limit_is_refused_and_one_at_it_is_not() {
    let two_days = day("2026-05-01", &["1.00"]) + &rows("V1", "2026-05-02", &["2.00"]);
    let long = SETTLEMENT.replace("USD,", &format!("USD,{}", "x".repeat(200)));
    let parts =
        zip(&[("a.csv", day("2026-05-01", &["1.00"]).as_bytes()), ("b.csv", day("2026-05-01", &["2.00"]).as_bytes())]);
    let cases = [
        ("ROWS", "3", "2", SETTLEMENT.into(), "more than 2 rows"),
        ("COLUMNS", "5", "4", SETTLEMENT.into(), "more than 4 cells"),
        ("RECORD_BYTES", "300", "200", long.into_bytes(), "longer than 200 bytes"),
        ("SLOTS", "2", "1", two_days.into_bytes(), "more than 1 slots"),
        ("PARTS", "2", "1", parts, "more than 1 files"),
        (
            "UNPACKED_BYTES",
            "2KiB",
            "1KiB",
            gzip(SETTLEMENT.to_owned() + &"\n".repeat(1024)),
            "unpacks to more than 1 KiB",
        ),
        ("WORKBOOK_BYTES", "1MiB", "100", xlsx(&[("a", SETTLEMENT)]), "sheets unpack to more than 100 bytes"),
        ("WORKBOOK_STRING_BYTES", "1MiB", "100", xlsx(&[("a", SETTLEMENT)]), "texts and styles unpack to more than"),
    ];
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("feed.toml", with_delivery(KEYLESS, "split = true"));
        let read = async |name: &str, limit: &str| {
            Ran::of(
                gate.pipeline.command("fingerprint --feed feed.toml file").env(format!("LOADGATE_MAX_{name}"), limit),
                "",
            )
            .await
        };
        for (name, enough, too_little, file, words) in cases {
            gate.pipeline.write("file", file);
            read(name, enough).await.assert(0, "USD");
            read(name, too_little).await.assert(3, words);
        }
        gate.pipeline.write("file", HEADER.to_owned() + &"junk\n".repeat(9));
        read("ROWS", "8").await.assert(3, "more than 8 rows");
        gate.pipeline.write("file", gzip(HEADER.to_owned() + &"x\n".repeat(1_000_000)));
        let stopped = read("ROWS", "2000000").await;
        stopped.assert(3, "reading stopped here");
        stopped.assert(3, "BAD_VALUE");
        read("ROW", "5").await.assert(1, "is not a limit. These are: LOADGATE_MAX_ARRIVAL_BYTES");
        read("ROWS", "0").await.assert(1, "must be a number above zero");
    });
}

#[test]
fn a_request_that_is_too_large_records_nothing() {
    with_feed(KEYLESS, async |gate| {
        let limits = [
            ("LOADGATE_MAX_ARRIVAL_BYTES", "1KiB"),
            ("LOADGATE_MAX_FEED_FILE_BYTES", "500"),
            ("LOADGATE_MAX_FORM_BYTES", "2KiB"),
        ];
        let server = Server::with_variables(gate, "", &limits).await;
        let engineer = server.serving(&gate.engineer);
        engineer.write("large.csv", "x".repeat(30_000_000));
        engineer.run("submit vendor_settlement large.csv").await.assert(1, "larger than 1 KiB");
        let unstated = reqwest::Body::wrap_stream(futures_util::stream::iter([std::io::Result::Ok("x".repeat(1025))]));
        let request = engineer.request(reqwest::Method::POST, "/feeds/vendor_settlement/arrivals").body(unstated);
        assert_eq!(request.send().await.unwrap().status(), 413);
        engineer.apply(&format!("{KEYLESS}#{}", "x".repeat(500))).await.assert_refused(422, "longer than 500 bytes");
        engineer.apply(&format!("{KEYLESS}#{}", "x".repeat(2048))).await.assert_refused(413, "larger than 2 KiB");
        engineer
            .post("/arrivals/1/reopen", serde_json::json!({"comment": "x".repeat(2048)}))
            .await
            .assert_refused(422, "larger than 2 KiB");
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "0");
    });
}

/// Sends all of a file but its last byte.
async fn stalled(gate: &Gate, url: &str, feed: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&url["http://".len()..]).await.unwrap();
    let head = format!(
        "POST /api/v1/feeds/{feed}/arrivals HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer \
         {}\r\nContent-Length: {}\r\nExpect: 100-continue\r\n\r\n",
        gate.pipeline.token,
        SETTLEMENT.len() + 1
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    // It has its place in line once the server asks for the body.
    let mut answer = [0; 25];
    stream.read_exact(&mut answer).await.unwrap();
    assert_eq!(&answer, b"HTTP/1.1 100 Continue\r\n\r\n");
    stream.write_all(SETTLEMENT.as_bytes()).await.unwrap();
    stream
}

async fn answer(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();
    text
}

#[test]
fn uploads_wait_their_turn_until_the_line_is_full() {
    with_feed(KEYLESS, async |gate| {
        gate.apply(&KEYLESS.replace(FEED, "other")).await;
        let mut waiting = futures_util::future::join_all((0..4 + 128).map(|_| stalled(gate, &gate.url, FEED))).await;
        gate.pipeline.send(SETTLEMENT).await.assert_refused(503, "Too many files are waiting");
        // The last places are kept for other feeds.
        waiting.extend(futures_util::future::join_all((0..4).map(|_| stalled(gate, &gate.url, "other"))).await);
        let cookie = gate.sign_in("engineer").await;
        for path in ["/upload", "/new-feed"] {
            let form = gate.pipeline.http.post(format!("{}{path}", gate.url)).header("cookie", &cookie);
            let form = form.header("content-type", "multipart/form-data; boundary=b").body("--b--");
            assert_eq!(form.send().await.unwrap().status(), 503, "{path}");
        }
        for stream in &mut waiting {
            stream.write_all(b"\n").await.unwrap();
        }
        assert!(
            futures_util::future::join_all(waiting.into_iter().map(answer))
                .await
                .iter()
                .all(|text| text.starts_with("HTTP/1.1 201"))
        );
        assert_eq!(gate.counted_total().await, "4000.00");
    });
}

#[test]
fn a_stalled_upload_is_dropped_and_gives_its_place_up() {
    with_feed(KEYLESS, async |gate| {
        let limits =
            [("LOADGATE_MAX_STALL_SECONDS", "3"), ("LOADGATE_MAX_INTAKES", "1"), ("LOADGATE_MAX_WAITING_UPLOADS", "1")];
        let server = Server::with_variables(gate, "", &limits).await;
        for stream in [stalled(gate, &server.url, FEED).await, stalled(gate, &server.url, FEED).await] {
            assert!(answer(stream).await.contains("nothing came for 3 seconds"));
        }
        let mut form = TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
        let head = "POST /sign-in HTTP/1.1\r\nHost: x\r\nContent-Type: \
                    application/x-www-form-urlencoded\r\nContent-Length: 9\r\n\r\n";
        form.write_all(head.as_bytes()).await.unwrap();
        assert!(answer(form).await.starts_with("HTTP/1.1 400"));
        eventually("a file is taken", async || server.serving(&gate.pipeline).send(SETTLEMENT).await.status == 201)
            .await;
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "1");
    });
}

#[test]
fn a_small_file_that_claims_much_is_quarantined_and_the_next_one_counts() {
    let feed = format!(
        "name = \"{FEED}\"\ncolumns = [{{ name = 'day', role = 'date' }}, {{ name = 'amount', role = 'amount' }}]"
    );
    with_feed(&feed, async |gate| {
        let server = Server::with_variables(gate, "", &[("LOADGATE_MAX_READER_SECONDS", "2")]).await;
        let sender = server.serving(&gate.pipeline);
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/oversized")).unwrap();
        for (place, file) in files.enumerate() {
            let path = file.unwrap().path();
            let sent = sender.send(std::fs::read(&path).unwrap()).await;
            assert_eq!((sent.status, &sent.load()["status"]), (422, &"QUARANTINED".into()), "{path:?}");
            assert_eq!(sender.send(format!("day,amount\n2026-05-{},1.00\n", place + 10)).await.status, 201);
        }
        assert_eq!(gate.counted_total().await, "7.00");
    });
}
