//! What a file's slots already hold, and which of it has the same content.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::NaiveDate;
use loadgate_core::decide::fingerprint::{Content, RowHasher, fingerprint};
use loadgate_core::decide::flags::Flag;
use loadgate_core::decide::planned_load::SlotHistory;
use loadgate_core::decide::sameness;
use loadgate_core::decide::sameness::{Sameness, StoredLoad, Whole};
use loadgate_core::decide::sieve::Sifted;
use loadgate_core::decide::table::{Earlier, SlotFacts};
use loadgate_core::feed::{Edition, Pattern};
use loadgate_core::read::SlotSummary;
use loadgate_core::{
    ArrivalId, Balances, Column, Digest, LoadId, Reason, ReviewId, SlotId, Status, Totals, vendor_key,
};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::Result;
use crate::db::types::{Sql, numbers};
use crate::db::{rows, shared_rows};
use crate::feeds::{Versioned, Versions};
use crate::intake::current::CurrentArrival;
use crate::intake::file::ReadFile;
use crate::manifest::write;

/// One for each of `slots`. The feed must be locked.
pub(crate) async fn of(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: &Arc<ReadFile>,
    slots: &[SlotSummary],
) -> Result<Vec<SlotHistory>> {
    let feed = arrival.feed;
    let keys: Vec<String> = slots.iter().map(|slot| slot.key.clone()).collect();
    let ids = numbers(&write::claim_slots(db, feed, &keys).await?);
    let stored = sqlx::query_file!(
        "sql/intake/stored_loads.sql",
        &ids,
        Edition::LATEST.0,
        feed.version,
        arrival.id.0,
        feed.feed.reads_filename(),
        feed.feed.delivery.overlap().is_some()
    );
    let mut by_slot: HashMap<i64, Vec<StoredLoad>> = HashMap::new();
    let mut overtaken: HashMap<i64, Vec<StoredLoad>> = HashMap::new();
    for load in stored.fetch_all(&mut *db).await? {
        let place = if load.is_overtaken { &mut overtaken } else { &mut by_slot };
        place.entry(load.slot_id).or_default().push(StoredLoad {
            id: LoadId(load.id),
            arrival_id: ArrivalId(load.arrival_id),
            reason: load.reason.0,
            flags: load.flags.0,
            superseded_by: load.superseded_by.map(LoadId),
            key_sharers: load.key_sharers.into_iter().map(LoadId).collect(),
            review_load_count: load.review_load_count,
            is_bystander: load.is_bystander,
            status: load.status.0,
            review_id: load.review_id.map(ReviewId),
            is_read_anew: load.is_read_anew,
            filename: load.filename,
            received_at: load.received_at,
            feed_version: load.feed_version,
            row_count: load.row_count,
            totals: load.totals.0,
            balances: Balances::of(load.opening.0, load.closing.0),
            whole: load.whole.map(|whole| whole.0),

            has_unusual_volume: load.has_unusual_volume,
            file_reaches: load.file_reaches,
            content: Content {
                fingerprint: load.content_fingerprint.into(),
                key_fingerprint: load.key_fingerprint.map(Into::into),
            },
        });
    }

    let pattern = feed.feed.delivery.overlap();
    let mut openness = Vec::new();
    if pattern.is_some() {
        let (vendors, dates): (Vec<String>, Vec<NaiveDate>) =
            slots.iter().map(|slot| (vendor_key(&slot.vendor), slot.last_row_date)).unzip();
        let asked = sqlx::query_file!(
            "sql/intake/open_slots.sql",
            feed.id.0,
            i32::from(feed.feed.delivery.open_days),
            arrival.id.0,
            &ids,
            &vendors,
            &dates
        );
        openness = asked.map(|slot| (slot.is_open, slot.has_had_these_bytes)).fetch_all(&mut *db).await?;
    }
    let mut comparer = Comparer { db, feed, file, versions: Versions::of(feed), projections: HashMap::new() };
    let mut histories = Vec::new();
    for (place, (slot, id)) in slots.iter().zip(ids).enumerate() {
        let stored = by_slot.remove(&id).unwrap_or_default();
        let mut facts = comparer.sameness(place, slot, &stored).await?;
        facts.awaited_as =
            comparer.heir_of_the_same(place, slot, &stored, overtaken.remove(&id).unwrap_or_default()).await?;
        let (is_open, has_had_these_bytes) = openness.get(place).copied().unwrap_or_default();
        let mut history =
            SlotHistory { id: SlotId(id), stored, facts, is_open, has_had_these_bytes, has_keyless_rows: false };
        match pattern {
            None => comparer.note_what_it_goes_on_from(place, slot, &mut history).await?,
            Some(Pattern::Increments) => {
                let older = history
                    .counted()
                    .filter(|old| old.feed_version != feed.version)
                    .map(|old| old.id)
                    .collect::<Vec<_>>();
                history.has_keyless_rows = !shared_rows::keyless(comparer.db, &feed.feed, &older).await?.is_empty();
            }
            Some(_) => {}
        }
        histories.push(history);
    }
    Ok(histories)
}

struct Comparer<'a> {
    db: &'a mut PgConnection,
    feed: &'a Versioned,
    file: &'a Arc<ReadFile>,
    versions: Versions<'a>,
    /// For a choice of columns, the new file's fingerprint in each slot.
    projections: HashMap<Vec<String>, Vec<Digest>>,
}

impl Comparer<'_> {
    async fn sameness(&mut self, place: usize, new: &SlotSummary, stored: &[StoredLoad]) -> Result<SlotFacts> {
        let pattern = self.feed.feed.delivery.overlap();
        let mut facts = SlotFacts::default();
        let counted: Vec<&StoredLoad> = stored.iter().filter(|load| load.status == Status::Accepted).collect();
        for load in stored {
            // A growing file speaks for the whole slot.
            let is_one_of_several =
                pattern == Some(Pattern::Growing) && load.status == Status::Accepted && counted.len() > 1;
            let same_content = !is_one_of_several && self.same_content(place, new, &[load]).await?;
            facts.earlier.push(Earlier { id: load.id, status: load.status, same_content });
        }
        facts.same_as_all_counted = counted.len() > 1
            && sameness::has_balances_of(new, &counted)
            && match pattern {
                // If this does not show it, sifting the rows will.
                Some(_) => sameness::is_last_whole(&new.content, self.feed.version, &counted),
                None => self.same_content(place, new, &counted).await?,
            };
        Ok(facts)
    }

    /// The pending load that has taken the place of one with these rows.
    async fn heir_of_the_same(
        &mut self,
        place: usize,
        new: &SlotSummary,
        stored: &[StoredLoad],
        overtaken: Vec<StoredLoad>,
    ) -> Result<Option<LoadId>> {
        for old in &overtaken {
            if self.same_content(place, new, &[old]).await? {
                return Ok(stored.iter().find(|heir| heir.review_id == old.review_id).map(|heir| heir.id));
            }
        }
        Ok(None)
    }

    /// A final file is sifted only where it may follow on from what counts, or go on from what waits.
    async fn note_what_it_goes_on_from(
        &mut self,
        place: usize,
        new: &SlotSummary,
        history: &mut SlotHistory,
    ) -> Result<()> {
        let balances = new.balances.as_ref().zip(sameness::balances_of(&history.counted().collect::<Vec<_>>()));
        history.facts.follows_on = balances.is_some_and(|(new, old)| new.follows_on(&old));
        let is_known = history.facts.awaited_as.is_some()
            || history.compared().any(|(old, is_same)| is_same && old.status == Status::CorrectionPending);
        let may_continue = !is_known && history.pending().any(|old| old.row_count < new.tally.row_count() as i64);
        if may_continue || (history.facts.follows_on && history.counted().count() < history.stored.len()) {
            let sifted = self.sifted(place, new, &history.stored).await?;
            history.facts.follows_on &= sifted.found.kept_out_rows == 0;
            history.facts.continues = history.continued_by(new, &sifted).filter(|_| may_continue);
        }
        Ok(())
    }
    /// Whether the new rows are those of `others` taken together.
    async fn same_content(&mut self, place: usize, new: &SlotSummary, others: &[&StoredLoad]) -> Result<bool> {
        if !sameness::has_balances_of(new, others) {
            return Ok(false);
        }
        let feed = self.feed.feed.clone();
        let versions: Vec<i32> = others.iter().map(|other| other.feed_version).collect();
        let versions = self.versions.several(self.db, &versions).await?;
        let columns = match sameness::compare(&feed, &new.content, new.tally.row_count() as i64, others, &versions) {
            Sameness::Known(is_same) => return Ok(is_same),
            Sameness::IfEqualOn(columns) => columns,
        };
        let ids: Vec<LoadId> = others.iter().map(|other| other.id).collect();
        let theirs = rows::fingerprint_of(self.db, &feed, &ids, &columns).await?;
        Ok(self.projection(&columns).await?[place] == theirs)
    }

    async fn sifted(&mut self, place: usize, new: &SlotSummary, stored: &[StoredLoad]) -> Result<Sifted> {
        let mut sieve = crate::intake::rows::sieve(self.db, &mut self.versions, new, stored).await?;
        let feed = self.feed.feed.clone();
        let file = self.file.clone();
        let new = new.clone();
        let sifted = tokio::task::spawn_blocking(move || {
            let wanted: Vec<bool> = (0..file.reading.slots.len()).map(|other| other == place).collect();
            file.reading.for_each_row_of(&feed, &file.parts, &wanted, |_, row| {
                sieve.sift(row).map(|_| true).map_err(std::io::Error::other)
            })?;
            std::io::Result::Ok(sieve.finish(&new))
        });
        Ok(sifted.await??)
    }

    async fn projection(&mut self, columns: &[Column]) -> Result<&[Digest]> {
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        if !self.projections.contains_key(&names) {
            let feed = self.feed.feed.clone();
            let file = self.file.clone();
            let mut hasher = RowHasher::over(&feed.columns, |column| names.contains(&column.name));
            let fingerprints = tokio::task::spawn_blocking(move || {
                let mut hashes = vec![Vec::new(); file.reading.slots.len()];
                file.reading.for_each_row(&feed, &file.parts, |place, row| {
                    hashes[place].push(hasher.hash(row.stored));
                    Ok(true)
                })?;
                std::io::Result::Ok(hashes.iter_mut().map(|rows| fingerprint(rows)).collect())
            });
            self.projections.insert(names.clone(), fingerprints.await??);
        }
        Ok(&self.projections[&names])
    }
}
