//! A feed from a sample, for someone who will never write TOML. Their choices live in the address.

use axum::Form;
use axum::extract::Multipart;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Choice, FormError, RowLine, Rows};
use loadgate_app::pages::feeds::draft::{DraftColumn, FeedDraftPage, Preview};
use loadgate_app::pages::feeds::new_feed::NewFeedPage;
use loadgate_app::paths;
use loadgate_core::propose::{Preset, Proposal, Question, Trial, Use};
use loadgate_core::read::Refusal;
use loadgate_core::{Digest, Permission, Totals, listed};
use loadgate_gate::feeds::Expecting;
use loadgate_gate::feeds::samples::Drafted;
use loadgate_gate::invalid;

use super::choices::{TABLE_FIELD, Typed, USE_FIELD, patterns, review_settings, rule, settings, use_words};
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
            typed.0.retain(|_, value| !value.is_empty());
            return Ok(Redirect::to(&with_query(paths::NEW_FEED_DRAFT, &typed.0)).into_response());
        }
    };
    visitor.show_as(status, page(drafted, &typed, Some(error))).await
}

/// What decides how files are read: the feed file without its comments and its name.
fn reading_of(proposal: &Proposal) -> String {
    Digest::of(listed(proposal.toml.lines().filter(|line| !line.starts_with('#') && !line.starts_with("name = "))))
        .to_string()
}

fn page(Drafted { filename, outcome }: Drafted, typed: &Typed, error: Option<FormError>) -> FeedDraftPage {
    let (proposal, preview) = match outcome {
        Ok((proposal, trial)) => {
            let preview = preview(&proposal.remarks.questions, trial);
            (proposal, preview)
        }
        Err(refusal) => {
            (Proposal { name: typed.get("name").unwrap_or_default(), ..Proposal::default() }, refused(&refusal))
        }
    };
    let columns = proposal.columns.iter().map(|column| DraftColumn {
        field: format!("{USE_FIELD}{}", column.place),
        label: column.label.clone(),
        examples: column.examples.join(" · "),
        chosen: column.chosen.to_string(),
    });
    FeedDraftPage {
        filename,
        error,
        preview,
        patterns: (!proposal.columns.is_empty()).then(|| patterns(typed)),
        seen: reading_of(&proposal),
        preset: proposal
            .preset
            .map(|preset| (preset.title(), with_query(paths::NEW_FEED_DRAFT, &[("by_columns", "yes")]))),
        columns: columns.collect(),
        uses: Use::ALL.iter().map(|&chosen| Choice::new(chosen, use_words(chosen))).collect(),
        settings: if proposal.preset.is_some_and(|preset| preset.format().is_none()) {
            review_settings(typed)
        } else {
            settings(&proposal, typed).into_iter().chain(review_settings(typed)).collect()
        },
        kept: typed
            .get("by_columns")
            .map(|value| ("by_columns", value))
            .into_iter()
            .chain([(TABLE_FIELD, typed.table())])
            .collect(),
        rules: proposal.rules.iter().map(rule).collect(),
        warnings: proposal.remarks.warnings,
        guesses: proposal.remarks.guesses,
        name: proposal.name,
    }
}

pub(super) fn preview(questions: &[Question], trial: Trial) -> Preview {
    let asked = |question: &Question| {
        let options: String = question.options.iter().map(|(label, _)| format!("\n  • {label}")).collect();
        format!("{} Choose below.{options}", question.text)
    };
    match trial {
        _ if !questions.is_empty() => Preview::Questions(questions.iter().map(asked).collect()),
        Trial::Unfinished(error) => Preview::Questions(vec![error.to_string()]),
        Trial::Refused(refusal) => refused(&refusal),
        Trial::Read { reading, columns, first_rows } => {
            let slots = &reading.slots;
            let lines =
                first_rows.iter().map(|(line, values)| RowLine { line: *line as i64, cells: present::cells(values) });
            Preview::Read {
                money: present::money(&Totals::sum(slots.iter().map(|slot| &slot.tally.totals)).unwrap_or_default()),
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
