//! The JSON API. It takes bearer tokens only, so no other site can ride on a browser's session.

mod arrivals;
mod audit;
mod feeds;
mod loads;
mod reviews;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::ProblemDocument;
use crate::domain::access::Actor;
use crate::service::{Error, Service};

pub const API_ROOT: &str = "/api/v1";

fn described() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(feeds::apply))
        .routes(routes!(arrivals::submit))
        .routes(routes!(arrivals::list))
        .routes(routes!(arrivals::show))
        .routes(routes!(arrivals::file))
        .routes(routes!(loads::list))
        .routes(routes!(loads::show))
        .routes(routes!(loads::rows))
        .routes(routes!(reviews::list))
        .routes(routes!(reviews::show))
        .routes(routes!(reviews::approve))
        .routes(routes!(reviews::reject))
        .routes(routes!(audit::export))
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
struct Bearer(Actor);

impl FromRequestParts<Service> for Bearer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Error> {
        let authorization =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        match authorization {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                service.actor_by_token(token.trim()).await.map(Self)
            }
            _ => Err(Error::Unauthenticated(
                "Send the header `Authorization: Bearer TOKEN`. `loadgate token create USER` makes one.",
            )),
        }
    }
}
