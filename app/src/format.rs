//! Numbers and times as people read them.

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use chrono_tz::Tz;

/// A canonical number with its thousands grouped and a minus that cannot be missed.
pub fn grouped(canonical: impl ToString) -> String {
    let canonical = canonical.to_string();
    let (sign, digits) = canonical.strip_prefix('-').map_or(("", canonical.as_str()), |digits| ("−", digits));
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let mut text = sign.to_owned();
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text + fraction
}

/// A change, with its plus too.
pub fn signed(canonical: &str) -> String {
    let is_gain = !canonical.starts_with('-') && canonical.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}", if is_gain { "+" } else { "" }, grouped(canonical))
}

/// "1 row", "1,200 rows".
pub fn counted(count: i64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// An IBAN by its ends, such as "DE89…3000 EUR". Any other name stays whole.
pub fn account(name: &str) -> String {
    let (number, rest) = name.split_at(name.find(' ').unwrap_or(name.len()));
    let is_iban = number.len() >= 15
        && number.bytes().enumerate().all(|(place, byte)| match place {
            0..2 => byte.is_ascii_uppercase(),
            2..4 => byte.is_ascii_digit(),
            _ => byte.is_ascii_alphanumeric(),
        });
    if is_iban { format!("{}…{}{rest}", &number[..4], &number[number.len() - 4..]) } else { name.to_owned() }
}

pub fn day(date: NaiveDate) -> String {
    date.format("%-d %b %Y").to_string()
}

/// One day, or "1–31 May 2026": what both ends share is said once.
pub fn days(first: NaiveDate, last: NaiveDate) -> String {
    match (first.year() == last.year(), first.month() == last.month()) {
        _ if first == last => day(last),
        (true, true) => format!("{}–{}", first.day(), day(last)),
        (true, false) => format!("{} – {}", first.format("%-d %b"), day(last)),
        (false, _) => format!("{} – {}", day(first), day(last)),
    }
}

pub fn moment(at: DateTime<Utc>, zone: Tz) -> String {
    let local = at.with_timezone(&zone);
    format!("{}, {}", day(local.date_naive()), local.format("%H:%M %Z"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_iban_is_shortened() {
        assert_eq!(account("DE89370400440532013000 EUR"), "DE89…3000 EUR");
        for whole in ["VND-4182", "MerchantAccountNumberOne", "Überweisungsabteilung"] {
            assert_eq!(account(whole), whole);
        }
    }

    #[test]
    fn amounts_are_grouped_and_never_rounded() {
        assert_eq!(
            ["0.00", "999.50", "-1234567.0001", "100000"].map(grouped),
            ["0.00", "999.50", "−1,234,567.0001", "100,000"]
        );
        assert_eq!(["0.00", "0.01", "-1000.00"].map(signed), ["0.00", "+0.01", "−1,000.00"]);
    }

    #[test]
    fn a_range_says_once_what_its_ends_share() {
        let since = |first: &str| days(first.parse().unwrap(), "2026-05-31".parse().unwrap());
        assert_eq!(
            ["2026-05-31", "2026-05-01", "2026-04-30", "2025-05-01"].map(since),
            ["31 May 2026", "1–31 May 2026", "30 Apr – 31 May 2026", "1 May 2025 – 31 May 2026"]
        );
    }
}
