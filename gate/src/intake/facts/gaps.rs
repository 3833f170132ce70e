//! Counted days that a resent split file passes over.
//!
//! A slot without rows makes no load, so nothing else would show that the vendor has emptied it.

use std::collections::HashSet;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::feed::Pattern;
use loadgate_core::read::SlotSummary;
use loadgate_core::{Act, Load, Subject, vendor_key};
use sqlx::PgConnection;

use crate::Result;
use crate::db::types::ids;
use crate::intake::current::CurrentArrival;
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::operation::Change;

/// Counted loads of this file's vendors, in slots that an earlier file filled along with one of its own.
#[derive(Default)]
pub(crate) struct Gaps {
    /// Between its first date and its last.
    pub within: Vec<Load>,
    /// Most often a window has moved on.
    pub beyond: Vec<Load>,
    /// Within its dates, and not counted yet.
    pub awaited: Vec<Load>,
}

pub(crate) async fn of(db: &mut PgConnection, arrival: &CurrentArrival<'_>, slots: &[SlotSummary]) -> Result<Gaps> {
    if slots.len() < 2 || arrival.feed.feed.delivery.pattern == Pattern::Increments {
        return Ok(Gaps::default());
    }
    let (keys, vendors, dates): (Vec<&str>, Vec<String>, Vec<NaiveDate>) =
        slots.iter().map(|slot| (slot.key.as_str(), vendor_key(&slot.vendor), slot.last_row_date)).multiunzip();
    let passed_over =
        sqlx::query_file!("sql/intake/gaps.sql", arrival.feed.id.0, &keys as _, &vendors, &dates, arrival.id.0);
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

/// Their days are in doubt from now on.
pub(crate) async fn note(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    reading: i64,
    passed_over: &[Load],
) -> Result<()> {
    for load in passed_over {
        sqlx::query!("INSERT INTO loadgate.gaps VALUES ($1, $2, $3)", load.id.0, arrival.id.0, reading)
            .execute(change.db())
            .await?;
        change.note(Subject { review_id: None, ..load.subject() }, Act::GapNoted { left_out_by: arrival.id });
    }
    Ok(())
}
