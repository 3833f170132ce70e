//! `loadgate serve`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::config::Config;
use super::database::{Database, DatabaseOptions};
use super::output::{Exit, Output};
use crate::db::private::Sharing;
use crate::service::Service;
use crate::worker::{courier, watch};
use crate::{http, limits};

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "LOADGATE_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// The configuration file, which names inboxes and channels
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
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("could not listen on {} (--listen chooses another address)", self.listen))?;
        let url = format!("http://{}", listener.local_addr()?);
        let config = self.config.as_ref().map(|path| Config::read(path, &url)).transpose()?.unwrap_or_default();
        Ok(Prepared { url, listener, config })
    }
}

impl Prepared {
    /// `announce` runs once a signal would be handled, so that whoever reads it may stop the server at once.
    pub async fn run(self, database: Database, announce: impl FnOnce() -> Result<()>) -> Result<Exit> {
        start_logging();
        http::start_counting();
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let mut signalled = async || {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        let (service, stop) = (database.service.clone(), CancellationToken::new());
        let workers = start_workers(self.config, &service, &stop).await?;
        announce()?;

        let mut work = std::pin::pin!(async {
            http::serve(service.clone(), self.listener, stop.clone().cancelled_owned()).await?;
            workers.join_all().await;
            service.finish_detached_work().await;
            service.pool().close().await;
            anyhow::Ok(Exit::Well)
        });
        tokio::select! {
            outcome = &mut work => return outcome,
            () = signalled() => stop.cancel(),
        }
        tracing::info!("stopping once the work under way is done");
        tokio::select! {
            outcome = work => outcome,
            _ = tokio::time::timeout(Duration::from_secs(limits::STOP_SECONDS), signalled()) => {
                tracing::warn!("stopped with work under way; none of it is half done, and its senders can try again");
                Ok(Exit::Well)
            }
        }
    }
}

/// One JSON object a line, unless a person is watching.
fn start_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("error,loadgate=info"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    match std::io::stderr().is_terminal() {
        true => log.init(),
        false => log.json().flatten_event(true).with_span_list(false).init(),
    }
}

async fn start_workers(config: Config, service: &Service, stop: &CancellationToken) -> Result<JoinSet<()>> {
    let mut workers = JoinSet::new();
    // Before anything can happen that they should hear of.
    for channel in config.channels {
        courier::announce(service, &channel).await?;
        workers.spawn(courier::run(service.clone(), channel, stop.clone()));
    }
    for inbox in config.inboxes {
        workers.spawn(inbox.run(service.clone(), stop.clone()));
    }
    workers.spawn(watch::run(service.clone(), config.alerts, stop.clone()));
    Ok(workers)
}
