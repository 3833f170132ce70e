//! Whether each load opens where the one before closed.

use chrono::NaiveDate;
use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::{Actor, Amount, Load, LoadId, Permission, Scope, limits, vendor_key};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use sqlx::types::Json;

use crate::paging::{Page, Paging};
use crate::{Error, Result, Service, checked_date, checked_text};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BalanceFilter {
    pub feed: Option<String>,
    pub vendor: Option<String>,
    /// FIRST, FOLLOWS, BREAK or EXPLAINED
    pub state: Option<BalanceState>,
    /// The first business date
    pub from: Option<NaiveDate>,
    /// The last, included
    pub to: Option<NaiveDate>,
}

/// One vendor in one currency.
pub struct Account {
    pub feed: String,
    pub vendor: String,
    pub currency: String,
    pub date: NaiveDate,
    pub closing: Amount,
    /// From here to `date`, the balances leave no room for a missing entry.
    pub proven_from: NaiveDate,
    pub open_breaks: i64,
}

impl Service {
    /// By feed, vendor, currency and date.
    pub async fn balances(&self, actor: &Actor, filter: &BalanceFilter, paging: Paging) -> Result<Page<Balance>> {
        let scope = actor.require(Permission::Read)?;
        if let Some(feed) = &filter.feed {
            self.feed_in(&scope, feed).await?;
        }
        let offset = paging.after.unwrap_or_default().max(0);
        let limit = paging.fetch_limit()?;
        let found = find_in(&self.pool, &scope, filter, filter.state.as_slice(), (offset, Some(limit))).await?;
        paging.page(found, |_| offset.saturating_add(limit - 1))
    }

    pub async fn balances_of_load(&self, actor: &Actor, id: LoadId) -> Result<Vec<Balance>> {
        let Load { feed, vendor, business_date, .. } = self.load(actor, id).await?;
        let filter = BalanceFilter { feed: Some(feed), vendor, state: None, from: business_date, to: business_date };
        let mut own = find(&self.pool, &filter, &[], (0, None)).await?;
        own.retain(|link| link.load_id == id);
        Ok(own)
    }

    /// Those that a pack of these days would list.
    pub async fn balances_between(
        &self,
        actor: &Actor,
        feed: &str,
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Vec<Balance>> {
        self.feed_in(&actor.require(Permission::Read)?, feed).await?;
        between(&self.pool, feed, from, to).await
    }

    /// With every break, open or explained.
    pub async fn accounts_with_balances(
        &self,
        actor: &Actor,
        feed: Option<&str>,
    ) -> Result<(Vec<Account>, Vec<Balance>)> {
        let scope = actor.require(Permission::Read)?;
        if let Some(feed) = feed {
            self.feed_in(&scope, feed).await?;
        }
        self.keep_days().await?;
        let filter = BalanceFilter { feed: feed.map(str::to_owned), ..BalanceFilter::default() };
        let accounts = async {
            Ok(sqlx::query_file!("sql/open/balances/accounts.sql", feed, scope.names()).fetch_all(&self.pool).await?)
        };
        let breaks = find_in(&self.pool, &scope, &filter, &[BalanceState::Break, BalanceState::Explained], (0, None));
        let (accounts, breaks) = tokio::try_join!(accounts, breaks)?;
        let accounts = accounts.into_iter().map(|found| {
            Ok(Account {
                closing: found.closing.try_into().map_err(Error::internal)?,
                feed: found.feed,
                vendor: found.vendor,
                currency: found.currency,
                date: found.date,
                proven_from: found.proven_from,
                open_breaks: found.open_breaks,
            })
        });
        Ok((accounts.collect::<Result<_>>()?, breaks))
    }
}

pub(crate) async fn between(
    db: impl PgExecutor<'_>,
    feed: &str,
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Vec<Balance>> {
    let filter =
        BalanceFilter { feed: Some(feed.to_owned()), from: Some(from), to: Some(to), ..BalanceFilter::default() };
    find(db, &filter, &[], (0, None)).await
}

/// No state means any.
pub(crate) async fn find(
    db: impl PgExecutor<'_>,
    filter: &BalanceFilter,
    states: &[BalanceState],
    page: (i64, Option<i64>),
) -> Result<Vec<Balance>> {
    find_in(db, &Scope::All, filter, states, page).await
}

async fn find_in(
    db: impl PgExecutor<'_>,
    feeds: &Scope,
    filter: &BalanceFilter,
    states: &[BalanceState],
    (offset, limit): (i64, Option<i64>),
) -> Result<Vec<Balance>> {
    let vendor =
        filter.vendor.as_deref().map(|vendor| checked_text("vendor", vendor, limits::SLOT_TEXT_BYTES)).transpose()?;
    let [from, to] = [filter.from, filter.to].map(|date| date.map(|date| checked_date("date", date)).transpose());
    let states: Vec<String> = states.iter().map(ToString::to_string).collect();
    let found = sqlx::query_file_scalar!(
        "sql/open/balances/find.sql",
        filter.feed,
        vendor.map(vendor_key),
        &states,
        from?,
        to?,
        offset,
        limit,
        feeds.names()
    );
    Ok(found.fetch_all(db).await?.into_iter().map(|balance| balance.0).collect())
}
