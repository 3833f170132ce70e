//! Approval as an update: which counted rows give way to a file's, and the loads that carry the others on.

use std::collections::BTreeMap;

use itertools::Itertools;
use loadgate_core::feed::Pattern;
use loadgate_core::review::diff::Row;
use loadgate_core::review::update::{Carry, Update, totals_of};
use loadgate_core::{Feed, Load, LoadId, Review, Totals, vendor_key};
use sqlx::PgConnection;

use crate::db::shared_rows;
use crate::db::types::ids;
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::{Result, feeds};

/// For the loads of a file of increments. It puts `against` in order and, if the review `is_open`, adds the loads of
/// other slots that have its keys.
pub(super) async fn of(
    db: &mut PgConnection,
    new: &[Load],
    without: &[i32],
    against: &mut Vec<Load>,
    is_open: bool,
) -> Result<Option<Update>> {
    let Some(first) = new.first().filter(|load| load.pattern == Some(Pattern::Increments)) else { return Ok(None) };
    let feed = feeds::by_name(&mut *db, &first.feed, Some(first.feed_version)).await?.feed;
    let mut dropped: BTreeMap<LoadId, BTreeMap<(i16, i32), Row>> = BTreeMap::new();
    for load in new {
        let candidates = match is_open {
            true => counted_nearby(db, &feed, load.id).await?,
            false => against.iter().filter(|old| is_same_vendor(old, load)).map(|old| old.id).collect(),
        };
        for row in shared_rows::sharing_keys(db, &feed, &[load.id], without, &candidates).await? {
            dropped.entry(LoadId(row.id.0)).or_default().insert((row.id.1, row.id.2), row);
        }
    }
    let elsewhere: Vec<LoadId> = dropped.keys().copied().filter(|id| against.iter().all(|old| old.id != *id)).collect();
    against.extend(loads::find(db, Which::Ids(&elsewhere)).await?);
    let carry = |old: &Load| Carry::without(&feed, old, dropped[&old.id].values());
    let carries = against.iter().filter(|old| dropped.contains_key(&old.id)).map(carry).try_collect()?;
    Ok(Some(Update::of(new, against, carries)))
}

fn is_same_vendor(one: &Load, other: &Load) -> bool {
    one.vendor.as_deref().map(vendor_key) == other.vendor.as_deref().map(vendor_key)
}

async fn counted_nearby(db: &mut PgConnection, feed: &Feed, load: LoadId) -> Result<Vec<LoadId>> {
    let nearby =
        sqlx::query_file_scalar!("sql/reviews/counted_nearby.sql", load.0, i32::from(feed.delivery.key_window_days));
    Ok(ids(nearby.fetch_all(db).await?))
}

/// What of each of `others` would give way if `updates` were approved one after the other. Both are of one vendor.
pub(crate) async fn giving_way(
    db: &mut PgConnection,
    feed: &Feed,
    updates: &[LoadId],
    others: &[LoadId],
) -> Result<BTreeMap<LoadId, Totals>> {
    let mut found = shared_rows::sharing_keys(db, feed, updates, &[], others).await?;
    for (place, update) in updates.iter().enumerate().rev().skip(1) {
        found.extend(shared_rows::sharing_keys(db, feed, &updates[place + 1..], &[], &[*update]).await?);
    }
    found
        .iter()
        .into_group_map_by(|row| LoadId(row.id.0))
        .into_iter()
        .map(|(load, rows)| Ok((load, totals_of(feed, rows)?)))
        .collect()
}

/// Whether two of a review's own loads have one key.
pub(super) async fn repeats_a_key(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let Some(first) = review.loads.first().filter(|_| review.update.is_some()) else { return Ok(false) };
    let feed = feeds::by_name(&mut *db, &review.feed, Some(first.feed_version)).await?.feed;
    let lines = &review.terms.without_lines;
    for (place, load) in review.loads.iter().enumerate() {
        let is_near = |other: &&Load| {
            other
                .business_date
                .zip(load.business_date)
                .is_some_and(|(one, other)| (one - other).num_days().abs() <= feed.delivery.key_window_days.into())
        };
        let earlier = review.loads[..place].iter().filter(|other| is_same_vendor(other, load)).filter(is_near);
        if !shared_rows::sharing_keys(db, &feed, &[load.id], lines, &earlier.map(|other| other.id).collect::<Vec<_>>())
            .await?
            .iter()
            .all(|row| lines.contains(&row.id.2))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
