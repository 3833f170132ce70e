//! Finds a row's slot.

use std::collections::HashMap;

use chrono::NaiveDate;

use super::row::Row;
use crate::Feed;
use crate::decide::slot::write_slot_key;

#[derive(Default)]
pub(super) struct Router {
    pub places: HashMap<String, usize>,
    pub key: String,
    /// Rows of one slot mostly come together: the last one's vendor, date and batch, and its place.
    pub last: Option<(String, NaiveDate, Option<String>, usize)>,
}

impl Router {
    pub fn find(&mut self, feed: &Feed, row: &Row<'_>) -> Option<usize> {
        if let Some((vendor, date, batch, place)) = &self.last
            && (vendor.as_str(), *date, batch.as_deref()) == (row.vendor, row.date, row.batch)
        {
            return Some(*place);
        }
        write_slot_key(&mut self.key, feed.delivery.slot, row.vendor, row.date, row.batch);
        let place = *self.places.get(&self.key)?;
        let (mut vendor, _, mut batch, _) = self.last.take().unwrap_or_default();
        row.vendor.clone_into(&mut vendor);
        match row.batch {
            Some(text) => text.clone_into(batch.get_or_insert_default()),
            None => batch = None,
        }
        self.last = Some((vendor, row.date, batch, place));
        Some(place)
    }
}
