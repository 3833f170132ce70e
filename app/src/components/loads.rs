//! Loads, or whole arrivals, one to a line.

use chrono::{DateTime, Utc};
use leptos::prelude::*;

use super::{Badge, Moment, Money, MoneyLines, StatusBadge, Table, feed_title, vendor_label};
use crate::format::grouped;

const SHOWN_HASH_CHARS: usize = 10;

#[derive(Clone, Debug)]
pub struct LoadLine {
    pub href: String,
    pub filename: String,
    pub feed: String,
    pub received_at: DateTime<Utc>,
    pub vendor: Option<String>,
    pub date: Option<String>,
    pub batch: Option<String>,
    /// `None` for a file that could not be read.
    pub row_count: Option<i64>,
    pub money: Money,
    /// Opening and closing.
    pub balances: Option<[Money; 2]>,
    pub key_status: Option<&'static str>,
    pub fingerprint: Option<String>,
    /// It sums several days or could not be read, and its fingerprint is that of the file's bytes.
    pub is_whole_file: bool,
    pub decision: Badge,
    /// The line that the page is about.
    pub is_current: bool,
}

#[component]
pub fn LoadTable(label: &'static str, lines: Vec<LoadLine>) -> impl IntoView {
    view! {
        <Table label heads=&["File", "Decision", "Vendor", "Date", "Rows", "Total", "Fingerprint"]
            numbers={4..6}>
            {lines.into_iter().map(|line| view! { <LoadRow line /> }).collect_view()}
        </Table>
    }
}

#[component]
fn LoadRow(line: LoadLine) -> impl IntoView {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "–".to_owned());
    let short_hash = or_dash(line.fingerprint.as_ref().map(|hash| hash.chars().take(SHOWN_HASH_CHARS).collect()));
    let vendor = line.vendor.as_deref().map(|vendor| vendor_label(&line.feed, vendor));
    view! {
        <tr aria-current=line.is_current.then_some("true")>
            <td class="title">
                <a href=line.href>{line.filename}</a>
                <small><Moment at=line.received_at />" · "{feed_title(&line.feed)}</small>
            </td>
            <td class="decision"><StatusBadge badge=line.decision /></td>
            <td data-label="Vendor" class="name" title=line.vendor>{or_dash(vendor)}</td>
            <td data-label="Date" class="days">
                {or_dash(line.date)}{line.batch.map(|batch| view! { <small>"batch "{batch}</small> })}
            </td>
            <td data-label="Rows" class="number">{or_dash(line.row_count.map(grouped))}</td>
            <td data-label="Total" class="number"><MoneyLines money=line.money /></td>

            <td data-label="Fingerprint">
                <code title=line.fingerprint>{short_hash}</code>
                {line.is_whole_file.then(|| view! { <small>"of the file"</small> })}
            </td>
        </tr>
    }
}
