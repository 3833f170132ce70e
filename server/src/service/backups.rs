//! Backups and restores, as the trail tells them.

use std::path::Path;

use loadgate_core::{Act, Subject};

use super::{COMMAND_LINE, Result, Service};
use crate::db::change::Change;

impl Service {
    pub async fn note_backup(&self, file: &Path) -> Result<()> {
        self.note(file, |filename| Act::DatabaseBackedUp { filename }).await
    }

    pub async fn note_restore(&self, file: &Path) -> Result<()> {
        self.note(file, |filename| Act::DatabaseRestored { filename }).await
    }

    async fn note(&self, file: &Path, act: fn(String) -> Act) -> Result<()> {
        let act = act(file.file_name().unwrap_or_default().to_string_lossy().into());
        Change::note_only(&self.pool, COMMAND_LINE, Subject::default(), act).await?;
        Ok(())
    }
}
