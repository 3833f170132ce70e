//! The only writer of loads and their digests, for files, adjustments and carrying alike. Each write has its event.
//!
//! A file's rows go in first, through `copy`, whose digests a load must bring along to enter.

use loadgate_core::audit::LoadMove;
use loadgate_core::decide::digests::Digests;
use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::read::{Piece, SlotSummary};
use loadgate_core::review::effect::Move;
use loadgate_core::review::update::Carry;
use loadgate_core::{Act, ArrivalId, Feed, Load, LoadId, ReviewId, SlotId, Status, Subject};
use serde_json::json;
use sqlx::{AssertSqlSafe, PgConnection};

use super::digests;
use crate::db::feed_table::{stored_names, table};
use crate::db::rows;
use crate::db::types::{ids, numbers};
use crate::erasure::seal;
use crate::feeds::{self, Versioned};
use crate::operation::Change;
use crate::{Error, Result};

/// The reading that some loads belong to.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub feed: &'a Versioned,
    pub arrival: ArrivalId,
    pub reading: i64,
}

/// A new load, with the digests of the rows that are stored under its id.
pub struct Entry {
    pub load: NewLoad,
    pub digests: Digests,
}

impl Entry {
    pub fn without_rows(load: NewLoad) -> Self {
        Self { load, digests: Digests::default() }
    }
}

/// A load has its id before it is written, since its rows are stored first.
pub async fn new_ids(change: &mut Change, count: usize) -> Result<Vec<LoadId>> {
    let next = sqlx::query_scalar!(
        r#"SELECT nextval('loadgate.loads_id_seq') AS "id!" FROM generate_series(1, $1)"#,
        count as i32
    );
    Ok(ids(next.fetch_all(change.db()).await?))
}

/// The slots of these keys, in their order. Those that are new are made.
pub async fn claim_slots(db: &mut PgConnection, feed: &Versioned, keys: &[String]) -> Result<Vec<SlotId>> {
    Ok(ids(sqlx::query_file_scalar!("sql/manifest/claim_slots.sql", feed.id.0, keys).fetch_all(db).await?))
}

pub async fn enter(change: &mut Change, from: Provenance<'_>, entries: Vec<Entry>) -> Result<()> {
    let mut loads = Vec::new();
    for Entry { load, digests } in entries {
        digests::store(change.db(), &from.feed.feed, load.id, &digests).await?;
        loads.push(load);
    }
    insert(change, from, loads, None).await
}

/// One load for the whole file, with the `vendor` that it stands under.
pub async fn quarantine(
    change: &mut Change,
    from: Provenance<'_>,
    load: NewLoad,
    vendor: Option<String>,
) -> Result<()> {
    let id = load.id;
    let (key, date) = load.filed_under.clone().map(|filed| (filed.vendor_key, filed.business_date)).unwrap_or_default();
    let days = load.quarantined_days.clone().unwrap_or_default();
    insert(change, from, vec![load], None).await?;
    sqlx::query_file!(
        "sql/manifest/insert_quarantine.sql",
        id.0,
        vendor,
        key,
        date,
        days.has_no_others,
        json!(days.days)
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Makes the load that goes on counting some of `source`'s rows. It belongs to the source's file, since its rows do.
pub async fn carry(
    change: &mut Change,
    review: ReviewId,
    source: &Load,
    carry: &Carry,
    is_left_out: bool,
) -> Result<LoadId> {
    let feed = feeds::by_name(change.db(), &source.feed, Some(source.feed_version)).await?;
    let id = new_ids(change, 1).await?[0];
    copy_stored_rows(change.db(), &feed.feed, source.id, id, &carry.dropped).await?;
    digests::inherit(change.db(), source.id, id).await?;

    let mut piece = Piece::new(&feed.feed);
    let add = |_, values: &[loadgate_core::Value<'_>]| piece.add(values).map_err(Error::from);
    rows::for_each_of(change.db(), &feed.feed, &[id], &feed.feed.columns, add).await?;
    let vendor = source.vendor.as_deref().unwrap_or_default();
    let slot = SlotSummary::empty(&feed.feed, vendor, source.business_date.unwrap_or_default());
    let key_status = source.key_status.unwrap_or(slot.key_status);
    let rows = piece.finish(&SlotSummary { batch: source.batch.clone(), key_status, ..slot });

    let stored = sqlx::query!("SELECT reading_id, lessons FROM loadgate.loads WHERE id = $1", source.id.0);
    let stored = stored.fetch_one(change.db()).await?;
    let mut load = NewLoad::carried(id, source, &rows, review, stored.lessons);
    if is_left_out {
        load = load.leaving_out(&carry.dropped, review, source);
    }
    let from = Provenance { feed: &feed, arrival: source.arrival_id, reading: stored.reading_id };
    insert(change, from, vec![load], Some(review)).await?;
    Ok(id)
}

pub async fn move_loads(change: &mut Change, review: ReviewId, moves: Vec<Move<'_>>) -> Result<()> {
    let ids = numbers(moves.iter().map(|step| &step.load.id));
    let mut rows = Vec::new();
    for Move { load, to: status, is_addition, superseded_by } in moves {
        rows.push(json!({"id": load.id, "status": status, "is_addition": is_addition, "superseded_by": superseded_by}));
        let act = match status {
            Status::Accepted => Act::LoadAccepted,
            Status::Superseded if load.status == Status::CorrectionPending => Act::LoadOvertaken,
            Status::Superseded => Act::LoadSuperseded,
            Status::Withdrawn => Act::LoadWithdrawn,
            _ => Act::LoadRejected,
        };
        change.note(
            Subject { review_id: Some(review), ..load.subject() },
            act(LoadMove { status, is_addition, superseded_by }),
        );
        if status == Status::Accepted || load.status == Status::Accepted {
            change.note_counting(load.id, status == Status::Accepted);
        }
    }
    let update = sqlx::query!(
        "UPDATE loadgate.loads load
         SET status = moved.status, is_addition = moved.is_addition, superseded_by = moved.superseded_by
         FROM jsonb_populate_recordset(NULL::loadgate.loads, $1) moved WHERE load.id = moved.id
           AND load.id = ANY ($2)",
        json!(rows),
        &ids
    );
    Ok(update.execute(change.db()).await.map(drop)?)
}

/// `cause` is the review whose approval makes these loads, if one does.
async fn insert(change: &mut Change, from: Provenance<'_>, loads: Vec<NewLoad>, cause: Option<ReviewId>) -> Result<()> {
    sqlx::query_file!("sql/manifest/insert_loads.sql", from.reading, from.arrival.0, from.feed.id.0, json!(loads))
        .execute(change.db())
        .await?;
    let with_rows = numbers(loads.iter().filter(|load| load.status.stores_rows()).map(|load| &load.id));
    for load in loads {
        let subject = Subject {
            vendor: load.vendor.clone(),
            arrival_id: Some(from.arrival),
            load_id: Some(load.id),
            review_id: cause.or(load.review_id),
            ..Subject::feed(&from.feed.feed.name)
        };
        if load.status == Status::Accepted {
            change.note_counting(load.id, true);
        }
        change.note(subject, Act::LoadDecided(Box::new(load.without_cells())));
    }
    let erased_by = sqlx::query_scalar!(
        "SELECT loadgate.erased_by(arrival) FROM loadgate.arrivals arrival WHERE id = $1",
        from.arrival.0
    );
    if !with_rows.is_empty()
        && let Some(review) = erased_by.fetch_one(change.db()).await?
    {
        seal::loads(change, ReviewId(review), &with_rows, &Default::default()).await?;
    }
    Ok(())
}

/// Copies a load's rows to another, but for the parts and lines that are `dropped`.
async fn copy_stored_rows(
    db: &mut PgConnection,
    feed: &Feed,
    source: LoadId,
    to: LoadId,
    dropped: &[(i16, i32)],
) -> sqlx::Result<()> {
    let names = stored_names(&feed.columns);
    let table = table(feed);
    let statement = format!(
        "INSERT INTO {table} (load_id, _part, source_line, {names}) SELECT $2, _part, source_line, {names}
         FROM {table} WHERE load_id = $1
           AND (_part, source_line) NOT IN (SELECT * FROM unnest($3::smallint[], $4::integer[]))"
    );
    let (parts, lines): (Vec<i16>, Vec<i32>) = dropped.iter().copied().unzip();
    sqlx::query(AssertSqlSafe(statement)).bind(source.0).bind(to.0).bind(parts).bind(lines).execute(db).await.map(drop)
}
