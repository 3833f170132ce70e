//! Which events someone asks for.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use loadgate_core::audit::Action;
use loadgate_core::{canonical_text, limits, listed, quoted, vendor_key};
use serde::{Deserialize, Serialize};
use sqlx::{PgPool, Postgres, QueryBuilder};

use crate::scope::Visible;
use crate::{Result, checked_date, checked_text, feeds, invalid, scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrailFilter {
    /// A UTC date or an RFC 3339 time, included.
    pub from: Option<String>,
    /// Likewise, excluded.
    pub to: Option<String>,
    pub actor: Option<String>,
    #[param(inline)]
    pub action: Option<Action>,
    pub feed: Option<String>,
    /// Its loads and waivers, with their arrivals and reviews.
    pub vendor: Option<String>,
}

/// A date stands for its midnight, and a time without an offset is in UTC.
pub fn utc_moment(text: Option<&str>) -> Result<Option<DateTime<Utc>>> {
    let Some(text) = text else { return Ok(None) };
    let local = text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    let local = local.or_else(|_| text.parse()).or_else(|_| NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M"));
    let invalid = |_| invalid!("{} is not a time. Write 2026-05-30 or 2026-05-30T07:18:00Z.", quoted(text));
    let moment = local.map(|local| local.and_utc()).or_else(|_| text.parse()).map_err(invalid)?;
    checked_date("time", moment.date_naive()).map(|_| Some(moment))
}

impl TrailFilter {
    /// What it leaves out besides time, in words. `None` for an unbroken stretch of the chain.
    pub fn extract(&self) -> Option<String> {
        let action = self.action.map(|action| action.to_string());
        let named = [("actor", &self.actor), ("action", &action), ("feed", &self.feed), ("vendor", &self.vendor)];
        let given = listed(named.iter().filter_map(|(name, value)| Some(format!("{name} {}", value.as_ref()?))));
        (!given.is_empty()).then(|| format!("only {given}"))
    }

    pub(crate) async fn select(&self, pool: &PgPool, visible: Visible) -> Result<Selection> {
        for text in [&self.actor, &self.vendor].into_iter().flatten() {
            checked_text("filter", text, limits::FILENAME_BYTES)?;
        }
        // A misspelt feed must not look like one to which nothing has happened.
        if let Some(feed) = &self.feed {
            scope::check(&visible.feeds, feed)?;
            feeds::by_name(pool, feed, None).await?;
        }
        let from = utc_moment(self.from.as_deref())?;
        let to = utc_moment(self.to.as_deref())?;
        if from.zip(to).is_some_and(|(from, to)| from >= to) {
            return Err(invalid!(
                "`to` is excluded, so it must be later than `from`. For one day, give the next as `to`."
            ));
        }
        // Time never runs backwards along the chain, so times are numbers, and no event between them can be left out.
        let numbers = sqlx::query!(
            "SELECT (SELECT seq FROM loadgate.audit_events WHERE at < $1 ORDER BY at DESC, seq DESC LIMIT 1)
                 AS after,
                    (SELECT seq FROM loadgate.audit_events WHERE at < $2 ORDER BY at DESC, seq DESC LIMIT 1)
                        AS through",
            from,
            to
        );
        let numbers = numbers.fetch_one(pool).await?;
        let through = to.map_or(i64::MAX, |_| numbers.through.unwrap_or(0));
        Ok(Selection { after: numbers.after.unwrap_or(0), through, filter: self.clone(), visible })
    }
}

pub struct Selection {
    pub after: i64,
    pub through: i64,
    pub filter: TrailFilter,
    pub visible: Visible,
}

impl Selection {
    /// What it leaves out besides time, in words.
    pub fn extract(&self) -> Option<String> {
        let limit = self.visible.feeds.names().map(|feeds| format!("only the feeds {}", listed(feeds)));
        self.filter.extract().into_iter().chain(limit).reduce(|filter, limit| format!("{filter}; {limit}"))
    }

    pub fn push_to(&self, query: &mut QueryBuilder<Postgres>) {
        let TrailFilter { actor, action, feed, vendor, .. } = &self.filter;
        query.push(" AND seq > ").push_bind(self.after).push(" AND seq <= ").push_bind(self.through);
        if let Some(feeds) = self.visible.feeds.names() {
            query.push(" AND (action = ANY (").push_bind(Action::OF_ACCOUNTS.map(Action::as_str).to_vec());
            query.push(") OR feed = ANY (").push_bind(feeds.to_vec());
            query.push(") AND (feed <> ALL (").push_bind(self.visible.hidden_ties.clone());
            query.push(") OR action <> ALL (").push_bind(Action::OF_TIES.map(Action::as_str).to_vec());
            query.push(r#") AND NOT body::jsonb @? '$.after ? (@.kind == "TIE" || @.blockers[*].kind == "TIE")'))"#);
        }
        let actor = actor.as_ref().map(|actor| actor.trim().to_lowercase());
        for (column, wanted) in
            [("actor", actor), ("action", action.map(|action| action.to_string())), ("feed", feed.clone())]
        {
            if let Some(wanted) = wanted {
                query.push(format!(" AND {column} = ")).push_bind(wanted);
            }
        }
        if let Some(vendor) = vendor {
            let key = vendor_key(&canonical_text(vendor));
            query.push(" AND (vendor_key = ").push_bind(key.clone());
            query.push(
                " OR vendor_key IS NULL AND EXISTS (
                     SELECT FROM loadgate.loads load
                     WHERE load.arrival_id = coalesce(audit_events.arrival_id,
                         (SELECT min(arrival_id) FROM loadgate.audit_events other
                          WHERE other.review_id = audit_events.review_id))
                       AND load.vendor_key = ",
            );
            query.push_bind(key).push("))");
        }
    }
}
