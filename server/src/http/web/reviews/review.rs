use crate::http::web::attachments;
use axum::extract::Path;
use axum::http::Uri;
use itertools::Itertools;
use loadgate_app::components::{FlagNote, Said};
use loadgate_app::pages::reviews::decision::TypedTerms;
use loadgate_app::pages::reviews::review::{DiffRows, ProposedText, ReviewPage};
use loadgate_app::paths;
use loadgate_core::review::ApproveAs;
use loadgate_core::review::choice::Choice;
use loadgate_core::{Permission, Reason, Review, ReviewId, ReviewKind, ReviewState, Totals, listed};
use loadgate_gate::Result;
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::paging::Paging;
use loadgate_gate::reviews::{DiffFilter, QueueFilter, ReviewFilter, ReviewWithDiff};
use serde::Deserialize;

use super::choices::{choices, with_answers};
use super::queue::{in_queue, slots, state_badge};
use super::rows::{diff_rows, left_out};
use super::story::{conversation, story};
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::open::answers::answered_items;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, load_line};
use crate::http::web::visitor::Visitor;

const TOLD_FLAGS: usize = 20;

pub async fn show(
    visitor: Visitor,
    uri: Uri,
    Path(id): Path<ReviewId>,
    Params(filter): Params<DiffFilter>,
    Params(offset): Params<RowOffset>,
    Params(place): Params<Place>,
    Params(queue): Params<QueueFilter>,
) -> Reply {
    let review = visitor.service.review(&visitor.actor, id).await?;
    let mut page = page(&visitor, review, &uri, &filter, offset).await?;
    if let Some(decided) = place.decided {
        let decided = visitor.service.review(&visitor.actor, decided).await?;
        page.receipt = Some(receipt(&decided, &visitor.service.money(&decided).await?.net));
    }
    if place.queue {
        (page.action, page.next_href) = (in_queue(id, &queue), next_in_queue(&visitor, id, &queue).await?);
    }
    visitor.show(page).await
}

fn receipt(review: &Review, net: &Totals) -> Said {
    let what = match review.state {
        ReviewState::Approved if review.is_about_rows() => {
            format!("is approved, for a change of {}", net.grouped())
        }
        ReviewState::Open if review.approvals.is_empty() => "is still open".to_owned(),
        ReviewState::Open => "has a first approval".to_owned(),
        other => format!("is {}", other.as_str().to_lowercase()),
    };
    (format!("Review {} {what}. This is the next in your queue.", review.id), Some(paths::review(review.id.0)))
}

/// It wraps around.
pub(super) async fn next_in_queue(visitor: &Visitor, id: ReviewId, filter: &QueueFilter) -> Result<Option<String>> {
    for after in [Some(id.0), None] {
        let open = ReviewFilter { state: Some(ReviewState::Open) };
        let one = Paging { limit: Some(1), after };
        if let Some(next) = visitor
            .service
            .reviews_within(&visitor.actor, open, filter, one)
            .await?
            .items
            .pop()
            .filter(|next| next.id != id)
        {
            return Ok(Some(in_queue(next.id, filter)));
        }
    }
    Ok(None)
}

/// How its reader came to it.
#[derive(Deserialize)]
pub struct Place {
    #[serde(default)]
    pub queue: bool,
    decided: Option<ReviewId>,
}

pub async fn download_diff(visitor: Visitor, Path(id): Path<ReviewId>, Params(filter): Params<DiffFilter>) -> Reply {
    download::diff(&visitor.service, &visitor.actor, id, filter).await
}

pub(crate) async fn page(
    visitor: &Visitor,
    review: Review,
    uri: &Uri,
    filter: &DiffFilter,
    offset: RowOffset,
) -> Result<ReviewPage> {
    let service = &visitor.service;
    let id = review.id;
    let shown = service.with_diff(review).await?;
    let ReviewWithDiff { review, diff, .. } = &shown;
    let is_open = review.state == ReviewState::Open;
    let (labels, money) = match (&review.period, review.state) {
        (Some(_), _) => (["In reports now", "Once reopened"], diff.money.clone()),
        (None, ReviewState::Open) => {
            let leading = shown.choices.first().filter(|_| shown.choices.len() > 1);
            let label = match leading.map(Choice::approve_as) {
                None => "If approved",
                Some(ApproveAs::Replacement) => "If it replaces that",
                Some(ApproveAs::Addition) => "If it is added",
                Some(ApproveAs::Update) => "If it updates that",
            };
            (["In reports now", label], leading.map_or(&diff.money, |leading| &leading.money).clone())
        }
        (None, ReviewState::Approved) => (["Before", "After"], diff.money.clone()),
        (None, _) => (["In reports then", "Had it been approved"], diff.money.clone()),
    };
    let against = review.against.iter().filter(|_| review.kind == ReviewKind::Correction);
    // A change to a feed shows what it weakens beside its text.
    let warnings = shown.warnings.iter().filter(|_| review.feed_change.is_none()).map(|warning| FlagNote {
        title: warning.title.clone(),
        code: "",
        message: warning.message.clone(),
        href: warning.load_id.map(|load| paths::load(load.0)),
    });
    let may_set_terms = is_open
        && review.kind == ReviewKind::Correction
        && visitor.may(Permission::Decide)
        && !review.makers.contains(&visitor.actor.name);
    let [before, after, net] = present::before_after_net(&money);
    let comparison = service.comparison(review).await?;
    Ok(ReviewPage {
        id: id.0,
        version: review.version,
        action: paths::review(id.0),
        receipt: None,
        attached: attachments::of(visitor, Holder::Review(id.0)).await?,
        left_out: left_out(&shown.left_out),
        terms: may_set_terms.then(|| TypedTerms {
            lines: listed(&review.terms.without_lines),
            withdraws_adjustments: (!review.adjustments.is_empty()).then_some(review.terms.withdraw_adjustments),
        }),
        title: slots(&visitor.names, review),
        lead: format!(
            "Review {id} in {}: {}, by {} on {}",
            visitor.names.feed(&review.feed),
            review.proposal().title(),
            listed(&review.makers),
            visitor.moment(review.opened_at)
        ),
        state: state_badge(review),
        story: story(visitor, review),
        flags: warnings
            .chain(
                review
                    .incoming()
                    .iter()
                    .flat_map(present::flags)
                    .filter(|flag| shown.doubts.is_empty() || flag.code != Reason::Doubtful.as_str()),
            )
            .unique_by(|flag| flag.message.clone())
            .take(TOLD_FLAGS)
            .collect(),
        hint: shown.hint.clone().map(|hint| present::hint(&review.feed, hint)),
        doubts: shown.doubts.iter().take(TOLD_FLAGS).map(|doubt| with_answers(visitor, review, doubt)).collect(),
        next_href: service.next_open_review(&visitor.actor, review).await?.map(|next| paths::review(next.0)),
        figures: (review.is_about_rows() || review.period.is_some()).then_some([
            (labels[0], before),
            (labels[1], after),
            ("Net change", net),
        ]),
        answered: review.answer.as_ref().map(answered_items).filter(|items| !items.rows.is_empty()),
        feed_change: proposed_text(visitor, &shown).await?,
        erasure: super::erase::shown(&shown),
        rows: review.is_about_rows().then(|| DiffRows {
            has_boxes: may_set_terms,
            ..diff_rows(review, diff, &comparison, uri, filter, offset)
        }),
        files: vec![
            (
                if review.kind == ReviewKind::Withdrawal { "The rows to withdraw" } else { "The file under review" },
                review.loads.iter().map(load_line).collect(),
            ),
            ("Adjustments of these days", review.adjustments.iter().map(load_line).collect()),
            ("What else counts for that day", review.beside.iter().map(load_line).collect()),
            (
                if is_open { "What is in reports now" } else { "What was in reports before" },
                against.map(load_line).collect(),
            ),
        ],
        conversation: conversation(visitor, review),
        choices: choices(visitor, &shown).await?,
        comment: String::new(),
        error: None,
    })
}

async fn proposed_text(visitor: &Visitor, shown: &ReviewWithDiff) -> Result<Option<ProposedText>> {
    let Some(change) = shown.review.feed_change.clone() else { return Ok(None) };
    let versions = visitor.service.feed_versions(&visitor.actor, &shown.review.feed).await?;
    let replaced = versions.iter().find(|text| text.version == change.version).map_or("", |text| &text.toml);
    let tried = if shown.has_untried_files { "its latest counted files" } else { "its counted files" };
    let said = match shown.different_readings.len() {
        0 => format!("It would read none of {tried} differently."),
        count => {
            format!("It would read {count} of {tried} differently. They count as they are, until they are read again.")
        }
    };
    let files = (shown.review.state == ReviewState::Open)
        .then(|| (super::mend::different_files(&shown.different_readings), said));
    let lines = present::text_diff(replaced, &change.toml);
    Ok(Some(ProposedText {
        differences: change.differences,
        weakened: change.weakened,
        lines,
        files,
        waiting: crate::http::web::intake::mend::waiting_files(&shown.waiting_files),
    }))
}
