//! What people call feeds and vendors.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use loadgate_core::{Actor, Permission, Scope, limits, quoted, some_of, vendor_key};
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
        let Some(scope) = scope_of(actor) else {
            return Ok(Vec::new());
        };
        let texts = sqlx::query_scalar!(
            "SELECT toml FROM loadgate.feeds JOIN loadgate.feed_versions USING (version)
             WHERE feed_id = id AND loadgate.is_among(name, $1) AND toml ~ 'title|labels'",
            scope.names()
        );
        texts.fetch_all(&self.pool).await?.iter().map(|text| toml::from_str(text).map_err(Error::internal)).collect()
    }

    /// The keys of vendors that one of the `named` feeds labels, and that another feed has without a label.
    pub async fn unlabelled_elsewhere(&self, actor: &Actor, named: &[Named]) -> Result<Vec<String>> {
        let labelled =
            named.iter().flat_map(|feed| feed.labels.keys().map(|vendor| (feed.name.clone(), vendor_key(vendor))));
        let (feeds, keys): (Vec<String>, Vec<String>) = labelled.unzip();
        let Some(scope) = scope_of(actor).filter(|_| !keys.is_empty()) else { return Ok(Vec::new()) };
        Ok(sqlx::query_file_scalar!("sql/feeds/unlabelled.sql", scope.names(), &feeds, &keys)
            .fetch_all(&self.pool)
            .await?)
    }

    /// The vendor of which someone has typed the name or the label, or a part of either. Without one, what they typed.
    pub async fn vendor_meant(
        &self,
        actor: &Actor,
        feed: Option<&str>,
        typed: Option<String>,
    ) -> Result<Option<String>> {
        let Some(typed) = typed else { return Ok(None) };
        let scope = actor.require(Permission::ReadLoads)?;
        let wanted = vendor_key(checked_text("vendor", typed.trim(), limits::FILENAME_BYTES)?);
        let feed = feed.map(|feed| checked_text("feed", feed, limits::FILENAME_BYTES)).transpose()?;
        let known = sqlx::query_file!("sql/feeds/known_vendors.sql", scope.names(), feed).fetch_all(&self.pool).await?;
        if known.iter().any(|vendor| vendor.key == wanted) {
            return Ok(Some(wanted));
        }
        let mut labels = HashMap::new();
        for Named { name, title, labels: own } in self.names(actor).await? {
            // Where files name no vendor, it is the feed itself.
            for (vendor, label) in title.map(|title| (name.clone(), title)).into_iter().chain(own) {
                labels.insert((name.clone(), vendor_key(&vendor)), vendor_key(&label));
            }
        }
        let called = known.iter().flat_map(|vendor| {
            let label = labels.get(&(vendor.feed.clone(), vendor.key.clone()));
            label.into_iter().chain([&vendor.key]).map(|called| (&vendor.key, called))
        });
        let is_whole = called.clone().any(|(_, called)| *called == wanted);
        let meant = called.filter(|(_, called)| if is_whole { **called == wanted } else { called.contains(&wanted) });
        match &meant.map(|(key, _)| key).sorted().dedup().collect_vec()[..] {
            [] => Ok(Some(typed)),
            [only] => Ok(Some((*only).clone())),
            several => Err(invalid!("{} could be {}. Type one of those.", quoted(&typed), some_of(several))),
        }
    }
}

fn scope_of(actor: &Actor) -> Option<Scope> {
    actor.require(Permission::ReadLoads).or(actor.require(Permission::ReadFeeds)).ok()
}
