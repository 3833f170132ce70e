//! One close for many feeds: a checklist, and then a period for each.

pub mod periods;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::manifest::Period;
use loadgate_core::{Actor, Permission, Scope, Totals};
use periods::Closing;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use crate::feeds::{Versioned, weakenings};
use crate::open::blockers;
use crate::scope::Visible;
use crate::{Error, Result, Service, checked_reason, conflict, feeds, not_found, scope};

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
        let scope = actor.require(Permission::Read)?;
        request.closing().check(self.now().await?.date_naive())?;
        self.refresh_ties().await?;
        let visible = self.visible_in(&scope).await?;
        let mut db = self.snapshot().await?;
        let feeds = still_open(&mut db, &scope, request).await?;
        let mut checklist = checklist(&mut db, request, &feeds).await?;
        visible.abridge(&mut checklist.blockers);
        Ok(checklist)
    }

    pub async fn close(&self, actor: &Actor, request: &CloseRequest) -> Result<Close> {
        let operation = self.operation(actor, Permission::Decide)?;
        request.closing().check(self.now().await?.date_naive())?;
        self.refresh_ties().await?;
        let visible = self.visible_in(&operation.scope).await?;
        operation
            .run(async |change| {
                let feeds = still_open(change.db(), &operation.scope, request).await?;
                for id in feeds.iter().map(|feed| feed.id).sorted() {
                    change.lock_feed(id).await?;
                }
                let Checklist { mut blockers, .. } = checklist(change.db(), request, &feeds).await?;
                match (&feeds[..], &blockers[..]) {
                    ([], _) => return Err(conflict!("These days are closed already, in every feed.")),
                    (_, [_, ..]) if !request.despite => {
                        visible.abridge(&mut blockers);
                        return Err(Error::Blocked(blockers));
                    }
                    (_, [_, ..]) => drop(checked_reason("you close over the open items", &request.comment)?),
                    _ => {}
                }
                let id = sqlx::query_scalar!(r#"SELECT nextval('loadgate.close_ids') AS "id!""#)
                    .fetch_one(change.db())
                    .await?;
                for feed in &feeds {
                    let own = blockers.iter().filter(|blocker| blocker.feed == feed.feed.name).cloned().collect();
                    periods::close(change, actor, feed, &request.closing(), own, Some(id)).await?;
                }
                let close = one(change.db(), &visible, id).await?;
                Ok(close)
            })
            .await
    }

    pub async fn close_by_id(&self, actor: &Actor, id: i64) -> Result<Close> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        one(&mut *self.snapshot().await?, &visible, id).await
    }
}

impl CloseRequest {
    fn closing(&self) -> Closing {
        Closing { from: self.from, to: self.to, comment: self.comment.clone() }
    }
}

async fn still_open(db: &mut PgConnection, scope: &Scope, request: &CloseRequest) -> Result<Vec<Versioned>> {
    let closed = sqlx::query_scalar!(
        "SELECT feed_id FROM loadgate.periods WHERE reopened_at IS NULL AND first_day <= $1 AND last_day >= $2",
        request.from,
        request.to
    );
    let closed = closed.fetch_all(&mut *db).await?;
    let mut feeds = feeds::within(db, &scope::narrowed(scope, &request.feeds)?).await?;
    feeds.retain(|feed| !request.feeds.is_empty() || !closed.contains(&feed.id.0));
    Ok(feeds)
}

async fn checklist(db: &mut PgConnection, request: &CloseRequest, feeds: &[Versioned]) -> Result<Checklist> {
    let feeds: Vec<String> = feeds.iter().map(|feed| feed.feed.name.clone()).collect();
    let scope = Scope::Only(feeds.clone());
    Ok(Checklist {
        weakenings: weakenings::since(db, &scope, request.from).await?,
        blockers: blockers::of_a_close(db, &scope, request.from, request.to).await?,
        feeds,
    })
}

pub(crate) async fn one(db: &mut PgConnection, visible: &Visible, id: i64) -> Result<Close> {
    let periods = periods::within(visible, periods::find(db, None, Some(id)).await?);
    let first = periods.first().ok_or_else(|| {
        not_found!("There is no close {id}. For a feed that was closed alone, use `loadgate audit pack`.")
    })?;
    let totals = Totals::sum(periods.iter().map(|period| &period.totals))?;
    let blockers = periods.iter().flat_map(|period| period.blockers.clone()).collect();
    let mut weakenings =
        weakenings::since(db, &Scope::Only(periods.iter().map(|period| period.feed.clone()).collect()), first.from)
            .await?;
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
        visible.feeds.names()
    );
    let closed_before = closed_before.fetch_all(db).await?;
    Ok(Close { id, closed_before, weakenings, from: first.from, to: first.to, totals, blockers, periods })
}
