//! The sums that head a page.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_app::components::Headline;
use loadgate_app::paths;
use loadgate_core::groups::{GroupTotal, Sums};

use loadgate_gate::figures::search::RowFilter;

use crate::http::web::present;
use crate::http::web::present::with_query;

/// The rows that count on these days, or that did at a moment. No feeds stand for all.
pub fn counted(feeds: &[String], (from, to): (NaiveDate, NaiveDate), as_of: Option<DateTime<Utc>>) -> RowFilter {
    let feed = Some(feeds.join(",")).filter(|feeds| !feeds.is_empty());
    RowFilter { feed, from: Some(from), to: Some(to), counted: true, as_of, ..RowFilter::default() }
}

/// Each leads to its part of these rows.
pub fn of(sums: &Sums, suffix: &str, rows: &RowFilter) -> Vec<Headline> {
    let headline = |GroupTotal { group, feeds, totals }| {
        let feed = Some(feeds.join(",")).filter(|feeds| !feeds.is_empty()).or(rows.feed.clone());
        Headline {
            name: group,
            suffix: suffix.to_owned(),
            href: with_query(paths::SEARCH, &RowFilter { feed, ..rows.clone() }),
            money: present::money(&totals),
            feeds,
        }
    };
    sums.headlines().into_iter().map(headline).collect()
}
