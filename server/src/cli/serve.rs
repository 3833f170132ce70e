//! `loadgate serve`.

use std::io::IsTerminal;

use anyhow::{Context, Result};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::database::{Database, DatabaseOptions};
use super::output::{Exit, Output};
use crate::db::private::Sharing;
use crate::http;

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "LOADGATE_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
}

impl Serve {
    pub async fn run(self, database: &DatabaseOptions, output: Output) -> Result<Exit> {
        let (listener, url) = self.bind().await?;
        let database = database.open(Sharing::Own).await?;
        let setup_url =
            database.service.issue_setup_secret().await?.map(|secret| format!("{url}/setup?secret={secret}"));
        let invitation =
            setup_url.iter().map(|link| format!("There are no users yet. Create the first admin at {link}"));
        let lines = [format!("Loadgate is listening on {url}")].into_iter().chain(invitation);
        let announce = || output.show(&json!({"url": url, "setup_url": setup_url}), lines);
        until_stopped(database, listener, announce).await
    }

    pub(super) async fn bind(&self) -> Result<(TcpListener, String)> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("could not listen on {} (--listen chooses another address)", self.listen))?;
        let url = format!("http://{}", listener.local_addr()?);
        Ok((listener, url))
    }
}

/// `announce` runs once a signal would be handled, so that whoever reads it may stop the server at once.
pub(super) async fn until_stopped(
    database: Database,
    listener: TcpListener,
    announce: impl FnOnce() -> Result<()>,
) -> Result<Exit> {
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
    http::serve(database.service.clone(), listener, stop).await?;
    database.close().await;
    Ok(Exit::Well)
}
