//! The questions that flags ask the database.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::decide::flags::{OtherLoad, manual_upload, suspect_replay, unusual_volume, with_correction};
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::sameness::StoredLoad;
use loadgate_core::feed::{Pattern, change};
use loadgate_core::{Column, KeyStatus, Load, LoadId, Role, limits, vendor_key};
use sqlx::PgConnection;

use super::volumes;
use crate::Result;
use crate::close::periods;
use crate::db::rows;
use crate::db::types::{Sql, ids, numbers};
use crate::feeds::Versions;
use crate::intake::current::CurrentArrival;
use crate::manifest::loads::Which;
use crate::manifest::{digests, loads};

pub(super) struct FlagQueries<'a> {
    pub db: &'a mut PgConnection,
    pub arrival: &'a CurrentArrival<'a>,
    pub versions: Versions<'a>,
}

impl FlagQueries<'_> {
    pub async fn others(&mut self, ids: Option<&Vec<LoadId>>) -> Result<Vec<OtherLoad>> {
        let Some(ids) = ids else { return Ok(Vec::new()) };
        Ok(loads::find(&mut *self.db, Which::Ids(ids)).await?.iter().map(Load::as_other).collect())
    }

    pub async fn last_of(&mut self, ids: &[LoadId]) -> Result<Option<OtherLoad>> {
        if ids.is_empty() {
            return Ok(None);
        }
        Ok(loads::find(&mut *self.db, Which::Ids(ids)).await?.last().map(Load::as_other))
    }

    pub async fn counted_from_earlier_readings(&mut self) -> Result<Vec<LoadId>> {
        if self.arrival.sent.reopening.is_none() {
            return Ok(Vec::new());
        }
        let counted = sqlx::query_scalar!(
            "SELECT id FROM loadgate.loads WHERE arrival_id = $1 AND loadgate.counts(status)",
            self.arrival.id.0
        );
        Ok(ids(counted.fetch_all(&mut *self.db).await?))
    }

    pub async fn would_replace_closed_rows(&mut self, load: &PlannedLoad<'_>) -> Result<bool> {
        let displaced: Vec<LoadId> =
            load.history.counted().map(|other| other.id).chain(load.supersedes.clone()).collect();
        if displaced.is_empty() || load.is_trimmed() {
            return Ok(false);
        }
        let displaced = loads::find(&mut *self.db, Which::Ids(&displaced)).await?;
        Ok(!periods::touched(self.db, self.arrival.feed, displaced.iter()).await?.is_empty())
    }

    pub async fn manual_upload(&mut self) -> Result<manual_upload::Facts> {
        if !manual_upload::applies(&self.arrival.feed.feed) {
            return Ok(manual_upload::Facts::default());
        }
        let sender = sqlx::query!(
            r#"SELECT name, role AS "role: Sql<Role>" FROM loadgate.users
               WHERE id = (SELECT sender_id FROM loadgate.arrivals WHERE id = $1)"#,
            self.arrival.id.0
        );
        Ok(manual_upload::Facts {
            sender: sender.map(|user| (user.name, user.role.0)).fetch_optional(&mut *self.db).await?,
        })
    }

    /// `latest_dates` are the file's, by the key of each vendor.
    pub async fn volumes(
        &mut self,
        all: &[PlannedLoad<'_>],
        latest_dates: &HashMap<String, NaiveDate>,
    ) -> Result<HashMap<LoadId, unusual_volume::Facts>> {
        let feed = self.arrival.feed;
        let is_always_judged = feed.feed.review.hold_unusual_volume;
        let judged = all
            .iter()
            .filter(|load| load.could_count() && (is_always_judged || load.whole.balances.is_none()))
            .collect_vec();
        let leaving = all.iter().flat_map(|load| load.supersedes.iter().copied()).unique().collect_vec();
        if volumes::is_batched(feed) {
            return volumes::of_batches(self.db, feed, &judged, &leaving).await;
        }
        let days = judged.iter().map(|load| (load.history.id, load.whole.vendor.as_str(), load.slot().last_row_date));
        let mut earlier = volumes::earlier(self.db, feed, &days.collect_vec(), &leaving).await?;
        let facts = judged.iter().map(|load| {
            let is_latest = latest_dates[&vendor_key(&load.whole.vendor)] == load.whole.last_row_date;
            let day = feed.feed.delivery.overlap().map(|_| load.day(is_latest)).transpose()?;
            Ok((load.id, unusual_volume::Facts { earlier: earlier.remove(&load.history.id).unwrap_or_default(), day }))
        });
        facts.collect()
    }

    /// The columns on which stored loads can be compared, but for those that name the slot.
    pub async fn comparable(&mut self, with_keys: bool, other_versions: &[i32]) -> Result<Vec<Column>> {
        let feed = &self.arrival.feed.feed;
        let others = self.versions.several(self.db, other_versions).await?;
        let mut columns = change::comparable_columns(feed, with_keys, &others);
        columns.retain(|column| !feed.delivery.slot.holds(column.role));
        Ok(columns)
    }

    pub async fn same_rows_elsewhere(
        &mut self,
        load: &PlannedLoad<'_>,
        twin: Option<LoadId>,
    ) -> Result<Option<OtherLoad>> {
        let feed = self.arrival.feed;
        let tally = &load.slot().tally;
        if !suspect_replay::applies(&load.candidate(&feed.feed)) {
            return Ok(None);
        }
        if let Some(twin) = twin {
            return self.last_of(&[twin]).await;
        }
        let mut alike = Vec::new();
        if feed.feed.delivery.overlap().is_some() {
            let together = sqlx::query_file!(
                "sql/intake/alike_slots.sql",
                feed.id.0,
                vendor_key(&load.whole.vendor),
                load.whole.last_row_date,
                limits::REPLAY_DAYS,
                tally.row_count() as i64,
                load.history.id.0,
                load.is_trimmed()
            );
            alike.extend(together.map(|slot| (slot.loads, slot.versions)).fetch_all(&mut *self.db).await?);
        }
        for (others, versions) in alike {
            let columns = self.comparable(false, &versions).await?;
            let others = ids(others);
            if !rows::has_rows_beyond(self.db, &feed.feed, &[load.id], &others, &columns).await? {
                return self.last_of(&others).await;
            }
        }
        // An earlier file's rows may stand partly in a load of their own, and partly in older ones.
        let is_its_file = |old: &&StoredLoad| {
            let content = old.whole.as_ref().map_or(&old.content, |whole| &whole.content);
            load.is_trimmed() && content.fingerprint == load.whole.content.fingerprint
        };
        self.last_of(&load.history.stored.iter().filter(is_its_file).map(|old| old.id).collect_vec()).await
    }

    pub async fn same_instant(&mut self, load: &PlannedLoad<'_>) -> Result<Option<OtherLoad>> {
        if load.digests.instants.is_empty() {
            return Ok(None);
        }
        let nearby = sqlx::query_scalar!(
            "SELECT id FROM loadgate.loads
         WHERE feed_id = $1 AND vendor_key = $2 AND business_date IN ($3::date - 1, $3::date + 1)
           AND loadgate.may_count(status) AND id <> ALL ($4)",
            self.arrival.feed.id.0,
            vendor_key(&load.slot().vendor),
            load.slot().last_row_date,
            &numbers(&load.supersedes)
        );
        let nearby = ids(nearby.fetch_all(&mut *self.db).await?);
        let (_, matched) = digests::matching(self.db, digests::INSTANTS, &load.digests.instants, &nearby).await?;
        self.last_of(&matched).await
    }

    /// `kept` count in the slots that the file still has. Rows that stand there too, as a daily fee does, have not
    /// moved.
    pub async fn moved_from(
        &mut self,
        load: &PlannedLoad<'_>,
        dropped: &[Load],
        kept: &[LoadId],
    ) -> Result<Option<OtherLoad>> {
        let feed = &self.arrival.feed.feed;
        for olds in with_correction::could_have_moved(load.slot(), dropped) {
            let with_keys = olds.iter().all(|old| old.key_status == Some(KeyStatus::Present))
                && load.slot().key_status == KeyStatus::Present;
            let (ids, versions): (Vec<_>, Vec<_>) = olds.iter().map(|old| (old.id, old.feed_version)).unzip();
            let columns = self.comparable(with_keys, &versions).await?;
            if !rows::has_rows_beyond(self.db, feed, &ids, &[load.id], &columns).await?
                && rows::has_rows_beyond(self.db, feed, &ids, kept, &columns).await?
            {
                return Ok(Some(olds[0].as_other()));
            }
        }
        Ok(None)
    }

    pub async fn shrinking_corrections(&mut self, all: &[PlannedLoad<'_>]) -> Result<Vec<OtherLoad>> {
        let feed = self.arrival.feed;
        let mut shrinking = Vec::new();
        let may_move_rows = all.len() > 1 && feed.feed.delivery.pattern != Pattern::Increments;
        for load in all.iter().filter(|load| may_move_rows && load.raises_a_question) {
            let (counted, mut versions): (Vec<_>, Vec<_>) =
                load.history.counted().map(|old| (old.id, old.feed_version)).unzip();
            versions.push(feed.version);
            let all_keyed = load.history.counted().all(|old| old.content.key_fingerprint.is_some());
            let columns = self.comparable(all_keyed && load.slot().key_status == KeyStatus::Present, &versions).await?;
            // Two are enough to give every load one other than itself.
            if shrinking.len() < 2 && rows::has_rows_beyond(self.db, &feed.feed, &counted, &[load.id], &columns).await?
            {
                shrinking.push(OtherLoad { id: load.id, status: load.decision.status, name: load.slot().to_string() });
            }
        }
        Ok(shrinking)
    }
}
