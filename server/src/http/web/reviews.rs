use axum::Form;
use axum::extract::Path;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::components::{Badge, Change, FormError, RowLine, Rows, Tone};
use loadgate_app::format::{counted, moment};
use loadgate_app::pages::review::{Decision, ReviewPage};
use loadgate_app::pages::reviews::{ReviewLine, ReviewsPage};
use loadgate_app::paths;
use serde::Deserialize;

use super::present::{self, RowOffset, load_line};
use super::visitor::{Visitor, form_error};
use crate::domain::access::Permission;
use crate::domain::codes::ReviewState;
use crate::domain::ids::ReviewId;
use crate::domain::review::{ApproveAs, Obstacle};
use crate::domain::wording::{listed, quoted};
use crate::http::params::Params;
use crate::service::Result;
use crate::service::loads::Load;
use crate::service::paging::Paging;
use crate::service::reviews::{DiffRows, Review, ReviewFilter, ReviewWithDiff, Verdict};

const TOLD_LOADS: usize = 3;
const TOLD_FLAGS: usize = 20;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<ReviewFilter>,
    Params(paging): Params<Paging>,
) -> Result<Response> {
    let state = filter.state.unwrap_or(ReviewState::Open);
    let found = visitor.service.reviews(&visitor.actor, ReviewFilter { state: Some(state) }, paging).await?;
    let tab = |&tab: &ReviewState| (state_words(tab).1, format!("{}?state={tab}", paths::REVIEWS), tab == state);
    let page = ReviewsPage {
        tabs: [ReviewState::Open, ReviewState::Approved, ReviewState::Rejected].iter().map(tab).collect(),
        is_queue: state == ReviewState::Open,
        lines: found.items.iter().map(review_line).collect::<Result<_>>()?,
        pager: present::pager(&uri, "after", found.next),
    };
    visitor.show(page).await
}

fn review_line(review: &Review) -> Result<ReviewLine> {
    let money = review.money()?;
    Ok(ReviewLine {
        id: review.id.0,
        filename: filename(review),
        feed: review.feed.clone(),
        slots: slots(review),
        makers: listed(&review.makers),
        opened_at: review.opened_at,
        before: present::money(&money.before),
        after: present::money(&money.after),
        net: present::money(&money.net),
        state: Badge { code: format!("review {}", review.id), ..state_badge(review.state) },
    })
}

fn filename(review: &Review) -> String {
    review.loads.first().map(|load| load.filename.clone()).unwrap_or_default()
}

fn slots(review: &Review) -> String {
    let batch = review.loads.first().filter(|_| review.loads.len() == 1).and_then(|load| load.batch.as_ref());
    let parts = [
        present::vendors_of(&review.loads),
        present::dates_of(&review.loads),
        batch.map(|batch| format!("batch {batch}")),
    ];
    listed(parts.into_iter().flatten())
}

fn state_words(state: ReviewState) -> (Tone, &'static str) {
    match state {
        ReviewState::Open => (Tone::Waiting, "Open"),
        ReviewState::Approved => (Tone::Good, "Approved"),
        ReviewState::Rejected => (Tone::Bad, "Rejected"),
        ReviewState::Lapsed => (Tone::Quiet, "Lapsed"),
    }
}

fn state_badge(state: ReviewState) -> Badge {
    let (tone, words) = state_words(state);
    Badge {
        tone,
        words: if state == ReviewState::Open { "Awaits review" } else { words }.to_owned(),
        code: state.to_string(),
    }
}

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Path(id): Path<ReviewId>,
    Params(offset): Params<RowOffset>,
) -> Result<Response> {
    visitor.show(page(&visitor, id, &uri, offset, String::new(), None).await?).await
}

#[derive(Deserialize)]
pub struct Typed {
    version: i32,
    action: Action,
    #[serde(default)]
    comment: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Rejection,
    #[serde(untagged)]
    Approval(ApproveAs),
}

pub async fn decide(
    visitor: Visitor,
    uri: Uri,
    Path(id): Path<ReviewId>,
    Form(typed): Form<Typed>,
) -> Result<Response> {
    let Visitor { actor, service } = &visitor;
    let verdict = Verdict { version: Some(typed.version), comment: Some(typed.comment.clone()), approve_as: None };
    let outcome = match typed.action {
        Action::Approval(approve_as) => {
            service.approve(actor, id, &Verdict { approve_as: Some(approve_as), ..verdict }).await
        }
        Action::Rejection => service.reject(actor, id, &verdict).await,
    };
    let Err(error) = outcome else {
        return Ok(Redirect::to(&paths::review(id.0)).into_response());
    };
    let (status, error): (StatusCode, _) = form_error(error, Some("comment"))?;
    visitor.show_as(status, page(&visitor, id, &uri, RowOffset::default(), typed.comment, Some(error)).await?).await
}

async fn page(
    visitor: &Visitor,
    id: ReviewId,
    uri: &Uri,
    offset: RowOffset,
    comment: String,
    error: Option<FormError>,
) -> Result<ReviewPage> {
    let service = &visitor.service;
    let ReviewWithDiff { review, diff } = service.with_diff(service.review(&visitor.actor, id).await?).await?;
    let DiffRows { columns, rows, has_more } = service.diff_rows(&review, offset.offset.into()).await?;
    let lines = rows.iter().map(|row| RowLine {
        line: row.line.into(),
        change: Some(if row.times > 0 { Change::Added(row.times) } else { Change::Removed(-row.times) }),
        cells: present::cells(&row.values),
    });
    Ok(ReviewPage {
        id: id.0,
        version: review.version,
        title: slots(&review),
        lead: format!(
            "Review {id}: {}, sent by {} at {}",
            filename(&review),
            listed(&review.makers),
            moment(review.opened_at)
        ),
        state: state_badge(review.state),
        story: story(&review),
        flags: review.loads.iter().flat_map(present::flags).take(TOLD_FLAGS).collect(),
        before: present::money(&diff.money.before),
        after: present::money(&diff.money.after),
        net: present::money(&diff.money.net),
        added: diff.added,
        removed: diff.removed,
        unchanged: diff.unchanged,
        rows: Rows { columns: present::columns(&columns), lines: lines.collect() },
        pager: offset.pager(uri, has_more),
        loads: review.loads.iter().map(load_line).collect(),
        against: review.against.iter().map(load_line).collect(),
        decision: (review.state == ReviewState::Open).then(|| decision(visitor, &review, comment)),
        error,
    })
}

fn story(review: &Review) -> Vec<String> {
    if review.state == ReviewState::Open {
        let untold = review.loads.len().saturating_sub(TOLD_LOADS) as i64;
        let mut told: Vec<String> = review.loads.iter().take(TOLD_LOADS).map(present::reason_told).collect();
        told.dedup();
        told.extend(
            (untold > 0).then(|| format!("The table below lists {} of this file.", counted(untold, "more held load"))),
        );
        return told;
    }
    let receipts = review.approvals.iter().chain(&review.rejection).flat_map(|decided| {
        let (act, effect) = match decided.action.parse() {
            Ok(ApproveAs::Replacement) => {
                ("approved it as a replacement", "From then on, reports showed its rows alone.")
            }
            Ok(ApproveAs::Addition) => {
                ("approved it as an addition", "From then on, its rows counted beside the others.")
            }
            Err(_) => ("rejected it", "Reports did not change."),
        };
        let comment = (!decided.comment.is_empty()).then(|| format!("“{}”", decided.comment));
        [format!("{} {act} at {}. {effect}", decided.user, moment(decided.at))].into_iter().chain(comment)
    });
    receipts.collect()
}

fn decision(visitor: &Visitor, review: &Review, comment: String) -> Decision {
    if let Err(denied) = visitor.actor.require(Permission::Decide) {
        return Decision::Barred { why: denied.to_string() };
    }
    if review.makers.contains(&visitor.actor.name) {
        return Decision::OnlyReject { why: Obstacle::Maker.to_string(), comment };
    }
    let rows = |loads: &[Load]| counted(loads.iter().map(|load| load.row_count).sum(), "row");
    let approve_label = match &review.against[..] {
        [] => format!("Approve: count {}", rows(&review.loads)),
        [only] => format!("Approve: replace {} with this file", quoted(&only.filename)),
        several => format!("Approve: replace {} with this file's {}", rows(several), rows(&review.loads)),
    };
    Decision::Open { approve_label, comment }
}
