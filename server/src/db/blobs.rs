//! Original bytes: compressed, chunked, and stored once per SHA-256.

use std::io;
use std::path::Path;

use bytes::Bytes;
use futures_util::Stream;
use sha2::{Digest as _, Sha256};
use sqlx::{PgConnection, PgPool};
use tokio::io::AsyncReadExt;

use crate::domain::fingerprint::Digest;

const CHUNK_BYTES: usize = 1024 * 1024;
const ZSTD_LEVEL: i32 = 1;

pub async fn store(db: &mut PgConnection, sha256: &Digest, byte_count: u64, path: &Path) -> sqlx::Result<()> {
    let sha256 = sha256.as_str();
    let insert =
        sqlx::query!("INSERT INTO loadgate.blobs VALUES ($1, $2) ON CONFLICT DO NOTHING", sha256, byte_count as i64);
    if insert.execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(());
    }
    let mut file = tokio::fs::File::open(path).await?;
    for position in 0..byte_count.div_ceil(CHUNK_BYTES as u64) {
        let mut chunk = vec![0; CHUNK_BYTES.min(byte_count as usize - position as usize * CHUNK_BYTES)];
        file.read_exact(&mut chunk).await?;
        let packed = tokio::task::spawn_blocking(move || zstd::bulk::compress(&chunk, ZSTD_LEVEL));
        let packed = packed.await.map_err(io::Error::other)??;
        sqlx::query!("INSERT INTO loadgate.blob_chunks VALUES ($1, $2, $3)", sha256, position as i32, packed)
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

/// Fails before the last chunk if the bytes are no longer those that arrived.
pub fn stream(pool: PgPool, sha256: Digest) -> impl Stream<Item = sqlx::Result<Bytes>> + Send + 'static {
    async_stream::try_stream! {
        let (mut hasher, mut held) = (Sha256::new(), Bytes::new());
        for position in 0.. {
            let query = sqlx::query_scalar!(
                "SELECT zstd FROM loadgate.blob_chunks WHERE sha256 = $1 AND position = $2",
                sha256.as_str(),
                position
            );
            let Some(packed) = query.fetch_optional(&pool).await? else { break };
            let chunk = Bytes::from(zstd::bulk::decompress(&packed, CHUNK_BYTES)?);
            hasher.update(&chunk);
            yield std::mem::replace(&mut held, chunk);
        }
        if Digest::from(hasher) != sha256 {
            Err(io::Error::other(format!("the stored bytes of {sha256} no longer have that hash")))?;
        }
        yield held;
    }
}
