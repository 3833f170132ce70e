//! Access by feed. To someone who is limited to some feeds, the others and all that is theirs do not exist.

use std::fmt::Display;

use loadgate_core::access::Actor;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::assure::reliance::Doubt;
use loadgate_core::quoted;

use super::feeds::{self, Versioned};
use super::{Result, Service, not_found};

/// What someone sees. By default, all.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Empty for all.
    pub feeds: Vec<String>,
    /// Those of them whose ties would show another feed's rows.
    pub hidden_ties: Vec<String>,
}

impl Service {
    pub(super) async fn feed_for(&self, actor: &Actor, name: &str) -> Result<Versioned> {
        check(actor, name)?;
        feeds::by_name(&self.pool, name, None).await
    }

    pub(super) async fn reach(&self, actor: &Actor) -> Result<Reach> {
        if !actor.is_limited() {
            return Ok(Reach::default());
        }
        let own = feeds::named(&mut *self.pool.acquire().await?, &actor.feeds).await?;
        let hidden = own.iter().filter(|own| own.feed.ties.iter().any(|tie| !actor.sees(&tie.to)));
        Ok(Reach { feeds: actor.feeds.clone(), hidden_ties: hidden.map(|own| own.feed.name.clone()).collect() })
    }
}

impl Reach {
    pub fn has(&self, feed: &str) -> bool {
        self.feeds.is_empty() || self.feeds.iter().any(|own| own == feed)
    }

    pub fn has_ties_of(&self, feed: &str) -> bool {
        self.has(feed) && self.hidden_ties.iter().all(|hidden| hidden != feed)
    }

    /// A hidden tie still stands in the way of a close, but without its figures.
    pub fn abridge(&self, blockers: &mut [Blocker]) {
        for tie in blockers.iter_mut().filter(|open| open.kind == Doubt::Tie && !self.has_ties_of(&open.feed)) {
            *tie = Blocker::new(tie.kind, &tie.feed, None, tie.dates.clone(), None);
        }
    }
}

pub(super) fn check(actor: &Actor, feed: &str) -> Result<()> {
    owns(actor, feed, format_args!("feed {}", quoted(feed)))
}

/// `thing` is of `feed`, and is refused in the same words as one that does not exist.
pub(super) fn owns(actor: &Actor, feed: &str, thing: impl Display) -> Result<()> {
    actor.sees(feed).then_some(()).ok_or_else(|| not_found!("There is no {thing}."))
}

/// The feeds that a question is about. None means all, both in `asked` and in the answer.
pub(super) fn narrowed(actor: &Actor, asked: &[String]) -> Result<Vec<String>> {
    asked.iter().try_for_each(|feed| check(actor, feed))?;
    Ok(if asked.is_empty() { &actor.feeds } else { asked }.to_vec())
}
