//! Keeps the worked-out items in step with what counts. An intake does nothing for this, and never waits for it.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::assure::tie::{Book, Item, Pair, TieState};
use loadgate_core::audit::verification::Finding;
use loadgate_core::{Amount, Scope};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::change::{self, Reworked};
use super::facts::Target;
use super::find::Listed;
use crate::{Error, Result, Service, feeds};
use chrono::NaiveDate;

const ITEMS_AT_ONCE: usize = 10_000;

/// What a target's items follow from. It is read before them, so a change in between is worked in next time.
pub(crate) struct Basis {
    versions: String,
    position: i64,
    /// The last change that the items have, unless something else has changed too.
    worked_in: Option<i64>,
    is_behind: bool,
}

impl Basis {
    pub async fn of(db: &mut PgConnection, target: &Target<'_>) -> Result<Self> {
        let versions = target.feeds().map(|feed| format!("{}:{}", feed.id, feed.version)).join(" ");
        let ids = target.feeds().map(|feed| feed.id.0).collect_vec();
        let found = sqlx::query_file!("sql/open/ties/basis.sql", target.name(), versions, &ids).fetch_one(db).await?;
        Ok(Self { versions, position: found.position, worked_in: found.worked_in, is_behind: found.is_behind })
    }
}

impl Service {
    /// Returns once the items reflect all that counted when it was called.
    pub async fn refresh_ties(&self) -> Result<()> {
        let _turn = self.tie_turn.acquire().await.map_err(Error::internal)?;
        let mut db = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off").await?;
        take_turn(&mut db).await?;
        let feeds = feeds::within(&mut db, &Scope::All).await?;
        let targets = Target::all(&feeds);
        let names = targets.iter().map(|target| target.name().to_owned()).collect_vec();
        // Those without versions are to be forgotten, so nothing of them is trusted.
        let dropped = sqlx::query_scalar!(
            "DELETE FROM loadgate.tie_bases WHERE other_feed <> ALL ($1) OR versions = '' RETURNING other_feed",
            &names
        );
        for other in dropped.fetch_all(&mut *db).await? {
            sqlx::query!("DELETE FROM loadgate.tie_items WHERE other_feed = $1", other).execute(&mut *db).await?;
            sqlx::query!("DELETE FROM loadgate.tie_days WHERE other_feed = $1", other).execute(&mut *db).await?;
        }
        for target in &targets {
            let basis = Basis::of(&mut db, target).await?;
            let reworked = match basis.worked_in {
                _ if !basis.is_behind => continue,
                Some(position) => change::since(&mut db, target, position).await?,
                None => None,
            };
            match reworked {
                Some(reworked) => write(&mut db, target, &basis, reworked).await?,
                None => {
                    let worked_out = target.work_out(&mut db).await?;
                    keep(&mut db, target, &basis, worked_out).await?;
                }
            }
        }
        Ok(db.commit().await?)
    }
}

/// Among servers, until the transaction ends.
pub(crate) async fn take_turn(db: &mut PgConnection) -> Result<()> {
    sqlx::query!("LOCK loadgate.tie_bases IN SHARE ROW EXCLUSIVE MODE").execute(db).await?;
    Ok(())
}

/// With its words as an open item, for the view of those.
#[derive(serde::Serialize)]
struct Worded {
    #[serde(flatten)]
    item: Item,
    sentence: String,
    named_amounts: Option<Vec<Amount>>,
}

/// In place of all its items.
pub(crate) async fn keep(
    db: &mut PgConnection,
    target: &Target<'_>,
    basis: &Basis,
    (book, pairs): (Book, Vec<Pair>),
) -> Result<()> {
    let replaced = sqlx::query_scalar!("SELECT id FROM loadgate.tie_items WHERE other_feed = $1", target.name());
    let replaced = replaced.fetch_all(&mut *db).await?;
    write(db, target, basis, Reworked { book, pairs, replaced }).await
}

/// Only the items that have changed.
async fn write(db: &mut PgConnection, target: &Target<'_>, basis: &Basis, reworked: Reworked) -> Result<()> {
    let compare = move || {
        let Reworked { book, pairs, replaced } = reworked;
        let mut gone: HashSet<String> = HashSet::from_iter(replaced);
        let new = pairs.into_iter().filter(|pair| !gone.remove(&book.item(pair).id)).collect_vec();
        (book, new, Vec::from_iter(gone))
    };
    let (book, new, gone) = tokio::task::spawn_blocking(compare).await?;
    let days = sqlx::query_scalar!("DELETE FROM loadgate.tie_items WHERE id = ANY ($1) RETURNING business_date", &gone);
    let mut days: HashSet<NaiveDate> = HashSet::from_iter(days.fetch_all(&mut *db).await?);
    for some in new.chunks(ITEMS_AT_ONCE) {
        let worded = |pair: &Pair| {
            let item = book.item(pair);
            let named_amounts = Some(book.named_amounts(pair)).filter(|amounts| !amounts.is_empty());
            Worded { sentence: item.as_open_item().sentence, named_amounts, item }
        };
        let items = some.iter().map(worded).collect_vec();
        days.extend(items.iter().map(|worded| worded.item.business_date));
        sqlx::query_file!("sql/open/ties/insert.sql", Json(items) as _).execute(&mut *db).await?;
    }
    if new.len() > ITEMS_AT_ONCE {
        sqlx::query!("ANALYZE loadgate.tie_items").execute(&mut *db).await?;
    }
    add_up(db, target.name(), &Vec::from_iter(days)).await?;
    sqlx::query!(
        "INSERT INTO loadgate.tie_bases VALUES ($1, $2, $3)
         ON CONFLICT (other_feed) DO UPDATE SET versions = $2, position = $3",
        target.name(),
        basis.versions,
        basis.position
    )
    .execute(db)
    .await?;
    Ok(())
}

async fn add_up(db: &mut PgConnection, other: &str, days: &[NaiveDate]) -> Result<()> {
    sqlx::query!("DELETE FROM loadgate.tie_days WHERE other_feed = $1 AND business_date = ANY ($2)", other, days)
        .execute(&mut *db)
        .await?;
    sqlx::query!(
        "INSERT INTO loadgate.tie_days
         SELECT * FROM loadgate.open_tie_items_by_day WHERE other_feed = $1 AND business_date = ANY ($2)",
        other,
        days
    )
    .execute(db)
    .await?;
    Ok(())
}

/// For `verify`. Items that are behind are about to be replaced, and so prove nothing.
pub async fn check(db: &mut PgConnection, feed: Option<&str>) -> Result<Vec<Finding>> {
    let feeds = feeds::within(db, &Scope::All).await?;
    let mut findings = Vec::new();
    for target in Target::all(&feeds) {
        if feed.is_some_and(|name| target.feeds().all(|own| own.feed.name != name))
            || Basis::of(db, &target).await?.is_behind
        {
            continue;
        }
        let (book, pairs) = target.work_out(db).await?;
        // Not by id, which another release may make otherwise.
        let digest = |item: Item| {
            let state = if item.state == TieState::Missing { TieState::Due } else { item.state };
            loadgate_core::Digest::of(serde_json::json!(Item { id: String::new(), state, ..item }).to_string())
        };
        let mut lacking = pairs.iter().map(|pair| digest(book.item(pair))).counts();
        let days_differ = sqlx::query_scalar!(
            r#"SELECT EXISTS ((TABLE loadgate.tie_days EXCEPT ALL TABLE loadgate.open_tie_items_by_day) UNION ALL
                              (TABLE loadgate.open_tie_items_by_day EXCEPT ALL TABLE loadgate.tie_days)) AS "differ!""#
        );
        let mut is_off = days_differ.fetch_one(&mut *db).await?;
        let kept = sqlx::query_scalar!(
            r#"SELECT loadgate.tie_item_json(item) AS "item!: Json<Listed>" FROM loadgate.tie_items item
               WHERE other_feed = $1"#,
            target.name()
        );
        let mut kept = kept.fetch(&mut *db);
        while let Some(Json(listed)) = kept.try_next().await? {
            let left = lacking.entry(digest(listed.item)).or_default();
            is_off |= *left == 0;
            *left = left.saturating_sub(1);
        }
        if is_off || lacking.values().any(|left| *left > 0) {
            findings.push(Finding::general(format!(
                "The ties onto {} are not what the counted rows give. They are now worked out anew.",
                target.name()
            )));
        }
    }
    Ok(findings)
}
