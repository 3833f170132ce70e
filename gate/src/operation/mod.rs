//! The one way to change anything: authorize, lock, do the work, and commit it with its events.

mod change;

pub(crate) use change::Change;
use loadgate_core::{Act, Actor, Permission, Scope, Subject, UserId};

use crate::feeds::{self, Versioned};
use crate::{Error, Result, Service};

/// Leave to make a change, in someone's name.
#[must_use]
pub(crate) struct Operation<'a> {
    service: &'a Service,
    name: &'a str,
    user: Option<UserId>,
    pub scope: Scope,
}

impl Service {
    pub(crate) fn operation<'a>(&'a self, actor: &'a Actor, permission: Permission) -> Result<Operation<'a>> {
        Ok(Operation { service: self, name: &actor.name, user: Some(actor.id), scope: actor.require(permission)? })
    }

    /// For what needs no permission: signing in, one's own account, workers, and commands that open the database.
    pub(crate) fn operation_as<'a>(&'a self, name: &'a str) -> Operation<'a> {
        Operation { service: self, name, user: None, scope: Scope::All }
    }
}

impl Operation<'_> {
    /// Commits unless `work` fails or discards its change. Work that records no event cannot commit.
    pub async fn run<T>(&self, work: impl AsyncFnOnce(&mut Change) -> Result<T>) -> Result<T> {
        let mut change = Change::begin(&self.service.pool, self.name).await?;
        let done = work(&mut change).await?;
        if !change.is_discarded {
            change.commit().await?;
        }
        Ok(done)
    }

    /// Likewise, under the lock of a feed in its scope. `work` gets the feed as it then stands.
    pub async fn on_feed<T>(
        &self,
        name: &str,
        work: impl AsyncFnOnce(&mut Change, &Versioned) -> Result<T>,
    ) -> Result<T> {
        let feed = self.service.feed_in(&self.scope, name).await?;
        self.run(async |change| {
            let feed = self.lock(change, feed).await?;
            work(change, &feed).await
        })
        .await
    }

    /// For work that has something to do before it locks its feed.
    pub async fn lock(&self, change: &mut Change, feed: Versioned) -> Result<Versioned> {
        let version = change.lock_feed(feed.id).await?;
        // They may have been disabled while they waited for the lock.
        let disabled = sqlx::query!(
            "SELECT id FROM loadgate.users WHERE id = $1 AND disabled_at IS NOT NULL",
            self.user.map(i64::from)
        );
        if disabled.fetch_optional(change.db()).await?.is_some() {
            return Err(Error::Unauthenticated("Your account is disabled."));
        }
        if version == feed.version { Ok(feed) } else { feeds::by_name(change.db(), &feed.feed.name, None).await }
    }

    /// For an event that changes nothing else, such as an export. Returns its number.
    pub async fn note(&self, subject: Subject, act: Act) -> Result<i64> {
        let mut change = Change::begin(&self.service.pool, self.name).await?;
        change.note(subject, act);
        Ok(change.commit().await?)
    }
}
