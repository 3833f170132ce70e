//! Answers to days, and not to items: a holiday, a season of sales, or a vendor's retirement.

use chrono::{Days, NaiveDate};
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Actor, Amount, Permission, Totals, limits, quoted};
use sqlx::types::Json;

use super::{Draft, give};
use crate::{Result, Service, checked_date, checked_vendor_key, conflict, invalid};

impl Service {
    /// No vendor stands for all. With no last day, the vendor is retired.
    pub async fn answer_ahead(
        &self,
        actor: &Actor,
        feed: &str,
        (kind, vendor): (OpenKind, Option<&str>),
        (from, to): (NaiveDate, Option<NaiveDate>),
        comment: &str,
    ) -> Result<Answer> {
        let operation = self.operation(actor, Permission::Decide)?;
        let kind = kind.answered_as().filter(|kind| matches!(kind, OpenKind::Absent | OpenKind::Volume));
        let kind = kind.ok_or_else(|| invalid!("Only ABSENT and VOLUME can be answered ahead."))?;
        let latest = self.now().await?.date_naive() + Days::new(limits::ANSWER_DAYS);
        match checked_date("last day", to.unwrap_or(from))? {
            last if last < checked_date("first day", from)? => {
                return Err(invalid!("The last day is before the first. Swap them."));
            }
            last if last > latest => {
                return Err(invalid!("An answer reaches a year ahead at most, which is {latest}."));
            }
            _ => {}
        }
        let key = vendor.map(checked_vendor_key).transpose()?;
        operation
            .on_feed(feed, async |change, feed| {
                let known =
                    sqlx::query_file!("sql/open/answers/usual_days.sql", feed.id.0, key).fetch_all(change.db()).await?;
                let vendor = match (vendor, known.first()) {
                    (None, _) => None,
                    (Some(name), None) => {
                        let feed = &feed.feed.name;
                        return Err(invalid!(
                            "The feed {feed} expects no vendor {}. The calendar lists those that it does.",
                            quoted(name)
                        ));
                    }
                    (Some(_), Some(own)) => Some(own.vendor.clone()),
                };
                if let Some(own) = known.first().filter(|_| to.is_none())
                    && let Some(last) = own.last_counted.filter(|last| *last >= from)
                {
                    let vendor = &own.vendor;
                    return Err(conflict!(
                        "A file of {vendor} counts for {last}. Retire it from a later day, or excuse these days."
                    ));
                }
                let usual = known.into_iter().map(|own| own.usual.map(|usual| usual.0)).collect::<Option<Vec<_>>>();
                let money = usual
                    .filter(|all| !all.is_empty())
                    .zip(to)
                    .and_then(|(all, to)| times(&all, (to - from).num_days() + 1));
                let answer =
                    give(change, actor, feed, Draft { money, ..Draft::ahead(kind, vendor, from, to) }, comment).await?;
                change.discard_if_empty();
                Ok(answer)
            })
            .await
    }
}

/// `None` if it is too long to hold.
fn times(usual: &[Totals], days: i64) -> Option<Totals> {
    let mut money = Totals::default();
    for (currency, amount) in usual.iter().flat_map(Totals::iter) {
        let (digits, scale) = amount.digits_and_scale();
        money.add(currency, Amount::new(digits.checked_mul(days.into())?, scale).ok()?).ok()?;
    }
    Some(money)
}
