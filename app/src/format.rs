//! Numbers and times as people read them.

use chrono::{DateTime, Utc};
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

pub fn moment(at: DateTime<Utc>, zone: Tz) -> String {
    at.with_timezone(&zone).format("%Y-%m-%d %H:%M %Z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_grouped_and_never_rounded() {
        assert_eq!(
            ["0.00", "999.50", "-1234567.0001", "100000"].map(grouped),
            ["0.00", "999.50", "−1,234,567.0001", "100,000"]
        );
        assert_eq!(["0.00", "0.01", "-1000.00"].map(signed), ["0.00", "+0.01", "−1,000.00"]);
    }
}
