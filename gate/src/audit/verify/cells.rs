//! A load's stored rows against its file, cell by cell.

use std::sync::Arc;

use futures_util::TryStreamExt;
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
    let hash = |(part, line, cells): rows::TextRow| {
        let place = format!("{part} {line}");
        exact_hash([Some(&*place)].into_iter().chain(cells.iter().map(Option::as_deref)))
    };
    let mut hashes: Vec<RowHash> = rows::as_text(db, feed, &others, load).map_ok(hash).try_collect().await?;
    Ok(fingerprint(&mut hashes))
}

/// `expected` is in the file's order.
pub(super) async fn compare(
    db: &mut PgConnection,
    (feed, file): (&Arc<Feed>, &Arc<ReadFile>),
    table_columns: &[String],
    load: LoadId,
    expected: &[Line],
) -> Result<Option<String>> {
    // Columns of other versions must be empty.
    let others: Vec<&String> = table_columns.iter().filter(|name| feed.column(name).is_none()).collect();
    let mut is_met = vec![false; expected.len()];
    let mut off = 0;
    let mut first = None;
    let mut stored = rows::as_text(db, feed, &others, load);
    while let Some((part, line, cells)) = stored.try_next().await? {
        let found = expected.binary_search_by_key(&(part, line), |(place, _)| *place).ok();
        let found = found.filter(|&index| !std::mem::replace(&mut is_met[index], true));
        if found.is_none_or(|index| expected[index].1 != exact_hash(cells.iter().map(Option::as_deref))) {
            off += 1;
            first.get_or_insert(((part, line), found.map(|_| cells)));
        }
    }
    let lost = || expected.iter().zip(&is_met).filter(|(_, is_met)| !**is_met).map(|((place, _), _)| place.1);
    let example = match (first, lost().next()) {
        (Some((place, Some(cells))), _) => {
            let names = feed.columns.iter().map(|column| &column.name).chain(others.iter().copied());
            let shown = |cell: Option<&String>| cell.map_or_else(|| "nothing".to_owned(), |text| quoted(text));
            let written = cells_at(feed.clone(), file.clone(), place).await?.into_iter().chain(std::iter::repeat(None));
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
