//! `[[inbox]]` in the server's configuration.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use crate::settings::Secret;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InboxSettings {
    pub(super) feed: String,
    /// A folder, `s3://bucket/prefix` or `sftp://user@host/folder`.
    pub(super) source: String,
    /// Only names that match it are taken.
    pub(super) pattern: Option<String>,
    /// A file is whole only once one of its name plus this ending stands beside it.
    pub(super) marker: Option<String>,
    pub(super) parts: Option<Parts>,
    pub(super) execution_date_from: Option<String>,
    #[serde(default = "default_seconds")]
    pub(super) poll_seconds: u32,
    #[serde(default = "default_seconds")]
    pub(super) settle_seconds: u32,
    /// `object_store`'s settings for S3, over those from the environment.
    #[serde(default)]
    pub(super) s3: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) sftp: SftpSettings,
}

fn default_seconds() -> u32 {
    30
}

/// Which files are the parts of one arrival.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "true, or a regular expression")]
pub(super) enum Parts {
    OfEachFolder(bool),
    WithOneFirstGroup(String),
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct SftpSettings {
    pub host_key: String,
    pub key_file: Option<PathBuf>,
    pub passphrase: Option<Secret>,
    pub password: Option<Secret>,
}

impl fmt::Debug for SftpSettings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SftpSettings")
    }
}
