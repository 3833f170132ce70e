//! Which rows of counted loads give way, and which go on counting in a carried load.

use serde::{Deserialize, Serialize};

use super::diff::Row;
use crate::read::{Piece, SlotSummary};
use crate::{Feed, Inexact, Load, LoadId, Totals};

/// How an update meets the loads that a review is against, which stand in this order: those that it leaves alone,
/// those that it supersedes whole, then one for each of `carried`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Update {
    pub untouched: usize,
    /// Those of the review's own slots first.
    pub carried: Vec<Carry>,
    pub carried_in_own_slots: usize,
    /// Some rows that count in its slots have no keys, so nothing can be updated by key.
    #[serde(default)]
    pub meets_keyless_rows: bool,
}

/// The rows of a load that go on counting when it ceases to.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Carry {
    pub source: LoadId,
    pub row_count: i64,
    pub totals: Totals,
    /// The parts and lines of the others.
    #[serde(skip)]
    pub dropped: Vec<(i16, i32)>,
}

/// What an update does to a counted load, in the order in which a review lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Untouched,
    LeavesWhole,
    CarriedInOwnSlot,
    CarriedElsewhere,
}

impl Update {
    /// Puts `against` in order. `carries` are for those of them that have a key of `new`.
    pub fn of(new: &[Load], against: &mut [Load], carries: Vec<Carry>, meets_keyless_rows: bool) -> Self {
        let carry_of = |old: &Load| carries.iter().find(|carry| carry.source == old.id);
        let fate = |old: &Load| match (new.iter().any(|load| load.slot_id == old.slot_id), carry_of(old)) {
            _ if new.iter().any(|load| load.supersedes.contains(&old.id)) => Fate::LeavesWhole,
            (true, None) => Fate::Untouched,
            (false, None) => Fate::LeavesWhole,
            (true, Some(_)) => Fate::CarriedInOwnSlot,
            (false, Some(_)) => Fate::CarriedElsewhere,
        };
        against.sort_by_cached_key(fate);
        let count = |wanted: Fate| against.iter().filter(|old| fate(old) == wanted).count();
        let carried = against.iter().filter(|old| fate(old) >= Fate::CarriedInOwnSlot).filter_map(carry_of);
        Self {
            untouched: count(Fate::Untouched),
            carried_in_own_slots: count(Fate::CarriedInOwnSlot),
            carried: carried.cloned().collect(),
            meets_keyless_rows,
        }
    }
}

impl Carry {
    /// `dropped` are rows of `source`, in order.
    pub fn without<'a>(
        feed: &Feed,
        source: &Load,
        dropped: impl Iterator<Item = &'a Row> + Clone,
    ) -> Result<Self, Inexact> {
        let totals = source.totals.minus(&totals_of(feed, dropped.clone())?)?;
        let dropped: Vec<(i16, i32)> = dropped.map(|row| (row.id.1, row.id.2)).collect();
        Ok(Self { source: source.id, row_count: source.row_count - dropped.len() as i64, totals, dropped })
    }
}

pub fn totals_of<'a>(feed: &Feed, rows: impl IntoIterator<Item = &'a Row>) -> Result<Totals, Inexact> {
    let mut piece = Piece::new(feed);
    rows.into_iter().try_for_each(|row| piece.add(&row.values))?;
    Ok(piece.finish(&SlotSummary::empty(feed, "", Default::default())).tally.totals)
}
