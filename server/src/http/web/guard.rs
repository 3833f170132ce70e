//! What stands around every page: it finds out who is asking, and leaves nobody at a dead end.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::stream;
use itertools::Itertools;
use loadgate_app::pages::error::ErrorPage;
use loadgate_app::paths;
use loadgate_core::limits;
use loadgate_gate::{Result, Service};
use tower_sessions::Session;

use super::present::{self, with_query};
use super::visitor::{SESSION_USER, Visitor, render};
use crate::http::problem::Failure;
use crate::http::{ProblemDocument, observe};

const SESSION_COMMENT: &str = "comment";
/// Pages that only list, and so may be shown without a filter that cannot be read.
const LISTS: [&str; 15] = [
    paths::HOME,
    paths::ARRIVALS,
    paths::REVIEWS,
    paths::CALENDAR,
    paths::OPEN,
    paths::ANSWERS,
    paths::ALERTS,
    paths::BALANCES,
    paths::TIES,
    paths::SEARCH,
    paths::AUDIT,
    paths::TOTALS,
    paths::CLOSE,
    paths::SEVERAL_REVIEWS,
    paths::UPLOAD,
];
/// Of one address, so many are left out in turn.
const TRIED_FILTERS: usize = 10;

/// Looks the session's user up for the handler, and turns whatever fails into a page.
pub async fn identify(State(service): State<Service>, session: Session, request: Request, next: Next) -> Response {
    let (mut head, mut body) = request.into_parts();
    let visitor = look_up(service, &session, &head.method).await;
    let mut typed = None;
    let (visitor, response) = match visitor {
        Ok(visitor) => {
            if let Some(visitor) = &visitor {
                observe::note_user(&visitor.actor.name);
                head.extensions.insert(visitor.clone());
            } else if head
                .headers
                .get(header::CONTENT_TYPE)
                .is_some_and(|kind| kind == "application/x-www-form-urlencoded")
            {
                body = match to_bytes(body, limits::get().form_bytes).await {
                    Ok(form) => typed.insert(form).clone().into(),
                    Err(error) => Body::from_stream(stream::iter([Err::<Vec<u8>, _>(error.into_inner())])),
                };
            }
            (visitor, next.clone().run(Request::from_parts(head.clone(), body)).await)
        }
        Err(error) => (None, Failure::from(error).into_response()),
    };
    let problem = match ProblemDocument::behind(response).await {
        Ok(problem) => problem,
        Err(response) => return response,
    };
    let status = problem.status();
    if status == StatusCode::UNAUTHORIZED {
        return to_sign_in(&session, &head, &typed.unwrap_or_default()).await;
    }
    let page = || ErrorPage { title: problem.title.clone(), detail: problem.detail.clone() };
    let Some(visitor) = visitor.filter(|_| !status.is_server_error()) else { return render(status, None, page()) };
    match without_the_bad_filter(&visitor, head, next, &problem.detail).await {
        Some(list) => (status, list).into_response(),
        None => visitor.show_as(status, page()).await.unwrap_or_else(|_| render(status, None, page())),
    }
}

async fn look_up(service: Service, session: &Session, method: &Method) -> Result<Option<Visitor>> {
    let Some(key) = session.get(SESSION_USER).await.map_err(std::io::Error::other)? else { return Ok(None) };
    let Some((actor, zone)) = service.actor_by_session(key).await? else { return Ok(None) };
    let mut kept_comment = None;
    // Any removal has the session saved, which would let its expiry slide.
    if method == Method::GET && session.get_value(SESSION_COMMENT).await.is_ok_and(|kept| kept.is_some()) {
        kept_comment = session.remove(SESSION_COMMENT).await.map_err(std::io::Error::other)?;
    }
    let named = service.names(&actor).await?;
    let unlabelled = service.unlabelled_elsewhere(&actor, &named).await?;
    let names = Arc::new(present::names(named, unlabelled));
    Ok(Some(Visitor { actor, service, zone, names, problem: None, kept_comment }))
}

/// Afterwards they are back on their page, with the comment that they had typed.
async fn to_sign_in(session: &Session, head: &Parts, form: &[u8]) -> Response {
    let page = match head.method {
        Method::GET => Some(head.uri.clone()),
        _ => head.headers.get(header::REFERER).and_then(|page| Uri::try_from(page.as_bytes()).ok()),
    };
    let fields: Vec<(String, String)> = serde_urlencoded::from_bytes(form).unwrap_or_default();
    // A new password ends the session, and a second click loses the next one.
    let had_password = fields.iter().any(|(name, _)| name == "current").then(|| "true".to_owned());
    let comment =
        fields.into_iter().find(|(name, text)| name == "comment" && (1..=limits::COMMENT_BYTES).contains(&text.len()));
    if let Some((_, comment)) = comment {
        drop(session.insert(SESSION_COMMENT, comment).await);
    }
    let way_back = page.and_then(|page| page.path_and_query().map(ToString::to_string));
    Redirect::to(&with_query(paths::SIGN_IN, &[("next", way_back), ("had_password", had_password)])).into_response()
}

/// The list with its form and all other filters, if leaving one out mends it.
async fn without_the_bad_filter(visitor: &Visitor, mut head: Parts, next: Next, why: &str) -> Option<Response> {
    let path = head.uri.path().to_owned();
    let query = head.uri.query()?.to_owned();
    if head.method != Method::GET || !LISTS.contains(&path.as_str()) {
        return None;
    }
    let filters: Vec<(String, String)> = serde_urlencoded::from_str(&query).ok()?;
    for bad @ (name, value) in filters.iter().filter(|(_, value)| !value.is_empty()).take(TRIED_FILTERS) {
        head.uri = with_query(&path, &filters.iter().filter(|other| *other != bad).collect_vec()).parse().ok()?;
        let problem = Some(format!("{why} This page is shown without the filter {name} = {value}."));
        head.extensions.insert(Visitor { problem, ..visitor.clone() });
        let list = next.clone().run(Request::from_parts(head.clone(), Body::empty())).await;
        if list.status() == StatusCode::OK {
            return Some(list);
        }
    }
    None
}
