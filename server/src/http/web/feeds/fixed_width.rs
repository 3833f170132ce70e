//! Marking the columns of a sample of fixed width. What is typed lives in the address.

use std::collections::BTreeMap;

use axum::Form;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use itertools::Itertools;
use loadgate_app::components::Choice;
use loadgate_app::pages::feeds::draft::Preview;
use loadgate_app::pages::feeds::fixed_width::{FixedWidthPage, SETTING_FIELDS, SPAN_FIELDS};
use loadgate_app::paths;
use loadgate_core::propose::Trial;
use loadgate_core::propose::fixed::{Marked, Span, SpanUse};
use loadgate_core::read::Parts;
use loadgate_gate::Result;
use loadgate_gate::feeds::Expecting;

use super::new_feed::{preview, refused};
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::visitor::{Visitor, form_error};

const SHOWN_LINES: usize = 7;
const SHOWN_CHARS: usize = 2_000;
const BLANK_SPANS: usize = 7;

type Typed = BTreeMap<String, String>;

pub async fn show(visitor: Visitor, Params(typed): Params<Typed>) -> Reply {
    visitor.show(page(&visitor, &typed).await?.0).await
}

pub async fn save(visitor: Visitor, Form(typed): Form<Typed>) -> Reply {
    let (page, toml) = page(&visitor, &typed).await?;
    let Some(toml) = toml else { return visitor.show_as(StatusCode::UNPROCESSABLE_ENTITY, page).await };
    let (status, error) = match visitor.service.apply_feed(&visitor.actor, Expecting::NewFeed, &toml).await {
        Ok(applied) => return Ok(Redirect::to(&paths::feed(&applied.name)).into_response()),
        Err(error) => form_error(error, Some("name"))?,
    };
    visitor.show_as(status, FixedWidthPage { error: Some(error), ..page }).await
}

/// With the feed's text, if that reads the sample.
async fn page(visitor: &Visitor, typed: &Typed) -> Result<(FixedWidthPage, Option<String>)> {
    let get = |field: &str| typed.get(field).map_or("", |text| text.trim()).to_owned();
    let rows = (0..typed.len()).map(|index| SPAN_FIELDS.map(|field| get(&format!("{field}{index}"))));
    let mut rows = rows.filter(|[_, first, last, ..]| !first.is_empty() || !last.is_empty()).collect_vec();
    let span = |[name, first, last, meaning, text]: &[String; 5]| {
        Some(Span {
            name: name.clone(),
            first: first.parse().ok()?,
            last: last.parse().ok()?,
            meaning: meaning.parse().ok()?,
            text: text.clone(),
        })
    };
    let mut settings = SETTING_FIELDS.map(get);
    if settings[0].is_empty() {
        settings[0] = "new_feed".to_owned();
    }
    let [name, date_format, encoding, hundredths, split] = settings.clone();
    let decoding = encoding_rs::Encoding::for_label(encoding.as_bytes()).unwrap_or(encoding_rs::UTF_8);
    let marked = Marked {
        name,
        spans: rows.iter().filter_map(span).collect(),
        date_format,
        encoding,
        is_in_hundredths: !hundredths.is_empty(),
        split: !split.is_empty(),
    };
    let toml = marked.toml();
    let read = move |parts: &Parts| {
        let tried = match toml {
            Ok(toml) => Ok((Trial::of(&toml, parts)?, toml)),
            Err(lacking) => Err(lacking),
        };
        Ok((parts.outer_lines(decoding, SHOWN_LINES), tried))
    };
    let (filename, outcome) = visitor.service.with_sample(&visitor.actor, read).await?;
    let (lines, preview, toml) = match outcome {
        Err(refusal) => (Vec::new(), refused(&refusal), None),
        Ok((lines, Err(_))) if lines.is_empty() => (
            lines,
            Preview::unfinished("Its text cannot be read. Give its encoding, such as windows-1252.".to_owned()),
            None,
        ),
        Ok((lines, Err(lacking))) => (lines, Preview::unfinished(lacking.to_owned()), None),
        Ok((lines, Ok((trial, toml)))) => {
            let toml = matches!(trial, Trial::Read { .. }).then_some(toml);
            (lines, preview(trial), toml)
        }
    };
    rows.resize_with((rows.len() + 2).max(BLANK_SPANS), Default::default);
    let lines = lines.into_iter().map(|(line, text)| (line, pieces(&text, &marked.spans))).collect();
    let meanings = SpanUse::ALL.iter().map(|meaning| Choice::new(meaning, words(*meaning))).collect();
    let may_save = toml.is_some();
    Ok((FixedWidthPage { filename, lines, preview, may_save, error: None, spans: rows, meanings, settings }, toml))
}

fn pieces(text: &str, spans: &[Span]) -> Vec<(String, bool)> {
    let characters = text.chars().take(SHOWN_CHARS).zip(1..);
    let by_span =
        characters.chunk_by(|(_, place)| spans.iter().position(|span| (span.first..=span.last).contains(place)));
    by_span.into_iter().map(|(span, piece)| (piece.map(|(character, _)| character).collect(), span.is_some())).collect()
}

fn words(meaning: SpanUse) -> &'static str {
    match meaning {
        SpanUse::Detail => "A detail",
        SpanUse::Date => "The date",
        SpanUse::Amount => "The amount",
        SpanUse::Currency => "The currency",
        SpanUse::Vendor => "The vendor",
        SpanUse::Key => "Each row's unique number",
        SpanUse::RecordType => "The record type; in data it says…",
        SpanUse::Sign => "The sign; for a debit it says…",
        SpanUse::HeaderDate => "The date, in the record of type…",
        SpanUse::TrailerTotal => "The total, in the record of type…",
        SpanUse::TrailerRows => "The count of rows, in the record of type…",
    }
}
