//! What people call feeds and vendors.

use std::collections::BTreeMap;

use itertools::Itertools;
use loadgate_core::{Actor, Permission, limits, quoted, some_of, vendor_key};
use serde::Deserialize;

use crate::{Error, Result, Service, checked_text, invalid};

/// Of a feed's text only this, since every page asks.
#[derive(Deserialize)]
pub struct Named {
    pub name: String,
    pub title: Option<String>,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

impl Service {
    /// Of the feeds that they see, and that may have any.
    pub async fn names(&self, actor: &Actor) -> Result<Vec<Named>> {
        let Ok(scope) = actor.require(Permission::ReadLoads).or(actor.require(Permission::ReadFeeds)) else {
            return Ok(Vec::new());
        };
        let texts = sqlx::query_scalar!(
            "SELECT toml FROM loadgate.feeds JOIN loadgate.feed_versions USING (version)
             WHERE feed_id = id AND loadgate.is_among(name, $1) AND toml ~ 'title|labels'",
            scope.names()
        );
        texts.fetch_all(&self.pool).await?.iter().map(|text| toml::from_str(text).map_err(Error::internal)).collect()
    }

    /// The vendor of which someone has typed the name or the label, or a part of either. Without one, what they typed.
    pub async fn vendor_meant(&self, actor: &Actor, typed: Option<String>) -> Result<Option<String>> {
        let Some(typed) = typed else { return Ok(None) };
        let scope = actor.require(Permission::ReadLoads)?;
        let wanted = vendor_key(checked_text("vendor", typed.trim(), limits::FILENAME_BYTES)?);
        let known = sqlx::query_scalar!(
            r#"SELECT vendor_key AS "key!" FROM loadgate.feeds, loadgate.vendors_of(id) WHERE loadgate.is_among(name, $1)"#,
            scope.names()
        );
        let known = known.fetch_all(&self.pool).await?.into_iter().map(|key| (key.clone(), key));
        let named = self
            .names(actor)
            .await?
            .into_iter()
            .flat_map(|feed| feed.labels.into_iter().chain(feed.title.map(|title| (feed.name, title))));
        let all = known.chain(named.map(|(vendor, label)| (vendor_key(&vendor), vendor_key(&label)))).collect_vec();
        let is_whole = all.iter().any(|(_, called)| *called == wanted);
        let meant =
            all.iter().filter(|(_, called)| if is_whole { *called == wanted } else { called.contains(&wanted) });
        match &meant.map(|(key, _)| key).sorted().dedup().collect_vec()[..] {
            [] => Ok(Some(typed)),
            [only] => Ok(Some((*only).clone())),
            several => Err(invalid!("{} could be {}. Type more of the name.", quoted(&typed), some_of(several))),
        }
    }
}
