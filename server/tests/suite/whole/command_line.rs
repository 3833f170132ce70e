use std::process::Stdio;

use loadgate_fixtures::files::*;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::harness::{PASSWORD, Ran, User, loadgate, with_feed};

#[test]
fn the_exit_status_says_whether_the_content_counts() {
    with_feed(KEYLESS, async |gate| {
        let pipeline = &gate.pipeline;
        let reviewer = &gate.reviewer;
        for (name, file) in
            [("a.csv", SETTLEMENT), ("b.csv", CORRECTION), ("bad.csv", "what\n"), ("feed.toml", KEYLESS)]
        {
            pipeline.write(name, file);
        }
        gate.engineer.run("feed apply feed.toml").await.assert(0, "is unchanged, at version 1");
        pipeline.run("submit vendor_settlement a.csv a.csv").await.assert(0, "DUPLICATE_RETRY");
        pipeline.run("submit vendor_settlement b.csv").await.assert(4, "/reviews/1");
        pipeline.run("submit vendor_settlement b.csv a.csv").await.assert(4, "awaits review");
        pipeline.run("submit vendor_settlement bad.csv b.csv").await.assert(3, "MISSING_COLUMN");
        pipeline.run("submit vendor_settlement a.csv absent.csv").await.assert(1, "could not read absent.csv");
        pipeline.run("submit other a.csv").await.assert(1, "There is no feed \"other\"");
        pipeline.run("submit vendor_settlement").await.assert(2, "required");

        pipeline.run("review list").await.assert(1, "The role pipeline may not");
        reviewer.run("review list").await.assert(0, "Review 1, version 2, OPEN: b.csv");
        reviewer.run("review show 1").await.assert(0, "changed line 2: VND-4182, 2026-05-30, [1250.00 → 1200.00]");
        reviewer.run("review approve 1 --version 1").await.assert(1, "changed since you saw it");
        reviewer.run("review approve 1 --version 2").await.assert(0, "APPROVED");
        let sent = pipeline.run("submit vendor_settlement b.csv --json --run-id r7 --execution-date 2026-05-30").await;
        assert_eq!((sent.exit, &sent.json()["arrivals"][0]["run_id"]), (0, &json!("r7")));
    });
}

#[test]
fn parts_arrive_as_one_whatever_their_order() {
    with_feed(KEYLESS, async |gate| {
        gate.pipeline.write("0.csv.gz", gzip(day("2026-05-30", &["1.00"])));
        gate.pipeline.write("1.csv", day("2026-05-30", &["2.00"]));
        gate.pipeline.run("submit vendor_settlement --parts 0.csv.gz 1.csv").await.assert(0, "ACCEPTED");
        gate.pipeline.run("submit vendor_settlement --parts 1.csv 0.csv.gz").await.assert(0, "DUPLICATE_RETRY");
        gate.pipeline.run("submit vendor_settlement --parts 1.csv 1.csv").await.assert(1, "two parts are named");
        assert_eq!(gate.counted_total().await, "3.00");
    });
}

#[test]
fn users_and_tokens_are_managed_on_the_database() {
    with_feed(KEYLESS, async |gate| {
        gate.admin("migrate", "").await.assert(0, "up to date");
        gate.admin("user add Dana --role reviewer --password-stdin", "short").await.assert(1, "at least 10");
        gate.admin("user add Dana --role reviewer --password-stdin", &format!("{PASSWORD}\n"))
            .await
            .assert(0, "Added dana");
        gate.admin("user add dana --role admin", "").await.assert(1, "exists already");
        assert_eq!(gate.post_sign_in("dana", PASSWORD, "").await.status(), 303);

        let token = gate.admin("token create dana", "").await.stdout.strip_suffix('\n').unwrap().to_owned();
        let dana = User { token, ..gate.pipeline.clone() };
        assert_eq!(dana.get("/reviews").await.status, 200);
        gate.admin(&format!("token revoke {}", dana.token), "").await.assert(0, "Revoked 1 token");
        dana.get("/reviews").await.assert_refused(401, "revoked");
    });
}

#[tokio::test]
async fn the_private_database_keeps_what_was_acknowledged_through_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let command = |line: &str| {
        let mut command = loadgate(&format!("{line} --data-dir data"));
        command.current_dir(&folder);
        command
    };
    let serve = async || {
        let mut server = command("serve --json --listen 127.0.0.1:0")
            .env("RUST_LOG", "error")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let announced = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
        (server, serde_json::from_str::<Value>(&announced).unwrap())
    };
    let (mut server, announced) = serve().await;
    assert!(announced["setup_url"].as_str().unwrap().contains("/setup?secret="));
    Ran::of(&mut command("user add me --role engineer"), "").await.assert(0, "Added");
    let token = Ran::of(&mut command("token create me"), "").await.stdout.trim().to_owned();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let mut me =
        User { url: announced["url"].as_str().unwrap().to_owned(), token, folder: folder.path().to_owned(), http };
    me.apply(KEYLESS).await;
    assert_eq!(me.send(SETTLEMENT).await.outcome(), "201 ACCEPTED/FIRST_VALID");
    server.kill().await.unwrap();

    let (mut server, announced) = serve().await;
    assert_eq!(announced["setup_url"], Value::Null);
    me.url = announced["url"].as_str().unwrap().to_owned();
    assert_eq!(me.send(RETRY).await.outcome(), "201 DUPLICATE_RETRY/SAME_CONTENT");
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(server.id().unwrap() as i32), nix::sys::signal::SIGTERM).unwrap();
    assert!(server.wait().await.unwrap().success());
    Ran::of(&mut command("demo --listen 127.0.0.1:0"), "").await.assert(1, "has users of its own");
}
