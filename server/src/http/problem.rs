//! Errors as HTTP sees them: a status, and an RFC 9457 problem document.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use loadgate_connectors::upload::UploadError;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::limits;
use loadgate_core::limits::FRAMEWORK_ERROR_BYTES;
use loadgate_core::review::Obstacle;
use loadgate_gate::Error;
use loadgate_gate::manifest::arrivals::Arrival;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = Problem)]
pub struct ProblemDocument {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    pub detail: String,
    /// The arrival that was recorded but does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrival: Option<Box<Arrival>>,
    /// What is open in the days that were to be closed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blockers: Vec<Blocker>,
}

impl ProblemDocument {
    pub(crate) fn new(status: StatusCode, kind: &str, detail: String) -> Self {
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self {
            kind: format!("urn:loadgate:problem:{kind}"),
            title,
            status: status.as_u16(),
            detail,
            arrival: None,
            blockers: Vec::new(),
        }
    }

    pub(crate) fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    /// The problem behind an error response, also one of axum's own, such as for a malformed id.
    pub(super) async fn behind(response: Response) -> Result<Self, Response> {
        let status = response.status();
        let is_page =
            response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        if status.as_u16() < 400 || is_page {
            return Err(response);
        }
        if let Some(problem) = response.extensions().get::<Self>() {
            return Ok(problem.clone());
        }
        let said = axum::body::to_bytes(response.into_body(), FRAMEWORK_ERROR_BYTES).await.unwrap_or_default();
        let detail = match status {
            StatusCode::PAYLOAD_TOO_LARGE => {
                format!("The request is larger than {}. Shorten it.", limits::size(limits::get().form_bytes))
            }
            _ if !said.is_empty() => String::from_utf8_lossy(&said).into_owned(),
            StatusCode::FORBIDDEN => "The request came from another site, so nothing was changed.".to_owned(),
            _ => "There is nothing at this address for this method. Check the link.".to_owned(),
        };
        Ok(Self { kind: "about:blank".to_owned(), ..Self::new(status, "", detail) })
    }
}

/// The database is away, restarting or out of room: classes 08, 53 and 57.
fn is_passing(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()).unwrap_or_default();
    matches!(error, sqlx::Error::PoolTimedOut | sqlx::Error::Io(_))
        || ["08", "53", "57"].iter().any(|class| code.starts_with(class))
}

impl From<Error> for ProblemDocument {
    fn from(error: Error) -> Self {
        let (status, kind) = match &error {
            Error::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Error::Throttled => (StatusCode::TOO_MANY_REQUESTS, "throttled"),
            Error::Denied(_) | Error::Review(Obstacle::NoApprover) => (StatusCode::FORBIDDEN, "role"),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "not-found"),
            Error::Erased(_) => (StatusCode::GONE, "erased"),
            Error::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            Error::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Error::Blocked(_) => (StatusCode::CONFLICT, "open-items"),
            Error::KeyReused => (StatusCode::CONFLICT, "idempotency-key-reused"),
            Error::Review(Obstacle::Maker) => (StatusCode::FORBIDDEN, "maker"),
            Error::Review(Obstacle::SamePerson) => (StatusCode::CONFLICT, "same-approver"),
            Error::Review(Obstacle::Stale { .. }) => (StatusCode::CONFLICT, "stale-review"),
            Error::Review(Obstacle::Decided(_)) => (StatusCode::CONFLICT, "decided-review"),
            Error::Review(
                Obstacle::KeyTwice
                | Obstacle::SharedKey
                | Obstacle::AlreadyCounts
                | Obstacle::ReadUnderOldFeed
                | Obstacle::HoldsWholeDays
                | Obstacle::HoldsPartOfAnother(_),
            ) => (StatusCode::CONFLICT, "would-count-twice"),
            Error::Upload(UploadError::TooLarge(_)) => (StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
            Error::Busy => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            Error::Upload(UploadError::Interrupted(_)) => (StatusCode::BAD_REQUEST, "interrupted"),
            Error::Database(cause) if is_passing(cause) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            Error::Database(_) | Error::Internal(_) | Error::Upload(UploadError::Io(_)) => {
                (StatusCode::INTERNAL_SERVER_ERROR, "internal")
            }
        };
        if let Error::Blocked(blockers) = &error {
            return Self { blockers: blockers.clone(), ..Self::new(status, kind, error.to_string()) };
        }
        if !status.is_server_error() || matches!(error, Error::Busy) {
            return Self::new(status, kind, error.to_string());
        }
        tracing::error!(%error, "a request failed");
        let detail =
            "Loadgate could not finish this; the server's log says why. It is safe to try again: nothing counts twice.";
        Self::new(status, kind, detail.to_owned())
    }
}

impl IntoResponse for ProblemDocument {
    fn into_response(self) -> Response {
        let mut response =
            (self.status(), [(header::CONTENT_TYPE, "application/problem+json")], Json(&self)).into_response();
        if self.status() == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if self.status() == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("5"));
        }
        response.extensions_mut().insert(self);
        response
    }
}

/// What a handler returns.
pub(super) type Reply<T = Response> = Result<T, Failure>;

/// An operation's error, on its way to a client.
pub struct Failure(Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        ProblemDocument::from(self.0).into_response()
    }
}
