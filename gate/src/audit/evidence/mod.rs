//! The evidence pack: all that an auditor needs for one feed and period, as it stands at one moment.

mod archive;
mod close;
mod controls;
mod feed;
mod overview;
mod period;
mod reconciliation;
mod summary;
mod tables;

use archive::Archive;
use chrono::NaiveDate;
pub use close::Sampling;
use futures_util::TryStreamExt;
use loadgate_core::audit::Checkpoint;
use loadgate_core::limits::PACKED_FILENAME_CHARS;
use loadgate_core::{Act, Actor, Digest, ExportFormat, Permission, Subject};
use period::Period;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Selection, TrailFilter};
use crate::db::blobs;
use crate::scope::Visible;
use crate::table::{Export, read_back};
use crate::{Error, Result, Service, audit, checked_date, feeds, invalid};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PackRequest {
    pub feed: String,
    /// The first business date.
    pub from: NaiveDate,
    /// The last, included.
    pub to: NaiveDate,
    /// With the original files.
    #[serde(default)]
    pub files: bool,
}

impl Service {
    pub async fn evidence_pack(&self, actor: &Actor, request: &PackRequest) -> Result<Export> {
        let scope = actor.require(Permission::Read)?;
        let from = checked_date("first day", request.from)?;
        let to = checked_date("last day", request.to)?;
        if from > to {
            return Err(invalid!("The period's first day is after its last. Swap them."));
        }
        let name = self.feed_in(&scope, &request.feed).await?.feed.name.clone();
        let exported = Act::EvidenceExported { from, to, files: request.files };
        self.operation(actor, Permission::Read)?.note(Subject::feed(&name), exported).await?;

        self.refresh_ties().await?;
        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let visible = self.visible_in(&scope).await?;
        let mut db = self.snapshot().await?;
        let head = audit::head(&mut *db).await?;
        let mut archive = Archive::new()?;
        let period = Period { feed: feeds::by_name(&mut *db, &name, None).await?, from, to };
        self.add_feed(&mut db, &period, (actor, &visible, &head), &mut archive).await?;
        let files: Vec<(String, String)> =
            if request.files { period.fetch(&mut db, tables::FILES).await? } else { Vec::new() };
        drop(db);

        // What follows never changes, so it needs no snapshot.
        self.add_trail(visible, &head, &mut archive).await?;
        for (sha256, filename) in files {
            let sha256 = Digest::from(sha256);
            archive
                .add(
                    &format!("files/{sha256}-{}", plain_name(&filename)),
                    blobs::stream(self.pool.clone(), sha256).map_err(Error::from),
                )
                .await?;
        }
        Ok(Export { filename: format!("evidence-{name}-{from}-{to}.zip"), bytes: read_back(archive.finish().await?)? })
    }

    async fn add_trail(&self, visible: Visible, head: &Checkpoint, archive: &mut Archive) -> Result<()> {
        let whole = Selection { after: 0, through: head.seq, filter: TrailFilter::default(), visible };
        archive.add("trail.jsonl", audit::trail(self.pool.clone(), ExportFormat::Jsonl, whole)).await?;
        archive.add_text("checkpoint.json", json!(head).to_string() + "\n").await?;
        Ok(())
    }
}

/// A sender's name for a file must not decide where it is unpacked.
fn plain_name(filename: &str) -> String {
    let plain =
        filename.replace(|character: char| !character.is_ascii_alphanumeric() && !".-".contains(character), "_");
    plain[plain.len().saturating_sub(PACKED_FILENAME_CHARS)..].trim_end_matches('.').to_owned()
}
