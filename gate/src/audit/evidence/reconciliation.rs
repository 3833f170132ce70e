//! What was received, by the trail, against where it stands, by the manifest, and against what reports show.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Amount, DeliveryState, Status};
use rust_decimal::Decimal;
use sqlx::PgConnection;

use super::period::Period;
use super::tables::DELIVERIES;
use crate::Result;
use crate::audit::verify::shown_by_view;
use crate::db::feed_table;
use crate::db::types::Sql;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Figure {
    pub loads: i64,
    pub rows: i64,
    pub amount: Amount,
}

impl Figure {
    pub fn plus(self, other: Self) -> Result<Self> {
        Ok(Self {
            loads: self.loads + other.loads,
            rows: self.rows + other.rows,
            amount: self.amount.plus(other.amount)?,
        })
    }

    pub fn minus(self, other: Self) -> Result<Self> {
        self.plus(Self { loads: -other.loads, rows: -other.rows, amount: other.amount.negated() })
    }
}

#[derive(Default)]
pub(super) struct Currency {
    pub received: Figure,
    /// A file that is reopened, or judged again, gives loads again, without arriving again.
    pub read_again: Figure,
    /// Rows that went on counting in a new load when their own ceased to.
    pub carried: Figure,
    pub by_status: BTreeMap<Status, Figure>,
    /// These never counted, and nobody rejected them. They are under no status.
    pub overtaken: Figure,
    pub shown: Figure,
    /// Where a batch spans dates: the counted rows whose own date is in the period.
    pub dated: Option<Figure>,
    /// Those of them that are `shown` too.
    dated_and_shown: Figure,
    /// From `shown` to `dated`: less these loads' rows of other days, and plus other loads' rows of these.
    pub bridge: [Figure; 2],
    pub unexplained: Figure,
    /// What reports show beyond what counts.
    pub misreported: Figure,
}

pub(super) struct Reconciliation {
    pub currencies: BTreeMap<String, Currency>,
    pub unreadable_files: i64,
    pub empty_files: i64,
    pub missing_deliveries: i64,
    pub days_in_doubt: Vec<NaiveDate>,
}

impl Reconciliation {
    pub fn holds(&self) -> bool {
        self.currencies.values().all(|figures| [figures.unexplained, figures.misreported] == [Figure::default(); 2])
    }
}

const RECEIVED: &str = "received";
const CARRIED: &str = "carried";
const OVERTAKEN: &str = "overtaken";
const DATED: &str = "dated";
const DATED_AND_SHOWN: &str = "dated and shown";
const READ_AGAIN: &str = "read again";

pub(super) async fn of(db: &mut PgConnection, period: &Period) -> Result<Reconciliation> {
    let feed = &period.feed.feed;
    let own_date = feed.has_loads_of_several_days().then(|| feed_table::own_date(feed));
    let is_dated = own_date.as_ref().map_or("false".to_owned(), |date| format!("{date} BETWEEN $2 AND $3"));
    let statement = format!(
        "SELECT line, currency, count(*), sum(row_count)::bigint, coalesce(sum(amount), 0) FROM (
             SELECT line, key AS currency, value::bigint AS row_count, (totals ->> key)::numeric AS amount
               FROM (SELECT CASE WHEN loadgate.is_overtaken(status, review_id, superseded_by) THEN '{OVERTAKEN}'
                              ELSE status END AS line,
                         totals, currency_rows FROM loadgate.loads JOIN filed USING (id)
                 UNION ALL
                 SELECT CASE WHEN after ? 'carried_from' THEN '{CARRIED}'
                             WHEN reopened.seq < decided.seq OR after ? 'in_place_of' THEN '{READ_AGAIN}' ELSE \
         '{RECEIVED}' END,
                        after -> 'totals', after -> 'currency_rows'
                 FROM loadgate.audit_events decided
                 CROSS JOIN LATERAL (SELECT body::jsonb -> 'after' AS after) said
                 LEFT JOIN (SELECT arrival_id, min(seq) AS seq FROM loadgate.audit_events
                            WHERE action = 'arrival_reopened' GROUP BY 1) reopened
                     USING (arrival_id)
                 WHERE action = 'load_decided' AND feed = (SELECT name FROM loadgate.feeds WHERE id = $1)
                   AND coalesce(after #>> '{{filed_under,business_date}}', after ->> 'business_date')::date
                       BETWEEN $2 AND $3
             ) loads, jsonb_each_text(currency_rows)
             UNION ALL
             SELECT 'shown', currency, row_count, amount FROM ({}) shown
             UNION ALL
             SELECT '{DATED}', currency, row_count, amount FROM ({}) dated
             UNION ALL
             SELECT '{DATED_AND_SHOWN}', currency, row_count, amount FROM ({}) shared
         ) lines GROUP BY 1, 2",
        shown_by_view(feed, "load_id IN (TABLE filed)"),
        shown_by_view(feed, &is_dated),
        shown_by_view(feed, &format!("load_id IN (TABLE filed) AND {is_dated}"))
    );
    let mut currencies: BTreeMap<String, Currency> = BTreeMap::new();
    for (line, currency, loads, rows, amount) in
        period.fetch::<(String, String, i64, i64, Decimal)>(db, &statement).await?
    {
        let figures = currencies.entry(currency).or_default();
        let figure = Figure { loads, rows, amount: amount.into() };
        match (line.as_str(), line.parse()) {
            (_, Ok(status)) => drop(figures.by_status.insert(status, figure)),
            (RECEIVED, _) => figures.received = figure,
            (READ_AGAIN, _) => figures.read_again = figure,
            (OVERTAKEN, _) => figures.overtaken = figure,
            (CARRIED, _) => figures.carried = figure,
            (DATED, _) => figures.dated = Some(figure),
            (DATED_AND_SHOWN, _) => figures.dated_and_shown = figure,
            _ => figures.shown = figure,
        }
    }
    for figures in currencies.values_mut() {
        figures.dated = own_date.as_ref().map(|_| figures.dated.unwrap_or_default());
        let both = figures.dated_and_shown;
        figures.bridge = [figures.shown.minus(both)?, figures.dated.unwrap_or_default().minus(both)?];
        figures.unexplained = figures.by_status.values().try_fold(
            figures.received.plus(figures.read_again)?.plus(figures.carried)?.minus(figures.overtaken)?,
            |rest, figure| rest.minus(*figure),
        )?;
        figures.misreported =
            figures.shown.minus(figures.by_status.get(&Status::Accepted).copied().unwrap_or_default())?;
    }
    let rowless = "SELECT count(*) FILTER (WHERE loadgate.is_quarantined(status)),
                count(*) FILTER (WHERE NOT loadgate.is_quarantined(status))
                   FROM loadgate.loads JOIN asked USING (id) WHERE row_count = 0";
    let (unreadable_files, empty_files) = period.fetch(db, rowless).await?.pop().unwrap_or_default();
    let days = period
        .fetch::<(String, Sql<DeliveryState>, NaiveDate, bool)>(
            db,
            &format!("SELECT doubts, state, business_date, is_reliable FROM ({DELIVERIES}) days"),
        )
        .await?;
    let is_owed = |doubts: &str, state: DeliveryState| {
        state == DeliveryState::AwaitingReview
            || state == DeliveryState::Quarantined
            || doubts.contains(OpenKind::Absent.as_str())
    };
    let missing_deliveries = days.iter().filter(|(doubts, state, ..)| is_owed(doubts, state.0)).count() as i64;
    let days_in_doubt =
        days.iter().filter(|(.., is_reliable)| !is_reliable).map(|(_, _, date, _)| *date).dedup().collect();
    Ok(Reconciliation { currencies, missing_deliveries, days_in_doubt, unreadable_files, empty_files })
}
