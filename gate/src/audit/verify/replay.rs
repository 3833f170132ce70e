//! The tables against a replay of the trail.

use loadgate_core::audit::verification::{Extent, Finding};
use loadgate_core::{LoadId, quoted};
use serde_json::Value as Json;
use sqlx::{AssertSqlSafe, PgConnection};

use super::ledgers::{LEDGERS, LOAD, Ledger};
use super::stage::{Progress, guarded};
use crate::Result;

pub(super) async fn check(db: &mut PgConnection, scope: &Extent, progress: Progress<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (ledger, done) in LEDGERS.iter().zip(0..) {
        progress("the replay", done, LEDGERS.len() as u64);
        let what = format!("The {}s", ledger.noun.to_lowercase());
        findings.extend(guarded(db, &what, async |db| compare(db, ledger, scope).await).await?);
    }
    Ok(findings)
}

/// Only what the trail tells is compared, so that a table may gain columns.
async fn compare(db: &mut PgConnection, Ledger { noun, told, held }: &Ledger, scope: &Extent) -> Result<Vec<Finding>> {
    let statement = format!(
        "WITH event AS NOT MATERIALIZED (SELECT *, body::jsonb -> 'after' AS after FROM loadgate.audit_events)
         SELECT id, told.state, held.state FROM ({told}) told FULL JOIN ({held}) held USING (id)
         WHERE told.state IS NULL OR held.state IS NULL
            OR EXISTS (SELECT FROM jsonb_each(told.state) WHERE value IS DISTINCT FROM held.state -> key)
         ORDER BY id"
    );
    let differing: Vec<(Option<String>, Option<Json>, Option<Json>)> =
        sqlx::query_as(AssertSqlSafe(statement)).fetch_all(db).await?;
    let findings = differing.into_iter().filter_map(|(id, told, held)| {
        let id = id.unwrap_or_default();
        let complaint = complaint(told.as_ref(), held.as_ref());
        match id.parse().ok().filter(|_| *noun == LOAD.noun) {
            // By either account of its date, or changing that would hide it.
            Some(load) => (scope.is_whole() || told.iter().chain(&held).any(|state| is_within(scope, state)))
                .then(|| Finding::of_load(LoadId(load), complaint)),
            None => Some(Finding::general(format!("{noun} {id}: {complaint}"))),
        }
    });
    Ok(findings.collect())
}

fn is_within(scope: &Extent, load: &Json) -> bool {
    let date =
        load["business_date"].as_str().or(load["received_at"].as_str()).and_then(|text| text.get(..10)?.parse().ok());
    date.zip(load["feed"].as_str()).is_none_or(|(date, feed)| scope.holds(feed, date))
}

fn complaint(told: Option<&Json>, held: Option<&Json>) -> String {
    let (Some(Json::Object(told)), Some(held)) = (told, held) else {
        return if told.is_some() {
            "the trail has it, but the database does not."
        } else {
            "the trail knows nothing of it."
        }
        .to_owned();
    };
    let shown = |value: &Json| value.as_str().map_or_else(|| value.to_string(), quoted);
    let differing = told.iter().filter(|(field, value)| held[field.as_str()] != **value);
    let each = differing.map(|(field, value)| {
        format!("its {field} is {}, but by the trail {}", shown(&held[field.as_str()]), shown(value))
    });
    each.collect::<Vec<_>>().join("; ") + "."
}
