//! What one final extract fills.

use chrono::NaiveDate;

use super::fingerprint::push_upper_case;
use crate::feed::SlotKind;
use crate::value::write_date;

/// Writes the text that names a slot within its feed. It is stored, so its form is fixed.
pub fn write_slot_key(out: &mut String, kind: SlotKind, vendor: &str, date: NaiveDate, batch: Option<&str>) {
    let batch = batch.filter(|_| kind != SlotKind::Date);
    out.clear();
    push_upper_case(out, vendor);
    out.push('|');
    // "Nothing today" has no batch, so its date tells it from other empty days.
    if kind != SlotKind::Batch || batch.is_none() {
        write_date(date, out);
    }
    out.push('|');
    push_upper_case(out, batch.unwrap_or_default());
}

/// Vendors are stored as written and matched in upper case. Postgres's `upper` depends on locale.
pub fn vendor_key(vendor: &str) -> String {
    vendor.to_uppercase()
}

/// An adjustment has a slot of its own, named after its vendor's. No vendor's key starts in lower case.
pub fn adjustment_key(arrival: crate::ArrivalId, slot_key: &str) -> String {
    format!("adjustment {arrival} of {slot_key}")
}
