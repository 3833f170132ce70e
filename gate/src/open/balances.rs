//! Whether each load opens where the one before closed, and a person's word on a break.

use chrono::NaiveDate;
use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::{Act, Actor, Amount, LoadId, Permission, Scope, Subject, Totals, limits, vendor_key};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgExecutor;
use sqlx::types::Json;

use crate::paging::{Page, Paging};
use crate::{Error, Result, Service, checked_date, checked_reason, checked_text, conflict};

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

    /// On the later load, in each currency in which it breaks.
    pub async fn explain_break(&self, actor: &Actor, id: LoadId, comment: &str) -> Result<Vec<Balance>> {
        let operation = self.operation(actor, Permission::Decide)?;
        let load = self.load(actor, id).await?;
        operation
            .on_feed(&load.feed, async |change, _| {
                let comment = checked_reason("the balances differ", comment)?;
                let feed = Some(load.feed.clone());
                let vendor = load.vendor.clone();
                let date = load.business_date;
                let filter = BalanceFilter { feed, vendor, state: None, from: date, to: date };
                let mut differences = Totals::default();
                for link in find(change.db(), &filter, &[BalanceState::Break], (0, None))
                    .await?
                    .iter()
                    .filter(|link| link.load_id == id)
                {
                    differences.add(&link.currency, link.difference())?;
                }
                if differences.iter().len() == 0 {
                    return Err(conflict!(
                        "Load {id} has no open break. A break is explained on the later of its two loads."
                    ));
                }
                let explanation_id = sqlx::query_scalar!(
                    "INSERT INTO loadgate.break_explanations (load_id, slot_id, differences, user_id, comment)
             SELECT id, slot_id, $2, $3, $4 FROM loadgate.loads WHERE id = $1 RETURNING id",
                    id.0,
                    json!(differences),
                    actor.id.0,
                    comment
                );
                let explanation_id = explanation_id.fetch_one(change.db()).await?;
                change.note(
                    Subject { review_id: None, ..load.subject() },
                    Act::BreakExplained { explanation_id, differences, comment: comment.into() },
                );
                let mut explained = find(change.db(), &filter, &[], (0, None)).await?;
                explained.retain(|link| link.load_id == id);
                Ok(explained)
            })
            .await
    }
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
