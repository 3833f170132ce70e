//! Whether each load opens where the one before closed, and a person's word on a break.

use chrono::NaiveDate;
pub use loadgate_core::assure::balance::{Balance, BalanceState};
use loadgate_core::{Act, Actor, Amount, LoadId, Permission, Subject, Totals, limits, vendor_key};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::paging::{Page, Paging};
use super::{Error, Result, Service, checked_date, checked_reason, checked_text, conflict};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
pub struct BalanceFilter {
    #[arg(long)]
    pub feed: Option<String>,
    #[arg(long)]
    pub vendor: Option<String>,
    /// FIRST, FOLLOWS, BREAK or EXPLAINED
    #[arg(long)]
    pub state: Option<BalanceState>,
    /// The first business date
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub from: Option<NaiveDate>,
    /// The last, included
    #[arg(long, value_name = "YYYY-MM-DD")]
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
        actor.require(Permission::Read)?;
        if let Some(feed) = &filter.feed {
            self.feed_for(actor, feed).await?;
        }
        let (offset, limit) = (paging.after.unwrap_or_default().max(0), paging.fetch_limit()?);
        let found = find_in(&self.pool, &actor.feeds, filter, filter.state.as_slice(), (offset, Some(limit))).await?;
        paging.page(found, |_| offset.saturating_add(limit - 1))
    }

    /// With every break, open or explained.
    pub async fn accounts_with_balances(
        &self,
        actor: &Actor,
        feed: Option<&str>,
    ) -> Result<(Vec<Account>, Vec<Balance>)> {
        actor.require(Permission::Read)?;
        if let Some(feed) = feed {
            self.feed_for(actor, feed).await?;
        }
        let filter = BalanceFilter { feed: feed.map(str::to_owned), ..BalanceFilter::default() };
        let accounts = async {
            Ok(sqlx::query_file!("sql/balances/accounts.sql", feed, &actor.feeds).fetch_all(&self.pool).await?)
        };
        let breaks =
            find_in(&self.pool, &actor.feeds, &filter, &[BalanceState::Break, BalanceState::Explained], (0, None));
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
        actor.require(Permission::Decide)?;
        let load = self.load(actor, id).await?;
        let (mut change, _) = self.lock_feed_named(actor, &load.feed).await?;
        let comment = checked_reason("the balances differ", comment)?;
        let (feed, vendor, date) = (Some(load.feed.clone()), load.vendor.clone(), load.business_date);
        let (filter, mut differences) =
            (BalanceFilter { feed, vendor, state: None, from: date, to: date }, Totals::default());
        for link in find(change.db(), &filter, &[BalanceState::Break], (0, None))
            .await?
            .iter()
            .filter(|link| link.load_id == id)
        {
            differences.add(&link.currency, link.difference())?;
        }
        if differences.iter().len() == 0 {
            return Err(conflict!("Load {id} has no open break. A break is explained on the later of its two loads."));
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
        change.commit().await?;
        explained.retain(|link| link.load_id == id);
        Ok(explained)
    }
}

/// No state means any.
pub(super) async fn find(
    db: impl PgExecutor<'_>,
    filter: &BalanceFilter,
    states: &[BalanceState],
    page: (i64, Option<i64>),
) -> Result<Vec<Balance>> {
    find_in(db, &[], filter, states, page).await
}

async fn find_in(
    db: impl PgExecutor<'_>,
    feeds: &[String],
    filter: &BalanceFilter,
    states: &[BalanceState],
    (offset, limit): (i64, Option<i64>),
) -> Result<Vec<Balance>> {
    let vendor =
        filter.vendor.as_deref().map(|vendor| checked_text("vendor", vendor, limits::SLOT_TEXT_BYTES)).transpose()?;
    let [from, to] = [filter.from, filter.to].map(|date| date.map(|date| checked_date("date", date)).transpose());
    let states: Vec<String> = states.iter().map(ToString::to_string).collect();
    let found = sqlx::query_file_scalar!(
        "sql/balances/find.sql",
        filter.feed,
        vendor.map(vendor_key),
        &states,
        from?,
        to?,
        offset,
        limit,
        feeds
    );
    Ok(found.fetch_all(db).await?.into_iter().map(|balance| balance.0).collect())
}
