use std::io;
use std::net::SocketAddr;

use axum::Form;
use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::pages::sign_in::{Purpose, SignInPage};
use loadgate_app::paths;
use serde::Deserialize;
use tower_sessions::Session;

use super::visitor::{SESSION_USER, Visitor, form_error, render};
use crate::http::params::Params;
use crate::service::sign_in::SessionKey;
use crate::service::{Result, Service};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    name: String,
    password: String,
    next: String,
    secret: String,
}

pub async fn form(Params(Typed { next, .. }): Params<Typed>) -> Response {
    render(StatusCode::OK, None, SignInPage { purpose: Purpose::SignIn { next }, name: String::new(), error: None })
}

pub async fn sign_in(
    State(service): State<Service>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    session: Session,
    Form(typed): Form<Typed>,
) -> Result<Response> {
    let outcome = service.sign_in(&typed.name, &typed.password, peer.ip()).await;
    enter(outcome, &session, Purpose::SignIn { next: typed.next.clone() }, typed).await
}

pub async fn setup_form(
    State(service): State<Service>,
    Params(Typed { secret, .. }): Params<Typed>,
) -> Result<Response> {
    service.check_setup_secret(&secret).await?;
    Ok(render(
        StatusCode::OK,
        None,
        SignInPage { purpose: Purpose::FirstAdmin { secret }, name: String::new(), error: None },
    ))
}

pub async fn setup(State(service): State<Service>, session: Session, Form(typed): Form<Typed>) -> Result<Response> {
    let outcome = service.create_first_admin(&typed.secret, &typed.name, &typed.password).await;
    enter(outcome, &session, Purpose::FirstAdmin { secret: typed.secret.clone() }, typed).await
}

pub async fn sign_out(visitor: Visitor, session: Session) -> Result<Redirect> {
    session.flush().await.map_err(io::Error::other)?;
    visitor.service.note_sign_out(&visitor.actor).await?;
    Ok(Redirect::to(paths::SIGN_IN))
}

async fn enter(outcome: Result<SessionKey>, session: &Session, purpose: Purpose, typed: Typed) -> Result<Response> {
    let key = match outcome {
        Ok(key) => key,
        Err(error) => {
            let (status, error) = form_error(error, None)?;
            return Ok(render(status, None, SignInPage { purpose, name: typed.name, error: Some(error) }));
        }
    };
    begin_session(session, key).await?;
    Ok(Redirect::to(if is_local(&typed.next) { &typed.next } else { "/" }).into_response())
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
