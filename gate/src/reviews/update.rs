//! Which counted rows give way to a file's, wherever they stand, and the loads that carry the others on.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};
use itertools::Itertools;
use loadgate_core::decide::fingerprint::RowHasher;
use loadgate_core::decide::slot::vendor_key;
use loadgate_core::feed::{Pattern, change};
use loadgate_core::review::Review;
use loadgate_core::review::diff::{Row, RowId};
use loadgate_core::review::update::{Carry, Update};
use loadgate_core::{Column, Feed, Load, LoadId, ReviewKind, Value};
use sqlx::PgConnection;

use crate::db::rows;
use crate::db::shared_rows::{self, Lines};
use crate::db::types::ids;
use crate::feeds::{Versioned, Versions};
use crate::manifest::loads::{self, Which};
use crate::{Error, Result, feeds};

/// When a review is looked at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seen {
    /// At that moment, or else now.
    Open(Option<DateTime<Utc>>),
    Decided,
}

/// For the loads of a file that overlaps others. It puts `against` in order and, while the review is open, adds the
/// loads of other slots that have its keys.
pub(super) async fn of(
    db: &mut PgConnection,
    new: &[Load],
    without: &[i32],
    against: &mut Vec<Load>,
    seen: Seen,
) -> Result<Option<Update>> {
    let Some(first) = new.first().filter(|load| load.pattern.is_some()) else { return Ok(None) };
    let feed = feeds::by_name(&mut *db, &first.feed, Some(first.feed_version)).await?;
    let is_growing = first.pattern == Some(Pattern::Growing);
    let is_in_its_slots = |old: &&Load| new.iter().any(|load| load.slot_id == old.slot_id);
    // A growing file replaces all that counts in its own slots.
    let replaced = against.iter().filter(|old| is_growing && is_in_its_slots(old)).map(|old| old.id).collect_vec();
    let mut dropped = Vec::new();
    for load in new.iter().filter(|_| feed.feed.knows_rows_by_key()) {
        let mut candidates = match seen {
            Seen::Open(moment) => counted_nearby(db, &feed.feed, load.id, moment).await?,
            Seen::Decided => against.iter().filter(|old| is_same_vendor(old, load)).map(|old| old.id).collect(),
        };
        candidates.retain(|id| !replaced.contains(id));
        dropped
            .extend(shared_rows::sharing_keys(db, &feed.feed, &[load.id], Lines::Without(without), &candidates).await?);
    }
    if is_growing && dropped.is_empty() {
        return Ok(None);
    }

    let gave_way = |old: &Load| seen != Seen::Decided || new.iter().any(|load| old.superseded_by == Some(load.id));
    let older = against
        .iter()
        .filter(|old| !is_growing && old.feed_version != feed.version && is_in_its_slots(old) && gave_way(old));
    let keyless = shared_rows::keyless(db, &feed.feed, &older.map(|old| old.id).collect_vec()).await?;
    if !keyless.is_empty() {
        let old = against.iter().filter(|old| keyless.contains(&old.id)).collect_vec();
        let twins = keyless_twins(db, &feed, new, without, &old, &dropped).await?;
        dropped.extend(twins);
    }

    let dropped = dropped.into_iter().map(|row| (row.id, row)).collect::<BTreeMap<_, _>>();
    let dropped = dropped.values().into_group_map_by(|row| LoadId(row.id.0));
    let elsewhere = dropped.keys().copied().filter(|id| against.iter().all(|old| old.id != *id)).collect_vec();
    against.extend(loads::find(db, Which::Ids(&elsewhere)).await?);
    let carry = |old: &Load| Carry::without(&feed.feed, old, dropped[&old.id].iter().copied());
    let carries = against.iter().filter(|old| dropped.contains_key(&old.id)).map(carry).try_collect()?;
    Ok(Some(Update::of(new, against, carries, !keyless.is_empty())))
}

/// The rows of `old` that have no key, and that `new` has with one which is not among those `updated`.
async fn keyless_twins(
    db: &mut PgConnection,
    feed: &Versioned,
    new: &[Load],
    without: &[i32],
    old: &[&Load],
    updated: &[Row],
) -> Result<Vec<Row>> {
    let versions = Versions::of(feed).several(db, &old.iter().map(|load| load.feed_version).collect_vec()).await?;
    let feed = &feed.feed;
    let shared = change::comparable_columns(feed, false, &versions);
    let mut content = RowHasher::over(&feed.columns, |column| shared.iter().any(|other| other.name == column.name));
    let mut keys = RowHasher::over(&feed.columns, Column::is_key);
    let updated: HashSet<_> = updated.iter().map(|row| keys.hash(&row.values)).collect();
    let mut unmatched = HashMap::<_, usize>::new();
    let count = |(.., line): RowId, values: &[Value<'_>]| {
        if !without.contains(&line) && !updated.contains(&keys.hash(values)) {
            *unmatched.entry(content.hash(values)).or_default() += 1;
        }
        Ok::<_, Error>(())
    };
    rows::for_each_of(db, feed, &new.iter().map(|load| load.id).collect_vec(), &feed.columns, count).await?;

    let mut twins = Vec::new();
    let gather = |id: RowId, values: &[Value<'_>]| {
        let lacks_key =
            feed.columns.iter().zip(values).any(|(column, value)| column.is_key() && matches!(value, Value::Null));
        if lacks_key && unmatched.contains_key(&content.hash(values)) {
            twins.push(Row { id, values: values.iter().cloned().map(Value::into_owned).collect() });
        }
        Ok::<_, Error>(())
    };
    rows::for_each_of(db, feed, &old.iter().map(|load| load.id).collect_vec(), &feed.columns, gather).await?;
    twins.sort_by_key(|row| row.id);
    twins.retain(|row| {
        unmatched.get_mut(&content.hash(&row.values)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    });
    Ok(twins)
}

fn is_same_vendor(one: &Load, other: &Load) -> bool {
    one.vendor.as_deref().map(vendor_key) == other.vendor.as_deref().map(vendor_key)
}

/// The counted loads in which one of this load's keys would be known.
pub(crate) async fn counted_nearby(
    db: &mut PgConnection,
    feed: &Feed,
    load: LoadId,
    moment: Option<DateTime<Utc>>,
) -> Result<Vec<LoadId>> {
    let window = i32::from(feed.delivery.key_window_days);
    Ok(ids(sqlx::query_file_scalar!("sql/reviews/counted_nearby.sql", load.0, window, moment).fetch_all(db).await?))
}

/// Whether two of a review's own loads have one key.
pub(super) async fn repeats_a_key(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let Some(first) =
        review.loads.first().filter(|load| load.pattern.is_some() && review.kind == ReviewKind::Correction)
    else {
        return Ok(false);
    };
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
        let earlier = earlier.map(|other| other.id).collect_vec();
        let shared = shared_rows::sharing_keys(db, &feed, &[load.id], Lines::Without(lines), &earlier).await?;
        if shared.iter().any(|row| !lines.contains(&row.id.2)) {
            return Ok(true);
        }
    }
    Ok(false)
}
