//! What reports see, against the manifest.

use loadgate_core::audit::verification::{Extent, Finding};
use loadgate_core::{ColumnRole, Feed, LoadId, NO_CURRENCY, Status};
use sqlx::{AssertSqlSafe, PgConnection};

use super::stage::{Progress, guarded};
use crate::db::feed_table::{role_cell, table, view};
use crate::{Error, Result, feeds};

/// A query for the `row_count` and `amount` of each `load_id` and `currency` in the feed's reporting view.
pub fn shown_by_view(feed: &Feed, condition: &str) -> String {
    format!(
        "SELECT load_id, coalesce({}, '{NO_CURRENCY}') AS currency, count(*) AS row_count, sum({}) AS amount
         FROM {} line WHERE {condition} GROUP BY 1, 2",
        role_cell(feed, ColumnRole::Currency),
        role_cell(feed, ColumnRole::Amount),
        view(feed)
    )
}

pub(super) async fn check(db: &mut PgConnection, scope: &Extent, progress: Progress<'_>) -> Result<Vec<Finding>> {
    let names = sqlx::query_scalar!(
        "SELECT name FROM loadgate.feeds
      WHERE $1::text IS NULL OR name = $1",
        scope.feed
    );
    let names = names.fetch_all(&mut *db).await?;
    let mut findings = Vec::new();
    for (name, done) in names.iter().zip(0..) {
        progress("the views", done, names.len() as u64);
        findings.extend(
            guarded(db, &format!("The view reporting.{name}"), async |db| compare(db, name, scope).await).await?,
        );
    }
    Ok(findings)
}

async fn compare(db: &mut PgConnection, name: &str, scope: &Extent) -> Result<Vec<Finding>> {
    let feed = match feeds::by_name(&mut *db, name, None).await {
        Err(error @ (Error::NotFound(_) | Error::Internal(_))) => {
            return Ok(vec![Finding::general(format!("Feed {name} cannot be read. {error}"))]);
        }
        other => other?,
    };
    let is_asked = match scope.from.or(scope.to) {
        None => "true",
        Some(_) => {
            "load_id IN (SELECT id FROM loadgate.loads
                         WHERE business_date BETWEEN coalesce($2, '-infinity') AND coalesce($3, 'infinity'))"
        }
    };
    let statement = format!(
        "WITH load AS (SELECT id AS load_id, status, totals, currency_rows FROM loadgate.loads WHERE feed_id = $1),
         counted AS (
             SELECT load_id, key AS currency, (currency_rows ->> key)::bigint AS row_count, value::numeric AS amount
             FROM load, jsonb_each_text(totals) WHERE status = '{counted}' AND {is_asked}
         )
         SELECT load_id, 'reporting.' || $4 || ' shows other rows or money for it than the manifest counts.'
         FROM ({shown}) shown FULL JOIN counted USING (load_id, currency)
         WHERE (shown.row_count, shown.amount) IS DISTINCT FROM (counted.row_count, counted.amount)
         UNION
         SELECT load_id, 'rows are stored under its id, where there should be none.'
         FROM (SELECT DISTINCT load_id FROM {table} WHERE {is_asked}) stored
         WHERE NOT EXISTS (SELECT FROM load WHERE load_id = stored.load_id AND status = ANY ($5))",
        counted = Status::Accepted,
        shown = shown_by_view(&feed.feed, is_asked),
        table = table(&feed.feed)
    );
    // Not through the functions that name statuses: they could be tampered with too.
    let storing: Vec<&str> =
        Status::ALL.iter().filter(|status| status.stores_rows()).map(|status| status.as_str()).collect();
    let query = sqlx::query_as(AssertSqlSafe(statement)).bind(feed.id.0).bind(scope.from).bind(scope.to).bind(name);
    let off: Vec<(Option<i64>, String)> = query.bind(storing).fetch_all(db).await?;
    let finding = |(load, complaint): (Option<i64>, String)| match load {
        Some(load) => Finding::of_load(LoadId(load), complaint),
        None => Finding::general(format!("The view reporting.{name} shows rows of no load.")),
    };
    Ok(off.into_iter().map(finding).collect())
}
