//! Sweeps for alerts, and keeps house, soon after anything has changed, and every so often for what time alone brings.

use std::time::{Duration, Instant};

use loadgate_gate::alerts::AlertSettings;
use loadgate_gate::{Result, Service};
use tokio_util::sync::CancellationToken;

use super::pause::pause;

const AFTER_A_CHANGE: Duration = Duration::from_secs(2);
const AT_LEAST_EVERY: Duration = Duration::from_secs(15);
/// On a large database, sweeping takes no more than this share of the time.
const IDLE_TIMES_AS_LONG: u32 = 20;

pub async fn run(service: Service, settings: AlertSettings, stop: CancellationToken) {
    let mut last: Option<(i64, Instant)> = None;
    loop {
        let started = Instant::now();
        let swept = async {
            let event = service.last_event().await?;
            if last.is_none_or(|(seen, at)| seen != event || at.elapsed() >= AT_LEAST_EVERY) {
                service.sweep(&settings).await?;
                service.forget_old_channels().await?;
                service.index_new_rows().await?;
                metrics::gauge!("loadgate_last_sweep_timestamp_seconds").set(chrono::Utc::now().timestamp() as f64);
                last = Some((event, started));
                return Ok(service.make_search_filters().await? && service.last_event().await? == event);
            }
            Result::<_>::Ok(false)
        };
        let wait = match stop.run_until_cancelled(swept).await {
            Some(Err(error)) => {
                tracing::error!(%error, "the sweep for alerts failed, and will be tried again");
                AT_LEAST_EVERY
            }
            // Search filters are behind, and no file is coming in that they would slow.
            Some(Ok(true)) => {
                last = None;
                Duration::ZERO
            }
            _ => (started.elapsed() * IDLE_TIMES_AS_LONG).clamp(AFTER_A_CHANGE, AT_LEAST_EVERY * 4),
        };
        if !pause(&stop, wait).await {
            return;
        }
    }
}
