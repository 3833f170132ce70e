//! The counted statements of other slots that a statement under review holds, whole or in part.

use itertools::Itertools;
use loadgate_core::decide::flags::overlaps::{self, Statement};
use loadgate_core::decide::slot::vendor_key;
use loadgate_core::review::statements::{Held, held};
use loadgate_core::{Amount, Load, LoadId};
use sqlx::PgConnection;

use crate::db::shared_rows;
use crate::intake::facts::statements;
use crate::manifest::loads::{self, Which};
use crate::{Result, feeds};

/// Adds those that it holds whole to `against`, and returns one that it holds in part.
pub(super) async fn note_held(db: &mut PgConnection, new: &[Load], against: &mut Vec<Load>) -> Result<Option<LoadId>> {
    let Some(first) = new.iter().find(|load| load.opening.is_some()) else { return Ok(None) };
    let feed = feeds::by_name(&mut *db, &first.feed, Some(first.feed_version)).await?;
    let mut partly_held = None;
    for load in new.iter().filter(|load| overlaps::applies(&feed.feed) && load.row_count > 0) {
        let entries = shared_rows::entries(db, &feed.feed, &[load.id], None).await?;
        let first_day = entries.iter().map(|entry| entry.day).min();
        let last_day = entries.iter().map(|entry| entry.day).max().max(load.business_date);
        let vendor = Vec::from_iter(load.vendor.as_deref().map(vendor_key));
        let nearby = statements::nearby(db, &feed, &vendor, [first_day, last_day], None).await?;
        let nearby: Vec<Statement> = nearby
            .into_iter()
            .filter(|near| near.counts || near.statement.id == load.id)
            .map(|near| near.statement)
            .collect();
        let Some(own) = nearby.iter().find(|statement| statement.id == load.id) else { continue };
        let is_within =
            |other: &Statement| other.slot != own.slot && (first_day..=last_day).contains(&Some(other.date));
        let others = nearby
            .iter()
            .filter(|other| own.may_share_a_date(other) || (other.row_dates.is_empty() && is_within(other)))
            .collect_vec();
        // In its own slot it is a correction, unless the other began on earlier days and at another balance.
        for old in against.iter().filter(|old| old.slot_id == load.slot_id && old.opening != load.opening) {
            let theirs = shared_rows::entries(db, &feed.feed, &[old.id], None).await?;
            let began_earlier = theirs.iter().any(|entry| Some(entry.day) < first_day);
            partly_held = partly_held.or((began_earlier && held(&entries, &theirs) == Held::Part).then_some(old.id));
        }
        let mut empty = Vec::new();
        let mut holds_any = false;
        for old in loads::find(&mut *db, Which::Ids(&others.iter().map(|other| other.id).collect_vec())).await? {
            if against.iter().any(|known| known.id == old.id) {
                continue;
            }
            // An equal entry of the same day is another one if the balances have room for both.
            let moves_money = old.totals.iter().any(|(_, amount)| amount != Amount::ZERO);
            let stands_beside = moves_money
                && old.opening != load.opening
                && others.iter().any(|other| other.id == old.id && own.can_stand_beside(other, &nearby));
            match held(&entries, &shared_rows::entries(db, &feed.feed, &[old.id], None).await?) {
                _ if old.row_count == 0 => empty.push(old),
                _ if stands_beside => {}
                Held::Nothing => {}
                Held::Part => partly_held = Some(old.id),
                Held::All => {
                    holds_any = true;
                    against.push(old);
                }
            }
        }
        // Their balances would no longer follow on.
        against.extend(empty.into_iter().filter(|_| holds_any));
    }
    Ok(partly_held)
}
