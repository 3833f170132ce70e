//! A person's word on open items, and when it takes a second person.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::item::{OpenItem, OpenKind};
use crate::{Amount, ReviewId, Totals, code, counted};

code!(
    /// An answer has `LAPSED` when its items have changed or ended, or its waiver has run out.
    AnswerState, "SCREAMING_SNAKE_CASE" { Waiting, InForce, Lapsed, Rejected, Revoked, #[serde(other)] Unknown }
);

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Answer {
    pub id: i64,
    /// Its id as an excuse, a waiver or an explanation. It differs only in one from before 0.3.0.
    pub number: i64,
    pub kind: OpenKind,
    pub state: AnswerState,
    pub feed: String,
    pub vendor: Option<String>,
    pub from: NaiveDate,
    /// Null for a retirement.
    pub to: Option<NaiveDate>,
    /// As they were seen. An answer that was given ahead has none.
    pub items: Vec<OpenItem>,
    /// Without signs. Null where it is not known.
    pub money: Option<Totals>,
    pub comment: String,
    pub given_by: String,
    pub given_at: DateTime<Utc>,
    /// In which it waits or waited for a second person.
    pub review_id: Option<ReviewId>,
    pub revoked_by: Option<String>,
    pub revoked_at: Option<DateTime<Utc>>,
    pub revocation: Option<String>,
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub marks: Vec<String>,
}

impl AnswerState {
    pub fn words(self) -> &'static str {
        match self {
            Self::Waiting => "Awaits a second person",
            Self::InForce => "In force",
            Self::Lapsed | Self::Unknown => "No longer applies",
            Self::Rejected => "Rejected",
            Self::Revoked => "Taken back",
        }
    }
}

impl Answer {
    pub fn waits(&self) -> bool {
        self.state == AnswerState::Waiting
    }

    pub fn sentence(&self) -> String {
        sentence(self.kind, self.vendor.as_deref(), self.from, self.to, &self.items)
    }
}

/// What an answer says.
pub fn sentence(
    kind: OpenKind,
    vendor: Option<&str>,
    from: NaiveDate,
    to: Option<NaiveDate>,
    items: &[OpenItem],
) -> String {
    let who = vendor.unwrap_or("Every vendor");
    let days = match to {
        None => format!("from {from} on"),
        Some(to) if to == from => format!("for {from}"),
        Some(to) => format!("from {from} through {to}"),
    };
    let count = items.len().max(1);
    match (kind, to) {
        (OpenKind::Absent, _) if count > 1 => format!("{} are excused, {days}.", counted(count, "missing file")),
        (OpenKind::Absent, None) => format!("{who} is retired {days}."),
        (OpenKind::Absent, _) => format!("{who} is excused {days}."),
        (OpenKind::Volume, _) => format!("{who}'s unusual volume is right, {days}."),
        (OpenKind::Waiver, _) => format!("{who}'s files may come without their key, {days}."),
        (OpenKind::Quarantine, _) => format!("Nothing is needed from {}, {days}.", counted(count, "refused file")),
        (OpenKind::LeftOut, _) => format!("The rows {days} are right, though a later file leaves them out."),
        (OpenKind::Break, _) => format!("Nothing is missing at {} in the balances, {days}.", counted(count, "break")),
        (OpenKind::Tie, _) => format!("The payouts and rows {days} are accounted for."),
        _ => format!("No more rows will come {days}."),
    }
}

/// Why an answer takes a second person, if it does. Unknown `money` is above any threshold.
pub fn why_a_second_person(money: Option<&Totals>, threshold: Option<Amount>, is_closed: bool) -> Option<&'static str> {
    let is_above = |threshold: Amount| money.map(|money| money.iter().any(|(_, amount)| amount > threshold));
    match threshold.map(is_above) {
        _ if is_closed => Some("one of its days is closed"),
        Some(Some(true)) => Some("its money is above the feed's threshold"),
        Some(None) => Some("the feed has a threshold, and its money is not known"),
        Some(Some(false)) | None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_above_the_threshold_unknown_money_and_closed_days_take_two() {
        let hundred = Amount::new(100, 0).ok();
        for (money, threshold, is_closed, takes_two) in [
            (Some("EUR = '100.00'"), hundred, false, false),
            (Some("EUR = '60'\nGBP = '100.01'"), hundred, false, true),
            (None, hundred, false, true),
            (None, None, false, false),
            (Some("EUR = '9000000'"), None, false, false),
            (Some(""), None, true, true),
        ] {
            let totals: Option<Totals> = money.map(|money| toml::from_str(money).unwrap());
            assert_eq!(why_a_second_person(totals.as_ref(), threshold, is_closed).is_some(), takes_two, "{money:?}");
        }
    }
}
