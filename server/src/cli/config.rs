//! The server's configuration file. Web users can never set what is in it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use loadgate_connectors::keyring::{DecryptSettings, Keyring};
use loadgate_gate::alerts::AlertSettings;
use serde::Deserialize;

use crate::http::{ProviderSettings, Site};
use crate::worker::channel::{Channel, ChannelSettings};
use crate::worker::inbox::{Inbox, InboxSettings};
use crate::worker::publisher::{PublishSettings, Publisher};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Written {
    public_url: Option<String>,
    trusted_proxies: Vec<String>,
    single_sign_on: Option<ProviderSettings>,
    alerts: AlertSettings,
    inbox: Vec<InboxSettings>,
    publish: Vec<PublishSettings>,
    decrypt: Vec<DecryptSettings>,
    channel: Vec<ChannelSettings>,
}

pub struct Config {
    pub site: Site,
    pub alerts: AlertSettings,
    pub inboxes: Vec<Inbox>,
    pub publishers: Vec<Publisher>,
    /// By feed.
    pub keyrings: HashMap<String, Arc<Keyring>>,
    pub channels: Vec<Channel>,
}

impl Config {
    /// People reach the server at `own_url`, unless the file gives a `public_url`.
    pub fn read(path: Option<&Path>, own_url: &str) -> Result<Self> {
        let Some(path) = path else { return Self::open(Written::default(), Path::new(""), own_url) };
        let config = parse(path).and_then(|written| Self::open(written, path.parent().unwrap_or(path), own_url));
        config.with_context(|| format!("could not use the configuration {}", path.display()))
    }

    fn open(written: Written, base: &Path, own_url: &str) -> Result<Self> {
        let site = Site::new(
            written.public_url.as_deref().unwrap_or(own_url),
            &written.trusted_proxies,
            written.single_sign_on,
        )?;
        let mut inboxes = Vec::new();
        let mut channels = Vec::<Channel>::new();
        for (settings, number) in written.inbox.into_iter().zip(1..) {
            inboxes.push(Inbox::open(settings, base).with_context(|| format!("inbox {number}"))?);
        }
        for settings in written.channel {
            let name = settings.name.clone();
            ensure!(channels.iter().all(|other| other.name != name), "two channels are named {name}. Rename one");
            channels.push(Channel::open(settings, base, &site.origin).with_context(|| format!("channel {name}"))?);
        }
        let mut keyrings = HashMap::new();
        for settings in written.decrypt {
            let feed = settings.feed.clone();
            let keyring = Keyring::open(settings, base).with_context(|| format!("[[decrypt]] of {feed}"))?;
            ensure!(
                keyrings.insert(feed.clone(), Arc::new(keyring)).is_none(),
                "{feed} has two [[decrypt]]. List all of its keys in one"
            );
        }
        let mut publishers = Vec::<Publisher>::new();
        for settings in written.publish {
            let name = settings.name.clone();
            ensure!(
                publishers.iter().all(|other| other.target.name != name),
                "two [[publish]] are named {name}. Rename one"
            );
            publishers.push(Publisher::open(settings, base).with_context(|| format!("[[publish]] {name}"))?);
        }
        Ok(Self { site, publishers, keyrings, alerts: written.alerts, inboxes, channels })
    }
}

fn parse(path: &Path) -> Result<Written> {
    let text = std::fs::read_to_string(path)?;
    // Its own message would quote the line, which may hold a secret.
    toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().unwrap_or_default().start].matches('\n').count();
        anyhow!("line {line}: {}", error.message())
    })
}
