//! A file's bytes, hashed on their way to a temporary file.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use loadgate_core::{Digest, limits};
use sha2::{Digest as _, Sha256};
use tempfile::{NamedTempFile, TempPath};
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio_util::io::ReaderStream;

const BUFFER_BYTES: usize = 512 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum UploadError {
    #[error("The file is larger than {}. Compress it with gzip, or send a shorter period.", limits::size(*.0))]
    TooLarge(usize),
    #[error("The upload broke off ({0}), so nothing was recorded. Send the file again.")]
    Interrupted(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

type Result<T, E = UploadError> = std::result::Result<T, E>;

pub struct Upload {
    file: TempPath,
    pub sha256: Digest,
    pub byte_count: u64,
}

impl Upload {
    pub fn check_size(byte_count: u64) -> Result<()> {
        let most = limits::get().arrival_bytes;
        if byte_count > most as u64 { Err(UploadError::TooLarge(most)) } else { Ok(()) }
    }

    pub async fn receive(chunks: impl Stream<Item = Result<Bytes, impl Display>>) -> Result<Self> {
        let mut chunks = std::pin::pin!(chunks);
        let (file, path) = NamedTempFile::new()?.into_parts();
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, tokio::fs::File::from_std(file));
        let mut hasher = Sha256::new();
        let mut byte_count = 0;
        let patience = Duration::from_secs(limits::get().stall_seconds as u64);
        let stalled = |_| UploadError::Interrupted(format!("nothing came for {} seconds", patience.as_secs()));
        while let Some(chunk) = tokio::time::timeout(patience, chunks.next()).await.map_err(stalled)? {
            let chunk = chunk.map_err(|error| UploadError::Interrupted(error.to_string()))?;
            byte_count += chunk.len() as u64;
            Self::check_size(byte_count)?;
            hasher.update(&chunk);
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Self { file: path, sha256: hasher.into(), byte_count })
    }

    /// Takes a temporary file over.
    pub async fn adopt(path: &Path) -> Result<Self> {
        Self::of_file(TempPath::try_from_path(path)?).await
    }

    pub async fn of_file(file: TempPath) -> Result<Self> {
        let mut chunks = ReaderStream::with_capacity(tokio::fs::File::open(&file).await?, BUFFER_BYTES);
        let mut hasher = Sha256::new();
        while let Some(chunk) = chunks.next().await {
            hasher.update(chunk?);
        }
        Ok(Self { byte_count: file.metadata()?.len(), sha256: hasher.into(), file })
    }

    pub fn path(&self) -> &Path {
        &self.file
    }
}
