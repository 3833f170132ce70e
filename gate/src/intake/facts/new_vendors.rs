//! For `SUSPECT_REPLAY`: a vendor that is new to its feed may be an old one under another name.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use loadgate_core::decide::flags::suspect_replay;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::{LoadId, vendor_key};

use super::flag_queries::FlagQueries;
use crate::Result;
use crate::db::shared_rows;

/// For a load of such a vendor: another vendor's of that day, where one of the two has all the rows of the other.
pub(super) async fn lookalikes(ask: &mut FlagQueries<'_>, all: &[PlannedLoad<'_>]) -> Result<HashMap<LoadId, LoadId>> {
    let arrival = ask.arrival;
    let feed = ask.arrival.feed;
    let vendor_of = |load: &PlannedLoad<'_>| vendor_key(&load.slot().vendor);
    let mut own = all.iter().filter(|load| load.could_count() && load.history.stored.is_empty()).collect_vec();
    if own.is_empty() || !suspect_replay::is_on(&feed.feed) {
        return Ok(HashMap::new());
    }
    let vendors = own.iter().map(|load| vendor_of(load)).unique().collect_vec();
    let new = sqlx::query_file_scalar!("sql/intake/new_vendors.sql", feed.id.0, &vendors);
    let new = HashSet::<String>::from_iter(new.fetch_all(&mut *ask.db).await?);
    own.retain(|load| new.contains(&vendor_of(load)));
    if own.is_empty() {
        return Ok(HashMap::new());
    }
    let dates = own.iter().map(|load| load.slot().last_row_date).unique().collect_vec();
    let others = sqlx::query_file!("sql/intake/other_vendors_loads.sql", feed.id.0, &dates, arrival.id.0);
    let others = others.fetch_all(&mut *ask.db).await?;
    if others.is_empty() {
        return Ok(HashMap::new());
    }
    let columns = ask.comparable(false, &others.iter().map(|other| other.feed_version).unique().collect_vec()).await?;
    let own_days = own.iter().map(|load| (load.id, load.slot().last_row_date)).collect_vec();
    let other_days = others.iter().map(|other| (LoadId(other.id), other.date)).collect_vec();
    let shared = shared_rows::shared_counts(ask.db, &feed.feed, [&own_days, &other_days], &columns).await?;

    let own: HashMap<_, _> = own.into_iter().map(|load| (load.id.0, load)).collect();
    let others: HashMap<_, _> = others.into_iter().map(|other| (other.id, other)).collect();
    let whole = shared.into_iter().rev().filter_map(|(load, other, count)| {
        let load = own[&load];
        let other = &others[&other];
        let is_another = other.vendor_key != vendor_of(load) && !load.supersedes.contains(&LoadId(other.id));
        (is_another && count == other.row_count.min(load.slot().tally.row_count() as i64))
            .then_some((load.id, LoadId(other.id)))
    });
    Ok(whole.collect())
}
