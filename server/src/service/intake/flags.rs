//! Fetches the facts that flags judge. The new loads' rows are stored by now, and their feed is locked.

use std::collections::HashMap;
use std::sync::Arc;

use loadgate_core::decide::flags::unusual_volume::Volume;
use loadgate_core::decide::flags::{
    FlagFacts, OtherLoad, key_seen, manual_upload, period_closed, slot_moved, suspect_replay, unusual_volume,
    with_correction,
};
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::table::ArrivalFacts;
use loadgate_core::feed::change;
use loadgate_core::{Column, KeyStatus, Load, LoadId, Role, Totals, vendor_key};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use super::{moves, seen_keys};
use crate::db::rows;
use crate::db::types::{Sql, ids, numbers};
use crate::service::feeds::Versions;
use crate::service::loads::Which;
use crate::service::{Result, loads, periods};

pub(super) async fn raise(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    whole: &ArrivalFacts,
    all: &mut [PlannedLoad<'_>],
    left_out: &[Load],
) -> Result<()> {
    let could_count = all.iter().filter(|load| load.could_count());
    let dated: Vec<_> = could_count.map(|load| (load.id, load.slot.last_row_date)).collect();
    if dated.is_empty() {
        return Ok(());
    }
    let mut ask = FlagQueries { db, arrival, versions: Versions::of(arrival.feed) };
    let moved = moves::moved_loads(ask.db, &mut ask.versions).await?;
    let respelled = moves::respelled_loads(ask.db, &all.iter().map(|load| load.history.id).collect::<Vec<_>>()).await?;
    let earlier_reading = ask.counted_from_earlier_readings().await?;
    let closed = periods::touched_by(ask.db, arrival.feed, &dated).await?;
    let manual_upload = ask.manual_upload().await?;
    let mut seen_within = seen_keys::within_arrival(ask.db, &arrival.feed.feed, all).await?;
    let left_out = left_out.iter().rev().filter(|load| !moved.values().flatten().any(|id| *id == load.id));
    let left_out = left_out.filter_map(|load| Some((vendor_key(load.vendor.as_ref()?), load.as_other())));
    let left_out = Arc::new(left_out.collect::<HashMap<_, _>>());
    let with_correction = with_correction::Facts { shrinking: ask.shrinking_corrections(all).await?, left_out };

    for load in all.iter_mut().filter(|load| load.could_count()) {
        let slot_moved = slot_moved::Facts {
            moved: ask.others(moved.get(&load.slot.key)).await?,
            respelled: ask.others(respelled.get(&load.history.id)).await?,
        };
        load.supersedes = slot_moved.counted().chain(earlier_reading.iter().copied()).collect();
        let facts = FlagFacts {
            period_closed: period_closed::Facts {
                has_closed_rows: closed.iter().any(|(id, _)| *id == load.id),
                would_replace_closed_rows: ask.would_replace_closed_rows(load).await?,
            },
            slot_moved,
            suspect_replay: suspect_replay::Facts { same_rows: ask.same_rows_elsewhere(load).await? },
            key_seen: key_seen::Facts {
                in_other_arrival: seen_keys::in_other_arrivals(ask.db, arrival, load).await?,
                in_this_file: seen_within.remove(&load.id),
            },
            with_correction: with_correction.clone(),
            manual_upload: manual_upload.clone(),
            unusual_volume: unusual_volume::Facts { earlier: ask.earlier_volumes(load).await? },
            ..FlagFacts::default()
        };
        load.raise_flags(&arrival.feed.feed, whole, &facts);
    }
    Ok(())
}

struct FlagQueries<'a> {
    db: &'a mut PgConnection,
    arrival: &'a CurrentArrival<'a>,
    versions: Versions<'a>,
}

impl FlagQueries<'_> {
    async fn others(&mut self, ids: Option<&Vec<LoadId>>) -> Result<Vec<OtherLoad>> {
        let Some(ids) = ids else { return Ok(Vec::new()) };
        Ok(loads::find(&mut *self.db, Which::Ids(ids)).await?.iter().map(Load::as_other).collect())
    }

    async fn counted_from_earlier_readings(&mut self) -> Result<Vec<LoadId>> {
        if self.arrival.sent.reopening.is_none() {
            return Ok(Vec::new());
        }
        let counted = sqlx::query_scalar!(
            "SELECT id FROM loadgate.loads WHERE arrival_id = $1 AND loadgate.counts(status)",
            self.arrival.id.0
        );
        Ok(ids(counted.fetch_all(&mut *self.db).await?))
    }

    async fn would_replace_closed_rows(&mut self, load: &PlannedLoad<'_>) -> Result<bool> {
        let displaced: Vec<LoadId> =
            load.history.counted().map(|other| other.id).chain(load.supersedes.clone()).collect();
        if displaced.is_empty() {
            return Ok(false);
        }
        let displaced = loads::find(&mut *self.db, Which::Ids(&displaced)).await?;
        Ok(!periods::touched(self.db, self.arrival.feed, displaced.iter()).await?.is_empty())
    }

    async fn manual_upload(&mut self) -> Result<manual_upload::Facts> {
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

    async fn earlier_volumes(&mut self, load: &PlannedLoad<'_>) -> Result<Vec<Volume>> {
        let earlier = sqlx::query_as!(
            Volume,
            r#"SELECT row_count AS rows, totals AS "totals: Sql<Totals>" FROM loadgate.loads
               WHERE feed_id = $1 AND vendor_key = $2 AND business_date <= $3 AND ($3 - business_date) % 7 = 0
                 AND loadgate.counts(status) AND slot_id <> $4 AND id <> ALL ($5)
               ORDER BY business_date DESC, id DESC LIMIT $6"#,
            self.arrival.feed.id.0,
            vendor_key(&load.slot.vendor),
            load.slot.last_row_date,
            load.history.id.0,
            &numbers(&load.supersedes),
            unusual_volume::COMPARED_LOADS
        );
        Ok(earlier.fetch_all(&mut *self.db).await?)
    }

    /// The columns on which stored loads can be compared, but for those that name the slot.
    async fn comparable(&mut self, with_keys: bool, other_versions: &[i32]) -> Result<Vec<Column>> {
        let feed = &self.arrival.feed.feed;
        let others = self.versions.several(self.db, other_versions).await?;
        let mut columns = change::comparable_columns(feed, with_keys, &others);
        columns.retain(|column| !feed.delivery.slot.holds(column.role));
        Ok(columns)
    }

    async fn same_rows_elsewhere(&mut self, load: &PlannedLoad<'_>) -> Result<Option<OtherLoad>> {
        let (feed, tally) = (self.arrival.feed, &load.slot.tally);
        if !suspect_replay::applies(&load.candidate(&feed.feed)) {
            return Ok(None);
        }
        let alike = sqlx::query!(
            "SELECT id, feed_version FROM loadgate.loads
             WHERE feed_id = $1 AND row_count = $2 AND md5(totals::text) = md5($3::jsonb::text)
               AND loadgate.may_count(status) AND slot_id <> $4 AND id <> ALL ($5)
             ORDER BY status, id DESC",
            feed.id.0,
            tally.row_count() as i64,
            serde_json::json!(tally.totals),
            load.history.id.0,
            &numbers(&load.supersedes)
        );
        for other in alike.fetch_all(&mut *self.db).await? {
            let (columns, other) = (self.comparable(false, &[other.feed_version]).await?, vec![LoadId(other.id)]);
            if !rows::has_rows_beyond(self.db, &feed.feed, &[load.id], &other, &columns).await? {
                return Ok(self.others(Some(&other)).await?.pop());
            }
        }
        Ok(None)
    }

    async fn shrinking_corrections(&mut self, all: &[PlannedLoad<'_>]) -> Result<Vec<(LoadId, OtherLoad)>> {
        let (feed, mut shrinking) = (self.arrival.feed, Vec::new());
        for load in all.iter().filter(|_| all.len() > 1) {
            let Some((id, version)) = load.uncounted_rows(feed.version) else { continue };
            let (counted, mut versions): (Vec<_>, Vec<_>) =
                load.history.counted().map(|old| (old.id, old.feed_version)).unzip();
            versions.push(version);
            let all_keyed = load.history.counted().all(|old| old.content.key_fingerprint.is_some());
            let columns = self.comparable(all_keyed && load.slot.key_status == KeyStatus::Present, &versions).await?;
            // Two are enough to give every load one other than itself.
            if shrinking.len() < 2 && rows::has_rows_beyond(self.db, &feed.feed, &counted, &[id], &columns).await? {
                shrinking.push((load.id, OtherLoad { id, status: load.decision.status, name: load.slot.to_string() }));
            }
        }
        Ok(shrinking)
    }
}
