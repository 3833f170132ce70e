use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use futures_util::StreamExt;
use loadgate::worker::inbox::Inbox;
use loadgate_fixtures::files::*;
use object_store::ObjectStoreExt;
use object_store::local::LocalFileSystem;

use crate::harness::s3::S3;
use crate::harness::{Gate, Ran, eventually, loadgate, with_feed};

pub const ARRIVED: &str = "SELECT load_file_name, status FROM reporting.manifest ORDER BY load_id";

pub fn inbox(gate: &Gate, settings: &str) -> Inbox {
    Inbox::open(toml::from_str(&format!("feed = '{FEED}'\n{settings}")).unwrap(), &gate.pipeline.folder).unwrap()
}

#[test]
fn a_file_is_taken_only_once_it_has_stopped_growing() {
    with_feed(KEYLESS, async |gate| {
        let mut inbox = inbox(gate, "source = '.'\nsettle_seconds = 1");
        for lines in 2..=4 {
            gate.pipeline.write("a.csv", SETTLEMENT.split_inclusive('\n').take(lines).collect::<String>());
            gate.pipeline.write("b.csv.part", CORRECTION);
            inbox.poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, "");
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        inbox.poll(&gate.service).await.unwrap();
        assert_eq!((gate.sql(ARRIVED).await, gate.counted_total().await), ("a.csv|ACCEPTED".into(), "4000.00".into()));
        assert_eq!(std::fs::read_to_string(gate.pipeline.folder.join("a.csv")).unwrap(), SETTLEMENT);
    });
}

#[test]
fn with_a_marker_a_file_waits_for_it() {
    with_feed(KEYLESS, async |gate| {
        let mut inbox = inbox(gate, "source = '.'\nsettle_seconds = 0\nmarker = '.done'");
        for (name, arrived) in [("a.csv", ""), ("a.csv.done", "a.csv|ACCEPTED")] {
            gate.pipeline.write(name, SETTLEMENT);
            inbox.poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, arrived);
        }
    });
}

#[test]
fn two_servers_and_their_restarts_take_each_delivery_once() {
    with_feed(KEYLESS, async |gate| {
        std::fs::create_dir(gate.pipeline.folder.join("in")).unwrap();
        gate.pipeline.write(
            "loadgate.toml",
            format!("[[inbox]]\nfeed = '{FEED}'\nsource = 'in'\npoll_seconds = 1\nsettle_seconds = 1"),
        );
        let serve = |config: &str| {
            let mut command =
                loadgate(&format!("serve --listen 127.0.0.1:0 --config {}/{config}", gate.pipeline.folder.display()));
            command.env("DATABASE_URL", gate.database_url()).env("RUST_LOG", "error").stdout(Stdio::null());
            command
        };
        Ran::of(&mut serve("absent.toml"), "").await.assert(1, "could not use the configuration");
        for (file, arrivals) in [(SETTLEMENT, "1"), (CORRECTION, "2")] {
            let servers = [serve("loadgate.toml").spawn().unwrap(), serve("loadgate.toml").spawn().unwrap()];
            gate.pipeline.write("in/a.csv", file);
            eventually("it arrives", async || gate.sql("SELECT count(*) FROM loadgate.arrivals").await == arrivals)
                .await;
            drop(servers);
        }
        inbox(gate, "source = 'in'\nsettle_seconds = 0").poll(&gate.service).await.unwrap();
        assert_eq!(gate.sql(ARRIVED).await, "a.csv|ACCEPTED\na.csv|CORRECTION_PENDING");
        assert_eq!(gate.pipeline.get("/arrivals/1").await.json["origin"], "inbox");
    });
}

#[test]
#[ignore = "needs SeaweedFS's `weed`; `make test` runs it where that could be installed"]
fn an_s3_prefix_is_read_past_its_first_page() {
    with_feed(KEYLESS, async |gate| {
        let s3 = S3::start(gate).await;
        let put = async |name: &str, text: &str| s3.store.put(&name.into(), text.to_owned().into()).await;
        put("elsewhere/a.csv", CORRECTION).await.unwrap();
        let fillers = futures_util::stream::iter(0..1_100)
            .map(async |number| put(&format!("in/{number}.log"), "").await.unwrap());
        assert_eq!(fillers.buffer_unordered(8).count().await, 1_100);

        let settings = format!("source = 's3://drop/in'\npattern = 'csv$'\ns3 = {}", s3.settings);
        for (file, arrived) in
            [(SETTLEMENT, "z 1.csv|ACCEPTED"), (CORRECTION, "z 1.csv|ACCEPTED\nz 1.csv|CORRECTION_PENDING")]
        {
            put("in/z 1.csv", file).await.unwrap();
            let mut one = inbox(gate, &settings);
            let mut other = inbox(gate, &settings);
            tokio::try_join!(one.poll(&gate.service), other.poll(&gate.service)).unwrap();
            one.poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, arrived);
        }
    });
}

/// Polls once, and gives what the Inboxes page then says.
async fn page_after_poll(gate: &Gate, inbox: &mut Inbox) -> String {
    inbox.poll_and_report(&gate.service).await;
    gate.words_of("/inboxes").await
}

fn set_time(path: &Path, seconds_ago: u64) {
    std::fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(seconds_ago)).unwrap();
}

#[test]
fn odd_entries_are_shown_and_stop_nothing_and_no_link_leads_out() {
    with_feed(KEYLESS, async |gate| {
        let folder = gate.pipeline.folder.join("in");
        std::fs::create_dir(&folder).unwrap();
        gate.pipeline.write("secret.csv", CORRECTION);
        gate.pipeline.write("in/z_20260530.csv", SETTLEMENT);
        gate.pipeline.write("in/z_20260531.csv", SETTLEMENT);
        gate.pipeline.write("in/undated.csv", SETTLEMENT);
        std::fs::write(folder.join(OsStr::from_bytes(b"caf\xe9.csv")), CORRECTION).unwrap();
        for (link, target) in [("out.csv", "../secret.csv"), ("loop", "loop"), ("again", ".")] {
            std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
        }
        nix::unistd::mkfifo(&folder.join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        let settings = "source = 'in'\nsettle_seconds = 0\nexecution_date_from = '_(\\d{8})\\.'";
        gate.pipeline.write("loadgate.toml", format!("[[inbox]]\nfeed = '{FEED}'\n{settings}"));
        let test = format!("inbox test --config {}/loadgate.toml", gate.pipeline.folder.display());
        gate.admin(&test, "").await.assert(1, "take   z_20260530.csv, execution date 2026-05-30");
        let page = page_after_poll(gate, &mut inbox(gate, settings)).await;
        for words in [
            "out.csv It is a link that leads nowhere, or out",
            "loop It is a link",
            "again It is a link to a folder",
            ".csv Its name is not UTF-8",
            "pipe It is not a plain file",
            "undated.csv It cannot be taken: execution_date_from finds no date",
            r#"Last file: "z_20260531.csv""#,
            "Failing",
        ] {
            assert!(page.contains(words), "{words}: {page}");
        }
        assert_eq!(
            gate.sql("SELECT reason FROM reporting.manifest ORDER BY load_id").await,
            "FIRST_VALID\nDATE_MISMATCH"
        );
        gate.admin(&test, "").await.assert(1, "z_20260530.csv: It has been taken already");
        gate.reviewer.run("inbox list").await.assert(0, "6 left");
    });
}

#[test]
fn a_marker_may_be_older_than_its_file_but_serves_once() {
    with_feed(KEYLESS, async |gate| {
        let mut inbox = inbox(gate, "source = '.'\nsettle_seconds = 0\nmarker = '.done'");
        let marker = gate.pipeline.folder.join("a.csv.done");
        gate.pipeline.write("a.csv.done", "");
        set_time(&marker, 5);
        gate.pipeline.write("a.csv", SETTLEMENT);
        inbox.poll(&gate.service).await.unwrap();
        gate.pipeline.write("a.csv", CORRECTION);
        assert!(page_after_poll(gate, &mut inbox).await.contains("Its marker is that of an earlier version"));
        set_time(&marker, 1);
        inbox.poll(&gate.service).await.unwrap();
        assert_eq!(gate.sql(ARRIVED).await, "a.csv|ACCEPTED\na.csv|CORRECTION_PENDING");
    });
}

#[test]
fn a_copied_folder_is_not_taken_again_but_a_file_that_is_written_again_is() {
    with_feed(KEYLESS, async |gate| {
        let poll = async || inbox(gate, "source = 'in'\nsettle_seconds = 0").poll(&gate.service).await.unwrap();
        let folder = gate.pipeline.folder.join("in");
        for (copy, seconds_ago) in [("first", 100), ("second", 100), ("third", 50)] {
            drop(std::fs::rename(&folder, gate.pipeline.folder.join(copy)));
            std::fs::create_dir(&folder).unwrap();
            gate.pipeline.write("in/a.csv", SETTLEMENT);
            set_time(&folder.join("a.csv"), seconds_ago);
            poll().await;
            assert_eq!(gate.sql(ARRIVED).await, "a.csv|ACCEPTED");
            // As 0.1.0 made the key, so that an upgrade takes nothing again.
            let file = LocalFileSystem::new_with_prefix(&folder).unwrap().head(&"a.csv".into()).await.unwrap();
            let said = serde_json::json!([FEED, "a.csv", file.size, file.last_modified.timestamp(), file.e_tag]);
            let key = gate.sql("SELECT key FROM loadgate.inbox_files ORDER BY id DESC LIMIT 1").await;
            assert_eq!(key, format!("inbox {}", loadgate_core::Digest::of(said.to_string())));
        }
        gate.pipeline.write("in/a.csv", SETTLEMENT);
        poll().await;
        assert_eq!(gate.sql(ARRIVED).await, "a.csv|ACCEPTED\na.csv|DUPLICATE_RETRY");
    });
}

#[test]
fn the_parts_of_an_unload_are_one_arrival_once_all_are_there() {
    for (settings, last_step, arrived) in [
        ("parts = true\nmarker = '_SUCCESS'", "d=1/_SUCCESS", "d=1.zip"),
        (r"parts = '^(.*)_\d+_\d+_\d+\.'", "d=1/other.tmp", "d=1/data.zip"),
    ] {
        with_feed(KEYLESS, async |gate| {
            let folder = &gate.pipeline.folder;
            let mut inbox = inbox(gate, &format!("source = '.'\nsettle_seconds = 0\n{settings}"));
            std::fs::create_dir(folder.join("d=1")).unwrap();
            gate.pipeline.write("d=1/data_0_0_0.csv", day("2026-05-30", &["1"]));
            gate.pipeline.write("d=1/data_0_1_0.csv.part", day("2026-05-30", &["20"]));
            gate.pipeline.write("d=1/data_0_2_0.csv", "");
            inbox.poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, "");
            std::fs::rename(folder.join("d=1/data_0_1_0.csv.part"), folder.join("d=1/data_0_1_0.csv")).unwrap();
            gate.pipeline.write(last_step, "");
            inbox.poll(&gate.service).await.unwrap();
            inbox.poll(&gate.service).await.unwrap();
            assert_eq!(
                (gate.sql(ARRIVED).await, gate.counted_total().await),
                (format!("{arrived}|ACCEPTED"), "21.00".into())
            );
        });
    }
}

/// SeaweedFS tidies such keys away, so this store is a mock.
#[test]
fn odd_keys_and_a_quoted_etag_stop_nothing_in_a_bucket() {
    with_feed(KEYLESS, async |gate| {
        let object = |key: &str| {
            format!(
                "<Contents><Key>{key}</Key><Size>{}</Size><ETag>e1</ETag><LastModified>2026-05-30T00:00:00Z</\
                 LastModified></Contents>",
                SETTLEMENT.len()
            )
        };
        let listing = format!(
            "<ListBucketResult>{}</ListBucketResult>",
            ["in/", "in/a//b.csv", "in/sub/", "in/z&amp;z.csv"].map(object).concat()
        );
        let headers = [("etag", "\"e1\""), ("last-modified", "Sat, 30 May 2026 00:00:00 GMT")];
        let store = axum::Router::new()
            .route("/drop", axum::routing::get(async move || listing))
            .route("/drop/in/{name}", axum::routing::get(async move || (headers, SETTLEMENT)));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let s3 = format!(
            "{{ endpoint = 'http://{}', allow_http = 'true', access_key_id = 'a', secret_access_key = 'b' }}",
            listener.local_addr().unwrap()
        );
        tokio::spawn(async { axum::serve(listener, store).await });
        let page = page_after_poll(gate, &mut inbox(gate, &format!("source = 's3://drop/in'\ns3 = {s3}"))).await;
        assert!(
            page.contains("Working") && page.contains("Not taken: 1 file") && page.contains("in/a//b.csv"),
            "{page}"
        );
        assert_eq!(gate.sql(ARRIVED).await, "z&z.csv|ACCEPTED");
    });
}

#[test]
fn the_parts_of_an_unload_are_known_by_their_names() {
    let job = "1b2c3d4e-0000-4000-8000-123456789abc";
    let spark = [0, 1].map(|part| format!("part-0000{part}-{job}-c000.csv"));
    for (names, arrivals) in [
        ([&*spark[0], &spark[1]], "1"),
        (["data_0_0_0.csv", "data_0_1_0.csv"], "1"),
        (["sales_2026_05_30.csv", "sales_2026_05_31.csv"], "2"),
    ] {
        with_feed(KEYLESS, async |gate| {
            gate.pipeline.write(names[0], day("2026-05-30", &["1.00"]));
            gate.pipeline.write(names[1], day(if arrivals == "1" { "2026-05-30" } else { "2026-05-31" }, &["2.00"]));
            inbox(gate, "source = '.'\nsettle_seconds = 0").poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, arrivals);
            assert_eq!(gate.counted_total().await, "3.00");
        });
    }
}

#[test]
#[ignore = "needs SeaweedFS's `weed`; `make test` runs it where that could be installed"]
fn an_overwritten_version_is_taken_and_half_a_name_is_no_prefix() {
    with_feed(KEYLESS, async |gate| {
        let s3 = S3::start(gate).await;
        s3.keep_versions(gate).await;
        let from = |prefix: &str| inbox(gate, &format!("source = 's3://drop/{prefix}'\ns3 = {}", s3.settings));
        for (dates, total) in [(["2026-05-04", "2026-05-05"], "2.00"), (["2026-05-06", "2026-05-07"], "4.00")] {
            for date in dates {
                s3.store.put(&"in/stmt.csv".into(), day(date, &["1.00"]).into()).await.unwrap();
            }
            from("in").poll(&gate.service).await.unwrap();
            assert_eq!(gate.counted_total().await, total);
        }
        assert_eq!(gate.sql("SELECT count(*) FROM loadgate.arrivals").await, "4");
        let fault = from("in/st").poll(&gate.service).await.unwrap_err();
        assert!(fault.to_string().contains("is no folder, but the beginning of names"), "{fault}");
    });
}
