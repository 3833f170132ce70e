//! Says what a long command is at: on one line of a terminal, or now and then in a log. A quick one says nothing.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::output::tell;

const QUICK: Duration = Duration::from_secs(1);
const DRAWN_EVERY: Duration = Duration::from_millis(100);
const LOGGED_EVERY: Duration = Duration::from_secs(30);

/// It lasts until it is dropped.
#[must_use]
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn of(words: impl Fn() -> String + Send + 'static) -> Self {
        let (end, ended) = mpsc::channel();
        // On a thread of its own, since the work may block.
        let teller = std::thread::spawn(move || {
            let began = Instant::now();
            let line = ProgressBar::new_spinner();
            let (mut pause, later) = if line.is_hidden() { (LOGGED_EVERY, LOGGED_EVERY) } else { (QUICK, DRAWN_EVERY) };
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let said = format!("{} ({} s)", words(), began.elapsed().as_secs());
                if line.is_hidden() {
                    tell(&said);
                }
                line.set_message(said);
                line.tick();
                pause = later;
            }
            line.finish_and_clear();
        });
        Self(Some((end, teller)))
    }

    pub fn saying(words: &'static str) -> Self {
        Self::of(|| words.to_owned())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((end, teller)) = self.0.take() {
            drop(end);
            let _ = teller.join();
        }
    }
}
