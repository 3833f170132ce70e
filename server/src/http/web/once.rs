//! Every form acts once, however often its button is pressed.
//!
//! A browser shows the answer to the last press, so that must be the first one's: it may hold a token that is shown
//! once.

use std::time::{Duration, Instant};

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequest, Request, State};
use axum::http::response::Parts;
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use bytes::Bytes;
use loadgate_app::ONCE_FIELD;
use loadgate_core::{Digest, limits};
use loadgate_gate::people::forms::Claim;
use loadgate_gate::{Service, conflict};

use super::visitor::Visitor;
use crate::http::problem::{Failure, Reply};

const POLL: Duration = Duration::from_millis(50);

pub type Answers = moka::future::Cache<Digest, (Parts, Bytes)>;

pub fn answers() -> Answers {
    let weight = |_: &_, (_, body): &(Parts, Bytes)| (body.len() / 1024 + 1) as u32;
    let kept = Duration::from_secs(limits::FORM_ANSWER_SECONDS);
    Answers::builder().time_to_live(kept).max_capacity(limits::FORM_ANSWER_KILOBYTES).weigher(weight).build()
}

/// A form with a file is too large to hold here, and uses its field as an idempotency key instead.
pub async fn act_once(State(answers): State<Answers>, request: Request, next: Next) -> Response {
    let kind = request.headers().get(header::CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
    let is_form = request.method() == Method::POST && kind.starts_with(b"application/x-www-form-urlencoded");
    let Some(Visitor { actor, service, .. }) = request.extensions().get().cloned().filter(|_| is_form) else {
        return next.run(request).await;
    };
    let (head, body) = request.into_parts();
    let body = match Bytes::from_request(Request::from_parts(head.clone(), body), &()).await {
        Ok(body) => body,
        Err(rejection) => return rejection.into_response(),
    };
    let is_mark = |field: &&[u8]| field.strip_prefix(ONCE_FIELD.as_bytes()).is_some_and(|rest| rest.starts_with(b"="));
    let (marks, fields): (Vec<&[u8]>, Vec<&[u8]>) = body.split(|byte| *byte == b'&').partition(is_mark);
    let key = Digest::of([format!("{} {} ", actor.id, head.uri).as_bytes(), &body].concat());
    let request = Request::from_parts(head, fields.join(&b'&').into());
    if marks.is_empty() {
        return next.run(request).await;
    }
    // The second press makes the browser hang up on the first.
    let answer = service.clone().detach(async move {
        let (head, body) = answers
            .get_with(key.clone(), async { whole(act(&service, &key, request, next).await.into_response()).await })
            .await;
        if head.status.as_u16() >= 400 {
            answers.invalidate(&key).await;
        }
        Response::from_parts(head, Body::from(body))
    });
    answer.await.map_err(Failure::from).into_response()
}

async fn whole(response: Response) -> (Parts, Bytes) {
    let (head, body) = response.into_parts();
    (head, to_bytes(body, usize::MAX).await.unwrap_or_default())
}

async fn act(service: &Service, key: &Digest, request: Request, next: Next) -> Reply {
    let patience = Instant::now() + Duration::from_secs(limits::FORM_ANSWER_SECONDS);
    let own_page = request.uri().to_string();
    loop {
        match service.claim_form(key).await? {
            Claim::First => break,
            Claim::Done(location) => return Ok(Redirect::to(&location).into_response()),
            Claim::Underway if Instant::now() < patience => tokio::time::sleep(POLL).await,
            Claim::Underway => {
                return Err(conflict!(
                    "This form was sent before, and no answer came. Open its page again to see whether it acted."
                )
                .into());
            }
        }
    }
    let response = next.run(request).await;
    let location = response.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
    service.settle_form(key, (response.status().as_u16() < 400).then_some(location.unwrap_or(&own_page))).await?;
    Ok(response)
}
