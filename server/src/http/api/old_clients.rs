//! The command line of 0.1.0 refuses an answer that holds a code it does not know, and would exit with 1.
//!
//! It sends `Accept: */*` and no `User-Agent`, which nearly no other client does. Such a request gets the nearest codes
//! of 0.1.0, and the true ones beside them.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;
use loadgate_core::Reason;
use serde_json::{Value as Json, json};

/// Of reviews and alerts, each with the nearest of 0.1.0.
const NEWER_KINDS: [(&str, &str); 4] = [
    ("PUBLISH_BEHIND", "INBOX_FAILING"),
    ("TIE_BROKEN", "DELIVERY_MISSING"),
    ("ADJUSTMENT", "CORRECTION"),
    ("BALANCE_BREAK", "DELIVERY_MISSING"),
];

pub(super) async fn answer_in_known_codes(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let is_old =
        !headers.contains_key(header::USER_AGENT) && headers.get(header::ACCEPT).is_some_and(|any| any == "*/*");
    let response = next.run(request).await;
    let kind = response.headers().get(header::CONTENT_TYPE);
    if !is_old || !kind.is_some_and(|kind| kind == "application/json" || kind == "application/problem+json") {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let Ok(mut document) = serde_json::from_slice(&body) else { return Response::from_parts(head, body.into()) };
    translate(&mut document);
    head.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(head, document.to_string().into())
}

fn translate(document: &mut Json) {
    match document {
        Json::Array(items) => items.iter_mut().for_each(translate),
        Json::Object(fields) => {
            fields.values_mut().for_each(translate);
            let newer = NEWER_KINDS.iter().find(|(newer, _)| fields.get("kind").is_some_and(|kind| kind == newer));
            if let Some((newer, older)) = newer {
                fields.extend([("kind".to_owned(), json!(older)), ("true_kind".to_owned(), json!(newer))]);
            }
            // A review's `reason` is a person's text.
            for name in
                ["reason", "flag", "flags"].into_iter().filter(|_| fields.contains_key("message")).collect::<Vec<_>>()
            {
                if let Some(newer) = fields.get_mut(name).filter(|code| known(code) != **code) {
                    let older = known(newer);
                    let newer = std::mem::replace(newer, older);
                    fields.insert(format!("true_{name}"), newer);
                }
            }
        }
        _ => {}
    }
}

fn known(code: &Json) -> Json {
    match (code.as_array(), code.as_str().and_then(|code| code.parse::<Reason>().ok())) {
        (Some(codes), _) => codes.iter().map(known).collect(),
        (_, Some(reason)) => json!(reason.in_first_release()),
        _ => code.clone(),
    }
}
