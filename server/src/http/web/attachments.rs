//! The files that are attached to a review, an answer or a close.

use axum::extract::{Multipart, Path};
use axum::response::{IntoResponse, Redirect};
use loadgate_app::components::AttachedFiles;
use loadgate_app::paths;
use loadgate_core::{Permission, limits};
use loadgate_gate::audit::attachments::Holder;
use loadgate_gate::{Result, invalid};

use super::intake::upload::read_form;
use super::visitor::Visitor;
use crate::http::download;
use crate::http::problem::Reply;

pub async fn of(visitor: &Visitor, holder: Holder) -> Result<AttachedFiles> {
    let files = visitor.service.attachments(&visitor.actor, holder).await?.into_iter().map(|file| {
        let said = format!("\"{}\", from {} on {}", file.filename, file.added_by, visitor.moment(file.added_at));
        match file.erased_by {
            Some(review) => (format!("{said}. Review {review} has erased it."), None),
            None => (said, Some(paths::attachment(file.id))),
        }
    });
    Ok(AttachedFiles {
        files: files.collect(),
        action: visitor.may(Permission::Decide).then(|| format!("/{}/attachments", holder.path())),
        most_mib: limits::ATTACHMENT_BYTES >> 20,
    })
}

pub async fn download(visitor: Visitor, Path(id): Path<i64>) -> Reply {
    download::attached(&visitor.service, &visitor.actor, id).await
}

pub async fn add_to_review(visitor: Visitor, Path(id): Path<i64>, form: Multipart) -> Reply {
    add(&visitor, Holder::Review(id), form).await
}

pub async fn add_to_answer(visitor: Visitor, Path(id): Path<i64>, form: Multipart) -> Reply {
    add(&visitor, Holder::Answer(id), form).await
}

pub async fn add_to_close(visitor: Visitor, Path(id): Path<i64>, form: Multipart) -> Reply {
    add(&visitor, Holder::Close(id), form).await
}

async fn add(visitor: &Visitor, holder: Holder, mut form: Multipart) -> Reply {
    visitor.actor.require_role(Permission::Decide)?;
    let (filename, file) =
        read_form(visitor, &mut form).await?.1.ok_or_else(|| invalid!("Choose a file to attach."))?;
    visitor.service.attach(&visitor.actor, holder, &filename, file).await?;
    Ok(Redirect::to(&format!("/{}#attachments", holder.path())).into_response())
}
