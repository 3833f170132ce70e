use axum::http::Uri;
use loadgate_app::components::{Badge, Tone};
use loadgate_app::names::Names;
use loadgate_app::pages::reviews::queue::{ReviewLine, ReviewsPage};
use loadgate_app::paths;
use loadgate_core::review::diff::Money;
use loadgate_core::{Permission, Review, ReviewId, ReviewKind, ReviewState, listed};
use loadgate_gate::paging::Paging;
use loadgate_gate::reviews::{QueueFilter, ReviewFilter};

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::Visitor;

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<ReviewFilter>,
    Params(within): Params<QueueFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    let typed_vendor = listed(&within.vendor);
    let vendor = visitor.service.vendor_meant(&visitor.actor, within.feed.as_deref(), within.vendor).await?;
    let within = QueueFilter { vendor, ..within };
    let state = filter.state.unwrap_or(ReviewState::Open);
    let found =
        visitor.service.reviews_within(&visitor.actor, ReviewFilter { state: Some(state) }, &within, paging).await?;
    let tab = |&tab: &ReviewState| (state_words(tab).1, format!("{}?state={tab}", paths::REVIEWS), tab == state);
    let mut lines = Vec::new();
    for review in &found.items {
        lines.push(review_line(&visitor.names, review, &visitor.service.money(review).await?, &within));
    }
    let page = ReviewsPage {
        tabs: ReviewState::ALL.iter().map(tab).collect(),
        is_queue: state == ReviewState::Open,
        state: state.as_str(),
        feeds: present::choices(visitor.service.feed_names(&visitor.actor).await?),
        filters: [listed(&within.feed), typed_vendor, listed(within.min_age_days), listed(&within.min_change)],
        several_href: (state == ReviewState::Open && visitor.may(Permission::Decide))
            .then(|| present::with_query(paths::SEVERAL_REVIEWS, &within)),
        lines,
        pager: present::pager(&uri, "after", found.next),
    };
    visitor.show(page).await
}

/// A review that is opened from the queue leads on through it.
pub(super) fn in_queue(id: ReviewId, filter: &QueueFilter) -> String {
    format!("{}?queue=true&{}", paths::review(id.0), serde_urlencoded::to_string(filter).unwrap_or_default())
        .trim_end_matches('&')
        .to_owned()
}

fn review_line(names: &Names, review: &Review, money: &Money, filter: &QueueFilter) -> ReviewLine {
    let [before, after, net] = present::before_after_net(money);
    ReviewLine {
        href: if review.state == ReviewState::Open { in_queue(review.id, filter) } else { paths::review(review.id.0) },
        filename: review.proposal().title(),
        feed: review.feed.clone(),
        id: review.id.0,
        slots: slots(names, review),
        makers: listed(&review.makers),
        opened_at: review.opened_at,
        before,
        after,
        net,
        state: (review.state == ReviewState::Open && (review.overtaken_by.is_some() || !review.approvals.is_empty()))
            .then(|| state_badge(review)),
    }
}

pub(crate) fn slots(names: &Names, review: &Review) -> String {
    if let Some(change) = &review.feed_change {
        return format!("Version {} of {}", change.version + 1, names.feed(&review.feed));
    }
    if let Some(answer) = &review.answer {
        return answer.kind.title().to_owned();
    }
    if let Some(erasure) = &review.erasure {
        return erasure.title();
    }
    if review.kind == ReviewKind::Archiving {
        return names.feed(&review.feed).to_owned();
    }
    if let Some(period) = &review.period {
        return loadgate_app::format::days(period.from, period.to);
    }
    let batch = review.loads.first().filter(|_| review.loads.len() == 1).and_then(|load| load.batch.as_ref());
    let parts = [
        present::vendors_of(&review.loads).map(|vendor| names.vendor(&review.feed, &vendor).to_owned()),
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
