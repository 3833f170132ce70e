//! Rows into a feed's table by binary `COPY`, while the file is still being read.

use std::io;

use loadgate_core::{Amount, ColumnType, Feed, LoadId, Value};
use sqlx::postgres::PgArgumentBuffer;
use sqlx::{Encode, PgConnection, Postgres};
use tokio::sync::mpsc;

use super::feed_table::{stored, stored_names, table};

const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
const NULL: i32 = -1;
const BATCH_BYTES: usize = 256 * 1024;

pub struct RowWriter {
    buffer: PgArgumentBuffer,
    kinds: Vec<ColumnType>,
    field_count: i16,
    batches: mpsc::Sender<Vec<u8>>,
}

/// Runs `produce` on a thread of its own, and returns how many rows Postgres took, with its result.
pub async fn copy_rows<T: Send + 'static>(
    db: &mut PgConnection,
    feed: &Feed,
    produce: impl FnOnce(&mut RowWriter) -> io::Result<T> + Send + 'static,
) -> sqlx::Result<(u64, T)> {
    let names = stored_names(&feed.columns);
    let statement = format!("COPY {} (load_id, source_line, _part, {names}) FROM STDIN (FORMAT binary)", table(feed));
    let (batches, mut received) = mpsc::channel(4);
    let mut writer = RowWriter {
        buffer: PgArgumentBuffer::default(),
        kinds: feed.columns.iter().map(|column| column.kind).collect(),
        field_count: 3 + feed.columns.iter().flat_map(stored).count() as i16,
        batches,
    };
    let mut copy = db.copy_in_raw(&statement).await?;
    let producer = tokio::task::spawn_blocking(move || {
        writer.buffer.extend_from_slice(HEADER);
        let produced = produce(&mut writer)?;
        writer.buffer.extend_from_slice(&TRAILER.to_be_bytes());
        writer.flush().map(|()| produced)
    });
    while let Some(batch) = received.recv().await {
        copy.send(batch).await?;
    }
    match producer.await.map_err(io::Error::other).flatten() {
        Ok(produced) => Ok((copy.finish().await?, produced)),
        Err(error) => {
            copy.abort(error.to_string()).await?;
            Err(error.into())
        }
    }
}

impl RowWriter {
    pub fn write(&mut self, load: LoadId, part: usize, line: u64, values: &[Value<'_>]) -> io::Result<()> {
        self.buffer.extend_from_slice(&self.field_count.to_be_bytes());
        self.field(load.0)?;
        self.field(i32::try_from(line).map_err(io::Error::other)?)?;
        self.field(i16::try_from(part).map_err(io::Error::other)?)?;
        for (index, value) in values.iter().enumerate() {
            match value {
                Value::Null => {
                    let fields = if self.kinds[index] == ColumnType::Timestamp { 2 } else { 1 };
                    (0..fields).for_each(|_| self.buffer.extend_from_slice(&NULL.to_be_bytes()));
                }
                Value::Text(text) => self.field(text.as_ref())?,
                Value::Decimal(amount) => write_numeric(*amount, &mut self.buffer),
                Value::Integer(number) => self.field(number)?,
                Value::Date(date) => self.field(date)?,
                Value::Timestamp { at, utc } => {
                    self.field(at)?;
                    self.field(utc)?;
                }
            }
        }
        if self.buffer.len() >= BATCH_BYTES { self.flush() } else { Ok(()) }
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
    let (mut groups, mut count) = ([0_i16; 9], 0);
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
