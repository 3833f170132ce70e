//! The facts for `KEY_SEEN`: which other loads have a new one's keys.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::decide::flags::OtherLoad;
use loadgate_core::decide::flags::key_seen::SharedKeys;
use loadgate_core::decide::planned_load::{PlannedLoad, sharing_key_digests};
use loadgate_core::{Column, ColumnRole, Feed, LoadId, listed, vendor_key};
use sqlx::{AssertSqlSafe, PgConnection};

use crate::Result;
use crate::db::feed_table::table;
use crate::db::shared_rows::Lines;
use crate::db::types::{ids, numbers};
use crate::db::{identifier, shared_rows};
use crate::erasure::known;
use crate::intake::current::CurrentArrival;
use crate::manifest::loads::Which;
use crate::manifest::{digests, loads};

pub(super) async fn in_other_arrivals(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    load: &PlannedLoad<'_>,
) -> Result<Option<SharedKeys>> {
    if load.digests.keys_with_amounts.is_empty() {
        return Ok(None);
    }
    let feed = &arrival.feed.feed;
    let nearby = sqlx::query_scalar!(
        r#"SELECT id AS "id!" FROM loadgate.loads
           WHERE feed_id = $1 AND reason <> 'ADJUSTMENT' AND vendor_key = $2
             AND business_date BETWEEN $3::date - $4::int AND $3::date + $4::int
             AND loadgate.may_count(status) AND slot_id <> $5 AND id <> ALL ($6) AND arrival_id <> $7"#,
        arrival.feed.id.0,
        vendor_key(&load.slot().vendor),
        load.slot().last_row_date,
        i32::from(feed.delivery.key_window_days),
        load.history.id.0,
        &numbers(&load.supersedes),
        arrival.id.0
    );
    let mut nearby = ids(nearby.fetch_all(&mut *db).await?);
    if !nearby.is_empty() {
        nearby = digests::suspects(db, feed, &load.digests.keys_with_amounts, nearby).await?;
    }
    let Some((other, count, example)) = most_shared(db, feed, load.id, &nearby).await? else { return Ok(None) };
    let other = loads::find(db, Which::Ids(&[LoadId(other)])).await?.pop();
    Ok(other.map(|other| SharedKeys { other: other.as_other(), count, example }))
}

pub(super) async fn within_arrival(
    db: &mut PgConnection,
    feed: &Feed,
    all: &[PlannedLoad<'_>],
) -> Result<HashMap<LoadId, SharedKeys>> {
    let mut shared = HashMap::new();
    for (load, earlier) in sharing_key_digests(feed, all) {
        if let Some((other, count, example)) = most_shared(db, feed, load, &Vec::from_iter(earlier)).await?
            && let Some(other) = all.iter().find(|planned| planned.id.0 == other)
        {
            let other = OtherLoad { id: other.id, status: other.decision.status, name: other.slot().to_string() };
            shared.insert(load, SharedKeys { other, count, example });
        }
    }
    Ok(shared)
}

/// The one of `others` that has most of its keys with the same amount and currency: its id, how many, and one of them.
async fn most_shared(
    db: &mut PgConnection,
    feed: &Feed,
    load: LoadId,
    others: &[LoadId],
) -> Result<Option<(i64, i64, String)>> {
    if others.is_empty() {
        return Ok(None);
    }
    let is_matched =
        |column: &&Column| matches!(column.role, Some(ColumnRole::Key | ColumnRole::Amount | ColumnRole::Currency));
    let statement = format!(
        "SELECT old.load_id AS other, count(*), min(concat_ws(', ', {})) AS example
         FROM {table} new JOIN {table} old USING ({})
             WHERE new.load_id = $1 AND old.load_id = ANY ($2) GROUP BY old.load_id ORDER BY 2 DESC, 1 LIMIT 1",
        listed(feed.keys().map(|column| identifier(&column.name))),
        listed(feed.columns.iter().filter(is_matched).map(|column| identifier(&column.name))),
        table = table(feed)
    );
    Ok(sqlx::query_as(AssertSqlSafe(statement)).bind(load.0).bind(numbers(others)).fetch_optional(db).await?)
}

/// Where rows are known by their keys: which other loads, counted or not, have the key of a row that each of these has stored.
pub(crate) async fn note_sharers(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    all: &mut [PlannedLoad<'_>],
) -> Result<()> {
    let feed = &arrival.feed.feed;
    let window = arrival.feed.feed.delivery.key_window_days;
    for place in 0..all.len() {
        let load = &all[place];
        if load.key_sharers.is_some() || load.digests.keys.is_empty() {
            continue;
        }
        let vendor = vendor_key(&load.whole.vendor);
        let date = load.whole.last_row_date;
        let nearby = sqlx::query_scalar!(
            "SELECT id FROM loadgate.loads WHERE feed_id = $1 AND reason <> 'ADJUSTMENT' AND vendor_key = $2
               AND loadgate.stores_rows(status)
               AND NOT loadgate.is_overtaken(status, review_id, superseded_by)
               AND (business_date BETWEEN $3::date - $4::int AND $3::date + $4::int OR slot_id = $5)",
            arrival.feed.id.0,
            vendor,
            date,
            i32::from(window),
            load.history.id.0
        );
        let mut nearby = ids(nearby.fetch_all(&mut *db).await?);
        let (digested, matched) = digests::matching(db, &digests::bare_rule(feed), &load.digests.keys, &nearby).await?;
        nearby.retain(|other| matched.contains(other) || !digested.contains(other));
        // Of two slots in one file, the later waits.
        let is_near = |other: &&PlannedLoad<'_>| {
            vendor_key(&other.whole.vendor) == vendor
                && (date - other.whole.last_row_date).num_days().abs() <= window.into()
        };
        let has_a_digest = |other: &&PlannedLoad<'_>| {
            other.digests.keys.iter().any(|digest| load.digests.keys.binary_search(digest).is_ok())
        };
        nearby.extend(all[..place].iter().filter(is_near).filter(has_a_digest).map(|other| other.id));
        let sharers = shared_rows::sharing_keys(db, feed, &[load.id], Lines::ALL, &nearby).await?;
        // Of rows that have been erased, only the digests are left to go by.
        let erased = if matched.is_empty() { Vec::new() } else { known::without_rows(&mut *db, &matched).await?.0 };
        all[place].key_sharers =
            Some(sharers.into_iter().map(|row| LoadId(row.id.0)).chain(erased).sorted().dedup().collect());
    }
    Ok(())
}
