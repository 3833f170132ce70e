//! A quarantine ends by itself once a later file counts, and has each row that could be read of it.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::audit::{Act, Subject};
use loadgate_core::feed::{ColumnRole, Pattern, SlotKind};
use loadgate_core::read::salvage::{Counted, DayRows, Salvage};
use loadgate_core::{ArrivalId, LoadId, NO_CURRENCY, vendor_key};
use rust_decimal::Decimal;
use serde_json::json;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::Result;
use crate::db::feed_table::{own_date, role_cell, table};

use crate::feeds::Versioned;
use crate::operation::Change;

/// If all of a refused file's rows count already, it puts in doubt only the day that it was sent for.
pub(crate) async fn narrow(
    db: &mut PgConnection,
    feed: &Versioned,
    salvage: &mut Salvage,
    sent_for: Option<NaiveDate>,
) -> Result<()> {
    let Some(last) = salvage.dates().into_iter().max().filter(|_| salvage.is_whole) else { return Ok(()) };
    if salvage.days.values().any(|rows| rows.is_damaged || rows.blind_rows > 0) {
        return Ok(());
    }
    let counted = counted_rows(db, feed, salvage.dates()).await?;
    let counts_already = |((vendor, day), rows): (&(String, NaiveDate), &DayRows)| {
        rows.counts_already(&of(&counted, key_of(vendor).as_deref(), *day), holds_whole_days(feed))
    };
    if salvage.days.iter().all(counts_already) {
        let vendors = std::mem::take(&mut salvage.days).into_keys().map(|(vendor, _)| vendor);
        salvage.days.extend(vendors.map(|vendor| ((vendor, sent_for.unwrap_or(last)), DayRows::default())));
    }
    Ok(())
}

/// Where no day can be read, a later file for the day that it was sent for will settle it.
pub(crate) fn fall_back(salvage: &mut Salvage, vendor: &str, sent_for: Option<NaiveDate>) {
    if salvage.days.is_empty() {
        salvage.days.extend(sent_for.map(|day| ((vendor.to_owned(), day), DayRows::unread())));
    }
}

pub(crate) async fn note_rows(db: &mut PgConnection, feed: &Versioned, load: LoadId, salvage: &Salvage) -> Result<()> {
    let day = |((vendor, day), rows): (&(String, NaiveDate), &DayRows)| {
        let (currencies, amounts): (Vec<_>, Vec<_>) = rows.amounts.iter().cloned().unzip();
        json!({"vendor_key": key_of(vendor), "day": day, "currencies": currencies, "amounts": amounts,
               "blind_rows": rows.blind_rows, "is_damaged": rows.is_damaged, "totals": rows.totals})
    };
    let days = json!(salvage.days.iter().map(day).collect_vec());
    sqlx::query_file!("sql/open/quarantines/insert_rows.sql", load.0, feed.id.0, days).execute(db).await?;
    Ok(())
}

/// After files have come, or come to count, for these days. Returns the arrivals that are settled by that.
pub(crate) async fn settle(change: &mut Change, feed: &Versioned, days: Vec<NaiveDate>) -> Result<Vec<ArrivalId>> {
    let Some((first, last)) = days.into_iter().minmax().into_option() else { return Ok(Vec::new()) };
    // Nearly always there is none, and the longer query takes a millisecond to plan.
    let any = sqlx::query!(
        "SELECT day FROM loadgate.quarantined_rows WHERE feed_id = $1 AND day BETWEEN $2 AND $3 LIMIT 1",
        feed.id.0,
        first,
        last
    );
    if any.fetch_optional(change.db()).await?.is_none() {
        return Ok(Vec::new());
    }
    let found =
        sqlx::query_file!("sql/open/quarantines/unsettled.sql", feed.id.0, first, last).fetch_all(change.db()).await?;
    let files = found.chunk_by(|one, next| one.load_id == next.load_id);
    let files = files.filter(|days| days.iter().all(|day| day.later_arrival.is_some())).collect_vec();
    let days = files.iter().copied().flatten().map(|day| day.day).collect();
    let counted = counted_rows(change.db(), feed, days).await?;
    let mut settled = Vec::new();
    for days in files {
        let is_settled = days.iter().all(|day| {
            let amounts =
                day.currencies.iter().cloned().zip(day.amounts.iter().map(|amount| (*amount).into())).collect_vec();
            let rows =
                DayRows { amounts, blind_rows: day.blind_rows, is_damaged: day.is_damaged, ..DayRows::default() };
            let counted = of(&counted, day.vendor_key.as_deref(), day.day);
            // A retry of what counted before shows nothing of a correction that was refused.
            match (day.has_new_rows, day.has_new_bytes) {
                (Some(true), _) => rows.is_within(&counted),
                (_, Some(true)) if rows.is_damaged => rows.is_within(&counted),
                _ => rows.counts_already(&counted, holds_whole_days(feed) && !rows.amounts.is_empty()),
            }
        });
        let Some(by) = days.iter().filter_map(|day| day.later_arrival).max().filter(|_| is_settled) else { continue };
        let load = LoadId(days[0].load_id);
        let arrival = ArrivalId(days[0].arrival_id);
        sqlx::query!("INSERT INTO loadgate.settlements VALUES ($1, $2)", load.0, by).execute(change.db()).await?;
        let subject = Subject { load_id: Some(load), arrival_id: Some(arrival), ..Subject::feed(&feed.feed.name) };
        change.note(subject, Act::QuarantineSettled { settled_by: ArrivalId(by) });
        settled.push(arrival);
    }
    Ok(settled)
}

fn holds_whole_days(feed: &Versioned) -> bool {
    feed.feed.delivery.pattern != Pattern::Increments && feed.feed.delivery.slot != SlotKind::Batch
}

fn key_of(vendor: &str) -> Option<String> {
    (!vendor.is_empty()).then(|| vendor_key(vendor))
}

type ByDay = HashMap<NaiveDate, HashMap<String, Counted>>;

/// No vendor stands for all.
fn of(counted: &ByDay, vendor: Option<&str>, day: NaiveDate) -> Counted {
    let vendors = counted.get(&day).into_iter().flatten().filter(|(own, _)| vendor.is_none_or(|key| key == *own));
    vendors.flat_map(|(_, rows)| rows).map(|(row, times)| (row.clone(), *times)).into_grouping_map().sum()
}

/// Those of files, by their own dates and their vendors.
async fn counted_rows(db: &mut PgConnection, feed: &Versioned, days: Vec<NaiveDate>) -> Result<ByDay> {
    let days = days.into_iter().sorted().dedup().collect_vec();
    let mut counted = ByDay::new();
    let (Some(first), Some(last)) = (days.first(), days.last()) else { return Ok(counted) };

    let statement = format!(
        "SELECT {date}, load.vendor_key, coalesce({}, '{NO_CURRENCY}'), {}, count(*)
         FROM {} line JOIN loadgate.loads load ON load.id = line.load_id
         WHERE line.load_id = ANY (array(SELECT id FROM loadgate.sent_loads WHERE feed_id = $1
           AND loadgate.counts(status)
                                           AND loadgate.last_day_of(business_date, row_dates) >= $3 AND first_row_date \
         <= $4))
           AND {date} = ANY ($2) GROUP BY 1, 2, 3, 4",
        role_cell(&feed.feed, ColumnRole::Currency),
        role_cell(&feed.feed, ColumnRole::Amount),
        table(&feed.feed),
        date = own_date(&feed.feed)
    );
    let rows = sqlx::query_as(AssertSqlSafe(statement)).bind(feed.id.0).bind(&days).bind(first).bind(last);
    let rows: Vec<(NaiveDate, String, String, Decimal, i64)> = rows.fetch_all(db).await?;
    for (day, vendor, currency, amount, times) in rows {
        counted.entry(day).or_default().entry(vendor).or_default().insert((currency, amount.into()), times);
    }
    Ok(counted)
}
