//! The one way in which an answer goes on record.

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::answer::{Answer, why_a_second_person};
use loadgate_core::assure::item::{OpenItem, OpenKind, at_stake};
use loadgate_core::assure::tie::Members;
use loadgate_core::audit::{Act, GivenAnswer, Subject};
use loadgate_core::{Actor, Totals, vendor_key};
use serde_json::json;

use super::one;
use crate::db::types::numbers;
use crate::feeds::Versioned;
use crate::open::ties;
use crate::operation::Change;
use crate::{Error, Result, checked_reason, conflict, invalid, reviews};

pub(crate) struct Draft {
    pub kind: OpenKind,
    pub vendor: Option<String>,
    pub first_day: NaiveDate,
    pub last_day: Option<NaiveDate>,
    pub items: Vec<OpenItem>,
    /// `None` where it is not known.
    pub money: Option<Totals>,
    pub members: Option<Members>,
    pub is_match: bool,
}

impl Draft {
    pub fn ahead(kind: OpenKind, vendor: Option<String>, first_day: NaiveDate, last_day: Option<NaiveDate>) -> Self {
        Self { kind, vendor, first_day, last_day, items: Vec::new(), money: None, members: None, is_match: false }
    }

    /// They take answers of one kind.
    pub fn to(items: Vec<OpenItem>) -> Result<Self> {
        let first = items.first().ok_or_else(|| Error::internal("an answer has no item"))?;
        let decide_it = || invalid!("A review takes no answer. Approve or reject it.");
        let kind = first.kind.answered_as().ok_or_else(decide_it)?;
        let vendor = items.iter().map(|item| item.vendor.clone()).all_equal_value().unwrap_or_default();
        let first_day = items.iter().map(|item| item.first_day).fold(first.first_day, Ord::min);
        let last_day = items.iter().map(|item| item.last_day).max();
        let is_unknown = kind == OpenKind::Absent && items.iter().any(|item| item.money.iter().len() == 0);
        let money = Some(at_stake(&items)?).filter(|_| !is_unknown);
        Ok(Self { items, money, ..Self::ahead(kind, vendor, first_day, last_day) })
    }
}

/// The feed must be locked. If the same has been said already, that answer is returned and nothing is recorded.
pub(crate) async fn give(
    change: &mut Change,
    actor: &Actor,
    feed: &Versioned,
    draft: Draft,
    comment: &str,
) -> Result<Answer> {
    let Draft { kind, vendor, first_day, last_day, items, money, members, is_match } = draft;
    if kind != OpenKind::Waiver {
        feed.feed.admit_approver(actor)?;
    }
    let loads = numbers(items.iter().filter(|_| kind == OpenKind::Quarantine).flat_map(|item| &item.load_ids));
    let cards =
        sqlx::query_scalar!("SELECT arrival_id FROM loadgate.card_refusals WHERE load_id = ANY ($1) LIMIT 1", &loads);
    if let Some(arrival) = cards.fetch_optional(change.db()).await?.flatten() {
        return Err(conflict!(
            "Arrival {arrival} holds card numbers, so no answer ends it. On its page, erase it or say that they are \
             no cards."
        ));
    }
    let comment = checked_reason(why(kind), comment)?;
    let key = vendor.as_deref().map(vendor_key);
    let marks = items.iter().flat_map(|item| item.marks.clone()).collect_vec();
    let same = sqlx::query_file_scalar!(
        "sql/open/answers/same.sql",
        feed.id.0,
        kind.as_str(),
        &marks,
        key,
        first_day,
        last_day
    );
    if let Some(same) = same.fetch_optional(change.db()).await? {
        return one(change.db(), same).await;
    }
    let days = items.iter().map(|item| (item.since.unwrap_or(item.first_day), Some(item.last_day)));
    let (since, through): (Vec<_>, Vec<_>) = days.chain(items.is_empty().then_some((first_day, last_day))).unzip();
    let facts = sqlx::query_file!("sql/open/answers/facts.sql", feed.id.0, &since, &through as _)
        .fetch_one(change.db())
        .await?;
    let why_two = match kind {
        OpenKind::Waiver if feed.feed.review.hold_changes => Some("the feed holds its changes"),
        // Only engineers and admins give waivers, so here an approver must agree.
        OpenKind::Waiver => {
            feed.feed.admit_approver(actor).is_err().then_some("its giver is not among the feed's approvers")
        }
        _ => why_a_second_person(money.as_ref(), feed.feed.review.two_approvers_above, facts.is_closed),
    };
    let mut given = GivenAnswer {
        answer_id: 0,
        kind,
        vendor: vendor.clone(),
        first_day,
        last_day,
        marks,
        items,
        money,
        seen_reading: facts.seen_reading,
        members,
        is_match,
        comment: comment.to_owned(),
        is_in_force: why_two.is_none(),
    };
    let insert = sqlx::query_file_scalar!(
        "sql/open/answers/insert.sql",
        feed.id.0,
        actor.id.0,
        key,
        given.is_in_force,
        json!(given)
    );
    given.answer_id = insert.fetch_one(change.db()).await?;
    let id = given.answer_id;
    let review_id = match why_two {
        Some(why) => Some(
            reviews::propose_answer(change, feed.id, actor, id, format!("It takes a second person, because {why}."))
                .await?,
        ),
        None => None,
    };
    let arrival_id = given.items.iter().map(|item| item.arrival_id).all_equal_value().unwrap_or_default();
    change.note(
        Subject { vendor, review_id, arrival_id, ..Subject::feed(&feed.feed.name) },
        Act::AnswerGiven(Box::new(given)),
    );
    one(change.db(), id).await
}

/// Its review has been approved.
pub(crate) async fn put_in_force(change: &mut Change, answer: &Answer) -> Result<()> {
    sqlx::query!("UPDATE loadgate.answers SET in_force_at = loadgate.clock() WHERE id = $1", answer.id)
        .execute(change.db())
        .await?;
    ties::note_behind(change.db(), answer).await
}

/// To follow "Say why".
fn why(kind: OpenKind) -> &'static str {
    match kind {
        OpenKind::Absent => "no file is owed",
        OpenKind::Quarantine => "it needs no more attention",
        OpenKind::LeftOut => "its rows are right",
        OpenKind::Break => "the balances differ",
        OpenKind::Volume => "the volume is right",
        OpenKind::Waiver => "the key may be missing",
        _ => "this is right",
    }
}
