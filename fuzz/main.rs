//! Loadgate's own parsers under libFuzzer. FUZZ_TARGET chooses one; `fuzz/run` builds and starts it.
#![no_main]

use std::io::Write;
use std::sync::LazyLock;

use loadgate_core::feed::Feed;
use loadgate_core::propose::{Answers, Preset, propose};
use loadgate_core::read::{self, Parts, ReadError};
use loadgate_core::value::money::Totals;
use loadgate_core::value::number::{self, DecimalMark};
use loadgate_core::value::{canonical_text, date};

const SETTLEMENT: &str = include_str!("../examples/settlement/feed.toml");
const DAY_AND_AMOUNT: &str =
    "name = 'a'\ncolumns = [{ name = 'day', role = 'date' }, { name = 'amount', role = 'amount' }]\n";

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("amounts") => amounts,
    Ok("dates") => dates,
    Ok("feeds") => feeds,
    Ok("reader") => reader,
    Ok("camt053") => |bytes| statement(Preset::Camt053, bytes),
    Ok("mt940") => |bytes| statement(Preset::Mt940, bytes),
    Ok("bai2") => |bytes| statement(Preset::Bai2, bytes),
    Ok("ofx") => |bytes| statement(Preset::Ofx, bytes),
    Ok("parquet") => parquet,
    Ok("json") => |bytes| table(&JSON, bytes),
    Ok("fixed") => |bytes| table(&FIXED, bytes),
    _ => panic!("set FUZZ_TARGET to one of the targets in fuzz/run"),
});

static FEEDS: LazyLock<Vec<Feed>> = LazyLock::new(|| {
    let own = ["", "delivery.split = true", "file = { header = false, quoting = 'backslash' }"]
        .map(|setting| format!("{SETTLEMENT}{setting}"));
    let presets = Preset::ALL.iter().map(|preset| preset.proposal(&Answers::default()).toml);
    own.into_iter().chain(presets).map(|toml| Feed::parse(&toml).unwrap()).collect()
});

static JSON: LazyLock<Feed> = LazyLock::new(|| Feed::parse(&format!("{DAY_AND_AMOUNT}file.format = 'json'")).unwrap());
static PARQUET: LazyLock<Feed> = LazyLock::new(|| Feed::parse(DAY_AND_AMOUNT).unwrap());
static FIXED: LazyLock<Feed> = LazyLock::new(|| Feed::parse(include_str!("fixed.toml")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

/// A number's canonical text is that number, and a setting never changes one that had a single meaning.
fn amounts(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let read =
        |text: &str, mark: Option<DecimalMark>| number::parse(text, mark).and_then(|number| number.amount(0)).ok();
    let _ =
        (number::is_respelled_id(&text), number::parse(&text, None).map(|number| (number.integer(), number.amount(2))));
    for amount in [DecimalMark::Point, DecimalMark::Comma].into_iter().filter_map(|mark| read(&text, Some(mark))) {
        assert_eq!(read(&amount.to_string(), Some(DecimalMark::Point)), Some(amount));
        assert!(read(&text, None).is_none_or(|unset| unset == amount));
    }
}

/// So is a date's. What stands before a `|` is a `format`.
fn dates(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (pattern, text) = text.split_once('|').unwrap_or(("", &text));
    let Ok(moment) = date::parse(&canonical_text(text), &Vec::from_iter(pattern.to_owned().try_into().ok())) else {
        return;
    };
    assert_eq!(date::parse(&moment.date.to_string(), &[]).unwrap().date, moment.date);
    if let Ok(value) = moment.timestamp() {
        assert_eq!(date::parse(&value.to_string(), &[]).and_then(date::Moment::timestamp), Ok(value));
    }
}

/// A feed that is accepted can be used.
fn feeds(bytes: &[u8]) {
    if let Ok(feed) = Feed::parse(&String::from_utf8_lossy(bytes)) {
        feed.business_date("2026-05-30".parse().unwrap());
        with_parts(include_bytes!("../examples/settlement/settlement.csv"), |parts| read_twice(&feed, parts));
    }
}

/// The last byte chooses the feed, or that one is proposed.
fn reader(bytes: &[u8]) {
    let Some((choice, file)) = bytes.split_last() else { return };
    with_parts(file, |parts| match FEEDS.get(usize::from(*choice) % (FEEDS.len() + 1)) {
        Some(feed) => read_twice(feed, parts),
        None => propose(parts, &Answers::default(), chrono::NaiveDate::MAX).map(drop),
    });
}

fn statement(preset: Preset, bytes: &[u8]) {
    table(FEEDS.iter().find(|feed| feed.file.format == preset.format()).unwrap(), bytes);
}

/// As a server reads it: the library runs in a process of its own, so its paths do not guide the fuzzer.
fn parquet(bytes: &[u8]) {
    loadgate_core::isolation::with_program(std::env::var_os("LOADGATE").expect("set LOADGATE to the program").into());
    table(&PARQUET, bytes);
}

fn table(feed: &Feed, bytes: &[u8]) {
    with_parts(bytes, |parts| read_twice(feed, parts));
}

/// Whatever the bytes, the fault is never the machine's.
fn with_parts(bytes: &[u8], work: impl FnOnce(&Parts) -> Result<(), ReadError>) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    if let Err(ReadError::Io(error)) = Parts::open(file.path(), "VND-4182_20260530.csv").and_then(|parts| work(&parts))
    {
        panic!("{error}");
    }
}

/// The rows that would be stored add up to what was decided on.
fn read_twice(feed: &Feed, parts: &Parts) -> Result<(), ReadError> {
    let reading = read::read(feed, parts)?;
    for (slot, balances) in reading.slots.iter().filter_map(|slot| Some((slot, slot.balances.as_ref()?))) {
        let moved = balances.closing.minus(&balances.opening);
        assert!(moved.iter().flat_map(Totals::iter).all(|(currency, amount)| slot.tally.totals.of(currency) == amount));
    }
    let mut again = vec![(0, Totals::default()); reading.slots.len()];
    reading.for_each_row(feed, parts, |place, row| {
        again[place].0 += 1;
        Ok(again[place].1.add(row.currency, row.amount).is_ok())
    })?;
    assert!(reading.slots.iter().map(|slot| (slot.tally.row_count(), slot.tally.totals.clone())).eq(again));
    Ok(())
}
