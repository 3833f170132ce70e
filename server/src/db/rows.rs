//! Stored rows, read back as the values that were hashed.

use loadgate_core::ColumnRole;
use loadgate_core::review::diff::Line;
use std::borrow::Cow;
use std::collections::HashMap;

use chrono::NaiveDate;
use futures_util::stream::BoxStream;
use futures_util::{Stream, TryStreamExt};
use loadgate_core::decide::fingerprint::{RowHasher, fingerprint};
use loadgate_core::review::diff::{Row, RowId};
use loadgate_core::{Column, ColumnType, Digest, Feed, LoadId, Value, listed};
use rust_decimal::Decimal;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgExecutor, Row as _};

use super::feed_table::own_date;
use super::feed_table::{stored, stored_names, table};
use super::identifier;
use crate::db::types::numbers;

#[derive(Clone, Debug)]
pub struct StoredRow {
    pub line: i32,
    pub values: Vec<Value<'static>>,
}

/// A load's rows in the file's order; with no `limit`, all from `offset` on.
pub fn in_order<'e>(
    db: impl PgExecutor<'e> + 'e,
    feed: &'e Feed,
    load: LoadId,
    offset: i64,
    limit: Option<i64>,
) -> impl Stream<Item = sqlx::Result<StoredRow>> + Send + 'e {
    let statement = format!(
        "SELECT source_line, {} FROM {} WHERE load_id = $1 ORDER BY _part, source_line OFFSET $2 LIMIT $3",
        stored_names(&feed.columns),
        table(feed)
    );
    let rows = sqlx::query(AssertSqlSafe(statement)).bind(load.0).bind(offset).bind(limit);
    rows.try_map(|row: PgRow| Ok(StoredRow { line: row.try_get(0)?, values: decode(&row, 1, &feed.columns)? }))
        .fetch(db)
}

/// In no order.
pub async fn for_each<E: From<sqlx::Error>>(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    columns: &[Column],
    mut visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {} WHERE load_id = ANY ($1)",
        stored_names(columns),
        table(feed)
    );
    let mut rows = sqlx::query(AssertSqlSafe(statement)).bind(numbers(loads)).fetch(db);
    while let Some(row) = rows.try_next().await? {
        visit(identified(&row, columns)?)?;
    }
    Ok(())
}

pub async fn by_id(db: &mut PgConnection, feed: &Feed, ids: &[RowId], columns: &[Column]) -> sqlx::Result<Vec<Line>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let (loads, parts, lines): (Vec<i64>, Vec<i16>, Vec<i32>) = ids.iter().copied().collect();
    let mut distinct_loads = loads.clone();
    distinct_loads.dedup();
    let mut db = without_loops(db).await?;
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {} WHERE load_id = ANY ($1)
           AND ((load_id, _part, source_line) IN (SELECT * FROM unnest($2::bigint[], $3::smallint[], $4::integer[])))",
        stored_names(columns),
        table(feed)
    );
    let rows = sqlx::query(AssertSqlSafe(statement))
        .persistent(false)
        .bind(distinct_loads)
        .bind(loads)
        .bind(parts)
        .bind(lines);
    let line = |row: PgRow| identified(&row, columns).map(|row| Line::of(columns, row.id, &row.values));
    let rows = rows.try_map(line).fetch_all(&mut *db).await?;
    db.rollback().await?;
    Ok(rows)
}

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
    let (keys, table) = (listed(feed.keys().map(|column| identifier(&column.name))), table(feed));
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

pub async fn on_lines(db: &mut PgConnection, feed: &Feed, loads: &[LoadId], lines: &[i32]) -> sqlx::Result<Vec<Row>> {
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {} WHERE load_id = ANY ($1) AND source_line = ANY ($2) ORDER BY \
         1, 2, 3",
        stored_names(&feed.columns),
        table(feed)
    );
    sqlx::query(AssertSqlSafe(statement))
        .bind(numbers(loads))
        .bind(lines)
        .try_map(|row: PgRow| identified(&row, &feed.columns))
        .fetch_all(db)
        .await
}

/// Copies a load's rows to another, but for the parts and lines that are `dropped`.
pub async fn carry(
    db: &mut PgConnection,
    feed: &Feed,
    source: LoadId,
    to: LoadId,
    dropped: &[(i16, i32)],
) -> sqlx::Result<()> {
    let (names, table) = (stored_names(&feed.columns), table(feed));
    let statement = format!(
        "INSERT INTO {table} (load_id, _part, source_line, {names}) SELECT $2, _part, source_line, {names}
         FROM {table} WHERE load_id = $1
           AND (_part, source_line) NOT IN (SELECT * FROM unnest($3::smallint[], $4::integer[]))"
    );
    let (parts, lines): (Vec<i16>, Vec<i32>) = dropped.iter().copied().unzip();
    sqlx::query(AssertSqlSafe(statement)).bind(source.0).bind(to.0).bind(parts).bind(lines).execute(db).await.map(drop)
}

/// The parts and lines that a load stores, in order.
pub async fn lines(db: &mut PgConnection, feed: &Feed, load: LoadId) -> sqlx::Result<Vec<(i16, i32)>> {
    let statement = format!("SELECT _part, source_line FROM {} WHERE load_id = $1 ORDER BY 1, 2", table(feed));
    sqlx::query_as(AssertSqlSafe(statement)).bind(load.0).fetch_all(db).await
}

/// A row of `load_id`, `_part`, `source_line` and `stored_names(columns)`.
pub fn identified(row: &PgRow, columns: &[Column]) -> sqlx::Result<Row> {
    Ok(Row { id: (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?), values: decode(row, 3, columns)? })
}

/// Part, line and cells.
pub type TextRow = (i16, i32, Vec<Option<String>>);

/// A load's rows as Postgres itself prints them: decoding could round, or fail on, what was tampered with.
/// The feed's own columns come in canonical form, then `others`.
pub fn as_text<'e>(
    db: &'e mut PgConnection,
    feed: &Feed,
    others: &[&String],
    load: LoadId,
) -> BoxStream<'e, sqlx::Result<TextRow>> {
    let own = feed.columns.iter().map(|column| match &stored(column)[..] {
        [(at, _), (utc, _)] => format!(
            r#"replace(to_char({at}, 'YYYY-MM-DD"T"HH24:MI:SS.US'), '.000000', '')
               || CASE {utc} WHEN true THEN 'Z' WHEN false THEN '' END"#
        ),
        _ => format!("{}::text", identifier(&column.name)),
    });
    let cells = listed(own.chain(others.iter().map(|name| format!("{}::text", identifier(name)))));
    let statement = format!("SELECT _part, source_line, ARRAY[{cells}] FROM {} WHERE load_id = $1", table(feed));
    sqlx::query_as(AssertSqlSafe(statement)).bind(load.0).fetch(db)
}

/// The fingerprint of these loads' rows taken together, over these columns only.
pub async fn fingerprint_of(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<Digest> {
    let (mut hasher, mut hashes) = (RowHasher::over(columns, |_| true), Vec::new());
    let visit = |row: Row| {
        hashes.push(hasher.hash(&row.values));
        Ok::<_, sqlx::Error>(())
    };
    for_each(db, feed, loads, columns, visit).await?;
    Ok(fingerprint(&mut hashes))
}

/// Whether `these` loads hold a row, on these columns, more often than `those` do.
pub async fn has_rows_beyond(
    db: &mut PgConnection,
    feed: &Feed,
    these: &[LoadId],
    those: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<bool> {
    let side =
        |loads: &str| format!("SELECT {} FROM {} WHERE load_id = ANY ({loads})", stored_names(columns), table(feed));
    let statement = format!("SELECT EXISTS ({} EXCEPT ALL {})", side("$1"), side("$2"));
    sqlx::query_scalar(AssertSqlSafe(statement)).bind(numbers(these)).bind(numbers(those)).fetch_one(db).await
}

/// How many rows, on these columns, a load of the first list shares with one of the second that is given the same day.
pub async fn shared_counts(
    db: &mut PgConnection,
    feed: &Feed,
    sides: [&[(LoadId, NaiveDate)]; 2],
    columns: &[Column],
) -> sqlx::Result<Vec<(i64, i64, i64)>> {
    let amount = feed.column_with(ColumnRole::Amount).map_or("0".to_owned(), |column| identifier(&column.name));
    let (cells, table) = (stored_names(columns), table(feed));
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

/// Reads `stored_names(columns)`, starting at field `first`.
fn decode(row: &PgRow, first: usize, columns: &[Column]) -> sqlx::Result<Vec<Value<'static>>> {
    let mut fields = first..;
    let mut next = || fields.next().unwrap_or(usize::MAX);
    let mut value = |column: &Column| {
        let value = match column.kind {
            ColumnType::Text => row.try_get::<Option<String>, _>(next())?.map(|text| Value::Text(Cow::Owned(text))),
            ColumnType::Decimal => {
                row.try_get::<Option<Decimal>, _>(next())?.map(|number| Value::Decimal(number.into()))
            }
            ColumnType::Integer => row.try_get::<Option<_>, _>(next())?.map(Value::Integer),
            ColumnType::Date => row.try_get::<Option<_>, _>(next())?.map(Value::Date),
            ColumnType::Timestamp => {
                let (at, utc): (Option<_>, Option<_>) = (row.try_get(next())?, row.try_get(next())?);
                at.zip(utc).map(|(at, utc)| Value::Timestamp { at, utc })
            }
        };
        Ok(value.unwrap_or(Value::Null))
    };
    columns.iter().map(&mut value).collect()
}
