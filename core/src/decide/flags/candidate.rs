//! What every flag is told, and what it answers.

use chrono::NaiveDate;

use crate::decide::fingerprint::Repetition;
use crate::{Feed, LoadId, Status, Totals};

/// A load that could count.
pub struct Candidate<'a> {
    pub feed: &'a Feed,
    pub id: LoadId,
    pub vendor: &'a str,
    pub business_date: NaiveDate,
    pub row_count: u64,
    pub totals: &'a Totals,
    pub repetition: Repetition,
    pub is_first_of_slot: bool,
}

/// A load that a flag points to.
#[derive(Clone, Debug)]
pub struct OtherLoad {
    pub id: LoadId,
    pub status: Status,
    pub name: String,
}

/// The other load, if there is one, and the sentence.
pub type Raised = Option<(Option<LoadId>, String)>;

#[cfg(test)]
pub(super) mod examples {
    use super::*;

    /// Load 1, the first of its slot, with six rows.
    pub fn load(settings: &str) -> Candidate<'static> {
        let columns = "columns = [{ name = 'day', role = 'date' }, { name = 'amount', role = 'amount' }]";
        Candidate {
            feed: Box::leak(Box::new(Feed::parse(&format!("name = 'sales'\n{columns}\n{settings}")).unwrap())),
            id: LoadId(1),
            vendor: "Acme",
            business_date: "2026-05-30".parse().unwrap(),
            row_count: 6,
            totals: Box::leak(Box::default()),
            repetition: Repetition { distinct_rows: 6, times_over: 1 },
            is_first_of_slot: true,
        }
    }

    pub fn other(id: i64, status: Status) -> OtherLoad {
        OtherLoad { id: LoadId(id), status, name: format!("file {id}") }
    }

    #[track_caller]
    pub fn assert_says(raised: Raised, words: Option<&str>) {
        let said = raised.map(|(_, message)| message);
        assert!(
            said.as_ref().zip(words).map_or(said.as_deref() == words, |(said, words)| said.contains(words)),
            "{said:?}"
        );
    }
}
