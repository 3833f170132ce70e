//! A vendor's usual volume, and days that came in pieces and have ended far from it.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::decide::flags::unusual_volume;
use loadgate_core::decide::flags::unusual_volume::{Day, Facts, Volume};
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::feed::SlotKind;
use loadgate_core::{Act, LoadId, SlotId, Subject, Totals, vendor_key};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::Result;
use crate::db::types::numbers;
use crate::feeds::Versioned;
use crate::operation::Change;

fn sum(rows: &[i64], totals: &[Totals]) -> Result<Volume> {
    Ok(Volume { rows: rows.iter().sum(), totals: Totals::sum(totals)? })
}

/// For each slot, with its vendor and date: on the same weekday, but for itself and the loads that are `leaving`.
pub(crate) async fn earlier(
    db: &mut PgConnection,
    feed: &Versioned,
    days: &[(SlotId, &str, NaiveDate)],
    leaving: &[LoadId],
) -> Result<HashMap<SlotId, Vec<Volume>>> {
    let (slots, vendors, dates): (Vec<_>, Vec<_>, Vec<_>) =
        days.iter().map(|(slot, vendor, date)| (slot.0, vendor_key(vendor), *date)).collect();
    let earlier = sqlx::query_file!(
        "sql/intake/earlier_volumes.sql",
        feed.id.0,
        &vendors,
        &dates,
        &slots,
        &numbers(leaving),
        unusual_volume::COMPARED_LOADS,
        feed.feed.delivery.overlap().is_some()
    );
    let mut volumes = HashMap::<_, Vec<_>>::new();
    for loads in earlier.fetch_all(db).await? {
        volumes.entry(SlotId(loads.slot)).or_default().push(sum(&loads.rows, &loads.totals)?);
    }
    Ok(volumes)
}

/// A day then has a load for each batch, and a batch is often in one currency alone.
pub(crate) fn is_batched(feed: &Versioned) -> bool {
    feed.feed.delivery.slot == SlotKind::Batch && feed.feed.delivery.overlap().is_none()
}

/// A vendor's batches of one day, in some currencies.
struct Batches {
    date: NaiveDate,
    loads: usize,
    volume: Volume,
    is_noted: bool,
}

/// On `date` if it has some, and then on the same weekday before it.
async fn batches(
    db: &mut PgConnection,
    feed: &Versioned,
    (vendor, date): (&str, NaiveDate),
    currencies: &[String],
    leaving: &[LoadId],
) -> Result<(Option<Batches>, Vec<Batches>)> {
    let compared = unusual_volume::COMPARED_LOADS;
    let days = sqlx::query_file!(
        "sql/intake/batch_volumes.sql",
        feed.id.0,
        vendor_key(vendor),
        date,
        currencies,
        &numbers(leaving),
        compared
    );
    let mut days = days
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|day| {
            let totals = day.totals.0.only(currencies);
            Batches {
                date: day.date,
                loads: day.loads as usize,
                volume: Volume { rows: day.rows, totals },
                is_noted: day.is_noted,
            }
        })
        .peekable();
    Ok((days.next_if(|day| day.date == date), days.take(compared as usize).collect()))
}

fn currencies(totals: &Totals) -> Vec<String> {
    totals.iter().map(|(currency, _)| currency.to_owned()).collect()
}

/// The last of a file's batches of a vendor, day and currency is judged, with all the others of those.
pub(crate) async fn of_batches(
    db: &mut PgConnection,
    feed: &Versioned,
    judged: &[&PlannedLoad<'_>],
    leaving: &[LoadId],
) -> Result<HashMap<LoadId, Facts>> {
    let mut leaving = leaving.to_vec();
    leaving.extend(judged.iter().flat_map(|load| load.history.counted().map(|old| old.id)));
    let alike = judged.iter().into_group_map_by(|load| {
        (vendor_key(&load.whole.vendor), load.whole.last_row_date, currencies(&load.whole.tally.totals))
    });
    let mut facts = HashMap::new();
    for ((vendor, date, currencies), own) in alike {
        let Some((last, others)) = own.split_last() else { continue };
        let (today, earlier) = batches(db, feed, (&vendor, date), &currencies, &leaving).await?;
        let usual_loads =
            earlier.iter().map(|day| day.loads).sorted().nth(earlier.len().saturating_sub(1) / 2).unwrap_or(0);
        let may_grow = own.len() + today.as_ref().map_or(0, |day| day.loads) < usual_loads;
        let is_noted = today.as_ref().is_some_and(|day| day.is_noted);
        let mut beside = today.map(|day| day.volume).unwrap_or_default();
        for other in others {
            beside = beside.plus(&Volume {
                rows: other.whole.tally.row_count() as i64,
                totals: other.whole.tally.totals.clone(),
            })?;
        }
        let earlier = earlier.into_iter().map(|day| day.volume).collect();
        facts.insert(last.id, Facts { earlier, day: Some(Day { beside, may_grow, is_noted }) });
    }
    Ok(facts)
}

/// Once the reading's loads are in the manifest.
pub(crate) async fn note_ended_days(change: &mut Change, feed: &Versioned, reading: i64) -> Result<()> {
    if !is_batched(feed) && feed.feed.delivery.overlap().is_none() {
        return Ok(());
    }
    for day in sqlx::query_file!("sql/intake/ended_days.sql", feed.id.0, reading, is_batched(feed))
        .fetch_all(change.db())
        .await?
    {
        let mut own = sum(&day.rows, &day.totals)?;
        let usual = if is_batched(feed) {
            let (today, earlier) =
                batches(change.db(), feed, (&day.vendor, day.date), &currencies(&own.totals), &[]).await?;
            own = today.map_or(own, |today| today.volume);
            earlier.into_iter().map(|day| day.volume).collect()
        } else {
            let usual = earlier(change.db(), feed, &[(SlotId(day.slot), &day.vendor, day.date)], &[]).await?;
            usual.into_values().next().unwrap_or_default()
        };
        let unusual = unusual_volume::unusual(&own, &usual, &day.date.format("%A").to_string());
        let Ok(Some(message)) = unusual else { continue };
        sqlx::query!("INSERT INTO loadgate.volume_notes VALUES ($1, $2)", day.last_load, message)
            .execute(change.db())
            .await?;
        let subject = Subject {
            vendor: Some(day.vendor),
            load_id: Some(LoadId(day.last_load)),
            ..Subject::feed(&feed.feed.name)
        };
        change.note(subject, Act::VolumeNoted { message });
    }
    Ok(())
}
