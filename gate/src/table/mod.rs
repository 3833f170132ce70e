//! Typed rows, streamed as CSV, JSONL or xlsx.

mod cell;
pub(crate) mod spreadsheet;
mod workbook;

use std::io::Seek;

use bytes::Bytes;
use cell::Batch;
pub(super) use cell::Cell;
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use loadgate_core::codes::ExportFormat;
use serde::Serializer as _;
use spreadsheet::csv_lines;
pub use spreadsheet::inert;
use sqlx::postgres::PgArguments;
use sqlx::{AssertSqlSafe, Column as _, Executor as _, PgConnection, SqlSafeStr as _, Statement as _};
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use crate::{Error, Result};

pub(crate) const BATCH_ROWS: usize = 1_000;
const FILE_CHUNK_BYTES: usize = 256 * 1024;

pub type ByteStream<'a> = BoxStream<'a, Result<Bytes>>;

pub struct Export {
    pub filename: String,
    pub bytes: ByteStream<'static>,
}

pub(crate) struct Table<'a> {
    /// Of its worksheet.
    pub title: &'static str,
    pub header: Vec<String>,
    pub batches: BoxStream<'a, Result<Batch>>,
}

impl<'a> Table<'a> {
    /// A query's rows, under its columns' names.
    pub async fn of_query(
        db: &'a mut PgConnection,
        title: &'static str,
        query: String,
        arguments: PgArguments,
    ) -> Result<Self> {
        let query = AssertSqlSafe(query).into_sql_str();
        let header = db.prepare(query.clone()).await?.columns().iter().map(|column| column.name().to_owned()).collect();
        let rows = sqlx::query_with(query, arguments).try_map(|row| Cell::of_row(&row)).fetch(db);
        Ok(Self { title, header, batches: in_batches(rows, |row| row.iter().map(Cell::text_bytes).sum()).boxed() })
    }

    pub fn encode(self, format: ExportFormat) -> ByteStream<'a> {
        let Self { title, header, batches } = self;
        match format {
            ExportFormat::Csv => {
                let lines = batches.map(|batch| csv_lines(batch?.iter().map(|row| row.iter().map(Cell::for_csv))));
                futures_util::stream::iter([csv_lines([header])]).chain(lines).boxed()
            }
            ExportFormat::Jsonl => batches.map(move |batch| json_lines(&header, &batch?)).boxed(),
            ExportFormat::Xlsx => futures_util::stream::once(workbook::write(title, header, batches))
                .and_then(async |file| read_back(file))
                .try_flatten()
                .boxed(),
        }
    }
}

/// Few enough to hold, however wide the rows are.
pub(crate) fn in_batches<T>(
    rows: impl Stream<Item = sqlx::Result<T>>,
    text_bytes: fn(&T) -> usize,
) -> impl Stream<Item = Result<Vec<T>>> {
    async_stream::try_stream! {
            let mut batch = Vec::new();
    let mut bytes = 0;
            for await row in rows {
                let row = row?;
                bytes += text_bytes(&row);
                batch.push(row);
                if batch.len() == BATCH_ROWS || bytes >= FILE_CHUNK_BYTES {
                    bytes = 0;
                    yield std::mem::take(&mut batch);
                }
            }
            yield batch;
        }
}

fn json_lines(header: &[String], rows: &Batch) -> Result<Bytes> {
    let mut lines = Vec::new();
    for row in rows {
        serde_json::Serializer::new(&mut lines).collect_map(header.iter().zip(row)).map_err(Error::internal)?;
        lines.push(b'\n');
    }
    Ok(lines.into())
}

/// Through a temporary file, so that a slow reader holds no database connection.
pub(crate) async fn spooled(bytes: impl Stream<Item = Result<Bytes>>) -> Result<ByteStream<'static>> {
    let mut bytes = std::pin::pin!(bytes);
    let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
    while let Some(chunk) = bytes.try_next().await? {
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    read_back(file.into_std().await)
}

pub(crate) fn read_back(mut file: std::fs::File) -> Result<ByteStream<'static>> {
    file.rewind()?;
    Ok(ReaderStream::with_capacity(tokio::fs::File::from_std(file), FILE_CHUNK_BYTES).map_err(Error::from).boxed())
}
