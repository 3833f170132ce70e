//! An encrypted file's content. It is stored beside the bytes as sent, so that no later reading needs the key.

use std::path::Path;

use loadgate_connectors::upload::Upload;
use loadgate_core::read::{ReadError, Refusal};
use loadgate_core::{Act, ArrivalId, Subject};

use crate::db::blobs;
use crate::operation::Change;
use crate::{Result, Service};

pub(crate) struct Decrypted {
    pub content: Upload,
    signed_by: Vec<String>,
}

/// `None` for a file that came plain.
pub(super) type Decryption = Result<Option<Decrypted>, Refusal>;

impl Service {
    pub(crate) async fn decrypt(&self, feed: &str, path: &Path) -> Result<Decryption> {
        let Some(keyring) = self.keyrings.get(feed).cloned() else { return Ok(Ok(None)) };
        let path = path.to_owned();
        let plain = tempfile::NamedTempFile::new()?.into_temp_path();
        let written = plain.to_path_buf();
        match tokio::task::spawn_blocking(move || keyring.unseal(&path, &written)).await? {
            Ok(None) => Ok(Ok(None)),
            Ok(Some(signed_by)) => Ok(Ok(Some(Decrypted { content: Upload::of_file(plain).await?, signed_by }))),
            Err(ReadError::Refused(refusal)) => Ok(Err(*refusal)),
            Err(ReadError::Io(error)) => Err(error.into()),
        }
    }
}

impl Decrypted {
    pub async fn store(&self, change: &mut Change) -> Result<()> {
        Ok(blobs::store(change.db(), &self.content.sha256, self.content.byte_count, self.content.path()).await?)
    }

    pub async fn note(&self, change: &mut Change, feed: &str, arrival: ArrivalId) -> Result<()> {
        let sha256 = self.content.sha256.clone();
        let signed_by = self.signed_by.clone();
        sqlx::query!("INSERT INTO loadgate.decryptions VALUES ($1, $2, $3)", arrival.0, sha256.as_str(), &signed_by)
            .execute(change.db())
            .await?;
        change.note(
            Subject { arrival_id: Some(arrival), ..Subject::feed(feed) },
            Act::ArrivalDecrypted { sha256, signed_by },
        );
        Ok(())
    }
}
