//! `loadgate serve`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use loadgate_core::limits;
use loadgate_gate::db::private::Sharing;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::config::Config;
use super::database::{Database, DatabaseOptions};
use super::output::{Exit, Output};
use crate::{http, worker};

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "LOADGATE_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    /// The configuration file, for the public address, single sign-on, inboxes and channels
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
        let database = database.open(Sharing::Own).await?;
        let url = server.url.clone();
        let secret = database.service.issue_setup_secret().await?;
        let setup_url = secret.map(|secret| format!("{}/setup?secret={secret}", server.config.site.origin));
        let invitation =
            setup_url.iter().map(|link| format!("There are no users yet. Create the first admin at {link}"));
        let lines = [format!("Loadgate is listening on {url}")].into_iter().chain(invitation);
        server.run(database, || output.show(&json!({"url": url, "setup_url": setup_url}), lines)).await
    }

    pub(super) async fn prepare(&self) -> Result<Prepared> {
        let listener = TcpListener::bind(&self.listen).await;
        let listener = listener
            .with_context(|| format!("could not listen on {} (--listen chooses another address)", self.listen))?;
        let address = listener.local_addr()?;
        let port = listener.local_addr()?.port();
        // No browser opens 0.0.0.0.
        let url = if address.ip().is_unspecified() {
            format!("http://localhost:{port}")
        } else {
            format!("http://{address}")
        };
        let config = Config::read(self.config.as_deref(), &url)?;
        Ok(Prepared { url, listener, config })
    }
}

impl Prepared {
    /// `announce` runs once a signal would be handled, so that whoever reads it may stop the server at once.
    pub async fn run(self, database: Database, announce: impl FnOnce() -> Result<()>) -> Result<Exit> {
        start_logging();
        http::start_counting();
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut signalled = async || {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        let Config { site, alerts, inboxes, channels, keyrings, publishers } = self.config;
        let service = database.service.clone().decrypting_with(keyrings);
        let stop = CancellationToken::new();
        let mut workers = worker::start(&service, alerts, inboxes, channels, &stop).await?;
        for publisher in publishers {
            publisher.announce(&service).await?;
            workers.spawn(publisher.run(service.clone(), stop.clone()));
        }
        announce()?;

        let mut work = std::pin::pin!(async {
            http::serve(service.clone(), site, self.listener, stop.clone().cancelled_owned()).await?;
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
