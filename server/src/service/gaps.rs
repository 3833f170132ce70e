//! A person's word that a load is right, though a later edition of its file leaves it out.

use loadgate_core::{Act, Actor, Load, LoadId, Permission, Subject};

use super::loads::{self, Which};
use super::{Result, Service, checked_reason, conflict};

impl Service {
    /// Later files may then leave it out too.
    pub async fn confirm(&self, actor: &Actor, id: LoadId, comment: &str) -> Result<Load> {
        actor.require(Permission::Decide)?;
        let (mut change, _) = self.lock_feed_named(actor, &self.load(actor, id).await?.feed).await?;
        let comment = checked_reason("its rows are right", comment)?;
        let load = loads::find(change.db(), Which::Ids(&[id])).await?.pop().filter(|load| load.left_out_by.is_some());
        let load =
            load.ok_or_else(|| conflict!("No later file leaves load {id} out, or it has been confirmed already."))?;
        sqlx::query!("INSERT INTO loadgate.confirmations VALUES ($1, $2, $3)", id.0, actor.id.0, comment)
            .execute(change.db())
            .await?;
        change.note(Subject { review_id: None, ..load.subject() }, Act::GapConfirmed { comment: comment.into() });
        change.commit().await?;
        self.load(actor, id).await
    }
}
