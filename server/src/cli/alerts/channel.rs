//! `loadgate channel test`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use loadgate_gate::alerts::outbox::Message;
use loadgate_gate::people::accounts::generate_secret;
use serde_json::json;

use crate::cli::client::DEFAULT_URL;
use crate::cli::config::Config;
use crate::cli::output::{Exit, Output};

#[derive(clap::Subcommand)]
pub enum ChannelCommand {
    /// Send a test message at once, and say how it went
    Test {
        /// Only this channel
        name: Option<String>,
        /// The server's configuration file
        #[arg(long, env = "LOADGATE_CONFIG", value_name = "FILE.toml")]
        config: PathBuf,
    },
}

impl ChannelCommand {
    pub async fn run(self, output: Output) -> Result<Exit> {
        let Self::Test { name, config: path } = self;
        let mut channels = Config::read(Some(&path), DEFAULT_URL)?.channels;
        channels.retain(|channel| name.as_ref().is_none_or(|name| *name == channel.name));
        ensure!(
            !channels.is_empty(),
            "{} has no [[channel]]{}",
            path.display(),
            name.map(|name| format!(" named {name}")).unwrap_or_default()
        );

        let data = json!({"title": "A test", "text": "If you can read this, Loadgate's alerts will reach you here.",
            "path": "/alerts"});
        let message = Message {
            id: 0,
            message_id: generate_secret()?,
            kind: "test".to_owned(),
            data,
            at: chrono::Utc::now(),
            attempts: 1,
        };
        let mut results = Vec::new();
        let mut lines = Vec::new();
        let mut exit = Exit::Well;
        for channel in channels {
            let error = channel.send(&message).await.err().map(|error| format!("{error:#}"));
            lines.push(format!(
                "{}: {}",
                channel.name,
                error.as_ref().map_or("sent".to_owned(), |error| format!("not sent: {error}"))
            ));
            exit = if error.is_some() { Exit::Error } else { exit };
            results.push(json!({"name": channel.name, "sent": error.is_none(), "error": error}));
        }
        output.show(&json!({"channels": results}), lines).map(|()| exit)
    }
}
