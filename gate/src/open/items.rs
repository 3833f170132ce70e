//! The one list of open items. The SQL function `items` works it out, since views must say it too.

use std::collections::HashMap;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::blocker::{self, Blocker};
use loadgate_core::assure::item::{OpenItem, OpenKind, most_money_first};
use loadgate_core::{Actor, Load, Permission, Scope, Status, listed};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};

use crate::{Result, Service, checked_date, invalid};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ItemFilter {
    pub feed: Option<String>,
    /// Only those that have a day from this one on
    pub from: Option<NaiveDate>,
    /// Only those that have a day up to this one
    pub to: Option<NaiveDate>,
    /// REVIEW, DUE, ABSENT, QUARANTINE, LEFT_OUT, BREAK, VOLUME, TIE or STILL_OPEN
    #[param(value_type = Option<String>)]
    pub kind: Option<OpenKind>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
    /// By default all.
    pub kinds: Option<&'a [OpenKind]>,
    /// By the days whose close they hinder, and not by their own.
    pub is_for_close: bool,
    pub with_answered: bool,
}

impl Wanted<'_> {
    pub fn between(from: NaiveDate, to: NaiveDate) -> Self {
        Self { from: Some(from), to: Some(to), ..Self::default() }
    }
}

impl Service {
    /// The most money first.
    pub async fn open_items(&self, actor: &Actor, filter: &ItemFilter) -> Result<Vec<OpenItem>> {
        self.open_items_among(actor, filter, None).await
    }

    /// Of the `usual` kinds, unless the filter names one.
    pub async fn open_items_among(
        &self,
        actor: &Actor,
        filter: &ItemFilter,
        usual: Option<&[OpenKind]>,
    ) -> Result<Vec<OpenItem>> {
        if filter.kind.is_some_and(|kind| !OpenKind::of_items().contains(&kind)) {
            return Err(invalid!("`kind` is one of {}.", listed(OpenKind::of_items())));
        }
        let kinds = filter.kind.as_ref().map(std::slice::from_ref).or(usual);
        self.items(
            actor,
            filter.feed.as_deref(),
            Wanted { from: filter.from, to: filter.to, kinds, ..Wanted::default() },
        )
        .await
    }

    /// Those of one feed and day, with those that have been answered.
    pub async fn items_of_day(&self, actor: &Actor, feed: &str, day: NaiveDate) -> Result<Vec<OpenItem>> {
        let wanted = Wanted { kinds: Some(&OpenKind::OF_DAYS), with_answered: true, ..Wanted::between(day, day) };
        self.items(actor, Some(feed), wanted).await
    }

    /// Those that are about a load, likewise.
    pub async fn items_of_load(&self, actor: &Actor, load: &Load) -> Result<Vec<OpenItem>> {
        let (kinds, day) = match load.status {
            Status::Quarantined => (&[OpenKind::Quarantine][..], None),
            Status::Accepted => (&[OpenKind::LeftOut, OpenKind::Break, OpenKind::Volume][..], load.business_date),
            _ => return Ok(Vec::new()),
        };
        let wanted = Wanted { from: day, to: day, kinds: Some(kinds), with_answered: true, is_for_close: false };
        let mut items = self.items(actor, Some(&load.feed), wanted).await?;
        items.retain(|item| item.load_ids.contains(&load.id));
        Ok(items)
    }

    async fn items(&self, actor: &Actor, feed: Option<&str>, wanted: Wanted<'_>) -> Result<Vec<OpenItem>> {
        let scope = actor.require(Permission::Read)?;
        if wanted.kinds.is_none_or(|kinds| kinds.contains(&OpenKind::Tie)) {
            self.refresh_ties().await?;
        }
        self.visible_items(&scope, feed, wanted).await
    }

    pub(crate) async fn visible_items(
        &self,
        scope: &Scope,
        feed: Option<&str>,
        wanted: Wanted<'_>,
    ) -> Result<Vec<OpenItem>> {
        for day in wanted.from.iter().chain(&wanted.to) {
            checked_date("date", *day)?;
        }
        // Working in the last changes takes less than going through all days.
        if wanted.from.is_none() {
            self.keep_days().await?;
        }
        let mut items = find(&self.pool, &self.one_or_all(scope, feed).await?, wanted).await?;
        self.visible_in(scope).await?.abridge_items(&mut items);
        most_money_first(&mut items);
        Ok(items)
    }
}

pub(crate) async fn find(db: impl PgExecutor<'_>, feeds: &Scope, wanted: Wanted<'_>) -> Result<Vec<OpenItem>> {
    let kinds = wanted.kinds.map(|kinds| kinds.iter().map(ToString::to_string).collect_vec());
    let found = sqlx::query_file_scalar!(
        "sql/open/items.sql",
        feeds.names(),
        wanted.from,
        wanted.to,
        kinds.as_deref(),
        wanted.is_for_close,
        wanted.with_answered
    );
    Ok(found.fetch_all(db).await?.into_iter().map(|item| item.0).collect())
}

/// What puts the figures of these days in doubt.
pub(crate) async fn doubts(
    db: &mut PgConnection,
    feeds: &Scope,
    from: NaiveDate,
    to: NaiveDate,
) -> Result<Vec<Blocker>> {
    let items = find(db, feeds, Wanted { kinds: Some(&OpenKind::OF_DAYS), ..Wanted::between(from, to) }).await?;
    Ok(blocker::of(&items.iter().flat_map(OpenItem::by_vendor).collect_vec()))
}

/// The feeds in which to look for these ids, in the order in which to lock them, each with the days. An id that says nothing leads nowhere.
pub(crate) async fn whereabouts(db: &mut PgConnection, ids: &[String]) -> Result<Vec<(String, Wanted<'static>)>> {
    let told = |id: &String| {
        let (feed, day, _) = id.split('-').collect_tuple()?;
        Some((feed.parse::<i64>().ok()?, checked_date("date", NaiveDate::parse_from_str(day, "%Y%m%d").ok()?).ok()?))
    };
    let ties = sqlx::query!(
        "SELECT feeds.id, business_date FROM loadgate.tie_items item JOIN loadgate.feeds ON name = feed
         WHERE item.id = ANY ($1)",
        ids
    );
    let ties = ties.map(|tie| (tie.id, tie.business_date)).fetch_all(&mut *db).await?;
    let days: HashMap<i64, Vec<NaiveDate>> = ids.iter().filter_map(told).chain(ties).into_group_map();
    let feeds = Vec::from_iter(days.keys().copied());
    let feeds = sqlx::query!("SELECT id, name FROM loadgate.feeds WHERE id = ANY ($1) ORDER BY id", &feeds);
    let feeds = feeds.fetch_all(db).await?.into_iter().map(|feed| {
        let own = days[&feed.id].iter().copied();
        (feed.name, Wanted { from: own.clone().min(), to: own.max(), with_answered: true, ..Wanted::default() })
    });
    Ok(feeds.collect())
}
