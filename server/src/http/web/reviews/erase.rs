//! Asking for the erasure of a text or of card numbers, and what its review shows.

use axum::Form;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{FormError, Grid, GridCell};
use loadgate_app::pages::reviews::erase::{ErasePage, ShownErasure};
use loadgate_app::paths;
use loadgate_core::sensitive::{Erasing, FoundCopy, FoundFile};
use loadgate_core::{Permission, ReviewState, grouped, listed};
use loadgate_gate::Result;
use loadgate_gate::erasure::Erase;
use loadgate_gate::reviews::ReviewWithDiff;
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

const SHOWN_FILES: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    text: String,
    feed: String,
    comment: String,
    /// That of the button.
    cards: bool,
}

pub async fn form(visitor: Visitor, Params(typed): Params<Typed>) -> Reply {
    visitor.actor.require_role(Permission::Decide)?;
    visitor.show(page(&visitor, typed, None).await?).await
}

pub async fn propose(visitor: Visitor, Form(typed): Form<Typed>) -> Reply {
    let asked = Erase {
        text: (!typed.cards).then(|| typed.text.clone()),
        cards: typed.cards,
        feeds: Vec::from_iter(Some(typed.feed.clone()).filter(|feed| !feed.is_empty())),
        comment: typed.comment.clone(),
        dry_run: false,
    };
    let (status, error) = match visitor.service.propose_erasure(&visitor.actor, &asked).await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => {
            let is_about_the_comment = error.to_string().contains("comment");
            form_error(
                error,
                if is_about_the_comment { Some("comment") } else { Some("text").filter(|_| !typed.cards) },
            )?
        }
    };
    visitor.show_as(status, page(&visitor, typed, Some(error)).await?).await
}

async fn page(
    visitor: &Visitor,
    Typed { text, feed, comment, .. }: Typed,
    error: Option<FormError>,
) -> Result<ErasePage> {
    let feeds = present::choices(visitor.service.feed_names(&visitor.actor).await?);
    Ok(ErasePage { text, feeds, feed, comment, error })
}

pub(super) fn shown(ReviewWithDiff { review, receipt, .. }: &ReviewWithDiff) -> Option<ShownErasure> {
    let erasure = review.erasure.as_ref()?;
    let found = &erasure.found;
    let is_open = review.state == ReviewState::Open;
    let file = |FoundFile { arrival_id, feed, filename, rows, counted_rows, columns, review_id }: &FoundFile| {
        let closes = review_id
            .filter(|_| is_open)
            .map(|id| (format!("Review {id} of it is rejected too."), Some(paths::review(id.0))));
        let place = match (erasure.what, &columns[..]) {
            (Erasing::File, _) => "The whole file".to_owned(),
            (_, []) => "Only in the file".to_owned(),
            _ => listed(columns),
        };
        vec![
            GridCell::text(filename)
                .to(paths::arrival(arrival_id.0))
                .noting([(feed.clone(), None)].into_iter().chain(closes)),
            GridCell::text(place),
            GridCell::text(grouped(rows)),
            GridCell::text(grouped(counted_rows)),
        ]
    };
    let attachments = found
        .attachments
        .iter()
        .map(|file| (format!("The attachment \"{}\"", file.filename), is_open.then(|| paths::attachment(file.id))));
    let copies = found
        .copies
        .iter()
        .map(|FoundCopy { feed, location, .. }| (format!("The published copy of {feed}, in {location}"), None));
    let unlisted =
        (found.files.len() > SHOWN_FILES).then(|| (format!("{} more files", found.files.len() - SHOWN_FILES), None));
    let heading = match review.state {
        ReviewState::Open => "What would go",
        ReviewState::Approved => "What went",
        _ => "What would have gone",
    };
    Some(ShownErasure {
        heading,
        text: erasure.text.clone(),
        summary: format!("In all: {}. Searched: {}.", listed(erasure.what_goes()), listed(&erasure.feeds)),
        files: Grid {
            heads: present::heads(&["File", "Where"], &["Stored rows", "Of those, counted"]),
            rows: found.files.iter().take(SHOWN_FILES).map(file).collect(),
        },
        others: unlisted.into_iter().chain(attachments).chain(copies).collect(),
        cautions: erasure.cautions(),
        is_open,
        receipt: receipt.clone(),
    })
}
