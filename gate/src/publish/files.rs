//! The two kinds of file in a copy: a load's part, and the manifest.

use std::fs::File;

use loadgate_core::{Act, Actor, ColumnType, Feed, LoadId, Permission, listed, warehouse};
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgColumn;
use sqlx::types::Json;
use sqlx::{Acquire, AssertSqlSafe, Column, Executor, PgConnection, SqlSafeStr, Statement, TypeInfo};

use crate::db::feed_table::{table, view_columns};
use crate::db::parquet::{Field, Layout, WriteError};
use crate::db::{identifier, parquet as out};
use crate::table::{Export, read_back};
use crate::{Error, Result, Service, feeds, invalid};

const STAMP: &str = "loadgate";

/// A load that counts.
pub(super) struct Part {
    pub name: String,
    pub load_id: LoadId,
    pub filename: String,
    pub row_count: i64,
    pub totals: Json<loadgate_core::Totals>,
}

/// In a manifest's footer: whose it is, and how new.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stamp {
    /// The hash of the trail's first event.
    pub origin: String,
    pub generation: i64,
    /// The trail's last event.
    pub seq: i64,
    /// Of the names of its parts.
    pub digest: String,
    pub scale: u8,
}

impl Stamp {
    pub fn of(manifest: &File) -> Option<Self> {
        let reader = SerializedFileReader::new(manifest.try_clone().ok()?).ok()?;
        let stamp = reader.metadata().file_metadata().key_value_metadata()?.iter().find(|entry| entry.key == STAMP)?;
        serde_json::from_str(stamp.value.as_ref()?).ok()
    }
}

pub(super) async fn counted_parts(db: &mut PgConnection, feed: &str) -> sqlx::Result<Vec<Part>> {
    let parts = sqlx::query_as!(
        Part,
        r#"SELECT _part AS "name!", load_id AS "load_id!", load_file_name AS "filename!", row_count AS "row_count!",
                  totals AS "totals!: _"
           FROM loadgate.published_loads WHERE feed = $1 ORDER BY load_id"#,
        feed
    );
    parts.fetch_all(db).await
}

/// `columns` are those of the feed's view, or its first ones. Without a name it has no `_part`.
pub(super) async fn write_part(
    db: &mut PgConnection,
    (feed, columns): (&Feed, &[(String, ColumnType)]),
    (load, filename, name): (LoadId, &str, Option<&str>),
    scale: u8,
    file: File,
) -> Result<u64, WriteError> {
    let field = |(name, kind): &(String, ColumnType)| {
        (name.clone(), if name == "load_file_name" { Field::Constant(filename.to_owned()) } else { Field::Of(*kind) })
    };
    let fields: Vec<_> = columns
        .iter()
        .map(field)
        .chain(name.map(|name| ("_part".to_owned(), Field::Constant(name.to_owned()))))
        .collect();
    let query = format!("SELECT {} FROM {} WHERE load_id = {load}", selected(&fields), table(feed));
    // The planner would read the whole table for each large load.
    let mut db = db.begin().await?;
    sqlx::raw_sql("SET LOCAL enable_seqscan = off; SET LOCAL max_parallel_workers_per_gather = 0")
        .execute(&mut *db)
        .await?;
    let rows = out::write(&mut db, &query, Layout { fields, scale, metadata: Vec::new() }, file).await?;
    db.rollback().await?;
    Ok(rows)
}

pub(super) async fn write_manifest(
    db: &mut PgConnection,
    feed: &Feed,
    stamp: &Stamp,
    file: File,
) -> Result<u64, WriteError> {
    // A feed's name holds nothing that needs escaping.
    let query = format!("SELECT * FROM loadgate.published_loads WHERE feed = '{}' ORDER BY load_id", feed.name);
    write_query(db, &query, stamp.scale, vec![(STAMP, serde_json::json!(stamp).to_string())], file).await
}

/// With the query's own columns. What Parquet has no type for here becomes text.
pub(super) async fn write_query(
    db: &mut PgConnection,
    query: &str,
    scale: u8,
    metadata: Vec<(&'static str, String)>,
    file: File,
) -> Result<u64, WriteError> {
    let field = |column: &PgColumn| match column.type_info().name() {
        "TIMESTAMPTZ" => Field::Instant,
        "INT2" | "INT4" | "INT8" => Field::Of(ColumnType::Integer),
        "NUMERIC" => Field::Of(ColumnType::Decimal),
        "DATE" => Field::Of(ColumnType::Date),
        _ => Field::Of(ColumnType::Text),
    };
    let statement = db.prepare(AssertSqlSafe(query.to_owned()).into_sql_str()).await?;
    let fields: Vec<_> = statement.columns().iter().map(|column| (column.name().to_owned(), field(column))).collect();
    let query = format!("SELECT {} FROM ({query}) own", selected(&fields));
    out::write(db, &query, Layout { fields, scale, metadata }, file).await
}

fn selected(fields: &[(String, Field)]) -> String {
    listed(fields.iter().filter_map(|(name, field)| match field {
        Field::Constant(_) => None,
        Field::Of(ColumnType::Integer) => Some(format!("{}::bigint", identifier(name))),
        Field::Of(ColumnType::Text) => Some(format!("{}::text", identifier(name))),
        _ => Some(identifier(name)),
    }))
}

impl Service {
    /// With the columns of `reporting.<feed>`.
    pub async fn export_rows_as_parquet(&self, actor: &Actor, id: LoadId, scale: Option<u8>) -> Result<Export> {
        let load = self.load_with_rows(actor, id).await?;
        let scale = checked_scale(scale)?.unwrap_or(warehouse::USUAL_SCALE);
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let file = tempfile::tempfile()?;
        let mut db = self.pool.acquire().await?;
        let feed = feeds::by_name(&mut *db, &load.feed, None).await?.feed;
        let columns = view_columns(&mut db, &feed).await?;
        write_part(&mut db, (&feed, &columns), (id, &load.filename, None), scale, file.try_clone()?).await.map_err(
            |error| match error {
                WriteError::Unfit { .. } => invalid!("In load {id}, {error}. Ask for another `scale`, or for CSV."),
                other => Error::internal(other),
            },
        )?;
        drop(db);
        self.operation(actor, Permission::ReadLoads)?.note(load.subject(), Act::RowsExported).await?;
        Ok(Export { filename: format!("load-{id}.parquet"), bytes: read_back(file)? })
    }
}

pub(super) fn checked_scale(scale: Option<u8>) -> Result<Option<u8>> {
    match scale {
        Some(scale) if scale > warehouse::LARGEST_SCALE => {
            Err(invalid!("`scale` runs from 0 to {}.", warehouse::LARGEST_SCALE))
        }
        scale => Ok(scale),
    }
}
