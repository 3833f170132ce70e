//! A sample as the real reader sees it under a proposed feed.

use std::io;

use crate::feed::FeedError;
use crate::read::{Parts, ReadError, Reading, Refusal};
use crate::{Column, Feed, Value, read};

const SHOWN_ROWS: usize = 10;

pub enum Trial {
    Unfinished(FeedError),
    Refused(Refusal),
    Read {
        reading: Box<Reading>,
        columns: Vec<Column>,
        /// With their lines.
        first_rows: Vec<(u64, Vec<Value<'static>>)>,
    },
}

impl Trial {
    pub fn of(toml: &str, parts: &Parts) -> io::Result<Self> {
        let feed = match Feed::parse(toml) {
            Ok(feed) => feed,
            Err(error) => return Ok(Self::Unfinished(error)),
        };
        let reading = match read::read(&feed, parts) {
            Ok(Reading { repeated_keys: Some(refusal), .. }) => return Ok(Self::Refused(refusal)),
            Ok(reading) => Box::new(reading),
            Err(ReadError::Refused(refusal)) => return Ok(Self::Refused(*refusal)),
            Err(ReadError::Io(error)) => return Err(error),
        };
        let mut first_rows = Vec::new();
        reading.for_each_row(&feed, parts, |_, row| {
            first_rows.push((row.line, row.values.iter().cloned().map(Value::into_owned).collect()));
            Ok(first_rows.len() < SHOWN_ROWS)
        })?;
        Ok(Self::Read { reading, columns: feed.columns, first_rows })
    }
}
