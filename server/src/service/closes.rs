//! One close for many feeds: a checklist, and then a period for each.

use super::scope::{self, Reach};
use super::weakenings::{self, Weakening};
use chrono::NaiveDate;
use itertools::Itertools;
pub use loadgate_core::assure::blocker::Blocker;
use loadgate_core::{Actor, Permission, Totals};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::blockers;
use super::feeds::Versioned;
use super::periods::{self, Closing, Period};
use super::{Error, Result, Service, checked_reason, conflict, feeds, not_found};
use crate::db::change::Change;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseRequest {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
    /// By default all in which these days are not closed yet.
    #[serde(default)]
    pub feeds: Vec<String>,
    /// Close over the open items, and record them. The comment must say why.
    #[serde(default)]
    pub despite: bool,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Close {
    pub id: i64,
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// At the close, by each row's own date.
    pub totals: Totals,
    pub periods: Vec<Period>,
    /// Feeds in which these days were closed before, and that are not in it.
    #[serde(default)]
    pub closed_before: Vec<String>,
    pub blockers: Vec<Blocker>,
    /// Controls that were weakened between its first day and the close.
    #[serde(default)]
    pub weakenings: Vec<Weakening>,
}

pub struct Checklist {
    /// Those that a close would cover.
    pub feeds: Vec<String>,
    pub blockers: Vec<Blocker>,
    pub weakenings: Vec<Weakening>,
}

impl Service {
    pub async fn checklist(&self, actor: &Actor, request: &CloseRequest) -> Result<Checklist> {
        actor.require(Permission::Read)?;
        request.closing().check(self.now().await?.date_naive())?;
        self.refresh_ties().await?;
        let (reach, mut db) = (self.reach(actor).await?, self.snapshot().await?);
        let feeds = still_open(&mut db, actor, request).await?;
        let mut checklist = checklist(&mut db, request, &feeds).await?;
        reach.abridge(&mut checklist.blockers);
        Ok(checklist)
    }

    pub async fn close(&self, actor: &Actor, request: &CloseRequest) -> Result<Close> {
        actor.require(Permission::Decide)?;
        request.closing().check(self.now().await?.date_naive())?;
        self.refresh_ties().await?;
        let reach = self.reach(actor).await?;
        let mut change = Change::begin(&self.pool, &actor.name).await?;
        let feeds = still_open(change.db(), actor, request).await?;
        for id in feeds.iter().map(|feed| feed.id).sorted() {
            change.lock_feed(id).await?;
        }
        let Checklist { mut blockers, .. } = checklist(change.db(), request, &feeds).await?;
        match (&feeds[..], &blockers[..]) {
            ([], _) => return Err(conflict!("These days are closed already, in every feed.")),
            (_, [_, ..]) if !request.despite => {
                reach.abridge(&mut blockers);
                return Err(Error::Blocked(blockers));
            }
            (_, [_, ..]) => drop(checked_reason("you close over the open items", &request.comment)?),
            _ => {}
        }
        let id = sqlx::query_scalar!(r#"SELECT nextval('loadgate.close_ids') AS "id!""#).fetch_one(change.db()).await?;
        for feed in &feeds {
            let own = blockers.iter().filter(|blocker| blocker.feed == feed.feed.name).cloned().collect();
            periods::close(&mut change, actor, feed, &request.closing(), own, Some(id)).await?;
        }
        let close = one(change.db(), &reach, id).await?;
        change.commit().await?;
        Ok(close)
    }

    pub async fn close_by_id(&self, actor: &Actor, id: i64) -> Result<Close> {
        actor.require(Permission::Read)?;
        let reach = self.reach(actor).await?;
        one(&mut *self.snapshot().await?, &reach, id).await
    }
}

impl CloseRequest {
    fn closing(&self) -> Closing {
        Closing { from: self.from, to: self.to, comment: self.comment.clone() }
    }
}

async fn still_open(db: &mut PgConnection, actor: &Actor, request: &CloseRequest) -> Result<Vec<Versioned>> {
    let closed = sqlx::query_scalar!(
        "SELECT feed_id FROM loadgate.periods WHERE reopened_at IS NULL AND first_day <= $1 AND last_day >= $2",
        request.from,
        request.to
    );
    let (closed, mut feeds) =
        (closed.fetch_all(&mut *db).await?, feeds::named(db, &scope::narrowed(actor, &request.feeds)?).await?);
    feeds.retain(|feed| !request.feeds.is_empty() || !closed.contains(&feed.id.0));
    Ok(feeds)
}

async fn checklist(db: &mut PgConnection, request: &CloseRequest, feeds: &[Versioned]) -> Result<Checklist> {
    let feeds: Vec<String> = feeds.iter().map(|feed| feed.feed.name.clone()).collect();
    let mut weakenings = weakenings::since(db, &feeds, request.from).await?;
    weakenings.retain(|weakening| feeds.contains(&weakening.feed));
    Ok(Checklist {
        weakenings,
        blockers: if feeds.is_empty() {
            Vec::new()
        } else {
            blockers::of_a_close(db, &feeds, request.from, request.to).await?
        },
        feeds,
    })
}

pub(super) async fn one(db: &mut PgConnection, reach: &Reach, id: i64) -> Result<Close> {
    let periods = periods::within(reach, periods::find(db, None, Some(id)).await?);
    let first = periods.first().ok_or_else(|| {
        not_found!("There is no close {id}. For a feed that was closed alone, use `loadgate audit pack`.")
    })?;
    let (totals, blockers) = (
        Totals::sum(periods.iter().map(|period| &period.totals))?,
        periods.iter().flat_map(|period| period.blockers.clone()).collect(),
    );
    let mut weakenings =
        weakenings::since(db, &periods.iter().map(|period| period.feed.clone()).collect_vec(), first.from).await?;
    weakenings.retain(|weakening| weakening.at <= first.closed_at);
    let closed_before = sqlx::query_scalar!(
        "SELECT name FROM loadgate.periods period JOIN loadgate.feeds feed ON feed.id = feed_id
         WHERE first_day <= $1 AND last_day >= $2 AND period.id < $3 AND (reopened_at IS NULL OR reopened_at > $4)
           AND close_id IS DISTINCT FROM $5 AND loadgate.is_among(name, $6) ORDER BY name",
        first.from,
        first.to,
        first.id,
        first.closed_at,
        id,
        &reach.feeds
    );
    let closed_before = closed_before.fetch_all(db).await?;
    Ok(Close { id, closed_before, weakenings, from: first.from, to: first.to, totals, blockers, periods })
}
