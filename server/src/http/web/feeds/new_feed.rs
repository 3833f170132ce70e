//! A feed from a sample, for someone who will never write TOML. Their choices live in the address.

use axum::Form;
use axum::extract::Multipart;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Choice, FormError, RowLine, Rows};
use loadgate_app::pages::feeds::draft::{Asked, FeedDraftPage, Preview};
use loadgate_app::pages::feeds::new_feed::NewFeedPage;
use loadgate_app::paths;
use loadgate_core::propose::{Offer, Preset, Proposal, Question, Trial, Use};
use loadgate_core::read::Refusal;
use loadgate_core::{Digest, Permission};
use loadgate_gate::feeds::Expecting;
use loadgate_gate::feeds::samples::Drafted;
use loadgate_gate::invalid;

use super::choices::{PROPOSED, TABLE_FIELD, Typed, column, patterns, review_settings, rule, settings, use_words};
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::intake::upload::read_form;
use crate::http::web::present;
use crate::http::web::present::with_query;
use crate::http::web::visitor::{Visitor, form_error};

pub async fn form(visitor: Visitor) -> Reply {
    visitor.actor.require_role(Permission::AddFeeds)?;
    visitor.show(first_page(None)).await
}

fn first_page(error: Option<FormError>) -> NewFeedPage {
    NewFeedPage { presets: Preset::ALL.iter().map(|preset| Choice::new(preset, preset.title())).collect(), error }
}

pub async fn take_sample(visitor: Visitor, mut form: Multipart) -> Reply {
    visitor.actor.require_role(Permission::AddFeeds)?;
    let kept = async {
        let (filename, upload) = read_form(&visitor, &mut form).await?.1.ok_or_else(|| invalid!("Choose a file."))?;
        visitor.service.keep_sample(&visitor.actor, &filename, upload).await
    };
    let Err(error) = kept.await else {
        return Ok(Redirect::to(paths::NEW_FEED_DRAFT).into_response());
    };
    let (status, error) = form_error(error, Some("file"))?;
    visitor.show_as(status, first_page(Some(error))).await
}

pub async fn draft(visitor: Visitor, Params(typed): Params<Typed>) -> Reply {
    let drafted = visitor.service.draft_feed(&visitor.actor, typed.answers()).await?;
    visitor.show(page(drafted, &typed, None)).await
}

pub async fn act(visitor: Visitor, Form(mut typed): Form<Typed>) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    let action = typed.0.remove("action").unwrap_or_default();
    let seen = typed.0.remove("seen");
    typed.keep_choices();
    let drafted = service.draft_feed(actor, typed.answers()).await?;
    let (status, error) = match (action.as_str(), &drafted.outcome) {
        ("edit", Ok((proposal, _))) => {
            return visitor.show(super::editor::for_a_new_feed(proposal.toml.clone())).await;
        }
        ("save", Ok((proposal, _))) if seen == Some(reading_of(proposal)) => {
            match service.apply_feed(actor, Expecting::NewFeed, &proposal.toml).await {
                Ok(applied) => return Ok(Redirect::to(&paths::feed(&applied.name)).into_response()),
                Err(error) => form_error(error, Some("name"))?,
            }
        }
        ("save", _) => {
            let message = "Your choices have changed since the sample was last read, so nothing was saved. Check the \
                           figures below, then save.";
            (StatusCode::CONFLICT, FormError { field: None, message: message.to_owned() })
        }
        _ => {
            return Ok(Redirect::to(&with_query(paths::NEW_FEED_DRAFT, &typed.0)).into_response());
        }
    };
    visitor.show_as(status, page(drafted, &typed, Some(error))).await
}

/// What decides how files are read, and so the figures that were shown.
fn reading_of(proposal: &Proposal) -> String {
    let mut feed: toml::Table = proposal.toml.parse().unwrap_or_default();
    feed.retain(|key, _| !["name", "title", "review", "expect"].contains(&key));
    Digest::of(feed.to_string()).to_string()
}

fn page(Drafted { filename, outcome }: Drafted, typed: &Typed, error: Option<FormError>) -> FeedDraftPage {
    let (proposal, preview) = match outcome {
        Ok((proposal, trial)) => {
            let questions = &proposal.remarks.questions;
            let preview = if questions.is_empty() {
                preview(trial)
            } else {
                Preview::Questions(questions.iter().map(|question| asked(question, typed)).collect())
            };
            (proposal, preview)
        }
        Err(refusal) => {
            (Proposal { name: typed.get("name").unwrap_or_default(), ..Proposal::default() }, refused(&refusal))
        }
    };
    let columns: Vec<_> = proposal.columns.iter().map(column).collect();
    let proposed = columns
        .iter()
        .filter(|column| typed.get(&column.field).is_none())
        .map(|column| (format!("{PROPOSED}{}", column.field), column.chosen.clone()));
    let carried = typed.0.iter().filter(|(name, _)| {
        *name == "by_columns"
            || *name == "not_cards"
            || name.starts_with("status_")
            || name.starts_with("line_") && proposal.rules.iter().all(|own| rule(own).field != **name)
    });
    let kept = proposed
        .chain(carried.map(|(name, value)| (name.clone(), value.clone())))
        .chain([(TABLE_FIELD.to_owned(), typed.table())])
        .collect();
    FeedDraftPage {
        filename,
        error,
        preview,
        patterns: (!proposal.toml.is_empty()).then(|| patterns(&proposal, typed)),
        seen: reading_of(&proposal),
        preset: proposal
            .preset
            .map(|preset| (preset.title(), with_query(paths::NEW_FEED_DRAFT, &[("by_columns", "yes")]))),
        columns,
        uses: Use::ALL.iter().map(|&chosen| Choice::new(chosen, use_words(chosen))).collect(),
        settings: if proposal.preset.is_some_and(|preset| preset.format().is_none()) {
            review_settings(typed)
        } else {
            settings(&proposal, typed).into_iter().chain(review_settings(typed)).collect()
        },
        kept,
        rules: proposal.rules.iter().map(rule).collect(),
        personal: proposal.remarks.personal.as_ref().map(|offer| option(offer, typed)),
        warnings: proposal.remarks.warnings,
        guesses: proposal.remarks.guesses,
        name: proposal.name,
    }
}

fn asked(question: &Question, typed: &Typed) -> Asked {
    Asked { text: question.text.clone(), options: question.options.iter().map(|offer| option(offer, typed)).collect() }
}

/// With the draft's address that has this answer in it.
fn option(offer: &Offer, typed: &Typed) -> (String, String) {
    let mut fields = typed.0.clone();
    fields.extend(offer.fields.clone());
    (offer.with_total(), with_query(paths::NEW_FEED_DRAFT, &fields))
}

pub(super) fn preview(trial: Trial) -> Preview {
    match trial {
        Trial::Unfinished(error) => Preview::unfinished(error.to_string()),
        Trial::Refused(refusal) => refused(&refusal),
        Trial::Read { reading, columns, first_rows } => {
            let slots = &reading.slots;
            let lines =
                first_rows.iter().map(|(line, values)| RowLine { line: *line as i64, cells: present::cells(values) });
            Preview::Read {
                money: present::money(&reading.total().unwrap_or_default()),
                row_count: slots.iter().map(|slot| slot.tally.row_count() as i64).sum(),
                load_count: slots.len() as i64,
                dates: present::span(slots.iter().map(|slot| slot.last_row_date)).unwrap_or_default(),
                notices: reading
                    .shape
                    .doubts
                    .iter()
                    .map(|doubt| format!("It would wait for a review. {}", doubt.message))
                    .chain(reading.shape.notices.clone())
                    .collect(),
                skipped: present::skipped(reading.shape.skipped_rows as i64, &reading.shape.skipped),
                rows: Rows { columns: present::columns(&columns), lines: lines.collect() },
            }
        }
    }
}

pub(crate) fn refused(refusal: &Refusal) -> Preview {
    Preview::Refused { problems: present::problems(&refusal.problems), total: refusal.problem_count as i64 }
}
