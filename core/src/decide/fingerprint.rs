//! Fingerprint recipe 1. Its results are stored data: nothing here may change them.

use std::fmt;
use std::sync::mpsc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::value::{has_byte, write_date};
use crate::{Column, ColumnRole, Feed, Value};

/// A SHA-256 in lower-case hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::from(Sha256::new_with_prefix(bytes))
    }

    /// What the first audit event follows.
    pub fn zeros() -> Self {
        Self("0".repeat(64))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// As it was stored.
impl From<String> for Digest {
    fn from(hex: String) -> Self {
        Self(hex)
    }
}

impl From<Sha256> for Digest {
    fn from(hasher: Sha256) -> Self {
        Self(hex::encode(hasher.finalize()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// What a load holds, as far as sameness goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    #[serde(rename = "content_fingerprint")]
    pub fingerprint: Digest,
    pub key_fingerprint: Option<Digest>,
}

impl Content {
    /// Not symmetric: a resend that lost its keys is a retry, one that brings them back is news.
    pub fn is_same_as(&self, earlier: &Self) -> bool {
        self.fingerprint == earlier.fingerprint
            && (self.key_fingerprint.is_none() || self.key_fingerprint == earlier.key_fingerprint)
    }
}

pub type RowHash = [u8; 32];

/// Hashes chosen columns of a row.
#[derive(Clone, Debug)]
pub struct RowHasher {
    /// Each column's place in the row, and whether it is hashed in upper case.
    columns: Vec<(usize, bool)>,
    joined: String,
    last_date: (Option<NaiveDate>, String),
}

impl RowHasher {
    pub fn content(feed: &Feed) -> Self {
        Self::over(&feed.columns, Column::is_content)
    }

    pub fn content_and_keys(feed: &Feed) -> Self {
        Self::over(&feed.columns, |column| column.fingerprint)
    }

    pub fn over(columns: &[Column], chosen: impl Fn(&Column) -> bool) -> Self {
        let upper_case = |column: &Column| matches!(column.role, Some(ColumnRole::Vendor | ColumnRole::Batch));
        let columns = columns.iter().enumerate().filter(|(_, column)| chosen(column));
        Self {
            columns: columns.map(|(index, column)| (index, upper_case(column))).collect(),
            joined: String::new(),
            last_date: Default::default(),
        }
    }

    pub fn hash(&mut self, row: &[Value<'_>]) -> RowHash {
        Sha256::digest(self.join(row)).into()
    }

    /// The text that is hashed.
    pub fn join(&mut self, row: &[Value<'_>]) -> &str {
        self.joined.clear();
        for &(index, upper_case) in &self.columns {
            match &row[index] {
                Value::Text(text) if upper_case => push_upper_case(&mut self.joined, text),
                Value::Text(text) => push_escaped(&mut self.joined, text),
                // Dates repeat from row to row.
                Value::Date(date) => {
                    if self.last_date.0 != Some(*date) {
                        self.last_date.1.clear();
                        write_date(*self.last_date.0.insert(*date), &mut self.last_date.1);
                    }
                    self.joined.push_str(&self.last_date.1);
                }
                other => other.write_canonical(&mut self.joined),
            }
            self.joined.push('|');
        }
        self.joined.pop();
        &self.joined
    }
}

pub(super) fn push_upper_case(out: &mut String, text: &str) {
    if text.is_ascii() {
        let start = out.len();
        push_escaped(out, text);
        out[start..].make_ascii_uppercase();
    } else {
        push_escaped(out, &text.to_uppercase());
    }
}

#[inline]
fn push_escaped(out: &mut String, text: &str) {
    if !has_byte(text, |byte| (byte == b'\\') | (byte == b'|')) {
        out.push_str(text);
    } else {
        out.push_str(&text.replace('\\', r"\\").replace('|', r"\|"));
    }
}

/// SHA-256 of the row hashes in hex, sorted, repeats kept, joined by `|`.
pub fn fingerprint(rows: &mut [RowHash]) -> Digest {
    const ROWS_WORTH_A_THREAD: usize = 50_000;
    if rows.len() < ROWS_WORTH_A_THREAD {
        sort(rows);
        return digest_of([&*rows]);
    }
    // The first are hashed while the later ones are still being sorted.
    std::thread::scope(|threads| {
        let (sorted, pieces) = mpsc::channel();
        threads.spawn(move || sort_in_pieces(rows, 0b1000_0000, &sorted));
        digest_of(pieces)
    })
}

/// The rows agree in the bits before `bit`.
fn sort_in_pieces<'r>(rows: &'r mut [RowHash], bit: u8, sorted: &mpsc::Sender<&'r [RowHash]>) {
    if bit < 0b0001_0000 {
        sort(rows);
        return sorted.send(rows).unwrap_or_default();
    }
    let mut middle = 0;
    for place in 0..rows.len() {
        // Without a branch, which would be guessed wrong every other time.
        let is_low = rows[place][0] & bit == 0;
        rows.swap(middle, place);
        middle += usize::from(is_low);
    }
    let (low, high) = rows.split_at_mut(middle);
    sort_in_pieces(low, bit >> 1, sorted);
    sort_in_pieces(high, bit >> 1, sorted);
}

fn digest_of<'r>(sorted: impl IntoIterator<Item = &'r [RowHash]>) -> Digest {
    const ROWS_AT_ONCE: usize = 256;
    let mut hasher = Sha256::new();
    let mut text = [[b'|'; 65]; ROWS_AT_ONCE];
    for (index, some) in sorted.into_iter().flat_map(|piece| piece.chunks(ROWS_AT_ONCE)).enumerate() {
        for (written, row) in text.iter_mut().zip(some) {
            // Arithmetic, unlike the table in `hex`, compiles to vector instructions.
            let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
            written[1..].copy_from_slice(row.map(|byte| [digit(byte >> 4), digit(byte & 15)]).as_flattened());
        }
        hasher.update(&text[..some.len()].as_flattened()[usize::from(index == 0)..]);
    }
    hasher.into()
}

/// By number first, which is faster than by bytes, and nearly always enough.
fn sort(rows: &mut [RowHash]) {
    let lead = |hash: &RowHash| u64::from_be_bytes(hash.as_chunks().0[0]);
    rows.sort_unstable_by_key(lead);
    rows.chunk_by_mut(|one, other| lead(one) == lead(other)).for_each(<[RowHash]>::sort_unstable);
}

/// How far a load's rows repeat one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repetition {
    pub distinct_rows: u64,
    /// The greatest number that divides how often each row stands.
    pub times_over: u64,
}

impl Repetition {
    pub fn of(sorted: &[RowHash]) -> Self {
        fn divisor(one: u64, other: u64) -> u64 {
            if other == 0 { one } else { divisor(other, one % other) }
        }
        sorted.chunk_by(PartialEq::eq).fold(Self::default(), |so_far, run| Self {
            distinct_rows: so_far.distinct_rows + 1,
            times_over: divisor(run.len() as u64, so_far.times_over),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_rows_give_the_recipes_fingerprint() {
        for count in [1_000, 60_000_u32] {
            let mut rows: Vec<RowHash> =
                (0..count).map(|row| Sha256::digest((row % (count - 300)).to_be_bytes()).into()).collect();
            rows.extend([2, 1].map(|last| std::array::from_fn(|place| if place == 31 { last } else { 7 })));
            let mut texts: Vec<String> = rows.iter().map(hex::encode).collect();
            texts.sort();
            assert_eq!(fingerprint(&mut rows), Digest::of(texts.join("|")));
        }
    }
}
