//! The facts for `OVERLAPS`: other statements that have entries of the same days.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::decide::flags::overlaps::{Shared, Statement};
use loadgate_core::decide::flags::{OtherLoad, overlaps};
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::{ArrivalId, Balances, LoadId, SlotId, Totals, limits, vendor_key};
use sqlx::PgConnection;

use super::flag_queries::FlagQueries;
use crate::Result;
use crate::db::shared_rows;
use crate::db::types::Sql;
use crate::feeds::Versioned;

pub(super) async fn overlapping(
    ask: &mut FlagQueries<'_>,
    all: &[PlannedLoad<'_>],
) -> Result<HashMap<LoadId, (OtherLoad, Shared)>> {
    let arrival = ask.arrival;
    let mut found = HashMap::new();
    if !overlaps::applies(&arrival.feed.feed) {
        return Ok(found);
    }
    let new: Vec<&PlannedLoad<'_>> = all.iter().filter(|load| load.could_count()).collect();
    let vendors: Vec<String> = new.iter().map(|load| vendor_key(&load.whole.vendor)).unique().collect();
    let first = new.iter().map(|load| load.whole.first_row_date).min();
    let last = new.iter().map(|load| load.whole.last_row_date).max();
    let stored = nearby(ask.db, arrival.feed, &vendors, [first, last], Some(arrival.id)).await?;
    let columns = ask.comparable(false, &stored.iter().map(|old| old.feed_version).unique().collect_vec()).await?;
    let stored = stored.into_iter().map(|old| (old.vendor_key, old.statement));
    let statement_of = |load: &PlannedLoad<'_>| Statement {
        id: load.id,
        slot: load.history.id,
        date: load.whole.last_row_date,
        row_dates: load.whole.row_dates.iter().copied().filter(|_| load.whole.tally.row_count() > 0).collect(),
        balances: load.whole.balances.clone(),
    };
    let planned = new.iter().map(|load| (vendor_key(&load.whole.vendor), statement_of(load)));
    let by_vendor = stored.chain(planned).into_group_map();
    for load in &new {
        let own = statement_of(load);
        let neighbours = &by_vendor[&vendor_key(&load.whole.vendor)];
        // Of two in one file, the later is held.
        let is_rival = |other: &&Statement| {
            other.id < own.id && own.may_share_a_date(other) && !load.supersedes.contains(&other.id)
        };
        let rivals: Vec<&Statement> = neighbours.iter().filter(is_rival).collect();
        if rivals.is_empty() {
            continue;
        }
        let ids: Vec<LoadId> = rivals.iter().map(|other| other.id).collect();
        let dated = shared_rows::shared_dates(ask.db, &arrival.feed.feed, own.id, &ids).await?;
        let beside = ids.iter().map(|other| (*other, own.date)).collect_vec();
        let alike =
            shared_rows::shared_counts(ask.db, &arrival.feed.feed, [&[(own.id, own.date)], &beside], &columns).await?;
        let overlap = rivals.iter().find_map(|other| {
            let date = *dated.get(&other.id.0)?;
            let has_rows = alike.iter().any(|(_, id, _)| *id == other.id.0);
            (has_rows || !own.can_stand_beside(other, neighbours)).then_some((other.id, Shared { date, has_rows }))
        });
        let Some((id, shared)) = overlap else { continue };
        let other = match new.iter().find(|other| other.id == id) {
            Some(other) => Some(OtherLoad { id, status: other.decision.status, name: other.whole.to_string() }),
            None => ask.last_of(&[id]).await?,
        };
        found.extend(other.map(|other| (own.id, (other, shared))));
    }
    Ok(found)
}

pub(crate) struct Nearby {
    pub vendor_key: String,
    pub feed_version: i32,
    pub counts: bool,
    pub statement: Statement,
}

/// Counted and pending statements that may have entries from the `first` day to the `last`, or join those that do.
pub(crate) async fn nearby(
    db: &mut PgConnection,
    feed: &Versioned,
    vendors: &[String],
    [first, last]: [Option<NaiveDate>; 2],
    except: Option<ArrivalId>,
) -> Result<Vec<Nearby>> {
    let except = except.map_or(0, i64::from);
    let found = sqlx::query_file!(
        "sql/intake/statements_nearby.sql",
        feed.id.0,
        vendors,
        first,
        last,
        limits::STATEMENT_DAYS,
        except
    );
    let found = found.map(|load| Nearby {
        vendor_key: load.vendor_key,
        feed_version: load.feed_version,
        counts: load.counts,
        statement: Statement {
            id: LoadId(load.id),
            slot: SlotId(load.slot_id),
            date: load.date,
            row_dates: load.row_dates.into_iter().collect(),
            balances: Balances::of(load.opening.0, load.closing.0),
        },
    });
    Ok(found.fetch_all(db).await?)
}
