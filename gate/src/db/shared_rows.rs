//! What the stored rows of some loads have in common with those of others.

use std::collections::HashMap;

use chrono::NaiveDate;
use loadgate_core::decide::flags::adjusted::Entry;
use loadgate_core::review::diff::Row;
use loadgate_core::{Column, ColumnRole, Feed, LoadId, NO_CURRENCY, listed};
use rust_decimal::Decimal;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::feed_table::{compared_names, own_date, role_cell, selected_names, table};
use super::identifier;
use super::rows::identified;
use super::types::numbers;
use crate::db::types::ids;

/// Which of some loads' rows are meant.
#[derive(Clone, Copy)]
pub enum Lines<'a> {
    Without(&'a [i32]),
    Only(&'a [i32]),
}

impl Lines<'_> {
    pub const ALL: Self = Self::Without(&[]);
}

/// The rows of `others` that have the key of one of these rows of `loads`.
pub async fn sharing_keys(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    lines: Lines<'_>,
    others: &[LoadId],
) -> sqlx::Result<Vec<Row>> {
    let keys = listed(feed.keys().map(|column| identifier(&column.name)));
    if others.is_empty() || keys.is_empty() {
        return Ok(Vec::new());
    }
    let (test, lines) = match lines {
        Lines::Without(lines) => ("<> ALL", lines),
        Lines::Only(lines) => ("= ANY", lines),
    };
    let table = table(feed);
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {table}
         WHERE load_id = ANY ($2) AND ({keys}) IN (SELECT {keys} FROM {table} WHERE load_id = ANY ($1)
           AND source_line {test} ($3))",
        selected_names(&feed.columns)
    );
    let mut db = without_loops(db).await?;
    let rows =
        sqlx::query(AssertSqlSafe(statement)).persistent(false).bind(numbers(loads)).bind(numbers(others)).bind(lines);
    let rows = rows.try_map(|row: PgRow| identified(&row, &feed.columns)).fetch_all(&mut *db).await?;
    db.rollback().await?;
    Ok(rows)
}

/// Those of `loads` that have a row without the feed's key.
pub async fn keyless(db: &mut PgConnection, feed: &Feed, loads: &[LoadId]) -> sqlx::Result<Vec<LoadId>> {
    let keys = listed(feed.keys().map(|column| identifier(&column.name)));
    if loads.is_empty() || keys.is_empty() {
        return Ok(Vec::new());
    }
    let statement =
        format!("SELECT DISTINCT load_id FROM {} WHERE load_id = ANY ($1) AND num_nulls({keys}) > 0", table(feed));
    Ok(ids(sqlx::query_scalar(AssertSqlSafe(statement)).bind(numbers(loads)).fetch_all(db).await?))
}

/// The rows of these loads together, by their own date and their money. With `only`, just those parts and lines.
pub async fn entries(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    only: Option<&[(i16, i32)]>,
) -> sqlx::Result<Vec<Entry>> {
    let statement = format!(
        "SELECT {}, coalesce({}, '{NO_CURRENCY}'), coalesce({}, 0.0), count(*) FROM {} line
         WHERE load_id = ANY ($1) AND ($2 OR (_part, source_line) IN (SELECT *
           FROM unnest($3::smallint[], $4::integer[])))
         GROUP BY 1, 2, 3",
        own_date(feed),
        role_cell(feed, ColumnRole::Currency),
        role_cell(feed, ColumnRole::Amount),
        table(feed)
    );
    let (parts, lines): (Vec<i16>, Vec<i32>) = only.unwrap_or_default().iter().copied().unzip();
    let found =
        sqlx::query_as(AssertSqlSafe(statement)).bind(numbers(loads)).bind(only.is_none()).bind(parts).bind(lines);
    let entry = |(day, currency, amount, times): (NaiveDate, String, Decimal, i64)| Entry {
        day,
        currency,
        amount: amount.into(),
        times,
    };
    Ok(found.fetch_all(db).await?.into_iter().map(entry).collect())
}

/// How many rows, on these columns, a load of the first list shares with one of the second that is given the same day.
pub async fn shared_counts(
    db: &mut PgConnection,
    feed: &Feed,
    sides: [&[(LoadId, NaiveDate)]; 2],
    columns: &[Column],
) -> sqlx::Result<Vec<(i64, i64, i64)>> {
    let amount = feed.column_with(ColumnRole::Amount).map_or("0".to_owned(), |column| identifier(&column.name));
    let cells = compared_names(columns);
    let table = table(feed);
    // Few of a large load's rows have an amount of a small one, and only those are spelled out.
    let side = |loads: &str, days: &str| {
        format!(
            "SELECT load_id, _day, ROW({cells})::text AS cells, count(*)
             FROM {table} JOIN unnest({loads}::bigint[], {days}::date[]) AS _given (load_id, _day) USING (load_id)
             WHERE load_id = ANY ({loads}) AND {amount} IN (SELECT {amount} FROM {table} WHERE load_id = ANY ($1))
             GROUP BY 1, 2, 3"
        )
    };
    let statement = format!(
        "SELECT new.load_id, old.load_id, sum(least(old.count, new.count))::bigint
         FROM ({}) new JOIN ({}) old USING (_day, cells) GROUP BY 1, 2 ORDER BY 1, 2",
        side("$1", "$2"),
        side("$3", "$4")
    );
    let mut query = sqlx::query_as(AssertSqlSafe(statement)).persistent(false);
    for side in sides {
        let (loads, days): (Vec<i64>, Vec<NaiveDate>) = side.iter().map(|(load, day)| (load.0, *day)).unzip();
        query = query.bind(loads).bind(days);
    }
    let mut db = without_loops(db).await?;
    let counts = query.fetch_all(&mut *db).await?;
    db.rollback().await.map(|()| counts)
}

/// The planner knows nothing yet of a load that was just stored, and would loop over its rows for each of another's.
async fn without_loops(db: &mut PgConnection) -> sqlx::Result<sqlx::PgTransaction<'_>> {
    let mut db = db.begin().await?;
    sqlx::raw_sql("SET LOCAL enable_nestloop = off").execute(&mut *db).await?;
    Ok(db)
}

/// For each of `others` that has rows of a date that `load` has too: the first such date.
pub async fn shared_dates(
    db: &mut PgConnection,
    feed: &Feed,
    load: LoadId,
    others: &[LoadId],
) -> sqlx::Result<HashMap<i64, NaiveDate>> {
    let side = |loads: &str| {
        format!(
            "SELECT DISTINCT load_id, {} AS day FROM {} line
          WHERE load_id = {loads}",
            own_date(feed),
            table(feed)
        )
    };
    let statement = format!(
        "SELECT old.load_id, min(day) FROM ({}) new JOIN ({}) old USING (day) GROUP BY 1",
        side("$1"),
        side("ANY ($2)")
    );
    Ok(sqlx::query_as(AssertSqlSafe(statement))
        .bind(load.0)
        .bind(numbers(others))
        .fetch_all(db)
        .await?
        .into_iter()
        .collect())
}
