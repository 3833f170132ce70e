//! Reads the items, and the money that they leave open.

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::tie::{Item, OpenDay, TieState};
use loadgate_core::{Actor, Comment, Permission, Scope, limits};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use sqlx::types::Json;

use crate::paging::{Page, Paging};
use crate::scope::Visible;
use crate::{Result, Service, checked_date, checked_text, feeds};

const NEARBY_ROWS: i64 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TieFilter {
    /// The feed that pays out
    pub feed: Option<String>,
    pub tie: Option<String>,
    /// MATCHED, DIFFERS, DUE, MISSING, UNEXPECTED or EXPLAINED
    pub state: Option<TieState>,
    /// The first business date
    pub from: Option<NaiveDate>,
    /// The last, included
    pub to: Option<NaiveDate>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ListedTieItem)]
pub struct Listed {
    #[serde(flatten)]
    pub item: Item,
    pub explanation: Option<Comment>,
    /// In the list, for paging.
    pub position: i64,
}

impl Service {
    pub async fn ties(&self, actor: &Actor, filter: &TieFilter, paging: Paging) -> Result<Page<Listed>> {
        let visible = self.may_read_ties(actor, filter.feed.as_deref()).await?;
        if filter.state == Some(TieState::Unknown) {
            return Err(crate::invalid!("`state` is one of MATCHED, DIFFERS, DUE, MISSING, UNEXPECTED and EXPLAINED."));
        }
        self.refresh_ties().await?;
        let name = filter.tie.as_deref().map(|name| checked_text("tie", name, limits::SLOT_TEXT_BYTES)).transpose()?;
        let [from, to] = [filter.from, filter.to].map(|date| date.map(|date| checked_date("date", date)).transpose());
        let found = sqlx::query_file_scalar!(
            "sql/open/ties/list.sql",
            paging.after.unwrap_or_default(),
            filter.feed,
            name,
            filter.state.map(TieState::as_str),
            from?,
            to?,
            paging.fetch_limit()?,
            visible.feeds.names(),
            &visible.hidden_ties
        );
        paging.page(found.fetch_all(&self.pool).await?.into_iter().map(|found| found.0).collect(), |listed| {
            listed.position
        })
    }

    /// By state and then newest first, each missing payout with the unclaimed rows that come nearest to it.
    pub async fn latest_ties(
        &self,
        actor: &Actor,
        feed: Option<&str>,
        states: &[TieState],
        (offset, limit): (i64, i64),
    ) -> Result<Vec<(Listed, Vec<Item>)>> {
        let visible = self.may_read_ties(actor, feed).await?;
        let states = states.iter().map(ToString::to_string).collect_vec();
        let mut db = self.snapshot().await?;
        let found = sqlx::query_file_scalar!(
            "sql/open/ties/latest.sql",
            &states,
            feed,
            offset,
            limit,
            visible.feeds.names(),
            &visible.hidden_ties
        )
        .fetch_all(&mut *db)
        .await?;
        let missing = found
            .iter()
            .filter(|listed| listed.item.state == TieState::Missing)
            .map(|listed| listed.item.id.clone())
            .collect_vec();
        let nearby = sqlx::query_file!("sql/open/ties/nearby.sql", &missing, NEARBY_ROWS).fetch_all(&mut *db).await?;
        let mut nearby = nearby.into_iter().map(|near| (near.id, near.item.0.item)).into_group_map();
        Ok(found
            .into_iter()
            .map(|Json(listed)| {
                let near = nearby.remove(&listed.item.id).unwrap_or_default();
                (listed, near)
            })
            .collect())
    }

    /// With the payouts that are still due.
    pub async fn open_ties(&self, actor: &Actor, feed: Option<&str>) -> Result<Vec<OpenDay>> {
        let visible = self.may_read_ties(actor, feed).await?;
        let mut days = open_days(&self.pool).await?;
        days.retain(|day| visible.has_ties_of(&day.feed) && feed.is_none_or(|feed| day.feed == feed));
        Ok(days)
    }

    /// The names of the feeds that have ties.
    pub async fn tied_feeds(&self, actor: &Actor) -> Result<Vec<String>> {
        let visible = self.may_read_ties(actor, None).await?;
        let feeds = feeds::within(&mut *self.pool.acquire().await?, &Scope::All).await?;
        Ok(feeds
            .iter()
            .filter(|own| !own.feed.ties.is_empty() && visible.has_ties_of(&own.feed.name))
            .map(|own| own.feed.name.clone())
            .collect())
    }

    pub(super) async fn may_read_ties(&self, actor: &Actor, feed: Option<&str>) -> Result<Visible> {
        let scope = actor.require(Permission::Read)?;
        if let Some(feed) = feed {
            self.feed_in(&scope, feed).await?;
        }
        self.visible_in(&scope).await
    }
}

/// In date order.
async fn open_days(db: impl PgExecutor<'_>) -> Result<Vec<OpenDay>> {
    let days = sqlx::query_scalar!(
        r#"SELECT to_jsonb(day)
                  || jsonb_build_object('amount', amount::text, 'state', loadgate.tie_state(state, due_by))
                  AS "day!: Json<OpenDay>"
           FROM loadgate.tie_days day ORDER BY business_date"#
    );
    Ok(days.fetch_all(db).await?.into_iter().map(|day| day.0).collect())
}
