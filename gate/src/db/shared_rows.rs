//! What the stored rows of some loads have in common with those of others.

use std::collections::HashMap;

use chrono::NaiveDate;
use loadgate_core::review::diff::Row;
use loadgate_core::{Column, ColumnRole, Feed, LoadId, listed};
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::feed_table::{own_date, stored_names, table};
use super::identifier;
use super::rows::identified;
use super::types::numbers;

/// The rows of `others` that have the key of a row of `loads`, but for the lines that those are `without`.
pub async fn sharing_keys(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    without: &[i32],
    others: &[LoadId],
) -> sqlx::Result<Vec<Row>> {
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let keys = listed(feed.keys().map(|column| identifier(&column.name)));
    let table = table(feed);
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {table}
         WHERE load_id = ANY ($2) AND ({keys}) IN (SELECT {keys} FROM {table} WHERE load_id = ANY ($1) AND source_line \
         <> ALL ($3))",
        stored_names(&feed.columns)
    );
    let mut db = without_loops(db).await?;
    let rows = sqlx::query(AssertSqlSafe(statement))
        .persistent(false)
        .bind(numbers(loads))
        .bind(numbers(others))
        .bind(without);
    let rows = rows.try_map(|row: PgRow| identified(&row, &feed.columns)).fetch_all(&mut *db).await?;
    db.rollback().await?;
    Ok(rows)
}

/// How many rows, on these columns, a load of the first list shares with one of the second that is given the same day.
pub async fn shared_counts(
    db: &mut PgConnection,
    feed: &Feed,
    sides: [&[(LoadId, NaiveDate)]; 2],
    columns: &[Column],
) -> sqlx::Result<Vec<(i64, i64, i64)>> {
    let amount = feed.column_with(ColumnRole::Amount).map_or("0".to_owned(), |column| identifier(&column.name));
    let cells = stored_names(columns);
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
        format!("SELECT DISTINCT load_id, {} AS day FROM {} line WHERE load_id = {loads}", own_date(feed), table(feed))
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
