//! The facts that rules 1 to 3 judge, each with the words for its quarantine.

use chrono::{DateTime, NaiveDate, Utc};

use super::flags::Reason;
use super::slot::vendor_key;
use super::table::{self, ArrivalFacts};
use crate::feed::Pattern;
use crate::read::{Problem, Reading, Refusal, SlotSummary, unknown_vendor};
use crate::{ColumnRole, Feed, KeyStatus, counted, listed, quoted};

/// What came with a file's bytes.
#[derive(Clone, Copy)]
pub struct Sent<'a> {
    pub execution_date: Option<NaiveDate>,
    pub vendor: Option<&'a str>,
    pub reopening: Option<Reopening<'a>>,
}

#[derive(Clone, Copy)]
pub struct Reopening<'a> {
    pub by: &'a str,
    pub comment: &'a str,
    /// A quarantined arrival goes through the table afresh; any other waits for a review.
    pub was_quarantined: bool,
}

/// How long a vendor's files have lacked their key.
#[derive(Default)]
pub struct KeyHistory {
    pub last_keyed: Option<NaiveDate>,
    pub keyless_files: i64,
    pub since: Option<DateTime<Utc>>,
    pub waived_until: Option<NaiveDate>,
}

/// A whole file, before its slots are decided one by one.
pub struct Screening<'a> {
    pub feed: &'a Feed,
    pub sent: Sent<'a>,
    pub slots: Vec<SlotSummary>,
    /// Their keys, waived or not.
    pub keyless_vendors: Vec<String>,
    reading: Option<&'a Reading>,
    fault: Option<Refusal>,
}

impl<'a> Screening<'a> {
    pub fn new(feed: &'a Feed, sent: Sent<'a>, reading: Result<&'a Reading, &Refusal>) -> Self {
        let slots = reading.map_err(Refusal::clone).and_then(|reading| Ok(slots_of(feed, sent, reading)?));
        let (slots, fault) = slots.map_or_else(|refusal| (Vec::new(), Some(refusal)), |slots| (slots, None));
        let keyless = slots.iter().filter(|slot| slot.key_status == KeyStatus::Missing);
        let mut keyless_vendors: Vec<String> = keyless.map(|slot| vendor_key(&slot.vendor)).collect();
        keyless_vendors.dedup();
        Self { feed, sent, slots, keyless_vendors, reading: reading.ok(), fault }
    }

    pub fn waive(&mut self, vendor_keys: &[String]) {
        let keyless = self.slots.iter_mut().filter(|slot| slot.key_status == KeyStatus::Missing);
        keyless
            .filter(|slot| {
                self.feed.delivery.pattern != Pattern::Increments && vendor_keys.contains(&vendor_key(&slot.vendor))
            })
            .for_each(|slot| slot.key_status = KeyStatus::Waived);
    }

    /// The business date that its run was to deliver.
    pub fn sent_for(&self) -> Option<NaiveDate> {
        self.sent.execution_date.map(|date| self.feed.business_date(date))
    }

    pub fn first_without_key(&self) -> Option<&SlotSummary> {
        self.slots.iter().find(|slot| slot.key_status == KeyStatus::Missing)
    }

    /// With the quarantine, if there is one. `past` is that of the vendor of `first_without_key`.
    pub fn judge(&self, past: &KeyHistory) -> (ArrivalFacts, Option<Refusal>) {
        let keyless = self.first_without_key().map(|slot| Refusal::from(self.lost_key(slot, past)));
        let stale = date_mismatch(self.feed, self.sent, &self.slots).map(Refusal::from);
        let repeats = self.reading.and_then(|reading| reading.repeated_keys.clone());
        let facts = ArrivalFacts {
            fault: self.fault.as_ref().map(|fault| fault.reason),
            date_mismatch: stale.is_some(),
            key_status: self.slots.iter().map(|slot| slot.key_status).max().unwrap_or(KeyStatus::None),
            key_repeats: repeats.is_some(),
            is_judged_again: false,
            is_reopened: self.sent.reopening.is_some_and(|reopening| !reopening.was_quarantined),
        };
        let mut refusals = [self.fault.clone(), stale, keyless, repeats].into_iter().flatten();
        (facts, refusals.find(|refusal| Some(refusal.reason) == table::quarantine(&facts)))
    }

    fn lost_key(&self, slot: &SlotSummary, past: &KeyHistory) -> Problem {
        let place = self.reading.and_then(|reading| reading.first_blank_key.clone());
        let place = place.unwrap_or_else(|| Problem::new(Reason::KeyMissing, ""));
        if self.feed.delivery.pattern == Pattern::Increments {
            let message = "The key is missing. In files that overlap, only it tells a repeated row from a real one, \
                           so no waiver applies. Ask the sender to restore it.";
            return Problem { message: message.to_owned(), ..place };
        }
        if slot.content.key_fingerprint.is_some() {
            let way_out = "Fill it in, or if some rows have none, set `blank_keys = \"allow\"` under [delivery].";
            return Problem { message: format!("The key is blank. {way_out}"), ..place };
        }
        let files = counted(past.keyless_files, "file");
        let since = past.since.map_or("This is its first file without it".to_owned(), |since| {
            format!("Its files have lacked it since {}: {files} before this one", since.format("%Y-%m-%d %H:%M UTC"))
        });
        let last =
            past.last_keyed.map_or("none has had it".to_owned(), |date| format!("the last with it was for {date}"));
        let waiver = past.waived_until.map(|until| format!(" Its waiver ended on {until}.")).unwrap_or_default();
        let key = listed(self.feed.keys().map(|column| &column.name));
        let vendor = quoted(&slot.vendor);
        let message = format!(
            "The key {key} is gone from the rows of {vendor}, so a repeated line could not be told from a real one. \
             {since}, and {last}.{waiver} Ask the sender to restore it, or have an engineer grant a waiver, which \
             lets the held files in."
        );
        Problem { message, ..place }
    }
}

fn slots_of(feed: &Feed, sent: Sent<'_>, reading: &Reading) -> Result<Vec<SlotSummary>, Problem> {
    let slots = if reading.slots.is_empty() {
        vec![SlotSummary { balances: reading.shape.idle_balances.clone(), ..nothing_today(feed, sent)? }]
    } else {
        reading.slots.clone()
    };
    if let Some(stated) = sent.vendor
        && let Some(other) = slots.iter().find(|slot| vendor_key(&slot.vendor) != vendor_key(stated))
    {
        let stated = quoted(stated);
        let found = quoted(&other.vendor);
        let message =
            format!("The file was sent as {stated}'s, but is {found}'s. Send the right file, or correct --vendor.");
        return Err(Problem::new(Reason::UnknownVendor, message));
    }
    Ok(slots)
}

fn nothing_today(feed: &Feed, sent: Sent<'_>) -> Result<SlotSummary, Problem> {
    let vendor = feed.fixed_vendor().or(sent.vendor);
    let (Some(vendor), Some(execution_date)) = (vendor, sent.execution_date) else {
        let needed = if vendor.is_none() { "--execution-date and --vendor" } else { "--execution-date" };
        let message = format!("The file has no rows, so it cannot say whose day was empty. Send it with {needed}.");
        return Err(Problem::new(Reason::Empty, message));
    };
    let date = feed.business_date(execution_date);
    unknown_vendor(feed, vendor).map_or_else(|| Ok(SlotSummary::empty(feed, vendor, date)), Err)
}

fn date_mismatch(feed: &Feed, sent: Sent<'_>, slots: &[SlotSummary]) -> Option<Problem> {
    let execution_date = sent.execution_date?;
    let expected = feed.business_date(execution_date);
    // A file that may hold only one date has no other, so the latest speaks for every row.
    let latest = slots.iter().map(|slot| slot.last_row_date).max().filter(|latest| *latest != expected)?;
    let message = format!(
        "The data is of {latest}, but the run for {execution_date} must deliver {expected}. Send that day's file, or \
         if files always come later than their data, set `lag_days` under [delivery]."
    );
    Some(Problem::new(Reason::DateMismatch, message).in_column(&feed.column_with(ColumnRole::Date)?.name))
}
