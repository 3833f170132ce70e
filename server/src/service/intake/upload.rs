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

use crate::service::{Error, Result};

const BUFFER_BYTES: usize = 512 * 1024;

pub struct Upload {
    file: TempPath,
    pub(in crate::service) sha256: Digest,
    pub(in crate::service) byte_count: u64,
}

impl Upload {
    pub fn check_size(byte_count: u64) -> Result<()> {
        let most = limits::get().arrival_bytes;
        if byte_count > most as u64 { Err(Error::TooLarge(most)) } else { Ok(()) }
    }

    pub async fn receive(chunks: impl Stream<Item = Result<Bytes, impl Display>>) -> Result<Self> {
        let mut chunks = std::pin::pin!(chunks);
        let (file, path) = NamedTempFile::new()?.into_parts();
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, tokio::fs::File::from_std(file));
        let (mut hasher, mut byte_count) = (Sha256::new(), 0);
        let patience = Duration::from_secs(limits::get().stall_seconds as u64);
        let stalled = |_| Error::Interrupted(format!("nothing came for {} seconds", patience.as_secs()));
        while let Some(chunk) = tokio::time::timeout(patience, chunks.next()).await.map_err(stalled)? {
            let chunk = chunk.map_err(|error| Error::Interrupted(error.to_string()))?;
            byte_count += chunk.len() as u64;
            Self::check_size(byte_count)?;
            hasher.update(&chunk);
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Self { file: path, sha256: hasher.into(), byte_count })
    }

    /// Takes a temporary file over.
    pub(super) async fn adopt(path: &Path) -> Result<Self> {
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

    pub fn sha256(&self) -> &Digest {
        &self.sha256
    }

    pub fn byte_count(&self) -> u64 {
        self.byte_count
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file
    }
}
