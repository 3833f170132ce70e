//! What a server does by itself.

pub mod channel;
pub mod courier;
pub mod inbox;
pub mod watch;

use std::time::Duration;

use tokio_util::sync::CancellationToken;

/// False once the server is stopping.
async fn pause(stop: &CancellationToken, duration: Duration) -> bool {
    stop.run_until_cancelled(tokio::time::sleep(duration)).await.is_some()
}
