//! The versions in a bucket that later ones have replaced. `object_store` lists only the latest.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use object_store::aws::AmazonS3;
use object_store::client::{HttpClient, HttpRequestBody};
use object_store::path::Path;
use object_store::signer::{SignedUrlOptions, Signer};

use super::listing::Entry;

const VALID_FOR: Duration = Duration::from_secs(300);

/// None if the bucket keeps no versions, or they may not be listed. Those of a file that has been deleted are left out.
pub(super) async fn replaced(
    store: &AmazonS3,
    http: &HttpClient,
    prefix: &Path,
    present: &[Entry],
) -> Result<Vec<Entry>> {
    let folder = if prefix.as_ref().is_empty() { String::new() } else { format!("{prefix}/") };
    let present: HashSet<&str> = present.iter().map(|entry| entry.name.as_str()).collect();
    let mut found = Vec::new();
    let mut after = Vec::new();
    loop {
        let query = [("versions", String::new()), ("prefix", folder.clone())].into_iter().chain(after);
        let options = SignedUrlOptions::new().with_query(query);
        let url = store.signed_url_opts(reqwest::Method::GET, &Path::default(), VALID_FOR, &options).await?;
        let mut request = object_store::client::HttpRequest::new(HttpRequestBody::empty());
        *request.uri_mut() = url.as_str().parse()?;
        let (head, body) = http.execute(request).await?.into_parts();
        anyhow::ensure!(
            head.status.as_u16() < 500 || head.status.as_u16() == 501,
            "its versions could not be listed ({})",
            head.status
        );
        let page = String::from_utf8_lossy(&body.bytes().await?).into_owned();
        let versions = page.split("<Version>").skip(1).filter_map(|version| entry(version, &folder));
        found.extend(versions.filter(|entry| present.contains(entry.name.as_str())));
        after = match (
            text(&page, "IsTruncated").as_deref(),
            text(&page, "NextKeyMarker"),
            text(&page, "NextVersionIdMarker"),
        ) {
            (Some("true"), Some(key), Some(version)) => vec![("key-marker", key), ("version-id-marker", version)],
            _ => break,
        };
    }
    // They are listed newest first, and several may share a second.
    found.reverse();
    Ok(found)
}

fn entry(version: &str, folder: &str) -> Option<Entry> {
    text(version, "IsLatest").filter(|is_latest| is_latest == "false")?;
    Some(Entry {
        name: text(version, "Key")?.strip_prefix(folder)?.to_owned(),
        size: text(version, "Size")?.parse().ok()?,
        modified: text(version, "LastModified")?.parse::<DateTime<Utc>>().ok()?,
        tag: text(version, "ETag"),
        old_version: Some(text(version, "VersionId")?),
        ..Entry::default()
    })
}

/// Of the first such element.
pub(super) fn text(xml: &str, name: &str) -> Option<String> {
    let (written, _) = xml.split_once(&format!("<{name}>"))?.1.split_once('<')?;
    Some(quick_xml::escape::unescape(written).ok()?.into_owned())
}
