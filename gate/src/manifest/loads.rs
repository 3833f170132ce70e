//! Reading the manifest and the rows behind it.

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use loadgate_core::decide::sameness::Recorded;
use loadgate_core::manifest::{Load, LoadFilter};
use loadgate_core::{Act, Actor, Column, LoadId, Permission, Scope, SlotId, Value, limits, vendor_key};
use serde::Deserialize as _;
use serde_json::{Value as Json, json};
use sqlx::types::Json as Jsonb;
use sqlx::{PgExecutor, Postgres, QueryBuilder};

use crate::db::rows::StoredRow;
use crate::db::types::numbers;
use crate::db::{rows, sql};
use crate::erasure;
use crate::paging::{Page, Paging};
use crate::table::spreadsheet::{csv_lines, inert};
use crate::table::{in_batches, spooled};
use crate::{Error, Result, Service, checked_text, feeds, not_found, scope};

/// Conditions on `load`.
pub(super) fn push_filter(query: &mut QueryBuilder<Postgres>, scope: &Scope, filter: &LoadFilter) -> Result<()> {
    filter.feed.iter().try_for_each(|feed| scope::check(scope, feed))?;
    if let Some(feeds) = scope.names() {
        query
            .push(" AND load.feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE name = ANY (")
            .push_bind(feeds.to_vec())
            .push(")))");
    }
    if let Some(feed) = &filter.feed {
        let feed = checked_text("feed name", feed, limits::FILENAME_BYTES)?;
        query.push(" AND load.feed_id = (SELECT id FROM loadgate.feeds WHERE name = ").push_bind(feed).push(")");
    }
    if let Some(status) = filter.status {
        query.push(" AND load.status = ").push_bind(status.as_str());
    }
    let vendor = filter.vendor.as_deref().map(|vendor| checked_text("vendor", vendor, limits::FILENAME_BYTES));
    let vendor = vendor.transpose()?.map(vendor_key);
    let push_place = |query: &mut QueryBuilder<Postgres>, table: &str, date_column: &str| {
        if let Some(vendor) = &vendor {
            query.push(format!(" AND {table}.vendor_key = ")).push_bind(vendor.clone());
        }
        if let Some(date) = filter.date {
            query.push(format!(" AND {table}.{date_column} = ")).push_bind(date);
        }
    };
    if vendor.is_some() || filter.date.is_some() {
        push_place(query.push(" AND (true"), "load", "business_date");
        // A quarantined file has no slot. It stands under what it was sent for, and the days that could be read in it.
        query.push(" OR load.id = ANY (array(SELECT load_id FROM loadgate.quarantines filed WHERE true");
        push_place(query, "filed", "business_date");
        query.push(" UNION ALL SELECT load_id FROM loadgate.quarantined_days its WHERE true");
        push_place(query, "its", "day");
        query.push(")))");
    }
    Ok(())
}

/// Which loads an operation needs.
pub(crate) enum Which<'a> {
    Ids(&'a [LoadId]),
    Readings(&'a [i64]),
}

fn select() -> QueryBuilder<Postgres> {
    QueryBuilder::new(sql!("manifest/loads/select"))
}

async fn fetch(db: impl PgExecutor<'_>, mut query: QueryBuilder<Postgres>) -> Result<Vec<Load>> {
    let rows: Vec<(Option<i64>, Json, Vec<Jsonb<Recorded>>)> = query.build_query_as().fetch_all(db).await?;
    let loads = rows.into_iter().map(|(slot, mut load, live)| {
        let live: Vec<Recorded> = live.into_iter().map(|other| other.0).collect();
        let (standing, counts_as) = Recorded::deserialize(&load)?.standing(&live);
        (load["standing"], load["counts_as"]) = (json!(standing), json!(counts_as));
        Ok(Load { slot_id: slot.map(SlotId), ..serde_json::from_value(load)? })
    });
    loads.collect::<serde_json::Result<_>>().map_err(Error::internal)
}

/// Oldest first.
pub(crate) async fn find(db: impl PgExecutor<'_>, which: Which<'_>) -> Result<Vec<Load>> {
    let mut query = select();
    let (column, ids) = match which {
        Which::Ids(ids) => ("id", numbers(ids)),
        Which::Readings(ids) => ("reading_id", ids.to_vec()),
    };
    // Shown how few they are, Postgres would plan anew each time, which takes longer than the query.
    query.push(format!("load.{column} = ANY (array(SELECT unnest(")).push_bind(ids).push("))) ORDER BY load.id");
    fetch(db, query).await
}

/// Who will read a CSV of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CsvFor {
    /// Values exactly as stored.
    Programs,
    /// Text that a spreadsheet would run is disarmed.
    People,
}

impl Service {
    /// Those of them that they may see.
    pub async fn loads_by_id(&self, actor: &Actor, ids: &[LoadId]) -> Result<Vec<Load>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let mut loads = find(&self.pool, Which::Ids(ids)).await?;
        loads.retain(|load| scope.has(&load.feed));
        Ok(loads)
    }

    /// Oldest first.
    pub async fn loads(&self, actor: &Actor, filter: &LoadFilter, paging: Paging) -> Result<Page<Load>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let mut query = select();
        query.push("load.id > ").push_bind(paging.after.unwrap_or(0));
        push_filter(&mut query, &scope, filter)?;
        query.push(" ORDER BY load.id LIMIT ").push_bind(paging.fetch_limit()?);
        paging.page(fetch(&self.pool, query).await?, |load| load.id.0)
    }

    pub async fn load(&self, actor: &Actor, id: LoadId) -> Result<Load> {
        let scope = actor.require(Permission::ReadLoads)?;
        let load = find(&self.pool, Which::Ids(&[id])).await?.pop();
        load.filter(|load| scope.has(&load.feed)).ok_or_else(|| not_found!("There is no load {id}."))
    }

    /// The slot's loads, newest first. What counts is always among them, however many retries came after it.
    pub async fn slot_history(&self, actor: &Actor, slot: SlotId) -> Result<(Vec<Load>, i64)> {
        let scope = actor.require(Permission::ReadLoads)?;
        let mut query = select();
        query.push("load.slot_id = ").push_bind(slot.0);
        query.push(" ORDER BY loadgate.counts(load.status) DESC, loadgate.is_retry(load.status), load.id DESC LIMIT ");
        query.push_bind(limits::PAGE_ITEMS);
        let mut loads = fetch(&self.pool, query).await?;
        loads.iter().try_for_each(|load| scope::owns(&scope, &load.feed, "such slot"))?;
        loads.sort_by_key(|load| std::cmp::Reverse(load.id));
        let total =
            sqlx::query_scalar!(r#"SELECT count(*) AS "total!" FROM loadgate.loads WHERE slot_id = $1"#, slot.0);
        Ok((loads, total.fetch_one(&self.pool).await?))
    }

    /// A page of the rows that a load stores, with the columns of its feed version.
    pub async fn rows(&self, actor: &Actor, load: &Load, offset: i64) -> Result<(Vec<Column>, Vec<StoredRow>)> {
        let scope = actor.require(Permission::ReadLoads)?;
        scope::check(&scope, &load.feed)?;
        let feed = feeds::by_name(&self.pool, &load.feed, Some(load.feed_version)).await?.feed;
        let rows =
            rows::in_order(&self.pool, &feed, load.id, offset.max(0), Some(limits::PAGE_ITEMS)).try_collect().await?;
        Ok((feed.columns.clone(), rows))
    }

    pub async fn export_rows(
        &self,
        actor: &Actor,
        id: LoadId,
        reader: CsvFor,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let load = self.load_with_rows(actor, id).await?;
        let pool = self.pool.clone();
        let feed = feeds::by_name(&pool, &load.feed, Some(load.feed_version)).await?.feed;
        self.operation(actor, Permission::ReadLoads)?.note(load.subject(), Act::RowsExported).await?;
        let cell = move |value: &Value<'_>| match value {
            Value::Text(text) if reader == CsvFor::People => inert(text).into_owned(),
            other => other.to_string(),
        };
        let _turn = self.downloads.acquire().await.map_err(Error::internal)?;
        spooled(async_stream::try_stream! {
                    let names = feed.columns.iter().map(|column| column.name.as_str());
                    yield csv_lines([["load_id", "load_file_name", "source_line"].into_iter().chain(names)])?;
                    let id_cell = id.to_string();
        let name_cell = cell(&Value::Text(load.filename.into()));
                    let text_bytes = |row: &StoredRow| row.values.iter().filter_map(Value::as_text).map(str::len).sum();
                    for await batch in in_batches(rows::in_order(&pool, &feed, id, 0, None), text_bytes) {
                        let batch = batch?;
                        let lines = csv_lines(batch.iter().map(|row| {
                            [id_cell.clone(), name_cell.clone(),
                                row.line.to_string()].into_iter().chain(row.values.iter().map(cell))
                        }));
                        yield lines?;
                    }
                })
        .await
    }

    /// If its rows have gone with its file.
    pub async fn rows_erased_by(&self, load: &Load) -> Result<Option<loadgate_core::ReviewId>> {
        Ok(erasure::known::without_rows(&self.pool, &[load.id]).await?.1)
    }

    pub(crate) async fn load_with_rows(&self, actor: &Actor, id: LoadId) -> Result<Load> {
        let load = self.load(actor, id).await?;
        if !load.status.stores_rows() {
            let way_out = match load.duplicate_of {
                Some(original) => format!("Its rows are those of load {original}"),
                None => format!("Its bytes are the file of arrival {}", load.arrival_id),
            };
            return Err(not_found!("Load {id} is {} and stores no rows. {way_out}.", load.status));
        }
        erasure::refuse_if_gone(format!("The rows of load {id} were"), self.rows_erased_by(&load).await?)?;
        Ok(load)
    }
}
