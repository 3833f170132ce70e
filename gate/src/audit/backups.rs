//! Backups and restores, as the trail tells them.

use std::path::Path;

use loadgate_core::{Act, Subject};

use crate::{COMMAND_LINE, Result, Service};

impl Service {
    pub async fn note_backup(&self, file: &Path) -> Result<()> {
        self.note(file, |filename| Act::DatabaseBackedUp { filename }).await
    }

    /// It pauses the database.
    pub async fn note_restore(&self, file: &Path) -> Result<()> {
        sqlx::query!("INSERT INTO loadgate.pause VALUES (now())").execute(&self.pool).await?;
        self.note(file, |filename| Act::DatabaseRestored { filename }).await
    }

    async fn note(&self, file: &Path, act: fn(String) -> Act) -> Result<()> {
        let act = act(file.file_name().unwrap_or_default().to_string_lossy().into());
        self.operation_as(COMMAND_LINE).note(Subject::default(), act).await?;
        Ok(())
    }
}
