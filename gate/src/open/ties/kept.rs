//! Keeps the worked-out items in step with what counts. An intake does nothing for this, and never waits for it.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::Scope;
use loadgate_core::assure::tie::{Book, Item, Pair, TieState};
use loadgate_core::audit::verification::Finding;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::facts::Target;
use super::find::Listed;
use crate::{Error, Result, Service, feeds};

const ITEMS_AT_ONCE: usize = 10_000;

/// What a target's items follow from. It is read before them, so a change in between is worked in next time.
pub(crate) struct Basis {
    versions: String,
    position: i64,
    is_behind: bool,
}

impl Basis {
    pub async fn of(db: &mut PgConnection, target: &Target<'_>) -> Result<Self> {
        let versions = target.feeds().map(|feed| format!("{}:{}", feed.id, feed.version)).join(" ");
        let ids = target.feeds().map(|feed| feed.id.0).collect_vec();
        let found = sqlx::query_file!("sql/open/ties/basis.sql", target.name(), versions, &ids).fetch_one(db).await?;
        Ok(Self { versions, position: found.position, is_behind: found.is_behind })
    }
}

impl Service {
    /// Returns once the items reflect all that counted when it was called.
    pub async fn refresh_ties(&self) -> Result<()> {
        let _turn = self.tie_turn.acquire().await.map_err(Error::internal)?;
        let mut db = self.pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        take_turn(&mut db).await?;
        let feeds = feeds::within(&mut db, &Scope::All).await?;
        let targets = Target::all(&feeds);
        let names = targets.iter().map(|target| target.name().to_owned()).collect_vec();
        let untied = sqlx::query_scalar!(
            "DELETE FROM loadgate.tie_bases WHERE other_feed <> ALL ($1) RETURNING other_feed",
            &names
        );
        for other in untied.fetch_all(&mut *db).await? {
            sqlx::query!("DELETE FROM loadgate.tie_items WHERE other_feed = $1", other).execute(&mut *db).await?;
            add_up(&mut db, &other).await?;
        }
        for target in &targets {
            let basis = Basis::of(&mut db, target).await?;
            if basis.is_behind {
                let worked_out = target.work_out(&mut db).await?;
                keep(&mut db, target, &basis, worked_out).await?;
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
}

/// Writes only the items that have changed.
pub(crate) async fn keep(
    db: &mut PgConnection,
    target: &Target<'_>,
    basis: &Basis,
    (book, pairs): (Book, Vec<Pair>),
) -> Result<()> {
    let known = sqlx::query_scalar!(
        "SELECT string_agg(id, ' ') FROM loadgate.tie_items
          WHERE other_feed = $1",
        target.name()
    );
    let known = known.fetch_one(&mut *db).await?.unwrap_or_default();
    let compare = move || {
        let mut gone: HashSet<&str> = known.split_terminator(' ').collect();
        let new = pairs.into_iter().filter(|pair| !gone.remove(book.item(pair).id.as_str())).collect_vec();
        (book, new, gone.into_iter().map(str::to_owned).collect_vec())
    };
    let (book, new, gone) = tokio::task::spawn_blocking(compare).await?;
    sqlx::query!("DELETE FROM loadgate.tie_items WHERE id = ANY ($1)", &gone).execute(&mut *db).await?;
    for some in new.chunks(ITEMS_AT_ONCE) {
        let worded = |item: Item| Worded { sentence: item.as_open_item().sentence, item };
        let items = some.iter().map(|pair| worded(book.item(pair))).collect_vec();
        sqlx::query_file!("sql/open/ties/insert.sql", Json(items) as _).execute(&mut *db).await?;
    }
    if new.len() > ITEMS_AT_ONCE {
        sqlx::query!("ANALYZE loadgate.tie_items").execute(&mut *db).await?;
    }
    add_up(db, target.name()).await?;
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

async fn add_up(db: &mut PgConnection, other: &str) -> Result<()> {
    sqlx::query!("DELETE FROM loadgate.tie_days WHERE other_feed = $1", other).execute(&mut *db).await?;
    sqlx::query!(
        "INSERT INTO loadgate.tie_days SELECT * FROM loadgate.open_tie_items_by_day WHERE other_feed = $1",
        other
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
            findings
                .push(Finding::general(format!("The ties onto {} are not what the counted rows give.", target.name())));
        }
    }
    Ok(findings)
}
