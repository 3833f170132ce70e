//! A person's word that a load is right, though a later file leaves it out.

use loadgate_core::{Act, Actor, Load, LoadId, Permission, Subject};

use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::{Result, Service, checked_reason, conflict};

impl Service {
    /// Later files may then leave it out too.
    pub async fn confirm(&self, actor: &Actor, id: LoadId, comment: &str) -> Result<Load> {
        let operation = self.operation(actor, Permission::Decide)?;
        operation
            .on_feed(&self.load(actor, id).await?.feed, async |change, _| {
                let comment = checked_reason("its rows are right", comment)?;
                let load =
                    loads::find(change.db(), Which::Ids(&[id])).await?.pop().filter(|load| load.left_out_by.is_some());
                let load = load.ok_or_else(|| {
                    conflict!("No later file leaves load {id} out, or it has been confirmed already.")
                })?;
                sqlx::query!("INSERT INTO loadgate.confirmations VALUES ($1, $2, $3)", id.0, actor.id.0, comment)
                    .execute(change.db())
                    .await?;
                change
                    .note(Subject { review_id: None, ..load.subject() }, Act::GapConfirmed { comment: comment.into() });
                Ok(())
            })
            .await?;
        self.load(actor, id).await
    }
}
