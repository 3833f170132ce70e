//! The server's configuration file. Web users can never set what is in it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::service::alerts::AlertSettings;
use crate::worker::channel::{Channel, ChannelSettings};
use crate::worker::inbox::{Inbox, InboxSettings};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Written {
    public_url: Option<String>,
    alerts: AlertSettings,
    inbox: Vec<InboxSettings>,
    channel: Vec<ChannelSettings>,
}

#[derive(Default)]
pub struct Config {
    pub alerts: AlertSettings,
    pub inboxes: Vec<Inbox>,
    pub channels: Vec<Channel>,
}

impl Config {
    /// Links in messages lead to `own_url`, unless the file gives a `public_url`.
    pub fn read(path: &Path, own_url: &str) -> Result<Self> {
        Self::open(path, own_url).with_context(|| format!("could not use the configuration {}", path.display()))
    }

    fn open(path: &Path, own_url: &str) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        // Its own message would quote the line, which may hold a secret.
        let written: Written = toml::from_str(&text).map_err(|error| {
            let line = 1 + text[..error.span().unwrap_or_default().start].matches('\n').count();
            anyhow!("line {line}: {}", error.message())
        })?;
        let (base, url) = (path.parent().unwrap_or(path), written.public_url.as_deref().unwrap_or(own_url));
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "`public_url` is an address like https://loadgate.example.com"
        );
        let mut config = Self { alerts: written.alerts, ..Self::default() };
        for (settings, number) in written.inbox.into_iter().zip(1..) {
            config.inboxes.push(Inbox::open(settings, base).with_context(|| format!("inbox {number}"))?);
        }
        for settings in written.channel {
            let name = settings.name.clone();
            ensure!(
                config.channels.iter().all(|other| other.name != name),
                "two channels are named {name}. Rename one"
            );
            config.channels.push(Channel::open(settings, base, url).with_context(|| format!("channel {name}"))?);
        }
        Ok(config)
    }
}
