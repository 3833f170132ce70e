//! A Delta checkpoint: a Parquet file with one action in each row.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use loadgate_core::warehouse::delta::Action;
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::SerializedFileReader;
use parquet::file::writer::SerializedFileWriter;
use parquet::record::{Field, Row};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use serde_json::{Value, json};

const MAP: &str =
    "(MAP) { repeated group key_value { required binary key (STRING); optional binary value (STRING); } }";

pub(super) fn write(actions: &[Action], file: File) -> Result<()> {
    let schema = Arc::new(parse_message_type(&format!(
        "message checkpoint {{
            optional group protocol {{ required int32 minReaderVersion; required int32 minWriterVersion; }}
            optional group metaData {{
                required binary id (STRING);
                required group format {{ required binary provider (STRING); required group options {MAP} }}
                required binary schemaString (STRING);
                required group partitionColumns (LIST) {{ repeated group list {{ required binary element (STRING); }} }}
                required group configuration {MAP}
            }}
            optional group add {{
                required binary path (STRING); required group partitionValues {MAP} required int64 size;
                required int64 modificationTime; required boolean dataChange; required binary stats (STRING);
            }}
            optional group remove {{
                required binary path (STRING); required int64 deletionTimestamp; required boolean dataChange;
            }}
        }}"
    ))?);
    let rows: Vec<Value> = actions.iter().map(serde_json::to_value).try_collect()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(file, schema.clone(), Arc::new(properties))?;
    let mut group = writer.next_row_group()?;
    let no_repeats = vec![0; rows.len()];
    for leaf in SchemaDescriptor::new(schema).columns() {
        let path = leaf.path().parts();
        // Only an action is optional, and maps and lists are empty: so a leaf is defined one level deep, or not at all.
        let levels = rows.iter().map(|row| i16::from(row.get(&path[0]).is_some())).collect_vec();
        let cells = rows.iter().filter_map(|row| path.iter().try_fold(row, |value, name| value.get(name)));
        let (levels, repeats) = (Some(&levels[..]), Some(&no_repeats[..]));
        let mut column = group.next_column()?.context("a checkpoint lacks a column")?;
        match column.untyped() {
            ColumnWriter::BoolColumnWriter(own) => {
                own.write_batch(&cells.filter_map(Value::as_bool).collect_vec(), levels, repeats)
            }
            ColumnWriter::Int32ColumnWriter(own) => {
                own.write_batch(&cells.filter_map(Value::as_i64).map(|cell| cell as i32).collect_vec(), levels, repeats)
            }
            ColumnWriter::Int64ColumnWriter(own) => {
                own.write_batch(&cells.filter_map(Value::as_i64).collect_vec(), levels, repeats)
            }
            ColumnWriter::ByteArrayColumnWriter(own) => {
                own.write_batch(&cells.filter_map(Value::as_str).map(ByteArray::from).collect_vec(), levels, repeats)
            }
            _ => anyhow::bail!("a checkpoint has a column of another type"),
        }?;
        column.close()?;
    }
    group.close()?;
    Ok(writer.close().map(drop)?)
}

pub(super) fn read(file: File) -> Result<Vec<Action>> {
    SerializedFileReader::new(file)?.into_iter().map(|row| Ok(serde_json::from_value(object(&row?))?)).collect()
}

fn object(row: &Row) -> Value {
    let entry = |(name, field): (&String, &Field)| {
        let value = match field {
            Field::Group(row) => object(row),
            Field::MapInternal(_) => json!({}),
            Field::ListInternal(_) => json!([]),
            Field::Str(text) => json!(text),
            Field::Int(number) => json!(number),
            Field::Long(number) => json!(number),
            Field::Bool(truth) => json!(truth),
            _ => return None,
        };
        Some((name.clone(), value))
    };
    Value::Object(row.get_column_iter().filter_map(entry).collect())
}
