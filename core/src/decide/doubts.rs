//! Which of a file's doubts hold it: what may make a total wrong holds the load, once.

use std::collections::BTreeSet;

use chrono::{Months, NaiveDate};

use crate::feed::DoubtKind;
use crate::read::{Doubt, MarkerColumn, Reading};
use crate::{Feed, Totals, limits, quoted};

/// The markers and doubts that a feed's counted files had, and that hold no later file.
pub type Precedents = BTreeSet<String>;

#[derive(Debug, Default)]
pub struct Judged {
    pub holding: Vec<Doubt>,
    /// Doubts that a person has answered before, or that the feed trusts.
    pub notices: Vec<String>,
    /// The precedents of the file's markers, whether or not they are known.
    pub markers: Precedents,
}

pub fn judge(feed: &Feed, reading: &Reading, today: NaiveDate, known: &Precedents) -> Judged {
    let columns = &reading.shape.markers;
    let mut judged = Judged::default();
    let markers = columns.iter().flat_map(|column| new_markers(feed, column, known));
    for doubt in reading.shape.doubts.iter().cloned().chain(markers).chain(far_date(reading, today)) {
        if feed.trusts(doubt.kind) {
            judged.notices.push(doubt.message);
        } else if !doubt.precedents.is_empty() && doubt.precedents.iter().all(|precedent| known.contains(precedent)) {
            judged.notices.push(doubt.message + " A reviewer has approved the like before.");
        } else {
            judged.holding.push(doubt);
        }
    }
    let learning = columns.iter().filter(|column| values_known(column, known) <= limits::MARKER_VALUES);
    judged.markers = learning.flat_map(|column| column.markers.iter().map(|marker| column.precedent(marker))).collect();
    judged
}

pub fn values_known(column: &MarkerColumn, known: &Precedents) -> usize {
    let topic = column.topic();
    known.range(topic.clone()..).take_while(|precedent| precedent.starts_with(&topic)).count()
}

/// A feed's first file teaches them.
fn new_markers(feed: &Feed, column: &MarkerColumn, known: &Precedents) -> Vec<Doubt> {
    let is_watched =
        (1..=limits::MARKER_VALUES).contains(&values_known(column, known)) && !feed.trusts(DoubtKind::NewMarker);
    let new = column
        .markers
        .iter()
        .filter(|marker| is_watched && !column.test.names(&marker.text) && !known.contains(&column.precedent(marker)));
    let doubts = new.map(|marker| {
        let (fate, otherwise) = match column.is_sign {
            true => ("count with the sign that they have", "If they are money out, add it to the `is` of `sign`."),
            false => ("are left out", "If they should count, add it to `keep` under [file]."),
        };
        let value = if marker.text.is_empty() { "blank".to_owned() } else { quoted(&marker.text) };
        let message = format!(
            "On line {}, {} is {value}, which no counted file of this feed had. Such rows, with {}, {fate}.",
            marker.line, column.test.from, marker.totals
        );
        Doubt::new(DoubtKind::NewMarker, marker.line, message, otherwise).in_part(marker.part.as_deref())
    });
    doubts.collect()
}

fn far_date(reading: &Reading, today: NaiveDate) -> Option<Doubt> {
    let horizon = today.checked_add_months(Months::new(12))?;
    let far: Vec<_> = reading.slots.iter().filter(|slot| slot.last_row_date > horizon).collect();
    let first = far.first()?;
    let (_, line) = far.first()?.last_dated_row;
    let totals = Totals::sum(far.iter().map(|slot| &slot.tally.totals)).unwrap_or_default();
    let message = format!(
        "Line {line} is dated {}, more than a year ahead. So {totals} would count on a day that nobody looks at.",
        first.last_row_date
    );
    let doubt = Doubt::new(
        DoubtKind::FarDate,
        line,
        message,
        "If the date is misread, set the column's `format`. If it is miswritten, ask for the file again.",
    );
    Some(Doubt {
        places: far.iter().map(|slot| (slot.key.clone(), slot.last_dated_row.0, slot.last_dated_row.1)).collect(),
        ..doubt
    })
}
