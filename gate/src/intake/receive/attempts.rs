//! No file may stop a server twice.
//!
//! A server notes each file that it begins to read. If another finds that note, the file may have stopped the first,
//! or the first may only have been killed. A process of its own then tries the file, and shows which.

use std::path::Path;
use std::process::{Command, Stdio};

use loadgate_core::read::{Problem, Refusal};
use loadgate_core::{Digest, Reason};

use crate::feeds::Versioned;
use crate::{Result, Service, feeds};

/// Each with the file's name.
pub(crate) enum ReadAs<'a> {
    Feed(&'a Versioned, &'a str),
    Sample(&'a str),
}

/// The file's hash, or why it must not be read here.
pub(super) type Attempt = Result<Digest, Refusal>;

impl Service {
    pub(crate) async fn attempt(&self, sha256: &Digest, path: &Path, read_as: ReadAs<'_>) -> Result<Attempt> {
        let Some((program, server)) = self.trials.as_deref() else { return Ok(Ok(sha256.clone())) };
        // Waiting for the disk would cost every file a second flush.
        let suspected = sqlx::query_scalar!(
            r#"WITH noted AS (INSERT INTO loadgate.attempts VALUES ($1, $2) ON CONFLICT DO NOTHING)
               SELECT EXISTS (SELECT FROM loadgate.attempts WHERE file_sha256 = $1 AND server <> $2) AS "suspected!"
               FROM set_config('synchronous_commit', 'off', true)"#,
            sha256.as_str(),
            server
        );
        if !suspected.fetch_one(&self.pool).await? || self.survives(program, path, read_as).await? {
            return Ok(Ok(sha256.clone()));
        }
        let message = "Reading this file stopped a server, and stops the reader again, most likely for want of \
                       memory. Send it as CSV or in smaller files, or give the server more memory.";
        Ok(Err(Problem::new(Reason::Unreadable, message).into()))
    }

    pub(crate) async fn end_attempt(&self, attempt: Attempt) {
        if let (Ok(sha256), Some(_)) = (attempt, &self.trials) {
            let ended = sqlx::query!(
                "DELETE FROM loadgate.attempts
                 WHERE file_sha256 = $1 AND set_config('synchronous_commit', 'off', true) IS NOT NULL",
                sha256.as_str()
            );
            // A note that stays costs one needless trial.
            drop(ended.execute(&self.pool).await);
        }
    }

    async fn survives(&self, program: &Path, path: &Path, read_as: ReadAs<'_>) -> Result<bool> {
        let folder = tempfile::tempdir()?;
        let mut trial = Command::new(program);
        let filename = match read_as {
            ReadAs::Feed(feed, filename) => {
                let mut versions = feeds::versions(&self.pool, &feed.feed.name).await?;
                std::fs::write(folder.path().join("feed"), versions.pop().map(|last| last.toml).unwrap_or_default())?;
                trial.args(["fingerprint", "--feed"]).arg(folder.path().join("feed"));
                filename
            }
            ReadAs::Sample(filename) => {
                trial.args(["feed", "init"]);
                filename
            }
        };
        // Under its own name, which the feed may read.
        let named = tempfile::tempdir()?;
        let link = Path::new(filename).file_name().map(|name| named.path().join(name));
        let link = link.filter(|link| std::os::unix::fs::symlink(path, link).is_ok());
        trial.arg(link.as_deref().unwrap_or(path)).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(tokio::task::spawn_blocking(move || trial.status()).await??.code().is_some())
    }
}
