//! The server's configuration file. Web users can never set what is in it.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::worker::inbox::{Inbox, InboxSettings};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    inbox: Vec<InboxSettings>,
}

#[derive(Default)]
pub struct Config {
    pub inboxes: Vec<Inbox>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let written: Written = toml::from_str(&std::fs::read_to_string(path)?)?;
        let base = path.parent().unwrap_or(path);
        let open = |(settings, number): (InboxSettings, usize)| {
            Inbox::open(settings, base).with_context(|| format!("inbox {number}"))
        };
        Ok(Self { inboxes: written.inbox.into_iter().zip(1..).map(open).collect::<Result<_>>()? })
    }
}
