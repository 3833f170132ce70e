//! The facts that rules 1 to 3 judge, each with the words for its quarantine.

use sqlx::PgConnection;

use super::{Occasion, Submission, lost_key};
use crate::domain::codes::{KeyStatus, Reason};
use crate::domain::decision::{self, ArrivalFacts};
use crate::domain::feed::{ColumnRole, Feed};
use crate::domain::slot::vendor_key;
use crate::domain::wording::quoted;
use crate::read::{Problem, Reading, Refusal, SlotSummary, unknown_vendor};
use crate::service::{self, waivers};

pub(super) struct Verdict {
    pub facts: ArrivalFacts,
    pub slots: Vec<SlotSummary>,
    pub quarantine: Option<Refusal>,
    /// Their keys, waived or not.
    pub keyless_vendors: Vec<String>,
}

/// The feed must be locked, so that a waiver cannot come or go meanwhile.
pub(super) async fn judge(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    reading: Result<&Reading, &Refusal>,
) -> service::Result<Verdict> {
    let (feed, submission) = (&occasion.feed.feed, occasion.submission);
    let slots = reading.map_err(Refusal::clone).and_then(|reading| Ok(slots_of(feed, submission, reading)?));
    let (mut slots, fault) = slots.map_or_else(|refusal| (Vec::new(), Some(refusal)), |slots| (slots, None));
    let is_keyless = |slot: &SlotSummary| slot.key_status == KeyStatus::Missing;
    let mut keyless_vendors: Vec<String> =
        slots.iter().filter(|slot| is_keyless(slot)).map(|slot| vendor_key(&slot.vendor)).collect();
    keyless_vendors.dedup();
    if !keyless_vendors.is_empty() {
        let waived = waivers::waived(db, occasion.feed.id, &keyless_vendors).await?;
        let excused = slots.iter_mut().filter(|slot| is_keyless(slot) && waived.contains(&vendor_key(&slot.vendor)));
        excused.for_each(|slot| slot.key_status = KeyStatus::Waived);
    }
    let keyless = match slots.iter().find(|slot| is_keyless(slot)).zip(reading.ok()) {
        Some((slot, reading)) => Some(Refusal::from(lost_key::problem(db, occasion, slot, reading).await?)),
        None => None,
    };
    let stale = date_mismatch(feed, submission, &slots).map(Refusal::from);
    let repeats = reading.ok().and_then(|reading| reading.repeated_keys.clone());
    let facts = ArrivalFacts {
        fault: fault.as_ref().map(|fault| fault.reason),
        date_mismatch: stale.is_some(),
        key_status: slots.iter().map(|slot| slot.key_status).max().unwrap_or(KeyStatus::None),
        key_repeats: repeats.is_some(),
        is_reopened: occasion.reopening.is_some_and(|reopening| !reopening.was_quarantined),
    };
    let reason = decision::quarantine(&facts);
    let quarantine =
        [fault, stale, keyless, repeats].into_iter().flatten().find(|refusal| Some(refusal.reason) == reason);
    Ok(Verdict { facts, slots, quarantine, keyless_vendors })
}

fn slots_of(feed: &Feed, submission: &Submission, reading: &Reading) -> Result<Vec<SlotSummary>, Problem> {
    let slots = if reading.slots.is_empty() { vec![nothing_today(feed, submission)?] } else { reading.slots.clone() };
    if let Some(stated) = &submission.vendor
        && let Some(other) = slots.iter().find(|slot| vendor_key(&slot.vendor) != vendor_key(stated))
    {
        let (stated, found) = (quoted(stated), quoted(&other.vendor));
        let message =
            format!("The file was sent as {stated}'s, but is {found}'s. Send the right file, or correct --vendor.");
        return Err(Problem::new(Reason::UnknownVendor, message));
    }
    Ok(slots)
}

fn nothing_today(feed: &Feed, submission: &Submission) -> Result<SlotSummary, Problem> {
    let vendor = feed.fixed_vendor().or(submission.vendor.as_deref());
    let (Some(vendor), Some(execution_date)) = (vendor, submission.execution_date) else {
        let needed = if vendor.is_none() { "--execution-date and --vendor" } else { "--execution-date" };
        let message = format!("The file has no rows, so it cannot say whose day was empty. Send it with {needed}.");
        return Err(Problem::new(Reason::Empty, message));
    };
    let date = feed.business_date(execution_date);
    unknown_vendor(feed, vendor).map_or_else(|| Ok(SlotSummary::empty(feed, vendor, date)), Err)
}

fn date_mismatch(feed: &Feed, submission: &Submission, slots: &[SlotSummary]) -> Option<Problem> {
    let execution_date = submission.execution_date?;
    let expected = feed.business_date(execution_date);
    // A file that may hold only one date has no other, so the latest speaks for every row.
    let latest = slots.iter().map(|slot| slot.last_row_date).max().filter(|latest| *latest != expected)?;
    let message = format!(
        "The data is of {latest}, but the run for {execution_date} must deliver {expected}. Send that day's file, \
         or if files always come later than their data, set `lag_days` under [delivery]."
    );
    Some(Problem::new(Reason::DateMismatch, message).in_column(&feed.column_with(ColumnRole::Date)?.name))
}
