//! The loads and closed periods that are on record.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use crate::assure::blocker::Blocker;
use crate::decide::flags::{Flag, OtherLoad};
use crate::feed::Pattern;
use crate::{
    ArrivalId, Balances, Comment, Digest, KeyStatus, LoadId, Reason, ReviewId, SlotId, Standing, Status, Subject,
    Totals, listed, quoted,
};

/// One row of the manifest. A file that could not be read has no vendor, date, key status or fingerprint.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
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
    pub flag_notes: Vec<Flag>,
    /// How far it is from its vendor's usual volume, if that is far.
    pub unusual_volume: Option<String>,
    pub message: String,
    /// Whether this content counts now, whatever this load's own status is.
    pub standing: Standing,
    /// The counted loads through which it does.
    pub counts_as: Vec<LoadId>,
    pub row_count: i64,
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
    pub acknowledgement: Option<Comment>,
    /// Who rejected it, and why.
    #[serde(default)]
    pub rejection: Option<Comment>,
    /// It never counted, and nobody rejected it: another file took its place.
    #[serde(default)]
    pub is_overtaken: bool,
    /// It waited only because its file changes another day.
    #[serde(default)]
    pub is_bystander: bool,
    /// The lines that people left out of it. Its other rows went on counting in a carried load.
    #[serde(default)]
    pub without_lines: Vec<i32>,
    /// Other loads that had the key of one of its rows when it came.
    #[serde(default)]
    pub key_sharers: Vec<LoadId>,
    /// The retry whose rows it holds, since the review that had them closed without counting them.
    #[serde(default)]
    pub in_place_of: Option<LoadId>,
    /// The later file that leaves it out, while that puts its day in doubt.
    pub left_out_by: Option<ArrivalId>,
    /// That it is right all the same.
    pub confirmation: Option<Comment>,
    /// Its feed's, if files overlap under that.
    pub pattern: Option<Pattern>,
    /// The load whose rows it goes on counting.
    pub carried_from: Option<LoadId>,
    /// The parts and lines of that load which people left out.
    pub left_out_lines: Option<Vec<(i16, i32)>>,
    /// Where its file gives balances.
    pub opening: Option<Totals>,
    pub closing: Option<Totals>,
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

    pub fn balances(&self) -> Option<Balances> {
        Balances::of(self.opening.clone(), self.closing.clone())
    }

    pub fn as_other(&self) -> OtherLoad {
        OtherLoad { id: self.id, status: self.status, name: self.named() }
    }

    pub fn subject(&self) -> Subject {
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

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Period {
    pub id: i64,
    pub feed: String,
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// What counted for its dates when it was closed.
    pub totals: Totals,
    pub totals_now: Totals,
    pub comment: String,
    pub closed_by: String,
    pub closed_at: DateTime<Utc>,
    pub reopened_at: Option<DateTime<Utc>>,
    pub restatements: Vec<Restatement>,
    /// The close of several feeds that it is part of.
    pub close_id: Option<i64>,
    /// What was open when it was closed.
    #[serde(default)]
    pub blockers: Vec<Blocker>,
    /// Otherwise it was closed by 0.1.0, and is totalled by each load's date.
    #[serde(default)]
    pub by_row_date: bool,
    /// The review that proposes to reopen it, or that did.
    pub reopening_id: Option<ReviewId>,
    /// Who proposed that, and who approved it.
    #[serde(default)]
    pub reopened_by: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Restatement {
    pub review_id: ReviewId,
    pub at: DateTime<Utc>,
    /// The period's totals once it was approved.
    pub totals: Totals,
}
