//! Loads that go on counting some of another's rows: after an update, or because people left lines out.

use itertools::Itertools;
use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::read::{Piece, SlotSummary};
use loadgate_core::review::proposal::{Carry, Effect};
use loadgate_core::{Act, Load, LoadId, Review, Subject};
use serde_json::json;
use sqlx::PgConnection;

use super::update::totals_of;
use crate::db::change::Change;
use crate::db::rows;
use crate::service::loads::{self};
use crate::service::{Error, Result, feeds, invalid};

/// For each of `loads` that has some of these lines, what would be left of it.
pub(super) async fn without_lines(db: &mut PgConnection, loads: &[Load], lines: &[i32]) -> Result<Vec<Carry>> {
    let Some(first) = loads.first().filter(|_| !lines.is_empty()) else { return Ok(Vec::new()) };
    let feed = feeds::by_name(&mut *db, &first.feed, Some(first.feed_version)).await?.feed;
    let rows = rows::on_lines(db, &feed, &loads.iter().map(|load| load.id).collect_vec(), lines).await?;
    for line in lines {
        match rows.iter().filter(|row| row.id.2 == *line).count() {
            0 => return Err(invalid!("Line {line} is not among these rows. Give the lines as the page shows them.")),
            1 => {}
            _ => {
                return Err(invalid!(
                    "Several files here have a line {line}, so it is not clear which to leave out. Reject this, and \
                     send them one by one."
                ));
            }
        }
    }
    if rows.len() as i64 == loads.iter().map(|load| load.row_count).sum::<i64>() {
        return Err(invalid!("That leaves out every row. Reject or withdraw them as a whole."));
    }
    let carry = |load: &Load| {
        let own = rows.iter().filter(|row| row.id.0 == load.id.0).collect_vec();
        let (totals, dropped) = (
            load.totals.minus(&totals_of(&feed, own.iter().copied())?)?,
            own.iter().map(|row| (row.id.1, row.id.2)).collect(),
        );
        Ok::<_, Error>(Carry { source: load.id, row_count: load.row_count - own.len() as i64, totals, dropped })
    };
    loads.iter().filter(|load| rows.iter().any(|row| row.id.0 == load.id.0)).map(carry).collect()
}

/// A carried load belongs to its source's file, since its rows do. Returns each trimmed load with its successor.
pub(super) async fn carry_on(
    change: &mut Change,
    review: &Review,
    effect: Effect<'_>,
) -> Result<Vec<(LoadId, LoadId)>> {
    let mut successors = Vec::new();
    for carry in effect.carried.iter().filter(|carry| carry.row_count > 0).chain(effect.trimmed) {
        let source = effect
            .loads()
            .find(|load| load.id == carry.source)
            .ok_or_else(|| Error::internal("a carry without its source"))?;
        let feed = feeds::by_name(change.db(), &source.feed, Some(source.feed_version)).await?;
        let (id, mut piece) = (loads::new_ids(change, 1).await?[0], Piece::new(&feed.feed));
        rows::carry(change.db(), &feed.feed, source.id, id, &carry.dropped).await?;
        rows::for_each_of(change.db(), &feed.feed, &[id], &feed.feed.columns, |_, values| {
            Ok::<_, Error>(piece.add(values)?)
        })
        .await?;
        let slot = SlotSummary::empty(
            &feed.feed,
            source.vendor.as_deref().unwrap_or_default(),
            source.business_date.unwrap_or_default(),
        );
        let rows = piece.finish(&SlotSummary {
            batch: source.batch.clone(),
            key_status: source.key_status.unwrap_or(slot.key_status),
            ..slot
        });
        let stored = sqlx::query!("SELECT reading_id, lessons FROM loadgate.loads WHERE id = $1", source.id.0)
            .fetch_one(change.db())
            .await?;
        let mut load = NewLoad::carried(id, source, &rows, review.id, stored.lessons);
        if effect.is_trimmed(source) {
            load = load.leaving_out(&carry.dropped, review.id, source);
            successors.push((source.id, id));
        }
        sqlx::query_file!(
            "sql/intake/insert_loads.sql",
            stored.reading_id,
            source.arrival_id.0,
            feed.id.0,
            json!([load])
        )
        .execute(change.db())
        .await?;
        change.note_counting(id, true);
        change.note(
            Subject { load_id: Some(id), review_id: Some(review.id), ..source.subject() },
            Act::LoadDecided(Box::new(load.without_cells())),
        );
    }
    Ok(successors)
}
