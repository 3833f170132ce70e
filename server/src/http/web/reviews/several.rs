use axum::Form;
use axum::http::Uri;
use itertools::Itertools;
use loadgate_app::components::{Badge, Said, Tone};
use loadgate_app::pages::reviews::several::{SeveralReviewsPage, TickedReview};
use loadgate_app::paths;
use loadgate_core::{Permission, ReviewId, ReviewState, listed};
use loadgate_gate::Result;
use loadgate_gate::paging::Paging;
use loadgate_gate::reviews::{Chosen, Outcome, QueueFilter, ReviewFilter, Several};

use super::choices;
use super::queue::slots;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<QueueFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    visitor.show(page(&visitor, &uri, &filter, paging, &[]).await?).await
}

pub async fn decide(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<QueueFilter>,
    Params(paging): Params<Paging>,
    Form(typed): Form<Vec<(String, String)>>,
) -> Reply {
    let all =
        |name: &'static str| typed.iter().filter(move |(given, _)| given == name).map(|(_, value)| value.as_str());
    let chosen = |value: &str| {
        let (id, version, way) = value.split(' ').collect_tuple()?;
        Some(Chosen { id: ReviewId(id.parse().ok()?), version: version.parse().ok()?, approve_as: way.parse().ok() })
    };
    let several = Several {
        reviews: all("review").filter_map(chosen).collect(),
        approve: all("action").eq(["approve"]),
        comment: all("comment").collect(),
    };
    match visitor.service.decide_several(&visitor.actor, &several).await {
        Ok(outcomes) => {
            visitor
                .show(SeveralReviewsPage {
                    receipt: Some(receipt(&outcomes)),
                    ..page(&visitor, &uri, &filter, Paging::default(), &[]).await?
                })
                .await
        }
        Err(error) => {
            let (status, error) = form_error(error, Some("comment").filter(|_| !several.reviews.is_empty()))?;
            let ticked = all("review").collect_vec();
            visitor
                .show_as(
                    status,
                    SeveralReviewsPage {
                        error: Some(error),
                        comment: several.comment,
                        ..page(&visitor, &uri, &filter, paging, &ticked).await?
                    },
                )
                .await
        }
    }
}

fn receipt(outcomes: &[Outcome]) -> (Badge, Vec<Said>) {
    let said = |Outcome { id, state, refusal, latest }: &Outcome| {
        let said = match state {
            Some(ReviewState::Open) => "has your approval, and needs a second.".to_owned(),
            Some(state) => format!("is {}.", state.as_str().to_lowercase()),
            None => format!("was not decided. {}", listed(refusal)),
        };
        (format!("Review {id} {said}"), Some(paths::review(latest.unwrap_or(*id).0)))
    };
    let done = outcomes.iter().filter(|outcome| outcome.refusal.is_none()).count();
    let tone = if done == outcomes.len() { Tone::Good } else { Tone::Waiting };
    (Badge::without_code(tone, &format!("Done: {done} of {}", outcomes.len())), outcomes.iter().map(said).collect())
}

async fn page(
    visitor: &Visitor,
    uri: &Uri,
    filter: &QueueFilter,
    paging: Paging,
    ticked: &[&str],
) -> Result<SeveralReviewsPage> {
    let Visitor { actor, service, .. } = visitor;
    actor.require_role(Permission::Decide)?;
    let open = ReviewFilter { state: Some(ReviewState::Open) };
    let mut lines = Vec::new();
    let found = service.reviews_within(actor, open, filter, paging).await?;
    for review in found.items {
        // Here an approval has no terms, so its figures have none either.
        let review = if review.terms.if_any().is_some() {
            service.review_on_terms(actor, review.id, &Default::default()).await?
        } else {
            review
        };
        // It cannot be undone, so its own page must be seen.
        if review.erasure.is_some() {
            continue;
        }
        let shown = service.with_diff(review).await?;
        let (review, Some(choice)) = (&shown.review, shown.choices.first()) else { continue };
        let [before, after, net] = present::before_after_net(&choice.money);
        let value = format!("{} {} {}", review.id, review.version, choice.action);
        let flags = review
            .incoming()
            .iter()
            .flat_map(|load| &load.flag_notes)
            .map(|flag| format!("{}.", flag.title()))
            .unique();
        lines.push(TickedReview {
            id: review.id.0,
            is_ticked: ticked.contains(&value.as_str()),
            title: format!("{}: {}, {}", review.proposal().title(), review.feed, slots(&visitor.names, review)),
            why: review
                .effect_as(review.way())
                .loads()
                .next()
                .map(|_| shown.diff.summary.clone())
                .into_iter()
                .chain(review.reason.clone())
                .chain(flags)
                .chain(choices::notes(choice))
                .collect(),
            warnings: shown
                .warnings
                .iter()
                .map(|warning| format!("{}. {}", warning.title, warning.message))
                .chain(review.rivals.iter().map(|rival| format!("Review {} is open for the same day.", rival.id)))
                .chain(shown.doubts.iter().map(|doubt| format!("Its total may be wrong. {}", doubt.message)))
                .chain(choice.warning.clone())
                .collect(),
            way: format!("As {}", choice.action),
            value,
            before,
            after,
            net,
        });
    }
    Ok(SeveralReviewsPage {
        action: uri.to_string(),
        pager: present::pager(uri, "after", found.next),
        receipt: None,
        comment: String::new(),
        error: None,
        lines,
    })
}
