//! A close, of one feed or many: a checklist, and then a period for each run of days that is still open.

mod checklist;
pub mod periods;

use crate::figures::totals;
pub use checklist::{Checklist, CloseStanding, FeedDays};
use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::blocker;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::groups::Sums;
use loadgate_core::manifest::Period;
use loadgate_core::{Actor, Permission, Scope, limits};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use crate::feeds::weakenings;
use crate::scope::Visible;
use crate::{Error, Result, Service, checked_reason, checked_text, conflict, feeds, invalid, not_found};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseRequest {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
    /// By default all.
    #[serde(default)]
    pub feeds: Vec<String>,
    /// Close over the open items, and record them. The comment must say why.
    #[serde(default)]
    pub despite: bool,
    /// That of the checklist that you saw. The close is refused if its items or totals have changed since.
    pub version: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Close {
    pub id: i64,
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// At the close, by each row's own date.
    #[serde(flatten)]
    pub sums: Sums,
    pub periods: Vec<Period>,
    /// Feeds in which these days were closed before, and that are not in it.
    #[serde(default)]
    pub closed_before: Vec<String>,
    /// Other feeds that have rows on its days, in which those are not closed now.
    #[serde(default)]
    pub unclosed: Vec<FeedDays>,
    pub blockers: Vec<Blocker>,
    /// Controls that were weakened between its first day and the close.
    #[serde(default)]
    pub weakenings: Vec<Weakening>,
}

impl Close {
    pub fn feed_count(&self) -> usize {
        self.periods.iter().unique_by(|period| &period.feed).count()
    }
}

impl Service {
    pub async fn close(&self, actor: &Actor, request: &CloseRequest) -> Result<Close> {
        let operation = self.operation(actor, Permission::Decide)?;
        let comment = checked_text("comment", &request.comment, limits::COMMENT_BYTES)?;
        let named = self.feeds_to_close(&operation.scope, &request.feeds).await?;
        self.refresh_ties().await?;
        let visible = self.visible_in(&operation.scope).await?;
        operation
            .run(async |change| {
                let mut feeds = Vec::new();
                for feed in named {
                    feeds.push(operation.lock(change, feed).await?);
                }
                let mut checklist = checklist::of(change.db(), &feeds, request.from, request.to).await?;
                for own in feeds.iter().filter(|own| checklist.periods.iter().any(|days| days.feed == own.feed.name)) {
                    own.feed.admit_approver(actor)?;
                }
                check(request, &checklist, &visible)?;
                let id = sqlx::query_scalar!(r#"SELECT nextval('loadgate.close_ids') AS "id!""#)
                    .fetch_one(change.db())
                    .await?;
                for days in &checklist.periods {
                    let own = checklist.items.extract_if(.., |item| days.is_hindered_by(item)).collect_vec();
                    periods::close(change, actor, (id, comment), days, blocker::of(&own)).await?;
                }
                one(change.db(), &visible, id).await
            })
            .await
    }

    pub async fn close_by_id(&self, actor: &Actor, id: i64) -> Result<Close> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        one(&mut *self.snapshot().await?, &visible, id).await
    }
}

fn check(request: &CloseRequest, checklist: &Checklist, visible: &Visible) -> Result<()> {
    if checklist.is_running {
        return Err(invalid!("A period's last day cannot be in the future."));
    }
    if checklist.periods.is_empty() {
        return Err(conflict!("These days are closed already. Choose other days."));
    }
    if request.version.as_ref().is_some_and(|seen| *seen != checklist.version) {
        return Err(conflict!(
            "The open items or the totals have changed since you saw the checklist, so nothing was closed. Look at it \
             again."
        ));
    }
    match (checklist.items.is_empty(), request.despite) {
        (true, _) => Ok(()),
        (false, true) => checked_reason("you close over the open items", &request.comment).map(drop),
        (false, false) => {
            let mut blockers = blocker::of(&checklist.items);
            visible.abridge(&mut blockers);
            Err(Error::Blocked(blockers))
        }
    }
}

pub(crate) async fn one(db: &mut PgConnection, visible: &Visible, id: i64) -> Result<Close> {
    let periods = periods::within(visible, periods::find(db, None, Some(id)).await?);
    let first = periods.first().ok_or_else(|| not_found!("There is no close {id}."))?;
    let from = periods.iter().map(|period| period.from).fold(first.from, Ord::min);
    let to = periods.iter().map(|period| period.to).fold(first.to, Ord::max);
    let mut others = feeds::within(db, &visible.feeds).await?;
    others.retain(|other| periods.iter().all(|period| period.feed != other.feed.name));
    let mut unclosed = checklist::unclosed(db, &others, from, to).await?;
    unclosed.retain(|days| days.totals.iter().len() > 0);
    let sums = totals::sums(db, periods.iter().map(|period| (&*period.feed, period.totals.clone())).collect()).await?;
    let blockers = periods.iter().flat_map(|period| period.blockers.clone()).collect();
    let mut weakenings =
        weakenings::since(db, &Scope::Only(periods.iter().map(|period| period.feed.clone()).collect()), from).await?;
    weakenings.retain(|weakening| weakening.at <= first.closed_at);
    let closed_before = sqlx::query_scalar!(
        "SELECT name FROM loadgate.periods period JOIN loadgate.feeds feed ON feed.id = feed_id
         WHERE first_day <= $1 AND last_day >= $2 AND period.id < $3 AND (reopened_at IS NULL OR reopened_at > $4)
           AND close_id IS DISTINCT FROM $5 AND loadgate.is_among(name, $6) ORDER BY name",
        from,
        to,
        first.id,
        first.closed_at,
        id,
        visible.feeds.names()
    );
    let closed_before = closed_before.fetch_all(db).await?;
    Ok(Close { id, closed_before, weakenings, from, to, unclosed, sums, blockers, periods })
}
