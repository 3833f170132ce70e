//! Loads that go on counting some of another's rows: after an update, or because people left lines out.

use itertools::Itertools;
use loadgate_core::review::effect::Effect;
use loadgate_core::review::update::Carry;
use loadgate_core::{Load, LoadId, Review};
use sqlx::PgConnection;

use crate::db::rows;
use crate::manifest::write;
use crate::operation::Change;
use crate::{Error, Result, feeds, invalid};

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
    let carry = |load: &Load| Ok(Carry::without(&feed, load, rows.iter().filter(|row| row.id.0 == load.id.0))?);
    loads.iter().filter(|load| rows.iter().any(|row| row.id.0 == load.id.0)).map(carry).collect()
}

/// Returns each trimmed load with its successor.
pub(super) async fn carry_on(
    change: &mut Change,
    review: &Review,
    effect: Effect<'_>,
) -> Result<Vec<(LoadId, LoadId)>> {
    let mut successors = Vec::new();
    for carry in effect.carried.iter().filter(|carry| carry.row_count > 0).chain(effect.trimmed) {
        let source = effect.loads().find(|load| load.id == carry.source);
        let source = source.ok_or_else(|| Error::internal("a carry without its source"))?;
        let id = write::carry(change, review.id, source, carry, effect.is_trimmed(source)).await?;
        successors.extend(effect.is_trimmed(source).then_some((source.id, id)));
    }
    Ok(successors)
}
