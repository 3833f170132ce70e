//! Reading and exporting the audit trail.

use bytes::Bytes;
use chrono::{DateTime, NaiveDate, NaiveTime, SecondsFormat, Utc};
use futures_util::Stream;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::paging::{Page, Paging};
use super::spreadsheet::{csv_lines, inert};
use super::{Error, Result, Service, checked_text};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Body, Link, Subject};
use crate::domain::codes::code;
use crate::domain::wording::quoted;
use crate::limits;

const EXPORT_BATCH: i64 = 1_000;
const CSV_HEADER: [&str; 13] = [
    "seq",
    "at",
    "actor",
    "action",
    "feed",
    "vendor",
    "arrival_id",
    "load_id",
    "review_id",
    "before",
    "after",
    "prev",
    "hash",
];

code!(ExportFormat, "snake_case" { Csv, Jsonl });

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrailFilter {
    /// A UTC date or an RFC 3339 time, included.
    pub from: Option<String>,
    /// Likewise, excluded.
    pub to: Option<String>,
    pub feed: Option<String>,
}

type Bounds = (Option<DateTime<Utc>>, Option<DateTime<Utc>>);

impl TrailFilter {
    fn bounds(&self) -> Result<Bounds> {
        checked_text("feed name", self.feed.as_deref().unwrap_or_default(), limits::FILENAME_BYTES)?;
        let moment = |text: &String| {
            let midnight = text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN).and_utc());
            midnight.or_else(|_| text.parse()).or_else(|_| format!("{text}Z").parse()).map_err(|_| {
                Error::Invalid(format!("{} is not a time. Write 2026-05-30 or 2026-05-30T07:18:00Z.", quoted(text)))
            })
        };
        Ok((self.from.as_ref().map(moment).transpose()?, self.to.as_ref().map(moment).transpose()?))
    }
}

impl Service {
    /// Newest first.
    pub async fn audit_trail(&self, actor: &Actor, filter: &TrailFilter, paging: Paging) -> Result<Page<Body>> {
        actor.require(Permission::Read)?;
        let (from, to) = filter.bounds()?;
        let bodies = sqlx::query_scalar!(
            "SELECT body FROM loadgate.audit_events
             WHERE seq < $1 AND ($2::timestamptz IS NULL OR at >= $2) AND ($3::timestamptz IS NULL OR at < $3)
               AND ($4::text IS NULL OR feed = $4)
             ORDER BY seq DESC LIMIT $5",
            paging.after.unwrap_or(i64::MAX),
            from,
            to,
            filter.feed,
            paging.fetch_limit()?
        );
        let bodies = bodies.fetch_all(&self.pool).await?.iter().map(|body| parsed(body)).collect::<Result<_>>()?;
        paging.page(bodies, |body: &Body| body.seq)
    }

    /// Oldest first, up to and including the event that records this export.
    pub async fn export_audit(
        &self,
        actor: &Actor,
        format: ExportFormat,
        filter: TrailFilter,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        actor.require(Permission::Read)?;
        let (from, to) = filter.bounds()?;
        let pool = self.pool.clone();
        let request = json!({"format": format, "from": from, "to": to, "feed": filter.feed});
        let last = Change::only_record(&pool, &actor.name, Action::AuditExported, Subject::default(), request).await?;
        Ok(async_stream::try_stream! {
            if format == ExportFormat::Csv {
                yield csv_lines([CSV_HEADER])?;
            }
            let mut after = 0;
            loop {
                let links = sqlx::query_as!(
                    Link,
                    r#"SELECT seq, prev AS "prev: _", hash AS "hash: _", body FROM loadgate.audit_events
                       WHERE seq > $1 AND seq <= $2
                         AND ($3::timestamptz IS NULL OR at >= $3) AND ($4::timestamptz IS NULL OR at < $4)
                         AND ($5::text IS NULL OR feed = $5)
                       ORDER BY seq LIMIT $6"#,
                    after, last, from, to, filter.feed, EXPORT_BATCH
                );
                let links = links.fetch_all(&pool).await?;
                let Some(newest) = links.last() else { break };
                after = newest.seq;
                yield encoded(format, &links)?;
            }
        })
    }
}

fn parsed(body: &str) -> Result<Body> {
    serde_json::from_str(body).map_err(Error::internal)
}

fn encoded(format: ExportFormat, links: &[Link]) -> Result<Bytes> {
    if format == ExportFormat::Csv {
        return csv_lines(links.iter().map(csv_row).collect::<Result<Vec<_>>>()?);
    }
    let mut lines = Vec::new();
    for link in links {
        serde_json::to_writer(&mut lines, link).map_err(Error::internal)?;
        lines.push(b'\n');
    }
    Ok(lines.into())
}

fn csv_row(link: &Link) -> Result<[String; 13]> {
    fn shown(value: Option<impl ToString>) -> String {
        value.map(|value| inert(&value.to_string()).into_owned()).unwrap_or_default()
    }
    let Body { seq, at, actor, event } = parsed(&link.body)?;
    let state = |state: Json| shown((!state.is_null()).then_some(state));
    Ok([
        seq.to_string(),
        at.to_rfc3339_opts(SecondsFormat::Micros, true),
        shown(Some(actor)),
        event.action.to_string(),
        shown(event.subject.feed),
        shown(event.subject.vendor),
        shown(event.subject.arrival_id),
        shown(event.subject.load_id),
        shown(event.subject.review_id),
        state(event.before),
        state(event.after),
        link.prev.to_string(),
        link.hash.to_string(),
    ])
}
