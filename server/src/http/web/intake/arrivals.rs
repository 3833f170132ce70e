use axum::http::Uri;
use loadgate_app::components::{Badge, Choice, LoadLine, Tone};
use loadgate_app::pages::intake::arrivals::{ArrivalsPage, Filters};
use loadgate_app::paths;
use loadgate_core::manifest::LoadFilter;
use loadgate_core::{Load, Permission, Status, Totals, listed};
use loadgate_gate::manifest::arrivals::{Arrival, Search};
use loadgate_gate::paging::Paging;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::load_line;
use crate::http::web::visitor::Visitor;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<LoadFilter>,
    Params(search): Params<Search>,
    Params(paging): Params<Paging>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    let meant = LoadFilter {
        vendor: service.vendor_meant(actor, filter.feed.as_deref(), filter.vendor.clone()).await?,
        ..filter.clone()
    };
    let found = service.arrivals(actor, &meant, &search, paging).await?;
    let page = ArrivalsPage {
        lines: found.items.iter().filter_map(arrival_line).collect(),
        filters: Filters {
            search: search.q.unwrap_or_default(),
            feed: filter.feed.unwrap_or_default(),
            status: filter.status.map(|status| status.to_string()).unwrap_or_default(),
            vendor: filter.vendor.unwrap_or_default(),
            date: filter.date.map(|date| date.to_string()).unwrap_or_default(),
        },
        feeds: present::choices(service.feed_names(actor).await?),
        statuses: Status::ALL.iter().map(|&status| Choice::new(status, present::status_words(status))).collect(),
        pager: present::pager(&uri, "after", found.next),
        open_reviews: service.open_review_count(actor).await?.unwrap_or(0),
        may_upload: visitor.may(Permission::Submit),
    };
    visitor.show(page).await
}

/// A file that fills several slots shows as their sum.
pub(crate) fn arrival_line(arrival: &Arrival) -> Option<LoadLine> {
    // What counts from it goes before a later reading that does not.
    let loads = if arrival.earlier_counted.is_empty() { &arrival.loads } else { &arrival.earlier_counted };
    let decision = match (
        arrival.earlier_counted.is_empty(),
        arrival.loads.iter().any(|load| load.status == Status::CorrectionPending),
    ) {
        (true, _) => None,
        (false, true) => Some(Badge::without_code(Tone::Waiting, "Counted; a new reading awaits review")),
        (false, false) => Some(Badge::without_code(Tone::Good, "Counted, as it was read before")),
    };
    let leading = load_line(arrival.earlier_counted.first().or(arrival.leading_load())?);
    let line = LoadLine {
        href: paths::arrival(arrival.id.0),
        decision: decision.clone().unwrap_or(leading.decision),
        is_whole_file: leading.fingerprint.is_none(),
        fingerprint: leading.fingerprint.or(Some(arrival.file_sha256.to_string())),
        ..leading
    };
    if loads.len() == 1 {
        return Some(line);
    }
    // Where files overlap, the figures are of what it brought.
    let is_summed =
        |load: &&Load| load.carried_from.is_none() && (arrival.summary.is_none() || load.status.stores_rows());
    let summed = || loads.iter().filter(is_summed);
    Some(LoadLine {
        vendor: present::vendors_of(loads),
        date: present::dates_of(loads),
        batch: None,
        row_count: Some(summed().map(|load| load.row_count).sum()),
        money: present::money(&Totals::sum(summed().map(|load| &load.totals)).unwrap_or_default()),
        key_status: loads.iter().filter_map(|load| load.key_status).max().map(present::key_words),
        fingerprint: Some(arrival.file_sha256.to_string()),
        is_whole_file: true,
        decision: decision.or_else(|| whole_decision(arrival))?,
        ..line
    })
}

pub(super) fn whole_decision(arrival: &Arrival) -> Option<Badge> {
    let tallies =
        Status::ALL.iter().map(|&status| (status, arrival.loads.iter().filter(|load| load.status == status).count()));
    let tallies: Vec<(Status, usize)> = tallies.filter(|(_, count)| *count > 0).collect();
    let leading = present::decision(arrival.leading_load()?);
    let is_as_expected =
        arrival.summary.is_some() && arrival.counts && arrival.loads.iter().any(|load| load.status == Status::Accepted);
    let adds_rows =
        arrival.counts && tallies.len() > 1 && tallies.iter().any(|(status, _)| *status == Status::Accepted);
    let leading = if adds_rows { Badge { tone: Tone::Good, ..leading } } else { leading };
    let words = if is_as_expected || adds_rows {
        "New rows counted".to_owned()
    } else if tallies.len() == 1 {
        leading.words
    } else {
        format!("In part: {}", leading.words.to_lowercase())
    };
    Some(Badge { words, code: listed(tallies.iter().map(|(status, count)| format!("{count} {status}"))), ..leading })
}
