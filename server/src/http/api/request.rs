//! What the routes take from a request, and how they answer.

use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use bytes::Bytes;
use loadgate_core::{Actor, limits};
use loadgate_gate::{Error, Service, invalid};
use serde::de::DeserializeOwned;

use crate::http::observe;
use crate::http::problem::{Failure, Reply};

pub const API_ROOT: &str = "/api/v1";

/// Lets a sender ask whether a file is too large without sending it.
pub const BYTE_COUNT: &str = "Loadgate-Byte-Count";

pub const IDEMPOTENCY_KEY: &str = "Idempotency-Key";

/// The service, and the owner of the request's token.
pub(crate) struct Caller(pub Service, pub Actor);

impl FromRequestParts<Service> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Reply<Self> {
        let authorization =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        match authorization {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                let actor = service.actor_by_token(token.trim()).await?;
                observe::note_user(&actor.name);
                Ok(Self(service.clone(), actor))
            }
            _ => Err(Error::Unauthenticated(
                "Send the header `Authorization: Bearer TOKEN`. `loadgate token create USER` makes one.",
            )
            .into()),
        }
    }
}

/// JSON whatever the `Content-Type`, so that a plain `curl -d` works.
pub(super) struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Service> for JsonBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, service: &Service) -> Reply<Self> {
        let unread = |error: BytesRejection| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                invalid!("The body is larger than {}. Shorten it.", limits::size(limits::get().form_bytes))
            }
            _ => Error::Invalid(error.body_text()),
        };
        let body = Bytes::from_request(request, service).await.map_err(unread)?;
        Ok(serde_json::from_slice(&body)
            .map(Self)
            .map_err(|error| invalid!("The body is not the JSON that this route takes: {error}."))?)
    }
}

#[derive(serde::Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Comment {
    // If absent, the service says what the comment is for.
    #[serde(default)]
    #[schema(required)]
    pub comment: String,
}

pub(super) type Created<T> = (StatusCode, axum::Json<T>);

pub(super) fn created<T>(made: T) -> Created<T> {
    (StatusCode::CREATED, axum::Json(made))
}
