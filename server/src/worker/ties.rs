//! Works the ties out again soon after anything has changed, so that `reporting.ties` is seconds behind at most.

use std::time::{Duration, Instant};

use loadgate_gate::{Result, Service};
use tokio_util::sync::CancellationToken;

use super::pause::pause;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(15);

pub async fn run(service: Service, stop: CancellationToken) {
    let mut seen = None;
    loop {
        let started = Instant::now();
        let refreshed = async {
            let event = Some(service.last_event().await?);
            if event != seen {
                service.refresh_ties().await?;
                seen = event;
            }
            Result::<_>::Ok(())
        };
        let wait = match stop.run_until_cancelled(refreshed).await {
            Some(Err(error)) => {
                tracing::error!(%error, "the ties could not be worked out, and will be tried again");
                AFTER_A_FAILURE
            }
            _ => LOOK_EVERY.saturating_sub(started.elapsed()).max(LOOK_EVERY / 2),
        };
        if !pause(&stop, wait).await {
            return;
        }
    }
}
