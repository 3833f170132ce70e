use std::io;
use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::components::FormError;
use loadgate_app::paths;
use loadgate_connectors::openid::{Challenge, Provider};
use loadgate_core::limits;
use loadgate_gate::{Result, Service, not_found};
use serde::Deserialize;
use tower_sessions::cookie::time::Duration;
use tower_sessions::{Expiry, Session};

use super::sign_in::{enter, page, purpose};
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::site::{ClientAddress, Site};
use crate::http::web::visitor::Visitor;

/// The challenge, and the page that was wanted.
const SESSION_CHALLENGE: &str = "challenge";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Given {
    next: String,
    state: String,
    code: String,
    error: String,
}

fn provider(site: &Site) -> Result<&Provider> {
    site.provider.as_ref().ok_or_else(|| not_found!("This server has no single sign-on. Sign in with a password."))
}

pub async fn begin(
    Extension(site): Extension<Arc<Site>>,
    visitor: Reply<Visitor>,
    session: Session,
    Params(Given { next, .. }): Params<Given>,
) -> Reply {
    // Otherwise a link from another site could cut their session short.
    if visitor.is_ok() {
        return Ok(Redirect::to(paths::HOME).into_response());
    }
    let (url, challenge) = match provider(&site)?.begin().await {
        Ok(begun) => begun,
        Err(error) => return Ok(provider_failed(&site, &next, &error)),
    };
    session.set_expiry(Some(Expiry::OnInactivity(Duration::minutes(limits::SINGLE_SIGN_ON_MINUTES))));
    session.insert(SESSION_CHALLENGE, (challenge, next)).await.map_err(io::Error::other)?;
    Ok(Redirect::to(&url).into_response())
}

pub async fn finish(
    State(service): State<Service>,
    Extension(site): Extension<Arc<Site>>,
    ClientAddress(address): ClientAddress,
    session: Session,
    Params(given): Params<Given>,
) -> Reply {
    let provider = provider(&site)?;
    let begun: Option<(Challenge, String)> = session.get(SESSION_CHALLENGE).await.map_err(io::Error::other)?;
    let Some((challenge, next)) = begun.filter(|(challenge, _)| challenge.state == given.state) else {
        let message =
            format!("This sign-in took too long, or did not begin in this browser at {}. Try again.", site.origin);
        return Ok(refusal(StatusCode::UNPROCESSABLE_ENTITY, &site, "", message));
    };
    session.remove_value(SESSION_CHALLENGE).await.map_err(io::Error::other)?;
    if !given.error.is_empty() {
        let message =
            format!("The identity provider did not let you in ({}). Try again, or ask an administrator.", given.error);
        return Ok(refusal(StatusCode::UNPROCESSABLE_ENTITY, &site, &next, message));
    }
    match provider.finish(challenge, given.code).await {
        Ok(person) => {
            enter(service.sign_in_vouched(&person, address).await, &session, purpose(&site, &next), String::new()).await
        }
        Err(error) => Ok(provider_failed(&site, &next, &error)),
    }
}

fn provider_failed(site: &Site, next: &str, error: &anyhow::Error) -> Response {
    tracing::error!(error = format!("{error:#}"), "the identity provider failed");
    let message =
        "The identity provider did not answer as it should; the server's log says how. Try again, or use a password.";
    refusal(StatusCode::BAD_GATEWAY, site, next, message.to_owned())
}

fn refusal(status: StatusCode, site: &Site, next: &str, message: String) -> Response {
    page(status, purpose(site, next), Some(FormError { field: None, message }))
}
