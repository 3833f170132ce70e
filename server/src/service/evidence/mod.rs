//! The evidence pack: all that an auditor needs for one feed and period, as it stands at one moment.

mod archive;
mod reconciliation;
mod summary;
mod tables;

use chrono::NaiveDate;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::Arguments as _;
use sqlx::PgConnection;
use sqlx::postgres::PgArguments;

use archive::Archive;

use super::audit::{self, Selection, TrailFilter};
use super::feeds::{self, Versioned};
use super::reviews::{self, DiffFilter};
use super::table::{Export, ExportFormat, Table, read_back};
use super::{Error, Result, Service, checked_date};
use crate::db::blobs;
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::fingerprint::Digest;
use crate::domain::ids::ReviewId;

const NAME_CHARS: usize = 80;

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

/// The loads that a pack is about.
struct Period {
    feed: Versioned,
    from: NaiveDate,
    to: NaiveDate,
}

impl Period {
    /// Gives a query the ids of those loads as `asked`, the feed's id as `$1`, and the dates as `$2` and `$3`.
    fn query(&self, query: &str) -> Result<(String, PgArguments)> {
        let mut arguments = PgArguments::default();
        [arguments.add(self.feed.id), arguments.add(self.from), arguments.add(self.to)]
            .into_iter()
            .try_for_each(|added| added)
            .map_err(Error::internal)?;
        Ok((
            format!(
                "WITH asked AS (SELECT id FROM loadgate.filed_loads WHERE feed_id = $1 AND day BETWEEN $2 AND $3) {query}"
            ),
            arguments,
        ))
    }

    async fn fetch<T>(&self, db: &mut PgConnection, query: &str) -> Result<Vec<T>>
    where
        T: for<'row> sqlx::FromRow<'row, sqlx::postgres::PgRow> + Send + Unpin,
    {
        let (query, arguments) = self.query(query)?;
        Ok(sqlx::query_as_with(sqlx::AssertSqlSafe(query), arguments).fetch_all(db).await?)
    }
}

impl Service {
    pub async fn evidence_pack(&self, actor: &Actor, request: &PackRequest) -> Result<Export> {
        actor.require(Permission::Read)?;
        let (from, to) = (checked_date("first day", request.from)?, checked_date("last day", request.to)?);
        if from > to {
            return Err(Error::Invalid("The period's first day is after its last. Swap them.".to_owned()));
        }
        let name = feeds::by_name(&self.pool, &request.feed, None).await?.feed.name.clone();
        let asked = json!({"from": from, "to": to, "files": request.files});
        Change::only_record(&self.pool, &actor.name, Action::EvidenceExported, Subject::feed(&name), asked).await?;

        let _turn = self.exports.acquire().await.map_err(Error::internal)?;
        let mut db = self.snapshot().await?;
        let (head, mut archive) = (audit::head(&mut *db).await?, Archive::new()?);
        let period = Period { feed: feeds::by_name(&mut *db, &name, None).await?, from, to };
        let figures = reconciliation::of(&mut db, &period).await?;
        archive
            .add_text("summary.txt", summary::front_page(&period, &figures, &actor.name, self.now().await?, &head))
            .await?;
        for (filename, query) in tables::ALL {
            let (query, arguments) = period.query(query)?;
            archive
                .add(filename, Table::of_query(&mut db, "", query, arguments).await?.encode(ExportFormat::Csv))
                .await?;
        }
        self.add_reviews(&mut db, &period, &mut archive).await?;
        for version in feeds::versions(&mut *db, &name).await? {
            archive.add_text(&format!("feed-versions/{}.toml", version.version), version.toml).await?;
        }
        let files = if request.files { period.fetch(&mut db, tables::FILES).await? } else { Vec::new() };
        drop(db);

        // What follows never changes, so it needs no snapshot.
        let whole = Selection { after: 0, through: head.seq, filter: TrailFilter::default() };
        archive.add("trail.jsonl", audit::trail(self.pool.clone(), ExportFormat::Jsonl, whole)).await?;
        archive.add_text("checkpoint.json", json!(head).to_string() + "\n").await?;
        for (sha256, filename) in files {
            archive
                .add(&path_of(&sha256, filename), blobs::stream(self.pool.clone(), sha256).map_err(Error::from))
                .await?;
        }
        Ok(Export { filename: format!("evidence-{name}-{from}-{to}.zip"), bytes: read_back(archive.finish().await?)? })
    }

    async fn add_reviews(&self, db: &mut PgConnection, period: &Period, archive: &mut Archive) -> Result<()> {
        for (id,) in period.fetch::<(ReviewId,)>(db, tables::REVIEWS).await? {
            let review = reviews::one(db, id).await?;
            archive
                .add(
                    &format!("reviews/{id}-diff.csv"),
                    reviews::diff_csv(self.compare(db, &review).await?, DiffFilter::default()),
                )
                .await?;
            archive
                .add_text(&format!("reviews/{id}.txt"), summary::review_page(&self.add_diff(db, review).await?))
                .await?;
        }
        Ok(())
    }
}

/// A sender's name for a file must not decide where it is unpacked.
fn path_of(sha256: &Digest, filename: String) -> String {
    let plain =
        filename.replace(|character: char| !character.is_ascii_alphanumeric() && !".-".contains(character), "_");
    format!("files/{sha256}-{}", plain[plain.len().saturating_sub(NAME_CHARS)..].trim_end_matches('.'))
}
