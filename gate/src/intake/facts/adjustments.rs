//! The facts for `ADJUSTED`: money that both a file and an adjustment may hold, whichever came first.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::decide::flags::adjusted::{self, Sign};
use loadgate_core::decide::flags::{Flag, OtherLoad};
use loadgate_core::decide::planned_load::{PlannedLoad, Stored};
use loadgate_core::decide::slot::vendor_key;
use loadgate_core::feed::Pattern;
use loadgate_core::read::SlotSummary;
use loadgate_core::{Feed, Load, LoadId, Totals};
use sqlx::PgConnection;

use crate::Result;
use crate::db::shared_rows::{self, Lines};
use crate::db::types::ids;
use crate::feeds::Versioned;
use crate::manifest::loads::{self, Which};

/// For each of a file's loads that could count: an adjustment that it may repeat.
pub(super) async fn repeated_by(
    db: &mut PgConnection,
    feed: &Versioned,
    all: &[PlannedLoad<'_>],
) -> Result<HashMap<LoadId, (OtherLoad, Sign)>> {
    let new = all.iter().filter(|load| load.could_count()).collect_vec();
    let window = feed.feed.delivery.key_window_days;
    let nearby = sqlx::query_file!(
        "sql/intake/adjustments_nearby.sql",
        feed.id.0,
        &new.iter().map(|load| vendor_key(&load.whole.vendor)).unique().collect_vec(),
        new.iter().map(|load| load.whole.first_row_date).min(),
        new.iter().map(|load| load.whole.last_row_date).max(),
        i32::from(window)
    );
    let has_a_file: HashMap<LoadId, bool> =
        nearby.map(|typed| (LoadId(typed.id), typed.has_a_file)).fetch_all(&mut *db).await?.into_iter().collect();
    let mut found = HashMap::new();
    if has_a_file.is_empty() {
        return Ok(found);
    }
    let adjustments = loads::find(&mut *db, Which::Ids(&has_a_file.keys().copied().collect_vec())).await?;
    for load in new {
        let is_near = |typed: &&Load| {
            let Some(day) = typed.business_date else { return false };
            let distance = (load.whole.first_row_date - day).max(day - load.whole.last_row_date).num_days();
            typed.vendor.as_deref().map(vendor_key) == Some(vendor_key(&load.whole.vendor)) && distance <= window.into()
        };
        for typed in adjustments.iter().filter(is_near) {
            if let Some(sign) = sign(db, &feed.feed, load, typed, has_a_file[&typed.id]).await? {
                found.insert(load.id, (typed.as_other(), sign));
                break;
            }
        }
    }
    Ok(found)
}

async fn sign(
    db: &mut PgConnection,
    feed: &Feed,
    load: &PlannedLoad<'_>,
    typed: &Load,
    has_a_file: bool,
) -> Result<Option<Sign>> {
    if !shared_rows::sharing_keys(db, feed, &[typed.id], Lines::ALL, &[load.id]).await?.is_empty() {
        return Ok(Some(Sign::Key));
    }
    let rows = load.slot();
    if rows.tally.row_count() == 0
        || typed.business_date.is_none_or(|day| day != rows.last_row_date && !rows.row_dates.contains(&day))
    {
        return Ok(None);
    }
    let replaces = load.stored == Stored::All && feed.delivery.pattern != Pattern::Increments;
    let replaced = load.history.counted().filter(|_| replaces).map(|old| old.id).collect_vec();
    let new = shared_rows::entries(db, feed, &[load.id], None).await?;
    let brought = adjusted::net_of(new, shared_rows::entries(db, feed, &replaced, None).await?);
    let entries = shared_rows::entries(db, feed, &[typed.id], None).await?;
    // The money may come in several files.
    let since = load.history.counted().filter(|old| !replaces && old.id > typed.id).map(|old| &old.totals);
    let is_complete = Totals::sum(since.chain([&rows.tally.totals]))? == typed.totals;
    Ok(adjusted::equal_money(&entries, &brought)
        .or_else(|| is_complete.then(|| Sign::Money(typed.totals.grouped())))
        .or((!has_a_file).then_some(Sign::FirstFile)))
}

/// For a new adjustment, whose rows are stored: a counted or pending load that it may repeat.
pub(crate) async fn note(
    db: &mut PgConnection,
    feed: &Versioned,
    id: LoadId,
    rows: &SlotSummary,
) -> Result<Option<Flag>> {
    let nearby = sqlx::query_scalar!(
        "SELECT id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = $2 AND loadgate.may_count(status)
         AND business_date BETWEEN $3::date - $4::integer AND $3::date + $4::integer",
        feed.id.0,
        vendor_key(&rows.vendor),
        rows.last_row_date,
        i32::from(feed.feed.delivery.key_window_days)
    );
    let nearby = ids(nearby.fetch_all(&mut *db).await?);
    let sharing = shared_rows::sharing_keys(db, &feed.feed, &[id], Lines::ALL, &nearby).await?;
    let nearby = loads::find(&mut *db, Which::Ids(&nearby)).await?;
    let typed = shared_rows::entries(db, &feed.feed, &[id], None).await?;
    let may_have_its_day =
        |other: &&Load| feed.feed.has_loads_of_several_days() || other.business_date == Some(rows.last_row_date);
    for other in nearby.iter().filter(may_have_its_day) {
        if let Some(sign) =
            adjusted::equal_money(&typed, &shared_rows::entries(db, &feed.feed, &[other.id], None).await?)
        {
            return Ok(Some(adjusted::note(&other.as_other(), &sign)));
        }
    }
    let keyed = nearby.iter().find(|other| sharing.iter().any(|row| row.id.0 == other.id.0));
    Ok(keyed.map(|other| adjusted::note(&other.as_other(), &Sign::Key)))
}
