//! Reading the manifest and the rows behind it.

use bytes::Bytes;
use chrono::{DateTime, NaiveDate, Utc};
use futures_util::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sqlx::{PgExecutor, Postgres, QueryBuilder};

use super::paging::{Page, Paging};
use super::reviews::Comment;
use super::spreadsheet::{csv_lines, inert};
use super::{Error, Result, Service, checked_text, feeds};
use crate::db::change::Change;
use crate::db::rows::{self, StoredRow};
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::{KeyStatus, Reason, Standing, Status};
use crate::domain::feed::Column;
use crate::domain::fingerprint::Digest;
use crate::domain::ids::{ArrivalId, LoadId, ReviewId, SlotId};
use crate::domain::money::Totals;
use crate::domain::slot::vendor_key;
use crate::domain::value::Value;
use crate::domain::wording::{listed, quoted};
use crate::limits;

const CSV_BATCH: usize = 1_000;

/// One row of the manifest. A file that could not be read has no vendor, date, key status or fingerprint.
#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Load {
    pub id: LoadId,
    pub arrival_id: ArrivalId,
    pub feed: String,
    pub feed_version: i32,
    pub filename: String,
    pub received_at: DateTime<Utc>,
    #[serde(skip)]
    pub slot_id: Option<SlotId>,
    pub vendor: Option<String>,
    pub business_date: Option<NaiveDate>,
    pub batch: Option<String>,
    pub status: Status,
    pub reason: Reason,
    pub flags: Vec<Reason>,
    #[sqlx(json)]
    pub flag_notes: Vec<Flag>,
    /// How far it is from its vendor's usual volume, if that is far.
    pub unusual_volume: Option<String>,
    pub message: String,
    /// Whether this content counts now, whatever this load's own status is.
    pub standing: Standing,
    /// The counted loads through which it does.
    pub counts_as: Vec<LoadId>,
    pub row_count: i64,
    #[sqlx(json)]
    pub totals: Totals,
    pub key_status: Option<KeyStatus>,
    pub content_fingerprint: Option<Digest>,
    pub duplicate_of: Option<LoadId>,
    pub superseded_by: Option<LoadId>,
    /// Counted loads that its approval replaces, whatever their slot.
    pub supersedes: Vec<LoadId>,
    pub is_addition: bool,
    /// For a retry, the review of the load that it repeats.
    pub review_id: Option<ReviewId>,
    /// The review that proposes its withdrawal, or that withdrew it.
    pub withdrawal_id: Option<ReviewId>,
    /// For a quarantine or an unusual volume that someone has acknowledged.
    #[sqlx(json(nullable))]
    pub acknowledgement: Option<Comment>,
}

/// A doubt about a load.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Flag {
    pub flag: Reason,
    /// The other load that raises it.
    pub load_id: Option<LoadId>,
    pub message: String,
}

impl Load {
    /// `"a.csv" (VND-1, 2026-05-30)`.
    pub fn named(&self) -> String {
        let slot = [
            self.vendor.clone(),
            self.business_date.map(|date| date.to_string()),
            self.batch.as_ref().map(|batch| format!("batch {batch}")),
        ];
        format!("{} ({})", quoted(&self.filename), listed(slot.into_iter().flatten()))
    }

    pub(super) fn subject(&self) -> Subject {
        Subject {
            vendor: self.vendor.clone(),
            arrival_id: Some(self.arrival_id),
            load_id: Some(self.id),
            review_id: self.review_id,
            ..Subject::feed(&self.feed)
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LoadFilter {
    pub feed: Option<String>,
    pub status: Option<Status>,
    pub vendor: Option<String>,
    /// The business date.
    pub date: Option<NaiveDate>,
}

impl LoadFilter {
    /// Conditions on `load`.
    pub(super) fn push_to(&self, query: &mut QueryBuilder<Postgres>) -> Result<()> {
        if let Some(feed) = &self.feed {
            let feed = checked_text("feed name", feed, limits::FILENAME_BYTES)?;
            query.push(" AND load.feed_id = (SELECT id FROM loadgate.feeds WHERE name = ").push_bind(feed).push(")");
        }
        if let Some(status) = self.status {
            query.push(" AND load.status = ").push_bind(status);
        }
        if let Some(vendor) = &self.vendor {
            query.push(" AND load.vendor_key = ").push_bind(vendor_key(checked_text(
                "vendor",
                vendor,
                limits::FILENAME_BYTES,
            )?));
        }
        if let Some(date) = self.date {
            query.push(" AND load.business_date = ").push_bind(date);
        }
        Ok(())
    }
}

/// Which loads an operation needs.
pub(super) enum Which<'a> {
    Ids(&'a [LoadId]),
    Readings(&'a [i64]),
    Review(ReviewId),
    /// What counts in these loads' slots, and whatever else they would supersede.
    Displaced(&'a [Load]),
}

fn select() -> QueryBuilder<Postgres> {
    QueryBuilder::new(
        "SELECT load.id, load.arrival_id, feed.name AS feed, load.feed_version, arrival.filename, arrival.received_at,
                load.slot_id, load.vendor, load.business_date, load.batch, load.status, load.reason, load.flags,
                load.flag_notes, load.unusual_volume, load.supersedes, loadgate.counts_as(load) AS counts_as,
                load.message, loadgate.standing(load) AS standing, load.row_count, load.totals, load.key_status,
                load.content_fingerprint, load.duplicate_of, load.superseded_by, load.is_addition,
                coalesce(load.review_id, original.review_id) AS review_id,
                (SELECT id FROM loadgate.reviews WHERE load_id = load.id AND state IN ('OPEN', 'APPROVED')) AS withdrawal_id,
                (SELECT jsonb_build_object('user', name, 'comment', comment, 'at', at) FROM loadgate.acknowledgements
                 JOIN loadgate.users ON users.id = user_id WHERE load_id = load.id) AS acknowledgement
         FROM loadgate.loads load
         JOIN loadgate.feeds feed ON feed.id = load.feed_id
         JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
         LEFT JOIN loadgate.loads original ON original.id = load.duplicate_of
         WHERE ",
    )
}

/// Oldest first.
pub(super) async fn find(db: impl PgExecutor<'_>, which: Which<'_>) -> Result<Vec<Load>> {
    let mut query = select();
    match which {
        Which::Ids(ids) => query.push("load.id = ANY (").push_bind(ids),
        // Shown how few they are, Postgres would plan anew each time, which takes longer than the query.
        Which::Readings(ids) => query.push("load.reading_id = ANY (array(SELECT unnest(").push_bind(ids).push("))"),
        Which::Review(id) => query.push("load.review_id = (").push_bind(id),
        Which::Displaced(by) => {
            let slots: Vec<SlotId> = by.iter().filter_map(|load| load.slot_id).collect();
            let others: Vec<LoadId> = by.iter().flat_map(|load| load.supersedes.iter().copied()).collect();
            query.push("load.status = 'ACCEPTED' AND (load.slot_id = ANY (").push_bind(slots);
            query.push(") OR load.id = ANY (").push_bind(others).push(")")
        }
    };
    Ok(query.push(") ORDER BY load.id").build_query_as().fetch_all(db).await?)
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
    /// Oldest first.
    pub async fn loads(&self, actor: &Actor, filter: &LoadFilter, paging: Paging) -> Result<Page<Load>> {
        actor.require(Permission::ReadLoads)?;
        let mut query = select();
        query.push("load.id > ").push_bind(paging.after.unwrap_or(0));
        filter.push_to(&mut query)?;
        query.push(" ORDER BY load.id LIMIT ").push_bind(paging.fetch_limit()?);
        paging.page(query.build_query_as().fetch_all(&self.pool).await?, |load: &Load| load.id.0)
    }

    pub async fn load(&self, actor: &Actor, id: LoadId) -> Result<Load> {
        actor.require(Permission::ReadLoads)?;
        find(&self.pool, Which::Ids(&[id]))
            .await?
            .pop()
            .ok_or_else(|| Error::NotFound(format!("There is no load {id}.")))
    }

    /// The slot's loads, newest first. What counts is always among them, however many retries came after it.
    pub async fn slot_history(&self, actor: &Actor, slot: SlotId) -> Result<(Vec<Load>, i64)> {
        actor.require(Permission::ReadLoads)?;
        let mut query = select();
        query.push("load.slot_id = ").push_bind(slot);
        query.push(
            " ORDER BY load.status = 'ACCEPTED' DESC, load.status <> 'DUPLICATE_RETRY' DESC, load.id DESC LIMIT ",
        );
        let mut loads: Vec<Load> = query.push_bind(limits::PAGE_ITEMS).build_query_as().fetch_all(&self.pool).await?;
        loads.sort_by_key(|load| std::cmp::Reverse(load.id));
        let total =
            sqlx::query_scalar!(r#"SELECT count(*) AS "total!" FROM loadgate.loads WHERE slot_id = $1"#, slot.0);
        Ok((loads, total.fetch_one(&self.pool).await?))
    }

    /// A page of the rows that a load stores, with the columns of its feed version.
    pub async fn rows(&self, actor: &Actor, load: &Load, offset: i64) -> Result<(Vec<Column>, Vec<StoredRow>)> {
        actor.require(Permission::ReadLoads)?;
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
        let load = self.load(actor, id).await?;
        if !load.status.stores_rows() {
            let way_out = match load.duplicate_of {
                Some(original) => format!("Its rows are those of load {original}"),
                None => format!("Its bytes are the file of arrival {}", load.arrival_id),
            };
            return Err(Error::NotFound(format!("Load {id} is {} and stores no rows. {way_out}.", load.status)));
        }
        let pool = self.pool.clone();
        let feed = feeds::by_name(&pool, &load.feed, Some(load.feed_version)).await?.feed;
        Change::only_record(&pool, &actor.name, Action::RowsExported, load.subject(), Json::Null).await?;
        let cell = move |value: &Value<'_>| match value {
            Value::Text(text) if reader == CsvFor::People => inert(text).into_owned(),
            other => other.to_string(),
        };
        Ok(async_stream::try_stream! {
            let names = feed.columns.iter().map(|column| column.name.as_str());
            yield csv_lines([["load_id", "load_file_name", "source_line"].into_iter().chain(names)])?;
            let (id_cell, name_cell) = (id.to_string(), cell(&Value::Text(load.filename.into())));
            let mut batches = rows::in_order(&pool, &feed, id, 0, None).try_chunks(CSV_BATCH);
            while let Some(batch) = batches.try_next().await.map_err(|failed| failed.1)? {
                let lines = csv_lines(batch.iter().map(|row| {
                    [id_cell.clone(), name_cell.clone(), row.line.to_string()].into_iter().chain(row.values.iter().map(cell))
                }));
                yield lines?;
            }
        })
    }
}
