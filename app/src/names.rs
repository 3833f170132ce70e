//! What people have called feeds, vendors and accounts.

use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Names {
    /// By feed.
    pub titles: HashMap<String, String>,
    /// By vendor in upper case, and then by feed.
    pub labels: HashMap<String, HashMap<String, String>>,
    /// Those of these vendors that some feed has without a label. There it may be another one.
    pub unlabelled_elsewhere: Vec<String>,
}

impl Names {
    pub fn feed<'a>(&'a self, name: &'a str) -> &'a str {
        self.titles.get(name).map_or(name, String::as_str)
    }

    /// Where files name no vendor, it is the feed itself.
    pub fn vendor<'a>(&'a self, feed: &'a str, vendor: &'a str) -> &'a str {
        let label = self.labels.get(&vendor.to_uppercase()).and_then(|by_feed| by_feed.get(feed));
        label.map_or(if vendor == feed { self.feed(feed) } else { vendor }, String::as_str)
    }

    /// Of a vendor or a feed that a sentence names, unless feeds call it differently.
    pub(crate) fn of(&self, identifier: &str) -> Option<&str> {
        let key = identifier.to_uppercase();
        let Some(by_feed) = self.labels.get(&key) else {
            return self.titles.get(identifier).map(String::as_str);
        };
        let first = by_feed.values().next()?;
        (by_feed.values().all(|label| label == first) && !self.unlabelled_elsewhere.contains(&key)).then_some(first)
    }
}
