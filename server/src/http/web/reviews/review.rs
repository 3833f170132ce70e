use axum::extract::Path;
use axum::http::Uri;
use itertools::Itertools;
use loadgate_app::components::{DiffLine, FlagNote, Money, Said};
use loadgate_app::format::{counted, grouped};
use loadgate_app::pages::reviews::review::{DiffRows, ProposedText, ReviewPage, TypedTerms};
use loadgate_app::paths;
use loadgate_core::review::choice::Choice;
use loadgate_core::review::diff::{Change, Comparison, Diff};
use loadgate_core::review::{ApproveAs, Decided, REJECTION};
use loadgate_core::{
    Column, ColumnType, NO_CURRENCY, Permission, Reason, Review, ReviewId, ReviewKind, ReviewState, limits, listed,
};
use loadgate_gate::Result;
use loadgate_gate::paging::Paging;
use loadgate_gate::reviews::{DiffFilter, QueueFilter, ReviewFilter, ReviewWithDiff};
use serde::Deserialize;

use super::choices::{choices, with_answers};
use super::queue::{in_queue, slots, state_badge};
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, load_line, with_query};
use crate::http::web::visitor::Visitor;

const TOLD_LOADS: usize = 3;
const TOLD_FLAGS: usize = 20;
/// Fewer rows are seen at a glance.
const FILTERED_FROM_ROWS: usize = 10;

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
        page.receipt = Some(receipt(&visitor.service.review(&visitor.actor, decided).await?)?);
    }
    if place.queue {
        (page.action, page.next_href) = (in_queue(id, &queue), next_in_queue(&visitor, id, &queue).await?);
    }
    visitor.show(page).await
}

fn receipt(review: &Review) -> Result<Said> {
    let what = match review.state {
        ReviewState::Approved if review.feed_change.is_none() => {
            format!("is approved, for a change of {}", review.money()?.net.grouped())
        }
        ReviewState::Open => "has a first approval".to_owned(),
        other => format!("is {}", other.as_str().to_lowercase()),
    };
    Ok((format!("Review {} {what}. This is the next in your queue.", review.id), Some(paths::review(review.id.0))))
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
        (Some(_), _) => (["Counts now", "Once reopened"], diff.money.clone()),
        (None, ReviewState::Open) => {
            let leading = shown.choices.first().filter(|_| shown.choices.len() > 1);
            let label = match leading.map(Choice::approve_as) {
                None => "If approved",
                Some(ApproveAs::Replacement) => "If it replaces that",
                Some(ApproveAs::Addition) => "If it is added",
                Some(ApproveAs::Update) => "If it updates that",
            };
            (["Counts now", label], leading.map_or(&diff.money, |leading| &leading.money).clone())
        }
        (None, ReviewState::Approved) => (["Before", "After"], diff.money.clone()),
        (None, _) => (["Counted then", "Had it been approved"], diff.money.clone()),
    };
    let against = review.against.iter().filter(|_| review.kind == ReviewKind::Correction);
    let overtaken = review.overtaken_by.iter().filter(|_| is_open).map(|later| FlagNote {
        title: "A later file has overtaken this one",
        code: later.status.as_str(),
        message: format!(
            "\"{}\" arrived at {} with other rows. Look at it before you decide.",
            later.filename,
            visitor.moment(later.received_at)
        ),
        href: Some(paths::load(later.id.0)),
    });
    let repeated = review.repeated_by.iter().map(|later| FlagNote {
        title: "A later file may hold the same money",
        code: later.status.as_str(),
        message: format!("{} has keys or rows of this one. If both count, those may count twice.", later.named()),
        href: Some(paths::load(later.id.0)),
    });
    let [before, after, net] = present::before_after_net(&money);
    let comparison = service.comparison(review).await?;
    Ok(ReviewPage {
        id: id.0,
        version: review.version,
        action: paths::review(id.0),
        receipt: None,
        terms: (is_open && review.kind == ReviewKind::Correction && !review.makers.contains(&visitor.actor.name)).then(
            || TypedTerms {
                lines: listed(&review.terms.without_lines),
                withdraws_adjustments: (!review.adjustments.is_empty()).then_some(review.terms.withdraw_adjustments),
            },
        ),
        title: slots(review),
        lead: format!(
            "Review {id} in {}: {}, by {} at {}",
            review.feed,
            review.proposal().title(),
            listed(&review.makers),
            visitor.moment(review.opened_at)
        ),
        state: state_badge(review),
        story: story(visitor, review),
        flags: overtaken
            .chain(repeated)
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
        hint: shown.hint.clone().map(|hint| present::hint(visitor.may(Permission::ManageFeeds), &review.feed, hint)),
        doubts: shown.doubts.iter().take(TOLD_FLAGS).map(|doubt| with_answers(visitor, review, doubt)).collect(),
        next_href: service.next_open_review(&visitor.actor, review).await?.map(|next| paths::review(next.0)),
        figures: [(labels[0], before), (labels[1], after), ("Net change", net)],
        feed_change: proposed_text(visitor, &shown).await?,
        rows: (review.period.is_none() && review.feed_change.is_none())
            .then(|| diff_rows(id, diff, &comparison, uri, filter, offset)),
        files: vec![
            (
                if review.kind == ReviewKind::Withdrawal { "The rows to withdraw" } else { "The file under review" },
                review.loads.iter().map(load_line).collect(),
            ),
            ("Adjustments of these days", review.adjustments.iter().map(load_line).collect()),
            ("What else counts for that day", review.beside.iter().map(load_line).collect()),
            (if is_open { "What counts now" } else { "What counted before" }, against.map(load_line).collect()),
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
    Ok(Some(ProposedText { differences: change.differences, weakened: change.weakened, lines, files }))
}

fn diff_rows(
    id: ReviewId,
    diff: &Diff,
    comparison: &Comparison,
    uri: &Uri,
    filter: &DiffFilter,
    offset: RowOffset,
) -> DiffRows {
    let mut changes = filter.apply(comparison).skip(offset.offset as usize);
    let lines: Vec<DiffLine> =
        changes.by_ref().take(limits::PAGE_ITEMS as usize).filter_map(|change| diff_line(comparison, change)).collect();
    let [added, removed, changed] = [diff.added, diff.removed, diff.changed].map(grouped);
    DiffRows {
        summary: diff.summary.clone(),
        counts: format!(
            "{added} added, {removed} removed, {changed} changed. Not shown: {}.",
            counted(diff.unchanged as i64, "unchanged row")
        ),
        is_filterable: comparison.changes.len() > FILTERED_FROM_ROWS || filter.change.is_some() || filter.q.is_some(),
        change: filter.change.map(|kind| kind.to_string()).unwrap_or_default(),
        search: filter.q.clone().unwrap_or_default(),
        download_href: with_query(&paths::review_diff(id.0), filter),
        columns: present::columns(&comparison.columns),
        lines,
        pager: offset.pager(uri, changes.next().is_some()),
    }
}

fn diff_line(comparison: &Comparison, change: &Change) -> Option<DiffLine> {
    let shown = change.rows().next()?;
    let before = change.rows().last()?;
    let text = |(column, cell): (&Column, &str)| match column.kind {
        ColumnType::Decimal if !cell.is_empty() => grouped(cell),
        _ => cell.to_owned(),
    };
    let [texts, earlier] = [shown, before].map(|line| comparison.columns.iter().zip(line.cells()).map(text));
    let changed: Vec<usize> = shown.differences(before, &comparison.columns).collect();
    Some(DiffLine {
        kind: change.kind().as_str(),
        line: shown.id.2.into(),
        difference: Money(vec![(
            change.difference.to_string(),
            Some(change.currency.clone()).filter(|currency| currency != NO_CURRENCY),
        )]),
        cells: texts
            .zip(earlier)
            .enumerate()
            .map(|(index, (text, was))| (text, changed.contains(&index).then_some(was)))
            .collect(),
    })
}

fn story(visitor: &Visitor, review: &Review) -> Vec<String> {
    let makers = listed(&review.makers);
    let mut told: Vec<String> = match (review.state, &review.reason) {
        (ReviewState::Lapsed, _) if review.feed_change.is_some() => {
            vec!["Another change to the feed was approved first. Propose this again if it is still wanted.".to_owned()]
        }
        (ReviewState::Open, _) if review.feed_change.is_some() => {
            vec![format!("{makers} proposes to change the feed. Until that is approved, files are read as before.")]
        }
        (ReviewState::Lapsed, None) => {
            vec!["A later file was approved, so this review closed by itself. This file never counted.".to_owned()]
        }
        (ReviewState::Lapsed, ..) => {
            vec!["The file ceased to count before anyone decided, so this proposal lapsed.".to_owned()]
        }
        (ReviewState::Open, Some(why)) => vec![format!("{makers} proposes that {}: “{why}”", review.proposal().wish())],
        (ReviewState::Open, ..) => {
            let questioned = review.loads.iter().filter(|load| load.pattern.is_none() || load.is_questioned());
            questioned.take(TOLD_LOADS).map(present::reason_told).collect()
        }
        _ => Vec::new(),
    };
    told.dedup();
    if !review.trimmed.is_empty() {
        let lines = listed(review.terms.without_lines.iter().map(|line| format!("line {line}")));
        told.push(format!("Left out: {lines}. The other rows count."));
    }
    if review.state == ReviewState::Open && !review.adjustments.is_empty() {
        told.push(
            "These days have been adjusted by hand. If the vendor has now made the same correction, withdraw \
                   the adjustments below, or it counts twice."
                .to_owned(),
        );
    }
    if review.other_load_count > 0 {
        told.push(format!(
            "This is one of the {} loads of its file. The others stay as they are.",
            review.other_load_count + 1
        ));
    }
    if review.period.is_some() && review.state == ReviewState::Open {
        told.push("Reopening changes no number.".to_owned());
    }
    if review.state == ReviewState::Open && review.loads.len() > 1 {
        told.push(format!("This file's {} are decided together.", counted(review.loads.len() as i64, "held load")));
    }
    let standing = review.approvals.iter().filter(|_| review.rejection.is_none()).chain(&review.rejection);
    told.extend(
        standing.map(|decided| format!("{} {} at {}.", decided.user, act(decided), visitor.moment(decided.at))),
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

fn conversation(visitor: &Visitor, review: &Review) -> Vec<(String, String)> {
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
