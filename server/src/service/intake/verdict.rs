//! The facts that rules 1 to 3 judge, each with the words for its quarantine.

use super::Submission;
use crate::domain::codes::{KeyStatus, Reason};
use crate::domain::decision::{self, ArrivalFacts};
use crate::domain::feed::{ColumnRole, Feed, Source};
use crate::domain::slot::vendor_key;
use crate::domain::wording::{listed, quoted};
use crate::read::{Problem, Reading, Refusal, SlotSummary, unknown_vendor};

pub(super) struct Verdict {
    pub facts: ArrivalFacts,
    pub slots: Vec<SlotSummary>,
    pub quarantine: Option<Refusal>,
}

pub(super) fn judge(feed: &Feed, submission: &Submission, reading: Result<&Reading, &Refusal>) -> Verdict {
    let slots = reading.map_err(Refusal::clone).and_then(|reading| Ok(slots_of(feed, submission, reading)?));
    let (slots, fault) = slots.map_or_else(|refusal| (Vec::new(), Some(refusal)), |slots| (slots, None));
    let stale = date_mismatch(feed, submission, &slots).map(Refusal::from);
    let keyless = slots.iter().find(|slot| slot.key_status == KeyStatus::Missing);
    let repeats = reading.ok().and_then(|reading| reading.repeated_keys.clone());
    let facts = ArrivalFacts {
        fault: fault.as_ref().map(|fault| fault.reason),
        date_mismatch: stale.is_some(),
        key_status: slots.iter().map(|slot| slot.key_status).max().unwrap_or(KeyStatus::None),
        key_repeats: repeats.is_some(),
    };
    let keyless = keyless.zip(reading.ok()).map(|(slot, reading)| key_missing(feed, slot, reading).into());
    let reason = decision::quarantine(&facts);
    let quarantine =
        [fault, stale, keyless, repeats].into_iter().flatten().find(|refusal| Some(refusal.reason) == reason);
    Verdict { facts, slots, quarantine }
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
    let vendor = match feed.column_with(ColumnRole::Vendor).map(|column| &column.source) {
        None => Some(feed.name.as_str()),
        Some(Source::Constant(vendor)) => Some(vendor.trim()),
        Some(_) => submission.vendor.as_deref(),
    };
    let (Some(vendor), Some(execution_date)) = (vendor, submission.execution_date) else {
        let needed = if vendor.is_none() { "--execution-date and --vendor" } else { "--execution-date" };
        let message = format!("The file has no rows, so it cannot say whose day was empty. Send it with {needed}.");
        return Err(Problem::new(Reason::Empty, message));
    };
    let date = decision::expected_date(execution_date, feed.delivery.lag_days);
    unknown_vendor(feed, vendor).map_or_else(|| Ok(SlotSummary::empty(feed, vendor, date)), Err)
}

fn date_mismatch(feed: &Feed, submission: &Submission, slots: &[SlotSummary]) -> Option<Problem> {
    let execution_date = submission.execution_date?;
    let expected = decision::expected_date(execution_date, feed.delivery.lag_days);
    // A file that may hold only one date has no other, so the latest speaks for every row.
    let latest = slots.iter().map(|slot| slot.last_row_date).max().filter(|latest| *latest != expected)?;
    let message = format!(
        "The data is of {latest}, but the run for {execution_date} must deliver {expected}. Send that day's file, \
         or if files always come later than their data, set `lag_days` under [delivery]."
    );
    Some(Problem::new(Reason::DateMismatch, message).in_column(&feed.column_with(ColumnRole::Date)?.name))
}

fn key_missing(feed: &Feed, slot: &SlotSummary, reading: &Reading) -> Problem {
    let key = listed(feed.keys().map(|column| &column.name));
    let message = match slot.content.key_fingerprint {
        None => format!(
            "The key {key} is gone from {}'s rows, so a repeated line could not be told from a real one. \
             Ask the sender to restore it, or take role = \"key\" out of the feed.",
            quoted(&slot.vendor)
        ),
        Some(_) => {
            "The key is blank. Fill it in, or if some rows have none, set `blank_keys = \"allow\"` under [delivery]."
                .to_owned()
        }
    };
    let place = reading.first_blank_key.clone().unwrap_or_else(|| Problem::new(Reason::KeyMissing, ""));
    Problem { message, ..place }
}
