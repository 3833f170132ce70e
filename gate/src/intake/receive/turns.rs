//! Each feed's share of a server, so that files which wait for one feed leave room for the others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use loadgate_core::limits;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Turns(Arc<Mutex<HashMap<String, FeedTurns>>>);

#[derive(Clone)]
pub struct FeedTurns {
    places: Arc<Semaphore>,
    small_files: Arc<Semaphore>,
    large_files: Arc<Semaphore>,
}

impl Turns {
    pub fn of(&self, feed: &str) -> FeedTurns {
        let new = || {
            let places = limits::get().waiting_uploads + limits::get().intakes.div_ceil(2);
            let [places, small_files, large_files] = [places, limits::INTAKES_OF_A_KIND, limits::INTAKES_OF_A_KIND]
                .map(|permits| Arc::new(Semaphore::new(permits)));
            FeedTurns { places, small_files, large_files }
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(feed.to_owned()).or_insert_with(new).clone()
    }
}

impl FeedTurns {
    pub fn place_in_line(self) -> Result<OwnedSemaphorePermit> {
        self.places.try_acquire_owned().map_err(|_| Error::Busy)
    }

    /// A small file never waits for the turn of a large one.
    pub async fn wait_for_turn(self, is_large: bool) -> Result<OwnedSemaphorePermit> {
        if is_large { self.large_files } else { self.small_files }.acquire_owned().await.map_err(Error::internal)
    }
}
