//! The OpenAPI document: what the routes declare, and what they all share.

use axum::Json;
use loadgate_core::{ReviewState, Status};
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{OpenApi as _, PartialSchema};

use crate::http::problem::ProblemDocument;

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "Loadgate"), servers((url = "/api/v1")), security(("token" = [])),
    components(schemas(ProblemDocument, Status, ReviewState)))]
struct Shared;

pub(super) fn document(routes: OpenApi) -> Json<serde_json::Value> {
    let mut document = Shared::openapi().merge_from(routes);
    document.info.license = None;
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", token);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("An error").content("application/problem+json", problem).build();
    for (path, item) in &mut document.paths.paths {
        for operation in [&mut item.get, &mut item.post, &mut item.put].into_iter().flatten() {
            complete(path, operation);
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
        }
    }
    let mut document = serde_json::json!(document);
    // Only a client has use for `Unknown`.
    for schema in document["components"]["schemas"].as_object_mut().into_iter().flat_map(|schemas| schemas.values_mut())
    {
        if let Some(codes) = schema.get_mut("enum").and_then(serde_json::Value::as_array_mut) {
            codes.retain(|code| code != "UNKNOWN" && code != "unknown");
        }
    }
    Json(document)
}

/// Adds what OpenAPI requires and utoipa leaves out: each answer's description, and ids of our own types.
fn complete(path: &str, operation: &mut Operation) {
    for response in operation.responses.responses.values_mut() {
        if let RefOr::T(response) = response
            && response.description.is_empty()
        {
            "Done".clone_into(&mut response.description);
        }
    }
    if path.contains("{id}") {
        let id = ParameterBuilder::new().name("id").parameter_in(ParameterIn::Path).required(Required::True);
        let parameters = operation.parameters.get_or_insert_default();
        parameters.retain(|parameter| !matches!(parameter, RefOr::T(own) if own.name == "id"));
        parameters.insert(0, id.schema(Some(i64::schema())).build().into());
    }
}
