//! A load's stored rows against its file, cell by cell.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::TryStreamExt;
use loadgate_core::audit::verification::Finding;
use loadgate_core::decide::fingerprint::{RowHash, fingerprint};
use loadgate_core::{Digest, Feed, LoadId, Value, counted, listed, quoted};
use sha2::{Digest as _, Sha256};
use sqlx::PgConnection;

use crate::Result;
use crate::db::{feed_table, rows};
use crate::intake::file::ReadFile;

/// A row's part and line, and the hash of all its cells.
pub(super) type Line = ((i16, i32), RowHash);

/// Unlike a fingerprint it tells upper case from lower, and null from the empty text.
fn exact_hash<'a>(cells: impl Iterator<Item = Option<&'a str>>) -> RowHash {
    let mut hasher = Sha256::new();
    for (place, text) in cells.enumerate().filter_map(|(place, cell)| Some((place, cell?))) {
        hasher.update([(place as u32).to_be_bytes(), (text.len() as u32).to_be_bytes()].as_flattened());
        hasher.update(text);
    }
    hasher.finalize().into()
}

fn texts(values: &[Value<'_>]) -> Vec<Option<String>> {
    values.iter().map(|value| (*value != Value::Null).then(|| value.to_string())).collect()
}

pub(super) async fn lines_by_slot(feed: Arc<Feed>, file: Arc<ReadFile>) -> Result<Vec<Vec<Line>>> {
    let lines = tokio::task::spawn_blocking(move || {
        let mut lines = vec![Vec::new(); file.reading.slots.len()];
        file.reading.for_each_row(&feed, &file.parts, |place, row| {
            lines[place]
                .push(((row.part as i16, row.line as i32), exact_hash(texts(row.values).iter().map(Option::as_deref))));
            Ok(true)
        })?;
        std::io::Result::Ok(lines)
    });
    Ok(lines.await??)
}

/// Of every cell with its line, under the load's own version of its feed. It stands in the trail, so its form is fixed.
pub(crate) async fn hash_of_stored_rows(db: &mut PgConnection, feed: &Feed, load: LoadId) -> Result<Digest> {
    let columns = feed_table::column_names(db, feed).await?;
    let others: Vec<&String> = columns.iter().filter(|name| feed.column(name).is_none()).collect();
    let hash = |(_, part, line, cells): rows::TextRow| {
        let place = format!("{part} {line}");
        exact_hash([Some(&*place)].into_iter().chain(cells.iter().map(Option::as_deref)))
    };
    let mut hashes: Vec<RowHash> = rows::as_text(db, feed, &others, &[load]).map_ok(hash).try_collect().await?;
    Ok(fingerprint(&mut hashes))
}

/// One load's stored rows, as they are held against its file.
pub(super) struct Comparing<'a> {
    /// In the file's order.
    expected: Cow<'a, [Line]>,
    is_met: Vec<bool>,
    off: usize,
    /// The first that is off, with its cells if the file has its line.
    first: Option<((i16, i32), Option<Cells>)>,
}

type Cells = Vec<Option<String>>;

impl<'a> Comparing<'a> {
    pub fn with(expected: Cow<'a, [Line]>) -> Self {
        Self { is_met: vec![false; expected.len()], expected, off: 0, first: None }
    }

    fn meet(&mut self, place: (i16, i32), cells: Cells) {
        let found = self.expected.binary_search_by_key(&place, |(place, _)| *place).ok();
        let found = found.filter(|&index| !std::mem::replace(&mut self.is_met[index], true));
        if found.is_none_or(|index| self.expected[index].1 != exact_hash(cells.iter().map(Option::as_deref))) {
            self.off += 1;
            self.first.get_or_insert((place, found.map(|_| cells)));
        }
    }

    async fn complaint(self, (feed, file): (&Arc<Feed>, &Arc<ReadFile>), others: &[&String]) -> Result<Option<String>> {
        let Self { expected, is_met, off, first } = self;
        let lost = || expected.iter().zip(&is_met).filter(|(_, is_met)| !**is_met).map(|((place, _), _)| place.1);
        let example = match (first, lost().next()) {
            (Some((place, Some(cells))), _) => {
                let names = feed.columns.iter().map(|column| &column.name).chain(others.iter().copied());
                let shown = |cell: Option<&String>| cell.map_or_else(|| "nothing".to_owned(), |text| quoted(text));
                let written =
                    cells_at(feed.clone(), file.clone(), place).await?.into_iter().chain(std::iter::repeat(None));
                let differing =
                    names.zip(cells.into_iter().zip(written)).filter(|(_, (stored, written))| stored != written);
                let each = differing.map(|(name, (stored, written))| {
                    format!("{name} is {} where the file has {}", shown(stored.as_ref()), shown(written.as_ref()))
                });
                format!("On line {}, {}.", place.1, listed(each))
            }
            (Some(((_, line), None)), _) => format!("There is one too many for line {line}."),
            (None, Some(line)) => format!("Line {line} is missing."),
            (None, None) => return Ok(None),
        };
        Ok(Some(format!("the stored rows differ from its file in {}. {example}", counted(off + lost().count(), "row"))))
    }
}

/// All loads of one file, in one query: they share their blocks.
pub(super) async fn compare(
    db: &mut PgConnection,
    (feed, file): (&Arc<Feed>, &Arc<ReadFile>),
    mut loads: BTreeMap<LoadId, Comparing<'_>>,
) -> Result<Vec<Finding>> {
    if loads.is_empty() {
        return Ok(Vec::new());
    }
    // Columns of other versions must be empty.
    let columns = feed_table::column_names(db, feed).await?;
    let others: Vec<&String> = columns.iter().filter(|name| feed.column(name).is_none()).collect();
    let mut stored = rows::as_text(db, feed, &others, &Vec::from_iter(loads.keys().copied()));
    while let Some((load, part, line, cells)) = stored.try_next().await? {
        if let Some(own) = loads.get_mut(&LoadId(load)) {
            own.meet((part, line), cells);
        }
    }
    let mut findings = Vec::new();
    for (id, load) in loads {
        findings.extend(load.complaint((feed, file), &others).await?.map(|complaint| Finding::of_load(id, complaint)));
    }
    Ok(findings)
}

async fn cells_at(feed: Arc<Feed>, file: Arc<ReadFile>, place: (i16, i32)) -> Result<Vec<Option<String>>> {
    let cells = tokio::task::spawn_blocking(move || {
        let mut cells = Vec::new();
        file.reading.for_each_row(&feed, &file.parts, |_, row| {
            if (row.part as i16, row.line as i32) == place {
                cells = texts(row.values);
            }
            Ok(cells.is_empty())
        })?;
        std::io::Result::Ok(cells)
    });
    Ok(cells.await??)
}
