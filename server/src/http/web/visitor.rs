//! Who is asking for a page, and how a page or an error is shown to them.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use loadgate_app::components::FormError;
use loadgate_app::pages::error::ErrorPage;
use loadgate_app::paths;
use loadgate_app::shell::{self, Frame, Page, Viewer};
use loadgate_core::{Actor, Permission};
use tower_sessions::Session;

use super::assets;
use super::present::with_query;
use crate::http::{ProblemDocument, observe};
use crate::service::{Error, Result, Service};

pub const SESSION_USER: &str = "user";

/// Someone who has signed in.
#[derive(Clone)]
pub struct Visitor {
    pub actor: Actor,
    pub service: Service,
    pub zone: Tz,
}

impl Visitor {
    pub fn may(&self, permission: Permission) -> bool {
        self.actor.may(permission)
    }

    pub fn moment(&self, at: DateTime<Utc>) -> String {
        loadgate_app::format::moment(at, self.zone)
    }

    pub async fn today(&self) -> Result<NaiveDate> {
        Ok(self.service.now().await?.with_timezone(&self.zone).date_naive())
    }

    pub async fn show(&self, page: impl Page) -> Result<Response> {
        self.show_as(StatusCode::OK, page).await
    }

    pub async fn show_as(&self, status: StatusCode, page: impl Page) -> Result<Response> {
        let viewer = Viewer {
            name: self.actor.name.clone(),
            role: self.actor.role.as_str(),
            open_reviews: self.service.open_review_count(&self.actor).await?,
            open_alerts: self.service.open_alert_count_for(&self.actor).await?,
            may_upload: self.may(Permission::Submit),
            may_manage_users: self.may(Permission::ManageUsers),
            zone: self.zone,
        };
        Ok(render(status, Some(viewer), page))
    }
}

impl FromRequestParts<Service> for Visitor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &Service) -> Result<Self> {
        parts.extensions.get().cloned().ok_or(Error::Unauthenticated("Sign in first."))
    }
}

pub fn render(status: StatusCode, viewer: Option<Viewer>, page: impl Page) -> Response {
    let document = shell::render(Frame { assets: &assets::FOLDER, viewer }, page);
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{}' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; \
         img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
        document.nonce
    );
    (status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(document.html)).into_response()
}

/// An error that its form shows, with what was typed kept. Any other stays an error.
pub fn form_error(error: Error, field: Option<&'static str>) -> Result<(StatusCode, FormError)> {
    if matches!(error, Error::Denied(_) | Error::NotFound(_) | Error::Database(_) | Error::Internal(_)) {
        return Err(error);
    }
    let problem = ProblemDocument::from(error);
    let status =
        if problem.status() == StatusCode::UNAUTHORIZED { StatusCode::UNPROCESSABLE_ENTITY } else { problem.status() };
    let is_about_the_field = matches!(status, StatusCode::UNPROCESSABLE_ENTITY | StatusCode::PAYLOAD_TOO_LARGE);
    Ok((status, FormError { field: field.filter(|_| is_about_the_field), message: problem.detail }))
}

/// Looks the session's user up for the handler, and turns whatever fails into a page.
pub async fn identify(State(service): State<Service>, session: Session, mut request: Request, next: Next) -> Response {
    let way_back = request.uri().path_and_query().filter(|_| request.method() == Method::GET).map(ToString::to_string);
    let (visitor, response) = match look_up(service, &session).await {
        Ok(visitor) => {
            if let Some(visitor) = &visitor {
                observe::note_user(&visitor.actor.name);
                request.extensions_mut().insert(visitor.clone());
            }
            (visitor, next.run(request).await)
        }
        Err(error) => (None, error.into_response()),
    };
    let problem = match ProblemDocument::behind(response).await {
        Ok(problem) => problem,
        Err(response) => return response,
    };
    let status = problem.status();
    if status == StatusCode::UNAUTHORIZED {
        return Redirect::to(&with_query(paths::SIGN_IN, &[("next", way_back)])).into_response();
    }
    let page = || ErrorPage { title: problem.title.clone(), detail: problem.detail.clone() };
    match visitor.filter(|_| !status.is_server_error()) {
        Some(visitor) => visitor.show_as(status, page()).await.unwrap_or_else(|_| render(status, None, page())),
        None => render(status, None, page()),
    }
}

async fn look_up(service: Service, session: &Session) -> Result<Option<Visitor>> {
    let Some(key) = session.get(SESSION_USER).await.map_err(std::io::Error::other)? else { return Ok(None) };
    Ok(service.actor_by_session(key).await?.map(|(actor, zone)| Visitor { actor, service, zone }))
}
