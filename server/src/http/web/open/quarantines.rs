use axum::http::Uri;
use axum::response::Redirect;
use loadgate_app::pages::open::quarantines::{QuarantineLine, QuarantinesPage};
use loadgate_app::paths;
use loadgate_core::{Permission, Status};
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::paging::Paging;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::Visitor;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    let found = visitor.service.quarantines(&visitor.actor, filter.feed.as_deref(), paging).await?;
    let may_clear = visitor.may(Permission::Decide) && found.items.iter().any(|held| held.settled_by.is_some());
    let clear_action = may_clear.then(|| with_query(paths::QUARANTINES, &[("feed", &filter.feed)]));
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
        settled_by: held.settled_by,
        repeats: held.repeats,
        first_at: held.first_at,
        last_at: held.last_at,
    });
    visitor
        .show(QuarantinesPage {
            clear_action,
            lines: lines.collect(),
            pager: present::pager(&uri, "after", found.next),
        })
        .await
}

pub async fn clear(visitor: Visitor, Params(filter): Params<FeedFilter>) -> Reply<Redirect> {
    visitor.service.clear_settled(&visitor.actor, filter.feed.as_deref(), "").await?;
    Ok(Redirect::to(&with_query(paths::QUARANTINES, &[("feed", filter.feed)])))
}
