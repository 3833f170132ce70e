//! A vendor has changed its layout: the feed that reads it, and the refused files that this lets in.

use std::sync::Arc;

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::propose::mend::{Mend, MendChoices, mend};
use loadgate_core::read::{Parts, ReadError};
use loadgate_core::wording::without_quotes;
use loadgate_core::{Actor, ArrivalId, Digest, Feed, FeedId, Permission, Review, Totals, limits};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::{Applied, Expecting};
use crate::db::blobs;
use crate::intake::read_file;
use crate::{Error, Result, Service, conflict, feeds, invalid};

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProposedMend {
    pub feed: String,
    /// The version that it mends.
    pub version: i32,
    #[serde(flatten)]
    pub mend: Mend,
    /// Names this mend, so that no other is saved in its place.
    pub seen: String,
    /// Empty while a question is open.
    pub files: Vec<WaitingFile>,
}

/// A refused file, as the mended feed reads it.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct WaitingFile {
    pub arrival_id: ArrivalId,
    pub filename: String,
    /// Its first and last.
    pub dates: Option<[NaiveDate; 2]>,
    pub row_count: u64,
    pub totals: Totals,
    /// Why it would be refused all the same.
    pub obstacle: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct MendRequest {
    #[serde(flatten)]
    pub choices: MendChoices,
    /// Say what it would do, and do nothing.
    #[serde(default)]
    pub dry_run: bool,
    pub seen: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Mended {
    #[serde(flatten)]
    pub proposed: ProposedMend,
    /// Null for a dry run.
    pub applied: Option<Applied>,
    /// The files that were read again. Under `hold_changes` they follow the approval.
    pub let_in: Vec<ArrivalId>,
}

struct Refused {
    id: i64,
    filename: String,
    sha256: String,
    byte_count: i64,
    has_cards: bool,
}

impl Service {
    /// `None` unless the file is refused, and a change of layout is the cause.
    pub async fn proposed_mend(
        &self,
        actor: &Actor,
        id: ArrivalId,
        choices: &MendChoices,
    ) -> Result<Option<ProposedMend>> {
        actor.require_role(Permission::Read)?;
        let feed = feeds::by_name(&self.pool, &self.arrival(actor, id).await?.feed, None).await?;
        let today = self.now().await?.date_naive();
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let db = &mut *self.pool.acquire().await?;
        let refused = refused(db, feed.id, Some(id)).await?;
        if refused.first().is_none_or(|first| first.id != id.0) {
            return Ok(None);
        }
        let toml =
            feeds::versions(&mut *db, &feed.feed.name).await?.pop().map(|current| current.toml).unwrap_or_default();
        let old_headers = sqlx::query_scalar!(
            "SELECT headers FROM loadgate.loads load JOIN loadgate.readings reading ON reading.id = reading_id
             WHERE feed_id = $1 AND loadgate.counts(status) AND reason <> 'ADJUSTMENT' ORDER BY load.id DESC LIMIT 1",
            feed.id.0
        );
        let old_headers = old_headers.fetch_optional(&mut *db).await?.unwrap_or_default();
        let mut room = limits::PREVIEWED_FILE_BYTES + refused[0].byte_count;
        let mut files = Vec::new();
        // The others lend their cells as examples.
        for file in
            refused.iter().filter(|file| file.id == id.0 || !file.has_cards).take(limits::PREVIEWED_FILES as usize)
        {
            room -= file.byte_count;
            if room >= 0 {
                files.push((blobs::to_file(db, &Digest::from(file.sha256.clone())).await?, file.filename.clone()));
            }
        }
        let choices = choices.clone();
        let found = tokio::task::spawn_blocking(move || {
            let mut all = files.iter().map(|(path, filename)| Parts::open(path, filename));
            let first = all.next().transpose()?;
            mend(&toml, &old_headers, &first.into_iter().chain(all.flatten()).collect_vec(), &choices, today)
        });
        let mend = match found.await? {
            Ok(Some(mend)) => mend,
            Ok(None) | Err(ReadError::Refused(_)) => return Ok(None),
            Err(ReadError::Io(error)) => return Err(error.into()),
        };
        let files = if mend.questions.is_empty() { read_under(db, feed.id, &mend.toml).await? } else { Vec::new() };
        Ok(Some(ProposedMend {
            feed: feed.feed.name.clone(),
            version: feed.version,
            seen: Digest::of(&mend.toml).to_string(),
            mend,
            files,
        }))
    }

    pub async fn mend(&self, actor: &Actor, id: ArrivalId, request: &MendRequest) -> Result<Mended> {
        actor.require_role(Permission::ManageFeeds)?;
        let nothing =
            || conflict!("Arrival {id} is not refused for a change of layout. Its page says what is wrong with it.");
        let proposed = self.proposed_mend(actor, id, &request.choices).await?.ok_or_else(nothing)?;
        if request.dry_run {
            return Ok(Mended { proposed, applied: None, let_in: Vec::new() });
        }
        if let Some(question) = proposed.mend.questions.first() {
            return Err(invalid!("Nothing was saved. {question}"));
        }
        if request.seen.as_ref().is_some_and(|seen| *seen != proposed.seen) {
            return Err(conflict!("This is not the mend that you saw, so nothing was saved. Check it, then save."));
        }
        if proposed.files.iter().all(|file| file.obstacle.is_some()) {
            let obstacle = proposed.files.first().and_then(|file| file.obstacle.as_deref()).unwrap_or_default();
            return Err(invalid!("Nothing was saved, since this would let no file in. {obstacle}"));
        }
        let applied =
            self.apply(actor, Expecting::Version(&proposed.feed, proposed.version), &proposed.mend.toml, true).await?;
        let let_in = if applied.changed { self.let_in(actor, proposed.files.clone()).await? } else { Vec::new() };
        Ok(Mended { proposed, applied: Some(applied), let_in })
    }

    /// For a change to a feed that has just been approved.
    pub(crate) async fn finish_mend(&self, approver: &Actor, review: &Review) -> Result<()> {
        let files = files_of(&mut *self.pool.acquire().await?, review).await?;
        self.let_in(approver, files).await.map(drop)
    }

    /// It goes on if the request is dropped.
    async fn let_in(&self, actor: &Actor, files: Vec<WaitingFile>) -> Result<Vec<ArrivalId>> {
        let (service, actor) = (self.clone(), actor.clone());
        let reopening = self.detach(async move {
            let mut reopened = Vec::new();
            for file in files.into_iter().filter(|file| file.obstacle.is_none()) {
                let seen = service.arrival(&actor, file.arrival_id).await?;
                if seen.is_quarantined() {
                    let read = service.read_again(&actor, &seen, "The feed was mended for it.").await?;
                    reopened.extend(read.map(|arrival| arrival.id));
                }
            }
            Ok(reopened)
        });
        reopening.await?
    }
}

/// Those that wait for this change to a feed, if it is a mend.
pub(crate) async fn files_of(db: &mut PgConnection, review: &Review) -> Result<Vec<WaitingFile>> {
    let feed = sqlx::query_scalar!(
        "SELECT feed_id FROM loadgate.reviews WHERE id = $1
      AND lets_files_in",
        review.id.0
    );
    match feed.fetch_optional(&mut *db).await?.zip(review.feed_change.as_ref()) {
        Some((feed, change)) => read_under(db, FeedId(feed), &change.toml).await,
        None => Ok(Vec::new()),
    }
}

async fn refused(db: &mut PgConnection, feed: FeedId, first: Option<ArrivalId>) -> Result<Vec<Refused>> {
    let files = sqlx::query_file_as!(
        Refused,
        "sql/feeds/waiting_files.sql",
        feed.0,
        first.map(|id| id.0),
        limits::REREAD_FILES
    );
    Ok(files.fetch_all(db).await?)
}

/// Oldest first.
async fn read_under(db: &mut PgConnection, feed: FeedId, toml: &str) -> Result<Vec<WaitingFile>> {
    let mended = Arc::new(Feed::parse(toml)?);
    let mut files = Vec::new();
    for Refused { id, filename, sha256, has_cards, .. } in refused(db, feed, None).await? {
        let outcome = read_file(&mended, &blobs::to_file(db, &Digest::from(sha256)).await?, &filename).await?;
        let unread = WaitingFile {
            arrival_id: ArrivalId(id),
            filename,
            dates: None,
            row_count: 0,
            totals: Totals::default(),
            obstacle: None,
        };
        files.push(match outcome {
            // What stands beside a card's number is as secret.
            Err(refusal) if has_cards => WaitingFile { obstacle: Some(without_quotes(&refusal.to_string())), ..unread },
            Err(refusal) => WaitingFile { obstacle: Some(refusal.to_string()), ..unread },
            Ok(file) => {
                let slots = &file.reading.slots;
                let lacks_key = file.reading.first_blank_key.is_some()
                    && mended.delivery.blank_keys == loadgate_core::feed::BlankKeys::Quarantine;
                WaitingFile {
                    dates: slots.iter().map(|slot| slot.last_row_date).minmax().into_option().map(Into::into),
                    row_count: slots.iter().map(|slot| slot.tally.row_count()).sum(),
                    totals: file.reading.total()?,
                    obstacle: lacks_key.then(|| "It lacks its key.".to_owned()),
                    ..unread
                }
            }
        });
    }
    Ok(files)
}

impl WaitingFile {
    pub fn sentence(&self) -> String {
        let Self { filename, row_count, totals, .. } = self;
        let dates = self.dates.iter().flatten().dedup().join(" to ");
        match &self.obstacle {
            Some(obstacle) => format!("{filename} stays refused. {obstacle}"),
            None => {
                format!("{filename} is read as {} of {dates}, with {totals}.", loadgate_core::counted(row_count, "row"))
            }
        }
    }
}
