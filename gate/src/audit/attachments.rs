//! Files that people add to a review, an answer or a close, such as the vendor's email. They are never read.

use std::fmt;

use chrono::{DateTime, Utc};
use futures_util::{StreamExt, TryStreamExt};
use loadgate_connectors::upload::Upload;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::audit::verification::Finding;
use loadgate_core::{Act, Actor, Digest, Permission, ReviewId, Subject, limits};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use crate::close::periods;
use crate::db::blobs;
use crate::table::Export;
use crate::{Error, Result, Service, checked_text, conflict, erasure, invalid, not_found};

/// What a file is attached to.
#[derive(Clone, Copy, Debug)]
pub enum Holder {
    Review(i64),
    Answer(i64),
    Close(i64),
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Attachment {
    pub id: i64,
    pub review_id: Option<i64>,
    pub answer_id: Option<i64>,
    pub close_id: Option<i64>,
    pub filename: String,
    pub sha256: Digest,
    pub byte_count: i64,
    /// The review by which its bytes are gone.
    #[serde(default)]
    pub erased_by: Option<i64>,
    pub added_by: String,
    pub added_at: DateTime<Utc>,
}

impl Holder {
    /// As a review's, an answer's and a close's id.
    fn ids(self) -> [Option<i64>; 3] {
        match self {
            Self::Review(id) => [Some(id), None, None],
            Self::Answer(id) => [None, Some(id), None],
            Self::Close(id) => [None, None, Some(id)],
        }
    }

    /// Such as `reviews/3`, in addresses and in a pack.
    pub fn path(self) -> String {
        self.to_string().replace(' ', "s/")
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Review(id) => write!(formatter, "review {id}"),
            Self::Answer(id) => write!(formatter, "answer {id}"),
            Self::Close(id) => write!(formatter, "close {id}"),
        }
    }
}

impl Attachment {
    pub fn check_size(byte_count: u64) -> Result<()> {
        match byte_count {
            0 => Err(invalid!("The file is empty, so it was not attached.")),
            1..=limits::ATTACHMENT_BYTES => Ok(()),
            _ => Err(invalid!(
                "An attachment has at most {} MiB. Attach the pages that matter, or say in a comment where it is kept.",
                limits::ATTACHMENT_BYTES >> 20
            )),
        }
    }

    fn holder(&self) -> Holder {
        let of_a_close = Holder::Close(self.close_id.unwrap_or_default());
        self.review_id.map(Holder::Review).or(self.answer_id.map(Holder::Answer)).unwrap_or(of_a_close)
    }
}

impl Service {
    /// The same bytes are attached once.
    pub async fn attach(&self, actor: &Actor, holder: Holder, filename: &str, file: Upload) -> Result<Attachment> {
        let operation = self.operation(actor, Permission::Decide)?;
        let (subject, kind) = self.opened_to(actor, holder).await?.ok_or_else(|| {
            conflict!("This {holder} is also about a feed that you may not see. Ask someone who may to attach it.")
        })?;
        let filename =
            checked_text("file name", filename.rsplit(['/', '\\']).next().unwrap_or_default(), limits::FILENAME_BYTES)?;
        if filename.is_empty() {
            return Err(invalid!("Give the attachment's `filename`."));
        }
        Attachment::check_size(file.byte_count)?;
        let [review_id, answer_id, close_id] = holder.ids();
        let Upload { sha256, byte_count, .. } = &file;
        operation
            .run(async |change| {
                blobs::store(change.db(), sha256, *byte_count, file.path()).await?;
                let insert = sqlx::query_scalar!(
                    "INSERT INTO loadgate.attachments (review_id, answer_id, close_id, filename, sha256,
                     byte_count, added_by)
                     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING id",
                    review_id,
                    answer_id,
                    close_id,
                    filename,
                    sha256.as_str(),
                    *byte_count as i64,
                    actor.id.0
                );
                if let Some(attachment_id) = insert.fetch_optional(change.db()).await? {
                    let (filename, sha256, byte_count) = (filename.to_owned(), sha256.clone(), *byte_count);
                    change.note(
                        subject,
                        Act::FileAttached { attachment_id, filename, sha256, byte_count, answer_id, close_id, kind },
                    );
                }
                change.discard_if_empty();
                let all = of(change.db(), holder).await?;
                if all.len() > limits::ATTACHMENTS {
                    return Err(invalid!(
                        "It has {} attachments already. Put the rest in one zip.",
                        limits::ATTACHMENTS
                    ));
                }
                all.into_iter()
                    .find(|own| own.sha256 == *sha256)
                    .ok_or_else(|| Error::internal("an attachment was not stored"))
            })
            .await
    }

    pub async fn attachments(&self, actor: &Actor, holder: Holder) -> Result<Vec<Attachment>> {
        match self.opened_to(actor, holder).await? {
            Some(_) => of(&mut *self.pool.acquire().await?, holder).await,
            None => Ok(Vec::new()),
        }
    }

    pub async fn export_attachment(&self, actor: &Actor, id: i64) -> Result<Export> {
        let operation = self.operation(actor, Permission::Read)?;
        let none = || not_found!("There is no attachment {id}.");
        let file = find(&mut *self.pool.acquire().await?, [None; 3], Some(id)).await?.pop().ok_or_else(none)?;
        let subject = match self.opened_to(actor, file.holder()).await {
            Ok(Some((subject, _))) => subject,
            Ok(None) | Err(Error::NotFound(_)) => return Err(none()),
            Err(other) => return Err(other),
        };
        erasure::refuse_if_gone(format_args!("Attachment {id} was"), file.erased_by.map(ReviewId))?;
        operation.note(subject, Act::FileExported { filename: file.filename.clone() }).await?;
        Ok(Export {
            filename: file.filename,
            bytes: blobs::stream(self.pool.clone(), file.sha256).map_err(Error::from).boxed(),
        })
    }

    /// Its subject in the trail, and the kind of its answer. `None` if its files may tell of a feed that is hidden.
    async fn opened_to(&self, actor: &Actor, holder: Holder) -> Result<Option<(Subject, Option<OpenKind>)>> {
        let visible = self.visible_in(&actor.require(Permission::Read)?).await?;
        let (subject, kind) = match holder {
            Holder::Review(id) => {
                let review = self.review(actor, ReviewId(id)).await?;
                (review.subject(), review.answer.map(|answer| answer.kind))
            }
            Holder::Answer(id) => {
                let answer = self.answer_by_id(actor, id).await?;
                (Subject::feed(&answer.feed), Some(answer.kind))
            }
            Holder::Close(id) => {
                let periods = periods::find(&mut *self.pool.acquire().await?, None, Some(id)).await?;
                if periods.iter().all(|period| !visible.feeds.has(&period.feed)) {
                    return Err(not_found!("There is no close {id}."));
                }
                return Ok(periods.iter().all(|period| visible.has_ties_of(&period.feed)).then(Default::default));
            }
        };
        let is_hidden =
            kind == Some(OpenKind::Tie) && subject.feed.as_deref().is_some_and(|feed| !visible.has_ties_of(feed));
        Ok((!is_hidden).then_some((subject, kind)))
    }
}

pub(crate) async fn of(db: &mut PgConnection, holder: Holder) -> Result<Vec<Attachment>> {
    find(db, holder.ids(), None).await
}

async fn find(
    db: &mut PgConnection,
    [review, answer, close]: [Option<i64>; 3],
    id: Option<i64>,
) -> Result<Vec<Attachment>> {
    Ok(sqlx::query_file_as!(Attachment, "sql/audit/attachments.sql", review, answer, close, id).fetch_all(db).await?)
}

/// For `verify`.
pub(crate) async fn check(db: &mut PgConnection) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let kept = sqlx::query!(
        "SELECT id, sha256 FROM loadgate.attachments
         WHERE sha256 NOT IN (SELECT sha256 FROM loadgate.erased_files) ORDER BY id"
    );
    for file in kept.fetch_all(&mut *db).await? {
        match blobs::to_file(db, &file.sha256.into()).await {
            Err(error) if blobs::is_altered(&error) => {
                findings.push(Finding::general(format!(
                    "The bytes of attachment {} are not those that were attached.",
                    file.id
                )));
            }
            other => drop(other?),
        }
    }
    Ok(findings)
}
