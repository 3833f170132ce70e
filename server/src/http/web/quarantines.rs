use axum::http::Uri;
use axum::response::Response;
use loadgate_app::pages::quarantines::{QuarantineLine, QuarantinesPage};
use loadgate_app::paths;
use loadgate_core::Status;

use super::present::{self, with_query};
use super::visitor::Visitor;
use crate::http::params::Params;
use crate::service::Result;
use crate::service::feeds::FeedFilter;
use crate::service::paging::Paging;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Result<Response> {
    let found = visitor.service.quarantines(&visitor.actor, filter.feed.as_deref(), paging).await?;
    let lines = found.items.into_iter().map(|held| QuarantineLine {
        repeats_href: with_query(
            paths::ARRIVALS,
            &[("feed", held.feed.as_str()), ("q", &held.file_sha256), ("status", Status::Quarantined.as_str())],
        ),
        arrival_id: held.arrival_id.0,
        filename: held.filename,
        feed: held.feed,
        code: held.reason.as_str(),
        message: held.message,
        repeats: held.repeats,
        first_at: held.first_at,
        last_at: held.last_at,
    });
    visitor.show(QuarantinesPage { lines: lines.collect(), pager: present::pager(&uri, "after", found.next) }).await
}
