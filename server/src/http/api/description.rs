//! The OpenAPI document: what the routes declare, and what they all share.

use axum::Json;
use utoipa::OpenApi as _;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};

use crate::domain::codes::{ReviewState, Status};
use crate::http::ProblemDocument;

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "Loadgate"), servers((url = "/api/v1")), security(("token" = [])), components(schemas(ProblemDocument, Status, ReviewState)))]
struct Shared;

pub(in crate::http) async fn document() -> Json<OpenApi> {
    let mut document = Shared::openapi().merge_from(super::described().into_openapi());
    document.info.license = None;
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", token);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("An error").content("application/problem+json", problem).build();
    let operations = document.paths.paths.values_mut().flat_map(|item| [&mut item.get, &mut item.post, &mut item.put]);
    for operation in operations.flatten() {
        operation.responses.responses.insert("default".to_owned(), problem.clone().into());
    }
    Json(document)
}
