//! How a vendor sends files, as two consecutive ones show.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;
use itertools::Itertools;

use super::answers::{Answers, Sending};
use crate::assure::rhythm;
use crate::decide::fingerprint::{RowHash, RowHasher};
use crate::feed::{Delivery, Schedule};
use crate::read::{self, Parts, ReadError};
use crate::{Column, Feed, counted};

pub struct Succession {
    /// `None` if the two cannot tell.
    pub sending: Option<Sending>,
    rhythm: Option<Result<Schedule, i64>>,
    pub words: String,
}

impl Succession {
    pub fn answer(&self, answers: &mut Answers) {
        answers.sending = self.sending;
        answers.schedule = self.rhythm.and_then(Result::ok);
        answers.max_gap_days = self.rhythm.and_then(Result::err);
    }
}

struct Rows {
    by_slot: BTreeMap<String, (NaiveDate, HashMap<RowHash, usize>)>,
    by_key: HashMap<RowHash, RowHash>,
}

impl Rows {
    fn of(feed: &Feed, parts: &Parts) -> Result<Self, ReadError> {
        let reading = read::read(feed, parts)?;
        let mut rows = RowHasher::content_and_keys(feed);
        let mut keys = RowHasher::over(&feed.columns, Column::is_key);
        let mut counts = vec![HashMap::new(); reading.slots.len()];
        let mut by_key = HashMap::new();
        reading.for_each_row(feed, parts, |place, row| {
            let hash = rows.hash(row.values);
            *counts[place].entry(hash).or_default() += 1;
            by_key.insert(keys.hash(row.values), hash);
            Ok(true)
        })?;
        let slots =
            reading.slots.into_iter().zip(counts).map(|(slot, counts)| (slot.key, (slot.last_row_date, counts)));
        Ok(Self { by_slot: slots.collect(), by_key })
    }

    fn dates(&self) -> impl Iterator<Item = NaiveDate> {
        self.by_slot.values().map(|(date, _)| *date)
    }

    fn extent(&self) -> (Option<NaiveDate>, usize) {
        (self.dates().max(), self.by_slot.values().flat_map(|(_, rows)| rows.values()).sum())
    }
}

/// The files may be given in either order.
pub fn succession(feed: &Feed, [one, other]: [&Parts; 2]) -> Result<Succession, ReadError> {
    let feed = &Feed { delivery: Delivery { split: true, ..feed.delivery.clone() }, ..feed.clone() };
    let mut files = [Rows::of(feed, one)?, Rows::of(feed, other)?];
    files.sort_by_key(Rows::extent);
    let [earlier, later] = &files;
    let mut shared = 0;
    let mut lacked = 0;
    let mut lacked_later = 0;
    let mut added = 0;
    let mut added_first = 0;
    for (slot, (date, new)) in &later.by_slot {
        let Some((_, old)) = earlier.by_slot.get(slot) else { continue };
        let common: usize = old.iter().map(|(row, times)| new.get(row).map_or(0, |other| *times.min(other))).sum();
        let gone = old.values().sum::<usize>() - common;
        let came = new.values().sum::<usize>() - common;
        let is_first_of_several = Some(*date) == later.dates().min() && Some(*date) < later.dates().max();
        (shared, lacked, added) = (shared + common, lacked + gone, added + came);
        (lacked_later, added_first) =
            if is_first_of_several { (lacked_later, added_first + came) } else { (lacked_later + gone, added_first) };
    }
    let has_key = feed.keys().next().is_some();
    let keys_agree =
        has_key && later.by_key.iter().all(|(key, row)| earlier.by_key.get(key).is_none_or(|old| old == row));
    let ends: Vec<NaiveDate> = files.iter().filter_map(|file| file.dates().max()).dedup().collect();
    let rows = counted(shared, "row");
    let (sending, words) = match (shared, lacked, added) {
        (0, 0, _) => (
            Some(Sending::Final),
            "The two files share no day, so each is taken as the last word on its own.".to_owned(),
        ),
        (_, 0, 0) if earlier.by_slot.keys().eq(later.by_slot.keys()) => {
            (None, "The two files have the same rows. Give two that follow each other.".to_owned())
        }
        (_, 0, _) => (
            Some(Sending::Growing),
            format!("The later file has all {rows} of the days that they share, so each holds all rows so far."),
        ),
        // A window of hours over two days may just as well be increments, which lose nothing by being taken so.
        _ if keys_agree && later.dates().unique().count() <= 2 => (
            Some(Sending::Increments),
            format!("The files share {rows}, and each has others, so each holds some rows with their keys."),
        ),
        (1.., ..) if lacked_later + added_first == 0 => (
            Some(Sending::Window),
            "The later file starts in the middle of a day, and from there holds all rows so far.".to_owned(),
        ),
        _ if keys_agree => (
            Some(Sending::Increments),
            format!("The files share {rows}, and each has others, so each holds some rows with their keys."),
        ),
        (0, ..) if ends.len() > 1 && !has_key => (
            Some(Sending::LateRows),
            "The later file has further rows of an earlier day, so each file is taken as a batch.".to_owned(),
        ),
        _ => (
            None,
            format!(
                "The later file changes or lacks {} of the earlier, so it would be held as a correction.",
                counted(lacked, "row")
            ),
        ),
    };
    Ok(Succession { sending, rhythm: rhythm::of(&ends), words })
}
