use std::process::Stdio;
use std::time::Duration;

use futures_util::StreamExt;
use loadgate::worker::inbox::Inbox;
use object_store::ObjectStoreExt;
use object_store::aws::AmazonS3Builder;

use crate::harness::files::*;
use crate::harness::{Gate, Ran, eventually, loadgate, with_feed};

const ARRIVED: &str = "SELECT load_file_name, status FROM reporting.manifest ORDER BY load_id";

fn inbox(gate: &Gate, settings: &str) -> Inbox {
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
        let listeners = [(); 8].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let names = [
            "s3.port",
            "s3.port.grpc",
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
        ];
        let mut weed = tokio::process::Command::new("weed");
        weed.args([
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-s3.port.iceberg=0",
            "-master.volumeSizeLimitMB=16",
        ]);
        weed.args(names.iter().zip(ports).map(|(name, port)| format!("-{name}={port}")))
            .current_dir(&gate.pipeline.folder);
        weed.env("AWS_ACCESS_KEY_ID", "test").env("AWS_SECRET_ACCESS_KEY", "test");
        let _weed = weed.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();

        let endpoint = format!("http://127.0.0.1:{}", ports[0]);
        let bucket =
            async || gate.pipeline.http.post(format!("http://127.0.0.1:{}/buckets/drop/", ports[6])).send().await;
        eventually("SeaweedFS starts", async || bucket().await.is_ok_and(|answer| answer.status().is_success())).await;
        let store = AmazonS3Builder::new().with_endpoint(&endpoint).with_allow_http(true).with_bucket_name("drop");
        let store = store.with_access_key_id("test").with_secret_access_key("test").build().unwrap();
        let put = async |name: &str, text: &str| store.put(&name.into(), text.to_owned().into()).await;
        eventually("S3 answers", async || put("elsewhere/a.csv", CORRECTION).await.is_ok()).await;
        let fillers = futures_util::stream::iter(0..1_100)
            .map(async |number| put(&format!("in/{number}.log"), "").await.unwrap());
        assert_eq!(fillers.buffer_unordered(8).count().await, 1_100);

        let s3 = format!(
            "{{ endpoint = '{endpoint}', allow_http = 'true', access_key_id = 'test', secret_access_key = 'test' }}"
        );
        let settings = format!("source = 's3://drop/in'\npattern = 'csv$'\ns3 = {s3}");
        for (file, arrived) in
            [(SETTLEMENT, "z 1.csv|ACCEPTED"), (CORRECTION, "z 1.csv|ACCEPTED\nz 1.csv|CORRECTION_PENDING")]
        {
            put("in/z 1.csv", file).await.unwrap();
            let (mut one, mut other) = (inbox(gate, &settings), inbox(gate, &settings));
            tokio::try_join!(one.poll(&gate.service), other.poll(&gate.service)).unwrap();
            one.poll(&gate.service).await.unwrap();
            assert_eq!(gate.sql(ARRIVED).await, arrived);
        }
    });
}
