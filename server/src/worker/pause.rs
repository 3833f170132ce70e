//! Waiting that a stop cuts short.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

/// False once the server is stopping.
pub(super) async fn pause(stop: &CancellationToken, duration: Duration) -> bool {
    stop.run_until_cancelled(tokio::time::sleep(duration)).await.is_some()
}
