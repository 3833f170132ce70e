//! The reader, without a server.

use std::io::Write;

use loadgate::domain::feed::Feed;
use loadgate::domain::money::Totals;
use loadgate::read::{Parts, ReadError, Reading, Refusal};

pub fn with_parts<T>(
    filename: &str,
    bytes: &[u8],
    work: impl FnOnce(&Parts) -> Result<T, ReadError>,
) -> Result<T, Refusal> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Parts::open(file.path(), filename).and_then(|parts| work(&parts)).map_err(|error| match error {
        ReadError::Refused(refusal) => *refusal,
        ReadError::Io(error) => panic!("{error}"),
    })
}

pub fn read_named(feed: &str, filename: &str, file: impl AsRef<[u8]>) -> Result<Reading, Refusal> {
    let feed = Feed::parse(feed).unwrap_or_else(|error| panic!("{error}\n{feed}"));
    let reading = with_parts(filename, file.as_ref(), |parts| loadgate::read::read(&feed, parts))?;
    reading.repeated_keys.clone().map_or(Ok(reading), Err)
}

pub fn read(feed: &str, file: impl AsRef<[u8]>) -> Result<Reading, Refusal> {
    read_named(feed, "file.csv", file)
}

#[track_caller]
pub fn fingerprint(feed: &str, file: impl AsRef<[u8]>) -> String {
    read(feed, file).unwrap().slots[0].content.fingerprint.to_string()
}

/// The rows, the loads' dates and the total, or the refusal.
pub fn summary(reading: Result<Reading, Refusal>) -> String {
    match reading {
        Ok(Reading { slots, .. }) => {
            let rows: u64 = slots.iter().map(|slot| slot.tally.row_count()).sum();
            let dates: Vec<String> = slots.iter().map(|slot| slot.last_row_date.to_string()).collect();
            format!(
                "{rows} on {}: {}",
                dates.join(" "),
                Totals::sum(slots.iter().map(|slot| &slot.tally.totals)).unwrap()
            )
        }
        Err(refusal) => format!("{} {refusal}", refusal.reason),
    }
}

pub fn made(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
