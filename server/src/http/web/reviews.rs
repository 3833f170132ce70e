use axum::http::Uri;
use axum::response::Response;
use loadgate_app::components::{Badge, Tone};
use loadgate_app::pages::reviews::{ReviewLine, ReviewsPage};
use loadgate_app::paths;
use loadgate_core::{Review, ReviewState, listed};

use super::present;
use super::visitor::Visitor;
use crate::http::params::Params;
use crate::service::Result;
use crate::service::paging::Paging;
use crate::service::reviews::ReviewFilter;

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
        tabs: ReviewState::ALL.iter().map(tab).collect(),
        is_queue: state == ReviewState::Open,
        lines: found.items.iter().map(review_line).collect::<Result<_>>()?,
        pager: present::pager(&uri, "after", found.next),
    };
    visitor.show(page).await
}

fn review_line(review: &Review) -> Result<ReviewLine> {
    let [before, after, net] = present::before_after_net(&review.money()?);
    Ok(ReviewLine {
        id: review.id.0,
        filename: review.proposal().title(),
        feed: review.feed.clone(),
        slots: slots(review),
        makers: listed(&review.makers),
        opened_at: review.opened_at,
        before,
        after,
        net,
        state: Badge { code: format!("review {}", review.id), ..state_badge(review) },
    })
}

pub(super) fn slots(review: &Review) -> String {
    if let Some(period) = &review.period {
        return format!("{} to {}", period.from, period.to);
    }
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

pub(super) fn state_badge(review: &Review) -> Badge {
    let (tone, words) = state_words(review.state);
    let words = match review.state {
        ReviewState::Open if review.overtaken_by.is_some() => "Awaits review, overtaken",
        ReviewState::Open if !review.approvals.is_empty() => "Awaits a second approval",
        ReviewState::Open => "Awaits review",
        _ => words,
    };
    Badge { tone, words: words.to_owned(), code: review.state.to_string() }
}
