//! Original bytes: compressed, chunked, and stored once per SHA-256.

use std::io;
use std::io::Read;
use std::path::Path;

use bytes::Bytes;
use futures_util::Stream;
use loadgate_core::Digest;
use sha2::{Digest as _, Sha256};
use sqlx::{PgConnection, PgExecutor, PgPool};
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

const CHUNK_BYTES: usize = 1024 * 1024;
const ZSTD_LEVEL: i32 = 1;

/// So many chunks are compressed ahead, while the connection is busy with something else.
const WAITING_CHUNKS: usize = 64;

pub async fn store(db: &mut PgConnection, sha256: &Digest, byte_count: u64, path: &Path) -> sqlx::Result<()> {
    claim(db, sha256, byte_count, path).await?.store(db).await
}

/// Bytes that are being compressed on another thread. They must be stored before the transaction commits.
#[must_use]
pub struct Claimed {
    sha256: Digest,
    /// None if the bytes are stored already.
    chunk_count: u64,
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
}

/// Waits for any other transaction that is storing the same bytes.
pub async fn claim(db: &mut PgConnection, sha256: &Digest, byte_count: u64, path: &Path) -> sqlx::Result<Claimed> {
    let insert = sqlx::query!(
        "INSERT INTO loadgate.blobs VALUES ($1, $2) ON CONFLICT DO NOTHING",
        sha256.as_str(),
        byte_count as i64
    );
    let chunk_count = insert.execute(db).await?.rows_affected() * byte_count.div_ceil(CHUNK_BYTES as u64);
    let (packed, chunks) = mpsc::channel(WAITING_CHUNKS);
    let mut file = std::fs::File::open(path)?;
    tokio::task::spawn_blocking(move || {
        let mut chunk = Vec::new();
        (0..chunk_count).try_for_each(|position| {
            chunk.resize(CHUNK_BYTES.min(byte_count as usize - position as usize * CHUNK_BYTES), 0);
            packed.blocking_send(file.read_exact(&mut chunk).and_then(|()| zstd::bulk::compress(&chunk, ZSTD_LEVEL)))
        })
    });
    Ok(Claimed { sha256: sha256.clone(), chunk_count, chunks })
}

impl Claimed {
    pub async fn store(mut self, db: &mut PgConnection) -> sqlx::Result<()> {
        for position in 0..self.chunk_count as i32 {
            let packed = self.chunks.recv().await.ok_or_else(|| io::Error::other("the compression ended early"))??;
            sqlx::query!(
                "INSERT INTO loadgate.blob_chunks VALUES ($1, $2, $3)",
                self.sha256.as_str(),
                position,
                packed
            )
            .execute(&mut *db)
            .await?;
        }
        Ok(())
    }
}

/// Fails before the last chunk if the bytes are no longer those that arrived.
pub fn stream(pool: PgPool, sha256: Digest) -> impl Stream<Item = sqlx::Result<Bytes>> + Send + 'static {
    async_stream::try_stream! {
            let mut chunks = Chunks::of(&sha256);
    let mut held = Bytes::new();
            while let Some(chunk) = chunks.next(&pool).await? {
                yield std::mem::replace(&mut held, chunk);
            }
            yield held;
        }
}

pub async fn to_file(db: &mut PgConnection, sha256: &Digest) -> sqlx::Result<TempPath> {
    let (file, path) = NamedTempFile::new()?.into_parts();
    let mut file = tokio::fs::File::from_std(file);
    let mut chunks = Chunks::of(sha256);
    while let Some(chunk) = chunks.next(&mut *db).await? {
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    Ok(path)
}

/// Whether the error says that stored bytes have changed, and not that this machine has failed.
pub fn is_altered(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Io(error) if error.kind() == io::ErrorKind::InvalidData)
}

struct Chunks<'a> {
    sha256: &'a Digest,
    position: i32,
    hasher: Sha256,
}

impl<'a> Chunks<'a> {
    fn of(sha256: &'a Digest) -> Self {
        Self { sha256, position: 0, hasher: Sha256::new() }
    }

    async fn next(&mut self, db: impl PgExecutor<'_>) -> sqlx::Result<Option<Bytes>> {
        let query = sqlx::query_scalar!(
            "SELECT zstd FROM loadgate.blob_chunks WHERE sha256 = $1 AND position = $2",
            self.sha256.as_str(),
            self.position
        );
        let message = || format!("the stored bytes of {} no longer have that hash", self.sha256);
        let altered = || io::Error::new(io::ErrorKind::InvalidData, message());
        let Some(packed) = query.fetch_optional(db).await? else {
            return if Digest::from(self.hasher.clone()) == *self.sha256 { Ok(None) } else { Err(altered().into()) };
        };
        let chunk = zstd::bulk::decompress(&packed, CHUNK_BYTES).map_err(|_| altered())?;
        self.hasher.update(&chunk);
        self.position += 1;
        Ok(Some(chunk.into()))
    }
}
