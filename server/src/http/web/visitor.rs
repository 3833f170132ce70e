//! Who is asking for a page, and how a page or an error is shown to them.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use chrono_tz::Tz;
use loadgate_app::components::FormError;
use loadgate_app::names::Names;
use loadgate_app::prose::Reader;
use loadgate_app::shell::{self, Frame, Page, Viewer};
use loadgate_core::{Actor, Permission, quoted};
use loadgate_gate::{Error, Result, Service, invalid};

use super::assets;
use crate::http::ProblemDocument;
use crate::http::problem::{Failure, Reply};
use loadgate_core::Comment;

pub const SESSION_USER: &str = "user";

/// Someone who has signed in.
#[derive(Clone)]
pub struct Visitor {
    pub actor: Actor,
    pub service: Service,
    pub zone: Tz,
    pub names: Arc<Names>,
    /// For the top of the page.
    pub problem: Option<String>,
    pub kept_comment: Option<String>,
}

impl Visitor {
    pub fn may(&self, permission: Permission) -> bool {
        self.actor.may(permission)
    }

    pub fn moment(&self, at: DateTime<Utc>) -> String {
        loadgate_app::format::moment(at, self.zone)
    }

    /// Such as: ana rejected it on 30 May 2026, 08:00 UTC: “Wrong day”
    pub fn told(&self, said: &Comment, act: &str) -> String {
        format!("{} {act} on {}: “{}”", said.user, self.moment(said.at), said.comment)
    }

    /// A time without an offset is in their zone. Of one that the clocks repeat, the first is meant.
    pub fn typed_moment(&self, text: &str) -> Result<DateTime<Utc>> {
        let midnight = text.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN));
        let local =
            midnight.or_else(|_| text.parse()).or_else(|_| NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M"));
        let local = local.ok().and_then(|local| local.and_local_timezone(self.zone).earliest());
        let unknown = || invalid!("{} is not a time in {}. Write it like 2026-05-31T08:00.", quoted(text), self.zone);
        local.map(|local| local.to_utc()).or(text.parse().ok()).ok_or_else(unknown)
    }

    pub async fn today(&self) -> Result<NaiveDate> {
        Ok(self.service.now().await?.with_timezone(&self.zone).date_naive())
    }

    pub async fn show(&self, page: impl Page) -> Reply {
        self.show_as(StatusCode::OK, page).await
    }

    pub async fn show_as(&self, status: StatusCode, page: impl Page) -> Reply {
        let viewer = Viewer {
            name: self.actor.name.clone(),
            role: self.actor.role.as_str(),
            open_reviews: self.service.open_review_count(&self.actor).await?,
            open_alerts: self.service.open_alert_count(&self.actor).await?,
            may_read_loads: self.may(Permission::ReadLoads),
            is_paused: self.service.is_paused().await?,
            problem: self.problem.clone(),
            kept_comment: self.kept_comment.clone(),
            may_upload: self.may(Permission::Submit),
            may_manage_users: self.may(Permission::ManageUsers),
            may_read_feeds: self.may(Permission::ReadFeeds),
            reader: Reader {
                zone: self.zone,
                names: self.names.clone(),
                may_change_feeds: self.may(Permission::ManageFeeds),
            },
        };
        Ok(render(status, Some(viewer), page))
    }
}

impl FromRequestParts<Service> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &Service) -> Reply<Self> {
        Ok(parts.extensions.get().cloned().ok_or(Error::Unauthenticated("Sign in first."))?)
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
