//! A tie's items, as pages show them.

use loadgate_app::components::{Badge, TieLine, TieSide, Tone};
use loadgate_app::format::day;
use loadgate_app::paths;
use loadgate_core::assure::tie::{Item, TieState};
use loadgate_core::listed;

use crate::http::web::present;
use crate::http::web::present::with_query;
use loadgate_app::names::Names;

pub fn words(state: TieState) -> (Tone, &'static str) {
    match state {
        TieState::Missing => (Tone::Bad, "Did not arrive"),
        TieState::Differs => (Tone::Bad, "Another amount"),
        TieState::Unexpected => (Tone::Bad, "Not claimed"),
        TieState::Due => (Tone::Waiting, "In transit"),
        TieState::Explained => (Tone::Good, "Explained"),
        TieState::Matched => (Tone::Good, "Matched"),
        TieState::Unknown => (Tone::Quiet, "Unknown"),
    }
}

/// To the rows of that day with that amount.
pub fn row_href(item: &Item) -> String {
    let date = listed(item.other_date);
    with_query(
        paths::SEARCH,
        &[
            ("feed", &item.other_feed),
            ("q", &listed(item.found)),
            ("load", &listed(item.other_load_id)),
            ("from", &date),
            ("to", &date),
        ],
    )
}

pub fn line(names: &Names, item: &Item) -> TieLine {
    let detail = |parts: [Option<String>; 3]| {
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    };
    let (tone, words) = words(item.state);
    let vendor = item.vendor.as_ref().map(|vendor| names.vendor(&item.feed, vendor).to_owned());
    TieLine {
        tick: None,
        state: Badge { tone, words: words.to_owned(), code: item.state.to_string() },
        notes: vec![(item.sentence(), None)],
        payout: item.expected.zip(item.load_id).map(|(amount, load)| TieSide {
            money: present::amount(amount, &item.currency),
            href: paths::load(load.0),
            detail: detail([Some(day(item.business_date)), vendor, item.batch.clone()]),
        }),
        row: item.found.map(|amount| TieSide {
            money: present::amount(amount, &item.currency),
            href: row_href(item),
            detail: detail([
                item.other_date.map(day),
                item.other_text.clone(),
                item.other_source_line.map(|line| format!("line {line}")),
            ]),
        }),
        nearby: Vec::new(),
    }
}
