//! Some feeds' part of the trail, held against the whole. By itself, a part cannot show that nothing is left out.

use std::collections::{BTreeMap, BTreeSet};

use super::chain::{Link, link_hash};
use super::event::Body;
use crate::Digest;

#[derive(Debug, Default)]
pub struct Part {
    /// The events that the whole has not yet shown, each with the hash that its text gives.
    awaited: BTreeMap<i64, Digest>,
    pub feeds: BTreeSet<String>,
    /// Events of its feeds that came after its last.
    pub later: u64,
    fault: Option<(i64, &'static str)>,
}

impl Part {
    pub fn add(&mut self, link: &Link) {
        if self.awaited.insert(link.seq, link_hash(&link.prev, &link.body)).is_some() {
            self.fault.get_or_insert((link.seq, "stands in the part twice"));
        }
        self.feeds.extend(feed_of(link));
    }

    /// For each event of the whole, in order.
    pub fn compare(&mut self, link: &Link) {
        let fault = match self.awaited.remove(&link.seq) {
            Some(hash) if hash == link.hash => return,
            Some(_) => "has been edited in the part",
            None if feed_of(link).is_none_or(|feed| !self.feeds.contains(&feed)) => return,
            None if self.awaited.is_empty() => return self.later += 1,
            None => "is left out of the part",
        };
        self.fault.get_or_insert((link.seq, fault));
    }

    /// Once the whole has been compared: the first event at fault, and how it is.
    pub fn fault(&self) -> Option<(i64, &'static str)> {
        self.fault.or(self.awaited.keys().next().map(|seq| (*seq, "is in the part, but not in the whole")))
    }
}

/// That of an event which every reader of the feed sees.
fn feed_of(link: &Link) -> Option<String> {
    let event = serde_json::from_str::<Body>(&link.body).ok()?.event;
    event.subject.feed.clone().filter(|_| !event.is_of_a_tie())
}
