//! Adding a feed, and changing one: at once, or under `hold_changes` by a review.

use loadgate_core::feed::revision::FeedChange;
use loadgate_core::feed::{change, tie};
use loadgate_core::review::Review;
use loadgate_core::{Act, Actor, Column, ColumnRole, Feed, FeedId, Permission, Scope, Subject, UserId, limits, quoted};
use sqlx::{Connection, PgConnection};

use super::{Applied, Expecting, FeedVersion, expectations, stored, weakenings};
use crate::db::feed_table;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_text, conflict, feeds, invalid, reviews, scope};

const LOCK_NOT_AVAILABLE: &str = "55P03";
const DEPENDENT_OBJECTS: &str = "2BP01";
const DUPLICATE_TABLE: &str = "42P07";

/// A text that may become a feed's next version. The feed is locked.
struct Draft {
    id: FeedId,
    feed: Feed,
    toml: String,
    earlier: Vec<FeedVersion>,
}

impl Service {
    pub async fn apply_feed(&self, actor: &Actor, expecting: Expecting<'_>, toml: &str) -> Result<Applied> {
        self.apply(actor, expecting, toml, false).await
    }

    /// A mend that must await review lets the waiting files in once it is approved.
    pub(super) async fn apply(
        &self,
        actor: &Actor,
        expecting: Expecting<'_>,
        toml: &str,
        is_a_mend: bool,
    ) -> Result<Applied> {
        let permission = match expecting {
            Expecting::NewFeed => Permission::AddFeeds,
            Expecting::Named(_) => Permission::ApplyFeeds,
            Expecting::Version(..) => Permission::ManageFeeds,
        };
        let operation = self.operation(actor, permission)?;
        let applied = operation.run(async |change| {
            let (mut applied, held) = prepare(change, actor, &operation.scope, expecting, toml).await?;
            if let Some((draft, ends)) = held {
                let words = applied.differences.join(" ");
                let review =
                    reviews::propose_feed_change(change, draft.id, actor, applied.version, &draft.toml, (words, ends));
                let review = review.await?;
                if is_a_mend {
                    sqlx::query!("UPDATE loadgate.reviews SET lets_files_in = true WHERE id = $1", review.0)
                        .execute(change.db())
                        .await?;
                }
                applied.review_id = Some(review);
                applied.changed = false;
            }
            change.discard_if_empty();
            Ok(applied)
        });
        let applied = applied.await?;
        let rereading_id = if applied.changed { self.reread_if_newly_booked(&applied.name).await } else { None };
        Ok(Applied { rereading_id, ..applied })
    }

    /// What applying them in this order would do. It is done, and then rolled back.
    pub async fn try_feeds(&self, actor: &Actor, feeds: &[(String, String)]) -> Result<Vec<Applied>> {
        let operation = self.operation(actor, Permission::ApplyFeeds)?;
        operation
            .run(async |change| {
                change.discard();
                let mut all = Vec::new();
                for (name, toml) in feeds {
                    match prepare(change, actor, &operation.scope, Expecting::Named(name), toml).await {
                        Ok((applied, _)) => all.push(applied),
                        Err(Error::Invalid(why)) => return Err(invalid!("{}: {why}", quoted(name))),
                        Err(other) => return Err(other),
                    }
                }
                Ok(all)
            })
            .await
    }
}

/// Writes the new version, or else returns the draft that must await review, with the open items that it would end.
async fn prepare(
    change: &mut Change,
    actor: &Actor,
    scope: &Scope,
    expecting: Expecting<'_>,
    toml: &str,
) -> Result<(Applied, Option<(Draft, Option<String>)>)> {
    let scope = &with_new_feeds(change.db(), actor, scope, expecting).await?;
    if let Expecting::Named(name) | Expecting::Version(name, _) = expecting {
        scope::check(scope, name)?;
    }
    let (feed, toml) = parsed(expecting, toml)?;
    let name = feed.name.clone();
    let unchanged = |version: usize| Applied {
        name: name.clone(),
        version: version as i32,
        changed: false,
        is_held: false,
        review_id: None,
        rereading_id: None,
        is_hidden: false,
        differences: Vec::new(),
    };
    // Without the lock, so that a job which applies forty feeds waits for none that it leaves as they are.
    let known = feeds::versions(change.db(), &name).await?;
    if scope.has(&name) && known.last().is_some_and(|current| current.toml == toml) {
        return Ok((unchanged(known.len()), None));
    }
    let draft = Draft::lock(change, feed, toml).await?;
    let mut applied = unchanged(draft.earlier.len());
    match (expecting, draft.earlier.last()) {
        (_, None) => {
            draft.feed.ties.iter().filter(|_| *scope != Scope::All).try_for_each(|tie| scope::check(scope, &tie.to))?
        }
        (_, Some(current)) if current.toml == draft.toml && scope.has(&name) => return Ok((applied, None)),
        (Expecting::NewFeed, _) => {
            return Err(conflict!("A feed named {name} exists already. Choose another name, or edit that feed."));
        }
        (Expecting::Version(_, seen), Some(current)) if seen != current.version => {
            return Err(conflict!(
                "{} changed this feed while you were editing it. Nothing was saved.",
                current.applied_by
            ));
        }
        (_, Some(current)) => {
            let old = stored(&current.toml)?;
            for tie in draft.feed.ties.iter().filter(|new| old.ties.iter().all(|known| known.to != new.to)) {
                scope::check(scope, &tie.to)?;
            }
            applied.is_held = old.review.hold_changes;
            applied.differences = FeedChange::of((current.version, &current.toml), &draft.toml)?.differences;
        }
    }
    applied.changed = true;
    applied.is_hidden = draft.feed.restricted
        && !applied.is_held
        && !sqlx::query_scalar!(
            r#"SELECT coalesce($2 = ANY (feeds), false) AS "is_given!" FROM loadgate.users WHERE id = $1"#,
            actor.id.0,
            name
        )
        .fetch_one(change.db())
        .await?;
    if applied.is_held {
        // So that nobody reviews what could not be applied.
        let mut trial = change.db().begin().await?;
        let (_, ends) = draft.store(&mut trial, actor.id).await?;
        trial.rollback().await?;
        return Ok((applied, Some((draft, ends))));
    }
    Ok((Applied { version: draft.write(change, actor.id, None).await?, ..applied }, None))
}

/// Someone who is not limited has every feed that is not restricted, also one that is only now being added.
async fn with_new_feeds(
    db: &mut PgConnection,
    actor: &Actor,
    scope: &Scope,
    expecting: Expecting<'_>,
) -> Result<Scope> {
    let Some(names) = scope.names().filter(|_| !actor.is_limited()) else { return Ok(scope.clone()) };
    let asked = if let Expecting::Named(name) = expecting {
        Some(checked_text("feed name", name, limits::FILENAME_BYTES)?)
    } else {
        None
    };
    let others = sqlx::query_scalar!(
        r#"SELECT name AS "name!" FROM loadgate.feeds WHERE NOT is_restricted
           UNION SELECT $1 WHERE $1 NOT IN (SELECT name FROM loadgate.feeds) AND $1 IS NOT NULL"#,
        asked
    );
    Ok(Scope::Only([names, &others.fetch_all(db).await?].concat()))
}

fn parsed(expecting: Expecting<'_>, toml: &str) -> Result<(Feed, String)> {
    // A browser and Windows send CRLF, which must not make a new version.
    let toml = checked_text("feed file", toml.trim_start_matches('\u{feff}'), limits::get().feed_file_bytes)?;
    let toml = toml.replace("\r\n", "\n") + "\n";
    let feed = Feed::parse(&toml)?;
    if let Expecting::Named(expected) | Expecting::Version(expected, _) = expecting
        && expected != feed.name
    {
        return Err(invalid!(
            "The file describes the feed {}, not {}. A feed cannot be renamed.",
            feed.name,
            quoted(expected)
        ));
    }
    Ok((feed, toml))
}

pub(crate) async fn apply_approved(change: &mut Change, review: &Review, approved: &FeedChange) -> Result<()> {
    let maker = sqlx::query_scalar!(
        r#"SELECT maker_ids[1] AS "id!" FROM loadgate.reviews
      WHERE id = $1"#,
        review.id.0
    );
    let maker = UserId(maker.fetch_one(change.db()).await?);
    let draft = Draft::lock(change, stored(&approved.toml)?, approved.toml.clone()).await?;
    draft.write(change, maker, Some(review)).await.map(drop)
}

impl Draft {
    async fn lock(change: &mut Change, feed: Feed, toml: String) -> Result<Self> {
        let name = &feed.name;
        change.await_stored_rows(name).await?;
        let db = change.db();
        let id = sqlx::query_scalar!(
            "INSERT INTO loadgate.feeds AS feed (name, version) VALUES ($1, 1)
             ON CONFLICT (name) DO UPDATE SET version = feed.version RETURNING id",
            name
        );
        let id = FeedId(id.fetch_one(&mut *db).await?);
        Ok(Self { id, earlier: feeds::versions(db, name).await?, feed, toml })
    }

    /// Refuses what stored rows and ties forbid, and shapes the feed's table and view.
    async fn fit(&self, db: &mut PgConnection) -> Result<()> {
        let known = feeds::within(db, &Scope::All).await?;
        tie::check_ends(&self.feed, known.iter().map(|known| &*known.feed)).map_err(Error::Invalid)?;
        shape_table(db, self.id, &self.earlier, &self.feed).await.map_err(|error| explain_ddl(error, &self.feed.name))
    }

    fn version(&self) -> i32 {
        self.earlier.len() as i32 + 1
    }

    /// Returns what it expects, and the open items that it has ended.
    async fn store(&self, db: &mut PgConnection, author: UserId) -> Result<(serde_json::Value, Option<String>)> {
        let open = match self.earlier.last() {
            Some(current) => weakenings::open_before(db, &stored(&current.toml)?, &self.feed).await?,
            None => Vec::new(),
        };
        self.fit(db).await?;
        sqlx::query!(
            "WITH used AS (DELETE FROM loadgate.samples WHERE user_id = $4 AND $2 = 1),
                  moved AS (UPDATE loadgate.feeds SET version = $2, is_restricted = $5 WHERE id = $1)
             INSERT INTO loadgate.feed_versions (feed_id, version, toml, applied_by) VALUES ($1, $2, $3, $4)",
            self.id.0,
            self.version(),
            self.toml,
            author.0,
            self.feed.restricted
        )
        .execute(&mut *db)
        .await?;
        if self.feed.restricted
            || self.earlier.last().map(|current| stored(&current.toml)).transpose()?.is_some_and(|was| was.restricted)
        {
            crate::publish::renew_grants(db, &self.feed).await?;
        }
        let expects = expectations::note(db, self.id, self.version(), &self.feed).await?;
        let ended = weakenings::ended(db, &self.feed, open).await?;
        if let Some(sentence) = &ended {
            sqlx::query!("INSERT INTO loadgate.ended_items VALUES ($1, $2, $3)", self.id.0, self.version(), sentence)
                .execute(db)
                .await?;
        }
        Ok((expects, ended))
    }

    async fn write(self, change: &mut Change, author: UserId, review: Option<&Review>) -> Result<i32> {
        let (expects, ended) = self.store(change.db(), author).await?;
        let version = self.version();
        let Self { feed, toml, mut earlier, .. } = self;
        let was = earlier.pop().map(|current| current.toml);
        let proposed_by = review.map(|review| review.makers.concat());
        change.note(
            review.map_or(Subject::feed(&feed.name), Review::subject),
            Act::FeedApplied { version, toml, expects, was, proposed_by, ended },
        );
        Ok(version)
    }
}

async fn shape_table(db: &mut PgConnection, id: FeedId, earlier: &[FeedVersion], feed: &Feed) -> Result<()> {
    let Some(current) = earlier.last() else {
        if !feed_table::claim_name(db, feed).await? {
            return Err(conflict!(
                "reporting.{} is a view of Loadgate's own, and in use. Call the feed something else.",
                feed.name
            ));
        }
        return Ok(feed_table::create(db, id, feed).await?);
    };
    let first_with_rows = sqlx::query_scalar!(
        "SELECT min(feed_version) FROM loadgate.loads WHERE feed_id = $1 AND NOT loadgate.is_quarantined(status)",
        id.0
    );
    // Until a file has passed, the feed is a draft, and anything in it may be mended.
    let Some(first_with_rows) = first_with_rows.fetch_one(&mut *db).await? else {
        let columns = stored(&current.toml)?.columns;
        let only_grows = columns.iter().all(|old| {
            feed.column(&old.name)
                .is_some_and(|new| new.kind == old.kind && (old.role != Some(ColumnRole::Date) || new.role == old.role))
        });
        let shaped =
            if only_grows { feed_table::grow(db, id, feed).await } else { feed_table::recreate(db, id, feed).await };
        return Ok(shaped?);
    };
    let binding = earlier.iter().filter(|text| text.version >= first_with_rows).map(|text| stored(&text.toml));
    let binding = binding.collect::<Result<Vec<Feed>>>()?;
    change::check(&binding, feed).map_err(|forbidden| {
        let way_out = binding.last().and_then(|current| change::what_would_work(current, feed));
        let way_out = way_out.unwrap_or_else(|| "For another contract, add a new feed.".to_owned());
        invalid!("The feed {} has loads, so {forbidden}. {way_out}", feed.name)
    })?;
    let was = stored(&current.toml)?;
    let becomes_text = |old: &&Column| feed.column(&old.name).is_some_and(|new| change::becomes_text(old, new));
    let retyped: Vec<&Column> = was.columns.iter().filter(becomes_text).collect();
    if !retyped.is_empty() {
        feed_table::make_text(db, feed, &retyped).await?;
        sqlx::query!(
            "WITH behind AS (UPDATE loadgate.publications SET generation = NULL WHERE feed = $2)
             UPDATE loadgate.feeds SET retyped_in = version + 1 WHERE id = $1",
            id.0,
            feed.name
        )
        .execute(&mut *db)
        .await?;
    }
    Ok(feed_table::grow(db, id, feed).await?)
}

fn explain_ddl(error: Error, name: &str) -> Error {
    let code = match &error {
        Error::Database(sqlx::Error::Database(cause)) => cause.code().unwrap_or_default().into_owned(),
        _ => return error,
    };
    Error::Conflict(match code.as_str() {
        LOCK_NOT_AVAILABLE => {
            format!("A running query holds reporting.{name}. Apply the feed again when it has finished.")
        }
        DEPENDENT_OBJECTS => format!(
            "Removing a column or changing its type would drop reporting.{name}, and other views depend on it. Keep \
             the column, or drop those views first."
        ),
        DUPLICATE_TABLE => format!("The database already has something named {name}. Call the feed something else."),
        _ => return error,
    })
}
