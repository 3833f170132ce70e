//! Two files compared without a server, as a review would compare them.

use std::io;

use super::cut::container::Parts;
use super::reading::Reading;
use crate::feed::change;
use crate::review::diff::{Comparison, Keys, Leftovers, RowId, Side};
use crate::{Column, Feed, Value};

/// Old, then new.
pub fn compare(feed: &Feed, files: [(&Parts, &Reading); 2]) -> io::Result<Comparison> {
    let [old, new] = files.map(|(_, reading)| reading.slots.iter().any(|slot| slot.content.key_fingerprint.is_some()));
    let columns = change::comparable_columns(feed, old && new, &[]);
    let mut sides = [Side::new(&columns), Side::new(&columns)];
    for (file, side) in files.into_iter().zip(&mut sides) {
        for_each(feed, &columns, file, |id, values| side.add(id, &values).map_err(io::Error::other))?;
    }
    let mut leftovers = Leftovers::between(columns.clone(), sides);
    for (side, file) in files.into_iter().enumerate() {
        for_each(feed, &columns, file, |id, values| leftovers.add(side, id, &values).map_err(io::Error::other))?;
    }
    Comparison::of(feed.delivery.slot, Keys { old, new }, leftovers).map_err(io::Error::other)
}

fn for_each(
    feed: &Feed,
    columns: &[Column],
    (parts, reading): (&Parts, &Reading),
    mut visit: impl FnMut(RowId, Vec<Value<'_>>) -> io::Result<()> + Send,
) -> io::Result<()> {
    let is_compared: Vec<bool> =
        feed.columns.iter().map(|column| columns.iter().any(|compared| compared.name == column.name)).collect();
    reading.for_each_row(feed, parts, |_, row| {
        let values = row
            .values
            .iter()
            .zip(&is_compared)
            .filter(|(_, is_compared)| **is_compared)
            .map(|(value, _)| value.clone());
        visit((0, row.part as i16, row.line as i32), values.collect()).map(|()| true)
    })
}
