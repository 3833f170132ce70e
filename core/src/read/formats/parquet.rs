//! Parquet, a few rows of every column at a time. A row's line is its number, from 1.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::workbook::{check_size, shown_number};
use crate::feed::Edition;
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem};
use crate::{limits, quoted};

const ROWS_AT_ONCE: usize = 256;
/// From here on, neighbouring floats of 32 bits are more than a cent apart.
const COARSE_FLOAT: f32 = 131_072.0;

type Shown = (String, CellKind);
/// Gives a column's next cell. Values become text one by one, since all may share one long text.
type Cells = Box<dyn FnMut() -> Result<Shown, ParquetError>>;

pub(super) fn for_each(path: &Path, edition: Edition, visit: Visit<'_>) -> Result<(), Halt> {
    let file = File::open(path)?;
    let file = guarded(|| SerializedFileReader::new(file))?;
    let groups = file.metadata().row_groups();
    let most = limits::get();
    let rows: i128 = groups.iter().map(|group| i128::from(group.num_rows())).sum();
    let bytes: i128 =
        groups.iter().flat_map(|group| group.columns()).map(|chunk| i128::from(chunk.uncompressed_size().max(0))).sum();
    if rows > most.rows as i128 || bytes > most.unpacked_bytes as i128 {
        let message = format!(
            "It has more than {} rows, or unpacks to more than {}. Send a shorter period.",
            most.rows,
            limits::size(most.unpacked_bytes)
        );
        return Err(Problem::unreadable(message).into());
    }
    if rows != file.metadata().file_metadata().num_rows().into() || groups.iter().any(|group| group.num_rows() < 0) {
        return Err(damaged("its counts of rows disagree"));
    }
    // A list has no one value for a row.
    let all = file.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    let columns: Vec<(usize, &ColumnDescPtr)> = all.filter(|(_, column)| column.max_rep_level() == 0).collect();
    let mut record = Record::default();
    let mut text_bytes = 0;
    columns.iter().for_each(|(_, column)| record.push(&column.path().string(), CellKind::Text));
    visit(&record)?;
    for (index, group) in groups.iter().enumerate().filter(|(_, group)| group.num_rows() > 0) {
        let mut readers: Vec<Cells> = guarded(|| {
            let group = file.get_row_group(index)?;
            columns
                .iter()
                .map(|&(place, column)| Ok(cells(group.get_column_reader(place)?, column.clone(), edition)))
                .collect()
        })?;
        for _ in 0..group.num_rows() {
            record.start(record.line + 1);
            for next in &mut readers {
                let (text, kind) = guarded(next)?;
                record.push(&text, kind);
                text_bytes += text.len();
                check_size(&record, text_bytes)?;
            }
            visit(&record)?;
        }
    }
    Ok(())
}

/// The library panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Halt> {
    catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| damaged("its data is not as its footer says"))?
        .map_err(|error| damaged(&quoted(&error.to_string())))
}

fn damaged(cause: &str) -> Halt {
    let message = format!(
        "The Parquet file is cut short, damaged, or not compressed with snappy, zstd, gzip or LZ4 ({cause}). Send it \
         again."
    );
    Problem::unreadable(message).into()
}

fn cells(reader: ColumnReader, column: ColumnDescPtr, edition: Edition) -> Cells {
    match reader {
        ColumnReader::BoolColumnReader(reader) => each(reader, column, |truth, _| (truth.to_string(), CellKind::Text)),
        ColumnReader::Int32ColumnReader(reader) => {
            each(reader, column, |&number, column| integer(number.into(), (number as u32).into(), column))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            each(reader, column, |&number, column| integer(number, number as u64, column))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            each(reader, column, |at, _| timestamp(i128::from(at.to_micros()) * 1_000, false))
        }
        ColumnReader::FloatColumnReader(reader) => each(reader, column, |number, _| {
            (number.to_string(), if number.abs() < COARSE_FLOAT { CellKind::Number } else { CellKind::CoarseNumber })
        }),
        ColumnReader::DoubleColumnReader(reader) => {
            each(reader, column, move |number, _| shown_number(*number, edition))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            each(reader, column, |value, column| bytes(value.as_bytes(), column))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            each(reader, column, |value, column| bytes(value.as_bytes(), column))
        }
    }
}

fn each<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    column: ColumnDescPtr,
    show: impl Fn(&T::T, &ColumnDescriptor) -> Shown + 'static,
) -> Cells {
    let mut levels = Vec::new().into_iter();
    let mut values = Vec::new().into_iter();
    Box::new(move || {
        if levels.len() == 0 {
            let mut new_levels = Vec::new();
            let mut new_values = Vec::new();
            let (rows, ..) = reader.read_records(ROWS_AT_ONCE, Some(&mut new_levels), None, &mut new_values)?;
            // A column that cannot be null has no levels.
            new_levels.resize(rows, 0);
            (levels, values) = (new_levels.into_iter(), new_values.into_iter());
        }
        let short = || ParquetError::EOF("a column ends early".to_owned());
        match levels.next().ok_or_else(short)? == column.max_def_level() {
            true => Ok(show(&values.next().ok_or_else(short)?, &column)),
            false => Ok((String::new(), CellKind::Text)),
        }
    })
}

fn integer(signed: i64, unsigned: u64, column: &ColumnDescriptor) -> Shown {
    let nanos = |unit: &TimeUnit| {
        i128::from(signed)
            * match unit {
                TimeUnit::MILLIS => 1_000_000,
                TimeUnit::MICROS => 1_000,
                TimeUnit::NANOS => 1,
            }
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(kind)), _) => timestamp(nanos(&kind.unit), kind.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(kind)), _) => {
            ((NaiveTime::MIN + TimeDelta::nanoseconds(nanos(&kind.unit) as i64)).to_string(), CellKind::Text)
        }
        (_, ConvertedType::TIMESTAMP_MILLIS) => timestamp(nanos(&TimeUnit::MILLIS), true),
        (_, ConvertedType::TIMESTAMP_MICROS) => timestamp(nanos(&TimeUnit::MICROS), true),
        (_, ConvertedType::DATE) => dated(NaiveDate::from_epoch_days(signed as i32).map(|date| date.to_string())),
        (_, ConvertedType::DECIMAL) => decimal(signed.into(), column),
        (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => (unsigned.to_string(), CellKind::Number),
        _ => (signed.to_string(), CellKind::Number),
    }
}

fn timestamp(nanos: i128, is_utc: bool) -> Shown {
    let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).ok();
    let at = seconds.and_then(|seconds| DateTime::from_timestamp(seconds, nanos.rem_euclid(1_000_000_000) as u32));
    dated(at.map(|at| format!("{}{}", at.naive_utc(), if is_utc { "Z" } else { "" })))
}

fn dated(text: Option<String>) -> Shown {
    (text.unwrap_or_else(|| "infinity".to_owned()), CellKind::Date)
}

fn bytes(value: &[u8], column: &ColumnDescriptor) -> Shown {
    let text = match (column.logical_type_ref(), str::from_utf8(value)) {
        _ if column.converted_type() == ConvertedType::DECIMAL => {
            let sign = if value.first().is_some_and(|first| *first >= 0x80) { -1 } else { 0 };
            let digits =
                value.iter().try_fold(sign, |digits: i128, byte| digits.checked_mul(256)?.checked_add((*byte).into()));
            return digits.map_or_else(
                || ("a number of more than 38 digits".to_owned(), CellKind::Text),
                |digits| decimal(digits, column),
            );
        }
        (Some(LogicalType::Uuid), _) if value.len() == 16 => {
            [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&value[part])).join("-")
        }
        (logical, Ok(text)) if logical == Some(&LogicalType::String) || !text.contains('\0') => text.to_owned(),
        _ => format!("0x{}", hex::encode(value)),
    };
    (text, CellKind::Text)
}

/// Without the zeros after the cents, which would take a `DECIMAL(38, 18)` past 28 digits.
fn decimal(digits: i128, column: &ColumnDescriptor) -> Shown {
    let scale = column.type_scale().clamp(0, 1_000) as usize;
    let text = format!("{:0width$}", digits.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = text.split_at(text.len() - scale);
    let fraction = &fraction[..fraction.trim_end_matches('0').len().max(scale.min(2))];
    ([if digits < 0 { "-" } else { "" }, whole, if scale > 0 { "." } else { "" }, fraction].concat(), CellKind::Number)
}
