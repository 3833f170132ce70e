//! A feed from a sample, for someone who will never write TOML. Their choices live in the address.

use std::collections::BTreeMap;

use axum::Form;
use axum::extract::Multipart;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use encoding_rs::Encoding;
use loadgate_app::components::{Choice, FormError, RowLine, Rows};
use loadgate_app::pages::feed_draft::{DraftColumn, FeedDraftPage, Preview, Setting};
use loadgate_app::pages::feed_editor::FeedEditorPage;
use loadgate_app::pages::new_feed::NewFeedPage;
use loadgate_app::paths;
use loadgate_core::propose::{Answers, Preset, Proposal, Question, Trial, Use};
use loadgate_core::read::Refusal;
use loadgate_core::value::number::DecimalMark;
use loadgate_core::{Digest, Permission, Totals, listed};
use serde::Deserialize;

use super::arrival::skipped_notice;
use super::present::{self, with_query};
use super::upload::read_form;
use super::visitor::{Visitor, form_error};
use crate::http::params::Params;
use crate::service::feeds::Expecting;
use crate::service::samples::Drafted;
use crate::service::{Result, invalid};

const USE_FIELD: &str = "use_";
const ENCODINGS: [(&str, &str); 5] = [
    ("", "UTF-8, or marked in the file"),
    ("windows-1252", "Western European (older Excel)"),
    ("windows-1250", "Central European"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("utf-16le", "UTF-16"),
];

pub async fn form(visitor: Visitor) -> Result<Response> {
    visitor.actor.require(Permission::ManageFeeds)?;
    visitor.show(first_page(None)).await
}

fn first_page(error: Option<FormError>) -> NewFeedPage {
    NewFeedPage { presets: Preset::ALL.iter().map(|preset| Choice::new(preset, preset.title())).collect(), error }
}

pub async fn take_sample(visitor: Visitor, mut form: Multipart) -> Result<Response> {
    visitor.actor.require(Permission::ManageFeeds)?;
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

/// The draft's form, which has a field for each column.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Typed(BTreeMap<String, String>);

impl Typed {
    fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn answers(&self) -> Answers {
        let uses = self
            .0
            .iter()
            .filter_map(|(name, value)| Some((name.strip_prefix(USE_FIELD)?.parse().ok()?, value.parse().ok()?)));
        Answers {
            name: self.get("name"),
            encoding: self.get("encoding").and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())),
            sheet: self.get("sheet"),
            ignores_presets: self.get("by_columns").is_some(),
            uses: uses.collect(),
            date_format: self.get("date_format"),
            decimal_mark: [DecimalMark::Point, DecimalMark::Comma]
                .into_iter()
                .find(|mark| self.get("decimal_mark") == Some(mark.to_string())),
            currency: self.get("currency"),
            is_in_hundredths: self.get("unit").is_some(),
            split: self.get("split").and_then(|split| split.parse().ok()),
            skip: self
                .get("skip_column")
                .and_then(|place| Some((place.parse().ok()?, self.get("skip_text").unwrap_or_default()))),
        }
    }
}

pub async fn draft(visitor: Visitor, Params(typed): Params<Typed>) -> Result<Response> {
    let drafted = visitor.service.draft_feed(&visitor.actor, typed.answers()).await?;
    visitor.show(page(drafted, &typed, None)).await
}

pub async fn act(visitor: Visitor, Form(mut typed): Form<Typed>) -> Result<Response> {
    let Visitor { actor, service, .. } = &visitor;
    let (action, seen) = (typed.0.remove("action").unwrap_or_default(), typed.0.remove("seen"));
    let drafted = service.draft_feed(actor, typed.answers()).await?;
    let (status, error) = match (action.as_str(), &drafted.outcome) {
        ("edit", Ok((proposal, _))) => {
            return visitor.show(FeedEditorPage { editing: None, toml: proposal.toml.clone(), error: None }).await;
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
        seen: reading_of(&proposal),
        preset: proposal
            .preset
            .map(|preset| (preset.title(), with_query(paths::NEW_FEED_DRAFT, &[("by_columns", "yes")]))),
        columns: columns.collect(),
        uses: Use::ALL.iter().map(|&chosen| Choice::new(chosen, use_words(chosen))).collect(),
        settings: if proposal.preset.is_some() { Vec::new() } else { settings(&proposal, typed) },
        kept: typed.get("by_columns").map(|value| ("by_columns", value)).into_iter().collect(),
        guesses: proposal.remarks.guesses,
        name: proposal.name,
    }
}

fn use_words(chosen: Use) -> &'static str {
    match chosen {
        Use::Detail => "A detail to keep",
        Use::Date => "The business date",
        Use::Amount => "The amount that counts",
        Use::Debit => "Money out (debit)",
        Use::Credit => "Money in (credit)",
        Use::Sign => "Says debit or credit",
        Use::Currency => "The amount's currency",
        Use::Vendor => "The vendor or account",
        Use::Batch => "The batch or payout",
        Use::Key => "The row's unique number (key)",
        Use::Unstable => "A detail that may differ in a resend",
        Use::Ignore => "Leave it out",
    }
}

fn settings(proposal: &Proposal, typed: &Typed) -> Vec<Setting> {
    let text = |name: &'static str, label: &'static str| Setting {
        name,
        label,
        value: typed.get(name).unwrap_or_default(),
        choices: None,
    };
    let choice = |name: &'static str, label: &'static str, choices: &[(&str, &str)]| Setting {
        choices: Some(choices.iter().map(|(value, label)| Choice::new(value, label)).collect()),
        ..text(name, label)
    };
    let of_the_file = [choice("encoding", "Encoding", &ENCODINGS), text("sheet", "Worksheet, if there are several")];
    if proposal.columns.is_empty() {
        return of_the_file.into();
    }
    let formats = proposal.date_formats.iter().map(|(label, pattern)| (pattern.as_str(), label.as_str()));
    let formats: Vec<_> = [("", "Choose")].into_iter().chain(formats).collect();
    let date_format = Setting {
        value: proposal.date_format.clone().unwrap_or_default(),
        ..choice("date_format", "How dates are written", &formats)
    };
    let places: Vec<_> =
        proposal.columns.iter().map(|column| (column.place.to_string(), column.label.as_str())).collect();
    let places: Vec<_> = [("", "Keep all rows")]
        .into_iter()
        .chain(places.iter().map(|(place, label)| (place.as_str(), *label)))
        .collect();
    let has_currencies = proposal.columns.iter().any(|column| column.chosen == Use::Currency);
    let settings = [
        (formats.len() > 1).then_some(date_format),
        Some(choice(
            "decimal_mark",
            "How numbers are written",
            &[("", "As the file shows"), (".", "1,234.50"), (",", "1.234,50")],
        )),
        Some(choice(
            "unit",
            "Amounts are in",
            &[("", "Whole units, such as dollars"), ("hundredths", "Hundredths, such as cents")],
        )),
        (!has_currencies).then(|| Setting {
            value: proposal.currency.clone().unwrap_or_default(),
            ..text("currency", "Currency, such as USD")
        }),
        Some(choice(
            "split",
            "One file holds",
            &[
                ("", "As in the sample"),
                ("false", "One vendor's one day or batch"),
                ("true", "Several days, batches or vendors"),
            ],
        )),
        Some(choice("skip_column", "Leave out the rows where this column…", &places)),
        Some(text("skip_text", "…says")),
    ];
    settings.into_iter().flatten().chain(of_the_file).collect()
}

fn preview(questions: &[Question], trial: Trial) -> Preview {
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
                notices: skipped_notice(reading.shape.skipped_rows as i64)
                    .into_iter()
                    .chain(reading.shape.notices.clone())
                    .collect(),
                rows: Rows { columns: present::columns(&columns), lines: lines.collect() },
            }
        }
    }
}

fn refused(refusal: &Refusal) -> Preview {
    Preview::Refused { problems: present::problems(&refusal.problems), total: refusal.problem_count as i64 }
}
