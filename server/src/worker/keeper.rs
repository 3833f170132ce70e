//! Works ties and days out again soon after anything has changed.

use std::time::{Duration, Instant};

use loadgate_gate::{Result, Service};
use tokio_util::sync::CancellationToken;

use super::pause::pause;

const LOOK_EVERY: Duration = Duration::from_millis(250);
const AFTER_A_FAILURE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kept {
    Ties,
    Days,
}

impl Kept {
    /// While files keep coming, it rests this many times as long as it took. `reporting.ties` shows only what is kept.
    fn rest(self) -> u32 {
        match self {
            Self::Ties => 1,
            Self::Days => 20,
        }
    }
}

pub async fn run(service: Service, kept: Kept, stop: CancellationToken) {
    let mut last_event = None;
    let mut worked_in = None;
    let mut rested_at = Instant::now();
    loop {
        let look = async {
            let event = service.last_event().await?;
            let is_quiet = last_event.replace(event) == Some(event);
            if is_quiet || Instant::now() >= rested_at {
                let began = Instant::now();
                match kept {
                    Kept::Ties if worked_in == Some(event) => {}
                    Kept::Ties => service.refresh_ties().await?,
                    // Time alone changes them too.
                    Kept::Days => service.keep_days().await?,
                }
                worked_in = Some(event);
                rested_at = Instant::now() + began.elapsed() * kept.rest();
            }
            Result::<_>::Ok(())
        };
        let wait = match stop.run_until_cancelled(look).await {
            Some(Err(error)) => {
                tracing::error!(%error, "the {kept} could not be worked out, and will be tried again");
                AFTER_A_FAILURE
            }
            _ => LOOK_EVERY,
        };
        if !pause(&stop, wait).await {
            return;
        }
    }
}
