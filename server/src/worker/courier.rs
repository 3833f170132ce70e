//! Empties one channel's part of the outbox. Each channel has its own, so a dead one delays no other.

use std::time::{Duration, Instant};

use loadgate_core::on_one_line;
use loadgate_gate::alerts::outbox::back_off;
use loadgate_gate::{Result, Service};
use tokio_util::sync::CancellationToken;

use super::channel::Channel;
use super::pause::{pause, until_resumed};

const IDLE: Duration = Duration::from_secs(1);
const HEARTBEAT: Duration = Duration::from_secs(60);

pub async fn announce(service: &Service, channel: &Channel) -> Result<()> {
    service.announce_channel(&channel.feeds, &channel.name, channel.kind(), &channel.topics).await
}

/// The channel has been announced. A send that is under way when the server stops is finished.
pub async fn run(service: Service, channel: Channel, stop: CancellationToken) {
    let mut announced = Instant::now();
    let mut failures = 0;
    loop {
        if announced.elapsed() >= HEARTBEAT && announce(&service, &channel).await.is_ok() {
            announced = Instant::now();
        }
        if !until_resumed(&service, &stop).await {
            return;
        }
        let outcome = carry(&service, &channel).await.unwrap_or_else(|error| {
            tracing::error!(%error, channel = channel.name, "the outbox could not be read");
            Some(false)
        });
        failures = outcome.map_or(failures, |is_sent| if is_sent { 0 } else { failures + 1 });
        // However many messages wait, a dead endpoint gets one attempt at a time, ever more seldom.
        let wait =
            outcome.map_or(IDLE, |is_sent| if is_sent { Duration::ZERO } else { back_off(failures).min(HEARTBEAT) });
        if !pause(&stop, wait).await {
            return;
        }
    }
}

/// Whether the next message went out, if one was due.
pub async fn carry(service: &Service, channel: &Channel) -> Result<Option<bool>> {
    let Some(message) = service.lease_message(&channel.name).await? else { return Ok(None) };
    let mut reached = if message.attempts > 1 { service.note_reached(&message, &[]).await? } else { Vec::new() };
    let known = reached.len();
    let Err(error) = channel.send_beyond(&mut reached, &message).await else {
        return service.note_sent(&channel.name, &message).await.map(|()| Some(true));
    };
    let error = on_one_line(&format!("{error:#}"));
    tracing::warn!(
        channel = channel.name,
        attempt = message.attempts,
        error,
        "a message did not go out, and will be sent again"
    );
    service.note_reached(&message, &reached[known..]).await?;
    // A channel that reaches some is alive, and its next message must not wait.
    service.note_unsent(&channel.name, &message, &error).await.map(|()| Some(!reached.is_empty()))
}
