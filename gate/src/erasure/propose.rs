//! Asking for an erasure.

use itertools::Itertools;
use loadgate_core::sensitive::{Erasing, Erasure, Found, FoundFile};
use loadgate_core::{Actor, ArrivalId, Permission, Review, ReviewId, canonical_text, limits, listed};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Request, cards, search};
use crate::{Error, Result, Service, checked_reason, checked_text, conflict, feeds, invalid, reviews, scope};

/// Either `text` or `cards`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Erase {
    /// Such as a name or an IBAN. It is found in any case, also within a longer word.
    pub text: Option<String>,
    /// Every card number.
    pub cards: bool,
    /// By default all that you see.
    pub feeds: Vec<String>,
    /// Why. It must not hold the text.
    pub comment: String,
    /// Say what would go, and open no review.
    pub dry_run: bool,
}

const WHY: &str = "it must be erased";

impl Service {
    /// What `propose_erasure` would put to review.
    pub async fn try_erasure(&self, actor: &Actor, asked: &Erase) -> Result<Erasure> {
        Ok(self.searched_request(actor, asked).await?.shown())
    }

    pub async fn propose_erasure(&self, actor: &Actor, asked: &Erase) -> Result<Review> {
        actor.require_role(Permission::Decide)?;
        let comment = checked_reason(WHY, &asked.comment)?;
        let request = self.searched_request(actor, asked).await?;
        if request.found.is_empty() {
            let what = if asked.cards { "No card number is" } else { "The text is not" };
            return Err(invalid!("{what} found in anything that can be erased of {}.", listed(&request.feeds)));
        }
        self.open_erasure(actor, request, comment).await
    }

    /// With every arrival of the same bytes.
    pub async fn propose_file_erasure(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<Review> {
        let scope = actor.require(Permission::Decide)?;
        let arrival = self.arrival(actor, id).await?;
        let comment = checked_reason(WHY, comment)?;
        if let Some(review) = arrival.erased_by {
            return Err(conflict!("This file has been erased already, by review {review}."));
        }
        let file = FoundFile::of(id, arrival.feed.clone(), arrival.filename);
        let found = Found { files: vec![file], ..Found::default() };
        let mut request = Request {
            what: Erasing::File,
            feeds: vec![arrival.feed],
            sought: None,
            found,
            searched: Default::default(),
        };
        let mut db = self.pool.acquire().await?;
        request.search(&mut db).await?;
        if !request.found.feeds().all(|feed| scope.has(feed)) {
            return Err(conflict!(
                "The same bytes were also sent to a feed that you may not see. Ask someone who may."
            ));
        }
        search::refuse_if_counted(&mut db, &request.found).await?;
        drop(db);
        self.open_erasure(actor, request, comment).await
    }

    /// Whether `propose_file_erasure` is the way to be rid of it.
    pub async fn has_never_counted(&self, id: ArrivalId) -> Result<bool> {
        let mut db = self.pool.acquire().await?;
        Ok(!search::has_counted(&mut db, &[id.0]).await?)
    }

    async fn searched_request(&self, actor: &Actor, asked: &Erase) -> Result<Request> {
        let scope = scope::narrowed(&actor.require(Permission::Decide)?, &asked.feeds)?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let mut db = self.pool.acquire().await?;
        let feeds = feeds::within(&mut db, &scope).await?;
        let (what, sought) = match (&asked.text, asked.cards) {
            (Some(text), false) => {
                (Erasing::Text, canonical_text(checked_text("text", text, limits::COMMENT_BYTES)?).into_owned())
            }
            (None, true) => (Erasing::Cards, cards::of(&mut db, &feeds).await?.iter().join(" ")),
            _ => return Err(invalid!("Give either the `text` to erase, or `cards`.")),
        };
        let feeds = feeds.iter().map(|feed| feed.feed.name.clone()).collect();
        let mut request =
            Request { what, feeds, sought: Some(sought), found: Found::default(), searched: Default::default() };
        request.check_comment(&asked.comment)?;
        if what == Erasing::Text || request.sought.as_ref().is_some_and(|numbers| !numbers.is_empty()) {
            request.search(&mut db).await?;
        }
        Ok(request)
    }

    /// Its review stands in the first feed that would lose something. Asking again leads to the same one.
    async fn open_erasure(&self, actor: &Actor, request: Request, comment: &str) -> Result<Review> {
        let Request { what, feeds, sought, found, searched } = request;
        let home = found.feeds().chain(&feeds).next().ok_or_else(|| invalid!("There is no feed yet."))?.clone();
        let first_file = found.files.first().filter(|_| what == Erasing::File).map(|file| file.arrival_id.0);
        let operation = self.operation(actor, Permission::Decide)?;
        let opened = operation.on_feed(&home, async |change, feed| {
            let same = sqlx::query_file_scalar!("sql/erasure/same.sql", what.as_str(), &feeds, sought, first_file);
            if let Some(same) = same.fetch_optional(change.db()).await? {
                change.discard();
                return Ok(ReviewId(same));
            }
            let id = reviews::propose_erasure(change, feed, actor, comment).await?;
            sqlx::query!(
                "INSERT INTO loadgate.erasures VALUES ($1, $2, $3, $4, $5, $6)",
                id.0,
                what.as_str(),
                &feeds,
                sought,
                json!(found),
                json!(searched)
            )
            .execute(change.db())
            .await?;
            Ok(id)
        });
        self.review(actor, opened.await?).await
    }
}
