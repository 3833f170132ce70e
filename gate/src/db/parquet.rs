//! A query's answer as Parquet, by binary `COPY`. One thread fetches while another encodes.

use std::fs::File;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use loadgate_core::ColumnType;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, FixedLenByteArray, FixedLenByteArrayType, Int32Type, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use sqlx::PgConnection;
use tokio::sync::mpsc;

const COPY_HEADER_BYTES: usize = 19;
const ROW_GROUP_BYTES: usize = 12 << 20;
/// PostgreSQL counts from 2000, and Parquet from 1970.
const EPOCH_DAYS: i32 = 10_957;
const EPOCH_MICROS: i64 = EPOCH_DAYS as i64 * 86_400_000_000;

#[derive(Clone, Debug)]
pub enum Field {
    Of(ColumnType),
    /// A `timestamptz`.
    Instant,
    /// The query does not select it.
    Constant(String),
}

#[derive(Clone)]
pub struct Layout {
    pub fields: Vec<(String, Field)>,
    /// Of every decimal.
    pub scale: u8,
    pub metadata: Vec<(&'static str, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("a value of {column} does not fit DECIMAL(38, {scale}), and is never rounded")]
    Unfit { column: String, scale: u8 },
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Parquet(#[from] parquet::errors::ParquetError),
}

/// Whole rows, and where the next field of each begins.
#[derive(Default)]
struct Rows {
    bytes: Vec<u8>,
    cursors: Vec<usize>,
}

/// `query` selects each field that is not constant, integers as `bigint`. Returns how many rows it gave.
pub async fn write(db: &mut PgConnection, query: &str, layout: Layout, file: File) -> Result<u64, WriteError> {
    let (groups, mut received) = mpsc::channel::<Rows>(1);
    let encoder = tokio::task::spawn_blocking(move || {
        let mut writer = layout.writer(file)?;
        while let Some(Rows { bytes, mut cursors }) = received.blocking_recv() {
            let mut group = writer.next_row_group()?;
            let bytes = Bytes::from(bytes);
            for field in &layout.fields {
                let Some(mut column) = group.next_column()? else { break };
                layout.write_column(&mut column, field, &bytes, &mut cursors)?;
                column.close()?;
            }
            group.close()?;
        }
        Ok::<_, WriteError>(writer.close()?.file_metadata().num_rows() as u64)
    });
    // PostgreSQL sends one row in each message, and its header with the first.
    let mut messages = db.copy_out_raw(&format!("COPY ({query}) TO STDOUT (FORMAT binary)")).await?;
    let mut rows = Rows::default();
    let mut skipped = COPY_HEADER_BYTES;
    while let Some(message) = messages.try_next().await? {
        let row = &message[std::mem::take(&mut skipped)..];
        if row != b"\xff\xff" {
            rows.cursors.push(rows.bytes.len() + 2);
            rows.bytes.extend_from_slice(row);
        }
        // If the encoder has failed, the rest is still read, so that the connection can be used again.
        if rows.bytes.len() >= ROW_GROUP_BYTES || (row == b"\xff\xff" && !rows.cursors.is_empty()) {
            drop(groups.send(std::mem::take(&mut rows)).await);
        }
    }
    drop(groups);
    encoder.await.map_err(|error| sqlx::Error::Io(io::Error::other(error)))?
}

impl Layout {
    fn writer(&self, file: File) -> Result<SerializedFileWriter<File>, WriteError> {
        let metadata = self.metadata.iter().map(|(key, value)| KeyValue::new((*key).to_owned(), value.clone()));
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_page_size_limit(64 * 1024)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_key_value_metadata(Some(metadata.collect()));
        let mut columns = Vec::new();
        for (name, field) in &self.fields {
            let column = |physical: Physical, logical: Option<LogicalType>| {
                Type::primitive_type_builder(name, physical)
                    .with_repetition(Repetition::OPTIONAL)
                    .with_logical_type(logical)
            };
            let column = match field {
                Field::Of(ColumnType::Text) | Field::Constant(_) => {
                    column(Physical::BYTE_ARRAY, Some(LogicalType::String))
                }
                Field::Of(ColumnType::Integer) => column(Physical::INT64, None),
                Field::Of(ColumnType::Timestamp) => {
                    column(Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS)))
                }
                Field::Instant => column(Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MICROS))),
                Field::Of(ColumnType::Decimal) => {
                    properties = properties.set_column_dictionary_enabled(name.as_str().into(), false);
                    column(Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::decimal(self.scale.into(), 38)))
                        .with_length(16)
                        .with_precision(38)
                        .with_scale(self.scale.into())
                }
                // Reports ask by date, and can then pass whole parts over.
                Field::Of(ColumnType::Date) => {
                    properties =
                        properties.set_column_statistics_enabled(name.as_str().into(), EnabledStatistics::Chunk);
                    column(Physical::INT32, Some(LogicalType::Date))
                }
            };
            columns.push(Arc::new(column.build()?));
        }
        let schema = Type::group_type_builder("rows").with_fields(columns).build()?;
        Ok(SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?)
    }

    fn write_column(
        &self,
        column: &mut SerializedColumnWriter<'_>,
        (name, field): &(String, Field),
        bytes: &Bytes,
        cursors: &mut [usize],
    ) -> Result<(), WriteError> {
        // A few at a time, so that they stay in the processor's cache.
        let constant = if let Field::Constant(text) = field {
            vec![ByteArray::from(text.as_str()); cursors.len().min(4_096)]
        } else {
            Vec::new()
        };
        for cursors in cursors.chunks_mut(4_096) {
            let mut levels = vec![1; cursors.len()];
            let cells: Vec<&[u8]> = match field {
                Field::Constant(_) => Vec::new(),
                _ => cursors
                    .iter_mut()
                    .zip(&mut levels)
                    .filter_map(|(cursor, level)| next_cell(bytes, cursor, level))
                    .collect(),
            };
            let cells = cells.into_iter();
            let levels = Some(&levels[..]);
            let integers =
                |offset: i64| cells.clone().map(|cell| i64::from_be_bytes(first(cell)) + offset).collect::<Vec<_>>();
            match field {
                Field::Constant(_) => {
                    column.typed::<ByteArrayType>().write_batch(&constant[..cursors.len()], levels, None)
                }
                Field::Of(ColumnType::Text) => column.typed::<ByteArrayType>().write_batch(
                    &cells.map(|cell| bytes.slice_ref(cell).into()).collect::<Vec<_>>(),
                    levels,
                    None,
                ),
                Field::Of(ColumnType::Integer) => column.typed::<Int64Type>().write_batch(&integers(0), levels, None),
                Field::Of(ColumnType::Timestamp) | Field::Instant => {
                    column.typed::<Int64Type>().write_batch(&integers(EPOCH_MICROS), levels, None)
                }
                Field::Of(ColumnType::Date) => column.typed::<Int32Type>().write_batch(
                    &cells.map(|cell| i32::from_be_bytes(first(cell)) + EPOCH_DAYS).collect::<Vec<_>>(),
                    levels,
                    None,
                ),
                Field::Of(ColumnType::Decimal) => {
                    let digits: Option<Vec<[u8; 16]>> =
                        cells.map(|cell| scaled(cell, self.scale).map(i128::to_be_bytes)).collect();
                    let digits = Bytes::from(
                        digits
                            .ok_or_else(|| WriteError::Unfit { column: name.clone(), scale: self.scale })?
                            .into_flattened(),
                    );
                    let values: Vec<FixedLenByteArray> =
                        digits.chunks(16).map(|one| ByteArray::from(digits.slice_ref(one)).into()).collect();
                    column.typed::<FixedLenByteArrayType>().write_batch(&values, levels, None)
                }
            }?;
        }
        Ok(())
    }
}

fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or([0; N])
}

/// `None` for a null, whose level becomes 0.
fn next_cell<'a>(bytes: &'a [u8], cursor: &mut usize, level: &mut i16) -> Option<&'a [u8]> {
    let length = usize::try_from(i32::from_be_bytes(first(&bytes[*cursor..]))).ok();
    let start = *cursor + 4;
    (*cursor, *level) = (start + length.unwrap_or(0), length.is_some().into());
    length.map(|_| &bytes[start..*cursor])
}

/// A `numeric` is groups of four digits, after their count, the first one's weight, a sign and a scale.
fn scaled(numeric: &[u8], scale: u8) -> Option<i128> {
    let [count, weight, sign] = [0, 2, 4].map(|at| i32::from(i16::from_be_bytes(first(&numeric[at..]))));
    let groups = numeric[8..].chunks(2).map(|group| i128::from(i16::from_be_bytes(first(group))));
    let digits = groups.into_iter().try_fold(0_i128, |digits, group| digits.checked_mul(10_000)?.checked_add(group))?;
    let shift = i32::from(scale) + 4 * (weight + 1 - count);
    let power = 10_i128.checked_pow(shift.unsigned_abs())?;
    let digits = if shift >= 0 { digits.checked_mul(power)? } else { (digits % power == 0).then(|| digits / power)? };
    (digits < 10_i128.pow(38)).then_some(if sign == 0 { digits } else { -digits })
}
