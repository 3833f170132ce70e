//! What "the same content" means: for a new load when it is decided, and for any load afterwards.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::fingerprint::Content;
use super::flags::Flag;
use super::flags::unusual_volume::Volume;
use super::sieve::Holder;
use crate::feed::{Pattern, change};
use crate::read::SlotSummary;
use crate::{ArrivalId, Balances, Column, Feed, LoadId, Reason, ReviewId, Standing, Status, Totals};

/// A load that a slot has, and that stores rows.
pub struct StoredLoad {
    pub id: LoadId,
    pub arrival_id: ArrivalId,
    pub status: Status,
    pub reason: Reason,
    pub flags: Vec<Flag>,
    pub superseded_by: Option<LoadId>,
    pub key_sharers: Vec<LoadId>,
    pub review_id: Option<ReviewId>,
    /// If it is rejected: how many loads its review had.
    pub review_load_count: i64,
    pub is_bystander: bool,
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

    pub has_unusual_volume: bool,
    /// The latest date of its vendor in its file.
    pub file_reaches: NaiveDate,
}

impl StoredLoad {
    pub fn as_holder(&self) -> Holder {
        let &Self { id, arrival_id: arrival, status, superseded_by, is_bystander, .. } = self;
        Holder { id, arrival, status, superseded_by, is_bystander }
    }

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
        // A load that was carried after an erasure has the fingerprint of what was left.
        ([other], [version])
            if change::hashes_alike(feed, version)
                && (other.reason != Reason::Carried || feed.file.erased.is_empty()) =>
        {
            Sameness::Known(new.is_same_as(&other.content))
        }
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
    reason: Reason,
    /// For a retry, that of the load which it repeats.
    review_id: Option<ReviewId>,
    #[serde(default)]
    is_overtaken: bool,
    carried_from: Option<LoadId>,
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
        if self.status == Status::Accepted {
            return (Standing::Counted, vec![self.id]);
        }
        let with = |status: Status| live.iter().filter(move |load| load.status == status);
        // The load that has taken the place of the one that it was, or that it repeats.
        let heir = live.iter().find(|load| self.review_id.is_some() && load.review_id == self.review_id);
        let find = |id: &LoadId| {
            // An update that it rested on has carried the other rows on.
            let carried = || heir.and(live.iter().find(|load| load.carried_from == Some(*id)));
            let own = live.iter().find(|load| load.id == *id);
            own.or(heir.filter(|_| Some(*id) == self.duplicate_of)).or_else(carried)
        };
        let together = self.same_as_together.as_ref().and_then(|all| all.iter().map(find).collect());
        // A growing file speaks for its whole slot, so having the rows of one load among several makes it a correction.
        let speaks_for_all = self.pattern == Some(Pattern::Growing) && with(Status::Accepted).count() > 1;
        let is_twin = |load: &&Self| {
            let is_named =
                self.duplicate_of == Some(load.id) || (self.duplicate_of.is_none() && self.same_as.contains(&load.id));
            self.is_same_as(load) && (!speaks_for_all || is_named)
        };
        let whole_heir = heir.filter(|_| self.is_overtaken || self.reason == Reason::SameContent);
        let one = || {
            let awaited = || with(Status::CorrectionPending).find(|load| self.is_same_as(load));
            with(Status::Accepted).filter(is_twin).min_by_key(|load| load.id).or(whole_heir).or_else(awaited)
        };
        let through: Option<Vec<&Self>> = together.or_else(|| Some(vec![one()?]));
        match through {
            Some(loads) if loads.iter().all(|load| load.status == Status::Accepted) => {
                (Standing::Counted, loads.iter().map(|load| load.id).collect())
            }
            Some(_) => (Standing::AwaitingReview, Vec::new()),
            None => (Standing::NotCounted, Vec::new()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A load of a growing feed, whose content is one letter.
    fn load(id: i64, status: &str, content: &str, more: serde_json::Value) -> Recorded {
        let mut load = json!({
            "id": id, "status": status, "feed_version": 1, "content_fingerprint": content.repeat(64), "same_as": [],
            "pattern": "growing", "is_partial": false, "reason": "SAME_CONTENT",
        });
        load.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        serde_json::from_value(load).unwrap()
    }

    #[test]
    fn a_retry_stands_as_the_loads_that_have_its_rows() {
        let live = [
            load(1, "ACCEPTED", "a", json!({})),
            load(2, "ACCEPTED", "b", json!({})),
            load(5, "CORRECTION_PENDING", "c", json!({"review_id": 7})),
        ];
        for (content, more, expected) in [
            ("d", json!({"duplicate_of": 1, "same_as_together": [1, 2]}), Standing::Counted),
            ("d", json!({"duplicate_of": 5, "same_as_together": [1, 5]}), Standing::AwaitingReview),
            ("d", json!({"duplicate_of": 3, "same_as_together": [1, 3]}), Standing::NotCounted),
            ("c", json!({"duplicate_of": 5}), Standing::AwaitingReview),
            // Load 4 has given way to load 5.
            ("e", json!({"duplicate_of": 4, "review_id": 7}), Standing::AwaitingReview),
            // It repeats a rejected correction that dropped load 2's rows.
            ("a", json!({"duplicate_of": 3, "same_as": [3], "review_id": 6}), Standing::NotCounted),
        ] {
            assert_eq!(load(9, "DUPLICATE_RETRY", content, more.clone()).standing(&live).0, expected, "{more}");
        }
    }
}
