//! Fetches a tie's payouts.

use std::collections::HashMap;

use chrono::NaiveDate;
use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::assure::tie::Payout;
use loadgate_core::feed::tie::{PayoutUnit, Tie, column_of};
use loadgate_core::{Column, ColumnRole, LoadId, NO_CURRENCY, SlotId};
use rust_decimal::Decimal;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::Result;
use crate::db::feed_table::{own_date, table};
use crate::db::identifier;
use crate::erasure::known;
use crate::feeds::Versioned;

/// Its load, date, currency, amount, what names it, and the cells that are tested.
type Line = (i64, NaiveDate, String, Decimal, Option<String>, Vec<String>);

pub(super) async fn of(db: &mut PgConnection, own: &Versioned, tie: &Tie) -> Result<Vec<Payout>> {
    match tie.each {
        PayoutUnit::Slot => of_slots(db, own).await,
        PayoutUnit::Row => of_rows(db, own, tie).await,
        unit if own.feed.has_loads_of_several_days() => Ok(Payout::pooled(unit, of_rows(db, own, tie).await?)?),
        unit => Ok(Payout::pooled(unit, of_slots(db, own).await?)?),
    }
}

async fn of_slots(db: &mut PgConnection, own: &Versioned) -> Result<Vec<Payout>> {
    let payouts = sqlx::query_file!("sql/open/ties/payouts.sql", own.id.0).map(|found| Payout {
        slot_id: SlotId(found.slot_id),
        load_id: LoadId(found.load_id),
        vendor: found.vendor,
        date: found.date,
        batch: found.batch,
        currency: found.currency,
        amount: found.amount.into(),
    });
    Ok(payouts.fetch_all(db).await?)
}

/// The rows that are payouts, or else each load's sum for each of its rows' own dates.
async fn of_rows(db: &mut PgConnection, own: &Versioned, tie: &Tie) -> Result<Vec<Payout>> {
    let counted = sqlx::query!(
        r#"SELECT id, slot_id AS "slot_id!", vendor AS "vendor!" FROM loadgate.loads
           WHERE feed_id = $1 AND loadgate.counts(status) AND reason <> 'ADJUSTMENT'"#,
        own.id.0
    );
    let loads: HashMap<_, _> = counted.fetch_all(&mut *db).await?.into_iter().map(|load| (load.id, load)).collect();
    let feed = &own.feed;
    let erased = known::for_ties(db, own.id).await?;
    let read = |cell: String| erased.get(&cell).cloned().unwrap_or(cell);
    let cell = |column: Option<&Column>| column.map_or("NULL".to_owned(), |column| identifier(&column.name));
    let amount = cell(feed.column_with(ColumnRole::Amount));
    let (figures, grouping) = if tie.each == PayoutUnit::Row {
        let name = cell(feed.column_with(ColumnRole::Batch).or(feed.keys().exactly_one().ok()));
        let tested =
            tie.payout_tests().map(|test| format!("coalesce({}::text, '')", cell(column_of(feed, &test.from))));
        (format!("{amount}, {name}::text, ARRAY[{}]", { tested }.join(", ")), "")
    } else {
        (format!("sum({amount}), NULL::text, '{{}}'::text[]"), "GROUP BY 1, 2, 3")
    };
    let statement = format!(
        "SELECT load_id, {}, coalesce({}, '{NO_CURRENCY}'), {figures} FROM {} line
         WHERE load_id = ANY ($1) {grouping}",
        own_date(feed),
        cell(feed.column_with(ColumnRole::Currency)),
        table(feed)
    );
    let query = sqlx::query_as::<_, Line>(AssertSqlSafe(statement)).persistent(false);
    let mut lines = query.bind(loads.keys().copied().collect_vec()).fetch(db);
    let mut payouts = Vec::new();
    while let Some((load, date, currency, amount, batch, cells)) = lines.try_next().await? {
        if tie.payout_tests().zip(cells).all(|(test, cell)| test.matches(&read(cell))) {
            let load = &loads[&load];
            let (slot_id, load_id, vendor) = (SlotId(load.slot_id), LoadId(load.id), load.vendor.clone());
            payouts.push(Payout {
                slot_id,
                load_id,
                vendor,
                date,
                batch: batch.map(read),
                currency,
                amount: amount.into(),
            });
        }
    }
    Ok(payouts)
}
