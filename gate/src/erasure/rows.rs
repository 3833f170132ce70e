//! The stored cells that have what is sought.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::TryStreamExt;
use loadgate_core::sensitive::{Needle, is_erasable};
use loadgate_core::{Column, ColumnType, listed};
use sqlx::{AssertSqlSafe, PgConnection, Row};

use crate::Result;
use crate::db::feed_table::{table, view_columns};
use crate::db::identifier;
use crate::feeds::Versioned;

/// In one feed.
#[derive(Default)]
pub(super) struct Hits {
    /// Each with whether it stands as a key.
    pub cells: BTreeMap<String, bool>,
    pub loads: BTreeSet<i64>,
    pub by_arrival: BTreeMap<i64, ArrivalHits>,
    /// They have it, and are never erased.
    pub kept_columns: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub(super) struct ArrivalHits {
    pub rows: i64,
    pub counted_rows: i64,
    pub columns: BTreeSet<String>,
}

/// A column of a feed's table. One that today's feed lacks was a key.
pub(super) struct Stored {
    pub name: String,
    pub today: Option<Column>,
    is_erasable: bool,
}

/// All that can hold a text or a long number.
pub(super) async fn columns(db: &mut PgConnection, feed: &Versioned) -> Result<Vec<Stored>> {
    const OF_THE_VIEW: usize = 3;
    let all = view_columns(db, &feed.feed).await?.into_iter().skip(OF_THE_VIEW);
    let stored =
        all.filter(|(_, kind)| !matches!(kind, ColumnType::Date | ColumnType::Timestamp)).map(|(name, kind)| {
            let today = feed.feed.column(&name).cloned();
            Stored { is_erasable: today.as_ref().map_or(kind == ColumnType::Text, is_erasable), today, name }
        });
    Ok(stored.collect())
}

/// Gives each row's load, and its cells as text.
pub(super) async fn for_each(
    db: &mut PgConnection,
    feed: &Versioned,
    (columns, loads): (&[Stored], Option<Vec<i64>>),
    mut visit: impl FnMut(i64, &[&str]),
) -> Result<()> {
    let cells = listed(columns.iter().map(|column| format!("coalesce({}::text, '')", identifier(&column.name))));
    let statement = format!(
        "SELECT load_id, {cells} FROM {}
          WHERE $1::bigint[] IS NULL OR load_id = ANY ($1)",
        table(&feed.feed)
    );
    let mut rows = sqlx::query(AssertSqlSafe(statement)).persistent(false).bind(loads).fetch(db);
    while let Some(row) = rows.try_next().await? {
        let cells = (1..row.len()).map(|place| row.try_get_unchecked(place)).collect::<Result<Vec<&str>, _>>()?;
        visit(row.try_get_unchecked(0)?, &cells);
    }
    Ok(())
}

/// Among the loads of the `known` arrivals, and of all after the `last`.
pub(super) async fn search(
    db: &mut PgConnection,
    feed: &Versioned,
    (known, last): (&[i64], i64),
    needle: &Needle,
) -> Result<Hits> {
    let loads = sqlx::query!(
        r#"SELECT id, arrival_id, loadgate.counts(status) AS "counts!" FROM loadgate.loads
           WHERE feed_id = $1 AND loadgate.stores_rows(status) AND (arrival_id = ANY ($2) OR arrival_id > $3)"#,
        feed.id.0,
        known,
        last
    );
    let loads: HashMap<_, _> = loads.fetch_all(&mut *db).await?.into_iter().map(|load| (load.id, load)).collect();
    let columns = columns(db, feed).await?;
    let mut hits = Hits::default();
    let see = |id: i64, cells: &[&str]| {
        let mut is_counted = false;
        for (column, cell) in columns.iter().zip(cells).filter(|(_, cell)| needle.is_in(cell, &[])) {
            if !column.is_erasable {
                hits.kept_columns.insert(column.name.clone());
                continue;
            }
            *hits.cells.entry((*cell).to_owned()).or_default() |= column.today.as_ref().is_none_or(Column::is_key);
            hits.loads.insert(id);
            let own = hits.by_arrival.entry(loads[&id].arrival_id).or_default();
            own.columns.insert(column.name.clone());
            if !std::mem::replace(&mut is_counted, true) {
                own.rows += 1;
                own.counted_rows += i64::from(loads[&id].counts);
            }
        }
    };
    for_each(db, feed, (&columns, Some(loads.keys().copied().collect())), see).await?;
    Ok(hits)
}
