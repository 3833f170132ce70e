//! Standing fees: what they have come to, and the rules that seem to be lacking.

use chrono::NaiveDate;
use loadgate_core::assure::tie::{Fee, FeeOffer, TieState};
use loadgate_core::{Actor, Amount, Permission, limits, quoted};

use crate::feeds::{self, Applied, Expecting};
use crate::{Result, Service, not_found};

/// Those of one feed, by the month in which the other feed has the row.
pub struct MonthsFees {
    pub month: NaiveDate,
    pub feed: String,
    pub currency: String,
    pub payouts: i64,
    pub amount: Amount,
}

impl Service {
    /// Of the last year that has any, the latest first.
    pub async fn standing_fees(&self, actor: &Actor, feed: Option<&str>) -> Result<Vec<MonthsFees>> {
        let visible = self.may_read_ties(actor, feed).await?;
        let months = sqlx::query_file!("sql/open/ties/fees.sql", feed).map(|found| MonthsFees {
            month: found.month,
            feed: found.feed,
            currency: found.currency,
            payouts: found.payouts,
            amount: found.amount.into(),
        });
        let mut months = months.fetch_all(&self.pool).await?;
        months.retain(|month| visible.has_ties_of(&month.feed));
        Ok(months)
    }

    /// Going by the latest payouts that differ.
    pub async fn fee_offers(&self, actor: &Actor, feed: Option<&str>) -> Result<Vec<FeeOffer>> {
        let differing = self.latest_ties(actor, feed, &[TieState::Differs], (0, limits::PAGE_ITEMS)).await?;
        Ok(FeeOffer::among(differing.iter().map(|(listed, _)| &listed.item)))
    }

    /// As a new version of the feed.
    pub async fn add_fee(&self, actor: &Actor, feed: &str, tie: &str, fee: &Fee) -> Result<Applied> {
        let own = self.feed_in(&actor.require(Permission::ManageFeeds)?, feed).await?;
        let toml = feeds::versions(&self.pool, feed).await?.swap_remove(own.version as usize - 1).toml;
        let toml = fee.added_to(&toml, tie).ok_or_else(|| not_found!("{feed} has no tie {}.", quoted(tie)))?;
        self.apply_feed(actor, Expecting::Version(feed, own.version), &toml).await
    }
}
