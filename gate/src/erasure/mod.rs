//! Erasing a file, a text or card numbers: `propose` opens the review, `search` finds what would go, and `act` takes it.

mod act;
mod cards;
pub(crate) mod known;
mod messages;
mod propose;
mod rows;
pub(crate) mod seal;
mod search;
mod ties;

pub(crate) use act::{erase, erase_files, forget};
use loadgate_core::sensitive::{Erasing, Erasure, Found, Needle};
use loadgate_core::{Review, ReviewId, ReviewState};
pub use propose::Erase;
use search::Searched;
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::db::types::Sql;
use crate::{Error, Result, invalid};

/// An erasure as it is stored.
struct Request {
    what: Erasing,
    feeds: Vec<String>,
    /// The text, or the card numbers between spaces.
    sought: Option<String>,
    found: Found,
    searched: Searched,
}

impl Request {
    async fn of(db: &mut PgConnection, review: ReviewId) -> Result<Self> {
        Self::find(db, review).await?.ok_or_else(|| Error::internal(format!("review {review} has no erasure")))
    }

    async fn find(db: &mut PgConnection, review: ReviewId) -> Result<Option<Self>> {
        let stored = sqlx::query!(
            r#"SELECT what AS "what: Sql<Erasing>", feeds, sought, found AS "found: Json<Found>",
                      searched AS "searched: Json<Searched>"
               FROM loadgate.erasures WHERE review_id = $1"#,
            review.0
        );
        let Some(stored) = stored.fetch_optional(db).await? else { return Ok(None) };
        let (what, found, searched) = (stored.what.0, stored.found.0, stored.searched.0);
        Ok(Some(Self { what, feeds: stored.feeds, sought: stored.sought, found, searched }))
    }

    /// `None` for a file's, and once its review has closed.
    fn needle(&self) -> Result<Option<Needle>> {
        let needle = |sought: &String| match self.what {
            Erasing::Cards => Ok(Needle::Cards(sought.split(' ').filter_map(|number| number.parse().ok()).collect())),
            _ => Needle::text(sought).map_err(Error::Invalid),
        };
        self.sought.as_ref().map(needle).transpose()
    }

    fn check_comment(&self, comment: &str) -> Result<()> {
        if self.needle()?.is_some_and(|needle| needle.is_in(&loadgate_core::canonical_text(comment), &[])) {
            return Err(invalid!(
                "The comment holds what is to be erased, and the audit trail would keep it for good. Name the request \
                 by its number instead."
            ));
        }
        Ok(())
    }

    fn shown(self) -> Erasure {
        let text = self.sought.filter(|_| self.what == Erasing::Text);
        Erasure { what: self.what, feeds: self.feeds, text, found: self.found }
    }
}

/// As far as it has been searched for. `None` while its review is being opened.
pub(crate) async fn of(db: &mut PgConnection, review: ReviewId) -> Result<Option<Erasure>> {
    Ok(Request::find(db, review).await?.map(Request::shown))
}

/// An open one comes to show what has arrived since it was proposed too, as its approval would find it.
pub(crate) async fn bring_up_to_date(db: &mut PgConnection, review: &mut Review) -> Result<()> {
    if review.erasure.is_some() && review.state == ReviewState::Open {
        let mut request = Request::of(db, review.id).await?;
        request.search(db).await?;
        review.erasure = Some(request.shown());
    }
    Ok(())
}

pub(crate) async fn check_comment(db: &mut PgConnection, review: &Review, comment: &str) -> Result<()> {
    if review.erasure.is_none() { Ok(()) } else { Request::of(db, review.id).await?.check_comment(comment) }
}

/// For whatever asks for bytes or rows that are gone.
pub(crate) fn refuse_if_gone(what: impl std::fmt::Display, erased_by: Option<ReviewId>) -> Result<()> {
    erased_by.map_or(Ok(()), |review| Err(Error::Erased(format!("{what} erased, by review {review}."))))
}
