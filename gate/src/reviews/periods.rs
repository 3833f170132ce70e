//! What an approval would do to closed periods, and to months.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use loadgate_core::Totals;
use loadgate_core::feed::tie::PayoutUnit;
use loadgate_core::review::choice::PeriodChange;
use loadgate_core::review::diff::Money;
use loadgate_core::review::effect::Effect;
use sqlx::PgConnection;

use crate::Result;
use crate::close::periods;
use crate::db::shared_rows;
use crate::feeds::Versioned;
use crate::figures::totals;

/// The closed periods that it touches; and the months that it changes, if they are several.
pub(super) async fn changes(
    db: &mut PgConnection,
    feed: &Versioned,
    effect: Effect<'_>,
) -> Result<[Vec<PeriodChange>; 2]> {
    let touched =
        periods::touched(db, feed, effect.loads()).await?.into_iter().map(|(_, period)| period).unique().collect_vec();
    let ids = effect.loads().map(|load| load.id.0).collect_vec();
    let spans_months = sqlx::query_scalar!(
        r#"SELECT date_trunc('month', min(first_row_date)::timestamp)
                  < date_trunc('month', max(loadgate.last_day_of(business_date, row_dates))::timestamp) IS TRUE AS "spans!"
           FROM loadgate.loads WHERE id = ANY ($1)"#,
        &ids
    );
    if touched.is_empty() && !spans_months.fetch_one(&mut *db).await? {
        return Ok(Default::default());
    }
    let by_day = net_by_day(db, feed, effect).await?;
    let net_within = |from: NaiveDate, to: NaiveDate| Totals::sum(by_day.range(from..=to).map(|(_, net)| net));
    let change = |from, to, before: Totals, net: Totals| {
        let after = Totals::sum([&before, &net])?;
        Result::<_>::Ok(PeriodChange { from, to, money: Money::new(before, after)? })
    };
    let mut closed = Vec::new();
    for id in touched {
        let period = periods::one(db, id).await?;
        let net = match period.by_row_date {
            true => net_within(period.from, period.to)?,
            false => {
                effect
                    .money_of(|load| load.business_date.is_some_and(|date| (period.from..=period.to).contains(&date)))?
                    .net
            }
        };
        closed.push(change(period.from, period.to, period.totals_now, net)?);
    }
    closed.sort_by_key(|change| change.from);
    let mut months = Vec::new();
    for from in by_day.keys().filter_map(|day| day.with_day(1)).dedup().collect_vec() {
        let to = PayoutUnit::Month.last_day(from);
        let net = net_within(from, to)?;
        if net.iter().any(|(_, amount)| amount != Default::default()) {
            months.push(change(from, to, totals::of_feed(db, &feed.feed.name, from, to).await?, net)?);
        }
    }
    Ok([closed, if months.len() > 1 { months } else { Vec::new() }])
}

async fn net_by_day(
    db: &mut PgConnection,
    feed: &Versioned,
    effect: Effect<'_>,
) -> Result<BTreeMap<NaiveDate, Totals>> {
    let mut net = BTreeMap::<NaiveDate, Totals>::new();
    if !feed.feed.has_loads_of_several_days() {
        for day in effect.loads().filter_map(|load| load.business_date).unique().collect_vec() {
            net.insert(day, effect.money_of(|load| load.business_date == Some(day))?.net);
        }
        return Ok(net);
    }
    for load in effect.loads().collect_vec() {
        let dropped = effect.rest_of(load).map(|rest| &rest.dropped[..]);
        let enters = effect.entering.iter().any(|new| new.id == load.id);
        let sides = [enters.then_some((None, false)), (!enters || dropped.is_some()).then_some((dropped, true))];
        for (only, leaves) in sides.into_iter().flatten().collect_vec() {
            for entry in shared_rows::entries(db, &feed.feed, &[load.id], only).await? {
                let amount = if leaves { entry.amount.negated() } else { entry.amount };
                (0..entry.times).try_for_each(|_| net.entry(entry.day).or_default().add(&entry.currency, amount))?;
            }
        }
    }
    Ok(net)
}
