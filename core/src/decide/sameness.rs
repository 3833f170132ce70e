//! What "the same content" means: for a new load when it is decided, and for any load afterwards.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::fingerprint::Content;
use super::flags::unusual_volume::Volume;
use crate::feed::{Pattern, change};
use crate::read::SlotSummary;
use crate::{Balances, Column, Feed, LoadId, ReviewId, Standing, Status, Totals};

/// A load that a slot has, and that stores rows.
pub struct StoredLoad {
    pub id: LoadId,
    pub status: Status,
    pub review_id: Option<ReviewId>,
    /// The very same bytes under the same feed version, as an earlier edition of the reader saw them.
    pub is_read_anew: bool,
    pub filename: String,
    pub received_at: DateTime<Utc>,
    pub feed_version: i32,
    pub row_count: i64,
    pub totals: Totals,
    pub content: Content,
    pub whole: Option<Whole>,
    pub balances: Option<Balances>,
    /// Its withdrawal has been proposed.
    pub is_in_question: bool,
    pub has_unusual_volume: bool,
    /// The latest date of its vendor in its file.
    pub file_reaches: NaiveDate,
}

impl StoredLoad {
    pub fn volume(&self) -> Volume {
        Volume { rows: self.row_count, totals: self.totals.clone() }
    }
}

/// All of a file's rows for the slot, of which a load holds only the new ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Whole {
    #[serde(flatten)]
    pub content: Content,
    /// The counted loads that held the others.
    pub beside: Vec<LoadId>,
}

/// Whether new rows are known, without a look at any, to be those of a growing slot's `counted` loads taken together.
pub fn is_last_whole(new: &Content, feed_version: i32, counted: &[&StoredLoad]) -> bool {
    let Some((last, others)) = counted.split_last() else { return false };
    let whole = last.whole.as_ref().filter(|_| last.feed_version == feed_version);
    whole.is_some_and(|whole| new.is_same_as(&whole.content) && others.iter().map(|load| &load.id).eq(&whole.beside))
}

pub fn balances_of(loads: &[&StoredLoad]) -> Option<Balances> {
    Balances::joined(loads.iter().map(|load| load.balances.as_ref()))
}

/// The same rows with other balances are a correction.
pub fn has_balances_of(new: &SlotSummary, others: &[&StoredLoad]) -> bool {
    Balances::agree(new.balances.as_ref(), balances_of(others).as_ref())
}

pub enum Sameness {
    Known(bool),
    /// Stored fingerprints cannot tell. It is the same if both sides' rows have one fingerprint over these columns.
    IfEqualOn(Vec<Column>),
}

/// Whether new rows are those of `others` taken together, which were read under `versions`.
pub fn compare(feed: &Feed, new: &Content, row_count: i64, others: &[&StoredLoad], versions: &[Arc<Feed>]) -> Sameness {
    match (others, versions) {
        _ if row_count != others.iter().map(|other| other.row_count).sum::<i64>() => Sameness::Known(false),
        _ if row_count == 0 => Sameness::Known(true),
        ([other], _) if other.is_read_anew => Sameness::Known(true),
        ([other], [version]) if change::hashes_alike(feed, version) => Sameness::Known(new.is_same_as(&other.content)),
        _ => Sameness::IfEqualOn(change::comparable_columns(feed, new.key_fingerprint.is_some(), versions)),
    }
}

/// What the manifest records of a load's content, and of what `compare` found when it was decided.
#[derive(Debug, Deserialize)]
pub struct Recorded {
    id: LoadId,
    status: Status,
    feed_version: i32,
    #[serde(flatten)]
    content: Option<Content>,
    duplicate_of: Option<LoadId>,
    same_as: Vec<LoadId>,
    same_as_together: Option<Vec<LoadId>>,
    pattern: Option<Pattern>,
    is_partial: bool,
    #[serde(flatten)]
    balances: Option<Balances>,
}

impl Recorded {
    fn is_same_as(&self, other: &Self) -> bool {
        if self.is_partial {
            return false;
        }
        let contents = self.content.as_ref().zip(other.content.as_ref());
        self.same_as.contains(&other.id)
            || (self.same_as_together.is_none() && other.same_as.contains(&self.duplicate_of.unwrap_or(self.id)))
            || (self.feed_version == other.feed_version
                && Balances::agree(self.balances.as_ref(), other.balances.as_ref())
                && contents.is_some_and(|(own, other)| own.is_same_as(other)))
    }

    /// Whether its content counts now, and through which loads. `live` are its slot's counted and pending loads.
    pub fn standing(&self, live: &[Self]) -> (Standing, Vec<LoadId>) {
        let counted = || live.iter().chain([self]).filter(|load| load.status == Status::Accepted);
        let together =
            self.same_as_together.clone().filter(|all| all.iter().all(|id| counted().any(|load| load.id == *id)));
        // A growing file speaks for its whole slot, so having the rows of one load among several makes it a correction.
        let speaks_for_all = self.pattern == Some(Pattern::Growing) && self.same_as.is_empty() && counted().count() > 1;
        let twins = || {
            counted().filter(|load| self.is_same_as(load) && (!speaks_for_all || self.duplicate_of == Some(load.id)))
        };
        let twin = || Some(vec![twins().map(|load| load.id).min()?]);
        match (self.status == Status::Accepted).then(|| vec![self.id]).or(together).or_else(twin) {
            Some(loads) => (Standing::Counted, loads),
            None if live.iter().any(|load| load.status == Status::CorrectionPending && self.is_same_as(load)) => {
                (Standing::AwaitingReview, Vec::new())
            }
            None => (Standing::NotCounted, Vec::new()),
        }
    }
}
