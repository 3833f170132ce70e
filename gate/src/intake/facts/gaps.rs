//! Counted days that a later file covers and lacks.
//!
//! A slot without rows makes no load, so nothing else would show that the vendor has emptied it.

use std::collections::HashSet;

use chrono::{Datelike, Days, NaiveDate};
use itertools::Itertools;
use loadgate_core::feed::{Cover, Pattern, SlotKind};
use loadgate_core::read::SlotSummary;
use loadgate_core::{Act, Load, Subject, vendor_key};
use sqlx::PgConnection;

use crate::Result;
use crate::db::types::ids;
use crate::intake::current::CurrentArrival;
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::operation::Change;

/// Counted loads in slots that this file lacks.
#[derive(Default)]
pub(crate) struct Gaps {
    /// On the days that it covers.
    pub within: Vec<Load>,
    /// Most often a window has moved on.
    pub beyond: Vec<Load>,
    /// Within its dates, and not counted yet.
    pub awaited: Vec<Load>,
}

pub(crate) async fn of(db: &mut PgConnection, arrival: &CurrentArrival<'_>, slots: &[SlotSummary]) -> Result<Gaps> {
    let (first, last) = covered(db, arrival, slots).await?.unzip();
    if (slots.len() < 2 && first.is_none()) || arrival.feed.feed.delivery.pattern == Pattern::Increments {
        return Ok(Gaps::default());
    }
    let (keys, vendors, dates): (Vec<&str>, Vec<String>, Vec<NaiveDate>) =
        slots.iter().map(|slot| (slot.key.as_str(), vendor_key(&slot.vendor), slot.last_row_date)).multiunzip();
    let passed_over = sqlx::query_file!(
        "sql/intake/gaps.sql",
        arrival.feed.id.0,
        &keys as _,
        &vendors,
        &dates,
        arrival.id.0,
        first,
        last
    );
    let found = passed_over.fetch_all(&mut *db).await?;
    let awaited =
        sqlx::query_file_scalar!("sql/intake/awaited_gaps.sql", arrival.feed.id.0, &keys as _, &vendors, &dates);
    let awaited = ids(awaited.fetch_all(&mut *db).await?);
    if found.is_empty() && awaited.is_empty() {
        return Ok(Gaps::default());
    }
    let awaited = loads::find(&mut *db, Which::Ids(&awaited)).await?;
    let within: HashSet<i64> = found.iter().filter(|load| load.is_within).map(|load| load.id).collect();
    let loads = loads::find(db, Which::Ids(&ids(found.iter().map(|load| load.id).collect()))).await?;
    let (within, beyond) = loads.into_iter().partition(|load| within.contains(&load.id.0));
    Ok(Gaps { within, beyond, awaited })
}

/// The first and last day for which a growing file speaks. A file of batches speaks only for its own.
async fn covered(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    slots: &[SlotSummary],
) -> Result<Option<(NaiveDate, NaiveDate)>> {
    let delivery = &arrival.feed.feed.delivery;
    if delivery.pattern != Pattern::Growing || delivery.slot == SlotKind::Batch {
        return Ok(None);
    }
    let today = sqlx::query_scalar!(r#"SELECT loadgate.today_in($1, NULL) AS "today!""#, arrival.feed.id.0)
        .fetch_one(db)
        .await?;
    let dates = slots.iter().map(|slot| slot.last_row_date).filter(|date| *date <= today).minmax().into_option();
    Ok(dates
        .map(|(first, last)| (first - Days::new(delivery.covers.map_or(0, |Cover::Month| first.day0().into())), last)))
}

/// Once its loads are in the manifest: the days that it covers, and those of them that are in doubt from now on.
pub(crate) async fn note(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    reading: i64,
    passed_over: &[Load],
) -> Result<()> {
    if arrival.feed.feed.delivery.pattern == Pattern::Growing {
        sqlx::query!("INSERT INTO loadgate.spans SELECT * FROM loadgate.loads_spans WHERE reading_id = $1", reading)
            .execute(change.db())
            .await?;
    }
    for load in passed_over {
        sqlx::query!("INSERT INTO loadgate.gaps VALUES ($1, $2, $3)", load.id.0, arrival.id.0, reading)
            .execute(change.db())
            .await?;
        change.note(Subject { review_id: None, ..load.subject() }, Act::GapNoted { left_out_by: arrival.id });
    }
    Ok(())
}
