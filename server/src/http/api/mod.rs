//! The JSON API. It takes bearer tokens only, so no other site can ride on a browser's session.

mod alerts;
mod arrivals;
mod audit;
pub(super) mod description;
mod downstream;
mod excuses;
mod feeds;
mod loads;
mod periods;
mod quarantines;
mod reviews;
mod waivers;

use axum::Router;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{ProblemDocument, observe};
use crate::domain::access::Actor;
use crate::limits;
use crate::service::{Error, Service};

pub const API_ROOT: &str = "/api/v1";
/// Lets a sender ask whether a file is too large without sending it.
pub const BYTE_COUNT: &str = "Loadgate-Byte-Count";
pub const IDEMPOTENCY_KEY: &str = "Idempotency-Key";

fn described() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(feeds::apply_feed))
        .routes(routes!(arrivals::submit))
        .routes(routes!(arrivals::backfill))
        .routes(routes!(arrivals::list_arrivals))
        .routes(routes!(arrivals::show_arrival))
        .routes(routes!(arrivals::download_file))
        .routes(routes!(arrivals::reopen))
        .routes(routes!(loads::list_loads))
        .routes(routes!(loads::show_load))
        .routes(routes!(loads::download_rows))
        .routes(routes!(reviews::list_reviews))
        .routes(routes!(reviews::show_review))
        .routes(routes!(reviews::approve))
        .routes(routes!(reviews::reject))
        .routes(routes!(waivers::grant_waiver, waivers::list_waivers))
        .routes(routes!(waivers::end_waiver))
        .routes(routes!(reviews::list_diff_rows))
        .routes(routes!(reviews::add_comment))
        .routes(routes!(reviews::withdraw))
        .routes(routes!(periods::close_period))
        .routes(routes!(periods::list_periods))
        .routes(routes!(periods::reopen_period))
        .routes(routes!(quarantines::list_quarantines))
        .routes(routes!(quarantines::acknowledge))
        .routes(routes!(downstream::list_deliveries))
        .routes(routes!(downstream::list_changes))
        .routes(routes!(excuses::excuse, excuses::list_excuses))
        .routes(routes!(excuses::retire))
        .routes(routes!(excuses::revoke_excuse))
        .routes(routes!(alerts::list_alerts))
        .routes(routes!(alerts::acknowledge_volume))
        .routes(routes!(audit::export_audit))
        .routes(routes!(audit::show_checkpoint))
        .routes(routes!(audit::export_pack))
        .routes(routes!(audit::export_manifest))
}

pub(super) fn router() -> Router<Service> {
    async fn as_problem(response: Response) -> Response {
        ProblemDocument::behind(response).await.into_response()
    }
    Router::from(described()).fallback(|| async { StatusCode::NOT_FOUND }).layer(map_response(as_problem))
}

pub(super) fn listed() -> Vec<(Method, String)> {
    let paths = described().into_openapi().paths.paths.into_iter();
    let routes = paths.flat_map(|(path, item)| {
        let operations = [
            (Method::GET, item.get),
            (Method::POST, item.post),
            (Method::PUT, item.put),
            (Method::PATCH, item.patch),
            (Method::DELETE, item.delete),
        ];
        operations
            .into_iter()
            .filter_map(move |(method, operation)| operation.map(|_| (method, format!("{API_ROOT}{path}"))))
    });
    routes.collect()
}

/// The owner of the request's token.
pub(super) struct Bearer(pub Actor);

impl FromRequestParts<Service> for Bearer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Error> {
        let authorization =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        match authorization {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                service.actor_by_token(token.trim()).await.inspect(|actor| observe::note_user(&actor.name)).map(Self)
            }
            _ => Err(Error::Unauthenticated(
                "Send the header `Authorization: Bearer TOKEN`. `loadgate token create USER` makes one.",
            )),
        }
    }
}

/// JSON whatever the `Content-Type`, so that a plain `curl -d` works.
struct JsonBody<T>(T);

impl<T: DeserializeOwned> FromRequest<Service> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Error> {
        let unread = |error: BytesRejection| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Error::Invalid(format!(
                "The body is larger than {}. Shorten it.",
                limits::size(limits::get().form_bytes)
            )),
            _ => Error::Invalid(error.body_text()),
        };
        let body = Bytes::from_request(request, service).await.map_err(unread)?;
        serde_json::from_slice(&body)
            .map(Self)
            .map_err(|error| Error::Invalid(format!("The body is not the JSON that this route takes: {error}.")))
    }
}

#[derive(serde::Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
struct Comment {
    // If absent, the service says what the comment is for.
    #[serde(default)]
    #[schema(required)]
    comment: String,
}
