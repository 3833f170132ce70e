//! Each load against its stored bytes, read under its own feed version.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use chrono::NaiveDate;
use loadgate_core::audit::verification::{Extent, Finding};
use loadgate_core::decide::fingerprint::fingerprint;
use loadgate_core::decide::slot::adjustment_key;
use loadgate_core::feed::Edition;
use loadgate_core::read::{At, Piece, SlotSummary};
use loadgate_core::{ArrivalId, Balances, Digest, Feed, LoadId, Status, Totals, listed};
use sqlx::PgConnection;
use tempfile::TempPath;

use super::cells;
use super::stage::{Progress, guarded};
use crate::db::types::Sql;
use crate::db::{blobs, rows};
use crate::erasure::seal;
use crate::intake::file::read_file;
use crate::intake::{ReadFile, file};
use crate::{Error, Result, feeds};

const READINGS_AT_ONCE: usize = 200;

#[derive(Default)]
pub(super) struct Checked {
    pub loads: u64,
    pub rows: u64,
    pub findings: Vec<Finding>,
    /// For each erasure, the arrivals whose files it took.
    pub erased: BTreeMap<i64, BTreeSet<ArrivalId>>,
}

struct Stored {
    id: LoadId,
    feed: String,
    feed_version: i32,
    edition: i16,
    filename: String,
    file_sha256: Digest,
    decrypted_sha256: Option<String>,
    slot_key: Option<String>,
    erased_by: Option<i64>,
    status: Status,
    is_partial: bool,
    is_adjustment: bool,
    arrival: ArrivalId,
    omitted: Vec<At>,
    /// For rows that were taken out of a load: that load.
    rest_of: Option<i64>,
    business_date: Option<NaiveDate>,
    row_count: i64,
    totals: Totals,
    opening: Option<Totals>,
    closing: Option<Totals>,
    /// For a carried load: whether its balances are those that its source gives it.
    carries_balances: Option<bool>,
    content_fingerprint: Option<Digest>,
    key_fingerprint: Option<Digest>,
}

impl Stored {
    fn is_read_like(&self, other: &Self) -> bool {
        (&self.file_sha256, &self.filename, &self.feed, self.feed_version, self.edition)
            == (&other.file_sha256, &other.filename, &other.feed, other.feed_version, other.edition)
            && self.decrypted_sha256 == other.decrypted_sha256
            && (&self.omitted, self.is_adjustment) == (&other.omitted, other.is_adjustment)
    }
}

pub(super) async fn check(db: &mut PgConnection, scope: &Extent, progress: Progress<'_>) -> Result<Checked> {
    let readings = sqlx::query_file_scalar!("sql/audit/verify/readings.sql", scope.feed, scope.from, scope.to);
    let readings = readings.fetch_all(&mut *db).await?;
    let mut checked = Checked::default();
    let total = readings.iter().map(Vec::len).sum::<usize>() as u64;
    for ids in readings.chunks(READINGS_AT_ONCE).map(<[_]>::concat) {
        for loads in stored(db, &ids).await?.chunk_by(Stored::is_read_like) {
            progress("the files", checked.loads, total);
            let what = format!("Load {}", listed(loads.iter().map(|load| load.id)));
            checked.findings.extend(guarded(db, &what, async |db| check_file(db, loads).await).await?);
            for (review, load) in loads.iter().filter_map(|load| Some((load.erased_by?, load))) {
                checked.erased.entry(review).or_default().insert(load.arrival);
            }
            checked.loads += loads.len() as u64;
            checked.rows +=
                loads.iter().filter(|load| load.status.stores_rows()).map(|load| load.row_count as u64).sum::<u64>();
        }
    }
    Ok(checked)
}

/// For an erasure, before it takes their files.
pub(crate) async fn check_loads(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for loads in stored(db, ids).await?.chunk_by(Stored::is_read_like) {
        findings.extend(Box::pin(check_file(db, loads)).await?);
    }
    Ok(findings)
}

async fn check_seals(db: &mut PgConnection, loads: &[Stored]) -> Result<Vec<Finding>> {
    let feed = feeds::by_name(&mut *db, &loads[0].feed, Some(loads[0].feed_version)).await?.feed;
    let mut findings = Vec::new();
    for load in loads.iter().filter(|load| load.status.stores_rows()) {
        if seal::of(db, load.id).await? != Some(cells::hash_of_stored_rows(db, &feed, load.id).await?) {
            findings
                .push(Finding::of_load(load.id, "its file was erased, and its stored rows are not as that left them."));
        }
    }
    Ok(findings)
}

async fn stored(db: &mut PgConnection, ids: &[i64]) -> Result<Vec<Stored>> {
    let loads = sqlx::query_file_as!(Stored, "sql/audit/verify/stored_loads.sql", ids);
    Ok(loads.fetch_all(db).await?)
}

/// `loads` share their bytes and their feed version.
async fn check_file(db: &mut PgConnection, loads: &[Stored]) -> Result<Vec<Finding>> {
    let all = |loads: &[&Stored], complaint: &str| {
        Ok(loads.iter().map(|load| Finding::of_load(load.id, complaint)).collect())
    };
    let first = &loads[0];
    if first.erased_by.is_some() {
        return check_seals(db, loads).await;
    }
    let loads = Vec::from_iter(loads);
    let mut stored = blobs::to_file(db, &first.file_sha256).await;
    if let (Ok(_), Some(decrypted)) = (&stored, &first.decrypted_sha256) {
        stored = blobs::to_file(db, &decrypted.clone().into()).await;
    }
    let bytes: TempPath = match stored {
        Err(error) if blobs::is_altered(&error) => {
            return all(&loads, "its file's stored bytes are no longer those that arrived.");
        }
        other => other?,
    };
    // A file that could not be read has only its bytes to show.
    let loads: Vec<&Stored> = loads.into_iter().filter(|load| load.content_fingerprint.is_some()).collect();
    if loads.is_empty() {
        return Ok(Vec::new());
    }
    let feed = match feeds::by_name(&mut *db, &first.feed, Some(first.feed_version)).await {
        Err(error @ (Error::NotFound(_) | Error::Internal(_))) => {
            return all(&loads, &format!("its feed version cannot be read. {error}"));
        }
        other => other?.feed.as_it_read(Edition(first.edition)),
    };
    let feed = Arc::new(if first.is_adjustment { feed.for_adjustments() } else { feed });
    let file = match read_file(&feed, &bytes, &first.filename).await? {
        Err(refusal) => return all(&loads, &format!("its file does not pass its feed version. {refusal}")),
        Ok(file) => file::without(&feed, file, &first.omitted).await?,
    };
    let slots = &file.reading.slots;
    let places: HashMap<&str, usize> =
        slots.iter().enumerate().map(|(place, slot)| (slot.key.as_str(), place)).collect();
    let stores_rows = loads.iter().any(|load| load.status.stores_rows());
    let lines = if stores_rows { cells::lines_by_slot(feed.clone(), file.clone()).await? } else { Vec::new() };
    let mut with_rows = BTreeMap::new();
    let mut findings = Vec::new();
    for load in loads {
        let place = load.slot_key.as_deref().map_or((slots.len() == 1).then_some(0), |key| {
            places.get(key.strip_prefix(&adjustment_key(load.arrival, "")).unwrap_or(key)).copied()
        });
        let mut summary = place.map(|place| Cow::Borrowed(&slots[place]));
        let mut expected = Cow::Borrowed(place.and_then(|place| lines.get(place)).map_or(&[][..], Vec::as_slice));
        if let Some(place) = place.filter(|_| load.is_partial) {
            // The stored rows say which lines it has, and the fingerprint in the trail that those are the right ones.
            let stored = rows::lines(db, &feed, load.rest_of.map_or(load.id, LoadId)).await?;
            let is_rest = load.rest_of.is_some();
            expected = expected.iter().filter(|(at, _)| stored.binary_search(at).is_ok()).copied().collect();
            summary = Some(Cow::Owned(
                piece(feed.clone(), file.clone(), place, move |at| stored.binary_search(&at).is_ok() != is_rest)
                    .await?,
            ));
        }
        let mut complaints = Vec::from_iter(disagreement(load, summary.as_deref(), slots.is_empty()));
        let from_file = match &summary {
            _ if load.status == Status::Quarantined || load.rest_of.is_some() => None,
            Some(slot) => slot.balances.as_ref(),
            None => file.reading.shape.idle_balances.as_ref(),
        };
        if !load
            .carries_balances
            .unwrap_or_else(|| Balances::of(load.opening.clone(), load.closing.clone()).as_ref() == from_file)
        {
            complaints.push("its file gives other balances.".to_owned());
        }
        if load.status.stores_rows() {
            with_rows.insert(load.id, cells::Comparing::with(expected));
        }
        findings.extend(complaints.iter().map(|complaint| Finding::of_load(load.id, complaint)));
    }
    findings.extend(cells::compare(db, (&feed, &file), with_rows).await?);
    Ok(findings)
}

/// Those of a slot's rows whose part and line are `chosen`.
async fn piece(
    feed: Arc<Feed>,
    file: Arc<ReadFile>,
    place: usize,
    chosen: impl Fn((i16, i32)) -> bool + Send + Sync + 'static,
) -> Result<SlotSummary> {
    let summary = tokio::task::spawn_blocking(move || {
        let mut piece = Piece::new(&feed);
        let wanted = (0..file.reading.slots.len()).map(|other| other == place).collect::<Vec<_>>();
        file.reading.for_each_row_of(&feed, &file.parts, &wanted, |_, row| {
            if chosen((row.part as i16, row.line as i32)) {
                piece.add(row.values).map_err(std::io::Error::other)?;
            }
            Ok(true)
        })?;
        std::io::Result::Ok(piece.finish_as_addition(&file.reading.slots[place]))
    });
    Ok(summary.await??)
}

fn disagreement(load: &Stored, slot: Option<&SlotSummary>, file_is_empty: bool) -> Option<String> {
    let Some(slot) = slot else {
        let is_nothing_today =
            file_is_empty && load.row_count == 0 && load.content_fingerprint == Some(fingerprint(&mut []));
        return (!is_nothing_today).then(|| "its file has no rows for its vendor, date or batch.".to_owned());
    };
    let fields = [
        ("fingerprint", load.content_fingerprint.as_ref() == Some(&slot.content.fingerprint)),
        ("key fingerprint", load.key_fingerprint == slot.content.key_fingerprint),
        ("business date", load.business_date == Some(slot.last_row_date)),
        ("row count", load.row_count as u64 == slot.tally.row_count()),
        ("total", load.totals == slot.tally.totals),
    ];
    let differing = listed(fields.iter().filter(|(_, agrees)| !agrees).map(|(field, _)| field));
    (!differing.is_empty()).then(|| format!("its file gives another {differing}."))
}
