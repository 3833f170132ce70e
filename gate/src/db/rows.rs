//! Stored rows, read back as the values that were hashed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use futures_util::stream::BoxStream;
use futures_util::{Stream, TryStreamExt};
use itertools::Itertools;
use loadgate_core::decide::fingerprint::{RowHash, RowHasher, fingerprint};
use loadgate_core::review::diff::{Row, RowId};
use loadgate_core::{Column, ColumnType, Digest, Feed, LoadId, Value, listed};
use rust_decimal::Decimal;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor, Row as _};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use super::feed_table::{canonical_text, compared_names, selected_names, table};
use super::identifier;
use super::types::numbers;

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
        selected_names(&feed.columns),
        table(feed)
    );
    let rows = sqlx::query(AssertSqlSafe(statement)).bind(load.0).bind(offset).bind(limit);
    rows.try_map(|row: PgRow| Ok(StoredRow { line: row.try_get(0)?, values: owned(decode(&row, 1, &feed.columns)?) }))
        .fetch(db)
}

/// In no order.
pub async fn for_each_of<E: From<sqlx::Error>>(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    columns: &[Column],
    visit: impl FnMut(RowId, &[Value<'_>]) -> Result<(), E>,
) -> Result<(), E> {
    for_each_among(db, feed, Among { loads: numbers(loads), lines: None }, columns, visit).await
}

/// Some rows, and perhaps others of their loads.
pub struct Among {
    loads: Vec<i64>,
    lines: Option<Vec<i32>>,
}

impl Among {
    pub fn rows(ids: &[RowId]) -> Self {
        const MOST_LINES: usize = 200_000;
        let lines = (ids.len() <= MOST_LINES).then(|| ids.iter().map(|(_, _, line)| *line).collect());
        Self { loads: ids.iter().map(|(load, ..)| *load).dedup().collect(), lines }
    }
}

pub async fn for_each_among<E: From<sqlx::Error>>(
    db: &mut PgConnection,
    feed: &Feed,
    Among { loads, lines }: Among,
    columns: &[Column],
    mut visit: impl FnMut(RowId, &[Value<'_>]) -> Result<(), E>,
) -> Result<(), E> {
    if loads.is_empty() {
        return Ok(());
    }
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {} WHERE load_id = ANY ($1){}",
        selected_names(columns),
        table(feed),
        if lines.is_some() { " AND source_line = ANY ($2)" } else { "" }
    );
    // Only a plan that knows the lines looks them up by hash.
    let query = sqlx::query(AssertSqlSafe(statement)).bind(loads);
    let query = match lines {
        Some(lines) => query.persistent(false).bind(lines),
        None => query,
    };
    let reading = async {
        let mut rows = query.fetch(db);
        while let Some(row) = rows.try_next().await? {
            visit(id_of(&row)?, &decode(&row, 3, columns)?)?;
        }
        Ok(())
    };
    // sqlx would enter the request's span several times for each row.
    reading.with_subscriber(NoSubscriber::new()).await
}

pub async fn on_lines(db: &mut PgConnection, feed: &Feed, loads: &[LoadId], lines: &[i32]) -> sqlx::Result<Vec<Row>> {
    let statement = format!(
        "SELECT load_id, _part, source_line, {} FROM {} WHERE load_id = ANY ($1) AND source_line = ANY ($2) ORDER BY \
         1, 2, 3",
        selected_names(&feed.columns),
        table(feed)
    );
    sqlx::query(AssertSqlSafe(statement))
        .bind(numbers(loads))
        .bind(lines)
        .try_map(|row: PgRow| identified(&row, &feed.columns))
        .fetch_all(db)
        .await
}

/// The parts and lines that a load stores, in order.
pub async fn lines(db: &mut PgConnection, feed: &Feed, load: LoadId) -> sqlx::Result<Vec<(i16, i32)>> {
    let statement = format!("SELECT _part, source_line FROM {} WHERE load_id = $1 ORDER BY 1, 2", table(feed));
    sqlx::query_as(AssertSqlSafe(statement)).bind(load.0).fetch_all(db).await
}

/// A row of `load_id`, `_part`, `source_line` and `selected_names(columns)`.
pub fn identified(row: &PgRow, columns: &[Column]) -> sqlx::Result<Row> {
    Ok(Row { id: id_of(row)?, values: owned(decode(row, 3, columns)?) })
}

fn id_of(row: &PgRow) -> sqlx::Result<RowId> {
    Ok((row.try_get_unchecked(0)?, row.try_get_unchecked(1)?, row.try_get_unchecked(2)?))
}

fn owned(values: Vec<Value<'_>>) -> Vec<Value<'static>> {
    values.into_iter().map(Value::into_owned).collect()
}

/// Load, part, line and cells.
pub type TextRow = (i64, i16, i32, Vec<Option<String>>);

/// Their rows as Postgres itself prints them: decoding could round, or fail on, what was tampered with.
/// The feed's own columns come in canonical form, then `others`.
pub fn as_text<'e>(
    db: &'e mut PgConnection,
    feed: &Feed,
    others: &[&String],
    loads: &[LoadId],
) -> BoxStream<'e, sqlx::Result<TextRow>> {
    let own = feed.columns.iter().map(canonical_text);
    let cells = listed(own.chain(others.iter().map(|name| format!("{}::text", identifier(name)))));
    let statement =
        format!("SELECT load_id, _part, source_line, ARRAY[{cells}] FROM {} WHERE load_id = ANY ($1)", table(feed));
    sqlx::query_as(AssertSqlSafe(statement)).bind(numbers(loads)).fetch(db)
}

/// The fingerprint of these loads' rows taken together, over these columns only.
pub async fn fingerprint_of(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<Digest> {
    Ok(fingerprint(&mut hashes_by_load(db, feed, loads, columns).await?.into_values().concat()))
}

/// Over these columns only. A load without rows is left out.
pub async fn hashes_by_load(
    db: &mut PgConnection,
    feed: &Feed,
    loads: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<BTreeMap<LoadId, Vec<RowHash>>> {
    let mut hasher = RowHasher::over(columns, |_| true);
    let mut hashes = BTreeMap::from_iter(crate::erasure::known::row_hashes(db, loads, columns).await?);
    let add = |(load, ..): RowId, values: &[Value<'_>]| {
        hashes.entry(LoadId(load)).or_default().push(hasher.hash(values));
        Ok(())
    };
    for_each_of(db, feed, loads, columns, add).await.map(|()| hashes)
}

/// Whether `these` loads hold a row, on these columns, more often than `those` do.
pub async fn has_rows_beyond(
    db: &mut PgConnection,
    feed: &Feed,
    these: &[LoadId],
    those: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<bool> {
    let side = |loads: &str| {
        format!(
            "SELECT {} FROM {}
          WHERE load_id = ANY ({loads})",
            compared_names(columns),
            table(feed)
        )
    };
    let statement = format!("SELECT EXISTS ({} EXCEPT ALL {})", side("$1"), side("$2"));
    sqlx::query_scalar(AssertSqlSafe(statement)).bind(numbers(these)).bind(numbers(those)).fetch_one(db).await
}

/// Reads `selected_names(columns)`, starting at field `first`.
fn decode<'r>(row: &'r PgRow, first: usize, columns: &[Column]) -> sqlx::Result<Vec<Value<'r>>> {
    let mut fields = first..;
    let mut next = || fields.next().unwrap_or(usize::MAX);
    let mut values = Vec::with_capacity(columns.len());
    for column in columns {
        let value = match column.kind {
            ColumnType::Text => row.try_get::<Option<&str>, _>(next())?.map(|text| Value::Text(Cow::Borrowed(text))),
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
        values.push(value.unwrap_or(Value::Null));
    }
    Ok(values)
}
