use crate::http::web::attachments;
use axum::Form;
use axum::extract::Path;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::{Badge, Choice, Grid, GridCell, Reason, Tone};
use loadgate_app::pages::open::answers::{AheadForm, AnswerPage, AnswersPage};
use loadgate_app::paths;
use loadgate_core::Permission;
use loadgate_core::assure::answer::{Answer, AnswerState};
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::paging::Paging;
use loadgate_gate::{Result, invalid};
use serde::Deserialize;

use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present::{self, Said};
use crate::http::web::visitor::{Visitor, form_error};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    kind: String,
    feed: String,
    vendor: String,
    from: String,
    to: String,
    comment: String,
}

pub async fn list(
    visitor: Visitor,
    uri: Uri,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply {
    visitor.show(list_page(&visitor, &uri, (filter, paging), Typed::default()).await?).await
}

pub async fn answer_ahead(visitor: Visitor, uri: Uri, Form(typed): Form<Typed>) -> Reply {
    visitor.actor.require_role(Permission::Decide)?;
    let vendor = Some(typed.vendor.trim()).filter(|vendor| !vendor.is_empty());
    let outcome = match (typed.kind.parse(), typed.from.parse(), typed.to.parse()) {
        (Ok(kind), Ok(from), Ok(to)) => {
            visitor
                .service
                .answer_ahead(&visitor.actor, &typed.feed, (kind, vendor), (from, Some(to)), &typed.comment)
                .await
        }
        _ => Err(invalid!("Write both days like 2026-05-31.")),
    };
    let (status, error) = match outcome {
        Ok(answer) => return Ok(Redirect::to(&paths::answer(answer.id)).into_response()),
        Err(error) => form_error(error, Some("comment").filter(|_| typed.comment.trim().is_empty()))?,
    };
    let page = list_page(&visitor, &uri, Default::default(), typed).await?;
    visitor.show_as(status, AnswersPage { error: Some(error), ..page }).await
}

async fn list_page(
    visitor: &Visitor,
    uri: &Uri,
    (filter, paging): (FeedFilter, Paging),
    typed: Typed,
) -> Result<AnswersPage> {
    let Visitor { actor, service, .. } = visitor;
    let found = service.answers(actor, filter.feed.as_deref(), paging).await?;
    let row = |answer: &Answer| {
        vec![
            GridCell::sentence(answer.sentence())
                .to(paths::answer(answer.id))
                .noting([(format!("“{}”", answer.comment), None)]),
            GridCell::text(answer.state.words()),
            GridCell::text(visitor.names.feed(&answer.feed)),
            GridCell::text(&answer.given_by).noting([(visitor.moment(answer.given_at), None)]),
            answer
                .money
                .as_ref()
                .filter(|money| money.iter().len() > 0)
                .map_or(GridCell::text("–"), |money| GridCell::money(present::money(money))),
        ]
    };
    let Typed { kind, feed, vendor, from, to, comment } = typed;
    let feeds = present::choices(service.feed_names(actor).await?);
    let kinds = vec![
        Choice::new(OpenKind::Absent, "No file will come"),
        Choice::new(OpenKind::Volume, "An unusual volume is right"),
    ];
    Ok(AnswersPage {
        answers: Grid {
            heads: present::heads(&["Answer", "State", "Feed", "By"], &["Money"]),
            rows: found.items.iter().map(row).collect(),
        },
        pager: present::pager(uri, "after", found.next),
        ahead: (visitor.may(Permission::Decide) && !feeds.is_empty()).then_some(AheadForm {
            feeds,
            kinds,
            feed,
            kind,
            vendor,
            from,
            to,
            comment,
        }),
        error: None,
    })
}

pub async fn show(visitor: Visitor, Path(id): Path<i64>) -> Reply {
    visitor.show(page(&visitor, id, None).await?).await
}

pub async fn revoke(visitor: Visitor, Path(id): Path<i64>, Form(Said { comment }): Form<Said>) -> Reply {
    let Err(error) = visitor.service.revoke_answer(&visitor.actor, id, &comment).await else {
        return Ok(Redirect::to(&paths::answer(id)).into_response());
    };
    let (status, error) = form_error(error, None)?;
    visitor.show_as(status, AnswerPage { error: Some(error), ..page(&visitor, id, Some(comment)).await? }).await
}

async fn page(visitor: &Visitor, id: i64, typed: Option<String>) -> Result<AnswerPage> {
    let answer = visitor.service.answer_by_id(&visitor.actor, id).await?;
    let mut story = vec![(answer.sentence(), None), (format!("{}: “{}”", answer.given_by, answer.comment), None)];
    story.extend(answer.review_id.map(|review| {
        let said = if answer.waits() {
            format!("Its items stay open until review {review} is approved.")
        } else {
            format!("It was put to a second person in review {review}.")
        };
        (said, Some(paths::review(review.0)))
    }));
    story.extend(answer.revoked_at.map(|at| {
        let who = answer.revoked_by.as_deref().unwrap_or_default();
        (
            format!(
                "{who} took it back on {}: “{}”",
                visitor.moment(at),
                answer.revocation.as_deref().unwrap_or_default()
            ),
            None,
        )
    }));
    story.extend(
        (answer.state == AnswerState::Lapsed)
            .then(|| ("What it answered has changed or ended since.".to_owned(), None)),
    );
    let tone = match answer.state {
        AnswerState::InForce => Tone::Good,
        AnswerState::Waiting => Tone::Waiting,
        _ => Tone::Quiet,
    };
    let may_revoke =
        visitor.may(Permission::Decide) && !matches!(answer.state, AnswerState::Revoked | AnswerState::Rejected);
    Ok(AnswerPage {
        attached: attachments::of(visitor, Holder::Answer(id)).await?,
        title: format!("Answer {id}"),
        lead: format!("In {}, on {}", visitor.names.feed(&answer.feed), visitor.moment(answer.given_at)),
        state: Badge::without_code(tone, answer.state.words()),
        story,
        items: answered_items(&answer),
        revocation: may_revoke.then(|| Reason {
            field: "revoke".to_owned(),
            action: paths::answer(id),
            summary: "Take this answer back",
            explanation: "What it answered is then open again.",
            button: "Take it back",
            typed,
        }),
        error: None,
    })
}

/// As they were seen.
pub(crate) fn answered_items(answer: &Answer) -> Grid {
    let row = |item: &OpenItem| {
        vec![
            GridCell::sentence(&item.sentence).to(super::items::source_href(item)),
            GridCell::money(present::money(&item.money)),
        ]
    };
    Grid { heads: present::heads(&["What it answers"], &["At stake"]), rows: answer.items.iter().map(row).collect() }
}
