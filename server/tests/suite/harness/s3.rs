//! SeaweedFS on loopback, with the bucket `drop`.

use std::process::Stdio;
use std::time::Duration;

use object_store::ObjectStoreExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::signer::{SignedUrlOptions, Signer};

use super::{Gate, eventually};

pub struct S3 {
    pub store: AmazonS3,
    /// For `s3 =` in a configuration.
    pub settings: String,
    _process: tokio::process::Child,
}

impl S3 {
    pub async fn start(gate: &Gate) -> Self {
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
        let _process = weed.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();

        let endpoint = format!("http://127.0.0.1:{}", ports[0]);
        let bucket =
            async || gate.pipeline.http.post(format!("http://127.0.0.1:{}/buckets/drop/", ports[6])).send().await;
        eventually("SeaweedFS starts", async || bucket().await.is_ok_and(|answer| answer.status().is_success())).await;
        let store = AmazonS3Builder::new().with_endpoint(&endpoint).with_allow_http(true).with_bucket_name("drop");
        let store = store.with_access_key_id("test").with_secret_access_key("test").build().unwrap();
        eventually("S3 answers", async || store.put(&"ready".into(), "x".into()).await.is_ok()).await;
        let settings = format!(
            "{{ endpoint = '{endpoint}', allow_http = 'true', access_key_id = 'test', secret_access_key = 'test' }}"
        );
        Self { store, settings, _process }
    }

    pub async fn keep_versions(&self, gate: &Gate) {
        let (options, valid_for) = (SignedUrlOptions::new().with_query([("versioning", "")]), Duration::from_secs(60));
        let url = self.store.signed_url_opts(reqwest::Method::PUT, &"".into(), valid_for, &options).await.unwrap();
        let body = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
        gate.pipeline.http.put(url).body(body).send().await.unwrap().error_for_status().unwrap();
    }
}
