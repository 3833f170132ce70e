//! A load as it enters the manifest and the audit trail.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fingerprint::Digest;
use super::flags::{Flag, Reason};
use super::message;
use super::quarantine::{Reopening, Screening};
use super::sameness::{StoredLoad, Whole};
use super::slot::vendor_key;
use crate::decide::planned_load::PlannedLoad;
use crate::decide::questions::Rejection;
use crate::feed::{DoubtKind, Pattern};
use crate::read::salvage::Salvage;
use crate::read::{Refusal, SlotSummary};
use crate::wording::without_quotes;
use crate::{Balances, Feed, KeyStatus, Load, LoadId, ReviewId, SlotId, Status, Totals, counted, listed, some_of};

/// A row of the manifest. The same JSON fills the table and the audit event, so that one can rebuild the other.
#[derive(Debug, Serialize, Deserialize)]
pub struct NewLoad {
    pub id: LoadId,
    feed_version: i32,
    slot_id: Option<SlotId>,
    pub vendor: Option<String>,
    vendor_key: Option<String>,
    pub business_date: Option<NaiveDate>,
    batch: Option<String>,
    first_row_date: Option<NaiveDate>,
    pub row_count: u64,
    totals: Totals,
    currency_rows: BTreeMap<String, u64>,
    key_status: Option<KeyStatus>,
    content_fingerprint: Option<Digest>,
    key_fingerprint: Option<Digest>,
    pub status: Status,
    reason: Reason,
    flags: Vec<Reason>,
    flag_notes: Vec<Flag>,
    unusual_volume: Option<String>,
    supersedes: Vec<LoadId>,
    pub message: String,
    duplicate_of: Option<LoadId>,
    same_as: Vec<LoadId>,
    same_as_together: Option<Vec<LoadId>>,
    pub review_id: Option<ReviewId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filed_under: Option<Filed>,
    #[serde(rename = "lessons", default, skip_serializing_if = "Vec::is_empty")]
    precedents: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row_dates: Option<BTreeSet<NaiveDate>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantined_days: Option<QuarantinedDays>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<Pattern>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_addition: bool,
    /// It holds only some of its file's rows for its slot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    whole: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_sharers: Option<Vec<LoadId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    carried_from: Option<LoadId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out_lines: Option<Vec<(i16, i32)>>,
    /// It waits only because its file changes another day.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_bystander: bool,
    /// The retry whose rows it holds, now that the review which had them has closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_place_of: Option<LoadId>,
    #[serde(flatten)]
    balances: Option<Balances>,
    /// In the trail: its messages lack the cells that they quote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_abridged: bool,
    /// In the trail, in place of the precedents, which are cells too.
    #[serde(skip_serializing_if = "Option::is_none")]
    lessons_sha256: Option<Digest>,
}

/// The days that a quarantined file puts in doubt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QuarantinedDays {
    /// Each vendor, its key and a date. The first two are null where the vendor cannot be read.
    pub days: Vec<(Option<String>, Option<String>, NaiveDate)>,
    pub has_no_others: bool,
}

/// Whose day a quarantine stands under, as far as is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filed {
    pub vendor_key: Option<String>,
    pub business_date: Option<NaiveDate>,
}

impl NewLoad {
    /// As the trail gets it. What stands there can never be erased, and goes into every pack.
    pub fn without_cells(mut self) -> Self {
        let whole = self.message.clone();
        for note in self.flag_notes.iter_mut().filter(|note| matches!(note.flag, Reason::KeySeen | Reason::Doubtful)) {
            let abridged = without_quotes(&note.message);
            self.is_abridged |= abridged != note.message;
            self.message = self.message.replace(&std::mem::replace(&mut note.message, abridged.clone()), &abridged);
        }
        if self.status == Status::Quarantined && !matches!(self.reason, Reason::KeyMissing | Reason::UnknownVendor) {
            self.message = without_quotes(&whole);
        }
        self.is_abridged |= self.message != whole;
        let precedents = std::mem::take(&mut self.precedents);
        Self { lessons_sha256: (!precedents.is_empty()).then(|| Digest::of(precedents.join("\n"))), ..self }
    }

    /// One load for the whole file, with the vendor that it stands under. Its run's date goes before its data's.
    pub fn quarantined(
        id: LoadId,
        feed_version: i32,
        file: &Screening<'_>,
        refusal: &Refusal,
        salvage: &Salvage,
    ) -> (Self, Option<String>) {
        let load =
            Self::spanning(id, feed_version, &file.slots, Status::Quarantined, refusal.reason, refusal.to_string());
        let vendor = load.vendor.as_deref().or(file.sent.vendor).or(file.feed.fixed_vendor()).map(str::to_owned);
        let business_date = file.sent_for().or(load.business_date);
        let days = salvage.days.keys().cloned().map(|(vendor, date)| {
            let vendor = Some(vendor).filter(|vendor| !vendor.is_empty());
            (vendor.clone(), vendor.as_deref().map(vendor_key), date)
        });
        let days = QuarantinedDays {
            days: days.unique_by(|(_, key, date)| (key.clone(), *date)).collect(),
            // With wrong dates, it may be the file of the day that it was sent for.
            has_no_others: salvage.is_whole && refusal.reason != Reason::DateMismatch,
        };
        let filed_under = Some(Filed { vendor_key: vendor.as_deref().map(vendor_key), business_date });
        (Self { filed_under, quarantined_days: Some(days), ..load }, vendor)
    }

    /// Describes `slots` as one: what they share, and what they add up to.
    fn spanning(
        id: LoadId,
        feed_version: i32,
        slots: &[SlotSummary],
        status: Status,
        reason: Reason,
        message: String,
    ) -> Self {
        let vendors: BTreeSet<String> = slots.iter().map(|slot| vendor_key(&slot.vendor)).collect();
        let vendor = slots.first().filter(|_| vendors.len() == 1).map(|slot| slot.vendor.clone());
        let only = slots.first().filter(|_| slots.len() == 1);
        let mut currency_rows = BTreeMap::new();
        for (currency, rows) in slots.iter().flat_map(|slot| &slot.tally.rows) {
            *currency_rows.entry(currency.clone()).or_default() += rows;
        }
        Self {
            id,
            feed_version,
            slot_id: None,
            vendor_key: vendor.as_deref().map(vendor_key),
            vendor,
            business_date: slots.iter().map(|slot| slot.last_row_date).max(),
            batch: only.and_then(|slot| slot.batch.clone()),
            first_row_date: slots.iter().map(|slot| slot.first_row_date).min(),
            row_count: currency_rows.values().sum(),
            // Only a quarantine spans slots, and it shows no total rather than a rounded one.
            totals: Totals::sum(slots.iter().map(|slot| &slot.tally.totals)).unwrap_or_default(),
            currency_rows,
            key_status: slots.iter().map(|slot| slot.key_status).max(),
            content_fingerprint: only.map(|slot| slot.content.fingerprint.clone()),
            key_fingerprint: only.and_then(|slot| slot.content.key_fingerprint.clone()),
            status,
            reason,
            flags: Vec::new(),
            flag_notes: Vec::new(),
            unusual_volume: None,
            supersedes: Vec::new(),
            message,
            duplicate_of: None,
            same_as: Vec::new(),
            same_as_together: None,
            review_id: None,
            filed_under: None,
            precedents: Vec::new(),
            row_dates: only.map(|slot| slot.row_dates.clone()).filter(|dates| dates.len() > 1),
            quarantined_days: None,
            pattern: None,
            is_addition: false,
            is_partial: false,
            whole: None,
            key_sharers: None,
            is_abridged: false,
            lessons_sha256: None,
            carried_from: None,
            left_out_lines: None,
            is_bystander: false,
            in_place_of: None,
            balances: only.filter(|_| status != Status::Quarantined).and_then(|slot| slot.balances.clone()),
        }
    }

    pub fn decided(feed: &Feed, feed_version: i32, load: &PlannedLoad<'_>, reopening: Option<Reopening<'_>>) -> Self {
        let PlannedLoad { id, history, decision, flags, facts, .. } = load;
        let message = message::explain(load, reopening);
        let counted: Vec<LoadId> = history.counted().map(|load| load.id).collect();
        let containing = load
            .sifted
            .as_ref()
            .map(|sifted| Vec::from_iter(sifted.containing.clone()))
            .filter(|loads| !loads.is_empty());
        let is_partial = load.is_trimmed() && containing.is_some();
        let same_as_together = match decision.reason {
            Reason::Contained | Reason::OlderFile => containing
                .clone()
                .or(facts.same_as_all_counted.then_some(counted))
                .or(Some(Vec::new()).filter(|_| load.whole.tally.row_count() == 0)),
            Reason::RejectedBefore if !matches!(facts.rejection, Some(Rejection::Stands(_))) => containing.clone(),
            _ => facts.same_as_all_counted.then_some(counted),
        };
        Self {
            slot_id: Some(history.id),
            flags: flags.iter().map(|flag| flag.flag).collect(),
            flag_notes: flags.clone(),
            unusual_volume: load.unusual_volume.clone(),
            supersedes: load.supersedes.clone(),
            precedents: load.precedents.clone(),
            duplicate_of: decision.because_of.filter(|_| decision.status == Status::DuplicateRetry),
            same_as: facts
                .earlier
                .iter()
                .filter(|other| other.same_content && !load.is_trimmed())
                .map(|other| other.id)
                .collect(),
            pattern: feed.delivery.overlap(),
            is_addition: load.is_trimmed(),
            whole: containing
                .filter(|_| is_partial)
                .map(|beside| Whole { content: load.whole.content.clone(), beside }),
            key_sharers: Some(Vec::from_iter(load.all_key_sharers())).filter(|sharers| !sharers.is_empty()),
            is_bystander: load.waits() && load.is_bystander(),
            same_as_together,
            is_partial,
            ..Self::spanning(
                *id,
                feed_version,
                std::slice::from_ref(load.slot()),
                decision.status,
                decision.reason,
                message,
            )
        }
    }

    /// For the rows that were taken out of a load that adds the others.
    pub fn repeated(&self, id: LoadId, load: &PlannedLoad<'_>) -> Option<Self> {
        let beside = self.whole.as_ref()?.beside.clone();
        let rows = load.repeated_rows()?;
        let (original, reason) = load.facts.overlap?.rests_on.unwrap_or((*beside.first()?, Reason::Contained));
        let message = message::repeated(load, rows);
        let retry =
            Self::spanning(id, self.feed_version, std::slice::from_ref(rows), Status::DuplicateRetry, reason, message);
        Some(Self {
            slot_id: self.slot_id,
            duplicate_of: Some(original),
            same_as_together: Some(beside),
            pattern: self.pattern,
            is_partial: true,
            ..retry
        })
    }

    /// It asks what `old` asked, so it waits for the same reasons.
    pub fn take_place_of(&mut self, old: &StoredLoad) {
        let flags = std::mem::take(&mut self.flag_notes).into_iter().chain(old.flags.iter().cloned());
        self.flag_notes = flags.unique_by(|flag| flag.flag).sorted_by_key(|flag| flag.flag).collect();
        self.flags = self.flag_notes.iter().map(|flag| flag.flag).collect();
        self.reason = old.reason;
        self.is_bystander = old.is_bystander;
        self.message = message::in_place_of(old, self.row_count);
    }

    /// Its source's other rows were left out by people. A totals row among them is no precedent that such rows count.
    /// It keeps the file's balances, so that the next file still follows on.
    pub fn leaving_out(mut self, lines: &[(i16, i32)], review: ReviewId, source: &Load) -> Self {
        self.balances = source.balances();
        self.precedents.retain(|precedent| !precedent.starts_with(DoubtKind::SumRow.as_str()));
        let named = some_of(&lines.iter().map(|(_, line)| line).collect::<Vec<_>>());
        let message = format!(
            "The rows of load {}, without the lines that review {review} left out: {named}.",
            listed(self.carried_from)
        );
        Self { left_out_lines: Some(lines.to_vec()), message, ..self }
    }

    pub fn adjustment(
        id: LoadId,
        feed_version: i32,
        (slot_id, rows): (SlotId, &SlotSummary),
        review: ReviewId,
        why: &str,
        flag_notes: Vec<Flag>,
    ) -> Self {
        let message = format!("An adjustment of {rows}, typed in by hand: {why}");
        let load = Self::spanning(
            id,
            feed_version,
            std::slice::from_ref(rows),
            Status::CorrectionPending,
            Reason::Adjustment,
            message,
        );
        let flags = flag_notes.iter().map(|flag| flag.flag).collect();
        Self { slot_id: Some(slot_id), review_id: Some(review), flags, flag_notes, ..load }
    }

    /// For those rows of `source` that go on counting when it ceases to. `precedents` are the source's.
    pub fn carried(id: LoadId, source: &Load, rows: &SlotSummary, review: ReviewId, precedents: Vec<String>) -> Self {
        let message = format!(
            "Carried over from load {}: {} that review {review} left as they were.",
            source.id,
            counted(rows.tally.row_count(), "row")
        );
        let load = Self::spanning(
            id,
            source.feed_version,
            std::slice::from_ref(rows),
            Status::Accepted,
            Reason::Carried,
            message,
        );
        Self {
            slot_id: source.slot_id,
            pattern: source.pattern,
            is_addition: true,
            is_partial: true,
            carried_from: Some(source.id),
            precedents,
            ..load
        }
    }
}
