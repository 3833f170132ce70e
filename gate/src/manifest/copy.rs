//! Rows into a feed's table by binary `COPY`, while the file is still being read.

use std::collections::BTreeMap;
use std::io;

use chrono::Datelike;
use loadgate_core::decide::digests::{Digester, Digests};
use loadgate_core::read::Row;
use loadgate_core::{Amount, ColumnType, Feed, LoadId, Value};
use sqlx::postgres::PgArgumentBuffer;
use sqlx::{Encode, PgConnection, Postgres};
use tokio::sync::mpsc;

use crate::db::feed_table::{stored, stored_names, table};

const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
const NULL: i32 = -1;
/// From which Postgres counts.
const FIRST_DAY_OF_2000: i32 = 730_120;
const BATCH_BYTES: usize = 256 * 1024;
/// Enough to keep Postgres busy while the reader sorts its hashes.
const WAITING_BATCHES: usize = 64;

/// Of the rows that were written, by their load.
pub type LoadDigests = BTreeMap<LoadId, Digests>;

pub struct RowWriter {
    digester: Digester,
    digests: LoadDigests,
    buffer: PgArgumentBuffer,
    kinds: Vec<ColumnType>,
    field_count: i16,
    batches: mpsc::Sender<Vec<u8>>,
}

/// What a `RowWriter` on another thread has written.
pub struct Batches {
    statement: String,
    received: mpsc::Receiver<Vec<u8>>,
}

pub fn channel(feed: &Feed) -> (RowWriter, Batches) {
    let names = stored_names(&feed.columns);
    let statement = format!("COPY {} (load_id, source_line, _part, {names}) FROM STDIN (FORMAT binary)", table(feed));
    let (batches, received) = mpsc::channel(WAITING_BATCHES);
    let mut writer = RowWriter {
        digester: Digester::of(feed),
        digests: LoadDigests::new(),
        buffer: PgArgumentBuffer::default(),
        kinds: feed.columns.iter().map(|column| column.kind).collect(),
        field_count: 3 + feed.columns.iter().flat_map(stored).count() as i16,
        batches,
    };
    writer.buffer.extend_from_slice(HEADER);
    (writer, Batches { statement, received })
}

impl Batches {
    /// Until the writer is gone. Returns how many rows Postgres took, which is not all unless the writer finished.
    pub async fn copy(mut self, db: &mut PgConnection) -> sqlx::Result<u64> {
        let Some(first) = self.received.recv().await else { return Ok(0) };
        let mut copy = db.copy_in_raw(&self.statement).await?;
        copy.send(first).await?;
        while let Some(batch) = self.received.recv().await {
            copy.send(batch).await?;
        }
        copy.finish().await
    }
}

pub struct Copied<T> {
    /// How many Postgres took.
    pub rows: u64,
    pub digests: LoadDigests,
    pub produced: T,
}

/// Runs `produce` on a thread of its own.
pub async fn copy_rows<T: Send + 'static>(
    db: &mut PgConnection,
    feed: &Feed,
    produce: impl FnOnce(&mut RowWriter) -> io::Result<T> + Send + 'static,
) -> sqlx::Result<Copied<T>> {
    let (mut writer, batches) = channel(feed);
    let producer = tokio::task::spawn_blocking(move || {
        let produced = produce(&mut writer)?;
        writer.finish().map(|digests| (digests, produced))
    });
    let rows = batches.copy(db).await?;
    let (digests, produced) = producer.await.map_err(io::Error::other).flatten()?;
    Ok(Copied { rows, digests, produced })
}

impl RowWriter {
    pub fn write(&mut self, load: LoadId, row: &Row<'_>) -> io::Result<()> {
        self.digester.add(row, self.digests.entry(load).or_default());
        let &Row { part, line, stored: values, .. } = row;
        self.buffer.extend_from_slice(&self.field_count.to_be_bytes());
        self.fixed(load.0.to_be_bytes());
        self.fixed(i32::try_from(line).map_err(io::Error::other)?.to_be_bytes());
        self.fixed(i16::try_from(part).map_err(io::Error::other)?.to_be_bytes());
        for (index, value) in values.iter().enumerate() {
            match value {
                Value::Null => {
                    let fields = if self.kinds[index] == ColumnType::Timestamp { 2 } else { 1 };
                    (0..fields).for_each(|_| self.buffer.extend_from_slice(&NULL.to_be_bytes()));
                }
                Value::Text(text) => {
                    self.buffer.extend_from_slice(&(text.len() as i32).to_be_bytes());
                    self.buffer.extend_from_slice(text.as_bytes());
                }
                Value::Decimal(amount) => write_numeric(*amount, &mut self.buffer),
                Value::Integer(number) => self.field(number)?,
                Value::Date(date) => self.fixed((date.num_days_from_ce() - FIRST_DAY_OF_2000).to_be_bytes()),
                Value::Timestamp { at, utc } => {
                    self.field(at)?;
                    self.field(utc)?;
                }
            }
        }
        if self.buffer.len() >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<LoadDigests> {
        self.buffer.extend_from_slice(&TRAILER.to_be_bytes());
        self.flush()?;
        self.digests.values_mut().for_each(Digests::sort);
        Ok(self.digests)
    }

    fn fixed<const N: usize>(&mut self, bytes: [u8; N]) {
        self.buffer.extend_from_slice(&(N as i32).to_be_bytes());
        self.buffer.extend_from_slice(&bytes);
    }

    fn field<'q>(&mut self, value: impl Encode<'q, Postgres>) -> io::Result<()> {
        let start = self.buffer.len();
        self.buffer.extend_from_slice(&[0; 4]);
        let _ = value.encode(&mut self.buffer).map_err(io::Error::other)?;
        let length = (self.buffer.len() - start - 4) as i32;
        self.buffer[start..start + 4].copy_from_slice(&length.to_be_bytes());
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        let batch = std::mem::replace(&mut *self.buffer, Vec::with_capacity(BATCH_BYTES + 1024));
        self.batches.blocking_send(batch).map_err(|_| io::Error::other("the copy ended early"))
    }
}

/// With its length. sqlx's encoder allocates for each value, and turns 0.00 into 0.
fn write_numeric(amount: Amount, out: &mut Vec<u8>) {
    const BASE: u64 = 10_000;
    const NEGATIVE: i16 = 0x4000;
    let (mantissa, scale) = amount.digits_and_scale();
    let fraction_groups = scale.div_ceil(4);
    let mut rest = mantissa.unsigned_abs() * 10_u128.pow(fraction_groups * 4 - scale);
    let mut groups = [0_i16; 9];
    let mut count = 0;
    while rest > 0 {
        // Dividing 128 bits is many times slower.
        let higher = u64::try_from(rest).map_or_else(|_| rest / u128::from(BASE), |short| (short / BASE).into());
        (groups[count], rest, count) = ((rest - higher * u128::from(BASE)) as i16, higher, count + 1);
    }
    let weight = count as i16 - 1 - fraction_groups as i16;
    let head = [count as i16, weight, if mantissa < 0 { NEGATIVE } else { 0 }, scale as i16];
    out.extend_from_slice(&(8 + 2 * count as i32).to_be_bytes());
    head.iter().chain(groups[..count].iter().rev()).for_each(|word| out.extend_from_slice(&word.to_be_bytes()));
}
