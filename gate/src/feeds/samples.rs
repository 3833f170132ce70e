//! Making a feed from a sample file, over several requests.

use std::io::Write;

use loadgate_connectors::upload::{Upload, UploadError};
use loadgate_core::propose::{Answers, Proposal, Trial, propose};
use loadgate_core::read::{Parts, ReadError, Refusal};
use loadgate_core::{Act, Actor, Permission, Subject, limits};

use crate::{Error, Result, Service, checked_text, not_found};

pub struct Drafted {
    pub filename: String,
    /// Or why not even the sample's cells can be read.
    pub outcome: Result<(Proposal, Trial), Refusal>,
}

impl Service {
    /// Takes the place of the user's last sample.
    pub async fn keep_sample(&self, actor: &Actor, filename: &str, upload: Upload) -> Result<()> {
        let operation = self.operation(actor, Permission::AddFeeds)?;
        let filename = checked_text("file name", filename, limits::FILENAME_BYTES)?;
        if upload.byte_count > limits::get().sample_bytes as u64 {
            return Err(UploadError::TooLarge(limits::get().sample_bytes).into());
        }
        let bytes = tokio::fs::read(upload.path()).await?;
        operation
            .run(async |change| {
                sqlx::query!(
                    "INSERT INTO loadgate.samples VALUES ($1, $2, $3) ON CONFLICT (user_id) DO UPDATE
             SET filename = $2, bytes = $3",
                    actor.id.0,
                    filename,
                    bytes
                )
                .execute(change.db())
                .await?;
                change.note(
                    Subject::default(),
                    Act::FeedSampled { filename: filename.into(), file_sha256: upload.sha256 },
                );
                Ok(())
            })
            .await
    }

    pub async fn draft_feed(&self, actor: &Actor, answers: Answers) -> Result<Drafted> {
        let today = self.now().await?.date_naive();
        let draft = move |parts: &Parts| {
            let proposal = propose(parts, &answers, today)?;
            let trial = Trial::of(&proposal.toml, parts)?;
            Ok((proposal, trial))
        };
        let (filename, outcome) = self.with_sample(actor, draft).await?;
        Ok(Drafted { filename, outcome })
    }

    /// The sample's name, and what `read` makes of it.
    pub async fn with_sample<T: Send + 'static>(
        &self,
        actor: &Actor,
        read: impl FnOnce(&Parts) -> Result<T, ReadError> + Send + 'static,
    ) -> Result<(String, Result<T, Refusal>)> {
        actor.require_role(Permission::AddFeeds)?;
        let sample = sqlx::query!("SELECT filename, bytes FROM loadgate.samples WHERE user_id = $1", actor.id.0);
        let gone = || not_found!("You have no sample in progress. Start again under Feeds, with Add a feed.");
        let sample = sample.fetch_optional(&self.pool).await?.ok_or_else(gone)?;
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let filename = sample.filename.clone();
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&sample.bytes)?;
        let outcome = tokio::task::spawn_blocking(move || read(&Parts::open(file.path(), &sample.filename)?)).await;

        match outcome? {
            Ok(found) => Ok((filename, Ok(found))),
            Err(ReadError::Refused(refusal)) => Ok((filename, Err(*refusal))),
            Err(ReadError::Io(error)) => Err(error.into()),
        }
    }
}
