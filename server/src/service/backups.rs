//! Backups and restores, as the trail tells them.

use std::path::Path;

use serde_json::json;

use super::{COMMAND_LINE, Result, Service};
use crate::db::change::Change;
use crate::domain::chain::{Action, Subject};

impl Service {
    pub async fn note_backup(&self, file: &Path) -> Result<()> {
        self.note(Action::DatabaseBackedUp, file).await
    }

    pub async fn note_restore(&self, file: &Path) -> Result<()> {
        self.note(Action::DatabaseRestored, file).await
    }

    async fn note(&self, action: Action, file: &Path) -> Result<()> {
        let after = json!({"filename": file.file_name().unwrap_or_default().to_string_lossy()});
        Change::only_record(&self.pool, COMMAND_LINE, action, Subject::default(), after).await?;
        Ok(())
    }
}
