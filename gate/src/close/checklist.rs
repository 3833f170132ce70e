//! What a close of some days would record, and what stands in its way.

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::blocker;
use loadgate_core::assure::item::{OpenItem, most_money_first};
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::groups::Sums;
use loadgate_core::{Actor, Digest, Permission, Scope, Totals};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgConnection;

use crate::feeds::{self, Versioned, weakenings};
use crate::figures::totals;
use crate::open::items::{self, Wanted};
use crate::{Result, Service, checked_date, invalid, scope};

/// A run of one feed's days that are not closed.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FeedDays {
    pub feed: String,
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// By each row's own date.
    pub totals: Totals,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Checklist {
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// Name it when you close, so that you close what you saw.
    pub version: String,
    /// The most money first.
    pub items: Vec<OpenItem>,
    /// The periods that a close would make.
    pub periods: Vec<FeedDays>,
    #[serde(flatten)]
    pub sums: Sums,
    /// Controls that were weakened since its first day.
    pub weakenings: Vec<Weakening>,
    /// Its last day is still to come, so it cannot be closed yet.
    pub is_running: bool,
}

/// How far some days are closed.
pub struct CloseStanding {
    /// Those that have files for them.
    pub feeds: i64,
    pub unclosed: i64,
}

impl FeedDays {
    pub fn sentence(&self) -> String {
        format!(
            "{} has {} from {} to {}, and those days are not closed.",
            self.feed,
            self.totals.grouped(),
            self.from,
            self.to
        )
    }

    pub(super) fn is_hindered_by(&self, item: &OpenItem) -> bool {
        item.feed == self.feed && item.last_day >= self.from && item.since.is_some_and(|since| since <= self.to)
    }
}

impl Service {
    /// Of the `feeds` that are named, or else of all.
    pub async fn checklist(
        &self,
        actor: &Actor,
        feeds: &[String],
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Checklist> {
        let scope = actor.require(Permission::Read)?;
        let feeds = self.feeds_to_close(&scope, feeds).await?;
        self.refresh_ties().await?;
        let visible = self.visible_in(&scope).await?;
        let mut checklist = of(&mut *self.snapshot().await?, &feeds, from, to).await?;
        visible.abridge_items(&mut checklist.items);
        most_money_first(&mut checklist.items);
        Ok(checklist)
    }

    pub async fn close_standing(&self, actor: &Actor, from: NaiveDate, to: NaiveDate) -> Result<CloseStanding> {
        let scope = actor.require(Permission::Read)?;
        Ok(sqlx::query_file_as!(CloseStanding, "sql/close/standing.sql", scope.names(), from, to)
            .fetch_one(&self.pool)
            .await?)
    }

    /// In the order in which to lock them.
    pub(super) async fn feeds_to_close(&self, scope: &Scope, named: &[String]) -> Result<Vec<Versioned>> {
        for name in named {
            self.feed_in(scope, name).await?;
        }
        let feeds = feeds::within(&mut *self.pool.acquire().await?, &scope::narrowed(scope, named)?).await?;
        Ok(feeds.into_iter().sorted_by_key(|feed| feed.id).collect())
    }
}

pub(super) async fn of(
    db: &mut PgConnection,
    feeds: &[Versioned],
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Checklist> {
    if checked_date("first day", from)? > checked_date("last day", to)? {
        return Err(invalid!("A period's last day cannot be before its first."));
    }
    let periods = unclosed(db, feeds, from, to).await?;
    let scope = Scope::Only(periods.iter().map(|days| days.feed.clone()).dedup().collect());
    let mut items = items::find(&mut *db, &scope, Wanted { is_for_close: true, ..Wanted::between(from, to) }).await?;
    items.retain(|item| periods.iter().any(|days| days.is_hindered_by(item)));
    let seen = json!([periods, items.iter().map(|item| &item.id).sorted().collect_vec()]);
    let today = sqlx::query_scalar!(r#"SELECT loadgate.today() AS "today!""#).fetch_one(&mut *db).await?;
    Ok(Checklist {
        from,
        to,
        version: Digest::of(seen.to_string()).as_str()[..16].to_owned(),
        sums: totals::sums(db, periods.iter().map(|days| (&*days.feed, days.totals.clone())).collect()).await?,
        weakenings: weakenings::since(db, &scope, from).await?,
        // Somewhere it is tomorrow already.
        is_running: (to - today).num_days() > 1,
        items,
        periods,
    })
}

/// By feed, and then by date.
pub(super) async fn unclosed(
    db: &mut PgConnection,
    feeds: &[Versioned],
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Vec<FeedDays>> {
    let closed = sqlx::query!(
        "SELECT feed_id, first_day, last_day FROM loadgate.periods
         WHERE reopened_at IS NULL AND first_day <= $2 AND last_day >= $1 ORDER BY first_day",
        from,
        to
    );
    let closed = closed.map(|period| (period.feed_id, period.first_day..=period.last_day)).fetch_all(&mut *db).await?;
    let mut closed = closed.into_iter().into_group_map();
    let mut open = Vec::new();
    for own in feeds.iter().sorted_by_key(|own| &own.feed.name) {
        for (from, to) in blocker::unclosed(from..=to, &closed.remove(&own.id.0).unwrap_or_default())
            .into_iter()
            .map(|run| run.into_inner())
        {
            let totals = totals::of_feed(db, &own.feed.name, from, to).await?;
            open.push(FeedDays { feed: own.feed.name.clone(), from, to, totals });
        }
    }
    Ok(open)
}
