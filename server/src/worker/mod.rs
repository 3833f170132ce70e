//! What a server does by itself.

pub mod channel;
mod courier;
pub mod inbox;
mod keeper;
mod pause;
pub mod publisher;

mod watch;

use loadgate_gate::alerts::AlertSettings;
use loadgate_gate::{PAUSED, Result, Service};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub async fn start(
    service: &Service,
    alerts: AlertSettings,
    inboxes: Vec<inbox::Inbox>,
    channels: Vec<channel::Channel>,
    stop: &CancellationToken,
) -> Result<JoinSet<()>> {
    let mut workers = JoinSet::new();
    if service.is_paused().await? {
        tracing::warn!("{PAUSED}");
    }
    // Before anything can happen that they should hear of.
    for channel in channels {
        courier::announce(service, &channel).await?;
        workers.spawn(courier::run(service.clone(), channel, stop.clone()));
    }
    for inbox in inboxes {
        workers.spawn(inbox.run(service.clone(), stop.clone()));
    }
    workers.spawn(keeper::run(service.clone(), keeper::Kept::Ties, stop.clone()));
    workers.spawn(keeper::run(service.clone(), keeper::Kept::Days, stop.clone()));
    workers.spawn(watch::run(service.clone(), alerts, stop.clone()));
    Ok(workers)
}
