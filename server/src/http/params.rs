//! Query strings in which a blank value means none, as a form's empty field does.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = (StatusCode, String);

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given = pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()));
        let uri = format!("/?{}", given.collect::<Vec<_>>().join("&")).parse().unwrap_or_default();
        match axum::extract::Query::try_from_uri(&uri) {
            Ok(query) => Ok(Self(query.0)),
            Err(error) => {
                Err((StatusCode::BAD_REQUEST, format!("{error}. Correct the address; dates are written 2026-05-30.")))
            }
        }
    }
}
