//! The flag `KEY_SEEN`: one invoice under two dates or batches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use sqlx::{AssertSqlSafe, PgConnection};

use super::Occasion;
use super::new_load::Candidate;
use crate::db::feed_table::table;
use crate::db::{identifier, key_digests};
use crate::domain::codes::{Reason, Status};
use crate::domain::feed::{Column, ColumnRole, Feed};
use crate::domain::ids::LoadId;
use crate::domain::slot::vendor_key;
use crate::domain::wording::{listed, quoted};
use crate::service::Result;
use crate::service::loads::{self, Flag, Which};

/// A pending load matters too: it could be approved after this one had begun to count.
pub(super) async fn in_other_arrivals(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    load: &Candidate<'_>,
) -> Result<Option<Flag>> {
    if load.key_digests.is_empty() {
        return Ok(None);
    }
    let feed = &occasion.feed.feed;
    let nearby = sqlx::query_scalar!(
        r#"SELECT id AS "id: LoadId" FROM loadgate.loads
           WHERE feed_id = $1 AND vendor_key = $2 AND business_date BETWEEN $3::date - $4::int AND $3::date + $4::int
             AND status IN ('ACCEPTED', 'CORRECTION_PENDING') AND slot_id <> $5 AND id <> ALL ($6) AND arrival_id <> $7"#,
        occasion.feed.id.0,
        vendor_key(&load.slot.vendor),
        load.slot.last_row_date,
        i32::from(feed.delivery.key_window_days),
        load.history.id.0,
        &load.supersedes as _,
        occasion.arrival.0
    );
    let mut nearby = nearby.fetch_all(&mut *db).await?;
    if !nearby.is_empty() {
        nearby = key_digests::suspects(db, feed, &load.key_digests, nearby).await?;
    }
    let Some(shared) = Shared::most(db, feed, load.id, &nearby).await? else {
        return Ok(None);
    };
    Ok(loads::find(db, Which::Ids(&[shared.other])).await?.pop().map(|other| match other.status {
        Status::Accepted => shared.flag(["counts already", "count already"], &other.named()),
        _ => shared.flag(["awaits review", "await review"], &other.named()),
    }))
}

/// Of two loads the later is flagged, as if each had been sent by itself.
pub(super) async fn within_arrival(
    db: &mut PgConnection,
    feed: &Feed,
    all: &[Candidate<'_>],
) -> Result<HashMap<LoadId, Flag>> {
    let mut flags = HashMap::new();
    for (load, earlier) in suspects_within(feed, all) {
        let Some(shared) = Shared::most(db, feed, load, &Vec::from_iter(earlier)).await? else {
            continue;
        };
        let other = all.iter().find(|other| other.id == shared.other);
        flags.extend(other.map(|other| {
            (load, shared.flag(["stands", "stand"], &format!("this file's rows for {} too", other.slot)))
        }));
    }
    Ok(flags)
}

/// For each load, the nearest earlier ones of its vendor that have one of its digests.
fn suspects_within(feed: &Feed, all: &[Candidate<'_>]) -> BTreeMap<LoadId, BTreeSet<LoadId>> {
    let keyed = all.iter().filter(|load| !load.key_digests.is_empty());
    let mut suspects: BTreeMap<LoadId, BTreeSet<LoadId>> = BTreeMap::new();
    for loads in
        keyed.into_group_map_by(|load| vendor_key(&load.slot.vendor)).into_values().filter(|loads| loads.len() > 1)
    {
        let digests =
            loads.iter().map(|load| load.key_digests.iter().map(|&digest| (digest, load.slot.last_row_date, load.id)));
        for ((digest, date, earlier), (next_digest, next_date, later)) in digests.kmerge().tuple_windows() {
            if digest == next_digest
                && earlier != later
                && (next_date - date).num_days() <= feed.delivery.key_window_days.into()
            {
                suspects.entry(later).or_default().insert(earlier);
            }
        }
    }
    suspects
}

/// Keys that another load has with the same amount and currency.
#[derive(sqlx::FromRow)]
struct Shared {
    other: LoadId,
    count: i64,
    example: String,
}

impl Shared {
    async fn most(db: &mut PgConnection, feed: &Feed, load: LoadId, others: &[LoadId]) -> Result<Option<Self>> {
        if others.is_empty() {
            return Ok(None);
        }
        let is_matched =
            |column: &&Column| matches!(column.role, Some(ColumnRole::Key | ColumnRole::Amount | ColumnRole::Currency));
        let statement = format!(
            "SELECT old.load_id AS other, count(*), min(concat_ws(', ', {})) AS example FROM {table} new JOIN {table} old USING ({})
             WHERE new.load_id = $1 AND old.load_id = ANY ($2) GROUP BY old.load_id ORDER BY 2 DESC, 1 LIMIT 1",
            listed(feed.keys().map(|column| identifier(&column.name))),
            listed(feed.columns.iter().filter(is_matched).map(|column| identifier(&column.name))),
            table = table(feed)
        );
        Ok(sqlx::query_as(AssertSqlSafe(statement)).bind(load).bind(others).fetch_optional(db).await?)
    }

    fn flag(&self, [singular, plural]: [&str; 2], place: &str) -> Flag {
        let keys = match self.count {
            1 => format!("The key {} {singular}", quoted(&self.example)),
            count => format!("{count} of its keys, such as {}, {plural}", quoted(&self.example)),
        };
        Flag {
            flag: Reason::KeySeen,
            load_id: Some(self.other),
            message: format!("{keys}, with the same amount, in {place}."),
        }
    }
}
