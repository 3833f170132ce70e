//! `[[inbox]]` in the server's configuration.

use std::collections::BTreeMap;

use loadgate_connectors::source::sftp::SftpSettings;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InboxSettings {
    pub(super) feed: String,
    /// A folder, `s3://bucket/prefix` or `sftp://user@host/folder`.
    pub(crate) source: String,
    /// Only names that match it are taken.
    pub(super) pattern: Option<String>,
    /// A file is whole only once one of its name plus this ending stands beside it.
    pub(crate) marker: Option<String>,
    pub(super) parts: Option<Parts>,
    pub(super) execution_date_from: Option<String>,
    #[serde(default = "default_seconds")]
    pub(super) poll_seconds: u32,
    #[serde(default = "default_seconds")]
    pub(super) settle_seconds: u32,
    /// `object_store`'s settings for S3, over those from the environment.
    #[serde(default)]
    pub(crate) s3: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) sftp: SftpSettings,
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
