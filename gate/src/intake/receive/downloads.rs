//! What an SFTP server has handed out. It may not do so again, so a download is stored before anything else is done.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::TryStreamExt;
use loadgate_connectors::source::Keeper;
use loadgate_connectors::source::listing::Entry;
use loadgate_connectors::upload::Upload;
use loadgate_core::Digest;
use sqlx::types::Json;
use tokio_util::io::ReaderStream;

use crate::{Result, Service};

const CHUNK_BYTES: usize = 1024 * 1024;
const PATIENCE: Duration = Duration::from_secs(3_600);

/// Those of one inbox.
#[derive(Clone, Copy)]
pub struct Downloads<'a> {
    pub service: &'a Service,
    pub feed: &'a str,
    pub source: &'a str,
}

pub struct Download {
    pub id: i64,
    pub entry: Entry,
    pub sha256: Digest,
}

impl Download {
    /// Its entry once the source no longer lists it. Whatever it was listed as, only its content is sure.
    pub fn as_unlisted(&self) -> Entry {
        Entry { is_vague: true, is_size_unknown: true, download: Some(self.id), ..self.entry.clone() }
    }
}

impl Keeper for Downloads<'_> {
    /// It waits for a database that is away, since this may be the only copy.
    async fn keep(&self, entry: &Entry, download: &Upload) -> anyhow::Result<()> {
        let began = Instant::now();
        loop {
            match self.store(entry, download).await {
                Err(_) if began.elapsed() < PATIENCE => tokio::time::sleep(Duration::from_secs(1)).await,
                stored => return stored,
            }
        }
    }
}

impl Downloads<'_> {
    async fn store(&self, entry: &Entry, download: &Upload) -> anyhow::Result<()> {
        let mut db = self.service.pool.begin().await?;
        let id = sqlx::query_scalar!(
            "INSERT INTO loadgate.downloads (feed, source, name, sha256, entry) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING RETURNING id",
            self.feed,
            self.source,
            entry.name,
            download.sha256.as_str(),
            Json(entry) as _
        );
        let Some(id) = id.fetch_optional(&mut *db).await? else { return Ok(()) };
        let mut chunks = ReaderStream::with_capacity(tokio::fs::File::open(download.path()).await?, CHUNK_BYTES);
        let mut position = 0;
        while let Some(chunk) = chunks.try_next().await? {
            sqlx::query!("INSERT INTO loadgate.download_chunks VALUES ($1, $2, $3)", id, position, &chunk[..])
                .execute(&mut *db)
                .await?;
            position += 1;
        }
        Ok(db.commit().await?)
    }

    /// Oldest first.
    pub async fn all(&self) -> Result<Vec<Download>> {
        let all = sqlx::query!(
            r#"SELECT id, entry AS "entry: Json<Entry>", sha256 FROM loadgate.downloads
               WHERE (feed, source) = ($1, $2) ORDER BY id"#,
            self.feed,
            self.source
        );
        Ok(all
            .map(|row| Download { id: row.id, entry: row.entry.0, sha256: row.sha256.into() })
            .fetch_all(&self.service.pool)
            .await?)
    }

    /// `None` if another server has just taken it.
    pub async fn bytes(&self, download: &Download) -> Result<Option<Upload>> {
        let chunks = sqlx::query_scalar!(
            "SELECT bytes FROM loadgate.download_chunks WHERE download_id = $1 ORDER BY position",
            download.id
        );
        let upload = Upload::receive(chunks.fetch(&self.service.pool).map_ok(Bytes::from)).await?;
        Ok(Some(upload).filter(|upload| upload.sha256 == download.sha256))
    }

    pub async fn forget(&self, name: &str, sha256: &Digest) -> Result<()> {
        sqlx::query!(
            "DELETE FROM loadgate.downloads WHERE (feed, source, name, sha256) = ($1, $2, $3, $4)",
            self.feed,
            self.source,
            name,
            sha256.as_str()
        )
        .execute(&self.service.pool)
        .await?;
        Ok(())
    }
}
