//! What was received, by the trail, against where it stands, by the manifest, and against what reports show.

use std::collections::BTreeMap;

use sqlx::PgConnection;

use super::Period;
use crate::domain::codes::Status;
use crate::domain::money::Amount;
use crate::service::Result;
use crate::service::verify::shown_by_view;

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
    /// A file that is reopened gives loads again, without arriving again.
    pub read_again: Figure,
    pub by_status: BTreeMap<Status, Figure>,
    pub shown: Figure,
    pub unexplained: Figure,
    /// What reports show beyond what counts.
    pub misreported: Figure,
}

pub(super) struct Reconciliation {
    pub currencies: BTreeMap<String, Currency>,
    pub unreadable_files: i64,
    pub empty_files: i64,
}

impl Reconciliation {
    pub fn holds(&self) -> bool {
        self.currencies.values().all(|figures| [figures.unexplained, figures.misreported] == [Figure::default(); 2])
    }
}

const RECEIVED: &str = "received";
const READ_AGAIN: &str = "read again";

pub(super) async fn of(db: &mut PgConnection, period: &Period) -> Result<Reconciliation> {
    let statement = format!(
        "SELECT line, currency, count(*), sum(row_count)::bigint, coalesce(sum(amount), 0) FROM (
             SELECT line, key AS currency, value::bigint AS row_count, (totals ->> key)::numeric AS amount FROM (
                 SELECT status AS line, totals, currency_rows FROM loadgate.loads JOIN asked USING (id)
                 UNION ALL
                 SELECT CASE WHEN reopened.seq < decided.seq THEN '{READ_AGAIN}' ELSE '{RECEIVED}' END, after -> 'totals', after -> 'currency_rows'
                 FROM loadgate.audit_events decided
                 CROSS JOIN LATERAL (SELECT body::jsonb -> 'after' AS after) said
                 LEFT JOIN (SELECT arrival_id, min(seq) AS seq FROM loadgate.audit_events WHERE action = 'arrival_reopened' GROUP BY 1) reopened
                     USING (arrival_id)
                 WHERE action = 'load_decided' AND feed = (SELECT name FROM loadgate.feeds WHERE id = $1)
                   AND CASE after ->> 'status' WHEN 'QUARANTINED' THEN load_id IN (TABLE asked)
                                               ELSE (after ->> 'business_date')::date BETWEEN $2 AND $3 END
             ) loads, jsonb_each_text(currency_rows)
             UNION ALL
             SELECT 'shown', currency, row_count, amount FROM ({}) shown
         ) lines GROUP BY 1, 2",
        shown_by_view(&period.feed.feed, "load_id IN (TABLE asked)")
    );
    let mut currencies: BTreeMap<String, Currency> = BTreeMap::new();
    for (line, currency, loads, rows, amount) in
        period.fetch::<(String, String, i64, i64, Amount)>(db, &statement).await?
    {
        let (figures, figure) = (currencies.entry(currency).or_default(), Figure { loads, rows, amount });
        match (line.as_str(), line.parse()) {
            (_, Ok(status)) => drop(figures.by_status.insert(status, figure)),
            (RECEIVED, _) => figures.received = figure,
            (READ_AGAIN, _) => figures.read_again = figure,
            _ => figures.shown = figure,
        }
    }
    for figures in currencies.values_mut() {
        figures.unexplained = figures
            .by_status
            .values()
            .try_fold(figures.received.plus(figures.read_again)?, |rest, figure| rest.minus(*figure))?;
        figures.misreported =
            figures.shown.minus(figures.by_status.get(&Status::Accepted).copied().unwrap_or_default())?;
    }
    let rowless =
        "SELECT count(*) FILTER (WHERE status = 'QUARANTINED'), count(*) FILTER (WHERE status <> 'QUARANTINED')
                   FROM loadgate.loads JOIN asked USING (id) WHERE row_count = 0";
    let (unreadable_files, empty_files) = period.fetch(db, rowless).await?.pop().unwrap_or_default();
    Ok(Reconciliation { currencies, unreadable_files, empty_files })
}
