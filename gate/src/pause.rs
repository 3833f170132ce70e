//! A restored database may be a copy that runs beside the original, with its configuration. It would empty the
//! original's mailboxes, send its alerts and take over its published copy. So it waits for a person.

use loadgate_core::{Act, Actor, Permission, Subject};

use crate::operation::Operation;
use crate::{COMMAND_LINE, Result, Service};

pub const PAUSED: &str = "This database was restored, so inboxes, channels and publishing are paused. Resume them \
                          only if no other Loadgate uses the same ones: with `loadgate resume`, or as an admin on any \
                          page.";

impl Service {
    pub async fn is_paused(&self) -> Result<bool> {
        Ok(sqlx::query_scalar!(r#"SELECT EXISTS (TABLE loadgate.pause) AS "is_paused!""#).fetch_one(&self.pool).await?)
    }

    /// Returns whether it was paused.
    pub async fn resume(&self, actor: &Actor) -> Result<bool> {
        resume(self.operation(actor, Permission::ManageUsers)?).await
    }

    /// For a command on the database.
    pub async fn resume_as_operator(&self) -> Result<bool> {
        resume(self.operation_as(COMMAND_LINE)).await
    }
}

async fn resume(operation: Operation<'_>) -> Result<bool> {
    let resumed = operation.run(async |change| {
        let was_paused = sqlx::query!("DELETE FROM loadgate.pause").execute(change.db()).await?.rows_affected() > 0;
        if was_paused {
            change.note(Subject::default(), Act::DatabaseResumed);
        }
        change.discard_if_empty();
        Ok(was_paused)
    });
    resumed.await
}
