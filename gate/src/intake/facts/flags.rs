//! Fetches the facts that flags judge. The new loads' rows are stored by now, and their feed is locked.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use loadgate_core::decide::flags;
use loadgate_core::decide::flags::{
    FlagFacts, adjusted, doubtful, key_seen, period_closed, repeated_rows, slot_moved, suspect_replay, with_correction,
};
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::table::ArrivalFacts;
use loadgate_core::read::Doubt;
use loadgate_core::{Load, LoadId, vendor_key};
use sqlx::PgConnection;

use super::flag_queries::FlagQueries;
use super::gaps::Gaps;
use super::replays::Replays;
use super::{adjustments, moves, new_vendors, seen_keys, statements};
use crate::Result;
use crate::close::periods;
use crate::feeds::Versions;
use crate::intake::current::CurrentArrival;

pub(crate) async fn raise(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    whole: &ArrivalFacts,
    all: &mut [PlannedLoad<'_>],
    passed_over: &Gaps,
    doubts: &[Doubt],
) -> Result<()> {
    let could_count = all.iter().filter(|load| load.could_count());
    let dated: Vec<_> = could_count.map(|load| (load.id, load.slot().last_row_date)).collect();
    if dated.is_empty() {
        return Ok(());
    }
    let mut ask = FlagQueries { db, arrival, versions: Versions::of(arrival.feed) };
    let moved = moves::moved_loads(ask.db, &mut ask.versions).await?;
    let respelled = moves::respelled_loads(ask.db, &all.iter().map(|load| load.history.id).collect::<Vec<_>>()).await?;
    let earlier_reading = ask.counted_from_earlier_readings().await?;
    let closed = periods::touched_by(ask.db, arrival.feed, &dated).await?;
    let replays = Replays::of(&mut ask, all).await?;
    let manual_upload = ask.manual_upload().await?;
    let mut overlapping = statements::overlapping(&mut ask, all).await?;
    let mut seen_within = seen_keys::within_arrival(ask.db, &arrival.feed.feed, all).await?;
    let dropped = &passed_over.beyond;
    let stored: Vec<LoadId> = all.iter().flat_map(|load| load.history.counted().map(|old| old.id)).collect();
    let is_news = |load: &&Load| {
        load.left_out_by.is_none() && load.confirmation.is_none() && !moved.values().flatten().any(|id| *id == load.id)
    };
    let passed_over = passed_over.awaited.iter().chain(passed_over.within.iter().rev()).filter(is_news);
    let passed_over = passed_over.filter_map(|load| Some((vendor_key(load.vendor.as_ref()?), load.as_other())));
    let passed_over = Arc::new(passed_over.collect::<HashMap<_, _>>());
    let with_correction =
        with_correction::Facts { shrinking: ask.shrinking_corrections(all).await?, passed_over, moved_from: None };

    let overlaps = arrival.feed.feed.delivery.overlap().is_some();
    let doubled = repeated_rows::doubled(
        &all.iter().map(|load| load.distinct_twice_over().filter(|_| overlaps)).collect::<Vec<_>>(),
    );
    let latest_dates =
        all.iter().map(|load| (vendor_key(&load.whole.vendor), load.whole.last_row_date)).into_grouping_map().max();
    let mut moved_slots = HashMap::new();
    for load in all.iter_mut().filter(|load| load.could_count()) {
        let slot_moved = slot_moved::Facts {
            moved: ask.others(moved.get(&load.slot().key)).await?,
            respelled: ask.others(respelled.get(&load.history.id)).await?,
        };
        load.supersedes = slot_moved.counted().chain(earlier_reading.iter().copied()).collect();
        moved_slots.insert(load.id, slot_moved);
    }
    let lookalikes = new_vendors::lookalikes(&mut ask, all).await?;
    let mut volumes = ask.volumes(all, &latest_dates).await?;
    let mut adjustments = adjustments::repeated_by(ask.db, arrival.feed, all).await?;
    for (load, doubles_what_counts) in all.iter_mut().zip(doubled).filter(|(load, _)| load.could_count()) {
        let slot_moved = moved_slots.remove(&load.id).unwrap_or_default();
        let facts = FlagFacts {
            period_closed: period_closed::Facts {
                has_closed_rows: closed.iter().any(|(id, _)| *id == load.id),
                would_replace_closed_rows: ask.would_replace_closed_rows(load).await?,
            },
            slot_moved,
            overlaps: flags::overlaps::Facts { other: overlapping.remove(&load.id) },
            suspect_replay: suspect_replay::Facts {
                same_rows: ask.same_rows_elsewhere(load, replays.twin_of(load)).await?,
                under_other_vendor: ask
                    .others(lookalikes.get(&load.id).map(|other| vec![*other]).as_ref())
                    .await?
                    .pop(),
                same_instant: ask.same_instant(load).await?,
            },
            key_seen: key_seen::Facts {
                in_other_arrival: seen_keys::in_other_arrivals(ask.db, arrival, load).await?,
                in_this_file: seen_within.remove(&load.id),
            },
            adjusted: adjusted::Facts { other: adjustments.remove(&load.id) },
            doubtful: doubtful::Facts {
                doubts: doubts.iter().filter(|doubt| load.is_concerned_by(doubt)).cloned().collect(),
            },
            with_correction: with_correction::Facts {
                moved_from: ask.moved_from(load, dropped, &stored).await?,
                ..with_correction.clone()
            },
            manual_upload: manual_upload.clone(),
            unusual_volume: volumes.remove(&load.id).unwrap_or_default(),
            repeated_rows: repeated_rows::Facts { doubles_what_counts },
        };
        load.raise_flags(&arrival.feed.feed, whole, &facts);
    }
    Ok(())
}
