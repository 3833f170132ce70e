use std::collections::HashMap;

use axum::Json;
use axum::extract::Multipart;
use axum::extract::multipart::Field;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Badge, FormError, Tone};
use loadgate_app::islands::Uploaded;
use loadgate_app::pages::intake::upload::{Typed, UploadPage};
use loadgate_app::{ONCE_FIELD, paths};
use loadgate_connectors::upload::{Upload, UploadError};
use loadgate_core::{Digest, Origin, Permission, limits};
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::intake::Submission;
use loadgate_gate::manifest::arrivals::Arrival;
use loadgate_gate::{Error, Result, invalid};
use serde_json::json;

use super::arrivals::whole_decision;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

/// What went wrong, and the field at fault.
type Fault = (Error, &'static str);

pub async fn form(visitor: Visitor, Params(filter): Params<FeedFilter>) -> Reply {
    visitor.actor.require_role(Permission::Submit)?;
    visitor.show(page(&visitor, Typed { feed: filter.feed.unwrap_or_default(), ..Typed::default() }, None).await?).await
}

pub async fn submit(visitor: Visitor, headers: HeaderMap, mut form: Multipart) -> Reply {
    visitor.actor.require_role(Permission::Submit)?;
    let mut typed = Typed::default();
    let outcome = match take_in(&visitor, &mut form, &mut typed).await {
        Ok(arrival) => Ok(arrival),
        Err((error, field)) => Err(form_error(error, Some(field))?),
    };
    match outcome {
        _ if headers.get(header::ACCEPT).is_some_and(|accepted| accepted == "application/json") => {
            Ok(Json(for_island(outcome)).into_response())
        }
        Ok(arrival) => Ok(Redirect::to(&paths::arrival(arrival.id.0)).into_response()),
        Err((status, error)) => visitor.show_as(status, page(&visitor, typed, Some(error)).await?).await,
    }
}

fn for_island(outcome: Result<Arrival, (StatusCode, FormError)>) -> Option<Uploaded> {
    let (href, badge, message) = match outcome {
        Ok(arrival) => (
            Some(paths::arrival(arrival.id.0)),
            whole_decision(&arrival)?,
            arrival.brought().unwrap_or(arrival.leading_load()?.message.clone()),
        ),
        Err((_, error)) => (None, Badge::without_code(Tone::Bad, "Not sent"), error.message),
    };
    Some(Uploaded { href, tone: badge.tone.class().to_owned(), words: badge.words, message })
}

async fn page(visitor: &Visitor, typed: Typed, error: Option<FormError>) -> Result<UploadPage> {
    Ok(UploadPage { feeds: present::choices(visitor.service.feeds_taking_files(&visitor.actor).await?), typed, error })
}

async fn take_in(visitor: &Visitor, form: &mut Multipart, typed: &mut Typed) -> Result<Arrival, Fault> {
    let invalid = |message: &str, field: &'static str| (Error::Invalid(message.to_owned()), field);
    let (mut texts, file) = read_form(visitor, form).await.map_err(|error| (error, "file"))?;
    let mut text = |name: &str| texts.remove(name).unwrap_or_default();
    *typed = Typed { feed: text("feed"), execution_date: text("execution_date"), vendor: text("vendor") };
    if typed.feed.is_empty() {
        return Err(invalid("Choose the feed that the file belongs to.", "feed"));
    }
    let execution_date =
        Some(&typed.execution_date).filter(|date| !date.is_empty()).map(|date| date.parse()).transpose();
    let execution_date = execution_date.map_err(|_| invalid("Write the date like 2026-05-30.", "execution_date"))?;
    let (filename, upload) = file.ok_or_else(|| invalid("Choose a file.", "file"))?;
    let once = Some(text(ONCE_FIELD)).filter(|once| !once.is_empty());
    let sent = once.map(|once| json!([once, typed.feed, typed.execution_date, typed.vendor, filename, upload.sha256]));
    let submission = Submission {
        idempotency_key: sent.map(|sent| format!("form {}", Digest::of(sent.to_string()))),
        filename: Some(filename),
        execution_date,
        vendor: Some(typed.vendor.clone()),
        ..Submission::default()
    };
    let Visitor { actor, service, .. } = visitor;
    let admission =
        service.admit(actor, Origin::Upload, &typed.feed, submission).await.map_err(|error| (error, "file"))?;
    service.submit(admission, upload).await.map_err(|error| (error, "file"))
}

/// A form's short texts by name, and its one file with its name.
pub(crate) async fn read_form(
    visitor: &Visitor,
    form: &mut Multipart,
) -> Result<(HashMap<String, String>, Option<(String, Upload)>)> {
    // Which feed it is for may come after the file, so it cannot be admitted yet.
    let _place_in_line = visitor.service.place_in_line()?;
    let mut texts = HashMap::new();
    let mut file = None;
    for _ in 0..limits::UPLOAD_FORM_FIELDS {
        let Some(field) = form.next_field().await.map_err(|error| UploadError::Interrupted(error.body_text()))? else {
            return Ok((texts, file));
        };
        match field.file_name().map(str::to_owned) {
            None => drop(texts.insert(field.name().unwrap_or_default().to_owned(), short_text(field).await?)),
            Some(name) if name.is_empty() => {}
            Some(name) if file.is_none() => file = Some((name, Upload::receive(field).await?)),
            Some(_) => return Err(invalid!("Send one file at a time, or several parts in one zip.")),
        }
    }
    Err(invalid!("The form has more fields than its page offers. Reload the page."))
}

async fn short_text(mut field: Field<'_>) -> Result<String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(|error| UploadError::Interrupted(error.body_text()))? {
        bytes.extend(chunk);
        if bytes.len() > limits::COMMENT_BYTES {
            return Err(invalid!("A field is longer than {} bytes. Shorten it.", limits::COMMENT_BYTES));
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
