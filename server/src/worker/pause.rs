//! Waiting that a stop cuts short.

use std::time::Duration;

use loadgate_gate::Service;
use tokio_util::sync::CancellationToken;

/// False once the server is stopping.
pub(super) async fn pause(stop: &CancellationToken, duration: Duration) -> bool {
    stop.run_until_cancelled(tokio::time::sleep(duration)).await.is_some()
}

/// Waits while the database is paused after a restore, or cannot say whether it is. False once the server is stopping.
pub(super) async fn until_resumed(service: &Service, stop: &CancellationToken) -> bool {
    while !matches!(service.is_paused().await, Ok(false)) {
        if !pause(stop, Duration::from_secs(1)).await {
            return false;
        }
    }
    true
}
