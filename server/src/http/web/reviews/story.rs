//! Why a review is there and what became of it, in sentences.

use loadgate_core::review::{ApproveAs, Decided, REJECTION, Review};
use loadgate_core::{ReviewState, counted, listed, quoted};

use crate::http::web::present;
use crate::http::web::visitor::Visitor;

const TOLD_LOADS: usize = 3;

pub(super) fn story(visitor: &Visitor, review: &Review) -> Vec<String> {
    let makers = listed(&review.makers);
    let mut told: Vec<String> = match (review.state, &review.reason) {
        (state, why) if let Some(answer) = &review.answer => {
            let money = answer
                .money
                .as_ref()
                .filter(|money| money.iter().len() > 0)
                .map(|money| format!("At stake: {}.", money.grouped()));
            let said = format!("{makers} answers: {} “{}”", answer.sentence(), answer.comment);
            let lapsed = (state == ReviewState::Lapsed).then(|| "It was taken back before anyone decided.".to_owned());
            [said].into_iter().chain(money).chain(why.clone()).chain(lapsed).collect()
        }
        (ReviewState::Lapsed, _) if review.feed_change.is_some() => {
            vec!["Another change to the feed was approved first. Propose this again if it is still wanted.".to_owned()]
        }
        (ReviewState::Open, _) if review.feed_change.is_some() => {
            vec![format!("{makers} proposes to change the feed. Until that is approved, files are read as before.")]
        }
        (ReviewState::Lapsed, None) => {
            let other = review.overtaken_by.as_ref().map_or("Another file".to_owned(), |other| quoted(&other.filename));
            vec![format!(
                "{other} was approved in its place, so this review closed as overtaken. This file never counted."
            )]
        }
        (ReviewState::Lapsed, ..) => {
            vec!["The file ceased to count before anyone decided, so this proposal lapsed.".to_owned()]
        }
        (_, Some(why)) if review.erasure.is_some() && review.state != ReviewState::Open => {
            vec![format!("{makers} asked for it: “{why}”")]
        }
        (ReviewState::Open, Some(why)) => vec![format!("{makers} proposes that {}: “{why}”", review.proposal().wish())],
        (ReviewState::Open, ..) => {
            let first = review
                .raised_by
                .iter()
                .filter(|load| !load.is_bystander)
                .map(|load| format!("{} came first. {}", quoted(&load.filename), load.message));
            let questioned = review.loads.iter().filter(|load| load.pattern.is_none() || !load.is_bystander);
            first.take(TOLD_LOADS).chain(questioned.take(TOLD_LOADS).map(present::reason_told)).collect()
        }
        _ => Vec::new(),
    };
    told.dedup();
    if !review.trimmed.is_empty() {
        let lines = listed(review.terms.without_lines.iter().map(|line| format!("line {line}")));
        told.push(format!("Left out: {lines}. The other rows count."));
    }

    if review.other_load_count > 0 {
        told.push(format!(
            "This is one of the {} parts of its file. The others stay as they are.",
            review.other_load_count + 1
        ));
    }
    if review.period.is_some() && review.state == ReviewState::Open {
        told.push("The whole close reopens, in all of its feeds. That changes no number.".to_owned());
    }
    if review.state == ReviewState::Open && review.loads.len() > 1 {
        told.push(format!("This file's {} are decided together.", counted(review.loads.len() as i64, "held part")));
        let bystanders = review.loads.iter().filter(|load| load.is_bystander).cloned().collect::<Vec<_>>();
        let also = present::dates_of(&bystanders).filter(|_| bystanders.len() < review.loads.len());
        told.extend(also.map(|dates| format!("Its approval also lets in the file's new rows for {dates}.")));
    }
    let standing = review.approvals.iter().filter(|_| review.rejection.is_none()).chain(&review.rejection);
    told.extend(
        standing.map(|decided| format!("{} {} on {}.", decided.user, act(decided), visitor.moment(decided.at))),
    );
    let effect = match review.state {
        ReviewState::Open | ReviewState::Lapsed => None,
        ReviewState::Rejected => Some("Reports did not change."),
        ReviewState::Approved => Some(review.effect().afterwards()),
    };
    told.into_iter().chain(effect.map(str::to_owned)).collect()
}

fn act(decided: &Decided) -> String {
    let way = match (decided.action.parse(), decided.action.as_str()) {
        (Ok(ApproveAs::Replacement), _) => "approved it as a replacement".to_owned(),
        (Ok(ApproveAs::Addition), _) => "approved it as an addition".to_owned(),
        (Ok(ApproveAs::Update), _) => "approved it as an update".to_owned(),
        (_, REJECTION) => "rejected it".to_owned(),
        (_, action) => format!("approved the {action}"),
    };
    way + &decided.terms.words()
}

pub(super) fn conversation(visitor: &Visitor, review: &Review) -> Vec<(String, String)> {
    let decided = review.approvals.iter().chain(&review.rejection).filter(|decided| !decided.comment.is_empty());
    let decided = decided.map(|decided| (decided.at, format!("{} {}", decided.user, act(decided)), &decided.comment));
    let lapsed = review.lapsed_approvals.iter().map(|lapsed| {
        (lapsed.at, format!("{} {}, which lapsed when the review changed", lapsed.user, act(lapsed)), &lapsed.comment)
    });
    let mut all: Vec<_> = review
        .comments
        .iter()
        .map(|said| (said.at, said.user.clone(), &said.comment))
        .chain(decided)
        .chain(lapsed)
        .collect();
    all.sort();
    all.into_iter().map(|(at, who, text)| (format!("{who} · {}", visitor.moment(at)), text.clone())).collect()
}
