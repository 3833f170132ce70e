//! What several parts of the server's configuration share.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Context, Result};
use object_store::aws::AmazonS3Builder;
use object_store::path::Path;
use serde::Deserialize;

/// Written out, or as `{ env = "NAME" }`. It has no `Debug`, so it cannot reach a log.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = r#"a text, or { env = "NAME" }"#)]
pub enum Secret {
    Text(String),
    Environment { env: String },
}

impl Secret {
    pub fn reveal(self) -> Result<String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Environment { env } => {
                std::env::var(&env).ok().with_context(|| format!("the variable {env} is not set"))
            }
        }
    }
}

/// Only such a host may be reached without TLS.
pub fn is_this_machine(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// For `bucket/prefix`, with `settings` over those from the environment.
pub fn s3_builder(address: &str, settings: &BTreeMap<String, String>) -> Result<(AmazonS3Builder, Path)> {
    let (bucket, prefix) = address.split_once('/').unwrap_or((address, ""));
    let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
    for (name, value) in settings {
        builder = builder.with_config(name.parse()?, value);
    }
    Ok((builder, Path::parse(prefix)?))
}
