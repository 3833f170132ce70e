//! What a review's form does.

use axum::Form;
use axum::extract::Path;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use loadgate_app::pages::reviews::review::ReviewPage;
use loadgate_app::paths;
use loadgate_core::review::proposal::{ApproveAs, Terms};
use loadgate_core::{Permission, ReviewId, listed};
use loadgate_gate::conflict;
use loadgate_gate::reviews::{DiffFilter, QueueFilter, Verdict};
use serde::Deserialize;

use super::queue::in_queue;
use super::review::{Place, next_in_queue, page};
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::RowOffset;
use crate::http::web::visitor::{Visitor, form_error};

#[derive(Deserialize)]
pub struct Typed {
    version: i32,
    action: Action,
    #[serde(default)]
    comment: String,
    #[serde(default)]
    without_lines: String,
    #[serde(default)]
    withdraw_adjustments: bool,
    #[serde(default)]
    overtakes: String,
    /// Those that the page's figures were for.
    shown_terms: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Rejection,
    Comment,
    Try,
    #[serde(untagged)]
    Approval(ApproveAs),
}

pub async fn decide(
    visitor: Visitor,
    uri: Uri,
    Path(id): Path<ReviewId>,
    Params(place): Params<Place>,
    Params(queue): Params<QueueFilter>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Reply {
    let Visitor { actor, service, .. } = &visitor;
    actor.require_role(Permission::Decide)?;
    let typed: Typed = present::with_lists(&pairs)?;
    let overtakes = present::typed_lines(&typed.overtakes)?.into_iter().map(|id| ReviewId(id.into())).collect();
    let verdict =
        Verdict { version: Some(typed.version), comment: Some(typed.comment.clone()), approve_as: None, overtakes };
    let own_page = if place.queue { in_queue(id, &queue) } else { paths::review(id.0) };
    let mut tried = None;
    let outcome = async {
        let approve_as = match typed.action {
            Action::Rejection => return service.reject(actor, id, &verdict).await.map(drop),
            Action::Comment => return service.comment(actor, id, &typed.comment).await.map(drop),
            Action::Try => None,
            Action::Approval(approve_as) => Some(approve_as),
        };
        let terms = Terms {
            without_lines: present::typed_lines(&typed.without_lines)?,
            withdraw_adjustments: typed.withdraw_adjustments,
        };
        let on_terms = &tried.insert(service.review_on_terms(actor, id, &terms).await?).terms;
        let were_shown = typed.shown_terms.as_ref().is_none_or(|shown| {
            *shown == format!("{}/{}", listed(&on_terms.without_lines), on_terms.withdraw_adjustments)
        });
        match approve_as {
            None => Ok(()),
            Some(_) if !were_shown => Err(conflict!(
                "What you leave out changes the figures, so nothing was approved yet. Check them below, then approve."
            )),
            Some(_) => {
                service.approve_on(actor, id, &Verdict { approve_as, ..verdict.clone() }, &terms).await.map(drop)
            }
        }
    };
    let (status, error) = match (outcome.await, &typed.action) {
        (Ok(()), Action::Try) => (StatusCode::OK, None),
        (Ok(()), action) => {
            let next = if place.queue && !matches!(action, Action::Comment) {
                next_in_queue(&visitor, id, &queue).await?
            } else {
                None
            };
            return Ok(Redirect::to(&next.map_or(own_page, |next| format!("{next}&decided={id}"))).into_response());
        }
        (Err(error), _) => {
            form_error(error, Some("comment").filter(|_| tried.is_some() || typed.without_lines.is_empty()))
                .map(|(status, error)| (status, Some(error)))?
        }
    };
    let review = match tried {
        Some(tried) => tried,
        None => service.review(actor, id).await?,
    };
    let mut page = page(&visitor, review, &uri, &DiffFilter::default(), RowOffset::default()).await?;
    page.choices.rivals.iter_mut().for_each(|rival| rival.is_ticked = verdict.overtakes.contains(&ReviewId(rival.id)));
    visitor.show_as(status, ReviewPage { comment: typed.comment, action: own_page, error, ..page }).await
}
