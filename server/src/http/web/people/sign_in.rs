use std::io;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use loadgate_app::components::FormError;
use loadgate_app::pages::people::sign_in::{Purpose, SignInPage};
use loadgate_app::paths;
use loadgate_gate::people::sign_in::SessionKey;
use loadgate_gate::{Result, Service};
use serde::Deserialize;
use tower_sessions::Session;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present::with_query;
use crate::http::web::site::{ClientAddress, Site};
use crate::http::web::visitor::{SESSION_USER, Visitor, form_error, render};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    name: String,
    password: String,
    next: String,
    secret: String,
    had_password: bool,
}

pub(super) fn purpose(site: &Site, next: &str) -> Purpose {
    let single_sign_on = site.provider.as_ref().map(|_| with_query(paths::SINGLE_SIGN_ON, &[("next", Some(next))]));
    Purpose::SignIn { next: next.to_owned(), single_sign_on }
}

pub(crate) fn page(status: StatusCode, purpose: Purpose, error: Option<FormError>) -> Response {
    render(status, None, SignInPage { purpose, name: String::new(), error })
}

pub async fn form(Extension(site): Extension<Arc<Site>>, Params(typed): Params<Typed>) -> Response {
    let message = "Your session has ended. If you have just changed your password, sign in with the new one.";
    let error = typed.had_password.then(|| FormError { field: None, message: message.to_owned() });
    page(StatusCode::OK, purpose(&site, &typed.next), error)
}

pub async fn sign_in(
    State(service): State<Service>,
    Extension(site): Extension<Arc<Site>>,
    ClientAddress(address): ClientAddress,
    session: Session,
    Form(typed): Form<Typed>,
) -> Reply {
    let outcome = service.sign_in(&typed.name, &typed.password, address).await;
    enter(outcome, &session, purpose(&site, &typed.next), typed.name).await
}

pub async fn setup_form(State(service): State<Service>, Params(Typed { secret, .. }): Params<Typed>) -> Reply {
    service.check_setup_secret(&secret).await?;
    Ok(page(StatusCode::OK, Purpose::FirstAdmin { secret }, None))
}

pub async fn setup(State(service): State<Service>, session: Session, Form(typed): Form<Typed>) -> Reply {
    let outcome = service.create_first_admin(&typed.secret, &typed.name, &typed.password).await;
    enter(outcome, &session, Purpose::FirstAdmin { secret: typed.secret }, typed.name).await
}

pub async fn sign_out(visitor: Visitor, session: Session) -> Reply<Redirect> {
    session.flush().await.map_err(io::Error::other)?;
    visitor.service.note_sign_out(&visitor.actor).await?;
    Ok(Redirect::to(paths::SIGN_IN))
}

/// Lets them in, or shows the form again with the cause.
pub(super) async fn enter(outcome: Result<SessionKey>, session: &Session, purpose: Purpose, name: String) -> Reply {
    match outcome {
        Ok(key) => begin_session(session, key).await?,
        Err(error) => {
            let (status, error) = form_error(error, None)?;
            return Ok(render(status, None, SignInPage { purpose, name, error: Some(error) }));
        }
    }
    match purpose {
        Purpose::SignIn { next, .. } if is_local(&next) => Ok(Redirect::to(&next).into_response()),
        _ => Ok(Redirect::to(paths::HOME).into_response()),
    }
}

pub(super) async fn begin_session(session: &Session, key: SessionKey) -> Result<()> {
    // A new id, so that one planted before sign-in is worthless.
    session.cycle_id().await.map_err(io::Error::other)?;
    Ok(session.insert(SESSION_USER, key).await.map_err(io::Error::other)?)
}

/// Browsers read `//host` and `/\host` as other sites.
fn is_local(address: &str) -> bool {
    address.starts_with('/')
        && !address[1..].starts_with(['/', '\\'])
        && address.bytes().all(|byte| byte.is_ascii_graphic())
}
