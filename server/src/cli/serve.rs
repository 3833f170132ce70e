//! `loadgate serve`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tracing_subscriber::EnvFilter;

use super::config::Config;
use super::database::{Database, DatabaseOptions};
use super::output::{Exit, Output};
use crate::db::private::Sharing;
use crate::http;

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "LOADGATE_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// The configuration file, which names inboxes
    #[arg(long, env = "LOADGATE_CONFIG", value_name = "FILE.toml")]
    config: Option<PathBuf>,
}

/// A server that has its address and its configuration, but no database yet.
pub(super) struct Prepared {
    pub url: String,
    listener: TcpListener,
    config: Config,
}

impl Serve {
    pub async fn run(self, database: &DatabaseOptions, output: Output) -> Result<Exit> {
        let server = self.prepare().await?;
        let (database, url) = (database.open(Sharing::Own).await?, server.url.clone());
        let setup_url =
            database.service.issue_setup_secret().await?.map(|secret| format!("{url}/setup?secret={secret}"));
        let invitation =
            setup_url.iter().map(|link| format!("There are no users yet. Create the first admin at {link}"));
        let lines = [format!("Loadgate is listening on {url}")].into_iter().chain(invitation);
        server.run(database, || output.show(&json!({"url": url, "setup_url": setup_url}), lines)).await
    }

    pub(super) async fn prepare(&self) -> Result<Prepared> {
        let read = |path: &PathBuf| {
            Config::read(path).with_context(|| format!("could not use the configuration {}", path.display()))
        };
        let config = self.config.as_ref().map(read).transpose()?.unwrap_or_default();
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("could not listen on {} (--listen chooses another address)", self.listen))?;
        Ok(Prepared { url: format!("http://{}", listener.local_addr()?), listener, config })
    }
}

impl Prepared {
    /// `announce` runs once a signal would be handled, so that whoever reads it may stop the server at once.
    pub async fn run(self, database: Database, announce: impl FnOnce() -> Result<()>) -> Result<Exit> {
        let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("error,loadgate=info"));
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(std::io::stderr)
            .with_ansi(std::io::stderr().is_terminal())
            .init();
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        announce()?;
        let stop = async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        let mut workers: JoinSet<()> =
            self.config.inboxes.into_iter().map(|inbox| inbox.run(database.service.clone())).collect();
        http::serve(database.service.clone(), self.listener, stop).await?;
        workers.shutdown().await;
        database.close().await;
        Ok(Exit::Well)
    }
}
