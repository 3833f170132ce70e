//! A feed's table of rows, and its view for reporting.

use sqlx::{AssertSqlSafe, PgConnection};

use super::identifier;
use crate::domain::feed::{Column, ColumnType, Feed};
use crate::domain::fingerprint::Digest;
use crate::domain::ids::FeedId;
use crate::domain::wording::listed;

pub fn table(feed: &Feed) -> String {
    format!("loadgate_rows.{}", identifier(&feed.name))
}

fn view(feed: &Feed) -> String {
    format!("reporting.{}", identifier(&feed.name))
}

/// The names and types that a column is stored under. Names that start with `_` are Loadgate's own.
pub fn stored(column: &Column) -> Vec<(String, &'static str)> {
    let sql_type = match column.kind {
        ColumnType::Text => "text",
        ColumnType::Decimal => "numeric",
        ColumnType::Integer => "bigint",
        ColumnType::Date => "date",
        ColumnType::Timestamp => "timestamp",
    };
    let mut stored = vec![(identifier(&column.name), sql_type)];
    if column.kind == ColumnType::Timestamp {
        // The fingerprint tells 02:14Z from 02:14, so the rows must too. A prefixed name could be cut short.
        stored.push((format!("_utc_{}", &Digest::of(&column.name).as_str()[..16]), "boolean"));
    }
    stored
}

pub fn stored_names(columns: &[Column]) -> String {
    listed(columns.iter().flat_map(stored).map(|(name, _)| name))
}

pub async fn create(db: &mut PgConnection, id: FeedId, feed: &Feed) -> sqlx::Result<()> {
    let table = table(feed);
    // No foreign key on load_id: checking it for each row would cost more than the copy.
    let statements = format!(
        "CREATE TABLE {table} (load_id bigint NOT NULL, source_line integer NOT NULL, _part smallint NOT NULL);
         CREATE INDEX _by_load_{id} ON {table} (load_id);
         CALL loadgate.make_append_only('{table}')"
    );
    run(db, statements).await?;
    grow(db, feed).await
}

/// Adds the feed's new columns at the end, so that the view is replaced and never dropped.
pub async fn grow(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<()> {
    let present = column_names(db, feed).await?;
    let new = feed.columns.iter().filter(|column| !present.contains(&column.name));
    let additions = listed(new.flat_map(stored).map(|(name, sql_type)| format!("ADD COLUMN {name} {sql_type}")));
    if additions.is_empty() {
        return Ok(());
    }
    // Readers lock the view before the table. Taking them in that order rules out a deadlock.
    write_view(db, feed).await?;
    run(db, format!("ALTER TABLE {} {additions}", table(feed))).await?;
    write_view(db, feed).await
}

/// Only for a feed that has no rows yet.
pub async fn recreate(db: &mut PgConnection, id: FeedId, feed: &Feed) -> sqlx::Result<()> {
    run(db, format!("DROP VIEW {}; DROP TABLE {}", view(feed), table(feed))).await?;
    create(db, id, feed).await
}

async fn write_view(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<()> {
    let names = column_names(db, feed).await?;
    let columns: String = names.iter().map(|name| format!(", line.{}", identifier(name))).collect();
    let statement = format!(
        "CREATE OR REPLACE VIEW {} AS
         SELECT line.load_id, arrival.filename AS load_file_name, line.source_line{columns}
         FROM {} line
         JOIN loadgate.loads load ON load.id = line.load_id AND load.status = 'ACCEPTED'
         LEFT JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id",
        view(feed),
        table(feed)
    );
    run(db, statement).await
}

/// Every column that the feed has had, in the order in which it got them.
async fn column_names(db: &mut PgConnection, feed: &Feed) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar!(
        r#"SELECT attname::text AS "name!" FROM pg_attribute
           WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
             AND attname !~ '^(_|load_id$|source_line$)'
           ORDER BY attnum"#,
        table(feed)
    )
    .fetch_all(db)
    .await
}

/// While DDL waits for a long report, every new report waits behind it, so it gives up soon.
async fn run(db: &mut PgConnection, statements: String) -> sqlx::Result<()> {
    let script = format!("SET LOCAL lock_timeout = '3s'; {statements}; SET LOCAL lock_timeout TO DEFAULT");
    sqlx::raw_sql(AssertSqlSafe(script)).execute(db).await.map(drop)
}
